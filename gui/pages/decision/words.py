"""The question, the errors and a target's verdict, in sentences that can be said aloud."""

from math import floor

import numpy as np

from engine.arrays import Floats
from engine.decisions.findings import Findings
from engine.decisions.target import USUALLY_NONE, Verdict, slowest
from gui.formats import listed, number, percent
from gui.pages.decision.case import Case, capital, chance, rough

METHOD = (
    "Each sampling plan is laid over simulated futures of the fit at every starting phase, and the "
    "figure from its samples is compared with the figure from the whole series. The same plan is "
    "replayed on the record's own values wherever they are fast enough, and the two results are "
    "weighed by how much each knows. Multirate's own forecasts of a Gaussian series, and of "
    "totals, have exact errors from Wiener–Kolmogorov theory. The typical error is the root mean "
    "square."
)
PRICES_METHOD = (
    "An option's expected cost adds the priced squared errors and the samples over the horizon to "
    "any one-off cost. A trial is valued by simulating its data from each posterior draw, "
    "reweighting the other draws by their likelihood, and scoring the decision that follows "
    "against the draw that made the data. Options that Monte Carlo error cannot tell apart are "
    "called a tie."
)


def question(case: Case, aim: str = "") -> str:
    """`aim` says what the samples must achieve, if that is not the case's own target or prices."""
    problem = case.problem
    others = listed([case.length(steps) for steps in problem.candidates])
    now = f"It is now sampled {case.every(problem.current)}"
    now += f"; that is compared with {others} between samples." if others else "."
    if not aim and case.tolerance:
        aim = f"to give {case.subject} within {_target(case)}, {case.odds}"
    elif not aim and case.allowance is not None:
        aim = f"for the right pass or fail against {_rule(case)}, {case.odds}"
    elif not aim:
        aim = (
            f"to give {case.subject}" + ", counting the cost of samples and of errors" * case.priced
        )
    return f"How often should {case.name} be sampled {aim}? {now}"


def gives(case: Case, reach: float, subject: str = "") -> str:
    """ "the yearly mean within ±8%, 9 years in 10"."""
    subject = subject or case.subject
    return f"{subject} within {case.margin(reach)}, {case.odds}" if reach else f"{subject} exactly"


def errors(case: Case, reach: Floats, other: int | None = None) -> str:
    """The present rate's, beside another's: the fastest for a forecast, or else the next slower."""
    problem = case.problem
    now, count = problem.now, len(problem.usable)
    if other is None or other == now:
        faster = now and (problem.aim == "forecast" or now + 1 == count)
        other = 0 if faster else next_slower(case, reach, now)
    text = f"{capital(case.sampling(problem.current))} gives {gives(case, reach[now])}."
    if other == now:
        return text
    interval = problem.intervals[other]
    would = f"would give {case.margin(reach[other])}" + f", {case.odds}" * (not reach[now])
    return (
        f"{text} {capital(case.sampling(interval))} {would if reach[other] else 'would be exact'}, "
        f"with {case.sample_change(interval)}."
    )


def next_slower(case: Case, errors: Floats, rate: int) -> int:
    """From a rate that has no error, halving it is too small a step to tell much."""
    intervals = case.problem.usable
    least = intervals[rate] * (1.01 if errors[rate] else 4)
    return min(int(np.searchsorted(intervals, least)), len(intervals) - 1)


def verdict(case: Case, found: Verdict) -> str:
    problem = case.problem
    if found.rate is None:
        best = int(np.argmin(found.reach))
        aim = f"gives {case.subject} within {_target(case)}" if case.tolerance else _passes(case)
        reached = _reached(case, found.reach[best], "")
        text = (
            f"None of these rates {aim}, {case.odds}. The best, "
            f"{case.sampling(problem.intervals[best])}, {reached}."
        )
    else:
        interval = problem.intervals[found.rate]
        reached = _reached(case, found.reach[found.rate], case.subject)
        text = f"Switch to {case.sampling(interval)}: it {reached}, with "
        text += f"{case.sample_change(interval)}."
        if found.rate == problem.now:
            text = f"Keep {case.sampling(interval)}: it {reached}"
            slower = found.rate + 1 < len(problem.intervals)
            why = "no slower rate" if found.is_slowest else "no cheaper rate"
            text += f", and {why} meets the target." if slower else "."
    if found.trial and found.trial.likely:
        return f"{text} {doubt(case, found)}"
    return text + " It is a close call." * (found.rate != found.safe)


def doubt(case: Case, found: Verdict) -> str:
    """What the data leave open, and the trial that would settle it."""
    if not (trial := found.trial):
        return ""
    problem = case.problem
    rate, odds = case.sampling(problem.intervals[trial.rate]), chance(found.chances[trial.rate])
    text = f"The data cannot yet tell whether {rate} meets the target ({odds})"
    how = case.sampling(min(trial.interval, problem.current))
    how = f"a trial of {how} for" if trial.interval < problem.current else f"{how} for another"
    if trial.likely:
        return f"{text}; {how} {case.length(trial.length)} should settle it."
    return f"{text}, and even {how} {case.length(trial.length)} would probably not settle it."


