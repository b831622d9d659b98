"""The advice in sentences that need no statistics to read."""

import numpy as np

from engine.decisions.advice import Advice, Option
from engine.decisions.designs import Design
from engine.decisions.outlook import Outlook
from engine.records.record import KIND_NAMES
from gui.formats import number, percent
from gui.pages.decision.case import Case

METHOD = (
    "For each posterior draw of the spectrum and each sampling interval, Wiener–Kolmogorov theory "
    "gives the error variance of the best estimate of a due value, averaged over the ways in which "
    "due dates fall between samples. The typical error is the root of its posterior mean. An "
    "option's expected cost adds the priced squared errors and the samples over the horizon to any "
    "one-off cost. A trial is valued by simulating its data from each draw, reweighting the other "
    "draws by their likelihood, and scoring the decision that follows against the draw that made "
    "the data. Options within two Monte Carlo standard errors of each other are called a tie."
)


def trial_name(case: Case, design: Design) -> str:
    if design.style == "burst":
        return f"sample {case.every(design.sampling.interval)}"
    if design.style == "staggered":
        return f"add one staggered sample {case.every(design.current)}"
    return f"carry on {case.every(design.current)}"


def option_name(case: Case, advice: Advice, option: Option) -> str:
    if option.action == "trial" and advice.trial:
        how = trial_name(case, advice.trial.curve.design)
        return f"trial: {how} for {case.periods(advice.trial.periods)}"
    verb = "keep to" if option.action == "keep" else "switch to"
    return f"{verb} {case.every(option.interval)}"


def unpriced_lead(case: Case, outlook: Outlook) -> str:
    errors, now, rates = outlook.errors(), outlook.now, outlook.intervals
    start = (
        f"Sampling {case.every(outlook.current)} leaves a typical error of "
        f"{case.amount(errors[now])} in {case.subject}"
        if errors[now]
        else f"Sampling {case.every(outlook.current)} leaves no error in {case.subject}"
    )
    others = [rate for rate in (0, now + 1) if rate != now and rate < len(rates)]
    clauses = [
        f"{case.every(rates[r])} would {_effect(case, errors[now], errors[r])}" for r in others
    ]
    return f"{start}; {', and '.join(clauses)}." if clauses else f"{start}."


def priced_lead(case: Case, outlook: Outlook, advice: Advice) -> str:
    now, horizon = outlook.now, case.periods(case.costs.periods)
    if advice.action == "trial" and advice.trial:
        curve, index = advice.trial.curve, advice.trial.index
        return (
            f"Run a trial: {trial_name(case, curve.design)} for "
            f"{case.periods(advice.trial_periods)}, then decide. It costs "
            f"{number(curve.cost[index])}, and a better-informed choice should save {number(curve.value[index])} over {horizon}."
        )
    rates = advice.options[: len(outlook.intervals)]
    if len(rates) == 1:
        return f"There is no other interval to compare with sampling {case.every(outlook.current)}."
    other = outlook.intervals.index(advice.interval)
    if advice.action == "keep":
        other = min((r for r in range(len(rates)) if r != now), key=lambda r: rates[r].cost)
    on_errors = advice.error_costs[other] - advice.error_costs[now]
    on_samples = advice.sampling_costs[other] - advice.sampling_costs[now]
    parts = [(on_errors, "in errors"), (on_samples, "in samples")]
    parts.append((case.costs.switch_cost, "to switch"))
    saves = " and ".join(f"{number(-x)} {what}" for x, what in parts if x < 0) or "nothing"
    costs = " and ".join(f"{number(x)} {what}" for x, what in parts if x > 0) or "nothing more"
    every = case.every(outlook.intervals[other])
    if advice.action == "switch":
        return f"Switch to sampling {every}: over {horizon} it saves {saves}, and costs {costs}."
    return (
        f"Keep sampling {case.every(outlook.current)}: over {horizon} the best alternative, "
        f"{every}, would save {saves} but cost {costs}."
    )


