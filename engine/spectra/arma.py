"""Many ARMA processes at once, by their plain coefficients."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.spectra.levinson import largest_partial
from engine.spectra.sarma import _autocovariances, sarma_log_density


@dataclass(frozen=True, eq=False)
class Arma:
    """xₜ = Σ arₖ xₜ₋ₖ + eₜ + Σ maₖ eₜ₋ₖ with unit innovation variance, one process in each row."""

    ar: Floats
    ma: Floats

    @classmethod
    def seasonal(
        cls,
        ar: Sequence[float] | Floats = (),
        ma: Sequence[float] | Floats = (),
        seasonal_ar: Sequence[float] | Floats = (),
        seasonal_ma: Sequence[float] | Floats = (),
        period: int = 1,
    ) -> Arma:
        """A SARMA model multiplied out."""
        ar, ma, seasonal_ar, seasonal_ma = (
            np.atleast_2d(np.asarray(part, float)) for part in (ar, ma, seasonal_ar, seasonal_ma)
        )
        return cls(-_product(-ar, -seasonal_ar, period), _product(ma, seasonal_ma, period))

    @classmethod
    def of_peaks(cls, frequencies: Floats, moduli: Floats) -> Arma:
        """AR(2m) with inverse roots modulus · exp(±2πi frequency), both given as (rows, m)."""
        polynomial = none = np.zeros((len(frequencies), 0))
        for frequency, modulus in zip(frequencies.T, moduli.T, strict=True):
            factor = np.column_stack([-2 * modulus * np.cos(2 * np.pi * frequency), modulus**2])
            polynomial = _product(polynomial, factor, 1)
        return cls(-polynomial, none)

    def __len__(self) -> int:
        return len(self.ar)

    @property
    def valid(self) -> Bools:
        return stationary(self.ar) & np.isfinite(self.ma).all(axis=1)

    def take(self, index: Ints | slice) -> Arma:
        return Arma(self.ar[index], self.ma[index])

    def log_density(self, frequencies: Floats) -> Floats:
        return sarma_log_density(frequencies, self.ar, self.ma)

    def autocovariance(self, lags: int) -> Floats:
        orders = np.array([self.ar.shape[1], self.ma.shape[1], 0, 0, 1])
        return _autocovariances(np.hstack([self.ar, -self.ma]), orders, lags)


def stationary(ar: Floats) -> Bools:
    """Whether each row's partial autocorrelations all lie inside (-1, 1)."""
    return largest_partial(ar) < 1 - 1e-12


def _product(plain: Floats, seasonal: Floats, period: int) -> Floats:
    """The c of 1 + Σ cₖ Bᵏ = (1 + Σ plainₖ Bᵏ)(1 + Σ seasonalₖ B^(k period)), row by row."""
    order = plain.shape[1]
    product = np.zeros((max(len(plain), len(seasonal)), order + seasonal.shape[1] * period))
    product[:, :order] = plain
    for k in range(1, seasonal.shape[1] + 1):
        product[:, k * period - 1] += seasonal[:, k - 1]
        product[:, k * period : k * period + order] += seasonal[:, k - 1, None] * plain
    return product
