"""log f as a cosine series, on its own or on top of a baseline."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft

from engine.arrays import Floats, compiled
from engine.spectra.family import Family
from engine.spectra.sarma import add_shifted


def cosine_basis(terms: int, frequencies: Floats) -> Floats:
    """cos 2πjω for j = 0 … terms, as (terms + 1, frequencies)."""
    return np.asarray(np.cos(2 * np.pi * np.outer(np.arange(terms + 1), frequencies)))


@dataclass(frozen=True)
class Cosine:
    """log f = log baseline + Σ βⱼ cos 2πjω, where βⱼ has sd first · decayʲ⁻¹ / j^power."""

    first: float = 1.0
    decay: float = 0.8
    power: float = 0.0
    terms: int = 16
    baseline: Family | None = None

    @property
    def name(self) -> str:
        return f"{self.baseline.name} with cosine series" if self.baseline else "cosine series"

    @property
    def size(self) -> int:
        return self.terms + (self.baseline.size if self.baseline else 0)

    @cached_property
    def sds(self) -> Floats:
        j = np.arange(1.0, self.terms + 1)
        return np.asarray(self.first * self.decay ** (j - 1) / j**self.power)

    @property
    def _reach(self) -> int:
        """The lag by which the autocovariance of exp(cosine series) has died away."""
        return 1 << (6 * self.terms).bit_length()

    @cached_property
    def _on_grid(self) -> Floats:
        return self._scaled_basis(np.linspace(0, 0.5, self._reach + 1))

    def _scaled_basis(self, frequencies: Floats) -> Floats:
        return self.sds[:, None] * cosine_basis(self.terms, frequencies)[1:]

    def _own_autocovariance(self, theta: Floats) -> Floats:
        density = np.exp(theta[:, : self.terms] @ self._on_grid)
        return np.ascontiguousarray(fft.irfft(density)[:, : self._reach])

    def log_density(self, theta: Floats, frequencies: Floats) -> Floats:
        own = theta[:, : self.terms] @ self._scaled_basis(frequencies)
        if self.baseline:
            own += self.baseline.log_density(theta[:, self.terms :], frequencies)
        return own

    def autocovariance(self, theta: Floats, lags: int) -> Floats:
        own = self._own_autocovariance(theta)
        if self.baseline:
            base = self.baseline.autocovariance(theta[:, self.terms :], lags + self._reach)
            return _convolve(own, base, lags)
        padded = np.zeros((len(theta), lags))
        padded[:, : self._reach] = own[:, :lags]
        return padded

    def jacobian(self, theta: Floats, lags: int) -> tuple[Floats, Floats]:
        """∂γ(τ)/∂βⱼ = (γ(τ + j) + γ(τ - j)) / 2, whatever the baseline."""
        longer = lags + self.terms
        if self.baseline:
            base = np.vstack(self.baseline.jacobian(theta[self.terms :], longer + self._reach))
            own = self._own_autocovariance(theta[None]).repeat(len(base), axis=0)
            both = _convolve(own, base, longer)
        else:
            both = self.autocovariance(theta[None], longer)
        slopes = np.vstack([_shifts(both[0], self.sds, lags), both[1:, :lags]])
        return both[0, :lags], slopes

    def start(self, log_density: Floats) -> Floats:
        base = np.zeros((len(log_density), 0))
        if self.baseline:
            base = self.baseline.start(log_density)
            grid = np.linspace(0, 0.5, log_density.shape[1])
            log_density = log_density - self.baseline.log_density(base, grid)
        beta = 2 * fft.irfft(log_density)[:, 1 : self.terms + 1]
        return np.hstack([beta * self.sds / (self.sds**2 + 0.05**2), base])

    def mirror(self, theta: Floats) -> Floats:
        own = theta[..., : self.terms] * (-1.0) ** np.arange(1, self.terms + 1)
        base = theta[..., self.terms :]
        return np.concatenate([own, self.baseline.mirror(base) if self.baseline else base], axis=-1)


@compiled
def _shifts(gamma: Floats, sds: Floats, lags: int) -> Floats:
    slopes = np.zeros((len(sds), lags))
    for j in range(len(sds)):
        add_shifted(slopes[j], gamma, j + 1, sds[j] / 2)
    return slopes


@compiled
def _convolve(short: Floats, long: Floats, lags: int) -> Floats:
    """The autocovariance of a product of spectra, row by row."""
    result = np.zeros((len(short), lags))
    for row in range(len(short)):
        weights = short[row]
        for shift in range(len(weights)):
            if abs(weights[shift]) > 1e-13 * weights[0]:
                add_shifted(result[row], long[row], shift, weights[shift] / (1 if shift else 2))
    return result
