"""The hindcast backtest: the fit against a simple rule, on fast values that were hidden."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.band import Band
from engine.forecasting.backtests.hidden_values import (
    PRO_RATA,
    STRETCHES,
    Behind,
    HindcastTest,
    hindcast_test,
)
from engine.forecasting.backtests.scores import LEVEL
from engine.forecasting.settings import Preparation
from engine.inference.causes import Causes
from engine.inference.settings import FitSettings
from engine.records.record import Record
from engine.work import Work
from gui.analysis.answer import Answer
from gui.analysis.controls import Choice, Duration, Group
from gui.analysis.memory import remembered
from gui.analysis.section import Section
from gui.analysis.study import Study
from gui.formats import percent
from gui.pages.forecast.scoring import (
    bounds_notes,
    coverage_words,
    margin,
    score_table,
    standing,
)
from gui.pages.preparing import axis_of, unit_of
from gui.pages.previews import presenting
from gui.plots.figure import Curve, Figure, Points
from gui.plots.series import fan, latest_axis, middles, period_name

_SHOWN = 200  # values in the first view


@dataclass(frozen=True)
class HindcastSettings:
    every: str = ""
    behind: Behind = "auto"


def tested(study: Study, causes: Causes) -> Work[HindcastTest]:
    record, settings = study.record, study.settings(HindcastSettings)
    width = record.grid.parse_duration(settings.every) if settings.every else None
    choices = study.settings(FitSettings)
    return remembered(hindcast_test, record, choices, width, settings.behind, causes)


def answer(study: Study) -> Work[Answer]:
    return presenting(tested(study, study.causes), lambda found: _answer(study.record, found))


def _answer(record: Record, found: HindcastTest) -> Answer:
    scores, series, grid = found.scores, found.series, record.grid
    first, last = found.places.min(), found.places.max()

    def spread(values: Floats) -> Floats:
        """With NaN between hidden values that are not neighbours."""
        whole = np.full(last - first + 1, np.nan)
        if rival.name != PRO_RATA:  # the measured readings that were kept
            kept = found.places[found.places[:, -1] < last, -1] + 1
            kept = kept if series.censored is None else kept[series.censored[kept] == 0]
            whole[kept - first] = series.values[kept]
        whole[found.places - first] = values
        return whole

    rival = scores.best_rival
    x, own = middles(grid, series)[first : last + 1], scores.fit.band
    layers = (
        *fan(x, {LEVEL: Band(*map(spread, (own.centre, own.lower, own.upper)))}, "Hindcast"),
        Curve(x, spread(rival.band.centre), rival.name, "orange", width=1.3),
        Points(x[found.places.ravel() - first], scores.actual.ravel(), "Hidden values", size=3.5),
    )
    shown = latest_axis(grid, x, len(x) - _SHOWN)
    axis = axis_of(record, series, Preparation())
    by, every = percent(margin(scores)), period_name(grid, found.width)
    kept, rule = (
        ("total", "pro-rata shares") if rival.name == PRO_RATA else ("reading", "straight lines")
    )
    lead = f"Given one {kept} every {every}, the hindcast has {standing(scores)} {rule}"
    if scores.winner is rival:
        lead = f"A simple rule wins: {rule} have {by} less error than the hindcast"
    elif scores.winner is None:
        lead += ", a margin that could be chance"
    done = f" (so far: {found.stretches} of {STRETCHES} stretches)" * (found.stretches < STRETCHES)
    return Answer(
        f"{lead}{done}.",
        (Figure("Hidden values and their hindcast", shown, axis, layers),),
        (score_table(scores, unit_of(record, series, Preparation()), ""),),
        (coverage_words(scores), *bounds_notes(series)),
        method=f"The latest fast values are cut into {STRETCHES} stretches. Each in turn is "
        "replaced by its totals or by sparser readings, the record is fitted afresh, and the "
        "hindcast is compared with the hidden values. Pro-rata spreads each total evenly over its "
        "steps; straight lines join the readings.",
        results={"best": scores.ranked[0].name, "winner": scores.winner and scores.winner.name},
    )


SECTION = Section(
    "hindcast-test",
    "Hindcast test",
    answer,
    (
        Group(
            "Hindcast test",
            HindcastSettings,
            (
                Choice(
                    "behind",
                    "Keep only",
                    "What is left of the hidden values. By default, what the slow source gives.",
                    (("auto", "Automatic"), ("totals", "Totals"), ("readings", "Readings")),
                ),
                Duration(
                    "every",
                    "One every",
                    "The time from one kept value to the next. By default the slow source's.",
                    blank="automatic",
                ),
            ),
        ),
    ),
    needs_fit=False,
    also_reads=(FitSettings,),
    in_report=False,
)
