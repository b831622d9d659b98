"""Which columns hold series, and which of those the file was most likely made for."""

import re

import numpy as np
import pyarrow.compute as pc

from engine.arrays import Bools, Floats, Ints
from engine.records.files.cells.codes import are_codes, sentinels_in
from engine.records.files.cells.numbers import Decimal, parse_numbers
from engine.records.files.layout.tables import Table, sample_rows
from engine.records.files.meanings.bounds import is_limit
from engine.records.files.meanings.vocabulary import Description
from engine.records.units import is_angle
from engine.records.words import PARTS, part_named, word_set, words_in
from engine.work import Progress, Work

_BOOKKEEPING = word_set(
    "id code record row index flag flags qc quality status qn lat latitude lon long "
    "longitude coordinate station site decimal decimals mult multiplier version ndays scalar "
    "timestamp epoch unix serial identifier type rectype recordtype stn easting northing batch "
    "weekday dow holiday"
)
# Codes and serial numbers, unlike the metal Cd, the oxide NO and a sunspot number.
_NUMBERING = re.compile(
    r"^(#|[Nn][or])\.?$|[ _]([Nn][or]|cd|CD)\.?$|^Cd[A-Z][a-z]|"
    r"(?i:(sample|lab|job|visit|run|scan|line|sensor|report)[ _]?number)"
)
_SECONDARY = word_set(
    "error err sd std stdev unc uncertainty sigma se lower upper forecast predicted missing batt "
    "battery battv depth change min max minimum maximum open high low"
)
_PRIMARY = word_set("value result concentration close actual observed mean average avg tavg")


def appeals_of(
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
        if not (coded or (label and all(table.is_steady(column, each) for each in groups[:200]))):
            appeals[column] = _appeal(name, said[column], sample)
            if _is_patchy(sample) and _is_patchy(parse_numbers(cells.take(rows[:20_000]), decimal)):
                appeals[column] -= 2.5
        yield Progress(1.0, "Listing the series")
    return appeals or dict.fromkeys(said, 0.0)


def is_bookkeeping(name: str) -> bool:
    words = set(words_in(re.sub(r"\(.*", "", name)))
    words -= {"index"} if len(words) > 1 else set()  # "Price index"
    return bool(words & _BOOKKEEPING or _NUMBERING.search(name) or part_named(name, (*PARTS,)))


def _is_measured(values: Floats) -> Bools:
    return ~np.isnan(values) & ~np.isin(values, sentinels_in(values))


def _appeal(name: str, said: Description, sample: Floats) -> float:
    """How likely a column is to be the series that the file was made for."""
    words = set(words_in(re.sub(r"\(.*", "", name)))
    known = sample[_is_measured(sample)]
    steps = np.diff(known[:100])
    score = 0.0
    # Decimal years are rounded, so their steps are less even.
    slack = 0.5 if len(known) and 1600 < known.min() <= known.max() < 2200 else 1e-6
    if len(known) > 1 and known.min() == known.max():
        score -= 8
    elif (
        len(steps) > 2
        and (np.abs(steps - np.median(steps)) < slack * abs(np.median(steps))).mean() > 0.9
    ):
        score -= 6  # a counter, or the time once more
    if is_bookkeeping(name):
        score -= 4
    elif is_limit(name) or is_angle(said.label, said.unit, known):
        score -= 5
    elif not (known % 1).any() and known.all() and 1 < len(set(known)) <= min(4, len(known) / 5):
        score -= 3  # a type of record
    score -= 2 * bool(words & _SECONDARY)
    score += bool(words & _PRIMARY)
    return score


def _is_patchy(values: Floats) -> bool:
    """Whether most rows lack a value, and not because this is a slow series beside faster ones."""
    (at,) = np.nonzero(_is_measured(values))
    gaps = np.diff(at)
    slow = len(at) > 5 and np.ptp(at) > 0.5 * len(values) and gaps.max() <= 4 * np.median(gaps)
    return len(at) < 0.5 * len(values) and not (slow and np.median(gaps) > 2)
