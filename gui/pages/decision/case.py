"""The page's entries turned into the engine's terms, and the engine's terms into the user's."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import isfinite

from engine.decisions.amounts import Amount
from engine.decisions.costs import Costs
from engine.decisions.lengths import (
    calendar_steps,
    name_of,
    on_grid,
    rounded,
    same_step,
    usual_lengths,
)
from engine.decisions.problem import PERIOD_AIMS, Problem
from engine.decisions.question import Question, allowance_for, pose, steps_in
from engine.decisions.target import USUALLY_NONE, Target
from engine.errors import MultirateError
from engine.inference.fitting.fit import fit_work
from engine.inference.posterior.fit import Fit
from engine.inference.settings import FitSettings
from engine.records.grid import counted as counted_text
from engine.records.record import KIND_NAMES, Grid, Record
from engine.sampling.futures import remembered
from engine.work import Progress, Work, portion
from gui.analysis.answer import Answer
from gui.analysis.study import Study
from gui.formats import MISSING, counted, number, percent, quantity
from gui.pages.decision.costs import CostSettings, priced_intervals, rate_prices, usual_horizon

ADJECTIVES = {
    "1 hour": "hourly",
    "1 day": "daily",
    "1 business day": "daily",
    "1 week": "weekly",
    "2 weeks": "fortnightly",
    "1 month": "monthly",
    "3 months": "quarterly",
    "6 months": "half-yearly",
    "1 year": "yearly",
}
_NOUNS = {"3 months": "quarter", "2 weeks": "fortnight", "6 months": "half-year"}


def rough(estimate: float, unit: str = "", digits: int = 3) -> str:
    """To the figures that mean something."""
    return quantity(float(f"{estimate:.{digits}g}"), unit) if isfinite(estimate) else MISSING


def chance(share: float) -> str:
    """ "an 81% chance"."""
    text = percent(min(share, 0.999)).replace(">", "better than ").replace("<", "less than ")
    return f"{'an' if text.startswith(('8', '11%', '18%')) else 'a'} {text} chance"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


@dataclass(frozen=True, eq=False)
class Case:
    record: Record
    question: Question
    target: Target
    entered: CostSettings
    problem: Problem

    @classmethod
    def of(cls, study: Study) -> Case:
        record, question = study.record, study.settings(Question)
        problem = pose(record, question, priced_intervals(study))
        return cls(record, question, study.settings(Target), study.settings(CostSettings), problem)

    @cached_property
    def tolerance(self) -> Amount | None:
        return self.target.tolerance(self.unit)

    @cached_property
    def allowance(self) -> float | None:
        return allowance_for(self.record, self.question, self.problem)

    @property
    def relative(self) -> bool:
        return bool(self.tolerance and self.tolerance.relative)

    @property
    def error_size(self) -> float:
        return self.entered.error_size or 1.0

    def knows_price(self, *intervals: int) -> bool:
        """Whether a sample's cost is known at each."""
        own = dict(self.costs.rate_costs)
        return self.entered.sample is not None or all(each in own for each in intervals)

    @property
    def priced(self) -> bool:
        return self.entered.error is not None and self.knows_price(*self.problem.usable)

    @cached_property
    def costs(self) -> Costs:
        """With zero for whatever was left blank."""
        entered, grid, due = self.entered, self.problem.grid, self.problem.goal.interval
        span, due_span = entered.horizon or usual_horizon(self.record), calendar_steps(grid, due)
        periods = steps_in(span, self.record, grid) / due_span
        if entered.horizon and periods < 0.95:
            raise MultirateError(f"Plan for at least one due interval, {self.length(due)}.")
        years = due_span / grid.parse_duration("1 year") if grid.dated else 1.0
        return Costs(
            error_cost=(entered.error or 0.0) / self.error_size**2,
            sample_cost=entered.sample or 0.0,
            switch_cost=entered.switch or 0.0,
            periods=max(1.0, periods),
            trial_cost=entered.trial or 0.0,
            discount=(1 + (entered.discount or 0.0) / 100) ** min(years, 100) - 1,
            rate_costs=tuple(
                (rounded(grid, steps_in(interval, self.record, grid)), cost)
                for interval, cost in rate_prices(entered.by_rate)
            ),
        )

    @property
    def horizon(self) -> str:
        return self.length(self.costs.periods * self.span(self.problem.goal.interval))

    def span(self, steps: int) -> float:
        return calendar_steps(self.problem.grid, steps)

    def length(self, steps: float) -> str:
        return name_of(self.problem.grid, steps)

    def about(self, steps: float) -> str:
        """A length of time to two figures."""
        count, _, unit = self.length(steps).partition(" ")
        return counted_text(rough(float(count.replace(",", "")), digits=2), unit.removesuffix("s"))

    def periods(self, count: float) -> str:
        return self.length(count * self.problem.goal.interval)

    def every(self, steps: int) -> str:
        length = self.length(steps)
        return "twice a month" if length == "0.5 months" else f"every {length.removeprefix('1 ')}"

    def sampling(self, steps: int) -> str:
        """ "monthly sampling", or "sampling every 2 days"."""
        adjective = ADJECTIVES.get(self.length(steps))
        return f"{adjective} sampling" if adjective else f"sampling {self.every(steps)}"

    def row_name(self, steps: int) -> str:
        return capital(self.every(steps)) + " (now)" * (steps == self.problem.current)

    def adjective(self, steps: int) -> str:
        length = self.length(steps)
        return ADJECTIVES.get(length) or length.removesuffix("s").replace(" ", "-")

    @cached_property
    def budget(self) -> tuple[str, float]:
        """The time by which samples are counted, as in "a year", and its steps."""
        usual, slowest = usual_lengths(self.problem.grid), self.problem.intervals[-1]
        for name in ("1 day", "1 year", "10 years"):
            if usual.get(name, 0) >= (
                24 * slowest if name == "1 day" else 1.9 * self.problem.current
            ):
                return name.replace("1 ", "a ").replace("10 years", "a decade"), usual[name]
        return f"in {self.length(100 * self.problem.current)}", 100 * self.problem.current

    def samples(self, steps: int) -> float:
        return self.budget[1] / self.span(steps)

    def sampling_cost(self, steps: int) -> float:
        return self.samples(steps) * self.costs.per_sample(steps)

    def sample_change(self, steps: int) -> str:
        """ "14 fewer samples a year", with the money where that is known."""
        now = self.problem.current
        change = self.samples(steps) - self.samples(now)
        count = number(round(abs(change), 0 if abs(change) > 3 else 1))
        text = f"{count} {'more' if change > 0 else 'fewer'} sample{'s' * (count != '1')}"
        text += f" {self.budget[0]}"
        if not self.knows_price(steps, now):
            return text
        new, old = self.sampling_cost(steps), self.sampling_cost(now)
        gap = self.money(abs(new - old))
        return f"{text}, {f'costing {gap} more' if new > old else f'saving {gap}'} {self.budget[0]}"

    @property
    def name(self) -> str:
        return self.record.name.removesuffix(f" ({self.record.unit})")

    @property
    def unit(self) -> str:
        """That of the figures and their errors."""
        return self.problem.time_unit[0] if self.problem.aim == "limit" else self.record.unit

    @property
    def in_unit(self) -> str:
        return f" ({self.unit})" if self.unit else ""

    def amount(self, value: float, digits: int = 3) -> str:
        text = rough(value, self.unit, digits)
        return text.removesuffix("s") if self.problem.aim == "limit" and text[:2] == "1 " else text

    def margin(self, size: float, relative: bool | None = None) -> str:
        """ "±8%" or "±0.4 cm"."""
        relative = self.relative if relative is None else relative
        if not (size and isfinite(size)):
            return MISSING if size else "exact"
        size = 0.0 if size == USUALLY_NONE else size
        return "±" + (rough(100 * size, "%", 2) if relative else self.amount(size, 2))

    def money(self, value: float, digits: int = 3) -> str:
        text, currency = rough(value, digits=digits), self.entered.currency.strip()
        if not currency or currency[-1].isalpha() or text == MISSING:
            return f"{text} {currency}".strip()
        return ("−" if value < 0 else "") + currency + text.removeprefix("−")

    @property
    def period_noun(self) -> str:
        length = self.length(self.problem.goal.interval)
        return _NOUNS.get(length) or (length[2:] if length.startswith("1 ") else "period")

    @property
    def times(self) -> str:
        return self.period_noun if self.problem.aim in PERIOD_AIMS else "time"

    @property
    def share(self) -> Fraction:
        return Fraction(self.target.share).limit_denominator(10_000)

    @property
    def odds(self) -> str:
        """ "9 years in 10"."""
        return f"{counted(self.share.numerator, self.times)} in {self.share.denominator:,}"

    @property
    def beyond(self) -> str:
        """ "a year above 50 mg/l"."""
        limit = quantity(self.problem.threshold or 0.0, self.record.unit, 6)
        per = f"a {self.period_noun}".replace("a hour", "an hour")
        if self.period_noun == "period":
            per = f"in {self.length(self.problem.goal.interval)}"
        return f"{per} {'below' if self.problem.below else 'above'} {limit}"

    @property
    def subject(self) -> str:
        """The figures, as in "gives … within ±5%"."""
        problem, goal = self.problem, self.problem.goal
        period = self.adjective(goal.interval)
        if problem.aim == "limit":
            return f"the {problem.time_unit[0]} {self.beyond}"
        if problem.aim == "percentile":
            return f"the {period} {_ordinal(100 * problem.quantile)} percentile"
        if problem.aim in PERIOD_AIMS:
            return f"the {period} {problem.aim}"
        values = f"{period} {KIND_NAMES[goal.kind] if goal.kind != 'point' else 'value'}s"
        if goal.lead is None:
            return f"the {values}"
        if not goal.lead:
            return f"{values} as they fall due"
        return f"forecasts of {values} {self.length(goal.lead)} ahead"


