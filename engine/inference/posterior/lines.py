"""The harmonics of a fixed seasonal pattern. They have a variance, but no density."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.inference.model.seasons import Harmonics
from engine.inference.posterior.ensemble import Member

SMALLEST_SHARE = 0.002  # of the pattern's variance


@dataclass(frozen=True)
class Line:
    frequency: float
    variance: float


@dataclass(frozen=True, eq=False)
class Pattern:
    """The posterior of the amplitudes of cos 2π frequency · step, then of the sines."""

    frequencies: Floats
    variances: Floats  # what each harmonic, as estimated, adds to the series' variance
    doubt: Floats  # the amplitudes' covariance

    @property
    def lines(self) -> tuple[Line, ...]:
        return tuple(
            Line(float(self.frequencies[k]), float(self.variances[k]))
            for k in np.argsort(self.frequencies)
            if self.variances[k] > SMALLEST_SHARE * self.variances.sum()
        )


def seasonal_pattern(members: list[Member], units: list[float]) -> Pattern:
    """In data units, which are `units` times each member's own."""
    blocks = [block for block in members[0].data.design.blocks if isinstance(block, Harmonics)]
    frequencies = np.concatenate([np.empty(0), *(block.frequencies for block in blocks)])
    size = 2 * len(frequencies)
    means, covariance = np.zeros((len(members), size)), np.zeros((size, size))
    for k, (member, unit) in enumerate(zip(members, units, strict=True) if size else ()):
        beta = member.coefficients
        parts = beta.design.parts(np.arange(len(beta.mean)))
        places = np.hstack([own.reshape(2, -1) for b, own in parts if isinstance(b, Harmonics)])
        root = np.zeros((len(beta.mean), len(beta.root)))
        root[beta.design.used] = unit * beta.root
        means[k], root = unit * beta.mean[places.ravel()], root[places.ravel()]
        covariance += root @ root.T / len(members)
    squares = (means**2).mean(axis=0).reshape(2, -1).sum(axis=0)
    away = means - means.mean(axis=0)
    variances = squares / np.where(frequencies == 0.5, 1, 2)
    return Pattern(frequencies, variances, covariance + away.T @ away / len(members))
