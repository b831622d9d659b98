import numpy as np
import pytest

from engine.simulation.experiments import (
    BandSettings,
    ErrorSettings,
    InterpolationSettings,
    example_bands,
    interpolation_comparison,
    spectrum_error,
)
from engine.simulation.false_peak import FREQUENCIES, FalsePeakSettings, false_peak
from engine.work import finish


def test_the_false_peak_sinks_but_is_still_a_peak_and_slow_values_sharpen_it():
    by_fast, by_slow = finish(false_peak(FalsePeakSettings(sets=60)))
    gaps = [curve.gap for curve in by_fast]
    assert gaps[0] == 0 and by_fast[0].fooled == 0.5
    assert (np.diff(gaps) > 0).all() and by_fast[-1].fast == 60
    assert FREQUENCIES[by_fast[-1].log_likelihoods.argmax()] == pytest.approx(1 / 12)
    depths = [curve.log_likelihoods[100] - curve.log_likelihoods[60] for curve in by_slow]
    assert (np.diff(depths) > 0).all()


def test_error_falls_with_length_and_aliasing_leaves_a_floor():
    table = finish(spectrum_error(ErrorSettings(40, (32, 512), (1, 3))))
    assert (table.error[:, 1] < table.error[:, 0]).all()
    assert table.error[1, 1] > 5 * table.error[0, 1]
    np.testing.assert_allclose(table.coverage, 0.9, atol=0.1)


def test_bands_widen_with_the_step_and_are_symmetric_at_the_second():
    found = finish(example_bands(BandSettings()))
    assert [each.process.name for each in found[::4]] == ["ARMA(4,1)", "SARMA(0,0)(1,1)", "MA(5)"]
    for first, second in zip(found[::4], found[1::4], strict=True):
        widths = [np.mean(each.band.upper - each.band.lower) for each in (first, second)]
        assert widths[1] > 2 * widths[0] and first.coverage > 0.8
        np.testing.assert_allclose(second.band.upper, second.band.upper[::-1], atol=1e-6)


def test_the_multirate_fit_keeps_the_power_that_interpolation_moves():
    found = finish(interpolation_comparison(InterpolationSettings(sets=5, method="linear-bayes")))
    assert found.errors[1] < found.errors[0] / 5
    assert found.shares_above[0] < 0.4
    assert found.shares_above[1] == pytest.approx(found.true_share_above, abs=0.1)
