"""Known filters: rolling means by name, or weights as typed."""

import re
from dataclasses import replace

import numpy as np

from engine.records.errors import RecordError
from engine.records.source import Source

MAX_WEIGHTS = 100_000


def rolling_mean(source: Source, steps: float, *, centred: bool, own: int = 1) -> Source:
    """The source as means over so many base steps. `own` is the width of a value's own period.

    A centred mean that cannot lie evenly round that period has half weights at both ends, like
    the usual 2 × 12 mean of monthly values.
    """
    count = round(steps)
    if abs(steps - count) > 1e-6 or not 1 <= count <= MAX_WEIGHTS:
        raise RecordError(
            f"A rolling mean covers a whole number of base steps, up to {MAX_WEIGHTS:,}."
        )
    weights = np.full(count, 1 / count)
    if centred and (count - own) % 2:
        weights = np.convolve(weights, [0.5, 0.5])
    ahead = (len(weights) - own) // 2 if centred else 0
    return replace(source, kind="filter", filter=tuple(weights.tolist()), ahead=ahead)


def typed_filter(source: Source, text: str, *, centred: bool, own: int = 1) -> Source:
    """The source under weights such as "1/4, 1/2, 1/4", oldest step first."""
    words = [word for word in re.split(r"[,;\s]+", text.replace("−", "-")) if word]
    try:
        fractions = [word.partition("/") for word in words]
        weights = tuple(float(top) / float(bottom or 1) for top, _, bottom in fractions)
    except ValueError, ZeroDivisionError:
        raise RecordError(f"“{text}” is not a list of weights, such as 1/4, 1/2, 1/4.") from None
    if len(weights) > MAX_WEIGHTS:
        raise RecordError(f"A filter has at most {MAX_WEIGHTS:,} weights.")
    if centred and (len(weights) - own) % 2:
        wanted = "an odd" if own % 2 else "an even"
        raise RecordError(f"A centred filter needs {wanted} number of weights here.")
    ahead = (len(weights) - own) // 2 if centred else 0
    return replace(source, kind="filter", filter=weights, ahead=ahead)


def is_centred(source: Source) -> bool:
    return source.ahead > 0


def rolling_steps(source: Source) -> int | None:
    """The length of the rolling mean that the filter is, if it is one."""
    weights = np.array(source.filter)
    if not len(weights) or not np.isclose(weights.sum(), 1):
        return None
    if np.allclose(weights, weights[0]):
        return len(weights)
    halved = len(weights) > 2 and np.allclose(weights[1:-1], 2 * weights[0])
    return len(weights) - 1 if halved and np.isclose(weights[0], weights[-1]) else None
