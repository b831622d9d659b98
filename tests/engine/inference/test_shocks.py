import numpy as np
import pytest
from scipy import signal

from engine import Record, fit
from engine.inference.causes import Shock
from engine.inference.diagnostics.doubts import doubts

MONTHS = np.arange(180)
SLUMP = np.interp(MONTHS, [129, 130, 131, 132, 134, 137, 141], [0, -0.5, -1.5, -0.8, -0.3, -0.2, 0])


def monthly(values):
    return Record.from_arrays(np.arange(len(values)), values, period=12)


def ends(result):
    band = result.predict([191], width=12, kind="sum")
    return np.r_[band.lower, band.upper]


@pytest.fixture(scope="module")
def calm(sales):
    return sales(180, 1), fit(monthly(sales(180, 1)))


@pytest.fixture(scope="module")
def slumped(calm):
    return fit(monthly(calm[0] * np.exp(SLUMP)))


def test_a_slump_is_named_and_kept_out_of_the_bands_and_the_spectrum(calm, slumped):
    (shock,) = slumped.shocks
    assert shock.first == 130 and 132 <= shock.last <= 142 and shock.size < 0
    assert "a shock from step 130" in doubts(slumped)[0].text and not calm[1].shocks
    np.testing.assert_allclose(ends(slumped), ends(calm[1]), rtol=0.05)
    spectra = (result.log_spectrum([0.1, 0.3]).centre for result in (slumped, calm[1]))
    np.testing.assert_allclose(*spectra, atol=0.4)


def test_the_hindcast_still_honours_a_shock_and_its_effect_is_shown(calm, slumped):
    shocked = calm[0] * np.exp(SLUMP)
    assert slumped.predict([131]).centre == pytest.approx(shocked[131])
    assert slumped.effects([131])["Shock"] == pytest.approx(shocked[131] - calm[0][131], rel=0.15)


def test_a_dismissed_shock_counts_as_the_series_own(calm, slumped):
    result = fit(slumped.record, dismissed=[Shock(125, 145)])
    assert not result.shocks and np.ptp(ends(result)) > 1.3 * np.ptp(ends(calm[1]))


def test_a_level_shift_that_is_dismissed_by_its_date_is_not_found_again():
    x = np.random.default_rng(0).normal(size=150) + 7 * (np.arange(150) - 79).clip(0, 3)
    found = fit(monthly(100 + x)).shocks
    assert found and not fit(monthly(100 + x), dismissed=[Shock(s.first) for s in found]).shocks


def test_a_level_shift_is_found_though_a_random_walk_could_pass_for_it():
    found = 0
    for seed in range(6):
        x = np.random.default_rng(seed).normal(size=120) - 2.5 * (np.arange(120) >= 50)
        found += any(s.last is None and abs(s.first - 50) < 2 for s in fit(monthly(100 + x)).shocks)
    assert found >= 4


def test_a_slump_that_has_just_recovered_is_no_shift_upwards():
    x = 100 + np.arange(120) + np.random.default_rng(0).normal(size=120)
    x[-4:] -= [30, 17, 7, 0]
    (shock,) = fit(monthly(x)).shocks
    assert shock.first == 116 and shock.last is not None and shock.size < -20


def test_a_marked_shock_is_as_good_as_leaving_its_span_out(calm, slumped):
    marked = fit(slumped.record, shocks=[Shock(130, 140)], find_shocks=False)
    left_out = fit(monthly(np.where(SLUMP < 0, np.nan, calm[0])))
    assert [(s.first, s.last, s.marked) for s in marked.shocks] == [(130, 140, True)]
    np.testing.assert_allclose(ends(marked), ends(left_out), rtol=0.02)


@pytest.mark.parametrize("marked", [(), (Shock(100),)])
def test_a_level_shift_is_dated_sized_and_lasts(calm, marked):
    result = fit(monthly(calm[0] * np.where(MONTHS >= 100, 1.6, 1)), shocks=marked)
    assert [(shock.first, shock.last) for shock in result.shocks] == [(100, None)]
    np.testing.assert_allclose(ends(result), 1.6 * ends(calm[1]), rtol=0.03)
    assert np.diff(np.log(result.components([99, 100]).trend)) == pytest.approx(0.47, abs=0.12)


def test_a_slip_in_a_long_record_is_found(cycle):
    x = cycle().values(40_000)
    x[12_345] = 9999
    result = fit(Record.from_arrays(np.arange(len(x)), x))
    assert [(shock.first, shock.last) for shock in result.shocks] == [(12_345, 12_345)]
    assert result.log_spectrum([0.4]).centre == pytest.approx(cycle().log_density(0.4), abs=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_floods_are_data(seed):
    random = np.random.default_rng(seed)
    storms = (random.random(700) < 0.06) * random.pareto(1.5, 700)
    flow = 0.1 * np.exp(0.05 * random.normal(size=700)) + signal.lfilter([1], [1, -0.8], storms)
    assert not fit(Record.from_arrays(np.arange(700), flow)).shocks


def test_one_downpour_among_dry_days_is_rain():
    rain = np.zeros(100)
    rain[[12, 40, 41, 77]] = 1, 2, 1, 60
    result = fit(Record.from_arrays(np.arange(100), rain))
    assert not result.shocks and result.predict([77]).centre == 60
    assert result.predict([199], width=100, kind="sum").upper > 30
