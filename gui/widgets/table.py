"""A table of any length that can be copied or saved as CSV."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFont, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QMenu, QTableView

from gui.analysis.answer import Table
from gui.shell import shell_of
from gui.storage.tables import table_text
from gui.widgets.exporting import save_table
from gui.widgets.labels import tip_text

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _READ_ONLY | Qt.ItemFlag.ItemIsEditable
_DISPLAY, _EDIT, _TIP, _ALIGNMENT, _FONT = (
    int(role)
    for role in (
        Qt.ItemDataRole.DisplayRole,
        Qt.ItemDataRole.EditRole,
        Qt.ItemDataRole.ToolTipRole,
        Qt.ItemDataRole.TextAlignmentRole,
        Qt.ItemDataRole.FontRole,
    )
)


class _Model(QAbstractTableModel):
    typed = Signal(int, int, str)

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.table: Table | None = None
        self._rows = 0
        self._sides: list[Qt.AlignmentFlag] = []
        self._bold = QFont(parent.font())
        self._bold.setBold(True)

    def replace(self, table: Table) -> None:
        self.beginResetModel()
        self.table, self._rows = table, len(table)
        side = Qt.AlignmentFlag
        self._sides = [
            (side.AlignRight if column.numeric else side.AlignLeft) | side.AlignVCenter
            for column in table.columns
        ]
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self._rows

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self._sides)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        assert self.table is not None
        if role in (_DISPLAY, _EDIT, _TIP):
            text = self.table.columns[index.column()].text(index.row())
            return tip_text(text) if role == _TIP else text
        if role == _ALIGNMENT:
            return self._sides[index.column()]
        return self._bold if role == _FONT and index.row() == self.table.highlight else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = self.table is not None and self.table.columns[index.column()].editable
        return _EDITABLE if editable else _READ_ONLY

    def setData(self, index: Index, value: Any, role: int = _EDIT) -> bool:
        if value != self.data(index):
            self.typed.emit(index.row(), index.column(), value)
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if self.table is None or orientation != Qt.Orientation.Horizontal:
            return None
        name = self.table.columns[section].name
        return {_DISPLAY: name, _TIP: tip_text(name), _ALIGNMENT: self._sides[section]}.get(role)


class TableView(QTableView):
    """In its signals a row goes by the text of its first cell, which sorting does not change."""

    row_clicked = Signal(str)
    entered_cells = Signal(list, str, str)  # rows, the column's name, and what was typed

    def __init__(self) -> None:
        super().__init__()
        self._model = _Model(self)
        self.setModel(self._model)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setStatusTip("Right-click to copy the table or save it as CSV.")
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        # A header that follows the selection asks about every row of a selected column.
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionsClickable(False)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._widths: list[int] = []
        self._unsorted: Table | None = None
        self.horizontalHeader().sortIndicatorChanged.connect(self._sort)
        self.clicked.connect(self._click)
        self._model.typed.connect(self._enter)

    @property
    def table(self) -> Table | None:
        return self._model.table

    def show_table(self, table: Table) -> None:
        header, before, self._unsorted = self.horizontalHeader(), self._unsorted, table
        again = table.sortable and before is not None and before.title == table.title
        cell = self.currentIndex().row(), self.currentIndex().column()
        header.setSectionsClickable(table.sortable)
        header.setSortIndicatorShown(table.sortable)
        self._widths = []
        if not again or header.sortIndicatorSection() >= len(table.columns):
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._sort()
        if again:
            self.setCurrentIndex(self._model.index(*cell))
        self.setAccessibleName(f"Table: {table.title}")
        sample = range(0, len(table), max(1, len(table) // 12))
        measure = self.fontMetrics().horizontalAdvance
        self._widths = [
            min(520, 26 + max([measure(c.name), *(measure(c.text(row)) + 4 for row in sample)]))
            for c in table.columns
        ]
        self._share_width()

    def height_for(self, most_rows: int) -> int:
        rows = min(self._model.rowCount(), most_rows)
        header = self.horizontalHeader().sizeHint().height()
        return header + rows * self.verticalHeader().defaultSectionSize() + 12

    def copy(self) -> None:
        """The selected cells, or else the whole table, in the form that spreadsheets paste."""
        if (table := self.table) is None:
            return
        columns, rows = table.columns, range(len(table))
        selection = self.selectionModel().selection()
        if not selection.isEmpty():
            block = selection.first()
            columns = columns[block.left() : block.right() + 1]
            rows = range(block.top(), block.bottom() + 1)
        work = table_text(columns, rows, delimiter="\t", header=len(rows) == len(table))
        clipboard = QGuiApplication.clipboard()
        shell_of(self).jobs.start("copy", work, lambda pieces: clipboard.setText("".join(pieces)))

    def save(self) -> None:
        if self.table is not None:
            save_table(self, self.table)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("&Copy", self.copy)
        menu.addAction("&Save as CSV…", self.save)
        menu.popup(event.globalPos())

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _sort(self) -> None:
        header, table = self.horizontalHeader(), self._unsorted
        assert table is not None
        if (column := header.sortIndicatorSection()) >= 0:
            descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            table = table.sorted_by(column, descending)
        self._model.replace(table)
        self._share_width()

    def _click(self, index: QModelIndex) -> None:
        if self.table is not None and index.column() == 0:
            self.row_clicked.emit(self.table.columns[0].text(index.row()))

    def _enter(self, row: int, column: int, text: str) -> None:
        """What is typed goes to every selected row."""
        assert self.table is not None
        rows = sorted({row, *(index.row() for index in self.selectedIndexes())})
        names = [self.table.columns[0].text(each) for each in rows]
        self.entered_cells.emit(names, self.table.columns[column].name, text.strip())

    def _share_width(self) -> None:
        spare = max(0, self.viewport().width() - sum(self._widths))
        for column, width in enumerate(self._widths):
            self.setColumnWidth(column, width + spare // len(self._widths))
