"""The harmonics of a fixed seasonal pattern. They have a variance, but no density."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.inference.model.fixed import FixedParts
from engine.inference.posterior.draws import Draws, thin
from engine.work import finish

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


def seasonal_pattern(
    groups: tuple[Draws, ...], seasons: tuple[float, ...], level: float
) -> Pattern:
    """In data units; `level` converts draws on the log scale."""
    draws = [draw for group in thin(groups, 12) for draw in group.one_by_one()]
    parts = FixedParts.unknown(groups[0].evidence.rows, seasons)
    size = 2 * len(parts.frequencies)
    means, doubt = np.zeros((len(draws), size)), np.zeros((size, size))
    for k, draw in enumerate(draws if size else ()):
        mean, covariance = _amplitudes(draw, parts)
        unit = draw.evidence.scaling.unit(level)
        means[k] = unit * mean
        doubt += unit**2 * covariance / len(draws)
    squares = (means**2).mean(axis=0).reshape(2, -1).sum(axis=0)
    away = means - means.mean(axis=0)
    variances = squares / np.where(parts.frequencies == 0.5, 1, 2)
    return Pattern(parts.frequencies, variances, doubt + away.T @ away / len(draws))


def _amplitudes(draw: Draws, parts: FixedParts) -> tuple[Floats, Floats]:
    """Their mean D Xᵀ K⁻¹ y and covariance D - D Xᵀ K⁻¹ X D, for prior variances D."""
    evidence, structure = draw.evidence, draw.model.structure
    if fixed := evidence.fixed:
        if not fixed.amplitudes.size:
            return np.zeros(2 * len(parts.frequencies)), np.zeros((1, 1))
        return fixed.amplitudes.ravel(), fixed.root[2:] @ fixed.root[2:].T
    prior = np.zeros(len(parts.frequencies))
    variances = structure.variances(draw.theta[0, -len(structure.terms) - 1 :])
    for term, variance in zip(structure.terms, variances[1:], strict=True):
        if term.fixed and term.role == "season":
            prior[np.isin(parts.frequencies, term.frequencies)] += variance * term.weights
    prior = np.tile(prior, 2)
    if not prior.any():
        return prior, np.diag(prior)
    rows = evidence.rows
    design = parts.design(rows.ends, rows.shapes, rows.filters)[:, 2:]
    columns = np.column_stack([design, evidence.values])
    gamma = draw.model.autocovariance(draw.theta, evidence.layout.lags)[0] + evidence.level_variance
    white = finish(evidence.likelihood.whitened(gamma, columns.__getitem__, len(rows)))[1]
    gains = prior * white[:, :-1]
    return white[:, -1] @ gains, np.diag(prior) - gains.T @ gains
