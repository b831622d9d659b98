"""The harmonics of a fixed seasonal pattern. They have a variance, but no density."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.inference.draws import Draws, thin
from engine.inference.fixed import FixedParts

SMALLEST_SHARE = 0.002  # of the pattern's variance


@dataclass(frozen=True)
class Line:
    frequency: float
    variance: float


def seasonal_lines(
    groups: tuple[Draws, ...], seasons: tuple[float, ...], level: float
) -> tuple[Line, ...]:
    """In data units; `level` converts those on the log scale."""
    draws = [draw for group in thin(groups, 12) for draw in group.one_by_one()]
    parts = FixedParts.unknown(groups[0].evidence.rows, seasons)
    variances = np.zeros(len(parts.frequencies))
    for draw in draws:
        scaling = draw.evidence.scaling
        amplitudes = _amplitudes(draw, parts) * scaling.unit(level)
        variances += (
            (amplitudes**2).sum(axis=0) / np.where(parts.frequencies == 0.5, 1, 2) / len(draws)
        )
    return tuple(
        Line(float(parts.frequencies[k]), float(variances[k]))
        for k in np.argsort(parts.frequencies)
        if variances[k] > SMALLEST_SHARE * variances.sum()
    )


def _amplitudes(draw: Draws, parts: FixedParts) -> Floats:
    """The posterior mean of each cosine and sine: prior variance times Xᵀ K⁻¹ y."""
    evidence, structure = draw.evidence, draw.model.structure
    if evidence.fixed:
        return evidence.fixed.amplitudes
    prior = np.zeros(len(parts.frequencies))
    variances = structure.variances(draw.theta[0, -len(structure.terms) - 1 :])
    for term, variance in zip(structure.terms, variances[1:], strict=True):
        if term.fixed and term.role == "season":
            prior[np.isin(parts.frequencies, term.frequencies)] += variance * term.weights
    if not prior.any():
        return np.zeros((2, len(prior)))
    rows = evidence.rows
    design = parts.design(rows.ends, rows.shapes, rows.filters)[:, 2:]
    columns = np.column_stack([design, evidence.values])
    gamma = draw.model.autocovariance(draw.theta, evidence.layout.lags)[0] + evidence.level_variance
    white = evidence.likelihood.whitened(gamma, columns.__getitem__, len(rows))[1]
    return np.asarray(prior * (white[:, -1] @ white[:, :-1]).reshape(2, -1))
