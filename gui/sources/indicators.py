"""The other series that help to explain the record, and a list from which to add more."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QVBoxLayout, QWidget

from engine.errors import MultirateError
from engine.records.record import KIND_NAMES, Record
from gui.analysis.causes import CauseSettings, finer_step, named
from gui.analysis.panel import INDICATORS
from gui.analysis.study import Study
from gui.document import Document
from gui.plots.series import period_name
from gui.widgets.editors import Editor
from gui.widgets.labels import push_button, text_label, tip_text

_FROM_FILE = "From a file…"
_LONGEST_NAME = 80


class IndicatorList(Editor):
    file_asked = Signal()
    step_asked = Signal(str)

    def __init__(self, document: Document) -> None:
        self.box = QComboBox(placeholderText="Add an indicator")
        super().__init__(INDICATORS, self.box)
        self._document = document
        self._shown: object = None
        self._offered: list[str] = []
        self._finer_step = ""
        self.rows: list[IndicatorRow] = []
        self._column = QVBoxLayout()
        self._column.setSpacing(2)
        self.label.setProperty("role", "heading")
        self.box.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.finer = push_button("", "link", "Makes the base step that of the fastest indicator.")
        self.finer.clicked.connect(lambda: self.step_asked.emit(self._finer_step))
        self.grid.addWidget(self.finer, 4, 0, 1, 2)
        self.box.activated.connect(self._choose)
        self.grid.addWidget(self.label, 0, 0, 1, 2)
        self.grid.addLayout(self._column, 1, 0, 1, 2)
        self.grid.addWidget(self.box, 3, 0, 1, 2)

    def show_study(self, study: Study) -> None:
        names = study.settings(CauseSettings).indicators
        if (names, study.others, study.whole.grid) == self._shown:
            return
        self._shown = names, study.others, study.whole.grid
        while self.rows:
            (row := self.rows.pop()).hide()
            row.deleteLater()
        used = [_found(study, name) for name in names]
        for name, record in zip(names, used, strict=True):
            self.rows.append(row := IndicatorRow(name, record))
            row.removed.connect(self._remove)
            self._column.addWidget(row)
        self._finer_step = finer_step(study.whole, [record for record in used if record])
        self.finer.setText(f"Fill in every {self._finer_step.removeprefix('1 ')}")
        self.finer.setVisible(bool(self._finer_step))
        self._offered = [other.name for other in study.others if other not in used]
        self.box.clear()
        self.box.addItems([*(name[:_LONGEST_NAME] for name in self._offered), _FROM_FILE])
        self.box.setCurrentIndex(-1)
        self.box.view().setMinimumWidth(min(self.box.view().sizeHintForColumn(0) + 24, 480))

    def _choose(self, index: int) -> None:
        self.box.setCurrentIndex(-1)
        settings = self._document.study.settings(CauseSettings)
        if index >= len(self._offered):
            self.file_asked.emit()
        elif index >= 0:
            names = (*settings.indicators, self._offered[index])
            self._document.set(replace(settings, indicators=names), "Add an indicator")

    def _remove(self, name: str) -> None:
        settings = self._document.study.settings(CauseSettings)
        names = tuple(other for other in settings.indicators if other != name)
        self._document.set(replace(settings, indicators=names), "Remove an indicator")


class IndicatorRow(QWidget):
    removed = Signal(str)

    def __init__(self, name: str, record: Record | None) -> None:
        super().__init__()
        self.name = text_label((record.name if record else name)[:_LONGEST_NAME])
        self.name.setMinimumWidth(1)
        self.extent = text_label(_extent(record), "small" if record else "error")
        self.remove = push_button("Remove", "link")
        self.remove.setAccessibleName(f"Remove the indicator {name}")
        self.remove.setToolTip(tip_text("It stays in the list below."))
        self.remove.clicked.connect(lambda: self.removed.emit(name))
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 2)
        grid.setSpacing(0)
        grid.setColumnStretch(0, 1)
        grid.addWidget(self.name, 0, 0)
        grid.addWidget(self.remove, 0, 1)
        grid.addWidget(self.extent, 1, 0, 1, 2)


def _found(study: Study, name: str) -> Record | None:
    try:
        return named(study.others, name)
    except MultirateError:
        return None


def _extent(record: Record | None) -> str:
    if record is None:
        return "The files do not hold this series."
    first = min(int(source.times[0] - source.widths[0]) + 1 for source in record.sources)
    span = f"{record.grid.label(first)} to {record.grid.label(record.length - 1)}"
    source = record.sources[-1]
    every = period_name(record.grid, source.interval)
    return f"{KIND_NAMES[source.kind].capitalize()}s every {every}, {span}"
