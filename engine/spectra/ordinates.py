"""Periodogram ordinates of any source, each with the part of the spectrum that it measures.

An ordinate's expectation is linear in f: the filter's gain, folding, the taper and the gaps all
go into one row of weights. So nothing is interpolated, and short or gappy stretches add no bias.
Long stretches are cut into blocks whose periodograms are averaged, which keeps the cost linear.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from engine.arrays import Floats, Ints
from engine.records.record import Source

Density = Callable[[Floats], Floats]

_TAPERED_SHARE = 0.1  # of a block, at each end
_LEAST_BLOCK = 8
_MOST_CELLS = 2**21  # of the zero-filled blocks, unless the values alone need more


@dataclass(frozen=True)
class Stretch:
    """Values that share one filter."""

    times: Ints
    values: Floats
    weights: Floats
    interval: int
    noise_variance: float = 0.0
    difference_lags: tuple[int, ...] = ()

    def differenced(self, lag: int) -> Stretch:
        """The changes over `lag` steps, or the stretch itself if that would lose most of it."""
        earlier = np.searchsorted(self.times, self.times - lag)
        paired = self.times[earlier] == self.times - lag
        if 2 * paired.sum() < len(paired):
            return self
        return replace(
            self,
            times=self.times[paired],
            values=(self.values - self.values[earlier])[paired],
            difference_lags=(*self.difference_lags, lag),
        )


def stretches(source: Source) -> Iterator[Stretch]:
    """The source by filter. Nearly equal widths, as of calendar months, count as the middle one."""
    noise = source.noise**2 + source.resolution**2 / 12
    widths = source.widths
    if widths.min() == widths.max():
        weights = source.weights(int(widths[0]))
        yield Stretch(source.times, source.values, weights, source.interval, noise)
        return
    classes = np.round(2 * np.log2(widths))
    for each in np.unique(classes):
        chosen = classes == each
        width = int(np.median(widths[chosen]))
        values = source.values[chosen] * (width / widths[chosen] if source.kind == "sum" else 1)
        yield Stretch(source.times[chosen], values, source.weights(width), source.interval, noise)


@dataclass(frozen=True)
class Ordinates:
    """E power = windows @ g + floor, where f = base · g and g is linear between even nodes.

    Each power is near enough a gamma variable of the given `shape`: 1 for one block, ½ at
    frequency zero and Nyquist. Tapers and gaps make neighbours repeat each other, so each
    counts as only `worth` of an independent one.
    """

    power: Floats
    windows: Floats  # (ordinates, nodes)
    floor: Floats
    shape: Floats
    worth: Floats

    @staticmethod
    def joined(parts: Iterable[Ordinates]) -> Ordinates:
        fields = [(p.power, p.windows, p.floor, p.shape, p.worth) for p in parts]
        return Ordinates(*map(np.concatenate, zip(*fields, strict=True)))


def ordinates(
    stretch: Stretch, *, nodes: int, span: int, base: Density | None = None, damping: float = 1.0
) -> Ordinates | None:
    """The ordinates of blocks of about `span` steps, or None if there are too few values.

    `nodes` is the number of even frequencies from 0 to ½ at which g is given. A unit root of
    `base` that was pulled in to `damping` is cancelled by a difference damped alike.
    """
    if len(stretch.times) < 2:
        return None
    # The times of a wide filter need not be known to better than a small part of its width.
    step = max(int(np.gcd.reduce(np.diff(stretch.times))), len(stretch.weights) // 64)
    taper, values = _blocks(stretch, step, span)
    if taper.size < 2:
        return None
    if step > 8 * span:
        stretch, step = _closer(stretch, step, 8 * span), 8 * span
    blocks, length = taper.shape
    squares = taper**2
    energy = squares.sum()
    level = (squares * values).sum() / energy
    # With the level removed, a lone block says nothing about frequency zero.
    index = np.arange(1 if blocks == 1 else 0, length // 2 + 1)
    power = _power(taper * (values - level), length)[index] / energy

    # Var I / (E I)² = Σ (|H(0)|² + |H(2ν)|²) / (Σ H(0))² over blocks, H the transform of taper².
    spread = _power(squares, length)
    shape = energy**2 / (spread[0] + spread[np.minimum(2 * index, length - 2 * index)])
    worth = spread[0] / (length * (squares**2).sum())

    # The circle is fine enough for the widest lag in a block, and for g between its nodes.
    needed = max(step * length + len(stretch.weights), 2 * nodes) + nodes
    fineness = 2 * -(-needed // (2 * step * length))
    points = fineness * length
    kernel = _power(taper, points) / (energy * points)
    kernel = np.concatenate([kernel, kernel[-2:0:-1]])
    shifted = np.lib.stride_tricks.sliding_window_view(np.tile(kernel, 2), points)
    seen = np.ascontiguousarray(shifted[points - fineness * index[0] :: -fineness][: len(index)].T)

    circle = np.arange(step * points) / (step * points)
    changes = np.ones(len(circle))
    for lag in stretch.difference_lags:
        root = damping**lag
        changes *= (1 - root) ** 2 + 4 * root * np.sin(np.pi * lag * circle) ** 2
    folded = np.minimum(circle, 1 - circle)
    gain = changes * np.abs(np.fft.fft(stretch.weights, len(circle))) ** 2 / step
    if base is not None:
        gain *= base(folded)
    windows = (_by_node(gain, folded, points, nodes) @ seen).T
    floor = stretch.noise_variance * (changes[:points] @ seen)
    return Ordinates(power, windows, floor, shape, np.full(len(index), worth))


def _closer(stretch: Stretch, step: int, closer: int) -> Stretch:
    """Filters with the same covariances at a shorter step, when both are past f's memory."""
    merged = min(-(-len(stretch.weights) // closer), -(-step // closer))
    weights = np.add.reduceat(stretch.weights, np.arange(0, len(stretch.weights), merged))
    lags = tuple(lag * closer // step for lag in stretch.difference_lags)
    return replace(stretch, weights=weights / merged**0.5, difference_lags=lags)


def _blocks(stretch: Stretch, step: int, span: int) -> tuple[Floats, Floats]:
    """Taper and values as (blocks, length), both zero in the gaps. Empty blocks are left out."""
    place = (stretch.times - stretch.times[0]) // step
    extent, values = int(place[-1]) + 1, stretch.values
    length = -(-extent // -(-extent // max(span // step, _LEAST_BLOCK)))
    block, column = np.divmod(place, length)
    row = np.zeros(len(block), np.int64)
    np.cumsum(block[1:] != block[:-1], out=row[1:])
    stride = -(-(int(row[-1]) + 1) * length // max(_MOST_CELLS, 2 * len(values)))
    if stride > 1:
        kept = row % stride == 0
        row, column, values = row[kept] // stride, column[kept], values[kept]
    edge = np.minimum(np.arange(length), np.arange(length)[::-1]) + 0.5
    window = np.sin(np.pi / 2 * np.minimum(edge / (_TAPERED_SHARE * length), 1)) ** 2
    taper, filled = np.zeros((2, row[-1] + 1, length))
    taper[row, column], filled[row, column] = window[column], values
    return taper, filled


def _power(blocks: Floats, points: int) -> Floats:
    """|DFT|² on `points` frequencies, summed over the rows."""
    transform = np.fft.rfft(blocks, points)
    power: Floats = (transform.real**2 + transform.imag**2).sum(axis=0)
    return power


def _by_node(gain: Floats, frequencies: Floats, points: int, nodes: int) -> sparse.csc_array:
    """(nodes, points): gain on the circle, summed over aliases and shared between two nodes."""
    position = frequencies.reshape(-1, points).T * 2 * (nodes - 1)
    gain = gain.reshape(-1, points).T
    left = np.minimum(position.astype(np.int32), nodes - 2)
    right_share = gain * (position - left)
    shares = np.hstack([gain - right_share, right_share])
    columns = np.arange(points + 1, dtype=np.int32) * shares.shape[1]
    parts = shares.ravel(), np.hstack([left, left + 1]).ravel(), columns
    return sparse.csc_array(parts, shape=(nodes, points))
