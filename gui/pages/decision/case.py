"""The page's entries turned into the engine's terms, and the engine's terms into the user's."""

from dataclasses import dataclass, replace

from engine.decisions.costs import Costs
from engine.decisions.defaults import name_of, rounded
from engine.decisions.outlook import Outlook, compare_rates, with_trials
from engine.decisions.question import Problem, Question, pose
from engine.errors import MultirateError
from engine.inference.fitting import fit_work
from engine.inference.posterior import Fit
from engine.inference.settings import FitSettings
from engine.records.record import KIND_NAMES, Record
from engine.work import Work, portion
from gui.analysis.memory import remembered
from gui.analysis.study import Study
from gui.formats import quantity
from gui.pages.decision.settings import CostSettings, rate_prices


@dataclass(frozen=True, eq=False)
class Case:
    record: Record
    question: Question
    entered: CostSettings
    problem: Problem

    @classmethod
    def of(cls, study: Study) -> "Case":
        question, entered = study.settings(Question), study.settings(CostSettings)
        priced = [interval for interval, _ in rate_prices(entered.by_rate)]
        return cls(study.record, question, entered, pose(study.record, question, priced))

    @property
    def error_size(self) -> float:
        return self.entered.error_size or 1.0

    @property
    def priced(self) -> bool:
        rates = {self.problem.current, *self.problem.candidates}
        covered = self.entered.sample is not None or rates <= dict(self.costs.rate_costs).keys()
        return self.entered.error is not None and covered

    @property
    def costs(self) -> Costs:
        """With zero for whatever was left blank."""
        entered, grid, due = self.entered, self.record.grid, self.problem.goal.interval
        periods = max(1.0, self.record.length * self.problem.refinement / due)
        if entered.horizon:
            periods = self._steps(entered.horizon) / due
            if periods < 1:
                raise MultirateError(f"Plan for at least one due interval, {self.length(due)}.")
        years = due / self._exact("1 year") if grid.dated else 1.0
        return Costs(
            error_cost=(entered.error or 0.0) / self.error_size**2,
            sample_cost=entered.sample or 0.0,
            switch_cost=entered.switch or 0.0,
            periods=periods,
            trial_cost=entered.trial or 0.0,
            discount=(1 + (entered.discount or 0.0) / 100) ** min(years, 100) - 1,
            rate_costs=tuple((self._steps(i), cost) for i, cost in rate_prices(entered.by_rate)),
        )

    def length(self, steps: float) -> str:
        return name_of(self.record, steps, self.problem.refinement)

    def periods(self, count: float) -> str:
        return self.length(count * self.problem.goal.interval)

    def every(self, steps: int) -> str:
        return f"every {self.length(steps).removeprefix('1 ')}"

    def amount(self, value: float) -> str:
        return quantity(value, self.record.unit)

    @property
    def subject(self) -> str:
        """The due value, as in "the error in …"."""
        goal = self.problem.goal
        span = self.length(goal.interval).removeprefix("1 ")
        value = "reading" if goal.kind == "point" else f"{KIND_NAMES[goal.kind]} over {_a(span)}"
        if goal.lead:
            return f"a {value} forecast {self.length(goal.lead)} ahead"
        return f"a filled-in {value}" if goal.lead is None else f"an estimated {value}"

    def _exact(self, text: str) -> float:
        return self.record.grid.parse_duration(text) * self.problem.refinement

    def _steps(self, text: str) -> int:
        steps = self.record.grid.parse_duration(text)
        return rounded(self.record, steps, self.problem.refinement)


def _a(span: str) -> str:
    return span if span[0].isdigit() else f"one {span}"


def fit_for(study: Study, problem: Problem) -> Work[Fit]:
    """The study's fit, made again on a finer grid if the question needs one."""
    if problem.refinement == 1:
        return study.fit
    work = remembered(refit, study.record, problem.refinement, study.settings(FitSettings))
    return (yield from work)


def refit(record: Record, refinement: int, settings: FitSettings) -> Work[Fit]:
    if refinement > 1:
        record = record.regrid(1 / refinement)
        # A baseline's coefficients count base steps, so they mean nothing on a finer grid.
        settings = replace(settings, baseline=None)
    return (yield from portion(fit_work(record, settings), 0, 1))


def rates_for(fit: Fit, problem: Problem) -> Work[Outlook]:
    goal, kind = problem.goal, problem.sample_kind
    return compare_rates(fit, goal, problem.current, problem.candidates, kind)


def trials_for(fit: Fit, problem: Problem) -> Work[Outlook]:
    outlook = yield from remembered(rates_for, fit, problem)
    return (yield from with_trials(fit, outlook, fit.settings.seed))
