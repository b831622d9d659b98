"""One candidate explanation of a record: a family for the remainder, plus a structure."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.inference.model.components import Structure
from engine.spectra.family import Family


@dataclass(frozen=True)
class Model:
    """θ is the family's parameters, then the structure's; its prior is N(0, I)."""

    family: Family
    structure: Structure

    @property
    def name(self) -> str:
        return self.family.name

    @property
    def size(self) -> int:
        return self.family.size + 1 + len(self.structure.terms)

    def split(self, theta: Floats) -> tuple[Floats, Floats]:
        """The family's parameters, and the variances of the remainder and of each term."""
        size = self.family.size
        return theta[..., :size], self.structure.variances(theta[..., size:])

    def autocovariance(self, theta: Floats, lags: int, keep: Floats | float = 1.0) -> Floats:
        """(draws, lags). `keep` multiplies the variances, and so picks some of the parts."""
        shape, variances = self.split(theta)
        variances = variances * keep
        gamma = variances[:, :1] * self.family.autocovariance(shape, lags)
        if self.structure.terms:
            gamma += variances[:, 1:] @ self.structure.shapes(lags)
        return gamma

    def jacobian(self, theta: Floats, lags: int) -> tuple[Floats, Floats]:
        """The autocovariance at one point, and its (size, lags) derivatives."""
        shape, variances = self.split(theta)
        remainder, slopes = self.family.jacobian(shape, lags)
        parts = variances[:, None] * np.concatenate([remainder[None], self.structure.shapes(lags)])
        return parts.sum(axis=0), np.concatenate(
            [variances[0] * slopes, self.structure.root.T @ parts]
        )

    def log_density(self, theta: Floats, frequencies: Floats) -> Floats:
        """(draws, frequencies) values of log f, random trend and season included."""
        shape, variances = self.split(theta)
        remainder = np.log(variances[:, :1]) + self.family.log_density(shape, frequencies)
        if not self.structure.terms:
            return np.asarray(remainder)
        others = variances[:, 1:] @ self.structure.densities(frequencies)
        return np.asarray(np.log(np.exp(remainder) + others))

    def mirror(self, theta: Floats) -> Floats:
        size = self.family.size
        return np.concatenate([self.family.mirror(theta[..., :size]), theta[..., size:]], axis=-1)
