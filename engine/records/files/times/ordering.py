"""Settle one order of day, month and year, and one century, for a whole column."""

import re
from dataclasses import fields

import numpy as np

from engine.arrays import Floats, Ints
from engine.records.clocks import months_of
from engine.records.errors import AmbiguousFileError, ReadError
from engine.records.files.cells.dates import PIVOT, Dates, parse_dates
from engine.records.files.cells.shapes import Cells, batches
from engine.records.zones import DAY
from engine.work import Progress, Work

_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


def order_named(label: str) -> str:
    """The order that a label such as "Date (MM/DD/YYYY)" states, or "auto"."""
    found = re.search(r"\b([dmy])\1*[-/.]([dmy])\2*[-/.]([dmy])\3*\b", label.lower())
    order = "".join(found.groups()) if found else ""
    return order if order in _ORDERS else "auto"


def read_dates(cells: Cells, lines: Ints, order: str) -> Work[tuple[Dates, str, list[str]]]:
    """The dates, the order that served ("auto" if none was needed), and notes on any guess."""
    notes: list[str] = []
    dates = yield from _parsed(cells, "dmy" if order == "auto" else order, PIVOT)
    if order == "auto" and dates.ordered.any():
        readings = {"dmy": dates}
        example = int(dates.ordered.argmax())
        for other in ("mdy", "ymd") if dates.short_years[example] else ("mdy",):
            readings[other] = yield from _parsed(cells, other, PIVOT)
        order = _best_order(readings, cells, lines, example, notes)
        dates = readings[order]
    if (short := dates.short_years & ~np.isnan(dates.starts)).any():
        years = np.unique((months_of(dates.starts[short]) // 12 + 1970) % 100)
        # The years run on from the widest stretch of the century that has none.
        last = int(years[np.diff(years, append=years[0] + 100).argmax()])
        if years[0] <= PIVOT < years[-1] and last > PIVOT:
            pivot = -1 if last == years[-1] else last
            dates = yield from _parsed(cells, order if order != "auto" else "dmy", pivot)
        first, final = months_of(dates.starts[short]).min(), months_of(dates.starts[short]).max()
        notes.append(
            f"Two-digit years were read as {1970 + first // 12} to {1970 + final // 12}."
            if first // 12 != final // 12
            else f"The two-digit year was read as {1970 + first // 12}."
        )
    return dates, order, notes


def _parsed(cells: Cells, order: str, pivot: int) -> Work[Dates]:
    parts = []
    for batch in batches(cells):
        parts.append(parse_dates(batch, order, pivot))
        yield Progress(len(parts) * len(batch) / len(cells), "Reading the times")
    return Dates(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(Dates)))


def _best_order(
    readings: dict[str, Dates], cells: Cells, lines: Ints, example: int, notes: list[str]
) -> str:
    valid = {order: ~np.isnan(dates.starts) for order, dates in readings.items()}
    most = max(valid, key=lambda order: valid[order].sum())
    rival = {"dmy": "mdy", "mdy": "dmy"}.get(most, most)
    if (
        (against := valid[rival] & ~valid[most]).sum()
        > 0.1 * (valid[most] & ~valid[rival]).sum()
        > 0
    ):
        one, other = int((valid[most] & ~valid[rival]).argmax()), int(against.argmax())
        raise ReadError(
            f"Line {lines[one]} has “{cells[one]}”, {_ORDERS[most]}, but line {lines[other]} has "
            f"“{cells[other]}”, {_ORDERS[rival]}. Write all dates one way, or choose with "
            "--date-order."
        )
    orders = [order for order in readings if valid[order].sum() == valid[most].sum()]
    text = cells[example].as_py()
    if re.match(r"\D*\d+\.", text) and "dmy" in orders:  # with dots, the month is never first
        orders = [order for order in orders if order != "mdy"]
    times = {order: readings[order].starts[valid[order]] for order in orders}
    if all(np.array_equal(times[orders[0]], other) for other in times.values()):
        return orders[0]
    # A wrong order scatters a series: in bursts with long waits between, or back and forth.
    scatter = {order: _scatter(times[order]) for order in orders}
    ranked = sorted(orders, key=scatter.__getitem__)
    close = [order for order in ranked if scatter[order] < 2 * scatter[ranked[0]]]
    unbroken = [order for order in close if _is_unbroken(times[order])]
    close = unbroken if len(unbroken) == 1 else close
    if len(close) > 1 and "ymd" in close and "-" not in text:
        close.remove("ymd")
    if len(close) > 1:
        raise AmbiguousFileError(
            f"Line {lines[example]} has “{text}”, and no date in the file shows whether that is "
            f"{' or '.join(_ORDERS[order] for order in orders if order in close)}.",
            "date_order",
            tuple(order for order in orders if order in close),
        )
    if "dmy" in orders and "mdy" in orders:
        notes.append(f"Dates were read {_ORDERS[close[0]]}: only then do they follow on evenly.")
    return close[0]


def _is_unbroken(times: Floats) -> bool:
    """Whether the times run one way with no long wait. Too few of them show nothing."""
    steps = np.diff(times) * np.sign(times[-1] - times[0])
    return len(steps) > 20 and steps.min() >= 0 and steps.max() <= 5 * np.median(steps)


def _scatter(times: Floats) -> float:
    """The distance travelled from row to row, over what even steps in order would cover."""
    jumps = np.abs(np.diff(np.floor(times / DAY)))
    jumps = jumps[jumps > 0]
    return float(jumps.mean() / np.median(jumps)) if len(jumps) else 1.0
