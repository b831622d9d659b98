import numpy as np
import pytest
from statsmodels.tsa.arima_process import arma_acovf

from engine.inference.model.catalogue import Catalogue
from engine.spectra.matern import Matern
from engine.spectra.narrow import Narrow, Spike
from engine.spectra.sarma import Sarma

EVERY = Catalogue(1, 1000, 12).weights(False) | Catalogue(1, 1000, 12).weights(True)
FAMILIES = [family for family in EVERY if "Matérn" not in family.name]
PEAKED = Narrow(Sarma(1), (Spike(0.1, 0.002, 3.0), Spike(0.48, 0.01, 0.5)))
GRID = np.linspace(0, 0.5, 8193)
every_family = pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)


def some(family):
    return 0.6 * np.random.default_rng(1).normal(size=(1, family.size))


@every_family
def test_autocovariance_is_the_transform_of_a_density_with_unit_innovations(family):
    log_density = family.log_density(some(family), GRID)[0]
    expected = np.fft.irfft(np.exp(log_density))[:60]
    np.testing.assert_allclose(family.autocovariance(some(family), 60)[0], expected, atol=1e-8)
    assert np.trapezoid(log_density, GRID) == pytest.approx(0, abs=1e-8)


def test_narrow_peaks_autocovariance_is_the_transform_of_their_density():
    expected = np.fft.irfft(np.exp(PEAKED.log_density(some(PEAKED), GRID)[0]))[:60]
    np.testing.assert_allclose(PEAKED.autocovariance(some(PEAKED), 60)[0], expected, atol=1e-8)


@pytest.mark.parametrize("family", [*EVERY, PEAKED], ids=lambda family: family.name)
def test_jacobian_matches_differences(family):
    theta, nudges = some(family), 1e-4 * np.eye(family.size)
    gamma, slopes = family.jacobian(theta[0], 40)
    rise = family.autocovariance(theta + nudges, 40) - family.autocovariance(theta - nudges, 40)
    np.testing.assert_allclose(gamma, family.autocovariance(theta, 40)[0], atol=1e-10)
    np.testing.assert_allclose(slopes, rise / 2e-4, atol=1e-5 * gamma[0])


@every_family
def test_mirror_reflects_the_spectrum_about_a_quarter(family):
    theta = some(family)
    mirrored = family.log_density(family.mirror(theta), GRID)
    np.testing.assert_allclose(mirrored, family.log_density(theta, 0.5 - GRID), atol=1e-9)


@pytest.mark.parametrize("interval", [1.0, 7.0])
def test_matern_terms_have_unit_semivariance_and_the_density_of_their_autocovariance(interval):
    family = Matern(interval)
    gamma = family.autocovariance(some(family), 60)[0]
    expected = np.fft.irfft(np.exp(family.log_density(some(family), GRID)[0]))[:60]
    np.testing.assert_allclose(gamma, expected, rtol=1e-5)
    assert gamma[0] - gamma[int(interval)] == pytest.approx(1)


def test_sarma_matches_statsmodels():
    family = Sarma(2, 1, 1, 1, 4)
    ar, ma, seasonal_ar, seasonal_ma = (part[0] for part in family.coefficients(some(family)))
    expected = arma_acovf(
        np.convolve([1, *-ar], [1, 0, 0, 0, *-seasonal_ar]),
        np.convolve([1, *ma], [1, 0, 0, 0, *seasonal_ma]),
        30,
    )
    np.testing.assert_allclose(family.autocovariance(some(family), 30)[0], expected, rtol=1e-9)


@pytest.mark.parametrize("family", [Sarma(3), Sarma(0, 2)])
def test_start_recovers_a_member_of_the_family(family):
    theta = some(family)
    np.testing.assert_allclose(family.start(family.log_density(theta, GRID)), theta, atol=1e-5)
