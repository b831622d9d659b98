"""The question that a record suggests before the user has said anything."""

from dataclasses import dataclass
from functools import lru_cache
from math import isclose

from engine.decisions.goal import LONGEST_DUE_INTERVAL, LONGEST_INTERVAL, ValueKind
from engine.decisions.lengths import is_whole, own_grid, steps_per_step, usual_lengths
from engine.records.record import Grid, Record, Source

_PERIODS = ("1 minute", "1 hour", "1 day", "1 month", "1 year", "10 years")
# A faster stretch is the new routine once it has more values and more slow intervals than these.
_TRIAL_VALUES, _TRIAL_INTERVALS = 60, 36
_MOST_VALUES_TO_REFIT = 2000
_MOST_CANDIDATES = 7


@dataclass(frozen=True)
class Defaults:
    """Lengths of time in steps of `grid`; one that is not whole needs a finer grid."""

    grid: Grid
    kind: ValueKind
    current: float  # also the due interval of a forecast
    fast: float  # its lead, and the spacing of a reconstruction
    period: float  # the span of a mean
    candidates: tuple[float, ...]


def trial_source(record: Record) -> Source | None:
    """The latest source, if it began after a slower one that it follows."""
    *earlier, latest = _in_order(record)
    follows = earlier and earlier[-1].times[0] < latest.times[0]
    return latest if follows and latest.interval < earlier[-1].interval else None


@lru_cache(maxsize=1)
def defaults_for(record: Record) -> Defaults:
    sources, grid = _in_order(record)[-2:], own_grid(record)
    routine, step = _routine(record), steps_per_step(record.grid, grid)
    rates, usual = [source.interval for source in sources], usual_lengths(grid)
    rungs = [rung for rung in usual.values() if is_whole(rung)]
    # Readings on the 14th and 28th are fortnightly, whatever their median gap.
    slow, fast, current = (
        next((rung for rung in rungs if abs(rung / rate - 1) < 0.08), max(1, round(rate)))
        for rate in (step * max(rates), step * min(rates), step * routine.interval)
    )
    if fast == slow:
        fast = step if step < slow and not usual else _faster(record, grid, slow)
    slower = [rung for rung in rungs if 1.4 * slow < rung <= 15 * slow][:2] or [2 * slow, 4 * slow]
    between = [rung for rung in rungs if 1.4 * fast < rung < slow / 1.4]
    room = _MOST_CANDIDATES - 2 - len(slower)
    between = between[:: max(1, -(-len(between) // room))]
    slower = [rung for rung in slower if rung <= min(LONGEST_INTERVAL, step * record.length / 4)]
    periods = (usual[p] for p in _PERIODS if 4 * slow <= usual.get(p, 0) <= LONGEST_DUE_INTERVAL)
    return Defaults(
        grid,
        kind="point" if routine.kind == "filter" else routine.kind,
        current=current,
        fast=fast,
        period=next(periods, 12 * slow),
        candidates=tuple(sorted({fast, *between, slow, *slower})),
    )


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


def _faster(record: Record, grid: Grid, interval: float) -> float:
    """A usual rate that divides this one, unless a long record would have to be fitted again."""
    rungs = usual_lengths(grid).values()
    parts = [r for r in rungs if r < interval and isclose(interval / r, round(interval / r))]
    faster = parts[-1] if parts and interval / parts[-1] <= 12 else interval / 2
    count = sum(len(source.values) for source in record.active)
    refit = count <= _MOST_VALUES_TO_REFIT and grid.clock != "business day"
    return faster if is_whole(faster) or refit else interval
