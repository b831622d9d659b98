"""From a wide file, a long table keyed by site or a folder to the sites of a network."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from engine.decisions.question import Question
from engine.errors import MultirateError
from engine.records.combining import combine
from engine.records.errors import AmbiguousFileError
from engine.records.options import ReadOptions
from engine.records.reading import SUFFIXES, Contents, survey_file
from engine.text import readable
from engine.work import Progress, Work, portion
from gui.analysis.failures import sentence
from gui.analysis.loading import origin_of
from gui.analysis.project import Project, Unread
from gui.analysis.study import Study

MOST_SITES = 5000
_MOST_OTHERS = 100  # sites that each is offered as indicators: those next to it in the list


@dataclass(frozen=True, eq=False)
class Place:
    """Where a site's values, or one part of them, lie."""

    path: Path | None
    contents: Contents
    index: int


@dataclass(frozen=True, eq=False)
class Listing:
    """The sites that some files hold. None is read yet."""

    name: str
    places: dict[str, list[Place]]
    unread: tuple[Unread, ...] = ()
    measures: tuple[str, ...] = ()  # in files that are one site each; the first is taken
    question: AmbiguousFileError | None = None  # that some of the unread files leave open


def data_files(place: Path) -> list[Path]:
    """The file itself, or those in the folder that may hold data."""
    if not place.is_dir():
        return [place]
    return sorted(
        path
        for path in place.iterdir()
        if path.suffix.lower() in SUFFIXES and path.is_file() and path.name[0] not in ".~"
    )


def load_sites(places: Sequence[Path], options: ReadOptions) -> Work[Project]:
    """`options.series` keeps only the series with those words in their names."""
    listing = yield from portion(list_sites(places, options), 0, 0.5)
    return (yield from portion(read_sites(listing), 0.5, 1))


def list_sites(places: Sequence[Path], options: ReadOptions) -> Work[Listing]:
    paths = list(dict.fromkeys(path for place in places for path in data_files(place)))
    if not paths:
        raise MultirateError("The folder holds no CSV, text or Excel files.")
    files: list[tuple[Path | None, Contents]] = []
    unread, question = [], None
    for done, path in enumerate(paths):
        try:
            work = survey_file(path, options)
            contents = yield from portion(work, done / len(paths), (done + 1) / len(paths))
            files.append((path, contents))
        except (MultirateError, OSError) as error:
            if len(paths) == 1:
                raise
            unread.append(Unread(readable(path.stem), sentence(error)))
            question = error if isinstance(error, AmbiguousFileError) else question
    listing = sites_in(files)
    return replace(listing, unread=(*unread, *listing.unread), question=question)


def sites_in(files: Sequence[tuple[Path | None, Contents]]) -> Listing:
    """A file is one site if it holds one series, or the same ones as another over the same time.

    Otherwise each of its series is a site, and series of one name are parts of one site.
    """
    found = [(path, c, _wanted(c)) for path, c in files]
    unread = [
        Unread(Path(c.file_name).stem, f"{c.file_name} has no series called “{c.options.series}”.")
        for _, c, wanted in found
        if not wanted
    ]
    found = [each for each in found if each[2]]
    spans: dict[str, list[tuple[float, float]]] = {}
    for _, contents, wanted in found:
        spans.setdefault(contents.series[wanted[0]].name, []).append(_span(contents, wanted[0]))
    usual = Counter(c.series[i].name for _, c, wanted in found for i in wanted).most_common(1)
    stems = Counter(Path(contents.file_name).stem for _, contents, _ in found)
    places: dict[str, list[Place]] = {}
    measures: dict[str, None] = {}
    for path, contents, wanted in found:
        names = {contents.series[index].name: index for index in wanted}
        alike = _overlap(spans[next(iter(names))]) and not _keyed(contents, wanted[0])
        if len(found) > 1 and (len(wanted) == 1 or alike):
            stem = Path(contents.file_name).stem
            names = {
                contents.file_name if stems[stem] > 1 else stem: names.get(usual[0][0], wanted[0])
            }
            if alike:
                offered = [
                    *(contents.series[index].name for index in names.values()),
                    *contents.names,
                ]
                measures = measures or dict.fromkeys(offered)
        for site, index in sorted(names.items(), key=lambda item: item[1]):
            places.setdefault(site, []).append(Place(path, contents, index))
    return Listing(_name(files), _shortened(places), tuple(unread), tuple(measures))


