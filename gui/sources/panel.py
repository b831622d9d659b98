"""The grid and the seasons of the record, a card for each source, and the outside causes."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from engine.records.record import Record
from engine.work import Progress, Work
from gui.analysis.controls import Entry, Listed
from gui.document import Document
from gui.jobs import Jobs
from gui.sources.calendar import CalendarView
from gui.sources.card import SourceCard
from gui.sources.indicators import IndicatorList
from gui.widgets.editors import Editor, EntryEditor
from gui.widgets.labels import push_button, scrolled, text_label

Edit = Callable[[Record], Record]

_STEP = Entry(
    "step",
    "Base step",
    "The step of the grid on which the series is modelled, such as “1 day”. Make it shorter "
    "than the data's to ask about a faster rate. Nothing is interpolated.",
)
_SEASONS = Listed(
    "seasons",
    "Seasons",
    "Patterns that may repeat, such as “1 day, 1 week”. The fit decides whether each is there.",
    blank="none",
)


class SourcesPanel(QWidget):
    add_asked = Signal()
    indicator_asked = Signal()

    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__()
        self.setMinimumWidth(236)
        self.setAccessibleName("Sources")
        self._document, self._jobs = document, jobs
        self._shown: Record | None = None
        self._pending: list[Edit] = []
        self.cards: list[SourceCard] = []
        self._name = text_label(role="heading")
        self._name.setMinimumWidth(1)
        self.step, self.seasons = EntryEditor(_STEP), EntryEditor(_SEASONS)
        self.step.entered.connect(self._set_step)
        self.seasons.entered.connect(self._set_seasons)
        self._add = push_button("Add file…", "link", "Add another part of the same series.")
        self._add.clicked.connect(self.add_asked)
        self.indicators, self.calendar = IndicatorList(document), CalendarView(document, jobs)
        self.indicators.file_asked.connect(self.indicator_asked)
        self.indicators.step_asked.connect(lambda step: self._set_step([step]))

        self._cards = QVBoxLayout()
        column = QVBoxLayout(inside := QWidget())
        column.setContentsMargins(10, 12, 10, 8)
        for widget in (self._name, self.step, self.seasons):
            column.addWidget(widget)
        column.addSpacing(4)
        column.addLayout(self._cards)
        for part in (self._add, self.indicators, self.calendar):
            column.addWidget(part)
        column.addStretch()
        outer = QVBoxLayout(self)
        outer.setContentsMargins(0, 0, 0, 0)
        outer.addWidget(scrolled(inside))
        self._document.opened.connect(self._drop_edits)
        self._document.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        study = self._document.study
        if (record := study.loaded) is None:
            return
        self.indicators.show_study(study)
        self.calendar.show_study(study)
        if record is self._shown:
            return
        self._shown, grid = record, record.grid
        self._name.setText(record.name[:120])
        self.step.show_value(grid.step_text, study)
        self.seasons.show_value(tuple(map(grid.exact_duration, record.seasons)), study)
        while len(self.cards) > len(record.sources):
            card = self.cards.pop()
            card.hide()
            card.deleteLater()
        while len(self.cards) < len(record.sources):
            self.cards.append(card := SourceCard(len(self.cards), self._edit))
            self._cards.addWidget(card)
        for card in self.cards:
            card.show_source(study)
        fields = [field for card in self.cards for field in card.fields]
        for before, after in zip([self.seasons.field, *fields], [*fields, self._add], strict=True):
            self.setTabOrder(before, after)

    def _set_step(self, text: list[str]) -> None:
        self._edit(lambda record: record.regrid(text[0]), "Change the base step", self.step)

    def _set_seasons(self, entered: list[tuple[str, ...]]) -> None:
        text = ", ".join(entered[0])
        self._edit(lambda record: record.with_seasons(text), "Change the seasons", self.seasons)

    def _edit(self, edit: Edit, action: str, editor: Editor) -> None:
        """Placing millions of values takes a while, so edits made meanwhile join the job."""
        before = self._document.study.whole

        def done(record: Record) -> None:
            self._pending.clear()
            editor.refuse("")
            if self._document.study.loaded is before:
                self._document.set_record(record, action)
            else:
                show_again()

        def failed(reason: str) -> None:
            self._pending.clear()
            show_again()
            editor.refuse(reason)

        def show_again() -> None:
            self._shown = None
            self._refresh()

        self._pending.append(edit)
        work = _edited(before, tuple(self._pending))
        self._jobs.start("sources", work, done, failed=failed, quiet=True)

    def _drop_edits(self) -> None:
        self._pending.clear()
        self._jobs.cancel("sources")
        for editor in self.findChildren(Editor):
            editor.refuse("")


def _edited(record: Record, edits: tuple[Edit, ...]) -> Work[Record]:
    for edit in edits:
        yield Progress(0, "Placing the values")
        record = edit(record)
    return record
