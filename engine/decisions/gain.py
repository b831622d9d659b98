"""Posterior draws of the fall in forecast error from sampling at every step."""

from collections.abc import Sequence
from dataclasses import replace
from math import log

from engine.arrays import Floats
from engine.decisions.goal import Goal, Sampling, ValueKind
from engine.decisions.variance import error_variances
from engine.inference.posterior.fit import Fit
from engine.records.record import Record
from engine.work import finish


def samplings_of(
    record: Record, goal: Goal, intervals: Sequence[int], kind: ValueKind
) -> tuple[Sampling, ...]:
    """Future samples at each interval, as noisy as the source whose rate is nearest to it."""

    def like_nearest(exact: Sampling) -> Sampling:
        source = min(reversed(record.active), key=lambda s: abs(log(s.interval / exact.interval)))
        # Nobody counts it an error that a value which they have measured is rounded.
        rounding = 0 if goal.is_read_off(exact) else source.resolution**2 / 12
        return replace(exact, noise=source.noise**2 + rounding)

    return tuple(like_nearest(Sampling(interval, kind)) for interval in intervals)


def forecast_gain(fit: Fit, step: int, kind: ValueKind, lead: int = 1) -> Floats:
    """Draws of V_slow - V_fast, in squared data units.

    V is the error variance of the best forecast, `lead` steps ahead, of a reading, total or mean
    that is due every `step` steps. Slow sampling sees only the due values, fast sees every step.
    """
    goal = Goal(step, kind, lead)
    samplings = samplings_of(fit.record, goal, (step, 1), kind)
    errors = finish(error_variances(fit.log_spectrum_draws, goal, samplings, fit.seasons))
    slow, fast = errors.known.T
    gain: Floats = slow - fast
    return gain
