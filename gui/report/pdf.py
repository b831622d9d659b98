"""A report as A4 pages. Qt's own rich text would turn the figures into pixels."""

from collections.abc import Sequence
from math import inf

from PySide6.QtCore import QBuffer, QLineF, QMarginsF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPageSize, QPainter, QPdfWriter

from engine.work import Progress, Work
from gui.plots.figure import Figure
from gui.plots.images import SIZE, printed_size
from gui.plots.layers import pen
from gui.plots.painting import paint_figure
from gui.report.outline import Cells, Outline, Text
from gui.theme import LIGHT, figure_font

_MARGIN = 72
_WIDTH = SIZE.width()  # of the text, in the pixels of a figure
_PADDING = 6
_HEADING = 60  # its height, with the space around it
_GUTTER = 22  # more, before a column of text that follows one of numbers
_INSETS = {"answer": 14, "doubt": 12, "point": 18}
_CAUTION = "#d98a00"
_WRAP = Qt.TextFlag.TextWordWrap.value
_ANYWHERE = Qt.TextFlag.TextWrapAnywhere.value
_STYLES = {  # size, bold, colour, space after
    "title": (28, True, LIGHT.text, 4),
    "heading": (20, True, LIGHT.text, 10),
    "question": (15, False, LIGHT.text, 4),
    "answer": (17, False, LIGHT.text, 14),
    "doubt": (13, False, LIGHT.text, 7),
    "point": (13, False, LIGHT.text, 7),
    "lead": (17, False, LIGHT.text, 12),
    "note": (13, False, LIGHT.text, 7),
    "caption": (13, True, LIGHT.text, 4),
    "method": (12, False, LIGHT.muted, 10),
    "code": (12, False, LIGHT.accent, 10),
}


def report_pdf(outline: Outline) -> Work[bytes]:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(outline.title)
    writer.setAuthor(outline.author)
    writer.setCreator("Multirate")
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        pages = _Pages(writer, painter, outline.title)
        pages.text("title", outline.title)
        pages.text("method", outline.subtitle)
        for index, chapter in enumerate(outline.chapters):
            # A heading stays with its sentences and, where that comes next, its first figure.
            first = next((b for b in chapter.blocks if not isinstance(b, Text)), None)
            figure = printed_size(first).height() if isinstance(first, Figure) else 0
            opening = _HEADING + sum(map(pages.room_for, chapter.blocks[:1]))
            pages.make_room(max(150 + figure, opening))
            pages.y += 18 * (pages.y > _MARGIN)
            pages.text("heading", chapter.title)
            for block in chapter.blocks:
                yield Progress(index / len(outline.chapters), "Laying out the pages")
                match block:
                    case Text():
                        pages.text(block.style, "Method. " * (block.style == "method") + block.text)
                    case Figure():
                        pages.figure(block)
                    case Cells():
                        pages.table(block)
            if chapter.ends_page:
                pages.make_room(inf)
    return bytes(buffer.data().data())


def _setting(style: str) -> tuple[QFont, int, int]:
    """Its font, inset and width."""
    (size, bold, *_), inset = _STYLES[style], _INSETS.get(style, 0)
    return figure_font(size, bold=bold), inset, _WIDTH - inset * (1 + (style == "answer"))


