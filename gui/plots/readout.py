"""What lies under the pointer, in the data's units."""

import math

import numpy as np

from gui.formats import number
from gui.plots.figure import Axis, Curve, Figure, HeatMap, Points, Ribbon
from gui.plots.geometry import from_axis, geometry
from gui.plots.layers import nearest_cells

_REACH = 8  # pixels


def axis_text(axis: Axis, place: float) -> str:
    value = from_axis(axis, place)
    return axis.readout(value) if axis.readout else number(value, 4)


def nearest_point(
    figure: Figure, x: float, y: float, pixel: tuple[float, float]
) -> tuple[str, int, float, float] | None:
    """The closest marker within reach, as (layer name, index, x, y); `pixel` is a pixel's size."""
    best, found = float(_REACH), None
    for shape in geometry(figure).shapes:
        if isinstance(layer := shape.layer, Points):
            part = shape.within((x - _REACH * pixel[0], x + _REACH * pixel[0]), 0)
            gaps = np.hypot((shape.xs[0][part] - x) / pixel[0], (shape.ys[0][part] - y) / pixel[1])
            if (gaps <= best).any():
                best, i = float(np.nanmin(gaps)), part.start + int(np.nanargmin(gaps))
                found = (layer.name, i, float(layer.x[i]), float(layer.y[i]))
    return found


def readout(figure: Figure, x: float, y: float, pixel: tuple[float, float]) -> list[str]:
    def value(place: float) -> str:
        return axis_text(figure.y, place)

    lines = {figure.x.label: axis_text(figure.x, x)}
    if figure.top and figure.top.readout:
        lines[figure.top.label] = figure.top.readout(from_axis(figure.x, x))
    lines[figure.y.label] = value(y)
    for shape in geometry(figure).shapes:
        layer = shape.layer
        if isinstance(layer, HeatMap):
            column = int(nearest_cells(shape.xs[0], np.array([x]))[0])
            row = int(nearest_cells(shape.ys[0], np.array([y]))[0])
            inside = 0 <= column < len(layer.x) and 0 <= row < len(layer.y)
            if inside and math.isfinite(z := layer.z[row, column]):
                text = layer.classes[int(z)][0] if layer.classes else number(z, 4)
                lines[layer.name or "Here"] = text
        elif isinstance(layer, Curve | Ribbon) and layer.name and shape.ordered:
            xs = shape.xs[0]
            if len(xs) and xs[0] <= x <= xs[-1]:
                i = int(np.searchsorted(xs, x))
                i -= i > 0 and x - xs[i - 1] < xs[i] - x
                lines[layer.name] = " to ".join(value(ys[i]) for ys in shape.ys)
    if point := nearest_point(figure, x, y, pixel):
        lines[point[0] or "Marker"] = (figure.y.readout or (lambda v: number(v, 6)))(point[3])
    return [f"{name[:48]}: {text}" for name, text in lines.items()][:12]
