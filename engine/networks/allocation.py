"""`allocate`: an interval for each of many fits."""

from collections.abc import Sequence
from functools import partial
from inspect import signature
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats
from engine.errors import MultirateError
from engine.inference.posterior.fit import Fit
from engine.networks.neighbours import Anomalies, find_neighbours, step_length
from engine.networks.network import Allocation, Network
from engine.networks.planning import least_cost_at_each, least_error
from engine.networks.replays import MANY_SITES, replayed_errors
from engine.records.record import Record
from engine.sampling.futures import remembered, underlying
from engine.sampling.goals import goal_named
from engine.sampling.plans import checked_length, plans_of
from engine.sampling.precision import precision
from engine.sampling.promises import promises_work, usual_horizon
from engine.sampling.trends import trends_work
from engine.work import Work, finish

Relative = Literal["no", "level", "spread"]


def allocate(
    fits: Sequence[Fit],
    goal: str,
    intervals: ArrayLike,
    budget: float | None = None,
    *,
    sample_costs: ArrayLike = 1,
    weights: ArrayLike = 1,
    target: ArrayLike | None = None,
    shortest: ArrayLike = 0,
    longest: ArrayLike = np.inf,
    relative: Relative = "no",
    neighbours: bool = False,
    current: ArrayLike | None = None,
    quick: bool | None = None,
    **options: Any,
) -> Allocation:
    """The least weighted sum of squared errors at a cost per `period` within the budget.

    With a `target` instead, the least cost at which each site's error is within it. The `options`
    are those of `precision`; with no `period`, costs are per base step. The goal may also be
    "trend", whose error is the least slope that is found within the `horizon`. A site counts as
    one of the `neighbours` only while it is sampled at its `current` interval, or more often.
    If `quick`, as it is by default from 30 sites, the plain estimate's errors come from replay
    alone wherever a record has nearly every step.
    """
    fits = list(fits)
    if (budget is None) == (target is None):
        raise MultirateError("Give either a budget or a target.")
    if not fits:
        raise MultirateError("There are no sites to plan for.")
    steps = [step_length(fit.record.grid) for fit in fits]
    if not np.allclose(steps, steps[0], rtol=1e-6, atol=0):
        raise MultirateError("The sites have different base steps. Regrid their records to one.")
    lengths, order = np.unique(intervals, return_index=True)
    for name in {"noise", "relative_noise"} & options.keys():
        if np.shape(options[name]) == np.shape(intervals) != ():
            options[name] = np.asarray(options[name])[order]
    if not [checked_length(length, "sampling interval") for length in lengths.tolist()]:
        raise MultirateError("Give at least one sampling interval.")

    def each(values: ArrayLike, name: str, most: float = 1e300) -> Floats:
        numbers = np.asarray(values, float)
        if numbers.shape not in ((), (len(fits),)) or not np.all(
            (numbers >= 0) & (numbers <= most)
        ):
            raise MultirateError(f"`{name}` is a number, zero or more, or one for each site.")
        return np.broadcast_to(numbers, len(fits))

    period = checked_length(options.get("period") or 1, "period")
    costs = each(sample_costs, "sample_costs")[:, None] * period / lengths
    allowed = (lengths >= each(shortest, "shortest")[:, None]) & (
        lengths <= each(longest, "longest", np.inf)[:, None]
    )
    now = each([_latest_interval(fit) for fit in fits] if current is None else current, "current")
    weighed = each(weights, "weights")
    quick = len(fits) >= MANY_SITES if quick is None else quick
    errors = _errors(fits, goal, lengths, options, quick=quick)
    errors /= np.array([[scale_of(fit.record, relative)] for fit in fits])
    found = None
    if neighbours and goal != "trend":
        sites = [Anomalies.of(fit.record) for fit in fits]
        found = finish(find_neighbours(sites, lengths * steps[0]))
    kept = np.searchsorted(lengths, now * 1.02, "right") - 1
    network = Network(lengths, costs, errors, weighed, allowed, kept, found)
    if (stuck := np.flatnonzero(~network.usable.any(axis=1))).size:
        raise MultirateError(
            f"No interval will do for “{fits[stuck[0]].record.name}”: each is outside its limits, "
            "or leaves a period with no sample."
        )
    if target is not None:
        if not (targets := each(target, "target")).all():
            raise MultirateError("A target is an error above zero.")
        return least_cost_at_each(network, targets)
    if budget is None or not budget >= 0:
        raise MultirateError(f"The budget is a number, zero or more; {budget} is not.")
    return least_error(network, budget)


def scale_of(record: Record, relative: Relative) -> float:
    """What a site's errors are divided by: 1, its values' mean size, or their deviation."""
    if relative == "no":
        return 1.0
    if relative not in ("level", "spread"):
        raise MultirateError(f"Errors are relative to “level” or “spread”, not to “{relative}”.")
    parts = [s.values / (s.widths if s.kind == "sum" else 1) for s in record.active]
    values = np.concatenate(parts)
    scale = float(np.abs(values).mean() if relative == "level" else values.std())
    return scale or 1.0  # a series that never moves has no error to divide


def _latest_interval(fit: Fit) -> float:
    return max(fit.record.active, key=lambda source: source.times[-1]).interval


def _errors(
    fits: list[Fit], name: str, intervals: Floats, options: dict[str, Any], *, quick: bool
) -> Floats:
    """(site, interval)."""
    if unknown := options.keys() - signature(precision).parameters.keys():
        raise TypeError(f"allocate() got an unexpected keyword argument '{min(unknown)}'")
    sampling = options.keys() & signature(plans_of).parameters.keys()
    plans = tuple(plans_of(intervals, **{key: options[key] for key in sampling}))
    goal = None if name == "trend" else goal_named(name, **options)
    estimator, horizon = options.get("estimator", "plain"), options.get("horizon")
    known = replayed_errors(fits, goal, plans) if goal and quick and estimator == "plain" else {}
    records = {fit.record for fit in fits}

    def work(fit: Fit) -> Work[Floats]:
        if goal is None:
            span = horizon or usual_horizon(fit.record)
            return (yield from trends_work(fit, span, plans, others=False)).smallest()
        promises = yield from promises_work(fit, goal, plans, estimator=estimator, horizon=horizon)
        return promises.errors

    def simulated(fit: Fit) -> Floats:
        """Kept, so another budget, cost or weight needs no simulation."""
        if not records.isdisjoint(fit.causes.indicators):  # the plan may thin such an indicator
            fit = finish(underlying(fit, indicators=False))
        key = "errors", goal, plans, estimator, horizon
        return finish(remembered(fit, key, partial(work, fit)))

    return np.array([known[fit] if fit in known else simulated(fit) for fit in fits])
