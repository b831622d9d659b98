import numpy as np
import pytest
from scipy import linalg
from statsmodels.tsa.arima_process import arma_acovf

from engine.errors import MultirateError
from engine.simulation.diffusion import Diffusion
from engine.simulation.gaussian import gaussian_draws
from engine.simulation.plans import Plan, simulate
from engine.simulation.processes import (
    CosineProcess,
    Matern,
    RandomWalk,
    SarmaProcess,
    Sinusoid,
    Switching,
)
from engine.work import finish

GRID = np.linspace(0, 0.5, 2049)


class UnitVectors:
    """In place of random numbers, so that the draws are the rows of the covariance's root."""

    def standard_normal(self, shape):
        return np.eye(*shape)


@pytest.mark.parametrize(
    "process",
    [SarmaProcess(ar=(0.8,)), SarmaProcess.with_peaks((0.1,), 0.99), Matern(30, 2.5), Matern()],
)
def test_gaussian_draws_have_exactly_the_covariance(process):
    root = gaussian_draws(process.autocovariance, 60, UnitVectors(), 400)
    expected = linalg.toeplitz(process.autocovariance(60))
    np.testing.assert_allclose(root.T @ root, expected, atol=1e-9 * expected[0, 0])


def test_a_long_series_with_long_memory_is_drawn_on_a_larger_circle():
    process = Matern(2000, 1.5)
    draws = gaussian_draws(process.autocovariance, 1600, np.random.default_rng(0), 100)
    expected = 2 * (1 - process.autocovariance(2)[1])
    assert np.mean(np.diff(draws) ** 2) == pytest.approx(expected, rel=0.3)


def test_autocovariances_match_their_closed_forms():
    u = 3**0.5 * np.arange(9) / 2
    np.testing.assert_allclose(Matern(2, 1.5).autocovariance(9), (1 + u) * np.exp(-u))
    found = SarmaProcess((0.5,), (0.3,), (0.4,), (), 2, sd=2).autocovariance(9)
    np.testing.assert_allclose(found, arma_acovf([1, -0.5, -0.4, 0.2], [1, 0.3], 9, 4))


@pytest.mark.parametrize("process", [Matern(2, 0.3), Matern(5, 2.5), Matern(0.2, 0.5)])
def test_the_matern_spectrum_has_its_autocovariance(process):
    gamma = np.fft.irfft(np.exp(process.log_density(GRID)))[:6]
    np.testing.assert_allclose(gamma, process.autocovariance(6), atol=1e-5)


@pytest.mark.parametrize(
    "process",
    [
        SarmaProcess(sd=2),
        SarmaProcess(ma=(0.5, 0.2), seasonal_ar=(0.5,), period=4),
        Sinusoid(2.4, 3.0),
        Matern(),
        CosineProcess.random(np.random.default_rng(1)),
        Switching(sds=(1.0, 2.0)),
        Diffusion(),
        Diffusion(drift=-0.2, sd=0.3, start=0.4),
    ],
    ids=lambda process: process.name,
)
def test_draws_have_the_true_spectrum(process):
    series = process.draw(100_000, np.random.default_rng(2))
    series -= series.mean()
    sample = [series[lag:] @ series[: len(series) - lag] / len(series) for lag in range(8)]
    gamma = np.fft.irfft(np.exp(process.log_density(GRID)))[:8]
    np.testing.assert_allclose(sample, gamma, atol=0.04 * gamma[0])


def test_a_random_walk_has_white_steps_about_its_drift():
    walk = RandomWalk(0.5, 2.0)
    steps = np.diff(walk.draw(40_000, np.random.default_rng(3)))
    np.testing.assert_allclose([steps.mean(), steps.std()], [0.5, 2], atol=0.03)
    np.testing.assert_allclose(np.exp(walk.log_density(GRID)[[1024, -1]]), [2, 1])


@pytest.mark.parametrize(
    "process", [Diffusion(), Diffusion(0.0, start=0.5), Diffusion(-0.3, 0.5, 2.0, 1.0, 4.0)]
)
def test_choices_and_reaction_times_match_their_closed_forms(process):
    trials = finish(process.trials(10_000, np.random.default_rng(4)))
    assert trials.upper.mean() == pytest.approx(process.upper_probability, abs=0.015)
    assert trials.times.mean() == pytest.approx(process.mean_time, abs=trials.times.std() / 30)
    for (times, path), upper in zip(trials.paths, trials.upper, strict=False):
        assert (times[0], path[0]) == (process.delay, process.start)
        assert path[-1] == (process.boundary if upper else -process.boundary)
        assert np.abs(path[:-1]).max() < process.boundary


@pytest.mark.parametrize("kind", ["point", "sum", "mean"])
def test_a_plan_observes_what_it_says(kind):
    plan = Plan((40, 30, 30), (4, 1, 2), kind, missing=0.1, irregular=True)
    series, record = finish(simulate(Matern(), plan))
    assert 75 < sum(len(source.values) for source in record.sources) < 100
    for source in record.sources:
        for end, value, width in zip(source.times, source.values, source.widths, strict=True):
            assert value == pytest.approx(source.weights(width) @ series[end - width + 1 : end + 1])


def test_measurement_noise_is_added_and_stated_and_a_seed_repeats():
    plan = Plan((5000,), (1,), noise=0.5)
    (series, record), (_, again) = (finish(simulate(Matern(), plan, 7)) for _ in range(2))
    (source,) = record.sources
    assert np.std(source.values - series) == pytest.approx(source.noise, rel=0.05)
    np.testing.assert_array_equal(source.values, again.sources[0].values)


@pytest.mark.parametrize(
    "make",
    [
        lambda: SarmaProcess(ar=(1.0,)),
        lambda: Sinusoid(period=2),
        lambda: Matern(range=0),
        lambda: Switching(stays=(1.0, 0.5)),
        lambda: Switching(means=(1.0,)),
        lambda: Diffusion(start=1),
        lambda: Plan((10,), (1, 2)),
        lambda: Plan((10**9,), (2,)),
    ],
)
def test_impossible_settings_get_a_sentence(make):
    with pytest.raises(MultirateError):
        make()
