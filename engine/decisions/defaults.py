"""The question that a record suggests before the user has said anything."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from math import inf

import numpy as np

from engine.arrays import Floats
from engine.decisions.goal import LONGEST_DUE_INTERVAL, LONGEST_INTERVAL, ValueKind
from engine.decisions.lengths import (
    is_whole,
    on_grid,
    own_grid,
    same_step,
    steps_per_step,
    usual_lengths,
)
from engine.records.record import Grid, Record, Source
from engine.sampling.futures import steps_per_base_step
from engine.sampling.schedules import usual_intervals

_PERIODS = ("1 minute", "1 hour", "1 day", "1 month", "1 year", "10 years")
# A faster stretch is the new routine once it has more values and more slow intervals than these.
_TRIAL_VALUES, _TRIAL_INTERVALS = 60, 36
_SLOWER = 3
_WEEKLY_F = 8.0  # passed by chance far less than once in a thousand records
_RECENT_VALUES = 2000


@dataclass(frozen=True)
class Defaults:
    """`record` is on the grid on which the series counts as wholly known. Lengths are its steps.

    `rates` are those of the record's latest sources, from fastest to slowest.
    """

    record: Record
    kind: ValueKind
    current: float
    rates: tuple[float, ...]
    _offered: dict[float, tuple[float, ...]] = field(default_factory=dict, compare=False)

    @property
    def grid(self) -> Grid:
        return self.record.grid

    @cached_property
    def recent(self) -> Floats:
        """The latest values, each per step."""
        source = _in_order(self.record)[-1]
        values = source.values / (source.widths if source.kind == "sum" else 1)
        return np.asarray(values[-_RECENT_VALUES:])

    @property
    def level(self) -> float:
        return float(np.abs(self.recent).mean())

    def around(self, current: float) -> tuple[float, ...]:
        """The record's rates and the usual ones around the present one."""
        if current not in self._offered:
            self._offered[current] = self._around(current)
        return self._offered[current]

    def _around(self, current: float) -> tuple[float, ...]:
        slower = _SLOWER + (current < 2 and self.grid.dated)
        usual = usual_intervals(self.record, current, slower=slower).values()
        year = usual_lengths(self.grid).get("1 year", 0)
        slowest = min(LONGEST_INTERVAL, max(year, 4 * current))
        offered = {current}
        for rate in (*self.rates, *usual):
            if rate <= slowest and all(not near / 1.2 < rate < near * 1.2 for near in offered):
                offered.add(rate)
        if current == 1 and 7 in offered and self._has_weekly_pattern:
            offered = {*sorted(offered)[:-1], 6, 7}  # one day in six goes round the week
        return tuple(sorted(offered))

    @cached_property
    def _has_weekly_pattern(self) -> bool:
        """By an F test of the daily changes, grouped by weekday."""
        source = _in_order(self.record)[-1]
        daily = np.diff(source.times) == 1
        if not same_step(self.grid, Grid("day")) or source.kind == "sum" or daily.sum() < 70:
            return False
        changes, days = np.diff(source.values)[daily], source.times[1:][daily] % 7
        means = np.bincount(days, changes, 7) / np.bincount(days, minlength=7).clip(min=1)
        between, within = means[days].var() * len(days) / 6, (changes - means[days]).var()
        return bool(between > _WEEKLY_F * within)

    def period(self, current: float) -> float:
        """A calendar period that holds several samples, and that the record holds several of."""
        usual = usual_lengths(self.grid)
        periods = [usual[p] for p in _PERIODS if 4 * current <= usual.get(p, 0)]
        periods = [period for period in periods if period <= LONGEST_DUE_INTERVAL]
        longest = min(self.record.length / 3, 400 * current, usual.get("1 year", inf))
        fitting = [period for period in periods if period <= longest]
        return fitting[-1] if fitting else periods[0] if periods else 12 * current


def trial_source(record: Record) -> Source | None:
    """The latest source, if it began after a slower one that it follows."""
    *earlier, latest = _in_order(record)
    follows = earlier and earlier[-1].times[0] < latest.times[0]
    return latest if follows and latest.interval < earlier[-1].interval else None


@lru_cache(maxsize=4)
def defaults_for(record: Record) -> Defaults:
    routine, fine = _routine(record), _wholly_known(record)
    kind, grid = "point" if routine.kind == "filter" else routine.kind, fine.grid
    step = steps_per_step(record.grid, grid)
    rungs = [rung for rung in usual_lengths(grid).values() if is_whole(rung)]

    def usual(source: Source) -> float:
        """Readings on the 14th and 28th are fortnightly, whatever their median gap."""
        rate = step * source.interval
        return next((rung for rung in rungs if abs(rung / rate - 1) < 0.08), max(1, round(rate)))

    rates = sorted({usual(source) for source in _in_order(record)[-2:]})
    return Defaults(fine, kind, usual(routine), tuple(rates))


def _wholly_known(record: Record) -> Record:
    """On days if it has slower readings. Quarters split into months, and years into quarters.

    This depends on the record alone, so no rate's error depends on the others that are asked about.
    """
    if not record.grid.dated:
        return record
    own = on_grid(record, own_grid(record))
    if steps_per_base_step(own) > 1:
        return on_grid(record, own.grid.with_step("1 day"))
    for months in (12, 3, 1):
        if own.grid.clock == "month" and own.grid.step > months and not own.grid.step % months:
            return on_grid(record, own.grid.with_step(f"{months} months"))
    return own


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
