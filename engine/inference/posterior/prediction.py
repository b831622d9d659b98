"""Hindcasts, forecasts, sample paths and components, in the data's units."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, sparse
from scipy.sparse.linalg import splu

from engine.arrays import Floats, Ints
from engine.band import Band
from engine.errors import MultirateError
from engine.inference.model.rows import Rows, Sums
from engine.inference.model.scaling import expected_sizes
from engine.inference.posterior import kriging
from engine.inference.posterior.draws import Draws, thin
from engine.inference.posterior.predictive import Predictive, Sign
from engine.work import Progress, Work, portion

FURTHEST = 2_000_000  # steps outside the record
LONGEST_PATH = 5_000


@dataclass(frozen=True)
class Components:
    trend: Floats
    season: Floats
    remainder: Floats


def whole_steps(times: ArrayLike, rows: Rows) -> Ints:
    asked = np.atleast_1d(np.asarray(times, dtype=float))
    if asked.ndim != 1 or not np.isfinite(asked).all() or (asked % 1).any():
        raise MultirateError("Times are a list of whole numbers of base steps.")
    if np.any((asked > rows.ends[-1] + FURTHEST) | (asked < rows.ends[0] - FURTHEST)):
        raise MultirateError(f"Predictions reach at most {FURTHEST:,} steps outside the record.")
    return asked.astype(np.int64)


def affordable(groups: tuple[Draws, ...], targets: int = 1) -> list[Draws]:
    """As many draws as are worth their time: a long record pins the parameters down."""
    rows = groups[0].evidence.rows
    size = max(len(rows), int(rows.widths.sum()) // 12)
    most = np.clip(min(12_000 // size, 4_000_000 // max(targets, 1)), 1, 100)
    return [draw for group in thin(groups, int(most)) for draw in group.one_by_one()]


def predictive(
    groups: tuple[Draws, ...], rows: Rows, ends: Ints, width: int, weight: float, sign: Sign
) -> Work[Predictive]:
    """Of `weight` times the sum of the `width` steps up to each end."""
    observed, observed_sds = _observed(rows, ends, width, weight)
    targets = Sums.even(ends[np.isnan(observed)], width, weight)
    draws = affordable(groups, len(targets))
    means, sds = np.empty((2, len(draws), len(targets)))
    for k, draw in enumerate(draws if len(targets) else []):
        law = _law(draw, targets, width * weight)
        means[k], sds[k] = yield from portion(law, k / len(draws), (k + 1) / len(draws))
    logged = np.array([draw.evidence.scaling.log for draw in draws])
    shifts = np.array([draw.evidence.scaling.shift for draw in draws]) * width * weight
    return Predictive(means, sds, logged, shifts, observed, observed_sds, sign)


def _observed(rows: Rows, ends: Ints, width: int, weight: float) -> tuple[Floats, Floats]:
    alike = np.flatnonzero((rows.widths == width) & rows.even & rows.exact)
    if not len(alike):
        return np.full(len(ends), np.nan), np.zeros(len(ends))
    at = alike[np.searchsorted(rows.ends[alike], ends).clip(max=len(alike) - 1)]
    factor = np.where(rows.ends[at] == ends, width * weight / rows.masses[at], np.nan)
    return factor * rows.values[at], np.abs(factor) * np.sqrt(rows.noise[at])


def _law(draw: Draws, targets: Sums, mass: float) -> Work[tuple[Floats, Floats]]:
    """The mean and sd of each target, or of its log."""
    scaling = draw.evidence.scaling
    spread, centre = scaling.spread, scaling.centre
    if scaling.log and targets.widths[0] > 1:
        # A sum of log-normal values is taken as log-normal, with the sum's own mean.
        mean, variance = yield from kriging.krige(draw, Sums.even(targets.steps))
        sizes = expected_sizes(spread * mean, spread**2 * variance)
        totals = targets.total(sizes)
        shares = targets.weights * sizes / np.repeat(totals, targets.widths)
        variance = (yield from kriging.krige(draw, replace(targets, weights=shares)))[1]
        mean = centre + np.log(totals) - spread**2 * variance / 2
    else:
        mean, variance = yield from kriging.krige(draw, targets)
        mean = spread * mean + (centre + np.log(mass) if scaling.log else centre * mass)
    return mean, spread * np.sqrt(variance.clip(min=1e-20))


def predict(
    groups: tuple[Draws, ...], rows: Rows, times: Ints, levels: tuple[float, ...], sign: Sign
) -> Work[list[Band]]:
    """A band for each level, about medians that are moved just enough to add up to the totals."""
    totals = rows.take(_entangled(rows, times))
    steps = np.union1d(times, totals.sums.steps) if len(totals) else times
    law = yield from predictive(groups, rows, steps, 1, 1.0, sign)
    centre, at = law.median, np.searchsorted(steps, times) if len(totals) else slice(None)
    if len(totals):
        centre = _reconcile(centre, np.isnan(law.observed), totals, steps, sign)
    bands = []
    for level in levels:
        yield Progress(1.0, "Predicting")
        band = law.band(level)
        bands.append(
            Band(centre[at], np.minimum(band.lower, centre)[at], np.maximum(band.upper, centre)[at])
        )
    return bands


def _entangled(rows: Rows, times: Ints) -> Ints:
    """The exact wide rows that cover any of the times, and those that overlap them in turn."""
    wide = np.flatnonzero((rows.widths > 1) & rows.exact)
    if not len(wide):
        return wide
    wide = wide[np.argsort(rows.starts[wide], kind="stable")]
    starts, ends, times = rows.starts[wide], rows.ends[wide], np.sort(times)
    clusters = np.cumsum(np.r_[False, starts[1:] > np.maximum.accumulate(ends)[:-1]])
    asked = np.searchsorted(times, ends, side="right") > np.searchsorted(times, starts)
    return np.asarray(wide[np.isin(clusters, clusters[asked])])


def _reconcile(centre: Floats, free: ArrayLike, totals: Rows, steps: Ints, sign: Sign) -> Floats:
    """The nearest values with Hx = y. Those of a signed series move in proportion to their size."""
    matrix = totals.sums.matrix(steps)
    size = max(
        float(np.abs(centre).max()), float(np.abs(totals.values).max()), np.finfo(float).tiny
    )
    x, wanted = centre / size, totals.values / size
    for attempt in range(30):
        moves = np.where(free, 1.0, 1e-8) * (1.0 if sign == "any" else x + 1e-12)
        normal = sparse.csc_array(matrix * moves @ matrix.T)
        moved = x + moves * (matrix.T @ splu(normal).solve(wanted - matrix @ x))
        if sign == "any" or moved.min() >= -1e-11 or attempt == 29:
            break
        x = np.maximum(moved, x / 100)
    return np.asarray(size * (moved if sign == "any" or attempt == 29 else moved.clip(min=0)))


def paths(groups: tuple[Draws, ...], times: Ints, count: int, seed: int, sign: Sign) -> Floats:
    """(count, times) joint draws, given the rows nearest to the last of the times."""
    if not 0 < len(times) <= LONGEST_PATH:
        raise MultirateError(f"A sample path has 1 to {LONGEST_PATH:,} steps.")
    rows, targets, random = groups[0].evidence.rows, Sums.even(times), np.random.default_rng(seed)
    last = min(len(rows), max(int(np.searchsorted(rows.ends, times.max())) + 48, kriging.MOST_ROWS))
    first = min(last - kriging.MOST_ROWS, int(np.searchsorted(rows.ends, times.min())) - 48)
    near = np.arange(max(first, 0), last)
    lags = kriging.lags_between(rows.sums.take(near), targets)
    most = int(np.clip(3e9 / (len(near) + len(times)) ** 3, 1, min(count, 100)))
    draws = [draw for group in thin(groups, most) for draw in group.one_by_one()]
    result = np.empty((count, len(times)))
    for k, draw in enumerate(draws):
        evidence, own = draw.evidence, result[k :: len(draws)]
        gamma = draw.model.autocovariance(draw.theta, lags)[0] + evidence.level_variance
        given = kriging.condition(evidence, near, targets, gamma)
        covariance = targets.covariance(targets, gamma) - given.gains.T @ given.gains
        covariance += given.extra @ given.extra.T
        # The pivoted factor copes with the directions that the data have fixed.
        root, order, rank, _ = linalg.lapack.dpstrf(covariance, lower=True)
        root = np.tril(root)[np.argsort(order), :rank]
        mean = given.mean + (evidence.fixed(times) if evidence.fixed else 0)
        own[:] = evidence.scaling.restore(
            mean + random.normal(size=(len(own), root.shape[1])) @ root.T
        )
    return result if sign == "any" else result.clip(min=0)


def components(groups: tuple[Draws, ...], rows: Rows, times: Ints, sign: Sign) -> Work[Components]:
    draws, targets = affordable(thin(groups, 24), len(times)), Sums.even(times)
    trend, with_season = np.zeros((2, len(times)))
    for draw in draws:
        own = (yield from kriging.krige(draw, targets, "trend"))[0]
        season = (yield from kriging.krige(draw, targets, "season"))[0]
        trend += draw.evidence.scaling.restore(own) / len(draws)
        with_season += draw.evidence.scaling.restore(own + season) / len(draws)
    centre = (yield from predict(groups, rows, times, (0.5,), sign))[0].centre
    return Components(trend, with_season - trend, centre - with_season)


def latest_level(rows: Rows, seasons: tuple[float, ...]) -> float:
    """The mean over its last season, or its last few values."""
    since = min(rows.ends[-1] - max(seasons, default=0), rows.ends[-min(7, len(rows))])
    recent = slice(int(np.searchsorted(rows.ends, since, side="right")), None)
    return float(np.average(rows.values[recent] / rows.masses[recent], weights=rows.widths[recent]))
