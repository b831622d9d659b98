"""The part of the fixed seasonal pattern that a sampling rate hides, however long it is kept.

Quarterly totals never show how a quarter divides among its months. What the record has left in
doubt of that is error, on top of the spectrum's, until faster samples settle it.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from engine.arrays import Floats, Ints
from engine.decisions.goal import Goal, Measure, Sampling
from engine.inference.posterior.lines import Pattern

_CYCLES = 50
_LEVEL = 100.0  # the level is unknown too: its sd beside the largest doubt about the pattern


@dataclass(frozen=True, eq=False)
class Hidden:
    """The level and amplitudes that samples cannot show are `basis` @ z, for standard normal z.

    They add zᵀ `form` z to the mean squared error. Steps count from the record's `last`.
    """

    frequencies: Floats
    last: int
    basis: Floats
    form: Floats

    @classmethod
    def of(cls, pattern: Pattern, goal: Goal, sampling: Sampling, last: int) -> Hidden:
        sizes, directions = np.linalg.eigh(pattern.doubt)
        frequencies, size = pattern.frequencies, sizes.max(initial=0) ** 0.5
        nothing = cls(frequencies, last, np.zeros((len(sizes) + 1, 0)), np.zeros((0, 0)))
        if not size or sampling.interval == 1:
            return nothing
        root = np.pad(directions * np.sqrt(sizes.clip(min=0)), (1, 0))
        root[0, 0] = _LEVEL * size

        def values(measure: Measure) -> Floats:
            """A spread over many cycles, by the golden ratio's multiples."""
            spread = np.arange(4 * len(root) + 200) * (5**0.5 - 1) / 2 % 1
            count = max(len(spread), _CYCLES / frequencies.min() / measure.interval)
            ends = measure.interval * np.ceil(count * spread).astype(np.int64)
            mass = measure.width if measure.kind == "sum" else 1
            return mass * nothing.means(ends, np.full(len(ends), measure.width))

        _, strengths, shown = np.linalg.svd(values(sampling) @ root, full_matrices=False)
        basis = root @ shown[strengths < 1e-9 * strengths[0]].T
        errors = values(goal) @ basis
        form = errors.T @ errors / len(errors)
        return cls(frequencies, last, basis, form) if form.trace() > 1e-10 * size**2 else nothing

    def means(self, ends: Ints, widths: Ints) -> Floats:
        """What the level and each amplitude add to means of `widths` steps."""
        middles = self.last + ends - (widths - 1) / 2
        waves = np.exp(2j * np.pi * np.outer(middles, self.frequencies))
        waves *= np.sinc(np.outer(widths, self.frequencies)) / np.sinc(self.frequencies)
        return np.column_stack([np.ones(len(ends)), waves.real, waves.imag])

    def errors(self, ranks: Floats) -> Floats:
        """The added variance at these quantiles of its law, a gamma one, with the exact mean."""
        if not self.form.size:
            return np.zeros(len(ranks))
        mean = self.form.trace()
        sizes = special.gammaincinv(0.5 / ((self.form / mean) ** 2).sum(), ranks)
        return np.asarray(mean * sizes / sizes.mean())

    def learned(self, ends: Ints, widths: Ints, root: Floats) -> Floats:
        """How much of that variance the first 0, 1, 2, … of these means remove.

        `root` is the Cholesky factor of their covariance apart from the pattern.
        """
        removed, doubt = np.zeros(len(ends) + 1), np.eye(len(self.form))
        if self.form.size:
            for k, row in enumerate(np.linalg.solve(root, self.means(ends, widths) @ self.basis)):
                gain = doubt @ row
                doubt -= np.outer(gain, gain) / (1 + row @ gain)
                removed[k + 1] = self.form.trace() - (self.form * doubt).sum()
        return removed
