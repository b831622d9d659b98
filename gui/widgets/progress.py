"""What the jobs are doing, with Cancel, and Resume after that."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QWidget

from gui.jobs import Jobs
from gui.widgets.labels import push_button, text_label

_SHOW_AFTER = 200  # milliseconds; quicker work would only flicker


class ProgressView(QWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self._text = text_label(role="muted")
        self._text.setWordWrap(False)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self._bar.setFixedWidth(140)
        self.cancel = push_button("Cancel", tip="Stop the work in progress (Esc).")
        self.resume = push_button("Resume", tip="Finish the work that was stopped (F5).")
        self._delay = QTimer(self, singleShot=True, interval=_SHOW_AFTER)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(4, 0, 4, 0)
        for widget in (self._text, self._bar, self.cancel, self.resume):
            layout.addWidget(widget)
            widget.hide()
        self.setFixedHeight(self.fontMetrics().height() + 12)
        self.cancel.clicked.connect(jobs.stop)
        self.resume.clicked.connect(jobs.resumed)
        self._delay.timeout.connect(self._reveal)
        jobs.changed.connect(self._follow)
        jobs.stopped.connect(self.resume.show)
        jobs.resumed.connect(self.resume.hide)

    def _follow(self) -> None:
        if progress := self._jobs.progress:
            self._text.setText(progress.text or "Working")
            self._bar.setValue(round(100 * progress.fraction))
            if self._bar.isHidden() and not self._delay.isActive():
                self._delay.start()
        else:
            self._delay.stop()
            self._reveal()

    def _reveal(self) -> None:
        for widget in (self._text, self._bar, self.cancel):
            widget.setVisible(self._jobs.progress is not None)
