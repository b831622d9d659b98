"""The main window: it joins the document, the jobs, the start page and the workspace."""

from collections.abc import Iterable
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QPaintEvent
from PySide6.QtWidgets import QFileDialog, QStackedLayout, QVBoxLayout, QWidget

from gui.analysis.project import Project
from gui.analysis.section import sections
from gui.analysis.study import Origin, Study, Truth
from gui.examples import EXAMPLES
from gui.jobs import Jobs
from gui.live import Follower
from gui.menus.bar import build_menus
from gui.project import ProjectFile
from gui.shell import Shell
from gui.start import StartPage
from gui.storage import SUFFIX
from gui.storage.preferences import preferences, remember_files
from gui.warming import load_pages, make_qt_types
from gui.widgets.labels import scrolled, text_label
from gui.widgets.progress import ProgressView

if TYPE_CHECKING:
    from engine.records.record import Record
    from gui.analysis.sites import Listing
    from gui.widgets.section import SectionView
    from gui.workspace import Workspace


class Window(Shell):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowIcon(QIcon(str(files("resources") / "icons" / "multirate.svg")))
        self.follower = Follower(self.document, self.jobs)
        self.project = ProjectFile(self)
        self.workspace: Workspace | None = None
        self._painted = False

        self.start = StartPage(self.windowIcon())
        self._stack = QStackedLayout()
        self.setCentralWidget(centre := QWidget())
        column = QVBoxLayout(centre)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.message)
        column.addLayout(self._stack, 1)
        self._stack.addWidget(scrolled(self.start))
        self.entries = build_menus(self)
        self.progress = ProgressView(self.jobs)
        self.live_news = text_label(role="muted")
        self.statusBar().addPermanentWidget(self.live_news, 0)
        self.statusBar().addPermanentWidget(self.progress)
        self.live_news.setWordWrap(False)
        self.live_news.setMinimumWidth(1)

        self.start.open_asked.connect(self.choose_files)
        self.start.example_chosen.connect(self.open_example)
        self.start.files_chosen.connect(self.open_paths)
        self.start.copy_chosen.connect(self.project.recover)
        self.follower.news.connect(self.live_news.setText)
        self.document.opened.connect(self.progress.resume.hide)
        self.document.changed.connect(self._follow_document)
        self.resize(1280, 720)
        if geometry := preferences().value("geometry"):
            self.restoreGeometry(geometry)
        self._follow_document()

    @property
    def shell(self) -> Shell:
        return self

    def open_study(
        self, work: Study | Project, path: Path | None = None, *, saved: bool = True
    ) -> bool:
        return self.project.take(work, path, saved=saved)

    def open_record(
        self,
        record: Record,
        origins: Iterable[Origin] = (),
        truth: Truth | None = None,
        others: Iterable[Record] = (),
    ) -> None:
        if self.project.may_leave():
            self.document.open(record, origins, truth, others)
            if paths := self.document.study.paths:
                remember_files(paths)

    def open_example(self, key: str) -> None:
        def opened(study: Study) -> None:
            if self.open_study(study) and EXAMPLES[key].section in sections():
                self.show_section(EXAMPLES[key].section)

        self.load(EXAMPLES[key].load(), opened)

    def open_paths(self, paths: list[Path], *, add: bool = False) -> None:
        def read() -> None:
            from gui.dialogs.importing import import_files
            from gui.dialogs.sites import import_sites

            if not any(path.is_dir() for path in paths):
                as_sites = None if add else self._choose_sites
                import_files(self, paths, partial(self._take, add), add, as_sites)
            elif add:
                self.tell("A folder is opened as a network, and cannot be added to other data.")
            else:
                import_sites(self, paths, partial(self._take_sites, paths))

        if not any(path.suffix.lower() == SUFFIX for path in paths):
            self.when_ready(read)
        elif len(paths) > 1 or add:
            self.tell("A project is opened on its own, and cannot be added to other data.")
        else:
            self.project.open(paths[0])

    def open_text(self, text: str) -> None:
        from gui.dialogs.importing import import_text

        import_text(self, text, partial(self._take, False), self._choose_sites)

    def choose_files(self, add: bool = False) -> None:
        def choose() -> None:
            if paths := self._ask_files("Add" if add else "Open", projects=not add):
                self.open_paths(paths, add=add)

        self.when_ready(choose)

    def choose_folder(self) -> None:
        folder = str(preferences().value("folder", ""))
        if name := QFileDialog.getExistingDirectory(self, "Open a folder of sites", folder):
            preferences().setValue("folder", name)
            self.open_paths([Path(name)])

    def export_report(self) -> None:
        """Of the network while its page shows, and otherwise of the series."""
        from gui.dialogs.report import ReportDialog

        assert self.workspace
        ReportDialog(self, self.workspace.on_network).open()

    def choose_indicator(self) -> None:
        from gui.dialogs.importing import import_indicators

        if paths := self._ask_files("Add an indicator", projects=False):
            import_indicators(
                self, paths, lambda new: self.document.change(new, "Add an indicator")
            )

    def _ask_files(self, title: str, projects: bool) -> list[Path]:
        from engine.records.reading import SUFFIXES

        patterns = " ".join(f"*{suffix}" for suffix in (*SUFFIXES, *[SUFFIX] * projects))
        kinds = f"{'Data and projects' if projects else 'Data'} ({patterns});;All files (*)"
        folder = str(preferences().value("folder", ""))
        names, _ = QFileDialog.getOpenFileNames(self, title, folder, kinds)
        if names:
            preferences().setValue("folder", str(Path(names[0]).parent))
        return [Path(name) for name in names]

    def show_section(self, key: str) -> SectionView:
        assert self.workspace
        return self.workspace.show_section(self.workspace.sections[key])

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._painted:
            self._painted = True
            QTimer.singleShot(0, self, self._warm_up)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = _dropped(event.mimeData())
        event.acceptProposedAction()
        # Later, or a dialog would hold up the program that the files were dragged from.
        QTimer.singleShot(0, self, lambda: self.open_paths(paths))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (self.project.may_leave() and self.project.may_drop_exports()):
            event.ignore()
            return
        preferences().setValue("geometry", self.saveGeometry())
        if self.workspace:
            preferences().setValue("splitter", self.workspace.saveState())
        self.follower.follow(False)
        self.project.recovery.close()
        for jobs in self.findChildren(Jobs):
            jobs.close()
        event.accept()

    def _take(self, add: bool, new: Study) -> None:
        if add and self.document.study.loaded:
            self.document.change(new, "Add a file")
        elif self.open_study(new, saved=bool(new.origins)) and new.paths:
            remember_files(list(dict.fromkeys(new.paths)))

    def _choose_sites(self, listing: Listing) -> None:
        from gui.dialogs.sites import SitesDialog

        SitesDialog(self, listing, partial(self._take_sites, [])).open()

    def _take_sites(self, places: list[Path], project: Project) -> None:
        if self.open_study(project, saved=bool(project.paths)) and project.paths:
            remember_files(places or project.paths)

    def _warm_up(self) -> None:
        make_qt_types()
        self.jobs.start("warm-up", load_pages(), self._build_workspace, quiet=True)

    def _build_workspace(self, _: None) -> None:
        from gui.workspace import Workspace

        self.workspace = Workspace(self.fitter, self.jobs)
        self.workspace.report_asked.connect(self.entries["Export report"].trigger)
        self.workspace.sources.add_asked.connect(partial(self.choose_files, add=True))
        self.workspace.sources.indicator_asked.connect(self.choose_indicator)
        self._stack.addWidget(self.workspace)
        self.statusBar().clearMessage()
        self._follow_document()
        self._become_ready()

    def _follow_document(self) -> None:
        document, record = self.document, self.document.study.loaded
        name = document.path.stem if document.path else document.project.title
        title = f"{name.replace('[*]', '[*][*]')}[*] – Multirate" if name else "[*]Multirate"
        self.setWindowTitle(title)
        self.setWindowModified(document.modified)
        self._stack.setCurrentIndex(1 if record and self.workspace else 0)


def _dropped(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
