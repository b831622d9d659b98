"""Posterior modes by Fisher scoring, each with its Laplace approximation."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from engine.arrays import Floats
from engine.inference.likelihood.dataset import Dataset
from engine.inference.model.process import Model
from engine.inference.posterior.draws import Draws
from engine.scoring import step_uphill

LONGEST_STEP = 2.0  # in prior standard deviations, along any one parameter


@dataclass(frozen=True)
class Target:
    """The posterior of one model's parameters under one transform."""

    model: Model
    data: Dataset
    log_prior: float = field(compare=False)

    def __call__(self, theta: Floats) -> Floats:
        """The log joint density of each row, less the constant of the normal prior."""
        likelihood = self.data.likelihood
        gamma = self.model.autocovariance(theta, likelihood.layout.lags)
        densities = likelihood(gamma + self.data.level_variance)
        return np.asarray(self.log_prior + densities - np.einsum("ij,ij->i", theta, theta) / 2)

    def at(self, theta: Floats) -> Mode | None:
        likelihood = self.data.likelihood
        gamma, slopes = self.model.jacobian(theta, likelihood.layout.lags)
        value, gradient, information = likelihood.score(gamma + self.data.level_variance, slopes)
        information.flat[:: len(theta) + 1] += 1
        gradient = gradient - theta
        root, step, failed = lapack.dposv(information, gradient)
        gain = float(step @ gradient) / 2
        if failed or not np.isfinite(value + gain):
            return None
        return Mode(
            self, theta, self.log_prior + value - float(theta @ theta) / 2, root, step, gain
        )


@dataclass(frozen=True, eq=False)
class Mode:
    """A point on the way to a mode. The curvature is RᵀR, for the upper triangle R of `factor`."""

    target: Target
    theta: Floats
    log_density: float
    factor: Floats
    step: Floats
    gain: float  # the rise that the step promises
    steps: int = 0
    rise: float = np.inf  # that the last step brought

    @cached_property
    def root(self) -> Floats:
        return np.triu(self.factor)

    @cached_property
    def log_evidence(self) -> float:
        return self.log_density - float(np.log(self.factor.diagonal()).sum())

    @property
    def log_likelihood(self) -> float:
        return self.log_density - self.target.log_prior + float(self.theta @ self.theta) / 2

    @property
    def draw(self) -> Draws:
        return Draws(self.target.model, self.target.data, self.theta[None])

    def distance(self, theta: Floats) -> Floats:
        """The squared distance of each row, in posterior standard deviations."""
        return np.asarray((((theta - self.theta) @ self.root.T) ** 2).sum(axis=-1))

    def climb(self) -> Mode:
        """One step uphill, shortened until it rises."""
        ahead = step_uphill(self.target.at, self, LONGEST_STEP, tries=4)
        if ahead is None:
            return replace(self, gain=0.0)
        return replace(ahead, steps=self.steps + 1, rise=ahead.log_density - self.log_density)
