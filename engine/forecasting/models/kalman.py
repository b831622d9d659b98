"""The Kalman filter and smoother, for readings, totals, means and filters at any rates.

The series at the base step is level + A x(t) + v(t), with x(t) = Φ x(t - 1) + w(t). A value that
covers several steps is a weighted sum of the series, so v and running sums join the state.
"""

import heapq
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.band import Band, normal_band
from engine.errors import MultirateError
from engine.forecasting.models.recursions import backward, forward
from engine.inference.model.rows import Rows
from engine.records.record import Record

MOST_STATES = 40
_MOST_NUMBERS = 100_000_000


@dataclass(frozen=True)
class StateSpace:
    transition: Floats  # Φ, (m, m)
    disturbance: Floats  # the covariance of w, (m, m)
    design: Floats  # A, (m,)
    noise: float  # the variance of v
    mean: Floats  # of x at the first step
    covariance: Floats
    level: float = 0.0


@dataclass(frozen=True)
class Observations:
    """A record laid out for the recursions. Times count from the base step `first`."""

    first: int
    times: Ints
    values: Floats
    noise: Floats  # stated measurement variance
    masses: Floats  # the sum of each value's weights
    last_weights: Floats
    carriers: Floats  # (values, sums): 1 for the running sum that holds a value's earlier steps
    weights: Floats  # (steps, sums)
    keep: Floats  # (steps, sums)

    @classmethod
    def of(cls, record: Record) -> Observations:
        rows = Rows.of(record)
        first = int(rows.starts.min())
        starts, ends = rows.starts - first, rows.ends - first
        wide = np.flatnonzero(rows.widths > 1)
        lanes = _lanes(starts[wide], ends[wide])
        length, sums = int(ends[-1]) + 1, int(lanes.max(initial=-1)) + 1
        _check_size(length, sums)
        carriers = np.zeros((len(rows), sums))
        weights, keep = np.zeros((length, sums)), np.zeros((length, sums))
        if sums:
            carriers[wide, lanes] = 1
            parts = rows.sums.take(wide)
            early = parts.steps < np.repeat(rows.ends[wide], parts.widths)
            at = (parts.steps - first)[early], np.repeat(lanes, parts.widths)[early]
            weights[at], keep[at] = parts.weights[early], 1
            keep[starts[wide], lanes] = 0
        last = np.array([shape[-1] for shape in rows.filters])[rows.shapes]
        noise = np.where(rows.exact, 0.0, rows.noise)
        return cls(first, ends, rows.values, noise, rows.masses, last, carriers, weights, keep)

    def of_series(self, series: Floats) -> Observations:
        """The values that this series, at each step from the first, would have given."""
        values, steps = self.last_weights * series[self.times], np.arange(len(self.weights))
        for carried, weights, keep in zip(
            self.carriers.T, self.weights.T, self.keep.T, strict=True
        ):
            totals = np.append(0, np.cumsum(weights * series[: len(steps)]))
            starts = np.maximum.accumulate(np.where(keep == 0, steps, 0))[self.times - 1]
            values += carried * (totals[self.times] - totals[starts])
        return replace(self, values=values)


@dataclass(frozen=True)
class Path:
    """Means and variances at each step."""

    states: Floats  # (steps, m)
    covariances: Floats  # (steps, m, m)
    model: StateSpace

    def state(self, index: int, level: float) -> Band:
        variance = np.maximum(self.covariances[:, index, index], 0)
        return normal_band(self.states[:, index], np.sqrt(variance), level)

    def signal(self) -> tuple[Floats, Floats]:
        """The mean and variance of level + A x."""
        mean, variance = _projected(self.model.design, self.states, self.covariances)
        return self.model.level + mean, variance


@dataclass(frozen=True)
class Innovations:
    """Each value less its forecast from all earlier values, and that error's variance."""

    errors: Floats
    variances: Floats

    @property
    def log_likelihood(self) -> float:
        if not (self.variances > 0).all():
            return -np.inf
        terms = np.log(2 * np.pi * self.variances) + self.errors**2 / self.variances
        return float(-0.5 * terms.sum())

    @property
    def standardised(self) -> Floats:
        return self.errors / np.sqrt(self.variances)


@dataclass(frozen=True)
class Smoothed:
    """The steps past the last value are forecasts, in which both paths agree."""

    observations: Observations
    filtered: Path
    smoothed: Path
    innovations: Innovations
    gains: Floats  # (values, m): the change in the filtered state for each unit of error
    whole: Path  # smoothed, with v and the running sums if they are in the state

    @property
    def steps(self) -> Ints:
        return self.observations.first + np.arange(len(self.smoothed.states))

    def series(self, level: float) -> Band:
        """Hindcast and forecast of level + A x + v. The centre adds up to exact totals."""
        mean, variance = self.moments()
        return normal_band(mean, np.sqrt(variance), level)

    def moments(self) -> tuple[Floats, Floats]:
        """The mean and variance of that series."""
        mean, variance = self.whole.signal()
        seen, noise = self.observations, self.whole.model.noise
        if noise:  # v is outside the state: it is known only at steps with a value
            precision = seen.last_weights**2 / np.maximum(seen.noise, 1e-30 * noise)
            total = np.bincount(seen.times, precision, len(mean))
            values = np.bincount(seen.times, precision * seen.values / seen.last_weights, len(mean))
            left = 1 / (1 + noise * total)
            mean, variance = left * (mean + noise * values), left**2 * variance + left * noise
        return mean, variance


