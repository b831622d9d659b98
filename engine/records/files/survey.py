"""List the series in a table, the likeliest first, without building any of them."""

import re
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from engine.arrays import Ints
from engine.records.errors import AmbiguousFileError, ReadError
from engine.records.files.bounds import Marks, is_limit, marks_of, remark_columns
from engine.records.files.candidates import Roles
from engine.records.files.cells import Sort, sort_of
from engine.records.files.keys import split_series
from engine.records.files.labels import (
    GENERIC,
    appeal,
    describe,
    describes,
    is_bookkeeping,
    is_patchy,
    series_name,
    title_of,
    unit_columns,
)
from engine.records.files.legends import legend_of
from engine.records.files.meanings import Description
from engine.records.files.numbers import Decimal, are_codes, decimal_shown, parse_numbers
from engine.records.files.roles import time_roles
from engine.records.files.series import FileSeries, rows_note
from engine.records.files.shapes import Cells, cells_of, is_filled
from engine.records.files.tables import Table, sample_rows
from engine.records.files.timing import Timing, read_timing
from engine.records.files.words import is_key_name, month_named, name_key, names_time, words_in
from engine.records.grid import counted
from engine.records.options import ReadOptions
from engine.work import Progress, Work

_UNREADABLE_SHARE = 0.1
_PACKED = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])([0-2]\d|3[01])(\d\d){0,3}")


def list_series(table: Table, file_name: str, options: ReadOptions) -> Work[list[FileSeries]]:
    numeric = [column for column, sort in enumerate(table.sorts) if sort == Sort.NUMBER]
    shown = {column: decimal_shown(table.filled_samples[column]) for column in numeric}
    usual, guess = _table_decimal(table, shown, options)
    roles = time_roles(table, options.time_column, usual)
    timing = yield from read_timing(table, roles, options, usual)
    notes = [*_outside(table), *_untimed_rows(table, roles, timing), *timing.notes]
    if not roles:
        _refuse_unread_times(table, options)
        timing = _without_blank_rows(table, timing) if len(table.columns) > 1 else timing
    free = [column for column in range(len(table.columns)) if column not in roles.values()]
    remarks, units = remark_columns(table, free[: len(free) - table.unrolled]), unit_columns(table)
    # A column of names with a few signs among them may still tell the series apart.
    named = [c for c in remarks if is_key_name(table.names[c]) and len({*table.samples[c]}) > 3]
    free = [c for c in free if c not in remarks or c in named]
    keys, groups = yield from split_series(
        table, timing.starts, timing.ends, free, units[0] if len(units) == 1 else None
    )
    columns = free[-1:] if table.unrolled else [c for c in free if c in numeric and c not in keys]
    if not (roles or options.time_column):
        columns = [c for c in columns if not _is_time_alone(table, c)]
    own_mark = options.decimal == "auto"
    decimals = {c: (own_mark and c in shown and shown[c][0]) or usual for c in columns}
    legend = legend_of(table.preamble, [table.names[column] for column in columns])
    said = {column: describe(table, column, legend, decimals[column]) for column in columns}
    appeals = yield from _appeals(table, said, decimals, groups)
    measured = [c for c in appeals if not is_bookkeeping(table.names[c])]
    limits = [c for c in columns if is_limit(table.names[c])]
    marks = marks_of(
        table, remarks, [c for c in measured if c not in limits] or columns, limits, usual
    )
    columns = sorted(appeals, key=lambda column: -appeals[column])
    # Units are for the values just before them; a lone column that stands apart, for the main ones.
    unit_of = {max((c for c in measured if c < at), default=-1): at for at in units}
    if len(units) == 1 and not (units[0] - 1 in measured and units[0] - 1 not in limits):
        unit_of = dict.fromkeys(columns[:1], units[0])

    title, firsts = title_of(table, file_name), np.array([rows[0] for rows in groups])
    texts = [c for c in free if table.sorts[c] == Sort.TEXT and c not in columns]
    texts += [c for c in free if "duration" in words_in(table.names[c]) and c not in texts]
    telling = [c for c in texts if describes(table.names[c], c in keys)]
    telling = [c for c in telling if c in keys or _steady(table, c, groups[0])][:12]
    labels, abouts = _cells(table, keys, firsts), _cells(table, telling, firsts)
    places = _places(table, free, keys, groups)
    if lone := [rows[0] for rows in groups if len(rows) == 1]:
        notes.append(rows_note(table.lines[lone], "with labels that no other row has"))
    found = []
    for column in columns:
        name = series_name(table, column, title if len(columns) == 1 else table.name(column))
        own = table.names[column]
        generic = bool(GENERIC.fullmatch(own) and (own or len(columns) == 1))
        unsure = (guess,) if guess and shown.get(column, (None, ""))[1] else ()
        for rows, label, about, place in zip(groups, labels, abouts, places, strict=True):
            found.append(
                FileSeries(
                    name=label if label and generic else f"{name}: {label}" if label else name,
                    said=replace(said[column], label=f"{said[column].label}, {about}"),
                    table=table,
                    roles=roles,
                    timing=timing,
                    column=column,
                    rows=rows,
                    decimal=decimals[column],
                    notes=(*notes, *unsure),
                    nameless=not label and bool(GENERIC.fullmatch(own)),
                    keys=place,
                    marks=marks.get(column, Marks()),
                    units=unit_of.get(column),
                )
            )
    return found


