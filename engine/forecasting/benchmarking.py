"""Benchmarking: fast values moved as little as can be, so that they add up to slow totals."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from engine.arrays import Floats, Ints
from engine.records.record import Record, Source

_KNOTS = 64  # in a total, at most; between them the correction runs straight


@dataclass(frozen=True)
class Benchmarked:
    record: Record
    totals: int  # that the fast values did not add up to
    largest: float  # move of a value, as a share of the values' usual size


def denton(values: Floats, sums: sparse.csr_array, totals: Floats) -> Floats:
    """Denton and Cholette's method: sums @ result = totals, with the steadiest correction.

    No two totals share a value. Where nothing is negative the correction is a factor, so zeros stay
    zeros and nothing becomes negative; else it is added. Beyond the totals it stays as it was at
    the nearest.
    """
    if min(values.min(), totals.min()) < 0:
        return _corrected(values, np.ones(len(values)), sums, totals)
    parts, seen = sums.sign().T, (sums @ values > 0) & (totals > 0)
    if seen.any():
        rows = np.flatnonzero(seen)
        values = _corrected(values, values / values.mean(), sums[rows], totals[rows]).clip(min=0)
    # What no smooth factor can do is done pro rata, and evenly where all the parts are zero.
    values = values + parts @ (sums @ values == 0)
    return np.asarray(values * np.where(parts.sum(axis=1), parts @ (totals / (sums @ values)), 1))


def _corrected(values: Floats, moves: Floats, sums: sparse.csr_array, totals: Floats) -> Floats:
    """values + moves · c, for the c with the least squared changes."""
    from scipy.interpolate import BSpline

    count, implied = len(values), sums @ values
    size = float(np.abs(values).mean()) or 1.0
    every = int(np.diff(sums.indptr).max()) // _KNOTS + 1
    knots = np.unique(np.r_[0:count:every, sums.indices[sums.indptr[:-1]], count - 1])
    lines = BSpline.design_matrix(np.arange(count), np.pad(knots, 1, "edge").astype(float), 1)
    slopes, shape = np.diff(knots) ** -0.5, (len(knots) - 1, len(knots))
    changes = sparse.diags_array([-slopes, slopes], offsets=[0, 1], shape=shape)
    links = (sums * moves) @ lines
    system = sparse.block_array([[changes.T @ changes, links.T], [links, None]], format="csc")
    solution = spsolve(system, np.r_[np.zeros(len(knots)), (totals - implied) / size])
    return np.asarray(values + size * moves * (lines @ solution[: len(knots)]))


def summing(firsts: Ints, counts: Ints, weights: Floats) -> sparse.csr_array:
    """Row i weighs `counts[i]` consecutive values from `firsts[i]`."""
    edges = np.append(0, np.cumsum(counts))
    places = np.arange(edges[-1]) + np.repeat(firsts - edges[:-1], counts)
    return sparse.csr_array((weights[places], places, edges), shape=(len(firsts), len(weights)))


def benchmarked(record: Record) -> Benchmarked | None:
    """Each rate benchmarked to the next slower; None if all add up already, to within rounding.

    Totals with stated noise are no benchmarks, nor those that are bounds or have one as a part.
    """
    sources, rates = list(record.sources), dict[int, list[int]]()
    for index, source in enumerate(sources):
        if source.enabled and source.kind != "filter":
            rates.setdefault(int(np.median(source.widths)), []).append(index)
    missed, largest, slower = 0, 0.0, list[Source]()
    for _, places in sorted(rates.items(), reverse=True):
        fast = _Amounts.of([sources[index] for index in places])
        values, count = fast.benchmarked(slower)
        if count:
            missed += count
            move = np.abs(values - fast.values) / np.abs(fast.values).clip(np.abs(values).mean())
            largest = max(largest, float(move.max()))
            for index in places:
                at = np.searchsorted(fast.ends, sources[index].times)
                sources[index] = replace(sources[index], values=values[at] / fast.masses[at])
        slower = [sources[index] for index in places if not sources[index].noise] + slower
    return Benchmarked(replace(record, sources=tuple(sources)), missed, largest) if missed else None


@dataclass(frozen=True)
class _Amounts:
    """Values at one rate in order, with means turned into totals."""

    ends: Ints
    widths: Ints
    values: Floats
    masses: Floats  # by which each was multiplied
    slack: Floats  # that rounding allows
    bounded: Floats  # 1 where the value is only a limit

    @classmethod
    def of(cls, sources: list[Source]) -> _Amounts:
        ends, order = np.unique(np.concatenate([s.times for s in sources]), return_index=True)
        widths, values, masses, slack, sides = np.hstack(
            [
                np.broadcast_arrays(
                    s.widths,
                    s.values,
                    s.widths if s.kind == "mean" else 1,
                    s.resolution / 2,
                    0 if s.censored is None else s.censored,
                )
                for s in sources
            ]
        )[:, order]
        return cls(
            ends, widths.astype(np.int64), values * masses, masses, slack * masses, np.abs(sides)
        )

    def benchmarked(self, slower: list[Source]) -> tuple[Floats, int]:
        """To those totals that its values tile, the fastest first, and how many it missed."""
        covered, used = np.append(0, np.cumsum(self.widths)), np.zeros(len(self.ends) + 1, int)
        starts, found = self.ends - self.widths + 1, []
        bounds = np.append(0, np.cumsum(self.bounded))
        for slow in (_Amounts.of([source]) for source in slower):
            firsts = np.searchsorted(starts, slow.ends - slow.widths + 1)
            stops = np.maximum(firsts, np.searchsorted(self.ends, slow.ends, side="right"))
            tiled = (covered[stops] - covered[firsts] == slow.widths) & (stops - firsts > 1)
            tiled &= (used[stops] == used[firsts]) & (bounds[stops] == bounds[firsts])
            tiled &= slow.bounded == 0
            tiled[1:] &= ~tiled[:-1] | (firsts[1:] >= stops[:-1])
            found.append(np.array([firsts, stops - firsts, slow.values, slow.slack])[:, tiled])
            taken = summing(firsts[tiled], (stops - firsts)[tiled], np.ones(len(starts)))
            used[1:] += np.cumsum(taken.sum(axis=0)).astype(int)
        firsts, counts, totals, slack = np.hstack([np.empty((4, 0)), *found])
        sums = summing(firsts.astype(np.int64), counts.astype(np.int64), np.ones(len(starts)))
        allowed = slack + sums @ self.slack + 1e-9 * np.abs(totals)
        missed = int(np.sum(np.abs(sums @ self.values - totals) > allowed))
        return denton(self.values, sums, totals) if missed else self.values, missed
