"""The one way in which a file is written: whole or not at all, and never over a source."""

import os
import shutil
import uuid
from collections.abc import Iterable
from pathlib import Path

from engine.errors import MultirateError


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
    draft = target.with_name(f".multirate-{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise MultirateError(f"{path.name} could not be written: {reason}.") from error
    finally:
        draft.unlink(missing_ok=True)
