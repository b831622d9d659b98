"""The Network page's sentences."""

from collections.abc import Iterator

import numpy as np

from engine.decisions.detection import trend_span
from engine.decisions.question import Question
from engine.networks.network import NOBODY, Allocation
from gui.analysis.network import TERMS, by_site
from gui.formats import counted, listed, percent
from gui.pages.decision.case import ADJECTIVES, capital, rough
from gui.pages.network.case import Case, Plans, usual_interval

_MOST_GROUPS = 4
_MOST_NAMED = 5
_NOTICEABLE = 0.01

_METHOD = (
    "Each site was fitted alone, and its error at each interval was found as on the Decision page: "
    "by laying the schedule over simulated years and, where the record has faster values, over the "
    "record itself. The overall error is the weighted root mean square of the sites' errors. The "
    "plan is the best of all combinations of the intervals, found as a multiple-choice knapsack. A "
    "neighbour's share is the cross-validated R² between two sites' departures from straight lines "
    "between visits, with the seasons taken out."
)
_REPLAY_ALONE = (
    " In a network this large, sites with a value at nearly every step were not simulated. Their "
    "errors are those of thinning the record, drawn toward the network's by how much luck could "
    "explain the difference, so they differ a little from the Decision page's."
)


def method(case: Case) -> str:
    return _METHOD + _REPLAY_ALONE * any(site.lucks is not None for site in case.sites)


def how_often(interval: str) -> str:
    return ADJECTIVES.get(interval) or f"every {interval.removeprefix('1 ')}"


def some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return listed([*names[:_MOST_NAMED], f"{more:,} more"] if more > 1 else names)


def in_percent(case: Case) -> bool:
    """Whether the errors are shares: of a level, of a spread or of all periods."""
    usual = case.usual
    if case.has_target and usual.problem.aim != "trend":
        return usual.relative or not usual.tolerance
    return case.relative != "no"


def unit(case: Case) -> str:
    if case.relative != "no":
        return f"% of {case.relative}"
    if in_percent(case):
        return "%"
    if case.usual.problem.aim == "trend":
        return f"{case.usual.unit} {'a year' if case.grid.dated else f'a {case.grid.unit}'}".strip()
    return case.usual.unit


def measure(case: Case) -> str:
    if case.usual.problem.aim == "trend":
        return "least trend found"
    if case.has_target:
        return f"error {case.usual.odds}" if case.usual.tolerance else "chance of a wrong verdict"
    return "error"


def amount(case: Case, error: float) -> str:
    if in_percent(case):
        return rough(100 * error, "%") + unit(case).removeprefix("%")
    return rough(error, unit(case))


def subject(case: Case) -> str:
    usual = case.usual
    if usual.problem.aim == "trend":
        span = usual.length(trend_span(usual.record, usual.question, usual.problem))
        return f"finding a trend within {span}"
    if usual.problem.aim == "limit" and usual.question.limit is None:
        return f"the time {usual.question.side} each site's own limit"
    return usual.subject


def question(case: Case, plans: Plans) -> str:
    asked = f"How often should each of {counted(len(case.sites), 'site')} be sampled for "
    asked += subject(case)
    if plans.way == "budget":
        return f"{asked}, within a budget of {case.money(case.settings.budget or 0)}?"
    if plans.way == "target":
        return f"{asked}, so that every site {_target(case)} at the least cost?"
    return f"{asked}, and could the same precision cost less?"


