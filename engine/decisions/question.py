"""The user's question in their own units of time, and the same question in steps.

The steps are those of `Defaults.grid`, whatever base step the user has chosen, so refining the
record's grid changes nothing. They are split only for a length of time that is no whole number of
them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Any, Literal, NamedTuple

from engine.decisions.amounts import Amount, by_interval
from engine.decisions.defaults import Defaults, defaults_for, trial_source
from engine.decisions.goal import Goal, ValueKind, whole_steps
from engine.decisions.lengths import is_whole, own_grid, rounded, same_step, steps_per_step
from engine.errors import MultirateError
from engine.records.record import Grid, Record
from engine.records.zones import DAY

Aim = Literal["mean", "total", "percentile", "limit", "trend", "reconstruct", "forecast"]
Estimator = Literal["plain", "fit"]

MOST_RATES = 12
PERIOD_AIMS: tuple[Aim, ...] = ("mean", "total", "percentile", "limit")
_FINEST = 400
_FIGURES = {"total": "mean", "limit": "exceedance", "reconstruct": "fill"}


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
    delay: str = ""

    @property
    def goal(self) -> Aim:
        return "forecast" if self.aim == "" or self.aim == "all" else self.aim


class Lengths(NamedTuple):
    """In steps of `Defaults.grid`."""

    due: float
    lead: float
    current: float
    candidates: tuple[float, ...]


@dataclass(frozen=True)
class Problem:
    """All that errors depend on. Lengths count the steps of `grid`.

    `goal` holds the due values. For an aim that is not linear they are the period's means.
    `noises` are the stated measurement errors, by interval.
    """

    grid: Grid
    goal: Goal
    current: int
    candidates: tuple[int, ...]
    sample_kind: ValueKind
    aim: Aim = "forecast"
    estimator: Estimator = "fit"
    quantile: float = 0.9
    threshold: float | None = None
    below: bool = False
    rotating: bool = False
    noises: tuple[tuple[int, Amount], ...] = ()
    delay: int = 0

    @property
    def intervals(self) -> tuple[int, ...]:
        return tuple(sorted({self.current, *self.candidates}))

    @property
    def figure(self) -> str:
        """The goal by its name in `engine.precision`."""
        return _FIGURES.get(self.aim, self.aim)

    @property
    def options(self) -> dict[str, Any]:
        """The keywords of `engine.precision`, for a fit on `grid`."""
        return {
            "period": self.goal.interval,
            "quantile": self.quantile,
            "threshold": self.threshold,
            "lead": self.goal.lead or 1,
            "estimator": self.estimator,
        }


def usual_for(record: Record, question: Question) -> Defaults:
    """Forecasts of readings do not depend on what lies between them, so months will do."""
    return defaults_for(record, question.goal != "forecast")


def steps_in(text: str, record: Record, grid: Grid) -> float:
    return record.grid.parse_duration(text) * steps_per_step(record.grid, grid)


def on_grid(record: Record, grid: Grid) -> Record:
    return record if same_step(record.grid, grid) else record.regrid(grid.step_text)


def lengths_for(record: Record, question: Question, also: Sequence[str] = ()) -> Lengths:
    """`also` are further candidates."""
    usual, aim = usual_for(record, question), question.goal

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
    if aim in PERIOD_AIMS:
        offered = tuple(rate for rate in offered if rate <= max(due / 1.9, current))
    candidates = (*(listed or offered), *map(steps, also))
    # The record's own choice of lead, unless nobody asked about that rate.
    lead = min((current, *candidates), key=lambda rate: abs(rate - usual.around(current)[0]))
    return Lengths(due, steps(question.lead, lead), current, candidates)


def pose(record: Record, question: Question, also: Sequence[str] = ()) -> Problem:
    """`also` are further candidates."""
    usual, aim = usual_for(record, question), question.goal
    due, lead, current, candidates = lengths_for(record, question, also)
    rates = [current, *candidates]
    if min(due, *rates) <= 0:
        raise MultirateError("The time between samples, or between due values, cannot be zero.")
    lead = lead if aim == "forecast" else 0
    late = steps_in(question.delay, record, usual.grid) if question.delay else 0
    parts = _parts(usual.grid, [due, lead or due, *rates])
    grid = usual.grid.with_step(1 / parts)
    now, *others = (whole_steps(rounded(grid, parts * rate), "sampling interval") for rate in rates)
    if len({now, *others}) > MOST_RATES:
        raise MultirateError(f"At most {MOST_RATES} sampling intervals can be compared at once.")

    kind = _due_kind(question, usual)
    # A total of readings adds one for each step of the record's own grid, and a mean of totals is
    # per such step, however fine the grid of the calculation.
    own = rounded(grid, steps_per_step(own_grid(record), grid))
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
        question.limit if aim == "limit" else None,
        aim == "limit" and question.side == "below",
        question.rotating,
    )
    if aim == "forecast" and late:
        delay = whole_steps(rounded(grid, min(parts * late, 1e15)), "delay", least=0)
        problem = replace(problem, delay=delay)
    return replace(problem, noises=_noises(record, question, problem))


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


def _noises(record: Record, question: Question, problem: Problem) -> tuple[tuple[int, Amount], ...]:
    stated: dict[int | None, Amount] = {}
    for interval, text in by_interval(question.noise):
        steps = steps_in(interval, record, problem.grid) if interval else None
        rate = None if steps is None else rounded(problem.grid, min(steps, 1e15))
        stated[rate] = Amount.of(text, record.unit)
        if stated[rate].size < 0:
            raise MultirateError("A measurement error is zero or more.")
        if rate is not None and rate not in problem.intervals:
            raise MultirateError(f"“{interval}” has a measurement error but is not compared.")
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


def _parts(grid: Grid, lengths: Sequence[float]) -> int:
    """The fewest parts to split each step into, for every length to be whole."""
    for parts in range(1, _FINEST + 1):
        if all(is_whole(length * parts) for length in lengths):
            return parts
    raise MultirateError(
        f"Lengths of time must be no shorter than {grid.duration(1 / _FINEST)}: "
        "this record says next to nothing about anything faster."
    )
