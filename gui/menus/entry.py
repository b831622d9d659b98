"""An entry of the menu bar."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gui.window import Window


@dataclass(frozen=True)
class Entry:
    """Entries sort by `place`, and a line separates those whose places differ in their tens."""

    menu: str
    text: str
    run: Callable[[Window], object]
    _: KW_ONLY
    shortcut: str = ""
    tip: str = ""
    needs_record: bool = False
    at_once: bool = False  # it need not wait for the engine to be loaded
    place: int = 0
    checked: Callable[[Window], bool] | None = None
