"""The matrix W that gives standardised one-step errors. WᵀW is the precision of the values."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from engine.inference.likelihood import whitening
from engine.inference.likelihood.windows import Layout

_AT_ONCE = 500_000  # numbers gathered


@dataclass(frozen=True, eq=False)
class Whitener:
    """A row that the layout does not count has a row of zeros."""

    size: int
    parts: tuple[tuple[Ints, Floats], ...]  # each window's members, and its rows of W

    @classmethod
    def of(cls, layout: Layout, autocovariance: Floats, noise: Floats) -> Whitener:
        table = layout.entries @ autocovariance
        parts = (
            (w.members, whitening.whitener(table, w.index, noise[w.members[0]], w.lead, w.given))
            for w in layout.windows
        )
        return cls(len(noise), tuple(parts))

    def __call__(self, values: Floats) -> Floats:
        """W times a value for each row, or times (rows, columns)."""
        white = np.zeros(values.shape)
        for every, weights in self.parts:
            pieces = min(len(every), every.size * values[0].size // _AT_ONCE + 1)
            for members in np.array_split(every, pieces) if pieces > 1 else (every,):
                own = values[members]
                errors = own @ weights.T if values.ndim == 1 else weights @ own
                white[members[:, -len(weights) :]] = errors
        return white

    def transposed(self, white: Floats) -> Floats:
        return self._gathered([white[m[:, -len(w) :]] @ w for m, w in self.parts])

    @cached_property
    def precisions(self) -> Floats:
        """The diagonal of WᵀW: one over each value's variance given all the others."""
        return self._gathered([np.tile((w**2).sum(axis=0), (len(m), 1)) for m, w in self.parts])

    @cached_property
    def diagonal(self) -> Floats:
        """One over the sd of each value's one-step error."""
        result = np.zeros(self.size)
        for members, weights in self.parts:
            result[members[:, -len(weights) :]] = weights[:, -len(weights) :].diagonal()
        return result

    def _gathered(self, terms: list[Floats]) -> Floats:
        places = np.concatenate([members.ravel() for members, _ in self.parts])
        weights = np.concatenate([term.ravel() for term in terms])
        return np.bincount(places, weights, self.size).astype(float)
