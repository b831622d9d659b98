"""Several tables that look like one: side by side, or in blocks that each have a caption."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from engine.records.files.cells.shapes import joined, meanings_of
from engine.records.files.cells.sorts import Sort, sort_of
from engine.records.files.layout.sheets import Sheet
from engine.records.files.layout.tables import Table
from engine.records.words import is_key_name, names_time, words_in

_CAPTION = r"^\W*(?:(?P<key>\pL[\pL ]{0,30}?)(?: *[:=] *| +))?(?P<label>[^\s:=].{0,79}?) *$"


def side_by_side(table: Table) -> list[Sheet]:
    """A sheet for each of several columns that are all called Date and have values of their own."""
    dates = [c for c, sort in enumerate(table.sorts) if sort == Sort.DATE and table.names[c]]
    dates = [c for c in dates if words_in(table.names[c]) == words_in(table.names[dates[0]])]
    cuts = [b for a, b in pairwise(dates) if Sort.NUMBER in table.sorts[a:b]]
    if all(table.columns[cut].equals(table.columns[dates[0]]) for cut in cuts):
        return []
    edges, sheet = [0, *cuts, len(table.columns)], table.sheet
    return [replace(sheet, columns=sheet.columns[a:b]) for a, b in pairwise(edges)]


def captioned(table: Table) -> Table:
    """With a column for lines such as "Site: Ash" or "Date: 2024-01-31" that head its blocks."""
    sheet = table.sheet
    if table.lines[-1] - table.lines[0] < len(table.lines):
        return table
    inside = np.isin(sheet.lines, table.lines, kind="table") | (sheet.lines == table.header_line)
    (rows,) = np.nonzero(~inside & (sheet.lines < table.lines[-1]))
    texts = joined(*(column.take(rows) for column in sheet.columns[:6]))
    found = pc.extract_regex(texts, _CAPTION)
    keys, labels = (pc.fill_null(pc.struct_field(found, part), "") for part in (0, 1))
    for key in pc.unique(keys).slice(0, 200).to_pylist():
        own = np.array(pc.equal(keys, key))
        if not is_key_name(key):
            undated = Sort.DATE not in table.sorts and (not key or names_time(key))
            own &= undated and meanings_of(labels, sort_of) == Sort.DATE
        above = np.searchsorted(sheet.lines[rows[own]], table.lines) - 1
        if above[0] >= 0 and len(pc.unique(cells := labels.filter(own).take(above))) > 1:
            return replace(
                table,
                columns=[*table.columns, cells],
                names=[*table.names, key],
                remarks=[*table.remarks, []],
                captions=len(table.columns),
            )
    return table
