"""Labels that show text as text, whatever a file or column is called."""

import html
from importlib.resources import files

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QLabel, QPushButton, QScrollArea, QTabBar, QWidget


def text_label(text: str = "", role: str = "") -> QLabel:
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(True)
    label.setText(text)
    label.setProperty("role", role)
    return label


def tip_text(text: str) -> str:
    """A tooltip that wraps."""
    return f"<p>{html.escape(text)}</p>" if text else ""


def button_text(text: str) -> str:
    """For buttons, tabs and menus, where & would mark a shortcut."""
    return text.replace("&", "&&")


def push_button(text: str, role: str = "", tip: str = "") -> QPushButton:
    button = QPushButton(text)
    button.setProperty("role", role)
    button.setToolTip(tip_text(tip))
    button.setAutoDefault(False)
    return button


def fold_button(title: str) -> QPushButton:
    """A heading that is checked while what it heads is unfolded."""
    icon = QIcon(str(files("resources") / "icons/right.svg"))
    icon.addFile(str(files("resources") / "icons/down.svg"), state=QIcon.State.On)
    button = push_button(button_text(title), "fold")
    button.setCheckable(True)
    button.setIcon(icon)
    button.setIconSize(QSize(12, 12))
    return button


def tab_bar(name: str, role: str = "") -> QTabBar:
    bar = QTabBar(expanding=False)
    bar.setAccessibleName(name)
    bar.setProperty("role", role)
    return bar


def set_tabs(bar: QTabBar, names: list[str], current: int) -> None:
    """With no signal, since the user did not ask for it."""
    with QSignalBlocker(bar):
        if [bar.tabText(i) for i in range(bar.count())] != list(map(button_text, names)):
            while bar.count():
                bar.removeTab(0)
            for name in names:
                bar.addTab(button_text(name))
        bar.setCurrentIndex(current)


def framed(role: str) -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    return frame


def scrolled(inside: QWidget) -> QScrollArea:
    area = QScrollArea()
    inside.setObjectName("inside")
    area.setWidget(inside)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


def mark(widget: QWidget, state: str, on: bool) -> None:
    """Set a state that the style sheet knows: "stale", "failed" or "answered"."""
    if bool(widget.property(state)) != on:
        widget.setProperty(state, on)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
