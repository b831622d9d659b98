"""A section in a dialog with settings of its own, for simulations and experiments."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QDialog, QHBoxLayout, QVBoxLayout

from gui.analysis.answer import Answer
from gui.analysis.section import Section
from gui.analysis.study import Study
from gui.document import Document
from gui.fitter import Fitter
from gui.jobs import Jobs
from gui.report.formats import KINDS, report_file
from gui.shell import Shell
from gui.widgets.exporting import export
from gui.widgets.labels import framed, push_button
from gui.widgets.progress import ProgressView
from gui.widgets.section import SectionView


class SectionDialog(QDialog):
    def __init__(
        self,
        window: Shell,
        section: Section,
        accept: str = "",
        on_accept: Callable[[Study, Answer], object] | None = None,
    ) -> None:
        super().__init__(window)
        self.setWindowTitle(section.title)
        self.resize(1080, 640)
        self._on_accept = on_accept
        # Its own runner, so that Cancel here leaves the window's work alone.
        self.document, self.jobs = Document(self), Jobs(self)
        self.jobs.failure.connect(window.tell)
        paper = framed("paper")
        self.view = SectionView(section, Fitter(self.document, self.jobs), self.jobs, paper)
        self.view.answered.connect(self._enable)
        self.document.changed.connect(self._enable)

        self.accept_button = push_button(accept)
        self._export = push_button("&Export…", tip="Save this as an HTML, PDF or JSON report.")
        close = push_button("Close")
        self.accept_button.clicked.connect(self._accept)
        self._export.clicked.connect(self._save)
        close.clicked.connect(self.reject)
        buttons = QHBoxLayout()
        buttons.setContentsMargins(14, 8, 14, 10)
        buttons.addWidget(ProgressView(self.jobs))
        buttons.addStretch()
        for button in (self._export, close, self.accept_button):
            buttons.addWidget(button)
        inside = QVBoxLayout(paper)
        inside.addWidget(self.view)
        layout = QVBoxLayout(self)
        for each in (inside, layout):
            each.setContentsMargins(0, 0, 0, 0)
            each.setSpacing(0)
        layout.addWidget(paper, 1)
        layout.addLayout(buttons)
        self.accept_button.setVisible(bool(accept))
        self.accept_button.setDefault(bool(accept))
        self._enable()

    def done(self, result: Any) -> None:
        self.jobs.close(patience=0)
        super().done(result)
        self.deleteLater()

    def _enable(self) -> None:
        self.accept_button.setEnabled(self.view.current)
        self._export.setEnabled(self.view.current)

    def _accept(self) -> None:
        study, answer = self.document.study, self.view.answer
        self.accept()
        if self._on_accept and answer:
            self._on_accept(study, answer)

    def _save(self) -> None:
        section, study, answer = self.view.section, self.document.study, self.view.answer
        assert answer
        export(
            self, section.title, KINDS, lambda kind: report_file(kind, study, [(section, answer)])
        )
