"""Drives a window from a script."""

import time
from collections.abc import Callable

from PySide6.QtCore import QEventLoop, QTimer

from gui.jobs import Jobs
from gui.window import Window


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
            raise TimeoutError(f"The window was still busy after {limit} s.")
        pause(2)
        held = held + 1 if (until or idle)() else 0
