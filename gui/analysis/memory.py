"""Keeps the latest results of slow work, so that a change of a cheap setting skips it."""

from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any

from engine.work import Work

_KEPT_PER_FUNCTION = 3
_latest: defaultdict[object, deque[tuple[Any, Any]]] = defaultdict(
    lambda: deque(maxlen=_KEPT_PER_FUNCTION)
)


def remembered[**Arguments, Result](
    work: Callable[Arguments, Work[Result]], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Work[Result]:
    """`work(*args)`, or its result from a recent call with the same arguments.

    Plain values and dataclasses of them are compared by value, and all else by identity.
    """
    key = (args, tuple(kwargs.items()))
    for earlier, known in tuple(_latest[work]):
        if same(earlier, key):
            result: Result = known
            return result
    result = yield from work(*args, **kwargs)
    _latest[work].append((key, result))
    return result


def forget() -> None:
    _latest.clear()


def same(a: object, b: object) -> bool:
    if a is b:
        return True
    if isinstance(a, str | int | float) and isinstance(b, str | int | float):
        return a == b
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(same, a, b, strict=True))
    if is_dataclass(a) and type(a) is type(b):
        return all(same(getattr(a, name), getattr(b, name)) for name in a.__dataclass_fields__)
    return False
