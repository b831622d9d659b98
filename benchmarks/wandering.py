"""A seeded run of 2,000 random user actions: no crash, hang, stale plot or growth in memory.

Set SEED and ACTIONS for another run.
"""

import ctypes
import gc
import logging
import os
import random
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from logging.handlers import BufferingHandler
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QSlider,
    QTabBar,
    QTableView,
    QWidget,
)

from benchmarks.driving import application, pause, ready_window, settle
from benchmarks.measure import Result
from benchmarks.networks import simulated, write_network
from engine.records.options import ReadOptions
from engine.work import finish
from gui.analysis.answer import Answer
from gui.analysis.causes import CauseSettings
from gui.analysis.section import sections
from gui.analysis.sites import load_sites
from gui.examples import EXAMPLES
from gui.pages import network
from gui.plots.geometry import geometry
from gui.plots.view import PlotView
from gui.storage.preferences import preferences

_TYPED = (
    *("", "0", "1", "2", "12", "0.5", "250", "-3", "1e9", "1e-9", "nan", "1,2", "x", "<b>&"),
    *("1 month", "3 months", "2 weeks", "1 year", "5 years", "0 days", "1995", "2005-06", "1800"),
    *("10%", "Well 1: 3", "Well 2: 1 month", "2012-03 to 2012-05"),
)
_KEYS = (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Plus, Qt.Key.Key_Minus, Qt.Key.Key_Home)
_PATIENCE = 150  # seconds after which the window is taken to hang


