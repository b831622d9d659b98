"""Values that are only bounds, by a remark beside them or a word in their place."""

import re
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.records.files.cells.numbers import Decimal, parse_numbers, side_said
from engine.records.files.cells.shapes import Cells, meanings_of
from engine.records.files.cells.sorts import Sort
from engine.records.files.layout.tables import Table
from engine.records.files.meanings.vocabulary import Description
from engine.records.words import word_set, words_in

# Other files use these for "unchecked" or "good", so the values beside them must look like limits.
_LETTERS = {"U": -1, "UJ": -1, "L": -1, "LT": -1, "K": -1, "G": 1, "GT": 1}
_YES, _NO = word_set("true t yes y 1 -1 left right"), word_set("false f no n 0")
_CENSORED = re.compile(r"cen$|censor|non ?detect|\b(?:bdl|nd|lt)\b|less than|below ?[ldr]")
_DETECTED = re.compile(r"\bdetect(ed)?\b(?! limit)")
_LIMITS = word_set(
    "limit lod loq dl mdl rl mrl pql eql ql lor nachweisgrenze bestimmungsgrenze rapportagegrens"
)


@dataclass(frozen=True)
class Marks:
    """What other columns say about one column's values."""

    sides: Ints | None = None  # for each row of the table
    limit: int | None = None  # the column of detection limits


def is_limit(name: str) -> bool:
    return bool(_LIMITS & set(words_in(name)))


def remark_columns(table: Table, free: list[int]) -> dict[int, Ints]:
    """The columns that mark some rows as bounds, each with the side of every row."""
    found = {}
    for column in free:
        name, cells = " ".join(words_in(table.names[column])), table.columns[column]
        answers = {text.lower() for text in table.filled_samples[column]} - {""}
        if answers <= _YES | _NO and (_CENSORED.search(name) or _DETECTED.search(name)):
            found[column] = _answered(cells, bool(_CENSORED.search(name)), "-1" in answers)
        elif table.sorts[column] <= Sort.TEXT:
            found[column] = meanings_of(cells, _remarked)
    return {column: sides for column, sides in found.items() if sides.any()}


def _answered(cells: Cells, censored: bool, signed: bool) -> Ints:
    """The sides by a yes or no to "censored?", or else to "detected?"."""
    sides = dict.fromkeys(_YES if censored else _NO, -1) | {"right": 1}
    sides |= {"1": 1} if signed else {}
    return meanings_of(cells, lambda text: sides.get(text.lower(), 0))


def _remarked(text: str, letters: bool = True) -> int:
    clauses = (clause.strip("*() ") for clause in re.split(r"[,;]", text[:200]))
    sides = (side_said(clause) or letters * _LETTERS.get(clause.upper(), 0) for clause in clauses)
    return next(filter(None, sides), 0)


def marks_of(
    table: Table, remarks: dict[int, Ints], measured: list[int], limits: list[int], decimal: Decimal
) -> dict[int, Marks]:
    """Each remark and limit goes to the column that it names, or else to a neighbour."""
    sides: dict[int, Ints] = {}
    for column, marked in remarks.items() if measured else ():
        fits = {
            owner: _like_limits(parse_numbers(table.columns[owner], decimal), marked)
            for owner in _owners(table, column, measured)
        }
        # A sign stands before its number, and that settles a tie.
        owner = max(
            fits, key=lambda c: fits[c] + 0.1 * (c == column + 1) + 0.1 * (abs(c - column) < 2)
        )
        if fits[owner] < 1.2:
            lettered = meanings_of(
                table.columns[column], lambda t: _remarked(t) - _remarked(t, False)
            )
            marked = marked - lettered
        sides[owner] = np.where(marked, marked, sides.get(owner, 0))
    limit_of: dict[int, int] = {}
    for column in limits if measured else ():
        owners = _owners(table, column, measured)
        limit_of.setdefault(next((c for c in owners if c in sides), owners[0]), column)
    if len(limits) == len(sides) == 1:
        limit_of = {next(iter(sides)): limits[0]}
    return {c: Marks(sides.get(c), limit_of.get(c)) for c in {*sides, *limit_of}}


