"""The Edit menu."""

from pathlib import Path

from PySide6.QtGui import QGuiApplication

from gui.menus.entry import Entry, Host
from gui.menus.files import current_plot, current_table
from gui.widgets.exporting import copy_figure


def _copy_plot(window: Host) -> None:
    if plot := current_plot(window):
        copy_figure(plot)


def _copy_table(window: Host) -> None:
    if table := current_table(window):
        table.copy()


def _paste(window: Host) -> None:
    data = QGuiApplication.clipboard().mimeData()
    if data and (paths := [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]):
        window.open_paths(paths)
    elif data and data.text().strip():
        window.open_text(data.text())
    else:
        window.shell.tell("The clipboard holds no table. Copy one from a spreadsheet first.")


def _reset(window: Host) -> None:
    assert window.workspace
    section, study = window.workspace.current.section, window.shell.document.study
    kinds = {group.settings for group in section.groups}
    if changed := [kind() for kind in kinds if study.settings(kind) != kind()]:
        window.shell.document.change(study.with_settings(*changed), "Reset settings")


ENTRIES = (
    Entry("Edit", "&Undo", lambda w: w.shell.document.undo(), shortcut="Undo"),
    Entry("Edit", "&Redo", lambda w: w.shell.document.redo(), shortcut="Redo|Ctrl+Shift+Z|Ctrl+Y"),
    Entry("Edit", "&Copy plot", _copy_plot, shortcut="Ctrl+Shift+C", needs_record=True, place=10),
    Entry("Edit", "Copy &table", _copy_table, needs_record=True, place=11),
    Entry("Edit", "&Paste data", _paste, shortcut="Paste", place=12),
    Entry("Edit", "Reset this page’s &settings", _reset, needs_record=True, place=20),
    Entry("Edit", "C&ancel work", lambda w: w.shell.jobs.stop(), shortcut="Esc", place=30),
    Entry("Edit", "Resu&me work", lambda w: w.shell.jobs.resumed.emit(), shortcut="F5", place=31),
)
