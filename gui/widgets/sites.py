"""The list of a network's sites. With one series it is not there."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QVBoxLayout, QWidget

from gui.analysis.project import Unread
from gui.document import Document
from gui.formats import counted
from gui.widgets.labels import text_label, tip_text


def list_of_sites() -> QListWidget:
    sites = QListWidget()
    sites.setUniformItemSizes(True)
    sites.setAccessibleName("Sites")
    return sites


def unread_item(site: Unread) -> QListWidgetItem:
    item = QListWidgetItem(f"{site.name} (not read)")
    item.setFlags(Qt.ItemFlag.NoItemFlags)
    item.setToolTip(tip_text(site.problem))
    return item


class SiteList(QWidget):
    chosen = Signal(int)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._names: list[str] = []
        self._heading = text_label(role="heading")
        self.list = list_of_sites()
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 12, 10, 4)
        column.addWidget(self._heading)
        column.addWidget(self.list)
        self.list.currentRowChanged.connect(self._choose)
        self.list.clicked.connect(lambda index: self._choose(index.row()))
        document.opened.connect(self._names.clear)
        document.changed.connect(self._refresh)
        self._refresh()

    def _choose(self, row: int) -> None:
        if 0 <= row < len(self._names):
            self.chosen.emit(row)

    def _refresh(self) -> None:
        project = self._document.project
        self.setHidden(not project.is_network)
        with QSignalBlocker(self.list):
            if (names := project.names if project.is_network else []) != self._names:
                self._names[:] = names
                self._heading.setText(counted(len(names), "site"))
                self.list.clear()
                self.list.addItems(names)
                for site in project.unread:
                    self.list.addItem(unread_item(site))
            self.list.setCurrentRow(project.current)
