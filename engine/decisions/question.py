"""The user's question in their own units of time, and the same question in steps.

The steps are those of `Defaults.grid`, whatever base step the user has chosen, so refining the
record's grid changes nothing. They are split only for a length of time that is no whole number of
them.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil, floor, inf, log10
from typing import Literal, NamedTuple

import numpy as np

from engine.decisions.amounts import MOST, Amount, by_interval
from engine.decisions.defaults import Defaults, defaults_for, trial_source
from engine.decisions.goal import Goal, ValueKind, whole_steps
from engine.decisions.lengths import is_whole, own_grid, rounded, steps_per_step
from engine.decisions.problem import PERIOD_AIMS, Aim, Problem
from engine.errors import MultirateError
from engine.records.record import Grid, Record
from engine.records.zones import DAY

MOST_RATES = 12
_FINEST = 400
_MOST_RECORDS = 20  # in any length of time that is asked about


@dataclass(frozen=True)
class Question:
    """Lengths of time are text such as "2 weeks". Blank means what the record suggests.

    With no aim, or "all", there is no one question yet; `pose` then takes it to be a forecast.
    """

    aim: Literal[
        "", "all", "mean", "total", "percentile", "limit", "trend", "reconstruct", "forecast"
    ] = ""
    due: str = ""  # the period of a mean, percentile or time over a limit
    kind: Literal["", "point", "sum", "mean"] = ""
    lead: str = ""
    current: str = ""
    candidates: str = ""  # separated by commas
    percentile: float = 90.0
    limit: float | None = None
    side: Literal["above", "below"] = "above"
    allowance: str = ""  # of each period: "35 days" or "10%"
    trend: str = ""  # the change in a year: "0.5" or "2%"
    trend_within: str = ""
    estimator: Literal["", "plain", "fit"] = ""
    rotating: bool = False
    covers: Literal["", "step", "interval"] = ""  # what one sample of totals or means spans
    noise: str = ""  # "0.5", "5%", or by rate: "5%, 1 day: 10%"
    split: bool = False  # that error is at the present rate, from a sample that other rates split
    delay: str = ""  # "2 weeks", or by rate: "1 month, 3 months: 2 months"

    @property
    def goal(self) -> Aim:
        return "forecast" if self.aim == "" or self.aim == "all" else self.aim


class Lengths(NamedTuple):
    """In steps of `Defaults.grid`."""

    due: float
    lead: float
    current: float
    candidates: tuple[float, ...]


def steps_in(text: str, record: Record, grid: Grid) -> float:
    return record.grid.parse_duration(text) * steps_per_step(record.grid, grid)


def lengths_for(record: Record, question: Question, also: Sequence[str] = ()) -> Lengths:
    """`also` are further candidates."""
    usual, aim = defaults_for(record), question.goal

    def steps(text: str, otherwise: float = 0) -> float:
        length = steps_in(text, record, usual.grid) if text else otherwise
        if not 0 <= length < inf:
            raise MultirateError(f"“{text}” is not a finite length of time.")
        return length

    current = steps(question.current, usual.current)
    listed = [steps(part) for part in question.candidates.split(",") if part.strip()]
    if min([current, *listed]) <= 0:
        raise MultirateError("The time between samples cannot be zero.")
    due = {"forecast": usual.current, "reconstruct": 1}.get(aim) or usual.period(current)
    due = steps(question.due, due)
    offered = usual.around(current)
    fastest = offered[0]
    if aim == "reconstruct" and usual.kind != "point" and usual.grid.clock == "month":
        offered = tuple(sorted({1, *offered}))
    if aim in PERIOD_AIMS:
        offered = tuple(rate for rate in offered if rate <= max(due / 1.9, current))
        offered = (due, *offered) if 1 <= due < offered[0] / 1.2 else offered
    candidates = (*(listed or offered), *map(steps, also))
    # The record's own choice of lead, unless nobody asked about that rate.
    lead = min((current, *candidates), key=lambda rate: abs(rate - fastest))
    return Lengths(due, steps(question.lead, lead), current, candidates)


def pose(record: Record, question: Question, also: Sequence[str] = ()) -> Problem:
    """`also` are further candidates."""
    usual, aim = defaults_for(record), question.goal
    due, lead, current, candidates = lengths_for(record, question, also)
    rates = [current, *candidates]
    if min(due, *rates) <= 0:
        raise MultirateError("The time between samples, or between due values, cannot be zero.")
    lead = lead if aim == "forecast" else 0
    _check_reach(max(due, lead, *rates), usual.record.length, usual.grid)
    parts = _parts(usual.grid, [due, lead or due, *rates])
    grid = usual.grid.with_step(1 / parts)
    now, *others = (whole_steps(rounded(grid, parts * rate), "sampling interval") for rate in rates)
    if len({now, *others}) > MOST_RATES:
        raise MultirateError(f"At most {MOST_RATES} sampling intervals can be compared at once.")

    kind = _due_kind(question, usual)
    # A total of readings adds one for each step of the record's own grid, and a mean of totals is
    # per such step, however fine the grid of the calculation.
    unit = usual.grid if aim == "total" else own_grid(record)
    own = rounded(grid, steps_per_step(unit, grid))
    scale = float(own) ** ((usual.kind == "sum") - (kind == "sum"))
    ahead = None if aim == "reconstruct" else rounded(grid, parts * lead)
    if not 0 < question.percentile < 100:
        raise MultirateError("A percentile lies between 0 and 100.")
    problem = Problem(
        grid,
        Goal(rounded(grid, parts * due), kind, ahead, scale),
        now,
        tuple(sorted(set(others) - {now})),
        _sample_kind(question, usual),
        aim,
        question.estimator or ("fit" if aim == "forecast" else "plain"),
        question.percentile / 100 if aim == "percentile" else 0.9,
        limit_for(record, question) if aim == "limit" else None,
        aim == "limit" and question.side == "below",
        question.rotating,
    )
    if not problem.has_plain_estimate:
        if question.estimator == "plain":
            raise MultirateError(
                "A plain estimate needs a sample in each period. Choose a longer period, or "
                "Multirate's estimate."
            )
        problem = replace(problem, estimator="fit")
    delays = _delays(record, question, problem) if aim == "forecast" else ()
    return replace(problem, noises=_noises(record, question, problem), delays=delays)


def limit_for(record: Record, question: Question) -> float:
    """If none is given, a round one that about a tenth of the latest values pass."""
    if question.limit is not None:
        return question.limit
    values = defaults_for(record).recent
    limit, spread = np.quantile(values, 0.1 if question.side == "below" else 0.9), values.std()
    return round(float(limit), 1 - floor(log10(spread))) if spread else float(limit)


def allowance_for(record: Record, question: Question, problem: Problem) -> float | None:
    """In the problem's unit of time."""
    if not question.allowance or problem.aim != "limit":
        return None
    text, whole = question.allowance.strip(), problem.time_unit[1]
    if text.endswith("%"):
        share = Amount.of(text).size
    elif text.replace(".", "", 1).isdecimal():
        share = float(text) / whole
    else:
        length = re.sub(r"\s+(an?|per|each)\s.*", "", text)  # "35 days a year"
        share = steps_in(length, record, problem.grid) / problem.options["period"]
    if not 0 <= share < 1:
        raise MultirateError("An allowance is part of the period, such as 35 days or 10%.")
    return share * whole


