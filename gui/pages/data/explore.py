"""One rate of the record, perhaps transformed: smoothing, correlation and distribution."""

from dataclasses import dataclass

import numpy as np

from engine.forecasting.exploring import smoothing
from engine.forecasting.exploring.correlation import correlogram
from engine.forecasting.exploring.distribution import distribution
from engine.forecasting.exploring.quiet import load_statsmodels
from engine.forecasting.exploring.seasons import without_seasons
from engine.forecasting.exploring.series import Series, prepare
from engine.forecasting.exploring.stationarity import Stationarity, Verdict, stationarity
from engine.forecasting.settings import Preparation, Smoother
from engine.inference.likelihood.imputation import bound_count, imputed
from engine.records.record import Record
from engine.work import Progress, Work
from gui.analysis.answer import Answer, Column, Table, time_column
from gui.analysis.controls import Choice, Duration, Group, Number
from gui.analysis.memory import remembered
from gui.analysis.section import Section
from gui.analysis.study import Study
from gui.formats import listed, number
from gui.pages.preparing import axis_of, described, preparation_group, prepared
from gui.plots.figure import Axis, Curve, Figure, Layer, time_axis
from gui.plots.series import (
    correlogram_figures,
    histogram_figure,
    middles,
    qq_figure,
    series_layers,
    source_layers,
)

SMOOTHERS: dict[Smoother, str] = {
    "centred": "Centred moving average",
    "trailing": "Trailing moving average",
    "exponential": "Exponential",
    "median": "Moving median",
    "none": "None",
}
_VERDICTS: dict[Verdict, str] = {
    "stationary": "looks stationary: it keeps returning to one level.",
    "trend": "is not stationary: it follows a steady trend, which detrending removes.",
    "wanders": "is not stationary: it wanders with no level to return to. Try its differences.",
    "slow": "is not stationary: it keeps near a level or trend, but that shifts.",
    "unclear": "may be stationary or may wander: these values cannot tell.",
}


@dataclass(frozen=True)
class ExploreSettings:
    series: Preparation = Preparation()  # noqa: RUF009
    smoother: Smoother = "centred"
    window: str = ""
    lags: int | None = None


