"""What could change the answer, and what it takes for granted."""

from collections.abc import Sequence

import numpy as np

from engine.decisions.defaults import defaults_for
from engine.decisions.findings import Findings, Locked, Variant
from engine.decisions.lengths import same_step
from engine.decisions.problem import PERIOD_AIMS
from engine.records.record import KIND_NAMES
from gui.formats import listed, number, percent
from gui.pages.decision.case import Case, capital, rough

_PLAIN = {
    "mean": "The mean of each period's samples.",
    "total": "The mean of each period's samples, times its length.",
    "percentile": "The percentile of each period's samples, as a spreadsheet gives it.",
    "limit": "The share of each period's samples that are beyond the limit.",
    "trend": "A least-squares slope, tested with allowance for season and autocorrelation.",
    "reconstruct": "Straight lines between readings, or totals spread evenly.",
    "forecast": "The latest sample, carried forward.",
}
_PARTS = {"1 day": "time of day", "1 week": "weekday", "1 year": "time of year"}


def condition(case: Case, variant: Variant) -> str:
    """ "if the figure were needed 3 months ahead"."""
    if variant.differs == "lead":
        return f"if the figure were needed {case.length(variant.problem.goal.lead or 0)} ahead"
    if variant.differs == "estimator":
        own = variant.problem.estimator == "fit"
        return "with Multirate's own estimate" if own else "with the plain estimate"
    if variant.differs == "shocks counted":
        return "if shocks like those in the record came again"
    return "if the record's shocks were set aside"


def reversals(case: Case, changed: Sequence[tuple[Variant, int | None]]) -> str:
    """Each variant comes with the interval that it would advise, or None if none would do."""
    grouped: dict[int | None, list[str]] = {}
    for variant, interval in changed:
        grouped.setdefault(interval, []).append(condition(case, variant))
    clauses = []
    for interval, conditions in grouped.items():
        outcome = "no rate would do"
        if interval is not None:
            verb = "be enough" if case.tolerance or case.allowance is not None else "be best"
            needed = verb == "be enough" and interval < case.problem.current
            outcome = f"{case.sampling(interval)} would {'be needed' if needed else verb}"
        clauses.append(f"{outcome} {' or '.join(conditions)}")
    return f"But {'; '.join(clauses)}." if clauses else ""


def other_views(case: Case, findings: Findings, rate: int) -> list[str]:
    """Other leads and treatments of shocks, where they move that rate's error."""
    error, said = findings.promises.errors[rate], []
    for variant in findings.variants:
        other = variant.promises.errors[rate]
        if variant.differs != "estimator" and not other / 1.15 <= error <= other * 1.15:
            said.append(
                f"{capital(condition(case, variant))}, the typical error of "
                f"{case.sampling(case.problem.intervals[rate])} would be {case.amount(other)}, "
                f"not {rough(error)}."
            )
    return said


def falls_on(case: Case, locked: Locked) -> str:
    """ "the same weekday"."""
    cycle = case.length(locked.lock.cycle)
    if cycle in _PARTS and case.problem.intervals[locked.rate] >= locked.lock.cycle:
        return f"the same {_PARTS[cycle]}"
    return f"the same parts of each {cycle.removeprefix('1 ')}"


def locks(case: Case, findings: Findings, rates: Sequence[int]) -> list[str]:
    """For the worst of those rates or, if none of them suffers, the worst of the others."""
    suffering = [locked for locked in findings.locks if locked.matters]
    if case.problem.rotating or not suffering:
        return []
    locked = max(suffering, key=lambda each: (each.rate in rates, each.error / each.rotating_error))
    sampling = capital(case.sampling(case.problem.intervals[locked.rate]))
    worst = float(np.abs(locked.lock.biases).max())
    bias = rough(locked.lock.risk, case.record.unit, 2)
    bias += f", and by up to {rough(worst, digits=2)}" * (worst > 1.2 * locked.lock.risk)
    return [
        f"{sampling} always falls on {falls_on(case, locked)}, which biases the values by "
        f"about {bias}. A rotating schedule would cut its typical error from "
        f"{rough(locked.error)} to {case.amount(locked.rotating_error)}."
    ]


def fastest(case: Case) -> int:
    """The record's shortest interval, in the problem's steps."""
    return round(defaults_for(case.record).rates[0] * _parts(case))


