"""How much sampling a better estimate saves."""

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats


def matching_intervals(intervals: ArrayLike, errors: ArrayLike, better: ArrayLike) -> Floats:
    """For each interval, the one at which the `better` errors have risen to its own error.

    The share of samples saved is 1 - interval / that. It is interpolated on log scales, and never
    passes the slowest of the intervals, since no other rate has been scored.
    """
    steps, errors, better = (np.asarray(part, float) for part in (intervals, errors, better))
    order = np.argsort(steps)
    order = order[(better[order] > 0) & np.isfinite(better[order])]
    usable = (errors > 0) & np.isfinite(errors)
    matched = steps.copy()
    if len(order):
        curve = np.log(np.maximum.accumulate(better[order]))
        logs = np.interp(np.log(errors[usable]), curve, np.log(steps[order]), left=-np.inf)
        matched[usable] = np.maximum(np.exp(logs), steps[usable])
    return matched
