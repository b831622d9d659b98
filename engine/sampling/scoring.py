"""Score one plan, in simulated steps: on the fit's futures, on its pasts and on the fast values."""

from dataclasses import dataclass, replace
from functools import partial
from math import ceil, log2

import numpy as np

from engine.arrays import Floats
from engine.errors import MultirateError
from engine.inference.posterior.fit import Fit
from engine.sampling.futures import Paths, futures_of, pasts_of, remembered
from engine.sampling.goals import Goal
from engine.sampling.plans import Plan, Schedule, locked_spans
from engine.sampling.replay import Replay, Stretch, replayed, stretches_of
from engine.sampling.results import Promise
from engine.sampling.smoothing import Smoother
from engine.sampling.weighing import Correction, Errors, belief, promised
from engine.work import Progress, Work, portion

REACH = 20_000  # steps that are simulated and replayed, unless the question needs more
_LEAST_PERIODS = 3
_LEAST_INTERVALS = 4
_NOISY_PATHS = 8
_LUCK = 0.4  # in the log of an error


@dataclass(frozen=True, eq=False)
class Setting:
    futures: Paths
    stretches: list[Stretch]
    reach: int


def setting(fit: Fit, horizon: float, least: float) -> Work[Setting]:
    """Futures of `least` steps or more that hold the horizon, and the stretches to replay.

    Lengths grow in big jumps, so that goals and plans share their paths.
    """
    reach = REACH * 2 ** max(0, ceil(log2(least / REACH)))
    stretches = stretches_of(fit, reach)
    ends = [stretch.reach + 1 - fit.record.length for stretch in stretches]
    length = max([ceil(min(1.2 * horizon, reach)), *ends])
    length *= 2 ** max(0, ceil(log2(least / length)))
    return Setting((yield from futures_of(fit, length)), stretches, reach)


def plain_promise(fit: Fit, goal: Goal, plan: Plan, horizon: float) -> Work[Promise]:
    return remembered(fit, (goal, plan, horizon), partial(_plain, fit, goal, plan, horizon))


def own_promise(fit: Fit, bare: Fit, goal: Goal, plan: Plan, horizon: float) -> Work[Promise]:
    """`bare` is the fit without its indicators."""
    key = "own", goal, plan, horizon
    return remembered(fit, key, partial(_own, fit, bare, goal, plan, horizon))


def _ahead(fit: Fit, goal: Goal, plan: Plan, horizon: float) -> Work[tuple[Setting, Paths]]:
    span = goal.span or 0
    least = max(_LEAST_PERIODS * span, _LEAST_INTERVALS * (plan.interval + (goal.ahead or 0)), 16)
    found = yield from setting(fit, horizon, least)
    return found, found.futures.first(ceil(max(horizon + span / 2, 4.8 * span, least)))


