"""Schedules as people keep them: usual intervals, locked hours and weekdays, and dates."""

from dataclasses import dataclass
from math import ceil, log

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import MultirateError
from engine.inference.posterior.fit import Fit
from engine.records.clocks import month_starts, months_of
from engine.records.record import Grid, Record
from engine.records.zones import DAY, instants_of, wall_clock
from engine.sampling.axis import whole_cycles, whole_units
from engine.sampling.futures import steps_per_base_step, underlying
from engine.sampling.plans import Plan, checked_length, locked_spans, rotation
from engine.sampling.promises import settle, usual_horizon
from engine.sampling.scoring import setting
from engine.work import Work

USUAL = (
    "1 second", "5 seconds", "15 seconds", "30 seconds", "1 minute", "5 minutes", "15 minutes",
    "30 minutes", "1 hour", "3 hours", "6 hours", "12 hours", "1 day", "2 days", "1 week",
    "2 weeks", "1 month", "3 months", "6 months", "1 year", "2 years", "5 years", "10 years",
)  # fmt: skip
_MULTIPLES = (1 / 12, 1 / 6, 1 / 4, 1 / 3, 1 / 2, 1, 2, 3, 4, 6, 12)
_MOST_DATES = 100_000


def usual_intervals(
    record: Record, present: float, faster: int = 1, slower: int = 3
) -> dict[str, float]:
    """The present interval and its usual neighbours, by name and in base steps, fastest first.

    What the record's steps cannot hold on one side is made up on the other.
    """
    grid, ratio = record.grid, steps_per_base_step(record)
    present = checked_length(present, "sampling interval")
    if grid.dated:
        lengths = {name: grid.parse_duration(name) for name in USUAL}
    else:
        lengths = {grid.duration(present * times): present * times for times in _MULTIPLES}
    held = {
        name: steps
        for name, steps in lengths.items()
        if steps * ratio > 20 or abs(steps * ratio / max(1, round(steps * ratio)) - 1) < 1e-6
    }
    # Readings on the 14th and 28th are fortnightly, whatever their median gap.
    near = [item for item in held.items() if abs(log(item[1] / present)) < 0.1]
    own = near[0] if near else (grid.duration(present), present)
    below = [item for item in held.items() if item[1] < own[1] / 1.2][::-1][:faster][::-1]
    above = [item for item in held.items() if own[1] * 1.2 < item[1] <= record.length / 2]
    return dict([*below, own, *above[: slower + faster - len(below)]])


@dataclass(frozen=True, eq=False)
class Lock:
    """Samples that always fall on the same parts of a `cycle` of so many base steps.

    `biases` are the lasting errors of a mean, in data units, for first samples at `starts` (base
    steps). `risk` is their root mean square, with the doubt about a pattern that was never seen.
    """

    cycle: float
    starts: Floats
    biases: Floats
    risk: float
    level: float  # the series' mean


def lock_work(fit: Fit, plan: Plan | float) -> Work[Lock | None]:
    """The longest cycle that the plan is locked to, if any. Totals miss nothing, so never are."""
    ratio = steps_per_base_step(fit.record)
    own = settle(plan if isinstance(plan, Plan) else Plan(plan), fit.record, ratio)
    used = yield from underlying(fit, indicators=False)
    record = used.record
    spans = locked_spans(own.interval, record.grid, whole_cycles(record.grid, record.seasons))
    if own.pooled or own.rotating or not spans:
        return None
    cycle, span = list(spans.items())[-1]
    futures = (yield from setting(used, usual_horizon(fit.record) * ratio, 8 * span)).futures
    values = futures.values[:, : futures.axis.length // (2 * span) * 2 * span]
    halves = values.reshape(len(values), 2, -1, span).mean(axis=2)
    halves -= halves.mean(axis=2, keepdims=True)
    # Chance differs between the two halves of a path, so their product holds only what lasts.
    squares = np.mean(halves[:, 0] * halves[:, 1], axis=1)
    risk = max(0.0, float(np.minimum(squares, np.quantile(squares, 0.97)).mean())) ** 0.5
    starts = fit.record.grid.steps_of(record.grid.stamps(record.length + np.arange(span)))
    biases, level = np.median(halves.mean(axis=1), axis=0), np.median(values.mean(axis=1))
    return Lock(cycle / ratio, starts, biases, risk, float(level))


def schedule_stamps(
    record: Record, plan: Plan | float, horizon: float, start: float | None = None
) -> Floats:
    """When to sample for `horizon` base steps from step `start`, as stamps of the record's grid.

    By default the schedule carries on from the last value. A total is dated by its last step.
    """
    ratio = steps_per_base_step(record)
    own = settle(plan if isinstance(plan, Plan) else Plan(plan), record, ratio)
    count = checked_length(horizon, "horizon") * ratio / own.interval
    if count > _MOST_DATES:
        raise MultirateError(f"A schedule holds at most {_MOST_DATES:,} dates. Shorten it.")
    fine = record.regrid("1 day") if ratio > 1 else record
    first, turns = fine.length - 1, np.arange(1, int(count + 0.01) + 1)
    if start is not None:
        first = round(float(fine.grid.steps_of(record.grid.stamps([start]))[0]))
        turns = np.arange(ceil(count - 0.01))
    # Totals meet at the start of the step after their last.
    steps = _repeated(fine.grid, first + bool(own.pooled), own.interval, turns) - bool(own.pooled)
    if own.rotating and not own.pooled:
        steps += rotation(own, fine.grid, whole_cycles(fine.grid, fine.seasons), len(steps))
    return fine.grid.stamps(steps)


def _repeated(grid: Grid, first: int, interval: float, turns: Ints) -> Ints:
    """The steps so many intervals on, at the same day of the month and time of day."""
    months, days = (whole_units(grid, interval, unit) for unit in ("month", "day"))
    if grid.clock not in ("second", "day") or not (months or days):
        return first + np.floor(interval * turns + 1e-6).astype(np.int64)
    wall = wall_clock(grid.stamps([first]), grid.zone)
    walls = wall + DAY * days * turns
    if months:
        day, time = np.divmod(wall - month_starts(months_of(wall)), DAY)
        starts, ends = (month_starts(months_of(wall) + months * turns + n) for n in (0, 1))
        walls = np.minimum(starts + DAY * day, ends - DAY) + time
    return np.rint(grid.steps_of(instants_of(walls, grid.zone))).astype(np.int64)
