from dataclasses import replace

import numpy as np
import pytest
from scipy import linalg, signal, stats

from engine import Record, fit
from engine.inference.causes import Causes
from engine.inference.diagnostics.checks import findings
from engine.inference.diagnostics.peaks import find_peaks
from engine.inference.likelihood.dataset import Dataset
from engine.inference.likelihood.windows import lay_out
from engine.inference.model.blocks import Block
from engine.inference.model.components import Structure, trend_blocks
from engine.inference.model.days import country_named
from engine.inference.model.design import Design, choose
from engine.inference.model.indicators import indicator_choices, indicator_values
from engine.inference.model.observations import Observations
from engine.inference.model.process import Model
from engine.inference.model.rows import Rows
from engine.inference.model.transforms import Scaling
from engine.inference.posterior.draws import Draws
from engine.inference.posterior.fit import Fit
from engine.inference.settings import FitSettings
from engine.records.record import Grid
from engine.spectra.sarma import Sarma
from engine.work import finish


def series(values, kind="point", period=None, **options):
    return Record.from_arrays(np.arange(len(values)), values, 1, kind, period, **options)


def totals(values, width, period=None):
    ends = np.arange(width - 1, len(values), width)
    return Record.from_arrays(ends, values.reshape(-1, width).sum(axis=1), width, "sum", period)


def red(count, seed, memory=0.8):
    return signal.lfilter([1], [1, -memory], np.random.default_rng(seed).normal(size=count))


def rms(errors):
    return np.sqrt(np.mean(errors**2))


def day(text):
    return int(np.datetime64(text, "D").astype(int))


def days_off(first, count):
    holiday = country_named("DE-HH").days(first, first + count - 1).kind("holiday")
    return np.maximum(holiday, (first + np.arange(count) + 3) % 7 >= 5)


def test_a_fixed_ar1_remainder_gives_chow_and_lins_closed_form():
    x = np.cumsum(red(84, 0, 0))
    record = totals((5 + 2 * x + red(84, 1))[:80], 4)
    rows, model, theta = Rows.of(record), Model(Sarma(1), Structure(())), np.array([[1.0, 0.3]])
    values = indicator_values(record, Causes((series(x),)), fit)
    at_once = indicator_choices(values, rows, Scaling())[0][0]
    design = Design((trend_blocks(0, 80)[0], at_once), np.array([1e9, 1e9, 0, 0]))
    observations = Observations.of(rows, Scaling(), np.zeros(len(rows), bool), 1.0)
    beta = design.posterior(np.eye(2), np.zeros(2))
    data = Dataset(rows, lay_out(rows), Scaling(), observations, beta)
    ours = Fit(record, FitSettings(), (Draws(model, data, theta),)).predict(np.arange(84)).centre

    rho = model.family.coefficients(model.split(theta)[0])[0][0, 0]
    v, c = linalg.toeplitz(rho ** np.arange(84)), np.kron(np.eye(21), np.ones(4))[:20]
    columns, weights = np.column_stack([np.ones(84), x]), np.linalg.inv(c @ v @ c.T)
    slow, y = c @ columns, rows.values
    b = np.linalg.solve(slow.T @ weights @ slow, slow.T @ weights @ y)
    np.testing.assert_allclose(ours, columns @ b + v @ c.T @ weights @ (y - slow @ b), atol=1e-5)


def test_prior_means_and_held_columns_agree_with_the_dense_gaussian():
    random = np.random.default_rng(0)
    x, means, shape = random.normal(size=(30, 3)), np.array([1.0, 0.5, 0]), np.array([1, 2, 0.5])
    y = x @ [1.2, 0.3, -0.4] + random.normal(size=30)
    near, far = (
        Block("x", "indicator", x.__getitem__, shape[None], means=m, least_size=0.25)
        for m in (means, -3 * means)
    )
    found = choose(((far, near),), np.tile(x.T @ x, (2, 2)), np.tile(x.T @ y, 2))
    assert found.design.blocks == (near,)
    prior = np.diag(found.design.variances)
    covariance = x @ prior @ x.T + np.eye(30)
    wanted = means + prior @ x.T @ np.linalg.solve(covariance, y - x @ means)
    np.testing.assert_allclose(found.mean, wanted)
    held = np.array([False, True, True])
    beta, log_ratio = found.holding(held)
    given = np.outer(x[:, 0], x[:, 0]) * prior[0, 0] + np.eye(30)
    assert stats.multivariate_normal(x @ beta, given).logpdf(y) + log_ratio == pytest.approx(
        stats.multivariate_normal(x @ means, covariance).logpdf(y)
    )


