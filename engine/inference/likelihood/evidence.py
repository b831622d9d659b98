"""A record on one scale, ready to weigh models with."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from engine.inference.likelihood.gaussian import Likelihood, evenly
from engine.inference.likelihood.windows import Layout
from engine.inference.model.fixed import MOST_ROWS, FixedParts
from engine.inference.model.rows import Rows, Sums
from engine.inference.model.scaling import Scaling, expected_sizes
from engine.work import Progress, Work


@dataclass(frozen=True, eq=False)
class Evidence:
    """`fixed` is what is subtracted from a long record.

    On the log scale a total is not linear in the process, so it is linearised about `hindcast`:
    the mean and variance of z at `rows.sums.steps`. Without one, the steps are taken as equal.
    """

    rows: Rows
    layout: Layout
    scaling: Scaling
    fixed: FixedParts | None = None
    hindcast: tuple[Floats, Floats] | None = None

    @property
    def level_variance(self) -> float:
        return 0.0 if self.fixed else self.scaling.level_variance

    @property
    def curved(self) -> bool:
        return self.scaling.log and bool(self.rows.widths.max() > 1)

    @cached_property
    def _scaled(self) -> Floats:
        """The values as Hz with H's own weights, which keep evenly spaced rows alike."""
        values = self.scaling.values(self.rows)
        if self.hindcast is None:
            return values
        return values - self._log_totals + self.rows.sums.total(self.hindcast[0])

    @cached_property
    def _log_totals(self) -> Floats:
        """What `scaling.values` would be for totals of the hindcast."""
        assert self.hindcast
        (mean, variance), spread, masses = self.hindcast, self.scaling.spread, self.rows.masses
        totals = self.rows.sums.total(expected_sizes(spread * mean, spread**2 * variance))
        return np.asarray(np.log(totals / masses) * masses / spread)

    @cached_property
    def tangent(self) -> tuple[Sums, Floats]:
        """The rows and their values for prediction: each step weighs as its share of its total."""
        sums = self.rows.sums
        if self.hindcast is None:
            return sums, self.values
        sizes = expected_sizes(self.scaling.spread * self.hindcast[0], 0.0)
        shares = sizes * np.repeat(self.rows.masses / sums.total(sizes), sums.widths)
        sums = replace(sums, weights=sums.weights * shares)
        path = self.hindcast[0] - (self.fixed(sums.steps) if self.fixed else 0)
        return sums, self.scaling.values(self.rows) - self._log_totals + sums.total(path)

    @cached_property
    def noise(self) -> Floats:
        return self.scaling.noise(self.rows)

    @cached_property
    def values(self) -> Floats:
        """What is left for the covariance to explain."""
        return self._scaled - self.rows.apply(self.fixed) if self.fixed else self._scaled

    @cached_property
    def likelihood(self) -> Likelihood:
        # Evenly spaced rows are whitened together, so a source has one noise variance.
        sources = self.rows.sources
        noise = np.bincount(sources, self.noise) / np.bincount(sources).clip(min=1)
        jacobians = self.scaling.log_jacobians(self.rows) if self.scaling.log else None
        return Likelihood.of(self.layout, self.values, noise[sources], jacobians)

    def less_fixed_parts(
        self, seasons: tuple[float, ...], gamma: Floats | None, *, slope: bool, insist: bool
    ) -> Work["Evidence"]:
        """Estimate them under this autocovariance, or as if the rest were white noise."""
        rows, parts = self.rows, FixedParts.unknown(self.rows, seasons)

        def columns(index: Ints) -> Floats:
            design = parts.design(rows.ends[index], rows.shapes[index], rows.filters)
            return np.column_stack([design, self._scaled[index]])

        if gamma is None:
            sample = np.unique(np.random.default_rng(0).integers(len(rows), size=MOST_ROWS // 6))
            index = sample if len(rows) > len(sample) * 2 else evenly(len(rows), len(rows))
            white = columns(index) / np.maximum(1, np.abs(rows.masses[index, None]))
        else:
            white = (yield from self.likelihood.whitened(gamma, columns, MOST_ROWS))[1]
        yield Progress(0, "Weighing models")
        result = replace(self, fixed=parts.estimated(white, slope=slope, insist=insist))
        yield Progress(0, "Weighing models")
        return result

    def centred(self) -> "Evidence":
        """With the plain mean as the level, which suits every model.

        An estimate under a model that wanders is set by the first values, and would handicap the
        models that do not.
        """
        assert self.fixed
        masses, coefficients = self.rows.masses, self.fixed.coefficients.copy()
        coefficients[0] += (masses @ self.values) / max(float(masses @ masses), 1e-9)
        return replace(self, fixed=replace(self.fixed, coefficients=coefficients))
