import numpy as np
import pytest
from scipy import signal

from engine import Record


class Cycle:
    """An AR(2) with unit innovations whose roots have this argument, in cycles."""

    def __init__(self, frequency=1 / 12, modulus=0.9):
        self.polynomial = np.array([1, -2 * modulus * np.cos(2 * np.pi * frequency), modulus**2])

    def values(self, count, seed=0):
        noise = np.random.default_rng(seed).normal(size=count + 300)
        return signal.lfilter([1], self.polynomial, noise)[300:]

    def log_density(self, frequencies):
        return -2 * np.log(np.abs(np.polyval(self.polynomial, np.exp(2j * np.pi * frequencies))))

    def autocovariance(self, lags):
        return np.fft.irfft(np.exp(self.log_density(np.linspace(0, 0.5, lags + 2000))))[:lags]


def slow_then_fast(values, step, slow, kind="point", period=None):
    """The first `slow` values at every step-th step, and all that follow them."""
    times, blocks = np.arange(len(values)), values[: slow * step].reshape(slow, step)
    seen = {"point": blocks[:, -1], "sum": blocks.sum(axis=1), "mean": blocks.mean(axis=1)}[kind]
    fast = times[slow * step :]
    widths = np.r_[np.full(slow, 1 if kind == "point" else step), np.ones(len(fast), int)]
    ends = np.r_[times[step - 1 : slow * step : step], fast]
    return Record.from_arrays(ends, np.r_[seen, values[fast]], widths, kind, period)


@pytest.fixture(scope="session")
def cycle():
    return Cycle


@pytest.fixture(scope="session")
def sampled():
    return slow_then_fast


@pytest.fixture(scope="session")
def sales():
    """Makes monthly values that grow, wander and keep a pattern, all in proportion."""

    def make(count, seed=0):
        random, months = np.random.default_rng(seed), np.arange(count)
        pattern = 0.3 * np.sin(2 * np.pi * months / 12) + 0.25 * (months % 12 == 11)
        wander = np.cumsum(0.012 + 0.02 * random.normal(size=count))
        return 100 * np.exp(wander + pattern + 0.04 * random.normal(size=count))

    return make
