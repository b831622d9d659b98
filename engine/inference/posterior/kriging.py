"""The Gaussian law of any sums of the process given the record, under one draw of the model.

A short record is used whole. In a long one each target is conditioned on the rows around it, so
the cost is linear; forecasts get a longer look back. All is in the scaled units z. Unless `robust`
is off, a row that the others cannot explain is taken as partly a one-off.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from engine.arrays import Floats, Ints
from engine.inference.likelihood.evidence import Evidence
from engine.inference.model.rows import Rows, Sums
from engine.inference.model.structure import Role
from engine.inference.posterior.draws import Draws, thin
from engine.work import Progress, Work

MOST_ROWS = 720  # in one neighbourhood
_TARGETS_AT_ONCE = 768
SURPRISE = 6.0  # a squared leave-one-out score beyond which a value is partly a one-off


@dataclass(frozen=True)
class Conditioned:
    """Targets given some rows: `gains` is L⁻¹ cov(rows, targets), where LLᵀ = cov(rows)."""

    mean: Floats
    gains: Floats
    extra: Floats  # (targets, any) root of the covariance that one-offs and the fixed parts add


def neighbourhoods(rows: Rows, ends: Ints) -> list[tuple[Ints, Ints]]:
    """Pairs of (rows, targets). A target's rows do not depend on what else is asked for."""
    count = len(rows)
    block = 96 if count < 20_000 else 48
    place = np.searchsorted(rows.ends, ends)
    labels = np.where(place == count, -1, np.where(ends < rows.starts[0], -2, place // block))
    if count <= MOST_ROWS // 2:
        labels[:] = -1
    order = np.argsort(labels, kind="stable")
    pairs = []
    for targets in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        label = int(labels[targets[0]])
        first, last = label * block - block // 2, (label + 1) * block + block // 2
        if label < 0:
            first, last = (count - MOST_ROWS, count) if label == -1 else (0, MOST_ROWS)
        near = np.arange(max(first, 0), min(last, count))
        pairs += [
            (near, part) for part in np.array_split(targets, -(-len(targets) // _TARGETS_AT_ONCE))
        ]
    return pairs


def lags_between(near: Sums, targets: Sums) -> int:
    return int(np.ptp(np.concatenate([near.steps, targets.steps]))) + 1


def condition(
    evidence: Evidence,
    near: Ints,
    targets: Sums,
    gamma: Floats,
    part: Floats | None = None,
    *,
    robust: bool = True,
) -> Conditioned:
    """With `part`, the targets are sums of only the part that has this autocovariance."""
    sums, values = evidence.tangent
    sums, rows, fixed = sums.take(near), evidence.rows, evidence.fixed
    covariance = sums.covariance(sums, gamma)
    rounding = len(near) * np.finfo(float).eps * covariance.diagonal()
    covariance.flat[:: len(near) + 1] += evidence.noise[near] + rounding
    root = np.asarray(np.linalg.cholesky(covariance), float)
    cross = sums.covariance(targets, gamma if part is None else part)
    extra = np.zeros((len(targets), 0))
    if robust and (shocks := _one_offs(root, sums, values[near])):
        steps, sds = shocks
        impulse = np.eye(1, len(gamma))[0]
        loads = sums.covariance(steps, impulse) * sds
        root = np.asarray(np.linalg.cholesky(covariance + loads @ loads.T), float)
        if part is None:
            extra = targets.covariance(steps, impulse) * sds
            cross += loads @ extra.T
    columns = [values[near, None], cross]
    if fixed and part is None:
        columns.append(fixed.design(rows.ends[near], rows.shapes[near], rows.filters))
    white = linalg.solve_triangular(root, np.hstack(columns), lower=True, check_finite=False)
    gains = white[:, 1 : len(targets) + 1]
    if fixed and part is None:
        width = int(targets.widths[0])
        shapes, filters = np.zeros(len(targets), dtype=np.int64), (targets.weights[:width],)
        design = fixed.design(targets.starts + width - 1, shapes, filters)
        extra = np.hstack([extra, (design - gains.T @ white[:, len(targets) + 1 :]) @ fixed.root])
    return Conditioned(white[:, 0] @ gains, gains, extra)


def _one_offs(root: Floats, sums: Sums, values: Floats) -> tuple[Sums, Floats] | None:
    """The steps of the rows that the others cannot explain, and the sd of a shock to each.

    Such a row then sways its neighbours and the seasonal pattern less. The first and last rows are
    spared, since there a one-off cannot be told from a lasting change.
    """
    whitener = linalg.lapack.dtrtri(root.T)[0]
    precisions = np.einsum("ij,ij->i", whitener, whitener)
    excess = (whitener @ (values @ whitener)) ** 2 / precisions - SURPRISE
    odd = np.flatnonzero(excess[1:-1] > 0) + 1
    if not len(odd):
        return None
    own = sums.take(odd)
    variances = excess[odd] / 2 / precisions[odd] / own.total(own.weights)
    return Sums.even(own.steps), np.repeat(np.sqrt(variances), own.widths)


def krige(
    draw: Draws, targets: Sums, role: Role | None = None, *, robust: bool = True
) -> Work[tuple[Floats, Floats]]:
    """The mean and variance of each target. With a `role`, the mean of that part alone."""
    evidence, model = draw.evidence, draw.model
    pairs = neighbourhoods(evidence.rows, targets.starts + targets.widths - 1)
    parts = [(near, index, targets.take(index)) for near, index in pairs]
    lags = max(lags_between(evidence.rows.sums.take(near), sums) for near, _, sums in parts)
    gamma, part = model.autocovariance(draw.theta, lags)[0] + evidence.level_variance, None
    if role:
        keep = np.array(
            [False] + [term.role == role for term in model.structure.terms], dtype=float
        )
        part = model.autocovariance(draw.theta, lags, keep)[0]
        part += evidence.level_variance * (role == "trend")
    mean, variance = np.empty((2, len(targets)))
    for done, (near, index, sums) in enumerate(parts):
        given = condition(evidence, near, sums, gamma, part, robust=robust)
        explained = np.einsum("ij,ij->j", given.gains, given.gains)
        mean[index] = given.mean
        variance[index] = sums.variances(gamma) - explained + (given.extra**2).sum(axis=1)
        yield Progress(done / len(parts), "Predicting")
    if fixed := evidence.fixed:
        series = {None: fixed.__call__, "trend": fixed.trend, "season": fixed.pattern}[role]
        mean += targets.total(series(targets.steps))
    return mean, variance.clip(min=0)


def relinearised(groups: tuple[Draws, ...], most: int, passes: int) -> Work[Evidence]:
    """The groups' shared evidence, with log-scale totals linearised about their mean hindcast."""
    evidence = groups[0].evidence
    if not evidence.curved:
        return evidence
    rows = evidence.rows
    wide = np.repeat(rows.widths > 1, rows.widths)
    steps, places = np.unique(rows.sums.steps[wide], return_inverse=True)
    for _ in range(passes):
        laws = []
        for group in thin(groups, most):
            for draw in replace(group, evidence=evidence).one_by_one():
                # A one-off's variance would raise its total, and so feed on itself.
                laws.append((yield from krige(draw, Sums.even(steps), robust=False)))
        hindcast = np.zeros((2, len(wide)))
        hindcast[:, wide] = np.mean(laws, axis=0)[:, places]
        evidence = replace(evidence, hindcast=(hindcast[0], hindcast[1]))
    return evidence
