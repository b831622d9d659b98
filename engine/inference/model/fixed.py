"""The level, slope and fixed seasonal pattern of a long record, by generalised least squares.

A window of a long record sees too little to learn them, so they are estimated once from the whole
record and subtracted. Their priors are chosen by marginal likelihood, and may leave them out.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from engine.arrays import Floats, Ints
from engine.inference.model.rows import Rows
from engine.inference.model.structure import harmonics

MOST_ROWS = 30_000  # enough to estimate these few numbers; a longer record is sampled evenly
_DOUBT = 3.0  # log odds against a season, which pay for choosing its prior from the data


@dataclass(frozen=True, eq=False)
class FixedParts:
    """The coefficients are: level, slope, the cosine of each harmonic, the sine of each."""

    middle: float
    span: float
    seasons: tuple[tuple[float, Floats], ...]  # each season with the orders of its harmonics
    coefficients: Floats
    root: Floats  # the coefficients' posterior covariance is root @ root.T

    @classmethod
    def unknown(cls, rows: Rows, seasons: tuple[float, ...]) -> "FixedParts":
        first, last = int(rows.starts.min()), int(rows.ends[-1])
        return cls(
            (first + last) / 2, last - first, tuple(harmonics(seasons)), np.empty(0), np.empty(0)
        )

    @cached_property
    def frequencies(self) -> Floats:
        return np.concatenate([np.empty(0), *(orders / season for season, orders in self.seasons)])

    @cached_property
    def amplitudes(self) -> Floats:
        """(2, harmonics) coefficients of the cosines and sines."""
        return self.coefficients[2:].reshape(2, -1)

    def design(self, ends: Ints, shapes: Ints, filters: tuple[Floats, ...]) -> Floats:
        """What each coefficient adds to the rows that end there with those filters."""
        ages = [np.arange(len(weights))[::-1] for weights in filters]
        masses = np.array([weights.sum() for weights in filters])[shapes]
        delays = np.array([w @ age for w, age in zip(filters, ages, strict=True)])[shapes]
        gains = [w @ self._waves(-age) for w, age in zip(filters, ages, strict=True)]
        waves = self._waves(ends) * np.array(gains)[shapes]
        slope = (masses * (ends - self.middle) - delays) / self.span
        return np.column_stack([masses, slope, waves.real, waves.imag])

    def _waves(self, steps: Ints) -> NDArray[np.complex128]:
        """exp(2πi · frequency · step), as powers of each season's first harmonic."""
        parts = [np.empty((len(steps), 0), complex)]
        for season, orders in self.seasons:
            first = np.exp(2j * np.pi * steps / season)[:, None]
            powers = np.broadcast_to(first, (len(steps), int(orders[-1]))).cumprod(axis=1)
            parts.append(powers[:, orders.astype(int) - 1])
        return np.hstack(parts)

    def trend(self, steps: Ints) -> Floats:
        level, slope = self.coefficients[:2]
        return np.asarray(level + slope * (steps - self.middle) / self.span)

    def pattern(self, steps: Ints) -> Floats:
        total = np.zeros(len(steps))
        for season, table in self._tables:
            turns = steps / season
            place = (turns - np.floor(turns)) * (len(table) - 1)
            below = place.astype(np.int64).clip(max=len(table) - 2)
            total += table[below] + (place - below) * np.diff(table)[below]
        return total

    def __call__(self, steps: Ints) -> Floats:
        return self.trend(steps) + self.pattern(steps)

    @cached_property
    def _tables(self) -> list[tuple[float, Floats]]:
        """One cycle of each pattern, finely enough to be read off linearly."""
        tables, used = [], 0
        for season, orders in self.seasons:
            cosines, sines = self.amplitudes[:, used : used + len(orders)]
            used += len(orders)
            if cosines.any():
                size = int(np.ceil(season) * np.ceil(1000 * orders[-1] / season))
                waves = np.zeros(size // 2 + 1, dtype=complex)
                waves[orders.astype(int)] = cosines - 1j * sines
                cycle = fft.irfft(waves, size) * size / 2
                tables.append((season, np.append(cycle, cycle[0])))
        return tables

    def estimated(self, white: Floats, *, slope: bool, insist: bool) -> "FixedParts":
        """From whitened columns: the design's, then the values'. `insist` keeps every season."""
        gram, projection = white[:, :-1].T @ white[:, :-1], white[:, :-1].T @ white[:, -1]
        count = len(self.frequencies)
        largest = (
            100 * float(white[:, -1] @ white[:, -1]) / max(gram[0, 0], gram.diagonal().max() / 1e6)
        )
        groups = [(np.array([1]), [np.ones(1)], _DOUBT / 3)] if slope else []
        used = 2
        for _, orders in self.seasons:
            places = used + np.r_[: len(orders), count : count + len(orders)]
            priors = [np.tile(orders, 2) ** -power for power in (0.0, 1.0, 2.0, 3.0, 4.0, 6.0)]
            groups.append((places, priors, -np.inf if insist else _DOUBT))
            used += len(orders)

        variances = np.zeros(len(gram))
        variances[0] = largest
        for _ in range(2):
            for places, priors, doubt in groups:
                variances[places] = 0
                root = _posterior_root(gram, variances)
                shared = gram[places] @ root
                own_gram = gram[np.ix_(places, places)] - shared @ shared.T
                own_projection = projection[places] - shared @ (root.T @ projection)
                variances[places] = _best_prior(own_gram, own_projection, priors, largest, doubt)
        root = _posterior_root(gram, variances)
        return replace(self, coefficients=root @ (root.T @ projection), root=root)


def _posterior_root(gram: Floats, variances: Floats) -> Floats:
    sds = np.sqrt(variances)
    strengths, directions = np.linalg.eigh(sds[:, None] * gram * sds)
    return np.asarray(sds[:, None] * directions / np.sqrt(1 + strengths.clip(min=0)))


def _best_prior(
    gram: Floats, projection: Floats, priors: list[Floats], largest: float, doubt: float
) -> Floats:
    """The shape and size of prior variances with the most evidence; zero if that is too little."""
    sizes = largest * np.exp(-np.arange(0, 35, 0.5))[:, None]
    best, chosen = doubt, np.zeros(len(gram))
    for prior in priors:
        sds = np.sqrt(prior)
        strengths, directions = np.linalg.eigh(sds[:, None] * gram * sds)
        signal = sizes * strengths.clip(min=0)
        explained = sizes * (directions.T @ (sds * projection)) ** 2 / (1 + signal)
        evidence = (explained - np.log1p(signal)).sum(axis=1) / 2
        if evidence.max() > best:
            best, chosen = evidence.max(), sizes[evidence.argmax()] * prior
    return chosen
