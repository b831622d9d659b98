"""The advice in sentences that need no statistics to read."""

import numpy as np

from engine.arrays import Floats
from engine.decisions.advice import Advice, Option
from engine.decisions.designs import Design
from engine.decisions.outlook import Outlook
from engine.decisions.valuation import Valuation, break_even_ratios
from engine.records.record import KIND_NAMES
from gui.formats import listed, number, percent
from gui.pages.decision.case import Case, rough

METHOD = (
    "For each posterior draw of the spectrum and each sampling interval, Wiener–Kolmogorov theory "
    "gives the error variance of the best estimate of a due value, averaged over the ways in which "
    "due dates fall between samples. The typical error is the root of its posterior mean. An "
    "option's expected cost adds the priced squared errors and the samples over the horizon to any "
    "one-off cost. A trial is valued by simulating its data from each draw, reweighting the other "
    "draws by their likelihood, and scoring the decision that follows against the draw that made "
    "the data. Doubt that a rate can never settle, about aliases and the fixed seasonal pattern, "
    "counts as error too. Options that Monte Carlo error cannot tell apart are called a tie."
)


def trial_name(case: Case, design: Design) -> str:
    if design.style == "burst":
        return f"sample {case.every(design.sampling.interval)}"
    if design.style == "staggered":
        return f"add a staggered sample {case.every(design.current)}"
    return f"carry on {case.every(design.current)}"


def option_name(case: Case, advice: Advice, option: Option) -> str:
    if option.action == "trial" and advice.trial:
        how = trial_name(case, advice.trial.curve.design)
        return f"trial: {how} for {case.periods(advice.trial.periods)}"
    verb = "keep to" if option.action == "keep" else "switch to"
    return f"{verb} {case.every(option.interval)}"


def rival(outlook: Outlook, advice: Advice | None) -> int:
    """The rate to set beside the current one: the best other, or else the fastest other."""
    others = [rate for rate in range(len(outlook.intervals)) if rate != outlook.now]
    return min(others, key=lambda r: advice.options[r].cost if advice else r, default=outlook.now)


def effect(case: Case, outlook: Outlook, rate: int) -> str:
    """What that rate does to the error."""
    before, after = outlook.errors()[[outlook.now, rate]]
    now, error = case.every(outlook.current), f"the typical error in {case.subject}"
    if rate == outlook.now:
        return f"Sampling {now}, {error} is {case.amount(before)}."
    start = f"Sampling {case.every(outlook.intervals[rate])} instead of {now} would"
    if not (before or after):
        return f"{start} change nothing: either way, {case.subject} have no error."
    if abs(after - before) <= 0.005 * before:
        return f"{start} leave {error} at about {case.amount(before)}."
    verb, ends = "raise" if after > before else "cut", f"{rough(before)} to {case.amount(after)}"
    share = f" by {percent(abs(after / before - 1))}," if 0 < after < 1.99 * before else ""
    return f"{start} {verb} {error}{share} from {ends}."


def verdict(case: Case, outlook: Outlook, advice: Advice) -> str:
    now, other = outlook.now, rival(outlook, advice)
    if other == now:
        return f"There is no other interval to compare with sampling {case.every(outlook.current)}."
    if advice.trial and advice.trial_periods:
        curve, index = advice.trial.curve, advice.trial.index
        opening = "Do not slow down yet" if curve.design.style == "wait" else "Run a trial"
        return (
            f"{opening}: {trial_name(case, curve.design)} for "
            f"{case.periods(advice.trial_periods)}, then decide. It costs "
            f"{rough(curve.cost[index])}, and what it teaches should save "
            f"{rough(curve.value[index])} over {case.horizon}."
        )
    changes = (
        (advice.sampling_costs[other] - advice.sampling_costs[now], "on samples"),
        (advice.error_costs[other] - advice.error_costs[now], "through errors"),
    )
    parts = [f"{rough(abs(x))} {'more' if x > 0 else 'less'} {on}" for x, on in changes if x]
    parts += [f"{rough(case.costs.switch_cost)} to switch"] * bool(case.costs.switch_cost)
    why = f" ({listed(parts)})" if len(parts) > 1 else ""
    gap = rough(abs(advice.options[other].cost - advice.options[now].cost))
    every = case.every(outlook.intervals[other])
    if advice.action == "switch":
        return f"Switch to sampling {every}: it should save {gap} over {case.horizon}{why}."
    return (
        f"Keep sampling {case.every(outlook.current)}: the next best, {every}, would cost {gap} "
        f"more over {case.horizon}{why}."
    )


def risk(case: Case, advice: Advice) -> str:
    after = " even after the trial" if advice.trial_periods else ""
    text = (
        f"The chance of choosing the wrong rate is {percent(advice.probability_wrong)}{after}, "
        f"a risk worth {rough(advice.expected_regret)}."
        if advice.probability_wrong
        else "The chance of choosing the wrong rate is under 1%."
    )
    if advice.tie:
        text += f" It is too close to call against “{option_name(case, advice, advice.tie)}”."
    return text


