"""The Advice section. Each slow stage is remembered, so a change of price only redoes the sums."""

from dataclasses import replace
from math import floor, log10

from engine.decisions.advice import Advice, weigh
from engine.decisions.costs import Costs
from engine.decisions.outlook import Outlook
from engine.decisions.price_map import PriceMap, price_map, price_range, rate_map
from engine.inference.posterior import Fit
from engine.work import Progress, Work, portion
from gui.analysis.answer import Answer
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
    yield from portion(remembered(rates_for, fit, case.problem), 0.4, 0.55)
    outlook = yield from portion(remembered(trials_for, fit, case.problem), 0.55, 0.9)
    caveat = yield from remembered(_caveat, fit, case.problem.candidates)
    advice = weigh(outlook, costs) if case.priced else None

    size = (
        case.error_size if case.entered.error else case.entered.error_size or _round_size(outlook)
    )
    around = replace(costs, error_cost=costs.error_cost or _MAP_MIDDLE / size**2)
    extent, others = price_range(outlook, around), replace(costs, error_cost=0, sample_cost=0)

    def with_map(prices: PriceMap) -> Answer:
        notes = (words.unseen(case, *caveat),) if caveat else ()
        return _answer(case, outlook, advice, prices, size, notes)

    mapping = remembered(price_map, outlook, others, extent)
    try:
        next(mapping)
    except StopIteration as known:
        return with_map(known.value)
    yield Progress(0.9, "Mapping the advice", with_map(rate_map(outlook, others, extent)))
    return with_map((yield from portion(mapping, 0.9, 1)))


def take_prices(study: Study, shown: Answer, click: Click) -> CostSettings | None:
    """A click on the map enters the prices there."""
    if click.figure != figures.MAP_TITLE:
        return None
    sample, error = (float(f"{price:.2g}") for price in (click.x, click.y))
    return replace(
        study.settings(CostSettings), error_size=shown.detail, error=error, sample=sample
    )


def _answer(
    case: Case,
    outlook: Outlook,
    advice: Advice | None,
    prices: PriceMap,
    size: float,
    caveats: tuple[str, ...],
) -> Answer:
    drawn = [figures.error_figure(case, outlook)]
    listed = [tables.error_table(case, outlook)]
    if advice:
        lead, first = words.priced_lead(case, outlook, advice), words.risk(case, advice)
        drawn.insert(0, figures.cost_figure(case, outlook, advice))
        listed.insert(0, tables.cost_table(case, outlook, advice))
        if advice.curves:
            drawn.append(figures.trial_figure(case, advice))
            listed.append(tables.trial_table(case, advice))
    else:
        lead, first = words.unpriced_lead(case, outlook), words.break_even(case, outlook)
    return Answer(
        lead,
        (*drawn, figures.map_figure(case, outlook, prices, size)),
        (*listed, tables.assumption_table(case)),
        tuple(filter(None, (first, words.freshness(case, outlook), *caveats))),
        method=words.METHOD,
        results=_results(case, outlook, advice, case.costs),
        detail=size,
    )


def _results(
    case: Case, outlook: Outlook, advice: Advice | None, costs: Costs
) -> dict[str, object]:
    results: dict[str, object] = {
        "intervals": [case.length(interval) for interval in outlook.intervals],
        "current": case.length(outlook.current),
        "typical_errors": outlook.errors(),
        "break_even_sample_cost_per_error_cost": outlook.break_even(),
    }
    if advice:
        results |= {
            "action": advice.action,
            "best_interval": case.length(advice.interval),
            "trial_periods": advice.trial_periods,
            "due_dates": costs.periods,
            "expected_cost": advice.expected_cost,
            "tie": advice.tie and words.option_name(case, advice, advice.tie),
            "probability_wrong": advice.probability_wrong,
            "expected_regret": advice.expected_regret,
            "perfect_information": advice.perfect_information,
        }
    return results


def _caveat(fit: Fit, candidates: tuple[int, ...]) -> Work[tuple[int, float] | None]:
    yield from ()
    return None


def _round_size(outlook: Outlook) -> float:
    """A power of ten near the errors at stake."""
    typical = outlook.errors()[outlook.now] or outlook.errors().max() or 1.0
    return float(10.0 ** floor(log10(typical)))
