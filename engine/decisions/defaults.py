"""The question that a record suggests before the user has said anything."""

from dataclasses import dataclass
from functools import lru_cache
from math import inf

from engine.decisions.goal import LONGEST_DUE_INTERVAL, LONGEST_INTERVAL, ValueKind
from engine.decisions.lengths import is_whole, own_grid, steps_per_step, usual_lengths
from engine.records.record import Grid, Record, Source
from engine.records.zones import DAY

_PERIODS = ("1 minute", "1 hour", "1 day", "1 month", "1 year", "10 years")
# A faster stretch is the new routine once it has more values and more slow intervals than these.
_TRIAL_VALUES, _TRIAL_INTERVALS = 60, 36
_MOST_FINE_STEPS = 100_000
_SLOWEST_FOR_DAYS = 100 * DAY
_OFFERED = 6


@dataclass(frozen=True)
class Defaults:
    """`grid` is the one on which the series counts as wholly known. Lengths are in its steps.

    `rates` are those of the record's latest sources, from fastest to slowest.
    """

    grid: Grid
    kind: ValueKind
    current: float
    rates: tuple[float, ...]
    span: float  # of the record

    def around(self, current: float) -> tuple[float, ...]:
        """The record's rates and usual ones: one faster than the present, and several slower."""
        usual = [rung for rung in usual_lengths(self.grid).values() if is_whole(rung)]
        rungs = usual or [1, *(current * factor for factor in (2, 4))]
        offered = {current, *(r for r in self.rates if not current / 1.4 < r < current * 1.4)}
        offered.update([rung for rung in rungs if rung < current / 1.4][-1:])
        year = usual_lengths(self.grid).get("1 year", inf)
        slowest = min(LONGEST_INTERVAL, self.span / 4, 100 * current, max(year, 4 * current))
        for rung in rungs:
            apart = all(not rate / 1.4 < rung < rate * 1.4 for rate in offered)
            if apart and current < rung <= slowest:
                offered.add(rung)
        slower = sorted(rate for rate in offered if rate > current and rate not in self.rates)
        room = _OFFERED - len(offered) + len(slower) if current < 2 else 3
        return tuple(sorted(offered - set(slower[room:])))

    def period(self, current: float) -> float:
        """A calendar period that holds several samples, and that the record holds several of."""
        usual = usual_lengths(self.grid)
        periods = [usual[p] for p in _PERIODS if 4 * current <= usual.get(p, 0)]
        periods = [period for period in periods if period <= LONGEST_DUE_INTERVAL]
        longest = min(self.span / 3, 400 * current, usual.get("1 year", inf))
        fitting = [period for period in periods if period <= longest]
        return fitting[-1] if fitting else periods[0] if periods else 12 * current


def trial_source(record: Record) -> Source | None:
    """The latest source, if it began after a slower one that it follows."""
    *earlier, latest = _in_order(record)
    follows = earlier and earlier[-1].times[0] < latest.times[0]
    return latest if follows and latest.interval < earlier[-1].interval else None


@lru_cache(maxsize=4)
def defaults_for(record: Record, by_day: bool = True) -> Defaults:
    """Unless `by_day`, readings that the file dates by their months are not looked between."""
    routine = _routine(record)
    kind = "point" if routine.kind == "filter" else routine.kind
    grid = _truth_grid(record, kind, by_day)
    step = steps_per_step(record.grid, grid)
    rungs = [rung for rung in usual_lengths(grid).values() if is_whole(rung)]

    def usual(source: Source) -> float:
        """Readings on the 14th and 28th are fortnightly, whatever their median gap."""
        rate = step * source.interval
        return next((rung for rung in rungs if abs(rung / rate - 1) < 0.08), max(1, round(rate)))

    rates = sorted({usual(source) for source in _in_order(record)[-2:]})
    return Defaults(grid, kind, usual(routine), tuple(rates), step * record.length)


def _truth_grid(record: Record, kind: ValueKind, by_day: bool) -> Grid:
    """Days for readings and months for totals, where the record is slower than that.

    It depends on the record alone, so no rate's error depends on the others that are asked about.
    """
    grid = own_grid(record) if record.grid.dated else record.grid
    if grid.clock not in ("day", "month") or any(s.kind == "filter" for s in record.active):
        return grid
    slowest = record.grid.seconds * _routine(record).interval
    daily = kind == "point" and slowest <= _SLOWEST_FOR_DAYS and (by_day or grid.clock == "day")
    for step in ("1 day",) * daily + ("1 month",) * (grid.clock == "month"):
        finer = grid.with_step(step)
        steps = steps_per_step(record.grid, finer) * record.length
        if grid.seconds > finer.seconds >= grid.seconds / 120 and steps <= _MOST_FINE_STEPS:
            return finer
    return grid


def _routine(record: Record) -> Source:
    """The latest source, unless that is only a trial."""
    sources, trial = _in_order(record), trial_source(record)
    if trial is None:
        return sources[-1]
    most = max(_TRIAL_VALUES, _TRIAL_INTERVALS * sources[-2].interval / trial.interval)
    return sources[-2] if len(trial.values) <= most else trial


def _in_order(record: Record) -> list[Source]:
    """Active sources by their last value. A handful of stray values is not a rate."""
    sources = [source for source in record.active if len(source.values) > 2] or record.active
    return sorted(sources or record.sources, key=lambda s: (s.times[-1], -s.interval))
