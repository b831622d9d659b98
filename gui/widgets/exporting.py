"""Saving and copying plots and tables from the window."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QFileDialog, QWidget

from engine.work import Progress, Work
from gui.analysis.answer import Table
from gui.shell import shell_of
from gui.storage.preferences import preferences
from gui.storage.tables import TABLE_KINDS, table_file
from gui.storage.writing import write_whole

if TYPE_CHECKING:
    from gui.plots.view import PlotView


def ask_target(parent: QWidget, name: str, kinds: Mapping[str, str]) -> Path | None:
    """Where to save; `kinds` names each suffix, the usual one first."""
    filters = {f"{kind} (*.{suffix})": suffix for suffix, kind in kinds.items()}
    dialog = QFileDialog(parent, "Save as", str(preferences().value("folder", "")))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(filters))
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    dialog.selectFile(re.sub(r"[^\w -]+", " ", name).strip()[:80] or "Multirate")
    accepted = dialog.exec()
    dialog.deleteLater()
    if not accepted:
        return None
    path = Path(dialog.selectedFiles()[0])
    if path.suffix.lower()[1:] not in kinds:
        suffixes = " or ".join(f".{suffix}" for suffix in kinds)
        shell_of(parent).tell(f"Nothing was saved: the name must end in {suffixes}.")
        return None
    preferences().setValue("folder", str(path.parent))
    return path


def export(
    parent: QWidget, name: str, kinds: Mapping[str, str], make: Callable[[str], Work[bytes]]
) -> None:
    """Ask where to save, then make the content for that suffix and write it, in a job."""
    window = shell_of(parent)
    if not (path := ask_target(parent, name, kinds)):
        return
    sources = window.document.project.paths

    def work() -> Work[None]:
        content = yield from make(path.suffix.lower()[1:])
        yield Progress(1, "Saving")
        write_whole(path, content, sources)

    window.jobs.start(f"export {path}", work(), lambda _: window.mention(f"Saved {path}"))


def save_table(parent: QWidget, table: Table) -> None:
    export(parent, table.title, TABLE_KINDS, lambda kind: table_file(kind, table))


def save_figure(plot: PlotView) -> None:
    from gui.plots.images import figure_png, figure_svg

    figure, size, view = plot.figure, plot.size(), plot.view
    if not figure:
        return

    def make(suffix: str) -> Work[bytes]:
        yield Progress(0, "Drawing the plot")
        return (figure_svg if suffix == "svg" else figure_png)(figure, size, view)

    export(plot, figure.title, {"png": "PNG image", "svg": "SVG drawing"}, make)


def copy_figure(plot: PlotView) -> None:
    from gui.plots.images import figure_image

    figure, size, view, window = plot.figure, plot.size(), plot.view, shell_of(plot)
    if not figure:
        return

    def work() -> Work[QImage]:
        yield Progress(0, "Drawing the plot")
        return figure_image(figure, size, view)

    def copy(image: QImage) -> None:
        QGuiApplication.clipboard().setImage(image)
        window.mention("Copied the plot")

    window.jobs.start("copy", work(), copy)
