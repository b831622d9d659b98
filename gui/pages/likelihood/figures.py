"""Likelihood curves and surfaces, and the spectrum of a point on them."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.inference.surfaces.models import Parameter
from engine.inference.surfaces.modes import Surface
from engine.records.record import Record
from gui.analysis.study import Truth
from gui.formats import percent
from gui.plots.figure import (
    Axis,
    Curve,
    Figure,
    HeatMap,
    Layer,
    Points,
    Rule,
    series_colour,
)
from gui.plots.frequencies import FrequencyScale, power_axis

FREQUENCIES = np.linspace(0, 0.5, 1025)
_BELOW_TOP = "Log-likelihood, less its maximum"
_LABELLED = 8
_MOST_PARTS = 4


@dataclass(frozen=True, eq=False)
class Walk:
    """A local optimiser's path as full points, and the log-spectra at its two ends."""

    points: Floats
    log_likelihoods: Floats  # at the two ends
    log_spectra: tuple[Floats, Floats]


@dataclass(frozen=True, eq=False)
class Drawing:
    record: Record
    scale: FrequencyScale
    surface: Surface

    def parameter(self, axis: int) -> Parameter:
        box = self.surface.box
        return box.model.parameters[box.axes[axis]]

    def factor(self, axis: int) -> float:
        """From the engine's units to those shown."""
        return self.scale.steps if self.parameter(axis).frequency else 1.0

    def along(self, axis: int, points: Floats) -> Floats:
        return points[:, self.surface.box.axes[axis]] * self.factor(axis)

    def coordinates(self, axis: int, count: int) -> Floats:
        box = self.surface.box
        return np.linspace(box.low[axis], box.high[axis], count) * self.factor(axis)

    def axis(self, axis: int) -> Axis:
        parameter = self.parameter(axis)
        limits = parameter.low * self.factor(axis), parameter.high * self.factor(axis)
        unit = f" (cycles per {self.scale.unit})" * parameter.frequency
        return Axis(parameter.name + unit, limits=limits)

    def figure(self, title: str, tab: str, y: Axis, layers: list[Layer]) -> Figure:
        top = self.scale.periods() if self.parameter(0).frequency else None
        rules = self.scale.nyquist_rules(self.record) if top else []
        return Figure(title, self.axis(0), y, (*layers, *rules), top=top, tab=tab, weight=1.9)

    def marks(self, walk: Walk | None) -> list[Layer]:
        """The modes, numbered as in their table, and the optimiser's way."""
        modes, flat = self.surface.modes, self.surface.log_likelihoods.ndim == 1

        def placed(points: Floats, log_likelihoods: Floats) -> tuple[Floats, Floats]:
            up = log_likelihoods - modes[0].log_likelihood if flat else self.along(1, points)
            return self.along(0, points), up

        labels = tuple(
            f"{rank}: {percent(mode.share)}" if mode.share > 1e-4 else str(rank)
            for rank, mode in enumerate(modes[:_LABELLED], 1)
        )
        x, y = placed(
            np.array([m.point for m in modes]), np.array([m.log_likelihood for m in modes])
        )
        layers: list[Layer] = [Points(x, y, "Mode", "red", symbol="cross", size=8, labels=labels)]
        if walk:
            x, y = placed(walk.points[[0, -1]], walk.log_likelihoods)
            if not flat:
                path = self.along(0, walk.points), self.along(1, walk.points)
                layers.append(Curve(*path, "Optimiser", "orange", width=2))
            layers += [
                Points(x[:1], y[:1], "Clicked", "orange", size=9),
                Points(x[1:], y[1:], "Optimiser", "orange", symbol="ring", size=15),
            ]
        return layers


def heat_figure(drawing: Drawing, walk: Walk | None) -> Figure:
    surface = drawing.surface
    top = surface.modes[0].log_likelihood
    regions = [(surface.credible_floor(p) - top, f"{percent(p)} region") for p in (0.95, 0.5)]
    layers = [_heat_map(drawing, surface.log_likelihoods - top, regions), *drawing.marks(walk)]
    return drawing.figure("Likelihood", "Surface", drawing.axis(1), layers)


def _heat_map(
    drawing: Drawing, log_likelihoods: Floats, regions: list[tuple[float, str]]
) -> HeatMap:
    finite = log_likelihoods[np.isfinite(log_likelihoods)]
    depth = max(-float(np.quantile(finite, 0.3)), 5.0) if finite.size else 5.0
    contours = [(-depth * share, "") for share in (0.1, 0.25, 0.45, 0.7)]
    return HeatMap(
        drawing.coordinates(0, len(log_likelihoods)),
        drawing.coordinates(1, len(log_likelihoods)),
        np.where(np.isfinite(log_likelihoods), log_likelihoods, np.nan).T,
        "Below the maximum",
        limits=(-depth, 0),
        contours=(*contours, *regions),
    )


def part_figures(drawing: Drawing, parts: dict[int, Floats]) -> list[Figure]:
    """Each source's part of a surface, less its own maximum."""
    figures: list[Figure] = []
    for place, part in list(parts.items())[:_MOST_PARTS]:
        title = drawing.record.sources[place].name + ", given the slower" * bool(figures)
        layers: list[Layer] = [_heat_map(drawing, part - part.max(), [])]
        figure = drawing.figure(title, "Each source", drawing.axis(1), layers)
        figures.append(replace(figure, top=None, in_report=False))
    return figures


def curve_figure(drawing: Drawing, parts: dict[int, Floats], walk: Walk | None) -> Figure:
    """The total, and each source's part less its own maximum."""
    surface, layers = drawing.surface, list[Layer]()
    x, top = drawing.coordinates(0, len(surface.log_likelihoods)), surface.modes[0].log_likelihood
    for place, part in parts.items():
        name = drawing.record.sources[place].name
        layers.append(Curve(x, part - part.max(), name, series_colour(place), width=1.3))
    layers += [
        Curve(x, surface.log_likelihoods - top, "Total", width=2.2),
        Rule(surface.credible_floor(0.95) - top, vertical=False, dash="dotted", name="95% region"),
        *drawing.marks(walk),
    ]
    return drawing.figure("Likelihood curve", "Curve", Axis(_BELOW_TOP), layers)


def spectrum_figure(
    drawing: Drawing, best: Floats, walk: Walk | None, truth: Truth | None, tab: str
) -> Figure:
    x = FREQUENCIES * drawing.scale.steps
    layers: list[Layer] = [Curve(x, np.exp(best), "Highest mode", "red")]
    if walk:
        clicked, reached = np.exp(walk.log_spectra)
        layers += [
            Curve(x, clicked, "Clicked", "orange"),
            Curve(x, reached, "Optimiser", "orange", dash="dashed"),
        ]
    return Figure(
        "Model's spectrum",
        replace(drawing.scale.axis(), timeline=True),  # which gives it a row of its own
        power_axis(drawing.record),
        (*layers, *drawing.scale.truth_curves(truth)),
        tab=tab,
        in_report=walk is not None,
    )
