"""Every page, export and command on 100, 10,000 and 1,000,000 values, through the window.

Set SIZES, as in SIZES=100,10000, to leave some out.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QDialog

from benchmarks.driving import (
    Watch,
    application,
    open_files,
    pause,
    ready_window,
    saving_to,
    settle,
)
from benchmarks.measure import Result
from gui.analysis.section import sections
from gui.window import Window

STEPS = {100: ("MS", 12), 10_000: ("h", 24), 1_000_000: ("min", 1440)}  # the step, and a season
COSTS = ["--cost-error", "100", "--cost-sample", "1"]
MAIN = [sys.executable, str(Path(__file__).parents[1] / "main.py")]


def write_series(path: Path, count: int) -> Path:
    """Wandering seasonal readings: a third of them at every third step, then at every step."""
    step, season = STEPS[count]
    slow = count // 3
    kept = np.r_[0 : 3 * slow : 3, 3 * slow : 2 * slow + count]
    noise = np.random.default_rng(count).standard_normal(kept[-1] + 1)
    wander = np.convolve(noise, 0.8 ** np.arange(40))[kept]
    stamps = pd.date_range("2005-01-01", periods=kept[-1] + 1, freq=step)[kept]
    level = 50 + wander + 3 * np.sin(2 * np.pi * kept / season)
    pd.DataFrame({"Time": stamps, "Level (m)": level.round(3)}).to_csv(path, index=False)
    return path


def run() -> Iterator[Result]:
    sizes = [int(size) for size in os.environ.get("SIZES", "").split(",") if size] or list(STEPS)
    with application() as folder:
        window = ready_window()
        watch = Watch(window)
        # Once untimed, for the imports and compiling that the topic "starting" measures.
        for _, act in _actions(window, write_series(folder / "first.csv", 100)):
            act()
            settle(window)
        for size in sizes:
            path = write_series(folder / f"{size}.csv", size)
            yield from _in_window(window, watch, path, f"{size:,} values")
            yield from _commands(path, f"{size:,} values")
        window.close()


def _in_window(window: Window, watch: Watch, path: Path, size: str) -> Iterator[Result]:
    stalls, waits = {}, {}
    for name, act in _actions(window, path):
        watch.reset()
        act()
        settle(window)
        assert window.workspace
        if window.message.isVisible():
            raise RuntimeError(f"{name}: {window.message.label.text()}")
        view = window.workspace.current
        stalls[name], waits[name] = watch.stall, watch.deafness
        note = f"stall {1000 * watch.stall:.0f} ms, Cancel within {1000 * watch.deafness:.0f} ms"
        refusal = "" if view.current else f"; refused: {view.lead.text()}"
        yield Result(f"{size}: {name}", watch.elapsed, "s", note=note + refusal)
    for what, times, most in (("longest stall", stalls, 0.05), ("slowest Cancel", waits, 0.2)):
        worst = max(times, key=times.__getitem__)
        yield Result(f"{size}: {what}", times[worst], "s", at_most=most, note=worst)


def _actions(window: Window, path: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    from gui.commands.arguments import parser
    from gui.commands.studies import with_settings

    def price() -> None:
        window.show_section("decision")
        given = vars(parser().parse_args(COSTS))
        window.document.change(with_settings(window.document.study, given), "Enter costs")

    def look_through(key: str) -> None:
        tabs = window.show_section(key).view.tabs
        settle(window)
        for index in reversed(range(tabs.count())):
            tabs.setCurrentIndex(index)
            pause(2)

    def export(entry: str, suffix: str) -> None:
        with saving_to(path.with_name(f"out.{suffix}")):
            window.entries[entry].trigger()
            for dialog in window.findChildren(QDialog):
                if dialog.isVisible():
                    pause(2)
                    dialog.accept()

    window.show_section("data")
    yield "open the file and fit it", partial(open_files, window, [path])
    for key, section in sections().items():
        yield f"page “{section.title}”", partial(look_through, key)
    yield "advice from costs", price
    for suffix in ("html", "pdf", "json"):
        yield f"report as {suffix.upper()}", partial(export, "Export report", suffix)
    view = window.show_section("forecast")
    settle(window)
    for suffix in ("png", "svg"):
        yield f"plot as {suffix.upper()}", partial(export, "Export plot", suffix)
    yield "plot to the clipboard", window.entries["Copy plot"].trigger
    assert view.answer
    view.view.show_tab(max(view.answer.tables, key=len).tab)
    yield "longest table as CSV", partial(export, "Export table", "csv")
    yield "save the project", partial(export, "Save as", "multirate")
    window.show_section("data")
    settle(window)
    yield (
        "open the project and fit it",
        partial(window.open_paths, [path.with_name("out.multirate")]),
    )


def _commands(path: Path, size: str) -> Iterator[Result]:
    inputs = path.with_suffix("")
    inputs.mkdir()
    for name in ("a.csv", "b.csv"):
        shutil.copy(path, inputs / name)
    for name, arguments in (
        ("--report OUT.html", [path, "--report", path.with_suffix(".html")]),
        ("--batch of two such files", [inputs, "--batch", inputs / "out"]),
    ):
        start = time.perf_counter()
        subprocess.run([*MAIN, *map(str, arguments), *COSTS], check=True, capture_output=True)
        yield Result(f"{size}: multirate {name}", time.perf_counter() - start, "s")
