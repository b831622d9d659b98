"""What the words around a column say: its name, its unit, and how likely it is to be wanted."""

import re

import numpy as np
import pyarrow.compute as pc

from engine.arrays import Bools, Floats
from engine.records.files.bounds import is_limit
from engine.records.files.cells import Sort, sort_of
from engine.records.files.legends import Legend, gives_period
from engine.records.files.meanings import Description
from engine.records.files.numbers import Decimal, sentinels_in, spelling
from engine.records.files.shapes import Cells, shape_of
from engine.records.files.tables import Table
from engine.records.files.words import PARTS, names_time, part_named, word_set, words_in
from engine.records.units import UNIT, is_angle

GENERIC = re.compile(r"(obs[_ ]?|_)?(value|val|valor|valeur|wert|waarde)|x|y|v1|", re.IGNORECASE)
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
_DESCRIBING = word_set(
    "indicator series variable parameter measure description item statistic element subject "
    "concept transaction characteristic determinand analyte substance pollutant duration "
    "averaging aggregation metric quantity"
)
_PLACES = word_set("station site location well place city region country geo store point")
_STATED_UNIT = re.compile(rf"(?:in )?((?:0\.0*1 )?(?:{UNIT.pattern}))(?:\s|$)")
_UNIT_COLUMN = re.compile(
    r"(result|measure|determinand|value)*(units?|uom|einheit|eenheid|enhe[td]|unite|unidad)"
    r"(of|measure(ment)?|code|name|label)*"
)


def describe(table: Table, column: int, legend: Legend, decimal: Decimal) -> Description:
    name, key = series_name(table, column, ""), table.names[column].casefold()
    entry, alone = legend.entries.get(key, ""), len(table.figures) <= 2
    unit = _unit_of(table, column, name, entry, decimal) or legend.units.get(key, "")
    unit = unit or (legend.units.get("", "") if alone or not name else "")
    # A title names the quantity where the column does not, or where it also gives the period.
    brief = not name and len(words_in(legend.title)) <= 6
    title = legend.title if brief or gives_period(legend.title) else ""
    # Statistical offices call a total over time a flow.
    remarks = ["totals" if remark == "FLOW" else remark for remark in table.remarks[column]]
    label = " ".join([name, unit, *remarks, entry])
    about = legend.about(table.names[column], label, alone)
    return Description(unit, label, f"{legend.general} {title}", about)


def describes(name: str, is_key: bool) -> bool:
    """Whether a column of words says what was measured, and not where or by whom."""
    words = set(words_in(name))
    return bool(words & _DESCRIBING) or (
        (is_key or not words or names_time(name)) and not words & _PLACES
    )


def series_name(table: Table, column: int, title: str) -> str:
    """The column's name; its description, if the comments above explain a code; or the title."""
    name = table.names[column]
    if re.fullmatch(r"[\d_]+", name) and "_" in name:
        code = r"\W+".join(name.split("_"))
        for line in table.preamble:
            if explained := re.fullmatch(rf"\W*{code}\W+(\w.*)", line):
                return " ".join(explained[1].split())
    return title if GENERIC.fullmatch(name) else name


def title_of(table: Table, file_name: str) -> str:
    """The one line above a table, if that is all there is; else the name of the file."""
    lines = [line.strip("# ") for line in table.preamble if words_in(line)]
    is_title = len(lines) == 1 and len(lines[0]) < 80 and not lines[0].startswith("sep=")
    return lines[0] if is_title else file_name


def unit_columns(table: Table) -> list[int]:
    """The columns that give each row's unit."""
    names = enumerate("".join(words_in(name)) for name in table.names)
    return [
        c for c, name in names if _UNIT_COLUMN.fullmatch(name) and table.sorts[c] != Sort.NUMBER
    ]


def unit_in(cells: Cells) -> str:
    text = next(filter(None, pc.unique(cells).slice(0, 2).to_pylist()), "")
    return "%" if text.lower().startswith("percent") else text if len(text) <= 40 else ""


def _unit_of(table: Table, column: int, name: str, entry: str, decimal: Decimal) -> str:
    remarks = table.remarks[column]
    for remark in remarks:
        if remark.startswith("Unit: "):
            return remark.removeprefix("Unit: ")
    pieces = re.findall(r"\[(?![a-f\d]\])([^\]]{1,20})\]", f"{name} {entry}")  # [a] is a footnote
    pieces += [
        found[1]
        for text in (name, *remarks[:1], entry)
        for piece in [
            *re.findall(r"\(([^)]*)\)", text),
            *re.split(r", |_|: | in | (?=%|°|\S+/)", text)[1:],
        ]
        if (found := _STATED_UNIT.match(piece.strip()))
        and found[0].strip() != "in" * (piece != "in")
    ]
    # In brackets: any one thing per another, or a letter that is no unit elsewhere.
    pieces += re.findall(r"\(([^\W\d]{1,5}/[^\W\d]{1,4}\d?)\)", f"{name} {entry}")
    pieces += re.findall(r"(?i:temp)[^(]*\(([CF])\)", f"{name} {entry}")
    pieces += [name] if re.fullmatch(r"[kMGT]Wh?", name) else []
    if pieces:
        return str(pieces[0])
    first = remarks[0].strip("()[]") if remarks else ""
    if UNIT.fullmatch(first) or (
        sort_of(first) == Sort.TEXT
        and len(first) <= 14
        and not re.fullmatch(r"\d+[nsd]|Smp|Avg|Tot|Max|Min|Std|WVc|[A-Z.-]{3,}", first)
    ):
        return first
    spelt = [spelling(shape_of(cell), decimal) for cell in table.filled_samples[column][:20]]
    signs = {found.sign for found in spelt if found}
    return signs.pop() if len(signs) == 1 and UNIT.fullmatch(min(signs)) else ""


def is_bookkeeping(name: str) -> bool:
    words = set(words_in(re.sub(r"\(.*", "", name)))
    words -= {"index"} if len(words) > 1 else set()  # "Price index"
    return bool(words & _BOOKKEEPING or _NUMBERING.search(name) or part_named(name, (*PARTS,)))


def _is_measured(values: Floats) -> Bools:
    return ~np.isnan(values) & ~np.isin(values, sentinels_in(values))


def appeal(name: str, said: Description, sample: Floats) -> float:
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


def is_patchy(values: Floats) -> bool:
    """Whether most rows lack a value, and not because this is a slow series beside faster ones."""
    (at,) = np.nonzero(_is_measured(values))
    gaps = np.diff(at)
    slow = len(at) > 5 and np.ptp(at) > 0.5 * len(values) and gaps.max() <= 4 * np.median(gaps)
    return len(at) < 0.5 * len(values) and not (slow and np.median(gaps) > 2)
