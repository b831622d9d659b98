"""Controls as plain values. Each names a field of a settings dataclass.

One description gives the widget, the command-line option with its help, the check of what was
entered and the line in the report.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

from engine.errors import MultirateError
from gui.analysis.causes import named
from gui.analysis.moments import moment_position, span_steps
from gui.formats import number

if TYPE_CHECKING:
    from gui.analysis.answer import Answer
    from gui.analysis.study import Study

Options = Sequence[tuple[Any, str]]
_LARGEST = 1e125  # a little past the limit on the data's values


@dataclass(frozen=True)
class Control:
    """`tip` explains the term in plain words. The control shows only `when` that holds."""

    field: str
    label: str
    tip: str
    _: KW_ONLY
    when: Callable[[Study], bool] | None = None

    def check(self, value: Any, study: Study) -> None:
        """Raise MultirateError if the value is impossible."""


@dataclass(frozen=True)
class Tick(Control):
    """A bool; or, with `member`, whether a tuple field holds that member."""

    member: str | None = None


@dataclass(frozen=True)
class Choice(Control):
    """One of the (value, label) pairs, which may depend on the study."""

    options: Options | Callable[[Study], Options]

    def options_for(self, study: Study) -> Options:
        return self.options(study) if callable(self.options) else self.options


@dataclass(frozen=True)
class Entry(Control):
    """Typed text. `blank` says what an empty field means; without it one is refused."""

    _: KW_ONLY
    blank: str | Callable[[Study], str] = ""
    unit: str | Callable[[Study], str] = ""

    def parse(self, text: str) -> Any:
        return text

    def text(self, value: Any) -> str:
        return str(value)


@dataclass(frozen=True)
class Number(Entry):
    """A float, or an int if `whole`; None when left blank. `above` and `below` are exclusive."""

    _: KW_ONLY
    minimum: float = -math.inf
    maximum: float = math.inf
    above: float = -math.inf
    below: float = math.inf
    whole: bool = False

    def parse(self, text: str) -> Any:
        if not text:
            return None
        try:
            value = float(text.replace("−", "-"))
        except ValueError:
            raise MultirateError("Enter a number, such as 1200 or 0.5.") from None
        return int(value) if self.whole and value.is_integer() else value

    def text(self, value: Any) -> str:
        return "" if value is None else f"{value:.12g}"

    def check(self, value: Any, study: Study) -> None:
        if value is None and self.blank:
            return
        if value is None or not math.isfinite(value):
            raise MultirateError("Enter a number.")
        if value and not 1 / _LARGEST <= abs(value) <= _LARGEST:
            raise MultirateError(f"Enter a number from {1 / _LARGEST:g} to {_LARGEST:g} in size.")
        if self.whole and value != int(value):
            raise MultirateError("Enter a whole number.")
        for broken, words, limit in (
            (value < self.minimum, "at least", self.minimum),
            (value > self.maximum, "at most", self.maximum),
            (value <= self.above, "more than", self.above),
            (value >= self.below, "less than", self.below),
        ):
            if broken:
                raise MultirateError(f"Enter {words} {number(limit, 6)}.")


@dataclass(frozen=True)
class Numbers(Number):
    """A tuple of numbers, typed with commas or spaces between them."""

    def parse(self, text: str) -> Any:
        return tuple(Number.parse(self, word) for word in text.replace(",", " ").split())

    def text(self, value: Any) -> str:
        return ", ".join(Number.text(self, item) for item in value)

    def check(self, value: Any, study: Study) -> None:
        for item in value or [None]:
            Number.check(self, item, study)


@dataclass(frozen=True)
class Duration(Entry):
    """Text such as "2 weeks", kept as typed so that it survives a change of grid.

    `grid.parse_duration` gives its steps. With `several`, commas separate any number of them.
    """

    _: KW_ONLY
    several: bool = False

    def check(self, value: Any, study: Study) -> None:
        if not value and not self.blank:
            raise MultirateError("Enter a length of time, such as 2 weeks.")
        if value and study.loaded:
            for part in value.split(",") if self.several else [value]:
                study.loaded.grid.parse_duration(part.strip())


@dataclass(frozen=True)
class Moment(Entry):
    """Text such as "2011-03-01", or a number for data with no dates: see `moments`."""

    def check(self, value: Any, study: Study) -> None:
        if study.loaded and (value or not self.blank):
            moment_position(study.loaded.grid, value)


@dataclass(frozen=True)
class Listed(Entry):
    """A tuple of texts, typed with commas between them."""

    def parse(self, text: str) -> Any:
        return tuple(filter(None, (part.strip() for part in re.split("[,;]", text))))

    def text(self, value: Any) -> str:
        return ", ".join(value)


@dataclass(frozen=True)
class Moments(Listed):
    """Moments, or `spans` such as "2020-03 to 2021-02"."""

    _: KW_ONLY
    spans: bool = False

    def check(self, value: Any, study: Study) -> None:
        for item in value if study.loaded else ():
            (span_steps if self.spans else moment_position)(study.whole.grid, item)


@dataclass(frozen=True)
class Indicators(Control):
    """A tuple of names among the study's other series."""

    def check(self, value: Any, study: Study) -> None:
        for name in value if study.loaded else ():
            named(study.others, name)


@dataclass(frozen=True)
class Holidays(Entry):
    """A country's ISO code, with or without a region."""

    def check(self, value: Any, study: Study) -> None:
        from engine.inference.model.days import country_named

        if value:
            country_named(value)
        if value and study.loaded and not study.loaded.grid.dated:
            raise MultirateError("Holidays need dates, and these times are plain numbers.")


@dataclass(frozen=True)
class Slider(Control):
    """A number that changes live. The maximum may depend on the study, and None stands for it."""

    minimum: float
    maximum: float | Callable[[Study], float]
    _: KW_ONLY
    log: bool = False
    whole: bool = False
    show: Callable[[float], str] = number

    def check(self, value: Any, study: Study) -> None:
        maximum = math.inf if callable(self.maximum) else self.maximum
        if value is not None:
            Number("", "", "", minimum=self.minimum, maximum=maximum).check(value, study)


@dataclass(frozen=True)
class Button:
    """`press` returns the new settings, of any type."""

    label: str
    tip: str
    press: Callable[[Study, Answer | None], object]
    _: KW_ONLY
    when: Callable[[Study], bool] | None = None


@dataclass(frozen=True)
class Group:
    """Controls on the fields of one settings type. An `expert` group starts folded.

    A field may be a path, "baseline.ar", into a nested dataclass. `check` refuses combinations.
    """

    title: str
    settings: type
    controls: tuple[Control | Button, ...]
    _: KW_ONLY
    expert: bool = False
    check: Callable[[Any], object] | None = None
