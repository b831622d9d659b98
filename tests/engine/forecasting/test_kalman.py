from dataclasses import replace

import numpy as np
import pytest
from statsmodels.tsa.statespace.kalman_smoother import KalmanSmoother
from statsmodels.tsa.statespace.structural import UnobservedComponents

from engine.errors import MultirateError
from engine.forecasting.models.kalman import Observations, StateSpace, innovations, smooth
from engine.forecasting.models.state_space import estimate
from engine.forecasting.settings import StateSpaceSettings
from engine.records.record import Record, Source
from engine.work import finish

GIVEN = (
    StateSpaceSettings("level", state_sds=(0.7,), noise_sd=1.2),
    StateSpaceSettings("trend", state_sds=(0.7, 0.1), noise_sd=1.2),
    StateSpaceSettings("custom", (0.5, 0.3, -0.4, 0.8), (1.0, 0.5), 0.0, (1.0, 0.4), 0.6),
)


def walk(count=300, seed=0, gaps=0.2):
    rng = np.random.default_rng(seed)
    values = np.cumsum(0.7 * rng.normal(size=count)) + 1.2 * rng.normal(size=count)
    values[1:-1][rng.random(count - 2) < gaps] = np.nan
    return values


def observed(values):
    return Observations.of(Record.from_arrays(np.arange(len(values)), values))


@pytest.mark.parametrize("settings", GIVEN, ids=lambda settings: settings.structure)
def test_filter_smoother_and_likelihood_match_statsmodels(settings):
    values = walk()
    seen = observed(values)
    model = finish(estimate(seen, settings))
    m = len(model.mean)
    if settings.structure == "trend":  # from a vague start statsmodels itself loses digits
        model = replace(model, covariance=np.diag([100.0, 10.0]))
    peer = KalmanSmoother(1, m, tolerance=0)
    peer.bind(np.append(values, [np.nan] * 5))
    peer["transition"], peer["state_cov"] = model.transition, model.disturbance
    peer["design"], peer["obs_cov"], peer["selection"] = model.design, [[model.noise]], np.eye(m)
    peer.initialize_known(model.mean, model.covariance)
    theirs, ours = peer.smooth(), smooth(model, seen, ahead=5)
    for mine, other in (
        (ours.filtered.states, theirs.filtered_state.T),
        (ours.filtered.covariances, theirs.filtered_state_cov.T),
        (ours.smoothed.states, theirs.smoothed_state.T),
        (ours.smoothed.covariances, theirs.smoothed_state_cov.T),
        (ours.innovations.errors, theirs.forecasts_error[0, seen.times]),
        (ours.gains @ model.transition.T, theirs.kalman_gain[:, 0, seen.times].T),
        (ours.innovations.log_likelihood, theirs.llf),
        (innovations(model, seen).log_likelihood, theirs.llf),
    ):
        np.testing.assert_allclose(mine, other, rtol=0, atol=1e-8)


def source(kind, times, width, rng, **more):
    times = np.array(times)
    return Source(
        kind, kind, times, rng.normal(size=len(times)), np.full(len(times), width), **more
    )


@pytest.mark.parametrize("wide", [True, False])
def test_mixed_rates_match_conditioning_the_whole_normal_distribution(wide):
    rng = np.random.default_rng(1)
    sources = [
        source("point", [3, 20, 21, 22, 27], 1, rng),
        source("point", [2, 9, 24], 1, rng, noise=0.5),
    ]
    if wide:
        sources += [
            source("sum", [4, 7, 13, 16], 3, rng),
            source("mean", [11, 23], 6, rng, noise=0.2),
            source("filter", [25, 26, 28], 3, rng, filter=(0.2, 0.5, -0.3)),
        ]
    phi, level = 0.8, 2.0
    start = np.array([[1 / (1 - phi**2)]])
    model = StateSpace(np.array([[phi]]), np.eye(1), np.ones(1), 0.3, np.zeros(1), start, level)
    result = smooth(model, Observations.of(Record(tuple(sources))), ahead=3)
    steps = result.steps
    signal = start * phi ** np.abs(steps[:, None] - steps)
    series = signal + 0.3 * np.eye(len(steps))
    rows, values, noise = [], [], []
    for part in sources:
        for end, width, value in zip(part.times, part.widths, part.values, strict=True):
            rows.append(np.zeros(len(steps)))
            rows[-1][(steps > end - width) & (steps <= end)] = part.weights(width)
            values.append(value - level * rows[-1].sum())
            noise.append(part.noise**2)
    rows, values = np.array(rows), np.array(values)
    covariance = rows @ series @ rows.T + np.diag(noise)
    band = result.series(0.6826894921370859)
    for prior, (mean, variance) in (
        (signal, result.smoothed.signal()),
        (series, (band.centre, (band.upper - band.centre) ** 2)),
    ):
        weights = np.linalg.solve(covariance, rows @ prior).T
        np.testing.assert_allclose(mean, level + weights @ values, atol=1e-9)
        np.testing.assert_allclose(variance, np.diag(prior - weights @ rows @ prior), atol=1e-9)
    exact = np.linalg.slogdet(2 * np.pi * covariance)[1] + values @ np.linalg.solve(
        covariance, values
    )
    assert result.innovations.log_likelihood == pytest.approx(-exact / 2, abs=1e-9)


