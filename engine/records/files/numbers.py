"""Numbers as people and programs write them, and the marks that stand for no number."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import Floats, Ints
from engine.records.files.shapes import Cells, Shapes, shape_of
from engine.records.files.words import month_named

Decimal = Literal["point", "comma"]

_MISSING = re.compile(
    r"[-–—.*:?_x/#… ]*|[+-]?(?:nan|inf|infinity)|n[./ ]?[ad]\.?|null|none|nil|nat|missing|m|mm|"
    r"no ?data|#[a-z/9]+[!?]?|<na>|\\n|k\.a\.|n/e|: [a-z]+|\((?:na|d|x|s)\)|\[[a-z]\]",
    re.IGNORECASE,
)
_LEAD = r"(?:(?:actual|value|r[eé]sult\w*|concentration|analyte|present|detected|is|was) )*"
_BELOW = re.compile(
    r"(?:[<≤] ?=?|&lt;|less than|n\.?d\.? ?<?)$|<\s?(?!na\b)[a-z]{2,4}\b|n\.n\.|"
    rf"{_LEAD}(?:b(?:[dqr]l|l[dq]|lo[dq]|mdl)\b|(?:no[nt][- ]?|un)(?:detect|quantif)|"
    r"(?:<|below|less than|under|unter|inférieure?) ?(?:\w+ ){0,3}"
    r"(?:detect|report|quanti|limit|lo[dqr]\b|[mp]?[dqr]l\b|nachweis|bestimm))",
    re.IGNORECASE,
)
_ABOVE = re.compile(
    r"(?:[>≥] ?=?|&gt;|greater than)$|>\s?u[a-z]{1,3}\b|tntc|too numerous|over.?range|"
    rf"{_LEAD}(?:above|greater than) (?:the )?(?:quanti|upper|operating|range|max)",
    re.IGNORECASE,
)
_BOUND_CODES = {"U": -1, "UJ": -1, "LT": -1, "GT": 1}
_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩]|USD|EUR|GBP|CHF|JPY|kr\.?)"
_SPACES = " \u00a0\u202f\u2009'’"
_OTHER: dict[Decimal, Decimal] = {"point": "comma", "comma": "point"}
_SCALES = {"K": 1e3, "M": 1e6, "B": 1e9}


def _pattern(point: str, group: str) -> re.Pattern[str]:
    whole = rf"9{{1,3}}(?:[{group}{_SPACES}]999)+|99?(?:,99)+,999(?=\.|$)|9+"
    return re.compile(
        rf"(?:(?P<words>[^9(]+?(?<![^\W9])|[^9(]+?(?=[ (]))??|E(?=9*\.))\s?(?P<open>\(<?)?"
        rf"(?P<sign>[-+−–]?)\s?(?P<money>{_CURRENCY})?\s?(?P<inner>[-−]?)"
        rf"(?P<body>(?:(?:{whole})(?:[{point}]9*)?|[{point}]9+)(?:[eEdD][-+]?9{{1,3}})?)"
        rf"(?P<minus>-)?(?P<suffix>\s?(?:[%‰°$€£*#†<>]+[A-Z]{{0,2}}|"
        rf"[^\W\d_]{{1,4}}(?:/(?:999 ?)?[^\W\d_]+9?)?|"
        rf"[(\[][a-zA-Z]{{1,2}}[)\]]))?(?(open)\))"
    )


_PATTERNS = {"point": _pattern(".", ","), "comma": _pattern(",", ".")}


@dataclass(frozen=True)
class Spelling:
    """A shape's digits lie between two characters; the rest gives a factor and a unit or flag."""

    start: int
    end: int
    factor: float
    sign: str
    side: int = 0  # -1 for <0.05 or a laboratory's "0.05 U", +1 for >2400


def side_said(text: str) -> int:
    """-1 for a sign or words that mean "below a limit", +1 for "above", else 0."""
    return -1 if _BELOW.match(text) else int(bool(_ABOVE.match(text)))


def is_missing(shape: str) -> bool:
    return bool(_MISSING.fullmatch(shape) or ("9" not in shape and side_said(shape)))


@lru_cache(maxsize=8192)
def spelling(shape: str, decimal: Decimal) -> Spelling | None:
    if len(shape) > 60 or not (match := _PATTERNS[decimal].fullmatch(shape)):
        return None
    suffix, words = match["suffix"] or "", (match["words"] or "").strip()
    before, after = (_BOUND_CODES.get(t) or side_said(t) for t in (words, suffix.strip()))
    after *= suffix != "nd"  # 22nd
    if (words not in ("", "E", "~", "≈") and not before) or month_named(suffix.strip()):
        return None
    side = before or after or -(match["open"] == "(<")
    owed = match["open"] and not side
    negative = owed or match["minus"] or match["inner"] or match["sign"] not in ("", "+")
    factor = _SCALES.get(suffix, 1.0) * (-1 if negative else 1)
    sign = match["money"] or ("" if suffix in _SCALES else suffix.strip())
    return Spelling(*match.span("body"), factor, sign, side)


def is_number(shape: str) -> bool:
    return bool(spelling(shape, "point") or spelling(shape, "comma"))


def parse_numbers(cells: Cells, decimal: Decimal) -> Floats:
    """NaN where a cell is no finite number. `decimal` settles those that read both ways."""
    return parse_bounded(cells, decimal)[0]


