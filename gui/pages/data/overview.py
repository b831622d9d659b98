"""All sources on one scale, with the range to analyse and the values to leave out."""

from collections import Counter
from dataclasses import replace

import numpy as np

from engine.errors import MultirateError
from engine.forecasting.exploring.series import per_step
from engine.forecasting.outlook import first_step
from engine.inference.settings import FitSettings
from engine.records.grid import Grid
from engine.records.record import KIND_NAMES, Record, Source
from engine.work import Work
from gui.analysis.answer import Answer, Table
from gui.analysis.causes import CauseSettings
from gui.analysis.controls import Button, Group, Moment, Moments, Number, Tick
from gui.analysis.moments import last_step, moment_step, moment_text
from gui.analysis.section import Click, Drag, Section
from gui.analysis.study import Selection, Study
from gui.formats import counted, listed
from gui.plots.figure import Figure, Layer, Points, Span, time_axis
from gui.plots.series import middles, period_name, source_layers, step_axis

EXCLUDED = "Left out"
_ADJECTIVES = {"day": "daily"} | {n: n + "ly" for n in ("hour", "week", "month", "quarter", "year")}


def answer(study: Study) -> Work[Answer]:
    yield from ()
    whole, selection = study.whole, study.settings(Selection)
    if not whole.active:
        raise MultirateError("Every source is switched off. Tick one to see it.")
    grid, (first, last) = whole.grid, _range(whole, selection)
    kept = study.with_settings(Selection(excluded=selection.excluded)).record
    span = Span(*sorted(grid.positions([first - 0.5, last + 0.5])), opacity=0.06, handle="range")
    layers = (span, *source_layers(kept), *_excluded(whole, selection))
    figure = Figure(
        whole.name or "The record", time_axis(grid), step_axis(whole), layers, tab="Plot"
    )
    try:
        record = study.record
    except MultirateError:
        record = replace(whole, sources=())
    if not record.active:  # the plot stays, so that the range can be dragged back
        return Answer("The range holds no values. Widen it.", (figure,))
    notes = list(whole.notes)
    if any(source.kind == "sum" and source.widths.max() > 1 for source in whole.active):
        notes.append(f"Totals are drawn per {period_name(grid, 1)}, so that all rates compare.")
    if left_out := _count(whole) - _count(record):
        notes.append(f"The analysis leaves out {counted(left_out, 'value')}. No file is changed.")
    return Answer(
        _lead(record),
        (figure,),
        (_table(record),),
        tuple(notes),
        hint="Click a bad value to leave it out. Drag the edges to limit the range.",
        results={"values": _count(record), "left_out": left_out},
    )


def _count(record: Record) -> int:
    return sum(len(source.values) for source in record.active)


def _range(whole: Record, selection: Selection) -> tuple[int, int]:
    first = moment_step(whole.grid, selection.start) if selection.start else first_step(whole)
    return first, last_step(whole.grid, selection.end) if selection.end else whole.length - 1


def _lead(record: Record) -> str:
    grid, counts = record.grid, Counter[tuple[str, str]]()
    for source in record.active:
        noun = "filtered value" if source.kind == "filter" else KIND_NAMES[source.kind]
        counts[noun, _spacing(grid, source)] += len(source.values)
    parts = [
        f"{counted(count, noun)} {spacing}"
        if " " in spacing
        else counted(count, f"{spacing} {noun}")
        for (noun, spacing), count in counts.items()
    ]
    what = listed(parts) if len(parts) <= 3 else f"{_count(record):,} values at {len(parts)} rates"
    return f"From {grid.label(first_step(record))} to {grid.label(record.length - 1)}: {what}."


def _spacing(grid: Grid, source: Source) -> str:
    """One word, such as “daily”, or several: “about 15 days apart”."""
    every, gaps = period_name(grid, source.interval), np.diff(source.times)
    about = "about " * int(np.count_nonzero(gaps % source.interval) > 0.2 * len(gaps))
    return _ADJECTIVES.get(every, f"{about}{'one ' * every[0].isalpha()}{every} apart")


def _table(record: Record) -> Table:
    grid = record.grid
    rows = [
        (
            source.name,
            KIND_NAMES[source.kind],
            grid.duration(source.interval),
            grid.label(source.times[0] - source.widths[0] + 1),
            grid.label(source.times[-1]),
            len(source.values),
            int(np.maximum(np.round(np.diff(source.times) / source.interval) - 1, 0).sum()),
            float(source.values.min()),
            float(source.values.max()),
        )
        for source in record.active
    ]
    names = ("Source", "Kind", "Every", "From", "To", "Values", "Missing", "Lowest", "Highest")
    return Table.of_rows("Sources analysed", names, rows, tab="Summary")


