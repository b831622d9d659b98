"""Paints one layer in pixels, thinned to what the pixels can show."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF
from shiboken6 import VoidPtr

from engine.arrays import Floats
from gui.plots.figure import Bars, Curve, HeatMap, Points, Ribbon, Rule, Segments, Shading, Span
from gui.plots.geometry import Range, Shape, envelope, extent
from gui.theme import Colours

# More marks than this in view are drawn as their outline or as a picture of the cells they fill.
_MOST_MARKS = 1500
_DASHES = {"solid": [], "dashed": [4.0, 3.0], "dotted": [1.0, 2.0]}
_OUTLINES = {
    "square": [(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
    "diamond": [(0, -1.25), (1.25, 0), (0, 1.25), (-1.25, 0)],
    "triangle": [(0, -1.2), (1.15, 0.9), (-1.15, 0.9)],
    "above": [(0, -1.2), (1.15, 0.9), (-1.15, 0.9)],
    "below": [(0, 1.2), (1.15, -0.9), (-1.15, -0.9)],
}


@dataclass(frozen=True)
class Canvas:
    """The plot's area on a painter, and the ranges of the axes that it shows."""

    painter: QPainter
    area: QRectF
    x: Range
    y: Range
    colours: Colours

    def across(self, x: Floats | float) -> Floats:
        return _pixels(x, self.x, self.area.left(), self.area.width())

    def up(self, y: Floats | float) -> Floats:
        return _pixels(y, self.y, self.area.bottom(), -self.area.height())

    @property
    def columns(self) -> int:
        return max(1, round(self.area.width()))


def _pixels(values: Floats | float, view: Range, origin: float, length: float) -> Floats:
    scaled = (np.asarray(values) - view[0]) * (length / (view[1] - view[0])) + origin
    return np.asarray(np.clip(scaled, -30000, 30000))


def pen(colour: QColor | str, width: float = 1.0, dash: str = "solid") -> QPen:
    result = QPen(QColor(colour), width)
    result.setCapStyle(Qt.PenCapStyle.FlatCap)
    if _DASHES[dash]:
        result.setDashPattern(_DASHES[dash])
    return result


def paint_layer(canvas: Canvas, shape: Shape) -> None:
    layer, painter, area = shape.layer, canvas.painter, canvas.area
    if isinstance(layer, HeatMap):
        _heat_map(canvas, shape, layer)
        return
    colour = canvas.colours.of(layer.colour, getattr(layer, "opacity", 1.0))
    part = shape.within(canvas.x)
    xs, ys = [x[part] for x in shape.xs], [y[part] for y in shape.ys]
    crowded = bool(xs) and shape.ordered and len(xs[0]) > _MOST_MARKS
    match layer:
        case Curve():
            line = pen(colour, layer.width, layer.dash)
            if crowded:
                _zigzag(canvas, xs[0], ys[0], ys[0], line)
            else:
                _line(canvas, canvas.across(xs[0]), canvas.up(ys[0]), line)
        case Ribbon():
            _ribbon(canvas, xs[0], ys[0], ys[1], colour, crowded)
        case Points():
            _points(canvas, xs[0], ys[0], layer, colour)
        case Segments() if crowded:
            _zigzag(canvas, xs[0], np.minimum(*ys), np.maximum(*ys), pen(colour))
        case Segments():
            _strokes(canvas, (xs[0], ys[0], xs[1], ys[1]), pen(colour, layer.width, layer.dash))
        case Bars() if crowded:
            _ribbon(canvas, xs[0], np.minimum(*ys), np.maximum(*ys), colour, crowded)
        case Bars():
            corners = (*map(canvas.across, xs), *map(canvas.up, ys))
            for left, right, bottom, top in _finite_rows(*corners):
                gap = 0.5 if right - left > 4 else 0.0
                bar = QRectF(QPointF(left + gap, top), QPointF(right - gap, bottom))
                painter.fillRect(bar.normalized(), colour)
        case Shading() if shape.integral:
            _shading(canvas, *shape.integral, colour)
        case Rule():
            painter.setPen(pen(colour, 1.6 if layer.handle else 1.1, layer.dash))
            if layer.vertical:
                for (x,) in _finite_rows(canvas.across(shape.xs[0])):
                    painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
            else:
                for (y,) in _finite_rows(canvas.up(shape.ys[0])):
                    painter.drawLine(QLineF(area.left(), y, area.right(), y))
        case Span():
            for start, end in _finite_rows(*map(canvas.across, shape.xs)):
                painter.fillRect(QRectF(start, area.top(), end - start, area.height()), colour)


