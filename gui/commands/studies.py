"""From the options to a project: one series, or a network."""

from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from engine.errors import MultirateError
from engine.records.errors import DifferentSeriesError
from engine.records.options import ReadOptions
from engine.records.reading import Contents
from engine.records.record import KIND_NAMES, Record
from engine.work import Work, portion
from gui.analysis.catalogue import all_settings, check_settings, shared_types
from gui.analysis.causes import named
from gui.analysis.failures import sentence
from gui.analysis.fields import with_field
from gui.analysis.loading import pinned, study_of
from gui.analysis.options import parse_value
from gui.analysis.project import Project, Unread
from gui.analysis.sites import Listing, Place, data_files, list_sites, read_sites
from gui.analysis.study import Study
from gui.commands.arguments import Given
from gui.commands.columns import Columns, is_named, unnamed_beside
from gui.commands.indicators import (
    Indicator,
    indicator_columns,
    indicator_files,
    read_indicators,
    with_others,
)
from gui.commands.lending import (
    layout_options,
    lent,
    measure_of,
    survey_like,
    with_notes_on_loan,
    with_series_of,
)
from gui.examples import EXAMPLES
from gui.storage import SUFFIX
from gui.storage.projects import open_project


def stated_options(given: Given) -> dict[str, Any]:
    """Those for reading files."""
    return {field.name: given[field.name] for field in fields(ReadOptions) if field.name in given}


def input_paths(given: Given) -> list[Path]:
    """All that the command reads, and so must not write."""
    files = [path for place in given.get("files", []) for path in data_files(place)]
    return [*files, *(path for path, _ in indicator_files(given).values())]


def split_project(given: Given) -> tuple[Project, list[Path]]:
    """The project among the files, or an empty one, and the data that are no indicators."""
    paths: list[Path] = list(dict.fromkeys(given.get("files", [])))
    projects = [path for path in paths if path.suffix.lower() == SUFFIX]
    if len(projects) > 1:
        raise MultirateError("Give one project at a time.")
    data = [path for path in paths if path not in projects]
    beside = {path.resolve() for path, column in indicator_files(given).values() if not column}
    project = open_project(projects[0]) if projects else Project()
    return project, [path for path in data if path.resolve() not in beside] or data


def data_in(places: Sequence[Path], given: Given) -> list[Path]:
    """Each file once. An indicator's file that lies in a folder of data is none of them."""
    beside = {path.resolve() for path, _ in indicator_files(given).values()}
    files = {
        path.resolve(): path
        for place in places
        for path in data_files(place)
        if path == place or path.resolve() not in beside
    }
    if not files:
        raise MultirateError("There are no CSV, text or Excel files to read.")
    return list(files.values())


def load_project(given: Given) -> Work[Project]:
    """A project among data files lends them its choices."""
    project, paths = split_project(given)
    if not paths and stated_options(given).keys() - {"base_step"}:
        raise MultirateError("Options for reading files need a data file to read.")
    if paths and "example" in given:
        raise MultirateError("Give either files or --example.")
    indicators = yield from portion(read_indicators(given), 0, 0.1)
    network = "network" in given or project.is_network or any(path.is_dir() for path in paths)
    columns = Columns({})
    if paths and network:
        project, columns = yield from portion(_new_sites(project, paths, given), 0.1, 1)
    elif paths:
        study = yield from portion(_new_study(project.study, paths, given, indicators), 0.1, 1)
        project = Project.of(study)
    elif "example" in given:
        example = yield from EXAMPLES[given["example"]].load()
        project = Project.of(example.with_settings(*project.study.chosen.values()))
    if "site" in given:
        project = Project.of(_site(project, given["site"]))
    elif "network" in given and not project.is_network:
        raise MultirateError("--network needs at least two sites, and this is one series.")
    if project.is_network:
        return (yield from _with_options_at_each(project, given, indicators, columns))
    if paths and not network:
        return project
    return Project.of((yield from prepared(project.study, given, indicators, columns)))


def prepared(
    study: Study, given: Given, indicators: Sequence[Indicator], columns: Columns
) -> Work[Study]:
    """With all that the options say, and the other series that they name."""
    study = with_settings(study.with_record(_edited(study.whole, given)), given)
    study = yield from with_others(study, given, indicators, columns)
    check_settings(study)
    return study


def with_settings(study: Study, given: Given) -> Study:
    for setting in all_settings():
        if setting.option in given:
            settings: object = study.settings(setting.owner)
            study = study.with_settings(with_field(settings, setting.path, given[setting.option]))
    return study


def _new_study(
    lender: Study, paths: list[Path], given: Given, indicators: Sequence[Indicator]
) -> Work[Study]:
    stated, files = stated_options(given), []
    for index, path in enumerate(paths):
        start, end = (0.7 * i / len(paths) for i in (index, index + 1))
        contents = yield from portion(survey_like(lender, path, stated), start, end)
        files.append((path, _with_target(given, (yield from with_series_of(lender, contents)))))
    try:
        study = yield from portion(study_of(files, insist="join" in given), 0.7, 1)
    except DifferentSeriesError as error:
        raise MultirateError(
            f"{error} Give the one to analyse as FILE and each of the others with --indicator. "
            "Or add --batch FOLDER to analyse each alone, --network if they are sites, "
            "or --join if they are one series after all."
        ) from None
    columns = Columns(dict(files))
    study = yield from prepared(lent(lender, study, stated), given, indicators, columns)
    return with_notes_on_loan(lender, study)


