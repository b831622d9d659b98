"""The modes of a likelihood surface, with their shares of the posterior and their aliases.

The prior is flat over the box that is drawn. A mode's share is the mass of the grid points from
which the way uphill leads to it; a mode narrower than the grid gets a finer grid of its own.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import special

from engine.arrays import Floats, Ints
from engine.errors import FitError
from engine.inference.surfaces.climbing import climb
from engine.inference.surfaces.models import Peaks
from engine.inference.surfaces.slices import Slice, even_places
from engine.spectra.folding import folded
from engine.work import Work, portion

_CLIMBING_WORK = 2e7  # multiplications for one height at every mode that is refined
_SAME_PEAK = 0.04  # in cycles per step: about the width of a peak of modulus 0.9


@dataclass(frozen=True, eq=False)
class SurfaceMode:
    point: Floats  # every parameter of the model
    height: float
    share: float
    peaks: Floats  # the frequencies at which its spectrum peaks
    alias_of: int | None  # the highest mode that the slow values confuse it with
    split: bool  # two of its own peaks are aliases of each other


@dataclass(frozen=True, eq=False)
class Surface:
    box: Slice
    heights: Floats
    modes: tuple[SurfaceMode, ...]  # the highest first

    def nearest_mode(self, point: Floats) -> int:
        points = _in_order(self.box, np.array([point, *(mode.point for mode in self.modes)]))
        return int(np.abs(points[1:] - points[0]).max(axis=1).argmin())

    def credible_height(self, level: float) -> float:
        """The height above which the grid holds that share of the posterior."""
        heights = np.sort(self.heights, axis=None)[::-1]
        mass = np.cumsum(np.exp(heights - heights[0]))
        last = min(int(np.searchsorted(mass, level * mass[-1])), len(heights) - 2)
        return float(max(heights[last : last + 2].mean(), heights[last] - 1))


def survey(box: Slice, step: int, side: int | None = None) -> Work[Surface]:
    """The surface and its modes, related as aliases at every `step`-th step."""
    side = side or box.side
    heights = yield from portion(box.grid(side), 0, 0.8)
    flat = heights.ravel()
    if not np.isfinite(flat).any():
        raise FitError("No model in this range is stationary and invertible.")
    basins = _basins(heights)
    summits = np.unique(basins[np.isfinite(flat)])
    summits = summits[np.argsort(-flat[summits], kind="stable")]
    summits = summits[: int(np.clip(_CLIMBING_WORK / box.cost, 16, 300))]
    starts = even_places(side, heights.ndim)[summits]
    paths, tops = yield from portion(climb(box.heights, starts), 0.8, 0.95)

    order = np.argsort(-tops.round(7), kind="stable")
    places, tops, summits = paths[-1][order], tops[order], summits[order]
    owners = _first_near(places, 1 / side)
    masses = np.bincount(basins, np.exp(flat - tops[0]), len(flat))[summits]
    masses = np.bincount(owners, masses, len(owners))
    for i in np.unique(owners[tops > tops[0] - 15]):
        narrow = _narrow_mass(box, places[i], float(tops[i]), 1 / (side - 1))
        own = yield from portion(narrow, 0.95, 1)
        if own is not None:
            masses[i] = own * np.exp(tops[i] - tops[0])

    points = box.points(places)
    if box.model == Peaks(2):
        twins = _in_order(box, points)
        owners = _first_near(twins, 0.5 * float((box.high - box.low).min()) / side)[owners]
    kept, number = np.unique(owners, return_inverse=True)
    shares = np.bincount(number, masses) / masses.sum()
    mode_at = np.full(len(flat), -1)
    mode_at[summits] = number
    originals = _originals(box, points[kept], mode_at[basins].reshape(heights.shape), step)
    peaks = box.model.peaks(points[kept])
    split = (np.ptp(folded(peaks, step), axis=1) < _SAME_PEAK / step) & (
        np.ptp(peaks, axis=1) > _SAME_PEAK
    )
    modes = (
        SurfaceMode(
            points[k], float(tops[k]), float(shares[i]), peaks[i], originals[i], bool(split[i])
        )
        for i, k in enumerate(kept)
    )
    return Surface(box, heights, tuple(modes))


def _in_order(box: Slice, points: Floats) -> Floats:
    """Swapping two peaks gives the same model."""
    if box.model != Peaks(2):
        return points
    return np.where(points[:, :1] > points[:, 1:2], points[:, [1, 0, 3, 2]], points)


def _basins(heights: Floats) -> Ints:
    """For each grid point, the flat index of the summit that steepest ascent leads to."""
    index = np.arange(heights.size).reshape(heights.shape)
    padded, places = np.pad(heights, 1, constant_values=-np.inf), np.pad(index, 1)
    best, uphill = heights.copy(), index.copy()
    for shift in product(range(3), repeat=heights.ndim):
        window = tuple(slice(s, s + n) for s, n in zip(shift, heights.shape, strict=True))
        np.copyto(uphill, places[window], where=padded[window] > best)
        np.maximum(best, padded[window], out=best)
    leads = uphill.ravel()
    while not np.array_equal(further := leads[leads], leads):
        leads = further
    return leads


def _first_near(places: Floats, reach: float) -> Ints:
    owners = (np.abs(places[:, None] - places).max(axis=2) <= reach).argmax(axis=1)
    while not np.array_equal(owners[owners], owners):
        owners = owners[owners]
    return np.asarray(owners)


def _narrow_mass(box: Slice, place: Floats, top: float, cell: float) -> Work[float | None]:
    """A mode's mass in cells, relative to its top; None if the grid resolves it well enough."""
    size, ladder = len(place), 5 * cell * 0.6 ** np.arange(12)
    probes = place + np.einsum("ij,k,s->iksj", np.eye(size), ladder, [1.0, -1.0])
    heights = yield from box.heights(probes.reshape(-1, size).clip(0, 1))
    falls = top - heights.reshape(size, -1, 2).min(axis=2)
    if (falls[:, 0] < 12).all():
        return None
    # Each axis is followed to where a parabola through a fall of about 2 has fallen by 12.
    near = np.abs(falls - 2).argmin(axis=1)
    reach = ladder[near] * np.sqrt(12 / np.maximum(falls[np.arange(size), near], 1e-3))
    low, high = (place - reach).clip(0, 1), (place + reach).clip(0, 1)
    side = 15
    middles = (even_places(side, size) * (side - 1) + 0.5) / side
    fine = yield from box.heights(low + middles * (high - low))
    return float(np.exp(special.logsumexp(fine - top)) * np.prod((high - low) / side / cell))


def _originals(box: Slice, points: Floats, mode_at: Ints, step: int) -> list[int | None]:
    """A mode is an alias of a higher one if it is near, and uphill from, an image of that."""
    originals: list[int | None] = [None] * len(points)
    held, peaks = np.delete(np.arange(points.shape[1]), box.axes), np.sort(box.model.peaks(points))
    for i, point in enumerate(points):
        if originals[i] is None:
            images = box.model.images(point, step)
            images = images[np.isclose(images[:, held], point[held]).all(axis=1)]
            places = box.places(images)
            inside = np.isclose(box.points(places), images).all(axis=1)
            cells = np.round(places[inside] * (len(mode_at) - 1)).astype(int)
            moved = np.sort(box.model.peaks(images[inside]))
            for j, there in zip(mode_at[tuple(cells.T)], moved, strict=True):
                if j > i and originals[j] is None and np.abs(peaks[j] - there).max() < _SAME_PEAK:
                    originals[j] = i
    return originals
