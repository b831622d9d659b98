"""Cutting a record into windows, so that the likelihood costs no more than linear time.

A short record is one window, and its likelihood is exact. In a long one each block of rows is
conditioned on the rows just before it (Vecchia's approximation). The process is stationary, so
windows with the same pattern of steps share one covariance matrix, however many there are.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from engine.arrays import Bools, Floats, Ints
from engine.inference.likelihood.whitening import Index
from engine.inference.model.rows import OUTAGE, Rows

EXACT_ROWS = 300  # any record up to this length is one window
EXACT_REGULAR_ROWS = 600  # and up to this length, if all but a few rows are evenly spaced
SMALL_BLOCK = 32  # rows counted, and rows given, in a window over uneven rows
LARGE_BLOCKS = (64, 250)  # the same over evenly spaced rows: over a season, within these limits
MOST_WINDOWS = 2000  # of different patterns: caps the work of one evaluation
_LONG_GAP = 2000  # steps without a value, across which a window would learn little


@dataclass(frozen=True)
class Window:
    members: Ints  # (replicates, size) rows of the record
    given: int
    lead: int
    index: Index  # (size, size) entries of the layout's table

    @property
    def counted(self) -> int:
        return self.members[:, self.given :].size

    @property
    def cost(self) -> float:
        return _cost(self.members.shape, self.lead)


@dataclass(frozen=True)
class Layout:
    """`entries @ autocovariance` is the table of every distinct covariance between two rows."""

    windows: tuple[Window, ...]
    entries: sparse.csr_array
    exact: bool

    @property
    def lags(self) -> int:
        return int(self.entries.shape[1])

    @property
    def counted(self) -> int:
        return sum(window.counted for window in self.windows)

    @property
    def cost(self) -> float:
        """Roughly the multiplications in one evaluation."""
        table = 4 * int(self.entries.nnz) + 100 * self.lags
        return table + sum(window.cost for window in self.windows)

    def within(self, cost: float, rows: int = 0) -> Layout:
        """The windows that tell most for their cost, and more if they count fewer `rows`."""
        spent = np.cumsum([0] + [window.cost for window in self.windows[:-1]])
        counted = np.cumsum([0] + [window.counted for window in self.windows[:-1]])
        count = max(np.searchsorted(spent, cost), np.searchsorted(counted, rows))
        return replace(self, windows=self.windows[:count])

    def sampled(self, most: int, wanted: Bools) -> tuple[Ints, Layout]:
        """About `most` rows, spread over the record, and a layout that numbers only those.

        Windows that hold a `wanted` row are among them.
        """
        if len(wanted) <= most:
            return np.arange(len(wanted)), self
        random, share, picked = np.random.default_rng(0), most / self.counted / 2, []
        for window in self.windows:
            places = np.floor(random.random() + share * np.arange(len(window.members) + 1))
            keep = np.diff(places) > 0
            keep |= wanted[window.members].any(axis=1) if wanted.any() else False
            if keep.any():
                picked.append(replace(window, members=window.members[keep]))
        index = np.unique(np.concatenate([window.members.ravel() for window in picked]))
        windows = (replace(w, members=np.searchsorted(index, w.members)) for w in picked)
        return index, replace(self, windows=tuple(windows))


def lay_out(rows: Rows, seasons: tuple[float, ...] = (), unlike: Bools | None = None) -> Layout:
    """Rows of one source share their noise variance, but for those that are `unlike`."""
    kinds = rows.shapes * (int(rows.sources.max()) + 1) + rows.sources
    if unlike is not None:
        kinds[unlike] = -1 - np.flatnonzero(unlike)
    runs = _runs(rows, kinds)
    first, last = runs[np.diff(runs).argmax()].tolist()
    count, regular = len(rows), last - first
    exact = count <= EXACT_ROWS or (count <= EXACT_REGULAR_ROWS and count - regular <= 100)
    if exact := exact and not len(rows.outages(OUTAGE)):
        groups = [(np.r_[first:last, :first, last:count][None], 0)]
    else:
        groups = _ordered(rows, _group(rows, kinds, _blocks(rows, runs, seasons)))
    entries, indices = _index(rows, [members[0] for members, _ in groups])
    windows = tuple(
        Window(members, given, _lead(rows, kinds, members[0]), index)
        for (members, given), index in zip(groups, indices, strict=True)
    )
    return Layout(windows, entries, exact)


def _cost(shape: tuple[int, ...], lead: int) -> float:
    replicates, size = shape
    rest = size - lead
    whitening = size**2 * (2 + min(replicates, size) / 6)
    return 2e4 + whitening + rest * lead**2 / 6 + rest**3 / 6 + 30 * rest**2


def _runs(rows: Rows, kinds: Ints) -> Ints:
    """(runs, 2) bounds of the evenly spaced stretches of one kind of row."""
    gaps = np.diff(rows.ends)
    changed = kinds[1:] != kinds[:-1]
    changed[1:] |= (gaps[1:] != gaps[:-1]) & ~changed[:-1]
    bounds = np.r_[0, np.flatnonzero(changed) + 1, len(rows)]
    return np.column_stack([bounds[:-1], bounds[1:]])


def _lead(rows: Rows, kinds: Ints, members: Ints) -> int:
    gaps, own = np.diff(rows.ends[members]), kinds[members]
    alike = (gaps == gaps[:1]) & (own[1:] == own[0])
    return len(members) if alike.all() else int(alike.argmin()) + 1


def _tile(first: int, last: int, block: int, given: int) -> Iterator[tuple[Ints, int, int]]:
    """Windows that count each of rows first … last - 1 once: their first rows, size and given.

    The first window is given that many rows before `first`, and takes what is left over.
    """
    firsts = np.arange(last - 2 * block, first - given, -block)[::-1]
    firsts = firsts[firsts + block > first]
    yield np.array([first - given]), given + last - first - block * len(firsts), given
    if len(firsts):
        yield firsts, 2 * block, block


def _blocks(rows: Rows, runs: Ints, seasons: tuple[float, ...]) -> list[tuple[Ints, int, int]]:
    """Large windows within the long even runs, and small ones over all else."""
    blocks: list[tuple[Ints, int, int]] = []
    fresh = np.r_[0, rows.outages(_LONG_GAP)]

    def add_uneven(first: int, last: int) -> None:
        bounds = [first, *fresh[(fresh > first) & (fresh < last)].tolist(), last]
        for low, high in pairwise(bounds):
            given = min(SMALL_BLOCK, low - int(fresh[fresh <= low][-1]))
            blocks.extend(_tile(low, high, SMALL_BLOCK, given) if high > low else ())

    done = 0
    for first, last in runs[runs[:, 1] - runs[:, 0] >= 2 * LARGE_BLOCKS[0]].tolist():
        in_rows = [season / (rows.ends[first + 1] - rows.ends[first]) + 40 for season in seasons]
        block = max([LARGE_BLOCKS[0]] + [int(size) for size in in_rows if size <= LARGE_BLOCKS[1]])
        if first == 0:
            blocks.extend(_tile(first, last, block, 0))
            done = last
        elif len(firsts := np.arange(last - 2 * block, first - 1, -block)[::-1]):
            add_uneven(done, int(firsts[0]) + block)
            blocks.append((firsts, 2 * block, block))
            done = last
    add_uneven(done, len(rows))
    return blocks


def _group(rows: Rows, kinds: Ints, blocks: list[tuple[Ints, int, int]]) -> list[tuple[Ints, int]]:
    """Gather the windows that have one pattern, by a 64-bit hash of their steps and kinds."""
    salt = np.random.default_rng(0).integers(1 << 62, size=(2, 2 * LARGE_BLOCKS[1]))
    alike: dict[tuple[int, int, int], list[int]] = {}
    for firsts, size, given in blocks:
        members = firsts[:, None] + np.arange(size)
        steps = rows.ends[members] - rows.ends[firsts, None]
        hashes = steps @ salt[0, :size] + kinds[members] @ salt[1, :size]
        for first, pattern in zip(firsts.tolist(), hashes.tolist(), strict=True):
            alike.setdefault((pattern, size, given), []).append(first)
    return [
        (np.array(firsts)[:, None] + np.arange(size), given)
        for (_, size, given), firsts in alike.items()
    ]


def _ordered(rows: Rows, groups: list[tuple[Ints, int]]) -> list[tuple[Ints, int]]:
    """Order the groups so that any first few cover every source and the whole record; cap them."""
    counted = np.array([len(members) * (members.shape[1] - given) for members, given in groups])
    spread = np.arange(len(groups)) * 0.6180339887 % 1
    order = np.lexsort((spread, -counted))[:MOST_WINDOWS]
    sources = pd.Series([rows.sources[groups[k][0][0, -1]] for k in order])
    order = order[np.argsort(sources.groupby(sources).cumcount().to_numpy(), kind="stable")]
    return [groups[k] for k in order]


def _index(rows: Rows, patterns: list[Ints]) -> tuple[sparse.csr_array, list[Index]]:
    """Number the distinct (filter, filter, lag) of all pairs of rows in the windows."""
    count = len(rows.filters)
    keys = []
    for members in patterns:
        ends, shapes = rows.ends[members], rows.shapes[members]
        key = ((ends[:, None] - ends) * count + shapes[:, None]) * count + shapes
        keys.append(np.maximum(key, key.T).ravel())
    codes, distinct = pd.factorize(np.concatenate(keys))
    squares = np.split(codes.astype(np.int32), np.cumsum([len(key) for key in keys[:-1]]))
    indices = [square.reshape(len(p), len(p)) for square, p in zip(squares, patterns, strict=True)]

    apart, pair = np.divmod(distinct, count * count)
    places: list[Ints] = []
    lags: list[Ints] = []
    weights: list[Floats] = []
    for code in np.unique(pair):
        later, earlier = rows.filters[code // count], rows.filters[code % count]
        overlap, which = np.correlate(later, earlier, "full"), np.flatnonzero(pair == code)
        places.append(np.repeat(which, len(overlap)))
        lags.append(np.abs(apart[which, None] + np.arange(1 - len(later), len(earlier))).ravel())
        weights.append(np.tile(overlap, len(which)))
    parts = np.concatenate(weights), (np.concatenate(places), np.concatenate(lags))
    return sparse.csr_array(parts), indices