def lead(case: Case, plans: Plans) -> str:
    advised, reference = plans.advised, plans.reference
    visits, present = _visits(case, advised, reference), reference is plans.now
    that = "" if present else f" as {_everywhere(case, reference)}"
    if plans.way == "budget":
        against = ""
        if plans.uniform and advised.error < plans.uniform.error * (1 - _NOTICEABLE):
            less = percent(1 - advised.error / plans.uniform.error)
            against = f", {less} less than {_everywhere(case, plans.uniform)}"
        error = f"{measure(case)} of {amount(case, advised.error)}"
        return f"For {case.money(advised.cost)}, an overall {error}{against}: {visits}."
    if plans.way == "target":
        missed = len(_missed(case, advised))
        who = (
            f"{len(case.sites) - missed:,} of {len(case.sites):,} sites can"
            if missed
            else "Every site can"
        )
        if missed == len(case.sites):
            return f"No site can meet the target at any of these rates. To come near it, {visits}."
        return f"{who} meet the target for {case.money(advised.cost)}{_than_now(plans)}: {visits}."
    if (advised.chosen == reference.chosen).all():
        if present:
            return "Keep the present plan: no other is as precise for less, or better for the same."
        return f"No mix of rates does better than {_everywhere(case, reference)}."
    if advised.cost > reference.cost or advised.error > reference.error * (1 + 1e-6):
        error = f"an overall {measure(case)} of {amount(case, advised.error)}"
        return f"The required rates give {error} for {case.money(advised.cost)}: {visits}."
    if plans.way == "same cost":
        less = percent(1 - advised.error / reference.error)
        return f"{less} less error for the same cost{that}: {visits}."
    less = percent(1 - advised.cost / reference.cost)
    return f"The same precision{that} for {less} less: {visits}."


def notes(case: Case, plans: Plans) -> Iterator[str]:
    advised, now = plans.advised, plans.now
    if plans.reference is not now and plans.way.startswith("same"):
        yield (
            f"Today's {_everywhere(case, now)} leave no error to trade, so the plan is set against "
            "slower ones. Give a budget or a target to ask for another."
        )
    if np.isfinite(now.error):
        yield (
            f"For {subject(case)}, the overall {measure(case)} is {amount(case, now.error)} now, "
            f"for {case.money(now.cost)}, and {amount(case, advised.error)} as advised, for "
            f"{case.money(advised.cost)}."
        )
    if case.project.settings(Question).aim in ("", "all"):
        yield "A plan needs one goal, and none is chosen, so this one is for filling in."
    if case.settings.relative == "auto" and case.relative != "no":
        yield "The sites have different units, so each error is relative to its site's spread."
    if case.usual_cost is not None and None in case.terms["costs"] and case.settings.costs:
        yield f"A sample at any other site is taken to cost {case.usual.money(case.usual_cost)}."
    yield from _about_neighbours(case, plans)


def caveats(case: Case, plans: Plans) -> Iterator[str]:
    advised, reference = plans.advised, plans.reference
    if plans.way.startswith("same") and reference.errors.all():
        worst = int((advised.errors / reference.errors).argmax())
        before, after = reference.errors[worst], advised.errors[worst]
        if after > 1.5 * before:
            yield (
                f"Precision is kept overall, not at each site: at {case.names[worst]} the "
                f"{measure(case)} grows from {amount(case, before)} to {amount(case, after)}. A "
                "target, a weight or a required rate holds a site."
            )
    untried = [
        site.name
        for site, lengths, length in zip(case.sites, case.lengths, advised.intervals, strict=True)
        if not site.replayed[lengths.index(length)] and length != lengths[site.problem.now]
    ]
    if untried and case.usual.problem.aim != "trend":
        yield (
            f"At {some(untried)} the record cannot be thinned to the advised rate, so the error "
            "rests on the fit alone. A faster trial there would test it."
        )


def doubts(case: Case, plans: Plans) -> Iterator[str]:
    if left := case.left_out:
        more = " The table “Left out” has the reasons." if len(left) > 1 else f" {left[0].problem}"
        yield f"The plan and its cost leave out {some([site.name for site in left])}.{more}"
    if plans.way == "target" and 0 < len(missed := _missed(case, plans.advised)) < len(case.sites):
        yield f"No allowed rate meets the target at {some(missed)}."
    known = {"", *(name.casefold() for name in case.project.names)}
    named = (name for term in TERMS for name in by_site(getattr(case.settings, term.field)))
    if unknown := [f"“{name}”" for name in dict.fromkeys(named) if name not in known]:
        yield f"No site is called {some(unknown)}, so what was entered for that name is not used."
    if doubtful := [site.name for site in case.sites if site.doubts]:
        yield f"The fit is in doubt at {some(doubtful)}: see the table “Doubts”."


