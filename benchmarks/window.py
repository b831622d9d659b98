"""How the window feels in use: panning a million points, stalls during a fit, and Cancel."""

import time
from collections.abc import Iterator
from statistics import quantiles

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from benchmarks.driving import Watch, application, open_files, pause, ready_window, settle
from benchmarks.measure import Result
from benchmarks.scaling import write_series
from engine.inference.settings import FitSettings
from gui.examples import EXAMPLES
from gui.plots.view import PlotView
from gui.warming import warm_up
from gui.window import Window


def run() -> Iterator[Result]:
    with application() as folder:
        window = ready_window()
        warm_up(window)
        settle(window)
        watch = Watch(window)
        for key in EXAMPLES:
            watch.reset()
            window.open_example(key)
            settle(window)
            yield Result(f"Longest stall in example “{key}”", watch.stall, "s", at_most=0.05)

        window.show_section("forecast")
        open_files(window, [write_series(folder / "short.csv", 10_000)])
        settle(window)
        yield Result("Slowest of 10 Cancels in a fit", _cancel(window), "s", at_most=0.2)

        window.show_section("data")
        open_files(window, [write_series(folder / "long.csv", 1_000_000)])
        settle(window)
        for key in ("data", "forecast"):
            view = window.show_section(key)
            settle(window)
            plot = view.view.plots[0]
            for name, zoom in (("all", 1.0), ("a hundredth", 0.01)):
                label = f"Panning a million points on page “{key}”, {name} in view"
                note = "the slowest tenth of frames aside"
                yield Result(label, _frame_rate(plot, zoom), "frames/s", at_least=30, note=note)
        window.close()


def _cancel(window: Window) -> float:
    """From the click until the last thread has ended."""
    waits = []
    for seed in range(1, 11):
        window.document.set(FitSettings(seed=seed), "Change the seed")
        pause(40 * seed)
        start = time.perf_counter()
        window.progress.cancel.click()
        settle(window)
        waits.append(time.perf_counter() - start)
    return max(waits)


def _frame_rate(plot: PlotView, zoom: float) -> float:
    from gui.plots.geometry import geometry

    assert plot.figure
    plot.show_range(geometry(plot.figure).reach)
    plot.zoom(zoom)
    area, times, before = plot.viewport(), [], plot.view
    centre = area.rect().center()
    QTest.mouseMove(area, centre)
    # A plain drag marks a span on the Data page, and with Shift it pans there too.
    button, shift = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
    QTest.mousePress(area, button, shift, centre)
    for frame in range(60):
        pause(12)  # pyqtgraph ignores moves that come within 10 ms of the last
        start = time.perf_counter()
        QTest.mouseMove(area, centre + QPoint(10 + frame, 0))
        area.repaint()
        times.append(time.perf_counter() - start)
    QTest.mouseRelease(area, button, shift, centre + QPoint(70, 0))
    if plot.view == before:
        raise RuntimeError("The drag did not move the plot.")
    return 1 / quantiles(times, n=10)[-1]
