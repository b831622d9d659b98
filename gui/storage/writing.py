"""The one way in which a file is written: whole or not at all, and never over a source."""

import os
import shutil
import sys
import time
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from engine.errors import MultirateError

_DRAFT = ".multirate-{}.part"
_SETTLED = 60  # seconds after which no writer is still about to lock or rename its draft


def check_target(path: Path, protected: Iterable[Path] = ()) -> None:
    if path.exists():
        if any(other.exists() and path.samefile(other) for other in protected):
            raise MultirateError(f"{path.name} is a source of this analysis. Choose another name.")
        if not path.is_file():
            raise MultirateError(f"{path} is not an ordinary file. Choose another name.")
        if not os.access(path, os.W_OK):
            raise MultirateError(f"{path.name} is read-only. Choose another name.")
    elif not path.parent.is_dir():
        raise MultirateError(f"There is no folder {path.parent} to write {path.name} in.")


def write_whole(path: Path, content: bytes, protected: Iterable[Path] = ()) -> None:
    """A crash or a full disk leaves the earlier file as it was."""
    check_target(path, protected)
    target = path.resolve()
    _clear_drafts(target.parent)
    draft = target.with_name(_DRAFT.format(uuid.uuid4().hex))
    try:
        with draft.open("xb") as file:
            with suppress(OSError):
                _lock(file)
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
            if sys.platform == "win32":  # which renames no open file
                file.close()
            draft.replace(target)
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise MultirateError(f"{path.name} could not be written: {reason}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _clear_drafts(folder: Path) -> None:
    """Remove what killed writers left. A live one holds a lock from before its first byte."""
    for draft in folder.glob(_DRAFT.format("[0-9a-f]" * 32)):
        with suppress(OSError):
            status = draft.stat()
            old = time.time() - status.st_mtime > _SETTLED
            if draft.is_file() and (old or (status.st_size and sys.platform != "win32")):
                with draft.open("r+b") as file:
                    _lock(file)
                draft.unlink()


def _lock(file: BinaryIO) -> None:
    """Raises if another holds it. Windows needs none: it removes no file that is open."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
