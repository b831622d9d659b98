"""Shocks and level shifts on the Data page: those that the user marked, and those found."""

import math
from dataclasses import dataclass, replace

from engine.inference.causes import Shock
from engine.records.grid import Grid
from gui.analysis.answer import Column, Table
from gui.analysis.causes import CauseSettings, marked_shocks
from gui.analysis.moments import span_steps, span_text, step_holding, without_span
from gui.analysis.section import Drag, Offer
from gui.analysis.study import Study
from gui.plots.figure import Layer, Rule, Span
from gui.plots.series import step_unit

HANDLE = "shock"


@dataclass(frozen=True)
class Shown:
    shock: Shock
    marked: bool
    size: float = math.nan  # known once the fit is done

    @property
    def kind(self) -> str:
        if self.shock.last is None:
            return "Level shift"
        return "Shock" if self.shock.last > self.shock.first else "One-off value"

    @property
    def steps(self) -> tuple[int, int]:
        """Of a level shift, only its first."""
        return self.shock.first, self.shock.first if self.shock.last is None else self.shock.last

    def dates(self, grid: Grid) -> str:
        return " to ".join(grid.label(step) for step in dict.fromkeys(self.steps))


def shown_shocks(study: Study) -> tuple[Shown, ...]:
    """In order of time. Marked ones show at once, and found ones once there is a fit."""
    fitted = study.fitted.shocks if study.fitted else ()
    sizes = {Shock(shock.first, shock.last): shock.size for shock in fitted}
    marked = marked_shocks(study.settings(CauseSettings), study.whole.grid)
    shown = [Shown(shock, True, sizes.get(shock, math.nan)) for shock in marked]
    shown += [Shown(Shock(s.first, s.last), False, s.size) for s in fitted if not s.marked]
    return tuple(sorted(shown, key=lambda each: each.steps))


def shock_layers(grid: Grid, shown: tuple[Shown, ...]) -> list[Layer]:
    layers: list[Layer] = []
    for index, each in enumerate(shown):
        first, last = each.steps
        start, end = sorted(grid.positions([first - 0.5, last + 0.5]).tolist())
        text, handle = f"{each.kind}: {each.dates(grid)}", f"{HANDLE} {index}"
        if each.shock.last is None:
            at = end if grid.backwards else start
            layers.append(Rule(at, text, "purple", dash="solid", handle=handle))
        else:
            layers.append(Span(start, end, colour="purple", text=text, handle=handle, slides=True))
    return layers


def shock_tables(study: Study, shown: tuple[Shown, ...]) -> tuple[Table, ...]:
    grid, unit = study.whole.grid, step_unit(study.whole)
    columns = (
        Column("Kind", [each.kind for each in shown]),
        Column("When", [each.dates(grid) for each in shown]),
        Column("Largest effect" + f" ({unit})" * bool(unit), [each.size for each in shown]),
        Column("Origin", ["Marked by you" if each.marked else "Found" for each in shown]),
    )
    return (Table("Shocks and level shifts", columns, tab="Summary"),) if shown else ()


def moved(study: Study, shown: tuple[Shown, ...], drag: Drag) -> CauseSettings:
    """One that is dragged off the record, or closed up, is dismissed."""
    grid, old = study.whole.grid, shown[int(drag.handle.split()[1])]
    settings = _without(study.settings(CauseSettings), grid, old)
    low, high = sorted(grid.steps_at([drag.start, drag.end]).tolist())
    first, last, end = math.ceil(low), math.floor(high), study.whole.length - 1
    if old.shock.last is None:
        return _with(settings, grid, Shock(first)) if 0 < first <= end else settings
    first, last = max(first, 0), min(last, end)
    return _with(settings, grid, Shock(first, last)) if first <= last else settings


def shock_offers(study: Study, shown: tuple[Shown, ...], first: int, last: int) -> list[Offer]:
    """What can be done about shocks within these steps."""
    grid, settings = study.whole.grid, study.settings(CauseSettings)
    touched = [each for each in shown if each.steps[0] <= last and each.steps[1] >= first]
    cleared = unshifted = settings
    for each in touched:  # a new mark takes the place of those that it overlaps
        cleared = _without(cleared, grid, each)
        if each.shock.last is None or each.shock.first <= first:
            unshifted = _without(unshifted, grid, each)
    offers = [
        Offer("Mark as a shock", _with(cleared, grid, Shock(first, last))),
        Offer(f"Mark a level shift at {grid.label(first)}", _with(unshifted, grid, Shock(first))),
    ]
    if len(touched) == 1:
        offers.append(Offer(f"Dismiss this {touched[0].kind.lower()}", cleared))
    elif touched:
        offers.append(Offer("Dismiss these shocks", cleared))
    elif (rest := without_span(grid, settings.dismissed, first, last)) != settings.dismissed:
        offers.append(Offer("Look for shocks here again", replace(settings, dismissed=rest)))
    return offers


def _with(settings: CauseSettings, grid: Grid, shock: Shock) -> CauseSettings:
    if shock.last is None:
        moment = span_text(grid, shock.first, shock.first)
        return replace(settings, level_shifts=(*settings.level_shifts, moment))
    return replace(settings, shocks=(*settings.shocks, span_text(grid, shock.first, shock.last)))


def _without(settings: CauseSettings, grid: Grid, old: Shown) -> CauseSettings:
    """It is dismissed even if it was marked, or the fit might find it again."""
    shocks, shifts = settings.shocks, settings.level_shifts
    if old.shock.last is None:
        shifts = tuple(text for text in shifts if step_holding(grid, text) != old.shock.first)
    else:
        shocks = tuple(text for text in shocks if span_steps(grid, text) != old.steps)
    dismissed = (*without_span(grid, settings.dismissed, *old.steps), span_text(grid, *old.steps))
    return replace(settings, shocks=shocks, level_shifts=shifts, dismissed=dismissed)
