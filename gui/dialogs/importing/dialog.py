"""Shows how files were read, asks what they leave open, and opens them."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QHBoxLayout,
    QPushButton,
    QTabBar,
    QVBoxLayout,
)

from engine.records.errors import AmbiguousFileError
from gui.analysis.sites import Listing, sites_in
from gui.analysis.study import Study
from gui.dialogs.importing.casting import Casting, CastingView
from gui.dialogs.importing.choices import CHOICES, Choices, in_dialog_words
from gui.dialogs.importing.preview import Part, Preview, preview_work
from gui.dialogs.importing.taking import study_from
from gui.dialogs.importing.text import FileText
from gui.plots.view import PlotView
from gui.shell import Shell
from gui.widgets.labels import button_text, framed, push_button, scrolled, text_label
from gui.widgets.table import TableView

_CHANNEL = "import"
# A change of these makes another list of series, in which the old number means nothing.
_RELISTING = ("sheet", "separator", "header_line", "time_column")


Take = Callable[[Study], object]
AsSites = Callable[[Listing], object]


def import_files(
    window: Shell, paths: list[Path], take: Take, add: bool = False, as_sites: AsSites | None = None
) -> None:
    """`take` gets a new study, or the open one with the files added."""
    adding = add and window.document.study.loaded is not None
    _import(window, _parts(paths), Casting(adding=adding), take, as_sites)


def import_indicators(window: Shell, paths: list[Path], take: Take) -> None:
    """`take` gets the open study with the files' series as indicators."""
    _import(window, _parts(paths), Casting(asks=False), take, None)


def import_text(window: Shell, text: str, take: Take, as_sites: AsSites) -> None:
    part = Part("Pasted table", data=text.encode(errors="replace"))
    _import(window, [part], Casting(), take, as_sites)


def _parts(paths: list[Path]) -> list[Part]:
    return [Part(path.name, path) for path in dict.fromkeys(paths)]


def _import(
    window: Shell, parts: list[Part], casting: Casting, take: Take, as_sites: AsSites | None
) -> None:
    work = preview_work(parts, window.document.study.loaded, casting)
    window.jobs.start(
        _CHANNEL, work, lambda seen: ImportDialog(window, seen, take, as_sites).open()
    )


