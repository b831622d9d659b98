"""Weighted sums of consecutive steps, and their covariances under a stationary process."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from engine.arrays import Floats, Ints, compiled


@dataclass(frozen=True)
class Sums:
    """Sum i has weights[edges[i] : edges[i + 1]]."""

    starts: Ints
    edges: Ints
    weights: Floats

    @classmethod
    def even(cls, ends: Ints, width: int = 1, weight: float = 1.0) -> Sums:
        count = len(ends)
        return cls(ends - width + 1, np.arange(count + 1) * width, np.full(count * width, weight))

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def widths(self) -> Ints:
        return np.diff(self.edges)

    @cached_property
    def steps(self) -> Ints:
        """The step that each weight falls on."""
        return np.arange(len(self.weights)) + np.repeat(self.starts - self.edges[:-1], self.widths)

    def total(self, terms: Floats) -> Floats:
        """Apply each sum to values given at `steps`."""
        return np.add.reduceat(self.weights * terms, self.edges[:-1])

    def of(self, steps: Ints, columns: Floats) -> Floats:
        """Apply each sum to columns that are given at the sorted `steps`."""
        if len(self.weights) == len(self):
            return columns[np.searchsorted(steps, self.starts)] * self.weights[:, None]
        return np.asarray(self.matrix(steps) @ columns)

    def places(self, index: Ints) -> Ints:
        """Where the weights of these sums are."""
        widths = self.edges[index + 1] - self.edges[index]
        ends = np.cumsum(widths)
        return np.asarray(np.arange(widths.sum()) + np.repeat(self.edges[index + 1] - ends, widths))

    def take(self, index: Ints) -> Sums:
        edges = np.concatenate([[0], np.cumsum(self.edges[index + 1] - self.edges[index])])
        return Sums(self.starts[index], edges, self.weights[self.places(index)])

    def joined(self, other: Sums) -> Sums:
        edges = np.r_[self.edges, other.edges[1:] + self.edges[-1]]
        return Sums(np.r_[self.starts, other.starts], edges, np.r_[self.weights, other.weights])

    def matrix(self, steps: Ints) -> sparse.csr_array:
        """H, with a column for each of the sorted `steps`."""
        parts = (self.weights, np.searchsorted(steps, self.steps), self.edges)
        return sparse.csr_array(parts, shape=(len(self), len(steps)))

    def covariance(self, other: Sums, autocovariance: Floats) -> Floats:
        """H Γ H'ᵀ, entry by entry."""
        return _covariance(
            autocovariance, self.steps, self.edges, self.weights,
            other.steps, other.edges, other.weights,
        )  # fmt: skip

    def variances(self, autocovariance: Floats) -> Floats:
        """The diagonal of H Γ Hᵀ."""
        return _variances(autocovariance, self.edges, self.weights)


@compiled
def _covariance(
    gamma: Floats,
    steps: Ints,
    edges: Ints,
    weights: Floats,
    other_steps: Ints,
    other_edges: Ints,
    other_weights: Floats,
) -> Floats:
    """Neighbouring sums with the same weights share one filtered autocovariance."""
    count, first = len(edges) - 1, 0
    result = np.empty((count, len(other_edges) - 1))
    low, high = other_steps.min(), other_steps.max()
    # Most sums have one step. Unsigned indices spare a test for negative ones.
    places = (other_steps - low).astype(np.uint64)
    heads, head_places = other_weights[other_edges[:-1]], places[other_edges[:-1]]
    wide = np.flatnonzero(other_edges[1:] - other_edges[:-1] > 1).astype(np.uint64)
    seconds, stops = (other_edges[:-1] + 1).astype(np.uint64), other_edges[1:].astype(np.uint64)
    while first < count:
        own, last = weights[edges[first] : edges[first + 1]], first + 1
        earliest = latest = steps[edges[first]]
        while last < count and _same(own, weights[edges[last] : edges[last + 1]]):
            earliest, latest = min(earliest, steps[edges[last]]), max(latest, steps[edges[last]])
            last += 1
        # filtered[d] is the covariance of a sum with the step d + low - latest after its start.
        size, width = high - low + latest - earliest + 1, len(own)
        lagged, filtered = np.empty(size + width - 1), np.zeros(size)
        for d in range(len(lagged)):
            lagged[d] = gamma[abs(d + low - latest - width + 1)]
        for k in range(width):
            weight, shifted = own[k], lagged[width - 1 - k :]
            for d in range(size):
                filtered[d] += weight * shifted[d]
        for i in range(first, last):
            row, shifted = result[i], filtered[latest - steps[edges[i]] :]
            for j in range(len(row)):
                row[j] = heads[j] * shifted[head_places[j]]
            for w in wide:
                total = 0.0
                for m in range(seconds[w], stops[w]):
                    total += other_weights[m] * shifted[places[m]]
                row[w] += total
        first = last
    return result


@compiled
def _variances(gamma: Floats, edges: Ints, weights: Floats) -> Floats:
    result = np.zeros(len(edges) - 1)
    for i in range(len(result)):
        own = weights[edges[i] : edges[i + 1]]
        for lag in range(len(own)):
            later, overlap = own[lag:], 0.0
            for k in range(len(later)):
                overlap += later[k] * own[k]
            result[i] += (2 if lag else 1) * gamma[lag] * overlap
    return result


@compiled
def _same(left: Floats, right: Floats) -> bool:
    if len(left) != len(right):
        return False
    for k in range(len(left)):  # noqa: SIM110
        if left[k] != right[k]:
            return False
    return True
