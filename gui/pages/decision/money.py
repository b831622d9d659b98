"""Advice by prices, in sentences that need no statistics to read."""

from math import ceil, log10

from engine.decisions.advice import Advice, Option
from engine.decisions.break_even import BreakEven, error_break_even, sample_break_even
from engine.decisions.costs import Costs
from engine.decisions.designs import Design
from engine.decisions.outlook import Outlook
from engine.decisions.valuation import Valuation
from gui.formats import listed, percent
from gui.pages.decision.case import Case, capital, rough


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


def rival(outlook: Outlook, advice: Advice) -> int:
    """The best rate but the current one."""
    others = [rate for rate in range(len(outlook.intervals)) if rate != outlook.now]
    return min(others, key=lambda rate: advice.options[rate].cost, default=outlook.now)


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
            f"{case.money(curve.cost[index])}, and what it teaches should save "
            f"{case.money(curve.value[index])} over {case.horizon}."
        )
    extra = Valuation(outlook, case.costs).extra_costs(other)
    parts = [
        f"{case.money(abs(cost))} {'more' if cost > 0 else 'less'} {on}"
        for cost, on in zip(extra, ("on samples", "through errors", "to switch"), strict=True)
        if cost
    ]
    why = f" ({listed(parts).replace('more to switch', 'to switch')})" if len(parts) > 1 else ""
    gap, sampling = case.money(abs(sum(extra))), case.sampling(outlook.intervals[other])
    if advice.action == "switch":
        return f"Switch to {sampling}: it should save {gap} over {case.horizon}{why}."
    return (
        f"Keep {case.sampling(outlook.current)}: the next best, "
        f"{case.every(outlook.intervals[other])}, would cost {gap} more over {case.horizon}{why}."
    )


def risk(case: Case, advice: Advice) -> str:
    after = " even after the trial" if advice.trial_periods else ""
    text = (
        f"The chance of choosing the wrong rate is {percent(advice.probability_wrong)}{after}, "
        f"a risk worth {case.money(advice.expected_regret)}."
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


def break_even(case: Case, outlook: Outlook, rate: int) -> BreakEven | None:
    """A sample's price if an error's is known, an error's if the samples' are, or else neither."""
    if rate == outlook.now:
        return None
    if case.entered.error is not None:
        general = case.entered.sample is not None
        return sample_break_even(outlook, case.costs, rate, general_known=general)
    if case.knows_price(outlook.intervals[rate], outlook.current):
        return error_break_even(outlook, case.costs, rate)
    return None


def pays_if(case: Case, outlook: Outlook, rate: int, size: float) -> str:
    """ "if a sample costs under £40", "never" or "at any price", for an error of that size."""
    tie, price = break_even(case, outlook, rate), case.money
    if tie is None:
        tie = error_break_even(outlook, Costs(error_cost=0, sample_cost=1), rate)
        price = _in_samples
        # An error that is worth from 1 to 100 samples.
        size = 10.0 ** ceil(-log10(tie.price) / 2) if tie.possible else size
    if not tie.possible:
        return "never" if tie.under else "at any price"
    what = {
        "error": f"being {case.amount(size, 6)} out",
        "sample": "a sample",
        "own sample": "one of its samples",
        "present sample": "a sample now",
    }[tie.of]
    amount = price(tie.price * (size**2 if tie.of == "error" else 1))
    return f"if {what} costs {'under' if tie.under else 'over'} {amount}"


def _in_samples(value: float, digits: int = 2) -> str:
    text = rough(value, digits=digits)
    return "the price of one sample" if text == "1" else f"the price of {text} samples"


def break_evens(case: Case, outlook: Outlook, size: float, rival: int) -> str:
    """For the rival, and for the nearest rate on the other side of the current one."""
    clauses = []
    for rate in (min(rival, outlook.now - 1), max(rival, outlook.now + 1)):
        if 0 <= rate < len(outlook.intervals):
            when, sampling = (
                pays_if(case, outlook, rate, size),
                case.sampling(outlook.intervals[rate]),
            )
            clauses.append(f"{sampling} {'never pays' if when == 'never' else f'pays {when}'}")
    return capital("; ".join(clauses)) + "." * bool(clauses)
