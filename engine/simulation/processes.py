"""Processes with known spectra. Time is in base steps."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy import fft, special

from engine.arrays import Floats
from engine.errors import MultirateError
from engine.simulation.gaussian import gaussian_draws
from engine.spectra.arma import Arma
from engine.spectra.cosine import cosine_basis
from engine.spectra.sarma import Sarma


class Process(Protocol):
    @property
    def name(self) -> str:
        """As shown to the user."""

    def draw(self, length: int, rng: np.random.Generator) -> Floats:
        """The process at that many consecutive steps."""

    def log_density(self, frequencies: Floats) -> Floats:
        """The true log f, at even frequencies in rising order."""


def require(holds: bool, sentence: str) -> None:
    if not holds:
        raise MultirateError(sentence)


def decay_density(root: float | Floats, frequencies: Floats) -> Floats:
    """The spectrum of the autocovariance root^|τ|."""
    return np.asarray(
        (1 - root**2) / ((1 - root) ** 2 + 4 * root * np.sin(np.pi * frequencies) ** 2)
    )


@dataclass(frozen=True)
class SarmaProcess:
    """White noise, a moving average, an autoregression or any SARMA, with statsmodels' signs."""

    ar: tuple[float, ...] = ()
    ma: tuple[float, ...] = ()
    seasonal_ar: tuple[float, ...] = ()
    seasonal_ma: tuple[float, ...] = ()
    period: int = 12
    sd: float = 1.0  # of the innovations

    def __post_init__(self) -> None:
        require(self.sd > 0, "The standard deviation is more than zero.")
        require(1 <= self.period <= 1000, "The season lasts from 1 to 1,000 steps.")
        require(bool(self.arma.valid[0]), "These AR coefficients are not stationary.")

    @classmethod
    def with_peaks(
        cls,
        frequencies: tuple[float, ...],
        modulus: float,
        ma: tuple[float, ...] = (),
        sd: float = 1,
    ) -> SarmaProcess:
        require(0 <= modulus < 1, "The modulus is at least 0 and less than 1, such as 0.9.")
        where = np.array([frequencies])
        ar = Arma.of_peaks(where, np.full(where.shape, modulus)).ar[0]
        return cls(tuple(ar.tolist()), ma, sd=sd)

    @cached_property
    def arma(self) -> Arma:
        return Arma.seasonal(self.ar, self.ma, self.seasonal_ar, self.seasonal_ma, self.period)

    @property
    def name(self) -> str:
        return Sarma(*map(len, (self.ar, self.ma, self.seasonal_ar, self.seasonal_ma))).name

    def autocovariance(self, lags: int) -> Floats:
        return np.asarray(self.sd**2 * self.arma.autocovariance(lags)[0])

    def draw(self, length: int, rng: np.random.Generator) -> Floats:
        return np.asarray(gaussian_draws(self.autocovariance, length, rng)[0])

    def log_density(self, frequencies: Floats) -> Floats:
        return np.asarray(2 * np.log(self.sd) + self.arma.log_density(frequencies)[0])


@dataclass(frozen=True)
class RandomWalk:
    drift: float = 0.0
    sd: float = 1.0

    def __post_init__(self) -> None:
        require(self.sd > 0, "The standard deviation is more than zero.")

    @property
    def name(self) -> str:
        return "random walk with drift" if self.drift else "random walk"

    def draw(self, length: int, rng: np.random.Generator) -> Floats:
        return np.cumsum(rng.normal(self.drift, self.sd, length))

    def log_density(self, frequencies: Floats) -> Floats:
        """σ² / |1 - exp(-2πiω)|², which has no value at zero: there it repeats its neighbour's."""
        positive = np.maximum(frequencies, frequencies[frequencies > 0].min())
        return np.asarray(2 * np.log(self.sd / (2 * np.sin(np.pi * positive))))


@dataclass(frozen=True)
class Sinusoid:
    """A cycle of random phase in white noise. `ratio` is the cycle's variance over the noise's."""

    period: float = 2.4
    ratio: float = 1.0
    sd: float = 1.0  # of the noise
    name = "sinusoid in noise"

    def __post_init__(self) -> None:
        require(self.period > 2, "The cycle lasts more than 2 steps.")
        require(self.ratio >= 0 and self.sd > 0, "The ratio is 0 or more, and the noise above 0.")

    def draw(self, length: int, rng: np.random.Generator) -> Floats:
        wave = np.cos(2 * np.pi * (np.arange(length) / self.period + rng.random()))
        return np.asarray(self.sd * ((2 * self.ratio) ** 0.5 * wave + rng.standard_normal(length)))

    def log_density(self, frequencies: Floats) -> Floats:
        """A line has no density, so its variance goes to the nearest inner frequency."""
        density = np.ones(len(frequencies))
        nearest = 1 + np.abs(frequencies[1:-1] - 1 / self.period).argmin()
        density[nearest] += self.ratio / 2 / (frequencies[1] - frequencies[0])
        return np.log(self.sd**2 * density)


