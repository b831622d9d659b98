"""Regimes: the series as switching between a few states."""

from dataclasses import dataclass, replace

import numpy as np

from engine.forecasting.exploring.distribution import distribution
from engine.forecasting.exploring.series import Series
from engine.forecasting.models.regimes import (
    STARTS,
    STATES,
    RegimeChoice,
    Regimes,
    choose_regimes,
    regimes_work,
)
from engine.forecasting.settings import Preparation
from engine.inference.settings import FitSettings
from engine.records.grid import Grid
from engine.work import Work
from gui.analysis.answer import Answer, Column, Table, time_column
from gui.analysis.controls import Choice, Duration, Group, Number
from gui.analysis.memory import remembered
from gui.analysis.section import Section
from gui.analysis.study import Study
from gui.formats import number, percent, quantity
from gui.pages.preparing import axis_of, described, preparation_group, prepared, unit_of
from gui.pages.previews import presenting
from gui.plots.figure import Axis, Curve, Figure, Rule, Shading, series_colour, time_axis
from gui.plots.series import fan, histogram_figure, middles, qq_figure, series_layers

_LEVEL = 0.9
_LONGEST_HORIZON = 5000


@dataclass(frozen=True)
class RegimeSettings:
    series: Preparation = Preparation()  # noqa: RUF009
    states: int = 0  # 0: by BIC
    starts: int = STARTS
    horizon: str = ""


def answer(study: Study) -> Work[Answer]:
    settings = study.settings(RegimeSettings)
    series = yield from remembered(prepared, study.record, settings.series)
    seed = study.settings(FitSettings).seed
    work = remembered(_fitted, series, settings.states, settings.starts, seed)
    return (yield from presenting(work, lambda choice: _answer(study, choice)))


def _fitted(series: Series, states: int, starts: int, seed: int) -> Work[RegimeChoice]:
    if not states:
        return (yield from choose_regimes(series, starts, seed))
    found = yield from regimes_work(series, states, starts, seed)
    return RegimeChoice(found, {states: found.bic})


