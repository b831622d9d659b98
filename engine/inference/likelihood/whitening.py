"""The Gaussian density of one window of rows, and its derivatives.

The window's covariance is K[i, j] = table[index[i, j]], plus noise on the diagonal. Its first
`lead` rows are evenly spaced, so Levinson's recursion whitens them in quadratic time; the rest are
conditioned on them by Cholesky. The first `given` rows are conditioned on and not counted.
`data` has a row for each replicate, or any matrix with the same scatter as `count` replicates.
Its last `columns` rows are instead columns of a design, whose standard normal coefficients are
integrated out. A matrix that is not positive definite gives NaN.
"""

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, compiled

Index = NDArray[np.int32]

# Relative to the variance: keeps the factorisation above the rounding error of double precision.
NUGGET = 1e-13


@compiled
def _dot(left: Floats, right: Floats, count: int) -> float:
    total = 0.0
    for k in range(count):
        total += left[k] * right[k]
    return total


@compiled
def _add(total: Floats, weight: float, terms: Floats, count: int) -> None:
    for k in range(count):
        total[k] += weight * terms[k]


@compiled
def _levinson(column: Floats) -> Floats:
    """The lower triangular U with U T Uᵀ = I, for the Toeplitz T with this first column."""
    size = len(column)
    whitener, forward, backward = np.zeros((size, size)), np.zeros(size), np.zeros(size)
    forward[size - 1] = backward[0] = 1.0
    variance = column[0]
    for i in range(size):
        ahead = forward[size - 1 - i :]
        if i:
            partial = _dot(ahead, column, i + 1) / variance
            for k in range(i + 1):
                a, b = ahead[k], backward[k]
                ahead[k], backward[k] = a - partial * b, b - partial * a
            variance *= 1 - partial * partial
        _add(whitener[i], 1 / np.sqrt(variance), ahead, i + 1)
    return whitener


@compiled
def _factor(table: Floats, index: Index, noise: Floats, lead: int) -> tuple[Floats, Floats, Floats]:
    """The lead's whitener, the rest's covariance V with the whitened lead, and chol(rest - VVᵀ)."""
    rest = len(noise) - lead
    column, cross = np.empty(lead), np.empty((rest, lead))
    for j in range(lead):
        column[j] = table[index[0, j]]
    column[0] += noise[0] + NUGGET * column[0]
    head = _levinson(column)
    for i in range(rest):
        for j in range(lead):
            cross[i, j] = table[index[lead + i, j]]
    cross = cross @ head.T
    root = cross @ cross.T
    for i in range(rest):
        entries, row = index[lead + i, lead:], root[i]
        for j in range(i):
            row[j] = (table[entries[j]] - row[j] - _dot(row, root[j], j)) / root[j, j]
        variance = table[entries[i]] * (1 + NUGGET) + noise[lead + i]
        row[i] = np.sqrt(variance - row[i] - _dot(row, row, i))
    return head, cross, root


@compiled
def _whiten(head: Floats, cross: Floats, root: Floats, data: Floats) -> Floats:
    lead, white = len(head), np.empty(data.shape)
    first = np.ascontiguousarray(data[:, :lead]) @ head.T
    explained = first @ cross.T
    for r in range(len(data)):
        for j in range(lead):
            white[r, j] = first[r, j]
        rest = white[r, lead:]
        for i in range(len(root)):
            rest[i] = (data[r, lead + i] - explained[r, i] - _dot(root[i], rest, i)) / root[i, i]
    return white


@compiled
def _log_density(head: Floats, root: Floats, white: Floats, given: int, count: float) -> float:
    lead, size, total = len(head), white.shape[1], 0.0
    for i in range(given, size):
        total += count * np.log(head[i, i] if i < lead else 1 / root[i - lead, i - lead])
    for r in range(len(white)):
        total -= _dot(white[r, given:], white[r, given:], size - given) / 2
    return float(total - count * (size - given) * np.log(2 * np.pi) / 2)


