import numpy as np
import pytest

from engine.inference.fitting.fit import fit
from engine.records.record import Record


@pytest.fixture
def autoregression():
    """Makes an AR(1) series with unit innovations."""

    def make(phi, length, rng):
        shocks = rng.standard_normal(length)
        shocks[0] /= np.sqrt(1 - phi**2)
        return np.convolve(shocks, phi ** np.arange(min(length, 400)))[:length]

    return make


@pytest.fixture(scope="session")
def slow_fit():
    """A few readings at every second step only, which leave the fit unsure of what lies between."""
    series = np.convolve(np.random.default_rng(5).standard_normal(400), 0.8 ** np.arange(60))
    times = np.arange(1, 64, 2)
    record = Record.from_arrays(times, series[60:][times])
    return fit(record, scale="linear", trend="no")
