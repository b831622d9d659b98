"""The advice as numbers, for the JSON results and a batch's summary."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats
from engine.decisions.advice import Advice
from engine.decisions.assessment import outlook_of
from engine.decisions.break_even import break_even_ratios
from engine.decisions.findings import Findings, Variant
from engine.decisions.outlook import Outlook
from engine.decisions.target import Verdict
from gui.pages.decision import caveats, money
from gui.pages.decision.case import Case


def error_results(case: Case, findings: Findings) -> dict[str, object]:
    """Lists run over `intervals`. A rate that leaves a period without a sample has no number."""
    problem, band = case.problem, findings.promises.band()
    ratios = break_even_ratios(outlook_of(problem, findings.promises))
    return {
        "goal": problem.aim,
        "estimator": problem.estimator,
        "intervals": [case.length(interval) for interval in problem.intervals],
        "current": case.length(problem.current),
        "typical_errors": band.centre,
        "typical_errors_lower": band.lower,
        "typical_errors_upper": band.upper,
        "plain_errors": findings.plain.errors,
        "own_errors": findings.own.errors,
        "replayed_errors": findings.plain.replayed,
        "share_of_samples_spared": findings.saved(findings.plain),
        "break_even_sample_cost_per_error_cost": _padded(case, ratios),
        "prior_share": findings.unseen,
    }


def results(
    case: Case,
    findings: Findings,
    outlook: Outlook,
    verdict: Verdict | None,
    advice: Advice | None,
    reversing: Sequence[tuple[Variant, int | None]],
) -> dict[str, object]:
    """With both a target and prices, `action` and `best_interval` are those of the prices."""
    found, problem = error_results(case, findings), case.problem
    found["break_even"] = [money.break_even(case, outlook, r) for r in range(len(problem.usable))]
    found["reversed"] = [
        {"when": caveats.condition(case, variant), "interval": steps and case.length(steps)}
        for variant, steps in reversing
    ]
    if findings.unaided:
        found["share_spared_by_indicators"] = findings.saved(findings.unaided)
    if case.allowance is not None:
        found |= findings.promises.verdicts(case.allowance)._asdict()
    if verdict:
        met, trial = verdict.rate, verdict.trial
        found |= {
            "target_interval": None if met is None else case.length(problem.intervals[met]),
            "target_reach": verdict.reach,
            "target_chances": verdict.chances,
            "target_trial_every": trial and case.length(trial.interval),
            "target_trial_length": trial and case.length(trial.length),
            "target_trial_settles": trial and trial.chance,
        }
    if advice:
        found |= {
            "action": advice.action,
            "best_interval": case.length(advice.interval),
            "trial_periods": advice.trial_periods,
            "due_dates": case.costs.periods,
            "expected_cost": advice.expected_cost,
            "tie": advice.tie and money.option_name(case, advice, advice.tie),
            "probability_wrong": advice.probability_wrong,
            "expected_regret": advice.expected_regret,
            "perfect_information": advice.perfect_information,
        }
    return found


def _padded(case: Case, values: Floats) -> Floats:
    return np.pad(values, (0, len(case.problem.intervals) - len(values)), constant_values=np.nan)
