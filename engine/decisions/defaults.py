"""The question that a record suggests before the user has said anything.

Everything follows from the sources' rates and the calendar, never from the base step.
"""

from dataclasses import dataclass
from math import isclose

from engine.decisions.goal import LONGEST_DUE_INTERVAL, LONGEST_INTERVAL, ValueKind
from engine.records.record import Record, Source

_CALENDAR = (
    "1 second", "5 seconds", "15 seconds", "30 seconds", "1 minute", "5 minutes", "15 minutes",
    "30 minutes", "1 hour", "3 hours", "6 hours", "12 hours", "1 day", "2 days", "1 week",
    "2 weeks", "1 month", "3 months", "6 months", "1 year", "2 years", "5 years", "10 years",
)  # fmt: skip
_PERIODS = ("1 minute", "1 hour", "1 day", "1 month", "1 year", "10 years")
_LONGEST_TRIAL = 60  # a faster stretch with more values than this is the new routine
_MOST_VALUES_TO_REFIT = 2000
_MOST_CANDIDATES = 7


@dataclass(frozen=True)
class Defaults:
    """Lengths of time in base steps; one that is not whole needs a finer grid."""

    kind: ValueKind
    current: float
    slow: float  # the due interval of a forecast
    fast: float  # its lead, and the spacing of a reconstruction
    period: float  # the span of a mean
    candidates: tuple[float, ...]


def trial_source(record: Record) -> Source | None:
    """The latest source, if it began after a slower one that it follows."""
    *earlier, latest = _in_order(record)
    follows = earlier and earlier[-1].times[0] < latest.times[0]
    return latest if follows and latest.interval < earlier[-1].interval else None


def defaults_for(record: Record) -> Defaults:
    sources, trial = _in_order(record)[-2:], trial_source(record)
    routine = sources[0] if trial and len(trial.values) <= _LONGEST_TRIAL else sources[-1]
    rates = [source.interval for source in sources]
    rungs = _calendar(record, _CALENDAR)
    # Readings on the 14th and 28th are fortnightly, whatever their median gap.
    slow, fast, current = (
        next((rung for rung in rungs if is_whole(rung) and abs(rung / rate - 1) < 0.08), rate)
        for rate in (max(rates), min(rates), routine.interval)
    )
    if fast == slow:
        fast = _faster(record, slow, rungs)
    rungs = [rung for rung in rungs if is_whole(rung)]
    slower = [rung for rung in rungs if 1.4 * slow < rung <= 15 * slow][:2] or [2 * slow, 4 * slow]
    between = [rung for rung in rungs if 1.4 * fast < rung < slow / 1.4]
    room = _MOST_CANDIDATES - 2 - len(slower)
    between = between[:: max(1, -(-len(between) // room))]
    slower = [
        rung for rung in slower if rung <= min(LONGEST_INTERVAL, max(record.length / 4, slow))
    ]
    periods = [p for p in _calendar(record, _PERIODS) if 4 * slow <= p <= LONGEST_DUE_INTERVAL]
    return Defaults(
        kind="point" if routine.kind == "filter" else routine.kind,
        current=current,
        slow=slow,
        fast=fast,
        period=periods[0] if periods else 12 * slow,
        candidates=tuple(sorted({fast, *between, slow, *slower})),
    )


def is_whole(steps: float) -> bool:
    """A month of 30 days passes; a week of a quarter month does not."""
    return abs(round(steps) / steps - 1) <= 0.03


def rounded(record: Record, steps: float, refinement: int = 1) -> int:
    """Whole steps of the refined grid. Months all get one length, so that they still line up."""
    for month in _calendar(record, ("1 month",)):
        if is_whole(month * refinement) and isclose(steps / month, round(steps / month)):
            return round(steps / month) * round(month * refinement)
    return round(steps * refinement)


def name_of(record: Record, steps: float, refinement: int = 1) -> str:
    """Steps of the refined grid in words, by their usual name if they have one: "1 month"."""
    if record.grid.clock != "business day":
        for name, rung in zip(_CALENDAR, _calendar(record, _CALENDAR), strict=False):
            if is_whole(rung * refinement) and steps == rounded(record, rung, refinement):
                return name
    return record.grid.duration(steps / refinement)


def _in_order(record: Record) -> list[Source]:
    """Active sources by their last value. A handful of stray values is not a rate."""
    sources = [source for source in record.active if len(source.values) > 2] or record.active
    return sorted(sources or record.sources, key=lambda s: (s.times[-1], -s.interval))


def _calendar(record: Record, names: tuple[str, ...]) -> list[float]:
    grid = record.grid
    return [grid.parse_duration(name) for name in names] if grid.dated else []


def _faster(record: Record, interval: float, rungs: list[float]) -> float:
    """A usual rate that divides this one, unless a long record would have to be fitted again."""
    parts = [r for r in rungs if r < interval and isclose(interval / r, round(interval / r))]
    if not rungs and interval > 1:
        parts = [1.0]
    faster = parts[-1] if parts and interval / parts[-1] <= 12 else interval / 2
    count = sum(len(source.values) for source in record.active)
    refit = count <= _MOST_VALUES_TO_REFIT and record.grid.clock != "business day"
    return faster if is_whole(faster) or refit else interval