def _plain(fit: Fit, goal: Goal, plan: Plan, horizon: float) -> Work[Promise]:
    if goal.span and plan.interval > goal.span * (1 + 1e-6):
        return Promise.certain(plan, np.inf, horizon, np.full(1, np.nan))
    found, ahead = yield from portion(_ahead(fit, goal, plan, horizon), 0, 0.5)
    pasts = yield from portion(pasts_of(fit, found.reach), 0.5, 0.8)
    floor = goal.least_square(plan.interval, pasts.axis.length)
    future, share = _simulated(goal, plan, ahead, floor)
    if not future.blocks.any() and not floor:
        return Promise.certain(plan, 0.0, horizon, future.truths.ravel()[:: len(future.truths)])
    yield Progress(0.9, "Replaying the record")
    past = None
    if pasts.axis.length >= 2 * (plan.interval + (goal.ahead or 0)):
        copies = -(-_NOISY_PATHS // len(pasts.values)) if plan.noise or plan.relative_noise else 1
        past = _errors(goal, plan, replace(pasts, values=np.tile(pasts.values, (copies, 1))), floor)
    if past and goal.span and share == 1 and len(pasts.values) < _NOISY_PATHS:
        past = _steadied(past, goal, plan, pasts)
    replay, correction = _replay(goal, plan, found)
    if replay and past:
        # The past needs no correction where it was seen, though slow values leave it in doubt.
        seen = min(1.0, (replay.last - replay.first + 1) / pasts.axis.length)
        sharp = min(1.0, (plan.interval / replay.spacing - 1) / 4) if replay.spacing > 1.5 else 1.0
        doubt = 1 - seen * max(sharp, 0.0)
        correction = Correction((1 - seen) * correction.shift, doubt * correction.variance)
    cycle = max((*fit.record.seasons, *fit.record.grid.calendar_seasons(2**62)), default=0.0)
    held = belief(future, past, correction, share, cycle)
    return replace(promised(plan, held, future, past, horizon), replay=replay)


def _steadied(past: Errors, goal: Goal, plan: Plan, pasts: Paths) -> Errors:
    """Each interval has its own luck on one record, which the intervals on either side average out.

    A difference too large for luck is a cycle that one of them is nearly locked to.
    """
    step = round(plan.interval / 8)
    sides = [plan.interval - step, plan.interval + step]
    locked = any(locked_spans(k, pasts.axis.grid, pasts.cycles) for k in (plan.interval, *sides))
    if locked or plan.pooled or not step or sides[1] > (goal.span or 0):
        return past
    others = [_errors(goal, replace(plan, interval=k), pasts, past.floor) for k in sides]
    gap = np.mean([(other or past).centre for other in others]) - past.centre
    factor = float(np.exp(2 / 3 * gap / (1 + (gap / _LUCK) ** 4)))
    return replace(past, misses=factor * past.misses, blocks=factor**2 * past.blocks)


def _replay(goal: Goal, plan: Plan, found: Setting) -> tuple[Replay | None, Correction]:
    """On the fastest stretch that the plan fits."""
    for stretch in found.stretches:
        if result := replayed(stretch, found.futures, goal, plan):
            replay, squares = result
            floor = goal.least_square(plan.interval, replay.last - replay.first + 1)
            return replay, Correction.of(replay.error, squares, floor)
    return None, Correction()


def _own(fit: Fit, bare: Fit, goal: Goal, plan: Plan, horizon: float) -> Work[Promise]:
    """The futures' error, corrected as that of the plain estimate is by the record."""
    exact = not (plan.noise or plan.relative_noise)
    if plan.interval == 1 and exact and not goal.ahead:
        return (yield from plain_promise(bare, goal, plan, horizon))
    ahead = (yield from portion(_ahead(fit, goal, plan, horizon), 0, 0.3))[1]
    # The own estimate knows the patterns that a locked plan misses, so they correct nothing.
    guide = replace(plan, interval=max(2, plan.interval), noise=0.0, relative_noise=0.0)
    guide = replace(guide, interval=min(guide.interval, goal.span or np.inf))
    if locked_spans(guide.interval, ahead.axis.grid, ahead.cycles) and not guide.pooled:
        guide = replace(guide, rotating=True)
    plain = yield from portion(plain_promise(bare, goal, guide, horizon), 0.3, 0.8)
    if not plain.error and exact and guide.interval == plan.interval:
        return replace(plain, plan=plan)
    smoother = yield from remembered(
        fit,
        ("smoother", ahead.axis.length, plan.pooled),
        partial(Smoother.work, ahead.values, linear=bool(plan.pooled)),
    )
    floor = goal.least_square(plan.interval, ahead.values.size)
    future, share = _simulated(goal, plan, ahead, floor, smoother)
    held = belief(future, None, Correction(), share)
    if 0 < plain.error < np.inf:
        logs = np.log(plain.squares) / 2
        held = replace(
            held,
            centre=held.centre + share * np.log(plain.error / plain.fitted),
            deviations=share * (logs - np.median(logs)),
        )
    # A posterior mean is no worse than the plain estimate, though kriging only approximates it.
    most = (yield from plain_promise(bare, goal, plan, horizon)).error
    held = replace(held, centre=min(held.centre, np.log(most))) if most else held
    return promised(plan, held, future, None, horizon)


def _simulated(
    goal: Goal, plan: Plan, paths: Paths, floor: float, smoother: Smoother | None = None
) -> tuple[Errors, float]:
    """The errors on futures, and the share of their square that is not due to measurement."""
    errors = _errors(goal, plan, paths, floor, smoother)
    if errors is None:
        raise MultirateError("No whole period has a sample at that interval.")
    if not (plan.noise or plan.relative_noise):
        return errors, 1.0
    exact = _errors(goal, replace(plan, noise=0.0, relative_noise=0.0), paths, floor, smoother)
    return errors, float(np.exp(2 * min(0.0, (exact or errors).centre - errors.centre)))


def _errors(
    goal: Goal, plan: Plan, paths: Paths, floor: float, smoother: Smoother | None = None
) -> Errors | None:
    schedule = Schedule.of(plan, paths.axis, paths.cycles, goal.span)
    noise: Floats | None = None
    if plan.noise or plan.relative_noise:
        sds = np.hypot(plan.noise or 0.0, plan.relative_noise * schedule.take(paths.values))
        noise = sds * np.random.default_rng(2).standard_normal(sds.shape)
    if smoother:
        cases = smoother.cases(goal, paths.values, schedule, noise)
    else:
        samples = schedule.take(paths.values)
        cases = goal.cases(paths.values, schedule, samples if noise is None else samples + noise)
    return Errors.of(cases, goal.span or 0, floor)
