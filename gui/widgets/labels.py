"""Labels that show text as text, whatever a file or column is called."""

import html

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QPushButton, QScrollArea, QWidget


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
    """Set a state that the style sheet knows: "stale" or "failed"."""
    if bool(widget.property(state)) != on:
        widget.setProperty(state, on)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
