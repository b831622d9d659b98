"""The Gaussian likelihood of a record as a function of the autocovariance."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg, sparse

from engine.arrays import Floats, Ints
from engine.inference.likelihood import whitening
from engine.inference.likelihood.windows import Layout, Window
from engine.inference.model.rows import Rows

_PROBED = 700  # rows, which give the curvature to within a few per cent


def exact_log_likelihood(rows: Rows, autocovariance: Floats) -> float:
    """The dense zero-mean likelihood, in cubic time: the oracle for every faster one."""
    covariance = rows.sums.covariance(rows.sums, autocovariance) + np.diag(rows.noise)
    root = np.linalg.cholesky(covariance)
    white = linalg.solve_triangular(root, rows.values, lower=True)
    return float(
        -np.log(root.diagonal()).sum() - (white @ white + len(rows) * np.log(2 * np.pi)) / 2
    )


@dataclass(frozen=True)
class Filled:
    """A window with its values."""

    window: Window
    noise: Floats
    data: Floats
    probes: Floats
    columns: int
    log_scale: float

    @property
    def arguments(self) -> tuple[whitening.Index, Floats, int, int, Floats, float, int]:
        window = self.window
        return (
            window.index,
            self.noise,
            window.lead,
            window.given,
            self.data,
            float(len(window.members)),
            self.columns,
        )


@dataclass(frozen=True)
class Likelihood:
    """Of zero-mean values, for autocovariances at lags 0 … layout.lags - 1."""

    layout: Layout
    filled: tuple[Filled, ...]

    @classmethod
    def of(
        cls,
        layout: Layout,
        values: Floats,
        noise: Floats,
        log_scales: Floats | None = None,
        design: Floats | None = None,
    ) -> Likelihood:
        """`log_scales` turn the density of each value into the probability of what was seen.

        An exact layout may have a (rows, columns) `design`, with standard normal coefficients.
        """
        columns = 0 if design is None else design.shape[1]
        filled = []
        for window in layout.windows:
            data = values[window.members]
            probes = data[
                evenly(len(data), min(math.isqrt(len(data)), _PROBED // data.shape[1] + 1))
            ]
            if len(data) > data.shape[1]:
                data = _root_of_scatter(data)
            if design is not None and columns:
                data = np.vstack([data, design[window.members[0]].T])
            counted = window.members[:, window.given :]
            scale = 0.0 if log_scales is None else float(log_scales[counted].sum())
            filled.append(Filled(window, noise[window.members[0]], data, probes, columns, scale))
        return cls(layout, tuple(filled))

    def plus(self, other: Likelihood) -> Likelihood:
        """The sum of the two log-likelihoods."""
        tables = [self.layout.entries.copy(), other.layout.entries.copy()]
        for table in tables:
            table.resize(table.shape[0], max(self.layout.lags, other.layout.lags))
        first = np.int32(tables[0].shape[0])
        moved = (
            replace(f, window=replace(f.window, index=f.window.index + first)) for f in other.filled
        )
        layout = replace(self.layout, entries=sparse.vstack(tables, format="csr"))
        return Likelihood(layout, (*self.filled, *moved))

    def within(self, cost: float) -> Likelihood:
        """The likelihood of as much of the record as that cost allows."""
        layout = self.layout.within(cost)
        return replace(self, layout=layout, filled=self.filled[: len(layout.windows)])

    def __call__(self, autocovariances: Floats) -> Floats:
        """One value for each row of (draws, lags); minus infinity where it breaks down."""
        tables = np.ascontiguousarray((self.layout.entries @ autocovariances.T).T)
        total = np.zeros(len(tables))
        for part in self.filled:
            total += whitening.log_densities(tables, *part.arguments) + part.log_scale
        return np.where(np.isfinite(total), total, -np.inf)

    def score(self, autocovariance: Floats, slopes: Floats) -> tuple[float, Floats, Floats]:
        """The value, gradient and information in θ, given ∂γ / ∂θ as (parameters, lags)."""
        table, table_slopes = self.layout.entries @ autocovariance, self.layout.entries @ slopes.T
        by_entry, information = np.zeros(len(table)), np.zeros((len(slopes), len(slopes)))
        value = 0.0
        for part in self.filled:
            value += part.log_scale + whitening.score(
                table, table_slopes, *part.arguments, part.probes, by_entry, information
            )
        return value, by_entry @ table_slopes, information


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
