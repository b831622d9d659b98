"""B-spline spectra by maximum likelihood, Whittle's or the exact one, on any record.

Both the expected periodogram and the autocovariance are linear in the weights, so each step of
Fisher scoring is a non-negative least-squares problem.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy
from scipy import linalg

from engine.arrays import Floats
from engine.errors import FitError
from engine.inference.fitting.linear_bayes import counted_once, linear_bayes
from engine.inference.likelihood.imputation import imputed
from engine.inference.likelihood.residual_rows import residual_rows, unit_likelihood
from engine.records.record import Record
from engine.scoring import Scored, iterates
from engine.spectra.bspline import SplineBasis, whole_lags
from engine.spectra.ordinates import Ordinates, ordinates, stretches
from engine.work import Progress, Work, finish

Score = Callable[[Floats], tuple[float, Floats, Floats]]

_NODES = np.linspace(0, 0.5, 257)
_PIECES = (1, 2, 3, 4, 6, 8, 12, 16, 24)
_EXACT_WORK = 5e7


@dataclass(frozen=True, eq=False)
class SplineFit:
    basis: SplineBasis
    weights: Floats
    log_likelihood: float  # comparable among fits of one record by one likelihood

    def density(self, frequencies: Floats) -> Floats:
        return self.weights @ self.basis.density(frequencies)

    def autocovariance(self, lags: Floats) -> Floats:
        """At any real lags."""
        return self.weights @ self.basis.autocovariance(np.asarray(lags, float))


def fit_spline(
    record: Record, knots: Sequence[float] = (), degree: int = 1, *, exact: bool = False
) -> SplineFit:
    """Knots are in cycles per step. With none, AIC chooses how many and the data say where."""
    return finish(spline_work(record, knots, degree, exact=exact))


def spline_work(
    record: Record, knots: Sequence[float] = (), degree: int = 1, *, exact: bool = False
) -> Work[SplineFit]:
    data = _ordinates(imputed(record))
    candidates = (
        [np.array(knots)] if len(knots) else _knot_choices(record, float(data.worth @ data.shape))
    )
    fits = []
    for i, choice in enumerate(candidates):
        yield Progress(i / len(candidates) / 2, "Fitting the spline")
        fits.append((yield from _by_whittle(data, SplineBasis.covering(choice, degree))))
    best = max(fits, key=lambda fit: fit.log_likelihood - fit.basis.size)
    return (yield from _by_exact(record, best)) if exact else best


def _ordinates(record: Record) -> Ordinates:
    found = (
        ordinates(stretch, nodes=len(_NODES), span=512)
        for source in counted_once(record)
        for stretch in stretches(source)
    )
    parts = [part for part in found if part is not None and part.power.any()]
    if not parts:
        raise FitError("A spline needs a source with at least two different values.")
    return Ordinates.joined(parts)


def _knot_choices(record: Record, ordinate_count: float) -> list[Floats]:
    """Knots are half spread evenly and half drawn to where the quick estimate of log f changes."""
    change = np.abs(np.diff(linear_bayes(record).moments(_NODES)[0])) + 1e-9
    mass = np.r_[0, np.cumsum(change / change.sum() + 1 / len(change))] / 2
    counts = [count for count in _PIECES if count == 1 or 3 * count <= ordinate_count]
    return [np.interp(np.linspace(0, 1, n + 1), mass, _NODES).round(4) for n in counts]


def _by_whittle(data: Ordinates, basis: SplineBasis) -> Work[SplineFit]:
    shapes = basis.density(_NODES)
    design, count = data.windows @ shapes.T, data.worth * data.shape
    unit = float(count @ data.power / (count @ data.windows.sum(axis=1)))
    power, floor = data.power / unit, data.floor / unit

    def score(weights: Floats) -> tuple[float, Floats, Floats]:
        expected = np.maximum(design @ weights + floor, 1e-100)
        slopes = design.T / expected
        value = -float(count @ (np.log(expected) + power / expected))
        return value, slopes @ (count * (power / expected - 1)), slopes * count @ slopes.T

    flat = scipy.optimize.nnls(shapes.T, np.ones(len(_NODES)))[0]
    weights, value = yield from _maximise(score, flat)
    return SplineFit(basis, weights * unit, value)


def _by_exact(record: Record, start: SplineFit) -> Work[SplineFit]:
    likelihood, unit = unit_likelihood(residual_rows(record, trend=False), record.seasons)
    likelihood = likelihood.within(_EXACT_WORK)
    shapes = whole_lags(start.basis, likelihood.layout.lags)
    # A spectrum that is zero over a whole band would make the first covariance singular.
    first = (start.weights + 1e-4 * start.weights.mean()) / unit
    weights, value = yield from _maximise(lambda c: likelihood.score(c @ shapes, shapes), first)
    return SplineFit(start.basis, weights * unit, value)


class _NonNegative(Scored):
    """An iterate whose step keeps every weight at zero or more."""

    @cached_property
    def step(self) -> Floats:
        gradient, information = self.score
        # The damping leaves alone what the data cannot tell apart, such as exact aliases.
        sizes = np.sqrt(information.diagonal()) + 1e-100
        root = np.linalg.cholesky(information / sizes / sizes[:, None] + 1e-6 * np.eye(len(sizes)))
        pull = linalg.solve_triangular(root, gradient / sizes, lower=True)
        aim = root.T @ (self.theta * sizes) + pull
        best = scipy.optimize.nnls(root.T, aim, maxiter=100 * len(aim))[0] / sizes
        return np.asarray(best - self.theta)


def _maximise(score: Score, weights: Floats) -> Work[tuple[Floats, float]]:
    def at(weights: Floats) -> _NonNegative | None:
        value, gradient, information = score(weights)
        point = _NonNegative(weights, float(value), lambda: (gradient, information))
        return point if np.isfinite(value) else None

    if (best := at(weights)) is None:
        raise FitError("The spline's likelihood cannot be computed with these knots.")
    for point in iterates(at, best, tolerance=1e-4):
        best = point
        yield Progress(0.5, "Fitting the spline")
    return best.theta, best.log_density
