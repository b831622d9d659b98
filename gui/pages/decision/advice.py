"""The Advice section. Each slow stage is remembered, so a change of price only redoes the sums."""

from collections.abc import Callable
from dataclasses import replace
from math import floor, log10

from engine.decisions.advice import Advice, weigh
from engine.decisions.outlook import Outlook
from engine.decisions.price_map import PriceMap, price_map, price_range, rate_map
from engine.decisions.unseen import unseen_share
from engine.decisions.valuation import break_even_ratios
from engine.inference.posterior.fit import Fit
from engine.work import Progress, Result, Work, portion
from gui.analysis.answer import Answer, Table
from gui.analysis.memory import remembered
from gui.analysis.section import Click
from gui.analysis.study import Study
from gui.pages.decision import figures, tables, words
from gui.pages.decision.case import Case, fit_for, rates_for, trials_for
from gui.pages.decision.settings import CostSettings

_MAP_MIDDLE = 100.0  # the cost of a typical error around which a map with no prices is drawn


def answer(study: Study) -> Work[Answer]:
    case = Case.of(study)
    costs = case.costs
    fit = yield from portion(fit_for(study, case.problem), 0, 0.4)
    outlook = yield from portion(remembered(rates_for, fit, case.problem), 0.4, 0.55)
    unseen = yield from remembered(_unseen, fit, outlook.intervals[0])

    size = case.error_size if case.entered.error else case.entered.error_size
    size = size or _round_size(outlook)
    around = replace(costs, error_cost=costs.error_cost or _MAP_MIDDLE / size**2)
    extent, others = price_range(outlook, around), replace(costs, error_cost=0, sample_cost=0)

    def sketch() -> Answer:
        return _answer(case, outlook, rate_map(outlook, others, extent), size, unseen)

    # Advice waits for the trials, so that it never takes back what it has said.
    trials = remembered(trials_for, fit, case.problem)
    outlook = yield from _meanwhile(trials, None if case.priced else sketch, 0.55, 0.8)
    prices = yield from _meanwhile(remembered(price_map, outlook, others, extent), sketch, 0.8, 1)
    return _answer(case, outlook, prices, size, unseen)


def _meanwhile(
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


def take_prices(study: Study, shown: Answer, click: Click) -> CostSettings | None:
    """A click on the map enters the prices there."""
    if click.figure != figures.MAP_TITLE:
        return None
    sample, error = (float(f"{price:.2g}") for price in (click.x, click.y))
    return replace(
        study.settings(CostSettings), error_size=shown.detail, error=error, sample=sample
    )


def _answer(
    case: Case, outlook: Outlook, prices: PriceMap, size: float, unseen: float | None
) -> Answer:
    advice = weigh(outlook, case.costs) if case.priced else None
    effect = words.effect(case, outlook, words.rival(outlook, advice))
    drawn, listed = [figures.error_figure(case, outlook)], [tables.error_table(case, outlook)]
    pays = words.break_even(case, outlook)
    doubt = "" if unseen is None else words.unseen(case, outlook, unseen)
    timing, missing = words.freshness(case, outlook), words.missing_prices(case)
    lead, said, notes = effect, {"Why is there no advice?": missing}, [pays, doubt or timing]
    if advice:
        drawn.insert(0, figures.cost_figure(case, outlook, advice))
        listed.insert(0, tables.cost_table(case, outlook, advice))
        lead, said = words.verdict(case, outlook, advice), {"What would a change do?": effect}
        risk, trial = words.risk(case, advice), words.trial_worth(case, advice)
        plan = words.trial_plan(case, advice)
        said |= {"How sure is this?": risk, "Is a trial worth it?": f"{trial} {plan}".strip()}
        notes = [f"{risk} {trial} {plan}".strip(), doubt or effect]
        if advice.curves:
            drawn.append(figures.trial_figure(case, advice))
            listed.append(tables.trial_table(case, advice))
    said |= {
        "When does a change pay?": pays,
        "What have the data not shown?": doubt,
        "Does it matter when the figure is needed?": timing,
    }
    assumed = tables.assumption_table(case)
    brief = Table.of_rows("In brief", ("Question", "Answer"), [r for r in said.items() if r[1]])
    return Answer(
        lead,
        (*drawn, figures.map_figure(case, outlook, prices, size)),
        (*listed, assumed),
        tuple(filter(None, notes)),
        summary=(brief, assumed),
        method=words.METHOD,
        hint=missing and f"{missing} Or click on the map under Prices.",
        results=_results(case, outlook, advice, unseen),
        detail=size,
    )


def _results(
    case: Case, outlook: Outlook, advice: Advice | None, unseen: float | None
) -> dict[str, object]:
    results: dict[str, object] = {
        "intervals": [case.length(interval) for interval in outlook.intervals],
        "current": case.length(outlook.current),
        "typical_errors": outlook.errors(),
        "break_even_sample_cost_per_error_cost": break_even_ratios(outlook),
        "prior_share": unseen,
    }
    if advice:
        results |= {
            "action": advice.action,
            "best_interval": case.length(advice.interval),
            "trial_periods": advice.trial_periods,
            "due_dates": case.costs.periods,
            "expected_cost": advice.expected_cost,
            "tie": advice.tie and words.option_name(case, advice, advice.tie),
            "probability_wrong": advice.probability_wrong,
            "expected_regret": advice.expected_regret,
            "perfect_information": advice.perfect_information,
        }
    return results


def _unseen(fit: Fit, interval: int) -> Work[float | None]:
    yield from ()
    return unseen_share(fit.record, interval)


def _round_size(outlook: Outlook) -> float:
    """A power of ten near the errors at stake."""
    typical = outlook.errors()[outlook.now] or outlook.errors().max() or 1.0
    return float(10.0 ** floor(log10(typical)))
