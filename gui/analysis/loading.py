"""From files to a study, with no dialog: for the command line, the examples and live files."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from engine.records.combining import combine
from engine.records.options import ReadOptions
from engine.records.reading import read_series, read_work
from engine.work import Work, portion
from gui.analysis.study import Origin, Study


def origin_of(path: Path, options: ReadOptions) -> Origin:
    with path.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    return Origin(str(path.resolve()), checksum, asdict(options))


def load_files(files: Sequence[tuple[Path, ReadOptions]], *, growing: bool = False) -> Work[Study]:
    """The files are parts of one series. Of `growing` files, no other series is read."""
    records, origins, others = [], [], []
    for index, (path, options) in enumerate(files):
        share = index / len(files), (index + 1) / len(files)
        if growing:
            chosen = yield from portion(read_series(path, options, growing=True), *share)
        else:
            chosen, *rest = yield from portion(read_work(path, options), *share)
            others += rest
        records.append(chosen)
        origins.append(origin_of(path, options))
    return Study(combine(records), origins=tuple(origins), others=tuple(others))
