"""The user's question in their own units of time, and the same question in steps.

The steps are the longest that hold both the record and the question, whatever base step the user
has chosen. So refining the record's grid changes nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Literal, NamedTuple

from engine.decisions.defaults import defaults_for, trial_source
from engine.decisions.goal import Goal, ValueKind, whole_steps
from engine.decisions.lengths import is_whole, rounded, steps_per_step
from engine.errors import MultirateError
from engine.records.record import Grid, Record

Aim = Literal["forecast", "reconstruct", "mean"]

MOST_RATES = 12
_FINEST = 400


@dataclass(frozen=True)
class Question:
    """Lengths of time are text such as "2 weeks". Blank means what the record suggests."""

    aim: Aim = "forecast"
    due: str = ""
    kind: ValueKind | Literal[""] = ""
    lead: str = ""
    current: str = ""
    candidates: str = ""  # separated by commas


class Lengths(NamedTuple):
    """In steps of the record's own grid."""

    due: float
    lead: float
    current: float
    candidates: tuple[float, ...]


@dataclass(frozen=True)
class Problem:
    """Intervals count the steps of `grid`."""

    grid: Grid
    goal: Goal
    current: int
    candidates: tuple[int, ...]
    sample_kind: ValueKind


def steps_in(text: str, record: Record, grid: Grid) -> float:
    return record.grid.parse_duration(text) * steps_per_step(record.grid, grid)


def lengths_for(record: Record, question: Question) -> Lengths:
    usual = defaults_for(record)

    def steps(text: str, otherwise: float = 0) -> float:
        return steps_in(text, record, usual.grid) if text else otherwise

    listed = tuple(steps(part) for part in question.candidates.split(",") if part.strip())
    due = {"forecast": usual.current, "reconstruct": usual.fast, "mean": usual.period}
    return Lengths(
        steps(question.due, due[question.aim]),
        steps(question.lead, usual.fast),
        steps(question.current, usual.current),
        listed or usual.candidates,
    )


def pose(record: Record, question: Question, also: Sequence[str] = ()) -> Problem:
    """`also` are further candidates."""
    usual, (due, lead, current, candidates) = defaults_for(record), lengths_for(record, question)
    rates = [current, *candidates, *(steps_in(text, record, usual.grid) for text in also)]
    if min(due, *rates) <= 0:
        raise MultirateError("The time between samples, or between due values, cannot be zero.")
    lead = lead if question.aim == "forecast" else 0
    parts = _parts(usual.grid, [due, lead or due, *rates])
    grid = usual.grid.with_step(1 / parts)
    now, *others = (whole_steps(rounded(grid, parts * rate), "sampling interval") for rate in rates)
    if len({now, *others}) > MOST_RATES:
        raise MultirateError(f"At most {MOST_RATES} sampling intervals can be compared at once.")

    kind = "mean" if question.aim == "mean" else question.kind or usual.kind
    if kind == "point" and usual.kind == "sum":
        raise MultirateError("The record holds totals, so a due value is a total or a mean.")
    # A total of readings adds one for each step of the record's own grid, and a mean of totals is
    # per such step, however fine the grid of the calculation.
    scale = float(parts) ** ((usual.kind == "sum") - (kind == "sum"))
    ahead = None if question.aim == "reconstruct" else rounded(grid, parts * lead)
    goal = Goal(rounded(grid, parts * due), kind, ahead, scale)
    return Problem(grid, goal, now, tuple(sorted(set(others) - {now})), usual.kind)


def before_trial(record: Record) -> Record | None:
    """The record without the faster stretch at its end, if it has one."""
    trial = trial_source(record)
    if trial is None:
        return None
    return record.with_source(record.sources.index(trial), replace(trial, enabled=False))


def _parts(grid: Grid, lengths: Sequence[float]) -> int:
    """The fewest parts to split each step into, for every length to be whole."""
    if max(lengths) < inf:
        for parts in range(1, _FINEST + 1):
            if all(is_whole(length * parts) for length in lengths):
                return parts
    raise MultirateError(
        f"Lengths of time must be finite, and no shorter than {grid.duration(1 / _FINEST)}: "
        "this record says next to nothing about anything faster."
    )
