"""Puts Multirate in the application menu of a Linux desktop."""

import os
import re
import sys
from importlib.resources import files
from pathlib import Path

from engine.errors import MultirateError
from gui.storage.writing import write_whole


def install_desktop_entry() -> Path:
    if sys.platform != "linux":
        raise MultirateError("Desktop entries are for Linux. Make a shortcut to multirate instead.")
    resources = files("resources")
    # The specification escapes twice: once for the argument and once for the file.
    program = re.sub(r'(["`$\\])', r"\\\1", str(Path(sys.executable).with_name("multirate")))
    program = program.replace("\\", "\\\\").replace("%", "%%")
    entry = (resources / "multirate.desktop").read_text(encoding="utf-8")
    entry = entry.replace("Exec=multirate", f'Exec="{program}"')
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    for name, content in (
        (
            "icons/hicolor/scalable/apps/multirate.svg",
            (resources / "icons/multirate.svg").read_bytes(),
        ),
        ("applications/multirate.desktop", entry.encode()),
    ):
        (data / name).parent.mkdir(parents=True, exist_ok=True)
        write_whole(data / name, content)
    return data / name