def _owners(table: Table, column: int, measured: list[int]) -> list[int]:
    """The column whose name is part of this one's; else the nearest on each side."""
    name = table.names[column].casefold()
    named = [c for c in measured if len(own := _stem(table.names[c])) > 1 and own in name]
    if named:
        return [max(named, key=lambda c: (len(_stem(table.names[c])), -abs(c - column)))]
    return [c for c in measured if c < column][-1:] + [c for c in measured if c > column][:1]


def _stem(name: str) -> str:
    """Less a unit, and less the letter by which p00618 differs from its remark r00618."""
    return re.sub(r"^[a-z](?=\d{3})|\s*[(\[].*", "", name.casefold())


def _like_limits(values: Floats, sides: Ints) -> float:
    """From 0 to 2: how far the marked values lie at the end of the range, and how they repeat."""
    side = np.sign(sides.sum()) or -1
    marked, rest = -side * values[sides == side], np.sort(-side * values[sides == 0])
    known, rest = marked[~np.isnan(marked)], rest[~np.isnan(rest)]
    if not len(rest) or not len(known):
        return 2.0 if len(rest) else 1.0 * bool(len(known))
    ranks = np.searchsorted(rest, known) + np.searchsorted(rest, known, side="right")
    outermost = 1 - ranks.mean() / 2 / len(rest)
    repeating = 1 - (len(np.unique(known)) - 1) / len(known)
    return float(2 * min(outermost, repeating))


def coded_bounds(said: Description, values: Floats, sides: Ints) -> None:
    """Bounds in place of a code that the legend explains: "in 0.1 mm (-1 for <0.05 mm)"."""
    if found := re.search(r"(-\d+) ?(?:=|\w+) ?< ?(\d*\.?\d+)( \w)?", said.label):
        scale = re.match(r"0\.0*1(?= )", said.unit) if found[3] else None
        coded = values == float(found[1])
        values[coded], sides[coded] = float(found[2]) / float(scale[0] if scale else 1), -1


def with_bounds(
    table: Table,
    column: int,
    rows: Ints,
    marks: Marks,
    values: Floats,
    sides: Ints,
    decimal: Decimal,
    factors: Floats | float,
) -> list[str]:
    """Complete the values and sides of these rows in place, and say what was done.

    `factors` turn each row's limit into the unit of the values.
    """
    if marks.sides is not None:
        sides[:] = np.where(sides, sides, marks.sides[rows])
    (gaps,) = np.nonzero(np.isnan(values))
    cells = table.columns[column].take(rows[gaps])
    # ND is also "no data", so it needs other bounds or a column of limits to vouch for it.
    vouched = marks.limit is not None or bool(sides.any())
    worded = meanings_of(cells, lambda text: _word_side(text, vouched))
    sides[gaps] = np.where(sides[gaps], sides[gaps], worded)
    if not sides.any():
        doubtful = cells.filter(meanings_of(cells, lambda text: _word_side(text, True)) != 0)
        hint = "“{}” was read as no data. For a value below a limit, write the limit: <0.05."
        return [hint.format(text) for text in doubtful[:1].to_pylist()]
    # A laboratory may put 0, a negative code or a share of the limit in the limit's place.
    filler = (values == 0) | ((values < 0) & ~(values[sides == 0] < 0).any())
    unstated = (sides != 0) & (np.isnan(values) | (filler & (sides < 0)))
    if marks.limit is not None:
        limits = factors * parse_numbers(table.columns[marks.limit].take(rows), decimal)
        shares = np.isclose(values[:, None] * [2, 2**0.5], limits[:, None], 0.01, 0).any(axis=1)
        taken = (unstated | (shares & (sides < 0))) & (limits > 0)
        values[taken], unstated = limits[taken], unstated & ~taken
    notes, stated = [], values[(values > 0) & ~unstated]
    for side, word in (-1, "lowest"), (1, "highest"):
        if len(stated) and (open_rows := unstated & (sides == side)).any():
            values[open_rows] = limit = stated.min() if side < 0 else stated.max()
            notes.append(
                f"Bounds with no limit (the first on line {table.lines[rows[open_rows]].min()}) "
                f"were given the {word} value in the series, {limit:g}."
            )
    return notes


def _word_side(text: str, vouched: bool) -> int:
    if re.fullmatch(r"n\.?d\.?", text, re.IGNORECASE):
        return -vouched
    return -1 if text.lower() in ("t", "tr", "trace") else side_said(text)
