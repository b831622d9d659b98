"""The Advice section. Each slow stage is remembered, so a new target or price only redoes sums."""

from dataclasses import replace
from math import floor, log10

import numpy as np

from engine.arrays import Floats
from engine.decisions.advice import Advice, weigh
from engine.decisions.assessment import outlook_for, outlook_of
from engine.decisions.findings import Findings, Variant, estimates, findings_for
from engine.decisions.outlook import Outlook
from engine.decisions.price_map import PriceMap, price_map, price_range, rate_map
from engine.decisions.problem import Problem
from engine.decisions.target import Verdict, cheapest, margins_of, right_verdicts, within_target
from engine.decisions.valuation import Valuation
from engine.sampling.results import Promises
from engine.work import Work, portion
from gui.analysis.answer import Answer
from gui.analysis.memory import remembered
from gui.analysis.section import Click
from gui.analysis.study import Study
from gui.pages.decision import (
    caveats,
    figures,
    money,
    overview,
    price_figures,
    tables,
    trend,
    words,
)
from gui.pages.decision.case import Case, fit_for, meanwhile
from gui.pages.decision.costs import CostSettings
from gui.pages.decision.results import results
from gui.pages.decision.settings import asked

_HINT = "For advice, enter how precise it must be, or the prices."
_MAP_MIDDLE = 100.0  # the cost of a typical error around which a map with no prices is drawn


def answer(study: Study) -> Work[Answer]:
    if (aim := asked(study)) is None:
        return overview.answer(study)
    return trend.answer(study) if aim == "trend" else _advice(study)


def on_click(study: Study, shown: Answer, click: Click) -> object:
    """A click on the map enters the prices there, and one on a goal's marker chooses that goal."""
    if click.figure != price_figures.MAP_TITLE:
        return overview.take_goal(study, shown, click)
    sample, error = (float(f"{price:.2g}") for price in (click.x, click.y))
    return replace(
        study.settings(CostSettings), error_size=shown.detail, error=error, sample=sample
    )


def verdict_for(case: Case, problem: Problem, promises: Promises) -> Verdict | None:
    if case.tolerance:
        verdict = within_target(problem, promises, case.tolerance, case.target.share)
    elif case.allowance is not None and not case.priced:
        verdict = right_verdicts(problem, promises, case.allowance, case.target.share)
    else:
        return None
    if not case.knows_price(*problem.usable):
        return verdict
    return cheapest(verdict, np.array([case.sampling_cost(each) for each in problem.intervals]))


def advised_interval(case: Case, problem: Problem, promises: Promises) -> int | None:
    """By the target, or else by the prices, or else the current one. None if no rate will do."""
    if verdict := verdict_for(case, problem, promises):
        return None if verdict.rate is None else problem.intervals[verdict.rate]
    if case.priced:
        return problem.intervals[Valuation(outlook_of(problem, promises), case.costs).best]
    return problem.current


def _advice(study: Study) -> Work[Answer]:
    case = Case.of(study)
    costs, problem = case.costs, case.problem
    fit = yield from portion(fit_for(study, problem.grid), 0, 0.3)
    findings = yield from portion(estimates(fit, problem), 0.3, 0.45)
    outlook = outlook_of(problem, findings.promises)

    size = case.error_size if case.entered.error else case.entered.error_size
    size = size or _round_size(outlook)
    around = replace(costs, error_cost=costs.error_cost or _MAP_MIDDLE / size**2)
    extent, others = price_range(outlook, around), replace(costs, error_cost=0, sample_cost=0)

    def sketch() -> Answer:
        prices = rate_map(outlook, others, extent)
        return _answer(case, findings, outlook, prices, size, len(fit.shocks))

    # Advice by prices waits for the trials, so that it never takes back what it has said.
    early = None if case.priced else sketch
    findings = yield from meanwhile(findings_for(fit, problem), early, 0.45, 0.65)
    if case.entered.error is None:
        return sketch()
    outlook = yield from meanwhile(outlook_for(fit, problem, trials=True), early, 0.65, 0.85)
    prices = yield from meanwhile(remembered(price_map, outlook, others, extent), sketch, 0.85, 1)
    return _answer(case, findings, outlook, prices, size, len(fit.shocks))


