"""The window once a record is open: the sites and sources on the left, and the pages."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QSplitter, QStackedLayout, QVBoxLayout, QWidget

from gui.analysis.section import Section, pages
from gui.fitter import Fitter
from gui.jobs import Jobs
from gui.pages import network
from gui.sources import SourcesPanel
from gui.storage.preferences import preferences
from gui.widgets.labels import framed, push_button, set_tabs, tab_bar
from gui.widgets.network import NetworkView
from gui.widgets.section import SectionView
from gui.widgets.sites import SiteList


class Workspace(QSplitter):
    """A section's widgets are made when it is first shown."""

    report_asked = Signal()

    def __init__(self, fitter: Fitter, jobs: Jobs) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self._fitter, self._jobs = fitter, jobs
        self._views: dict[str, SectionView] = {}
        self._last: dict[str, Section] = {}
        self._site_page = 0  # the page on which a site is shown when it is clicked
        self.sites = SiteList(fitter.document)
        self.sources = SourcesPanel(fitter.document, jobs)
        self.tabs = tab_bar("Pages", "pages")
        self.tabs.setUsesScrollButtons(False)
        self._parts = tab_bar("Sections of this page", "sections")
        report = push_button("Export report…", "link", "Save an HTML, PDF or JSON report (Ctrl+E).")
        report.clicked.connect(self.report_asked)

        header = framed("pages")
        row = QHBoxLayout(header)
        row.setContentsMargins(6, 0, 8, 0)
        row.addWidget(self.tabs)
        row.addStretch()
        row.addWidget(report)
        self._paper = paper = framed("paper")
        column = QVBoxLayout(paper)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(header)
        self._stack = QStackedLayout()
        column.addLayout(self._stack, 1)
        side = QVBoxLayout(left := QWidget(minimumWidth=self.sources.minimumWidth()))
        side.setContentsMargins(0, 0, 0, 0)
        side.setSpacing(0)
        side.addWidget(self.sites, 1)
        side.addWidget(self.sources, 2)
        self.addWidget(left)
        self.addWidget(paper)
        self.setStretchFactor(1, 1)
        self.setSizes([250, 1030])
        if state := preferences().value("splitter"):
            self.restoreState(state)
        self.tabs.currentChanged.connect(self.show_page)
        self._parts.currentChanged.connect(self._show_part)
        self.sites.chosen.connect(self.show_site)
        fitter.document.opened.connect(self._follow_project)
        self.show_page(0)
        # Or the first field would take the focus, and with it Paste and stray keys.
        fitter.document.opened.connect(self.tabs.setFocus)

    @property
    def current(self) -> SectionView:
        view = self._stack.currentWidget()
        assert isinstance(view, SectionView)
        return view

    @property
    def on_network(self) -> bool:
        return isinstance(self._stack.currentWidget(), NetworkView)

    @property
    def pages(self) -> dict[str, tuple[Section, ...]]:
        several = self._fitter.document.project.is_network
        return pages() | ({"network": (network.SECTION,)} if several else {})

    @property
    def sections(self) -> dict[str, Section]:
        return {section.key: section for page in self.pages.values() for section in page}

    def show_page(self, index: int) -> None:
        name, sections = list(self.pages.items())[index % len(self.pages)]
        self.show_section(self._last.get(name, sections[0]))

    def show_site(self, index: int) -> None:
        self._fitter.document.select(index)
        if self.on_network:
            self.show_page(self._site_page)

    def show_section(self, section: Section) -> SectionView:
        name = next(name for name, sections in self.pages.items() if section in sections)
        siblings, place = self.pages[name], list(self.pages).index(name)
        self._last[name] = section
        if section.key not in self._views:
            self._views[section.key] = view = self._view_of(section)
            self._stack.addWidget(view)
        view = self._views[section.key]
        focused = self._parts.hasFocus()
        set_tabs(self.tabs, [page.capitalize() for page in self.pages], place)
        set_tabs(self._parts, [sibling.title for sibling in siblings], siblings.index(section))
        view.column.insertWidget(0, self._parts)
        self._parts.setVisible(len(siblings) > 1)
        self._stack.setCurrentWidget(view)
        self.sources.setHidden(self.on_network)
        self._site_page = self._site_page if self.on_network else place
        self.setTabOrder(self.tabs, self._parts)
        self.setTabOrder(self._parts, view.view.tabs)
        if focused:
            self._parts.setFocus()
        return view

    def _view_of(self, section: Section) -> SectionView:
        if section is not network.SECTION:
            return SectionView(section, self._fitter, self._jobs, self._paper)
        view = NetworkView(self._fitter, self._jobs, self._paper)
        view.site_chosen.connect(self.show_site)
        return view

    def _follow_project(self) -> None:
        self.show_page(-1 if self._fitter.document.project.is_network else self._site_page)

    def _show_part(self, index: int) -> None:
        self.show_section(list(self.pages.values())[self.tabs.currentIndex()][index])
