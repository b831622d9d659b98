"""A report as one self-contained HTML page with vector figures."""

import re
from html import unescape
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup
from PySide6.QtGui import QFontMetricsF

from engine.work import Progress, Work
from gui.plots.figure import Figure
from gui.plots.images import figure_svg, printed_size
from gui.report.outline import Outline
from gui.theme import figure_font

_TEXT = re.compile(
    r'<text [^>]*font-size="(?P<size>[\d.]+)" font-weight="(?P<weight>\d+)"[^>]*>(?P<words>[^<]*)'
)


def report_html(outline: Outline) -> Work[bytes]:
    figures = [b for chapter in outline.chapters for b in chapter.blocks if isinstance(b, Figure)]
    drawings: dict[Figure, Markup] = {}
    for index, figure in enumerate(figures):
        yield Progress(index / len(figures), "Drawing the figures")
        drawings[figure] = _inline(figure_svg(figure, printed_size(figure)).decode(), index)
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    source = (files("resources") / "report.html").read_text(encoding="utf-8")
    return environment.from_string(source).render(report=outline, drawings=drawings).encode()


def _inline(svg: str, index: int) -> Markup:
    """Qt numbers each drawing's clip paths from zero, and a page has one space of names.

    It has escaped all text, quotation marks too, so only its own attributes can match.
    """
    svg = re.sub(r'( id="|="url\(#)', rf"\1figure{index}-", svg[svg.index("<svg") :])
    return Markup(_TEXT.sub(_at_its_width, svg))


def _at_its_width(text: re.Match[str]) -> str:
    """A reader who lacks the font may get a wider one, in which a title would run into a legend."""
    font = figure_font(round(float(text["size"])), bold=int(text["weight"]) > 500)
    width = QFontMetricsF(font).horizontalAdvance(unescape(text["words"]))
    return f'<text textLength="{width:.1f}" lengthAdjust="spacingAndGlyphs"{text[0][5:]}'
