"""Cholesky factors of covariances, and whitening by them."""

import numpy as np
from scipy import linalg
from scipy.linalg import blas

from engine.arrays import Floats, compiled


def cholesky(covariance: Floats, noise: Floats) -> Floats:
    """Of the covariance plus noise, kept above rounding error. The covariance is overwritten."""
    rounding = len(noise) * np.finfo(float).eps * covariance.diagonal()
    covariance.flat[:: len(noise) + 1] += noise + rounding
    if _is_toeplitz(covariance) and (upper := _schur(covariance[0]))[-1, -1] > 0:
        return upper.T
    root: Floats = linalg.cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)
    return root


def whitened(root: Floats, *columns: Floats) -> Floats:
    """L⁻¹ times the columns side by side. Solving from the right spares a transposed copy."""
    right = np.hstack(columns).T
    return np.asarray(blas.dtrsm(1.0, root, right, side=1, lower=1, trans_a=1, overwrite_b=1).T)


@compiled
def _is_toeplitz(matrix: Floats) -> bool:
    for i in range(len(matrix) - 1, 0, -1):
        row, above = matrix[i, i:], matrix[0]
        for j in range(len(row)):
            if row[j] != above[j]:
                return False
    return True


@compiled
def _schur(first: Floats) -> Floats:
    """Lᵀ of the Toeplitz matrix with this first row, in quadratic time; NaN if it has none.

    Schur's algorithm, with the hyperbolic rotations in their stable, mixed form.
    """
    size = len(first)
    upper, other = np.zeros((size, size)), np.empty(size)
    for j in range(size):
        upper[0, j] = other[j] = first[j] / np.sqrt(first[0])
    for i in range(1, size):
        above, row, rest = upper[i - 1, i - 1 :], upper[i, i:], other[i:]
        partial = rest[0] / above[0]
        cosine = np.sqrt((1 - partial) * (1 + partial))
        secant = 1 / cosine
        for j in range(len(row)):
            row[j] = (above[j] - partial * rest[j]) * secant
            rest[j] = cosine * rest[j] - partial * row[j]
        row[0] = cosine * above[0]
    return upper
