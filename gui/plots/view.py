"""A figure on the screen: pyqtgraph's pan, zoom and handles over the shared painting."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFontMetricsF,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPixmap,
)
from PySide6.QtWidgets import QGraphicsView, QMenu, QToolTip

from gui.analysis.section import Click, Drag
from gui.plots.figure import Figure, Rule, Span
from gui.plots.geometry import Range, Shape, from_axis, geometry, y_range
from gui.plots.layers import pen
from gui.plots.painting import paint_figure
from gui.plots.readout import nearest_point, readout
from gui.theme import colours, figure_font
from gui.widgets.exporting import copy_figure, save_figure
from gui.widgets.labels import tip_text

_HELP = " or use the arrow keys to pan; scroll or press + and − to zoom; Home shows all."
_CLICK_REACH = 3  # pixels
_MOVES = {
    Qt.Key.Key_Left: (-0.1, 0.0),
    Qt.Key.Key_Right: (0.1, 0.0),
    Qt.Key.Key_Up: (0.0, 0.1),
    Qt.Key.Key_Down: (0.0, -0.1),
}
_ZOOMS = {Qt.Key.Key_Plus: 0.7, Qt.Key.Key_Equal: 0.7, Qt.Key.Key_Minus: 1 / 0.7}


class _Box(pg.ViewBox):  # type: ignore[misc]
    """While `selecting`, a plain drag with the left button selects in place of panning."""

    swept = Signal(object, bool)  # the range of x so far, and whether the button is up

    def __init__(self) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        self.selecting = False

    def mouseDragEvent(self, event: pg.GraphicsObject, axis: int | None = None) -> None:
        if not self.selecting or event.button() != Qt.MouseButton.LeftButton or event.modifiers():
            super().mouseDragEvent(event, axis)
            return
        event.accept()
        ends = (self.mapToView(place).x() for place in (event.buttonDownPos(), event.pos()))
        self.swept.emit(tuple(sorted(ends)), event.isFinish())


class PlotView(pg.GraphicsView):  # type: ignore[misc]
    clicked = Signal(object)
    dragged = Signal(object)
    moved = Signal(object)  # the range of x that the user chose, or None for all of it
    offering = Signal(object, object)  # a menu about to open, and the range of x that it is for

    def __init__(self) -> None:
        super().__init__(background=None)
        self.figure: Figure | None = None
        self.stale = False
        self._selected: Range | None = None
        self._box = _Box()
        self._box.swept.connect(self._sweep)
        self._box.disableAutoRange()
        self._box.sigRangeChangedManually.connect(self._follow_user)
        self.scene().addItem(self._box)
        self.scene().sigMouseClicked.connect(self._click)
        self._zoomed = False
        self._pointer: QPointF | None = None
        self._painted: tuple[object, QPixmap] | None = None
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.setMinimumSize(220, 130)

    def show_figure(self, figure: Figure | None) -> None:
        """A new version of the same figure keeps the user's zoom."""
        old, self.figure = self.figure, figure
        self._box.clear()
        self._painted = None
        if figure:
            self._box.selecting = figure.selectable
            help_ = ("Drag to select. Shift-drag" if figure.selectable else "Drag") + _HELP
            self.setStatusTip(f"{help_} Right-click to copy or save.")
            self.setAccessibleName(f"Plot: {figure.title}")
            self.setAccessibleDescription(f"{figure.caption} {help_}".strip())
            self._box.setMouseEnabled(x=True, y=not figure.x.timeline)
            kept = self._zoomed and old and _scales(old) == _scales(figure)
            self.show_range(self.view[0] if kept else None)
            for shape in geometry(figure).shapes:
                if isinstance(shape.layer, Rule | Span) and shape.layer.handle:
                    self._add_handle(shape, shape.layer)
        self.viewport().update()

    @property
    def view(self) -> tuple[Range, Range]:
        (x0, x1), (y0, y1) = self._box.viewRange()
        return (x0, x1), (y0, y1)

    def show_range(self, x: Range | None) -> None:
        if not self.figure:
            return
        whole = geometry(self.figure)
        self._zoomed = x is not None
        least = max((whole.x[1] - whole.x[0]) * 1e-7, max(map(abs, whole.x)) * 1e-12)
        low, high = whole.reach
        self._box.setLimits(xMin=low - 20 * (high - low), xMax=high + 20 * (high - low))
        self._box.setLimits(minXRange=least)
        if x is None:
            self._box.setRange(xRange=whole.x, yRange=whole.y, padding=0)
        elif self.figure.x.timeline:
            self._box.setRange(xRange=x, yRange=y_range(self.figure, whole.shapes, x), padding=0)
        else:
            self._box.setXRange(*x, padding=0)
        self.viewport().update()

    def reset(self) -> None:
        self.show_range(None)
        self.moved.emit(None)

    def pan(self, across: float, up: float = 0.0) -> None:
        """By shares of the width and height in view."""
        x, y = self.view
        self._box.translateBy(x=across * (x[1] - x[0]), y=up * (y[1] - y[0]))
        self._follow_user()

    def zoom(self, factor: float) -> None:
        self._box.scaleBy((factor, factor))
        self._follow_user()

    def _follow_user(self) -> None:
        self._zoom_to(self.view[0])

    def _add_handle(self, shape: Shape, layer: Rule | Span) -> None:
        accent = colours().accent
        hover = pg.mkPen(accent, width=3)
        line = pg.mkPen(colours().of(layer.colour, 0.8), width=1.5)
        if isinstance(layer, Span):
            ends = [float(x[0]) for x in shape.xs]
            clear = pg.mkBrush(None)
            item = pg.LinearRegionItem(ends, brush=clear, pen=line, hoverPen=hover)
            item.setHoverBrush(pg.mkBrush(colours().of(layer.colour, 0.2)))
            item.setMovable(layer.slides)
            if layer.slides:
                item.setCursor(Qt.CursorShape.OpenHandCursor)
            for end in item.lines:
                end.setMovable(True)
                end.setCursor(Qt.CursorShape.SizeHorCursor)
            item.sigRegionChangeFinished.connect(self._drop)
        else:
            place = float((shape.xs or shape.ys)[0][0])
            angle = 90 if layer.vertical else 0
            item = pg.InfiniteLine(place, angle, pg.mkPen(None), movable=True, hoverPen=hover)
            item.setCursor(Qt.CursorShape.SizeHorCursor if angle else Qt.CursorShape.SizeVerCursor)
            item.sigPositionChangeFinished.connect(self._drop)
        item.layer = layer
        self._box.addItem(item)

    def _drop(self, item: pg.GraphicsObject) -> None:
        assert self.figure
        spanned = isinstance(item.layer, Span)
        axis = self.figure.x if spanned or item.layer.vertical else self.figure.y
        start, end = item.getRegion() if spanned else (item.value(), item.value())
        self.dragged.emit(Drag(item.layer.handle, from_axis(axis, start), from_axis(axis, end)))

    def _sweep(self, selected: Range, finished: bool) -> None:
        self._select(selected)
        if finished:
            menu = self._menu(selected)
            menu.addAction("Zoom in", lambda: self._zoom_to(selected))
            menu.aboutToHide.connect(lambda: self._select(None))
            end = self._box.mapViewToScene(QPointF(selected[1], sum(self.view[1]) / 2))
            menu.popup(self.mapToGlobal(self.mapFromScene(end)))

    def _select(self, selected: Range | None) -> None:
        self._selected = selected
        self.viewport().update()

    def _zoom_to(self, x: Range) -> None:
        self.show_range(x)
        self.moved.emit(x)

    def _menu(self, selected: Range | None) -> QMenu:
        """With the section's own entries for that range first."""
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if selected and self.figure and self.figure.selectable:
            self.offering.emit(menu, tuple(from_axis(self.figure.x, x) for x in selected))
            menu.addSeparator()
        return menu

    def _under(self, position: QPointF) -> tuple[float, float, tuple[float, float]] | None:
        area = self._box.geometry()
        if not (self.figure and area.contains(position)):
            return None
        x, y = self.view
        pixel = (x[1] - x[0]) / area.width(), (y[1] - y[0]) / area.height()
        across = x[0] + (position.x() - area.left()) * pixel[0]
        return across, y[0] + (area.bottom() - position.y()) * pixel[1], pixel

    def _click(self, event: pg.GraphicsObject) -> None:
        place = self._under(event.scenePos())
        if event.button() != Qt.MouseButton.LeftButton or not (place and self.figure):
            return
        if event.double():
            self.reset()
        else:
            x, y = from_axis(self.figure.x, place[0]), from_axis(self.figure.y, place[1])
            self.clicked.emit(Click(self.figure.title, x, y, nearest_point(self.figure, *place)))

    def drawBackground(self, painter: QPainter, rect: QRectF) -> None:
        """The picture is kept, so that the crosshair moves over it at no cost."""
        size, ratio = self.viewport().size(), self.devicePixelRatioF()
        state = (self.view, size, ratio, colours())
        if self.figure and (not self._painted or self._painted[0] != state):
            picture = QPixmap(size * ratio)
            picture.setDevicePixelRatio(ratio)
            picture.fill(QColor(colours().paper))
            frame = QRectF(self.viewport().rect())
            with QPainter(picture) as inner:
                self._box.setGeometry(paint_figure(inner, frame, self.figure, colours(), self.view))
            self._painted = (state, picture)
        painter.fillRect(rect, QColor(colours().paper))
        if self._painted:
            painter.setOpacity(0.35 if self.stale else 1.0)
            painter.drawPixmap(0, 0, self._painted[1])
            painter.setOpacity(1.0)

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        theme, area, pointer = colours(), self._box.geometry(), self._pointer
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if self.hasFocus():
            painter.setPen(pen(theme.border))
            painter.drawRect(area)
        if self._selected:
            left, right = (self._box.mapViewToScene(QPointF(x, 0)).x() for x in self._selected)
            selected = QRectF(left, area.top(), right - left, area.height())
            painter.fillRect(selected.intersected(area), theme.of("blue", 0.2))
        if pointer is None or not self.figure or not (place := self._under(pointer)):
            return
        painter.setPen(pen(theme.of("grey", 0.6)))
        painter.drawLine(QLineF(pointer.x(), area.top(), pointer.x(), area.bottom()))
        painter.drawLine(QLineF(area.left(), pointer.y(), area.right(), pointer.y()))
        text = "\n".join(readout(self.figure, *place))
        painter.setFont(figure_font(11))
        size = QFontMetricsF(painter.font()).size(0, text)
        box = QRectF(0, 0, size.width() + 14, size.height() + 10)
        fits = pointer.x() + 14 + box.width() < self.width()
        box.moveLeft(pointer.x() + 14 if fits else max(0, pointer.x() - 14 - box.width()))
        box.moveTop(max(0, min(pointer.y() + 14, self.height() - box.height() - 2)))
        painter.setPen(pen(theme.border))
        painter.setBrush(QColor(theme.paper))
        painter.drawRoundedRect(box, 4, 4)
        painter.setPen(QColor(theme.text))
        painter.drawText(box.adjusted(7, 5, 0, 0), text)

    def viewportEvent(self, event: QEvent) -> bool:
        """The title and legend have the caption as their tooltip."""
        if isinstance(event, QHelpEvent):
            if self.figure and event.y() < self._box.geometry().top():
                QToolTip.showText(event.globalPos(), tip_text(self.figure.caption), self)
            return True
        return bool(super().viewportEvent(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._pointer = event.position() if event.buttons() == Qt.MouseButton.NoButton else None
        self.viewport().update()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._pointer = None
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _MOVES:
            self.pan(*_MOVES[key])
        elif key in _ZOOMS:
            self.zoom(_ZOOMS[key])
        elif key == Qt.Key.Key_Home:
            self.reset()
        elif event.matches(QKeySequence.StandardKey.Copy):
            copy_figure(self)
        else:
            event.ignore()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        place = self._under(QPointF(event.pos()))
        reach = _CLICK_REACH * place[2][0] if place else 0.0
        menu = self._menu(place and (place[0] - reach, place[0] + reach))
        menu.addAction("&Copy plot", lambda: copy_figure(self))
        menu.addAction("&Save plot…", lambda: save_figure(self))
        menu.addAction("Show &all", self.reset)
        menu.popup(event.globalPos())


def _scales(figure: Figure) -> object:
    return [(axis.label, axis.log) for axis in (figure.x, figure.y)], figure.x.limits
