"""A figure's layers in the coordinates of its axes, with the ranges that hold them. No Qt."""

import math
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Floats
from gui.plots.figure import (
    Axis,
    Bars,
    Curve,
    Figure,
    HeatMap,
    Layer,
    Points,
    Ribbon,
    Rule,
    Segments,
    Shading,
    Span,
)

Range = tuple[float, float]


def to_axis(axis: Axis, values: Floats | float) -> Floats:
    array = np.atleast_1d(np.asarray(values, dtype=float))
    if not axis.log:
        return array
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.log10(array))


def from_axis(axis: Axis, place: float) -> float:
    return 10.0 ** min(place, 300) if axis.log else place


@dataclass(frozen=True, eq=False)
class Shape:
    """A layer's coordinates. `ordered` says that each x increases, so a view is a slice."""

    layer: Layer
    xs: tuple[Floats, ...]
    ys: tuple[Floats, ...]
    ordered: bool
    contours: tuple[Floats, ...] = ()
    integral: tuple[Floats, Floats] | None = None  # a shading's cuts, and its area up to each

    def within(self, view: Range, margin: int = 1) -> slice:
        if not self.ordered:
            return slice(0, None)
        first = int(np.searchsorted(self.xs[-1], view[0])) - margin
        return slice(max(first, 0), int(np.searchsorted(self.xs[0], view[1], "right")) + margin)


@dataclass(frozen=True, eq=False)
class Geometry:
    shapes: tuple[Shape, ...]
    x: Range
    y: Range
    reach: Range  # of x, with what lies beyond the axis's limits


_known: WeakKeyDictionary[Figure, Geometry] = WeakKeyDictionary()


def geometry(figure: Figure) -> Geometry:
    """Worked out once, so a job can do it before the window needs it."""
    if figure not in _known:
        shapes = tuple(_shape(layer, figure) for layer in figure.layers)
        counted = [shape for shape in shapes if getattr(shape.layer, "in_range", True)]
        padded = any(isinstance(shape.layer, Points | Bars | Segments) for shape in counted)
        ends = [np.array(extent(x)) for shape in counted for x in shape.xs]
        x = _range(figure.x, ends, _padding(shapes, 0.015 * padded))
        reach = extent(np.concatenate([np.array(x), *ends]))
        _known[figure] = Geometry(shapes, x, y_range(figure, shapes, x), reach)
    return _known[figure]


def y_range(figure: Figure, shapes: tuple[Shape, ...], view: Range) -> Range:
    counted = [shape for shape in shapes if getattr(shape.layer, "in_range", True)]
    arrays = [y[s.within(view, 0)] for s in counted for y in s.ys]
    if not any(map(len, arrays)):
        arrays = [y[s.within(view)] for s in counted for y in s.ys]
    return _range(figure.y, arrays, _padding(shapes, 0.06))


def _padding(shapes: tuple[Shape, ...], usual: float) -> float:
    return 0.0 if any(isinstance(shape.layer, HeatMap) for shape in shapes) else usual


def extent(values: Floats) -> Range:
    """The least and greatest finite values; (inf, -inf) if there are none."""
    if len(values):
        low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        if math.isfinite(low) and math.isfinite(high):
            return low, high
    finite = values[np.isfinite(values)]
    return float(finite.min(initial=math.inf)), float(finite.max(initial=-math.inf))


def _range(axis: Axis, arrays: list[Floats], padding: float) -> Range:
    extents = [extent(array) for array in arrays]
    low = min((e[0] for e in extents), default=math.inf)
    high = max((e[1] for e in extents), default=-math.inf)
    if low > high:
        low, high = 0.0, 1.0
    limits = [math.nan if x is None else float(to_axis(axis, x)[0]) for x in axis.limits]
    fixed_low, fixed_high = map(math.isfinite, limits)
    low, high = limits[0] if fixed_low else low, limits[1] if fixed_high else high
    if high - low <= 1e-13 * abs(low):
        reach = 86400 if axis.dated else abs(low) * 0.1 or 1.0
        return low - reach * (not fixed_low), low + reach
    pad = padding * (high - low)
    return low - pad * (not fixed_low), high + pad * (not fixed_high)


