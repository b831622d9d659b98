"""Work that is done while the start page shows, so that the user need not wait for it later."""

from contextlib import closing
from dataclasses import replace
from importlib import import_module

from engine.work import Progress, Work
from gui.analysis.section import pages, sections
from gui.examples import EXAMPLES
from gui.formats import percent
from gui.rehearsal import Rehearsal, analyse
from gui.shell import Shell
from gui.widgets.labels import text_label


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


def warm_up(window: Shell) -> None:
    """Have the loops compiled if they are not yet; then try them, unless a record is open."""
    rehearsal, jobs, label = Rehearsal(), window.jobs, text_label(role="muted")
    label.setWordWrap(False)
    window.statusBar().insertPermanentWidget(0, label)
    label.hide()

    def show(progress: Progress) -> None:
        label.setText(f"{progress.text}: {percent(round(progress.fraction, 2))}")
        label.setVisible(jobs.progress is None)

    def load(_: object) -> None:
        label.hide()
        if not (window.document.study.loaded or jobs.channels):
            jobs.start("compile", _first_example(), _ignore, failed=_ignore, quiet=True)
            window.document.opened.connect(lambda: jobs.cancel("compile"))

    jobs.hold("fit", rehearsal.awaited)
    jobs.start("rehearse", _shown(rehearsal.work()), load, show, load, quiet=True)


def _shown(work: Work[None]) -> Work[None]:
    with closing(work):
        for progress in work:
            yield replace(progress, partial=progress)


def _first_example() -> Work[None]:
    """Its answer is then ready, and the loops that most records need are loaded."""
    example = next(iter(EXAMPLES.values()))
    keys = dict.fromkeys([example.section, "spectrum", "forecast"])
    yield from analyse((yield from example.load()), [sections()[key] for key in keys])


def _ignore(_: object) -> None:
    pass
