"""A figure as a PNG or SVG file, in the light colours that suit paper."""

from PySide6.QtCore import QBuffer, QRectF, QSize
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

from gui.plots.figure import Figure
from gui.plots.geometry import Range
from gui.plots.painting import paint_figure
from gui.theme import LIGHT, SANS

SIZE = QSize(760, 340)
_PRINT_SCALE = 3
_DOTS_PER_METRE = round(_PRINT_SCALE * 96 / 0.0254)

View = tuple[Range, Range] | None


def printed_size(figure: Figure) -> QSize:
    return QSize(SIZE.width(), round(SIZE.height() * min(max(figure.weight, 0.6), 1.0)))


def figure_image(figure: Figure, size: QSize = SIZE, view: View = None) -> QImage:
    image = QImage(size * _PRINT_SCALE, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        painter.scale(_PRINT_SCALE, _PRINT_SCALE)
        paint_figure(painter, QRectF(0, 0, size.width(), size.height()), figure, LIGHT, view)
    image.setDotsPerMeterX(_DOTS_PER_METRE)
    image.setDotsPerMeterY(_DOTS_PER_METRE)
    return image


def figure_png(figure: Figure, size: QSize = SIZE, view: View = None) -> bytes:
    buffer = QBuffer()
    figure_image(figure, size, view).save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def figure_svg(figure: Figure, size: QSize = SIZE, view: View = None) -> bytes:
    buffer, frame = QBuffer(), QRectF(0, 0, size.width(), size.height())
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default version cannot clip
    generator.setOutputDevice(buffer)
    generator.setResolution(96)
    generator.setSize(size)
    generator.setViewBox(frame)
    generator.setTitle(figure.title)
    generator.setDescription(figure.caption or f"{figure.y.label} against {figure.x.label}")
    with QPainter(generator) as painter:
        paint_figure(painter, frame, figure, LIGHT, view)
    # Whoever views it may lack the font. These have letters of the same widths.
    own, alike = (f'font-family="{SANS}{more}"' for more in ("", ", Arial, Helvetica, sans-serif"))
    return bytes(buffer.data().data()).replace(own.encode(), alike.encode())
