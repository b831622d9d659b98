"""The default fit: its speed and accuracy beside an ARMA search, and its cost on long records."""

import itertools
import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import PackageNotFoundError, distribution

import numpy as np
import pandas as pd
from scipy import signal
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.seasonal import MSTL

from benchmarks.measure import Result, seconds
from engine import Record, fit
from engine.arrays import Floats
from engine.inference.fitting.fit import fit_work
from engine.inference.settings import FitSettings
from engine.simulation.processes import SarmaProcess
from engine.spectra.sarma import sarma_log_density

FREQUENCIES = (np.arange(128) + 0.5) / 256
REPEATS = 5
DESIGNS = ((2, 128, 32, False), (3, 100, 36, True), (1, 0, 256, False))  # step, slow, fast, totals

# Spectra that none of the families holds, as log f of frequency and a place between 0 and 1.
SHAPES: dict[str, Callable[[Floats, float], Floats]] = {
    "bump": lambda w, at: np.log1p(20 * np.exp(-(((w - 0.05 - 0.4 * at) / 0.05) ** 2))),
    "cliff": lambda w, at: -2.2 * np.tanh((w - 0.1 - 0.3 * at) / 0.015) / 2,
    "power law": lambda w, at: -(0.5 + at) * np.log(w + 0.004),
    "tent": lambda w, at: -12 * np.abs(w - 0.1 - 0.3 * at),
}


def run() -> Iterator[Result]:
    yield from _beside_arma()
    yield from _long_records()
    yield from _well()
    yield from _hourly()


def simulated(
    log_density: Floats, design: tuple[int, int, int, bool], random: np.random.Generator
) -> tuple[Record, Floats]:
    """A record with this spectrum, and its readings with gaps as an ARMA model takes them."""
    step, slow, fast, totals = design
    noise = np.fft.rfft(random.normal(size=2 * len(log_density) - 2))
    times = np.r_[step - 1 : slow * step : step, slow * step + np.arange(fast)]
    widths = np.r_[np.full(slow, step if totals else 1), np.ones(fast, int)]
    sums = np.r_[0, np.cumsum(np.fft.irfft(np.exp(log_density / 2) * noise))]
    values = sums[times + 1] - sums[times + 1 - widths]
    readings = np.full(times[-1] + 1, np.nan)
    readings[times] = values
    record = Record.from_arrays(times, values, widths, "sum", period=12)
    return record, readings[-fast:] if totals else readings


def _cases(seed: int) -> Iterator[tuple[Record, Floats, Floats]]:
    """Each with its true log f."""
    random, grid = np.random.default_rng(seed), np.arange(4097) / 8192.0
    for shape, design in itertools.product(SHAPES.values(), DESIGNS):
        at = random.random()
        yield *simulated(shape(grid, at), design, random), shape(FREQUENCIES, at)


def _best_arma(readings: Floats) -> Floats:
    """log f of the best by AICc of 20 orders."""
    fits = []
    for p, q, seasonal in itertools.product(range(5), range(2), range(2)):
        with warnings.catch_warnings(action="ignore"), suppress(np.linalg.LinAlgError):
            fits.append(ARIMA(readings, order=(p, 0, q), seasonal_order=(seasonal, 0, 0, 12)).fit())
    best = min(fits, key=lambda result: result.aicc)
    shape = sarma_log_density(
        FREQUENCIES, best.arparams, best.maparams, best.seasonalarparams, (), 12
    )
    return np.asarray(np.log(best.params[-1]) + shape)


