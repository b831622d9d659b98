"""Numbers as people and programs write them, and the marks that stand for no number."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import Floats, Ints
from engine.records.files.cells.shapes import Cells, Shapes
from engine.records.words import month_named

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
        rf"(?:\s?(?:±|\+/-)\s?9+(?:[{point}]9+)?)?"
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
