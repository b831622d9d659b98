from dataclasses import replace

import numpy as np
import pytest

from engine.decisions.costs import Costs
from engine.decisions.designs import Design, designs_for
from engine.decisions.goal import Goal, Sampling
from engine.decisions.outlook import Outlook
from engine.decisions.trials import Recent, Trial, covariance_of_means, simulate_trial
from engine.decisions.valuation import Valuation
from engine.inference.model.sums import Sums
from engine.work import finish

STEP, PAST = 3, 20
ENDS = STEP * np.arange(1 - PAST, 1)
LENGTHS = np.array([4, 8, 16, 32])


def covariances(phi, size, times):
    return size[:, None, None] * phi[:, None, None] ** np.abs(times[:, None] - times)


def log_likelihoods(phi, size, times, values):
    """(models, series)"""
    roots = np.linalg.cholesky(covariances(phi, size, times))
    squares = np.array([((np.linalg.inv(root) @ values) ** 2).sum(axis=0) for root in roots])
    return -0.5 * squares - np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1)[:, None]


def variances_of(phi, size):
    return np.column_stack([size * (1 - phi**2), size * (1 - phi ** (2 * STEP))])


def outlook_of(phi, size, design, seed=0):
    variances = variances_of(phi, size)
    gamma = size[:, None] * phi[:, None] ** np.arange(200)
    recent = Recent(ENDS, np.ones(PAST, int), np.zeros(PAST))
    rng = np.random.default_rng(seed)
    clues = np.zeros((len(phi), 1, 2))
    work = simulate_trial(gamma, variances, clues, design, recent, STEP, LENGTHS, rng)
    trial = Trial(design, LENGTHS, *finish(work))
    rates = (Sampling(1), Sampling(STEP))
    return Outlook(Goal(STEP), rates, STEP, variances, 0 * variances, clues, trials=(trial,))


@pytest.mark.parametrize("style", ["burst", "staggered"])
def test_value_agrees_with_simulating_refitting_and_deciding(style):
    """AR(1) on a grid of parameters, where a refit to the record and the trial is exact."""
    rng, design = np.random.default_rng(3), Design(style, Sampling(1), STEP)
    phi, size = (
        a.ravel() for a in np.meshgrid(np.linspace(-0.9, 0.9, 25), np.geomspace(0.4, 2.5, 8))
    )
    past = rng.standard_normal((PAST, 1))
    weights = np.exp(log_likelihoods(phi, size, ENDS, past)[:, 0])
    weights /= weights.sum()
    gains = np.diff(variances_of(phi, size))[:, 0]
    price = weights @ gains

    picks = np.searchsorted(weights.cumsum(), (np.arange(400) + 0.5) / 400)
    # Draws of a real posterior differ from each other, so these do too.
    outlook = outlook_of(phi[picks], size[picks] * (1 + 1e-9 * rng.random(400)), design)
    curve = Valuation(outlook, Costs(1, price / 2, periods=100)).curve(outlook.trials[0])

    for index, length in enumerate(LENGTHS):
        new = design.ends(200)[design.ends(200) <= length * STEP]
        times, truths = np.r_[ENDS, new], rng.choice(len(phi), 1500, p=weights)
        roots = np.linalg.cholesky(covariances(phi, size, times))
        shocks = rng.standard_normal((len(times), len(truths)))
        values = np.empty_like(shocks)
        for run, truth in enumerate(truths):
            shocks[:PAST, run] = np.linalg.solve(roots[truth, :PAST, :PAST], past[:, 0])
            values[:, run] = roots[truth] @ shocks[:, run]
        refit = log_likelihoods(phi, size, times, values)
        refit = np.exp(refit - refit.max(axis=0))
        savings = 100 * np.maximum(gains @ refit / refit.sum(axis=0) - price, 0)
        error = np.hypot(savings.std() / len(savings) ** 0.5, curve.error[index])
        assert curve.value[index] == pytest.approx(savings.mean(), abs=2.5 * error)
        assert error < 0.25 * savings.mean()


@pytest.mark.parametrize("price", [0.1, 0.2])
def test_a_long_trial_earns_much_of_perfect_information_and_shuffled_beliefs_do_not(price):
    rng = np.random.default_rng(0)
    design = Design("burst", Sampling(1), STEP)
    outlook = outlook_of(rng.uniform(-0.9, 0.9, 150), rng.uniform(0.5, 2, 150), design)
    valuation, (trial,) = Valuation(outlook, Costs(1, price, periods=100)), outlook.trials
    shuffled = replace(trial, beliefs=rng.permutation(trial.beliefs, axis=2))
    real, random = (
        valuation.curve(each).value / valuation.perfect_information for each in (trial, shuffled)
    )
    assert 0 < real[0] < real[-1] - 0.2
    assert real[-1] > 0.6
    assert random.max() < 0.1


def test_a_trial_that_cannot_tell_the_draws_apart_is_worth_nothing():
    """Each draw comes four times, so a draw that could recognise itself would show."""
    rng = np.random.default_rng(0)
    variances = np.repeat(rng.uniform(1, 2, (60, 2)), 4, axis=0)
    gamma = np.tile(0.5 ** np.arange(200), (240, 1))
    recent = Recent(ENDS, np.ones(PAST, int), np.zeros(PAST))
    design = Design("burst", Sampling(1), STEP)
    work = simulate_trial(gamma, variances, variances[:, None], design, recent, STEP, LENGTHS, rng)
    beliefs, explained = finish(work)
    assert np.ptp(beliefs, axis=2).max() < 1e-3
    assert explained.max() < 1e-3


def test_covariance_of_means_matches_the_sum_over_steps():
    ends, widths = np.array([-6, 0, 1, 3, 10]), np.array([6, 6, 1, 2, 7])
    gamma = 1e6 * 0.99999 ** np.arange(30) + 0.7 ** np.arange(30) * np.cos(np.arange(30))
    means = Sums(ends - widths + 1, np.r_[0, widths.cumsum()], np.repeat(1 / widths, widths))
    found = covariance_of_means(gamma[None], ends, widths)[0]
    np.testing.assert_allclose(found, means.covariance(means, gamma), rtol=1e-13)


def test_designs_suit_the_candidates():
    def styles(intervals, current):
        return [design.style for design in designs_for([Sampling(i) for i in intervals], current)]

    assert styles([1, 2], 2) == ["burst"]
    assert styles([1, 3, 6], 3) == ["burst", "staggered", "wait"]
    assert styles([1, 7], 1) == ["wait"]
    assert Design("staggered", Sampling(1), 6).ends(8).tolist() == [1, 6, 8, 12, 16, 18, 19, 24]
