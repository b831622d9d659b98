"""Settings' values as the command line writes and reads them."""

import json
import math
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import msgspec

from engine.errors import MultirateError
from engine.text import readable

_WORDS = {bool: "yes or no", int: "a whole number", float: "a number, such as 0.5", str: "text"}
_PLURALS = {int: "whole numbers", float: "numbers", str: "words"}


def option_text(value: Any) -> str:
    """A value as its option takes it."""
    if isinstance(value, tuple | list):
        plain = all(_is_plain(item) for item in value)
        return ",".join(map(str, value)) if plain else json.dumps(value, ensure_ascii=False)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else str(value)


def parse_value(hint: Any, text: str) -> Any:
    text = readable(text)
    if NoneType in get_args(hint) and text == "none":
        return None
    try:
        return msgspec.convert(_plain(hint, text), hint, strict=False)
    except ValueError, RecursionError, msgspec.ValidationError:
        raise MultirateError(f"“{text}” will not do: give {_wanted(hint)}.") from None


def is_list(hint: Any) -> bool:
    return any(get_origin(kind) is tuple for kind in (hint, *get_args(hint)))


def _is_plain(item: object) -> bool:
    """Whether it reads back the same from between commas."""
    text = str(item)
    return not isinstance(item, tuple | list) and "," not in text and text.strip("[ ") == text


def _plain(hint: Any, text: str) -> Any:
    if bool in (hint, *get_args(hint)):
        return {"yes": True, "no": False}.get(text, text)
    if not is_list(hint):
        return _number_or_text(hint, text)
    if text.startswith("["):
        return json.loads(text)
    return [_number_or_text(hint, item.strip()) for item in text.split(",") if item.strip()]


def _number_or_text(hint: Any, text: str) -> float | str:
    """Python reads numbers, such as .5, that JSON's rules refuse."""
    if float not in (hint, *get_args(hint)):
        return text
    if not math.isfinite(number := float(text.replace("−", "-"))):
        raise ValueError(text)
    return number


def _wanted(hint: Any) -> str:
    origin, inner = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return _wanted(inner[0])
    if origin is Literal:
        return "one of " + ", ".join(map(str, inner))
    if origin is not tuple:
        return _WORDS.get(hint, "another value")
    if get_origin(inner[0]) is tuple:
        example = [["a" if part is str else 1 for part in get_args(inner[0]) if part is not ...]]
        return f"a list of lists as JSON, such as {json.dumps(example)}"
    if inner[0] in _PLURALS:
        return f"{_PLURALS[inner[0]]} with commas between them"
    return f"{_wanted(inner[0])}, or several with commas between them"
