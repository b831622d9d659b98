"""Regimes: the series as switching between a few states."""

from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.forecasting.exploring.distribution import distribution
from engine.forecasting.exploring.series import Series
from engine.forecasting.models.known import Known
from engine.forecasting.models.regimes import (
    RegimeChoice,
    Regimes,
    choose_regimes,
    regimes_work,
)
from engine.forecasting.models.seasonal import Adjusted
from engine.inference.settings import FitSettings
from engine.records.grid import Grid
from engine.work import Work
from gui.analysis.answer import Answer, Column, Table, time_column
from gui.analysis.memory import remembered
from gui.analysis.section import Section
from gui.analysis.study import Study
from gui.formats import number, percent, quantity
from gui.pages.models.regime_controls import GROUPS, RegimeSettings
from gui.pages.preparing import axis_of, described, prepared, season_words, unit_of
from gui.pages.previews import presenting
from gui.plots.figure import Axis, Curve, Figure, Rule, Shading, series_colour, time_axis
from gui.plots.series import fan, histogram_figure, middles, qq_figure, series_layers

_LEVEL = 0.9
_LONGEST_HORIZON = 5000


def answer(study: Study) -> Work[Answer]:
    record, settings = study.record, study.settings(RegimeSettings)
    series = yield from remembered(prepared, record, settings.series)
    adjusted = yield from remembered(Adjusted.of, series, record.seasons if settings.season else ())
    seed, given = study.settings(FitSettings).seed, settings.given
    states = settings.states or given.states
    work = remembered(_fitted, adjusted.series, states, settings.starts, seed, given)
    return (yield from presenting(work, lambda choice: _answer(study, choice, series, adjusted)))


def _fitted(
    series: Series, states: int, starts: int, seed: int, given: Known
) -> Work[RegimeChoice]:
    if not states:
        return (yield from choose_regimes(series, starts, seed))
    found = yield from regimes_work(series, states, starts, seed, given=given)
    return RegimeChoice(found, {states: found.bic})


def _answer(study: Study, choice: RegimeChoice, whole: Series, adjusted: Adjusted) -> Answer:
    record, settings, found = study.record, study.settings(RegimeSettings), choice.best
    grid, series, preparation = record.grid, found.series, settings.series
    axis, unit = axis_of(record, series, preparation), unit_of(record, series, preparation)
    rest, subject = axis, "The series"
    if adjusted.seasons:
        rest = axis_of(record, series, replace(preparation, deseason=True))
        subject = "Season aside, the series"
    now = int(found.probabilities[-1].argmax())
    lead = (
        f"{subject} is now in regime {now + 1} of {found.states} "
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
    if adjusted.seasons:
        notes[0] += f" The regimes are of the values less {season_words(grid, adjusted.seasons)}."
    if found.collapsed:
        notes.append("One regime holds only a few values, or one repeated value.")
    elif found.leaves_correlation:
        notes.append(
            "These regimes may be mere slices of a trend or cycle, as values are correlated within "
            "them. Differences may show real ones."
        )
    horizon = int(np.clip(2 * found.durations.max(), 12, max(12, len(series.values) // 3)))
    if settings.horizon:
        horizon = round(grid.parse_duration(settings.horizon) / series.step)
    origin = (
        f"Parameters that were not given are fitted by EM from {settings.starts} starts, with a "
        "floor on each variance."
    )
    origin = "Its parameters were given." if settings.given.whole else origin
    season = adjusted.ahead(int(np.clip(horizon, 2, _LONGEST_HORIZON)))
    return Answer(
        lead,
        (
            *_states(found, grid, rest),
            *(replace(figure, in_report=False) for figure in _mixture(found, rest)),
            *_forecast(found, whole, season, grid, axis),
        ),
        (_next_value(found, season[0]), *_tables(choice, grid)),
        tuple(notes),
        method=f"A Gaussian hidden Markov model that starts in equilibrium. {origin} Gaps are "
        "moves unobserved.",
        detail=found,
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


def _forecast(
    found: Regimes, series: Series, season: Floats, grid: Grid, axis: Axis
) -> tuple[Figure, ...]:
    """`season` is its part of each value to come, and `series` still has it."""
    horizon = len(season)
    x = grid.positions(series.following(horizon) - (series.widths[-1] - 1) / 2)
    current = found.forecast(horizon, _LEVEL).shifted(season)
    settled = found.band(found.equilibrium[None], _LEVEL).shifted(season)
    layers = (
        *fan(x, {_LEVEL: current}, "From the current regime"),
        Curve(x, settled.centre, "From equilibrium", "orange", dash="dashed"),
        *(
            Curve(x, edge, "", "orange", width=1, dash="dotted")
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


def _next_value(found: Regimes, season: float) -> Table:
    names = ["The values so far", "Equilibrium alone"]
    names += [f"That it is now in regime {state + 1}" for state in range(found.states)]
    now = np.vstack([found.probabilities[-1], found.equilibrium, np.eye(found.states)])
    means, variances = found.moments(now @ found.transition)
    gaps = np.where(np.arange(len(now)) == 1, 0, means - found.mean)
    columns = (
        Column("Given", names),
        Column("Mean", means + season),
        Column("Standard deviation", np.sqrt(variances)),
        Column("Gap from equilibrium", gaps),
    )
    return Table("The next value", columns, tab="Next value", highlight=0)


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
    GROUPS,
    needs_fit=False,
    basis="values",
    also_reads=(FitSettings,),
    in_report=False,
)
