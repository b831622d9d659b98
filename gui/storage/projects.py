"""A project file: a ZIP archive of project.json and NumPy arrays. Nothing in it is executed."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from engine.errors import MultirateError
from engine.records.options import ReadOptions
from engine.records.record import Record
from gui.analysis.catalogue import check_settings, settings_types
from gui.analysis.others import only_in_use
from gui.analysis.project import Project, Unread
from gui.analysis.study import Origin, Study, Truth
from gui.storage.migration import migrated_index, migrated_study
from gui.storage.writing import write_whole

FORMAT = "multirate project"
VERSION = 2
MOST_BYTES = 8 * 2**30  # unpacked; ten million values take 0.5 GB
_INDEX = "project.json"


@dataclass(frozen=True)
class _Site:
    """Numbers are places in the contents' lists, since sites share records and settings."""

    record: int
    others: tuple[int, ...]
    origins: tuple[Origin, ...]
    settings: int
    truth: Truth | None


@dataclass(frozen=True)
class _Contents:
    records: tuple[Record, ...]
    settings: tuple[dict[str, Any], ...]
    sites: tuple[_Site, ...]
    current: int = 0
    name: str = ""
    unread: tuple[Unread, ...] = ()


def save_project(work: Study | Project, path: Path, *, private: bool = False) -> None:
    """People share projects, so only a `private` copy holds series that are not in use."""
    project = Project.of(work)
    contents = _contents(project, private)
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
    write_whole(path, packed.getvalue(), project.paths)


def _contents(project: Project, private: bool) -> _Contents:
    """Defaults are saved too, so that a later change of them leaves the results alone."""
    records = {r: i for i, r in enumerate(dict.fromkeys(site.whole for site in project.sites))}
    neighbours = set(project.names) if project.is_network else set()
    kinds, settings, sites = settings_types(), dict[tuple[object, ...], int](), []
    for site in project.sites:
        used = site if private else only_in_use(site)
        others = (o for o in site.others if o in used.others or o.name in neighbours)
        places = tuple(records.setdefault(other, len(records)) for other in others)
        chosen = settings.setdefault(tuple(map(site.settings, kinds.values())), len(settings))
        sites.append(_Site(records[site.whole], places, used.origins, chosen, site.truth))
    plain = tuple(dict(zip(kinds, each, strict=True)) for each in settings)
    return _Contents(
        tuple(records), plain, tuple(sites), project.current, project.name, project.unread
    )


def open_project(path: Path) -> Project:
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                return _read(archive, path.name)
        except _RefusedError:
            raise
        except _DAMAGE as error:
            reason = f" {error}" if isinstance(error, MultirateError) else ""
            raise MultirateError(
                f"{path.name} is damaged or is not a Multirate project.{reason}"
            ) from error


class _RefusedError(MultirateError):
    """The file may be sound, but this version cannot open it."""


_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    msgspec.MsgspecError,
    ArithmeticError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)


def _read(archive: zipfile.ZipFile, name: str) -> Project:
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

    contents = msgspec.convert(migrated_index(index), _Contents, dec_hook=fetch)
    records, chosen = contents.records, [_chosen(each) for each in contents.settings]
    for record in records:
        _check(record)
    sites = []
    for site in contents.sites:
        for origin in site.origins:
            msgspec.convert(origin.choices, ReadOptions)
        others = tuple(records[place] for place in site.others)
        study = Study(records[site.record], chosen[site.settings], site.origins, site.truth)
        sites.append(migrated_study(replace(study, others=others), index["version"]))
    if not 0 <= contents.current < len(sites):
        raise ValueError("it has no such site")
    return Project(tuple(sites), contents.current, contents.name, contents.unread)


def _chosen(settings: dict[str, Any]) -> dict[type, object]:
    kinds = settings_types()
    chosen: dict[type, object] = {
        kinds[name]: msgspec.convert(plain, kinds[name]) for name, plain in settings.items()
    }
    # With no record: a duration that a later change of grid made void is the page's to report.
    check_settings(Study(chosen=chosen))
    return chosen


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
            raise MultirateError(f"The values of “{source.name}” do not fit together.")
