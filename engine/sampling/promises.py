"""What plans promise for a goal, asked and answered in the record's base steps."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

import numpy as np

from engine.errors import MultirateError
from engine.inference.posterior.fit import Fit
from engine.records.clocks import SECONDS
from engine.records.record import Record
from engine.sampling.futures import informed, steps_per_base_step, underlying
from engine.sampling.goals import Forecast, Goal
from engine.sampling.plans import Plan, is_pooled
from engine.sampling.results import Promise, Promises
from engine.sampling.scoring import own_promise, plain_promise
from engine.work import Work, portion

Estimator = Literal["plain", "fit"]

_USUAL_YEARS = 5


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
    used = plain = yield from portion(underlying(fit, indicators=False), 0, 0.2)
    # An indicator tells of the steps up to the present, and is not known ahead.
    if indicators and estimator == "fit" and fit.causes.indicators and not goal.ahead:
        used = yield from portion(informed(fit), 0.2, 0.3)
    each = []
    for index, (plan, own) in enumerate(zip(asked, settled, strict=True)):
        target = goal.unscaled.stretched(ratio)
        if isinstance(target, Forecast):
            target = Forecast(target.lead + own.delay)
        key = target, replace(own, delay=0.0), horizon * ratio
        work = (
            plain_promise(plain, *key) if estimator == "plain" else own_promise(used, plain, *key)
        )
        ends = 0.3 + 0.7 * np.array([index, index + 1]) / len(asked)
        each.append(_in_base_steps((yield from portion(work, *ends)), plan, goal, fit, used))
    return Promises(tuple(each))


def usual_horizon(record: Record) -> float:
    """As long again as the record, but no more than five years for steps of up to a month."""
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