def _appeals(
    table: Table, said: dict[int, Description], decimals: dict[int, Decimal], groups: list[Ints]
) -> Work[dict[int, float]]:
    """The columns that hold series, in order, and how likely each is to be wanted."""
    rows, appeals = max(groups, key=len), {}
    at = rows[sample_rows(len(rows), 100)]
    for column, decimal in decimals.items():
        cells, name = table.columns[column], table.names[column]
        sample = parse_numbers(cells.take(at), decimal)
        coded = are_codes(sample) and are_codes(parse_numbers(cells, decimal))
        # A code that never changes is no series, nor is a figure that only tells the sites apart.
        label = is_bookkeeping(name) or len(pc.unique(cells.take([g[0] for g in groups]))) > 1
        if not (coded or (label and all(_steady(table, column, each) for each in groups[:200]))):
            appeals[column] = appeal(name, said[column], sample)
            if is_patchy(sample) and is_patchy(parse_numbers(cells.take(rows[:20_000]), decimal)):
                appeals[column] -= 2.5
        yield Progress(1.0, "Listing the series")
    return appeals or dict.fromkeys(said, 0.0)


def _cells(table: Table, columns: list[int], rows: Ints) -> list[str]:
    cells = [table.columns[column].take(rows).to_pylist() for column in columns]
    return [", ".join(filter(None, row)) for row in zip(*cells, strict=True)] or [""] * len(rows)


def _places(
    table: Table, free: list[int], keys: list[int], groups: list[Ints]
) -> list[dict[str, str]]:
    """Each series' site, substance and so on, even where the file has only one. Sensors change."""
    firsts, found = [rows[0] for rows in groups], [dict[str, str]() for _ in groups]
    for column in free:
        name = name_key(table.names[column])
        named = is_key_name(table.names[column]) and not re.search("sensor|monitor$|series", name)
        if named and (column in keys or _steady(table, column, groups[0])):
            for place, cell in zip(
                found, table.columns[column].take(firsts).to_pylist(), strict=True
            ):
                place.update({name: cell} if cell else {})
    return found


def _steady(table: Table, column: int, rows: Ints) -> bool:
    return len(pc.unique(table.columns[column].take(rows[sample_rows(len(rows), 200)]))) == 1


def _table_decimal(
    table: Table, shown: dict[int, tuple[Decimal | None, str]], options: ReadOptions
) -> tuple[Decimal, str]:
    """The decimal mark for columns that do not show their own, and a note if it is a guess."""
    if options.decimal != "auto":
        return options.decimal, ""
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


def _filled(columns: list[Cells], rows: Ints) -> Ints:
    """Those of the rows that are not empty."""
    return rows[np.any([is_filled(column.take(rows)) for column in columns], axis=0)]


