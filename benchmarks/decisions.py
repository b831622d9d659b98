"""How quickly advice comes: in the engine, on long and gappy records, and in the window."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from statistics import median

import numpy as np
from PySide6.QtCore import QEventLoop

import engine
from benchmarks.driving import application, ready_window, settle
from benchmarks.measure import Result, seconds
from benchmarks.regret import Game
from engine.arrays import Ints
from engine.decisions.goal import ValueKind
from engine.decisions.target import Target
from engine.inference.posterior.fit import Fit
from engine.records.record import Grid, Record
from engine.work import finish
from gui.examples import EXAMPLES
from gui.pages.decision.costs import CostSettings
from gui.window import Window


def daily(times: Ints) -> Record:
    """Wandering readings with a yearly cycle, on those days."""
    noise = np.random.default_rng(0).standard_normal(times[-1] + 1)
    values = np.convolve(noise, 0.9 ** np.arange(80))[times] + 4 * np.sin(times / 58.13)
    return Record.from_arrays(times, values, period=365.2425, grid=Grid("day"))


def advise(fit: Fit, step: int, kind: ValueKind, candidates: tuple[int, ...]) -> None:
    # A fresh copy has nothing cached from the last call.
    engine.advise(replace(fit), step, kind, 1, 1, 0, 200, candidate=candidates)


def in_engine() -> Iterator[Result]:
    fit = engine.fit(Game.number(1).record())
    took = seconds(partial(engine.forecast_gain, fit, 3, "sum"))
    yield Result("Forecast gain, 136 totals", took, "s")
    took = seconds(partial(advise, fit, 3, "sum", (1, 6, 12)))
    yield Result("Full advice, 136 totals, four rates and three trials", took, "s", at_most=1)
    fit = engine.fit(daily(np.r_[0:4200:14, 4200:4260]))
    took = seconds(partial(advise, fit, 14, "point", (1, 7, 28)))
    yield Result("Full advice, 300 fortnightly and 60 daily readings", took, "s", at_most=1)
    for count in (10_000, 100_000):
        kept = np.flatnonzero(np.random.default_rng(0).random(2 * count) < 0.5)
        for name, times in (("daily readings", np.arange(count)), ("with half missing", kept)):
            took = seconds(partial(advise, engine.fit(daily(times)), 1, "point", (2, 7)), repeats=1)
            yield Result(f"Full advice, {count:,} {name}", took, "s")


def redraw(window: Window, settings: object) -> float:
    """From an entry until the new advice is painted."""
    view = window.show_section("decision")
    before, start = view.answer, time.perf_counter()
    window.document.set(settings, "Change an entry")
    while view.answer is before:
        QEventLoop().processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    view.repaint()
    took = time.perf_counter() - start
    settle(window)
    return took


def in_window() -> Iterator[Result]:
    with application():
        window, costs = ready_window(), CostSettings(error=100, sample=100)
        view = window.show_section("decision")
        window.open_record(Game.number(1).record())
        settle(window)
        redraw(window, costs)
        for tab, field in (("Cost", "sample"), ("Trial", "error"), ("Prices", "switch")):
            view.view.show_tab(tab)
            times = [redraw(window, replace(costs, **{field: 110 + 20 * k})) for k in range(7)]  # type: ignore[arg-type]
            name = f"Redraw of tab “{tab}” after a change of the {field} cost"
            yield Result(name, median(times), "s", at_most=0.03)
        window.document.load(finish(EXAMPLES["river"].load()))
        settle(window)
        view.view.show_tab("Error")
        times = [redraw(window, Target(f"{share}%")) for share in (0.5, 1, 1.5, 3, 5, 8, 2)]
        name = "Redraw after a change of the target, 3,653 daily readings"
        yield Result(name, median(times), "s", at_most=0.05)
        redraw(window, costs)
        times = [redraw(window, replace(costs, sample=110 + 20 * k)) for k in range(7)]
        yield Result("The same after a change of a sample's cost", median(times), "s", at_most=0.05)
        window.close()


def run() -> Iterator[Result]:
    yield from in_engine()
    yield from in_window()