def innovations(model: StateSpace, seen: Observations) -> Innovations:
    """The filter alone, keeping no states."""
    return _Pass(model, seen, ahead=0, store=False).innovations


def smooth(model: StateSpace, seen: Observations, ahead: int = 0) -> Smoothed:
    """Filter and smooth from the first value to `ahead` steps past the last."""
    run, m = _Pass(model, seen, ahead, store=True), len(model.mean)
    whole, found = run.whole, run.innovations
    if not np.isfinite(run.covariances[-1]).all():
        raise MultirateError("The state grows without limit. Choose a smaller transition Φ.")
    if not (found.variances > 0).all():
        raise MultirateError("The model has too little noise to account for the values.")
    filtered = Path(run.means[:, :m].copy(), run.covariances[:, :m, :m].copy(), model)
    backward(
        run.shape, whole.transition, whole.design, run.weights, run.keep, seen.times, run.rows,
        run.gains, found.errors, found.variances, run.means, run.covariances,
    )  # fmt: skip
    smoothed = Path(run.means[:, :m], run.covariances[:, :m, :m], model)
    everything = Path(run.means, run.covariances, whole)
    return Smoothed(seen, filtered, smoothed, found, run.gains[:, :m], everything)


class _Pass:
    """One run of the filter, with all that the smoother needs from it."""

    def __init__(self, model: StateSpace, seen: Observations, ahead: int, store: bool) -> None:
        count, sums = seen.carriers.shape
        self.whole = whole = _augmented(model, sums)
        m, length = len(whole.mean), len(seen.weights) + ahead
        _check_size(length, m)
        self.shape, self.weights, self.keep = (0,) * m, seen.weights, seen.keep
        if ahead:
            self.weights, self.keep = np.pad(
                [seen.weights, seen.keep], ((0, 0), (0, ahead), (0, 0))
            )
        self.rows = np.empty((count, m))
        for index, weight in enumerate(whole.design):
            self.rows[:, index] = weight * seen.last_weights
        self.rows[:, m - sums :] = seen.carriers
        self.means = np.empty((length * store, m))
        self.covariances = np.empty((length * store, m, m))
        self.gains = np.empty((count * store, m))
        self.innovations = Innovations(np.empty(count), np.empty(count))
        forward(
            self.shape, whole.transition, whole.disturbance, whole.design, whole.mean,
            whole.covariance, self.weights, self.keep, seen.times,
            seen.values - model.level * seen.masses,
            seen.noise + whole.noise * seen.last_weights**2, self.rows,
            self.means, self.covariances, self.gains,
            self.innovations.errors, self.innovations.variances,
        )  # fmt: skip


def _augmented(model: StateSpace, sums: int) -> StateSpace:
    """The state (x, v, running sums) where there are sums, else x alone."""
    m = len(model.mean)
    size = m + (sums and sums + 1)
    transition, disturbance, covariance = np.zeros((3, size, size))
    design, mean = np.zeros((2, size))
    transition[:m, :m], disturbance[:m, :m] = model.transition, model.disturbance
    design[:m], mean[:m], covariance[:m, :m] = model.design, model.mean, model.covariance
    if sums:
        design[m] = 1
        disturbance[m, m] = covariance[m, m] = model.noise
    noise = 0.0 if sums else model.noise
    return StateSpace(transition, disturbance, design, noise, mean, covariance, model.level)


def _lanes(starts: Ints, ends: Ints) -> Ints:
    """A running sum for each value, as few as possible. One is free again at its last step."""
    lanes = np.zeros(len(starts), dtype=np.int64)
    if (starts[1:] >= ends[:-1]).all():
        return lanes
    busy: list[tuple[int, int]] = []
    for row in np.argsort(starts, kind="stable"):
        lanes[row] = heapq.heappop(busy)[1] if busy and busy[0][0] <= starts[row] else len(busy)
        heapq.heappush(busy, (int(ends[row]), int(lanes[row])))
    return lanes


def _check_size(length: int, states: int) -> None:
    if states > MOST_STATES or length * states**2 > _MOST_NUMBERS:
        raise MultirateError(
            f"The Kalman filter would carry {states} states over {length:,} steps, which is too "
            "many. Limit the range, or choose a longer base step."
        )


def _projected(design: Floats, states: Floats, covariances: Floats) -> tuple[Floats, Floats]:
    variance = np.einsum("i,tij,j->t", design, covariances, design)
    return states @ design, np.maximum(variance, 0)
