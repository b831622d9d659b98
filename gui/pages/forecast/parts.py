"""The fit split into trend, season and remainder."""

import numpy as np

from engine.forecasting.outlook import hindcast_start, usual_horizon
from engine.inference.model.indicators import indicator_names
from engine.work import Work, portion
from gui.analysis.answer import Answer, Column, Table, time_column
from gui.analysis.section import Section
from gui.analysis.study import Study
from gui.formats import listed, number, quantity
from gui.pages.causes import cause_words
from gui.pages.forecast.basis import basis
from gui.pages.forecast.outlook_controls import ForecastSettings
from gui.pages.preparing import value_digits
from gui.plots.figure import Axis, Curve, Figure, time_axis
from gui.plots.series import end_rule, step_unit

_LONGEST = 50_000  # base steps


def answer(study: Study) -> Work[Answer]:
    start = yield from portion(basis(study), 0, 0.1)
    record, grid = start.fit.record, start.fit.record.grid
    first = max(hindcast_start(record), record.length - _LONGEST)
    steps = np.arange(first, record.length + usual_horizon(record))
    parts = yield from portion(start.fit.components_work(steps), 0.1, 1)
    x, past, unit = grid.positions(steps), steps < record.length, step_unit(record)
    whole = Curve(x, parts.trend + parts.season + parts.remainder, "All parts", "grey", width=1)
    causes = sum(parts.causes.values(), np.zeros(len(steps)))
    named = {"Trend": parts.trend, "Season": parts.season}
    named["Remainder"] = parts.remainder - causes
    beside = {"Trend": [whole]}
    if parts.causes:
        beside["Trend"].append(
            Curve(x, parts.trend + causes, "Trend and causes", "orange", width=1.4)
        )
    trend, swing = parts.trend[past], float(np.ptp(parts.season[past]))
    seen = np.concatenate([source.times[source.times >= first] for source in record.active])
    spread = float(np.sqrt(np.mean(named["Remainder"][seen - first] ** 2)))
    slight = swing <= 0.2 * spread
    # On an axis of its own, a season of next to nothing would look as strong as any.
    limits = {"Season": (-spread, spread)} if slight and spread else {}
    figures = tuple(
        Figure(
            name,
            time_axis(grid),
            Axis(unit or name, limits=limits.get(name, (None, None))),
            (
                *beside.get(name, ()),
                Curve(x, values, name * (name in beside), width=1.4),
                end_rule(record),
            ),
            tab="Plot",
        )
        for name, values in named.items()
    )
    digits = value_digits(record)
    begin, end = number(trend[0], digits - 1), number(trend[-1], digits - 1)
    indicated = [name for name in indicator_names(start.fit.causes) if name in parts.causes]
    level = f"Apart from {listed(indicated)}, the" if indicated else "The"
    level += f" trend goes from {begin} to" if begin != end else " level is"
    level += f" {quantity(trend[-1], unit, digits - 1)}"
    season = f"The season spans {number(swing)} from trough to peak"
    season = "Any season is slight" if slight else season
    notes = ["The parts add up to the hindcast and, beyond the dashed line, the forecast."]
    if parts.causes:
        named["Causes"] = causes
        names = listed([cause_words(start.fit, name) for name in parts.causes])
        note = f"The effect of {names} spans {quantity(float(np.ptp(causes[past])), unit)}."
        notes.append(note + " An indicator's seasonal pattern counts as season." * bool(indicated))
    columns = (time_column(grid, steps), *(Column(*item, digits=digits) for item in named.items()))
    notes += start.notes
    if first > hindcast_start(record):
        notes.append(f"Only the latest {grid.duration(_LONGEST)} are shown.")
    return Answer(
        f"{level}. {season}, and the remainder is typically {number(spread)}.",
        figures,
        (Table("Trend, season and remainder", columns, tab="Table", in_report=False),),
        tuple(notes),
    )


SECTION = Section(
    "parts", "Trend and season", answer, waits_for_full_fit=True, also_reads=(ForecastSettings,)
)
