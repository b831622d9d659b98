"""The one mutable state: the current study, and its earlier and later versions."""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from gui.analysis.memory import forget
from gui.analysis.study import Origin, Study, Truth

if TYPE_CHECKING:
    from engine.records.record import Record

UNDO_LIMIT = 200
_GESTURE_PAUSE = 1.0


class Document(QObject):
    changed = Signal()
    opened = Signal()  # a different study altogether, just before `changed`

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.study = Study()
        self.path: Path | None = None
        self._saved: Study | None = self.study
        self._past: list[tuple[str, Study]] = []
        self._future: list[tuple[str, Study]] = []
        self._gesture_ends = 0.0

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

    def load(self, study: Study, path: Path | None = None, *, saved: bool = True) -> None:
        forget()
        self.study, self.path, self._saved = study, path, study if saved else None
        self._past, self._future = [], []
        self.opened.emit()
        self.changed.emit()

    def set(self, settings: object, action: str, *, gesture: bool = False) -> None:
        """The moves of one `gesture`, such as a slider's, are undone together."""
        if settings != self.study.settings(type(settings)):
            self.change(self.study.with_settings(settings), action, gesture=gesture)

    def set_record(
        self, record: Record, action: str, origins: Iterable[Origin] | None = None
    ) -> None:
        self.change(self.study.with_record(record, origins), action)

    def change(self, study: Study, action: str, *, gesture: bool = False) -> None:
        now = time.monotonic()
        if not (gesture and now < self._gesture_ends and action == self.undo_text):
            self._past = [*self._past[1 - UNDO_LIMIT :], (action, self.study)]
        self._gesture_ends = now + _GESTURE_PAUSE if gesture else 0.0
        self.study, self._future = study, []
        self.changed.emit()

    def grow(self, record: Record, origins: tuple[Origin, ...]) -> None:
        """Take rows that have arrived in the files. That is no action of the user's to undo."""
        old = self.study.loaded

        def grown(study: Study) -> Study:
            return replace(study, loaded=record, origins=origins) if study.loaded is old else study

        was_saved = not self.modified and self.path is None
        self._past = [(action, grown(study)) for action, study in self._past]
        self._future = [(action, grown(study)) for action, study in self._future]
        self.study = grown(self.study)
        if was_saved:
            self._saved = self.study
        self.changed.emit()

    def undo(self) -> None:
        self._travel(self._past, self._future)

    def redo(self) -> None:
        self._travel(self._future, self._past)

    def mark_saved(self, study: Study, path: Path) -> None:
        self._saved, self.path = study, path
        self.changed.emit()

    @property
    def modified(self) -> bool:
        return self.study is not self._saved

    @property
    def undo_text(self) -> str:
        return self._past[-1][0] if self._past else ""

    @property
    def redo_text(self) -> str:
        return self._future[-1][0] if self._future else ""

    def _travel(self, source: list[tuple[str, Study]], target: list[tuple[str, Study]]) -> None:
        if source:
            action, study = source.pop()
            target.append((action, self.study))
            self.study, self._gesture_ends = study, 0.0
            self.changed.emit()
