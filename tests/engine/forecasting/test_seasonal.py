"""A fixed season beside a state-space model, and regimes with parameters held."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import linalg, optimize

from engine import MultirateError, Record, fit_regimes
from engine.forecasting.models.kalman import Observations, smooth
from engine.forecasting.models.markov import Chain, expect
from engine.forecasting.models.seasonal_space import estimate_seasonal
from engine.forecasting.settings import StateSpaceSettings
from engine.records.record import Source
from engine.work import finish


def seasonal_walk(seed, count):
    rng, steps = np.random.default_rng(seed), np.arange(count)
    season = 5 * np.sin(steps * np.pi / 6) + 2 * np.cos(steps * np.pi / 3)
    return season + 0.3 * rng.normal(size=count).cumsum() + rng.normal(size=count)


def forecast(record, ahead):
    found = finish(estimate_seasonal(record, StateSpaceSettings()))
    return found, *finish(found.series(smooth(found.model, found.seen, ahead)))


def test_what_a_series_would_give_for_readings_and_overlapping_totals():
    series = np.random.default_rng(0).normal(size=40)

    def totals(times, width):
        values = np.array([series[t - width + 1 : t + 1].sum() for t in times])
        return Source(str(width), "sum", times, values, np.full(len(times), width))

    sources = (
        totals(np.arange(2, 30, 3), 3),
        totals(np.arange(6, 40, 2), 7),
        totals(np.r_[35:40], 1),
    )
    seen = Observations.of(replace(Record.from_arrays([0, 1], [0, 1]), sources=sources))
    assert seen.of_series(series).values == pytest.approx(seen.values)


def test_the_season_and_its_error_are_those_of_seasonal_states():
    values = seasonal_walk(0, 60)
    record = Record.from_arrays(np.arange(60), values, period=12)
    found, mean, sd = forecast(record, 12)
    angles, model = np.arange(1, 6) * np.pi / 6, found.model
    turns = [[[np.cos(a), np.sin(a)], [-np.sin(a), np.cos(a)]] for a in angles]
    states = replace(
        model,
        transition=linalg.block_diag(1, *turns, -1),
        disturbance=linalg.block_diag(model.disturbance, np.zeros((11, 11))),
        design=np.r_[1.0, [1, 0] * 5, 1],
        mean=np.r_[model.mean, np.zeros(11)],
        covariance=linalg.block_diag(model.covariance, 1e3 * np.eye(11)),
    )
    their_mean, their_variance = smooth(states, Observations.of(record), 12).moments()
    assert mean == pytest.approx(their_mean, abs=0.03)
    assert sd[60:] == pytest.approx(their_variance[60:] ** 0.5, rel=0.01)


def test_forecast_bands_cover_and_the_hindcast_adds_up():
    inside = []
    for seed in range(40):
        values = seasonal_walk(seed, 132)
        totals = values[:96].reshape(-1, 3).sum(axis=1)
        times, widths = np.r_[2:96:3, 96:120], np.r_[[3] * 32, [1] * 24]
        record = Record.from_arrays(times, np.r_[totals, values[96:120]], widths, "sum", 12)
        _, mean, sd = forecast(record, 12)
        assert mean[:96].reshape(-1, 3).sum(axis=1) == pytest.approx(totals, abs=1e-4)
        inside.append(np.abs(values - mean)[120:] < 1.645 * sd[120:])
    assert 0.84 < np.mean(inside) < 0.95


@pytest.mark.parametrize("held", ["means", "sds", "transition"])
def test_regimes_are_the_likeliest_with_the_given_parameters(held):
    rng = np.random.default_rng(0)
    state = np.repeat([0, 1] * 6, [40, 15] * 6)
    values = np.array([0.0, 3])[state] + np.array([0.5, 1.5])[state] * rng.normal(size=len(state))
    near = {"means": [0.2, 2.5], "sds": [0.6, 1.2], "transition": [[0.99, 0.01], [0.2, 0.8]]}
    record = Record.from_arrays(np.arange(len(values)), values)
    found = fit_regimes(record, **{held: near[held]})
    assert getattr(found, held) == pytest.approx(np.array(near[held]))

    def loss(x):
        parts = {"means": x[:2], "sds": x[2:4], "transition": [[1 - x[4], x[4]], [x[5], 1 - x[5]]]}
        chain = Chain(**{k: np.array(v) for k, v in (parts | {held: near[held]}).items()})
        return -expect(chain, values).log_likelihood

    bounds = [(-5, 5)] * 2 + [(0.1, 5)] * 2 + [(1e-4, 0.9)] * 2
    best = optimize.minimize(loss, [0, 3, 0.5, 1.5, 0.03, 0.1], bounds=bounds)
    assert found.log_likelihood == pytest.approx(-best.fun, abs=1e-3)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"means": [0, 1], "sds": [1, 1, 1]}, "2 means, 3 standard deviations"),
        ({"transition": [0.9, 0.1, 0.2]}, "3 chances"),
        ({"transition": [0.9, 0.2, 0.1, 0.8]}, "from regime 1 .* add up to 1.1"),
        ({"sds": [1, 0]}, "above zero"),
        ({"means": [0, np.nan]}, "finite"),
        ({"means": [0]}, "2 to 6"),
        ({"means": [0, 1], "states": 3}, "for 2 regimes, not 3"),
    ],
)
def test_parameters_that_cannot_be_are_refused_with_the_cause(record, given, cause):
    with pytest.raises(MultirateError, match=cause):
        fit_regimes(record, **given)
