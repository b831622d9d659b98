"""An entry of the menu bar."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from pathlib import Path

    from engine.records.record import Record
    from gui.analysis.study import Study, Truth
    from gui.live import Follower
    from gui.project import ProjectFile
    from gui.shell import Shell
    from gui.workspace import Workspace


class Host(Protocol):
    """What the menus may ask of the window."""

    follower: Follower
    project: ProjectFile
    workspace: Workspace | None

    @property
    def shell(self) -> Shell: ...
    def choose_files(self, add: bool = False) -> None: ...
    def choose_folder(self) -> None: ...
    def export_report(self) -> None: ...
    def open_paths(self, paths: list[Path]) -> None: ...
    def open_text(self, text: str) -> None: ...
    def open_example(self, key: str) -> None: ...
    def open_study(self, study: Study) -> bool: ...
    def open_record(self, record: Record, *, truth: Truth | None = None) -> None: ...
    def show_section(self, key: str) -> object: ...


@dataclass(frozen=True)
class Entry:
    """Entries sort by `place`, and a line separates those whose places differ in their tens."""

    menu: str
    text: str
    run: Callable[[Host], object]
    _: KW_ONLY
    shortcut: str = ""
    tip: str = ""
    needs_record: bool = False
    needs_network: bool = False  # with one series it is not shown
    at_once: bool = False  # it need not wait for the engine to be loaded
    place: int = 0
    checked: Callable[[Host], bool] | None = None
