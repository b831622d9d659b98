"""What a family of spectra provides.

Frequencies are in cycles per base step on [0, ½] and f is two-sided, so variance = 2∫f.
A family gives a shape with ∫ log f = 0, that is with unit innovation variance; the model adds the
size. Narrow peaks come on top of that. Parameters are standardised, so that the prior of every
family is N(0, I).
"""

from typing import Protocol

from engine.arrays import Floats


class Family(Protocol):
    """A frozen, hashable value."""

    @property
    def name(self) -> str:
        """As shown to the user."""

    @property
    def size(self) -> int:
        """The number of parameters."""

    def log_density(self, theta: Floats, frequencies: Floats) -> Floats:
        """(draws, size) parameters to (draws, frequencies) values of log f."""

    def autocovariance(self, theta: Floats, lags: int) -> Floats:
        """(draws, size) parameters to (draws, lags) autocovariances."""

    def jacobian(self, theta: Floats, lags: int) -> tuple[Floats, Floats]:
        """The autocovariance at one (size,) point, and its (size, lags) derivatives."""

    def start(self, log_density: Floats) -> Floats:
        """Parameters whose spectra resemble rows given at even steps from 0 to ½ inclusive."""

    def mirror(self, theta: Floats) -> Floats:
        """The parameters of f(½ - ω)."""
