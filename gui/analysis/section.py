"""A page is made of sections, and a section is a function from a study to an answer."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from functools import cache
from importlib import import_module
from importlib.util import find_spec

from engine.work import Work
from gui.analysis.answer import Answer
from gui.analysis.controls import Group
from gui.analysis.doubts import Basis, doubts_work
from gui.analysis.memory import remembered
from gui.analysis.study import Study

PAGE_NAMES = ("data", "spectrum", "likelihood", "forecast", "decision", "models")


@dataclass(frozen=True)
class Click:
    """A click on a figure, in data units, and the marker under it as (layer name, index, x, y)."""

    figure: str
    x: float
    y: float
    point: tuple[str, int, float, float] | None = None


@dataclass(frozen=True)
class Drag:
    """Where a Rule (start = end) or a Span with that handle was dropped."""

    handle: str
    start: float
    end: float


@dataclass(frozen=True)
class Offer:
    """An entry in the menu of a selected span, and the settings that choosing it gives."""

    label: str
    settings: object


@dataclass(frozen=True)
class Section:
    """`answer` runs in a job, and may yield a rough Answer as a partial result.

    It runs again when the record, the fit (if it `needs_fit`) or the settings of its groups and of
    `also_reads` change. Unless it `waits_for_full_fit`, it also runs on the quick fit. `on_click`
    and `on_drag` return new settings, of any type, or None. A report holds the sections that are
    `in_report` or whose settings were changed, unless the user chooses others.

    One that only `shows_fit` runs at once without it, and again with the full fit. `offers` lists
    what can be done with a range of x that the user selects in a `selectable` figure.
    """

    key: str
    title: str
    answer: Callable[[Study], Work[Answer]]
    groups: tuple[Group, ...] = ()
    _: KW_ONLY
    needs_fit: bool = True
    waits_for_full_fit: bool = False
    shows_fit: bool = False
    basis: Basis = "fit"  # which doubts bear on it
    also_reads: tuple[type, ...] = ()
    on_click: Callable[[Study, Answer, Click], object] | None = None
    on_drag: Callable[[Study, Answer, Drag], object] | None = None
    offers: Callable[[Study, Answer, float, float], list[Offer]] | None = None
    in_report: bool = True

    @property
    def settings_types(self) -> tuple[type, ...]:
        return tuple(dict.fromkeys([*(group.settings for group in self.groups), *self.also_reads]))

    def work(self, study: Study) -> Work[Answer]:
        """The answer, with the doubts that bear on it if the study has been fitted."""
        answer = yield from self.answer(study)
        if study.fitted is None:
            return answer
        doubts = yield from remembered(doubts_work, study.fitted)
        return replace(answer, doubts=(*answer.doubts, *doubts.on(self.basis)))


@cache
def pages() -> dict[str, tuple[Section, ...]]:
    """Each page's SECTIONS. The first call imports the engine, which takes seconds."""
    names = [name for name in PAGE_NAMES if find_spec(f"gui.pages.{name}")]
    return {name: import_module(f"gui.pages.{name}").SECTIONS for name in names}


def sections() -> dict[str, Section]:
    return {section.key: section for page in pages().values() for section in page}
