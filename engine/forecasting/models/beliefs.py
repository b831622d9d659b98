"""Views of a regression's posterior: densities, joint regions, and learning value by value."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from engine.arrays import Floats, Ints
from engine.band import Band, normal_band
from engine.forecasting.exploring.distribution import normal_density
from engine.forecasting.models.regression import Posterior
from engine.spectra.levinson import autoregression

_POINTS = 3000


def prior_density(belief: Posterior, index: int, points: Floats) -> Floats:
    means, sds = belief.prior_moments()
    return normal_density(points, means[index], sds[index])


def posterior_density(belief: Posterior, index: int, points: Floats) -> Floats:
    """The closed form, averaged over draws of what it takes as known."""
    means, sds = belief.conditionals
    return np.asarray(normal_density(points[:, None], means[:, index], sds[:, index]).mean(axis=1))


def t_density(belief: Posterior, index: int, points: Floats) -> Floats:
    """The curve whose central areas are the t-intervals."""
    data = belief.data
    nu, error = data.freedom, data.standard_errors[index]
    t = (points - data.estimates[index] / data.scales[index]) / error
    height = gammaln((nu + 1) / 2) - gammaln(nu / 2) - 0.5 * np.log(nu * np.pi)
    return np.asarray(np.exp(height - (nu + 1) / 2 * np.log1p(t**2 / nu)) / error)


def variance_density(belief: Posterior) -> tuple[Floats, Floats]:
    """Variances, and their exact marginal posterior density, for independent errors."""
    variances, log_density = _variance_curve(belief)
    variances, density = variances * belief.data.sd**2, np.exp(log_density - log_density.max())
    return variances, density / np.trapezoid(density, variances)


def _variance_curve(belief: Posterior) -> tuple[Floats, Floats]:
    """Standard variances that span the draws, and log p(σ²) + a constant, with β integrated out."""
    data, prior, drawn = belief.data, belief.prior, belief.draws.variances
    variances = np.geomspace(drawn.min() ** 1.2 / np.median(drawn) ** 0.2, drawn.max(), _POINTS)
    precision = data.gram / variances[:, None, None] + np.diag(prior.precisions)
    pull = prior.precisions * prior.means
    return variances, -0.5 * (
        (len(data.values) + prior.count + 2) * np.log(variances)
        + (data.freedom + prior.count * prior.variance) / variances
        + np.linalg.slogdet(precision)[1]
        - np.linalg.solve(precision, pull) @ pull
    )


def joint_regions(belief: Posterior, levels: tuple[float, ...]) -> list[tuple[Floats, Floats]]:
    """Closed outlines (mean, variance) of the highest-density regions, for independent errors.

    p(μ, σ²) = p(σ²) N(μ; m(σ²), s²(σ²)). A region's edge is where that density equals its
    quantile among the draws.
    """
    data, drawn = belief.data, belief.draws.variances
    variances, log_density = _variance_curve(belief)
    means, sds = (part[:, 0] for part in belief.given(variances))
    ridge = log_density - np.log(sds)
    top, centre, sd = (np.interp(drawn, variances, part) for part in (ridge, means, sds))
    heights = top - 0.5 * ((belief.coefficients[:, 0] - centre) / sd) ** 2
    outlines = []
    for edge in np.quantile(heights, 1 - np.array(levels)):
        inside = ridge >= edge
        reach = sds[inside] * np.sqrt(2 * (ridge[inside] - edge))
        x = np.append(means[inside] - reach, (means[inside] + reach)[::-1])
        y = np.append(variances[inside], variances[inside][::-1]) * data.sd**2
        outlines.append((np.append(x, x[:1]), np.append(y, y[:1])))
    return outlines


@dataclass(frozen=True)
class Learning:
    times: Ints
    means: Floats
    sds: Floats

    def band(self, level: float) -> Band:
        return normal_band(self.means, self.sds, level)


def learning(belief: Posterior) -> Learning:
    """The mean's posterior after each value, with everything else held at its estimate.

    Each value adds its precision 1 / σ². With autocorrelated errors what is new in a value is
    y(t) - Σ φ y(t - lag), which adds (1 - Σφ)² / σ². The first values have fewer lags to go by.
    """
    data = belief.data
    effects = belief.coefficients[:, 1:].mean(axis=0) * data.scales[1:]
    (mean, *_), (sd, *_) = belief.prior_moments()
    values, partials = (
        data.values - effects @ data.columns[1:] - mean,
        belief.draws.partials.mean(0),
    )
    news, masses, variances = np.empty((3, len(values)))
    for order in range(belief.order + 1):
        filter_ = np.append(1, -autoregression(partials[:order]))
        end = order + 1 if order < belief.order else None
        news[order:end], masses[order:end] = (
            np.convolve(values[:end], filter_, "valid"),
            filter_.sum(),
        )
        variances[order:end] = np.median(belief.variances) / np.prod(1 - partials[order:] ** 2)
    precision = sd**-2 + np.cumsum(masses**2 / variances)
    means = mean + np.cumsum(masses * news / variances) / precision
    return Learning(data.times, means, precision**-0.5)
