"""All sources on one scale, with the range to analyse and the values to leave out."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np

from engine.errors import MultirateError
from engine.forecasting.exploring.series import per_step
from engine.forecasting.outlook import first_step
from engine.inference.likelihood.imputation import bound_count
from engine.records.grid import Grid
from engine.records.record import KIND_NAMES, Record, Source
from engine.work import Work
from gui.analysis.answer import Answer, Table
from gui.analysis.moments import (
    last_step,
    moment_step,
    moment_text,
    span_steps,
    span_text,
    without_span,
)
from gui.analysis.section import Click, Drag, Offer, Section
from gui.analysis.study import Selection, Study
from gui.formats import counted, listed, number
from gui.pages.causes import unused_words, used_words
from gui.pages.data import shocks
from gui.pages.data.controls import GROUPS
from gui.pages.data.indicators import indicator_figures
from gui.pages.preparing import value_digits
from gui.plots.figure import Figure, Layer, Points, Span, time_axis
from gui.plots.series import (
    BOUND_SYMBOLS,
    bound_name,
    middles,
    period_name,
    source_layers,
    step_axis,
)

EXCLUDED = "Left out"
_HINT = "Drag across the plot to mark a shock or leave a span out. Click a value to leave it out."
_SHOCK_HINT = (
    "Drag a shock to move it, or right-click it to dismiss it. Drag elsewhere to mark one."
)
_ADJECTIVES = {"day": "daily"} | {n: n + "ly" for n in ("hour", "week", "month", "quarter", "year")}


def answer(study: Study) -> Work[Answer]:
    yield from ()
    whole, selection = study.whole, study.settings(Selection)
    if not whole.active:
        raise MultirateError("Every source is switched off. Tick one to see it.")
    grid, (first, last) = whole.grid, _range(whole, selection)
    kept = study.with_settings(Selection(excluded=selection.excluded)).record
    span = Span(*sorted(grid.positions([first - 0.5, last + 0.5])), opacity=0.06, handle="range")
    shown = shocks.shown_shocks(study)
    spans = (span, *_left_out(grid, selection), *shocks.shock_layers(grid, shown))
    layers = (*spans, *source_layers(kept), *_excluded(whole, selection))
    axes = time_axis(grid), step_axis(whole)
    figure = Figure(whole.name or "The record", *axes, layers, tab="Plot", selectable=True)
    try:
        record = study.record
    except MultirateError:
        record = replace(whole, sources=())
    if not record.active:  # the plot stays, so that the range can be dragged back
        lead = "The range holds no values. Widen it, or bring back what is left out."
        return Answer(lead, (figure,), detail=shown)
    notes = list(whole.notes)
    if any(source.kind == "sum" and source.widths.max() > 1 for source in whole.active):
        notes.append(f"Totals are drawn per {period_name(grid, 1)}, so that all rates compare.")
    if left_out := _count(whole) - _count(record):
        notes.append(f"The analysis leaves out {counted(left_out, 'value')}. No file is changed.")
    if any(each.steps[1] < first or each.steps[0] > last for each in shown):
        notes.append("A mark outside the range that is analysed has no effect.")
    if study.fitted and (possible := _possible(*study.fitted.bounds)):
        notes.append(f"Forecasts and bands never go {possible}.")
    if study.fitted and (
        causes := f"{used_words(study.fitted)} {unused_words(study.fitted)}".strip()
    ):
        notes.append(causes)
    return Answer(
        _lead(record),
        (figure, *indicator_figures(study, kept)),
        (_table(record), *shocks.shock_tables(study, shown)),
        tuple(notes),
        hint=_SHOCK_HINT if shown else _HINT,
        results={"values": _count(record), "left_out": left_out, "bounds": bound_count(record)},
        detail=shown,
    )


def _possible(lower: float, upper: float) -> str:
    ends = (("below", lower), ("above", upper))
    return " or ".join([f"{words} {number(end, 6)}" for words, end in ends if math.isfinite(end)])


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
    what += _bounds(record)
    return f"From {grid.label(first_step(record))} to {grid.label(record.length - 1)}: {what}."


def _bounds(record: Record) -> str:
    sides = [source.censored for source in record.active if source.censored is not None]
    counts = {
        word: sum(int((s == side).sum()) for s in sides) for side, word in BOUND_SYMBOLS.items()
    }
    parts = [f"{count:,} {word} a limit" for word, count in counts.items() if count]
    return f", with {listed(parts)}" if parts else ""


def _spacing(grid: Grid, source: Source) -> str:
    """One word, such as “daily”, or several: “about 15 days apart”."""
    if source.widths[0] > 1 and source.name.lower() in _ADJECTIVES.values():
        return source.name.lower()  # months are not all as long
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
            *(_extreme(source, side) for side in (-1, 1)),
        )
        for source in record.active
    ]
    names = ("Source", "Kind", "Every", "From", "To", "Values", "Missing", "Lowest", "Highest")
    return Table.of_rows(
        "Sources analysed", names, rows, tab="Summary", digits=value_digits(record)
    )


def _extreme(source: Source, side: int) -> float | str:
    """The lowest value for side -1, the highest for +1. A bound is written as one: <0.05."""
    if source.censored is None:
        return side * float((side * source.values).max())
    at = np.lexsort((side * source.censored, side * source.values))[-1]
    return ("<", "", ">")[source.censored[at] + 1] + number(source.values[at], 4)


def _left_out(grid: Grid, selection: Selection) -> list[Layer]:
    ends = (np.add(span_steps(grid, text), [-0.5, 0.5]) for text in selection.leave_out)
    return [
        Span(*sorted(grid.positions(steps)), opacity=0.3, text=EXCLUDED, handle=f"out {index}")
        for index, steps in enumerate(ends)
    ]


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
    if click.point is None or click.figure != answer.figures[0].title:
        return None
    whole, selection = study.whole, study.settings(Selection)
    name, _, x, _ = click.point
    if name == EXCLUDED and (places := _excluded_places(whole, selection)):
        entry = min(places, key=lambda place: abs(place[1] - x))[0]
        return replace(selection, excluded=tuple(e for e in selection.excluded if e != entry))
    source = next((source for source in whole.active if name in _layer_names(source)), None)
    if source is None or _count(whole) - len(selection.excluded) <= 1:
        return None
    entry = source.name, moment_text(whole.grid, _nearest(source, whole.grid.steps_at([x])[0]))
    return replace(selection, excluded=tuple(dict.fromkeys([*selection.excluded, entry])))


def _layer_names(source: Source) -> list[str]:
    return [source.name, *(bound_name(source.name, word) for word in BOUND_SYMBOLS.values())]


def _nearest(source: Source, step: float) -> int:
    """The last step of the value whose middle is nearest."""
    return int(source.times[np.abs(source.times - (source.widths - 1) / 2 - step).argmin()])


def on_drag(study: Study, answer: Answer, drag: Drag) -> object:
    if drag.handle.startswith(shocks.HANDLE):
        return shocks.moved(study, answer.detail, drag)
    grid, selection = study.whole.grid, study.settings(Selection)
    low, high = sorted(grid.steps_at([drag.start, drag.end]).tolist())
    first, last = math.ceil(low), math.floor(high)
    if drag.handle == "range":
        return _limited(study, first, last)
    spans, index = list(selection.leave_out), int(drag.handle.split()[1])
    spans[index : index + 1] = [span_text(grid, first, last)] if first <= last else []
    return replace(selection, leave_out=tuple(spans))


def _limited(study: Study, first: int, last: int) -> Selection:
    whole = study.whole
    return replace(
        study.settings(Selection),
        start=span_text(whole.grid, first, first) if first > first_step(whole) else "",
        end=span_text(whole.grid, last, last) if last < whole.length - 1 else "",
    )


def offers(study: Study, answer: Answer, start: float, end: float) -> list[Offer]:
    whole, selection = study.whole, study.settings(Selection)
    if not whole.active:
        return []
    grid = whole.grid
    low, high = sorted(grid.steps_at([start, end]).tolist())
    first, last = math.ceil(low), math.floor(high)
    if first > last:  # between two steps
        first = last = round((low + high) / 2)
    first, last = max(first, first_step(whole)), min(last, whole.length - 1)
    if first > last:
        return []
    rest = without_span(grid, selection.leave_out, first, last)
    spans = (*rest, span_text(grid, first, last))
    found = [
        *shocks.shock_offers(study, answer.detail, first, last),
        Offer("Leave this out", replace(selection, leave_out=spans)),
    ]
    if rest != selection.leave_out:
        found.append(Offer("Bring this back", replace(selection, leave_out=rest)))
    return [*found, Offer("Analyse only this", _limited(study, first, last))]


SECTION = Section(
    "data",
    "Record",
    answer,
    GROUPS,
    needs_fit=False,
    shows_fit=True,
    on_click=on_click,
    on_drag=on_drag,
    offers=offers,
)
