"""Help: the terms and keys, and the version."""

from importlib.resources import files

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QMessageBox, QTextBrowser, QVBoxLayout, QWidget

from gui.version import version


def show_guide(parent: QWidget) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle("Terms and keys")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    text = QTextBrowser()
    text.setAccessibleName("Terms and keys")
    text.document().setDocumentMargin(16)
    text.setMarkdown((files("resources") / "guide.md").read_text(encoding="utf-8"))
    QVBoxLayout(dialog).addWidget(text)
    dialog.resize(700, 620)
    dialog.show()


def show_about(parent: QWidget) -> None:
    text = (
        f"Multirate {version()}\n\nSpectra, forecasts and costed sampling advice from data that "
        "were collected at more than one rate."
    )
    box = QMessageBox(QMessageBox.Icon.NoIcon, "About Multirate", text, parent=parent)
    box.setIconPixmap(parent.windowIcon().pixmap(64, 64))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