def answer(study: Study) -> Work[Answer]:
    record, settings = study.record, study.settings(ExploreSettings)
    grid, series = record.grid, (yield from remembered(prepared, record, settings.series))
    observed, axis = series.require(4, "Exploring"), axis_of(record, series, settings.series)
    test, seasons = yield from remembered(_tested, record, series)
    window = round(seasons[-1]) if seasons else max(3, len(series.values) // 40 | 1)
    if settings.window:
        window = round(grid.parse_duration(settings.window) / series.step)
    layers: tuple[Layer, ...] = series_layers(grid, series, "grey")
    untouched = settings.series == Preparation(interval=settings.series.interval)
    if bound_count(record) and untouched and (series.kind != "sum" or series.step == 1):
        layers = source_layers(record, "grey")  # the bounds themselves, and not their stand-ins
    heading = axis.label + ", bounds imputed" * bool(bound_count(record))
    columns = [time_column(grid, series.times), Column(heading, series.values)]
    response: list[Figure] = []
    if settings.smoother != "none":
        yield Progress(0.3, "Smoothing")
        smoothed = smoothing.smooth(series.values, settings.smoother, window)
        name = f"{SMOOTHERS[settings.smoother]}, {grid.duration(window * series.step)}"
        layers += (Curve(middles(grid, series), smoothed, name, width=2),)
        columns.append(Column(name, smoothed))
        response = _response(record, series, settings.smoother, window)
    yield Progress(0.6, "Measuring correlation")
    found = correlogram(
        series.values,
        settings.lags or min(max(40, round(2.2 * sum(seasons[:1]))), len(observed) // 2),
    )
    yield Progress(0.9, "Drawing the histogram")
    if bound_count(record):
        observed = prepare(imputed(record, spread=True), settings.series).observed
    shape, per_lag = distribution(observed, series.resolution), series.step * grid.units_per_step
    figures = (
        Figure("Smoothing", time_axis(grid), axis, layers, tab="Smoothing", weight=2),
        *response,
        *correlogram_figures(found, Axis(f"Lag ({grid.unit}s)"), "Correlation", per_lag),
        histogram_figure(shape, axis, "Distribution"),
        qq_figure(shape, axis, "Distribution"),
    )
    return Answer(
        _lead(test, [grid.duration(season * series.step) for season in seasons]),
        figures,
        (Table("Values", tuple(columns), tab="Table", in_report=False),),
        (" ".join([described(record, series, settings.series), *_evidence(test)]),),
        method="Stationarity is judged by the augmented Dickey-Fuller and KPSS tests together, "
        "about a level and then about a line, once any season is taken out and gaps are closed. "
        "Autocorrelations use the pairs that are present, with Bartlett's band. Transforms and "
        "smoothing here do not affect the fit.",
        results={"stationarity": test, "acf": found.acf, "pacf": found.pacf},
    )


def _tested(record: Record, series: Series) -> Work[tuple[Stationarity | None, tuple[float, ...]]]:
    """The test, and the seasons that were taken out first."""
    yield Progress(0.1, "Looking for seasons")
    values, seasons = without_seasons(series.values, series.seasons(record))
    yield from load_statsmodels()
    yield Progress(0.2, "Testing stationarity")
    return stationarity(values[series.seen]), seasons


def _lead(test: Stationarity | None, seasons: list[str]) -> str:
    if test is None:
        return "These values are too few or too regular to test for stationarity."
    apart = f"Apart from its season{'s' * (len(seasons) > 1)} of {listed(seasons)}, the"
    return f"{apart if seasons else 'The'} series {_VERDICTS[test.verdict]}"


def _evidence(test: Stationarity | None) -> list[str]:
    if test is None or np.isnan(test.adf_p):
        return []
    adf = "< 0.001" if test.adf_p < 0.001 else f"= {number(test.adf_p, 2)}"
    kpss = {0.01: "< 0.01", 0.1: "> 0.1"}.get(test.kpss_p, f"= {number(test.kpss_p, 2)}")
    return [f"Evidence against wandering: ADF p {adf}. Against a fixed level: KPSS p {kpss}."]


def _response(record: Record, series: Series, smoother: Smoother, window: int) -> list[Figure]:
    frequencies = np.linspace(0, min(0.5, 12 / window), 600)
    kept = smoothing.response(smoother, window, frequencies)
    if kept is None:
        return []
    grid = record.grid
    curve = Curve(frequencies / (series.step * grid.units_per_step), kept)
    x, y = Axis(f"Frequency (cycles per {grid.unit})"), Axis("Amplitude kept", limits=(0, 1.05))
    return [Figure("Frequency response of the smoother", x, y, (curve,), tab="Response")]


SECTION = Section(
    "explore",
    "Explore",
    answer,
    (
        preparation_group(ExploreSettings),
        Group(
            "Smoothing",
            ExploreSettings,
            (
                Choice(
                    "smoother",
                    "Smoother",
                    "Trailing and exponential ones use only the past. A median ignores spikes.",
                    tuple(SMOOTHERS.items()),
                ),
                Duration(
                    "window",
                    "Window",
                    "The length of time to smooth over. By default one season, if there is one.",
                    blank="automatic",
                ),
            ),
        ),
        Group(
            "Correlation",
            ExploreSettings,
            (
                Number(
                    "lags",
                    "Lags",
                    "How many lags the ACF and PACF show.",
                    blank="automatic",
                    minimum=1,
                    maximum=5000,
                    whole=True,
                ),
            ),
            expert=True,
        ),
    ),
    needs_fit=False,
    basis="values",
    in_report=False,
)
