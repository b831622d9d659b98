"""A figure as plain values, so that a job can build it and anything can draw it.

All coordinates are in data units, on log axes too. NaN leaves a gap. A layer with a name is in the
legend and the crosshair's read-out; layers with the same name share one entry.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Literal

from engine.arrays import Floats

if TYPE_CHECKING:
    from engine.records.grid import Grid
    from engine.records.record import Record

Colour = Literal["blue", "orange", "green", "purple", "red", "sky", "yellow", "ink", "grey"]
Dash = Literal["solid", "dashed", "dotted"]
Symbol = Literal["circle", "ring", "square", "diamond", "triangle", "cross", "below", "above"]

_SERIES: tuple[Colour, ...] = ("orange", "green", "purple", "red", "sky", "yellow", "blue")


def series_colour(index: int) -> Colour:
    """The colour of the index-th source, state or rival. Blue comes last: it is the fit's."""
    return _SERIES[index % len(_SERIES)]


@dataclass(frozen=True)
class Axis:
    """`limits` is the range first shown (None fits the layers); `ticks` replaces the numbers."""

    label: str
    _: KW_ONLY
    log: bool = False
    dated: bool = False
    timeline: bool = False  # the other axis follows what is in view
    limits: tuple[float | None, float | None] = (None, None)
    ticks: tuple[tuple[float, str], ...] = ()
    readout: Callable[[float], str] | None = None


def time_axis(grid: Grid, limits: tuple[float | None, float | None] = (None, None)) -> Axis:
    """For x values from `grid.positions`."""
    return Axis(
        "Date" if grid.dated else f"{'Age' if grid.backwards else 'Time'} ({grid.unit})",
        dated=grid.dated,
        timeline=True,
        limits=limits,
        readout=lambda x: grid.label(round(grid.steps_at([x])[0])),
    )


def value_axis(record: Record) -> Axis:
    name = record.name or "Value"
    return Axis(f"{name} ({record.unit})" if record.unit and record.unit not in name else name)


@dataclass(frozen=True, eq=False)
class Curve:
    """A line. Any length is quick to draw where x increases."""

    x: Floats
    y: Floats
    name: str = ""
    colour: Colour = "blue"
    _: KW_ONLY
    width: float = 1.8
    dash: Dash = "solid"
    opacity: float = 1.0
    in_range: bool = True  # False: the first view need not hold it


@dataclass(frozen=True, eq=False)
class Ribbon:
    """A filled band over increasing x. Nested bands darken where they overlap."""

    x: Floats
    lower: Floats
    upper: Floats
    name: str = ""
    colour: Colour = "blue"
    _: KW_ONLY
    opacity: float = 0.18
    in_range: bool = True


@dataclass(frozen=True, eq=False)
class Points:
    """Markers, with a text beside each if `labels` are given."""

    x: Floats
    y: Floats
    name: str = ""
    colour: Colour = "ink"
    _: KW_ONLY
    symbol: Symbol = "circle"
    size: float = 5.0
    opacity: float = 1.0
    labels: tuple[str, ...] = ()
    in_range: bool = True


@dataclass(frozen=True, eq=False)
class Segments:
    """Strokes from (x0, y0) to (x1, y1): totals over their periods, stems, error bars."""

    x0: Floats
    y0: Floats
    x1: Floats
    y1: Floats
    name: str = ""
    colour: Colour = "ink"
    _: KW_ONLY
    width: float = 1.5
    dash: Dash = "solid"
    opacity: float = 1.0
    in_range: bool = True


@dataclass(frozen=True, eq=False)
class Bars:
    """Rectangles from `left` to `right`, between `bottom` (None: zero) and `top`."""

    left: Floats
    right: Floats
    top: Floats
    name: str = ""
    colour: Colour = "blue"
    _: KW_ONLY
    bottom: Floats | None = None
    opacity: float = 0.6
    in_range: bool = True


@dataclass(frozen=True, eq=False)
class Shading:
    """The full height tinted along increasing x, by a strength from 0 to 1."""

    x: Floats
    strength: Floats
    name: str = ""
    colour: Colour = "orange"
    _: KW_ONLY
    opacity: float = 0.35


@dataclass(frozen=True, eq=False)
class HeatMap:
    """z[row, column] at (x[column], y[row]), both evenly spaced as their axes show them.

    With `classes` (name, colour), z holds indices into them. `contours` are (level, name) pairs.
    """

    x: Floats
    y: Floats
    z: Floats
    name: str = ""
    _: KW_ONLY
    limits: tuple[float, float] | None = None
    classes: tuple[tuple[str, Colour], ...] = ()
    contours: tuple[tuple[float, str], ...] = ()


@dataclass(frozen=True)
class Rule:
    """A line across the plot with `text` beside it. With a `handle` the user can drag it."""

    at: float
    text: str = ""
    colour: Colour = "grey"
    _: KW_ONLY
    vertical: bool = True
    dash: Dash = "dashed"
    name: str = ""
    handle: str = ""


@dataclass(frozen=True)
class Span:
    """A tinted range of x. `text` stands at its start. With a `handle` its ends can be dragged,
    and if it `slides` so can the whole of it."""

    start: float
    end: float
    name: str = ""
    colour: Colour = "grey"
    _: KW_ONLY
    opacity: float = 0.12
    text: str = ""
    handle: str = ""
    slides: bool = False


Layer = Curve | Ribbon | Points | Segments | Bars | Shading | HeatMap | Rule | Span


@dataclass(frozen=True, eq=False)
class Figure:
    """Layers are drawn in order. Figures and tables with the same `tab` are shown together.

    `top` is a second scale for x, such as periods over frequencies: give its `ticks` in x's units,
    the most wanted first, and those that would collide are left out.
    """

    title: str
    x: Axis
    y: Axis
    layers: tuple[Layer, ...]
    _: KW_ONLY
    top: Axis | None = None
    tab: str = ""
    caption: str = ""
    weight: float = 1.0  # its share of the height among the figures of its tab
    selectable: bool = False  # a drag selects a range of x, and pans only with Shift
    in_report: bool = True
