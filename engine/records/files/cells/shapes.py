"""Cells grouped by shape: their text with every digit written as 9.

A column of a million dates or numbers has a handful of shapes. Each is understood once, in plain
Python, and what was learnt is applied to all of its cells by numpy.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from engine.arrays import Bools, Ints

type Cells = Any  # a pyarrow array of large strings with no nulls

BATCH = 1 << 17
_NINES = bytes.maketrans(b"012345678", b"9" * 9)


def cells_of(texts: list[str]) -> Cells:
    return pa.array(texts, pa.large_string())


def shape_of(text: str) -> str:
    return text.translate(_NINES)


def batches(cells: Cells) -> Iterator[Cells]:
    return (cells.slice(start, BATCH) for start in range(0, max(len(cells), 1), BATCH))


def joined(*columns: Cells) -> Cells:
    """The cells of each row with spaces between. A text stands for a column of itself."""
    large = [pa.scalar(c, pa.large_string()) if isinstance(c, str) else c for c in (*columns, " ")]
    return pc.ascii_rtrim_whitespace(pc.binary_join_element_wise(*large))


def is_filled(cells: Cells) -> Bools:
    return np.asarray(pc.binary_length(cells).to_numpy() > 0)


def carried_down(cells: Cells) -> Cells:
    """With each empty cell filled from above, for labels that are written only once."""
    return cells.take(np.maximum.accumulate(np.arange(len(cells)) * is_filled(cells)))


def meanings_of(cells: Cells, meaning: Callable[[str], int], rest: int = 0) -> Ints:
    """For each cell, the meaning of its text. Past 5,000 different texts it is `rest`."""
    coded = cells.dictionary_encode()
    known = [*map(meaning, coded.dictionary.slice(0, 5000).to_pylist()), rest]
    return np.asarray(np.take(known, coded.indices.to_numpy(), mode="clip"), np.int64)


class Shapes:
    def __init__(self, cells: Cells) -> None:
        _, offsets, data = cells.buffers()
        edges = np.frombuffer(offsets, np.int64)[cells.offset : cells.offset + len(cells) + 1]
        text = data[edges[0] : edges[-1]].to_pybytes() if data else b""
        self._bytes, self._edges = np.frombuffer(text, np.uint8), edges - edges[0]
        blurred = pa.LargeStringArray.from_buffers(
            len(cells), pa.py_buffer(self._edges), pa.py_buffer(text.translate(_NINES))
        ).dictionary_encode()
        self.names: list[str] = blurred.dictionary.to_pylist()
        self.codes: Ints = blurred.indices.to_numpy()

    def spread(self, meaning: Callable[[str], object], dtype: type) -> NDArray[Any]:
        """For each cell, the meaning of its shape."""
        return np.array([meaning(name) for name in self.names], dtype)[self.codes]

    def groups(self) -> Iterator[tuple[str, Ints]]:
        """Each shape and its rows."""
        order = np.argsort(self.codes, kind="stable")
        ends = np.cumsum(np.bincount(self.codes))
        return zip(self.names, np.split(order, ends[:-1]), strict=False)

    def digits(self, rows: Ints, start: int, end: int) -> Ints:
        """The whole number that these rows hold between two byte offsets."""
        at = self._edges[rows] + start
        number = np.zeros(len(rows), np.int64)
        for offset in range(end - start):
            number *= 10
            number += self._bytes[offset:][at] - 48
        return number
