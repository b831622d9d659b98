"""Decide which columns give the time."""

import re

from engine.records.errors import ReadError
from engine.records.files.cells.numbers import Decimal
from engine.records.files.layout.tables import Table
from engine.records.files.times.candidates import Finder, Roles
from engine.records.words import names_time

_BOOKKEEPING = re.compile(
    r"updat|releas|retriev|realtime|vintage|modif|publish|revis|install|analy[sz]|prepar|receiv"
)


def find_column(table: Table, wanted: str) -> int:
    names = [name.casefold() for name in table.names]
    if (name := wanted.strip().casefold()) in names:
        return names.index(name)
    if name.isdecimal() and 1 <= int(name) <= len(names):
        return int(name) - 1
    listed = ", ".join(table.name(column) for column in range(min(len(names), 12)))
    raise ReadError(f"It has no column “{wanted}” for --time-column. Its columns are {listed}.")


def time_roles(table: Table, chosen: str, decimal: Decimal) -> Roles:
    """The set of columns that tells the most rows apart; calendars before plain numbers."""
    if chosen.casefold() == "none":
        return {}
    columns = list(range(len(table.columns) - table.unrolled))
    if chosen:
        whole = chosen.casefold() in (name.casefold() for name in table.names)
        columns = [find_column(table, name) for name in ([chosen] if whole else chosen.split("+"))]
    candidates = list(Finder(table, columns, decimal, bool(chosen)).candidates())
    if chosen and not candidates:
        raise ReadError(f"Column “{chosen}” holds no times. Choose another with --time-column.")

    def merit(roles: Roles) -> float:
        starts = [column for role, column in roles.items() if not role.startswith("end")]
        distinct = len(set(zip(*(table.samples[column] for column in starts), strict=True)))
        name = table.names[starts[0]].lower()
        weight = 0.01 if _BOOKKEEPING.search(name) else 0.5 if [*roles] == ["number"] else 1.0
        if "number" in roles and not names_time(name) and not chosen:
            return 1.2  # only better than a date that never changes
        return max(weight * distinct, 0.6 * ("date" in roles)) if distinct > 1 else weight * 0.5

    merits = [merit(roles) for roles in candidates]
    best = [r for r, m in zip(candidates, merits, strict=True) if m >= 0.9 * max(merits)]
    return best[0] if best and (max(merits) > 0.5 or chosen or len(table.lines) < 2) else {}
