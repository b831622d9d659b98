"""What the user enters on the Decision page."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from engine.decisions.defaults import defaults_for
from engine.decisions.lengths import name_of
from engine.decisions.question import Question, lengths_for, pose, steps_in, usual_for
from engine.errors import MultirateError
from engine.records.record import KIND_NAMES, Grid, Kind, Record
from engine.records.zones import DAY
from gui.analysis.controls import Choice, Duration, Entry, Group, Number
from gui.analysis.study import Study

_MOST = 1e30  # far above any price, and far enough below overflow to be squared and summed


@dataclass(frozen=True)
class CostSettings:
    """An error of `error_size` in one due value costs `error`. `discount` is a percentage."""

    error_size: float | None = None
    error: float | None = None
    sample: float | None = None
    switch: float | None = None
    horizon: str = ""
    by_rate: str = ""
    trial: float | None = None
    discount: float | None = None
    currency: str = ""


def rate_prices(text: str) -> list[tuple[str, float]]:
    """The (interval, cost) pairs in a text such as "1 day: 2, 2 weeks: 40"."""
    pairs = []
    for part in filter(str.strip, text.split(",")):
        interval, colon, price = part.rpartition(":")
        if not colon:
            raise MultirateError("Write each interval with its cost: 1 day: 2, 2 weeks: 40")
        field = _money("", "", "", blank="")
        cost = field.parse(price.strip())
        field.check(cost, Study())
        pairs.append((interval.strip(), cost))
    return pairs


@dataclass(frozen=True)
class RatePrices(Entry):
    def check(self, value: Any, study: Study) -> None:
        intervals = [interval for interval, _ in rate_prices(value)]
        if study.loaded and intervals:
            pose(study.record, study.settings(Question), intervals)


@dataclass(frozen=True)
class QuestionLength(Duration):
    """Refused where the question could not be asked with it."""

    def check(self, value: Any, study: Study) -> None:
        super().check(value, study)
        if study.loaded and value:
            aim = study.settings(Question).aim
            pose(study.record, Question(aim, **{self.field: value}))


@dataclass(frozen=True)
class Horizon(Duration):
    def check(self, value: Any, study: Study) -> None:
        super().check(value, study)
        if study.loaded and value:
            record, grid = study.record, usual_for(study.record, study.settings(Question)).grid
            due = lengths_for(record, study.settings(Question)).due
            if not 0.97 * due <= steps_in(value, record, grid) <= _MOST:
                raise MultirateError(f"Plan for a finite time of at least {name_of(grid, due)}.")


def _money(field: str, label: str, tip: str, blank: str = "0") -> Number:
    return Number(field, label, tip, minimum=0, maximum=_MOST, blank=blank)


def usual_horizon(record: Record) -> str:
    """It does not depend on the record's length, so a trial's data leave it as it was."""
    usual = defaults_for(record)
    days = usual.current * usual.grid.seconds / DAY
    if usual.grid.dated and days < 370:
        return "1 year" if days < 0.99 else "10 years"
    return _typed(usual.grid, 100 * usual.current)


def _typed(grid: Grid, steps: float) -> str:
    return name_of(grid, steps).replace(",", "")


def _suggested(field: str) -> Callable[[Study], str]:
    def text(study: Study) -> str:
        if not study.loaded:
            return "automatic"
        lengths = lengths_for(study.record, Question(study.settings(Question).aim))
        others = [steps for steps in lengths.candidates if steps != lengths.current]
        listed = others if field == "candidates" else [getattr(lengths, field)]
        return ", ".join(
            _typed(usual_for(study.record, study.settings(Question)).grid, steps)
            for steps in listed
        )

    return text


def _kinds(study: Study) -> list[tuple[str, str]]:
    usual = defaults_for(study.record).kind if study.loaded else "point"
    kinds: tuple[Kind, ...] = ("sum", "mean") if usual == "sum" else ("point", "sum", "mean")
    return [("", f"As sampled: a {KIND_NAMES[usual]}"), *((k, f"A {KIND_NAMES[k]}") for k in kinds)]


def _aim_is(*aims: str) -> Callable[[Study], bool]:
    return lambda study: study.settings(Question).goal in aims


_GOAL = (
    Choice(
        "aim",
        "Goal",
        "What the samples are for. Every rate is judged by its error in the same due values.",
        (
            ("", "Not chosen"),
            ("forecast", "Forecast a due value"),
            ("reconstruct", "Fill in the series"),
            ("mean", "Estimate a period's mean"),
        ),
    ),
    Choice(
        "kind",
        "Due value",
        "A reading at one moment, or the total or mean since the last due date.",
        _kinds,
        when=_aim_is("forecast", "reconstruct"),
    ),
    QuestionLength(
        "due",
        "Due every",
        "How often you need a value, whatever the sampling rate.",
        blank=_suggested("due"),
    ),
    QuestionLength(
        "lead",
        "Needed ahead by",
        "How long before its due date you need the figure. Later samples come too late to help.",
        blank=_suggested("lead"),
        when=_aim_is("forecast"),
    ),
    QuestionLength(
        "current",
        "Now sampling every",
        "The interval that you would keep.",
        blank=_suggested("current"),
    ),
    QuestionLength(
        "candidates",
        "Compare with",
        "Faster or slower intervals, with commas between them. They may be finer than your data.",
        blank=_suggested("candidates"),
        several=True,
    ),
)

_COSTS = (
    Number(
        "error_size",
        "An error of",
        "Any size of error, in one due value, that you can put a price on.",
        minimum=1 / _MOST,
        maximum=_MOST,
        blank="1",
        unit=lambda study: study.loaded.unit if study.loaded else "",
    ),
    _money(
        "error",
        "… costs",
        "What that error costs you, in any currency. One twice as large costs four times as much.",
        blank="not known",
    ),
    _money("sample", "A sample costs", "What it costs to take one sample.", blank="not known"),
    _money("switch", "Switching costs", "Paid once if the rate changes: equipment, training."),
    Horizon(
        "horizon",
        "Plan for",
        "How long the chosen rate will be used. Costs are added up over this time.",
        blank=lambda study: usual_horizon(study.record) if study.loaded else "automatic",
    ),
)

_MORE_COSTS = (
    RatePrices(
        "by_rate",
        "Sample cost by rate",
        "Where a sample's cost depends on the rate, as with a logger: 1 day: 2, 2 weeks: 40",
        blank="all the same",
    ),
    _money("trial", "Trial set-up costs", "Paid once for a trial, on top of its extra samples."),
    Number(
        "discount",
        "Discount rate",
        "How much less a cost matters for coming later.",
        minimum=0,
        maximum=100,
        blank="0",
        unit=lambda study: "% a year" if study.loaded and study.loaded.grid.dated else "% a period",
    ),
)

GROUPS = (
    Group("What you need", Question, _GOAL),
    Group("What it costs", CostSettings, _COSTS),
    Group("More costs", CostSettings, _MORE_COSTS, expert=True),
)
