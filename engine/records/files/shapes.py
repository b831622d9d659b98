"""Cells grouped by shape: their text with every digit written as 9.

A column of a million dates or numbers has a handful of shapes. Each is understood once, in plain
Python, and what was learnt is applied to all of its cells by numpy.
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from engine.arrays import Ints

Cells: TypeAlias = Any  # a pyarrow array of large strings with no nulls
Part = TypeVar("Part")

BATCH = 1 << 17
_NINES = bytes.maketrans(b"012345678", b"9" * 9)


def cells_of(texts: list[str]) -> Cells:
    return pa.array(texts, pa.large_string())


def shape_of(text: str) -> str:
    return text.translate(_NINES)


def batches(cells: Cells) -> Iterator[Cells]:
    return (cells.slice(start, BATCH) for start in range(0, max(len(cells), 1), BATCH))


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