class ImportDialog(QDialog):
    """With `as_sites`, files that hold several series can be opened as a network."""

    def __init__(
        self, window: Shell, preview: Preview, take: Take, as_sites: AsSites | None
    ) -> None:
        super().__init__(window)
        add = preview.casting.adding or not preview.casting.asks
        self.setWindowTitle("Add data" if add else "Open data")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._window, self._take, self.preview = window, take, preview
        self._parts = list(preview.parts)  # ahead of the preview while a job runs
        self._casting = preview.casting  # likewise
        self.files = QTabBar(expanding=False)
        self.files.setAccessibleName("Files")
        self.summary, self.notes = text_label(role="lead"), text_label(role="muted")
        self.question, self._banner = text_label(), framed("message")
        self.answers: list[QPushButton] = []
        self.text, self.table, self.plot = FileText(), TableView(), PlotView()
        self.choices, self.casting = Choices(), CastingView()
        self._next = push_button("Next red line", "link", "Red lines are left out, or in question.")
        self._status = text_label(role="muted")
        buttons = QDialogButtonBox()
        buttons.addButton(push_button("Cancel"), buttons.ButtonRole.RejectRole)
        self.open_button = buttons.addButton(
            "Add" if add else "Open", buttons.ButtonRole.AcceptRole
        )
        self._as_sites = as_sites
        self.network_button = push_button(
            "Open as a &network…", tip="Take each series as a site, and plan for them together."
        )
        self.network_button.clicked.connect(self._open_sites)
        buttons.addButton(self.network_button, buttons.ButtonRole.ActionRole)
        self._lay_out(buttons)
        for part in self._parts:
            self.files.addTab(button_text(part.name))
        self.open_button.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.files.currentChanged.connect(self._show_part)
        self.choices.changed.connect(self._change)
        self.casting.changed.connect(self._read)
        self._next.clicked.connect(self.text.show_next_left_out)
        self.finished.connect(lambda: window.jobs.cancel(_CHANNEL))
        window.jobs.changed.connect(self._show_progress)
        room = self.screen().availableSize()
        self.resize(min(1160, room.width() - 40), min(660, room.height() - 60))
        self._arrive(preview)
        due = (
            self.casting.target if self.casting.isVisibleTo(self) and not add else self.open_button
        )
        (self.answers[0] if self.answers else due).setFocus()

    def _lay_out(self, buttons: QDialogButtonBox) -> None:
        self._answers = QHBoxLayout(self._banner)
        self._answers.addWidget(self.question, 1)
        heading = QHBoxLayout()
        heading.addWidget(text_label("In the file", "heading"), 1)
        heading.addWidget(self._next)
        self.notes.setAlignment(Qt.AlignmentFlag.AlignTop)
        side = QVBoxLayout(inside := framed(""))
        side.setContentsMargins(0, 0, 4, 0)
        side.addWidget(self.choices)
        side.addSpacing(4)
        side.addWidget(self.notes, 1)
        (column := scrolled(inside)).setFixedWidth(320)
        grid = QGridLayout()
        grid.setHorizontalSpacing(14)
        grid.addLayout(heading, 0, 0)
        grid.addWidget(text_label("As read", "heading"), 0, 1)
        grid.addWidget(text_label("How it is read", "heading"), 0, 2)
        grid.addWidget(self.text, 1, 0)
        grid.addWidget(self.table, 1, 1)
        grid.addWidget(self.plot, 2, 0, 1, 2)
        grid.addWidget(column, 1, 2, 2, 1)
        grid.setRowMinimumHeight(0, 26)
        for place, stretch in enumerate((4, 3)):
            grid.setColumnStretch(place, stretch)
            grid.setRowStretch(place + 1, stretch - place)
        foot = QHBoxLayout()
        foot.addWidget(self._status, 1)
        foot.addWidget(buttons)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(16, 12, 16, 12)
        for widget in (self.summary, self._banner, self.casting, self.files):
            layout.addWidget(widget)
        layout.addLayout(grid, 1)
        layout.addLayout(foot)

    def accept(self) -> None:
        if self.preview.record and not self._window.jobs.running(_CHANNEL):
            self._window.load(study_from(self.preview, self._window.document.study), self._take)
            super().accept()

    def _open_sites(self) -> None:
        if self._as_sites and not self._window.jobs.running(_CHANNEL):
            parts = self.preview.parts
            self.reject()
            self._as_sites(sites_in([(p.path, p.contents) for p in parts if p.contents]))

    def _change(self, name: str, value: list[Any], everywhere: bool = False) -> None:
        """An answer goes `everywhere` that the same question was asked."""
        for index, part in enumerate(self._parts):
            asked = isinstance(part.problem, AmbiguousFileError) and part.problem.option == name
            if index == self.files.currentIndex() or (everywhere and asked):
                changes: dict[str, Any] = {"series": ""} if name in _RELISTING else {}
                changes[name] = value[0]
                self._parts[index] = part.with_options(replace(part.options, **changes))
        self._read(self._casting)

    def _read(self, casting: Casting) -> None:
        self._casting = casting
        self.open_button.setEnabled(False)
        work = preview_work(tuple(self._parts), self._window.document.study.loaded, casting)
        self._window.jobs.start(_CHANNEL, work, self._arrive, failed=self._fail)

    def _arrive(self, preview: Preview) -> None:
        self.preview, self._parts = preview, list(preview.parts)
        self._casting = preview.casting
        self.casting.show_casting(preview.casting)
        troubled = [index for index, part in enumerate(preview.parts) if part.problem]
        if troubled and self.files.currentIndex() not in troubled:
            self.files.setCurrentIndex(troubled[0])
        self.summary.setText(preview.summary)
        self.summary.setVisible(bool(preview.summary))
        self.plot.show_figure(preview.figure)
        self.open_button.setEnabled(preview.record is not None)
        series = [len(part.contents.series) if part.contents else 0 for part in preview.parts]
        self.network_button.setVisible(bool(self._as_sites) and all(series) and sum(series) > 1)
        self._show_part()

    def _show_part(self) -> None:
        preview = self.preview
        part = preview.parts[self.files.currentIndex()]
        problem = (
            part.problem
            or preview.problem
            or next((other.problem for other in preview.parts if other.problem), None)
        )
        if isinstance(problem, AmbiguousFileError) and problem is part.problem:
            self._ask(problem.question, problem.option, problem.choices)
        else:
            self._ask(in_dialog_words(str(problem or "")))
        self.text.show_lines(part.lines)
        self._next.setVisible(self.text.has_left_out)
        self.table.show_table(part.table)
        self.choices.show_part(part, preview.kinds(part))
        notes = part.reading.record.notes if part.reading else ()
        if preview.record:
            own = {note for p in preview.parts if p.reading for note in p.reading.record.notes}
            notes += tuple(note for note in preview.record.notes if not note.endswith((*own,)))
        self.notes.setText("\n\n".join(map(in_dialog_words, notes)))

    def _ask(self, text: str, option: str = "", choices: tuple[str, ...] = ()) -> None:
        self.question.setText(text)
        self._banner.setVisible(bool(text))
        while self.answers:
            (button := self.answers.pop()).hide()
            button.deleteLater()
        for choice in choices:
            self.answers.append(button := push_button(CHOICES[option][choice]))
            button.clicked.connect(lambda *_, c=choice: self._change(option, [c], everywhere=True))
            self._answers.addWidget(button)

    def _fail(self, reason: str) -> None:
        self.preview = replace(self.preview, record=None)
        self._ask(in_dialog_words(reason))

    def _show_progress(self) -> None:
        jobs = self._window.jobs
        progress = jobs.progress if jobs.running(_CHANNEL) else None
        self._status.setText(f"Reading… {progress.fraction:.0%}" if progress else "")
