"""What the words around a column say: its name, its unit, and how likely it is to be wanted."""

import re

import numpy as np

from engine.arrays import Floats
from engine.records.files.cells import Sort, sort_of
from engine.records.files.numbers import Decimal, spelling
from engine.records.files.shapes import shape_of
from engine.records.files.tables import Table
from engine.records.files.words import PARTS, part_named, word_set, words_in

GENERIC = re.compile(r"(obs[_ ]?|_)?(value|val|valor|valeur|wert|waarde)|x|y|v1|", re.IGNORECASE)
_BOOKKEEPING = word_set(
    "id code cd no record row index flag flags qc quality status qn lat latitude lon long "
    "longitude coordinate station site decimal decimals mult multiplier version ndays scalar "
    "timestamp epoch unix serial"
)
_SECONDARY = word_set(
    "error err sd std stdev unc uncertainty sigma se lower upper forecast predicted missing batt "
    "battery battv depth change min max minimum maximum open high low"
)
_PRIMARY = word_set("value close actual observed mean average avg tavg")
_UNIT = re.compile(
    r"[%‰$€£]|(?:°|deg(?:rees?)? ?)[CFK]?|[kMGT]?Wh?|[kMGT]?W/m\^?[2²]|[mck]?m|ft|feet|in|inches|"
    r"m/s|km/h|m\^?[3³]/s|cfs|[hk]?Pa|mbar|bar|psi|pp[mb]|[mµu]g/(?:l|L|m3|m³)|m?V|kg|K|"
    r"USD|EUR|GBP|per mil|percent|thousands?|millions?"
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


def unit_of(table: Table, column: int, name: str, decimal: Decimal, row: int) -> str:
    remarks = table.remarks[column]
    for remark in remarks:
        if remark.startswith("Unit: "):
            return remark.removeprefix("Unit: ")
    for other, label in enumerate(table.names):
        is_unit = words_in(label) in (["unit"], ["units"], ["uom"], ["unit", "measure"])
        if is_unit and (text := table.columns[other][row].as_py()):
            return "%" if text.lower().startswith("percent") else text if len(text) <= 20 else ""
    pieces = re.findall(r"\[(?![a-f\d]\])([^\]]{1,20})\]", name)  # [a] is a footnote
    pieces += [
        found[0]
        for text in (name, *remarks[:1])
        for piece in [*re.findall(r"\(([^)]*)\)", text), *re.split(r", |_|: ", text)[1:]]
        if (found := _UNIT.fullmatch(piece.strip()) or _UNIT.match(piece))
        and not piece.strip()[found.end() :][:1].strip()
    ]
    if pieces:
        return str(pieces[0])
    is_units_row = remarks and sort_of(remarks[0]) == Sort.TEXT and len(remarks[0]) <= 14
    if is_units_row and not re.fullmatch(
        r"\d+[nsd]|Smp|Avg|Tot|Max|Min|Std|WVc|[A-Z.-]{3,}", remarks[0]
    ):
        return remarks[0].strip("()[]")
    spelt = [spelling(shape_of(cell), decimal) for cell in table.filled_samples[column][:20]]
    signs = {found.sign for found in spelt if found}
    return signs.pop() if len(signs) == 1 and _UNIT.fullmatch(min(signs)) else ""


def appeal(name: str, sample: Floats) -> float:
    """How likely a column is to be the series that the file was made for."""
    words = set(words_in(re.sub(r"\(.*", "", name)))
    known = sample[~np.isnan(sample)]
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
    telling = words - {"index", "no"} if len(words) > 1 and "_no" not in name.lower() else words
    if (telling & _BOOKKEEPING) or name == "#" or part_named(name, (*PARTS,)):
        score -= 4
    score -= 2 * bool(words & _SECONDARY)
    score += bool(words & _PRIMARY)
    return score - 2.5 * (len(known) < 0.5 * len(sample))
