"""Values so wild that a fit to them would describe nothing else."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.inference.model.rows import Rows

MOST_WILD = 3  # and at most one value in 20
DOMINANCE = 100.0  # each has this many times the squared deviation of all the others together


def wild_rows(rows: Rows) -> Ints:
    """Few or none. A positive series that is merely skewed has none, as its logs show."""
    most = min(MOST_WILD, len(rows) // 20)
    per_step = rows.values / np.where(np.abs(rows.masses) > 1e-9, rows.masses, 1)
    wild = _dominant(per_step, most, DOMINANCE)
    if len(wild) and per_step.min() > 0:
        return np.intersect1d(wild, _dominant(np.log(per_step), most, 1.0))
    return wild


def _dominant(values: Floats, most: int, factor: float) -> Ints:
    away = np.abs(values - np.median(values[:: len(values) // 1000 + 1]))
    away /= away.max() or 1
    if factor * (away @ away - most) > 1:
        return np.empty(0, dtype=np.int64)
    squares = away**2
    found: list[int] = []
    count = 0
    for _ in range(most):
        found.append(int(squares.argmax()))
        largest, squares[found[-1]] = float(squares[found[-1]]), 0
        if 0 < factor * squares.sum() < largest:
            count = len(found)
    return np.sort(np.array(found[:count], dtype=np.int64))
