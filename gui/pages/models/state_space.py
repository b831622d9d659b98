"""State-space models of the whole record: states, gain, precision, innovations and forecasts."""

from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.band import Band, normal_band
from engine.forecasting.exploring.correlation import correlogram
from engine.forecasting.models import kalman
from engine.forecasting.models.kalman import Smoothed, StateSpace
from engine.forecasting.models.seasonal_space import estimate_seasonal
from engine.forecasting.models.state_space import state_names
from engine.forecasting.outlook import periods_to
from engine.forecasting.settings import StateSpaceSettings
from engine.records.record import Record
from engine.work import Progress, Work, portion
from gui.analysis.answer import Answer, Column, Table, time_column
from gui.analysis.controls import Choice, Group, Number, Numbers, Tick
from gui.analysis.memory import remembered
from gui.analysis.section import Section
from gui.analysis.study import Study
from gui.formats import number, percent, quantity
from gui.pages.forecast.outlook_controls import UNTIL, ForecastSettings, last_step
from gui.pages.preparing import SEASON_TIP, digits_for, has_seasons, season_words, with_chance
from gui.plots.figure import (
    Axis,
    Curve,
    Figure,
    Layer,
    Points,
    Ribbon,
    Rule,
    series_colour,
    time_axis,
)
from gui.plots.series import (
    correlogram_figures,
    end_rule,
    fan,
    latest_axis,
    marker_size,
    period_name,
    source_layers,
    step_axis,
    step_unit,
)

_LEVEL = 0.9
_MOST_STATE_FIGURES = 3
_MODELS = {"level": "local level", "trend": "local trend", "custom": "state-space"}


def answer(study: Study) -> Work[Answer]:
    record, settings = study.record, study.settings(StateSpaceSettings)
    found = yield from remembered(estimate_seasonal, record, settings)
    seen, model = found.seen, found.model
    grid, last = record.grid, int(periods_to(record, last_step(study)).ends[-1])
    now, names = len(seen.weights), state_names(settings)
    yield Progress(0.9, "Smoothing")
    result = kalman.smooth(model, seen, last + 1 - seen.first - now)
    means, sds = yield from portion(found.series(result), 0.9, 0.95)
    yield Progress(0.95, "Drawing")
    band, (signal, variance) = normal_band(means, sds, _LEVEL), result.smoothed.signal()
    yield Progress(0.95, "Drawing")
    season = found.season(len(means))
    signal = signal + season
    yield Progress(0.96, "Drawing")
    x, unit = grid.positions(result.steps), step_unit(record)
    layers = (
        *fan(x, {_LEVEL: band}, "Hindcast and forecast"),
        *source_layers(record, "ink"),
        *[Curve(x[:now], signal[:now], "Without noise", "orange")] * bool(model.noise),
        end_rule(record),
    )
    shown = latest_axis(grid, x, now - max(10 * (len(x) - now), 500))
    yield Progress(0.97, "Drawing")
    errors = correlogram(result.innovations.standardised[len(names) :], 24)
    yield Progress(0.98, "Drawing")
    lags = Axis("Lag (innovations)")
    weight = float(result.gains[-1] @ model.design * seen.masses[-1])
    columns = (
        time_column(grid, result.steps),
        Column("Series", band.centre),
        Column("Standard deviation", sds),
        Column(f"Lower {percent(_LEVEL)}", band.lower),
        Column(f"Upper {percent(_LEVEL)}", band.upper),
        *(Column(f"{n}, filtered", result.filtered.states[:, i]) for i, n in enumerate(names)),
        *(Column(f"{n}, smoothed", result.smoothed.states[:, i]) for i, n in enumerate(names)),
        *[Column("Season", season)] * bool(found.seasons),
    )
    states = yield from _states(record, result, names)
    yield Progress(0.99, "Drawing")
    checks = (*_updates(record, result, names), _innovations(record, result))
    notes = [
        f"Without noise the series now stands at {quantity(signal[now - 1], unit, 4)} (standard "
        f"error {number(variance[now - 1] ** 0.5, 2)}). The last value had a weight of "
        f"{percent(weight)}."
        if model.noise
        else "In this model the values have no noise: every change is a change of state."
    ]
    if len(means) > now:
        notes[0] += (
            f" The next value has mean {quantity(means[now], unit, digits_for(band, now))} and "
            f"standard deviation {number(sds[now])}."
        )
    if found.seasons:
        notes.append(f"The states are of the series less {season_words(grid, found.seasons)}.")
    if errors.white_p < 0.01:
        notes.append("Autocorrelated innovations show that it misses a pattern, such as a cycle.")
    title = f"{_MODELS[settings.structure]} model" + " with a season" * bool(found.seasons)
    return Answer(
        f"For {grid.label(last)}, the {title} expects {with_chance(band, -1, unit, _LEVEL)}.",
        (
            Figure("State-space forecast", shown, step_axis(record), layers, tab="Series"),
            *states,
            *_season(record, found.seasons, x[:now], season[:now]),
            *(replace(figure, in_report=False) for figure in checks),
            correlogram_figures(errors, lags, "Innovations", in_report=False)[0],
        ),
        (
            _parameters(model, settings, result),
            Table("States", columns, tab="Table", in_report=False),
        ),
        tuple(notes),
        method="The Kalman filter and smoother run at the base step, on every source. A total "
        "joins the state as a running sum. Parameters that are not given are estimated by maximum "
        "likelihood, and the bands take them as known."
        + " The season is fitted by generalised least squares."
        * bool(found.seasons),
        results={"model": model, "log_likelihood": result.innovations.log_likelihood},
    )


