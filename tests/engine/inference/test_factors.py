"""The quick Cholesky factors, against numpy's."""

import numpy as np
import pytest
from scipy.linalg import toeplitz

from engine.inference.posterior.factors import cholesky, whitened

LAGS = np.arange(300)


@pytest.mark.parametrize("uneven", [False, True])
@pytest.mark.parametrize(
    ("gamma", "noise"),
    [
        (np.array([2.0]), 0.0),
        (0.8**LAGS, 0.1),
        (1e6 + 0.9999**LAGS, 0.0),
        (np.exp(-((LAGS / 30) ** 2)), 1e-9),
        (np.cos(LAGS / 3), 1e-10),
    ],
)
def test_the_factor_gives_the_covariance_back_however_near_singular(gamma, noise, uneven):
    noises = np.full(len(gamma), noise)
    noises[len(gamma) // 2] += uneven
    root = cholesky(toeplitz(gamma), noises)
    assert not np.triu(root, 1).any()
    assert (root.diagonal() > 0).all()
    whole = toeplitz(gamma) + np.diag(noises)
    np.testing.assert_allclose(root @ root.T, whole, rtol=0, atol=1e-12 * gamma[0])


@pytest.mark.parametrize("gamma", [[1.0, 2.0], [1.0, 0.9, -0.9, 0.0], [0.0, 0.0], [-1.0]])
def test_what_is_no_covariance_is_refused(gamma):
    with pytest.raises(np.linalg.LinAlgError):
        cholesky(toeplitz(gamma), np.zeros(len(gamma)))


def test_whitening_solves_for_all_the_columns_and_leaves_them_alone():
    columns = np.random.default_rng(0).standard_normal((300, 5))
    root, before = cholesky(toeplitz(0.8**LAGS), np.zeros(300)), columns.copy()
    white = whitened(root, columns[:, :1], columns[:, :0], columns[:, 1:])
    np.testing.assert_allclose(white, np.linalg.solve(root, before), atol=1e-12)
    np.testing.assert_array_equal(columns, before)
