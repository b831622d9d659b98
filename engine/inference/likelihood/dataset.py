"""A record under one transform and design, ready to weigh covariances with."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.inference.likelihood.coarse import coarse_likelihood
from engine.inference.likelihood.gaussian import Likelihood
from engine.inference.likelihood.whitener import Whitener
from engine.inference.likelihood.windows import Layout
from engine.inference.model.design import Coefficients, Design
from engine.inference.model.observations import Observations
from engine.inference.model.priors import DESIGN_ROWS, FEW_BOUNDS, INTEGRATED_ENTRIES
from engine.inference.model.rows import Rows
from engine.inference.model.seasons import Harmonics
from engine.inference.model.shocks import Episode
from engine.inference.model.sums import Sums
from engine.inference.model.transforms import Scaling


@dataclass(frozen=True, eq=False)
class Dataset:
    """The likelihood of a short record integrates β out. A long record pins β down, so there the
    likelihood is taken at `coefficients`.

    Under a transform a total is not linear in the process, so it is linearised about `hindcast`:
    the mean and sd of z at `rows.sums.steps`. Without one, its steps are taken as equal.
    """

    rows: Rows
    layout: Layout
    scaling: Scaling
    observations: Observations
    coefficients: Coefficients
    level_variance: float = 0.0  # what the level adds to the autocovariance, if X does not hold it
    hindcast: tuple[Floats, Floats] | None = None

    @property
    def design(self) -> Design:
        return self.coefficients.design

    @property
    def noise(self) -> Floats:
        return self.observations.noise

    @property
    def censored(self) -> bool:
        """Whether so many values are bounds that model and pseudo-values move together."""
        return len(self.observations.bounded) > FEW_BOUNDS * len(self.rows)

    @property
    def curved(self) -> bool:
        return not self.scaling.linear and bool(self.rows.widths.max() > 1)

    @cached_property
    def _linearised(self) -> tuple[Floats, Floats]:
        """What is left of each value by the hindcast's own, and the slope at each step."""
        assert self.hindcast
        rows, scaling = self.rows, self.scaling
        moments = scaling.moments(*self.hindcast)
        expected = scaling.of_rows(rows, rows.sums.total(moments.mean))
        plain = rows.sums.total(self.hindcast[0])
        expected = np.where((rows.widths > 1) & np.isfinite(expected), expected, plain)
        return self.observations.values - expected, moments.slope + 1e-9 * moments.slope.max()

    @cached_property
    def values(self) -> Floats:
        """The values as Hz with H's own weights, which keep evenly spaced rows alike."""
        if self.hindcast is None:
            return self.observations.values
        return self._linearised[0] + self.rows.sums.total(self.hindcast[0])

    @cached_property
    def residuals(self) -> Floats:
        return self.values - self.rows.apply(self.coefficients.effect)

    @cached_property
    def tangent(self) -> tuple[Sums, Floats]:
        """The rows and their values for prediction: each step weighs as it moves its total."""
        sums = self.rows.sums
        if self.hindcast is None:
            return sums, self.values
        left, slopes = self._linearised
        shares = slopes * np.repeat(self.rows.masses / sums.total(slopes), sums.widths)
        sums = replace(sums, weights=sums.weights * shares)
        return sums, left + sums.total(self.hindcast[0])

    @cached_property
    def likelihood(self) -> Likelihood:
        noise, log_scales, design = self.noise, self.observations.log_scales, self.design
        if not self.layout.exact:
            fine = Likelihood.of(self.layout, self.residuals, noise, log_scales)
            blocks = design.parts(design.variances)
            seasons = [b.season for b, own in blocks if isinstance(b, Harmonics) and own.any()]
            coarse = coarse_likelihood(self.rows, self.residuals, noise, seasons, self.layout.lags)
            return fine.plus(coarse) if coarse else fine
        columns, sds = design.of_sums(self.rows.sums), np.sqrt(design.variances[design.used])
        held = design.details & (len(self.rows) * len(sds) > INTEGRATED_ENTRIES)
        beta, log_ratio = self.coefficients.holding(held)
        values, log_scales = self.values - columns @ beta, log_scales + log_ratio / len(noise)
        return Likelihood.of(self.layout, values, noise, log_scales, (columns * sds)[:, ~held])

    def whitener(self, autocovariance: Floats) -> Whitener:
        return Whitener.of(self.layout, autocovariance + self.level_variance, self.noise)

    def normal_equations(
        self, design: Design, autocovariance: Floats | None, *, local: bool = False
    ) -> tuple[Floats, Floats]:
        """XᵀK⁻¹X and XᵀK⁻¹y for the columns in use; with no autocovariance, as for white noise.

        A very long record is sampled evenly, and around its shocks. If `local`, only the residuals
        around the shocks are used.
        """
        most = DESIGN_ROWS if autocovariance is not None else DESIGN_ROWS // 8
        index, layout = self.layout.sampled(0 if local else most, self._shocked(design))
        values = self.residuals if local else self.values
        columns = np.column_stack([design.of_sums(self.rows.take(index).sums), values[index]])
        if autocovariance is None:
            white = columns / np.maximum(1, np.abs(self.rows.masses[index, None]))
        else:
            white = Whitener.of(layout, autocovariance, self.noise[index])(columns)
        products = white.T @ white
        return products[:-1, :-1], products[:-1, -1]

    def _shocked(self, design: Design) -> Bools:
        wanted = np.zeros(len(self.rows), bool)
        for block in design.blocks:
            if isinstance(block, Episode):
                places: Ints = np.searchsorted(self.rows.ends, block.ends)
                wanted[places.clip(max=len(wanted) - 1)] = True
        return wanted
