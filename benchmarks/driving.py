"""Drives a window from a script."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread, current_thread
from typing import Any
from unittest.mock import patch

from PySide6.QtCore import QEventLoop, Qt, QTimer, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMessageBox

from engine.work import Run, Work
from gui.application import prepare
from gui.interrupting import at_next_call, withdraw
from gui.jobs import Jobs
from gui.window import Window


@contextmanager
def application() -> Iterator[Path]:
    """Qt as the product sets it up, with a scratch folder that also holds the preferences."""
    if "DISPLAY" not in os.environ and sys.platform == "linux":
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    qInstallMessageHandler(_unless_about_the_screen)
    with TemporaryDirectory() as folder:
        os.environ["MULTIRATE_HOME"] = folder
        prepare(QApplication([]))
        yield Path(folder)


def _unless_about_the_screen(_: object, __: object, text: str) -> None:
    """With no screen, Qt complains each time that a menu opens or a least size changes."""
    if "This plugin does not support" not in text:
        print(text, file=sys.stderr)


def ready_window() -> Window:
    """Shown, with its pages loaded. It discards unsaved work without asking."""
    window = Window()
    window.project.ask_to_save = lambda: QMessageBox.StandardButton.Discard  # type: ignore[method-assign]
    window.show()
    settle(window, lambda: window.workspace or window.message.isVisible())
    if not window.workspace:
        raise RuntimeError(window.message.label.text())
    return window


def saving_to(path: Path) -> AbstractContextManager[object]:
    """Answers each Save dialog with that path."""
    return patch.multiple(QFileDialog, exec=lambda _: True, selectedFiles=lambda _: [str(path)])


def open_files(window: Window, paths: list[Path]) -> None:
    """Open them, and take what the import dialog proposes."""
    window.open_paths(paths)
    settle(window, lambda: not window.jobs.running("import"))
    for dialog in filter(QDialog.isVisible, window.findChildren(QDialog)):
        dialog.accept()


def pause(milliseconds: int) -> None:
    """Let the window work. Unlike QTest.qWait, this lets Python's other threads run."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop, loop.quit)
    loop.exec()


def settle(window: Window, until: Callable[[], object] | None = None, limit: float = 600) -> None:
    """Wait until that holds, or else until no job runs."""
    deadline = time.monotonic() + limit

    def idle() -> bool:
        return not any(jobs.busy for jobs in window.findChildren(Jobs))

    held = 0
    while held < 2:  # twice, since a thread that has just ended has yet to deliver its result
        if time.monotonic() > deadline:
            running = [channel for jobs in window.findChildren(Jobs) for channel in jobs.channels]
            raise TimeoutError(f"The window was still busy after {limit} s, with {running}.")
        pause(2)
        held = held + 1 if (until or idle)() else 0


class Watch:
    """Times the window's stalls, and how long its jobs go between chances to cancel them."""

    def __init__(self, window: Window) -> None:
        self._chances: dict[Callable[[], None], tuple[Thread, float]] = {}  # each job's latest
        self._sought: set[Callable[[], None]] = set()
        self._timer = QTimer(window, interval=1, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        self.reset()
        start = window.jobs.start

        def watched(channel: str, work: Work[Any], *rest: Any, **options: Any) -> None:
            start(channel, work if options.get("quiet") else self._timed(work), *rest, **options)

        patch.object(window.jobs, "start", watched).start()

    def reset(self) -> None:
        self.stall = self.deafness = 0.0
        self._began = self._last = time.perf_counter()

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self._began

    def _tick(self) -> None:
        now = time.perf_counter()
        self.stall, self._last = max(self.stall, now - self._last), now
        # Seeking every call of the engine would slow it, so a wait may be overstated by 20 ms.
        chances = self._chances.copy().items()
        deaf = {chance: thread for chance, (thread, last) in chances if now > last + 0.02}
        for chance in self._sought - deaf.keys():
            withdraw(chance)
        for chance, thread in deaf.items():
            at_next_call(thread, chance)
        self._sought = set(deaf)

    def _timed[Result](self, work: Work[Result]) -> Work[Result]:
        def chance() -> None:
            if chance in self._chances:
                now = time.perf_counter()
                self.deafness = max(self.deafness, now - self._chances[chance][1])
                self._chances[chance] = current_thread(), now

        self._chances[chance] = current_thread(), time.perf_counter()
        try:
            for progress in (run := Run(work)):
                chance()
                yield progress
            chance()
        finally:
            del self._chances[chance]
        return run.result
