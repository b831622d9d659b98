"""Narrow peaks on top of a smoother spectrum. Each is a cosine that loses its phase slowly."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats
from engine.spectra.family import Family

_RATE_SD, _VARIANCE_SD = 1.0, 1.5  # of their logs


def damped_density(frequencies: Floats, centre: Floats | float, rate: Floats | float) -> Floats:
    """The spectrum whose autocovariance is exp(-rate τ) · cos 2π centre τ."""
    sides = (
        np.expm1(-rate) ** 2 + 4 * np.exp(-rate) * np.sin(np.pi * (frequencies - side)) ** 2
        for side in (centre, -centre)
    )
    return np.asarray(sum(-np.expm1(-2 * rate) / 2 / side for side in sides))


@dataclass(frozen=True)
class Spike:
    """The centre of a peak's prior. `variance` is in units of the baseline's innovations."""

    frequency: float
    half_width: float
    variance: float


@dataclass(frozen=True)
class Narrow:
    """θ is the baseline's, then each peak's frequency, each log rate, and each log variance."""

    baseline: Family
    spikes: tuple[Spike, ...]

    @property
    def name(self) -> str:
        return f"{self.baseline.name} with narrow peaks"

    @property
    def size(self) -> int:
        return self.baseline.size + 3 * len(self.spikes)

    @cached_property
    def _prior(self) -> Floats:
        return np.array([(s.frequency, s.half_width, s.variance) for s in self.spikes]).T

    def _split(self, theta: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """The baseline's parameters, then (peaks, draws, 1) frequencies, rates and variances."""
        frequency, width, variance = self._prior
        moved, rate, size = np.split(theta[:, self.baseline.size :], 3, axis=1)
        parts = (
            frequency + width * moved,
            2 * np.pi * width * np.exp(_RATE_SD * rate),
            variance * np.exp(_VARIANCE_SD * size),
        )
        centres, rates, variances = (part.T[:, :, None] for part in parts)
        return theta[:, : self.baseline.size], centres, rates, variances

    def log_density(self, theta: Floats, frequencies: Floats) -> Floats:
        own, *peaks = self._split(theta)
        density = np.exp(self.baseline.log_density(own, frequencies))
        for centre, rate, variance in zip(*peaks, strict=True):
            density += variance * damped_density(frequencies, centre, rate)
        return np.asarray(np.log(density))

    def autocovariance(self, theta: Floats, lags: int) -> Floats:
        own, *peaks = self._split(theta)
        gamma, tau = self.baseline.autocovariance(own, lags), np.arange(lags)
        for centre, rate, variance in zip(*peaks, strict=True):
            gamma += variance * np.exp(-rate * tau) * np.cos(2 * np.pi * centre * tau)
        return gamma

    def jacobian(self, theta: Floats, lags: int) -> tuple[Floats, Floats]:
        own, centres, rates, variances = self._split(theta[None])
        gamma, slopes = self.baseline.jacobian(own[0], lags)
        tau = np.arange(lags)
        waves = (variances * np.exp((2j * np.pi * centres - rates) * tau))[:, 0]
        by_frequency = -2 * np.pi * self._prior[1, :, None] * tau * waves.imag
        by_rate = -_RATE_SD * rates[:, 0] * tau * waves.real
        slopes = np.vstack([slopes, by_frequency, by_rate, _VARIANCE_SD * waves.real])
        return gamma + waves.real.sum(axis=0), slopes

    def start(self, log_density: Floats) -> Floats:
        peaks = np.zeros((len(log_density), 3 * len(self.spikes)))
        return np.hstack([self.baseline.start(log_density), peaks])

    def mirror(self, theta: Floats) -> Floats:
        raise ValueError(
            "Narrow peaks are sought only where the data rule out their mirror images."
        )
