"""What statisticians publish: a series' parts, its seasonally adjusted form, and its growth."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.band import Band, tails
from engine.forecasting.benchmarking import denton, summing
from engine.forecasting.outlook import Periods, observed, period_numbers, period_paths, predict
from engine.inference.model.calendars import EASTER, TRADING_DAYS
from engine.inference.model.holiday_effects import HOLIDAYS
from engine.inference.model.indicators import indicator_names
from engine.inference.posterior.fit import Fit
from engine.records.record import Record
from engine.records.zones import YEAR
from engine.work import Work, portion

CALENDAR = (HOLIDAYS, TRADING_DAYS, EASTER)  # what adjusting removes besides the season
GROWTH_STEPS = 5_000  # the latest base steps, over which growth has bands
_PATHS, _DRAWN_STEPS = 2_000, 2_000_000  # the most paths, and the most steps in all of them


@dataclass(frozen=True)
class Publication:
    """`trend`, `season`, the `effects` and `remainder` add up to the estimate's centre."""

    periods: Periods
    estimate: Band
    trend: Floats
    season: Floats
    effects: dict[str, Floats]
    remainder: Floats
    adjusted: Band
    kept_years: int  # whose totals the adjusted series keeps
    relative: bool  # growth is a share, and not a change in the data's units
    on_last: Band  # growth of the adjusted series
    on_year: Band | None  # and of the series itself


def publish(fit: Fit, periods: Periods, level: float) -> Work[Publication]:
    record, sums = fit.record, periods.sums()
    (estimate,) = yield from portion(predict(fit, periods, (level,)), 0, 0.4)
    parts = yield from portion(fit.components_work(sums.steps), 0.4, 0.8)
    trend, season = sums.total(parts.trend), sums.total(parts.season)
    if fit.shares.season < 0.5 and not set(indicator_names(fit.causes)) & set(parts.causes):
        season = np.zeros(len(season))
    effects = {name: sums.total(effect) for name, effect in parts.causes.items()}
    regular = trend + season + sum(effects.values())
    removed = season + sum(effects.get(name, 0.0) for name in CALENDAR)

    # A season that scales with the series is divided out, and any other is subtracted.
    positive = estimate.centre.min() > 0
    factors, shifts = np.ones(len(trend)), -removed
    if (
        positive
        and fit.shares.transforms[0][0] != "linear"
        and min(regular.min(), (regular - removed).min()) > 0
    ):
        factors, shifts = 1 - removed / regular, np.zeros(len(trend))
    centre, years = _keeping_years(record, periods, factors * estimate.centre + shifts, estimate)
    shifts = centre - factors * estimate.centre
    adjusted = Band(centre, factors * estimate.lower + shifts, factors * estimate.upper + shifts)

    # A limit, or a value with stated noise, is observed but not known.
    known = ~np.isnan(observed(record, periods)[0])
    known &= np.isclose(estimate.lower, estimate.upper, rtol=1e-9, atol=0)
    seen = np.where(known, estimate.centre, np.nan)
    relative = bool(positive and centre.min() > 0) and "%" not in record.unit
    paths = yield from portion(_paths(fit, periods, seen), 0.8, 1)
    late = slice(len(centre) - paths.shape[1], None)
    previous = np.arange(len(centre)) - 1
    moved = factors[late] * paths + shifts[late]
    on_last = _growth(centre, moved, known, previous, relative, level)
    earlier = _year_before(record, periods)
    on_year = _growth(estimate.centre, paths, known, earlier, relative, level)
    return Publication(
        periods,
        estimate,
        trend,
        season,
        effects,
        estimate.centre - regular,
        adjusted,
        years,
        relative,
        on_last,
        on_year if earlier.max() >= 0 else None,
    )


def _year(record: Record) -> float:
    """In base steps. With no calendar, the longest season stands for it."""
    steps = YEAR / record.grid.seconds
    return max(record.seasons, default=np.inf) if np.isnan(steps) else steps


def _keeping_years(
    record: Record, periods: Periods, adjusted: Floats, estimate: Band
) -> tuple[Floats, int]:
    """Benchmarked to the estimate over each whole year. A period is in the year of its middle."""
    year, width = _year(record), float(periods.widths.mean())
    if year < 1.5 * width:
        return estimate.centre, 0
    middles = (periods.starts + periods.ends) // 2
    middles = np.r_[middles[0] - round(width), middles, middles[-1] + round(width)]
    numbers = (
        period_numbers(record.grid, middles, "1 year") if record.grid.dated else middles // year
    )
    edges = np.flatnonzero(np.diff(numbers))
    if len(edges) < 2:
        return adjusted, 0
    weights = periods.widths if periods.combine == "mean" else np.ones(len(adjusted))
    sums = summing(edges[:-1], np.diff(edges), weights.astype(float))
    return denton(adjusted, sums, sums @ estimate.centre), len(edges) - 1


def _year_before(record: Record, periods: Periods) -> Ints:
    """The place of the period that ends a year earlier, or 52 weeks for days; else -1."""
    year, grid, places = _year(record), record.grid, np.arange(len(periods.ends))
    width = float(periods.widths.mean())
    if not np.isfinite(year) or width > 1.1 * year:
        return np.full(len(places), -1)
    if grid.dated and width * grid.seconds < YEAR / 25:
        year = grid.parse_duration("52 weeks")
    return np.asarray((places - round(year / width)).clip(min=-1))


def _paths(fit: Fit, periods: Periods, seen: Floats) -> Work[Floats]:
    """(paths, the latest periods)."""
    count = int(np.searchsorted(np.cumsum(periods.widths[::-1]), GROWTH_STEPS, side="right"))
    first = len(seen) - count
    many = min(_PATHS, _DRAWN_STEPS // max(int(periods.widths[first:].sum()), 1))
    paths, unseen = np.tile(seen[first:], (many, 1)), np.flatnonzero(np.isnan(seen[first:]))
    if len(unseen):
        paths[:, unseen] = yield from period_paths(fit, periods.take(first + unseen), many)
    return paths


def _growth(
    centre: Floats, paths: Floats, known: Bools, earlier: Ints, relative: bool, level: float
) -> Band:
    def change(now: Floats, then: Floats) -> Floats:
        return now / then.clip(min=1e-9 * centre.min()) - 1 if relative else now - then

    growth = np.where(earlier >= 0, change(centre, centre[earlier]), np.nan)
    lower, upper = np.tile(np.where(known & known[earlier], growth, np.nan), (2, 1))
    first = len(centre) - paths.shape[1]
    drawn = np.flatnonzero((earlier >= first) & np.isnan(lower))
    if len(drawn):
        draws = change(paths[:, drawn - first], paths[:, earlier[drawn] - first])
        lower[drawn], upper[drawn] = np.quantile(draws, tails(level), axis=0, method="weibull")
    return Band(growth, np.minimum(lower, growth), np.maximum(upper, growth))
