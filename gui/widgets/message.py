"""A sentence across the top of the window, which stays until it is dismissed."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout

from gui.widgets.labels import push_button, text_label


class MessageBar(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "message")
        self.label = text_label()
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        dismiss = push_button("Dismiss")
        dismiss.clicked.connect(self.hide)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(14, 6, 10, 6)
        layout.addWidget(self.label, 1)
        layout.addWidget(dismiss)
        self.hide()

    def tell(self, sentence: str) -> None:
        self.label.setText(sentence)
        self.show()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, sentence))
