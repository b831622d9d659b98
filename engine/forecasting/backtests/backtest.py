"""A rolling backtest: at each origin every method sees only what was known by then."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.band import Band
from engine.errors import MultirateError
from engine.forecasting.backtests import rivals, standard_models
from engine.forecasting.backtests.bounds import limits_at, with_stand_ins
from engine.forecasting.backtests.rivals import Rival, Task
from engine.forecasting.backtests.scores import DRAWS, FIT, LEVEL, Scores
from engine.forecasting.exploring.series import Series, rates
from engine.forecasting.outlook import predict_values
from engine.inference.causes import NO_CAUSES, Causes
from engine.inference.fitting.fit import fit_work, updated
from engine.inference.model.indicator_values import known_by
from engine.inference.model.indicators import indicator_names
from engine.inference.settings import FitSettings
from engine.records.record import Record
from engine.work import Progress, Work, portion

ORIGINS = 10
FEWEST_VALUES = 16
# Parameters fitted to this many values serve every later origin, and a few draws stand for them.
SETTLED_VALUES, SETTLED_DRAWS = 2000, 4
GROWTH = 1.5  # of a shorter record, after which even a brief backtest fits afresh
SIMPLE_RULES: dict[str, Rival] = {
    "Naive": rivals.naive,
    "Seasonal naive": rivals.seasonal_naive,
    "Drift": rivals.drift,
}
RIVALS: dict[str, Rival] = SIMPLE_RULES | {
    "ETS": standard_models.ets,
    "ARIMA": standard_models.arima,
    "Local level": rivals.with_season(rivals.state_space("level")),
    "Local trend": rivals.with_season(rivals.state_space("trend")),
    "Two regimes": rivals.with_season(rivals.regimes),
    "Bayesian mean": rivals.with_season(rivals.bayesian_mean),
}


@dataclass(frozen=True)
class Backtest:
    series: Series
    origins: Ints  # places in the series of the last value seen, the latest first
    planned: int  # more than there are origins while the work goes on
    scores: Scores  # by origin and horizon


def backtest(
    record: Record,
    settings: FitSettings,
    origins: int = ORIGINS,
    horizon: float | None = None,
    causes: Causes = NO_CAUSES,
    brief: bool = False,
) -> Work[Backtest]:
    """Forecast the latest rate `horizon` base steps ahead. Each origin gives a partial result.

    The fit sees every source up to the origin. The rivals take one rate, and see that one.
    A `brief` one has only the simple rules, and keeps the fit's parameters from origin to origin.
    """
    series = _target(record)
    earlier = int(np.flatnonzero(series.seen)[len(series.observed) // 2])  # before every origin
    season = series.season(record, among=earlier)
    leads = min(season if 4 <= season <= 366 else 12, len(series.observed) // 4)
    if horizon is not None:
        leads = max(1, round(horizon / series.step))
    chosen = _origins(series, origins, leads, season)
    offered, growth = (SIMPLE_RULES, GROWTH) if brief else (RIVALS, 1)
    methods = {n: rival for n, rival in offered.items() if season or n != "Seasonal naive"}
    forecasts = np.full((1 + len(methods), 3, len(chosen), leads), np.nan)

    def so_far(count: int) -> Backtest:
        bands = (Band(*parts[:, -count:]) for parts in forecasts)
        named = dict(zip([FIT, *methods], bands, strict=True))
        apart = 1 + np.minimum(-np.diff(chosen[-count:]) / leads, 1).sum()
        places = chosen[-count:, None] + np.arange(1, leads + 1)
        scores = Scores.of(series.values[places], named, float(apart), limits_at(series, places))
        return Backtest(series, chosen[-count:], len(chosen), scores)

    fitted_to = 0
    for index, origin in enumerate(chosen[::-1]):
        edges = (index + np.r_[0, 0.5, np.linspace(0.6, 1, 1 + len(methods))]) / len(chosen)
        history, step = series.head(origin + 1), int(series.times[origin])
        past, known = record.between(0, step), causes_by(causes, record, step)
        if fitted_to < SETTLED_VALUES and len(history.observed) > growth * fitted_to:
            fitted_to, kept = len(history.observed), dict[object, object]()
            work = fit_work(past, settings, known, preview=False)
            fit = yield from portion(work, *edges[:2])
            fit = settled = fit.thinned(SETTLED_DRAWS if fitted_to >= SETTLED_VALUES else DRAWS)
        else:
            fit = yield from portion(updated(settled, past, known), *edges[:2])
        task = Task(with_stand_ins(history), season, leads, LEVEL, kept)
        works = [predict_values(fit, series, origin + np.arange(1, leads + 1), LEVEL)]
        works += [_attempted(rival, task) for rival in methods.values()]
        for row, forecast in enumerate(works):
            band = yield from portion(forecast, edges[row + 1], edges[row + 2])
            forecasts[row, :, -1 - index] = band.centre, band.lower, band.upper
        text = f"Backtested from {index + 1} of {len(chosen)} origins"
        yield Progress(edges[-1], text, so_far(index + 1))
    return so_far(len(chosen))


def causes_by(causes: Causes, record: Record, step: int) -> Causes:
    """What was known at the end of that step. Holidays and events are known in advance."""
    indicators = []
    for name, indicator in zip(indicator_names(causes), causes.indicators, strict=True):
        if known := known_by(indicator, record, step):
            indicators.append(replace(known, name=name))
    shocks = (
        replace(shock, last=None if shock.last is None else min(shock.last, step))
        for shock in causes.shocks
        if shock.first <= step
    )
    return replace(causes, indicators=tuple(indicators), shocks=tuple(shocks))


def _target(record: Record) -> Series:
    usable = [s for s in rates(record) if s.kind != "filter" and s.seen.sum() >= FEWEST_VALUES]
    if not usable:
        raise MultirateError(
            f"A backtest needs at least {FEWEST_VALUES} readings, totals or means at one rate."
        )
    slack = max(series.step for series in usable)
    latest = max(series.times[-1] for series in usable)
    current = [series for series in usable if series.times[-1] > latest - slack]
    # Slow readings also count at the fast rate, but a backtest there would be mostly gaps.
    return min(current, key=lambda s: (s.seen[-FEWEST_VALUES:].mean() < 0.5, s.step))


def _origins(series: Series, count: int, leads: int, season: int) -> Ints:
    """Spread over the later half of the values, and over the phases of the season."""
    seen = np.flatnonzero(series.seen)
    useful = (seen[:-1] + leads < len(series.values)) & (np.diff(seen) <= leads)
    useful[: len(seen) // 2 - 1] = False
    possible = seen[:-1][useful][::-1]
    if count < 1 or not len(possible):
        raise MultirateError(
            "A backtest needs at least one origin, and a horizon of under half the values."
        )

    def widest_gap(stride: int) -> int:
        phases = np.sort(possible[::stride][:count] % season)
        return int(np.diff(phases, append=phases[0] + season).max())

    stride = max(1, len(possible) // count)
    if season:
        stride = min(range(stride, max(stride // 2, stride - season), -1), key=widest_gap)
    return possible[::stride][:count]


def _attempted(rival: Rival, task: Task) -> Work[Band]:
    try:
        return (yield from rival(task))
    except MultirateError:
        nothing: Floats = np.full(task.horizon, np.nan)
        return Band(nothing, nothing, nothing)
