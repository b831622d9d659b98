"""Keep, switch or run a trial.

    keep   = N (w E[V_current]   + c n_current)
    switch = N (w E[V_candidate] + c n_candidate) + s
    trial  = its own cost + E over its data of min(keep, switch)

for N due dates, error cost w, n samples at cost c in each due interval, and one-off cost s.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.arrays import Floats
from engine.decisions.costs import Costs
from engine.decisions.goal import Goal, ValueKind
from engine.decisions.outlook import Outlook, compare_rates, with_trials
from engine.decisions.valuation import TrialCurve, Valuation
from engine.errors import MultirateError
from engine.inference.posterior.fit import Fit
from engine.work import finish

Action = Literal["keep", "switch", "trial"]
_TIE = 2.0  # standard errors


@dataclass(frozen=True)
class Option:
    """An action and its expected total cost. `interval` is the one kept, switched to or tried."""

    action: Action
    interval: int
    cost: float


@dataclass(frozen=True, eq=False)
class BestTrial:
    """The design and length with the highest net value, whether or not that is positive.

    `periods_as_good` are the shortest and longest lengths within a standard error of it.
    """

    curve: TrialCurve
    index: int
    periods_as_good: tuple[int, int]

    @property
    def periods(self) -> int:
        return int(self.curve.periods[self.index])

    @property
    def net(self) -> float:
        return float(self.curve.net[self.index])


@dataclass(frozen=True, eq=False)
class Advice:
    """`interval` is the best on present knowledge. `trial_periods` is 0 unless a trial is best.

    `options` holds each rate from fastest to slowest, then the best trial. `tie` is an option that
    Monte Carlo error cannot tell from the advised one. `probability_wrong` is the chance that
    following the advice ends at a rate that is not the best, and `expected_regret` the mean cost
    of that. `perfect_information` is the most that any trial could be worth.
    """

    action: Action
    interval: int
    trial_periods: int
    expected_cost: float
    options: tuple[Option, ...]
    tie: Option | None
    probability_wrong: float
    expected_regret: float
    perfect_information: float
    trial: BestTrial | None
    curves: tuple[TrialCurve, ...]
    error_costs: Floats
    sampling_costs: Floats


def advise(
    fit: Fit,
    step: int,
    kind: ValueKind,
    error_cost: float,
    sample_cost: float,
    switch_cost: float,
    periods: float,
    lead: int | None = 1,
    current: int | None = None,
    candidate: int | Sequence[int] = 1,
    *,
    sample_kind: ValueKind | None = None,
    rate_costs: Mapping[int, float] | None = None,
    trial_cost: float = 0.0,
    discount: float = 0.0,
    seed: int = 0,
) -> Advice:
    """Advice on sampling for a reading, total or mean that is due every `step` base steps.

    `current` defaults to `step`, and `sample_kind` to `kind`. There may be several candidates.
    `Goal` explains the lead and `Costs` the prices.
    """
    goal, own_costs = Goal(step, kind, lead), tuple((rate_costs or {}).items())
    costs = Costs(error_cost, sample_cost, switch_cost, periods, trial_cost, discount, own_costs)
    candidates = np.atleast_1d(candidate).tolist()
    current = step if current is None else current
    if strangers := set(rate_costs or ()) - {current, *candidates}:
        raise MultirateError(f"Interval {min(strangers)} has a cost but is not a candidate.")
    outlook = finish(compare_rates(fit, goal, current, candidates, sample_kind or kind))
    return weigh(finish(with_trials(fit, outlook, seed)), costs)


def weigh(outlook: Outlook, costs: Costs) -> Advice:
    """The advice at these prices."""
    valuation = Valuation(outlook, costs)
    best = valuation.best
    options = [
        Option("keep" if interval == outlook.current else "switch", interval, float(cost))
        for interval, cost in zip(outlook.intervals, valuation.expected, strict=True)
    ]
    errors = outlook.standard_error(valuation.totals - valuation.totals[best])
    close = valuation.expected - valuation.expected[best] < _TIE * errors
    rivals = [option for rate, option in enumerate(options) if close[rate] and rate != best]
    advised, tie = options[best], min(rivals, key=lambda option: option.cost, default=None)
    wrong, regret = float((valuation.regrets > 0).mean()), float(valuation.regrets.mean())

    curves = tuple(valuation.curve(trial) for trial in valuation.trials)
    trial = _best_trial(curves) if curves else None
    if trial:
        curve, index = trial.curve, trial.index
        options.append(Option("trial", curve.design.sampling.interval, advised.cost - trial.net))
        close_call = any((np.abs(c.assured) < _TIE * c.error).any() for c in curves)
        if curve.assured[index] > 0:
            clear = any((c.assured >= _TIE * c.error)[c.assured > 0].any() for c in curves)
            advised, tie = options[-1], None if clear else advised
            wrong, regret = float(curve.wrong[index]), float(curve.regret[index])
        elif close_call and not tie:
            tie = options[-1]
    return Advice(
        action=advised.action,
        interval=outlook.intervals[best],
        trial_periods=trial.periods if trial and advised.action == "trial" else 0,
        expected_cost=advised.cost,
        options=tuple(options),
        tie=tie,
        probability_wrong=wrong,
        expected_regret=regret,
        perfect_information=valuation.perfect_information,
        trial=trial,
        curves=curves,
        error_costs=valuation.per_variance * outlook.mean_variances,
        sampling_costs=valuation.sampling,
    )


def _best_trial(curves: Sequence[TrialCurve]) -> BestTrial:
    any_pays = any(curve.assured.max() > 0 for curve in curves)

    def scores(curve: TrialCurve) -> Floats:
        return np.where(curve.assured > 0, curve.net, -np.inf) if any_pays else curve.net

    curve = max(curves, key=lambda curve: scores(curve).max())
    index = int(scores(curve).argmax())
    as_good = curve.periods[curve.net >= curve.net[index] - curve.error[index]]
    return BestTrial(curve, index, (int(as_good[0]), int(as_good[-1])))
