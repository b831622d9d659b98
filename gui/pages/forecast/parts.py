"""The fit split into trend, season and remainder."""

import numpy as np

from engine.forecasting.outlook import first_step, usual_horizon
from engine.work import Work
from gui.analysis.answer import Answer, Column, Table, time_column
from gui.analysis.section import Section
from gui.analysis.study import Study
from gui.formats import number, quantity
from gui.plots.figure import Axis, Curve, Figure, Rule, time_axis
from gui.plots.series import step_unit


def answer(study: Study) -> Work[Answer]:
    record, grid = study.fit.record, study.fit.record.grid
    steps = np.arange(first_step(record), record.length + usual_horizon(record))
    parts = yield from study.fit.components_work(steps)
    x, past, unit = grid.positions(steps), steps < record.length, step_unit(record)
    now = Rule(float(grid.positions([record.length - 0.5])[0]))
    whole = Curve(x, parts.trend + parts.season + parts.remainder, "All three", "grey", width=1)
    named = {"Trend": parts.trend, "Season": parts.season, "Remainder": parts.remainder}
    figures = tuple(
        Figure(
            name,
            time_axis(grid),
            Axis(unit or name),
            (*[whole] * (name == "Trend"), Curve(x, values, width=1.4), now),
            tab="Plot",
        )
        for name, values in named.items()
    )
    trend, swing = parts.trend[past], float(np.ptp(parts.season[past]))
    spread = float(np.sqrt(np.mean(parts.remainder[past] ** 2)))
    start, end = number(trend[0]), number(trend[-1])
    level = f"The trend goes from {start} to {end}" if start != end else f"The level is {end}"
    season = f"the season spans {number(swing)}" if swing > 0.05 * spread else "there is no season"
    columns = (time_column(grid, steps), *(Column(*item) for item in named.items()))
    return Answer(
        f"{level}, {season}, and the remainder is typically {quantity(spread, unit)}.",
        figures,
        (Table("Trend, season and remainder", columns, tab="Table", in_report=False),),
        ("The three parts add up to the hindcast and, right of the dashed line, the forecast.",),
    )


SECTION = Section("parts", "Trend and season", answer, waits_for_full_fit=True)
