"""The sites' errors and the user's terms as one network, and the plans that the page shows."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from engine.arrays import Floats
from engine.decisions.lengths import calendar_steps
from engine.errors import MultirateError
from engine.networks.allocation import Relative
from engine.networks.intervals import interval_name
from engine.networks.neighbours import Anomalies, find_neighbours, step_length
from engine.networks.network import Allocation, Neighbours, Network
from engine.networks.planning import (
    OutOfReachError,
    least_cost,
    least_cost_at_each,
    least_error,
    uniform_plans,
)
from engine.networks.replays import steadied
from engine.records.grid import Grid
from engine.work import Progress, Work
from gui.analysis.memory import remembered
from gui.analysis.network import TERMS, NetworkSettings, cost_period
from gui.analysis.project import Project, Unread
from gui.analysis.study import Study
from gui.formats import number
from gui.pages.decision.case import Case as SiteCase
from gui.pages.decision.costs import CostSettings, rate_prices
from gui.pages.network.assessing import Asked, Site

Way = Literal["budget", "target", "same error", "same cost"]

_SLACK = 1.03  # "1 month" allows 30 days and 31
_WORTH = 0.01  # the least saving that is advised


@dataclass(frozen=True, eq=False)
class Case:
    """Of the sites that can be planned for. Lengths are in seconds, or in the file's numbers."""

    project: Project
    asked: Asked
    sites: tuple[Site, ...]
    studies: tuple[Study, ...]
    left_out: tuple[Unread, ...]

    @classmethod
    def of(cls, project: Project, asked: Asked, assessed: list[Site | Unread]) -> Case:
        dated = 2 * sum(site.whole.grid.dated for site in project.sites) >= len(project.sites)
        sites, studies, left_out = [], [], list(project.unread)
        for site, study in zip(assessed, project.sites, strict=True):
            if isinstance(site, Unread):
                left_out.append(site)
            elif study.whole.grid.dated != dated:
                left_out.append(Unread(site.name, "Its times are not of the others' kind."))
            elif not np.isfinite(site.errors).any():
                left_out.append(Unread(site.name, "None of the intervals gives it a figure."))
            else:
                sites.append(site)
                studies.append(study)
        if not sites:
            first = left_out[len(project.unread)]
            raise MultirateError(f"No site could be planned for. {first.name}: {first.problem}")
        return cls(project, asked, tuple(sites), tuple(studies), tuple(left_out))

    @property
    def settings(self) -> NetworkSettings:
        return self.project.settings(NetworkSettings)

    @cached_property
    def names(self) -> list[str]:
        return [site.name for site in self.sites]

    @cached_property
    def grid(self) -> Grid:
        return min((site.problem.grid for site in self.sites), key=step_length)

    @cached_property
    def has_target(self) -> bool:
        return self.settings.budget is None and all(s.reach is not None for s in self.sites)

    @cached_property
    def relative(self) -> Relative:
        """Times beyond a limit are in one unit everywhere, and a target has its own."""
        if self.has_target or self.asked.question.goal == "limit":
            return "no"
        if (relative := self.settings.relative) != "auto":
            return relative
        return "spread" if len({study.whole.unit for study in self.studies} - {""}) > 1 else "no"

    @cached_property
    def unit(self) -> str:
        return Counter(study.whole.unit for study in self.studies).most_common(1)[0][0]

    @cached_property
    def intervals(self) -> dict[float, str]:
        """The name of each length that some site has an error for, shortest first."""
        named = {
            length: interval_name(site.problem.grid, steps)
            for site, lengths in zip(self.sites, self.lengths, strict=True)
            for length, steps in zip(lengths, site.problem.intervals, strict=True)
        }
        return dict(sorted(named.items()))

    @cached_property
    def lengths(self) -> list[list[float]]:
        """Those of each site's own intervals."""
        problems = [site.problem for site in self.sites]
        return [
            [float(f"{calendar_steps(p.grid, k) * step_length(p.grid):.6g}") for k in p.intervals]
            for p in problems
        ]

    @cached_property
    def terms(self) -> dict[str, list[float | str | None]]:
        return {term.field: term.values(self.settings, self.names) for term in TERMS}

    @cached_property
    def usual_cost(self) -> float | None:
        """That of a sample at a site with none of its own; None if no cost is known at all."""
        entered = self.project.settings(CostSettings)
        known = [cost for cost in self.terms["costs"] if isinstance(cost, float)]
        known = known or [cost for _, cost in rate_prices(entered.by_rate)]
        if entered.sample is not None or not known:
            return entered.sample
        return float(np.median(known))

    @property
    def period(self) -> tuple[str, float]:
        words, steps = cost_period(self.studies[0])
        return words, steps * step_length(self.studies[0].whole.grid)

    @cached_property
    def usual(self) -> SiteCase:
        """The question as the Decision page words it, for a site in the commonest unit."""
        study = next(study for study in self.studies if study.whole.unit == self.unit)
        return SiteCase.of(study.with_settings(self.asked.question))

    def money(self, cost: float) -> str:
        """A cost for the period."""
        cost = round(cost) if cost >= 100 else float(f"{cost:.3g}")
        amount = (
            f"{number(cost)} samples" if self.usual_cost is None else self.usual.money(cost, 15)
        )
        return f"{amount} {self.period[0]}"

    def network(self) -> Work[Network]:
        lengths = np.array(list(self.intervals))
        errors = np.full((len(self.sites), len(lengths)), np.nan)
        lucks, current = np.zeros(errors.shape), np.empty(len(errors), np.int64)
        for row, (site, own) in enumerate(zip(self.sites, self.lengths, strict=True)):
            columns = np.searchsorted(lengths, own)
            scale = {"no": 1.0, "level": site.level, "spread": site.spread}[self.relative]
            sizes = site.reach if self.has_target and site.reach is not None else site.errors
            errors[row, columns], current[row] = sizes / scale, columns[site.problem.now]
            lucks[row, columns] = 0 if site.lucks is None else site.lucks
        thinned = [site.lucks is not None for site in self.sites]
        errors[thinned] = steadied(errors[thinned], lucks[thinned], lengths)
        shortest, longest = self._stated("shortest", 0), self._stated("longest", np.inf)
        allowed = (lengths * _SLACK >= shortest) & (lengths <= longest * _SLACK)
        weights = self._stated("weights", 1)[:, 0]
        if not weights.any():
            raise MultirateError("Give at least one site a weight above zero.")
        if (stuck := np.flatnonzero(~(allowed & np.isfinite(errors)).any(axis=1))).size:
            raise MultirateError(
                f"None of the intervals that are compared is within the limits for "
                f"{self.names[stuck[0]]}. Change its limits, or the list of intervals."
            )
        usual = np.full(len(lengths), 1.0 if self.usual_cost is None else self.usual_cost)
        for interval, cost in rate_prices(self.project.settings(CostSettings).by_rate):
            usual[np.abs(np.log(lengths / self.length(interval))).argmin()] = cost
        own_costs = self._stated("costs", np.nan)
        costs = np.where(np.isnan(own_costs), usual, own_costs) * self.period[1] / lengths
        if self.asked.question.goal == "trend":  # a neighbour's trend is not the site's
            return Network(lengths, costs, errors, weights, allowed, current)
        anomalies = tuple(site.anomalies for site in self.sites)
        neighbours = yield from remembered(_neighbours, anomalies, tuple(self.intervals))
        return Network(lengths, costs, errors, weights, allowed, current, neighbours)

    def _stated(self, field: str, otherwise: float) -> Floats:
        values = (self.length(v) if isinstance(v, str) else v for v in self.terms[field])
        return np.array([[otherwise if value is None else value] for value in values], float)

    def length(self, text: str) -> float:
        grid = self.studies[0].whole.grid
        return grid.parse_duration(text) * step_length(grid)