class _Pages:
    def __init__(self, writer: QPdfWriter, painter: QPainter, title: str) -> None:
        self._writer, self._painter, self._title = writer, painter, title
        scale = writer.width() / (_WIDTH + 2 * _MARGIN)
        painter.scale(scale, scale)
        painter.translate(_MARGIN, 0)
        self._bottom = writer.height() / scale - _MARGIN
        self._number = 0
        self._begin()

    def _begin(self) -> None:
        self._number += 1
        self.y = float(_MARGIN)
        foot = QRectF(0, self._bottom + 24, _WIDTH, 20)
        self._painter.setFont(figure_font(11))
        self._painter.setPen(QColor(LIGHT.muted))
        self._painter.drawText(foot.adjusted(0, 0, -60, 0), 0, self._title)
        self._painter.drawText(foot, Qt.AlignmentFlag.AlignRight, str(self._number))

    def make_room(self, height: float) -> bool:
        """Turn the page if that much does not fit; returns whether it did."""
        turn = self.y + height > self._bottom and self.y > _MARGIN
        if turn:
            self._writer.newPage()
            self._begin()
        return turn

    def _measure(self, font: QFont, text: str, width: float) -> tuple[int, float]:
        """How to wrap the text, and its height. A checksum has no space to break at."""
        metrics, room = QFontMetricsF(font, self._writer), QRectF(0, 0, width, 1e5)
        wrap = _WRAP if metrics.boundingRect(room, _WRAP, text).width() <= width else _ANYWHERE
        return wrap, metrics.boundingRect(room, wrap, text).height()

    def room_for(self, block: Text | Figure | Cells) -> float:
        """The height of as much of it as must share a page."""
        match block:
            case Text():
                font, inset, width = _setting(block.style)
                return self._measure(font, block.text, width)[1] + 2 * inset
            case Figure():
                caption = self._measure(figure_font(12), block.caption, _WIDTH)[1]
                return 12 + printed_size(block).height() + caption
            case Cells():
                widths, rows = self._widths(block), [block.names, *block.rows[:6]]
                return 40 + sum(self._height(row, widths, bold=True) for row in rows)

    def text(self, style: str, text: str) -> None:
        *_, colour, after = _STYLES[style]
        font, inset, width = _setting(style)
        wrap, height = self._measure(font, text, width)
        self.make_room(height + 2 * inset)
        if style == "answer":
            box = QRectF(0, self.y, _WIDTH, height + 2 * inset)
            self._painter.fillRect(box, QColor(LIGHT.tint))
            self.y, after = self.y + inset, after + inset
        elif style == "doubt":
            self._painter.fillRect(QRectF(0, self.y, 3, height), QColor(_CAUTION))
        self._painter.setFont(font)
        self._painter.setPen(QColor(colour))
        if style == "point":
            self._painter.drawText(QRectF(4, self.y, inset, height), 0, "•")
        self._painter.drawText(QRectF(inset, self.y, width, height + 20), wrap, text)
        self.y += height + after

    def figure(self, figure: Figure) -> None:
        height = printed_size(figure).height()
        self.y += 8 * (not self.make_room(self.room_for(figure)))
        paint_figure(self._painter, QRectF(0, self.y, _WIDTH, height), figure, LIGHT)
        self.y += height + 4
        self.text("method", figure.caption)

    def table(self, table: Cells) -> None:
        widths = self._widths(table)
        self.y += 8 * (not self.make_room(self.room_for(table)))
        self.text("caption", table.title)
        self._row(table, table.names, widths, LIGHT.window)
        for index, row in enumerate(table.rows):
            if self.make_room(self._height(row, widths)):
                self._row(table, table.names, widths, LIGHT.window)
            self._row(table, row, widths, LIGHT.tint if index == table.highlight else "")
        self.y += 14

    def _widths(self, table: Cells) -> list[float]:
        """Narrow columns get what they need, and the wide ones share the rest."""
        measure = QFontMetricsF(figure_font(12, bold=True), self._writer).horizontalAdvance
        needs = [
            max(map(measure, [*name.split(), "", *cells])) + 2 * _PADDING
            for name, *cells in zip(table.names, *table.rows, strict=True)
        ]
        widths, left = list(needs), float(_WIDTH - _GUTTER * sum(table.set_off))
        for rank, column in enumerate(sorted(range(len(needs)), key=needs.__getitem__)):
            widths[column] = min(needs[column], left / (len(needs) - rank))
            left -= widths[column]
        return [width + left / len(widths) for width in widths]

    def _height(self, cells: Sequence[str], widths: list[float], bold: bool = False) -> float:
        font, pairs = figure_font(12, bold=bold), zip(cells, widths, strict=True)
        return 8 + max(self._measure(font, text, width - 2 * _PADDING)[1] for text, width in pairs)

    def _row(self, table: Cells, cells: Sequence[str], widths: list[float], tint: str) -> None:
        painter, height = self._painter, self._height(cells, widths, bool(tint))
        if tint:
            painter.fillRect(QRectF(0, self.y, _WIDTH, height), QColor(tint))
        painter.setFont(font := figure_font(12, bold=bool(tint)))
        painter.setPen(QColor(LIGHT.text))
        left = 0.0
        columns = zip(cells, widths, table.numeric, table.set_off, strict=True)
        for text, width, numeric, set_off in columns:
            left += _GUTTER * set_off
            box = QRectF(left + _PADDING, self.y + 4, width - 2 * _PADDING, height)
            side = Qt.AlignmentFlag.AlignRight if numeric else Qt.AlignmentFlag.AlignLeft
            painter.drawText(box, self._measure(font, text, box.width())[0] | side.value, text)
            left += width
        self.y += height
        painter.setPen(pen(LIGHT.grid))
        painter.drawLine(QLineF(0, self.y, _WIDTH, self.y))
