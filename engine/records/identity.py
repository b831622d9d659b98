"""Are two records parts of one series, or different series? Units, names and values show it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from engine.arrays import Floats
from engine.records.kinds import summaries
from engine.records.placing import file_values, stamps_for
from engine.records.record import Record
from engine.records.source import Source
from engine.records.units import same_unit
from engine.records.words import month_named, name_key, word_set, words_in
from engine.records.zones import wall_clock

# Words that say how a part was sampled or filed, and not what was measured.
_INCIDENTAL = word_set(
    "annual annually yearly quarterly monthly fortnightly weekly daily hourly year quarter month "
    "week day hour mean avg average total sum value values reading readings data series part old "
    "new copy of the in per"
)
_TELLING = word_set("max min maximum minimum dissolved net gross")  # words that make another series
_RATE_SUFFIX = re.compile(r"[_.][aqmwdy]$")  # sales_a and sales_q


@dataclass(frozen=True)
class _Values:
    """A source's values in order of time, with the periods that they could cover."""

    moments: Floats
    starts: Floats
    ends: Floats
    values: Floats

    @property
    def length(self) -> float:
        return float(np.median(self.ends[:999] - self.starts[:999])) or 1.0


def series_among(records: Sequence[Record]) -> list[list[int]]:
    """The places of the records that make up each series, in order of first appearance."""
    middles = [float(np.mean(stamps_for(r.sources[0], r.grid).moments[[0, -1]])) for r in records]
    groups: list[list[int]] = []
    for index, record in enumerate(records):
        for group in groups:
            nearest = min(group, key=lambda other: abs(middles[other] - middles[index]))
            if not difference(records[nearest], record):
                group.append(index)
                break
        else:
            groups.append([index])
    return groups


def difference(one: Record, two: Record) -> str:
    """What shows that these are different series, as a clause; empty if they may be one."""
    if one.unit and two.unit and not same_unit(one.unit, two.unit):
        return f"one is in {one.unit} and the other in {two.unit}"
    for key, label in one.keys.items():
        if name_key(other := two.keys.get(key, label)) != name_key(label):
            return f"one is of “{label}” and the other of “{other}”"
    names = _measured(one), _measured(two)
    related = (names[0] <= names[1] or names[1] <= names[0]) and not (
        names[0] ^ names[1]
    ) & _TELLING
    related |= one.nameless or two.nameless
    pairs = [
        sorted(pair, key=lambda part: part.length)
        for pair in product(_largest(one, two), _largest(two, one))
    ]
    misfits = [] if one.untimed else [m for pair in pairs if (m := _misfit(*pair)) is not None]
    # The less the names agree, the closer the values must. Unrelated series miss by about 1.1.
    allowed = 0.6 if names[0] == names[1] else 0.2 if related else 0.02
    if misfits and min(misfits) <= allowed:
        return ""
    if not related:
        return "their names differ"
    if misfits:
        return "their values differ at the same times"
    return "their levels are far apart" if all(_far_apart(*pair) for pair in pairs) else ""


def _measured(record: Record) -> set[str]:
    """The words and numbers of the name that say what was measured, and where."""
    name = _RATE_SUFFIX.sub("", record.name)
    if record.unit:
        name = re.sub(rf"(?<![^\W_]){re.escape(record.unit)}(?![^\W_])", " ", name)
    name = re.sub(r"(?<!\d)(19|20)\d\d([-_]?Q?\d\d?){0,2}(?!\d)|S/N: ?\d+", " ", name)
    words = {*words_in(name), *re.findall(r"\d+|[^\W\0-\u024f]+", name.casefold())} - _INCIDENTAL
    words |= {"monoxide"} if re.search(r"\b[NC]O\b", name) else set()  # NO is no part of NO2
    return {word.removesuffix("s") or word for word in words if not month_named(word)}


def _largest(record: Record, other: Record) -> list[_Values]:
    def ordered(source: Source) -> _Values:
        stamps = stamps_for(source, record.grid)
        if record.grid.backwards:
            stamps = stamps.mapped(np.negative)
        elif record.grid.zone and not other.grid.zone:
            stamps = stamps.mapped(lambda instants: wall_clock(instants, record.grid.zone))
        return _Values(stamps.moments, stamps.starts, stamps.ends, file_values(source))

    return [ordered(s) for s in sorted(record.sources, key=lambda s: -len(s.times))[:3]]


def _misfit(fast: _Values, slow: _Values) -> float | None:
    """The mean disagreement where they overlap, in standard deviations of the faster values."""
    ratio, errors = slow.length / fast.length, []
    spread = float(fast.values.std()) or float(np.abs(fast.values[0])) or 1.0
    at = np.searchsorted(fast.moments, slow.moments - fast.length / 4).clip(0, len(fast.values) - 1)
    if (met := np.abs(fast.moments[at] - slow.moments) <= fast.length / 4).sum() >= 3:
        gaps = fast.values[at[met]] - slow.values[met]
        offset = float(np.median(gaps))  # counts for less: two instruments or revisions have one
        errors.append((float(np.abs(gaps - offset).mean()) + abs(offset) / 3) / spread)
    full, rivals = summaries(
        fast.starts + 1e-3 * fast.length, fast.values, slow.starts, slow.ends, ratio
    )
    if ratio > 1.8 and full.sum() >= 2:
        for name, rival in rivals.items():
            unit = spread
            if name == "sum":  # benchmarks revise a survey's totals by several percent
                unit = max(spread * ratio, 0.2 * float(np.abs(rival).mean()))
            errors.append(float(np.abs(slow.values[full] - rival).mean()) / unit)
    return min(errors, default=None)


def _far_apart(fast: _Values, slow: _Values) -> bool:
    """Whether no drift could lead from one to the other, be the slower values totals or not."""
    if len(fast.values) + len(slow.values) < 8:
        return False
    wait = max(0.0, fast.starts[0] - slow.ends[-1], slow.starts[0] - fast.ends[-1])
    reach = 1 + wait / (fast.ends[-1] - fast.starts[0] + slow.ends[-1] - slow.starts[0])

    def apart(scale: float) -> bool:
        low, high = sorted([fast.values * scale, slow.values], key=lambda values: values.max())
        gap, spans = high.min() - low.max(), np.ptp(low) + np.ptp(high)
        tenfold = low.min() > 0 and high.min() > 10 * reach * low.max()
        return bool(gap > 2 * reach * spans > 0 or tenfold)

    return apart(1.0) and apart(slow.length / fast.length)
