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

_CLIMBING_WORK = 2e7  # multiplications for one likelihood at every mode that is refined
_SAME_PEAK = 0.04  # in cycles per step: about the width of a peak of modulus 0.9


@dataclass(frozen=True, eq=False)
class SurfaceMode:
    point: Floats  # every parameter of the model
    log_likelihood: float
    share: float
    peaks: Floats  # the frequencies at which its spectrum peaks
    alias_of: int | None  # the highest mode that the slow values confuse it with
    split: bool  # two of its own peaks are aliases of each other


@dataclass(frozen=True, eq=False)
class Surface:
    box: Slice
    log_likelihoods: Floats
    modes: tuple[SurfaceMode, ...]  # the highest first

    def nearest_mode(self, point: Floats) -> int:
        points = _in_order(self.box, np.array([point, *(mode.point for mode in self.modes)]))
        return int(np.abs(points[1:] - points[0]).max(axis=1).argmin())

    def credible_floor(self, level: float) -> float:
        """The log-likelihood above which the grid holds that share of the posterior."""
        log_likelihoods = np.sort(self.log_likelihoods, axis=None)[::-1]
        mass = np.cumsum(np.exp(log_likelihoods - log_likelihoods[0]))
        last = min(int(np.searchsorted(mass, level * mass[-1])), len(log_likelihoods) - 2)
        return float(max(log_likelihoods[last : last + 2].mean(), log_likelihoods[last] - 1))


def map_surface(box: Slice, step: int, side: int | None = None) -> Work[Surface]:
    """The surface and its modes, related as aliases at every `step`-th step."""
    side = side or box.side
    log_likelihoods = yield from portion(box.grid(side), 0, 0.8)
    flat = log_likelihoods.ravel()
    if not np.isfinite(flat).any():
        raise FitError("No model in this range is stationary and invertible.")
    basins = _basins(log_likelihoods)
    summits = np.unique(basins[np.isfinite(flat)])
    summits = summits[np.argsort(-flat[summits], kind="stable")]
    summits = summits[: int(np.clip(_CLIMBING_WORK / box.cost, 16, 300))]
    starts = even_places(side, log_likelihoods.ndim)[summits]
    paths, maxima = yield from portion(climb(box.log_likelihoods, starts), 0.8, 0.95)

    order = np.argsort(-maxima.round(7), kind="stable")
    places, maxima, summits = paths[-1][order], maxima[order], summits[order]
    owners = _first_near(places, 1 / side)
    masses = np.bincount(basins, np.exp(flat - maxima[0]), len(flat))[summits]
    masses = np.bincount(owners, masses, len(owners))
    for i in np.unique(owners[maxima > maxima[0] - 15]):
        narrow = _narrow_mass(box, places[i], float(maxima[i]), 1 / (side - 1))
        own = yield from portion(narrow, 0.95, 1)
        if own is not None:
            masses[i] = own * np.exp(maxima[i] - maxima[0])

    points = box.points(places)
    if box.model == Peaks(2):
        twins = _in_order(box, points)
        owners = _first_near(twins, 0.5 * float((box.high - box.low).min()) / side)[owners]
    kept, number = np.unique(owners, return_inverse=True)
    shares = np.bincount(number, masses) / masses.sum()
    mode_at = np.full(len(flat), -1)
    mode_at[summits] = number
    originals = _originals(box, points[kept], mode_at[basins].reshape(log_likelihoods.shape), step)
    peaks = box.model.peaks(points[kept])
    split = (np.ptp(folded(peaks, step), axis=1) < _SAME_PEAK / step) & (
        np.ptp(peaks, axis=1) > _SAME_PEAK
    )
    modes = (
        SurfaceMode(
            points[k], float(maxima[k]), float(shares[i]), peaks[i], originals[i], bool(split[i])
        )
        for i, k in enumerate(kept)
    )
    return Surface(box, log_likelihoods, tuple(modes))


def _in_order(box: Slice, points: Floats) -> Floats:
    """Swapping two peaks gives the same model."""
    if box.model != Peaks(2):
        return points
    return np.where(points[:, :1] > points[:, 1:2], points[:, [1, 0, 3, 2]], points)


def _basins(log_likelihoods: Floats) -> Ints:
    """For each grid point, the flat index of the summit that steepest ascent leads to."""
    index = np.arange(log_likelihoods.size).reshape(log_likelihoods.shape)
    padded, places = np.pad(log_likelihoods, 1, constant_values=-np.inf), np.pad(index, 1)
    best, uphill = log_likelihoods.copy(), index.copy()
    for shift in product(range(3), repeat=log_likelihoods.ndim):
        window = tuple(slice(s, s + n) for s, n in zip(shift, log_likelihoods.shape, strict=True))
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
    log_likelihoods = yield from box.log_likelihoods(probes.reshape(-1, size).clip(0, 1))
    falls = top - log_likelihoods.reshape(size, -1, 2).min(axis=2)
    if (falls[:, 0] < 12).all():
        return None
    # Each axis is followed to where a parabola through a fall of about 2 has fallen by 12.
    near = np.abs(falls - 2).argmin(axis=1)
    reach = ladder[near] * np.sqrt(12 / np.maximum(falls[np.arange(size), near], 1e-3))
    low, high = (place - reach).clip(0, 1), (place + reach).clip(0, 1)
    side = 15
    middles = (even_places(side, size) * (side - 1) + 0.5) / side
    fine = yield from box.log_likelihoods(low + middles * (high - low))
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