def parse_bounded(cells: Cells, decimal: Decimal) -> tuple[Floats, Ints]:
    """The numbers, and the side of each on which the truth lies if it is a bound."""
    shapes = Shapes(cells)
    numbers, sides = np.full(len(cells), np.nan), np.zeros(len(cells), np.int64)
    bare = re.compile(r"-?9+(?:\.9+)?(?:[eE][-+]?9+)?" if decimal == "point" else r"-?9+")
    simple = shapes.spread(lambda shape: bool(bare.fullmatch(shape)), bool)
    numbers[simple] = pc.cast(cells if simple.all() else cells.filter(simple), pa.float64())
    for shape, rows in () if simple.all() else shapes.groups():
        mark = decimal if spelling(shape, decimal) else _OTHER[decimal]
        if not simple[rows[0]] and (spelt := spelling(shape, mark)):
            body = pc.utf8_slice_codeunits(cells.take(rows), spelt.start, spelt.end)
            point, group = ".," if mark == "point" else ",."
            changes = {**dict.fromkeys(group + _SPACES, ""), point: ".", "d": "e", "D": "e"}
            for old, new in changes.items():
                if old != new and old in shape[spelt.start : spelt.end]:
                    body = pc.replace_substring(body, old, new)
            if spelt.side:
                sides[rows] = spelt.side
            with np.errstate(over="ignore"):
                numbers[rows] = spelt.factor * pc.cast(body, pa.float64()).to_numpy()
    numbers[np.isinf(numbers)] = np.nan
    return numbers, sides


def decimal_shown(texts: list[str]) -> tuple[Decimal | None, str]:
    """The decimal mark that these cells prove, or else one such as 1,234 that reads both ways."""
    votes, open_cells, small = {"point": 0, "comma": 0}, [], 0
    for text in texts:
        shape = shape_of(text)
        point, comma = spelling(shape, "point"), spelling(shape, "comma")
        if bool(point) != bool(comma):
            votes["point" if point else "comma"] += 1
        elif point and (mark := re.search(r"[.,]", shape[point.start : point.end])):
            if text[point.start] == "0":
                votes["point" if mark[0] == "." else "comma"] += 1
            else:
                open_cells.append(text)
        elif point:
            small += 1 < point.end - point.start <= 3
    if any(votes.values()):
        return "point" if votes["point"] >= votes["comma"] else "comma", ""
    # 987 beside 1,234 and never 1,23: decimals that drop their zeros would not look like that.
    if small >= 2 and len(open_cells) + small >= 12 and open_cells:
        marked_by_comma = "," in open_cells[0]
        whole_parts = [int(re.findall(r"\d+", text)[0]) for text in open_cells]
        wholes = [int(text) for text in texts if text.isdecimal() and len(text) <= 3]
        if marked_by_comma or (wholes and np.median(wholes) > 10 * min(whole_parts)):
            return "point" if marked_by_comma else "comma", ""
    return None, open_cells[0] if open_cells else ""


_CODES = np.array(
    sorted(
        {
            sign * float("9" * whole + "." + "9" * decimals)
            for sign in (-1, 1)
            for whole in range(1, 13)
            for decimals in range(6)
            if whole + decimals >= 2
        }
        | {-32768.0, -32767.0, 32767.0, 65535.0, -6999.0, -7999.0}
        | {-8888.0, -7777.0, -888.0, -777.0}
    )
)


def are_codes(values: Floats) -> bool:
    """Whether there is nothing here but codes for no value, such as 99.0 all the way down."""
    known = values[~np.isnan(values)]
    return bool(len(known) and (np.isin(known, _CODES) & (np.abs(known) >= 99)).all())


def sentinels_in(values: Floats) -> list[float]:
    """Codes for no value, such as -9999, that lie well apart from all the other values."""
    known = values[~np.isnan(values)]
    nearest = np.minimum(np.searchsorted(_CODES, known), len(_CODES) - 1)
    coded = (_CODES[nearest] == known) | (np.abs(known) >= 1e20)
    if not coded.any():
        return _lone_negative(known)
    codes, counts = np.unique(known[coded], return_counts=True)
    rest = known[~coded]
    if not rest.size:
        return [float(code) for code in codes if 999 <= abs(code) < 1e20 or code < -99]
    low, high = float(rest.min()), float(rest.max())
    found = []
    for code, count in zip(codes.tolist(), counts.tolist(), strict=True):
        apart, span = max(low - code, code - high), high - low
        if abs(code) >= 1e20:
            is_code = apart > 1e6 * max(abs(low), abs(high))
        elif code < 0:
            is_code = apart > 0.5 * span or (low >= 0 and code <= -99)
            is_code &= code <= -99 or count > 1 or apart > 3 * span
        else:
            is_code = code >= 99 and code - high > span and (count > 1 or code >= 999)
            is_code &= apart > 0.25 * code
        found += [code] if is_code else []
    return found + _lone_negative(known[~np.isin(known, found)])


def _lone_negative(known: Floats) -> list[float]:
    """A whole negative number that recurs far below the rest, or where no other is near zero."""
    code = float(known.min(initial=0))
    if code == 0 or code % 1 or (count := int((known == code).sum())) < 2:
        return []
    rest = known[known != code]
    if len(np.unique(rest[:5000])) < 10:
        return []
    near_zero = ((rest > 0) & (rest <= 3)).sum()
    alone = rest.min() >= 0 and code in (-1, -9) and count > 2 + 4 * near_zero
    far = rest.min() - code > 2 * np.ptp(rest) or (rest.min() >= 0 and code <= -100)
    return [code] if alone or (far and code % 100 == 0) else []
