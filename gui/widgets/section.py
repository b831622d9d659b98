"""A section on the screen. It computes only while visible, and when its inputs change."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QLabel, QMenu, QVBoxLayout, QWidget

from engine.errors import MultirateError
from engine.work import Run, Work
from gui.analysis.answer import Answer
from gui.analysis.causes import CauseSettings
from gui.analysis.memory import same
from gui.analysis.section import Click, Drag, Offer, Section
from gui.analysis.study import Selection, Study
from gui.fitter import Fitter
from gui.jobs import Jobs
from gui.plots.geometry import Range, geometry
from gui.widgets.answer import AnswerView
from gui.widgets.form import Form
from gui.widgets.labels import button_text, framed, scrolled

_CONTROLS_WIDTH = 272
_FADE_AFTER = 250  # milliseconds; a quicker answer replaces the last one without a flicker


def _lay_out(answer: object) -> None:
    """In the job's thread, so that the window's has only to paint."""
    if isinstance(answer, Answer):
        for figure in answer.figures:
            geometry(figure)


class SectionView(QWidget):
    answered = Signal()

    def __init__(self, section: Section, fitter: Fitter, jobs: Jobs, parent: QWidget) -> None:
        super().__init__(parent)
        self.section, self._fitter, self._jobs = section, fitter, jobs
        self.current = False  # whether the answer is the finished one for the present inputs
        self._channel = f"section {section.key} {id(self)}"
        self._inputs: object = None
        self._fade = QTimer(self, singleShot=True, interval=_FADE_AFTER)
        self.view = AnswerView(self)
        self.column = QVBoxLayout()
        self.column.setContentsMargins(18, 12, 12, 8)
        self.column.setSpacing(10)
        self.column.addWidget(self.view, 1)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(self.column, 1)
        controls = framed("controls")
        layout.addWidget(controls)
        controls.setFixedWidth(_CONTROLS_WIDTH)
        inner = QVBoxLayout(controls)
        inner.setContentsMargins(0, 0, 0, 0)
        self.form = Form(fitter.document)
        inner.addWidget(scrolled(self.form))
        self.form.add_groups(section.groups)  # last: each change of parent styles them all again
        controls.setVisible(bool(section.groups))

        self._fade.timeout.connect(self._look_stale)
        self.view.clicked.connect(self._click)
        self.view.dragged.connect(self._drag)
        self.view.offering.connect(self._offer)
        fitter.changed.connect(self.refresh)
        fitter.doubted.connect(self._show_doubts)
        fitter.document.opened.connect(self._clear)
        jobs.stopped.connect(self._stop)
        jobs.resumed.connect(self.refresh)
        self._show_doubts()

    @property
    def answer(self) -> Answer | None:
        return self.view.answer

    @property
    def lead(self) -> QLabel:
        return self.view.lead

    def refresh(self) -> None:
        if not self.isVisible():
            return
        section, fitter, study = self.section, self._fitter, self._fitter.study
        usable = fitter.full or (fitter.fit is not None and not section.waits_for_full_fit)
        fitting: object = (study.fitted, usable, fitter.error) if section.needs_fit else None
        if section.shows_fit:
            study = study if fitter.full else fitter.document.study
            fitting = (study.fitted, fitter.error)
        inputs = (fitting, self._reads(study))
        if same(inputs, self._inputs):
            return
        self._inputs, self.current = inputs, False
        self._show_doubts()
        self._jobs.cancel(self._channel)
        if not self._fade.isActive():
            self._fade.start()
        if section.needs_fit and fitter.error:
            self._fail(fitter.error)
        elif section.needs_fit and not usable:
            fitter.resume()
        else:
            self._jobs.start(self._channel, self._work(study), self._finish, self._show, self._fail)

    def showEvent(self, event: object) -> None:
        self.refresh()
        if self._fade.isActive():
            self._look_stale()

    def hideEvent(self, event: Any) -> None:
        if not event.spontaneous() and self._jobs.running(self._channel):
            self._jobs.cancel(self._channel)
            self._inputs = None

    def _reads(self, study: Study) -> object:
        """All that the answer depends on, besides the fit."""
        kinds = (Selection, CauseSettings, *self.section.settings_types)
        return study.loaded, study.others, tuple(map(study.settings, kinds))

    def _work(self, study: Study) -> Work[Answer]:
        for progress in (run := Run(self.section.answer(study))):
            _lay_out(progress.partial)
            yield progress
        _lay_out(run.result)
        return run.result

    def _show(self, answer: object) -> None:
        if isinstance(answer, Answer):
            self._fade.stop()
            self.form.answer = answer
            self.view.show_answer(answer)

    def _show_doubts(self) -> None:
        """They come with the fit, which some answers do not wait for."""
        doubts, error = self._fitter.doubts.on(self.section.basis), self._fitter.error
        if error and self.section.shows_fit:  # the cause may be a choice made on this page
            doubts = (f"The record cannot be fitted. {error}",)
        self.view.show_doubts(doubts)

    def _finish(self, answer: Answer) -> None:
        self.current = True
        self._show(answer)
        self.answered.emit()

    def _fail(self, sentence: str) -> None:
        self._fade.stop()
        self.form.answer = None
        self.view.show_answer(None, sentence, failed=True)
        self.answered.emit()

    def _look_stale(self) -> None:
        if not self.answer:
            self.view.show_answer(None, "Working on it…")
        self.view.set_stale(True)

    def _clear(self) -> None:
        self._jobs.cancel(self._channel)
        self._inputs, self.current, self.form.answer = None, False, None
        self.view.show_answer(None)

    def _stop(self) -> None:
        if not self.current:
            self._inputs = None
            self._fade.stop()
            self.view.set_stale(True)
            self.lead.setText("Stopped before this was finished. Press Resume to go on.")

    def _click(self, click: Click) -> None:
        self._respond(self.section.on_click, click, "Click on the plot")

    def _drag(self, drag: Drag) -> None:
        self._respond(self.section.on_drag, drag, "Drag in the plot")

    def _offer(self, menu: QMenu, selected: Range) -> None:
        if not (self.section.offers and self.answer):
            return
        for offer in self.section.offers(self._fitter.study, self.answer, *selected):
            menu.addAction(button_text(offer.label), partial(self._take, offer))

    def _take(self, offer: Offer, *_: object) -> None:
        self._fitter.document.set(offer.settings, offer.label)

    def _respond(self, handler: Callable[..., object] | None, event: object, action: str) -> None:
        if not (handler and self.answer):
            return
        try:
            if (settings := handler(self._fitter.study, self.answer, event)) is not None:
                self._fitter.document.set(settings, action)
        except MultirateError as error:
            self._jobs.failure.emit(str(error))
        if self.current and isinstance(event, Drag):  # nothing changed, so the handle goes back
            QTimer.singleShot(0, self, lambda: self._show(self.answer))
