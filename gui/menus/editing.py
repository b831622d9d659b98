"""The Edit menu."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication

from gui.menus.entry import Entry
from gui.menus.files import current_plot, current_table
from gui.widgets.exporting import copy_figure

if TYPE_CHECKING:
    from gui.window import Window


def _copy_plot(window: Window) -> None:
    if plot := current_plot(window):
        copy_figure(plot)


def _copy_table(window: Window) -> None:
    if table := current_table(window):
        table.copy()


def _paste(window: Window) -> None:
    from gui.dialogs.importing import import_text

    data = QGuiApplication.clipboard().mimeData()
    if data and (paths := [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]):
        window.open_paths(paths)
    elif data and data.text().strip():
        import_text(window, data.text())
    else:
        window.tell("The clipboard holds no table. Copy one from a spreadsheet first.")


def _reset(window: Window) -> None:
    assert window.workspace
    section, study = window.workspace.current.section, window.document.study
    kinds = {group.settings for group in section.groups}
    if changed := [kind() for kind in kinds if study.settings(kind) != kind()]:
        window.document.change(study.with_settings(*changed), "Reset settings")


ENTRIES = (
    Entry("Edit", "&Undo", lambda w: w.document.undo(), shortcut="Undo"),
    Entry("Edit", "&Redo", lambda w: w.document.redo(), shortcut="Redo|Ctrl+Shift+Z|Ctrl+Y"),
    Entry("Edit", "&Copy plot", _copy_plot, shortcut="Ctrl+Shift+C", needs_record=True, place=10),
    Entry("Edit", "Copy &table", _copy_table, needs_record=True, place=11),
    Entry("Edit", "&Paste data", _paste, shortcut="Paste", place=12),
    Entry("Edit", "Reset this page’s &settings", _reset, needs_record=True, place=20),
    Entry("Edit", "C&ancel work", lambda w: w.jobs.stop(), shortcut="Esc", place=30),
    Entry("Edit", "Resu&me work", lambda w: w.jobs.resumed.emit(), shortcut="F5", place=31),
)
