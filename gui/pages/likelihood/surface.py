"""Puts the Likelihood page together: the surface first, then the curve and each source's part."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.errors import MultirateError
from engine.inference.likelihood.residual_rows import residual_rows
from engine.inference.surfaces import slices as surfaces
from engine.inference.surfaces.climbing import climb
from engine.inference.surfaces.models import Peaks
from engine.inference.surfaces.modes import Surface, map_surface
from engine.inference.surfaces.slices import Slice
from engine.inference.surfaces.splits import Splits, split_modes
from engine.records.record import Record
from engine.work import Progress, Work, portion
from gui.analysis.answer import Answer
from gui.analysis.memory import remembered
from gui.analysis.section import Click, Section
from gui.analysis.study import Study
from gui.pages.likelihood import figures, words
from gui.pages.likelihood.figures import FREQUENCIES, Drawing, Walk
from gui.pages.likelihood.settings import GROUPS, LikelihoodSettings, axes_of, model_of
from gui.pages.preparing import bounds_note
from gui.pages.previews import previewing
from gui.plots.figure import Figure
from gui.plots.frequencies import FrequencyScale

_PART_SIDE = 120


@dataclass(frozen=True, eq=False)
class _Mapped:
    drawing: Drawing
    best: Floats  # the log-spectrum at the highest mode
    step: int
    notes: tuple[str, ...]


def answer(study: Study) -> Work[Answer]:
    settings = study.settings(LikelihoodSettings)
    work = remembered(_mapped, study.record, replace(settings, point=(), split=False))
    found = yield from portion(work, 0, 0.6)
    drawing, surface = found.drawing, found.drawing.surface
    flat = surface.log_likelihoods.ndim == 1
    walk = yield from portion(_walk(surface, dict(settings.point)), 0.6, 0.65)
    tab = "Curve" if flat else "Surface"
    main = figures.curve_figure(drawing, {}, walk) if flat else figures.heat_figure(drawing, walk)
    spectrum = figures.spectrum_figure(drawing, found.best, walk, study.truth, tab)
    said = [words.walk_note(drawing, walk)] if walk else words.count_note(drawing, found.step)
    first = Answer(
        words.lead(drawing, found.step),
        (main, spectrum),
        (words.modes_table(drawing),),
        (*said, *found.notes),
        hint="" if walk else "Click the plot to try a model.",
        method=words.METHOD,
        results={"modes": surface.modes},
        detail=drawing,
    )
    if flat:
        parts = yield from previewing(remembered(_parts, drawing), lambda: first)
        first = replace(first, figures=(figures.curve_figure(drawing, parts, walk), spectrum))
    else:
        more = yield from previewing(remembered(_other_views, found), lambda: first)
        first = replace(first, figures=(main, spectrum, *more))
    if not (settings.split and found.step > 1 and isinstance(surface.box.model, Peaks)):
        return first
    splits = yield from previewing(remembered(_splits, found), lambda: first)
    return replace(first, tables=(*first.tables, words.splits_table(drawing, splits)))


def _mapped(whole: Record, settings: LikelihoodSettings) -> Work[_Mapped]:
    record = whole if settings.fast is None else surfaces.with_fast_values(whole, settings.fast)
    model, step = model_of(settings, record), surfaces.slowest_interval(whole)
    every, axes = residual_rows(record, trend=settings.detrend), axes_of(settings, model)
    yield Progress(0, "Choosing the values")
    rows, notes = surfaces.affordable_rows(every, model), []
    if len(rows) < len(every):
        notes.append(f"For speed, this uses the latest {len(rows):,} of {len(every):,} values.")
    notes += filter(None, [bounds_note(record).strip()])
    held = model.spread(1, settings.modulus)[0]
    sought = range(model.count if isinstance(model, Peaks) else len(held))
    if set(sought) - set(axes):
        held = yield from portion(surfaces.best_point(rows, model, settings.modulus), 0, 0.2)
    box = Slice.over(rows, model, held, axes)
    surface = yield from portion(map_surface(box, step), 0.2, 1)
    best = yield from box.log_spectrum(surface.modes[0].point, FREQUENCIES)
    return _Mapped(Drawing(record, FrequencyScale.of(whole), surface), best, step, tuple(notes))


def _parts(drawing: Drawing) -> Work[dict[int, Floats]]:
    """By place in the record, the slowest first; none if one source is all there is."""
    record, surface = drawing.record, drawing.surface
    side = len(surface.log_likelihoods) if surface.log_likelihoods.ndim == 1 else _PART_SIDE
    parts = yield from surface.box.source_parts(record, min(side, len(surface.log_likelihoods)))
    return parts if len(parts) > 1 else {}


def _other_views(found: _Mapped) -> Work[list[Figure]]:
    """The curve along the first axis through the highest mode, and each source's surface."""
    drawing, box = found.drawing, found.drawing.surface.box
    line = Slice.over(box.likelihood.rows, box.model, drawing.surface.modes[0].point, box.axes[:1])
    along = replace(drawing, surface=(yield from portion(map_surface(line, found.step), 0.65, 0.7)))
    curve = figures.curve_figure(along, (yield from portion(_parts(along), 0.7, 0.75)), None)
    through = f"Through the highest mode, at its {drawing.parameter(1).name.lower()}"
    parts = yield from portion(_parts(drawing), 0.75, 1)
    return [replace(curve, title=through), *figures.part_figures(drawing, parts)]


def _splits(found: _Mapped) -> Work[Splits]:
    surface = found.drawing.surface
    peaks, moduli = np.split(surface.modes[0].point, 2)
    return split_modes(surface.box.likelihood.rows, peaks, moduli, found.step)


def _walk(surface: Surface, clicked: dict[str, float]) -> Work[Walk | None]:
    """None unless the click was on these axes, at a possible model."""
    box = surface.box
    names = [box.model.parameters[index].name for index in box.axes]
    if set(names) != set(clicked):
        return None
    point = box.held.copy()
    point[list(box.axes)] = [clicked[name] for name in names]
    path = (yield from climb(box.log_likelihoods, box.places(point[None])))[0][:, 0]
    log_likelihoods, points = (yield from box.log_likelihoods(path[[0, -1]])), box.points(path)
    if not np.isfinite(log_likelihoods[0]):
        return None
    start = yield from box.log_spectrum(points[0], FREQUENCIES)
    return Walk(
        points, log_likelihoods, (start, (yield from box.log_spectrum(points[-1], FREQUENCIES)))
    )


def on_click(study: Study, answer: Answer, click: Click) -> LikelihoodSettings | None:
    drawing: Drawing = answer.detail
    box = drawing.surface.box
    if click.figure == answer.figures[1].title:
        return None
    point, axes = drawing.surface.modes[0].point.copy(), list(box.axes)
    clicked = next(figure for figure in answer.figures if figure.title == click.figure)
    for axis, value in enumerate((click.x, click.y)[: 1 if clicked.tab == "Curve" else 2]):
        point[axes[axis]] = np.clip(value / drawing.factor(axis), box.low[axis], box.high[axis])
    if not box.model.arma(point[None]).valid[0]:
        raise MultirateError("The model at that point is not stationary and invertible.")
    named = tuple((box.model.parameters[i].name, round(float(point[i]), 6)) for i in axes)
    return replace(study.settings(LikelihoodSettings), point=named)


SECTION = Section(
    "likelihood",
    "Likelihood",
    answer,
    GROUPS,
    needs_fit=False,
    basis="values",
    in_report=False,
    on_click=on_click,
)