def _excluded_places(
    whole: Record, selection: Selection
) -> list[tuple[tuple[str, str], float, float]]:
    """Each excluded value that is on show, with its x and y."""
    places = []
    for source in whole.active:
        entries = [entry for entry in selection.excluded if entry[0] == source.name]
        if not entries:
            continue
        x, y = middles(whole.grid, source), per_step(source)
        for entry in entries:
            for index in np.flatnonzero(source.times == moment_step(whole.grid, entry[1])):
                places.append((entry, float(x[index]), float(y[index])))
    return places


def _excluded(whole: Record, selection: Selection) -> tuple[Layer, ...]:
    if not (places := _excluded_places(whole, selection)):
        return ()
    x, y = np.array([place[1:] for place in places]).T
    # A wild value that is left out should no longer flatten the plot.
    return (Points(x, y, EXCLUDED, "red", symbol="cross", size=9, in_range=False),)


def on_click(study: Study, answer: Answer, click: Click) -> Selection | None:
    """A click on a value leaves it out, and one on its cross brings it back."""
    if click.point is None:
        return None
    whole, selection = study.whole, study.settings(Selection)
    name, _, x, _ = click.point
    if name == EXCLUDED and (places := _excluded_places(whole, selection)):
        entry = min(places, key=lambda place: abs(place[1] - x))[0]
        return replace(selection, excluded=tuple(e for e in selection.excluded if e != entry))
    source = next((source for source in whole.active if source.name == name), None)
    if source is None or _count(whole) - len(selection.excluded) <= 1:
        return None
    entry = name, moment_text(whole.grid, _nearest(source, whole.grid.steps_at([x])[0]))
    return replace(selection, excluded=tuple(dict.fromkeys([*selection.excluded, entry])))


def _nearest(source: Source, step: float) -> int:
    """The last step of the value whose middle is nearest."""
    return int(source.times[np.abs(source.times - (source.widths - 1) / 2 - step).argmin()])


def on_drag(study: Study, answer: Answer, drag: Drag) -> Selection:
    whole = study.whole
    low, high = sorted(whole.grid.steps_at([drag.start, drag.end]))
    first, last = int(np.ceil(low)), int(np.floor(high))
    return replace(
        study.settings(Selection),
        start=moment_text(whole.grid, first) if first > first_step(whole) else "",
        end=moment_text(whole.grid, last) if last < whole.length - 1 else "",
    )


def _limited(study: Study) -> bool:
    selection = study.settings(Selection)
    return bool(selection.start or selection.end)


_DRAG = "Every page analyses only this range. You can also drag its edges on the plot."
SECTION = Section(
    "data",
    "Record",
    answer,
    (
        Group(
            "Range to analyse",
            Selection,
            (
                Moment("start", "From", _DRAG, blank="the start"),
                Moment("end", "To", _DRAG, blank="the end"),
                Moments(
                    "leave_out",
                    "Leave out",
                    "Spans that no page analyses, such as “2020-03 to 2021-02, 2023”.",
                    blank="nothing",
                    spans=True,
                ),
                Button(
                    "Use the whole range",
                    "Removes both limits.",
                    lambda study, _: replace(study.settings(Selection), start="", end=""),
                    when=_limited,
                ),
                Button(
                    "Restore left-out values",
                    "Brings back every value that was left out with a click.",
                    lambda study, _: replace(study.settings(Selection), excluded=()),
                    when=lambda study: bool(study.settings(Selection).excluded),
                ),
            ),
        ),
        Group(
            "Shocks",
            CauseSettings,
            (
                Moments(
                    "shocks",
                    "Shocks",
                    "Spans in which the series left its course and came back, such as "
                    "“2020-03 to 2021-02”.",
                    blank="none marked",
                    spans=True,
                ),
                Moments(
                    "level_shifts",
                    "Level shifts",
                    "Dates from which the level changed for good.",
                    blank="none marked",
                ),
                Moments(
                    "dismissed",
                    "Dismissed",
                    "Spans in which no shock or level shift is looked for.",
                    blank="none",
                    spans=True,
                ),
            ),
        ),
        Group(
            "Possible values",
            FitSettings,
            (
                Number("lower_bound", "Lowest", "No value can be lower.", blank="automatic"),
                Number("upper_bound", "Highest", "No value can be higher.", blank="automatic"),
                Tick("find_shocks", "Look for shocks", "If unticked, only marked ones count."),
            ),
            expert=True,
        ),
    ),
    needs_fit=False,
    on_click=on_click,
    on_drag=on_drag,
)