def _states(record: Record, result: Smoothed, names: tuple[str, ...]) -> Work[list[Figure]]:
    grid, figures = record.grid, []
    past = slice(len(result.observations.weights))
    x = grid.positions(result.steps[past])
    # Until there is a value for each state, the filter shows only its vague start.
    informed = np.arange(len(x)) >= result.observations.times[: len(names)][-1]
    for index, name in enumerate(names):
        yield Progress(0.98, "Drawing")
        own = result.filtered.state(index, _LEVEL)
        filtered = Band(*(np.where(informed, v[past], np.nan) for v in vars(own).values()))
        layers = (
            Ribbon(x, filtered.lower, filtered.upper, "Filtered", "orange", in_range=False),
            Curve(x, filtered.centre, "Filtered", "orange", width=1.2),
            *fan(x, {_LEVEL: result.smoothed.state(index, _LEVEL)}, "Smoothed", part=past),
        )
        y = Axis(f"Slope (per {period_name(grid, 1)})") if name == "Slope" else Axis(name)
        y = step_axis(record) if name == "Level" else y
        tab = "States" if index < _MOST_STATE_FIGURES else "More states"
        figures.append(Figure(name, time_axis(grid), y, layers, tab=tab))
    return figures


def _season(record: Record, seasons: tuple[float, ...], x: Floats, season: Floats) -> list[Figure]:
    if not seasons:
        return []
    latest = slice(-round(2 * max(seasons)), None)
    layers = (Rule(0, vertical=False), Curve(x[latest], season[latest]))
    y = Axis(f"Departure ({unit})" if (unit := step_unit(record)) else "Departure")
    return [Figure("The fixed season", time_axis(record.grid), y, layers, tab="Season")]


def _updates(record: Record, result: Smoothed, names: tuple[str, ...]) -> tuple[Figure, ...]:
    seen, grid = result.observations, record.grid
    x, size = grid.positions(seen.first + seen.times), marker_size(len(seen.times))
    gains = tuple(
        Points(x, result.gains[:, i] * seen.masses, name, series_colour(i), size=size)
        for i, name in enumerate(names)
    )
    past = slice(seen.times[0], seen.times[-1] + 1)
    variance = result.filtered.signal()[1][past]
    before = result.innovations.variances / np.where(seen.masses, seen.masses, np.nan) ** 2
    variance[variance < 1e-9 * result.innovations.variances.min()] = np.nan  # known exactly
    later = slice(len(names), None)
    precisions: tuple[Layer, ...] = (
        Curve(grid.positions(result.steps[past]), 1 / variance, "Filtered series"),
        Points(x[later], 1 / before[later], "Forecast of each value", "ink", size=size),
    )
    return (
        Figure(
            "Gain: how far each surprise moves the state",
            time_axis(grid),
            Axis("Gain"),
            gains,
            tab="Gain",
        ),
        Figure(
            "Precision (1 / variance)",
            time_axis(grid),
            Axis("Precision", log=True),
            precisions,
            tab="Gain",
        ),
    )


def _innovations(record: Record, result: Smoothed) -> Figure:
    seen = result.observations
    x = record.grid.positions(seen.first + seen.times)
    layers: tuple[Layer, ...] = (
        *(Rule(edge, vertical=False) for edge in (-2.0, 2.0)),
        Points(x, result.innovations.standardised, "", "blue", size=marker_size(len(x))),
    )
    y = Axis("Error (standard deviations)")
    return Figure("Innovations", time_axis(record.grid), y, layers, tab="Innovations")


def _parameters(model: StateSpace, settings: StateSpaceSettings, result: Smoothed) -> Table:
    def row(name: str, values: object, given: object) -> tuple[str, str, str]:
        numbers = ", ".join(number(value, 4) for value in np.ravel(np.asarray(values)))
        return name, numbers, "given" if given else "estimated"

    custom = settings.structure == "custom"
    rows = [
        row("Φ, row by row", model.transition, not custom or settings.transition),
        row("A", model.design, True),
        row("Standard deviations of w", np.diag(model.disturbance) ** 0.5, settings.state_sds),
        row("Standard deviation of v", model.noise**0.5, settings.noise_sd is not None),
    ]
    if model.level:
        rows.append(row("Level", model.level, settings.level is not None))
    rows.append(("Log-likelihood", number(result.innovations.log_likelihood, 6), ""))
    return Table.of_rows("Parameters", ("Parameter", "Value", "Origin"), rows, tab="Parameters")


def _custom(study: Study) -> bool:
    return study.settings(StateSpaceSettings).structure == "custom"


SECTION = Section(
    "state-space",
    "State space",
    answer,
    (
        Group(
            "Model",
            StateSpaceSettings,
            (
                Choice(
                    "structure",
                    "Model",
                    "A level that wanders, a level with a wandering slope, or your own matrices.",
                    (
                        ("level", "Local level"),
                        ("trend", "Local trend"),
                        ("custom", "x = Φx + w, y = Ax + v"),
                    ),
                ),
                Tick("season", "Season", SEASON_TIP, when=has_seasons),
                Numbers("design", "A", "One number for each part of the state.", when=_custom),
                Numbers(
                    "transition",
                    "Φ",
                    "Row by row, for one base step. Left empty, an autoregression is estimated.",
                    blank="estimated",
                    when=_custom,
                ),
                Number("level", "Level", "A constant added to y.", blank="estimated", when=_custom),
                Numbers(
                    "state_sds",
                    "State noise",
                    "The standard deviation of w for each part of the state, in one base step.",
                    blank="estimated",
                    minimum=0,
                ),
                Number(
                    "noise_sd",
                    "Value noise",
                    "The standard deviation of v, in one base step.",
                    blank="estimated",
                    minimum=0,
                ),
            ),
        ),
        Group("Forecast", ForecastSettings, (UNTIL,)),
    ),
    needs_fit=False,
    basis="values",
    in_report=False,
)
