"""The fit split into trend, season and remainder."""

import numpy as np

from engine.forecasting.outlook import first_step, usual_horizon
from engine.work import Work
from gui.analysis.answer import Answer, Column, Table, time_column
from gui.analysis.section import Section
from gui.analysis.study import Study
from gui.formats import number, quantity
from gui.plots.figure import Axis, Curve, Figure, time_axis
from gui.plots.series import end_rule, step_unit

_LONGEST = 50_000  # base steps


def answer(study: Study) -> Work[Answer]:
    record, grid = study.fit.record, study.fit.record.grid
    first = max(first_step(record), record.length - _LONGEST)
    steps = np.arange(first, record.length + usual_horizon(record))
    parts = yield from study.fit.components_work(steps)
    x, past, unit = grid.positions(steps), steps < record.length, step_unit(record)
    whole = Curve(x, parts.trend + parts.season + parts.remainder, "All three", "grey", width=1)
    named = {"Trend": parts.trend, "Season": parts.season, "Remainder": parts.remainder}
    figures = tuple(
        Figure(
            name,
            time_axis(grid),
            Axis(f"{name} ({unit})" if unit and len(unit) < 8 else name),
            (*[whole] * (name == "Trend"), Curve(x, values, width=1.4), end_rule(record)),
            tab="Plot",
        )
        for name, values in named.items()
    )
    trend, swing = parts.trend[past], float(np.ptp(parts.season[past]))
    seen = np.concatenate([source.times[source.times >= first] for source in record.active])
    spread = float(np.sqrt(np.mean(parts.remainder[seen - first] ** 2)))
    digits = int(
        np.clip(np.log10(abs(trend[-1]) / (np.ptp(trend) + spread + 1e-300) + 1) + 2, 3, 12)
    )
    start, end = number(trend[0], digits), number(trend[-1], digits)
    level = f"The trend goes from {start} to {end}" if start != end else f"The level is {end}"
    season = f"the season spans {number(swing)}" if swing > 0.2 * spread else "any season is slight"
    columns = (time_column(grid, steps), *(Column(*item) for item in named.items()))
    notes = ["The three parts add up to the hindcast and, beyond the dashed line, the forecast."]
    if first > first_step(record):
        notes.append(f"Only the latest {grid.duration(_LONGEST)} are shown.")
    return Answer(
        f"{level}, {season}, and the remainder is typically {quantity(spread, unit)}.",
        figures,
        (Table("Trend, season and remainder", columns, tab="Table", in_report=False),),
        tuple(notes),
    )


SECTION = Section("parts", "Trend and season", answer, waits_for_full_fit=True)
