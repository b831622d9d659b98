"""A stand-in for the posterior of a long record, which costs nothing to evaluate.

Plenty of data pin down sums of variances, such as that of a random walk and the remainder. In log
variances such a ridge is curved, and Gaussian draws fall off it. So the log-likelihood is taken as
quadratic in the variances themselves, and only the prior as Gaussian in their logs.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from engine.arrays import Floats
from engine.inference.fitting.modes import Mode, Target

_PLENTY = 5.0  # information about one log variance: that of ten independent values


@dataclass(frozen=True)
class _Sketch(Target):
    mode: Mode = field(compare=False)

    def __call__(self, theta: Floats) -> Floats:
        mode, first, root = self.mode, self.model.family.size, self.model.structure.root
        information, inverse = (
            mode.root.T @ mode.root - np.eye(len(mode.theta)),
            np.linalg.inv(root),
        )
        # A term that dominates a few values, as a slope does, has a likelihood that is closer to
        # quadratic in the log. Its share of what it acts on is its information over its row's sum.
        by_variance = inverse.T @ information[first:, first:] @ inverse
        own = by_variance.diagonal().clip(min=1e-12)
        bend = own / np.maximum(by_variance.sum(axis=1), own) / (1 + own / _PLENTY)
        away = theta - mode.theta
        away[:, first:] = np.log1p(bend * np.expm1(away[:, first:] @ root.T)) / bend @ inverse.T
        rise = away @ mode.theta - ((away @ information) * away).sum(axis=1) / 2
        return np.asarray(mode.log_density + rise + (mode.theta**2 - theta**2).sum(axis=1) / 2)


def sketched(mode: Mode) -> Mode:
    target = mode.target
    return replace(mode, target=_Sketch(target.model, target.data, target.log_prior, mode))
