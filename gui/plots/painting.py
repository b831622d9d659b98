"""Paints a whole figure on any painter: the screen, an image, an SVG file or a PDF page.

It touches no widget, so exports can run in a job. All text is drawn as plain text.
"""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from gui.plots.figure import Axis, Figure, HeatMap, Points, Rule, Span
from gui.plots.geometry import Range, Shape, geometry
from gui.plots.layers import Canvas, heat_colours, heat_limits, paint_layer, pen
from gui.plots.legend import ROW, paint_legend
from gui.plots.ticks import Ticks, ticks
from gui.theme import Colours, figure_font

_LEFT = 72.0  # the same for most figures, so that stacked ones line up
_CENTRE = Qt.AlignmentFlag.AlignCenter


def paint_figure(
    painter: QPainter,
    frame: QRectF,
    figure: Figure,
    colours: Colours,
    view: tuple[Range, Range] | None = None,
) -> QRectF:
    """Returns the area inside the axes."""
    shapes = geometry(figure).shapes
    x, y = view or (geometry(figure).x, geometry(figure).y)
    scale = next((s.layer for s in shapes if isinstance(s.layer, HeatMap)), None)
    scale = None if scale and scale.classes else scale
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.fillRect(frame, QColor(colours.paper))

    top = paint_legend(Canvas(painter, frame, x, y, colours), figure) + (36 if figure.top else 8)
    bottom = frame.bottom() - 40
    painter.setFont(figure_font(11))
    y_ticks = ticks(figure.y, *y, max(3.5, (bottom - top) / 32))
    left = frame.left() + max([_LEFT, *(_width(painter, text) + 28 for _, text in y_ticks)])
    right = frame.right() - (84 if scale else 16)
    area = QRectF(left, top, max(right - left, 10), max(bottom - top, 10))
    canvas = Canvas(painter, area, x, y, colours)
    x_ticks = ticks(figure.x, *x, area.width() / (80 if figure.x.dated else 64))

    painter.setPen(pen(colours.grid))
    for place, _ in x_ticks:
        across = round(float(canvas.across(place))) + 0.5
        painter.drawLine(QLineF(across, area.top(), across, area.bottom()))
    for place, _ in y_ticks:
        up = round(float(canvas.up(place))) + 0.5
        painter.drawLine(QLineF(area.left(), up, area.right(), up))

    painter.save()
    painter.setClipRect(area.adjusted(-1, -1, 1, 1))
    for shape in shapes:
        paint_layer(canvas, shape)
    _annotations(canvas, shapes)
    painter.restore()

    _horizontal_axis(canvas, frame, figure.x.label, x_ticks, area.bottom(), 1)
    if figure.top:
        given = Axis("", log=figure.x.log, ticks=figure.top.ticks)
        marks = ticks(given, *x, 0) if given.ticks else []
        _horizontal_axis(canvas, frame, figure.top.label, marks, area.top(), -1)
    painter.setPen(QColor(colours.muted))
    painter.setFont(figure_font(11))
    for place, text in y_ticks:
        at = QPointF(area.left() - 7 - _width(painter, text), float(canvas.up(place)) + 4)
        painter.drawText(at, text)
    _upright_label(canvas, frame, frame.left() + 9, figure.y.label)
    if scale:
        _colour_bar(canvas, frame, scale)
    painter.restore()
    return area


def _width(painter: QPainter, text: str) -> float:
    return QFontMetricsF(painter.font()).horizontalAdvance(text)


def _label(canvas: Canvas, text: str, length: float, reach: float = np.inf) -> None:
    """An axis label, in smaller type or cut short if it is too long.

    It is centred on the origin, unless it would then end beyond `reach`.
    """
    painter = canvas.painter
    painter.setFont(figure_font(12))
    if _width(painter, text) > length:
        painter.setFont(figure_font(10))
    text = QFontMetricsF(painter.font()).elidedText(text, Qt.TextElideMode.ElideMiddle, length)
    painter.setPen(QColor(canvas.colours.text))
    width = _width(painter, text)
    painter.drawText(QPointF(min(-width / 2, reach - width), 4), text)