def safety(case: Case, found: Verdict) -> str:
    if found.safe is None or found.rate is None:
        return ""
    rate = capital(case.sampling(case.problem.intervals[found.safe]))
    odds = f"{chance(found.chances[found.safe])} of meeting the target"
    if found.safe != found.rate:
        return f"{rate} is the safe choice, with {odds}."
    return f"{rate} has {odds}." if found.reach[found.rate] else ""


def other_targets(case: Case, found: Verdict) -> list[str]:
    """How far the target could move before the advice did."""
    if found.rate is None or not found.is_slowest:
        return []
    rate, intervals = found.rate, case.problem.usable

    def size(reach: float) -> str:
        return case.margin(reach) if case.tolerance else f"{_right(reach)} right"

    clauses = []
    if found.reach[rate] > USUALLY_NONE:
        faster = slowest(found.reach[:rate] < found.reach[rate])
        need = (
            "rule out all these rates"
            if faster is None
            else f"need {case.sampling(intervals[faster])}"
        )
        clauses.append(f"a stricter target than {size(found.reach[rate])} would {need}")
    if rate + 1 < len(intervals):
        slower = rate + 1 + int(found.reach[rate + 1 :].argmin())
        target = "one" if clauses else "a target"
        clauses.append(
            f"{target} of {size(found.reach[slower])} would allow "
            + case.sampling(intervals[slower])
        )
    return [f"{capital('; '.join(clauses))}."] if clauses else []


def failing(case: Case, findings: Findings) -> str:
    """Wrong passes are rare wherever true failures are, so the reader needs to know of those."""
    if case.allowance is None:
        return ""
    share = findings.plain.verdicts(case.allowance).failing[0]
    share = min(max(share, 0.001), 0.999)
    return f"Each {case.period_noun} has {chance(share)} of truly going over its allowance."


def replay(case: Case, findings: Findings, rate: int) -> str:
    promise = findings.plain.each[rate]
    if not (found := promise.replay) or case.problem.estimator != "plain":
        return ""
    sampling = case.sampling(case.problem.intervals[rate])
    span, error = case.about(found.last - found.first + 1), case.amount(found.error)
    if not like_for_like(case, findings, rate):
        return (
            f"The record cannot replay {sampling} in full. The nearest test, on {span} of it, had "
            f"a typical error of {error} where the fit expected {rough(found.fitted)}."
        )
    return (
        f"Replayed on {span} of the record, {sampling} had a typical error of {error}; "
        f"{rough(promise.error)} is promised."
    )


def like_for_like(case: Case, findings: Findings, rate: int) -> bool:
    """Whether the replay is of this very plan and period, on values at every step."""
    promise, problem = findings.plain.each[rate], case.problem
    if not (found := promise.replay) or found.spacing > 1.01:
        return False
    period = found.period is None or abs(found.period / case.span(problem.goal.interval) - 1) < 0.02
    return period and abs(found.interval / promise.plan.interval - 1) < 0.02


def savings(case: Case, findings: Findings, rate: int) -> list[str]:
    """What Multirate's own estimate would spare at that rate, and what its indicators do."""
    problem, said = case.problem, []
    saved = findings.saved(findings.plain)[rate]
    if saved >= 0.1 and problem.estimator == "plain":
        sampling, fewer = case.sampling(problem.intervals[rate]), _fewer(case, rate, saved)
        said.append(f"Multirate's own estimate would match {sampling} with {fewer}.")
    if findings.unaided:
        rate = problem.now if findings.unaided.errors[problem.now] else rate
        saved, without = findings.saved(findings.unaided)[rate], findings.unaided.errors[rate]
        names, sampling = listed(findings.indicators), case.sampling(problem.intervals[rate])
        said.append(
            f"With {names}, Multirate's own estimate needs {_fewer(case, rate, saved)} than "
            f"{sampling} takes; or its typical error falls from {rough(without)} to "
            f"{case.amount(findings.own.errors[rate])}."
            if saved >= 0.05
            else f"Using {names} would spare none of the samples of {sampling}."
        )
    return said


def _fewer(case: Case, rate: int, share: float) -> str:
    spared = share * case.samples(case.problem.intervals[rate])
    count = rough(round(spared) if spared > 2 else spared, digits=2)
    return f"about {count} fewer samples {case.budget[0]} ({percent(share)})"


def _target(case: Case) -> str:
    assert case.tolerance
    size = case.tolerance.size
    return "±" + (f"{number(100 * size, 6)}%" if case.relative else case.amount(size, 6))


def _rule(case: Case) -> str:
    return f"{case.amount(case.allowance or 0)} {case.beyond}"


def _passes(case: Case) -> str:
    return f"gives the right pass or fail against {_rule(case)}"


def _reached(case: Case, reach: float, subject: str) -> str:
    """With no subject, only the figure."""
    if case.tolerance:
        return f"gives {gives(case, reach, subject)}" if subject else f"gives {case.margin(reach)}"
    right = f"in {_right(reach)} of {case.times}s"
    return f"{_passes(case)} {right}" if subject else f"is right {right}"


def _right(wrong: float) -> str:
    """Rounded down, so that a rate that misses its target never seems to meet it."""
    return f"{floor(100 * (1 - wrong) + 1e-9)}%"