def _finite_rows(*columns: Floats) -> list[list[float]]:
    rows = np.column_stack(columns)
    return list(rows[np.isfinite(rows).all(axis=1)].tolist())


def _polygon(x: Floats, y: Floats) -> QPolygonF:
    polygon = QPolygonF()
    polygon.resize(len(x))
    if len(x):  # written straight into Qt's memory, as a million QPointFs would take seconds
        memory: Any = VoidPtr(polygon.data(), 16 * len(x), True)  # type: ignore[call-arg, arg-type]
        np.frombuffer(memory).reshape(-1, 2)[:] = np.column_stack([x, y])
    return polygon


def _runs(values: Floats) -> list[slice]:
    """The stretches between gaps, of two points or more."""
    edges = np.flatnonzero(np.diff(np.isfinite(values), prepend=False, append=False))
    return [slice(start, end) for start, end in edges.reshape(-1, 2).tolist() if end > start + 1]


def _travel(y: Floats) -> float:
    return float(np.nansum(np.minimum(np.abs(np.diff(y)), 1000)))


def _line(canvas: Canvas, x: Floats, y: Floats, line: QPen) -> None:
    # Qt takes seconds over a wide line that crosses itself often, and no time over a thin one.
    travel = _travel(y) + _travel(x)
    if travel > 8000:
        line = pen(line.color())
        line.setCosmetic(True)
    canvas.painter.setRenderHint(QPainter.RenderHint.Antialiasing, travel < 100_000)
    canvas.painter.setPen(line)
    for run in _runs(x + y):
        canvas.painter.drawPolyline(_polygon(x[run], y[run]))
    canvas.painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def _zigzag(canvas: Canvas, x: Floats, lower: Floats, upper: Floats, line: QPen) -> None:
    x, lower, upper = envelope(x, lower, upper, canvas.x, canvas.columns)
    ends = np.column_stack([lower, upper])
    falling = np.diff(upper, prepend=upper[0]) < 0
    ends[falling] = ends[falling, ::-1]
    _line(canvas, canvas.across(np.repeat(x, 2)), canvas.up(ends.ravel()), line)


def _ribbon(
    canvas: Canvas, x: Floats, lower: Floats, upper: Floats, colour: QColor, crowded: bool
) -> None:
    if crowded:
        x, lower, upper = envelope(x, lower, upper, canvas.x, canvas.columns)
    reach = canvas.area.top() - 500, canvas.area.bottom() + 500
    x, lower, upper = canvas.across(x), canvas.up(lower).clip(*reach), canvas.up(upper).clip(*reach)
    painter = canvas.painter
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, _travel(upper) < 6000)
    for run in _runs(x + lower + upper):
        outline = np.append(x[run], x[run][::-1]), np.append(upper[run], lower[run][::-1])
        painter.drawPolygon(_polygon(*outline))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def _strokes(canvas: Canvas, ends: tuple[Floats, Floats, Floats, Floats], line: QPen) -> None:
    x0, y0, x1, y1 = ends
    rows = _finite_rows(canvas.across(x0), canvas.up(y0), canvas.across(x1), canvas.up(y1))
    if rows:
        canvas.painter.setPen(line)
        canvas.painter.drawLines([QLineF(*row) for row in rows])


def _points(canvas: Canvas, x: Floats, y: Floats, layer: Points, colour: QColor) -> None:
    if len(x) <= _MOST_MARKS:
        size = layer.size if len(x) < 400 else min(layer.size, 3.0)
        paint_markers(canvas, _finite_rows(canvas.across(x), canvas.up(y)), layer, size)
        return
    columns, rows = canvas.columns, max(1, round(canvas.area.height()))
    filled = np.zeros((rows + 2, columns + 2), dtype=bool)
    for start in range(0, len(x), 32768):  # in pieces that stay in the processor's cache
        column = _cells(x[start : start + 32768], canvas.x, columns)
        row = _cells(y[start : start + 32768], canvas.y, rows)
        filled.ravel()[row * (columns + 2) + column] = True
    filled = filled[1:-1, 1:-1]
    filled[1:] |= filled[:-1]
    filled[:, 1:] |= filled[:, :-1]
    _picture(canvas, canvas.area, filled[::-1] * np.uint32(colour.rgba()))


def _cells(values: Floats, view: Range, count: int) -> NDArray[np.int32]:
    """Cells 1 to count; what is out of view or missing goes to 0 or count + 1."""
    place = (values - view[0]) * (count / (view[1] - view[0])) + 1
    cells: NDArray[np.int32] = np.fmin(np.maximum(place, 0), count + 1).astype(np.int32)
    return cells


