"""From files to a study, with no dialog: for the command line, the examples and live files."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from engine.records.combining import combine
from engine.records.options import ReadOptions
from engine.records.reading import read_series
from engine.work import Work, portion
from gui.analysis.study import Origin, Study


def origin_of(path: Path, options: ReadOptions) -> Origin:
    with path.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    return Origin(str(path.resolve()), checksum, asdict(options))


def load_files(files: Sequence[tuple[Path, ReadOptions]], *, growing: bool = False) -> Work[Study]:
    """The files are parts of one series."""
    records, origins = [], []
    for index, (path, options) in enumerate(files):
        reading = read_series(path, options, growing=growing)
        records.append((yield from portion(reading, index / len(files), (index + 1) / len(files))))
        origins.append(origin_of(path, options))
    return Study(combine(records), origins=tuple(origins))
