"""The Decision page's tables."""

import numpy as np

from engine.band import Band
from engine.decisions.advice import Advice
from engine.decisions.defaults import defaults_for
from engine.decisions.findings import Findings
from engine.decisions.outlook import Outlook
from engine.decisions.target import Verdict, margins_of
from gui.analysis.answer import Column, Table
from gui.formats import MISSING, number, percent
from gui.pages.decision.case import Case, capital, rough
from gui.pages.decision.caveats import assumptions
from gui.pages.decision.money import option_name, pays_if, trial_name
from gui.pages.decision.words import like_for_like


def rate_columns(case: Case) -> list[Column]:
    intervals = case.problem.intervals
    counts = [case.samples(interval) for interval in intervals]
    return [
        Column("Sampling", [case.row_name(interval) for interval in intervals]),
        Column(f"Samples {case.budget[0]}", counts, lambda n: number(round(n, 1 * (n < 10)))),
    ]


def error_table(
    case: Case, findings: Findings, reach: Band, verdict: Verdict | None, advised: int
) -> Table:
    """Which columns it has depends on the question, so that it fits a small window."""
    promises, share, plain = findings.promises, case.share, case.problem.estimator == "plain"
    other = margins_of(
        findings.own if plain else findings.plain, float(share), relative=case.relative
    )
    columns = rate_columns(case)
    if not verdict:
        columns.append(Column("Typical error", promises.errors, case.amount))
    shares: dict[float, float] = {}
    if not (verdict or case.problem.aim == "limit") and _positive(case):
        relative = promises.within(case.target.share, relative=True).centre
        shares = {size: r for size, r in zip(reach.centre, relative, strict=True) if 0 < r < 10}

    def margin(size: float) -> str:
        also = f" ({rough(100 * shares[size], '%', 2)})" if size in shares else ""
        return case.margin(size) + also

    columns += [
        Column(f"{share.numerator:,} in {share.denominator:,} within", reach.centre, margin),
        Column("By Multirate" if plain else "Plain", other.centre, case.margin),
    ]
    if plain:
        columns.append(Column("Spared", findings.saved(findings.plain), _spared))
    if findings.unaided:
        columns.append(Column("By indicators", findings.saved(findings.unaided), _spared))
    if case.allowance is not None:
        wrong = promises.verdicts(case.allowance)
        columns += [
            Column("Wrong pass", wrong.wrong_pass, percent),
            Column("Wrong fail", wrong.wrong_fail, percent),
        ]
    elif verdict:
        columns.append(Column("Meets target", verdict.chances, _chance))
    title = "Margin of error at each rate"
    title += ", and the samples that Multirate's estimate would spare" * plain
    return Table(title, tuple(columns), tab="Error", highlight=advised)


def _chance(share: float) -> str:
    return percent(min(max(share, 0.001), 0.999))


def _positive(case: Case) -> bool:
    return bool(defaults_for(case.record).recent.min() >= 0)


def _spared(share: float) -> str:
    return percent(share) if share >= 0.02 else MISSING


def replay_table(case: Case, findings: Findings) -> Table:
    plain, band = findings.plain, findings.plain.band()
    ranges = [
        f"{rough(low)} to {rough(high)}" if 0 < high < np.inf else MISSING
        for low, high in zip(band.lower, band.upper, strict=True)
    ]
    columns = (
        rate_columns(case)[0],
        Column("Promised", plain.errors, rough),
        Column("90% range", ranges),
        Column("Replayed", plain.replayed, rough),
        Column("By the fit", [p.replay.fitted if p.replay else None for p in plain], rough),
        Column("Replayed on", [_replayed_on(case, findings, r) for r in range(len(ranges))]),
    )
    return Table(f"Typical errors of the plain estimate{case.in_unit}", columns, tab="Evidence")


def _replayed_on(case: Case, findings: Findings, rate: int) -> str:
    if not (replay := findings.plain.each[rate].replay):
        return MISSING
    span = case.about(replay.last - replay.first + 1)
    text = f"{span}, {case.adjective(round(replay.spacing))}"
    if like_for_like(case, findings, rate):
        return text
    text += f", 1 in {round(replay.interval / replay.spacing)}"
    short = replay.period and replay.period < 0.98 * case.span(case.problem.goal.interval)
    return text + (f", periods of {case.about(replay.period or 0)}" if short else "")


def break_even_table(case: Case, outlook: Outlook, size: float) -> Table:
    rates = [rate for rate in range(len(outlook.intervals)) if rate != outlook.now]
    rows = [(case.row_name(outlook.intervals[r]), pays_if(case, outlook, r, size)) for r in rates]
    title = f"When a change from {case.sampling(outlook.current)} pays"
    return Table.of_rows(title, ("Sampling", "Pays"), rows, tab="Prices")


def cost_table(case: Case, outlook: Outlook, advice: Advice) -> Table:
    options, keep = advice.options, advice.options[outlook.now]
    blank = [None] * (len(options) - len(outlook.intervals))
    names = [capital(option_name(case, advice, rate)) for rate in options[: len(outlook.intervals)]]
    columns = (
        Column("Option", names + ["Run the best trial first"] * len(blank)),
        Column("Samples", [*advice.sampling_costs, *blank], case.money),
        Column("Errors", [*advice.error_costs, *blank], case.money),
        Column("Expected total", [option.cost for option in options], case.money),
        Column("Saving", [keep.cost - option.cost for option in options], case.money),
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
        Column("Cost", [curve.cost[at] for curve, at in picks], case.money),
        Column("Net value", [curve.net[at] for curve, at in picks], case.money),
        Column("±", [2 * curve.error[at] for curve, at in picks], case.money),
        Column("Alters choice", [curve.changes[at] for curve, at in picks], percent),
    )
    advised = advice.curves.index(best.curve) if best and advice.trial_periods else None
    return Table("Trial designs", columns, tab="Trial", highlight=advised)


def assumption_table(case: Case, shocks: int) -> Table:
    rows = assumptions(case, shocks)
    return Table.of_rows("Assumptions", ("About", "Assumed"), rows, tab="Assumptions")
