"""Follows files that a logger is still writing."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from engine.errors import MultirateError
from engine.records.options import ReadOptions
from engine.work import Work
from gui.analysis.study import Study
from gui.document import Document
from gui.jobs import Jobs

if TYPE_CHECKING:
    from engine.records.record import Record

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
        self.timer = QTimer(self, interval=_INTERVAL)
        self.timer.timeout.connect(self._poll)
        document.opened.connect(lambda: self.follow(False))

    @property
    def following(self) -> bool:
        return self.timer.isActive()

    def follow(self, on: bool) -> None:
        self._seen = None
        self._jobs.cancel("live")
        if on and not self._document.study.origins:
            self._jobs.failure.emit(
                "These data did not come from a file, so there is none to follow."
            )
        elif on:
            self.timer.start()
        else:
            self.timer.stop()
        self.news.emit("Following the file" if self.following else "")

    def _poll(self) -> None:
        study = self._document.study
        state = (study.loaded, [_signature(path) for path in study.paths])
        if state != self._seen and not (self._jobs.progress or self._jobs.running("live")):
            self._seen = state
            arrived = partial(self._arrive, study)
            self._jobs.start("live", _reread(study), arrived, failed=self._wait, quiet=True)

    def _arrive(self, before: Study, result: tuple[Study, bool] | None) -> None:
        if self._document.study.loaded is not before.loaded:
            return
        if result:
            study, appended = result
            if appended:
                self._document.grow(study.whole, study.origins)
            else:
                self._document.set_record(study.whole, "Take the rewritten file", study.origins)
            assert isinstance(self._seen, tuple)
            self._seen = (study.whole, self._seen[1])
        record = self._document.study.whole
        self.news.emit(f"Following the file: values to {record.grid.label(record.length - 1)}")

    def _wait(self, reason: str) -> None:
        self.news.emit(f"Following the file, and keeping the data as they were. {reason}")


def _signature(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _reread(study: Study) -> Work[tuple[Study, bool] | None]:
    """The study as the files now have it, and whether rows were only added; None if none were."""
    from engine.records.combining import carry_over
    from gui.analysis.loading import load_files

    files = [(Path(origin.path), ReadOptions(**origin.choices)) for origin in study.origins]
    fresh = yield from load_files(files, growing=True)
    old, new = _values(study.whole), _values(record := carry_over(study.whole, fresh.whole))
    if np.array_equal(old, new) or np.array_equal(old[:-1], new):
        return None
    # The last old value is not compared: it may have been read from a half-written line.
    appended = np.array_equal(old[:-1], new[: len(old) - 1])
    if not (appended or np.isin(old[:-1, 0], new[:, 0]).all()):
        raise MultirateError("It no longer has the earlier rows; use File > Add file to join them.")
    # The window then finds this fit remembered, and goes to it with no rough one in between.
    with suppress(MultirateError):
        yield from replace(study, loaded=record).fit_work()
    return replace(fresh, loaded=record), appended


def _values(record: Record) -> np.ndarray:
    """Rows of (stamp in the file, value), in order of time."""
    from engine.records.placing import file_values, stamps_for

    parts = [(stamps_for(s, record.grid).moments, file_values(s)) for s in record.sources]
    stamps, values = (np.concatenate(column) for column in zip(*parts, strict=True))
    return np.column_stack([stamps, values])[np.argsort(stamps, kind="stable")]
