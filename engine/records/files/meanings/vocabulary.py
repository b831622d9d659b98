"""What the words about a column say of its values: their kind, and the period that each covers."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from engine.arrays import Floats
from engine.records.clocks import SECONDS, unit_named, weekdays_of
from engine.records.source import Kind, usual_gap
from engine.records.words import part_named, words_in
from engine.records.zones import DAY, HOUR, YEAR

Sense = Literal["instant", "mean", "total", "state", "rate", "stock", "flow", "amount"]

# The first sense that has a word of the label decides: "Total population" is no total over time.
# A star stands for the rest of a compound word.
_WORDS: dict[Sense, str] = {
    "instant": "cumulative accumulated ytd instantaneous smp snapshot outstanding moment "
    "waarneming",
    "mean": "mean means average averages avg tavg *mittel *mittelwert* moyenne promedio "
    "*gemiddeld*",
    "total": "sum sums *summe *summa etmaalsom",
    "state": "*temperatu* temp tmax tmin tmean pressure luchtdruk luftdruck degc degf celsius "
    "battery",
    "rate": "rate ratio index percent percentage share anomaly quote taux tasa intensity mw kw gw "
    "price level stand height humidity concentration speed ph ppm ppb coliform*",
    "stock": "population stock stocks close closing balance inventory storage headcount",
    "flow": "totals precip* prcp ppt rain rainfall snowfall niederschlag* neerslag* nederbord* "
    "pluie lluvia sunshine wh kwh mwh gwh twh sales ventas revenue turnover umsatz orders visits "
    "visitors arrivals trips passengers travellers travelers births deaths cases count counts "
    "claims accidents production consumption usage *verbrauch generation exports imports "
    "shipments emissions expenditure spending volume gdp worked downloads views evap* sold "
    "incidents admissions complaints crimes bookings transactions receipts spend sessions",
    "amount": "depth cover assets debt employment phosphorus nitrogen carbon solids hardness",
}
_PATTERNS = {
    sense: re.compile("|".join(words.replace("*", ".*").split())) for sense, words in _WORDS.items()
}
_SIGNS = {
    "%": "percent",
    "°[CF]": "temperature",
    r"(?i)g/(?:l|kg|m\^?[3³])": "concentration",
    r"[_ ]Tot\b|_tot\b": "totals",
    r"(?i)^sun\b(?! (?!h|dur)[a-z])": "sunshine",
    r"time of observation": "instantaneous",
}
_KINDS: dict[Sense, Kind] = {
    **{"instant": "point", "stock": "point", "mean": "mean"},
    **{"total": "sum", "flow": "sum"},
}
_PLACE = re.compile(  # "Sales office" and "beside the rain gauge" say where, and not what
    r"\b\w+ (?:station|office)\b|\b(?:near|beside|next to|at the(?! moment)) \w+( \w+)?",
    re.IGNORECASE,
)
_ADJECTIVES = {"hourly": HOUR, "daily": DAY, "weekly": 7 * DAY, "monthly": YEAR / 12}
_ADJECTIVES |= {"quarterly": YEAR / 4, "annual": YEAR, "yearly": YEAR}
_COUNTED = re.compile(r"(?<![\d.])(\d{1,3})[- ]?(min(?:ute)?|h(?:ou)?r?|day|week|month)s?(?![a-z])")
_PER = re.compile(r"(?:/|\bper )(s|h|hr|hour|d|day|week|yr|year)\b")
_OVER_TIME = re.compile(r"\b24[- ]?h(ou)?r?s?\b|(ly|annual)[ _]total", re.IGNORECASE)
_PERIOD = r"(?:hours?|interval|period|week|minutes?)"
_NO_DATE = r"\b(?!\W*(?:on |date\W+)?(?:\d+[-/. ]\w+[-/. ]\d|[a-z]{3,9} \d+,? \d))"
_CLOSING = re.compile(
    rf"(?:{_PERIOD}[- ]?end(?:ing|ed)?|time[- ]ending){_NO_DATE}|"
    rf"\bend(?:ing|s)? of (?:the |each )?(?:[\w-]+ )?{_PERIOD}{_NO_DATE}|"
    rf"(?:preceding(?: \d+)?|previous) {_PERIOD}|{_PERIOD} (?:to|up to|before) the time",
    re.IGNORECASE,
)
_OPENING = re.compile(
    rf"{_PERIOD}[- _]?(?:beginning|commencing|start(?:ing)?){_NO_DATE}", re.IGNORECASE
)


@dataclass(frozen=True)
class Description:
    """All that the file says about one column."""

    unit: str
    label: str  # its name, its other header cells and its line in a legend
    title: str  # what is said of all the values
    remarks: str  # the lines above the table that may be about it


@lru_cache(maxsize=1024)
def senses(text: str) -> dict[Sense, str]:
    """Each sense that the text has a word for, the most telling first, with that word."""
    words = words_in(_PLACE.sub("", text))
    words += [word for sign, word in _SIGNS.items() if re.search(sign, text)]
    found = {sense: list(filter(pattern.fullmatch, words)) for sense, pattern in _PATTERNS.items()}
    return {sense: said[0] for sense, said in found.items() if said}


def kind_said(said: Description, periods: bool, numbered: bool, gap: float) -> tuple[Kind, str]:
    """The kind and the reason for it, from a column's own label or else words on all the values.

    `periods` says that the stamps name periods, and `numbered` that those are a day's hours.
    """
    own, general = senses(said.label), senses(said.title)
    if measures := [s for s in (*own, *general) if s in ("state", "rate")]:
        general = {sense: word for sense, word in general.items() if _KINDS.get(sense) != "sum"}
    per = _PER.search(said.label)
    if "flow" in own and per and abs(gap / SECONDS[unit_named(per[1]) or ""] - 1) > 0.1:
        return "mean", f"The label says “{per[0].strip()}”."
    # A rate or temperature is a mean or a reading, whichever the title or the stamps say.
    for where, found in ("label", own), ("title", general):
        if (sense := next(iter(found), None)) in _KINDS:
            return _KINDS[sense], f"The {where} says “{found[sense]}”."
    if numbered and "state" in own:
        return "point", f"The label says “{own['state']}”, and no mean."
    if not (periods or _OVER_TIME.search(said.label)):
        return "point", "The stamps are instants."
    if measures or "amount" in own:
        word = next(iter((own or general).values()))
        return (
            "mean",
            f"The {'label' if own else 'title'} says “{word}”.",
        )
    # After a comma it is the whole of a substance or a population: "Zinc, Total".
    if "total" in words_in(re.sub(r"(?i), total\b", "", f"{said.label} {said.title}")):
        return "sum", "The file says “total”."
    return "mean", "The stamps name periods."


def stated_length(text: str, shortest: float = 0.0) -> float:
    """The seconds that "daily mean" or "24-hour" says a value covers; 0 if none, or several.

    An "average daily flow" is a mean of many days, and says nothing of how many.
    """
    words = words_in(text)
    found = {
        _ADJECTIVES[word] / (1 + (before == "half"))
        for before, word in zip(["", *words], words, strict=False)
        if word in _ADJECTIVES and before not in ("mean", "average", "avg", "of")
    }
    for count, unit in _COUNTED.findall(text.lower()):
        found.add(int(count) * SECONDS[unit_named(unit) or "hour"])
    found = {length for length in found if length >= shortest}
    return found.pop() if len(found) == 1 else 0.0


def stamping(time_label: str, said: Description, walls: Floats) -> tuple[str, bool]:
    """The end of its period at which a value is stamped, and whether there are such periods."""
    words, gap = set(words_in(time_label)), usual_gap(np.sort(walls[:2000]))
    weekly, timed = gap == 7 * DAY, bool((walls[:2000] % DAY).any())
    for pattern, stamped in (_CLOSING, "end"), (_OPENING, "start"):
        found = pattern.search(" ".join([time_label.replace("_", " "), said.label, said.remarks]))
        if found and (weekly if "week" in found[0].lower() else timed and gap <= DAY):
            return stamped, True
    if gap == DAY and words == {"day"} and not timed:
        return "auto", True
    named = (weekly and any(part_named(word, ("week",)) for word in words)) or "fortnight" in words
    # Loggers write a period's mean or total when it is over.
    if {"ending", "ended", "end"} & words or re.search(r" (Avg|Tot)( |$)", said.label):
        return "end", named
    return "start" if named and weekdays_of(walls[:1])[0] == 6 else "auto", named
