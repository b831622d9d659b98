"""The File menu."""

from dataclasses import replace
from typing import TYPE_CHECKING

from gui.analysis.study import Study
from gui.menus.entry import Entry, Host
from gui.storage.tables import TABLE_KINDS
from gui.widgets.exporting import export, save_figure

if TYPE_CHECKING:
    from gui.plots.view import PlotView
    from gui.widgets.table import TableView


def current_plot(window: Host) -> PlotView | None:
    """The plot that has the focus, or else the page's first."""
    plots = window.workspace.current.view.plots if window.workspace else []
    if not plots:
        window.shell.tell("There is no plot in view.")
    return max(plots, key=lambda plot: plot.hasFocus(), default=None)


def current_table(window: Host) -> TableView | None:
    tables = window.workspace.current.view.tables if window.workspace else []
    if not tables:
        window.shell.tell("There is no table in view. Choose a tab that has one.")
    return max(tables, key=lambda table: table.hasFocus(), default=None)


def _export_series(window: Host) -> None:
    from gui.report.series import series_file

    fitter = window.shell.fitter
    study = fitter.study if fitter.full else replace(fitter.study, fitted=None)
    export(window.shell, f"{study.whole.name} table", TABLE_KINDS, lambda k: series_file(k, study))


def _export_plot(window: Host) -> None:
    if plot := current_plot(window):
        save_figure(plot)


def _export_table(window: Host) -> None:
    if table := current_table(window):
        table.save()


ENTRIES = (
    Entry("File", "&Open…", lambda w: w.choose_files(), shortcut="Open", place=1),
    Entry(
        "File",
        "Open fo&lder…",
        lambda w: w.choose_folder(),
        tip="Open a folder's files as the sites of a network.",
        place=2,
    ),
    Entry(
        "File",
        "A&dd file…",
        lambda w: w.choose_files(add=True),
        shortcut="Ctrl+Shift+O",
        tip="Add another part of the same series, such as a trial.",
        needs_record=True,
        place=2,
    ),
    Entry(
        "File",
        "&Follow live file",
        lambda w: w.follower.follow(not w.follower.following),
        shortcut="Ctrl+L",
        tip="Update everything as a logger adds rows to the file.",
        needs_record=True,
        place=3,
        checked=lambda w: w.follower.following,
    ),
    Entry(
        "File",
        "&Save",
        lambda w: w.project.save(),
        shortcut="Save",
        tip="Save the data and all settings as one project file.",
        needs_record=True,
        place=10,
    ),
    Entry(
        "File",
        "Save &as…",
        lambda w: w.project.save(ask=True),
        shortcut="Ctrl+Shift+S",
        needs_record=True,
        place=11,
    ),
    Entry(
        "File",
        "&Export report…",
        lambda w: w.export_report(),
        shortcut="Ctrl+E",
        tip="Save a report as HTML or PDF, or all results as JSON.",
        needs_record=True,
        place=20,
    ),
    Entry(
        "File",
        "Export &whole series…",
        _export_series,
        tip="Save observed, hindcast, forecast and adjusted values as one CSV or Excel table.",
        needs_record=True,
        place=22,
    ),
    Entry("File", "Export &plot…", _export_plot, needs_record=True, place=23),
    Entry("File", "Export &table…", _export_table, needs_record=True, place=24),
    Entry(
        "File",
        "&Close",
        lambda w: w.open_study(Study()),
        shortcut="Close",
        tip="Go back to the start page.",
        needs_record=True,
        place=30,
    ),
    Entry("File", "&Quit", lambda w: w.shell.close(), shortcut="Ctrl+Q", at_once=True, place=31),
)
