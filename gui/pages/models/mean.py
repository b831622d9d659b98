"""The Bayesian mean and regression."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.band import Band, band_of_draws
from engine.errors import MultirateError
from engine.forecasting.exploring.series import Series
from engine.forecasting.models.gibbs import CHAINS, effective_size, r_hat
from engine.forecasting.models.regression import DRAWS, LeastSquares, Posterior, posterior
from engine.forecasting.models.regressors import SEASON, TREND, aligned, calendar_columns
from engine.inference.settings import FitSettings
from engine.records.record import Record
from engine.work import Progress, Work
from gui.analysis.answer import Answer, Column, Table
from gui.analysis.memory import remembered
from gui.analysis.section import Section
from gui.analysis.study import Study
from gui.formats import number, percent
from gui.pages.models import mean_figures as figures
from gui.pages.models.mean_controls import GROUPS, MeanSettings
from gui.pages.preparing import axis_of, described, digits_for, prepared, unit_of, with_chance
from gui.plots.figure import Axis

_HIGH_R_HAT = 1.05
_QUICK_ORDER = 8


def answer(study: Study) -> Work[Answer]:
    record, settings = study.record, study.settings(MeanSettings)
    series = yield from remembered(prepared, record, settings.series)
    others = tuple(_named(study, name) for name in settings.columns)
    data, following = yield from remembered(
        _least_squares, record, series, settings.trend, settings.season, others
    )
    if settings.errors == "auto" and data.order > _QUICK_ORDER:  # so that sliders stay live
        yield Progress(0.4, "Sampling", _answer(study, series, data, following, DRAWS // 10))
    return _answer(study, series, data, following, DRAWS)


def _answer(
    study: Study, series: Series, data: LeastSquares, following: Floats, draws: int
) -> Answer:
    record, settings = study.record, study.settings(MeanSettings)
    seed, level = study.settings(FitSettings).seed, settings.level
    first = independent = posterior(data, settings.prior, draws=draws, seed=seed)
    if settings.errors == "auto" and data.order:
        first = posterior(data, settings.prior, autocorrelated=True, draws=draws, seed=seed)
    axis, unit = axis_of(record, series, settings.series), unit_of(record, series, settings.series)
    mean_axis = Axis(f"Mean ({unit})" if unit else "Mean")
    predicted, band = first.predictive(1, following)[:, 0], first.interval(level)
    checks = _checks(first)
    lead = "If there is a fixed mean at all, it is " if first.near_unit_root else "The mean is "
    lead += with_chance(band, 0, unit, level)
    lead += ", allowing for autocorrelation." if first.order else "."
    if plain := [i for i, name in enumerate(data.names) if i and not name.startswith(SEASON)]:
        lead = _effect(data.names[plain[-1]], band, plain[-1], unit, level)
    next_value = band_of_draws(predicted, level)
    return Answer(
        lead,
        (
            figures.beliefs_figure(first, independent, mean_axis, level),
            *figures.joint_figures(independent, mean_axis, unit, bool(first.order)),
            figures.learning_figure(first, record.grid, mean_axis, level),
            figures.predictive_figure(predicted, next_value, level, axis, bool(settings.columns)),
            *figures.chain_figures(first, mean_axis),
        ),
        (*_intervals(first, independent, level), checks),
        (" ".join([described(record, series, settings.series), *_warnings(first, checks)]),),
        method="Normal errors, normal priors on the mean and the effects, and an inverse-gamma "
        f"prior on the variance, by {CHAINS} chains of Gibbs sampling; the closed form if the "
        "variance is known. Regressors are centred, so the first coefficient is the mean. Where "
        "the residuals are autocorrelated, the errors follow a stationary autoregression, with "
        "gaps closed up.",
        results={"interval": band, "order": first.order, "next_value": next_value},
    )


def _effect(name: str, band: Band, index: int, unit: str, level: float) -> str:
    """With a trend or another column, the last one chosen is what the user is asking about."""
    cause = (
        f"Each {name.removeprefix(TREND)}" if name.startswith(TREND) else f"One more of “{name}”"
    )
    verb = "adds" if name.startswith(TREND) else "goes with a change of"
    return f"{cause} {verb} {with_chance(band, index, unit, level)}."


def _named(study: Study, name: str) -> Record:
    for other in study.others:
        if other.name == name:
            return other
    raise MultirateError(f"The files have no other series called “{name}”.")


def _least_squares(
    record: Record, series: Series, trend: bool, season: bool, others: tuple[Record, ...]
) -> Work[tuple[LeastSquares, Floats]]:
    """The regression, and its regressors at the next value: other series stay at their last."""
    yield Progress(0.1, "Lining up the regressors")
    times: Ints = np.append(series.times, series.following(1))
    columns = calendar_columns(record, times, series.step, trend=trend, season=season)
    for other in others:
        values = aligned(other, series, record.grid)
        columns[other.name] = np.append(values, values[~np.isnan(values)][-1])
    data = LeastSquares.of(series, {name: column[:-1] for name, column in columns.items()})
    return data, np.array([column[-1] for column in columns.values()])[:, None]


def _intervals(first: Posterior, independent: Posterior, level: float) -> list[Table]:
    data, ends = first.data, (f"Lower {percent(level)}", f"Upper {percent(level)}")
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
    tables = [
        Table("Intervals", (Column("Method", list(bands)), *columns), tab="Mean", highlight=0)
    ]
    if len(data.names) > 1:
        own, classical = first.interval(level), bands["t-interval"]
        effects = (
            Column("Regressor", data.names[1:]),
            Column("Effect of one unit", own.centre[1:]),
            Column(ends[0], own.lower[1:]),
            Column(ends[1], own.upper[1:]),
            Column("t lower", classical.lower[1:]),
            Column("t upper", classical.upper[1:]),
        )
        tables.append(Table("Effects", effects, tab="Effects"))
    return tables


def _checks(belief: Posterior) -> Table:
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


def _warnings(belief: Posterior, checks: Table) -> list[str]:
    words = []
    if belief.order:
        words.append(f"They follow an autoregression of order {belief.order}.")
    elif belief.data.order:
        words.append("They are autocorrelated, so treating them as independent misleads.")
    (mean, *_), (sd, *_) = belief.prior_moments()
    conflict = abs(mean - belief.data.estimates[0]) > 3 * np.hypot(sd, belief.data.sd)
    if conflict:
        words.append("The prior mean lies far outside them: check its unit.")
    elif belief.near_unit_root:
        words.append("They nearly wander: try a trend, a season or their differences.")
    if max(checks.columns[-1].values) > _HIGH_R_HAT:
        words.append("The sampler's chains disagree, so the interval is rough.")
    return words


SECTION = Section(
    "mean",
    "Mean and regression",
    answer,
    GROUPS,
    needs_fit=False,
    also_reads=(FitSettings,),
    in_report=False,
)
