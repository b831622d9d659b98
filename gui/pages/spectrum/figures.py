"""The figures of the Spectrum page."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.band import Band
from engine.inference.diagnostics.covariances import fitted_covariances, sample_covariances
from engine.inference.diagnostics.cycles import beside_seasons
from engine.inference.diagnostics.peaks import Peak
from engine.inference.fitting.linear_bayes import LinearBayes
from engine.inference.posterior.fit import Fit
from engine.records.record import KIND_NAMES, Record
from engine.spectra.classical import Estimate
from engine.work import Progress, Work
from gui.analysis.study import Truth
from gui.pages.spectrum.rivals import RivalEstimate
from gui.plots.figure import (
    Axis,
    Curve,
    Figure,
    Layer,
    Points,
    Ribbon,
    Rule,
    Segments,
    Shading,
    series_colour,
)
from gui.plots.frequencies import FrequencyScale, power_axis, squared_unit
from gui.plots.series import fan

_DOTS = 360  # for one source's periodogram, aliases included
_CURVE_POINTS = 600
_LABELLED = 3
_MOST_PANELS = 3


@dataclass(frozen=True, eq=False)
class Picture:
    """The fit at the frequencies that are drawn. Bands are of power, by level."""

    fit: Fit
    values: Record  # what the dots and rivals are made from
    lead: str
    peaks: tuple[Peak, ...]
    frequencies: Floats
    bands: dict[float, Band]
    prior_decides: Floats  # 1 or 0
    log_frequency: bool

    @property
    def scale(self) -> FrequencyScale:
        return FrequencyScale.of(self.fit.record)

    @property
    def x(self) -> Floats:
        return self.frequencies * self.scale.steps

    @property
    def centre(self) -> Floats:
        return self.bands[0.9].centre

    def figure(self, title: str, y: Axis, layers: list[Layer], caption: str) -> Figure:
        scale = self.scale
        x = scale.axis(self.frequencies[0], log=self.log_frequency)
        every = (*layers, *scale.nyquist_rules(self.fit.record))
        return Figure(title, x, y, every, top=scale.periods(), tab=title, caption=caption)


def spectrum_figure(
    picture: Picture,
    periodograms: dict[int, Estimate],
    rivals: list[RivalEstimate],
    truth: Truth | None,
    *,
    log_power: bool,
) -> Figure:
    x, record = picture.x, picture.fit.record
    dots = [layer for item in periodograms.items() for layer in _dots(picture, *item)]
    curves = [layer for rival in rivals for layer in _rival_layers(picture, rival)]
    curves += picture.scale.truth_curves(truth)
    low, high = _power_range(picture, [*dots, *curves], log_power)
    shading = Shading(x, picture.prior_decides, "Prior decides", "grey", opacity=0.14)
    layers = [
        *fan(x, picture.bands, "Estimate"),
        *[shading] * bool(picture.prior_decides.any()),
        *dots,
        *curves,
        *_marks(picture, low),
    ]
    caption = (
        "A source cannot tell a frequency from its aliases beyond its Nyquist limit, so its "
        "periodogram shows their mean power, and is repeated faintly at each of them."
    )
    y = power_axis(record, (low, high), log=log_power)
    return picture.figure("Spectrum", y, layers, caption)


def _power_range(picture: Picture, others: list[Layer], log: bool) -> tuple[float, float]:
    """Holds the band, the lines and the bulk of the rest; a periodogram has dips of any depth."""
    band = picture.bands[0.9 if log else 0.5]
    lines = np.array([line.variance for line in picture.fit.lines])
    low, high = band.lower.min(), np.r_[band.upper, lines].max()
    for layer in others:
        if isinstance(layer, Curve | Points) and (layer.y > 0).any():
            if log or isinstance(layer, Curve):
                high = max(high, layer.y.max() if log else np.quantile(layer.y, 0.99))
            low = min(low, max(np.quantile(layer.y, 0.1), band.lower.min() / 30))
    if not log:
        return 0.0, float(1.08 * high)
    low = max(low, picture.centre.min() / 1e3)
    margin = max((high / low) ** 0.05, 1.2)
    return float(low / margin), float(high * margin)


def _dots(picture: Picture, place: int, estimate: Estimate) -> list[Layer]:
    record, steps, log = picture.fit.record, picture.scale.steps, picture.log_frequency
    name = "Periodogram" + f": {record.sources[place].name}" * (len(record.sources) > 1)
    size = 4.6 if len(estimate.density) * estimate.step < 200 else 3.4
    colour = series_colour(place) if len(record.sources) > 1 else "grey"
    shown = estimate.averaged(_DOTS // 2 if log else max(_DOTS // estimate.step, 12), log=log)
    frequencies, density = shown.frequencies, shown.density
    if 1 < estimate.step <= _DOTS:
        images, alike = estimate.averaged(_DOTS // estimate.step).unfolded()
        beyond = images > frequencies[-1] * (1 + 1e-9)
        frequencies, density = np.r_[frequencies, images[beyond]], np.r_[density, alike[beyond]]
    own = frequencies <= 0.5 / record.sources[place].interval + 1e-12
    return [
        Points(frequencies[part] * steps, density[part], name, colour, size=size, opacity=opacity)
        for part, opacity in ((own, 0.8), (~own, 0.35))
    ]


def _rival_layers(picture: Picture, rival: RivalEstimate) -> list[Layer]:
    steps, frequencies = picture.scale.steps, picture.frequencies
    if rival.density:
        density = rival.density(frequencies)
    else:
        shown = rival.estimate.averaged(_CURVE_POINTS, log=picture.log_frequency)
        frequencies, density = shown.frequencies, shown.density
    x, layers = frequencies * steps, list[Layer]()
    if rival.kind == "interpolation":
        fitted = np.interp(frequencies, picture.frequencies, picture.centre)
        layers.append(Ribbon(x, density, fitted, "Power moved", rival.colour, opacity=0.16))
    # A spline may be exactly zero, which a log axis would show as a gap.
    density = np.maximum(density, picture.centre.min() * 1e-9)
    layers.append(Curve(x, density, rival.name, rival.colour, width=1.4, dash=rival.dash))
    return layers + [
        Rule(knot * steps, colour=rival.colour, dash="dotted", name="Knots", handle=f"knot {i}")
        for i, knot in enumerate(rival.knots)
    ]


def _marks(picture: Picture, floor: float) -> list[Layer]:
    """Seasonal lines, and the peaks that are not part of a season."""
    scale, layers = picture.scale, list[Layer]()
    lines = sorted(picture.fit.lines, key=lambda line: -line.variance)
    at = np.array([line.frequency for line in lines])
    if lines:
        x, y = at * scale.steps, np.array([line.variance for line in lines])
        name, labels = "Seasonal line (variance)", tuple(map(scale.period, at[:_LABELLED]))
        layers += [
            Segments(x, np.full(len(x), floor), x, np.maximum(y, floor), name, "purple"),
            Points(x, y, name, "purple", symbol="diamond", size=8, labels=labels),
        ]
    free = [peak.frequency for peak in beside_seasons(picture.fit, picture.peaks)]
    if free:
        y = np.interp(free, picture.frequencies, picture.centre)
        x, labels = np.array(free) * scale.steps, tuple(map(scale.period, free[:_LABELLED]))
        layers.append(Points(x, y, "", "blue", symbol="ring", size=9, labels=labels))
    return layers


def updating_figure(picture: Picture, estimate: LinearBayes) -> Figure:
    """Linear Bayes after each source in turn."""
    layers: list[Layer] = []
    x, sources = picture.x, [source.name for source in picture.fit.record.sources]
    # On the log scale the fit is converted to data units by one factor.
    factor = picture.centre / np.exp(estimate.moments(picture.frequencies)[0])
    for count, (name, so_far) in enumerate(estimate.after_each_source(), 1):
        band, last = so_far.band(picture.frequencies, 0.9), count == len(estimate.evidence)
        centre, lower, upper = factor * np.exp([band.centre, band.lower, band.upper])
        look = f"{'Then' if count > 1 else 'After'} {name}"
        colour = "blue" if last else series_colour(sources.index(name))
        layers += [Ribbon(x, lower, upper, look, colour), Curve(x, centre, look, colour)]
    caption = "Each estimate, with its 90% band, is the prior for the next source."
    return picture.figure("Source by source", power_axis(picture.fit.record), layers, caption)


def covariance_figures(picture: Picture, rivals: list[RivalEstimate]) -> Work[list[Figure]]:
    yield Progress(0, "Computing autocovariances")
    fit, record, grid = picture.fit, picture.values, picture.values.grid
    samples = sample_covariances(record, changes=fit.shares.trend >= 0.5)[-_MOST_PANELS:]
    if not samples:
        return []
    yield Progress(0.5, "Computing autocovariances")
    reach, figures = max(sample.reach for sample in samples), []
    models = [(rival, rival.autocovariance(reach)) for rival in rivals if rival.autocovariance]
    for sample, band in zip(samples, fitted_covariances(fit, samples), strict=True):
        x, source = (
            np.arange(len(band.centre), dtype=float) * grid.units_per_step,
            record.sources[sample.source],
        )
        layers = [
            Rule(0, vertical=False, dash="solid"),
            *fan(x, {0.9: band}, "Fit"),
            *(
                Curve(x, sample.expected(gamma)[0], r.name, r.colour, width=1.4, dash=r.dash)
                for r, gamma in models
            ),
            Points(sample.lags * grid.units_per_step, sample.values, "Sample"),
        ]
        what = f"{'changes in ' * sample.changes}{KIND_NAMES[source.kind]}s"
        figures.append(
            Figure(
                f"{source.name}: {what}",
                Axis(f"Lag ({grid.unit.removesuffix('s')}s)"),
                Axis(f"Covariance{squared_unit(record)}"),
                tuple(layers),
                tab="Autocovariance",
                in_report=False,
            )
        )
    return figures
