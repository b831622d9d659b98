"""A problem's errors, on which both a precision target and prices rest.

They are simulated and replayed by `engine.sampling`. Wiener–Kolmogorov theory is exact for
Multirate's own forecasts of a Gaussian series, and reaches the due values that simulation does not.
"""

from dataclasses import replace
from functools import partial
from math import inf

import numpy as np
from scipy import special

from engine.arrays import Floats
from engine.decisions.defaults import defaults_for
from engine.decisions.due_values import DueValues
from engine.decisions.gain import samplings_of
from engine.decisions.goal import Sampling
from engine.decisions.lengths import calendar_steps, steps_per_step, usual_lengths
from engine.decisions.outlook import Outlook, compare_samplings, with_trials
from engine.decisions.problem import PERIOD_AIMS, Problem
from engine.decisions.trials import twins_of
from engine.inference.posterior.fit import Fit
from engine.sampling.futures import remembered, underlying
from engine.sampling.goals import Forecast, Goal, goal_named
from engine.sampling.plans import Plan
from engine.sampling.promises import promises_work, usual_horizon
from engine.sampling.results import DRAWS, Promise, Promises
from engine.work import Work, portion

_LONGEST_HORIZON = 10  # years, or intervals of a slower record
_DRIFT = 0.15  # the sd of the log of a real series' error from one span of years to the next


def plan_at(problem: Problem, interval: int) -> Plan:
    """Months follow the calendar, except where they must line up with due dates that do not."""
    noise = dict(problem.noises).get(interval)
    return Plan(
        interval if _has_due_dates(problem) else calendar_steps(problem.grid, interval),
        problem.rotating,
        None if noise is None else 0.0 if noise.relative else noise.size,
        noise.size if noise and noise.relative else 0.0,
        pooled=problem.sample_kind != "point",
    )


def promises_for(fit: Fit, problem: Problem, *, indicators: bool = True) -> Work[Promises]:
    """One for each of `problem.intervals`, in the units of the user's figure."""
    key = ("promises", problem, indicators)
    return remembered(fit, key, partial(_promises, fit, problem, indicators))


def outlook_for(fit: Fit, problem: Problem, *, trials: bool = False) -> Work[Outlook]:
    """Draws of the squared errors at the `problem.usable` rates, and what trials would teach."""

    def work() -> Work[Outlook]:
        if trials:
            outlook = yield from portion(outlook_for(fit, problem), 0, 0.3)
            return (yield from portion(with_trials(fit, outlook, fit.settings.seed), 0.3, 1))
        exact = yield from portion(_exact(fit, problem), 0, 0.5)
        exact = replace(exact, counts=problem.samples_per_period)
        if _is_exact(fit, problem) and not _is_skewed(fit, problem):
            return exact
        promises = yield from portion(promises_for(fit, problem), 0.5, 1)
        return _matched(exact, promises.squares[:, : len(problem.usable)], problem)

    return remembered(fit, ("outlook", problem, trials), work)


def outlook_of(problem: Problem, promises: Promises) -> Outlook:
    """An instant one, for costs and break-even prices, but not for trials."""
    samplings = tuple(Sampling(interval, problem.sample_kind) for interval in problem.usable)
    squares = promises.squares[:, : len(samplings)]
    outlook = Outlook(
        problem.goal, samplings, problem.current, squares, 0 * squares, squares[:, :0]
    )
    return replace(outlook, counts=problem.samples_per_period)


def _has_due_dates(problem: Problem) -> bool:
    return problem.aim in ("forecast", "reconstruct") and problem.goal.interval > 1


def _is_linear(fit: Fit) -> bool:
    return dict(fit.shares.transforms).get("linear", 0) >= 0.5


def _is_skewed(fit: Fit, problem: Problem) -> bool:
    """Whether the due values are single readings of a transformed series."""
    return problem.goal.kind == problem.sample_kind == "point" and not _is_linear(fit)


def _is_exact(fit: Fit, problem: Problem) -> bool:
    gaussian = problem.aim == "forecast" and _is_linear(fit) and not problem.rotating
    return problem.estimator == "fit" and (gaussian or _has_due_dates(problem))


def _promises(fit: Fit, problem: Problem, indicators: bool) -> Work[Promises]:
    if _is_exact(fit, problem):
        plain = yield from portion(promises_for(fit, replace(problem, estimator="plain")), 0, 0.5)
        used = yield from portion(underlying(fit, indicators=indicators), 0.5, 0.7)
        variances = (yield from portion(_exact(used, problem), 0.7, 0.8)).variances
        if _is_skewed(used, problem):
            variances = variances * (yield from portion(_skew(used, problem), 0.8, 1))
        return Promises(tuple(map(_normal, plain, variances.T, strict=True)))
    each = []
    for index, interval in enumerate(problem.intervals):
        # No figure is offered for a period without a sample, even where the fit would give one.
        estimator = problem.estimator if interval in problem.usable else "plain"
        goal, plans = _goal(problem, interval), [plan_at(problem, interval)]
        work = promises_work(
            fit, goal, plans, estimator=estimator, horizon=_horizon(fit), indicators=indicators
        )
        count = len(problem.intervals)
        (promise,) = yield from portion(work, index / count, (index + 1) / count)
        each.append(promise.scaled(problem.factor))
    return Promises(tuple(each))


