"""Long tables: find the columns that say which series a row belongs to."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import Floats, Ints
from engine.records.files.cells.shapes import Cells, carried_down, is_filled
from engine.records.files.cells.sorts import Sort
from engine.records.files.layout.tables import Table
from engine.records.units import in_grams
from engine.records.words import CODE_WORDS, is_key_name, names_time, word_set, words_in
from engine.work import Progress, Work

_REMARKS = word_set("flag flags status quality qc qualifier comment note notes remark")
_SEARCHED_ROWS, _ROUND_ROWS = 100_000, 3000


def _codes(values: object) -> Ints:
    """Numbers from 0 in order of first appearance."""
    array = values if isinstance(values, pa.Array) else pa.array(values)
    return np.asarray(array.dictionary_encode().indices.to_numpy(), np.int64)


def _crossed(first: Ints, second: Ints) -> Ints:
    return _codes(first * (int(second.max()) + 1) + second)


def _clashes(groups: Ints, times: Ints) -> int:
    """The rows that have the group and time of an earlier one."""
    return len(times) - 1 - int(_crossed(groups, times).max())


def split_series(
    table: Table, starts: Floats, ends: Floats | None, free: list[int], units: int | None
) -> Work[tuple[list[int], list[Ints]]]:
    """The key columns, and the rows of each series. `free` are the columns that hold no time."""
    (rows,) = np.nonzero(~np.isnan(starts))
    numeric = [column for column in free if table.sorts[column] == Sort.NUMBER]
    candidates = [c for c in free if table.sorts[c] != Sort.BLANK and [c] != numeric]
    candidates = [c for c in candidates if not (table.unrolled and c == free[-1])]
    steps = np.diff(starts[rows])
    in_order = min((steps <= 0).sum(), (steps >= 0).sum()) <= len(rows) // 2000
    in_order &= np.count_nonzero(np.diff(steps > 0)) < 2 or not steps.all()
    if in_order:  # "Sensor: restarted" is an event, and heads no series of its own
        candidates = [column for column in candidates if column != table.captions]
    keys, groups = list[int](), np.zeros(len(rows), np.int64)
    for column in sorted(candidates, key=lambda c: "://" in table.samples[c][0]):
        if is_key_name(table.names[column]) and _holds_labels(
            table, column, numeric, bool(in_order)
        ):
            labels = _labels(table.columns[column], rows)
            trial = _crossed(groups, labels)
            if groups.max() < trial.max() and labels.max() < len(rows) / 2:
                groups, keys = trial, [*keys, column]
            yield Progress(0.5, "Telling the series apart")
    if not in_order:
        times = _codes(starts[rows])
        times = times if ends is None else _crossed(times, _codes(np.nan_to_num(ends[rows])))
        if left := _clashes(groups, times):
            others = [column for column in candidates if column not in keys]
            for column in (yield from _needed(table, others, rows, groups, times)):
                groups = _crossed(groups, _codes(table.columns[column].take(rows)))
                keys, left = [*keys, column], _clashes(groups, times)
        if left and table.parts is not None and (table.unrolled or left > 0.3 * len(rows)):
            groups = _crossed(groups, table.parts[rows])
    for column in candidates:
        name, at = table.names[column], rows[:_ROUND_ROWS]
        timely = names_time(name) or "weekday" in words_in(name)
        if table.sorts[column] == Sort.TEXT and not (timely or _is_remark(table, column)):
            cells = table.columns[column]
            if _in_rounds(_codes(cells.take(at)), _codes(groups[: len(at)]), starts[at]):
                groups, keys = _crossed(groups, _labels(cells, rows)), [*keys, column]
    if units is not None and units not in keys:
        trial = _by_unit(table, units, rows, groups)
        groups, keys = trial, keys + [units] * bool(trial.max() > groups.max())
    if not groups.any():
        return [], [rows]
    order = np.argsort(groups, kind="stable")
    return sorted(keys), np.split(rows[order], np.cumsum(np.bincount(groups))[:-1])


def _labels(column: Cells, rows: Ints) -> Ints:
    """A code for each row. "Well A" and "well a." are one place, which may be written only once."""
    if is_filled(column[:1]).all() and is_filled(column).mean() <= 0.5:
        column = carried_down(column)
    cells = column.take(rows).dictionary_encode()
    return _codes(pc.utf8_rtrim(pc.utf8_lower(cells.dictionary), ".").take(cells.indices))


def _in_rounds(labels: Ints, groups: Ints, times: Floats) -> bool:
    """Whether these are places that are visited in turn, once each, before a long wait."""

    def gaps(within: Ints) -> Floats:
        order = np.lexsort((times, within))
        return np.extract(np.diff(within[order]) == 0, np.diff(times[order]))

    split = _crossed(groups, labels)
    count = (split.max() + 1) / (groups.max() + 1)
    if count < 1.5 or np.median(np.bincount(split)) < 4:
        return False
    return bool(np.quantile(gaps(split), 0.1) > 3 * count * np.quantile(gaps(groups), 0.25) > 0)


def _is_remark(table: Table, column: int) -> bool:
    return bool(_REMARKS & set(words_in(table.names[column])))


def _holds_labels(table: Table, column: int, numeric: list[int], in_order: bool) -> bool:
    """A column called Well may number the wells, or hold the levels in one."""
    if column not in numeric:
        return True
    sample, name = table.samples[column], table.names[column]
    if re.search(r"\d", name) or not all(re.fullmatch(r"\d*", cell) for cell in sample):
        return False
    repeats = not in_order or len(set(sample)) < len(sample) / 10
    return bool(CODE_WORDS & set(words_in(name))) or (repeats and column != numeric[-1])


def _needed(
    table: Table, columns: list[int], rows: Ints, groups: Ints, times: Ints
) -> Work[list[int]]:
    """The fewest of these columns that keep apart the rows of one group and time.

    All are taken at first, and then each is dropped that the others make needless: short-lived
    labels first, then numbers before words and many labels before few. So no sample number, batch
    or analyst stays, however many rows it tells apart.
    """
    at = times <= max(
        20, int(times.max()) * _SEARCHED_ROWS // len(rows)
    )  # all the rows of some times
    rows, groups, times = rows[at], groups[at], _codes(times[at])
    rng, hashes, ranks, lives = np.random.default_rng(0), {}, {}, {}
    for column in columns:
        codes = _codes(table.columns[column].take(rows))
        count, is_number = int(codes.max()) + 1, table.sorts[column] == Sort.NUMBER
        # A key's labels recur at other times. Equal measurements seldom fill a panel.
        lives[column] = (_crossed(codes, times).max() + 1) / count
        coded = not is_number or CODE_WORDS & set(words_in(table.names[column]))
        if (
            count > 1
            and lives[column] >= 1.5
            and (coded or count * (times.max() + 1) < 3 * len(rows))
        ):
            hashes[column] = rng.integers(2**62, size=count)[codes]
            ranks[column] = is_number, count, column
        yield Progress(0.5, "Telling the series apart")
    joint = sum(hashes.values(), rng.integers(2**62, size=groups.max() + 1)[groups])
    left, kept = _clashes(_codes(joint), times), []
    brief = 0.5 * max((lives[column] for column in hashes), default=0)
    for column in sorted(hashes, key=lambda c: (lives[c] < brief, *ranks[c]), reverse=True):
        without = joint - hashes[column]
        added = _clashes(others := _codes(without), times) - left
        # A stray repeat in one series is a question, and no reason to split it.
        is_number, count, _ = ranks[column]
        measured = is_number and (column > 0 or count > 9)  # a first column may be a record's type
        share = 0.2 if measured or _is_remark(table, column) else 0.0 if others.any() else 0.005
        if added >= max(2, 0.25 * left, share * len(rows)):
            kept.append(column)
        else:
            joint, left = without, left + added
        yield Progress(0.5, "Telling the series apart")
    return kept


def _by_unit(table: Table, column: int, rows: Ints, groups: Ints) -> Ints:
    """Units that do not convert mark different series. A row with none has its group's first."""
    cells = table.columns[column].take(rows).dictionary_encode()
    if not 1 < len(cells.dictionary) < 1000:
        return groups
    bases = [in_grams(unit)[0] for unit in cells.dictionary.to_pylist()]
    units = _codes(["", *bases])[1:][cells.indices.to_numpy()]
    usual, (stated,) = np.zeros(groups.max() + 1, np.int64), np.nonzero(units)
    which, firsts = np.unique(groups[stated], return_index=True)
    usual[which] = units[stated[firsts]]
    return _crossed(groups, np.where(units, units, usual[groups]))