def test_a_fixed_level_gains_one_unit_of_precision_with_each_value():
    values = np.random.default_rng(2).normal(3, 1, 50)
    model = StateSpace(np.eye(1), np.zeros((1, 1)), np.ones(1), 1.0, np.zeros(1), np.eye(1))
    result = smooth(model, observed(values))
    np.testing.assert_allclose(1 / result.filtered.covariances[:, 0, 0], np.arange(2, 52))
    np.testing.assert_allclose(result.gains[:, 0], 1 / np.arange(2, 52))
    assert result.filtered.states[-1, 0] == pytest.approx(values.sum() / 51)


@pytest.mark.parametrize(("structure", "name"), [("level", "llevel"), ("trend", "lltrend")])
def test_estimates_are_at_least_as_likely_as_those_of_statsmodels(structure, name):
    values = walk(400) + 1e-3 * np.arange(400) ** 2
    seen = observed(values)
    noise, *state = np.sqrt(UnobservedComponents(values, name).fit(disp=False).params)
    theirs = finish(estimate(seen, StateSpaceSettings(structure, (), (), None, (*state,), noise)))
    ours = finish(estimate(seen, StateSpaceSettings(structure)))
    assert innovations(ours, seen).log_likelihood > innovations(theirs, seen).log_likelihood - 1e-4
    assert ours.noise == pytest.approx(theirs.noise, rel=0.02)


def test_a_variance_whose_best_value_is_zero_is_zero():
    smooth_walk = np.cumsum(np.convolve(np.random.default_rng(0).normal(size=200), [1, 1]))
    assert finish(estimate(observed(smooth_walk), StateSpaceSettings())).noise == 0


def test_an_autoregression_is_recovered_from_totals_then_readings():
    rng = np.random.default_rng(3)
    state = np.zeros(6000)
    for t in range(1, 6000):
        state[t] = 0.9 * state[t - 1] + rng.normal()
    series = 50 + state + 0.8 * rng.normal(size=6000)
    totals = series[:4500].reshape(-1, 3).sum(axis=1)
    times, widths = np.r_[2:4500:3, 4500:6000], np.repeat([3, 1], 1500)
    seen = Observations.of(Record.from_arrays(times, np.r_[totals, series[4500:]], widths, "sum"))
    model = finish(estimate(seen, StateSpaceSettings("custom")))
    found = model.transition[0, 0], model.disturbance[0, 0], model.noise, model.level / 50
    np.testing.assert_allclose(found, (0.9, 1, 0.64, 1), atol=0.12)
    band = smooth(model, seen).series(0.9)
    np.testing.assert_allclose(band.centre[:4500].reshape(-1, 3).sum(axis=1), totals)
    assert np.mean(((band.lower < series) & (series < band.upper))[:4500]) == pytest.approx(
        0.9, 0.03
    )


@pytest.mark.parametrize("structure", ["level", "trend", "custom"])
def test_units_do_not_matter(structure):
    def hindcast(values):
        seen = observed(values)
        return smooth(finish(estimate(seen, StateSpaceSettings(structure))), seen, 3).series(0.9)

    plain, moved = hindcast(walk(120)), hindcast(1e9 + 1e6 * walk(120))
    np.testing.assert_allclose((moved.upper - 1e9) / 1e6, plain.upper, atol=1e-3)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (StateSpaceSettings("custom", (1.0, 2.0)), "row by row"),
        (StateSpaceSettings("custom", design=(0.0,)), "not all of them zero"),
        (StateSpaceSettings("trend", state_sds=(1.0,)), "one for each state"),
        (StateSpaceSettings(noise_sd=-1.0), "zero or more"),
        (StateSpaceSettings(state_sds=(0.0,), noise_sd=0.0), "too little noise"),
        (StateSpaceSettings("custom", (50.0,), state_sds=(1.0,), noise_sd=1.0), "without limit"),
    ],
)
def test_impossible_models_are_refused(settings, words):
    seen = observed(walk(40))
    with pytest.raises(MultirateError, match=words):
        smooth(finish(estimate(seen, settings)), seen, 200)
