import numpy as np
import pytest
from scipy import signal

from engine.spectra.prominence import prominent_peaks


@pytest.mark.parametrize("decimals", [0, 9], ids=["with flat tops", "smooth"])
def test_peaks_and_their_edges_are_scipys(decimals):
    curve = np.random.default_rng(0).normal(size=2000).cumsum().round(decimals)
    tops, shape = signal.find_peaks(curve, prominence=1.5)
    drop = np.full(len(tops), 1.5), shape["left_bases"], shape["right_bases"]
    expected = tops, *signal.peak_widths(curve, tops, 1, drop)[2:]
    assert len(tops) > 100
    assert np.array(prominent_peaks(curve, 1.5)) == pytest.approx(np.array(expected))
