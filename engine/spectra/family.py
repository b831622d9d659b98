"""What a family of spectra provides.

Frequencies are in cycles per base step on [0, ½] and f is two-sided, so variance = 2∫f.
A family gives the shape of log f only: the model adds the overall size. Its parameters are
standardised, so that the prior of every family is N(0, I).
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

    def jacobian(self, theta: Floats, frequencies: Floats) -> Floats:
        """∂ log f / ∂θ at one (size,) point, as (size, frequencies)."""

    def start(self, log_density: Floats) -> Floats:
        """Parameters whose spectrum resembles one given at even steps from 0 to ½ inclusive."""

    def mirror(self, theta: Floats) -> Floats:
        """The parameters of f(½ - ω)."""
