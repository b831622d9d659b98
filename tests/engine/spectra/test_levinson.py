"""The recursions against statsmodels and the roots of the polynomial."""

import numpy as np
import pytest
from statsmodels.tsa.arima_process import arma_acovf
from statsmodels.tsa.stattools import levinson_durbin_pacf

from engine.spectra import levinson


@pytest.mark.parametrize("order", [1, 2, 5, 12])
def test_partials_coefficients_and_covariances_agree(order):
    partials = np.random.default_rng(order).uniform(-0.7, 0.7, (3, order))
    phis = levinson.autoregression(partials)
    assert levinson.largest_partial(phis) == pytest.approx(np.abs(partials).max(axis=1))
    for partial, phi in zip(partials, phis, strict=True):
        assert phi == pytest.approx(levinson_durbin_pacf(np.r_[1, partial])[0])
        gamma = levinson.ar_autocovariance(np.r_[1, -phi], 30)
        assert gamma == pytest.approx(arma_acovf(np.r_[1, -phi], [1], 30), abs=1e-8)
        found = levinson.partial_autocorrelation(gamma)
        assert found == pytest.approx(np.r_[partial, np.zeros(29 - order)], abs=1e-8)


def test_stationary_means_every_root_inside_the_circle():
    phis = np.random.default_rng(0).uniform(-1.2, 1.2, (300, 3))
    inside = [np.abs(np.roots(np.r_[1, -phi])).max() < 1 for phi in phis]
    assert list(levinson.largest_partial(phis) < 1) == inside
    assert not (levinson.largest_partial(np.array([[0.0, 1.0], [np.nan, 0.1]])) < 1).any()


def test_impossible_covariances_and_order_zero():
    found = levinson.partial_autocorrelation(np.array([1, 0.9, -0.9, 0.1]))
    assert found == pytest.approx([0.9, np.nan, np.nan], nan_ok=True)
    assert levinson.autoregression(np.empty((4, 0))).shape == (4, 0)
    assert levinson.partial_autocorrelation(np.ones(1)).shape == (0,)