class Wanderer:
    """Acts through the widgets and menus that a user sees, seldom waiting for the last action."""

    def __init__(
        self, folder: Path, seed: int, examples: tuple[str, ...] = tuple(EXAMPLES)
    ) -> None:
        self.window = ready_window()
        self.faults: list[str] = []
        self.counts: Counter[str] = Counter()
        self._folder, self._examples, self._random = folder, examples, random.Random(seed)
        self._sites = folder / "sites"
        self._sites.mkdir(exist_ok=True)
        self._wide = write_network(self._sites / "wells.csv", simulated(3, 400))
        (self._sites / "broken.csv").write_text("no table\n")

    def wander(self, actions: int, check_every: int = 50) -> None:
        weights = {
            self._operate: 45,
            self._turn_page: 12,
            self._use_menu: 12,
            self._undo: 10,
            self._cancel: 6,
            self._open: 5,
            self._wait: 9,
            self._open_network: 3,
            self._add_cause: 5,
            self._reopen_window: 1,
        }
        logged = BufferingHandler(sys.maxsize)
        logging.getLogger("multirate").addHandler(logged)
        with (
            patch.multiple(
                QFileDialog,
                exec=lambda _: True,
                selectedFiles=lambda d: [str(self._folder / f"out.{d.defaultSuffix()}")],
                getExistingDirectory=lambda *_: str(self._sites),
                getOpenFileNames=lambda *_: (list(map(str, self._files())), ""),
            ),
            patch.object(QMessageBox, "exec", lambda _: QMessageBox.StandardButton.Yes),
            patch.object(sys, "excepthook", self._crashed),
        ):
            for done in range(1, actions + 1):
                (act,) = self._random.choices(list(weights), list(weights.values()))
                if not self.window.document.study.loaded:
                    act = self._open
                elif QApplication.activePopupWidget():
                    act = self._use_popup
                elif self._dialog() and act != self._wait:
                    act = self._operate if self._random.random() < 0.7 else self._leave_dialog
                self.counts[act.__name__[1:]] += 1
                act()
                pause(1)
                self._count_states()
                if done % check_every == 0:
                    self._check()
        logging.getLogger("multirate").removeHandler(logged)
        self.faults += [logging.Formatter().format(entry) for entry in logged.buffer]

    def rest(self) -> None:
        """Go to the one state in which memory is compared: a new window with an example."""
        preferences().remove("recent")
        self._reopen_window()
        self.window.open_example("aliased")
        settle(self.window)
        gc.collect()

    def _crashed(self, _: object, error: BaseException, __: object) -> None:
        logging.getLogger("multirate").error("Uncaught error", exc_info=error)

    def _dialog(self) -> QDialog | None:
        return next((d for d in self.window.findChildren(QDialog)[::-1] if d.isVisible()), None)

    def _leave_dialog(self) -> None:
        if dialog := self._dialog():
            dialog.reject()

    def _files(self) -> list[Path]:
        saved = [[path] for path in sorted(self._folder.glob("out.*"))]
        examples = (EXAMPLES[key].paths for key in self._examples)
        return self._random.choice([*examples, *saved, [self._wide]])

    def _open(self) -> None:
        if self._random.random() < 0.5:
            self.window.open_example(self._random.choice(self._examples))
        else:
            self.window.open_paths(self._files())
        if not self.window.document.study.loaded:
            settle(self.window, lambda: not self.window.jobs.progress)
            self._leave_dialog()

    def _turn_page(self) -> None:
        assert self.window.workspace
        keys = list(self.window.workspace.sections)
        self.window.show_section(self._random.choice(keys + ["network"] * 8 * ("network" in keys)))

    def _open_network(self) -> None:
        work = load_sites([self._random.choice([self._sites, self._wide])], ReadOptions())
        self.window.load(work, self.window.open_study)
        settle(self.window, lambda: not self.window.jobs.running("open"))

    def _add_cause(self) -> None:
        """Select a span of the record, or choose an indicator. Chance alone would seldom do so."""
        window = self.window
        assert window.workspace
        window.workspace.show_page(0)
        if self._random.random() < 0.5:
            boxes = window.workspace.sources.findChildren(QComboBox)
            for box in (box for box in boxes if box.accessibleName() == "Indicators"):
                box.activated.emit(self._random.randrange(box.count()))
            return
        view = window.show_section("data")
        settle(window, lambda: view.answer or not window.jobs.busy, _PATIENCE)
        for plot in view.view.plots[:1]:
            left = self._random.randrange(plot.width() // 4, plot.width() * 3 // 4 + 1)
            _drag(plot, QPoint(left, plot.height() // 2), QPoint(left + 30, plot.height() // 2))

    def _use_popup(self) -> None:
        if popup := QApplication.activePopupWidget():
            popup.close()
            if isinstance(popup, QMenu) and popup.actions():
                self._random.choice(popup.actions()).trigger()

    def _count_states(self) -> None:
        project = self.window.document.project
        causes = project.settings(CauseSettings)
        self.counts["in a network"] += project.is_network
        self.counts["with an indicator"] += bool(causes.indicators)
        self.counts["with a marked shock"] += bool(causes.shocks or causes.level_shifts)

    def _use_menu(self) -> None:
        names = [n for n in self.window.entries if n != "Quit" and not n.startswith("Example")]
        self.window.entries[self._random.choice(names)].trigger()

    def _undo(self) -> None:
        self.window.entries[self._random.choice(["Undo", "Undo", "Redo"])].trigger()

    def _cancel(self) -> None:
        self.window.entries[self._random.choice(["Cancel work", "Resume work"])].trigger()

    def _wait(self) -> None:
        pause(self._random.choice([10, 50, 300]))

    def _reopen_window(self) -> None:
        self.close()
        self.window = ready_window()

    def close(self) -> None:
        """In the middle of whatever the window is doing."""
        while self._dialog():
            self._leave_dialog()
        with patch.object(self.window.project, "may_drop_exports"):
            self.window.close()
        settle(self.window, limit=_PATIENCE)
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _operate(self) -> None:
        kinds = QLineEdit | QComboBox | QAbstractButton | QSlider | QTabBar | QAbstractItemView
        kinds |= PlotView
        widgets = (self._dialog() or self.window).findChildren(QWidget)
        usable = [w for w in widgets if isinstance(w, kinds) and w.isVisible() and w.isEnabled()]
        if not usable:
            return
        choice, below = self._random.choice, self._random.randrange
        match widget := choice(usable):
            case QLineEdit():
                widget.selectAll()
                QTest.keyClick(widget, Qt.Key.Key_Delete)
                QTest.keyClicks(widget, choice(_TYPED))
                QTest.keyClick(widget, Qt.Key.Key_Return)
            case QComboBox():
                QTest.keyClick(widget, choice([Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_End]))
            case QAbstractButton():
                widget.click()
            case QSlider():
                widget.setValue(below(widget.maximum() + 1))
            case QTabBar():
                widget.setCurrentIndex(below(max(widget.count(), 1)))
            case PlotView():
                start, end = (QPoint(below(widget.width()), below(widget.height())) for _ in "ab")
                _drag(widget, start, choice([start, end]))
                QTest.keyClick(widget, choice(_KEYS))
            case QAbstractItemView():  # a list, a table or its header
                at = QPoint(below(max(widget.width(), 1)), below(max(min(widget.height(), 90), 1)))
                QTest.mouseClick(widget.viewport(), Qt.MouseButton.LeftButton, pos=at)
                index = widget.currentIndex()
                if isinstance(widget, QTableView) and index.flags() & Qt.ItemFlag.ItemIsEditable:
                    widget.model().setData(index, choice(_TYPED))

    def _check(self) -> None:
        """Once the window is at rest, it must show what a fresh computation gives."""
        window = self.window
        self._use_popup()
        while self._dialog():
            self._leave_dialog()
        window.follower.follow(False)
        window.jobs.resumed.emit()
        settle(window, limit=_PATIENCE)
        assert window.workspace
        view, study = window.workspace.current, window.document.study
        if not study.loaded or view.lead.property("failed"):
            return
        self.counts["check"] += 1
        if view.section.needs_fit or (view.section.shows_fit and window.fitter.full):
            study = replace(study, fitted=finish(study.fit_work()))
        of_network = view.section is network.SECTION
        work = network.answer(window.document.project) if of_network else view.section.work(study)
        fresh, plots = finish(work), view.view.plots
        if not (
            view.current
            and view.answer
            and _alike(view.answer, fresh)
            and all(plot.figure in view.answer.figures and not plot.stale for plot in plots)
        ):
            self.faults.append(f"Stale: “{view.lead.text()}” for “{fresh.lead}”")


def _drag(plot: PlotView, start: QPoint, end: QPoint) -> None:
    QTest.mousePress(plot.viewport(), Qt.MouseButton.LeftButton, pos=start)
    QTest.mouseMove(plot.viewport(), end)
    QTest.mouseRelease(plot.viewport(), Qt.MouseButton.LeftButton, pos=end)


def _alike(shown: Answer, fresh: Answer) -> bool:
    ours, theirs = (
        [y for f in answer.figures for shape in geometry(f).shapes for y in shape.xs + shape.ys]
        for answer in (shown, fresh)
    )
    return (shown.lead, len(ours)) == (fresh.lead, len(theirs)) and all(
        np.array_equal(a, b, equal_nan=True) for a, b in zip(ours, theirs, strict=True)
    )


def _held() -> tuple[float, int]:
    """Resident megabytes, where Linux tells them, and widgets."""
    pages = 0
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)  # or freed memory that malloc keeps would count
        pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * 4096 / 1e6, len(QApplication.allWidgets())


def run() -> Iterator[Result]:
    seed, actions = int(os.environ.get("SEED", 0)), int(os.environ.get("ACTIONS", 2000))
    with application() as folder:
        wanderer, held = Wanderer(folder, seed), []
        wanderer.rest()
        for key in sections():  # so that libraries and loops, loaded once, do not count as growth
            wanderer.window.show_section(key)
            settle(wanderer.window)
        for _ in range(4):
            wanderer.wander(actions // 4)
            wanderer.rest()
            held.append(_held())
        wanderer.close()
    memory, widgets = zip(*held, strict=True)
    done = ", ".join(f"{count} {name}" for name, count in wanderer.counts.most_common())
    yield Result(
        f"Faults in {actions:,} random actions", len(wanderer.faults), at_most=0, note=done
    )
    for fault, count in Counter(wanderer.faults).items():
        yield Result("Fault", count, note=fault)
    sizes = "after each quarter: " + ", ".join(f"{size:.0f}" for size in memory)
    yield Result(
        "Memory gained in the second half", memory[3] - memory[1], "MB", at_most=30, note=sizes
    )
    yield Result("Widgets gained after the first quarter", widgets[3] - widgets[0], at_most=0)
