"""An answer on the screen: its sentence, its figures and tables in tabs, and its notes."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QVBoxLayout, QWidget

from gui.analysis.answer import Answer, Table
from gui.plots.figure import Figure
from gui.plots.geometry import Range
from gui.plots.view import PlotView
from gui.widgets.labels import mark, scrolled, set_tabs, tab_bar, text_label
from gui.widgets.table import TableView

_NOTE_LINES = 5
_UNLIMITED = 16777215


class AnswerView(QWidget):
    clicked = Signal(object)
    dragged = Signal(object)
    offering = Signal(object, object)
    row_clicked = Signal(str)
    entered_cells = Signal(list, str, str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.answer: Answer | None = None
        self.lead = text_label(role="lead")
        self.notes = text_label(role="muted")
        self.doubts = text_label(role="doubt")
        self._standing: tuple[str, ...] = ()
        self.tabs = tab_bar("Views")
        self.tabs.currentChanged.connect(self._show_tab)
        self._plots: list[PlotView] = []
        self._tables: list[tuple[QLabel, TableView]] = []
        self._names: list[str] = []
        self._arrangement: object = None
        self._notes_area, self._doubts_area = scrolled(self.notes), scrolled(self.doubts)
        for label in (self.lead, self.doubts, self.notes):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            label.setAlignment(Qt.AlignmentFlag.AlignTop)
        # Room for two lines, so that the plot does not jump as the sentence changes.
        self.lead.setMinimumHeight(round(2.7 * self.fontMetrics().height()))
        self._body = QWidget()
        self._body.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._grid = QGridLayout(self._body)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(4)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(6)
        layout.addWidget(self.lead)
        layout.addWidget(self._doubts_area)
        layout.addWidget(self.tabs)
        layout.addWidget(self._body, 1)
        layout.addWidget(self._notes_area)
        self.show_answer(None)

    @property
    def plots(self) -> list[PlotView]:
        return [plot for plot in self._plots if plot.figure]

    @property
    def tables(self) -> list[TableView]:
        return [view for _, view in self._tables if view.isVisible()]

    def show_answer(self, answer: Answer | None, sentence: str = "", failed: bool = False) -> None:
        """With no answer, only the sentence shows."""
        self.answer = answer
        self.lead.setText(answer.lead if answer else sentence)
        mark(self.lead, "failed", failed)
        self.set_stale(False)
        items: list[Figure | Table] = [*answer.figures, *answer.tables] if answer else []
        names = list(dict.fromkeys(item.tab for item in items))
        if names and names != self._names:
            current = self._names[self.tabs.currentIndex()] if self._names else None
            self._names = names
            place = names.index(current) if current in names else 0
            set_tabs(self.tabs, [name or "Overview" for name in names], place)
        self.tabs.setVisible(len(names) > 1)
        self.show_doubts(self._standing)
        self._show_tab()

    def show_doubts(self, doubts: tuple[str, ...]) -> None:
        """These stand beside every answer from now on, after any of its own."""
        self._standing = doubts
        self.doubts.setText("\n".join((*self.answer.doubts, *doubts)) if self.answer else "")
        self._doubts_area.setVisible(bool(self.doubts.text()))
        self._fit_notes()

    def show_tab(self, name: str) -> None:
        self.tabs.setCurrentIndex(self._names.index(name))

    def set_stale(self, stale: bool) -> None:
        """Fade what no longer matches the settings."""
        mark(self.lead, "stale", stale)
        for plot in self._plots:
            plot.stale = stale
            plot.viewport().update()
        for _, table in self._tables:
            table.setEnabled(not stale)

    def resizeEvent(self, event: object) -> None:
        self._fit_notes()

    def _fit_notes(self) -> None:
        most = _NOTE_LINES * self.fontMetrics().lineSpacing()
        for area, label in ((self._notes_area, self.notes), (self._doubts_area, self.doubts)):
            area.setFixedHeight(min(label.heightForWidth(self.width()), most) + 2)

    def _show_tab(self) -> None:
        answer = self.answer or Answer("")
        tab = self._names[self.tabs.currentIndex()] if self._names else ""
        figures = [figure for figure in answer.figures if figure.tab == tab]
        tables = [table for table in answer.tables if table.tab == tab]
        while len(self._plots) < len(figures):
            self._add_plot()
        while len(self._tables) < len(tables):
            self._tables.append((text_label(role="heading"), view := TableView()))
            view.row_clicked.connect(self.row_clicked)
            view.entered_cells.connect(self.entered_cells)
        self._arrange(figures, len(tables))
        for index, plot in enumerate(self._plots):
            plot.show_figure(figures[index] if index < len(figures) else None)
        for (title, view), table in zip(self._tables, tables, strict=False):
            title.setText(table.title)
            title.setVisible(table.title != tab and (len(tables) > 1 or not figures))
            view.show_table(table)
            height = view.height_for(6 if figures else 1000)
            view.setMaximumHeight(min(height, _UNLIMITED))
            view.setMinimumHeight(min(height, view.height_for(6)) if figures else 0)
        self.notes.setText("\n".join(filter(None, [*answer.notes, answer.hint])))
        self._notes_area.setVisible(bool(self.notes.text()))
        self._fit_notes()

    def _add_plot(self) -> None:
        plot = PlotView()
        plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        plot.clicked.connect(self.clicked)
        plot.dragged.connect(self.dragged)
        plot.offering.connect(self.offering)
        plot.moved.connect(partial(self._link, len(self._plots)))
        self._plots.append(plot)

    def _link(self, index: int, view: Range | None) -> None:
        moved = self._plots[index]
        for plot in self._plots:
            if plot is not moved and plot.figure and moved.figure:
                ours, theirs = plot.figure.x, moved.figure.x
                if (ours.label, ours.log) == (theirs.label, theirs.log):
                    plot.show_range(view)

    def _arrange(self, figures: list[Figure], tables: int) -> None:
        """Figures that share their x axis are stacked; others go two to a row."""
        rows: list[list[int]] = []
        labels = [figure.x.label for figure in figures]
        stacked = len(set(labels)) == 1
        for index, figure in enumerate(figures):
            before = figures[rows[-1][0]] if rows and len(rows[-1]) == 1 else None
            if before and not (stacked or before.x.timeline or figure.x.timeline):
                rows[-1].append(index)
            else:
                rows.append([index])
        weights = [round(10 * figures[row[0]].weight) for row in rows]
        if self._arrangement == (rows, weights, tables):
            return
        self._arrangement = (rows, weights, tables)
        while item := self._grid.takeAt(0):
            if widget := item.widget():
                widget.hide()
        for place in range(self._grid.rowCount()):
            self._grid.setRowStretch(place, 0)
        previous: QWidget = self.tabs
        placed: list[QWidget] = []
        for place, row in enumerate(rows):
            self._grid.setRowStretch(place, weights[place])
            for column, index in enumerate(row):
                self._grid.addWidget(self._plots[index], place, column, 1, 3 - len(row))
                placed.append(self._plots[index])
        for index, (title, view) in enumerate(self._tables[:tables]):
            place = len(rows) + 2 * index
            self._grid.addWidget(title, place, 0, 1, 2)
            self._grid.addWidget(view, place + 1, 0, 1, 2)
            self._grid.setRowStretch(place + 1, 0 if rows else 100)
            placed.append(view)
        self._grid.setRowStretch(len(rows) + 2 * tables, 0 if rows else 1)
        for column in (0, 1):
            self._grid.setColumnStretch(column, 1)
        for widget in placed:
            widget.show()
            QWidget.setTabOrder(previous, widget)
            previous = widget
