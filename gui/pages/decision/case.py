"""The page's entries turned into the engine's terms, and the engine's terms into the user's."""

from dataclasses import dataclass, replace
from functools import cached_property

from engine.decisions.costs import Costs
from engine.decisions.lengths import name_of, rounded, same_step
from engine.decisions.outlook import Outlook, compare_rates, with_trials
from engine.decisions.question import Problem, Question, on_grid, pose, steps_in
from engine.errors import MultirateError
from engine.inference.causes import Causes
from engine.inference.fitting.fit import fit_work
from engine.inference.posterior.fit import Fit
from engine.inference.settings import FitSettings
from engine.records.record import KIND_NAMES, Grid, Record
from engine.work import Work, portion
from gui.analysis.memory import remembered
from gui.analysis.study import Study
from gui.formats import quantity
from gui.pages.decision.settings import CostSettings, rate_prices, usual_horizon


def rough(estimate: float, unit: str = "") -> str:
    """To the three figures that mean something."""
    return quantity(float(f"{estimate:.3g}"), unit)


@dataclass(frozen=True, eq=False)
class Case:
    record: Record
    entered: CostSettings
    problem: Problem

    @classmethod
    def of(cls, study: Study) -> "Case":
        entered = study.settings(CostSettings)
        priced = [interval for interval, _ in rate_prices(entered.by_rate)]
        return cls(study.record, entered, pose(study.record, study.settings(Question), priced))

    @property
    def error_size(self) -> float:
        return self.entered.error_size or 1.0

    @property
    def priced_error(self) -> str:
        return quantity(self.error_size, self.record.unit, 6)

    @property
    def priced(self) -> bool:
        rates = {self.problem.current, *self.problem.candidates}
        covered = self.entered.sample is not None or rates <= dict(self.costs.rate_costs).keys()
        return self.entered.error is not None and covered

    @cached_property
    def costs(self) -> Costs:
        """With zero for whatever was left blank."""
        entered, grid, due = self.entered, self.problem.grid, self.problem.goal.interval
        periods = self._steps(entered.horizon or usual_horizon(self.record)) / due
        if entered.horizon and periods < 0.95:
            raise MultirateError(f"Plan for at least one due interval, {self.length(due)}.")
        years = due / grid.parse_duration("1 year") if grid.dated else 1.0
        return Costs(
            error_cost=(entered.error or 0.0) / self.error_size**2,
            sample_cost=entered.sample or 0.0,
            switch_cost=entered.switch or 0.0,
            periods=max(1.0, periods),
            trial_cost=entered.trial or 0.0,
            discount=(1 + (entered.discount or 0.0) / 100) ** min(years, 100) - 1,
            rate_costs=tuple(
                (rounded(grid, self._steps(interval)), cost)
                for interval, cost in rate_prices(entered.by_rate)
            ),
        )

    @property
    def horizon(self) -> str:
        return self.periods(self.costs.periods)

    def length(self, steps: float) -> str:
        return name_of(self.problem.grid, steps)

    def periods(self, count: float) -> str:
        return self.length(count * self.problem.goal.interval)

    def every(self, steps: int) -> str:
        length = self.length(steps)
        return "twice a month" if length == "0.5 months" else f"every {length.removeprefix('1 ')}"

    def amount(self, value: float) -> str:
        return rough(value, self.record.unit)

    @property
    def subject(self) -> str:
        """The due values, as in "the error in …"."""
        goal = self.problem.goal
        values = f"{KIND_NAMES[goal.kind]}s"
        if goal.kind != "point":
            values = f"{self.length(goal.interval).removesuffix('s').replace(' ', '-')} {values}"
        if goal.lead:
            return f"{values} forecast {self.length(goal.lead)} ahead"
        return f"filled-in {values}" if goal.lead is None else f"estimated {values}"

    def _steps(self, text: str) -> float:
        return steps_in(text, self.record, self.problem.grid)


def fit_for(study: Study, problem: Problem) -> Work[Fit]:
    """The study's fit, made again if the question needs another grid."""
    if same_step(study.record.grid, problem.grid):
        return study.fit
    return (yield from refit(study, study.record, problem.grid))


def refit(study: Study, record: Record, grid: Grid) -> Work[Fit]:
    """Another record, or the same on another grid, with the study's settings and causes."""
    settings = study.settings(FitSettings)
    if not same_step(record.grid, grid):
        record = yield from remembered(_regridded, record, grid)
        # A baseline's coefficients count base steps, so they mean nothing on another grid.
        settings = replace(settings, baseline=None)
    return (yield from remembered(_fitted, record, settings, study.causes_on(record.grid)))


def _regridded(record: Record, grid: Grid) -> Work[Record]:
    yield from ()
    return on_grid(record, grid)


def _fitted(record: Record, settings: FitSettings, causes: Causes) -> Work[Fit]:
    return portion(fit_work(record, settings, causes, preview=False), 0, 1)


def rates_for(fit: Fit, problem: Problem) -> Work[Outlook]:
    goal, kind = problem.goal, problem.sample_kind
    return compare_rates(fit, goal, problem.current, problem.candidates, kind)


def trials_for(fit: Fit, problem: Problem) -> Work[Outlook]:
    outlook = yield from remembered(rates_for, fit, problem)
    return (yield from with_trials(fit, outlook, fit.settings.seed))
