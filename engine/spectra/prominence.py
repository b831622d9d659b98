"""The peaks of a curve that stand clear of its valleys.

scipy.signal finds the same ones, but importing it takes longer than a whole short analysis.
"""

import numpy as np

from engine.arrays import Floats, Ints, compiled


@compiled
def prominent_peaks(curve: Floats, prominence: float) -> tuple[Ints, Floats, Floats]:
    """Each point from which the curve falls by `prominence` both ways before it passes that point.

    Also the places, between points, at which it has fallen so far. A flat top counts at its middle.
    """
    size, count = len(curve), 0
    tops, lefts, rights = np.empty(size // 2, np.int64), np.empty(size // 2), np.empty(size // 2)
    for first in range(1, size - 1):
        if curve[first - 1] < curve[first]:
            last = first
            while last + 1 < size and curve[last + 1] == curve[first]:
                last += 1
            right = _fallen(curve, last, 1, prominence)
            left = _fallen(curve, first, -1, prominence) if right >= 0 else -1.0
            if left >= 0:
                tops[count], lefts[count], rights[count] = (first + last) // 2, left, right
                count += 1
    return tops[:count], lefts[:count], rights[:count]


@compiled
def _fallen(curve: Floats, top: int, way: int, drop: float) -> float:
    """Where the curve has fallen by `drop`, going that way; -1 if it ends or passes `top` first."""
    floor, at = curve[top] - drop, top + way
    while 0 <= at < len(curve) and curve[at] <= curve[top]:
        if curve[at] <= floor:
            return float(at - way * (floor - curve[at]) / (curve[at - way] - curve[at]))
        at += way
    return -1.0
