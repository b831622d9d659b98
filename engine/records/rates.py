"""Find where the sampling rate changes. An outage is a gap within a rate, not a rate."""

from itertools import pairwise

import numpy as np

from engine.arrays import Floats, Ints

_SAME = 1.2  # rates closer than this ratio are one; months differ by up to 1.11
_STRETCH = 12  # the fewest values that make an uneven stretch a rate of its own

Indexer = slice | Ints


def split_by_rate(times: Floats | Ints, *, leading: bool = False) -> list[Indexer]:
    """The rows at each rate, in order of first appearance. Times increase.

    A value belongs with the gap before it, or, if stamps are `leading`, with the gap after it.
    """
    gaps = np.diff(times)
    if len(gaps) < 3 or gaps.max() < _SAME * gaps.min():
        return [slice(None)]
    edges, rates = _stretches(gaps[::-1] if leading else gaps)
    edges[1:] += 1
    if leading:
        edges, rates = len(times) - edges[::-1], rates[::-1]
    groups = similar(rates)
    sample = gaps[:: max(1, len(gaps) // 2000)]
    if groups.max() >= 3 and len(np.unique(np.round(np.log(sample), 3))) > len(sample) / 8:
        return [slice(None)]  # the spacing drifts, as down a core, and keeps to no rates
    parts: list[Indexer] = []
    for group in dict.fromkeys(groups.tolist()):
        (members,) = np.nonzero(groups == group)
        if members[-1] - members[0] == len(members) - 1:
            parts.append(slice(int(edges[members[0]]), int(edges[members[-1] + 1])))
        else:
            parts.append(np.flatnonzero(np.repeat(groups == group, np.diff(edges))))
    return parts


def similar(sizes: Floats | Ints) -> Ints:
    """A group number for each size, shared by sizes that are nearly equal."""
    firsts: list[float] = []
    distinct = np.unique(sizes)
    at = 0
    while at < len(distinct):
        firsts.append(distinct[at])
        at = max(at + 1, int(np.searchsorted(distinct, _SAME * distinct[at])))
    return np.searchsorted(firsts, sizes, side="right") - 1


def _stretches(gaps: Floats | Ints) -> tuple[Ints, Floats]:
    """Edges of the stretches of gaps, and the usual gap in each."""
    turns = np.flatnonzero(gaps[1:] != gaps[:-1]) + 1
    before, after = gaps[turns - 1], gaps[turns]
    starts = np.r_[0, turns[np.maximum(before, after) > 1.12 * np.minimum(before, after)]]
    lengths = np.diff(np.r_[starts, len(gaps)])
    sizes = np.add.reduceat(gaps, starts) / lengths
    groups = similar(sizes)
    shares = np.bincount(groups, lengths) / len(gaps)
    # A run of equal gaps marks a rate if it is the commonest, or too long to be chance. Values
    # go missing in bursts, so a run of longer gaps needs more to be believed.
    commonest = shares.argmax()
    chance = len(gaps) * shares[groups] ** lengths
    needed = np.where(groups > commonest, 6, 3)
    # A new rate may only just have begun, but a long record also loses a few values near its ends.
    lost = (groups > commonest) & (sizes < 3.5 * np.median(gaps)) & (lengths < len(gaps) / 100)
    needed[[0, -1]] = np.where(lost, needed, 2)[[0, -1]]
    (runs,) = np.nonzero((lengths >= needed) & ((groups == commonest) | (chance < 0.02)))
    if not runs.size:
        return np.array([0, len(gaps)]), np.array([np.median(gaps)], float)
    ends = starts[runs] + lengths[runs]
    joined = (np.diff(groups[runs]) == 0) & (starts[runs[1:]] - ends[:-1] < 4 * _STRETCH)
    firsts, lasts = runs[np.r_[True, ~joined]], ends[np.r_[~joined, True]]
    edges = [0]
    for start, end in zip(starts[firsts].tolist(), lasts.tolist(), strict=True):
        edges += [start, end] if start - edges[-1] >= _STRETCH else [end]
    if len(gaps) - edges[-1] >= _STRETCH:
        edges.append(len(gaps))
    edges[-1] = len(gaps)
    rates = [_rate(gaps[start:end]) for start, end in pairwise(edges)]
    return np.array(edges), np.array(rates)


def _rate(gaps: Floats | Ints) -> float:
    """The median gap, or the shortest if the rest look like that rate with values missing."""
    gaps = np.sort(gaps[:: max(1, len(gaps) // 501)].astype(float))
    short = gaps[len(gaps) // 4]
    whole = np.abs(gaps / short - np.round(gaps / short)).max() < 0.01
    return float(short if whole else gaps[len(gaps) // 2])
