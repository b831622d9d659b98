"""Which of a study's other series its settings use, and which files they came from."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from engine.errors import MultirateError
from gui.analysis.catalogue import settings_types
from gui.analysis.causes import CauseSettings, named
from gui.analysis.study import Origin, Study

if TYPE_CHECKING:
    from engine.records.record import Record

_REGRESSORS = ("first_column", "second_column", "third_column")


def names_in_use(study: Study) -> list[str]:
    """Of the indicators and the regressors, as the settings give them."""
    regression: object = study.settings(settings_types()["mean"])
    regressors = filter(None, (getattr(regression, field) for field in _REGRESSORS))
    return [*study.settings(CauseSettings).indicators, *regressors]


def others_in_use(study: Study) -> tuple[Record, ...]:
    used = []
    for name in names_in_use(study):
        with suppress(MultirateError):  # the page that needs it says so
            used.append(named(study.others, name))
    return tuple(other for other in study.others if other in used)


def name_given(origin: Origin) -> str:
    """The name of the other series that came from a file beside the record."""
    return origin.alias or origin.series


def origins_of_others(study: Study) -> list[Origin]:
    """For a study that is taken beside another: where each of its other columns came from."""
    plain = {"kind": "auto", "base_step": ""}
    return [
        Origin(o.path, o.sha256, {**o.choices, **plain, "series": other.name}, other.name, True)
        for other in study.others
        for o in study.origins[:1]
    ]


def only_in_use(study: Study) -> Study:
    """Without the series that are merely on offer, and without mention of their files."""
    others = others_in_use(study)
    names = {other.name for other in others}
    origins = tuple(o for o in study.origins if not o.beside or name_given(o) in names)
    return replace(study, others=others, origins=origins)
