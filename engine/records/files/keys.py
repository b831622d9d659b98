"""Long tables: find the columns that say which series a row belongs to."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import Floats, Ints
from engine.records.files.cells import Sort
from engine.records.files.tables import Table
from engine.records.files.words import is_key_name, word_set, words_in
from engine.work import Progress, Work

_NOT_KEYS = word_set("flag flags status quality qc qualifier comment note notes remark")


def _codes(values: object) -> Ints:
    """Numbers from 0 in order of first appearance."""
    array = values if isinstance(values, pa.Array) else pa.array(values)
    return np.asarray(array.dictionary_encode().indices.to_numpy(), np.int64)


def _crossed(first: Ints, second: Ints) -> Ints:
    return _codes(first * (int(second.max()) + 1) + second)


def split_series(
    table: Table, starts: Floats, ends: Floats | None, free: list[int]
) -> Work[tuple[list[int], list[Ints]]]:
    """The key columns, and the rows of each series. `free` are the columns that hold no time."""
    (rows,) = np.nonzero(~np.isnan(starts))
    numeric = [column for column in free if table.sorts[column] == Sort.NUMBER]
    candidates = [c for c in free if table.sorts[c] != Sort.BLANK and [c] != numeric]
    candidates = [c for c in candidates if not _NOT_KEYS & set(words_in(table.names[c]))]
    candidates = [c for c in candidates if not (table.unrolled and c == free[-1])]
    named = [c for c in candidates if is_key_name(table.names[c]) and c not in numeric[-1:]]
    steps = np.diff(starts[rows])
    in_order = min((steps <= 0).sum(), (steps >= 0).sum()) <= len(rows) // 2000
    if in_order and not named and (np.count_nonzero(np.diff(steps > 0)) < 2 or not steps.all()):
        return [], [rows]
    times = _codes(starts[rows])
    times = times if ends is None else _crossed(times, _codes(np.nan_to_num(ends[rows])))
    groups = np.zeros(len(rows), np.int64)
    keys: list[int] = []
    codes: dict[int, Ints] = {}

    def column_codes(column: int) -> Ints:
        if column not in codes:
            cells = table.columns[column].take(rows)
            typed = column in named  # "Well A" and "well a." are one place
            codes[column] = _codes(pc.utf8_rtrim(pc.utf8_lower(cells), ".") if typed else cells)
        return codes[column]

    def clashes(by: Ints) -> int:
        return len(rows) - 1 - int(_crossed(by, times).max())

    for column in named:
        trial = _crossed(groups, column_codes(column))
        if groups.max() < trial.max() < len(rows) / 3 and (
            column not in numeric or _is_code(table, column)
        ):
            groups, keys = trial, [*keys, column]
    left = clashes(groups)
    while left:
        best = None
        for column in (c for c in candidates if c not in keys):
            # Text goes first: a number is a key only if no word does as well.
            if best and column in numeric and best[1] not in numeric:
                continue
            trial = _crossed(groups, column_codes(column))
            count, after = int(trial.max()) + 1, clashes(trial)
            # The series of a panel share most of their times; groups of equal values do not.
            dense = count * (times.max() + 1) < (3 if column in numeric else 50) * len(rows)
            worthwhile = left - after >= max(2, 0.2 * left) and (left > 0.005 * len(rows) or keys)
            if count <= len(rows) / 2 and dense and worthwhile:
                rank = (column in numeric, after)
                best = min(best or (rank, column, trial), (rank, column, trial), key=lambda b: b[0])
            yield Progress(0.5, "Telling the series apart")
        if best is None:
            break
        (_, left), column, groups = best
        keys.append(column)
    if left and table.parts is not None and (table.unrolled or left > 0.3 * len(rows)):
        groups = _crossed(groups, table.parts[rows])
    order = np.argsort(groups, kind="stable")
    return sorted(keys), np.split(rows[order], np.cumsum(np.bincount(groups))[:-1])


def _is_code(table: Table, column: int) -> bool:
    sample = table.samples[column]
    return all(cell.isdecimal() for cell in sample) and len(set(sample)) < len(sample) / 10