def _outside(table: Table) -> list[str]:
    sheet = table.sheet
    above = int(np.searchsorted(sheet.lines, table.lines[0])) - bool(table.header_line)
    after = np.flatnonzero(sheet.lines > table.lines[-1])
    below = len(_filled(sheet.columns, after))
    inner = (sheet.lines > table.lines[0]) & (sheet.lines < table.lines[-1])
    among = 0
    if not table.unrolled and inner.sum() > len(table.lines) - 2:
        among = len(
            _filled(sheet.columns, np.flatnonzero(inner & ~np.isin(sheet.lines, table.lines)))
        )
    places = (above, "above"), (below, "below")
    sides = [f"{counted(count, 'line')} {side}" for count, side in places if count > 0]
    notes = [f"Not read as data: {' and '.join(sides)} the table."] if sides else []
    return notes + [f"Skipped: {counted(among, 'line')} of text between the rows."] * (among > 0)


def _untimed_rows(table: Table, roles: Roles, timing: Timing) -> list[str]:
    rows = _filled(table.columns, np.flatnonzero(np.isnan(timing.starts)))
    if table.unrolled:  # 30 February is a cell of the table, but holds nothing
        rows = rows[[bool(sort_of(cell)) for cell in table.columns[-1].take(rows).to_pylist()]]
    if not rows.size:
        return []
    example = " ".join(table.columns[column][int(rows[0])].as_py() for column in roles.values())
    readable = int((~np.isnan(timing.starts)).sum())
    column = table.columns[next(iter(roles.values()))]
    dated = pc.sum(pc.match_substring_regex(column.take(rows), r"\d")).as_py()
    if not readable or dated > max(3, _UNREADABLE_SHARE * len(table.lines)):
        raise ReadError(
            f"The time cannot be read in {counted(len(rows), 'row')}, first on line "
            f"{table.lines[rows[0]]}: “{example[:60]}”. Check --time-column and --date-order."
        )
    return [rows_note(np.unique(table.lines[rows]), "whose time cannot be read", example.strip())]


def _without_blank_rows(table: Table, timing: Timing) -> Timing:
    rows = _filled(table.columns, np.arange(len(table.lines)))
    starts = np.full(len(table.lines), np.nan)
    starts[rows] = np.arange(len(rows))
    return Timing(starts, timing.grid, notes=timing.notes)


def _is_time_alone(table: Table, column: int) -> bool:
    steps = np.diff(parse_numbers(cells_of(table.samples[column]), "point"))
    return names_time(table.names[column]) and bool((steps > 0).all())


def _refuse_unread_times(table: Table, options: ReadOptions) -> None:
    """Counting rows is no way to read a file that does have times, in a form not known here."""
    for column, sample in enumerate(() if options.time_column else table.samples):
        timelike = table.sorts[column] == Sort.TEXT and len(set(sample)) > len(sample) / 2
        years = all(re.search(r"(?<!\d)(19|20)\d\d\D+\d", cell) for cell in sample[:5])
        months = all(any(map(month_named, words_in(cell))) for cell in sample[:5])
        named = names_time(table.names[column]) or years or months
        if timelike and named and all(re.search(r"\d", cell) for cell in sample[:5]):
            raise ReadError(
                f"Line {table.lines[0]} has the time “{sample[0][:60]}”, in no known form. "
                "Write times like 2024-01-31 13:00, or count the rows with --time-column none."
            )
        dates = [cell for cell in sample if sort_of(cell) == Sort.DATE or _PACKED.fullmatch(cell)]
        mixed = len({len(cell) for cell in sample if cell}) > 2 and "" in sample  # kinds of record
        if (len(set(dates)) > 1 and len(dates) >= 0.3 * len(sample)) or (dates and mixed):
            line = table.lines[pc.index(table.columns[column], dates[0]).as_py()]
            raise ReadError(
                f"Line {line} has the date “{dates[0]}”, but the rows are in no known layout. "
                "Name the column with --time-column, or save one time and its values on each row."
            )
