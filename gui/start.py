"""The start page: open a file, drop a file, or try an example."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from gui.examples import EXAMPLES, Example
from gui.storage.preferences import recent_files
from gui.storage.recovery import abandoned
from gui.widgets.labels import button_text, framed, push_button, text_label

if TYPE_CHECKING:
    from pathlib import Path


class StartPage(QWidget):
    open_asked = Signal()
    example_chosen = Signal(str)
    files_chosen = Signal(list)
    copy_chosen = Signal(object)  # the path of unsaved work to recover

    def __init__(self, icon: QIcon) -> None:
        super().__init__()
        logo = QLabel()
        logo.setPixmap(icon.pixmap(QSize(60, 60), self.devicePixelRatioF()))
        heading = QGridLayout()
        heading.setHorizontalSpacing(16)
        heading.setVerticalSpacing(0)
        heading.addWidget(logo, 0, 0, 2, 1)
        heading.addWidget(text_label("Multirate", "title"), 0, 1)
        heading.addWidget(text_label("How often should this series be sampled?", "lead"), 1, 1)
        heading.setColumnStretch(1, 1)

        self.open_button = push_button("Open data…", tip="Open data files or a project (Ctrl+O).")
        self.open_button.setDefault(True)
        self.open_button.setMinimumSize(140, 36)
        self.open_button.clicked.connect(self.open_asked)
        drop = framed("card")
        row = QHBoxLayout(drop)
        row.setContentsMargins(16, 16, 16, 16)
        row.setSpacing(16)
        row.addWidget(self.open_button)
        hint = (
            "Or drop CSV, text or Excel files here, or paste a table. Open several files together "
            "if they are parts of one series, a series and its causes, or a network's sites."
        )
        row.addWidget(text_label(hint, "muted"), 1)

        cards = QGridLayout()
        cards.setSpacing(10)
        self.examples = {key: _card(example) for key, example in EXAMPLES.items()}
        for index, (key, card) in enumerate(self.examples.items()):
            card.clicked.connect(partial(self._open_example, key))
            cards.addWidget(card, *divmod(index, 3))

        self._earlier = QVBoxLayout()
        self._earlier.setSpacing(0)
        body = QWidget(maximumWidth=1080)
        column = QVBoxLayout(body)
        column.setSpacing(10)
        column.addStretch(2)
        column.addLayout(heading)
        column.addSpacing(10)
        column.addWidget(drop)
        column.addSpacing(6)
        column.addWidget(text_label("Try an example", "heading"))
        column.addLayout(cards)
        column.addSpacing(6)
        column.addLayout(self._earlier)
        column.addStretch(3)
        QHBoxLayout(self).addWidget(body)

    def showEvent(self, event: object) -> None:
        while item := self._earlier.takeAt(0):
            if widget := item.widget():
                widget.deleteLater()
        recoverable, recent = abandoned()[:2], recent_files()[:4]
        if recoverable or recent:
            self._earlier.addWidget(text_label("Carry on", "heading"))
        for copy in recoverable:
            when = datetime.fromtimestamp(copy.stat().st_mtime).isoformat(" ", "minutes")
            text = f"Recover the unsaved work of {when}, when Multirate stopped unexpectedly"
            self._link(text, partial(self.copy_chosen.emit, copy))
        for paths in recent:
            self._link(files_text(paths), partial(self.files_chosen.emit, paths))

    def _link(self, text: str, follow: Callable[[], object]) -> None:
        link = push_button(text, "link")
        link.clicked.connect(lambda: follow())
        self._earlier.addWidget(link, alignment=Qt.AlignmentFlag.AlignLeft)

    def _open_example(self, key: str, *_: object) -> None:
        self.example_chosen.emit(key)


def files_text(paths: list[Path]) -> str:
    text = ", ".join(path.name for path in paths)
    return button_text(text if len(text) <= 100 else text[:99] + "…")


def _card(example: Example) -> QPushButton:
    card = push_button("", "card")
    card.setAccessibleName(f"Example: {example.title}")
    card.setAccessibleDescription(example.story)
    card.setCursor(Qt.CursorShape.PointingHandCursor)
    card.setMinimumHeight(7 * card.fontMetrics().height() + 8)
    layout = QVBoxLayout(card)
    layout.setContentsMargins(14, 12, 14, 10)
    layout.setSpacing(4)
    layout.addWidget(text_label(example.title, "heading"))
    layout.addWidget(text_label(example.story))
    layout.addStretch()
    layout.addWidget(text_label(example.credit, "small"))
    return card