def _horizon(fit: Fit) -> float:
    """A long record of yearly values must not be promised the errors of a far, grown future."""
    usual, year = usual_horizon(fit.record), usual_lengths(fit.record.grid).get("1 year", inf)
    slowest = max(source.interval for source in fit.record.active)
    return min(usual, _LONGEST_HORIZON * max(year, slowest))


def _skew(fit: Fit, problem: Problem) -> Work[Floats]:
    """Simulated over exact variances, for a value due at every step, which both can give."""
    stepwise = replace(problem, goal=replace(problem.goal, interval=1))
    simulated = (yield from portion(promises_for(fit, stepwise), 0, 0.5)).errors
    exact = (yield from portion(_exact(fit, stepwise), 0.5, 1)).mean_variances
    return np.divide(simulated**2, exact, out=np.ones(len(exact)), where=exact > 0)


def _goal(problem: Problem, interval: int) -> Goal:
    due = problem.goal
    lead = None if due.lead is None else due.lead + dict(problem.delays).get(interval, 0)
    if _has_due_dates(problem):
        return DueValues(due.interval, due.width, lead)
    if problem.aim == "forecast":
        return Forecast(lead or 0)
    return goal_named(problem.figure, **problem.options)


def _exact(fit: Fit, problem: Problem) -> Work[Outlook]:
    """For an aim that is not linear, that of the period's mean."""

    def stated(sampling: Sampling) -> Sampling:
        sampling = replace(sampling, delay=dict(problem.delays).get(sampling.interval, 0))
        noise = dict(problem.noises).get(sampling.interval)
        if noise is None:
            return sampling
        usual = defaults_for(fit.record)
        steps = sampling.interval / steps_per_step(usual.grid, problem.grid)
        level = usual.level * (steps if sampling.kind == "sum" else 1)
        return replace(sampling, noise=noise.absolute(level) ** 2)

    goal = replace(problem.goal, lead=None) if problem.aim in PERIOD_AIMS else problem.goal
    samplings = tuple(
        map(stated, samplings_of(fit.record, goal, problem.usable, problem.sample_kind))
    )
    work = partial(compare_samplings, fit, goal, problem.current, samplings)
    return remembered(fit, ("exact", goal, problem.current, samplings), work)


def _normal(plain: Promise, variances: Floats) -> Promise:
    """The promise of normal errors with these variances, in the same figures as the plain one."""
    rng, error = np.random.default_rng(0), float(variances.mean()) ** 0.5

    def normal(count: int) -> Floats:
        return np.asarray(special.ndtri((rng.permutation(count) + 0.5) / count))

    squares = np.quantile(variances, (np.arange(DRAWS) + 0.5) / DRAWS)
    squares *= error**2 / (squares.mean() or 1.0)
    return replace(
        plain,
        error=error,
        squares=squares,
        realised=squares**0.5 * np.exp(np.hypot(plain.spread, _DRIFT) * normal(DRAWS)),
        misses=error * normal(len(plain.truths)),
        replay=None,
        replay_weight=0.0,
    )


def _matched(exact: Outlook, squares: Floats, problem: Problem) -> Outlook:
    """The promised squared errors, dealt out to the fit's draws in the order of the exact ones.

    A trial then settles the same share of the doubt about either.
    """
    twins, ordered = twins_of(exact.variances), np.sort(exact.variances, axis=0)
    variances = np.empty(ordered.shape)
    for rate, own in enumerate(exact.variances.T):
        low, high = (np.searchsorted(ordered[:, rate], own, side) for side in ("left", "right"))
        dealt = np.quantile(squares[:, rate], (low + high) / (2 * len(twins)))
        variances[:, rate] = dealt * squares[:, rate].mean() / (dealt.mean() or 1.0)
    # Learning what a rate hides improves Multirate's own estimate, but never a plain one.
    ratio = np.zeros(variances.shape)
    if problem.estimator == "fit":
        np.divide(variances, exact.variances, out=ratio, where=exact.variances > 0)
    unlearned = ratio * exact.unlearned
    before = exact.unlearned.mean(axis=0)
    growth = unlearned.mean(axis=0) / np.where(before > 0, before, 1.0)
    return replace(exact, variances=variances, unlearned=unlearned, growth=growth)
