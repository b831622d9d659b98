"""Units as files write them, and the quantities that go round in a circle."""

import re

import numpy as np

from engine.arrays import Floats
from engine.records.words import word_set, words_in

# A unit that is known as one even with no brackets round it.
UNIT = re.compile(
    r"[%‰$€£]|(?:°|[Dd]eg(?:rees?)? ?)(?:Celsius|Fahrenheit|[CFKT])?|gra(?:den|ad)(?: Celsius)?|"
    r"[kMGT]?W/m\^?[2²]|[kMGT]?Wh?|[kK]?(?:WH|VA[rR]?[hH])|"
    r"(?:[mck]?m|ft|[lL])\^?[3³]?/[shd]|[mµμun]?g/(?:[lL]|kg|m\^?[3³])|[mµμu]S/cm|"
    r"[mck]?m(?:\^?[23²³])?|ft|feet|in|inches|(?:milli|centi)?met(?:er|re)s|"
    r"cfs|cubic (?:feet|met(?:er|re)s?) per second|(?:milli|micro)grams per lit(?:er|re)|"
    r"[hk]?Pa|mbar|bar|psi|PSI|mmHg|pp[mbt]|m?V|kg|K|[NF]TU|FNU|"
    r"(?:MPN|CFU|cfu)/100 ?m[lL]|USD|EUR|GBP|per mil|percent|pct|thousands?|millions?"
)
_SPELLINGS = {
    r" per ": "/",
    r"cubic (\w+)": r"\g<1>3",
    r"[\s^.]": "",
    r"grams?": "g",
    r"lit(er|re)s?": "l",
    r"sec(onds?)?$": "s",
    r"degrees?|deg|º|gra(den|ad|d)": "°",
    r"^°?c(elsius)?$": "°c",
    r"^°?f(ahrenheit)?$": "°f",
    r"[µμ]|micro": "u",
    r"milli(?!on)": "m",
    r"centi": "c",
    r"met(er|re)s?": "m",
    r"feet|foot": "ft",
    r"inch(es)?": "in",
    r"percent(age)?|pct": "%",
    r"²": "2",
    r"³": "3",
    r"^cfs$": "ft3/s",
    r"^mbar$": "hpa",
    r"^usd$": "$",
    r"^eur$": "€",
    r"^gbp$": "£",
    r"s$": "",
}
_DIRECTIONS = word_set(
    "direction dir wd wdir winddir winddirection mwd bearing heading azimuth compass course yaw "
    "drct richtung windrichtung windrichting richting direccion direcao direzione vindriktning"
)


def same_unit(one: str, two: str) -> bool:
    return respelt(one) == respelt(two)


def respelt(unit: str) -> str:
    """One spelling for all the ways of writing a unit."""
    unit = unit.lower()
    for pattern, plain in _SPELLINGS.items():
        unit = re.sub(pattern, plain, unit)
    return unit


def in_grams(unit: str) -> tuple[str, int]:
    """A concentration's unit with no prefix, and that prefix's power of ten: mg/L is g/l, -3."""
    unit = respelt(unit)
    found = re.fullmatch(r"([mun])(g/.+)", unit)
    return (found[2], {"m": -3, "u": -6, "n": -9}[found[1]]) if found else (unit, 0)


def is_angle(name: str, unit: str, values: Floats) -> bool:
    """Whether these are compass directions or phases, so that 359° is next to 1°.

    The name must say so, or else the unit is plain degrees and the values go all the way round:
    a temperature in "deg" does not. A direction's standard deviation is no angle.
    """
    words, unit = set(words_in(name)), respelt(unit)
    if words & _DIRECTIONS and {unit, *words} & {"rad", "radian", "radians"}:
        values, unit = np.degrees(values).round(), "°"
    values = values[values < 900]  # codes for calm or variable winds
    if not len(values) or values.min() < -180 or values.max() > 360 or np.ptp(values) > 360:
        return False
    if words & {"sd", "std", "stdev", "sigma", "spread", "speed", "temp", "temperature"}:
        return False
    degrees = unit in ("°", "°t", "°true", "°n", "°m")
    if words & _DIRECTIONS:
        return degrees or (not unit and bool(np.ptp(values) > 36))
    sectors = np.unique(values % 360 // 45)
    return degrees and len(sectors) >= 7 and bool(np.ptp(values) > 320)
