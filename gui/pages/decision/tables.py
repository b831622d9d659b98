"""The Decision page's tables."""

from engine.decisions.advice import Advice
from engine.decisions.outlook import Outlook
from gui.analysis.answer import Column, Table
from gui.formats import MISSING, number, percent
from gui.pages.decision.case import Case, rough
from gui.pages.decision.words import assumptions, option_name, paying_price, tie_prices, trial_name


def error_table(case: Case, outlook: Outlook) -> Table:
    errors, now = outlook.errors(), outlook.now
    band = outlook.error_band()
    ranges = [f"{rough(a)} to {rough(b)}" for a, b in zip(band.lower, band.upper, strict=True)]
    changes = [
        round(error / errors[now] - 1, 3) + 0.0 if errors[now] and rate != now else None
        for rate, error in enumerate(errors)
    ]
    ties = [
        MISSING if rate == now else _pays(case, tie, rate < now)
        for rate, tie in enumerate(tie_prices(case, outlook))
    ]
    names = [
        case.every(i).capitalize() + " (now)" * (i == outlook.current) for i in outlook.intervals
    ]
    unit = f" ({case.record.unit})" if case.record.unit else ""
    columns = (
        Column("Sampling", names),
        Column(f"Typical error{unit}", errors, rough),
        Column("90% range", ranges),
        Column("Change", changes, _change),
        Column("Pays if a sample costs", ties),
    )
    return Table("Error and break-even price", columns, tab="Error", highlight=now)


def _change(share: float) -> str:
    return f"× {number(1 + share, 2)}" if share >= 2 else "+" * int(share > 0) + percent(share)


def _pays(case: Case, tie: float, faster: bool) -> str:
    return paying_price(case, tie, faster) if tie else "never" if faster else "anything"


def cost_table(case: Case, outlook: Outlook, advice: Advice) -> Table:
    options, keep = advice.options, advice.options[outlook.now]
    blank = [None] * (len(options) - len(outlook.intervals))
    columns = (
        Column("Option", [option_name(case, advice, option).capitalize() for option in options]),
        Column("Samples", [*advice.sampling_costs, *blank], rough),
        Column("Errors", [*advice.error_costs, *blank], rough),
        Column("Expected total", [option.cost for option in options], rough),
        Column("Saving", [keep.cost - option.cost for option in options], rough),
    )
    chosen = len(options) - 1 if advice.trial_periods else outlook.intervals.index(advice.interval)
    return Table("Expected cost of each option", columns, tab="Cost", highlight=chosen)


def trial_table(case: Case, advice: Advice) -> Table:
    best = advice.trial
    picks = [
        (curve, best.index if best and curve is best.curve else int(curve.net.argmax()))
        for curve in advice.curves
    ]
    columns = (
        Column("Design", [trial_name(case, curve.design).capitalize() for curve, _ in picks]),
        Column("Best length", [case.periods(int(curve.periods[at])) for curve, at in picks]),
        Column("Cost", [curve.cost[at] for curve, at in picks], rough),
        Column("Net value", [curve.net[at] for curve, at in picks], rough),
        Column("±", [2 * curve.error[at] for curve, at in picks], rough),
        Column("Alters choice", [curve.changes[at] for curve, at in picks], percent),
    )
    advised = advice.curves.index(best.curve) if best and advice.trial_periods else None
    return Table("Trial designs", columns, tab="Trial", highlight=advised)


def assumption_table(case: Case) -> Table:
    return Table.of_rows(
        "Assumptions", ("About", "Assumed"), assumptions(case), tab="Assumptions", in_report=False
    )
