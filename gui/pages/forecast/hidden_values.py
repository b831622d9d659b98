"""The hindcast backtest: the fit against pro-rata shares, on fast values hidden behind totals."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.band import Band
from engine.forecasting.hidden_values import PRO_RATA, STRETCHES, HindcastTest, hindcast_test
from engine.forecasting.scores import LEVEL
from engine.forecasting.settings import Preparation
from engine.inference.settings import FitSettings
from engine.records.record import Record
from engine.work import Work
from gui.analysis.answer import Answer
from gui.analysis.controls import Duration, Group
from gui.analysis.memory import remembered
from gui.analysis.section import Section
from gui.analysis.study import Study
from gui.formats import percent
from gui.pages.forecast.scoring import answered, coverage_words, margin, score_table
from gui.pages.preparing import axis_of, unit_of
from gui.plots.figure import Curve, Figure, Points, time_axis
from gui.plots.series import fan, marker_size, middles


@dataclass(frozen=True)
class HindcastSettings:
    total: str = ""


def answer(study: Study) -> Work[Answer]:
    record, settings = study.record, study.settings(HindcastSettings)
    width = record.grid.parse_duration(settings.total) if settings.total else None
    work = remembered(hindcast_test, record, study.settings(FitSettings), width)
    return answered(work, lambda found: _answer(record, found))


def _answer(record: Record, found: HindcastTest) -> Answer:
    scores, series, grid = found.scores, found.series, record.grid
    first, last = found.places.min(), found.places.max()

    def spread(values: Floats) -> Floats:
        """With NaN between hidden values that are not neighbours."""
        whole = np.full(last - first + 1, np.nan)
        whole[found.places - first] = values
        return whole

    x, own = middles(grid, series)[first : last + 1], scores.fit.band
    layers = (
        *fan(x, {LEVEL: Band(*map(spread, (own.centre, own.lower, own.upper)))}, "Hindcast"),
        Curve(x, spread(scores.best_rival.band.centre), PRO_RATA, "orange", width=1.3),
        Points(x, spread(scores.actual), "Hidden values", size=marker_size(len(x))),
    )
    axis = axis_of(record, series, Preparation())
    by, total = percent(margin(scores)), grid.duration(found.places.shape[1] * series.step)
    lead = f"Behind totals of {total}, the hindcast has {by} less error than pro-rata shares"
    if scores.ranked[0] is not scores.fit:
        lead = f"A simple rule wins: pro-rata shares have {by} less error than the hindcast"
    if margin(scores) < 0.005:
        lead = f"Behind totals of {total}, the hindcast does no better than pro-rata shares"
    done = f" (so far: {found.stretches} of {STRETCHES} stretches)" * (found.stretches < STRETCHES)
    return Answer(
        f"{lead}{done}.",
        (Figure("Hidden values and their hindcast", time_axis(grid), axis, layers),),
        (score_table(scores, unit_of(record, series, Preparation()), ""),),
        (coverage_words(scores),),
        method=f"The latest fast values are cut into {STRETCHES} stretches. Each in turn is "
        "replaced by its totals, the record is fitted afresh, and the hindcast is compared with "
        "the hidden values. Pro-rata spreads each total evenly over its steps.",
        results={"best": scores.ranked[0].name},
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
                Duration(
                    "total",
                    "Totals of",
                    "The span of the totals that hide the fast values. By default the slow rate's.",
                    blank="automatic",
                ),
            ),
        ),
    ),
    needs_fit=False,
    also_reads=(FitSettings,),
    in_report=False,
)
