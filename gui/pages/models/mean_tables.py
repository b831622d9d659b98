"""The tables of the Bayesian mean and regression."""

from functools import partial

import numpy as np

from engine.arrays import Floats
from engine.band import band_of_draws
from engine.forecasting.models.gibbs import effective_size, r_hat
from engine.forecasting.models.regression import Posterior
from gui.analysis.answer import Column, Table
from gui.formats import number, percent
from gui.pages.preparing import digits_for


def intervals(first: Posterior, independent: Posterior, level: float) -> list[Table]:
    data, ends = first.data, _ends(level)
    bands = {
        "Posterior, if independent" if first.order else "Posterior": independent.interval(level)
    }
    if first.order:
        bands = {"Posterior, with autocorrelation": first.interval(level)} | bands
    bands["t-interval"] = data.t_interval(level)

    def show(value: float) -> str:
        return number(value, digits_for(bands["t-interval"], 0))

    parts = np.array([(b.centre[0], b.lower[0], b.upper[0]) for b in bands.values()]).T
    columns = (Column(name, part, show) for name, part in zip(("Mean", *ends), parts, strict=True))
    errors = [each.standard_errors[0] for each in (first, independent)[: len(bands) - 1]]
    error = Column("Standard error", [*errors, data.standard_errors[0]])
    every = Column("Method", list(bands)), *columns, error
    tables = [Table("Intervals", every, tab="Mean", highlight=0)]
    if len(data.names) > 1:
        own, classical = first.interval(level), bands["t-interval"]
        effects = (
            Column("Regressor", data.names[1:]),
            Column("Effect of one unit", own.centre[1:]),
            Column(ends[0], own.lower[1:]),
            Column(ends[1], own.upper[1:]),
            Column("Standard error", first.standard_errors[1:]),
            Column("t lower", classical.lower[1:]),
            Column("t upper", classical.upper[1:]),
        )
        tables.append(Table("Effects", effects, tab="Effects"))
    return tables


def checks(belief: Posterior) -> Table:
    chains = dict(zip(belief.data.names, belief.draws.coefficients.T, strict=True))
    if not belief.sd_known:
        chains["Variance"] = belief.draws.variances
    columns = (
        Column("Parameter", list(chains)),
        Column("Draws", [len(draws) for draws in chains.values()]),
        Column("Effective draws", [round(effective_size(draws)) for draws in chains.values()]),
        Column("R-hat", [r_hat(draws) for draws in chains.values()], lambda r: f"{r:.3f}"),
    )
    return Table("Sampler checks", columns, tab="Trace")


def variance(belief: Posterior, level: float) -> list[Table]:
    if belief.sd_known:
        return []
    draws = {"Variance": belief.error_variances, "Standard deviation": belief.error_variances**0.5}
    if belief.order:
        draws["Variance of the innovations"] = belief.variances
    return [summary("Posterior of the variance", "Variance", draws, level)]


def summary(title: str, tab: str, draws: dict[str, Floats], level: float) -> Table:
    values = np.array(list(draws.values())).T
    band = band_of_draws(values, level)
    show = partial(number, digits=digits_for(band, 0) + 1)
    columns = (
        Column("Of", list(draws)),
        Column("Mean", band.centre, show),
        Column("Standard deviation", values.std(axis=0, ddof=1)),
        Column("Median", np.median(values, axis=0), show),
        Column(_ends(level)[0], band.lower, show),
        Column(_ends(level)[1], band.upper, show),
    )
    return Table(title, columns, tab=tab)


def _ends(level: float) -> tuple[str, str]:
    return f"Lower {percent(level)}", f"Upper {percent(level)}"
