import numpy as np
import pytest
from scipy import signal

import engine
from engine.records.grid import Grid

DAYS = Grid("day", origin=14610)  # from Friday 1 January 2010


def autoregression(phi, shape, seed):
    """AR(1) series of unit variance along the last axis."""
    shocks = np.random.default_rng(seed).standard_normal(shape)
    shocks[..., 1:] *= (1 - phi**2) ** 0.5
    return signal.lfilter([1], [1, -phi], shocks)


@pytest.fixture(scope="session")
def series():
    return autoregression


@pytest.fixture(scope="session")
def days():
    return DAYS


@pytest.fixture(scope="session")
def plain_fit():
    """1,500 undated readings of an AR(1) with φ = 0.8."""
    record = engine.Record.from_arrays(np.arange(1500), autoregression(0.8, 1500, 0))
    return engine.fit(record, scale="linear", trend="no")


@pytest.fixture(scope="session")
def weekly_fit():
    """Four years of days at 50, less 7 at weekends."""
    steps = np.arange(1461)
    values = 50 + 2 * autoregression(0.5, 1461, 1) - 7 * np.isin(steps % 7, (1, 2))
    return engine.fit(engine.Record.from_arrays(steps, values, period=7, grid=DAYS))


@pytest.fixture(scope="session")
def well():
    """Twelve years of a smooth daily series, and its fortnightly readings on their own grid."""
    truth = 100 + 10 * np.convolve(autoregression(0.98, 4400, 2), np.ones(9) / 9, "valid")
    grid = Grid("day", 14, DAYS.origin)
    return truth, engine.Record.from_arrays(np.arange(len(truth[::14])), truth[::14], grid=grid)


@pytest.fixture(scope="session")
def well_fit(well):
    return engine.fit(well[1])


@pytest.fixture(scope="session")
def totals_fit():
    """Twelve years of monthly totals."""
    values = 100 + 10 * np.sin(np.arange(144) * np.pi / 6) + 3 * autoregression(0.5, 144, 3)
    grid = Grid("month", origin=480)
    return engine.fit(engine.Record.from_arrays(np.arange(144), values, 1, "sum", 12, grid=grid))
