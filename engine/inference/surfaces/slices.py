"""Exact log-likelihood curves and surfaces over one or two parameters of a model."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats
from engine.errors import MultirateError
from engine.inference.likelihood.grid_likelihood import GridLikelihood, rows_within
from engine.inference.likelihood.residual_rows import stated_rows
from engine.inference.model.rows import Rows
from engine.inference.surfaces.climbing import climb
from engine.inference.surfaces.models import Peaks, SurfaceModel
from engine.records.record import Record
from engine.spectra.arma import Arma
from engine.work import Work, portion

# Multiplications for one surface: past the first it is drawn more coarsely, past the second from
# fewer values.
_WORK = (3e9, 1.2e10)
_SIDES = (60, 200)
CURVE_POINTS = 401


def peak_likelihood(
    record: Record, frequencies: ArrayLike, modulus: ArrayLike = 0.9, variance: float | None = 1.0
) -> Floats:
    """The exact log-likelihood of a zero-mean AR(2) by its roots' argument, in cycles per step.

    `frequencies` and `modulus` broadcast against each other, so a surface is one call.
    `variance` is the innovations'; None profiles it out.
    """
    where, sharpness = np.broadcast_arrays(np.asarray(frequencies, float), modulus)
    if not np.isfinite(where).all():
        raise MultirateError("Frequencies are finite numbers, in cycles per step.")
    if not ((sharpness >= 0) & (sharpness < 1)).all():
        raise MultirateError("The modulus is at least 0 and less than 1, such as 0.9.")
    if variance is not None and not 0 < variance < np.inf:
        raise MultirateError("The variance is a positive number, or None to profile it out.")
    if not where.size:
        return np.empty(where.shape)
    models = Arma.of_peaks(where.reshape(-1, 1), sharpness.reshape(-1, 1))
    return GridLikelihood(stated_rows(record))(models, variance).reshape(where.shape)


@dataclass(frozen=True, eq=False)
class Slice:
    """A box over some of a model's parameters, with the rest held and the variance profiled out.

    Places in the box run from 0 to 1 along each of its axes.
    """

    likelihood: GridLikelihood
    model: SurfaceModel
    held: Floats  # a value for every parameter
    axes: tuple[int, ...]
    low: Floats
    high: Floats

    @classmethod
    def over(cls, rows: Rows, model: SurfaceModel, held: Floats, axes: tuple[int, ...]) -> Slice:
        low, high = np.array([(p.low, p.high) for p in model.parameters])[list(axes)].T
        return cls(GridLikelihood(rows), model, held, axes, low, high)

    def points(self, places: Floats) -> Floats:
        points = np.tile(self.held, (len(places), 1))
        points[:, self.axes] = self.low + places * (self.high - self.low)
        return points

    def places(self, points: Floats) -> Floats:
        return np.asarray((points[:, self.axes] - self.low) / (self.high - self.low)).clip(0, 1)

    def log_likelihoods(self, places: Floats) -> Work[Floats]:
        found = yield from self.likelihood.work(self.model.arma(self.points(places)))
        return np.asarray(found[0])

    def grid(self, side: int) -> Work[Floats]:
        """The log-likelihoods at even places, with an array axis for each axis of the box."""
        log_likelihoods = yield from self.log_likelihoods(even_places(side, len(self.axes)))
        return log_likelihoods.reshape((side,) * len(self.axes))

    def log_spectrum(self, point: Floats, frequencies: Floats) -> Work[Floats]:
        """log f of the model at one point, with its best variance."""
        arma = self.model.arma(point[None])
        variance = (yield from self.likelihood.work(arma))[1, 0]
        return np.asarray(np.log(variance) + arma.log_density(frequencies)[0])

    def source_parts(self, record: Record, side: int) -> Work[dict[int, Floats]]:
        """What each source adds to the slower ones' log-likelihood, by its place in the record."""
        rows, parts = self.likelihood.rows, {}
        places = [place for place, source in enumerate(record.sources) if source.enabled]
        order = sorted(np.unique(rows.sources), key=lambda i: -record.active[i].interval)
        before = np.zeros((side,) * len(self.axes))
        for count, index in enumerate(order, 1):
            so_far = rows.take(np.flatnonzero(np.isin(rows.sources, order[:count])))
            if len(so_far) > 1:  # one value fits any model perfectly
                work = replace(self, likelihood=GridLikelihood(so_far)).grid(side)
                total = yield from portion(work, (count - 1) / len(order), count / len(order))
                possible = np.isfinite(total)
                parts[places[index]], before = total - before, np.where(possible, total, 0)
        return parts

    @property
    def cost(self) -> float:
        return self.likelihood.cost(self.model.arma(self.model.spread(1, 0.9)))

    @property
    def side(self) -> int:
        """The grid points along each axis that can be had at once."""
        if len(self.axes) == 1:
            return CURVE_POINTS
        return int(np.clip(np.sqrt(_WORK[0] / self.cost), *_SIDES))


def even_places(side: int, size: int) -> Floats:
    return np.indices((side,) * size).reshape(size, -1).T / (side - 1)


def affordable_rows(rows: Rows, model: SurfaceModel) -> Rows:
    """As many as a surface has time for."""
    return rows_within(rows, model.arma(model.spread(1, 0.9)), _WORK[1] / _SIDES[0] ** 2)


def best_point(rows: Rows, model: SurfaceModel, modulus: float) -> Work[Floats]:
    """The likeliest parameters from many starts. Peaks keep the given modulus."""
    starts = model.spread(300, modulus)
    free = range(model.count if isinstance(model, Peaks) else len(model.parameters))
    box = Slice.over(rows, model, starts[0], tuple(free))
    places = box.places(starts)
    log_likelihoods = yield from portion(box.log_likelihoods(places), 0, 0.3)
    paths, maxima = yield from portion(
        climb(box.log_likelihoods, places[np.argsort(-log_likelihoods)[:6]]), 0.3, 1
    )
    return np.asarray(box.points(paths[-1])[maxima.argmax()])


def slowest_interval(record: Record) -> int:
    """K: the longest interval of a source that is more than a handful of values."""
    enough = min(8, max(len(source.times) for source in record.active))
    return max(source.interval for source in record.active if len(source.times) >= enough)


def fast_count(record: Record) -> int:
    slow = slowest_interval(record)
    return sum(len(source.times) for source in record.active if source.interval < slow)


def with_fast_values(record: Record, count: int) -> Record:
    """The record with only the first `count` of the values that come faster than every K steps."""
    slow, sources = slowest_interval(record), []
    for source in record.sources:
        if source.enabled and source.interval < slow:
            kept, count = slice(max(count, 0)), count - len(source.times)
            cut = source.take(kept)
            source = cut if len(cut.times) else replace(source, enabled=False)
        sources.append(source)
    return replace(record, sources=tuple(sources))
