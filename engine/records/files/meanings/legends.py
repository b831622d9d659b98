"""What the lines above a table say about one column, and what they say about all its values.

Nothing else in them counts: a note about the rain gauge must not make temperatures into totals.
"""

import re
from dataclasses import dataclass

from engine.records.files.layout.headers import NAMED
from engine.records.files.meanings.vocabulary import senses, stated_length
from engine.records.words import word_set, words_in

_ENTRY = re.compile(
    r"\W*(?:\d+-\d+ +)?(?:(\w[^=:]{0,40}?)\s*(?:[=:]|\s[-–]\s)\s*(.+)|([A-Z\d_]{2,}|\w+_\w+) (.+))"
)
_UNIT = re.compile(
    r"\W*(?:value |data\w* )?(?:units?|einheit)(?: of measure\w*| symbol)?"
    r"(?:\s*[=:]\s*(\S.{0,39})| (\S+(?: \S)?))",
    re.IGNORECASE,
)
_QUANTITY = re.compile(
    r"\W*(?:\w+ ){0,2}(?:parameter|variable|content|statistic|measurement ?type)\b\W+(.+)",
    re.IGNORECASE,
)
_SENTENCE = word_set("is are was were has have come comes see use uses marks note notes source")
# A clause of nothing but these words has no other subject than the values as a whole.
_OF_ALL = word_set(
    "all the values value data figures are is given as in of and mean means average averages "
    "total totals sum sums instantaneous readings hourly daily weekly monthly quarterly annual "
    "yearly half hour hours h minute minutes min day ending ended beginning gmt utc"
)
_QUANTITIES = {"state", "rate", "stock", "flow"}


@dataclass(frozen=True)
class Legend:
    entries: dict[str, str]  # by the column's name in lower case
    units: dict[str, str]  # likewise; under "" is a unit that is stated once, for no column
    title: str  # an early line that reads as a title and singles out no column
    general: str  # clauses such as "Hourly means"
    sentences: dict[str, set[str]]  # all the rest, each with the columns that it names

    def about(self, name: str, label: str, alone: bool) -> str:
        """The sentences that name this column, or else no column and no other quantity."""
        own = senses(label).keys() & _QUANTITIES
        return "\n".join(
            sentence
            for sentence, named in self.sentences.items()
            if name in named
            or not (named or (senses(sentence).keys() & _QUANTITIES - own and (own or not alone)))
        )


def legend_of(preamble: list[str], names: list[str]) -> Legend:
    """`names` are those of the columns of values."""
    lines = [line[:500].strip("# ") for line in preamble if words_in(line[:500])]
    known = {name.casefold() for name in names if name}
    entries, units, loose, current = dict[str, str](), dict[str, str](), [], ""
    for line in lines:
        entry, unit, named = _ENTRY.fullmatch(line), _UNIT.fullmatch(line), NAMED.fullmatch(line)
        if entry and (key := (entry[1] or entry[3]).casefold()) in known:
            entries.setdefault(current := key, entry[2] or entry[4])
        elif (key := (named[1] if named else line).casefold()) in known or named:
            current = key if key in known else ""
        elif unit:
            units[current] = "" if current in units and not current else unit[1] or unit[2]
        else:
            loose.append(line)
    if len(names) == 1:  # "Parameter: rainfall" can be about no other column
        said = [found[1] for found in map(_QUANTITY.fullmatch, lines) if found]
        key = names[0].casefold()
        entries[key] = " ".join([entries.get(key, ""), *said]).strip()
    stems = {name: words[0] for name in names if len(names) > 1 and (words := words_in(name))}
    stems = {name: stem for name, stem in stems.items() if len(stem) > 2 and stem not in _OF_ALL}
    sentences = {s: _named_in(s, stems) for line in loose for s in re.split(r";|\. ", line)}
    loose = [line for line in loose if not _named_in(line, stems)]
    clauses = [clause for line in loose for clause in re.split(r"[;.]| - ", line)]
    general = [c for c in clauses if {*words_in(c)} <= _OF_ALL and not re.search(r"[:=] *\d", c)]
    titles = [line for line in lines[:3] if line in loose and not _SENTENCE & {*words_in(line)}]
    title = next(filter(gives_period, titles), lines[0] if titles[:1] == lines[:1] != [] else "")
    return Legend(entries, units, title, " ".join(general), sentences)


def gives_period(title: str) -> bool:
    """As "Monthly rainfall" does, and "Figures for the annual sales meeting" does not."""
    return bool(stated_length(re.sub(r"\b(the|an?|our) \w+", "", title)))


def _named_in(text: str, stems: dict[str, str]) -> set[str]:
    words = [word for word in words_in(text) if len(word) > 2]
    return {
        name
        for name, stem in stems.items()
        if any(word.startswith(stem) or (len(word) > 3 and stem.startswith(word)) for word in words)
    }
