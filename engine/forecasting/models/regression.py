"""The Bayesian mean of normal values, alone or with regressors.

Regressors are centred, so the first coefficient is always the mean.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from engine.arrays import Floats, Ints
from engine.band import Band, band_of_draws, normal_band, tails
from engine.errors import MultirateError
from engine.forecasting.exploring.correlation import best_partials
from engine.forecasting.exploring.series import Series
from engine.forecasting.models.gibbs import Chain, Conjugates, lagged_products, sample
from engine.forecasting.settings import Prior
from engine.spectra.levinson import autoregression

DRAWS = 10_000
MOST_REGRESSORS = 30
_THINNED = 500
_MOST_LAGS = 25
_NEARLY_KNOWN = 3  # times the strength of the data; the sampler slows as this grows


@dataclass(frozen=True)
class LeastSquares:
    """The complete rows of a series and its regressors, and the classical fit to them."""

    names: tuple[str, ...]
    times: Ints
    values: Floats
    columns: Floats  # (k, n): ones, then each regressor centred and scaled
    centres: Floats
    scales: Floats
    gram: Floats
    estimates: Floats  # for the scaled columns
    residuals: Floats
    sd: float

    @classmethod
    def of(cls, series: Series, regressors: Mapping[str, Floats] | None = None) -> LeastSquares:
        regressors = regressors or {}
        if len(regressors) > MOST_REGRESSORS:
            raise MultirateError(f"A regression takes at most {MOST_REGRESSORS} regressors.")
        columns = np.array([np.ones(len(series.values)), *regressors.values()])
        whole = series.seen & np.isfinite(columns).all(axis=0)
        if not whole.all():
            series = series.take(whole)
            columns = columns[:, whole]
        values = series.require(len(columns) + 2, "A regression" if regressors else "A mean")
        for name, column in zip(regressors, columns[1:], strict=True):
            if np.ptp(column) == 0:
                raise MultirateError(f"“{name}” does not vary, so its effect cannot be measured.")
        centres = np.append(0, columns[1:].mean(axis=1))
        scales = np.append(1, columns[1:].std(axis=1))
        columns[1:] = (columns[1:] - centres[1:, None]) / scales[1:, None]
        gram, mean = columns @ columns.T, values.mean()
        if np.linalg.cond(gram) > 1e10:
            raise MultirateError("One regressor repeats what the others say. Leave one out.")
        estimates = np.linalg.solve(gram, columns @ (values - mean))
        residuals = values - mean - estimates @ columns
        estimates[0] += mean
        sd = float(np.sqrt(residuals @ residuals / (len(values) - len(columns))))
        if sd <= 1e-12 * values.std():
            raise MultirateError("The regressors give the values exactly: nothing is uncertain.")
        names = ("Mean", *regressors)
        return cls(
            names, series.times, values, columns, centres, scales, gram, estimates, residuals, sd
        )

    @property
    def freedom(self) -> int:
        return len(self.values) - len(self.names)

    @property
    def standard_errors(self) -> Floats:
        return np.asarray(self.sd * np.sqrt(np.diag(np.linalg.inv(self.gram))) / self.scales)

    def t_interval(self, level: float) -> Band:
        reach = stdtrit(self.freedom, tails(level)[1]) * self.standard_errors
        centre = self.estimates / self.scales
        return Band(centre, centre - reach, centre + reach)

    @cached_property
    def partials(self) -> Floats:
        """Of the autoregression that the residuals follow, gaps closed up; none if independent."""
        return best_partials(self.residuals, min(_MOST_LAGS, self.freedom // 5))

    @property
    def order(self) -> int:
        return len(self.partials)

    def products(self, order: int) -> Floats:
        if order == 0:  # residuals are orthogonal to the columns
            products = np.zeros((1, 1, len(self.names) + 1, len(self.names) + 1))
            products[0, 0, 0, 0], products[0, 0, 1:, 1:] = self.freedom, self.gram
            return products
        return self._lagged_products

    @cached_property
    def _lagged_products(self) -> Floats:
        products = lagged_products(np.vstack([self.residuals / self.sd, self.columns]), self.order)
        # A trace of white noise, or an exact cycle would leave only rounding error to divide by.
        products[:, :, 0, 0] += 1e-10 * self.freedom * np.eye(self.order + 1)
        return products


@dataclass(frozen=True)
class Posterior:
    """`prior` and `draws` are of (β - least squares) / sd, which has no units."""

    data: LeastSquares
    prior: Conjugates
    draws: Chain
    seed: int

    @property
    def order(self) -> int:
        return int(self.draws.partials.shape[1])

    @cached_property
    def lags(self) -> Floats:
        """(draws, order) coefficients of the errors' autoregression."""
        return autoregression(self.draws.partials)

    @property
    def sd_known(self) -> bool:
        return bool(np.isinf(self.prior.count))

    @property
    def near_unit_root(self) -> bool:
        """Whether the errors may wander: n (1 - Σφ) is short of Dickey and Fuller's 5% point."""
        slack = 1 - self.lags.sum(axis=1).mean()
        return bool(self.order and len(self.data.values) * slack < 14)

    @cached_property
    def coefficients(self) -> Floats:
        """(draws, k), in data units for each unit of a regressor."""
        return self.in_units(self.draws.coefficients)

    @property
    def variances(self) -> Floats:
        """Of a value about its mean, or about its autoregression if there is one."""
        return self.draws.variances * self.data.sd**2

    @property
    def error_variances(self) -> Floats:
        """Of a value about its mean, whether or not the errors are correlated."""
        return np.asarray(self.variances / np.prod(1 - self.draws.partials**2, axis=1))

    @property
    def standard_errors(self) -> Floats:
        """Each coefficient's posterior standard deviation."""
        means, sds = self.conditionals
        return np.asarray(np.sqrt(means.var(axis=0) + (sds**2).mean(axis=0)))

    def in_units(self, standard: Floats) -> Floats:
        return (self.data.estimates + self.data.sd * standard) / self.data.scales

    def prior_moments(self) -> tuple[Floats, Floats]:
        """Each coefficient's mean and standard deviation beforehand."""
        sds = self.data.sd / np.sqrt(self.prior.precisions) / self.data.scales
        return self.in_units(self.prior.means), sds

    def given(self, variances: Floats, lags: Floats | None = None) -> tuple[Floats, Floats]:
        """The closed form: β's means and sds, (draws, k), for each standard variance and lags."""
        filters = np.ones((len(variances), 1))
        if lags is not None:
            filters = np.hstack([filters, -lags])
        products = self.data.products(filters.shape[1] - 1)
        pairs = filters[:, :, None] * filters[:, None, :] / variances[:, None, None]
        gram = np.tensordot(pairs, products, 2)
        covariance = np.linalg.inv(gram[:, 1:, 1:] + np.diag(self.prior.precisions))
        pull = gram[:, 1:, 0] + self.prior.precisions * self.prior.means
        sds = np.sqrt(np.diagonal(covariance, axis1=1, axis2=2)) * self.data.sd / self.data.scales
        return self.in_units(np.einsum("dab,db->da", covariance, pull)), sds

    @cached_property
    def conditionals(self) -> tuple[Floats, Floats]:
        """`given` for some of the draws. Averages of these are steadier than the draws' own."""
        every = slice(None, None, max(1, len(self.variances) // _THINNED))
        return self.given(self.draws.variances[every], self.lags[every])

    def interval(self, level: float) -> Band:
        """Of each coefficient: exact if the variance is known and the errors are independent."""
        means, sds = self.conditionals
        if self.sd_known:
            return normal_band(means[0], sds[0], level)
        return replace(band_of_draws(self.coefficients, level), centre=means.mean(axis=0))

    def predictive(self, horizon: int, regressors: Floats | None = None) -> Floats:
        """(draws, horizon) of the next values. `regressors` is (k - 1, horizon); None: as last."""
        data, order = self.data, self.order
        columns = np.repeat(data.columns[:, -1:], horizon, axis=1)
        if regressors is not None:
            columns[1:] = (regressors - data.centres[1:, None]) / data.scales[1:, None]
        beta, rng = self.draws.coefficients, np.random.default_rng([self.seed, 1])
        recent = slice(len(data.values) - order, None)
        past = data.residuals[recent] / data.sd - beta @ data.columns[:, recent]
        shocks = np.sqrt(self.draws.variances)[:, None] * rng.standard_normal((len(beta), horizon))
        errors = np.hstack([past, shocks])
        for h in range(horizon if order else 0):
            errors[:, order + h] += (errors[:, h : order + h] * self.lags[:, ::-1]).sum(axis=1)
        return np.asarray(data.estimates @ columns + data.sd * (beta @ columns + errors[:, order:]))


def posterior(
    data: LeastSquares,
    prior: Prior = Prior(),  # noqa: B008
    *,
    autocorrelated: bool = False,
    draws: int = DRAWS,
    seed: int = 0,
) -> Posterior:
    """With `autocorrelated`, errors follow an autoregression of order `data.order`.

    A known standard deviation is then a strong guess, as the innovations' is still unknown.
    """
    strengths = (prior.strength, prior.slope_strength, prior.sd_strength)
    if not all(0 < number < np.inf for number in (*strengths, 1 if prior.sd is None else prior.sd)):
        raise MultirateError("A prior's strengths and its standard deviation must be above zero.")
    partials = data.partials if autocorrelated else np.empty(0)
    order = len(partials)
    variance = 1.0 if prior.sd is None else (prior.sd / data.sd) ** 2
    means = -data.estimates / data.sd
    means[0] = 0 if prior.mean is None else (prior.mean - data.estimates[0]) / data.sd
    # Effects are weighed against the whole spread of the values, not the part left unexplained.
    spread = variance if prior.sd else max(1.0, float(data.values.var()) / data.sd**2)
    precisions = np.full(len(means), prior.slope_strength / spread)
    precisions[0] = prior.strength / variance
    count = prior.sd_strength
    if prior.sd_known:
        count = _NEARLY_KNOWN * len(data.values) if order else np.inf
    conjugates = Conjugates(means, precisions, variance, count)
    drawn = sample(data.products(order), len(data.values), conjugates, partials, draws, seed)
    return Posterior(data, conjugates, drawn, seed)
