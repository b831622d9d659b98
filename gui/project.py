"""Opening and saving the window's project, and never losing unsaved work on the way."""

from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtWidgets import QMessageBox

from engine.work import Progress, Work
from gui.analysis.project import Project
from gui.analysis.study import Study
from gui.shell import Shell
from gui.storage import SUFFIX
from gui.storage.preferences import remember_files
from gui.storage.recovery import Recovery
from gui.widgets.exporting import ask_target

_Button = QMessageBox.StandardButton


class ProjectFile:
    def __init__(self, window: Shell) -> None:
        self._window, self._document, self._jobs = window, window.document, window.jobs
        self.recovery = Recovery(window.document, window.jobs)

    def take(self, work: Study | Project, path: Path | None = None, *, saved: bool = True) -> bool:
        """Put this in place of the present work, unless the user would rather keep that."""
        if leaving := self.may_leave():
            self._document.load(work, path, saved=saved)
        return leaving

    def open(self, path: Path) -> None:
        def opened(project: Project) -> None:
            if self.take(project, path):
                remember_files([path])

        self._window.load(_opening(path), opened)

    def recover(self, copy: Path) -> None:
        def opened(project: Project) -> None:
            if self.take(project, saved=False):
                self.recovery.adopt(copy)

        self._window.load(_opening(copy), opened)

    def save(self, *, ask: bool = False) -> None:
        document, project = self._document, self._document.project
        path = None if ask else document.path
        path = path or ask_target(self._window, project.title, {SUFFIX[1:]: "Multirate project"})
        if path is None:
            return

        def saved(_: None) -> None:
            document.mark_saved(project, path)
            remember_files([path])
            self._window.mention(f"Saved {path}")

        self._await_save()
        self._jobs.start("save", _saving(project, path), saved, quiet=True)

    def may_leave(self) -> bool:
        """Whether the present project may be closed. Asks first if it has unsaved work."""
        self._await_save()
        if not self._document.modified:
            return True
        choice = self.ask_to_save()
        if choice == _Button.Save:
            self.save()
            self._await_save()
            return not self._document.modified
        return choice == _Button.Discard

    def may_drop_exports(self) -> bool:
        if not any(channel.startswith("export ") for channel in self._jobs.channels):
            return True
        text = "An export is still being made. Quit without it?"
        return self._ask(text, _Button.No, _Button.Yes) == _Button.Yes

    def ask_to_save(self) -> int:
        text = f"Save your work on “{self._document.project.title}” as a project?"
        return self._ask(text, _Button.Save, _Button.Discard | _Button.Cancel)

    def _ask(self, text: str, usual: _Button, others: _Button) -> int:
        box = QMessageBox(
            QMessageBox.Icon.Question, "Unsaved work", text, usual | others, self._window
        )
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setDefaultButton(usual)
        choice = box.exec()
        box.deleteLater()
        return choice

    def _await_save(self) -> None:
        """The window goes on painting meanwhile."""
        loop = QEventLoop()
        self._jobs.changed.connect(loop.quit)
        while self._jobs.running("save"):
            loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)


def _opening(path: Path) -> Work[Project]:
    from gui.storage.projects import open_project

    yield Progress(0, "Opening the project")
    return open_project(path)


def _saving(project: Project, path: Path) -> Work[None]:
    from gui.storage.projects import save_project

    yield from ()
    save_project(project, path)
