"""The Bayesian mean and regression."""

import numpy as np

from engine.arrays import Floats
from engine.band import Band, band_of_draws
from engine.errors import MultirateError
from engine.forecasting.exploring.series import Series
from engine.forecasting.models.gibbs import CHAINS
from engine.forecasting.models.regression import DRAWS, LeastSquares, Posterior, posterior
from engine.forecasting.models.regressors import SEASON, TREND, aligned, calendar_columns
from engine.inference.settings import FitSettings
from engine.records.record import Record
from engine.work import Progress, Work
from gui.analysis.answer import Answer, Table
from gui.analysis.memory import remembered
from gui.analysis.section import Section
from gui.analysis.study import Study
from gui.formats import listed, number, quantity
from gui.pages.models import mean_figures as figures
from gui.pages.models import mean_tables as tables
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
    yield Progress(0.35, "Sampling")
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
    checks = tables.checks(first)
    lead = "If there is a fixed mean at all, it is " if first.near_unit_root else "The mean is "
    lead += with_chance(band, 0, unit, level)
    seasonal = any(name.startswith(SEASON) for name in data.names)
    allowed = listed(["the season"] * seasonal + ["autocorrelation"] * bool(first.order))
    lead += f", allowing for {allowed}." if allowed else "."
    if plain := [i for i, name in enumerate(data.names) if i and not name.startswith(SEASON)]:
        lead = _effect(data.names[plain[-1]], band, plain[-1], unit, level)
    error = float(first.standard_errors[0])
    next_mean, next_sd = float(predicted.mean()), float(predicted.std(ddof=1))
    digits = digits_for(band_of_draws(predicted[:, None], level), 0)
    spreads = (
        f"The mean's standard error is {quantity(error, unit)}. The next value has mean "
        f"{quantity(next_mean, unit, digits)} and standard deviation {number(next_sd)}."
    )
    return Answer(
        lead,
        (
            figures.beliefs_figure(first, independent, mean_axis, level),
            *figures.variance_figures(first, independent, unit, level),
            *figures.joint_figures(independent, mean_axis, unit, bool(first.order)),
            figures.learning_figure(first, record.grid, mean_axis, level),
            figures.predictive_figure(predicted, level, axis, bool(settings.columns)),
            *figures.chain_figures(first, mean_axis),
        ),
        (
            *tables.intervals(first, independent, level),
            *tables.variance(first, level),
            tables.summary(
                "Predictive distribution", "Next value", {"Next value": predicted}, level
            ),
            checks,
        ),
        (
            " ".join([described(record, series, settings.series), *_warnings(first, checks)]),
            spreads,
        ),
        method="Normal errors, normal priors on the mean and the effects, and an inverse-gamma "
        f"prior on the variance, by {CHAINS} chains of Gibbs sampling; the closed form if the "
        "variance is known. Regressors are centred, so the first coefficient is the mean. Where "
        "the residuals are autocorrelated, the errors follow a stationary autoregression, with "
        "gaps closed up.",
        results={
            "interval": band,
            "standard_error": error,
            "order": first.order,
            "variance": band_of_draws(first.error_variances, level),
            "next_value": band_of_draws(predicted, level),
            "next_mean": next_mean,
            "next_sd": next_sd,
        },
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
    record: Record, series: Series, trend: bool, season: bool | None, others: tuple[Record, ...]
) -> Work[tuple[LeastSquares, Floats]]:
    """The regression, and its regressors at the next value: other series stay at their last."""
    columns = yield from calendar_columns(record, series, trend=trend, season=season)
    for other in others:
        values = aligned(other, series, record.grid)
        columns[other.name] = np.append(values, values[~np.isnan(values)][-1])
    yield Progress(0.3, "Fitting by least squares")
    data = LeastSquares.of(series, {name: column[:-1] for name, column in columns.items()})
    return data, np.array([column[-1] for column in columns.values()])[:, None]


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
    basis="values",
    also_reads=(FitSettings,),
    in_report=False,
)
