"""Colours and type, in light and dark. Data colours follow Okabe and Ito's colour-blind set."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

THEMES = ("system", "light", "dark")
SANS, MONO = "Liberation Sans", "Liberation Mono"  # in resources/fonts


@dataclass(frozen=True)
class Colours:
    window: str
    paper: str
    text: str
    muted: str
    border: str
    grid: str
    accent: str
    on_accent: str
    tint: str
    error: str
    error_tint: str
    data: Mapping[str, str]

    def of(self, name: str, opacity: float = 1.0) -> QColor:
        colour = QColor(self.data[name])
        colour.setAlphaF(opacity)
        return colour


LIGHT = Colours(
    window="#f4f5f7",
    paper="#ffffff",
    text="#1c2430",
    muted="#5b6675",
    border="#d3d8df",
    grid="#eceef2",
    accent="#0068a5",
    on_accent="#ffffff",
    tint="#e3eff8",
    error="#b3261e",
    error_tint="#fcebea",
    data={
        "blue": "#0072b2",
        "orange": "#e69f00",
        "green": "#009e73",
        "purple": "#cc79a7",
        "red": "#d55e00",
        "sky": "#56b4e9",
        "yellow": "#b5a800",
        "ink": "#1c2430",
        "grey": "#7d8795",
    },
)
DARK = Colours(
    window="#171b21",
    paper="#1f242c",
    text="#e6e9ee",
    muted="#a0aab8",
    border="#3a424e",
    grid="#2b313b",
    accent="#5ab3ec",
    on_accent="#0e1620",
    tint="#24384a",
    error="#ff9c94",
    error_tint="#43272a",
    data={
        "blue": "#4aa3e8",
        "orange": "#f0b030",
        "green": "#2fc497",
        "purple": "#de93bd",
        "red": "#f07b3a",
        "sky": "#a8dcf7",
        "yellow": "#f0e442",
        "ink": "#e6e9ee",
        "grey": "#8d97a5",
    },
)


def colours() -> Colours:
    return DARK if QGuiApplication.palette().window().color().name() == DARK.window else LIGHT


@cache
def _add_fonts() -> None:
    """With its own fonts, a window or a page is laid out alike on every computer."""
    for file in (files("resources") / "fonts").iterdir():
        if file.name.endswith(".ttf"):
            QFontDatabase.addApplicationFont(str(file))


def figure_font(pixels: int, *, bold: bool = False) -> QFont:
    _add_fonts()
    font = QFont([SANS])
    # A ligature would stand in a PDF as one sign, and a search for "figure" would miss it.
    font.setFeature(QFont.Tag("liga"), 0)
    font.setPixelSize(pixels)
    font.setBold(bold)
    # Unhinted text keeps its width when a figure is scaled.
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return font


def apply_theme(name: str) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = DARK if name == "dark" or (name == "system" and system_dark) else LIGHT
    resources = files("resources")
    template = Template((resources / "window.qss").read_text(encoding="utf-8"))
    sheet = template.substitute(vars(chosen), icons=str(resources / "icons").replace("\\", "/"))
    if sheet == application.styleSheet():
        return
    if not application.styleSheet():
        application.setStyle("Fusion")
        _add_fonts()
        font = application.font()
        font.setFamilies([SANS, font.family()])
        font.setPointSizeF(max(font.pointSizeF(), 10))
        application.setFont(font)
    application.setPalette(_palette(chosen))
    application.setStyleSheet(sheet)


def _palette(c: Colours) -> QPalette:
    palette = QPalette(QColor(c.paper), QColor(c.window))
    role = QPalette.ColorRole
    texts = (role.WindowText, role.Text, role.ButtonText)
    for roles, colour in (
        ((role.Base, role.ToolTipBase), c.paper),
        ((role.AlternateBase,), c.window),
        ((*texts, role.ToolTipText), c.text),
        ((role.PlaceholderText,), c.muted),
        ((role.Highlight, role.Link, role.Accent), c.accent),
        ((role.HighlightedText,), c.on_accent),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(c.data["grey"]))
    return palette
