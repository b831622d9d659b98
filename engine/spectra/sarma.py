"""Seasonal ARMA spectra, by partial autocorrelations so that every parameter value is valid."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft, special

from engine.arrays import Floats, Ints, compiled
from engine.spectra.levinson import ar_autocovariance, partial_autocorrelation, raise_order

# Keeps roots far enough from the unit circle for covariances to stay accurate in double precision.
LARGEST_PARTIAL = 1 - 1e-7
_NUDGE = 1e-5


def log_gain(coefficients: Sequence[float] | Floats, frequencies: Floats, lag: int = 1) -> Floats:
    """log |1 + Σ cₖ exp(-2πi k lag ω)|², for coefficients along the last axis."""
    weights = np.asarray(coefficients, dtype=float)
    angles = 2 * np.pi * lag * np.outer(np.arange(1, weights.shape[-1] + 1), frequencies)
    power = (1 + weights @ np.cos(angles)) ** 2 + (weights @ np.sin(angles)) ** 2
    return np.asarray(np.log(np.maximum(power, np.finfo(float).tiny)))


def sarma_log_density(
    frequencies: Floats,
    ar: Sequence[float] | Floats = (),
    ma: Sequence[float] | Floats = (),
    seasonal_ar: Sequence[float] | Floats = (),
    seasonal_ma: Sequence[float] | Floats = (),
    period: int = 1,
) -> Floats:
    """log f for unit innovation variance, with statsmodels' signs."""
    return (
        log_gain(ma, frequencies)
        + log_gain(seasonal_ma, frequencies, period)
        - log_gain(np.negative(ar), frequencies)
        - log_gain(np.negative(seasonal_ar), frequencies, period)
    )


@dataclass(frozen=True)
class Sarma:
    """Each partial autocorrelation is erf(spread · θ / √2): uniform on (-1, 1) at spread 1."""

    ar: int = 0
    ma: int = 0
    seasonal_ar: int = 0
    seasonal_ma: int = 0
    period: int = 1

    @property
    def name(self) -> str:
        if self.seasonal_ar or self.seasonal_ma:
            return f"SARMA({self.ar},{self.ma})({self.seasonal_ar},{self.seasonal_ma})"
        if self.ar and self.ma:
            return f"ARMA({self.ar},{self.ma})"
        return f"AR({self.ar})" if self.ar else f"MA({self.ma})" if self.ma else "white noise"

    @property
    def size(self) -> int:
        return self.ar + self.ma + self.seasonal_ar + self.seasonal_ma

    @cached_property
    def _orders(self) -> Ints:
        return np.array([self.ar, self.ma, self.seasonal_ar, self.seasonal_ma, self.period])

    @cached_property
    def _spread(self) -> Floats:
        lags = np.arange(1.0, self.ar + 1)
        ar = np.where(lags <= 4, 1.0, np.minimum(0.4, 2.5 / lags + 0.02))
        ma = 0.7 / np.sqrt(1 + np.arange(self.ma) / 2)
        return np.concatenate([ar, ma, np.ones(self.seasonal_ar), np.full(self.seasonal_ma, 0.7)])

    def coefficients(self, theta: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """AR, MA, seasonal AR and seasonal MA coefficients of each draw, statsmodels' signs."""
        flat = _coefficients(theta * self._spread, self._orders)
        ar, ma, seasonal_ar, seasonal_ma = np.split(flat, np.cumsum(self._orders[:3]), axis=1)
        return ar, -ma, seasonal_ar, -seasonal_ma

    def log_density(self, theta: Floats, frequencies: Floats) -> Floats:
        return sarma_log_density(frequencies, *self.coefficients(theta), self.period)

    def autocovariance(self, theta: Floats, lags: int) -> Floats:
        flat = _coefficients(theta * self._spread, self._orders)
        return _autocovariances(flat, self._orders, lags)

    @cached_property
    def _nudges(self) -> Floats:
        steps = _NUDGE * np.eye(self.size)
        return np.vstack([np.zeros(self.size), steps, -steps])

    def jacobian(self, theta: Floats, lags: int) -> tuple[Floats, Floats]:
        around = self.autocovariance(theta + self._nudges, lags)
        return around[0], (around[1 : self.size + 1] - around[self.size + 1 :]) / (2 * _NUDGE)

    def start(self, log_density: Floats) -> Floats:
        """Yule-Walker, for f where there is an AR part and for 1 / f in a pure moving average."""
        theta = np.zeros((len(log_density), self.size))
        if order := self.ar or self.ma:
            covariance = fft.irfft(np.exp(log_density if self.ar else -log_density))
            found = partial_autocorrelation(covariance[:, : order + 1])
            partials = np.clip(np.nan_to_num(found), -0.995, 0.995)
            theta[:, :order] = special.erfinv(partials) * 2**0.5 / self._spread[:order]
        if self.seasonal_ar:
            theta[:, self.ar + self.ma] = 0.5
        return theta

    def mirror(self, theta: Floats) -> Floats:
        counts, lags = self._orders[:4], (1, 1, self.period, self.period)
        powers = [np.arange(1, count + 1) * lag for count, lag in zip(counts, lags, strict=True)]
        return np.asarray(theta * (-1.0) ** np.concatenate(powers))


@compiled
def _coefficients(theta: Floats, orders: Ints) -> Floats:
    """The φ of 1 - Σ φₖ Bᵏ for each of the four polynomials, side by side."""
    flat = np.zeros(theta.shape)
    for row in range(len(theta)):
        first = 0
        for order in orders[:4]:
            for k in range(order):
                partial = LARGEST_PARTIAL * math.erf(theta[row, first + k] / math.sqrt(2))
                raise_order(flat[row, first:], k, partial)
            first += order
    return flat


@compiled
def _expand(plain: Floats, seasonal: Floats, period: int) -> Floats:
    """The coefficients of (1 - Σ plainₖ Bᵏ)(1 - Σ seasonalₖ B^(k period))."""
    product = np.zeros(len(plain) + len(seasonal) * period + 1)
    for j in range(len(seasonal) + 1):
        for k in range(len(plain) + 1):
            product[j * period + k] += (-seasonal[j - 1] if j else 1) * (-plain[k - 1] if k else 1)
    return product


@compiled
def _autocovariances(flat: Floats, orders: Ints, lags: int) -> Floats:
    a, b, c, period = orders[0], orders[0] + orders[1], orders[0] + orders[1] + orders[2], orders[4]
    result = np.zeros((len(flat), lags))
    for row in range(len(flat)):
        moving = _expand(flat[row, a:b], flat[row, c:], period)
        gamma = ar_autocovariance(
            _expand(flat[row, :a], flat[row, b:c], period), lags + len(moving)
        )
        for shift in range(len(moving)):
            weight = 0.0
            for j in range(len(moving) - shift):
                weight += moving[j] * moving[j + shift]
            if weight != 0:
                add_shifted(result[row], gamma, shift, weight if shift else weight / 2)
    return result


@compiled
def add_shifted(total: Floats, gamma: Floats, shift: int, weight: float) -> None:
    """total(τ) += weight · (γ(τ + shift) + γ(τ - shift)), where γ is even."""
    near = min(shift, len(total))
    for lag in range(near):
        total[lag] += weight * (gamma[lag + shift] + gamma[shift - lag])
    rest, ahead = total[near:], gamma[2 * near :]
    for lag in range(len(rest)):
        rest[lag] += weight * (ahead[lag] + gamma[lag])
