"""Numbers that stand for no value, such as -9999."""

import numpy as np

from engine.arrays import Floats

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
