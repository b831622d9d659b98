"""A spectrum in continuous time: a sum of Matérn terms whose ranges rise by a constant factor.

Real series vary on all time scales, and their spectra fall roughly as a power. So the terms' log
variances follow a smooth curve with an unknown slope, which runs on into the scales that the
sampling cannot see. Ranges are set by the sampling interval, so the base step changes nothing.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import special

from engine.arrays import Floats

_FACTOR = 3.0


@dataclass(frozen=True)
class Matern:
    """Term k has autocovariance (1 + τ / ℓ) exp(-τ / ℓ), with ℓ = interval · 3^k.

    The terms share out a semivariance of 1 at lag `interval`. The variances' `slope` against the
    ranges, on log scales, is 0 for pink noise and 1 for a random walk. `bend` is the mean and sd of
    its change from one term to the next, and `ragged` the sd of a term about the curve.
    """

    interval: float = 1.0
    shortest: int = -3
    longest: int = 3
    slope: tuple[float, float] = (0.7, 0.5)
    bend: tuple[float, float] = (-0.15, 0.4)
    ragged: float = 0.8
    _shapes: list[Floats] = field(default_factory=list, compare=False, repr=False)

    name = "Matérn terms"

    @property
    def size(self) -> int:
        return self.longest - self.shortest

    @cached_property
    def _rates(self) -> Floats:
        return np.asarray(
            1 / (self.interval * _FACTOR ** np.arange(self.shortest, self.longest + 1))
        )

    @cached_property
    def _semivariances(self) -> Floats:
        lag = self._rates * self.interval
        return np.asarray(-np.expm1(-lag) - lag * np.exp(-lag))

    @cached_property
    def _prior(self) -> tuple[Floats, Floats]:
        """The mean of the shares' logs, and a root of their covariance less a common factor."""
        k = np.arange(self.shortest, self.longest + 1.0)
        # Each change of slope bends the curve from its term outwards, away from the interval.
        knots = k[1:-1]
        bends = (np.where(knots < 0, -1, 1) * (k[:, None] - knots)).clip(min=0)
        step = np.log(_FACTOR)
        mean = step * (self.slope[0] * k + self.bend[0] * bends.sum(axis=1))
        causes = np.column_stack(
            [step * self.slope[1] * k, step * self.bend[1] * bends, self.ragged * np.eye(len(k))]
        )
        directions, sds, _ = np.linalg.svd(causes - causes.mean(axis=0), full_matrices=False)
        root = directions[:, :-1] * sds[:-1]
        return mean + np.log(self._semivariances), root * np.sign(root[-1])

    def _shares(self, theta: Floats) -> Floats:
        mean, root = self._prior
        return np.asarray(special.softmax(mean + theta @ root.T, axis=-1))

    def _terms(self, lags: int) -> Floats:
        if not self._shapes or self._shapes[0].shape[1] < lags:
            scaled = np.minimum(self._rates[:, None] * np.arange(lags), 200)
            self._shapes[:] = [(1 + scaled) * np.exp(-scaled) / self._semivariances[:, None]]
        return self._shapes[0][:, :lags]

    def log_density(self, theta: Floats, frequencies: Floats) -> Floats:
        rate = np.minimum(self._rates, 30)[:, None]
        apart = 2 * np.sinh(rate / 2) ** 2 + 2 * np.sin(np.pi * frequencies) ** 2
        odd = np.where(rate < 1e-2, -(rate**3) / 3, np.sinh(rate) - rate * np.cosh(rate))
        densities = (odd * apart + rate * np.sinh(rate) ** 2) / apart**2
        return np.asarray(np.log(self._shares(theta) / self._semivariances @ densities))

    def autocovariance(self, theta: Floats, lags: int) -> Floats:
        return self._shares(theta) @ self._terms(lags)

    def jacobian(self, theta: Floats, lags: int) -> tuple[Floats, Floats]:
        shares, root, terms = self._shares(theta), self._prior[1], self._terms(lags)
        return shares @ terms, (shares * (root - shares @ root).T) @ terms

    def start(self, log_density: Floats) -> Floats:
        return np.zeros((len(log_density), self.size))

    def mirror(self, theta: Floats) -> Floats:
        raise ValueError("A spectrum that goes on falling has no mirror image among its kind.")
