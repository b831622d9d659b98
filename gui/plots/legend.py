"""A figure's title and legend, set above the plot so that they never hide data."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPen

from gui.plots.figure import Curve, Figure, HeatMap, Points, Ribbon, Rule, Segments
from gui.plots.layers import CLASS_OPACITY, Canvas, contour_pen, paint_markers, pen
from gui.theme import Colours, figure_font

ROW = 18.0
_SWATCH = 16.0
_MOST_ENTRIES = 16

Swatch = QPen | QColor | Points


def paint_legend(canvas: Canvas, figure: Figure) -> float:
    """Paints across the top of the canvas's area, and returns the y at which it ends."""
    painter, frame = canvas.painter, canvas.area
    left, y = frame.left() + 2, frame.top() + ROW / 2 + 1

    def write(text: str, x: float, room: float) -> float:
        metrics = QFontMetricsF(painter.font())
        text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, room)
        painter.setPen(QColor(canvas.colours.text))
        painter.drawText(QPointF(x, y + 4), text)
        return x + metrics.horizontalAdvance(text) + 14

    painter.setFont(figure_font(13, bold=True))
    x = write(figure.title, left, frame.width() - 4) + 6 if figure.title else left
    painter.setFont(figure_font(11))
    metrics = QFontMetricsF(painter.font())
    entries = list(_entries(figure, canvas.colours).items())[:_MOST_ENTRIES]
    widths = [min(metrics.horizontalAdvance(name) + 1, 260) for name, _ in entries]
    if entries and figure.title and x + sum(widths) + (_SWATCH + 18) * len(widths) > frame.right():
        x, y = left, y + ROW
    for (name, swatches), width in zip(entries, widths, strict=True):
        if x > left and x + _SWATCH + 5 + width > frame.right():
            x, y = left, y + ROW
        for swatch in swatches:
            if isinstance(swatch, QPen):
                painter.setPen(swatch)
                painter.drawLine(QLineF(x, y, x + _SWATCH, y))
            elif isinstance(swatch, QColor):
                painter.fillRect(QRectF(x, y - 5, _SWATCH, 10), swatch)
            else:
                size = min(max(swatch.size, 5), 9)
                paint_markers(canvas, [[x + _SWATCH / 2, y]], swatch, size)
        x = write(name, x + _SWATCH + 5, width)
    return y + ROW / 2


def _entries(figure: Figure, colours: Colours) -> dict[str, list[Swatch]]:
    entries: dict[str, list[Swatch]] = {}
    beneath: dict[tuple[str, int], list[Swatch]] = {}
    for layer in figure.layers:
        swatches: list[Swatch]
        match layer:
            case HeatMap():
                for name, colour in layer.classes:
                    entries[name] = [colours.of(colour, CLASS_OPACITY)]
                for index, (_, name) in enumerate(layer.contours):
                    entries[name] = [contour_pen(colours, layer, index)]
                continue
            case Curve() | Segments():
                line = colours.of(layer.colour, max(layer.opacity, 0.5))
                swatches = [pen(line, min(layer.width, 3), layer.dash)]
            case Rule():
                swatches = [pen(colours.of(layer.colour), 1.2, layer.dash)]
            case Points():
                swatches = [layer]
            case Ribbon():
                # An inner band is seen through the outer ones of its colour.
                nest = beneath.setdefault((layer.colour, len(layer.x)), [])
                nest.append(colours.of(layer.colour, layer.opacity))
                swatches = list(nest)
            case _:
                swatches = [colours.of(layer.colour, layer.opacity)]
        known = entries.setdefault(layer.name, [])
        if not any(type(swatch) is type(swatches[0]) for swatch in known):
            known += swatches
    entries.pop("", None)
    return entries
