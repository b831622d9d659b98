"""Every settings type, by the name that it has in project files and on the command line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any

from engine.errors import MultirateError
from gui.analysis import network, panel
from gui.analysis.controls import Control
from gui.analysis.fields import field_types, get_field, nested_type
from gui.analysis.section import Section, pages, sections
from gui.analysis.study import FIT_SETTINGS, Study

_NETWORK = (network.NetworkSettings,)


@dataclass(frozen=True)
class ReportSettings:
    sections: tuple[str, ...] = ()  # empty for the usual ones
    title: str = ""  # blank for the series' name
    author: str = ""


@dataclass(frozen=True)
class Setting:
    """One field, with its type and the controls that edit it."""

    owner: type
    path: str
    hint: Any
    controls: tuple[Control, ...]

    @property
    def option(self) -> str:
        plain = self.owner in (*FIT_SETTINGS, ReportSettings)
        words = self.path if plain else f"{settings_name(self.owner)}.{self.path}"
        return "--" + re.sub(r"[._]", "-", words)

    @property
    def default(self) -> Any:
        return get_field(self.owner(), self.path)

    def value(self, study: Study) -> Any:
        return get_field(study.settings(self.owner), self.path)


def settings_name(kind: type) -> str:
    """StateSpaceSettings is state_space."""
    return re.sub(r"(?<=.)([A-Z])", r"_\1", kind.__name__.removesuffix("Settings")).lower()


def settings_types() -> dict[str, type]:
    used = (kind for section in sections().values() for kind in section.settings_types)
    return {settings_name(k): k for k in (*FIT_SETTINGS, *used, *_NETWORK, ReportSettings)}


def shared_types() -> tuple[type, ...]:
    """The settings that all sites of a network have in common. All others are a site's own."""
    asked = (group.settings for section in pages()["decision"] for group in section.groups)
    return (*dict.fromkeys(k for k in asked if k not in FIT_SETTINGS), *_NETWORK, ReportSettings)


def settings_of(kind: type, shown_in: list[Section] | None = None) -> Iterator[Setting]:
    groups = [
        *panel.GROUPS,
        *network.GROUPS,
        *(g for s in shown_in or sections().values() for g in s.groups),
    ]
    controls = [
        c for g in groups if g.settings is kind for c in g.controls if isinstance(c, Control)
    ]
    for path, hint in _leaves(kind):
        yield Setting(kind, path, hint, tuple(c for c in controls if c.field == path))


def all_settings() -> list[Setting]:
    return [setting for kind in settings_types().values() for setting in settings_of(kind)]


def check_settings(study: Study) -> None:
    """Refuse what the window's fields would have refused."""
    for setting in all_settings():
        if (value := setting.value(study)) != setting.default:
            try:
                for control in setting.controls[:1]:
                    control.check(value, study)
            except MultirateError as error:
                raise MultirateError(f"{setting.option}: {error}") from None
    for section in sections().values():
        for group in section.groups:
            if group.check:
                group.check(study.settings(group.settings))


def _leaves(kind: type) -> Iterator[tuple[str, Any]]:
    for field in fields(kind):
        if inner := nested_type(kind, field.name):
            yield from ((f"{field.name}.{path}", hint) for path, hint in _leaves(inner))
        else:
            yield field.name, field_types(kind)[field.name]
