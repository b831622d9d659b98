"""Instants and wall clocks, both as seconds since 1970. The computer's own zone plays no part."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np

from engine.arrays import Floats
from engine.records.errors import RecordError

HOUR, DAY, YEAR = 3600.0, 86400.0, 365.2425 * 86400.0
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def zone_named(zone: str) -> tzinfo:
    """The zone for a name such as "Europe/Berlin" or a fixed offset such as "-08:00"."""
    try:
        if offset := re.fullmatch(r"([+-])(\d\d):(\d\d)", zone):
            size = timedelta(hours=int(offset[2]), minutes=int(offset[3]))
            return timezone(size if offset[1] == "+" else -size)
        return ZoneInfo(zone)
    except KeyError, ValueError, OSError:
        raise RecordError(
            f"“{zone}” is not a time zone. Give a name such as Europe/Berlin, or +01:00."
        ) from None


def offset_name(seconds: float) -> str:
    hours, minutes = divmod(round(abs(seconds) / 60), 60)
    return f"{'-' if seconds < 0 else '+'}{hours:02}:{minutes:02}" if seconds else "UTC"


def _offset(zone: tzinfo, instant: float) -> float:
    offset = (EPOCH + timedelta(seconds=instant)).astimezone(zone).utcoffset()
    return offset.total_seconds() if offset else 0.0


@lru_cache(maxsize=256)
def _changes(zone: str, first_year: int, last_year: int) -> tuple[Floats, Floats]:
    rules = zone_named(zone)
    probes = range(int(first_year * YEAR), int((last_year + 1) * YEAR), int(7 * DAY))
    instants, offsets = [], [_offset(rules, probes[0])]
    for after in probes:
        if (offset := _offset(rules, after)) != offsets[-1]:
            before = after - probes.step
            while after - before > 1:
                middle = (before + after) // 2
                changed = _offset(rules, middle) == offset
                before, after = (before, middle) if changed else (middle, after)
            instants.append(after)
            offsets.append(offset)
    return np.array(instants, float), np.array(offsets)


def changes(zone: str, around: Floats) -> tuple[Floats, Floats]:
    """The n instants near these times at which the clocks change, and the n + 1 offsets."""
    known = around[np.isfinite(around)]
    span = (known.min(), known.max()) if known.size else (0.0, 0.0)
    first, last = np.clip(np.array(span) // YEAR, -170, 230).astype(int)
    return _changes(zone, int(first) - 1, int(last) + 1)


def wall_clock(instants: Floats, zone: str) -> Floats:
    if not zone:
        return instants
    at, offsets = changes(zone, instants)
    return instants + offsets[np.searchsorted(at, instants, side="right")]


def instants_of(wall: Floats, zone: str, *, later: bool = False) -> Floats:
    """The inverse of `wall_clock`. An hour that occurs twice is the first, or the later one."""
    if not zone:
        return wall
    at, offsets = changes(zone, wall)
    switch = at + (offsets[1:] if later else np.maximum(offsets[:-1], offsets[1:]))
    return wall - offsets[np.searchsorted(switch, wall, side="right")]


def steady_clock(times: Floats, zone: str, *, inverse: bool = False) -> Floats:
    """The wall clock with each change spread over the hours round it, so it never runs back."""
    if not zone:
        return times
    at, offsets = changes(zone, times)
    if not at.size:
        return times + float(offsets[0]) * (-1 if inverse else 1)
    reach = np.abs(np.diff(offsets))
    knots = np.column_stack([at - reach, at + reach]).ravel()
    shifts = np.column_stack([offsets[:-1], offsets[1:]]).ravel()
    if inverse:
        return times - np.interp(times, knots + shifts, shifts)
    return times + np.interp(times, knots, shifts)
