"""Lists the sites that some files hold, and opens those that are ticked as a network."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QLineEdit,
    QListWidgetItem,
    QVBoxLayout,
)

from engine.records.options import ReadOptions
from gui.analysis.project import Project
from gui.analysis.sites import Listing, list_sites, read_sites
from gui.dialogs.importing.choices import CHOICES, in_dialog_words
from gui.formats import counted
from gui.shell import Shell
from gui.widgets.labels import framed, push_button, text_label
from gui.widgets.sites import list_of_sites, unread_item

Take = Callable[[Project], object]
_TICKED = Qt.CheckState.Checked


def import_sites(window: Shell, places: list[Path], take: Take, **choices: Any) -> None:
    """An answer to a question that the files leave open holds for all of them."""

    def show(listing: Listing) -> None:
        again = partial(import_sites, window, places, take, **choices)
        SitesDialog(window, listing, take, again).open()

    window.jobs.start("import", list_sites(places, ReadOptions(**choices)), show)


class SitesDialog(QDialog):
    def __init__(
        self, window: Shell, listing: Listing, take: Take, again: Callable[..., None] | None = None
    ) -> None:
        super().__init__(window)
        self.setWindowTitle("Open as a network")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(560, 500)
        self._window, self._listing, self._take, self._again = window, listing, take, again
        self.words = QLineEdit(placeholderText="Only those with these words")
        self.words.setAccessibleName("Words in the names")
        self.sites = list_of_sites()
        self._items = {name: QListWidgetItem(name, self.sites) for name in listing.places}
        for item in self._items.values():
            item.setCheckState(_TICKED)
        for unread in listing.unread:
            self.sites.addItem(
                unread_item(replace(unread, problem=in_dialog_words(unread.problem)))
            )
        buttons = QDialogButtonBox()
        buttons.addButton(push_button("Cancel"), buttons.ButtonRole.RejectRole)
        self.open_button = buttons.addButton("Open", buttons.ButtonRole.AcceptRole)
        self.open_button.setDefault(True)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(18, 14, 18, 14)
        layout.addWidget(text_label("Which of these are sites of one network?", "lead"))
        hint = "They will share one question and one budget. Untick other measures, such as rain."
        layout.addWidget(text_label(hint, "muted"))
        if again:
            self._offer_choices(layout)
        for widget in (self.words, self.sites, buttons):
            layout.addWidget(widget)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.words.textChanged.connect(self._filter)
        self.sites.itemChanged.connect(self._count)
        self._count()

    def accept(self) -> None:
        if len(names := self._chosen()) > 1:
            places = {name: self._listing.places[name] for name in names}
            self._window.load(read_sites(replace(self._listing, places=places)), self._take)
            super().accept()

    def _offer_choices(self, layout: QVBoxLayout) -> None:
        if question := self._listing.question:
            row = QHBoxLayout(banner := framed("message"))
            row.addWidget(text_label(question.question), 1)
            for choice in question.choices:
                row.addWidget(button := push_button(CHOICES[question.option][choice]))
                button.clicked.connect(partial(self._choose, question.option, choice))
            layout.addWidget(banner)
        if len(measures := self._listing.measures) > 1:
            box = QComboBox()
            box.setAccessibleName("Series to take")
            box.addItems([f"Take “{name[:60]}” from each file" for name in measures])
            box.activated.connect(lambda index: self._choose("series", measures[index]))
            layout.addWidget(box)

    def _choose(self, option: str, choice: str, *_: object) -> None:
        assert self._again
        self._again(**{option: choice})
        self.reject()

    def _chosen(self) -> list[str]:
        items = self._items.items()
        return [
            name for name, item in items if item.checkState() == _TICKED and not item.isHidden()
        ]

    def _filter(self, words: str) -> None:
        for name, item in self._items.items():
            item.setHidden(not all(word in name.casefold() for word in words.casefold().split()))
        self._count()

    def _count(self) -> None:
        self.open_button.setText(f"Open {counted(count := len(self._chosen()), 'site')}")
        self.open_button.setEnabled(count > 1)
