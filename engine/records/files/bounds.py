"""Values that are only bounds, by a remark beside them or a word in their place."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import Floats, Ints
from engine.records.files.cells import Sort
from engine.records.files.numbers import UNDETECTED, Decimal, parse_numbers
from engine.records.files.tables import Table
from engine.records.files.words import word_set, words_in

_BELOW = re.compile(rf"(?:<=?|≤|n\.?d\.?)$|{UNDETECTED}", re.IGNORECASE)
_ABOVE = re.compile(
    r"(?:>=?|≥)$|tntc|too numerous|greater than|over.?range|"
    r"(?:present )?above (?:the )?(?:quanti|upper|operating|range|max)",
    re.IGNORECASE,
)
# Other files use these for "unchecked" or "good", so the values beside them must look like limits.
_LETTERS = {"U": -1, "UJ": -1, "L": -1, "LT": -1, "K": -1, "G": 1, "GT": 1}
_YES, _NO = word_set("true t yes y 1 left"), word_set("false f no n 0")
_CENSORED = re.compile(r"cen$|censor|non ?detect|\b(?:bdl|nd|lt)\b|less than|below [ldr]")
_LIMITS = word_set("limit lod loq dl mdl rl mrl pql ql lor nachweisgrenze bestimmungsgrenze")
_MOST_REMARKS = 2000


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
        name = " ".join(words_in(table.names[column]))
        yes_or_no = _CENSORED.search(name) or re.search(r"\bdetect(ed)?\b", name)
        if table.sorts[column] <= Sort.TEXT or (yes_or_no and not is_limit(name)):
            cells = table.columns[column].dictionary_encode()
            texts = cells.dictionary.to_pylist() if len(cells.dictionary) <= _MOST_REMARKS else []
            sides = np.array([_side(text, name, texts) for text in texts], np.int64)
            if sides.any() and (table.sorts[column] <= Sort.TEXT or len(texts) <= 4):
                found[column] = sides[cells.indices.to_numpy()]
    return found


def _side(text: str, name: str, texts: list[str]) -> int:
    if text.lower() in _YES | _NO | {"-1", "right"}:
        if _CENSORED.search(name):
            signed = len(texts) <= 4 and "-1" in texts
            above = text.lower() == "right" or (signed and text == "1")
            return 0 if text.lower() in _NO else 1 if above else -1
        return -bool(text.lower() in _NO and re.search(r"\bdetect(ed)?\b", name))
    clauses = [clause.strip("*() ") for clause in re.split(r"[,;]", text[:200])]
    if any(map(_BELOW.match, clauses)):
        return -1
    return 1 if any(map(_ABOVE.match, clauses)) else _LETTERS.get(text, 0)


def marks_of(
    table: Table, remarks: dict[int, Ints], measured: list[int], decimal: Decimal
) -> dict[int, Marks]:
    """Each remark and limit goes to the column that it names, or else to a neighbour."""
    limits = [column for column in measured if is_limit(table.names[column])]
    measured = [column for column in measured if column not in limits]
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
            letters = pc.is_in(table.columns[column], pa.array([*_LETTERS], pa.large_string()))
            marked = np.where(letters.to_numpy(zero_copy_only=False), 0, marked)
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


def with_bounds(
    table: Table,
    column: int,
    rows: Ints,
    marks: Marks,
    values: Floats,
    sides: Ints,
    decimal: Decimal,
) -> list[str]:
    """Complete the values and sides of these rows in place, and say what was done."""
    if marks.sides is not None:
        sides[:] = np.where(sides, sides, marks.sides[rows])
    (gaps,) = np.nonzero(np.isnan(values))
    cells = table.columns[column].take(rows[gaps]).dictionary_encode()
    texts, which = cells.dictionary.slice(0, _MOST_REMARKS).to_pylist(), cells.indices.to_numpy()
    # ND is also "no data", so it needs other bounds or a column of limits to vouch for it.
    vouched = marks.limit is not None or bool(sides.any())
    worded = [_word_side(text, vouched) for text in texts]
    sides[gaps] = np.where(
        sides[gaps], sides[gaps], np.array([*worded, 0])[which.clip(0, len(texts))]
    )
    if not sides.any():
        doubtful = next((text for text in texts if _word_side(text, True)), "")
        hint = (
            f"“{doubtful}” was read as no data. For a value below a limit, write the limit: <0.05."
        )
        return [hint] if doubtful else []
    unstated = (sides != 0) & (np.isnan(values) | ((values == 0) & (sides < 0)))
    if marks.limit is not None:
        limits = parse_numbers(table.columns[marks.limit].take(rows), decimal)
        values[unstated & (limits > 0)] = limits[unstated & (limits > 0)]
        unstated &= ~(limits > 0)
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
    if _BELOW.match(text) or text.lower() in ("t", "tr", "trace"):
        return -1
    return int(bool(_ABOVE.match(text)))
