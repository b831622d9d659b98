"""Follows files that a logger is still writing."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from engine.errors import MultirateError
from engine.work import Work
from gui.analysis.others import names_in_use
from gui.analysis.project import Project
from gui.document import Document
from gui.jobs import Jobs

if TYPE_CHECKING:
    from gui.analysis.arrivals import Arrival, Known

_INTERVAL = 1000  # milliseconds


class Follower(QObject):
    """Polls, because change notices fail on network drives and end when a file is replaced.

    New rows wait while a fit is running, so that a fast logger cannot keep it from ever finishing.
    """

    news = Signal(str)

    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__(document)
        self._document, self._jobs = document, jobs
        self._seen: object = None
        self._known: Known = {}
        self.timer = QTimer(self, interval=_INTERVAL)
        self.timer.timeout.connect(self._poll)
        document.opened.connect(lambda: self.follow(False))

    @property
    def following(self) -> bool:
        return self.timer.isActive()

    def follow(self, on: bool) -> None:
        self._seen, self._known = None, {}
        self._jobs.cancel("live")
        if on and not self._document.project.paths:
            self._jobs.failure.emit(
                "These data did not come from a file, so there is none to follow."
            )
        elif on:
            self.timer.start()
        else:
            self.timer.stop()
        self.news.emit("Following the file" if self.following else "")

    def _poll(self) -> None:
        project = self._document.project
        files = [_signature(path) for path in project.paths]
        state = (_data(project), files)
        if state != self._seen and not (self._jobs.progress or self._jobs.running("live")):
            self._seen = state
            work, arrived = _reread(project, self._known), partial(self._arrive, project, files)
            self._jobs.start("live", work, arrived, failed=self._wait, quiet=True)

    def _arrive(self, before: Project, files: list[object], arrival: Arrival) -> None:
        document = self._document
        if _data(document.project) != _data(before):
            self._seen = None
            return
        self._known = arrival.known
        if arrival.rewritten:
            document.change(arrival.taken_by(document.project), "Take the rewritten file")
        elif arrival.records:
            document.grow(arrival.taken_by)
        self._seen = (_data(document.project), files)
        record = document.study.whole
        if arrival.problems:
            self._wait(arrival.problems[0])
        else:
            self.news.emit(f"Following the file: values to {record.grid.label(record.length - 1)}")

    def _wait(self, reason: str) -> None:
        self.news.emit(f"Following the file, and keeping the data as they were. {reason}")


def _data(project: Project) -> object:
    """Undo can bring back a record with fewer rows, and a series that was not in use is stale."""
    return [(site.loaded, site.others) for site in project.sites], names_in_use(project.study)


def _signature(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _reread(project: Project, known: Known) -> Work[Arrival]:
    from gui.analysis.arrivals import arrival_work

    arrival = yield from arrival_work(project, known)
    # The window then finds this fit remembered, and goes to it with no rough one in between.
    if arrival.records:
        with suppress(MultirateError):
            yield from arrival.taken_by(project).study.fit_work()
    return arrival
