"""The modes of a likelihood, in sentences and tables."""

import math

from engine.inference.surfaces.models import Peaks
from engine.inference.surfaces.modes import SurfaceMode
from engine.inference.surfaces.splits import Splits
from gui.analysis.answer import Column, Table
from gui.formats import counted, listed, number, percent
from gui.pages.likelihood.figures import Drawing, Walk

_ZERO = "frequency zero"
METHOD = (
    "The exact Gaussian log-likelihood of the values as observed, less their level and any "
    "straight line, with the innovation variance profiled out. Shares and regions take a flat "
    "prior over what is drawn. Each source's part is what it adds to the slower ones."
)


def lead(drawing: Drawing, step: int) -> str:
    best, *others = drawing.surface.modes
    alias = next((mode for mode in others if mode.alias_of == 0), None)
    if alias is None:
        likeliest = f"The likeliest {drawing.surface.box.model.name} has {_cycles(drawing, best)}"
        likeliest += " (slow change, not a cycle)" * likeliest.endswith(f"peak at {_ZERO}")
        if best.share < 0.99:
            modes = len(others) + 1
            return f"{likeliest}, with {percent(best.share)} of the posterior among {modes} modes."
        return f"{likeliest}, and no {'alias or ' * (step > 1)}other mode comes near it."
    ours, theirs, gap = (
        _cycles(drawing, best),
        _periods(drawing, alias),
        best.log_likelihood - alias.log_likelihood,
    )
    if gap < math.log(1.5):
        return f"These values cannot tell {ours} from its alias at {theirs}: the modes are level."
    times = number(math.exp(gap), 2) if gap < math.log(1e6) else "over a million"
    return f"A model with {ours} is {times} times likelier than its alias at {theirs}."


def _periods(drawing: Drawing, mode: SurfaceMode) -> str:
    slowest = 0.5 / drawing.record.length
    periods = [drawing.scale.period(f) if f > slowest else _ZERO for f in mode.peaks]
    return listed(list(dict.fromkeys(periods)))


def _cycles(drawing: Drawing, mode: SurfaceMode) -> str:
    return f"{'peaks' if len(mode.peaks) > 1 else 'a peak'} at {_periods(drawing, mode)}"


def walk_note(drawing: Drawing, walk: Walk) -> str:
    surface = drawing.surface
    index = surface.nearest_mode(walk.points[-1])
    below, gap = surface.modes[0].log_likelihood - walk.log_likelihoods
    start = f"The clicked model is {number(below)} below the top"
    where = f"mode {index + 1}, with {_cycles(drawing, surface.modes[index])}"
    verdict = "the highest" if gap < 0.01 else f"{number(gap)} short of the highest"
    return f"{start}. A local optimiser started there ends at {where}: {verdict}."


def modes_table(drawing: Drawing) -> Table:
    modes, box = drawing.surface.modes, drawing.surface.box
    own = [
        Column(parameter.name, [mode.point[index] for mode in modes])
        for index, parameter in enumerate(box.model.parameters)
        if index in box.axes and not parameter.frequency
    ]
    columns = (
        Column("Mode", range(1, len(modes) + 1)),
        Column("Peak at", [_periods(drawing, mode) for mode in modes]),
        *own,
        Column("Log-likelihood", [mode.log_likelihood for mode in modes], lambda h: number(h, 5)),
        Column(
            "Below the top",
            [round(modes[0].log_likelihood - mode.log_likelihood, 4) for mode in modes],
        ),
        Column("Share", [mode.share for mode in modes], percent),
        Column("Relation", [_relation(mode) for mode in modes]),
    )
    return Table("Modes", columns, tab="Modes", highlight=0)


def _relation(mode: SurfaceMode) -> str:
    alias = [] if mode.alias_of is None else [f"alias of mode {mode.alias_of + 1}"]
    return ", ".join(alias + ["one peak split in two"] * mode.split).capitalize()


def count_note(drawing: Drawing, step: int) -> list[str]:
    model = drawing.surface.box.model
    if step == 1 or not isinstance(model, Peaks):
        return []
    peaks = "a peak has" if model.count == 1 else "two peaks have"
    return [
        f"To values {drawing.scale.grid.duration(step)} apart, {peaks} {step**model.count:,} "
        f"placings that look alike."
    ]


def splits_table(drawing: Drawing, splits: Splits) -> Table:
    ways, period = splits.ways, drawing.scale.period
    peaks = [
        Column(f"Peak {i + 1} lies at", [" + ".join(map(period, w.frequencies[i])) for w in ways])
        for i in range(len(ways[0].frequencies))
    ]
    columns = (
        *peaks,
        Column(
            "Below the top", [round(ways[0].log_likelihood - way.log_likelihood, 4) for way in ways]
        ),
        Column("Share", [way.share for way in ways], percent),
    )
    title = f"{counted(len(ways), 'way')} to share power among the aliases"
    if len(ways) < splits.possible:
        title += f": those with the fewest pieces, of {number(float(min(splits.possible, 1e300)))}"
    return Table(title, columns, tab="Split peaks", highlight=0)
