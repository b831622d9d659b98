"""Reading and replacing a field of frozen settings by its path, such as "baseline.ar"."""

from dataclasses import is_dataclass, replace
from functools import cache
from typing import Any, get_args, get_type_hints


@cache
def field_types(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


def nested_type(kind: type, name: str) -> type | None:
    """The dataclass that a field holds, if it holds one."""
    hint = field_types(kind)[name]
    options = [hint] if type(None) not in get_args(hint) else get_args(hint)
    return next((t for t in options if isinstance(t, type) and is_dataclass(t)), None)


def _nested(settings: Any, name: str) -> Any:
    kind = nested_type(type(settings), name)
    assert kind
    return getattr(settings, name) or kind()


def get_field(settings: Any, path: str) -> Any:
    name, _, rest = path.partition(".")
    return get_field(_nested(settings, name), rest) if rest else getattr(settings, name)


def with_field(settings: Any, path: str, value: Any) -> Any:
    if get_field(settings, path) == value:
        return settings
    name, _, rest = path.partition(".")
    return replace(
        settings, **{name: with_field(_nested(settings, name), rest, value) if rest else value}
    )