def test_yearly_totals_take_the_indicators_season_in_any_units(sales):
    x = sales(180)
    y = 0.03 * x * np.exp(0.01 * red(180, 1))
    results = [fit(totals(k * y[:168], 12, 12), indicators=[series(x / k)]) for k in (1, 1000)]
    band, other = (result.predict(np.arange(180)) for result in results)
    assert results[0].forms == {"Series": "in proportion"}
    assert rms(band.centre / y - 1) < 0.03
    np.testing.assert_allclose(other.centre, 1000 * band.centre, rtol=2e-3)
    parts = results[0].components(np.arange(168))
    assert rms(parts.season) > 0.15 * y.mean()


@pytest.mark.parametrize(
    ("form", "respond"),
    [
        ("at once", lambda x: -2 * x),
        ("with a lag", lambda x: 2 * np.r_[x[:3], x[:-3]]),
        ("with a delay", lambda x: signal.lfilter([0.7], [1, -0.9], x)),
        ("along a curve", lambda x: 2 * np.abs(x)),
        ("with a drifting coefficient", lambda x: np.linspace(0, 4, len(x)) * x),
    ],
)
def test_each_form_is_found_and_fills_the_gaps(form, respond):
    x, seen = red(240, 2, 0.3), np.arange(0, 240, 3)
    y = respond(x) + 0.2 * red(240, 3)
    result = fit(Record.from_arrays(seen, y[seen]), indicators=[series(x)])
    assert result.forms == {"Series": form}
    assert rms(result.predict(np.arange(240)).centre - y) < 0.35


@pytest.mark.parametrize("width", [3, 12])
def test_a_useless_indicator_does_no_harm(width):
    ratios = []
    for seed in range(4):
        y = 100 + np.cumsum(0.1 + 0.3 * red(120, seed, 0))
        useless = [series(50 + red(120, 10 + seed)), series(red(120, 20 + seed, 0))]
        with_them, without = (
            rms(fit(totals(y, width), indicators=given).predict(np.arange(120)).centre - y)
            for given in (useless, [])
        )
        ratios.append(with_them / without)
    assert np.mean(ratios) < 1.03


def test_bands_allow_for_forecasting_the_indicator():
    x = red(310, 4, 0.6)
    y = 3 * x + 0.3 * red(310, 5, 0)
    result = fit(series(y[:300]), indicators=[series(x[:303])])
    steps = np.arange(300, 310)
    band = result.predict(steps)
    ahead = np.sqrt(np.cumsum(0.36 ** np.arange(7)))
    wanted = np.hypot(0.3, 3 * np.r_[0, 0, 0, ahead])
    np.testing.assert_allclose((band.upper - band.lower) / 3.29, wanted, rtol=0.2)
    paths = result.paths(steps, 1000)
    np.testing.assert_allclose(paths.std(axis=0), wanted, rtol=0.2)
    total = result.predict([309], width=10, kind="sum")
    assert (total.upper - total.lower) / 3.29 == pytest.approx(paths.sum(axis=1).std(), rel=0.12)


def test_a_holiday_is_no_outlier_and_the_next_is_forecast():
    first, count = day("2021-01-01"), day("2023-04-12") - day("2021-01-01")
    y = 100 - 25 * days_off(first, count) + red(count, 6, 0.6)
    result = fit(series(y[:-7], period=7, grid=Grid("day", 1, first)), holidays="DE-HH")
    np.testing.assert_allclose(result.predict(np.arange(count - 7, count)).centre, y[-7:], atol=4)
    assert not result.shocks
    assert "Outliers" not in [finding.topic for finding in finish(findings(result))]


def test_a_first_holiday_is_expected_to_look_like_a_sunday():
    first, hours = day("2023-08-07"), np.arange(58 * 24)
    daytime = np.sin(np.pi * hours / 24) ** 2
    y = 50 + (40 - 30 * days_off(first, 58)[hours // 24]) * daytime + red(len(hours), 7, 0.5)
    record = series(y[:-24], grid=Grid("second", 3600, 86_400 * first))
    band = fit(replace(record, seasons=(24, 168)), holidays="DE-HH").predict(hours[-24:])
    np.testing.assert_allclose(band.centre, y[-24:], atol=6)


def test_trading_days_need_no_option_and_are_no_cycle():
    edges = (np.datetime64("2005-01") + np.arange(157)).astype("datetime64[D]")
    y = 10 * np.busday_count(edges[:-1], edges[1:]) + 2 * red(156, 8, 0.3)
    result = fit(series(y[:144], "sum", 12, grid=Grid("month", 1, 420)))
    assert "Trading days" in result.forms
    assert not [peak for peak in find_peaks(result) if peak.frequency > 0.2]
    assert rms(result.predict(np.arange(144, 156)).centre - y[144:]) < 3.5


def test_an_event_to_come_is_like_those_before():
    events, y = [20, 55, 83, 120, 153], red(160, 9, 0.3)
    y[events] += 10
    y[np.add(events, 1)] += 5
    centre = fit(series(y[:150]), events=events).predict([153, 154, 158]).centre
    np.testing.assert_allclose(centre, [10, 5, 0], atol=1.5)
