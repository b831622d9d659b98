"""What the words around a column say: its name, its unit, and how likely it is to be wanted."""

import re

import pyarrow.compute as pc

from engine.records.files.cells.numbers import Decimal, spelling
from engine.records.files.cells.shapes import Cells, shape_of
from engine.records.files.cells.sorts import Sort, sort_of
from engine.records.files.layout.tables import Table
from engine.records.files.meanings.legends import Legend, gives_period
from engine.records.files.meanings.vocabulary import Description
from engine.records.units import UNIT
from engine.records.words import names_time, word_set, words_in

GENERIC = re.compile(r"(obs[_ ]?|_)?(value|val|valor|valeur|wert|waarde)|x|y|v1|", re.IGNORECASE)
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
