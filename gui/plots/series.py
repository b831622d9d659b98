"""Layers and figures of values through time, shared by the Data, Forecast and Models pages."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.band import Band
from engine.forecasting.exploring.correlation import Correlogram
from engine.forecasting.exploring.distribution import Distribution
from engine.forecasting.exploring.series import Series, per_step
from engine.records.grid import Grid
from engine.records.record import Record, Source
from gui.formats import percent
from gui.plots.figure import (
    Axis,
    Bars,
    Colour,
    Curve,
    Figure,
    Layer,
    Points,
    Ribbon,
    Rule,
    Segments,
    Symbol,
    series_colour,
    time_axis,
    value_axis,
)

BOUND_SYMBOLS: dict[int, Symbol] = {-1: "below", 1: "above"}

_MARKED = 400  # values beyond which markers shrink
_PERIODS = {"7 days": "week", "3 months": "quarter", "12 months": "year"}


def period_name(grid: Grid, steps: float) -> str:
    """The words that follow “per” or “every”: month, quarter, 2 days."""
    length = grid.duration(steps)
    return _PERIODS.get(length, length.removeprefix("1 "))


def step_unit(record: Record) -> str:
    """The unit of the series at the base step, which for totals is an amount per step."""
    totals = any(source.kind == "sum" for source in record.active)
    return f"{record.unit} per {period_name(record.grid, 1)}".strip() if totals else record.unit


def step_axis(record: Record) -> Axis:
    return value_axis(replace(record, unit=step_unit(record)))


def middles(grid: Grid, values: Source | Series) -> Floats:
    return grid.positions(values.times - (values.widths - 1) / 2)


def source_layers(record: Record, colour: Colour | None = None) -> tuple[Layer, ...]:
    """Each active source per base step; a wide value spans its period. One colour: one name."""
    layers: list[Layer] = []
    for index, source in enumerate(record.sources):
        if not source.enabled:
            continue
        look = ("Observed", colour) if colour else (source.name, series_colour(index))
        x, y = middles(record.grid, source), per_step(source)
        if wide := source.kind != "filter" and source.widths.max() > 1:
            left = record.grid.positions(source.times - source.widths + 0.5)
            right = record.grid.positions(source.times + 0.5)
            layers.append(Segments(left, y, right, y, *look, width=2))
        measured = slice(None) if source.censored is None else source.censored == 0
        size, x, y = marker_size(len(x)), x[measured], y[measured]
        if not colour:
            gaps = np.flatnonzero(np.diff(source.times[measured]) > 1.5 * source.interval) + 1
            line = np.insert(x, gaps, x[gaps]), np.insert(y, gaps, np.nan)
            layers.append(Curve(*line, *look, width=1, opacity=0.4 if wide else 1))
        layers.append(Points(x, y, *look, size=size))
        layers += _bound_layers(record.grid, source, *look)
    return tuple(layers)


def _bound_layers(grid: Grid, source: Source, name: str, colour: Colour) -> list[Layer]:
    """Hollow triangles at the limits, which point to where the truth lies."""
    if source.censored is None:
        return []
    x, y = middles(grid, source), per_step(source)
    return [
        Points(x[rows], y[rows], bound_name(name, symbol), colour, symbol=symbol, size=6)
        for side, symbol in BOUND_SYMBOLS.items()
        if (rows := source.censored == side).any()
    ]


def bound_name(source: str, symbol: Symbol) -> str:
    return f"{source}: {symbol} this limit"


def latest_axis(grid: Grid, x: Floats, first: int) -> Axis:
    """A time axis whose first view runs from x[first] to the end."""
    if first <= 0:
        return time_axis(grid)
    return time_axis(grid, (min(x[first], x[-1]), max(x[first], x[-1])))


def end_rule(record: Record) -> Rule:
    """Where the values end and the forecast begins."""
    return Rule(float(record.grid.positions([record.length - 0.5])[0]))


def marker_size(count: int) -> float:
    return 4.5 if count <= _MARKED else 2.0


def series_layers(grid: Grid, series: Series, colour: Colour = "ink") -> tuple[Layer, ...]:
    """A line broken at gaps, with markers on the values that it cannot show."""
    x, seen = middles(grid, series), series.seen
    marked = seen.copy()
    if (count := int(seen.sum())) > _MARKED:
        marked[1:-1] &= ~(seen[:-2] | seen[2:])
    return (
        Curve(x, series.values, "Values", colour, width=1),
        Points(x[marked], series.values[marked], "Values", colour, size=marker_size(count) - 0.5),
    )


def fan(
    x: Floats,
    bands: Mapping[float, Band],
    name: str,
    colour: Colour = "blue",
    *,
    part: slice = slice(None),
    in_range: bool = True,
) -> tuple[Layer, ...]:
    """Nested bands by level, the widest first, about their centre."""
    ribbons = [
        Ribbon(
            x[part],
            band.lower[part],
            band.upper[part],
            f"{percent(level)} band",
            colour,
            opacity=0.15 + 0.05 * depth,
            in_range=in_range,
        )
        for depth, (level, band) in enumerate(sorted(bands.items(), reverse=True))
    ]
    return (*ribbons, Curve(x[part], next(iter(bands.values())).centre[part], name, colour))


def correlogram_figures(
    found: Correlogram, lag: Axis, tab: str, per_lag: float = 1.0, in_report: bool = True
) -> tuple[Figure, ...]:
    lags = per_lag * np.arange(1, len(found.acf) + 1, dtype=np.float64)
    wide = np.concatenate([[per_lag / 2], lags, [lags[-1] + per_lag / 2]])

    def figure(title: str, short: str, values: Floats, limit: Floats) -> Figure:
        known, limit = ~np.isnan(values), np.pad(limit, 1, "edge")
        x, y = lags[known], values[known]
        layers = (
            Ribbon(wide, -limit, limit, "95% band for no correlation", "grey", opacity=0.25),
            Rule(0, vertical=False, dash="solid"),
            Segments(x, np.zeros(len(x)), x, y, colour="blue"),
            Points(x, y, short, "blue", size=marker_size(4 * len(x))),
        )
        return Figure(title, lag, Axis(short), layers, tab=tab, in_report=in_report)

    return (
        figure("Autocorrelation", "ACF", found.acf, found.acf_limit),
        figure("Partial autocorrelation", "PACF", found.pacf, found.pacf_limit),
    )


def histogram_figure(shape: Distribution, axis: Axis, tab: str, *over: Layer) -> Figure:
    bars = Bars(shape.edges[:-1], shape.edges[1:], shape.density, "", "grey", opacity=0.45)
    normal = Curve(shape.grid, shape.normal_density, "Normal", "ink", width=1.2, dash="dashed")
    return Figure("Histogram", axis, Axis("Density"), (bars, normal, *over), tab=tab)


def qq_figure(shape: Distribution, axis: Axis, tab: str, *over: Layer) -> Figure:
    normal = shape.normal_quantiles
    layers = (
        Curve(normal, normal, "Normal", "ink", width=1.2, dash="dashed"),
        Points(normal, shape.quantiles, "Values", "grey", size=4),
        *over,
    )
    return Figure("QQ plot", Axis("Quantile if normal"), axis, layers, tab=tab)
