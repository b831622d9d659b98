"""Numbers as people read them, the same in every locale."""

import math

MISSING = "–"


def number(value: float, digits: int = 3) -> str:
    """At least `digits` significant figures: 12,346 · 12.3 · 0.0123 · 1.23e−7."""
    if math.isnan(value):
        return MISSING
    if math.isinf(value):
        text = "∞" if value > 0 else "-∞"
    elif value == 0:
        text = "0"
    elif 1e-4 <= abs(value) < 1e12:
        decimals = max(0, digits - 1 - math.floor(math.log10(abs(value))))
        text = f"{value:,.{decimals}f}"
        text = text.rstrip("0").rstrip(".") if decimals else text
    else:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        text = f"{float(mantissa):.{digits}g}e{int(exponent)}"
    return text.replace("-", "−")


def quantity(value: float, unit: str, digits: int = 3) -> str:
    """12 m · 12% · 12 (2015=100)"""
    gap = "" if unit in ("", "%") else " "
    return number(value, digits) + gap + (f"({unit})" if unit[:1].isdigit() else unit)


def percent(share: float) -> str:
    """A share as a whole percentage that is never rounded to none or all."""
    if math.isnan(share):
        return MISSING
    if 0 < share < 0.005:
        return "<1%"
    if 0.995 <= share < 1:
        return ">99%"
    return f"{number(round(100 * share))}%"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(words: list[str] | tuple[str, ...]) -> str:
    """a, b and c"""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
