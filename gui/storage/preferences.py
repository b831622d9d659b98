"""What is remembered between runs: layout, theme and recent files."""

import os
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from PySide6.QtCore import QSettings, QStandardPaths

_RECENT = 8


def home() -> Path:
    data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(os.environ.get("MULTIRATE_HOME") or Path(data) / "multirate")


def preferences() -> QSettings:
    return QSettings(str(home() / "preferences.ini"), QSettings.Format.IniFormat)


def recent_files() -> list[list[Path]]:
    """Newest first. Files that were opened together stay together."""
    stored = preferences().value("recent", [], list)
    assert isinstance(stored, list)
    return [[_path(name) for name in str(entry).split("\n")] for entry in stored]


def remember_files(paths: list[Path]) -> None:
    newest = [path.resolve() for path in paths]
    entries = [newest, *(entry for entry in recent_files() if entry != newest)][:_RECENT]
    preferences().setValue("recent", ["\n".join(map(_text, entry)) for entry in entries])


def _text(path: Path) -> str:
    """Qt drops a name's bytes that are not UTF-8. No full path starts with the mark used here."""
    return str(path) if str(path).isprintable() else "%" + quote(os.fsencode(path))


def _path(text: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(text[1:])) if text.startswith("%") else text)
