"""The rolling backtest: the fit against simple rules and standard models."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.band import Band
from engine.forecasting.backtests.backtest import ORIGINS, SIMPLE_RULES, Backtest, backtest
from engine.forecasting.backtests.scores import FIT, LEVEL, Score
from engine.forecasting.settings import Preparation
from engine.inference.settings import FitSettings
from engine.records.record import Record
from engine.work import Work
from gui.analysis.answer import Answer, Column, Table
from gui.analysis.controls import Duration, Group, Number, Tick
from gui.analysis.memory import remembered
from gui.analysis.section import Section
from gui.analysis.study import Study
from gui.formats import counted, listed, percent
from gui.pages.forecast.scoring import (
    bounds_notes,
    coverage_words,
    margin,
    score_table,
    standing,
)
from gui.pages.preparing import axis_of, unit_of
from gui.pages.previews import presenting
from gui.plots.figure import Axis, Colour, Curve, Dash, Figure, Layer, Points, Rule
from gui.plots.series import fan, latest_axis, middles, period_name, series_layers

_LOOKS: dict[str, tuple[Colour, Dash]] = {
    FIT: ("blue", "solid"),
    "Naive": ("orange", "dotted"),
    "Seasonal naive": ("green", "dotted"),
    "Drift": ("purple", "dotted"),
    "ETS": ("orange", "solid"),
    "ARIMA": ("green", "solid"),
    "Local level": ("purple", "dashed"),
    "Local trend": ("red", "dashed"),
    "Two regimes": ("sky", "dashed"),
    "Bayesian mean": ("grey", "dashed"),
}
_FULL = (
    "At each origin every method is chosen and fitted from the values and indicators up to it, so "
    "none sees the future. ETS and ARIMA are statsmodels' models, each the best of a few forms by "
    "AICc on the latest 300 values."
)
_BRIEF = (
    "This brief backtest sets the fit against simple rules only. At each origin it sees the values "
    "and indicators up to it, and its parameters come from that origin or an earlier one."
)


@dataclass(frozen=True)
class BacktestSettings:
    origins: int = ORIGINS
    horizon: str = ""
    brief: bool = False


def answer(study: Study) -> Work[Answer]:
    record, settings = study.record, study.settings(BacktestSettings)
    horizon = record.grid.parse_duration(settings.horizon) if settings.horizon else None
    choices, causes = study.settings(FitSettings), study.causes
    work = remembered(backtest, record, choices, settings.origins, horizon, causes, settings.brief)
    return presenting(work, lambda found: _answer(record, found, settings.brief))


def _answer(record: Record, found: Backtest, brief: bool) -> Answer:
    scores, grid, series = found.scores, record.grid, found.series
    leads = series.step * np.arange(1, scores.actual.shape[1] + 1)
    x, ahead = leads * grid.units_per_step, Axis(f"Horizon ({grid.unit}s)")
    unit = unit_of(record, series, Preparation())
    errors = [layer for s in scores.ranked for layer in _line(x, s.errors, s)]
    held = [layer for s in scores.ranked for layer in _line(x, 100 * s.coverages, s)]
    # On an even scale, methods that do far worse would flatten the contest.
    wide = scores.ranked[-1].error > 4 * scores.ranked[0].error > 0
    label = f"Mean error ({unit})" if unit else "Mean error"
    error_axis = Axis(label, log=True) if wide else Axis(label, limits=(0, None))
    figures = (
        Figure("Error at each horizon", ahead, error_axis, tuple(errors), tab="Error"),
        Figure(
            f"Values inside the {percent(LEVEL)} band",
            ahead,
            Axis("Coverage (%)", limits=(None, 103)),
            (Rule(100 * LEVEL, vertical=False), *held),
            tab="Coverage",
            in_report=False,
        ),
        _forecasts(record, found),
    )
    horizons = Column("Horizon", [grid.duration(lead) for lead in leads])
    by_horizon = (horizons, *(Column(score.name, score.errors) for score in scores.ranked))
    wins = int((scores.fit.row_errors < scores.best_rival.row_errors).sum())
    notes = [
        f"{coverage_words(scores)} It beat {_in_words(scores.best_rival)} from {wins} of "
        f"{counted(len(found.origins), 'origin')}, each forecasting {grid.duration(leads[-1])}."
    ]
    if len(record.active) > 1:
        every = period_name(grid, series.step)
        notes.append(f"The fit uses every source; the others, one value every {every}.")
    if scores.failed:
        notes.append(f"Not fitted at every origin, so left out: {listed(scores.failed)}.")
    return Answer(
        _lead(found),
        figures,
        (
            score_table(scores, unit, "Scores"),
            Table("Mean error at each horizon", by_horizon, tab="By horizon"),
        ),
        (*notes, *bounds_notes(series)),
        method=f"{_BRIEF if brief else _FULL} Errors are absolute. A method wins only by a margin "
        "that Diebold and Mariano's test puts beyond chance.",
        results={
            "origins": series.times[found.origins],
            "best": scores.ranked[0].name,
            "winner": scores.winner and scores.winner.name,
        },
    )


def _in_words(score: Score) -> str:
    name = score.name if score.name.isupper() or "Bayes" in score.name else score.name.lower()
    return f"the {name} {'rule' if score.name in SIMPLE_RULES else 'model'}"


def _lead(found: Backtest) -> str:
    scores, done = found.scores, len(found.origins)
    rival, by = _in_words(scores.best_rival), percent(margin(scores))
    simple = next((score for score in scores.ranked if score.name in SIMPLE_RULES), scores.fit)
    if scores.winner is scores.fit:
        lead = f"The fit forecasts best, with {by} less error than the runner-up, {rival}"
    elif not scores.beats(scores.best_rival, scores.fit):
        lead = f"No method wins beyond chance: the fit has {standing(scores)} {rival}"
    elif scores.ranked[0] is simple:
        lead = f"A simple rule beats the fit: {rival} has {by} less error"
    else:
        lead = f"T{rival[1:]} beats the fit, with {by} less error"
        if scores.beats(simple, scores.fit):
            lead += f", and so does {_in_words(simple)}"
    return lead + (
        f" (so far: {done} of {found.planned} origins)." if done < found.planned else "."
    )


def _line(x: Floats, y: Floats, score: Score) -> tuple[Layer, ...]:
    (colour, dash), own = _LOOKS[score.name], score.name == FIT
    return (
        Curve(x, y, score.name, colour, width=3 if own else 1.5, dash=dash),
        *([Points(x, y, score.name, colour)] if len(x) == 1 or np.isnan(y).any() else []),
    )


def _forecasts(record: Record, found: Backtest) -> Figure:
    series, grid = found.series, record.grid
    x, band = middles(grid, series), found.scores.fit.band
    leads, layers, free = band.centre.shape[1], list[Layer](), len(x)
    for row, origin in enumerate(found.origins):
        own = Band(*(np.append(series.values[origin], part[row]) for part in vars(band).values()))
        drawn = fan(x[origin : origin + leads + 1], {LEVEL: own}, FIT)
        if origin + leads <= free:  # bands that overlap would hide each other
            layers, free = [*layers, drawn[0]], origin
        layers.append(drawn[1])
    layers += series_layers(grid, series)
    axis = latest_axis(grid, x, max(found.origins.min() - leads, found.origins.max() - 40 * leads))
    y = axis_of(record, series, Preparation())
    return Figure("The fit's forecast from each origin", axis, y, tuple(layers), tab="Forecasts")


SECTION = Section(
    "backtest",
    "Backtest",
    answer,
    (
        Group(
            "Backtest",
            BacktestSettings,
            (
                Duration("horizon", "Horizon", "How far each forecast reaches.", blank="automatic"),
                Tick(
                    "brief", "Brief", "Only the simple rules, and fewer fits. It is much quicker."
                ),
                Number(
                    "origins",
                    "Origins",
                    "How many past times to forecast from. More give a surer verdict, more slowly.",
                    minimum=1,
                    maximum=200,
                    whole=True,
                ),
            ),
        ),
    ),
    needs_fit=False,
    also_reads=(FitSettings,),
    in_report=False,
)