@dataclass(frozen=True, eq=False)
class Plans:
    """`reference` is what the advice is to match: the present plan, or else the `uniform` one.

    `other` is the plan that the opposite choice about neighbours would give.
    """

    way: Way
    advised: Allocation
    now: Allocation
    uniform: Allocation | None
    reference: Allocation
    other: Allocation
    network: Network


def plans_for(case: Case) -> Work[Plans]:
    helped = yield from case.network()
    alone = replace(helped, neighbours=None)
    now, uniforms = Allocation.of(alone, alone.current), uniform_plans(alone)
    used, unused = (helped, alone) if case.settings.neighbours else (alone, helped)
    budget, bounds = case.settings.budget, np.array([site.bound for site in case.sites])
    reference = now
    # Where every site is seen at every step there is no error to match, and nothing to trade.
    if not 0 < now.error < np.inf and (slower := [p for p in uniforms if p.error > 0]):
        monthly = [plan for plan in slower if usual_interval(case, plan) == "1 month"]
        reference = (monthly or slower[len(slower) // 2 :])[0]

    def plan(network: Network, way: Way) -> Allocation:
        if way == "target":
            return least_cost_at_each(network, bounds)
        if way == "same error":
            return least_cost(network, reference.error)
        return least_error(network, reference.cost if budget is None else budget)

    way: Way = "budget" if budget is not None else "target" if case.has_target else "same error"
    yield Progress(1, "Choosing the plan")
    try:
        advised = plan(used, way)
    except OutOfReachError as error:
        if way == "budget":
            least = case.money(error.nearest)
            raise MultirateError(
                f"The budget is too small: the cheapest plan is {least}."
            ) from None
        advised = least_error(used, np.inf)
    if way == "same error" and reference.cost * (1 - _WORTH) <= advised.cost <= reference.cost:
        way, advised = "same cost", plan(used, "same cost")
        if advised.error >= reference.error * (1 - _WORTH) and _is_allowed(reference):
            advised = reference
    yield Progress(1, "Choosing the plan")
    try:
        other = plan(unused, way)
    except OutOfReachError:
        other = advised
    if way == "target":
        will_do = [plan for plan in uniforms if (plan.errors <= bounds).all()]
    elif way == "budget":
        will_do = [plan for plan in uniforms if plan.cost <= (budget or 0) * (1 + 1e-9)]
    else:
        will_do = [plan for plan in uniforms if plan.error <= reference.error * (1 + 1e-9)]
    uniform = min(will_do, key=lambda p: p.error if way == "budget" else p.cost, default=None)
    return Plans(way, advised, now, uniform, reference, other, helped)


def usual_interval(case: Case, plan: Allocation) -> str:
    return case.intervals[Counter(plan.intervals.tolist()).most_common(1)[0][0]]


def _is_allowed(plan: Allocation) -> bool:
    return bool(plan.network.usable[plan.network.rows, plan.chosen].all())


def _neighbours(sites: tuple[Anomalies, ...], lengths: tuple[float, ...]) -> Work[Neighbours]:
    return find_neighbours(sites, np.array(lengths))
