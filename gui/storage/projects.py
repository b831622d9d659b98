"""A project file: a ZIP archive of project.json and NumPy arrays. Nothing in it is executed."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from engine.errors import MultirateError
from engine.records.record import Record
from gui.analysis.catalogue import check_settings, settings_types
from gui.analysis.study import Origin, Study, Truth
from gui.storage.writing import write_whole

FORMAT = "multirate project"
VERSION = 1
MOST_BYTES = 8 * 2**30  # unpacked; ten million values take 0.5 GB
_INDEX = "project.json"


@dataclass(frozen=True)
class _Contents:
    record: Record
    origins: tuple[Origin, ...]
    settings: dict[str, Any]
    truth: Truth | None
    others: tuple[Record, ...]


def save_project(study: Study, path: Path) -> None:
    """Defaults are saved too, so that a later change of them leaves the results alone."""
    settings: dict[str, Any] = {n: study.settings(kind) for n, kind in settings_types().items()}
    contents = _Contents(study.whole, study.origins, settings, study.truth, study.others)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        names: dict[int, str] = {}

        def store(value: Any) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            if id(value) not in names:
                names[id(value)] = f"arrays/{len(names)}.npy"
                with archive.open(names[id(value)], "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, value, allow_pickle=False)
            return names[id(value)]

        plain = msgspec.to_builtins(contents, enc_hook=store)
        archive.writestr(_INDEX, json.dumps({"format": FORMAT, "version": VERSION} | plain))
    write_whole(path, packed.getvalue(), study.paths)


def open_project(path: Path) -> Study:
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                return _read(archive, path.name)
        except _RefusedError:
            raise
        except _DAMAGE as error:
            reason = str(error.args[0] if error.args else "it ends early").rstrip(".")
            raise MultirateError(
                f"{path.name} is damaged or is not a Multirate project ({reason})."
            ) from error


class _RefusedError(MultirateError):
    """The file may be sound, but this version cannot open it."""


_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    msgspec.MsgspecError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)


def _read(archive: zipfile.ZipFile, name: str) -> Study:
    if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
        raise _RefusedError(f"{name} unpacks to more than the limit of {MOST_BYTES >> 30} GB.")
    index = json.loads(archive.read(_INDEX))
    if index["format"] != FORMAT:
        raise ValueError("it has another format")
    if index["version"] > VERSION:
        raise _RefusedError(
            f"{name} was saved by a newer Multirate, in format {index['version']}; "
            f"this one reads up to format {VERSION}. Update Multirate to open it."
        )
    arrays: dict[str, Any] = {}

    def fetch(_: type, member: str) -> Any:
        if member not in arrays:
            array = np.load(io.BytesIO(archive.read(member)), allow_pickle=False)
            if array.ndim != 1 or array.dtype not in (np.int64, np.float64):
                raise ValueError(f"{member} is not a list of numbers")
            arrays[member] = array
        return arrays[member]

    contents = msgspec.convert(index, _Contents, dec_hook=fetch)
    for record in (contents.record, *contents.others):
        _check(record)
    kinds = settings_types()
    settings: list[Any] = [
        msgspec.convert(plain, kinds[n]) for n, plain in contents.settings.items()
    ]
    study = Study(contents.record, {}, contents.origins, contents.truth, others=contents.others)
    study = study.with_settings(*settings)
    # With no record: a duration that a later change of grid made void is the page's to report.
    check_settings(Study(chosen=study.chosen))
    return study


def _check(record: Record) -> None:
    """Compiled loops trust these, so a file must not be able to break them."""
    from engine.records.grid import MAX_STEPS

    if not (record.sources and 0 < record.grid.step < np.inf):
        raise ValueError("it has no data")
    for source in record.sources:
        times, widths = source.times, source.widths
        if not (
            len(times) == len(widths) == len(source.values) > 0
            and times.dtype == widths.dtype == np.int64
            and np.isfinite(source.values).all()
            and (np.diff(times) > 0).all()
            and ((widths >= 1) & (widths <= times + 1)).all()
            and times[-1] < MAX_STEPS
            and (source.censored is None or source.censored.shape == times.shape)
            and (source.kind != "filter" or (widths == len(source.filter)).all())
        ):
            raise ValueError(f"the values of “{source.name}” do not fit together")
