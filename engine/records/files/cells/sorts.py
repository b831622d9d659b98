"""What sort of thing a cell holds, judged by its shape."""

import re
from enum import IntEnum
from functools import lru_cache

from engine.records.files.cells.dates import ELAPSED, forms_of, is_clock
from engine.records.files.cells.numbers import is_missing, is_number
from engine.records.files.cells.shapes import shape_of
from engine.records.words import month_named

DATE_LIKE = r"\d[-/.]\d\d?[-/.]\d"
_PERIOD = re.compile(
    r"(?:M|Q|Qtr ?|Quarter |H|S|W)99?|9(?:st|nd|rd|th|\.)? ?(?:Q|Qtr|Quarter|Quartal)",
    re.IGNORECASE,
)


class Sort(IntEnum):
    BLANK = 0  # empty, or a mark for no value
    TEXT = 1
    NUMBER = 2
    DATE = 3
    CLOCK = 4  # a time of day
    PERIOD = 5  # a part of a year with no year: "March", "Q2"


@lru_cache(maxsize=16384)
def sort_of_shape(shape: str) -> Sort:
    if is_missing(shape):
        return Sort.BLANK
    if "9" not in shape:
        return Sort.PERIOD if len(shape) < 13 and month_named(shape) else Sort.TEXT
    if _PERIOD.fullmatch(shape):
        return Sort.PERIOD
    forms = forms_of(shape)
    if forms and (
        not is_number(shape)
        or forms[0].month is not None
        or (len(forms[0].spans) > 1 and not shape.isdigit())
    ):
        return Sort.DATE
    if is_clock(shape) or re.fullmatch(ELAPSED, shape):
        return Sort.CLOCK
    return Sort.NUMBER if is_number(shape) else Sort.TEXT


@lru_cache(maxsize=2048)  # the same sampled cells are looked at by each step of reading
def sort_of(text: str) -> Sort:
    return sort_of_shape(shape_of(text)) if len(text) < 200 else Sort.TEXT


def is_prose(sorts: list[Sort]) -> bool:
    """Whether a line that was split at its spaces is a sentence, though it may hold figures."""
    words, figures = sorts.count(Sort.TEXT), sum(sort > Sort.TEXT for sort in sorts)
    return sorts[0] <= Sort.TEXT and (
        words > figures or (words == figures > 1 and Sort.DATE not in sorts)
    )


def usual_sort(texts: list[str]) -> Sort:
    """The sort of most cells that are not blank. Years among dates count as dates."""
    sorts = [sort for sort in map(sort_of, texts) if sort]
    years = sum(len(text) == 4 and text.isdigit() for text in texts)
    if Sort.DATE in sorts and sorts.count(Sort.DATE) + years > 0.8 * len(sorts):
        dotted = [re.fullmatch(r"[012]?\d\.([0-5]\d)\.[0-5]\d", text) for text in texts if text]
        # 18.00.00 has no month.
        timely = all(dotted) and any(not 1 <= int(d[1]) <= 31 for d in dotted if d)
        return Sort.CLOCK if timely else Sort.DATE
    return max(sorted(set(sorts), reverse=True), key=sorts.count, default=Sort.BLANK)
