"""The Network page's figure and tables."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.networks.network import NOBODY, Allocation
from engine.networks.planning import cost_curve, leaned_on
from engine.sampling.savings import matching_intervals
from gui.analysis.answer import Column, Table
from gui.analysis.network import TERMS
from gui.formats import number, percent
from gui.pages.decision.case import capital, rough
from gui.pages.network import words
from gui.pages.network.case import Case, Plans, usual_interval
from gui.plots.figure import Axis, Curve, Figure, Layer, Points, Rule


def curve(case: Case, plans: Plans) -> Figure:
    network, scale = plans.network, _scale(case)
    costs, errors = cost_curve(network)
    layers: list[Layer] = [Curve(costs, scale * errors, "Best plan for each cost", in_range=False)]
    if ((kept := leaned_on(plans.advised)) != NOBODY).any():
        spent, left = cost_curve(network, kept)
        left = np.where(left <= np.interp(spent, costs, errors), left, np.nan)
        layers.append(Curve(spent, scale * left, "With these neighbours", "green", in_range=False))

    def marker(plan: Allocation, name: str, **style: Any) -> Points:
        return Points(np.array([plan.cost]), np.array([scale * plan.error]), name, **style)

    layers.append(marker(plans.now, "Now", colour="ink", symbol="ring", size=17))
    if plans.uniform:
        name = f"Best uniform: {words.how_often(usual_interval(case, plans.uniform))}"
        layers.append(marker(plans.uniform, name, colour="purple", symbol="diamond", size=12))
    layers.append(marker(plans.advised, "Advised", colour="orange", size=11))
    if plans.way == "budget" and case.settings.budget:
        layers.append(Rule(case.settings.budget, "Budget", handle="budget"))
    marked = [plan for plan in (plans.now, plans.uniform, plans.advised) if plan]
    spent = np.array([plan.cost for plan in marked])
    low, high = max(costs[0], spent.min() / 3), min(costs[-1], spent.max() * 2)
    low, high = 0.9 * min(low, spent.min()), 1.1 * max(high, spent.max())
    top = max(np.interp(low, costs, errors), *(p.error for p in marked if p.error < np.inf))
    return Figure(
        "What each total cost buys",
        Axis(words.cost_label(case), log=bool(low > 0), limits=(low, high or None)),
        Axis(words.error_label(case, "overall "), limits=(0, 1.1 * scale * top or None)),
        tuple(layers),
        tab="Plan",
        caption="Each point of the curve is the least overall error that its cost can buy.",
    )


def sites(case: Case, plans: Plans) -> Table:
    now, advised, scale = plans.now, plans.advised, _scale(case)
    unit = f" ({words.unit(case)})" if words.unit(case) else ""
    error = "Trend" if case.usual.problem.aim == "trend" else "Error"
    cost = "Samples" if case.usual_cost is None else "Cost"
    columns = [
        Column("Site", case.names),
        _intervals(case, "Now every", now.intervals),
        _intervals(case, "Advised", advised.intervals),
        Column(f"{error} now{unit}", scale * now.errors, rough),
        Column(f"{error} advised", scale * advised.errors, rough),
        Column(f"{cost} now", now.costs, number),
        Column(f"{cost} advised", advised.costs, number),
    ]
    if (advised.leans_on != NOBODY).any():
        helpers = ["" if site == NOBODY else case.names[site] for site in advised.leans_on]
        columns.append(Column("Neighbour", helpers))
    return Table("Sites", tuple(columns), tab="Sites", sortable=True)


def totals(case: Case, plans: Plans) -> Table:
    named = {"Now": plans.now, "Best uniform": plans.uniform, "Advised": plans.advised}
    shown, scale = {name: plan for name, plan in named.items() if plan}, _scale(case)

    def visits(plan: Allocation) -> str:
        ends = dict.fromkeys([plan.intervals.min(), plan.intervals.max()])
        return capital(" to ".join(words.how_often(case.intervals[end]) for end in ends))

    columns = (
        Column("Plan", list(shown)),
        Column("Visits", [visits(plan) for plan in shown.values()]),
        Column(words.cost_label(case), [plan.cost for plan in shown.values()], number),
        Column(
            words.error_label(case, "overall "), [scale * p.error for p in shown.values()], rough
        ),
        Column("Worst site", [scale * plan.errors.max() for plan in shown.values()], rough),
    )
    return Table("Plans", columns, tab="Plan", highlight=len(shown) - 1)


def terms(case: Case) -> Table:
    def column(label: str, values: Sequence[Any], field: str) -> Column:
        if field in ("shortest", "longest"):
            return Column(label, [value or "" for value in values], editable=True)
        usual = case.usual_cost if field == "costs" else 1.0
        numbers = [usual if value is None else value for value in values]
        return Column(label, numbers, lambda value: f"{value:.12g}", editable=True)

    columns = (column(term.label, case.terms[term.field], term.field) for term in TERMS)
    return Table(
        "Double-click a cell to change it; select several to change them together",
        (Column("Site", case.names), *columns),
        tab="Costs and limits",
        sortable=True,
        in_report=any(getattr(case.settings, term.field) for term in TERMS),
    )


def neighbours(case: Case, plans: Plans) -> Iterator[Table]:
    """Each site at its advised interval, or the next longer than its neighbour's if that is not."""
    network, rows, scale = plans.network, [], _scale(case)
    if network.neighbours is None:
        return
    squares, helpers = network.helped(network.current)
    for site, advised in enumerate(plans.advised.chosen):
        options = np.flatnonzero((helpers[site] != NOBODY) & np.isfinite(squares[site]))
        if len(options):
            at = options[np.abs(options - advised).argmin()]
            helper, alone, helped = helpers[site, at], network.errors[site], squares[site] ** 0.5
            rank = (network.neighbours.sites[site] == helper).argmax()
            matched = matching_intervals(network.intervals, alone, helped)[at]
            share, saved = (
                network.neighbours.shares[site, rank, at],
                1 - network.intervals[at] / matched,
            )
            rows.append((site, helper, share, network.intervals[at], alone[at], helped[at], saved))
    if not rows:
        return
    rows.sort(key=lambda row: -row[-1])
    own, helper, share, length, alone, helped, saved = map(np.array, zip(*rows, strict=True))
    columns = (
        Column("Site", [case.names[site] for site in own]),
        Column("Neighbour", [case.names[site] for site in helper]),
        Column("Explains", share, percent),
        _intervals(case, "Every", length),
        Column("Error alone", scale * alone, rough),
        Column("With it", scale * helped, rough),
        Column("Or fewer visits", saved, percent),
    )
    title = "What a neighbour saves while it keeps its present rate"
    yield Table(title, columns, tab="Neighbours", sortable=True)


def troubles(case: Case) -> Iterator[Table]:
    doubts = [(site.name, doubt) for site in case.sites for doubt in site.doubts]
    if doubts:
        yield Table.of_rows("Doubts", ("Site", "Doubt"), doubts, tab="Doubts")
    if left := [(site.name, site.problem) for site in case.left_out]:
        yield Table.of_rows("Left out", ("Site", "Reason"), left, tab="Left out")


def _scale(case: Case) -> float:
    return 100.0 if words.in_percent(case) else 1.0


def _intervals(case: Case, name: str, lengths: Floats) -> Column:
    """Lengths, so that they sort, shown and exported by their names."""
    named = case.intervals.__getitem__
    return Column(name, lengths, named, lambda part: list(map(named, part)))
