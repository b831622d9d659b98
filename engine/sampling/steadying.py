"""Take one interval's luck out of what the record says about it.

A few periods thinned at one interval give few independent errors, so a slower rate can look better
by chance. The fit's futures have the right shape across intervals, cycles included. How far the
record departs from them changes slowly with the interval, and so is pooled along a fixed ladder.
"""

from collections.abc import Sequence
from math import ceil, floor, log2
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats

_REACH = 3  # doublings of the interval over which a rung's weight falls to nothing
_RUNG_SD, _OWN_SD = 0.1, 0.05  # of a real departure about the pooled one
# In standard deviations of luck. More is a cycle that the fit lacks. Luck's tail is longer below.
_ABOVE, _BELOW = 3.0, 4.5


class Departure(NamedTuple):
    """The log of the promised error over that on the futures, and the variance of its luck."""

    size: float
    luck: float


def rungs_near(interval: float, longest: float) -> dict[int, float]:
    """The intervals 2, 3, 5, 9, 17, … that bear on this one, with their weights."""
    if interval <= 1:
        return {}
    place = max(log2(interval - 1), 0)
    powers = range(max(0, floor(place) + 1 - _REACH), ceil(place) + _REACH)
    return {2**n + 1: 1 - abs(n - place) / _REACH for n in powers if 2**n + 1 <= longest}


def steadying(own: Departure, rungs: Sequence[Departure], weights: Sequence[float]) -> float:
    """What to add to the log of the promised error."""
    sizes, lucks = np.transpose(rungs)
    pooled = np.average(sizes, weights=weights / (lucks + _RUNG_SD**2))
    return -float(luck_in(own.size - pooled, own.luck))


def luck_in(excess: ArrayLike, luck: ArrayLike) -> Floats:
    """The part of a log error's excess over the pooled one that is due to luck of that variance."""
    excess, luck = np.asarray(excess), np.asarray(luck)
    beyond = excess**2 - np.where(excess > 0, _ABOVE, _BELOW) ** 2 * luck
    return np.asarray(excess * luck / (_OWN_SD**2 + beyond.clip(min=0) + luck))
