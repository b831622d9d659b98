import numpy as np
import pytest
from scipy import integrate, interpolate

from engine.errors import MultirateError
from engine.spectra.bspline import SplineBasis

KNOTS = (-0.05, 0, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7)


@pytest.mark.parametrize("degree", range(4))
@pytest.mark.parametrize("lag", [0, 1e-12, 1e-6, 1e-3, 0.37, 1, -2.5, 41.3])
def test_the_closed_form_matches_quadrature(degree, lag):
    basis = SplineBasis(KNOTS, degree)
    for i, found in enumerate(basis.autocovariance(np.array([lag]))[:, 0]):
        own = KNOTS[i : i + degree + 2]
        spline = interpolate.BSpline.basis_element(own)
        expected = integrate.quad(
            lambda w, b=spline: 2 * b(w) * np.cos(2 * np.pi * w * lag),
            own[0], own[-1], points=own, limit=200,
        )[0]  # fmt: skip
        assert found == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("degree", range(4))
def test_the_folded_density_has_that_autocovariance_at_whole_lags(degree):
    basis, grid = SplineBasis(KNOTS, degree), (np.arange(20_000) + 0.5) / 40_000
    waves = np.cos(2 * np.pi * np.outer(grid, np.arange(4)))
    expected = basis.density(grid) @ waves / len(grid)
    np.testing.assert_allclose(basis.autocovariance(np.arange(4.0)), expected, atol=1e-8)


@pytest.mark.parametrize("degree", range(4))
@pytest.mark.parametrize("knots", [(), (0.1,), (0.03, 0.2, 0.44)])
def test_inner_knots_are_extended_so_that_white_noise_is_a_spline(degree, knots):
    shapes = SplineBasis.covering(knots, degree).density(np.linspace(0, 0.5, 101)).T
    weights = np.linalg.lstsq(shapes, np.ones(101))[0]
    np.testing.assert_allclose(shapes @ weights, 1, atol=1e-9)
    assert weights.min() > 0


def test_knots_that_already_cover_the_band_are_kept():
    assert SplineBasis.covering(KNOTS).knots == KNOTS


@pytest.mark.parametrize(("knots", "degree"), [((0.1,), 4), ((np.nan,), 1), ((9.0,), 1)])
def test_bad_knots_get_a_sentence(knots, degree):
    with pytest.raises(MultirateError):
        SplineBasis.covering(knots, degree)