def before_trial(record: Record) -> Record | None:
    """The record without the faster stretch at its end, if it has one."""
    trial = trial_source(record)
    if trial is None:
        return None
    return record.with_source(record.sources.index(trial), replace(trial, enabled=False))


def _due_kind(question: Question, usual: Defaults) -> ValueKind:
    if question.goal not in ("forecast", "reconstruct"):
        return "sum" if question.goal == "total" else "mean"
    kind = question.kind or usual.kind
    if kind == "point" and usual.kind == "sum":
        raise MultirateError("The record holds totals, so a due value is a total or a mean.")
    return kind


def _sample_kind(question: Question, usual: Defaults) -> ValueKind:
    """A monitor that gives daily means and runs one day in six does not give six-day means."""
    short = usual.kind == "mean" and usual.grid.seconds <= DAY and usual.current == 1
    covers = question.covers or ("step" if short and question.goal != "forecast" else "interval")
    return "point" if covers == "step" else usual.kind


def _stated(record: Record, text: str, problem: Problem) -> dict[int | None, str]:
    """What a text such as "5%, 1 day: 10%" gives for each interval, and under None for the rest."""
    stated: dict[int | None, str] = {}
    for interval, value in by_interval(text):
        rate = None
        if interval:
            rate = rounded(problem.grid, min(steps_in(interval, record, problem.grid), MOST))
            if rate not in problem.intervals:
                raise MultirateError(f"“{interval}” is not among the intervals that are compared.")
        stated[rate] = value
    return stated


def _delays(record: Record, question: Question, problem: Problem) -> tuple[tuple[int, int], ...]:
    """A sample that misses a step's end by any time misses it by a whole step."""
    stated, delays = _stated(record, question.delay, problem), []
    for rate in problem.intervals:
        if text := stated.get(rate, stated.get(None)):
            steps = min(steps_in(text, record, problem.grid), MOST)
            _check_reach(
                steps, record.length * steps_per_step(record.grid, problem.grid), problem.grid
            )
            whole = rounded(problem.grid, steps) if steps and is_whole(steps) else ceil(steps)
            delays.append((rate, whole_steps(whole, "delay", least=0)))
    return tuple(delays)


def _noises(record: Record, question: Question, problem: Problem) -> tuple[tuple[int, Amount], ...]:
    texts = _stated(record, question.noise, problem)
    stated = {rate: Amount.of(text, record.unit) for rate, text in texts.items()}
    if any(amount.size < 0 for amount in stated.values()):
        raise MultirateError("A measurement error is zero or more.")
    noises = {}
    for rate in problem.intervals:
        if rate in stated:
            noises[rate] = stated[rate]
        elif (general := stated.get(None)) is not None:
            # A share of the sample has a relative error larger by the root of its inverse.
            share = rate / problem.current if question.split else 1.0
            total = problem.sample_kind == "sum" and not general.relative
            noises[rate] = replace(general, size=general.size * share ** (0.5 if total else -0.5))
    return tuple(noises.items())


def _check_reach(steps: float, record_steps: float, grid: Grid) -> None:
    if steps > _MOST_RECORDS * record_steps:
        raise MultirateError(
            f"A record of {grid.duration(record_steps)} says next to nothing about a time as long "
            f"as {grid.duration(steps)}."
        )


def _parts(grid: Grid, lengths: Sequence[float]) -> int:
    """The fewest parts to split each step into, for every length to be whole."""
    for parts in range(1, _FINEST + 1):
        if all(is_whole(length * parts) for length in lengths):
            return parts
    raise MultirateError(
        f"Lengths of time must be no shorter than {grid.duration(1 / _FINEST)}: "
        "this record says next to nothing about anything faster."
    )
