from dataclasses import replace

import numpy as np
import pytest
from hmmlearn.hmm import GaussianHMM
from scipy.stats import norm

from engine.errors import MultirateError
from engine.forecasting.exploring.series import rates
from engine.forecasting.models.markov import Chain, expect, likeliest_path
from engine.forecasting.models.regimes import choose_regimes, fit_regimes
from engine.records.record import Record
from engine.work import finish

TWO = Chain(
    np.array([[0.996, 0.004], [0.014, 0.986]]), np.array([0.981, -0.444]), np.array([0.505, 2.030])
)
THREE = Chain(0.9 * np.eye(3) + 0.1 / 3, np.array([3.0, 0.0, -2.0]), np.array([1.0, 0.5, 1.0]))


def peer(chain):
    model = GaussianHMM(chain.states)
    model.n_features, model.startprob_, model.transmat_ = 1, chain.equilibrium, chain.transition
    model.means_, model.covars_ = chain.means[:, None], chain.sds[:, None] ** 2
    return model


def simulated(chain, count, seed=0):
    return peer(chain).sample(count, random_state=seed)[0][:, 0]


def record_of(values):
    return Record.from_arrays(np.arange(len(values)), values)


def test_known_answers():
    np.testing.assert_allclose(TWO.equilibrium, [7 / 9, 2 / 9])
    np.testing.assert_allclose(TWO.durations, [250, 1 / 0.014])
    assert TWO.mean == pytest.approx(0.6643, abs=5e-5)
    assert TWO.variance == pytest.approx(1.4651, abs=5e-5)
    gaps = TWO.gap(np.array([1.0, 0.0]), 50)
    assert gaps[0] == pytest.approx(0.3110, abs=5e-5)
    np.testing.assert_allclose(gaps, gaps[0] * 0.982 ** np.arange(50))


@pytest.mark.parametrize("chain", [TWO, THREE])
def test_likelihood_probabilities_and_path_match_hmmlearn(chain):
    values = simulated(chain, 1500)
    found, theirs = expect(chain, values), peer(chain)
    assert found.log_likelihood == pytest.approx(theirs.score(values[:, None]), abs=1e-8)
    np.testing.assert_allclose(
        found.probabilities.T, theirs.predict_proba(values[:, None]), 0, 1e-8
    )
    np.testing.assert_array_equal(likeliest_path(chain, values), theirs.predict(values[:, None]))


def test_a_gap_is_a_move_unobserved():
    values = simulated(THREE, 200)
    spaced = np.full(399, np.nan)
    spaced[::2] = values
    two_moves = replace(THREE, transition=THREE.transition @ THREE.transition)
    assert expect(THREE, spaced).log_likelihood == pytest.approx(
        peer(two_moves).score(values[:, None]), abs=1e-8
    )


def test_parameters_are_recovered_through_gaps():
    values = simulated(TWO, 30_000)
    values[np.random.default_rng(0).random(30_000) < 0.1] = np.nan
    found = fit_regimes(record_of(values))
    np.testing.assert_allclose(found.means, TWO.means, atol=0.07)
    np.testing.assert_allclose(found.sds, TWO.sds, rtol=0.03)
    np.testing.assert_allclose(found.transition, TWO.transition, atol=0.004)


def test_the_fit_is_a_peak_of_the_likelihood_from_equilibrium():
    values = simulated(TWO, 500, seed=3)
    found = fit_regimes(record_of(values))
    assert found.log_likelihood == pytest.approx(peer(found).score(values[:, None]), abs=1e-8)
    for row in range(2):
        for factor in (0.98, 1.02):
            moves = found.transition.copy()
            moves[row, 1 - row] *= factor
            moves[row, row] = 1 - moves[row, 1 - row]
            nearby = Chain(moves, found.means, found.sds)
            assert expect(nearby, values).log_likelihood < found.log_likelihood


def test_bic_finds_the_number_of_states():
    choice = finish(choose_regimes(rates(record_of(simulated(THREE, 600)))[0], starts=4))
    assert choice.best.states == 3 == min(choice.bics, key=choice.bics.get)


def test_repeated_values_and_an_outlier_collapse_nothing():
    values = np.round(simulated(THREE, 300), 1)
    values[50:90], values[200] = 0.0, 500.0
    found = fit_regimes(record_of(values), states=4)
    assert np.isfinite(found.log_likelihood)
    assert found.sds.min() >= 0.1 / 12**0.5 * (1 - 1e-9)
    np.testing.assert_allclose(found.probabilities.sum(axis=1), 1)


def test_units_do_not_matter():
    values = simulated(TWO, 800)
    plain, moved = fit_regimes(record_of(values)), fit_regimes(record_of(5 + 1e-6 * values))
    np.testing.assert_allclose(moved.sds, 1e-6 * plain.sds, rtol=1e-4)
    np.testing.assert_allclose(moved.transition, plain.transition, atol=1e-5)


def test_bands_are_quantiles_of_the_mixture():
    shares = TWO.ahead(np.array([0.3, 0.7]), 4)
    band = TWO.band(shares, 0.9)
    below = (shares * norm.cdf(band.upper[:, None], TWO.means, TWO.sds)).sum(axis=1)
    np.testing.assert_allclose(below, 0.95)


@pytest.mark.parametrize(
    ("values", "options", "words"),
    [
        (np.arange(50.0), {"states": 7}, "2 to 6"),
        (np.arange(50.0), {"starts": 0}, "one start"),
        (np.arange(5.0), {}, "at least 10 values"),
        (np.ones(50), {}, "all the same"),
    ],
)
def test_bad_input_is_refused(values, options, words):
    with pytest.raises(MultirateError, match=words):
        fit_regimes(record_of(values), **options)
