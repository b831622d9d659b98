"""The user's question in their own units of time, and the same question in base steps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from engine.decisions.defaults import defaults_for, is_whole, rounded, trial_source
from engine.decisions.goal import Goal, ValueKind, whole_steps
from engine.errors import MultirateError
from engine.records.record import Record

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


@dataclass(frozen=True)
class Problem:
    """Intervals count the steps of a grid `refinement` times finer than the record's."""

    refinement: int
    goal: Goal
    current: int
    candidates: tuple[int, ...]
    sample_kind: ValueKind


def lengths_for(record: Record, question: Question) -> tuple[float, float, float, list[float]]:
    """The due interval, lead, current interval and candidates, in the record's base steps."""
    usual, parse = defaults_for(record), record.grid.parse_duration
    due = {"forecast": usual.slow, "reconstruct": usual.fast, "mean": usual.period}[question.aim]
    listed = [parse(part) for part in question.candidates.split(",") if part.strip()]
    return (
        parse(question.due) if question.due else due,
        parse(question.lead) if question.lead else usual.fast,
        parse(question.current) if question.current else usual.current,
        listed or list(usual.candidates),
    )


def pose(record: Record, question: Question, also: Sequence[str] = ()) -> Problem:
    """The question on the coarsest grid that holds it. `also` are further candidates."""
    due, lead, current, candidates = lengths_for(record, question)
    candidates += [record.grid.parse_duration(text) for text in also]
    lengths = [due, current, *candidates]
    if min(lengths) <= 0:
        raise MultirateError("The time between samples, or between due values, cannot be zero.")
    if question.aim == "forecast" and lead:
        lengths.append(lead)
    refinement = _refinement(record, lengths)
    kind = defaults_for(record).kind
    goal = Goal(
        rounded(record, due, refinement),
        "mean" if question.aim == "mean" else question.kind or kind,
        {"reconstruct": None, "mean": 0}.get(question.aim, rounded(record, lead, refinement)),
    )
    now, *others = (
        whole_steps(rounded(record, length, refinement), "sampling interval")
        for length in (current, *candidates)
    )
    if len(set(others) | {now}) > MOST_RATES:
        raise MultirateError(f"At most {MOST_RATES} sampling intervals can be compared at once.")
    return Problem(refinement, goal, now, tuple(sorted(set(others) - {now})), kind)


def before_trial(record: Record) -> Record | None:
    """The record without the faster stretch at its end, if it has one."""
    trial = trial_source(record)
    if trial is None:
        return None
    return record.with_source(record.sources.index(trial), replace(trial, enabled=False))


def _refinement(record: Record, lengths: Sequence[float]) -> int:
    if max(lengths) < float("inf"):
        for parts in range(1, _FINEST + 1):
            if all(is_whole(length * parts) for length in lengths):
                return parts
    raise MultirateError(
        f"Lengths of time must be finite, and no shorter than {record.grid.duration(1 / _FINEST)}: "
        "this record says next to nothing about anything faster."
    )
