"""Score one plan, in simulated steps: on the fit's futures, on its pasts and on the fast values."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from math import ceil, log, log2

import numpy as np

from engine.arrays import Floats
from engine.errors import MultirateError
from engine.inference.posterior.fit import Fit
from engine.sampling.axis import whole_cycles
from engine.sampling.futures import Paths, futures_of, kept, pasts_of, remembered
from engine.sampling.goals import Goal
from engine.sampling.plans import Plan, Schedule, locked_spans
from engine.sampling.replay import Replay, Stretch, replayed, stretches_of
from engine.sampling.results import Promise
from engine.sampling.smoothing import Smoother, paired_cases
from engine.sampling.steadying import Departure, rungs_near, steadying
from engine.sampling.weighing import Belief, Correction, Errors, belief, promised
from engine.work import Progress, Work, portion

REACH = 20_000  # steps that are simulated and replayed, unless the question needs more
_LEAST_PERIODS = 3
_LEAST_INTERVALS = 4
_NOISY_PATHS = 8
_REPLAY_LUCK = 0.5  # the share of the variance of a replay's luck that reaches the promise


@dataclass(frozen=True, eq=False)
class Setting:
    futures: Paths
    stretches: list[Stretch]
    reach: int


@dataclass(frozen=True, eq=False)
class _Weighed:
    """`share` of the squared error comes from sampling, and not from measurement."""

    held: Belief
    future: Errors
    past: Errors | None
    share: float
    replay: Replay | None

    @property
    def departure(self) -> Departure:
        seen = (self.past or self.future).length
        seen = self.replay.last - self.replay.first + 1 if self.replay else seen
        size = self.held.centre - log(self.held.fitted)
        return Departure(size, _REPLAY_LUCK * self.held.chance / seen)


def setting(fit: Fit, horizon: float, least: float) -> Work[Setting]:
    """Futures of `least` steps or more that hold the horizon, and the stretches to replay.

    Lengths grow in big jumps, so that goals and plans share their paths.
    """
    reach = REACH * 2 ** max(0, ceil(log2(least / REACH)))
    stretches = kept(fit, ("stretches", reach), partial(stretches_of, fit, reach))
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
    found = yield from portion(_weighed(fit, goal, plan, horizon), 0, 0.8)
    held, future = found.held, found.future
    if not future.blocks.any() and not future.floor:
        truths = promised(plan, held, future, found.past, horizon).truths
        return Promise.certain(plan, 0.0, horizon, truths)
    if goal.span and found.replay and not plan.pooled and not _meets_a_season(fit, plan):
        move = yield from portion(_steadying(fit, goal, plan, horizon, found), 0.8, 1)
        held = replace(held, centre=held.centre + move)
    return replace(promised(plan, held, future, found.past, horizon), replay=found.replay)


def _weighed(
    fit: Fit, goal: Goal, plan: Plan, horizon: float, *, brief: bool = False
) -> Work[_Weighed]:
    """If `brief`, there is no replay where the past has it all."""
    found, ahead = yield from portion(_ahead(fit, goal, plan, horizon), 0, 0.6)
    pasts = yield from portion(pasts_of(fit, found.reach), 0.6, 0.9)
    floor = goal.least_square(plan.interval, pasts.axis.length)
    future, share = _simulated(plan, partial(errors_on, goal, ahead, floor))
    yield Progress(0.9, "Replaying the record")
    past = None
    if pasts.axis.length >= 2 * (plan.interval + (goal.ahead or 0)):
        copies = -(-_NOISY_PATHS // len(pasts.values)) if plan.noise or plan.relative_noise else 1
        past = errors_on(
            goal, replace(pasts, values=np.tile(pasts.values, (copies, 1))), floor, plan
        )
    replay, correction = None, Correction()
    if not (brief and len(pasts.values) < _NOISY_PATHS):
        replay, correction = _replay(goal, plan, found)
    if replay and past:
        # The past needs no correction where it was seen, though slow values leave it in doubt.
        seen = min(1.0, (replay.last - replay.first + 1) / pasts.axis.length)
        sharp = min(1.0, (plan.interval / replay.spacing - 1) / 4) if replay.spacing > 1.5 else 1.0
        doubt = 1 - seen * max(sharp, 0.0)
        correction = Correction((1 - seen) * correction.shift, doubt * correction.variance)
    cycle = max((*fit.record.seasons, *fit.record.grid.calendar_seasons(2**62)), default=0.0)
    return _Weighed(belief(future, past, correction, share, cycle), future, past, share, replay)


def _meets_a_season(fit: Fit, plan: Plan) -> bool:
    """Whether the plan is locked to a harmonic that the series has, unlike the rates around it."""
    grid, seasons = fit.record.grid, fit.record.seasons
    spans = locked_spans(plan.interval, grid, whole_cycles(grid, seasons)).values()
    turns = [span * line.frequency for span in spans for line in fit.lines]
    return not plan.rotating and any(abs(turn - round(turn)) < 1e-9 for turn in turns)


def _steadying(fit: Fit, goal: Goal, plan: Plan, horizon: float, own: _Weighed) -> Work[float]:
    """The rungs have no measurement error, and need no longer paths than the goal's period does."""

    def departure(rung: int) -> Work[Departure]:
        exact = Plan(rung, noise=0.0, pooled=False)
        return (yield from _weighed(fit, goal, exact, horizon, brief=True)).departure

    near = rungs_near(plan.interval, (goal.span or 0) * _LEAST_PERIODS / _LEAST_INTERVALS)
    rungs = []
    for index, rung in enumerate(near):
        work = remembered(fit, ("departure", goal, rung, horizon), partial(departure, rung))
        size, luck = yield from portion(work, index / len(near), (index + 1) / len(near))
        rungs.append(Departure(own.share * size, luck))
    return steadying(own.departure, rungs, list(near.values())) if near else 0.0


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
    yield Progress(0.8, "Weighing the samples")
    floor = goal.least_square(plan.interval, ahead.values.size)
    future, share = _simulated(plan, partial(_own_errors, fit, goal, ahead, floor))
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