@compiled
def _integrate(white: Floats, columns: int) -> float:
    """Turn whitened [y; X] into [y - β̂X; RX], for β's posterior covariance RᵀR, in place.

    Their scatter is the mean of that of y - βX, so it has the marginal density's gradient (Fisher's
    identity). Returns what must be added to its log density to give the marginal one.
    """
    if not columns:
        return 0.0
    design = white[1:]
    root = design @ design.T
    total = 0.0
    for i in range(columns):
        row = root[i]
        for j in range(i):
            row[j] = (row[j] - _dot(row, root[j], j)) / root[j, j]
            _add(design[i], -row[j], design[j], white.shape[1])
        row[i] = np.sqrt(1 + row[i] * (1 + NUGGET) - _dot(row, row, i))
        design[i] /= row[i]
        total += _dot(design[i], design[i], white.shape[1]) / 2 - np.log(row[i])
    beta = design @ white[0]
    white[0] -= beta @ design
    for i in range(columns - 1, -1, -1):
        beta[i] /= root[i, i]
        _add(beta, -beta[i], root[i], i)
    return float(total - _dot(beta, beta, columns) / 2)


@compiled
def log_densities(
    tables: Floats,
    index: Index,
    noise: Floats,
    lead: int,
    given: int,
    data: Floats,
    count: float,
    columns: int,
) -> Floats:
    """The log density under each row of `tables`."""
    result = np.empty(len(tables))
    for draw in range(len(tables)):
        head, cross, root = _factor(tables[draw], index, noise, lead)
        white = _whiten(head, cross, root, data)
        result[draw] = _integrate(white, columns)
        result[draw] += _log_density(head, root, white, given, count)
    return result


@compiled
def _rest_whitener(head: Floats, cross: Floats, root: Floats) -> Floats:
    """The rows of the whole window's whitener that follow the lead."""
    lead, rest = len(head), len(root)
    explained, tail = cross @ head, np.zeros((rest, lead + rest))
    for i in range(rest):
        row = tail[i]
        _add(row, -1 / root[i, i], explained[i], lead)
        row[lead + i] = 1 / root[i, i]
        for j in range(i):
            _add(row, -root[i, j] / root[i, i], tail[j], lead + j + 1)
    return tail


@compiled
def whitener(table: Floats, index: Index, noise: Floats, lead: int, given: int) -> Floats:
    """(counted rows, rows): the weights that give each row's standardised one-step error."""
    head, cross, root = _factor(table, index, noise, lead)
    tail, result = _rest_whitener(head, cross, root), np.zeros((len(noise) - given, len(noise)))
    for i in range(given, len(noise)):
        row = head[i] if i < lead else tail[i - lead]
        _add(result[i - given], 1.0, row, len(row))
    return result


@compiled
def _unwhiten(head: Floats, tail: Floats, white: Floats) -> Floats:
    """K⁻¹y from the whitened y."""
    lead = len(head)
    solved = np.ascontiguousarray(white[:, lead:]) @ tail
    first = np.ascontiguousarray(white[:, :lead]) @ head
    for r in range(len(white)):
        _add(solved[r], 1.0, first[r], lead)
    return solved


@compiled
def _add_toeplitz_inverse(
    by_entry: Floats, weight: float, index: Index, head: Floats, size: int
) -> None:
    """Gohberg and Semencul: T⁻¹'s diagonal sums, from the last row of T's whitener alone."""
    last = head[size - 1]
    for lag in range(size):
        total = 0.0
        for k in range(size - lag):
            total += (2 * k + lag + 2 - size) * last[k] * last[k + lag]
        by_entry[index[0, lag]] += weight * total * (2 if lag else 1)


