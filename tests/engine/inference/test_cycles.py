import numpy as np
import pytest

from engine import Record, fit
from engine.inference.diagnostics.covariances import fitted_covariances, sample_covariances
from engine.inference.diagnostics.cycles import (
    alias_odds,
    mean_density,
    notable_seasons,
    prior_decides,
)
from engine.inference.diagnostics.peaks import find_peaks
from engine.inference.estimators.rivals import pooled_stretch
from engine.simulation.plans import Plan, simulate
from engine.simulation.processes import RandomWalk, SarmaProcess
from engine.spectra.classical import periodogram
from engine.work import finish

MIDDLES = (np.arange(1024) + 0.5) / 2048
PEAKED = SarmaProcess.with_peaks((0.4,), 0.85)


def drawn(process, *plan):
    return finish(simulate(process, Plan(*plan)))[1]


def test_slow_values_leave_even_odds_and_the_prior_in_charge_yet_keep_the_variance():
    record = drawn(PEAKED, (300,), (2,))
    fitted = fit(record)
    odds = alias_odds(fitted, find_peaks(fitted)[0])
    assert sorted(frequency for frequency, _ in odds) == pytest.approx([0.1, 0.4], abs=0.02)
    assert odds[0][1] == pytest.approx(0.5, abs=0.1)
    assert prior_decides(fitted, np.array([0.1, 0.25, 0.4])).tolist() == [1, 0, 1]
    variance = record.sources[0].values.var()
    assert mean_density(fitted, MIDDLES).mean() == pytest.approx(variance, rel=0.15)


def test_a_season_that_is_only_carried_along_is_not_notable():
    steps, rng = np.arange(400), np.random.default_rng(0)
    values = 3 * np.sin(2 * np.pi * steps / 7) + rng.standard_normal(400)
    plain = Record.from_arrays(steps, values)
    fitted = fit(Record(plain.sources, seasons=(7.0, 45.0)))
    assert notable_seasons(fitted, [periodogram(pooled_stretch(plain))]) == [7]
    assert mean_density(fitted, MIDDLES).mean() == pytest.approx(values.var(), rel=0.15)


@pytest.mark.parametrize(
    ("changes", "expected"), [(False, [3, 2, 1, 0, 0]), (True, [6, 3, 0, -3, -2])]
)
def test_totals_of_white_noise_have_a_triangular_autocovariance(changes, expected):
    (sample,) = sample_covariances(drawn(SarmaProcess(), (4000,), (3,), "sum"), changes=changes)
    model = sample.expected(np.eye(sample.reach)[0])[0]
    np.testing.assert_allclose(model[:5], expected, atol=1e-9)
    np.testing.assert_allclose(sample.values, model[sample.lags.astype(int)], atol=0.4)


def test_the_changes_of_a_fitted_random_walk_match_the_sample():
    record = drawn(RandomWalk(sd=2), (200, 200), (2, 1))
    samples = sample_covariances(record, changes=True)
    for sample, band in zip(samples, fitted_covariances(fit(record), samples), strict=True):
        assert band.centre[0] == pytest.approx(sample.values[0], rel=0.2)