def _shape(layer: Layer, figure: Figure) -> Shape:
    xs: tuple[Floats | float, ...]
    ys: tuple[Floats | float, ...]
    match layer:
        case Curve() | Points() | HeatMap():
            xs, ys = (layer.x,), (layer.y,)
        case Ribbon():
            xs, ys = (layer.x,), (layer.lower, layer.upper)
        case Segments():
            xs, ys = (layer.x0, layer.x1), (layer.y0, layer.y1)
        case Bars():
            bottom = np.zeros(len(layer.top)) if layer.bottom is None else layer.bottom
            xs, ys = (layer.left, layer.right), (bottom, layer.top)
        case Shading():
            xs, ys = (layer.x,), ()
        case Rule():
            xs, ys = ((layer.at,), ()) if layer.vertical else ((), (layer.at,))
        case Span():
            xs, ys = (layer.start, layer.end), ()
    x = tuple(to_axis(figure.x, values) for values in xs)
    y = tuple(to_axis(figure.y, values) for values in ys)
    if isinstance(layer, HeatMap):
        lines = tuple(_contour(x[0], y[0], layer.z, level) for level, _ in layer.contours)
        return Shape(layer, x, y, False, lines)
    ordered = bool(x) and all((each[1:] >= each[:-1]).all() for each in x)
    integral = _integral(x[0], layer.strength) if isinstance(layer, Shading) else None
    return Shape(layer, x, y, ordered, integral=integral)


def _integral(x: Floats, strength: Floats) -> tuple[Floats, Floats] | None:
    """Each strength holds half way to its neighbours. A log axis has no place for zero."""
    x, strength = x[placed := np.isfinite(x)], strength[placed]
    if len(x) < 2:
        return None
    cuts = np.r_[1.5 * x[0] - x[1] / 2, (x[1:] + x[:-1]) / 2, 1.5 * x[-1] - x[-2] / 2]
    return cuts, np.append(0, np.cumsum(np.nan_to_num(strength) * np.diff(cuts)))


def _contour(x: Floats, y: Floats, z: Floats, level: float) -> Floats:
    """Marching squares: (segments, 2 ends, x and y), joining the crossings of each cell's edges."""
    corners = np.array([(0, 0), (0, 1), (1, 1), (1, 0)])
    height = np.nan_to_num(z - level, nan=-1e300, neginf=-1e300, posinf=1e300)
    rows, columns = height.shape
    start = np.stack([height[i : rows - 1 + i, j : columns - 1 + j] for i, j in corners], axis=-1)
    end = np.roll(start, -1, axis=-1)
    crossed = (start > 0) != (end > 0)
    row, column, edge = np.nonzero(crossed)
    share = start[crossed] / (start[crossed] - end[crossed])
    offset = corners[edge] + share[:, None] * (corners[(edge + 1) % 4] - corners[edge])
    across = np.interp(column + offset[:, 1], np.arange(columns), x)
    up = np.interp(row + offset[:, 0], np.arange(rows), y)
    return np.stack([across, up], axis=-1).reshape(-1, 2, 2)


def envelope(
    x: Floats, lower: Floats, upper: Floats, view: Range, columns: int
) -> tuple[Floats, Floats, Floats]:
    """Each pixel column's first x, least `lower` and greatest `upper`: no peak is lost."""
    edges = np.searchsorted(x, np.linspace(*view, columns + 1))
    starts = np.unique(np.clip(np.append(edges, 0), 0, len(x) - 1))
    return x[starts], np.fmin.reduceat(lower, starts), np.fmax.reduceat(upper, starts)