def _answer(study: Study, choice: RegimeChoice) -> Answer:
    record, settings, found = study.record, study.settings(RegimeSettings), choice.best
    grid, series, preparation = record.grid, found.series, settings.series
    axis, unit = axis_of(record, series, preparation), unit_of(record, series, preparation)
    now = int(found.probabilities[-1].argmax())
    lead = (
        f"The series is now in regime {now + 1} of {found.states} "
        f"({percent(found.probabilities[-1, now])} likely), which has mean "
        f"{quantity(found.means[now], unit)} and typically lasts "
        f"{grid.duration(found.durations[now] * series.step)}."
    )
    if min(choice.bics, key=choice.bics.__getitem__) == 1:
        lead = "There is no sign of regimes: by BIC one normal distribution does better."
    notes = [
        f"{described(record, series, preparation)} In the long run the mean is "
        f"{quantity(found.mean, unit, 4)} and the variance {number(found.variance, 4)}."
    ]
    if found.collapsed:
        notes.append("One regime holds only a few values, or one repeated value.")
    elif found.leaves_correlation:
        notes.append(
            "These regimes may be mere slices of a trend or cycle, as values are correlated within "
            "them. Differences, or removing the season, may show real ones."
        )
    horizon = int(np.clip(2 * found.durations.max(), 12, max(12, len(series.values) // 3)))
    if settings.horizon:
        horizon = round(grid.parse_duration(settings.horizon) / series.step)
    return Answer(
        lead,
        (
            *_states(found, grid, axis),
            *(replace(figure, in_report=False) for figure in _mixture(found, axis)),
            *_forecast(found, grid, axis, int(np.clip(horizon, 2, _LONGEST_HORIZON))),
        ),
        _tables(choice, grid),
        tuple(notes),
        method="A Gaussian hidden Markov model that starts in equilibrium, fitted by EM from "
        f"{settings.starts} starts with a floor on each variance. Gaps are moves unobserved.",
        results={
            "log_likelihood": found.log_likelihood,
            "transition": found.transition,
            "mean": found.mean,
            "variance": found.variance,
        },
    )


def _name(state: int) -> str:
    return f"Regime {state + 1}"


def _states(found: Regimes, grid: Grid, axis: Axis) -> tuple[Figure, ...]:
    x = middles(grid, found.series)
    rising = slice(None, None, -1 if grid.backwards else 1)
    shades = (
        Shading(x[rising], share[rising], _name(state), series_colour(state))
        for state, share in enumerate(found.probabilities.T)
    )
    path = Curve(x, found.means[found.path], "Likeliest path", width=1.6)
    layers = (*shades, *series_layers(grid, found.series), path)
    return (Figure("The series, shaded by regime", time_axis(grid), axis, layers, tab="Regimes"),)


def _mixture(found: Regimes, axis: Axis) -> tuple[Figure, ...]:
    shape = distribution(found.series.observed, found.series.resolution)
    parts = found.densities(shape.grid)
    curves = [
        Curve(shape.grid, part, "", series_colour(state), width=1.2, in_range=False)
        for state, part in enumerate(parts)
    ]
    whole = Curve(shape.grid, parts.sum(axis=0), "Mixture", in_range=not found.collapsed)
    quantiles = found.quantiles(found.equilibrium, shape.probabilities)
    return (
        histogram_figure(shape, axis, "Mixture", *curves, whole),
        qq_figure(shape, axis, "Mixture", Curve(shape.normal_quantiles, quantiles, "Mixture")),
    )


def _forecast(found: Regimes, grid: Grid, axis: Axis, horizon: int) -> tuple[Figure, ...]:
    series = found.series
    x = grid.positions(series.following(horizon) - (series.widths[-1] - 1) / 2)
    settled, flat = found.band(found.equilibrium[None], _LEVEL), np.ones(horizon)
    layers = (
        *fan(x, {_LEVEL: found.forecast(horizon, _LEVEL)}, "From the current regime"),
        Curve(x, flat * settled.centre, "From equilibrium", "orange", dash="dashed"),
        *(
            Curve(x, flat * edge, "", "orange", width=1, dash="dotted")
            for edge in (settled.lower, settled.upper)
        ),
        *series_layers(grid, series.tail(horizon)),
    )
    gap = (Rule(0, vertical=False), Curve(x, found.gap(found.probabilities[-1], horizon)))
    return (
        Figure("Regime forecast", time_axis(grid), axis, layers, tab="Forecast", weight=1.6),
        Figure(
            "Gap between the two forecasts",
            time_axis(grid),
            Axis("Gap"),
            gap,
            tab="Forecast",
            in_report=False,
        ),
    )


def _tables(choice: RegimeChoice, grid: Grid) -> tuple[Table, ...]:
    found, step = choice.best, choice.best.series.step
    states = range(found.states)
    names = Column("Regime", [str(state + 1) for state in states])
    summary = (
        names,
        Column("Mean", found.means),
        Column("Standard deviation", found.sds),
        Column("Share in equilibrium", found.equilibrium, percent),
        Column("Typical stay", [grid.duration(stay * step) for stay in found.durations]),
    )
    moves = (Column(f"To {to + 1}", found.transition[:, to], "{:.4f}".format) for to in states)
    bics = (Column("Regimes", list(choice.bics)), Column("BIC", list(choice.bics.values())))
    each = (
        time_column(grid, found.series.times),
        Column("Likeliest path", found.path + 1),
        *(Column(_name(state), found.probabilities[:, state], percent) for state in states),
    )
    chosen = list(choice.bics).index(found.states)
    return (
        Table("Regimes", summary, tab="Parameters"),
        Table(f"Chance of each move in {grid.duration(step)}", (names, *moves), tab="Parameters"),
        Table("Number of regimes: lower BIC is better", bics, tab="BIC", highlight=chosen),
        Table("Regime probabilities", each, tab="Table", in_report=False),
    )


SECTION = Section(
    "regimes",
    "Regimes",
    answer,
    (
        Group(
            "Regimes",
            RegimeSettings,
            (
                Choice(
                    "states",
                    "Number",
                    "BIC weighs a better fit against more parameters.",
                    ((0, "Chosen by BIC"), *((count, str(count)) for count in STATES)),
                ),
                Duration("horizon", "Horizon", "How far to forecast.", blank="automatic"),
            ),
        ),
        preparation_group(RegimeSettings),
        Group(
            "Search",
            RegimeSettings,
            (
                Number(
                    "starts",
                    "Starts",
                    "More starting points make it likelier that the best fit is found.",
                    minimum=1,
                    maximum=200,
                    whole=True,
                ),
            ),
            expert=True,
        ),
    ),
    needs_fit=False,
    also_reads=(FitSettings,),
    in_report=False,
)
