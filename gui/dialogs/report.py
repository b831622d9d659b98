"""Asks for a report's title and author, its sections and its format."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QGridLayout,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)

from engine.work import Work, portion
from gui.analysis.catalogue import ReportSettings
from gui.pages import network
from gui.pages.decision.costs import CostSettings
from gui.report.answers import answers_work, chosen_sections, report_order, usual_sections
from gui.report.formats import KINDS, report_file
from gui.report.network import NETWORK_KINDS, network_file
from gui.shell import Shell
from gui.widgets.exporting import export
from gui.widgets.labels import text_label


class ReportDialog(QDialog):
    """A report `of_network` has no sections to choose from."""

    def __init__(self, window: Shell, of_network: bool = False) -> None:
        super().__init__(window)
        self.setWindowTitle("Export report")
        self.setMinimumWidth(440)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._window, self._of_network = window, of_network
        layout = QVBoxLayout(self)
        layout.setContentsMargins(18, 14, 18, 14)
        study = window.document.study
        name = window.document.project.title if of_network else study.whole.name
        saved, form = study.settings(ReportSettings), QFormLayout()
        self.title = QLineEdit(saved.title, placeholderText=name)
        self.author = QLineEdit(saved.author, placeholderText="optional")
        self.currency = QLineEdit(study.settings(CostSettings).currency)
        self.currency.setPlaceholderText("optional: £, $, EUR")
        form.addRow("&Title", self.title)
        form.addRow("&Author", self.author)
        form.addRow("C&urrency", self.currency)
        layout.addLayout(form)
        layout.addSpacing(8)
        layout.addWidget(sections := QWidget())
        sections.setHidden(of_network)
        chosen, grid = chosen_sections(study), QGridLayout(sections)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(text_label("Sections", "heading"), 0, 0)
        self.ticks = {section.key: QCheckBox(section.title) for section in report_order()}
        for index, section in enumerate(report_order()):
            self.ticks[section.key].setChecked(section in chosen)
            self.ticks[section.key].toggled.connect(self._enable)
            column, row = divmod(index, (len(self.ticks) + 1) // 2)
            grid.addWidget(self.ticks[section.key], row + 1, column)
        layout.addWidget(text_label("The data files and settings are always listed.", "muted"))
        layout.addSpacing(8)
        layout.addWidget(text_label("Format", "heading"))
        self.kind = QComboBox()
        self.kind.setAccessibleName("Format")
        for suffix, kind in (NETWORK_KINDS if of_network else KINDS).items():
            self.kind.addItem(kind, suffix)
        layout.addWidget(self.kind)
        layout.addSpacing(8)
        buttons = QDialogButtonBox()
        buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
        self._export = buttons.addButton("Export…", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout.addWidget(buttons)
        self._export.setDefault(True)

    def accept(self) -> None:
        window, suffix = self._window, self.kind.currentData()
        keys = tuple(key for key, tick in self.ticks.items() if tick.isChecked())
        usual = tuple(section.key for section in usual_sections(window.document.study))
        title, author = self.title.text().strip(), self.author.text().strip()
        costs = window.document.study.settings(CostSettings)
        window.document.set(
            replace(costs, currency=self.currency.text().strip()), "Set the currency"
        )
        chosen = ReportSettings(() if keys == usual else keys, title, author)
        window.document.set(chosen, "Change the report's settings")
        super().accept()
        (export_network if self._of_network else export_report)(window, suffix)

    def _enable(self) -> None:
        self._export.setEnabled(any(tick.isChecked() for tick in self.ticks.values()))


def export_network(window: Shell, suffix: str) -> None:
    project = window.document.project

    def make(kind: str) -> Work[bytes]:
        answer = yield from portion(network.answer(project), 0, 0.8)
        return (yield from portion(network_file(kind, project, answer), 0.8, 1))

    export(window, f"{project.title} plan", {suffix: NETWORK_KINDS[suffix]} | NETWORK_KINDS, make)


def export_report(window: Shell, suffix: str) -> None:
    fitter = window.fitter
    study = fitter.study if fitter.full else replace(fitter.study, fitted=None)

    def make(kind: str) -> Work[bytes]:
        answers = yield from portion(answers_work(study), 0, 0.8)
        return (yield from portion(report_file(kind, study, answers), 0.8, 1))

    export(window, f"{study.whole.name} report", {suffix: KINDS[suffix]} | KINDS, make)
