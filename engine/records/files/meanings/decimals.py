"""Whether 1,234 has a decimal comma: by its own column, the others, or the file's customs."""

import re
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from engine.records.errors import AmbiguousFileError
from engine.records.files.cells.numbers import Decimal, spelling
from engine.records.files.cells.shapes import shape_of
from engine.records.files.cells.sorts import Sort
from engine.records.files.layout.tables import Table


def decimal_marks(
    table: Table, stated: Decimal | Literal["auto"]
) -> tuple[Decimal, dict[int, tuple[Decimal, list[str]]]]:
    """The table's usual mark; and each column's, with a note if that is a guess."""
    if stated != "auto":
        return stated, {}
    numeric = [column for column, sort in enumerate(table.sorts) if sort == Sort.NUMBER]
    shown = {column: _shown(table.filled_samples[column]) for column in numeric}
    usual, guess = _usual(table, shown)
    return usual, {
        column: (mark or usual, [guess] * bool(guess and doubtful))
        for column, (mark, doubtful) in shown.items()
    }


def _shown(texts: list[str]) -> tuple[Decimal | None, str]:
    """The decimal mark that these cells prove, or else one such as 1,234 that reads both ways."""
    votes, open_cells, small = {"point": 0, "comma": 0}, [], 0
    for text in texts:
        shape = shape_of(text)
        point, comma = spelling(shape, "point"), spelling(shape, "comma")
        if bool(point) != bool(comma):
            votes["point" if point else "comma"] += 1
        elif point and (mark := re.search(r"[.,]", shape[point.start : point.end])):
            if text[point.start] == "0":
                votes["point" if mark[0] == "." else "comma"] += 1
            else:
                open_cells.append(text)
        elif point:
            small += 1 < point.end - point.start <= 3
    if any(votes.values()):
        return "point" if votes["point"] >= votes["comma"] else "comma", ""
    # 987 beside 1,234 and never 1,23: decimals that drop their zeros would not look like that.
    if small >= 2 and len(open_cells) + small >= 12 and open_cells:
        marked_by_comma = "," in open_cells[0]
        whole_parts = [int(re.findall(r"\d+", text)[0]) for text in open_cells]
        wholes = [int(text) for text in texts if text.isdecimal() and len(text) <= 3]
        if marked_by_comma or (wholes and np.median(wholes) > 10 * min(whole_parts)):
            return "point" if marked_by_comma else "comma", ""
    return None, open_cells[0] if open_cells else ""


def _usual(table: Table, shown: dict[int, tuple[Decimal | None, str]]) -> tuple[Decimal, str]:
    """The decimal mark for columns that do not show their own, and a note if it is a guess."""
    if proven := [decimal for decimal, _ in shown.values() if decimal]:
        return max(proven, key=proven.count), ""
    column, text = next(((c, text) for c, (_, text) in shown.items() if text), (0, ""))
    separator = table.sheet.separator
    if not text or (separator in ("", "comma") and "," not in text):
        return "point", ""
    # Semicolons, and dates such as 31.01.2024, go with decimal commas.
    dotted = any(re.match(r"\d\d?\.\d\d?\.\d\d", sample[0]) for sample in table.samples)
    continental = dotted or separator == "semicolon"
    if "," in text and continental and separator != "comma":
        return "comma", f"The comma in numbers such as {text} was read as a decimal mark."
    if "," in text and not continental and separator in ("", "comma"):
        return "point", f"The comma in numbers such as {text} was read as marking thousands."
    if "," not in text and not continental:
        return "point", ""
    if "," not in text and any(re.match(r"\d{4}-\d\d", sample[0]) for sample in table.samples):
        return "point", f"The point in numbers such as {text} was read as a decimal mark."
    line = table.lines[pc.index(table.columns[column], text).as_py()]
    raise AmbiguousFileError(
        f"Line {line} has “{text}”, and no number in the file shows whether that mark is for "
        "decimals or thousands.",
        "decimal",
        ("point", "comma"),
    )
