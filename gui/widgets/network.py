"""The Network page on the screen: a section whose answer is of the whole project."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from engine.errors import MultirateError
from engine.work import Work
from gui.analysis.answer import Answer
from gui.analysis.study import Study
from gui.fitter import Fitter
from gui.jobs import Jobs
from gui.pages import network
from gui.widgets.section import SectionView


class NetworkView(SectionView):
    site_chosen = Signal(int)

    def __init__(self, fitter: Fitter, jobs: Jobs, parent: QWidget) -> None:
        super().__init__(network.SECTION, fitter, jobs, parent)
        self._document = fitter.document
        self.view.row_clicked.connect(self._choose)
        self.view.entered_cells.connect(self._enter, Qt.ConnectionType.QueuedConnection)

    def hideEvent(self, event: Any) -> None:
        """The sites go on being fitted while the user looks at one of them."""

    def _reads(self, study: Study) -> object:
        project = self._document.project
        asked: object = tuple(map(study.settings, self.section.settings_types))
        return tuple(site.fit_inputs for site in project.sites), asked

    def _work(self, study: Study) -> Work[Answer]:
        return network.answer(self._document.project)

    def _look_stale(self) -> None:
        super()._look_stale()
        if not self.answer:
            self.lead.setText("Fitting the sites… Meanwhile you can click any one to look at it.")

    def _choose(self, name: str) -> None:
        if self._document.project.is_network and name in (names := self._document.project.names):
            self.site_chosen.emit(names.index(name))

    def _enter(self, sites: list[str], column: str, text: str) -> None:
        try:
            settings = network.entered(self._document.study, sites, column, text)
        except MultirateError as error:
            self._jobs.failure.emit(f"{column}: {error}")
        else:
            self._document.set(settings, f"Change “{column}”")
