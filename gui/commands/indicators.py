"""The other series that the options name: columns of the data, or files of their own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os.path import isfile
from pathlib import Path
from typing import Any

from engine.errors import MultirateError
from engine.records.combining import combine
from engine.records.errors import AmbiguousFileError
from engine.records.matching import entries
from engine.records.options import ReadOptions
from engine.records.reading import SUFFIXES, survey_file
from engine.records.record import Record
from engine.text import readable
from engine.work import Work
from gui.analysis.causes import CauseSettings, named
from gui.analysis.fields import field_types
from gui.analysis.loading import origin_of
from gui.analysis.options import parse_value
from gui.analysis.others import name_given, names_in_use
from gui.analysis.project import Project
from gui.analysis.study import Origin, Study
from gui.commands.arguments import Given
from gui.commands.columns import Columns


@dataclass(frozen=True, eq=False)
class Indicator:
    record: Record
    origins: tuple[Origin, ...]
    texts: tuple[str, ...]  # how the options named its files
    named: bool  # the options gave it its name


def indicator_files(given: Given) -> dict[str, tuple[Path, str]]:
    """Those of the names given that are files, each with the column after its colon, if any."""
    files = {}
    for text in _named(given):
        cuts = [len(text), *(place for place, sign in enumerate(text) if sign == ":")]
        cut = next((cut for cut in cuts if isfile(text[:cut])), None)  # noqa: PTH113 (never raises)
        if cut is not None or Path(text).suffix.lower() in SUFFIXES:
            files[text] = Path(text[:cut]), readable(text[cut or len(text) :][1:])
    return files


def indicator_columns(given: Given, lender: Project | None = None) -> list[str]:
    """Those that the options name, and those that a lender uses at all of its sites."""
    files = indicator_files(given)
    lent = [set(_listed(given, s.settings(CauseSettings))) for s in lender.sites] if lender else []
    texts = [*_named(given), *(set.intersection(*lent) if lent else ())]
    return [readable(text) for text in texts if text not in files]


def read_indicators(given: Given) -> Work[list[Indicator]]:
    """Files that carry on one series from one another give one indicator."""
    files = indicator_files(given)
    stated: list[dict[str, Any]] = [{"series": column} for _, column in files.values()]
    for number, change in given.get("indicator_option", []):
        if number not in map(str, range(1, len(files) + 1)):
            raise MultirateError(f"--indicator-option: there is no indicator file {number}.")
        stated[int(number) - 1] |= _change(change)
    indicators: list[Indicator] = []
    for number, (text, choices) in enumerate(zip(files, stated, strict=True), 1):
        name = choices.pop("name", "")
        record, origin = yield from _read(files[text][0], choices, given, number)
        new = Indicator(replace(record, name=name or record.name), (origin,), (text,), bool(name))
        if old := next((old for old in indicators if _continues(old, new)), None):
            both = combine([old.record, new.record], insist=True)
            joined = Indicator(both, (*old.origins, origin), (*old.texts, text), old.named)
            indicators[indicators.index(old)] = joined
        else:
            indicators.append(new)
    return indicators


def with_others(
    study: Study, given: Given, indicators: Sequence[Indicator], columns: Columns
) -> Work[Study]:
    """With each series that the options or settings name, be it a file or a column.

    An indicator file brings newer values of a project's series of the same name.
    """
    names = {indicator.record.name for indicator in indicators}
    replaced = names & {name_given(origin) for origin in study.origins if origin.beside}
    study = replace(
        study,
        others=tuple(other for other in study.others if other.name not in replaced),
        origins=tuple(o for o in study.origins if not (o.beside and name_given(o) in replaced)),
    )
    files = indicator_files(given)
    added: dict[str, str] = {}
    for indicator in indicators:
        study = study.with_others([indicator.record])
        name = study.others[-1].name
        origins = (replace(o, alias="" if name == o.series else name) for o in indicator.origins)
        study = replace(study, origins=(*study.origins, *origins))
        added |= dict.fromkeys(indicator.texts, name)
    settings = study.settings(CauseSettings)
    # The whole list, where one is given, says which of the files are indicators.
    more = [t for t in given.get("indicator", []) if t not in files or "--indicators" not in given]
    wanted = [added.get(text, readable(text)) for text in (*_listed(given, settings), *more)]
    study = study.with_settings(replace(settings, indicators=tuple(wanted)))
    full = {}
    for name in names_in_use(study):
        study, full[name] = yield from _with_column(study, name, columns)
    exact = dict.fromkeys(_found(study, full[name]) for name in wanted)
    return study.with_settings(replace(settings, indicators=tuple(exact)))


def _named(given: Given) -> list[str]:
    return list(dict.fromkeys([*given.get("indicator", []), *given.get("--indicators", [])]))


def _listed(given: Given, settings: CauseSettings) -> tuple[str, ...]:
    return tuple(given.get("--indicators", settings.indicators))


def _change(text: str) -> dict[str, Any]:
    key, _, value = text.partition("=")
    hints = field_types(ReadOptions) | {"name": str}
    if (field := key.replace("-", "_")) not in hints:
        raise MultirateError(f"--indicator-option: “{key}” is no option for reading files.")
    try:
        return {field: parse_value(hints[field], value)}
    except MultirateError as error:
        raise MultirateError(f"--indicator-option {key}: {error}") from None


def _continues(old: Indicator, new: Indicator) -> bool:
    """Two loggers side by side often have one name too, but then share most of their time."""
    if old.record.name != new.record.name or old.record.untimed:
        return False
    one, two = (entries(each.record).real for each in (old, new))
    shared = min(one[-1], two[-1]) - max(one[0], two[0])
    return (old.named and new.named) or bool(shared < 0.2 * min(one[-1] - one[0], two[-1] - two[0]))


def _read(
    path: Path, choices: dict[str, Any], given: Given, number: int
) -> Work[tuple[Record, Origin]]:
    """The data's options describe another file. They give the zone, and answer its questions."""
    choices = {"zone": given.get("zone", "")} | choices
    while True:
        try:
            contents = yield from survey_file(path, ReadOptions(**choices))
            record = (yield from contents.reading(index := contents.chosen())).record
        except AmbiguousFileError as error:
            if error.option in choices or error.option not in given:
                option = f"--indicator-option {number} {error.option.replace('_', '-')}"
                ways = " or ".join(f"{option}={choice}" for choice in error.choices)
                raise MultirateError(f"{error.question} Settle it with {ways}.") from None
            choices[error.option] = given[error.option]
        else:
            return record, origin_of(path, contents, index, beside=True)


def _with_column(study: Study, text: str, columns: Columns) -> Work[tuple[Study, str]]:
    """With the column's full name. Loading offers only the likeliest ones of the first file."""
    beside = (name_given(origin) for origin in study.origins if origin.beside)
    if text in beside or not (column := (yield from columns.read(study, text))):
        return study, text
    others = (other for other in study.others if other.name != column.name)
    return replace(study, others=(*others, column)), column.name


def _found(study: Study, name: str) -> str:
    if name.strip().casefold() == study.whole.name.casefold() and all(
        other.name != name for other in study.others
    ):
        raise MultirateError(
            f"--indicator: “{name}” is the series that is analysed. Choose that with --series."
        )
    try:
        return named(study.others, name).name
    except MultirateError as error:
        raise MultirateError(f"--indicator: {error}") from None
