"""Networks: what a plan saves, the time to allocate, and 100 sites in the window.

Set NETWORK to a wide CSV file of daily values to make the comparison on that instead.
"""

import os
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from multiprocessing import active_children
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import engine
from benchmarks.driving import Watch, application, ready_window, settle
from benchmarks.measure import Result
from benchmarks.thinning import INTERVALS, YEAR, compared
from engine.arrays import Floats
from engine.records.options import ReadOptions
from gui.analysis.pool import end_idle
from gui.analysis.sites import load_sites

_TARGETS = {"the plan, own estimate": 0.7, "the plan with neighbours": 0.5}
_GOALS = {"fill": "Filling in", "mean": "Yearly means"}


def simulated(sites: int, days: int, seed: int = 0) -> Floats:
    """Wells, quick or slow, fed by their district's rain and by some of their own."""
    rng, steps = np.random.default_rng(seed), np.arange(days + 2 * YEAR)
    wet = 1 + 0.6 * np.sin(2 * np.pi * steps / 365.25)
    districts = wet * rng.gamma(0.4, 1, (max(2, sites // 5), len(steps)))
    levels = np.empty((sites, days))
    for site in range(sites):
        local = rng.uniform(0.1, 0.6)
        rain = districts[site % len(districts)] + local * wet * rng.gamma(0.4, 1, len(steps))
        drain, soak = np.exp(-1 / rng.lognormal([3.8, 1.2], 0.9))
        level = lfilter([1], np.convolve([1, -drain], [1, -soak]), rain)[-days:]
        level = rng.lognormal(-0.7, 0.6) * (level - level.mean()) / level.std()
        levels[site] = rng.uniform(20, 400) + level + rng.normal(0, 0.005, days)
    return levels.round(3)


def write_network(path: Path, levels: Floats) -> Path:
    dates = pd.date_range("2012-01-01", periods=levels.shape[1], name="date")
    pd.DataFrame(levels.T, dates, [f"Well {n + 1}" for n in range(len(levels))]).to_csv(path)
    return path


def _savings() -> Iterator[Result]:
    if path := os.environ.get("NETWORK"):
        networks = [pd.read_csv(path, index_col=0).to_numpy(float).T]
    else:
        networks = [simulated(10, 8 * YEAR, seed) for seed in range(2)]
    ratios = defaultdict(list)
    for values in networks:
        for goal, name, ratio in compared(values):
            ratios[goal, name].append(ratio)
    for (goal, name), found in ratios.items():
        note = "each: " + ", ".join(f"{ratio:.2f}" for ratio in found) if len(found) > 1 else ""
        mean = float(np.mean(found))
        yield Result(f"{_GOALS[goal]}: {name}", mean, at_most=_TARGETS.get(name), note=note)


def _allocating() -> Iterator[Result]:
    days = np.arange(4 * YEAR)
    fits = [engine.fit(engine.Record.from_arrays(days, row)) for row in simulated(20, len(days))]
    start = time.perf_counter()
    engine.allocate(fits, "fill", INTERVALS, 240, period=YEAR)
    yield Result(
        "Simulating a site's errors at 10 intervals", (time.perf_counter() - start) / 20, "s"
    )
    costs, weights = np.random.default_rng(0).lognormal(0, 0.5, (2, 500))
    for goal, name in _GOALS.items():
        many = [replace(fit) for fit in fits * 25]  # fresh copies have nothing cached
        start = time.perf_counter()
        engine.allocate(
            many, goal, INTERVALS, 6000, sample_costs=costs, weights=weights, period=YEAR
        )
        took = time.perf_counter() - start
        yield Result(f"{name}: allocating 500 fitted sites", took, "s", at_most=1)


def _peak_gigabytes() -> float:
    """The peaks of this process and of its workers, added up. Only Linux tells them."""
    if sys.platform != "linux":
        return np.nan
    processes = [os.getpid(), *(child.pid for child in active_children())]
    texts = (Path(f"/proc/{process}/status").read_text() for process in processes)
    return sum(int(text.split("VmHWM:")[1].split()[0]) for text in texts) * 1024 / 1e9


def _window() -> Iterator[Result]:
    with application() as folder:
        window, times = ready_window(), {}
        watch = Watch(window)
        for sites in 4, 10, 100:  # the first loads the libraries
            path = write_network(folder / f"{sites}.csv", simulated(sites, 3653))
            end_idle()
            watch.reset()
            window.load(load_sites([path], ReadOptions()), window.open_study)
            settle(window)
            assert window.workspace and (answer := window.workspace.current.answer)
            assert answer.results["sites"] == sites
            times[sites] = watch.elapsed
        yield Result(
            "100 sites of ten years' days: read, fitted, planned", times[100], "s", at_most=60
        )
        yield Result("… longest stall of the window", watch.stall, "s", at_most=0.1)
        yield Result("… memory of all processes", _peak_gigabytes(), "GB", at_most=2)
        yield Result("… over the time for 10 sites", times[100] / times[10], at_most=11)
        window.close()


def run() -> Iterator[Result]:
    if "NETWORK" not in os.environ:
        yield from _window()
        yield from _allocating()
    yield from _savings()