def _answer(
    case: Case, findings: Findings, outlook: Outlook, prices: PriceMap, size: float, shocks: int
) -> Answer:
    problem, promises = case.problem, findings.promises
    reach = margins_of(promises, case.target.share, relative=case.relative)
    verdict = verdict_for(case, problem, promises)
    advice = weigh(outlook, case.costs) if case.priced else None
    rate, lead, support, doubts = _conclusion(case, outlook, reach.centre, verdict, advice)
    changed = _reversing(case, findings, verdict, advice)
    lead = f"{lead} {caveats.reversals(case, changed)}".strip()
    # Where that rate has no error, the evidence that matters is on its rival.
    rival = (
        money.rival(outlook, advice) if advice else words.next_slower(case, promises.errors, rate)
    )
    rival = min(rate + 1, len(problem.usable) - 1) if verdict else rival
    shown = rate if promises.errors[rate] else rival
    if advice or (not verdict and (case.entered.sample, case.entered.error) != (None, None)):
        (doubts if advice else support).append(money.break_evens(case, outlook, size, rival))
    doubts += caveats.locks(case, findings, [rate, rate + 1, problem.now])
    doubts += caveats.other_views(case, findings, shown) + caveats.unseen(case, findings)
    # The window has room for only a few lines, so the usual cautions are left to the report.
    notes = [
        *support,
        words.failing(case, findings),
        *doubts,
        *words.savings(case, findings, shown),
    ]
    usual = caveats.range_ahead(case, findings, shown) + caveats.other_uses(case, rate)
    notes.append(words.replay(case, findings, shown))

    drawn = [figures.error_figure(case, findings, reach, verdict)]
    listed = [tables.error_table(case, findings, reach, verdict, rate)]
    if advice:
        place = 1 if verdict else 0
        drawn.insert(place, price_figures.cost_figure(case, outlook, advice))
        listed.insert(place, tables.cost_table(case, outlook, advice))
    drawn.append(figures.replay_figure(case, findings))
    listed.append(tables.replay_table(case, findings))
    if advice and advice.curves:
        close = advice.action == "trial" or advice.tie is not None
        drawn.append(replace(price_figures.trial_figure(case, advice), in_report=close))
        listed.append(tables.trial_table(case, advice))
    if len(outlook.intervals) > 1:
        priced = case.entered.error is not None or not verdict
        drawn.append(
            replace(price_figures.map_figure(case, outlook, prices, size), in_report=bool(advice))
        )
        listed.append(replace(tables.break_even_table(case, outlook, size), in_report=priced))
    return Answer(
        lead,
        tuple(drawn),
        (*listed, tables.assumption_table(case, shocks)),
        tuple(filter(None, notes)),
        question=words.question(case),
        caveats=tuple(filter(None, [*doubts, *usual])),
        method=words.METHOD + f" {words.PRICES_METHOD}" * bool(advice),
        hint="" if verdict or advice else _HINT,
        results=results(case, findings, outlook, verdict, advice, changed),
        detail=size,
    )


def _conclusion(
    case: Case, outlook: Outlook, reach: Floats, verdict: Verdict | None, advice: Advice | None
) -> tuple[int, str, list[str], list[str]]:
    """The rate in question, the headline, the sentences that support it and those that doubt it."""
    rate, lead = outlook.now, words.errors(case, reach)
    support: list[str] = []
    doubts: list[str] = []
    if advice:
        rate, lead = outlook.intervals.index(advice.interval), money.verdict(case, outlook, advice)
        trial = f"{money.trial_worth(case, advice)} {money.trial_plan(case, advice)}".strip()
        support = [words.errors(case, reach, money.rival(outlook, advice))]
        doubts = [f"{money.risk(case, advice)} {trial}"]
    if verdict:
        rate = int(verdict.reach.argmin()) if verdict.rate is None else verdict.rate
        on_cost = [f"On cost alone: {lead[0].lower()}{lead[1:]}"] * bool(advice)
        lead, support = words.verdict(case, verdict), [words.safety(case, verdict), *on_cost]
        doubts = [words.doubt(case, verdict)] if verdict.trial and not verdict.trial.likely else []
        doubts += words.other_targets(case, verdict)
    return rate, lead, support, doubts


def _reversing(
    case: Case, findings: Findings, verdict: Verdict | None, advice: Advice | None
) -> list[tuple[Variant, int | None]]:
    """The other usual views that would advise another rate, each with that rate."""
    if not (verdict or advice):
        return []
    own = advised_interval(case, case.problem, findings.promises)
    others = [(v, advised_interval(case, v.problem, v.promises)) for v in findings.variants]
    return [(variant, interval) for variant, interval in others if interval != own]


def _round_size(outlook: Outlook) -> float:
    """A power of ten near the errors at stake."""
    errors = outlook.errors()
    typical = errors[outlook.now] or errors[errors > 0].min(initial=errors.max()) or 1.0
    return float(10.0 ** floor(log10(typical)))
