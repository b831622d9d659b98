"""Which of the rows above a table names its columns."""

import re

import numpy as np

from engine.records.errors import ReadError
from engine.records.files.cells.sorts import Sort, sort_of
from engine.records.units import UNIT
from engine.records.words import names_time, part_named, words_in

_HEADER_ROWS = 40
_SPLIT = r"-?\d+,\d+(\.\d+)?"
_SECTION = re.compile(r"\[\w+\]")
_FORMAT = re.compile(r"[(\[]?([ymdhs]+\W+)*[ymdhs]{2,}\W*", re.IGNORECASE)
_NUMBERED = re.compile(
    r"\W*(channel|ch|sensor|column|col|field)\W{0,2}(\d+)\b\W*(.*)", re.IGNORECASE
)
NAMED = re.compile(r"\W*(?:identification|name|label|parameter)\s*[=:]\s*(.+)", re.IGNORECASE)
COMMENT = re.compile(r"^(?:#+|%+|//|!|;)\s*(?=\S)")


def is_unit(label: str) -> bool:
    return words_in(label) in (["unit"], ["units"], ["einheit"])


def extent(row: list[str]) -> int:
    return max((index + 1 for index, cell in enumerate(row) if cell), default=0)


def uncommented(row: list[str], spaced: bool) -> list[str]:
    if spaced and row[0] in ("#", "%", "//", "##"):
        in_place = "" in row[: extent(row)]  # the words were put under fixed columns
        return ["", *row[1:]] if in_place else [*row[1:], ""]
    return [COMMENT.sub("", row[0]), *row[1:]]


def header_row(rows: list[list[str]], figures: list[int], anchor: int, used: int) -> int | None:
    """Of the rows above the data, the one that names its columns."""
    values = [column for column in figures if column != anchor] or figures
    full: list[int] = []
    for index in range(len(rows) - 1, max(-1, len(rows) - 1 - _HEADER_ROWS), -1):
        row = rows[index]
        if _SECTION.fullmatch(row[0]) and extent(row) == 1 < used and not full:
            break  # [Data] closes a block of settings, none of which is a row of names
        named = [bool(re.search(r"[^\W_]", row[column])) for column in values]
        if (np.mean(named) >= 0.5 and (sum(named) > 1 or row[values[-1]] or row[anchor])) or (
            len(values) > 1 and extent(row) == used - 1 and all(row[: used - 1])
        ):
            full.append(index)
        elif used > 1 and extent(row) == used - 1 and not full and index == len(rows) - 1:
            lone_word = len(row[0].split()) == 1 and sort_of(row[0]) != Sort.DATE
            full += [index] * (used > 2 or lone_word)
        elif full and not any(row):
            break
    worded = [
        i for i in full if any(sort_of(rows[i][c]) in (Sort.TEXT, Sort.PERIOD) for c in values)
    ]
    worded = [i for i in worded if Sort.DATE not in map(sort_of, rows[i])] or worded
    timed = [i for i in worded if heads_time(rows[i][anchor])] * (len(figures) > 1)
    timed = [i for i in timed if _are_distinct(rows[i], values)] or timed
    worded = [i for i in worded if _are_distinct(rows[i], values)] or worded
    fitting = [i for i in worded if extent(rows[i]) <= used] or worded
    corners = ("", "title", "name")
    open_corner = [
        i for i in fitting[::-1] if " ".join(words_in(rows[i][anchor])) in corners or not rows[i][0]
    ]
    ranked = timed or open_corner * (len(figures) > 1)
    if not ranked and len(fitting) > 5 and len(values) == 1:
        return None  # a list of settings, each with its value
    ranked = ranked or fitting or full
    if len(ranked) > 1 and ranked[1] == ranked[0] - 1:
        lower = rows[ranked[0]]
        if _are_units(lower, values) or _FORMAT.fullmatch(lower[anchor]):
            return ranked[1]
    return ranked[0] if ranked else None


def heads_time(label: str) -> bool:
    words = words_in(label)
    setting = len(words) > 6 or words[1:2] in (["zone"], ["format"])
    return (names_time(label) or bool(part_named(label, ("year",)))) and not setting


def _are_distinct(row: list[str], columns: list[int]) -> bool:
    return len({row[column] for column in columns}) > 0.5 * len(columns)


def _are_units(row: list[str], columns: list[int]) -> bool:
    units = [
        re.search(r"^[(\[]|[/°%^]|^[a-z]{0,3}$", row[c]) or UNIT.fullmatch(row[c]) for c in columns
    ]
    return sum(map(bool, units)) >= 0.8 * len(columns)


def under_names(row: list[str], used: int) -> list[str]:
    """A row of units that was split at its spaces has none for the time, which comes first."""
    short = used - extent(row) if UNIT.fullmatch(row[0]) else 0
    return [""] * short + row[: len(row) - short] if short > 0 else row


def aligned(names: list[str], body: list[list[str]], used: int, line: int, mark: str) -> list[str]:
    """The names over their own columns, where the header is a cell short."""
    count = extent(names)
    if count != used - 1 or not count:
        return names
    rows = [row for row in body if extent(row) >= count]
    firsts = [row[0] for row in rows]
    counter = firsts == [str(number + 1) for number in range(len(rows))]
    split = [row for row in rows if row[count]]
    numbers = [",".join(row[count - 1 : used]) for row in split]
    if mark == "comma" and not counter and all(re.fullmatch(_SPLIT, text) for text in numbers):
        raise ReadError(
            f"Line {line + body.index(split[0])} has more cells than there are names, and "
            f"“{numbers[0]}” looks like one number split at its comma. "
            "Put such numbers in quotes, or give every column a name."
        )
    if (counter or sort_of(firsts[0]) == Sort.DATE) and not names_time(names[0]):
        return ["", *names[:-1]]
    if counter and sort_of(rows[0][1]) == Sort.DATE:
        return ["", *names[:-1]]
    if sort_of(rows[0][1]) == Sort.CLOCK and not names_time(names[1]):
        return [names[0], "", *names[1:-1]]
    return names


def numbered_names(preamble: list[str], values: list[int], width: int) -> list[str]:
    """Names for a table that has none, from "Column 3: level" or a block for each channel."""
    names, column = [""] * width, None
    for line in (line[:500] for line in preamble):
        if found := _NUMBERED.fullmatch(line):
            places = values if found[1].lower() in ("channel", "ch", "sensor") else range(width)
            column = places[int(found[2]) - 1] if 0 < int(found[2]) <= len(places) else None
            text = "" if line.endswith("]") and line.startswith("[") else found[3]
        else:
            text = named[1] if (named := NAMED.fullmatch(line)) else ""
        if column is not None and text and not names[column]:
            names[column] = (named[1] if (named := NAMED.fullmatch(text)) else text)[:80]
    return names
