"""List the series in a table, the likeliest first, without building any of them."""

import re
from dataclasses import replace

import numpy as np

from engine.arrays import Ints
from engine.records.files.cells.numbers import parse_numbers
from engine.records.files.cells.shapes import cells_of
from engine.records.files.cells.sorts import Sort
from engine.records.files.layout.tables import Table
from engine.records.files.meanings.bounds import Marks, is_limit, marks_of, remark_columns
from engine.records.files.meanings.decimals import decimal_marks
from engine.records.files.meanings.labels import (
    GENERIC,
    describe,
    describes,
    series_name,
    title_of,
    unit_columns,
)
from engine.records.files.meanings.legends import legend_of
from engine.records.files.series.accounts import (
    outside,
    refuse_unread_times,
    rows_note,
    untimed_rows,
    without_blank_rows,
)
from engine.records.files.series.keys import split_series
from engine.records.files.series.ranking import appeals_of, is_bookkeeping
from engine.records.files.series.values import FileSeries
from engine.records.files.times.roles import time_roles
from engine.records.files.times.timing import read_timing
from engine.records.options import ReadOptions
from engine.records.words import is_key_name, name_key, names_time, words_in
from engine.work import Work

_REPLACED = re.compile("sensor|monitor$|series", re.IGNORECASE)  # these may change within a series


def list_series(table: Table, file_name: str, options: ReadOptions) -> Work[list[FileSeries]]:
    usual, marked = decimal_marks(table, options.decimal)
    roles = time_roles(table, options.time_column, usual)
    timing = yield from read_timing(table, roles, options, usual)
    notes = [*outside(table), *untimed_rows(table, roles, timing), *timing.notes]
    if not roles:
        refuse_unread_times(table, options)
        timing = without_blank_rows(table, timing) if len(table.columns) > 1 else timing
    free = [column for column in range(len(table.columns)) if column not in roles.values()]
    remarks, units = remark_columns(table, free[: len(free) - table.unrolled]), unit_columns(table)
    # A column of names with a few signs among them may still tell the series apart.
    named = [c for c in remarks if is_key_name(table.names[c]) and len({*table.samples[c]}) > 3]
    free = [c for c in free if c not in remarks or c in named]
    keys, groups = yield from split_series(
        table, timing.starts, timing.ends, free, units[0] if len(units) == 1 else None
    )
    if lone := [rows[0] for rows in groups if len(rows) == 1]:
        notes.append(rows_note(table.lines[lone], "with labels that no other row has"))

    numeric = [c for c in free if table.sorts[c] == Sort.NUMBER and c not in keys]
    columns = free[-1:] if table.unrolled else numeric
    if not (roles or options.time_column):
        columns = [c for c in columns if not _is_time_alone(table, c)]
    marked = {column: marked.get(column, (usual, [])) for column in columns}
    decimals = {column: mark for column, (mark, _) in marked.items()}
    legend = legend_of(table.preamble, [table.names[column] for column in columns])
    said = {column: describe(table, column, legend, decimals[column]) for column in columns}
    appeals = yield from appeals_of(table, said, decimals, groups)
    limits = [c for c in columns if is_limit(table.names[c])]
    measured = [c for c in appeals if not is_bookkeeping(table.names[c])]
    owners = [c for c in measured if c not in limits]
    marks = marks_of(table, remarks, owners or columns, limits, usual)
    columns = sorted(appeals, key=lambda column: -appeals[column])
    # Units are for the values just before them; a lone column that stands apart, for the main ones.
    unit_of = {max((c for c in measured if c < at), default=-1): at for at in units}
    if len(units) == 1 and units[0] - 1 not in owners:
        unit_of = dict.fromkeys(columns[:1], units[0])

    labelled, found = _labelled(table, free, keys, groups), []
    for column in columns:
        own, alone = table.names[column], len(columns) == 1
        name = series_name(
            table, column, title_of(table, file_name) if alone else table.name(column)
        )
        generic = bool(GENERIC.fullmatch(own) and (own or alone))
        found += [
            FileSeries(
                name=label if label and generic else f"{name}: {label}" if label else name,
                said=replace(said[column], label=f"{said[column].label}, {about}"),
                table=table,
                roles=roles,
                timing=timing,
                column=column,
                rows=rows,
                decimal=decimals[column],
                notes=(*notes, *marked[column][1]),
                nameless=not label and bool(GENERIC.fullmatch(own)),
                keys=places,
                marks=marks.get(column, Marks()),
                units=unit_of.get(column),
            )
            for rows, (label, about, places) in zip(groups, labelled, strict=True)
        ]
    return found


def _labelled(
    table: Table, columns: list[int], keys: list[int], groups: list[Ints]
) -> list[tuple[str, str, dict[str, str]]]:
    """For each group of rows: its name, what its cells say was measured, and its site and so on."""
    steady = [c for c in columns if c in keys or table.is_steady(c, groups[0])]
    names, firsts = table.names, np.array([rows[0] for rows in groups])
    worded = [c for c in steady if table.sorts[c] == Sort.TEXT or "duration" in words_in(names[c])]
    telling = [c for c in worded if describes(names[c], c in keys)][:12]
    lasting = [c for c in steady if is_key_name(names[c]) and not _REPLACED.search(names[c])]
    cells = {c: table.columns[c].take(firsts).to_pylist() for c in {*keys, *telling, *lasting}}
    return [
        (
            ", ".join(cells[c][row] for c in keys if cells[c][row]),
            ", ".join(cells[c][row] for c in telling if cells[c][row]),
            {name_key(names[c]): cells[c][row] for c in lasting if cells[c][row]},
        )
        for row in range(len(groups))
    ]


def _is_time_alone(table: Table, column: int) -> bool:
    steps = np.diff(parse_numbers(cells_of(table.samples[column]), "point"))
    return names_time(table.names[column]) and bool((steps > 0).all())