def _upright_label(canvas: Canvas, frame: QRectF, across: float, text: str) -> None:
    canvas.painter.save()
    canvas.painter.translate(across, canvas.area.center().y())
    canvas.painter.rotate(-90)
    height = canvas.area.height()
    _label(canvas, text, min(height + 30, frame.height()), height / 2)  # the title is just above
    canvas.painter.restore()


def _horizontal_axis(
    canvas: Canvas, frame: QRectF, label: str, marks: Ticks, level: float, outward: int
) -> None:
    painter, area = canvas.painter, canvas.area
    painter.save()
    painter.setFont(figure_font(11))
    painter.setPen(pen(canvas.colours.border))
    painter.drawLine(QLineF(area.left(), round(level) + 0.5, area.right(), round(level) + 0.5))
    painter.setPen(pen(canvas.colours.muted, 0.8))
    taken: list[QRectF] = []
    for place, text in marks:
        across, width = float(canvas.across(place)), _width(painter, text)
        box = QRectF(min(across - width / 2, frame.right() - width) - 6, 0, width + 12, 1)
        if not any(box.intersects(other) for other in taken):
            taken.append(box)
            painter.drawLine(QLineF(across, level, across, level + 4 * outward))
            painter.drawText(QPointF(box.left() + 6, level + 4 + 12 * outward), text)
    painter.translate(area.center().x(), level + (29 if outward > 0 else -27))
    _label(canvas, label, area.width())
    painter.restore()


def _annotations(canvas: Canvas, shapes: tuple[Shape, ...]) -> None:
    """The texts of rules, spans and markers, each moved down until clear of the earlier ones."""
    painter, area = canvas.painter, canvas.area
    painter.setFont(figure_font(11))
    wanted: list[tuple[float, float, str]] = []
    for shape in shapes:
        layer = shape.layer
        if isinstance(layer, Rule) and layer.text:
            x = canvas.across(shape.xs[0])[0] if layer.vertical else area.right()
            y = area.top() + 12 if layer.vertical else canvas.up(shape.ys[0])[0] - 9
            wanted.append((x, y, layer.text))
        elif isinstance(layer, Span) and layer.text:
            wanted.append((canvas.across(shape.xs[0])[0], area.top() + 12, layer.text))
        elif isinstance(layer, Points) and layer.labels:
            xs, ys = canvas.across(shape.xs[0]), canvas.up(shape.ys[0]) - 9
            wanted += zip(xs, ys, layer.labels, strict=False)
    backing = QColor(canvas.colours.paper)
    backing.setAlphaF(0.75)
    taken: list[QRectF] = []
    for x, y, text in wanted:
        if not (text and area.adjusted(-1, -12, 1, 1).contains(x, y) and np.isfinite(x + y)):
            continue
        width = _width(painter, text) + 6
        left = x + 4 if x + 4 + width <= area.right() else x - 4 - width
        box = QRectF(max(left, area.left()), max(y - 7, area.top()), width, 15)
        for _ in range(4):
            if not any(box.intersects(other) for other in taken):
                taken.append(box)
                painter.fillRect(box, backing)
                painter.setPen(QColor(canvas.colours.text))
                painter.drawText(box, _CENTRE, text)
                break
            box = box.translated(0, ROW - 2)


def _colour_bar(canvas: Canvas, frame: QRectF, layer: HeatMap) -> None:
    painter, area = canvas.painter, canvas.area
    shades = heat_colours()[::4]
    height = area.height() / len(shades)
    for index, shade in enumerate(shades.tolist()):
        strip = QRectF(area.right() + 10, area.bottom() - (index + 1) * height, 10, height + 0.7)
        painter.fillRect(strip, QColor.fromRgba(shade))
    limits = heat_limits(layer)
    bar = Canvas(painter, area, canvas.x, limits, canvas.colours)
    painter.setPen(QColor(canvas.colours.muted))
    for place, text in ticks(Axis(""), *limits, area.height() / 50):
        painter.drawText(QPointF(area.right() + 24, float(bar.up(place)) + 4), text)
    _upright_label(canvas, frame, frame.right() - 10, layer.name)
