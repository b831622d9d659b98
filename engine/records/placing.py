"""Put sources on a grid. Nothing is interpolated: each stamp goes to the nearest step."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.records.errors import GridLengthError, RecordError
from engine.records.grid import MAX_STEPS, Grid
from engine.records.source import KIND_NAMES, Source, Stamps, merged_sides


def stamps_for(source: Source, grid: Grid) -> Stamps:
    """The source's stamps; for one that came with none, those that its steps imply."""
    if source.stamps is not None:
        return source.stamps
    times = source.times - source.ahead
    periods = source.kind in ("sum", "mean")
    widths = source.widths if periods else source.interval
    return Stamps(
        grid.stamps(times), grid.stamps(times + 1 - widths), grid.stamps(times + 1), periods
    )


def file_values(source: Source) -> Floats:
    """One value for each stamp."""
    stamps = source.stamps
    return source.values if stamps is None or stamps.values is None else stamps.values


def file_censored(source: Source) -> Ints | None:
    """One side for each stamp."""
    stamps = source.stamps
    return source.censored if stamps is None or stamps.values is None else stamps.censored


def file_sides(source: Source) -> Ints:
    """The same, with zeros where there are no bounds."""
    censored = file_censored(source)
    return np.zeros(len(file_values(source)), np.int64) if censored is None else censored


def place(
    sources: Sequence[Source], grid: Grid, earliest: float | None = None
) -> tuple[tuple[Source, ...], Grid]:
    """The sources on a grid of this step whose step 0 is the first covered, or `earliest`."""
    grid = replace(grid, origin=0.0)
    spans = [_span(source, grid) for source in sources]
    phase = _phase(max((ends for ends, _ in spans), key=len), grid)
    first = min(float(np.min(ends - widths)) for ends, widths in spans)
    if earliest is not None:
        first = min(first, float(grid.steps_of(np.array([earliest]))[0]))
    last = max(float(ends[-1]) for ends, _ in spans)
    zero = phase + np.floor(first - phase + 0.5)
    grid = replace(grid, origin=float(zero * grid.step))
    if not last - first <= MAX_STEPS:
        raise GridLengthError(
            f"From {grid.label(0)} to {grid.label(last - zero - 1)} there are {last - first:,.0f} "
            f"steps of {grid.step_text}, and the limit is {MAX_STEPS:,}. "
            "Correct the times, or choose a longer base step."
        )
    placed = zip(sources, spans, strict=True)
    return tuple(_placed(s, ends - zero, widths, grid) for s, (ends, widths) in placed), grid


def steps_of_stamps(source: Source, grid: Grid) -> Ints:
    """The step at which each stamp's value ends."""
    return _nearest(_span(source, grid)[0]) - 1 if source.merged else source.times


def _span(source: Source, grid: Grid) -> tuple[Floats, Ints]:
    """Each value's exclusive end in fractional steps, and its width in whole ones."""
    stamps = stamps_for(source, grid)
    if source.kind in ("sum", "mean"):
        ends = grid.steps_of(stamps.ends)
        widths = ends - grid.steps_of(stamps.starts)
        if np.median(widths[:: max(1, len(widths) // 1000)]) < 0.75:
            raise RecordError(
                f"A base step of {grid.step_text} is longer than the {KIND_NAMES[source.kind]}s "
                f"in “{source.name}”. Choose a shorter one."
            )
        return ends, _nearest(np.clip(widths, 1, 2.0 * MAX_STEPS))
    if source.kind == "filter" and stamps.periods:
        ends = grid.steps_of(stamps.ends)
    else:
        ends = grid.steps_of(stamps.moments)
        if stamps.periods and grid.clock == "month" and grid.step >= 1:
            ends = np.floor(ends * grid.step + 1e-9) / grid.step  # 31 March is in March
        ends = ends + 1
    if source.kind == "filter":
        return ends + source.ahead, np.full(len(ends), len(source.filter))
    return ends, np.ones(len(ends), np.int64)


def _phase(steps: Floats, grid: Grid) -> float:
    """The offset of the grid that moves these stamps least; a round time if that is as good."""
    sample = steps[:: max(1, len(steps) // 1000)]
    centre = np.angle(np.exp(2j * np.pi * (sample % 1)).sum()) / (2 * np.pi)
    offsets = np.sort((sample - centre + 0.5) % 1 - 0.5 + centre)
    phase = float(offsets[len(offsets) // 2])
    spread = float(offsets[len(offsets) * 9 // 10] - offsets[len(offsets) // 10])
    return 0.0 if abs(phase) <= min(spread, 0.1) + 1e-9 else phase


def _nearest(steps: Floats) -> Ints:
    return np.floor(steps + 0.5).astype(np.int64)


def _placed(source: Source, ends: Floats, widths: Ints, grid: Grid) -> Source:
    stamps, values, censored = stamps_for(source, grid), file_values(source), file_censored(source)
    times = _nearest(ends)
    moved = float(np.abs(ends - times).max())
    times -= 1
    shared = bool((times[1:] <= times[:-1]).any())
    stamps = replace(
        stamps, values=values if shared else None, censored=censored if shared else None
    )
    if shared:
        times, firsts, groups = np.unique(times, return_index=True, return_inverse=True)
        counts = 1 if source.kind == "sum" else np.bincount(groups)
        censored = merged_sides(censored, values, groups)
        values, widths = np.asarray(np.bincount(groups, values) / counts), widths[firsts]
    moved = moved if moved > 1e-3 else 0.0
    source = replace(source, times=times, values=values, widths=widths, censored=censored)
    return replace(source, moved=moved, stamps=stamps)


def refiltered(source: Source, ratio: float) -> Source:
    """The same filter on steps `ratio` times as many, each weight spread evenly over its step."""
    if not source.filter:
        return source
    count, ahead = len(source.filter) * ratio, source.ahead * ratio
    if max(abs(count - round(count)), abs(ahead - round(ahead))) > 1e-6 or count > 1e6:
        if source.kind != "filter":
            return replace(source, filter=(), ahead=0)
        raise RecordError(
            f"The filter of “{source.name}” does not cover a whole number of those steps. "
            "Choose a base step that divides the present one, or remove the filter first."
        )
    edges = np.linspace(0, len(source.filter), round(count) + 1)
    running = np.interp(edges, np.arange(len(source.filter) + 1), np.cumsum([0, *source.filter]))
    return replace(source, filter=tuple(np.diff(running).tolist()), ahead=round(ahead))


def own_width(source: Source, grid: Grid) -> int:
    """The base steps in the period that a stamp names; 1 if it names an instant."""
    stamps = stamps_for(source, grid)
    steps = grid.steps_of(stamps.ends[:99]) - grid.steps_of(stamps.starts[:99])
    return max(1, round(float(np.median(steps)))) if stamps.periods else 1
