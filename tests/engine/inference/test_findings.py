import numpy as np
import pytest

from engine import Record, fit
from engine.inference.diagnostics.checks import findings, prior_share
from engine.inference.diagnostics.doubts import contradictions, doubts
from engine.inference.diagnostics.peaks import find_peaks
from engine.work import finish


def found(record, **options):
    return {finding.topic: finding.text for finding in finish(findings(fit(record, **options)))}


def test_a_peak_has_an_interval_and_fast_values_settle_its_alias(cycle, sampled):
    process, grid = cycle(5 / 12), np.linspace(0, 0.5, 5001)
    (peak,) = find_peaks(fit(sampled(process.values(316), 2, 128)))
    assert peak.lower < grid[process.log_density(grid).argmax()] < peak.upper < peak.lower + 0.03
    (own, likely), (alias, unlikely) = peak.aliases
    assert own + alias == pytest.approx(0.5) and likely > 0.9 and unlikely < 0.2


def test_slow_values_alone_leave_even_odds_and_the_prior_in_charge(cycle, sampled):
    record = sampled(cycle().values(256), 2, 128)
    result = fit(record)
    (peak,) = find_peaks(result)
    assert peak.aliases[0][1] == pytest.approx(peak.aliases[1][1], abs=0.05)
    assert prior_share(result, np.array([1 / 12]))[0] > 0.9 and "Prior" in found(record)


def test_white_noise_has_no_peaks():
    noise = np.random.default_rng(0).normal(size=200)
    assert find_peaks(fit(Record.from_arrays(np.arange(200), noise))) == ()


def test_sound_records_seldom_raise_anything(cycle, sampled):
    assert sum(bool(found(sampled(cycle().values(200, s), 2, 60))) for s in range(8)) <= 1


def test_a_wild_total_is_named_and_honoured_but_not_fitted(cycle, sampled):
    x = cycle().values(150)
    plain, wild = (fit(sampled(x + c * (np.arange(150) == 40), 3, 40, "sum")) for c in (0, 1e7))
    assert "step 39 to step 41" in doubts(wild)[0].text
    assert wild.predict([39, 40, 41]).centre.sum() == pytest.approx(x[39:42].sum() + 1e7)
    ours, clean = wild.predict([150]), plain.predict([150])
    assert np.r_[ours.lower, ours.upper] == pytest.approx(np.r_[clean.lower, clean.upper], abs=0.3)


def test_the_largest_of_skewed_values_is_data():
    x = np.exp(np.random.default_rng(0).normal(size=100) + 5 * (np.arange(100) == 9))
    assert not fit(Record.from_arrays(np.arange(100), x)).shocks


def test_an_outlier_is_named(cycle, sampled):
    x = cycle().values(200)
    x[150] += 12
    assert "one-off value (step 150)" in doubts(fit(sampled(x, 1, 0)))[0].text
    assert "step 150" in found(sampled(x, 1, 0), method="linear-bayes")["Outliers"]


def test_a_break_in_level_is_found(sampled):
    x = np.random.default_rng(0).normal(size=260) + 6 * (np.arange(260) >= 200)
    assert "level shift at step 200" in doubts(fit(sampled(x, 2, 100)))[0].text
    assert "rises" in found(sampled(x, 2, 100), find_shocks=False)["Level"]


def test_a_break_in_variance_is_found(sampled):
    x = np.random.default_rng(0).normal(size=260) * np.where(np.arange(260) >= 200, 3, 1)
    assert "step 200" in found(sampled(x, 2, 100))["Variance"]


def test_a_pattern_left_out_shows_in_the_errors(sampled):
    x = np.random.default_rng(0).normal(size=280)
    x[22:] += 0.95 * x[:-22]
    assert (
        "22 steps apart"
        in found(sampled(x, 1, 0), method="linear-bayes", smoothness=0.8)["Autocorrelation"]
    )


@pytest.mark.parametrize(("error", "count"), [(0, 0), (5, 1)])
def test_totals_are_checked_beyond_rounding(error, count):
    x = np.random.default_rng(0).normal(100, 10, 60)
    totals = x.reshape(-1, 3).sum(axis=1) + error * (np.arange(20) == 4)
    widths = np.r_[[3] * 20, [1] * 60]
    record = Record.from_arrays(np.r_[2:60:3, 0:60], np.r_[totals, x].round(), widths, "sum")
    texts = [finding.text for finding in contradictions(record)]
    assert len(texts) == count and all("step 12" in text for text in texts)
