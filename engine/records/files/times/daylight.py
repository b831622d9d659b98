"""From wall-clock stamps to instants: zones, and the hours that clock changes skip and repeat."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import product
from zoneinfo import available_timezones

import numpy as np

from engine.arrays import Bools, Floats
from engine.records.source import usual_gap
from engine.records.words import ZONE_HOURS
from engine.records.zones import DAY, HOUR, changes, instants_of, offset_name, wall_clock

# One zone for each set of rules in wide use; the first of those that fit is taken.
_CHANGING = (
    *("Europe/Berlin", "Europe/London", "Europe/Helsinki", "America/New_York", "America/Chicago"),
    *("America/Denver", "America/Los_Angeles", "America/Anchorage", "America/Halifax"),
    *("America/St_Johns", "Australia/Sydney", "Australia/Adelaide", "Pacific/Auckland"),
)
_LOCAL = {
    **dict.fromkeys(("CET", "CEST", "MEZ", "MESZ"), "Europe/Berlin"),
    **dict.fromkeys(("BST", "WET", "WEST"), "Europe/London"),
    **dict.fromkeys(("EET", "EEST"), "Europe/Helsinki"),
    **dict.fromkeys(("EST", "EDT", "ET", "EPT"), "America/New_York"),
    **dict.fromkeys(("CST", "CDT", "CPT"), "America/Chicago"),
    **dict.fromkeys(("MST", "MDT"), "America/Denver"),
    **dict.fromkeys(("PST", "PDT"), "America/Los_Angeles"),
    **dict.fromkeys(("AEST", "AEDT"), "Australia/Sydney"),
    **dict.fromkeys(("NZST", "NZDT"), "Pacific/Auckland"),
}


@dataclass(frozen=True)
class Located:
    starts: Floats
    ends: Floats | None
    zone: str
    note: str = ""


@cache
def zone_names() -> tuple[str, ...]:
    return tuple(sorted(name for name in available_timezones() if "/" in name))


def zones_mentioned(label: str) -> tuple[str, ...]:
    """The zones that a label may mean. "CET" may be that offset all year, or the local clock."""
    if offset := re.search(r"(?:UTC|GMT) ?([+-]) ?(\d\d?)(?::?(\d\d))?\b", label):
        seconds = HOUR * int(offset[2]) + 60 * int(offset[3] or 0)
        return (offset_name(seconds if offset[1] == "+" else -seconds),) if seconds < DAY else ()
    if (name := re.search(r"[A-Z][a-z]+/[A-Z]\w+", label)) and name[0] in zone_names():
        return (name[0],)
    words = [word.upper() if word == "utc" else word for word in re.findall(r"[A-Za-z]{2,}", label)]
    found = [word for word in words if word in ZONE_HOURS or word in _LOCAL]
    local = [_LOCAL[word] for word in found if word in _LOCAL]
    fixed = [offset_name(HOUR * ZONE_HOURS[word]) for word in found if word in ZONE_HOURS]
    return tuple(local[:1] if local and len(set(fixed)) != 1 else fixed[:1] + local[:1])


def locate(
    walls: Floats,
    ends: Floats | None,
    offsets: Floats | None,
    stated: str,
    mentioned: tuple[str, ...],
) -> Located:
    """Instants for stamps in the order of a file that runs forwards."""
    note = ""
    if offsets is not None and (given := ~np.isnan(offsets)).any():
        zone = stated or _zone_with((walls - offsets)[given], offsets[given])
        starts = np.where(given, walls - offsets, instants_of(walls, zone))
    else:
        zone = stated or (mentioned[0] if len(mentioned) == 1 else "")
        # Stamps at the end of each hour show the change an hour late.
        ordered = np.sort(walls, kind="stable")
        lags = (0.0, usual_gap(ordered)) if len(walls) > 3 and ends is None else (0.0,)
        trials = product(lags, [zone] if zone else mentioned[1:] or _CHANGING)
        late, rules = next(((lag, z) for lag, z in trials if _follows(ordered, z, lag)), (0.0, ""))
        if not zone:
            zone = rules or "".join(mentioned[:1])
            if rules and not mentioned:
                note = (
                    "The stamps name no zone, but skip or repeat an hour as the clocks do in "
                    f"{zone}. They were read in that zone; --zone states another."
                )
        starts = _instants(walls - late, zone) + late
    if ends is not None and zone:
        lengths = ends - walls
        closes = instants_of(ends + wall_clock(starts, zone) - walls, zone)
        # Across a clock change a short period reads an hour too long or too short.
        usual = float(np.median(lengths))
        slipped = (np.abs(lengths - usual) == HOUR) & _near_change(starts, zone, usual + HOUR)
        ends = np.where(lengths >= DAY - HOUR, closes, starts + np.where(slipped, usual, lengths))
    return Located(starts, ends, zone, note)


def _near_change(instants: Floats, zone: str, reach: float) -> Bools:
    at, _ = changes(zone, instants)
    return np.searchsorted(at, instants - reach) < np.searchsorted(at, instants + reach)


def _zone_with(instants: Floats, offsets: Floats) -> str:
    if offsets.min() == offsets.max():
        return offset_name(offsets[0]) if abs(offsets[0]) < DAY else "UTC"
    (turns,) = np.nonzero(np.diff(offsets))
    at = np.unique(np.r_[turns[:50], turns[:50] + 1, turns[-50:], turns[-50:] + 1])
    for zone in (*_CHANGING, *zone_names()):
        if all(
            np.array_equal(wall_clock(instants[i], zone), (instants + offsets)[i])
            for i in (at[:2], at)
        ):
            return zone
    return "UTC"


def _instants(walls: Floats, zone: str) -> Floats:
    """In an hour that occurs twice, a stamp is the later one once the clock has gone back."""
    first, second = instants_of(walls, zone), instants_of(walls, zone, later=True)
    (twice,) = np.nonzero(second > first)
    if not twice.size:
        return first
    for rows in np.split(twice, np.flatnonzero(np.abs(np.diff(walls[twice])) > 3 * HOUR) + 1):
        back = np.cumsum(np.diff(walls[rows], prepend=-np.inf) < 0) > 0
        seen = np.ones(len(rows), bool)
        seen[np.unique(walls[rows], return_index=True)[1]] = False
        first[rows[back | seen]] = second[rows[back | seen]]
    return first


def _follows(walls: Floats, zone: str, lag: float) -> bool:
    """Whether sorted stamps skip and repeat just the hours that this zone does, `lag` late."""
    gap = usual_gap(walls) if len(walls) > 3 else 0.0
    if not 0 < gap <= HOUR:
        return False
    at, offsets = changes(zone, walls[[0, -1]])
    skipped = repeated = 0
    for instant, before, after in zip(at + lag, offsets[:-1], offsets[1:], strict=True):
        low, high = instant + min(before, after), instant + max(before, after)
        first, last = np.searchsorted(walls, [low, high])
        if after > before:
            if last > first:
                return False
            skipped += (
                0 < first < len(walls) and walls[first] - walls[first - 1] <= HOUR + 1.5 * gap
            )
        else:
            repeated += last - first > 1.5 * HOUR / gap
    # A lone missing hour is evidence only in a record that hardly ever misses one.
    return bool(
        repeated > 0 or (skipped > 0 and (np.diff(walls) > 1.5 * gap).mean() ** skipped < 0.025)
    )
