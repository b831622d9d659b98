"""What the user enters on the Decision page."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from engine.decisions.defaults import defaults_for
from engine.decisions.detection import trend_size, trend_span
from engine.decisions.lengths import name_of, typed_name
from engine.decisions.problem import PERIOD_AIMS, Aim
from engine.decisions.question import Question, allowance_for, lengths_for, limit_for, pose
from engine.decisions.target import Target
from engine.records.record import KIND_NAMES, Kind
from gui.analysis.controls import Choice, Duration, Entry, Group, Number, Options, Tick
from gui.analysis.study import Study
from gui.formats import number
from gui.pages.decision.costs import CostSettings, cost_groups, error_unit, priced_intervals

GOAL_NAMES: dict[Aim, str] = {
    "mean": "A period's mean",
    "total": "A period's total",
    "percentile": "A percentile of each period",
    "limit": "Time above or below a limit",
    "trend": "Detecting a trend",
    "reconstruct": "Filling in between samples",
    "forecast": "Forecasting",
}
_WITH_ERRORS = tuple(aim for aim in GOAL_NAMES if aim != "trend")


def asked(study: Study) -> Aim | None:
    """The goal, if there is one. Due dates, a target or prices with no goal are for a forecast."""
    question = study.settings(Question)
    costs = replace(study.settings(CostSettings), currency="")
    entered = question.due or question.kind or question.lead or study.settings(Target).within
    implied = not question.aim and (entered or costs != CostSettings())
    return question.goal if implied or question.aim not in ("", "all") else None


def _aim_is(*aims: str) -> Callable[[Study], bool]:
    return lambda study: asked(study) in aims


def _aims(study: Study) -> Options:
    if study.settings(Question).aim:
        return (("all", "All goals side by side"), *GOAL_NAMES.items())
    if asked(study):
        return (("all", "All goals side by side"), *[*GOAL_NAMES.items()][:-1], ("", "Forecasting"))
    return (("", "Choose a goal…"), *GOAL_NAMES.items())


@dataclass(frozen=True)
class QuestionLength(Duration):
    """Refused where the question could not be asked with it."""

    def check(self, value: Any, study: Study) -> None:
        super().check(value, study)
        if study.loaded and value:
            question = study.settings(Question)
            # Entries by rate have fields of their own to object in.
            entered = replace(question, noise="", delay="", **{self.field: value})
            pose(study.record, entered)


@dataclass(frozen=True)
class QuestionText(Entry):
    def check(self, value: Any, study: Study) -> None:
        if study.loaded and value:
            question = replace(study.settings(Question), **{self.field: value})
            problem = pose(study.record, question, priced_intervals(study))
            allowance_for(study.record, question, problem)
            trend_size(study.record, question)


@dataclass(frozen=True)
class Tolerance(Entry):
    def check(self, value: Any, study: Study) -> None:
        if study.loaded:
            Target(value).tolerance(error_unit(study))


def _suggested(field: str) -> Callable[[Study], str]:
    def text(study: Study) -> str:
        if not study.loaded:
            return "automatic"
        lengths = lengths_for(study.record, replace(study.settings(Question), **{field: ""}))  # type: ignore[arg-type]
        others = [steps for steps in lengths.candidates if steps != lengths.current]
        listed = others if field == "candidates" else [getattr(lengths, field)]
        return ", ".join(typed_name(defaults_for(study.record).grid, steps) for steps in listed)

    return text


def _usual_limit(study: Study) -> str:
    question = replace(study.settings(Question), limit=None)
    return number(limit_for(study.record, question), 6) if study.loaded else "automatic"


def _usual_span(study: Study) -> str:
    if not study.loaded:
        return "automatic"
    question = replace(study.settings(Question), trend_within="")
    problem = pose(study.record, question, priced_intervals(study))
    return name_of(problem.grid, trend_span(study.record, question, problem))


def _kinds(study: Study) -> Options:
    usual = defaults_for(study.record).kind if study.loaded else "point"
    kinds: tuple[Kind, ...] = ("sum", "mean") if usual == "sum" else ("point", "sum", "mean")
    return [("", f"As sampled: a {KIND_NAMES[usual]}"), *((k, f"A {KIND_NAMES[k]}") for k in kinds)]


def _unit(study: Study) -> str:
    return study.loaded.unit if study.loaded else ""


def _has_allowance(study: Study) -> bool:
    return asked(study) == "limit" and bool(study.settings(Question).allowance)


def _percentage(field: str, label: str, tip: str, when: Callable[[Study], bool]) -> Number:
    return Number(field, label, tip, above=0, below=100, unit="%", when=when)


_GOAL = (
    Choice("aim", "Goal", "What you must report or do. Each goal needs its own rate.", _aims),
    QuestionLength(
        "due",
        "Period",
        "The time that each figure covers, or from one due value to the next.",
        blank=_suggested("due"),
        when=_aim_is(*PERIOD_AIMS),
    ),
    Number(
        "percentile",
        "Percentile",
        "The value that this percentage of each period lies below.",
        above=0,
        below=100,
        when=_aim_is("percentile"),
    ),
    Choice(
        "side",
        "Time spent",
        "Which side of the limit counts against you.",
        (("above", "Above"), ("below", "Below")),
        when=_aim_is("limit"),
    ),
    Number(
        "limit",
        "Limit",
        "The level that should not be passed.",
        blank=_usual_limit,
        unit=_unit,
        when=_aim_is("limit"),
    ),
    QuestionText(
        "allowance",
        "Allowed for",
        "A period fails if it spends longer than this beyond the limit: 35 days, or 10%.",
        blank="such as 35 days",
        when=_aim_is("limit"),
    ),
    QuestionText(
        "trend",
        "A yearly change of",
        "The trend that must not be missed, in the data's units or as a percentage of their level. "
        "For data with no dates it is the change in one unit of time.",
        blank="such as 2%",
        when=_aim_is("trend"),
    ),
    Duration(
        "trend_within",
        "Found within",
        "How long you can sample before the trend must be clear.",
        blank=_usual_span,
        when=_aim_is("trend"),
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
        when=_aim_is("forecast", "reconstruct"),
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

_TARGET = (
    Tolerance(
        "within",
        "Within",
        "The error that you can live with, as a number or as a percentage of the figure.",
        blank="such as 10%",
        unit=lambda study: f"{unit} or %" if (unit := error_unit(study)) not in ("", "%") else "",
        when=_aim_is(*_WITH_ERRORS),
    ),
    _percentage(
        "confidence",
        "How often",
        "The share of figures that must be that close, or be rightly passed or failed: "
        "90 is 9 times in 10.",
        _aim_is(*_WITH_ERRORS),
    ),
    _percentage("power", "Chance of finding it", "The power of the test.", _aim_is("trend")),
    _percentage(
        "false_alarms",
        "False alarms",
        "The chance of finding a trend where there is none: the level of the test.",
        _aim_is("trend"),
    ),
)

ROTATING = Tick(
    "rotating",
    "Rotate the hour and weekday",
    "Moves each sample on, so that no part of the day or week is always missed.",
)

_SAMPLES = (
    Choice(
        "estimator",
        "Estimate",
        "The plain one uses the samples alone, as regulators expect. Multirate's uses the fit too. "
        "The usual one is plain, except for forecasts.",
        (("", "The usual"), ("plain", "Plain"), ("fit", "Multirate's")),
        when=_aim_is(*_WITH_ERRORS),
    ),
    ROTATING,
    Choice(
        "covers",
        "A sample covers",
        "A gauge that is emptied covers its whole interval. A monitor that runs for one day in six "
        "covers a single step.",
        (("", "The usual"), ("interval", "Its interval"), ("step", "One step")),
        when=lambda study: bool(study.loaded) and defaults_for(study.record).kind != "point",
    ),
    QuestionText(
        "noise",
        "Measurement error",
        "One sample's standard error, as a number or a percentage. It may differ by rate: "
        "5%, 1 day: 10%",
        blank="as the source",
    ),
    Tick(
        "split",
        "One fixed sample is split",
        "As in a survey: that error is at the present rate, and a faster rate shares the same "
        "respondents among more periods.",
        when=lambda study: bool(study.settings(Question).noise),
    ),
    QuestionText(
        "delay",
        "Published after",
        "The time from a sample to its publication. It may differ by rate: "
        "2 weeks, 3 months: 2 months",
        blank="no delay",
        when=_aim_is("forecast"),
    ),
)

QUESTION = Group("What are the samples for?", Question, _GOAL)
TARGET = Group("How precise must it be?", Target, _TARGET)
_COSTS, _MORE_COSTS = cost_groups(_aim_is(*_WITH_ERRORS))
GROUPS = (
    QUESTION,
    TARGET,
    _COSTS,
    _MORE_COSTS,
    Group("Samples and estimates", Question, _SAMPLES, expert=True),
)
