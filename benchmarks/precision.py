"""Whether promises come true, and how quickly they come."""

import time
import tracemalloc
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import optimize, signal, stats

import engine
from benchmarks.measure import Result, seconds
from engine.arrays import Floats, Ints
from engine.inference.posterior.fit import Fit
from engine.records.record import Grid, Record
from engine.sampling.goals import GOALS, Mean
from engine.sampling.promises import Estimator, promises_work
from engine.work import finish

YEAR = 365.2425
RATES = (2, 7, 14, YEAR / 12, YEAR / 4, YEAR / 2)
_HALF, _PERIOD = 2184, 91


def autoregression(phi: float, shape: tuple[int, ...], seed: int) -> Floats:
    shocks = np.random.default_rng(seed).standard_normal(shape)
    shocks[..., 1:] *= (1 - phi**2) ** 0.5
    return np.asarray(signal.lfilter([1], [1, -phi], shocks))


def daily(times: Ints, values: Floats) -> Record:
    return Record.from_arrays(times, values, period=YEAR, grid=Grid("day"))


def kinds(seed: int) -> dict[str, Floats]:
    """Twelve years of each kind of series."""
    steps = np.arange(2 * _HALF)
    slow, quick = (
        autoregression(0.97, steps.shape, seed),
        autoregression(0.6, steps.shape, seed + 1),
    )
    year = np.sin(2 * np.pi * steps / YEAR)
    return {
        "skewed": np.exp(0.8 * slow + 0.4 * quick),
        "seasonal": 20 + 6 * year + (1 + 0.5 * year) * (slow + quick),
        "changing": np.exp(steps / _HALF / 2 + 0.1 * slow + 0.1 * quick + 0.2 * year),
    }


def refitted(x: Floats, interval: int) -> tuple[float, float]:
    """The errors of values and of period means when the second half is thinned and fitted."""
    later, squares = np.arange(_HALF, len(x)), []
    for phase in interval // 4, 3 * interval // 4:
        times = np.r_[:_HALF, _HALF + phase : len(x) : interval]
        fit = engine.fit(daily(times, x[times]))
        means = fit.predict(later[_PERIOD - 1 :: _PERIOD], width=_PERIOD, kind="mean").centre
        misses = fit.predict(later).centre - x[later], means - x[later].reshape(-1, _PERIOD).mean(1)
        squares.append([np.mean(miss**2) for miss in misses])
    values, periods = np.sqrt(np.mean(squares, axis=0))
    return values, periods


def own_estimates() -> Iterator[Result]:
    for name, x in kinds(0).items():
        fit, intervals = engine.fit(daily(np.arange(_HALF), x[:_HALF])), (6, 30)
        promised = [
            engine.precision(
                fit, goal, intervals, period=_PERIOD, estimator="fit", horizon=_HALF
            ).centre
            for goal in ("fill", "mean")
        ]
        logs = np.abs(np.log(np.transpose(promised) / [refitted(x, k) for k in intervals]))
        yield Result(
            f"Own estimate, promised against thinned and refitted, {name}",
            float(np.exp(logs.mean())),
            "×",
            at_most=1.35,
            note=f"worst {np.exp(logs.max()):.2f}",
        )


def rejects(y: Floats) -> bool:
    """A trend test that knows nothing: least squares with an AR(1) estimated by REML."""
    design = np.column_stack([np.ones(len(y)), np.linspace(-1, 1, len(y)), y])

    def solve(phi: float) -> tuple[float, float]:
        white = np.vstack([(1 - phi**2) ** 0.5 * design[0], design[1:] - phi * design[:-1]])
        r = np.asarray(np.linalg.qr(white, mode="r"))
        cost = np.log(abs(r[0, 0] * r[1, 1])) + (len(y) - 2) * np.log(abs(r[2, 2]))
        return cost - np.log1p(-(phi**2)) / 2, abs(r[1, 2] / r[2, 2]) * (len(y) - 2) ** 0.5

    phi = optimize.minimize_scalar(lambda p: solve(p)[0], bounds=(-0.9, 0.999), method="bounded").x
    return bool(solve(phi)[1] > stats.t.ppf(0.975, len(y) * (1 - phi) / (1 + phi) + 1))


def trend_power() -> Iterator[Result]:
    fit = engine.fit(daily(np.arange(3650), autoregression(0.9, (3650,), 1)))
    slope, futures = 2e-4, autoregression(0.9, (500, 3650), 2)
    for interval in 7, 30, 91:
        thinned = (futures + slope * np.arange(3650))[:, ::interval]
        found = float(np.mean([rejects(y) for y in thinned]))
        alarms = np.mean([rejects(y) for y in futures[:, ::interval]])
        promised = float(engine.trend_power(fit, slope, 3650, [interval])[0])
        yield Result(
            f"Trend power less that simulated, every {interval} days",
            abs(promised - found),
            at_most=0.1,
            note=f"{promised:.2f} against {found:.2f}; false alarms {alarms:.3f}",
        )


def every_goal(fit: Fit, estimator: Estimator, rates: tuple[float, ...], period: float) -> None:
    fit = replace(fit)  # a fresh copy has nothing cached
    for goal in GOALS:
        engine.precision(fit, goal, rates, period=period, threshold=2, estimator=estimator)
    engine.trend_power(fit, 1e-4, 5 * period, rates)


def speeds() -> Iterator[Result]:
    fit = engine.fit(daily(np.arange(3653), kinds(3)["skewed"][:3653]))
    took = seconds(lambda: every_goal(fit, "plain", RATES, YEAR), repeats=3)
    yield Result("All goals at six rates, ten years of days", took, "s", at_most=1)
    took = seconds(lambda: every_goal(fit, "fit", RATES, YEAR), repeats=3)
    yield Result("The same for Multirate's own estimate", took, "s")
    promises = finish(promises_work(fit, Mean(YEAR), RATES))
    took = seconds(lambda: promises.within(0.95, relative=True))
    yield Result("A new precision target", took, "s", at_most=0.05)

    values = np.exp(autoregression(0.999, (1_000_000,), 4))
    fit = engine.fit(Record.from_arrays(np.arange(len(values)), values, grid=Grid("second", 60)))
    tracemalloc.start()
    start = time.perf_counter()
    every_goal(fit, "plain", (5, 15, 60, 180, 360, 1440), 1440 * YEAR / 12)
    took, peak = time.perf_counter() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield Result("All goals at six rates, a million minutes", took, "s", at_most=15)
    yield Result("Its peak memory", peak / 1e6, "MB", at_most=600)


def run() -> Iterator[Result]:
    yield from speeds()
    yield from own_estimates()
    yield from trend_power()