def _with_target(given: Given, contents: Contents) -> Contents:
    """Where the likeliest series is named as an indicator, the next likeliest is analysed."""
    texts = indicator_columns(given)
    if contents.options.series or not is_named(contents, contents.chosen(), texts):
        return contents
    index = unnamed_beside(contents, contents.chosen(), texts)
    return contents if index is None else pinned(contents, index)


def _new_sites(lender: Project, paths: list[Path], given: Given) -> Work[tuple[Project, Columns]]:
    stated = stated_options(given)
    options = layout_options(lender.study, paths[0], {"series": measure_of(lender)} | stated)
    listing = yield from portion(list_sites(data_in(paths, given), options), 0, 0.5)
    listing = _without_indicators(listing, indicator_columns(given, lender))
    project = yield from portion(read_sites(listing), 0.5, 1)
    files = {p.path: p.contents for places in listing.places.values() for p in places if p.path}
    return _lent_to_sites(lender, project, stated), Columns(files)


def _without_indicators(listing: Listing, texts: Sequence[str]) -> Listing:
    """A site takes its next likeliest column instead. A wide file's has none, and is no site."""
    taken = {(place.path, place.index) for places in listing.places.values() for place in places}
    sites: dict[str, list[Place]] = {}
    for name, places in listing.places.items():
        for place in places:
            if is_named(place.contents, place.index, texts):
                index = unnamed_beside(place.contents, place.index, texts)
                if index is None or (place.path, index) in taken:
                    continue
                place = replace(place, index=index)
            sites.setdefault(name, []).append(place)
    return replace(listing, places=sites)


def _lent_to_sites(lender: Project, project: Project, stated: dict[str, Any]) -> Project:
    """A site that the lender lacks gets the question that its sites share."""
    if not lender.is_network:
        return replace(project, sites=tuple(lent(lender.study, s, stated) for s in project.sites))
    known = dict(zip(lender.names, lender.sites, strict=True))
    newcomer = Study().with_settings(*map(lender.settings, shared_types()))
    sites = []
    for site in project.sites:
        before = known.get(site.whole.name, newcomer)
        sites.append(with_notes_on_loan(before, lent(before, site, stated)))
    return replace(project, sites=tuple(sites))


def _with_options_at_each(
    project: Project, given: Given, indicators: Sequence[Indicator], columns: Columns
) -> Work[Project]:
    """A site that the options do not suit stops no other. One named as an indicator is no site."""
    sites, unread, first = [], list(project.unread), None
    names = {name.casefold() for name in indicator_columns(given)}
    helpers = [site.whole for site in project.sites if site.whole.name.casefold() in names]
    for site in project.sites:
        if site.whole in helpers:
            continue
        offered = {other.name for other in site.others}
        site = site.with_others(helper for helper in helpers if helper.name not in offered)
        try:
            sites.append((yield from prepared(site, given, indicators, columns)))
        except MultirateError as error:
            unread.append(Unread(site.whole.name, sentence(error)))
            first = first or error
    if len(sites) < 2:
        raise first or MultirateError("A network has at least two sites besides its indicators.")
    current = project.current if len(sites) == len(project.sites) else 0
    return replace(project, sites=tuple(sites), unread=tuple(unread), current=current)


def _site(project: Project, name: str) -> Study:
    try:
        record = named([site.whole for site in project.sites], name)
    except MultirateError as error:
        raise MultirateError(f"--site: {error}") from None
    return next(site for site in project.sites if site.whole is record)


def _edited(record: Record, given: Given) -> Record:
    if (step := given.get("base_step")) and record.grid.with_step(step) != record.grid:
        record = record.regrid(step)
    for number, change in given.get("source", []):
        if number not in map(str, range(1, len(record.sources) + 1)):
            names = ", ".join(f"{i} ({s.name})" for i, s in enumerate(record.sources, 1))
            raise MultirateError(f"--source: there is no source {number}, only {names}.")
        index = int(number) - 1
        record = record.with_source(index, replace(record.sources[index], **_source_change(change)))
    if "seasons" in given:
        record = record.with_seasons(given["seasons"])
    return record


def _source_change(text: str) -> dict[str, Any]:
    key, _, value = text.partition("=")
    kinds = {name: kind for kind, name in KIND_NAMES.items() if kind != "filter"}
    try:
        match key:
            case "kind" if value in kinds:
                return {"kind": kinds[value], "filter": (), "ahead": 0}
            case "filter":
                return {"kind": "filter", "filter": parse_value(tuple[float, ...], value)}
            case "ahead":
                return {"ahead": parse_value(int, value)}
            case "noise":
                return {"noise": parse_value(float, value)}
            case "use":
                return {"enabled": parse_value(bool, value)}
    except MultirateError as error:
        unit = " It is a standard deviation, in the data's unit." * (key == "noise")
        raise MultirateError(f"--source {key}: {error}{unit}") from None
    raise MultirateError(f"--source: “{text}” is not a change that --help lists.")
