"""Where an axis has its ticks, and what they say. Log axes count in powers of ten."""

import math
from datetime import datetime, timedelta

import numpy as np

from gui.formats import number
from gui.plots.figure import Axis

Ticks = list[tuple[float, str]]

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_EPOCH = datetime(1970, 1, 1)
_DAY, _MONTH = 86400, 2629746
_CLOCK_STEPS = (1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200, 10800, 21600, 43200)
_FIRST, _LAST = ((datetime(year, 1, 1) - _EPOCH).total_seconds() for year in (1, 9999))


def ticks(axis: Axis, low: float, high: float, most: float) -> Ticks:
    """About `most` ticks or fewer between low and high."""
    most = max(most, 2.0)
    if axis.ticks:
        given = [(x, text) for x, text in axis.ticks if x > 0 or not axis.log]
        found = [(math.log10(x) if axis.log else x, text) for x, text in given]
    elif axis.dated:
        found = _dates(max(low, _FIRST), min(high, _LAST), most)
    elif axis.log:
        found = _powers(max(low, -300), min(high, 300), most)
    else:
        found = _numbers(low, high, most, grouped=not axis.timeline)
    slack = 1e-9 * (high - low)
    return [(x, text) for x, text in found if low - slack <= x <= high + slack]


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= least)


def _multiples(low: float, high: float, step: float) -> list[float]:
    return [i * step for i in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _numbers(low: float, high: float, most: float, *, grouped: bool = True) -> Ticks:
    if not low < high:
        return []
    step = _round_step((high - low) / most)
    if math.floor(high / step) <= math.ceil(low / step):  # one tick gives no scale
        step = _round_step((high - low) / 5)
    digits = 2 + max(0, math.ceil(math.log10(max(abs(low), abs(high)) / step)))
    size, suffix = (1e9, "bn") if step >= 1e8 else (1e6, "M") if step >= 2e5 else (1, "")
    if not grouped or step >= 1e12:
        size, suffix = 1, ""
    found = [(x, number(x / size, digits) + suffix * bool(x)) for x in _multiples(low, high, step)]
    return found if grouped else [(x, text.replace(",", "")) for x, text in found]


def _powers(low: float, high: float, most: float) -> Ticks:
    if high - low < 0.8:
        return [(math.log10(x), text) for x, text in _numbers(10**low, 10**high, most) if x > 0]
    per_decade = most / (high - low)
    factors = (1, 2, 5) if per_decade >= 3 else (1, 3) if per_decade >= 2 else (1,)
    exponents = [round(e) for e in _multiples(low, high, math.ceil(1 / per_decade))]
    plain = low > -5 and high < 7
    return [
        (e + math.log10(f), number(f * 10.0**e) if plain else f"{f}e{e}".replace("-", "−"))
        for e in exponents
        for f in factors
    ]


def _dates(low: float, high: float, most: float) -> Ticks:
    """The first tick names what the others leave out, such as the year."""
    least = (high - low) / most
    if least <= 0:
        return []
    if least > 14 * _DAY:
        steps = [months for months in (1, 2, 3, 6) if months * _MONTH >= least]
        step = steps[0] if steps else 12 * _round_step(max(1.0, least / _MONTH / 12))
        origin = 1970 * 12
        months = np.array(_multiples(low / _MONTH + origin, high / _MONTH + origin, step)) - origin
        places = months.astype(int).astype("datetime64[M]").astype("datetime64[s]").astype(float)
    else:
        days = (_DAY, 2 * _DAY, 7 * _DAY, 14 * _DAY)
        fixed = next(s for s in (*_CLOCK_STEPS, *days) if s >= least)
        monday = 4 * _DAY
        places = monday + np.array(
            _multiples(low - monday, high - monday, fixed if least > 0.5 else _round_step(least))
        )
    found: Ticks = []
    previous = None
    for x in places[(places >= low) & (places <= high)].tolist():
        t = _EPOCH + timedelta(seconds=x)
        month = _MONTHS[t.month - 1]
        year = f" {t.year}" if not previous or previous.year != t.year else ""
        if least > 6 * _MONTH:
            text = str(t.year)
        elif least > 14 * _DAY:
            text = month + year
        elif least > _DAY / 2:
            text = f"{t.day} {month}{year}"
        else:
            detail = "milliseconds" if least <= 0.5 else "seconds" if least <= 30 else "minutes"
            text = t.time().isoformat(detail)
            if not previous or previous.date() != t.date():
                text = f"{t.day} {month}{year} {text}".removesuffix(" 00:00")
        found.append((x, text))
        previous = t
    return found
