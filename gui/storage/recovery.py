"""Keeps a copy of unsaved work, which outlives the process only if that crashes."""

import uuid
from contextlib import suppress
from pathlib import Path
from threading import Lock

from PySide6.QtCore import QLockFile, QObject, QTimer

from engine.work import Work
from gui.analysis.project import Project
from gui.document import Document
from gui.jobs import Jobs
from gui.storage.preferences import home

_DELAY = 2000  # milliseconds after the first change that is not in the copy


def _lock(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only when its process has gone
    return lock


def abandoned() -> list[Path]:
    """The copies left by windows that crashed, newest first."""
    copies = [path for path in (home() / "recovery").glob("*.multirate") if _lock(path).tryLock(0)]
    return sorted(copies, key=lambda path: -path.stat().st_mtime)


class Recovery(QObject):
    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__(document)
        self._document, self._jobs = document, jobs
        self._path = home() / "recovery" / f"{uuid.uuid4().hex}.multirate"
        self._ownership = _lock(self._path)
        self._writing = Lock()
        self._closed = self._warned = False
        self._timer = QTimer(self, singleShot=True, interval=_DELAY)
        self._timer.timeout.connect(self.keep)
        document.changed.connect(self._follow)

    def keep(self) -> None:
        project = self._document.project if self._document.modified else None
        self._jobs.start(
            "recovery", self._write(project), lambda _: None, failed=self._warn, quiet=True
        )

    def adopt(self, copy: Path) -> None:
        """Take over the copy that was just recovered, so that there is no moment without one."""
        self._own()
        copy.replace(self._path)

    def close(self) -> None:
        self._timer.stop()
        with self._writing, suppress(OSError):
            self._closed = True
            self._path.unlink(missing_ok=True)
        self._ownership.unlock()

    def _follow(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _warn(self, reason: str) -> None:
        if not self._warned:
            self._warned = True
            text = "No copy of unsaved work can be kept against a crash, so save it often."
            self._jobs.failure.emit(f"{text} {reason}")

    def _own(self) -> None:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self._ownership.isLocked():
            self._ownership.tryLock(0)

    def _write(self, project: Project | None) -> Work[None]:
        from gui.storage.projects import save_project

        yield from ()
        with self._writing:
            if project and project.study.loaded and not self._closed:
                self._own()
                save_project(project, self._path, private=True)
            else:
                with suppress(OSError):
                    self._path.unlink()