def trial_worth(case: Case, advice: Advice) -> str:
    if advice.trial and advice.trial_periods:
        otherwise = next(option for option in advice.options if option.interval == advice.interval)
        return (
            f"Without a trial you should {option_name(case, advice, otherwise)}; the chance that "
            f"the trial changes that is {percent(advice.trial.curve.changes[advice.trial.index])}."
        )
    if not advice.perfect_information:
        return "A trial would change nothing."
    if not advice.trial:
        return "No trial is needed: the samples that you take anyway will go on testing this."
    return "No trial is clearly worth its cost."


def trial_plan(case: Case, advice: Advice) -> str:
    if not (advice.trial and advice.trial_periods):
        return ""
    design, (shortest, longest) = advice.trial.curve.design, advice.trial.periods_as_good
    sentences = []
    if design.style == "staggered":
        delays = listed([case.length(delay) for delay in design.delays.tolist()])
        sentences.append(f"Take the extra sample {delays} after the usual one, by turns.")
    if shortest < longest:
        lengths = f"{case.periods(shortest)} to {case.periods(longest)}"
        sentences.append(f"Any length from {lengths} is about as good.")
    return " ".join(sentences)


def break_even(case: Case, outlook: Outlook) -> str:
    """Where the first faster and the first slower rate begin to pay, in the prices known."""
    now, entered = outlook.now, case.entered
    ties = tie_prices(case, outlook)
    rates = [int(ties[:now].argmax())] if now else []
    rates += [now + 1 + int(ties[now + 1 :].argmin())] if now + 1 < len(ties) else []
    clauses = []
    for rate in rates:
        tie, faster = ties[rate], rate < now
        if tie and entered.sample and entered.error is None:
            price = rough(entered.sample / tie * case.error_size**2)
            error = f"an error of {case.priced_error}"
            when = f"pays if {error} costs {'over' if faster else 'under'} {price}"
        elif tie:
            when = f"pays if a sample costs {paying_price(case, tie, faster)}"
        else:
            when = "never pays" if faster else "pays at any price"
        clauses.append(f"{case.every(outlook.intervals[rate])} {when}")
    return f"Sampling {'; '.join(clauses)}." if clauses else ""


def tie_prices(case: Case, outlook: Outlook) -> Floats:
    priced = case.entered.error
    return Valuation(outlook, case.costs).break_even() if priced else break_even_ratios(outlook)


def paying_price(case: Case, tie: float, faster: bool) -> str:
    """In money if an error has a price, and otherwise as the error that costs as much."""
    if case.entered.error:
        return f"{'under' if faster else 'over'} {rough(tie)}"
    return f"{'less' if faster else 'more'} than one error of {case.amount(np.sqrt(tie))}"


def missing_prices(case: Case) -> str:
    known = {"an error": case.entered.error, "a sample": case.entered.sample}
    missing = [name for name, price in known.items() if price is None]
    return f"For advice, enter the cost of {' and of '.join(missing)}." * (not case.priced)


def freshness(case: Case, outlook: Outlook) -> str:
    """Sets the worth of better knowledge alone beside that of fresher data."""
    errors, early, now = outlook.errors(), outlook.errors(early=True), outlook.now
    if not (outlook.early_lead and errors[now] and early[now]):
        return ""
    fresh, alone = (percent(max(0.0, round(1 - e[0] / e[now], 3))) for e in (errors, early))
    return (
        f"Timing matters: were the figure needed {case.length(outlook.early_lead)} ahead, sampling "
        f"{case.every(outlook.intervals[0])} would bring no fresher data, and would cut the error "
        f"by {alone}, not {fresh}."
    ) * (alone != fresh)


def unseen(case: Case, outlook: Outlook, share: float) -> str:
    return (
        f"The record has nothing as fast as {case.every(outlook.intervals[0])}, so about "
        f"{percent(share)} of the picture of change that fast rests on prior assumptions, not on "
        "your data. Only faster samples can check it."
    )


def assumptions(case: Case) -> list[tuple[str, str]]:
    problem, entered, costs = case.problem, case.entered, case.costs
    subject = case.subject[0].upper() + case.subject[1:]
    rows = [
        ("What is needed", f"{subject}, one {case.every(problem.goal.interval)}."),
        ("Sampling now", f"A {KIND_NAMES[problem.sample_kind]} {case.every(problem.current)}."),
    ]
    if entered.error is not None:
        price = f"An error of {case.priced_error} costs {number(entered.error)}"
        rows.append(("Errors", f"{price}; one twice as large costs four times as much."))
    prices = [f"{number(cost)} if taken {case.every(rate)}" for rate, cost in costs.rate_costs]
    if entered.sample is not None:
        prices.append(f"{number(entered.sample)} {'at other rates' if prices else 'at any rate'}")
    if prices:
        rows.append(("Samples", f"Each costs {listed(prices)}."))
    switch, trial = number(costs.switch_cost), number(costs.trial_cost)
    per = "a year" if problem.grid.dated else "a period"
    discount = f"discounted at {number(entered.discount)}% {per}" if entered.discount else ""
    return [
        *rows,
        ("One-off costs", f"{switch} to switch, and {trial} to set up a trial."),
        ("Planned for", f"{case.horizon} after any trial, {discount or 'undiscounted'}."),
        ("The series", "It goes on varying as it has, at its latest level."),
        ("The estimates", "They make the best use of all samples, and of the seasonal pattern."),
        ("Future samples", "They are as precise as your source with the nearest rate."),
        ("A trial", "It earns nothing but knowledge."),
    ]
