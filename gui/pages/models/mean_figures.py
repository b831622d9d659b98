"""The figures of the Bayesian mean and regression."""

from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.band import Band, band_of_draws
from engine.errors import MultirateError
from engine.forecasting.exploring.correlation import correlogram
from engine.forecasting.exploring.distribution import Distribution, distribution
from engine.forecasting.models import beliefs
from engine.forecasting.models.gibbs import CHAINS
from engine.forecasting.models.regression import Posterior
from engine.records.grid import Grid
from gui.formats import number, percent
from gui.plots.figure import (
    Axis,
    Bars,
    Colour,
    Curve,
    Figure,
    Layer,
    Points,
    Ribbon,
    Segments,
    Span,
    series_colour,
    time_axis,
)
from gui.plots.series import correlogram_figures, fan, histogram_figure

_REGIONS = (0.5, 0.9, 0.99)


def beliefs_figure(first: Posterior, independent: Posterior, axis: Axis, level: float) -> Figure:
    """Each curve gets points of its own, as their widths can differ a thousandfold."""
    (mean, *_), (sd, *_) = first.prior_moments()
    bands = first.interval(0.98), independent.interval(0.999), first.data.t_interval(0.999)
    ranges = [(band.lower[0], band.upper[0]) for band in bands]
    if 3 * sd < 4 * np.ptp(ranges):
        ranges.append((mean - 3 * sd, mean + 3 * sd))
    ranges.append((np.min(ranges), np.max(ranges)))
    x = np.unique([np.linspace(*ends, 120) for ends in ranges])
    density, prior = beliefs.posterior_density(first, 0, x), beliefs.prior_density(first, 0, x)
    layers: list[Layer] = [
        Ribbon(x, np.zeros(len(x)), density),
        Curve(x, density, "Posterior", width=2.4),
        Curve(x, prior, "Prior", "orange"),
    ]
    if first.order:
        alone = beliefs.posterior_density(independent, 0, x)
        layers.append(Curve(x, alone, "Posterior if independent", "green", width=1.4))
    student = beliefs.t_density(first, 0, x)
    layers.append(Curve(x, student, "t-interval", "ink", width=1.2, dash="dashed"))
    # A far narrower curve may leave the top of the view, or it would flatten the posterior.
    top = 1.05 * np.clip(max(student.max(), prior.max()), density.max(), 4 * density.max())
    looks: tuple[tuple[Band, str, Colour], ...] = (
        (first.interval(level), "Posterior", "blue"),
        (first.data.t_interval(level), "t-interval", "ink"),
    )
    for row, (band, name, colour) in enumerate(looks, 1):
        height = np.array([-0.04 * row * top])
        layers.append(
            Segments(band.lower[:1], height, band.upper[:1], height, name, colour, width=4)
        )
    y = Axis("Density", limits=(-0.12 * top, top))
    return Figure(
        f"Prior, posterior and {percent(level)} intervals", axis, y, tuple(layers), tab="Mean"
    )


def variance_figures(
    first: Posterior, independent: Posterior, unit: str, level: float
) -> list[Figure]:
    if first.sd_known:
        return []
    shape, interval = _bulk(first.error_variances, level, 0.98 if first.order else 0.998)
    bars = Bars(shape.edges[:-1], shape.edges[1:], shape.density, "Draws", "grey", opacity=0.45)
    layers: list[Layer] = [interval, bars]
    if not independent.sd_known:
        x, density = beliefs.variance_density(independent)
        shown = density > 1e-3 * density.max()
        name = "Posterior if independent" if first.order else "Posterior"
        layers.append(Curve(x[shown], density[shown], name, "green" if first.order else "blue"))
    title, axes = "The variance's marginal posterior", (_variance_axis(unit), Axis("Density"))
    return [Figure(title, *axes, tuple(layers), tab="Variance", in_report=False)]


def _variance_axis(unit: str) -> Axis:
    return Axis(f"Variance ({unit}²)" if unit and " " not in unit else "Variance")


def _bulk(draws: Floats, level: float, share: float) -> tuple[Distribution, Span]:
    """The histogram of that share of the draws, and their interval."""
    if not np.isfinite(draws).all():
        raise MultirateError("The prior is too far from these values to compute with.")
    bulk, band = band_of_draws(draws, share), band_of_draws(draws, level)
    shape = distribution(draws[(bulk.lower <= draws) & (draws <= bulk.upper)])
    lower, upper = float(band.lower), float(band.upper)
    name = f"{percent(level)}: {number(lower, 4)} to {number(upper, 4)}"
    return replace(shape, density=share * shape.density), Span(lower, upper, name, "blue")


def joint_figures(belief: Posterior, axis: Axis, unit: str, correlated: bool) -> list[Figure]:
    if belief.sd_known:
        return []
    draws = belief.coefficients[::5, 0], belief.variances[::5]
    layers: list[Layer] = [Points(*draws, "Draws", "grey", size=2.5, opacity=0.5, in_range=False)]
    for index, outline in enumerate(beliefs.joint_regions(belief, _REGIONS)):
        layers.append(Curve(*outline, f"{percent(_REGIONS[index])} region", series_colour(index)))
    title = "Mean and variance together" + ", if the values were independent" * correlated
    return [Figure(title, axis, _variance_axis(unit), tuple(layers), tab="Joint", in_report=False)]


def learning_figure(belief: Posterior, grid: Grid, axis: Axis, level: float) -> Figure:
    learnt = beliefs.learning(belief)
    x, band = grid.positions(learnt.times), learnt.band(level)
    settled = slice(min(len(x) // 10, 5), None)
    y = replace(axis, limits=(band.lower[settled].min(), band.upper[settled].max()))
    layers = fan(x, {level: band}, "Posterior mean")
    caption = "The variance, the effects and any autocorrelation are held at their estimates."
    title = "The posterior, one value at a time"
    return Figure(
        title, time_axis(grid), y, layers, tab="Learning", caption=caption, in_report=False
    )


def predictive_figure(draws: Floats, level: float, axis: Axis, held: bool) -> Figure:
    shape, interval = _bulk(draws, level, 0.998)
    title = "The next value" + ", if the other columns stay as they last were" * held
    figure = histogram_figure(shape, axis, "Next value", interval)
    return replace(figure, title=title, in_report=False)


def chain_figures(belief: Posterior, axis: Axis) -> tuple[Figure, ...]:
    draws = belief.coefficients[:, 0]
    chains = draws.reshape(CHAINS, -1)
    x = np.arange(1.0, chains.shape[1] + 1)
    layers = tuple(
        Curve(x, chain, f"Chain {index + 1}", series_colour(index), width=1, opacity=0.6)
        for index, chain in enumerate(chains)
    )
    lags = Axis("Lag (draws of the mean)")
    return (
        Figure("Trace", Axis("Draw"), axis, layers, tab="Trace", in_report=False),
        *correlogram_figures(correlogram(draws, 30), lags, "Mixing", in_report=False),
    )
