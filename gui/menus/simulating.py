"""File > New and the Experiments menu."""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from gui.menus.entry import Entry, Host

if TYPE_CHECKING:
    from engine.records.record import Record
    from gui.analysis.study import Truth

_EXPERIMENTS = {
    "false_peak": ("The &false peak…", "How an alias fares in the likelihood as a record grows."),
    "errors": ("&Error by length and step…", "The estimate's error over random spectra."),
    "bands": ("&Bands for three processes…", "How bands widen as sampling slows."),
    "interpolation": ("&Interpolation against the fit…", "What filling in the gaps does."),
}


def _simulate(window: Host) -> None:
    from gui.dialogs.section import SectionDialog
    from gui.simulating.preview import SECTION

    def analyse(record: Record, truth: Truth) -> None:
        window.open_record(record, truth=truth)
        window.show_section("spectrum")

    SectionDialog(
        window.shell, SECTION, "&Analyse", lambda _, answer: analyse(*answer.detail)
    ).open()


def _experiment(module: str, window: Host) -> None:
    from gui.dialogs.section import SectionDialog

    SectionDialog(window.shell, import_module(f"gui.simulating.{module}").SECTION).open()


ENTRIES = (
    Entry(
        "File",
        "&New simulation…",
        _simulate,
        shortcut="New",
        tip="Draw a record from a process whose spectrum is known.",
    ),
    *(
        Entry("Experiments", text, partial(_experiment, module), tip=tip, place=place)
        for place, (module, (text, tip)) in enumerate(_EXPERIMENTS.items())
    ),
)