def _simulated(plan: Plan, score: Callable[[Plan], Errors | None]) -> tuple[Errors, float]:
    """The errors on futures, and the share of their square that is not due to measurement."""
    errors = score(plan)
    if errors is None:
        raise MultirateError("No whole period has a sample at that interval.")
    if not (plan.noise or plan.relative_noise):
        return errors, 1.0
    exact = score(replace(plan, noise=0.0, relative_noise=0.0))
    return errors, float(np.exp(2 * min(0.0, (exact or errors).centre - errors.centre)))


def errors_on(goal: Goal, paths: Paths, floor: float, plan: Plan) -> Errors | None:
    schedule = Schedule.of(plan, paths.axis, paths.cycles, goal.span)
    samples = schedule.take(paths.values)
    if (noise := _noise(plan, paths, schedule)) is not None:
        samples += noise
    return Errors.of(goal.cases(paths.values, schedule, samples), goal.span or 0, floor)


def _own_errors(fit: Fit, goal: Goal, paths: Paths, floor: float, plan: Plan) -> Errors | None:
    """Goals share the draws, unless their periods shape the schedule."""

    def draws() -> Floats:
        make = partial(Smoother.of, paths.values, linear=bool(plan.pooled))
        smoother = kept(fit, ("smoother", paths.axis.length, plan.pooled), make)
        schedule = Schedule.of(plan, paths.axis, paths.cycles, goal.span)
        return smoother.draws(paths.values, schedule, _noise(plan, paths, schedule), goal.ahead)

    key = "draws", paths.axis.length, plan, goal.ahead, plan.pooled and goal.span
    cases = paired_cases(goal, paths.values, kept(fit, key, draws), paths.axis)
    return Errors.of(cases, goal.span or 0, floor)


def _noise(plan: Plan, paths: Paths, schedule: Schedule) -> Floats | None:
    if not (plan.noise or plan.relative_noise):
        return None
    sds = np.hypot(plan.noise or 0.0, plan.relative_noise * schedule.take(paths.values))
    return np.asarray(sds * np.random.default_rng(2).standard_normal(sds.shape))