def unseen(case: Case, findings: Findings) -> list[str]:
    if findings.unseen is None:
        return []
    share = "nearly all" if findings.unseen > 0.95 else f"about {percent(findings.unseen)}"
    return [
        f"The record has nothing faster than {case.sampling(fastest(case))}, so {share} "
        "of what happens in between is assumed, not seen."
    ]


def range_ahead(case: Case, findings: Findings, rate: int) -> list[str]:
    promise, band = findings.promises.each[rate], findings.promises.band()
    if not 0 < promise.error < np.inf:
        return []
    return [
        f"Even if the series goes on as it has, the typical error of "
        f"{case.sampling(case.problem.intervals[rate])} over the next "
        f"{case.about(promise.horizon)} could be {rough(band.lower[rate], digits=2)} to "
        f"{case.amount(band.upper[rate], 2)}."
    ]


def other_uses(case: Case, rate: int) -> list[str]:
    if rate <= case.problem.now:
        return []
    return [
        "The answer is for this goal alone. Any other use of the samples, such as catching short "
        "events, may need a faster rate."
    ]


def assumptions(case: Case, shocks: int) -> list[tuple[str, str]]:
    problem = case.problem
    subject = "A steady trend" if problem.aim == "trend" else capital(case.subject)
    covers = "one step's value" if problem.sample_kind == "point" else ""
    covers = covers if defaults_for(case.record).kind != "point" else ""
    rows = [
        ("What is needed", f"{subject}."),
        (
            "Sampling now",
            f"{capital(covers) or f'A {KIND_NAMES[problem.sample_kind]}'} "
            f"{case.every(problem.current)}{', rotating' * problem.rotating}.",
        ),
        (
            "The estimate",
            _PLAIN[problem.aim]
            if problem.estimator == "plain" or problem.aim == "trend"
            else "Multirate's own, which makes the best use of all samples and of the fit.",
        ),
    ]
    if problem.aim in PERIOD_AIMS:
        finer = "" if _parts(case) == 1 else ", as you asked about a rate that needs it"
        rows.append(
            ("The truth", f"The figure from the series' {case.adjective(1)} values{finer}.")
        )
    noises = [
        f"{case.margin(noise.size, True) if noise.relative else '±' + rough(noise.size)} "
        f"{case.every(rate)}"
        for rate, noise in problem.noises
    ]
    usual = "They are as precise as those in the record."
    rows.append(("Future samples", f"Standard errors of {listed(noises)}." if noises else usual))
    if delays := [f"{case.length(d)} if taken {case.every(r)}" for r, d in problem.delays]:
        rows.append(("Published after", f"{listed(delays)}."))
    recur = " The shocks in the record do not come again." * bool(shocks)
    return [*rows, ("The series", f"It goes on varying as it has.{recur}"), *_prices(case)]


def _parts(case: Case) -> int:
    """The problem's steps in one of those that the record alone would have."""
    usual, grid = defaults_for(case.record).grid, case.problem.grid
    return 1 if same_step(usual, grid) else round(usual.step / grid.step)


def _prices(case: Case) -> list[tuple[str, str]]:
    entered, costs, rows = case.entered, case.costs, []

    def money(value: float) -> str:
        return case.money(value, 12)

    if entered.error is not None:
        price = f"An error of {case.amount(case.error_size, 6)} costs {money(entered.error)}"
        rows.append(("Errors", f"{price}; one twice as large costs four times as much."))
    prices = [f"{money(cost)} if taken {case.every(rate)}" for rate, cost in costs.rate_costs]
    if entered.sample is not None:
        prices.append(f"{money(entered.sample)} {'at other rates' if prices else 'at any rate'}")
    if prices:
        rows.append(("Samples", f"Each costs {listed(prices)}."))
    if not case.priced:
        return rows
    per = "a year" if case.problem.grid.dated else "a period"
    discount = f"discounted at {number(entered.discount)}% {per}" if entered.discount else ""
    once = f"{money(costs.switch_cost)} to switch, and {money(costs.trial_cost)} to set up a trial"
    return [
        *rows,
        ("One-off costs", f"{once}."),
        ("Planned for", f"{case.horizon} after any trial, {discount or 'undiscounted'}."),
        ("A trial", "It earns nothing but knowledge."),
    ]