def read_sites(listing: Listing) -> Work[Project]:
    """A site that cannot be read is listed with the reason, and stops no other."""
    if len(listing.places) > MOST_SITES:
        count = len(listing.places)
        raise MultirateError(f"A network has at most {MOST_SITES:,} sites; this has {count:,}.")
    sites, unread = [], list(listing.unread)
    for done, (name, places) in enumerate(listing.places.items()):
        share = done / len(listing.places)
        yield Progress(share, f"Reading {name}")
        try:
            sites.append((yield from portion(_site(name, places), share, share)))
        except MultirateError as error:
            unread.append(Unread(name, str(error)))
    if len(sites) < 2:
        found = "only one series was" if sites else "no series was"
        why = f" {unread[0].problem}" if unread else ""
        raise MultirateError(f"A network has at least two sites, and {found} read.{why}")
    records = [site.whole for site in sites]
    for index, site in enumerate(sites):
        first = max(0, min(index - _MOST_OTHERS // 2, len(sites) - 1 - _MOST_OTHERS))
        near = records[first : first + _MOST_OTHERS + 1]
        sites[index] = replace(site, others=tuple(r for r in near if r is not site.loaded))
    project = Project(tuple(sites), name=listing.name, unread=tuple(unread))
    return project.with_settings(Question("reconstruct"))  # a plan needs one goal


def _name(files: Sequence[tuple[Path | None, Contents]]) -> str:
    """That of the one file, or of the folder."""
    if not (files and (path := files[0][0])):
        return "Network"
    return readable(path.stem if len(files) == 1 else path.resolve().parent.name)


def _site(name: str, places: list[Place]) -> Work[Study]:
    records, origins = [], []
    for place in places:
        contents, index = place.contents, place.index
        records.append((yield from contents.reading(index)).record)
        if place.path:
            origin = origin_of(place.path, contents, index)
            origins.append(replace(origin, choices={**origin.choices, "series": origin.series}))
    return Study(replace(combine(records), name=name), origins=tuple(origins))


def _wanted(contents: Contents) -> list[int]:
    """The series with the options' words, or all with the one of that number first.

    Of a table keyed by site, only the first one's column of values is taken.
    """
    text, series = contents.options.series.strip().casefold(), contents.series
    if text.isdecimal() and 1 <= int(text) <= len(series):
        found = sorted(range(len(series)), key=lambda index: index != int(text) - 1)
    else:
        found = [index for index, each in enumerate(series) if text in each.name.casefold()]
    if found and _keyed(contents, found[0]):
        return sorted(index for index in found if series[index].column == series[found[0]].column)
    return found


def _keyed(contents: Contents, index: int) -> bool:
    ours = contents.series[index]
    return sum(s.table is ours.table and s.column == ours.column for s in contents.series) > 1


def _span(contents: Contents, index: int) -> tuple[float, float]:
    starts = contents.series[index].timing.starts[contents.series[index].rows]
    return float(np.nanmin(starts)), float(np.nanmax(starts))


def _overlap(spans: list[tuple[float, float]]) -> bool:
    """Whether they lie side by side in time, and do not follow one another."""
    starts, ends = np.array(spans).T
    return bool((ends - starts).sum() > 1.3 * (ends.max() - starts.min()))


def _shortened(places: dict[str, list[Place]]) -> dict[str, list[Place]]:
    """ "Level: Well 1" is "Well 1" where all sites are levels."""
    parts = [name.partition(": ") for name in places]
    if len({measure for measure, _, _ in parts}) == 1 and all(site for _, _, site in parts):
        return dict(zip((site for _, _, site in parts), places.values(), strict=True))
    return places
