"""Keeps a fit of the document's record up to date: the quick one first, then the full one."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from gui.analysis.doubts import Doubts, doubts_work
from gui.analysis.memory import remembered, same
from gui.analysis.study import Study
from gui.document import Document
from gui.jobs import Jobs

if TYPE_CHECKING:
    from engine.inference.posterior.fit import Fit


class Fitter(QObject):
    """`changed` follows every change of the document too, so pages need listen only here."""

    changed = Signal()
    doubted = Signal()

    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__(document)
        self.document, self._jobs = document, jobs
        self.fit: Fit | None = None
        self.full = False
        self.error = ""
        self.doubts = Doubts()  # the last ones stay during a refit, so that pages do not jump
        self._basis = document.study
        document.changed.connect(self._follow)
        document.opened.connect(lambda: self._doubt(Doubts()))
        jobs.resumed.connect(self.resume)

    @property
    def study(self) -> Study:
        return replace(self.document.study, fitted=self.fit)

    def resume(self) -> None:
        """Finish a fit that was cancelled."""
        if self._basis.loaded and not (self.full or self.error or self._jobs.running("fit")):
            self._jobs.start("fit", self._basis.fit_work(), self._done, self._quick, self._failed)

    def _follow(self) -> None:
        study = self.document.study
        if not same(study.fit_inputs, self._basis.fit_inputs):
            self._basis, self.fit, self.full, self.error = study, None, False, ""
            for channel in ("fit", "doubts"):
                self._jobs.cancel(channel)
            self.resume()
        self.changed.emit()

    def _quick(self, fit: Fit) -> None:
        self.fit = fit
        self.changed.emit()

    def _done(self, fit: Fit) -> None:
        self.fit, self.full = fit, True
        self._jobs.start("doubts", remembered(doubts_work, fit), self._doubt, quiet=True)
        self.changed.emit()

    def _doubt(self, doubts: Doubts) -> None:
        self.doubts = doubts
        self.doubted.emit()

    def _failed(self, error: str) -> None:
        self.fit, self.error = None, error
        self._doubt(Doubts())
        self.changed.emit()
