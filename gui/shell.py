"""What every part of the window may count on: the document, the jobs, and telling the user."""

from collections.abc import Callable

from PySide6.QtWidgets import QMainWindow, QWidget

from engine.work import Work
from gui.document import Document
from gui.fitter import Fitter
from gui.jobs import Jobs
from gui.widgets.message import MessageBar


class Shell(QMainWindow):
    """It knows no page, dialog or menu, so all of those can import it."""

    def __init__(self) -> None:
        super().__init__()
        self.document, self.jobs = Document(self), Jobs(self)
        self.fitter = Fitter(self.document, self.jobs)
        self.message = MessageBar()
        self._waiting: list[Callable[[], object]] | None = []
        self.jobs.failure.connect(self.tell)
        self.document.opened.connect(self.message.hide)

    def tell(self, sentence: str) -> None:
        """Something that the user must see, such as why a file was refused."""
        self.message.tell(sentence)

    def mention(self, text: str) -> None:
        self.statusBar().showMessage(text, 8000)

    def when_ready(self, action: Callable[[], object]) -> None:
        """Now, or as soon as the engine has been loaded."""
        if self._waiting is None:
            action()
        else:
            self._waiting.append(action)
            self.mention("Getting ready…")

    def load[Result](self, work: Work[Result], done: Callable[[Result], object]) -> None:
        self.when_ready(lambda: self.jobs.start("open", work, done))

    def _become_ready(self) -> None:
        waiting, self._waiting = self._waiting or [], None
        for action in waiting:
            action()


def shell_of(widget: QWidget) -> Shell:
    while not isinstance(widget, Shell):
        parent = widget.parentWidget()
        assert parent
        widget = parent
    return widget
