"""A plan's error: simulated on the fit's paths, and corrected by replay on the record."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from math import ceil, log2
from typing import Literal

import numpy as np

from engine.arrays import Floats
from engine.errors import MultirateError
from engine.inference.posterior.fit import Fit
from engine.records.clocks import SECONDS
from engine.records.record import Record
from engine.sampling.axis import whole_cycles
from engine.sampling.futures import Futures, futures_of, remembered, steps_per_base_step, underlying
from engine.sampling.goals import Forecast, Goal
from engine.sampling.goals.goal import Cases
from engine.sampling.plans import Plan, Schedule, is_pooled
from engine.sampling.replay import Stretch, replayed, stretches_of
from engine.sampling.results import Promise, Promises
from engine.sampling.smoothing import Smoother
from engine.sampling.weighing import Correction, correction, promised
from engine.work import Progress, Work, portion

Estimator = Literal["plain", "fit"]

_USUAL_YEARS = 5
_REACH = 20_000  # steps that are simulated and replayed, unless the question needs more
_LEAST_INTERVALS = 4


def promises_work(
    fit: Fit,
    goal: Goal,
    plans: Iterable[Plan | float],
    *,
    estimator: Estimator = "plain",
    horizon: float | None = None,
    indicators: bool = True,
) -> Work[Promises]:
    """A bare number is a plan with that interval. Results are kept, so asking again is instant.

    With `indicators` off, Multirate's own estimate does without those of the fit.
    """
    if estimator not in ("plain", "fit"):
        raise MultirateError(f"The estimator is “plain” or “fit”; “{estimator}” is neither.")
    horizon = usual_horizon(fit.record) if horizon is None else horizon
    if not 0 < horizon < np.inf:
        raise MultirateError(f"The horizon is a number of base steps above zero; {horizon} is not.")
    asked = [plan if isinstance(plan, Plan) else Plan(plan) for plan in plans]
    ratio = steps_per_base_step(fit.record)
    settled = [settle(plan, fit.record, ratio) for plan in asked]
    if (goal.stretched(ratio).span or 1) < 1:
        raise MultirateError("A period lasts at least one base step.")
    used = yield from portion(underlying(fit, indicators=indicators and estimator == "fit"), 0, 0.3)
    each = []
    for index, (plan, own) in enumerate(zip(asked, settled, strict=True)):
        target = goal.stretched(ratio)
        if isinstance(target, Forecast):
            target = Forecast(target.lead + own.delay)
        key = target, replace(own, delay=0.0), estimator, horizon * ratio
        work = remembered(used, key, partial(_promise, used, *key))
        ends = 0.3 + 0.7 * np.array([index, index + 1]) / len(asked)
        each.append(_in_base_steps((yield from portion(work, *ends)), plan, goal, fit, used))
    return Promises(tuple(each))


def usual_horizon(record: Record) -> float:
    """As long again as the record, but no more than five years if its step is under a month."""
    span = record.length - min(int(source.times[0]) for source in record.active)
    if record.grid.dated and record.grid.seconds <= SECONDS["month"]:
        return min(span, _USUAL_YEARS * SECONDS["year"] / record.grid.seconds)
    return span


def settle(plan: Plan, record: Record, ratio: float) -> Plan:
    """The plan in simulated steps, with its blanks filled in and its noise for a mean per step."""
    if plan.interval * ratio < 1 - 1e-9:
        raise MultirateError(
            f"A sample every {record.grid.duration(plan.interval)} is faster than the steps of "
            "this record. Choose a finer base step."
        )
    latest = max(record.active, key=lambda source: source.times[-1])
    pooled = is_pooled(record) if plan.pooled is None else plan.pooled
    noise, covered = plan.noise, (plan.split or plan.interval) if pooled else 1
    if noise is None:
        noise, covered = latest.noise, float(latest.widths[-1])
    shared = ((plan.split or plan.interval) / plan.interval) ** 0.5
    noise *= shared / (covered if latest.kind == "sum" else 1)
    interval = max(1.0, plan.interval * ratio)
    return Plan(
        interval,
        plan.rotating,
        noise,
        plan.relative_noise * shared,
        None,
        plan.delay * ratio,
        pooled,
    )


def _in_base_steps(promise: Promise, plan: Plan, goal: Goal, fit: Fit, used: Fit) -> Promise:
    factor, ratio, replay = goal.factor, steps_per_base_step(fit.record), promise.replay
    if replay:
        stamps = used.record.grid.stamps([replay.first, replay.last])
        first, last = np.rint(fit.record.grid.steps_of(stamps)).astype(int).tolist()
        replay = replace(
            replay,
            interval=replay.interval / ratio,
            period=replay.period and replay.period / ratio,
            spacing=replay.spacing / ratio,
            first=first,
            last=last,
        )
    promise = replace(promise, plan=plan, horizon=promise.horizon / ratio, replay=replay)
    return promise.scaled(factor)


def setting(fit: Fit, horizon: float, least: float = 1) -> Work[tuple[Futures, list[Stretch]]]:
    """Paths of `least` steps or more that hold the horizon, and the stretches to replay.

    Lengths grow in big jumps, so that goals and plans share their paths.
    """
    record = fit.record
    reach = _REACH * 2 ** max(0, ceil(log2(least / _REACH)))
    cycles = whole_cycles(record.grid, record.seasons)
    stretches = stretches_of(record, fit.seasons, cycles, reach)
    ends = [stretch.reach + 1 - record.length for stretch in stretches]
    length = max([ceil(min(1.2 * horizon, reach)), *ends])
    length *= 2 ** max(0, ceil(log2(least / length)))
    return (yield from futures_of(fit, length)), stretches


def _promise(
    fit: Fit, goal: Goal, plan: Plan, estimator: Estimator, horizon: float
) -> Work[Promise]:
    span = goal.span or 0
    least = max(2 * span, _LEAST_INTERVALS * (plan.interval + (goal.ahead or 0)), 16)
    futures, stretches = yield from setting(fit, horizon, least)
    yield Progress(0.3, "Comparing sampling rates")
    ahead = futures.first(ceil(max(horizon + span, least)))
    if span:
        edges = ahead.axis.periods(span)
        ahead = ahead.first(
            int(edges[: max(1, round(horizon / span)) + 1][-1]) or ahead.axis.length
        )
        ahead = (
            ahead if estimator == "plain" else futures.first(max(ahead.axis.length, ceil(least)))
        )
    if estimator == "plain" and span and plan.interval > span * (1 + 1e-6):
        return Promise.certain(
            plan, np.inf, horizon, goal.figures(ahead.values, ahead.axis)[0][:, 0]
        )
    schedule = Schedule.of(plan, ahead.axis, ahead.cycles, goal.span)
    exact, noisy = _simulated(goal, plan, estimator, ahead, schedule)
    yield Progress(0.6, "Replaying the record")
    found = yield from remembered(
        fit,
        (goal, plan.interval, plan.rotating, plan.pooled, futures.axis.length),
        partial(_corrected, goal, plan, futures, stretches),
    )
    floor = goal.least_square(plan.interval, ahead.values.size)
    promise = promised(plan, exact, noisy, found, floor, horizon)
    return promise if estimator == "plain" else replace(promise, replay=None)


def _simulated(
    goal: Goal, plan: Plan, estimator: Estimator, futures: Futures, schedule: Schedule
) -> tuple[Cases, Cases | None]:
    """The cases from exact samples, and from noisy ones if the plan has noise."""
    values, samples = futures.values, schedule.take(futures.values)
    noise: Floats | None = None
    if plan.noise or plan.relative_noise:
        sds = np.hypot(plan.noise or 0.0, plan.relative_noise * samples)
        noise = sds * np.random.default_rng(2).standard_normal(samples.shape)
    if estimator == "plain" or (noise is None and plan.interval == 1 and not goal.ahead):
        exact = goal.cases(values, schedule, samples)
        return exact, None if noise is None else goal.cases(values, schedule, samples + noise)
    smoother = Smoother.of(values, linear=schedule.pooled)
    exact = smoother.cases(goal, values, schedule, None)
    return exact, None if noise is None else smoother.cases(goal, values, schedule, noise)


def _corrected(
    goal: Goal, plan: Plan, futures: Futures, stretches: list[Stretch]
) -> Work[Correction]:
    replays = []
    for stretch in stretches:
        yield Progress(0.7, "Replaying the record")
        if found := replayed(stretch, futures, goal, plan):
            replays.append(found)
    return correction(replays)