@compiled
def _moved(slopes: Floats, index: Index, lead: int, alpha: Floats) -> Floats:
    """∂K α, as (rows, parameters)."""
    size, parameters = len(alpha), slopes.shape[1]
    moved, by_lag = np.zeros((size, parameters)), np.empty((lead, parameters))
    for lag in range(lead):
        for k in range(parameters):
            by_lag[lag, k] = slopes[index[0, lag], k]
    # Within the lead, gather α by lag and multiply matrices.
    ahead, behind, gathered = np.zeros(2 * lead), np.zeros(2 * lead), np.empty((32, lead))
    for j in range(lead):
        ahead[j] = behind[lead - 1 - j] = alpha[j]
    for first in range(0, lead, 32):
        count = min(32, lead - first)
        for i in range(first, first + count):
            row, later, earlier = gathered[i - first], ahead[i:], behind[lead - 1 - i :]
            for lag in range(lead):
                row[lag] = later[lag] + earlier[lag]
            row[0] = alpha[i]
        np.dot(gathered[:count], by_lag, moved[first : first + count])
    for i in range(size):
        for j in range(lead if i < lead else 0, size):
            entry, weight = np.uint32(index[i, j]), alpha[j]
            for k in range(parameters):
                moved[i, k] += weight * slopes[entry, k]
    return moved


@compiled
def score(
    table: Floats,
    slopes: Floats,
    index: Index,
    noise: Floats,
    lead: int,
    given: int,
    data: Floats,
    count: float,
    columns: int,
    probes: Floats,
    by_entry: Floats,
    information: Floats,
) -> float:
    """The log density. Adds its derivative in each table entry, and its curvature.

    The derivative in K is (ααᵀ - K⁻¹) / 2 with α = K⁻¹y. With slopes = ∂table / ∂θ as
    (entries, parameters), the curvature is the average information (∂K α)ᵀ K⁻¹ (∂K α) / 2, taken
    on the few replicates in `probes`.
    """
    size, parameters = len(noise), slopes.shape[1]
    head, cross, root = _factor(table, index, noise, lead)
    white, tail = _whiten(head, cross, root, data), _rest_whitener(head, cross, root)
    density = _integrate(white, columns)
    density += _log_density(head, root, white, given, count)
    design = white[len(white) - columns :].copy()
    probed = white[:1].copy() if columns else _whiten(head, cross, root, probes)

    # α = a + b, from the given and the counted rows; the conditional density keeps ααᵀ - aaᵀ.
    alpha = _unwhiten(head, tail, white)
    for r in range(len(white)):
        white[r, given:] = 0.0
    known = _unwhiten(head, tail, white)
    counted, replicates = tail[max(given - lead, 0) :], len(white)
    left = np.zeros((replicates + len(counted), size))
    right = np.zeros(left.shape)
    for r in range(replicates):
        for i in range(size):
            left[r, i], right[r, i] = alpha[r, i] + known[r, i], alpha[r, i] - known[r, i]
    for r in range(len(counted)):
        _add(left[replicates + r], -count, counted[r], size)
        _add(right[replicates + r], 1.0, counted[r], size)
    left = np.ascontiguousarray(left.T)
    diagonals = np.zeros(2 * lead)
    for first in range(0, size, 32):
        weights = left[first : first + 32] @ right
        for i in range(first, first + len(weights)):
            row, places = weights[i - first], index[i]
            if i < lead:
                _add(diagonals[lead - i :], 0.5, row, lead)
            for j in range(lead if i < lead else 0, size):
                by_entry[np.uint32(places[j])] += row[j] / 2
    for lag in range(1 - lead, lead):
        by_entry[index[0, abs(lag)]] += diagonals[lead + lag]
    if given < lead:
        _add_toeplitz_inverse(by_entry, -count / 2, index, head, lead)
        _add_toeplitz_inverse(by_entry, count / 2, index, head, given)

    alpha = _unwhiten(head, tail, probed)
    share = count / len(probes) * (size - given) / size / 2
    for r in range(len(probes)):
        moved = np.ascontiguousarray(_moved(slopes, index, lead, alpha[r]).T)
        white = _whiten(head, cross, root, moved)
        gram = white @ white.T
        if columns:
            taken = white @ design.T
            gram -= taken @ taken.T
        for k in range(parameters):
            _add(information[k], share, gram[k], parameters)
    return density
