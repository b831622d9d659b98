"""The indicators, drawn below the record on the same time axis."""

from engine.errors import MultirateError
from engine.records.record import Record
from gui.analysis.study import Study
from gui.plots.figure import Axis, Figure, time_axis
from gui.plots.series import source_layers, step_unit

_MOST_DRAWN = 2  # with the record, all that a small window has room for


def indicator_figures(study: Study, record: Record) -> tuple[Figure, ...]:
    try:
        indicators = study.causes.indicators[-_MOST_DRAWN:]
    except MultirateError:  # the sources panel says which is missing
        return ()
    if not indicators:
        return ()
    every = (record, *indicators)
    ends = [x for each in every for x in each.grid.positions([-1, each.length]).tolist()]
    axis = time_axis(record.grid, (min(ends), max(ends)))
    return tuple(
        Figure(
            f"Indicator: {each.name}" if each is not record else f"Record: {each.name}",
            axis,
            Axis(step_unit(each) or "Value"),
            source_layers(each),
            tab="Indicators",
            in_report=False,
        )
        for each in every
    )
