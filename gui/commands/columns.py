"""The columns of the data files that options name by a few words."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from engine.errors import MultirateError
from engine.records.reading import Contents
from engine.records.record import Record
from engine.work import Work
from gui.analysis.rereading import column_of
from gui.analysis.study import Study


class Columns:
    """Each is read once, however many sites use it."""

    def __init__(self, files: Mapping[Path, Contents]) -> None:
        self._files = {str(path.resolve()): contents for path, contents in files.items()}
        self._read: dict[tuple[str, ...], Record | None] = {}

    def read(self, study: Study, text: str) -> Work[Record | None]:
        """A column beside the study's own, joined over its files."""
        parts = [o for o in study.origins if not o.beside and o.path in self._files]
        if not parts:
            return None
        contents = self._files[parts[0].path]
        own = contents.names.index(parts[0].series)
        index = find_beside(contents, own, text)
        if index is None or index == own:
            return None
        key = (name := contents.names[index], *(origin.path for origin in parts))
        if key not in self._read:
            self._read[key] = yield from column_of([self._files[o.path] for o in parts], name)
        return self._read[key]


def find_beside(contents: Contents, index: int, text: str) -> int | None:
    """In a long table every site has a column with those words, and the series' own is meant."""
    if text in (names := contents.names):
        return names.index(text)
    with suppress(MultirateError):
        return contents.find(text)
    words = text.strip().casefold()
    found = [place for place in _same_site(contents, index) if words in names[place].casefold()]
    return found[0] if len(found) == 1 else None


def is_named(contents: Contents, index: int, texts: Sequence[str]) -> bool:
    return any(find_beside(contents, index, text) == index for text in texts)


def unnamed_beside(contents: Contents, index: int, texts: Sequence[str]) -> int | None:
    """The likeliest series of the same site that none of the texts names."""
    rest = (place for place in _same_site(contents, index) if not is_named(contents, place, texts))
    return next((place for place in rest if contents.series[place].has_values()), None)


def _same_site(contents: Contents, index: int) -> list[int]:
    own = contents.series[index]
    return [
        place
        for place, series in enumerate(contents.series)
        if series.table is own.table and series.rows[0] == own.rows[0]
    ]
