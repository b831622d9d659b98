"""The Gaussian likelihood of a record as a function of the autocovariance."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from engine.arrays import Floats, Ints
from engine.inference.likelihood import whitening
from engine.inference.likelihood.windows import Layout, Window
from engine.inference.model.rows import Rows
from engine.work import Progress, Work

_ROWS_AT_ONCE = 4000


def exact_log_likelihood(rows: Rows, autocovariance: Floats) -> float:
    """The dense zero-mean likelihood, in cubic time: the oracle for every faster one."""
    covariance = rows.sums.covariance(rows.sums, autocovariance) + np.diag(rows.noise)
    root = np.linalg.cholesky(covariance)
    white = linalg.solve_triangular(root, rows.values, lower=True)
    return float(
        -np.log(root.diagonal()).sum() - (white @ white + len(rows) * np.log(2 * np.pi)) / 2
    )


@dataclass(frozen=True)
class _Filled:
    """A window with its values."""

    window: Window
    noise: Floats
    data: Floats
    probes: Floats
    log_jacobian: float

    @property
    def arguments(self) -> tuple[whitening.Index, Floats, int, int, Floats, float]:
        window = self.window
        return (
            window.index,
            self.noise,
            window.lead,
            window.given,
            self.data,
            float(len(window.members)),
        )


@dataclass(frozen=True)
class Likelihood:
    """Of zero-mean values, for autocovariances at lags 0 … layout.lags - 1."""

    layout: Layout
    filled: tuple[_Filled, ...]

    @classmethod
    def of(
        cls, layout: Layout, values: Floats, noise: Floats, log_jacobians: Floats | None = None
    ) -> "Likelihood":
        """`log_jacobians` turn the density of transformed values into that of the originals."""
        filled = []
        for window in layout.windows:
            data = values[window.members]
            probes = data[evenly(len(data), min(math.isqrt(len(data)), 6))]
            if len(data) > data.shape[1]:
                data = _root_of_scatter(data)
            counted = window.members[:, window.given :]
            jacobian = 0.0 if log_jacobians is None else float(log_jacobians[counted].sum())
            filled.append(_Filled(window, noise[window.members[0]], data, probes, jacobian))
        return cls(layout, tuple(filled))

    def within(self, cost: float) -> "Likelihood":
        """The likelihood of as much of the record as that cost allows."""
        layout = self.layout.within(cost)
        return replace(self, layout=layout, filled=self.filled[: len(layout.windows)])

    def __call__(self, autocovariances: Floats) -> Floats:
        """One value for each row of (draws, lags); minus infinity where it breaks down."""
        tables = np.ascontiguousarray((self.layout.entries @ autocovariances.T).T)
        total = np.zeros(len(tables))
        for part in self.filled:
            total += whitening.log_densities(tables, *part.arguments) + part.log_jacobian
        return np.where(np.isfinite(total), total, -np.inf)

    def score(self, autocovariance: Floats, slopes: Floats) -> tuple[float, Floats, Floats]:
        """The value, gradient and information in θ, given ∂γ / ∂θ as (parameters, lags)."""
        table, table_slopes = self.layout.entries @ autocovariance, self.layout.entries @ slopes.T
        by_entry, information = np.zeros(len(table)), np.zeros((len(slopes), len(slopes)))
        value = 0.0
        for part in self.filled:
            value += part.log_jacobian + whitening.score(
                table, table_slopes, *part.arguments, part.probes, by_entry, information
            )
        return value, by_entry @ table_slopes, information

    def whitened(
        self, autocovariance: Floats, columns: Callable[[Ints], Floats], most: int
    ) -> Work[tuple[Ints, Floats]]:
        """Standardised one-step errors of `columns(rows)`, a (rows, columns) array.

        Returns the rows in order with their errors; about `most`, spread over a longer record.
        """
        table = self.layout.entries @ autocovariance
        counted = self.layout.counted
        places, errors = [], []
        for part in self.filled:
            window = part.window
            count, size = window.members.shape
            chosen = window.members[evenly(count, -(-count * most // counted))]
            for members in np.array_split(chosen, -(-chosen.size // _ROWS_AT_ONCE)):
                data = np.ascontiguousarray(columns(members.ravel()).T).reshape(-1, size)
                white = whitening.whiten(table, window.index, part.noise, window.lead, data)
                places.append(members[:, window.given :].ravel())
                errors.append(white[:, window.given :].reshape(-1, len(places[-1])).T)
                yield Progress(0, "Finding the one-step errors")
        rows = np.concatenate(places)
        order = np.argsort(rows)
        return rows[order], np.concatenate(errors)[order]


def evenly(count: int, most: int) -> Ints:
    """At most `most` of the numbers below `count`, evenly spread."""
    picks = min(count, most)
    return ((np.arange(picks) + 0.5) * count / picks).astype(np.int64)


def _root_of_scatter(data: Floats) -> Floats:
    """A square R with RᵀR = dataᵀ data. Differencing first keeps a drifting level from swamping
    the detail when the values are squared."""
    changes = data.copy()
    changes[:, 1:] -= data[:, :-1]
    scatter = changes.T @ changes
    sizes = np.sqrt(scatter.diagonal()) + np.finfo(float).tiny
    variances, directions = np.linalg.eigh(scatter / sizes / sizes[:, None])
    root = np.sqrt(variances.clip(min=0))[:, None] * directions.T * sizes
    return np.ascontiguousarray(np.cumsum(root, axis=1))
