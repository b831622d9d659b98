"""Work that is done while the start page shows, so that the user need not wait for it later."""

from dataclasses import replace
from importlib import import_module

from engine.work import Progress, Work
from gui.analysis.section import pages, sections
from gui.examples import EXAMPLES
from gui.storage.preferences import preferences
from gui.version import version

_USUAL = ("spectrum", "forecast", "decision")


def make_qt_types() -> None:
    """Call it on the window's thread, before `load_pages`.

    PySide makes each type on first use, and crashes if two threads do so at once. Importing
    pyqtgraph uses them all.
    """
    for name in ("Core", "Gui", "Widgets", "Svg", "Test", "OpenGL", "OpenGLWidgets"):
        module = import_module(f"PySide6.Qt{name}")
        for kind in dir(module):
            getattr(module, kind)


def load_pages() -> Work[None]:
    for module in ("inference.fitting.fit", "records.reading", "records.combining"):
        import_module(f"engine.{module}")
        yield Progress(0, "Getting ready")
    pages()
    yield Progress(0, "Getting ready")
    for module in ("workspace", "dialogs.importing"):  # with pyqtgraph, which makes no widget yet
        import_module(f"gui.{module}")


def rehearse(every_section: bool) -> Work[None]:
    """Analyse an example, which compiles the engine's loops or loads them from their cache."""
    study = yield from EXAMPLES["sea"].load()
    study = replace(study, fitted=(yield from study.fit_work()))
    for key in dict.fromkeys([*_USUAL, *(sections() if every_section else ())]):
        yield from sections()[key].answer(study)


def note_first_run() -> bool:
    """Whether this version has not run before, and so has its loops still to compile."""
    first: bool = preferences().value("last_version") != version()
    preferences().setValue("last_version", version())
    return first