def _ordinal(value: float) -> str:
    text = number(value, 6)
    suffixes = {} if text[-2:-1] == "1" else {"1": "st", "2": "nd", "3": "rd"}
    return text + suffixes.get(text[-1], "th")


def meanwhile[Result](
    work: Work[Result], sketch: Callable[[], Answer] | None, start: float, end: float
) -> Work[Result]:
    """The work, after a rough answer to show if it is not done at once."""
    try:
        first = next(work)
    except StopIteration as done:
        result: Result = done.value
        return result
    yield Progress(start, first.text, sketch() if sketch else None)
    return (yield from portion(work, start, end))


def fit_for(study: Study, grid: Grid) -> Work[Fit]:
    """The study's fit, made again if the question needs another grid."""
    if same_step(study.record.grid, grid):
        return study.fit
    key = ("grid", grid.clock, grid.step)
    return (yield from remembered(study.fit, key, lambda: refit(study, study.record, grid)))


def refit(study: Study, record: Record, grid: Grid) -> Work[Fit]:
    """Another record, or the same on another grid, with the study's settings and causes."""
    settings = study.settings(FitSettings)
    if not same_step(record.grid, grid):
        # A baseline's coefficients count base steps, so they mean nothing on another grid.
        record, settings = on_grid(record, grid), replace(settings, baseline=None)
    return portion(fit_work(record, settings, study.causes_on(record.grid), preview=False), 0, 1)