def _about_neighbours(case: Case, plans: Plans) -> Iterator[str]:
    advised, other = plans.advised, plans.other
    helped, alone = (advised, other) if case.settings.neighbours else (other, advised)
    by_cost = plans.way in ("target", "same error")
    ours, theirs = (plan.cost if by_cost else plan.error for plan in (helped, alone))
    leaning = int((helped.leans_on != NOBODY).sum())
    if not (leaning and ours < theirs * (1 - _NOTICEABLE)):
        if case.settings.neighbours and not leaning:
            yield "No site counts on a neighbour: none that keeps its rate would help."
        return
    gain = f"{percent(1 - ours / theirs)} off the {'cost' if by_cost else 'error'}"
    if case.settings.neighbours:
        yield (
            f"Neighbours take {gain}. For that, {counted(leaning, 'site')} must be estimated with "
            "their neighbours as indicators, which the Edit menu sets up."
        )
    else:
        yield f"Counting on neighbours would take {gain}."


def _visits(case: Case, plan: Allocation, before: Allocation) -> str:
    lengths, counts = np.unique(plan.intervals, return_counts=True)
    rates = [how_often(case.intervals[length]) for length in lengths]
    if len(lengths) == 1:
        return f"visit every site {rates[0]}"
    if len(lengths) > _MOST_GROUPS:
        than = "now" if np.ptp(before.chosen) else how_often(usual_interval(case, before))
        moves = {"more": plan.chosen < before.chosen, "less": plan.chosen > before.chosen}
        parts = [
            f"{counted(int(m.sum()), 'site')} {how} often" for how, m in moves.items() if m.any()
        ]
        if not parts:
            return "keep the present rates"
        return f"visit {listed([f'{parts[0]} than {than}', *parts[1:]])}"
    parts = []
    for place, (length, count, rate) in enumerate(zip(lengths, counts, rates, strict=True)):
        who = f"the other {count:,}" if place == len(rates) - 1 else f"{count:,} sites"
        who = case.names[(plan.intervals == length).argmax()] if count == 1 else who
        parts.append(f"{who} {rate}")
    return f"visit {listed(parts)}"


def _everywhere(case: Case, plan: Allocation) -> str:
    rate = how_often(usual_interval(case, plan))
    visits = f"{rate} visits" if rate.endswith("ly") else f"visits {rate}"
    return f"{visits} {'everywhere' if np.ptp(plan.chosen) == 0 else 'at most sites'}"


def _than_now(plans: Plans) -> str:
    change = plans.advised.cost / plans.now.cost - 1 if plans.now.cost else 0
    if abs(change) < _NOTICEABLE:
        return ""
    return f", {percent(abs(change))} {'more' if change > 0 else 'less'} than now"


def _missed(case: Case, plan: Allocation) -> list[str]:
    return [s.name for s, error in zip(case.sites, plan.errors, strict=True) if error > s.bound]


def _target(case: Case) -> str:
    usual = case.usual
    if usual.problem.aim == "trend":
        return f"finds a yearly change of {usual.question.trend}"
    if usual.tolerance:
        return f"is within {usual.margin(usual.tolerance.size)}, {usual.odds},"
    return f"is rightly passed or failed {usual.odds}"


def error_label(case: Case, prefix: str = "") -> str:
    return capital(f"{prefix}{measure(case)}") + (f" ({unit(case)})" if unit(case) else "")


def cost_label(case: Case) -> str:
    if case.usual_cost is None:
        return f"Samples {case.period[0]}"
    currency = case.usual.entered.currency.strip()
    return f"Cost {case.period[0]}" + (f" ({currency})" if currency else "")