def risk(case: Case, advice: Advice) -> str:
    chance = percent(advice.probability_wrong)
    regret = number(advice.expected_regret)
    if advice.action == "trial" and advice.trial:
        changes = percent(advice.trial.curve.changes[advice.trial.index])
        otherwise = next(option for option in advice.options if option.interval == advice.interval)
        text = (
            f"Without a trial you should {option_name(case, advice, otherwise)}; the chance that "
            f"the trial changes that is {changes}. The chance of still choosing wrongly is "
            f"{chance}, at an expected loss of {regret}."
        )
    elif advice.probability_wrong:
        text = f"The chance that another rate is really better is {chance}, at an expected loss of "
        text += f"{regret}. No trial is clearly worth its cost." if advice.curves else f"{regret}."
    else:
        text = (
            "No other rate is better under any behaviour of the series that the fit finds likely."
        )
    if advice.tie:
        text += f" It is a tie with another choice ({option_name(case, advice, advice.tie)})."
    return text


def break_even(case: Case, outlook: Outlook) -> str:
    """The price at which the nearest faster and slower rates pay, one-off costs aside."""
    sizes, now, clauses = np.sqrt(outlook.break_even()), outlook.now, []
    faster, slower = sizes[:now], sizes[now + 1 :]
    if len(faster) and faster.max() > 0:
        rate = outlook.intervals[int(faster.argmax())]
        size = case.amount(faster.max())
        clauses.append(f"{case.every(rate)} pays if a sample costs less than an error of {size}")
    if len(slower):
        rate = outlook.intervals[now + 1 + int(slower.argmin())]
        size = case.amount(slower.min())
        price = f"more than an error of {size}" if slower.min() else "anything"
        clauses.append(f"{case.every(rate)} pays if a sample costs {price}")
    start = f"Sampling {'; '.join(clauses)}. " if clauses else ""
    return f"{start}Enter what an error and a sample cost to get advice."


def freshness(case: Case, outlook: Outlook) -> str:
    """Splits the fastest rate's gain into fresher data and better knowledge of the series."""
    if not outlook.early_lead:
        return ""
    errors, early, now = outlook.errors(), outlook.errors(early=True), outlook.now
    if not errors[now] or not early[now]:
        return ""
    return (
        f"Sampling {case.every(outlook.intervals[0])} cuts the error by "
        f"{percent(_fall(errors[now], errors[0]))} with its fresher data, and by "
        f"{percent(_fall(early[now], early[0]))} through better knowledge alone, as when the "
        f"figure is needed {case.length(outlook.early_lead)} ahead."
    )


def unseen(case: Case, finest: int, share: float) -> str:
    return (
        f"The record has nothing faster than {case.every(finest)}, so about {percent(share)} of "
        "what is said about faster change rests on prior assumptions, not on your data."
    )


def assumptions(case: Case) -> list[tuple[str, str]]:
    problem, entered, costs = case.problem, case.entered, case.costs
    rows = [
        ("What is needed", f"{case.subject.capitalize()}, {case.every(problem.goal.interval)}."),
        ("Sampling now", f"A {KIND_NAMES[problem.sample_kind]} {case.every(problem.current)}."),
    ]
    if entered.error is not None:
        price = f"An error of {case.amount(case.error_size)} costs {number(entered.error)}"
        rows.append(("Errors", f"{price}; one twice as large costs four times as much."))
    prices = [f"{number(cost)} {case.every(rate)}" for rate, cost in costs.rate_costs]
    if entered.sample is not None:
        prices.append(f"{number(entered.sample)} {'at other rates' if prices else 'at any rate'}")
    if prices:
        rows.append(("Samples", f"Each costs {', '.join(prices)}."))
    switch, trial = number(costs.switch_cost), number(costs.trial_cost)
    per = "a year" if case.record.grid.dated else "a period"
    discount = f"discounted at {number(entered.discount)}% {per}" if entered.discount else ""
    return [
        *rows,
        ("One-off costs", f"{switch} to switch, and {trial} to set up a trial."),
        (
            "Horizon",
            f"{case.periods(costs.periods)} after any trial, {discount or 'undiscounted'}.",
        ),
        ("The series", "It goes on varying as it has, at its latest level."),
        ("The estimates", "They make the best use of all samples, and of the seasonal pattern."),
        ("Future samples", "They are as precise as your source with the nearest rate."),
        ("A trial", "It earns nothing but knowledge."),
    ]


def _fall(before: float, after: float) -> float:
    return max(0.0, round(1 - after / before, 3))


def _effect(case: Case, before: float, after: float) -> str:
    if abs(after - before) <= 0.005 * before:
        return "leave it much the same"
    change = f" ({'+' if after > before else ''}{percent(after / before - 1)})" if before else ""
    return f"{'raise' if after > before else 'cut'} it to {case.amount(after)}{change}"
