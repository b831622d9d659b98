"""What a section has to say. The window, the report and the JSON export all show this."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ints
from gui.formats import MISSING, number
from gui.plots.figure import Figure

if TYPE_CHECKING:
    from engine.records.grid import Grid


@dataclass(frozen=True, eq=False)
class Column:
    """Raw values, turned into text by `show` only when a cell is seen, so any length is cheap.

    Exports hold the raw values, or what `export` makes of all of them.
    """

    name: str
    values: Sequence[Any] | NDArray[Any]
    show: Callable[[Any], str] | None = None
    export: Callable[[Any], Sequence[Any] | NDArray[Any]] | None = None
    editable: bool = False  # the view then signals what is typed into a cell
    digits: int = 4  # significant figures, where there is no `show`

    def text(self, row: int) -> str:
        value = self.values[row]
        if value is None:
            return MISSING
        if self.show:
            return self.show(value)
        return value if isinstance(value, str) else number(float(value), self.digits)

    def exported(self, rows: slice = slice(None)) -> list[Any]:
        values = self.export(self.values[rows]) if self.export else self.values[rows]
        return list(values.tolist() if isinstance(values, np.ndarray) else values)

    @property
    def numeric(self) -> bool:
        return not self.export and len(self.values) > 0 and not isinstance(self.values[0], str)


def time_column(grid: Grid, steps: Ints, name: str = "") -> Column:
    """Base steps, shown in the user's time and exported as ISO 8601 or the file's numbers."""

    def stamps(part: Ints) -> NDArray[Any]:
        positions = grid.positions(part)
        if not grid.dated:
            return positions
        instants = np.round(positions * 1e6).astype("datetime64[us]")
        return np.datetime_as_string(instants, unit=_coarsest_unit(positions))

    name = name or ("Date" if grid.dated else "Time")
    return Column(name, steps, lambda step: grid.label(int(step)), stamps)


def _coarsest_unit(seconds: NDArray[Any]) -> Any:
    return "us" if (seconds % 1).any() else "s" if (seconds % 86400).any() else "D"


@dataclass(frozen=True, eq=False)
class Table:
    title: str
    columns: tuple[Column, ...]
    _: KW_ONLY
    tab: str = ""
    highlight: int | None = None  # the row to set in bold
    in_report: bool = True
    sortable: bool = False  # by a click on a column's name

    @classmethod
    def of_rows(
        cls,
        title: str,
        names: Sequence[str],
        rows: Sequence[Sequence[Any]],
        digits: int = 4,
        **options: Any,
    ) -> Table:
        columns = (
            Column(name, [row[i] for row in rows], digits=digits) for i, name in enumerate(names)
        )
        return cls(title, tuple(columns), **options)

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def sorted_by(self, column: int, descending: bool = False) -> Table:
        """Missing values come last either way, and "Well 9" before "Well 10"."""
        values = self.columns[column].values
        known = [row for row, value in enumerate(values) if value is not None and value == value]
        order = sorted(known, key=lambda row: _natural(values[row]), reverse=descending)
        order += sorted(set(range(len(self))) - set(known))
        columns = (replace(c, values=[c.values[row] for row in order]) for c in self.columns)
        highlight = None if self.highlight is None else order.index(self.highlight)
        return replace(self, columns=tuple(columns), highlight=highlight)


def _natural(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), value.casefold())


@dataclass(frozen=True, eq=False)
class Answer:
    """All text is plain text, never markup.

    `lead` is the one sentence that answers the section's question and `notes` qualify it. `hint`
    is for the window only and `method` for the report only. `results` (numbers, text, arrays,
    dataclasses) go in the JSON beside the tables. `detail` is for the section's own click and drag
    handlers. `doubts` could change the answer, and stand right below the lead; `Section.work`
    fills them in. An answer with a `question` makes a report's first page, with its first figure
    and its `caveats`, which say what could change it. The window shows those that are notes too.
    """

    lead: str
    figures: tuple[Figure, ...] = ()
    tables: tuple[Table, ...] = ()
    notes: tuple[str, ...] = ()
    _: KW_ONLY
    hint: str = ""
    method: str = ""
    results: Mapping[str, object] = field(default_factory=dict)
    detail: Any = None
    doubts: tuple[str, ...] = ()
    question: str = ""
    caveats: tuple[str, ...] = ()
