"""The prices that the user enters."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from engine.decisions.amounts import MOST, by_interval
from engine.decisions.defaults import defaults_for
from engine.decisions.lengths import name_of, typed_name
from engine.decisions.question import Question, lengths_for, pose, steps_in
from engine.errors import MultirateError
from engine.records.record import Record
from engine.records.zones import DAY
from gui.analysis.controls import Duration, Entry, Group, Number
from gui.analysis.study import Study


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
    pairs, field = [], _money("", "", "", blank="")
    for interval, price in by_interval(text):
        if not interval:
            raise MultirateError("Write each interval with its cost: 1 day: 2, 2 weeks: 40")
        field.check(cost := field.parse(price), Study())
        pairs.append((interval, cost))
    return pairs


def priced_intervals(study: Study) -> list[str]:
    """A rate that has a price of its own is compared too."""
    return [interval for interval, _ in rate_prices(study.settings(CostSettings).by_rate)]


@dataclass(frozen=True)
class RatePrices(Entry):
    def check(self, value: Any, study: Study) -> None:
        intervals = [interval for interval, _ in rate_prices(value)]
        if study.loaded and intervals:
            pose(study.record, study.settings(Question), intervals)


@dataclass(frozen=True)
class Horizon(Duration):
    def check(self, value: Any, study: Study) -> None:
        super().check(value, study)
        if study.loaded and value:
            record, grid = study.record, defaults_for(study.record).grid
            due = lengths_for(record, study.settings(Question)).due
            if not 0.97 * due <= steps_in(value, record, grid) <= MOST:
                raise MultirateError(f"Plan for a finite time of at least {name_of(grid, due)}.")


def usual_horizon(record: Record) -> str:
    """It does not depend on the record's length, so a trial's data leave it as it was."""
    usual = defaults_for(record)
    days = usual.current * usual.grid.seconds / DAY
    if usual.grid.dated and days < 370:
        return "1 year" if days < 0.99 else "10 years"
    return typed_name(usual.grid, 100 * usual.current)


def _money(field: str, label: str, tip: str, blank: str = "0") -> Number:
    def currency(study: Study) -> str:
        return study.settings(CostSettings).currency

    return Number(field, label, tip, minimum=0, maximum=MOST, blank=blank, unit=currency)


def error_unit(study: Study) -> str:
    question = study.settings(Question)
    if study.loaded and question.aim == "limit":
        return pose(study.record, question, priced_intervals(study)).time_unit[0]
    return study.loaded.unit if study.loaded else ""


_COSTS = (
    _money("sample", "A sample costs", "What it costs to take one sample.", blank="not known"),
    Number(
        "error_size",
        "An error of",
        "Any size of error, in one figure, that you can put a price on.",
        minimum=1 / MOST,
        maximum=MOST,
        blank="1",
        unit=error_unit,
    ),
    _money(
        "error",
        "… costs",
        "What that error costs you, in any currency. One twice as large costs four times as much.",
        blank="not known",
    ),
)

_MORE_COSTS = (
    Entry("currency", "Currency", "Shown with every sum of money: £, $, EUR.", blank="none"),
    RatePrices(
        "by_rate",
        "Sample cost by rate",
        "Where a sample's cost depends on the rate, as with a logger: 1 day: 2, 2 weeks: 40",
        blank="all the same",
    ),
    _money("switch", "Switching costs", "Paid once if the rate changes: equipment, training."),
    _money("trial", "Trial set-up costs", "Paid once for a trial, on top of its extra samples."),
    Horizon(
        "horizon",
        "Plan for",
        "How long the chosen rate will be used. Costs are added up over this time.",
        blank=lambda study: usual_horizon(study.record) if study.loaded else "automatic",
    ),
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


def cost_groups(when: Callable[[Study], bool]) -> tuple[Group, Group]:
    """The main prices and the rest, shown only `when` the goal has an error to price."""
    main, more = (tuple(replace(c, when=when) for c in part) for part in (_COSTS, _MORE_COSTS))
    return (
        Group("Or what does it cost?", CostSettings, main),
        Group("More costs", CostSettings, more, expert=True),
    )
