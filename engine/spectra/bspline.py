"""Spectra that are non-negative sums of B-splines.

The process is continuous in time, with spectrum Σ cᵢ (Bᵢ(ω) + Bᵢ(-ω)). On the base grid any part
beyond ½ folds back, so variance = 2∫f over [0, ½] as everywhere else.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy
from numpy.polynomial import legendre
from scipy import special

from engine.arrays import Floats
from engine.errors import MultirateError

MOST_KNOTS = 100


@dataclass(frozen=True)
class SplineBasis:
    knots: tuple[float, ...]
    degree: int = 1

    @classmethod
    def covering(cls, knots: Sequence[float] | Floats, degree: int = 1) -> SplineBasis:
        """The basis on these knots. Where they stop short of 0 or ½ they are mirrored about it."""
        places = np.unique(np.asarray(knots, float))
        if degree not in range(4):
            raise MultirateError("A spline's degree is 0, 1, 2 or 3.")
        if len(places) > MOST_KNOTS or not (np.abs(places) <= 4).all():
            raise MultirateError(f"Give at most {MOST_KNOTS} knots, each between −4 and 4.")
        inside = np.unique(np.r_[0, places[(places > 0) & (places < 0.5)], 0.5])
        extra = (degree + 1) // 2
        below, above = places[places <= 0], places[places >= 0.5]
        if not (below < 0).any():
            below = np.r_[-inside[1:], inside[:-1] - 1, 0]
            below = np.sort(below)[-extra - 1 :]
        if not (above > 0.5).any():
            above = np.sort(np.r_[0.5, 1 - inside[:-1], 1 + inside[1:]])[: extra + 1]
        whole = np.r_[below, inside[1:-1], above]
        if len(whole) < degree + 2:
            raise MultirateError(f"A spline of degree {degree} needs at least {degree + 2} knots.")
        return cls(tuple(whole.tolist()), degree)

    @property
    def size(self) -> int:
        return len(self.knots) - self.degree - 1

    def density(self, frequencies: Floats) -> Floats:
        """(size, frequencies): what each weight adds to f."""
        # At a jump on 0 or ½ the value is the limit from inside.
        inside = frequencies.clip(1e-12, 0.5 - 1e-12)
        turns = np.arange(np.floor(self.knots[0]), np.ceil(self.knots[-1]) + 1)[:, None]
        return np.asarray(self._values(np.vstack([turns + inside, turns - inside])).sum(axis=0).T)

    def autocovariance(self, lags: Floats) -> Floats:
        """(size, lags): 2∫Bᵢ(ω) cos 2πωτ dω at any real lags τ.

        Each piece is a sum of Legendre polynomials, and ∫Pₙ(x) exp(iax) dx = 2 iⁿ jₙ(a) over
        [-1, 1]. Unlike the usual divided differences, this loses no digits near lag zero.
        """
        knots, orders = np.array(self.knots), np.arange(self.degree + 1)
        middles, halves = (knots[1:] + knots[:-1]) / 2, np.diff(knots) / 2
        nodes, weights = legendre.leggauss(self.degree + 1)
        projection = legendre.legvander(nodes, self.degree) * weights[:, None] * (orders + 0.5)
        pieces = self._values(middles[:, None] + halves[:, None] * nodes)
        angles = 2 * np.pi * np.abs(lags)
        total = np.zeros((self.size, len(lags)))
        for n in orders:
            bessel = special.spherical_jn(n, np.outer(halves, angles))
            waves = bessel * np.cos(np.outer(middles, angles) + n * np.pi / 2)
            total += 4 * (projection[:, n] @ pieces).T * halves @ waves
        return total

    def _values(self, frequencies: Floats) -> Floats:
        """Every Bᵢ, along a new last axis; zero outside the knots."""
        degree, (first, *_, last) = self.degree, self.knots
        padded = np.r_[[first - 1] * degree, self.knots, [last + 1] * degree]
        chosen = np.eye(self.size + 2 * degree)[:, degree : degree + self.size]
        splines = scipy.interpolate.BSpline(padded, chosen, degree, extrapolate=False)
        return np.asarray(np.nan_to_num(splines(frequencies)).clip(min=0))


@lru_cache(maxsize=8)
def whole_lags(basis: SplineBasis, lags: int) -> Floats:
    """The basis's autocovariance at lags 0 … lags - 1."""
    return basis.autocovariance(np.arange(float(lags)))