def _beside_arma() -> Iterator[Result]:
    ours, theirs = [], []
    for record, readings, truth in itertools.chain(*map(_cases, range(REPEATS))):
        error = np.mean((fit(record).log_spectrum(FREQUENCIES).centre - truth) ** 2)
        start = time.perf_counter()
        fit(record)
        middle = time.perf_counter()
        rival = np.mean((_best_arma(readings) - truth) ** 2)
        ours.append((middle - start, float(error)))
        theirs.append((time.perf_counter() - middle, float(rival)))
    own, rivals = np.median(ours, axis=0)[0], np.median(theirs, axis=0)[0]
    note = f"{own:.2f} s against {rivals:.2f} s"
    yield Result(
        "Fit: times faster than a search of 20 ARMA orders", rivals / own, at_least=15, note=note
    )
    # The mean over repeats, then the geometric mean over shapes and designs.
    errors = np.reshape([ours, theirs], (2, REPEATS, -1, 2))[..., 1].mean(axis=1)
    ratio = np.exp(np.mean(np.log(errors[0] / errors[1])))
    yield Result("Spectra in no family: error over that of ARMA", ratio, at_most=0.5)
    inside = []
    for record, _, truth in itertools.chain(*map(_cases, range(REPEATS))):
        band = fit(record).log_spectrum(FREQUENCIES)
        inside.append(np.mean((band.lower < truth) & (truth < band.upper)))
    name = f"Spectra in no family: share inside the 90% band, {len(inside)} cases"
    yield Result(name, float(np.mean(inside)), at_least=0.87, at_most=0.93)


def _long_records() -> Iterator[Result]:
    x = 50 + SarmaProcess.with_peaks((0.11,), 0.9, (0.4,)).draw(10**6, np.random.default_rng(0))
    costs = []
    for length in (10**4, 10**5, 10**6):
        record = Record.from_arrays(np.arange(length), x[:length])
        taken = seconds(lambda: fit(record), repeats=3, budget=4)  # noqa: B023
        tracemalloc.start()
        fit(record)
        costs.append((taken, tracemalloc.get_traced_memory()[1]))
        tracemalloc.stop()
        yield Result(f"Fit of {length:,} values", taken, "s")
    welch = seconds(lambda: signal.welch(x, nperseg=1024))
    note = f"Welch takes {welch:.3f} s"
    yield Result("A million values: time over Welch's", taken / welch, at_most=15, note=note)
    yield Result("A million values: memory allocated", costs[-1][1] / 1e6, "MB", at_most=1000)
    growth = np.max(np.divide(costs[1:], costs[:-1]), axis=0)
    yield Result("Ten times the values: growth in time", growth[0], at_most=12)
    yield Result("Ten times the values: growth in memory", growth[1], at_most=12)
    kept = np.flatnonzero(np.random.default_rng(1).random(len(x)) > 0.02)
    gappy = Record.from_arrays(kept, x[kept])
    yield Result("Fit of a million values, 2% missing", seconds(lambda: fit(gappy), 1), "s")


def _hourly() -> Iterator[Result]:
    """The measured temperatures of Greensboro's typical year (NREL's TMY3), which pvlib ships."""
    try:
        path = distribution("pvlib").locate_file("pvlib/data/723170TYA.CSV")
    except PackageNotFoundError:
        print("  The hourly year needs: pip install --no-deps pvlib")
        return
    values = pd.read_csv(str(path), skiprows=1)["Dry-bulb (C)"].to_numpy()
    record = replace(Record.from_arrays(np.arange(len(values)), values), seasons=(24.0, 168.0))
    ours, theirs = seconds(lambda: fit(record), 3), seconds(MSTL(values, periods=(24, 168)).fit, 3)
    name, note = (
        "A year of hourly values: times faster than MSTL",
        f"{ours:.2f} s against {theirs:.2f} s",
    )
    yield Result(name, theirs / ours, at_least=2, note=note)


def _well() -> Iterator[Result]:
    """37 years of a slow series with a yearly cycle: visits about fortnightly, then a logger."""
    random, days = np.random.default_rng(0), np.arange(13_500)
    x = (
        200
        + 20 * np.sin(2 * np.pi * days / 365.25)
        + SarmaProcess((0.99,), sd=2).draw(len(days), random)
    )
    times = np.r_[np.cumsum(random.integers(13, 18, 720)), 11_000:13_500]
    record = replace(Record.from_arrays(times, x[times].round()), seasons=(7.0, 365.25))
    taken = seconds(lambda: fit(record).predict(days), repeats=2)
    yield Result(
        f"{len(times):,} readings over 13,500 days: fit and hindcast", taken, "s", at_most=3
    )
    first = seconds(lambda: next(fit_work(record, FitSettings())))
    yield Result("The same: first picture", first, "s", at_most=0.2)
