"""The one mutable state: the current project, and its earlier and later versions."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from gui.analysis.memory import forget
from gui.analysis.project import Project
from gui.analysis.study import Origin, Study, Truth

if TYPE_CHECKING:
    from engine.records.record import Record

UNDO_LIMIT = 200
_GESTURE_PAUSE = 1.0


class Document(QObject):
    changed = Signal()
    opened = Signal()  # a different project altogether, just before `changed`
    selected = Signal()  # another site of the same project, just before `changed`

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project = Project()
        self.path: Path | None = None
        self._saved: tuple[Study, ...] | None = self.project.sites
        self._past: list[tuple[str, Project]] = []
        self._future: list[tuple[str, Project]] = []
        self._gesture_ends = 0.0

    @property
    def study(self) -> Study:
        """The series, or the site, that the pages show."""
        return self.project.study

    def open(
        self,
        record: Record,
        origins: Iterable[Origin] = (),
        truth: Truth | None = None,
        others: Iterable[Record] = (),
    ) -> None:
        """Data that come from no file exist only here, and so count as unsaved work."""
        study = Study(record, origins=tuple(origins), truth=truth, others=tuple(others))
        self.load(study, saved=bool(study.origins))

    def load(self, work: Study | Project, path: Path | None = None, *, saved: bool = True) -> None:
        forget()
        self.project, self.path = Project.of(work), path
        self._saved = self.project.sites if saved else None
        self._past, self._future = [], []
        self.opened.emit()
        self.changed.emit()

    def select(self, site: int) -> None:
        """Show another site. That changes nothing, so there is nothing to undo or to save."""
        if site != self.project.current:
            self._show(replace(self.project, current=site))

    def set(self, settings: object, action: str, *, gesture: bool = False) -> None:
        """The moves of one `gesture`, such as a slider's, are undone together."""
        if settings != self.study.settings(type(settings)):
            self.change(self.study.with_settings(settings), action, gesture=gesture)

    def set_record(
        self, record: Record, action: str, origins: Iterable[Origin] | None = None
    ) -> None:
        self.change(self.study.with_record(record, origins), action)

    def change(self, work: Study | Project, action: str, *, gesture: bool = False) -> None:
        """A study takes the place of the current site."""
        now = time.monotonic()
        if not (gesture and now < self._gesture_ends and action == self.undo_text):
            self._past = [*self._past[1 - UNDO_LIMIT :], (action, self.project)]
        self._gesture_ends = now + _GESTURE_PAUSE if gesture else 0.0
        self._future = []
        self._show(work if isinstance(work, Project) else self.project.with_study(work))

    def grow(self, grown: Callable[[Project], Project]) -> None:
        """Take rows that have arrived in the files. That is no action of the user's to undo."""
        was_saved = not self.modified and self.path is None
        self._past = [(action, grown(project)) for action, project in self._past]
        self._future = [(action, grown(project)) for action, project in self._future]
        self.project = grown(self.project)
        if was_saved:
            self._saved = self.project.sites
        self.changed.emit()

    def undo(self) -> None:
        self._travel(self._past, self._future)

    def redo(self) -> None:
        self._travel(self._future, self._past)

    def mark_saved(self, project: Project, path: Path) -> None:
        self._saved, self.path = project.sites, path
        self.changed.emit()

    @property
    def modified(self) -> bool:
        return self.project.sites != self._saved

    @property
    def undo_text(self) -> str:
        return self._past[-1][0] if self._past else ""

    @property
    def redo_text(self) -> str:
        return self._future[-1][0] if self._future else ""

    def _travel(self, source: list[tuple[str, Project]], target: list[tuple[str, Project]]) -> None:
        if source:
            action, project = source.pop()
            target.append((action, self.project))
            self._gesture_ends = 0.0
            self._show(project)

    def _show(self, project: Project) -> None:
        moved, self.project = project.current != self.project.current, project
        if moved:
            self._gesture_ends = 0.0
            self.selected.emit()
        self.changed.emit()