@dataclass(frozen=True)
class Matern:
    """γ(τ) = σ² 2^(1-ν) / Γ(ν) · uᵛ Kᵥ(u), with u = √(2ν) τ / range and ν the smoothness."""

    range: float = 2.0
    smoothness: float = 1.5
    sd: float = 1.0

    def __post_init__(self) -> None:
        require(self.range > 0 and self.sd > 0, "The range and the deviation are more than zero.")
        require(0.1 <= self.smoothness <= 10, "The smoothness is from 0.1 to 10, such as 1.5.")

    @property
    def name(self) -> str:
        return f"Matérn {self.smoothness:g}"

    def autocovariance(self, lags: int) -> Floats:
        nu, gamma = self.smoothness, np.zeros(lags)
        rate = (2 * nu) ** 0.5 / self.range
        u = rate * np.arange(1, min(lags, 2 + int(100 / rate)))
        gamma[: len(u) + 1] = np.r_[
            1, 2 ** (1 - nu) / special.gamma(nu) * u**nu * special.kv(nu, u)
        ]
        return self.sd**2 * gamma

    def draw(self, length: int, rng: np.random.Generator) -> Floats:
        return np.asarray(gaussian_draws(self.autocovariance, length, rng)[0])

    def log_density(self, frequencies: Floats) -> Floats:
        """The continuous spectrum summed over its aliases, the far ones as an integral."""
        nu, far = self.smoothness, 200
        scale = 2 * np.pi * self.range / (2 * nu) ** 0.5
        near = (1 + (scale * (frequencies + np.arange(-far, far + 1)[:, None])) ** 2) ** -(nu + 0.5)
        tails = special.betainc(nu, 0.5, 1 / (1 + (scale * (far + 0.5)) ** 2))
        return np.asarray(
            np.log(self.sd**2 * (scale / special.beta(nu, 0.5) * near.sum(0) + tails))
        )


@dataclass(frozen=True, eq=False)
class CosineProcess:
    """log f = Σ βⱼ cos 2πjω."""

    beta: Floats
    name = "random log-spectrum"

    @classmethod
    def random(
        cls, rng: np.random.Generator, smoothness: float = 0.2, size: float = 1.0
    ) -> CosineProcess:
        """A draw from the prior of linear Bayes: βⱼ has sd size · (1 - smoothness)^(j / 2)."""
        require(0.02 <= smoothness < 1, "The smoothness is at least 0.02 and less than 1.")
        require(0 < size <= 3, "The size is more than 0 and at most 3.")
        decay = (1 - smoothness) ** 0.5
        sds = size * decay ** np.arange(1, np.log(1e-3) / np.log(decay) + 1)
        return cls(np.r_[0, sds * rng.standard_normal(len(sds))])

    def autocovariance(self, lags: int) -> Floats:
        half = fft.next_fast_len(max(lags, 32 * len(self.beta)), real=True)
        log_density = fft.rfft(self.beta, 2 * half).real
        return np.asarray(fft.irfft(np.exp(log_density))[:lags])

    def draw(self, length: int, rng: np.random.Generator) -> Floats:
        """A circle longer than the memory always embeds."""
        drawn = gaussian_draws(self.autocovariance, max(length, 16 * len(self.beta)), rng)
        return drawn[0, :length]

    def log_density(self, frequencies: Floats) -> Floats:
        return self.beta @ cosine_basis(len(self.beta) - 1, frequencies)


@dataclass(frozen=True)
class Switching:
    """Normal values whose mean and spread follow a two-state Markov chain, begun in equilibrium."""

    means: tuple[float, ...] = (0.0, 3.0)
    sds: tuple[float, ...] = (1.0, 1.0)
    stays: tuple[float, ...] = (0.95, 0.9)  # the chance of staying in each state for another step
    name = "two-state switching"

    def __post_init__(self) -> None:
        pairs = len(self.means) == len(self.sds) == len(self.stays) == 2
        require(pairs, "Give two means, two deviations and two chances: one for each state.")
        require(min(self.sds) > 0, "The standard deviations are more than zero.")
        require(0 < min(self.stays) <= max(self.stays) < 1, "The chances lie between 0 and 1.")

    @property
    def _equilibrium(self) -> Floats:
        leaves = 1 - np.array(self.stays)
        return np.asarray(leaves[::-1] / leaves.sum())

    def draw(self, length: int, rng: np.random.Generator) -> Floats:
        visits = (np.arange(length) + rng.choice(2, p=self._equilibrium)) % 2
        ends = np.cumsum(rng.geometric(1 - np.array(self.stays)[visits]).clip(max=length))
        states = visits[np.searchsorted(ends, np.arange(length), side="right")]
        return np.asarray(rng.normal(np.array(self.means)[states], np.array(self.sds)[states]))

    def log_density(self, frequencies: Floats) -> Floats:
        shares = self._equilibrium
        between = shares.prod() * (self.means[1] - self.means[0]) ** 2
        within = shares @ np.square(self.sds)
        return np.asarray(
            np.log(within + between * decay_density(sum(self.stays) - 1, frequencies))
        )