def paint_markers(canvas: Canvas, centres: list[list[float]], layer: Points, size: float) -> None:
    painter, r = canvas.painter, size / 2
    colour = canvas.colours.of(layer.colour, layer.opacity)
    bound = layer.symbol in ("above", "below")
    hollow = bound or layer.symbol in ("ring", "cross")
    painter.setPen(pen(colour, 1.0 if bound else 1.5) if hollow else Qt.PenStyle.NoPen)
    painter.setBrush(Qt.BrushStyle.NoBrush if hollow else colour)
    outline = QPolygonF([QPointF(r * x, r * y) for x, y in _OUTLINES.get(layer.symbol, [])])
    for x, y in centres:
        if layer.symbol == "cross":
            painter.drawLines([QLineF(x - r, y - d, x + r, y + d) for d in (r, -r)])
        elif layer.symbol in _OUTLINES:
            painter.drawPolygon(outline.translated(x, y))
        else:
            painter.drawEllipse(QPointF(x, y), r, r)


def _picture(canvas: Canvas, target: QRectF, argb: NDArray[np.uint32]) -> None:
    pixels = np.ascontiguousarray(argb, dtype=np.uint32)
    image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_ARGB32)
    canvas.painter.drawImage(target, image.copy())


def _shading(canvas: Canvas, cuts: Floats, integral: Floats, colour: QColor) -> None:
    edges = np.linspace(*canvas.x, canvas.columns + 1)
    mean = np.diff(np.interp(edges, cuts, integral)) / (edges[1] - edges[0])
    alpha = np.round(mean.clip(0, 1) * colour.alpha()).astype(np.uint32)
    _picture(canvas, canvas.area, (alpha << 24 | colour.rgb() & 0xFFFFFF)[None])


@cache
def heat_colours() -> NDArray[np.uint32]:
    import pyqtgraph as pg  # slow to import, and few reports have a heat map

    red, green, blue = pg.colormap.get("viridis").getLookupTable(nPts=256).T[:3].astype(np.uint32)
    return np.asarray(0xFF000000 | red << 16 | green << 8 | blue, dtype=np.uint32)


def heat_limits(layer: HeatMap) -> Range:
    low, high = layer.limits or extent(layer.z.ravel())
    return (low, high) if low < high else (low, low + 1) if low == high else (0.0, 1.0)


def _heat_map(canvas: Canvas, shape: Shape, layer: HeatMap) -> None:
    """Each pixel takes its nearest cell, so zooming in costs nothing."""
    if layer.classes:
        table = np.array([canvas.colours.of(c, CLASS_OPACITY).rgba() for _, c in layer.classes])
        shade = layer.z.astype(float)
    else:
        low, high = heat_limits(layer)
        table, shade = heat_colours(), (layer.z - low) * (255 / (high - low))
    argb = table[np.nan_to_num(shade).clip(0, len(table) - 1).astype(int)].astype(np.uint32)
    argb = np.pad(argb * ~np.isnan(shade), 1)
    column = nearest_cells(shape.xs[0], np.linspace(*canvas.x, canvas.columns))
    row = nearest_cells(shape.ys[0], np.linspace(*canvas.y, max(1, round(canvas.area.height()))))
    _picture(canvas, canvas.area, argb[row[::-1] + 1][:, column + 1])
    for index, lines in enumerate(shape.contours):
        ends = (lines[:, 0, 0], lines[:, 0, 1], lines[:, 1, 0], lines[:, 1, 1])
        _strokes(canvas, ends, contour_pen(canvas.colours, layer, index))


CLASS_OPACITY = 0.45


def nearest_cells(centres: Floats, places: Floats) -> NDArray[np.int64]:
    """Indices into evenly spaced centres; -1 or their number where a place is beyond them."""
    spacing = (centres[-1] - centres[0]) / max(len(centres) - 1, 1) or 1.0
    return np.asarray(np.round((places - centres[0]) / spacing).clip(-1, len(centres)), np.int64)


def contour_pen(colours: Colours, layer: HeatMap, index: int) -> QPen:
    if layer.classes:
        return pen(colours.text, 1.2)
    if not layer.contours[index][1]:
        return pen(QColor(255, 255, 255, 110), 0.8)
    named = sum(bool(name) for _, name in layer.contours[:index])
    return pen(colours.of(("red", "purple", "sky", "ink")[named % 4]), 1.6)
