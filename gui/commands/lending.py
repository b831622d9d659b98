"""A project given with data files lends them its choices: `multirate well.multirate new.csv`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from engine.errors import MultirateError
from engine.records.errors import AmbiguousFileError, ReadError, UnusableFileError
from engine.records.matching import carry_over, counterpart, entries, overlap
from engine.records.options import ReadOptions
from engine.records.reading import Contents, survey_file
from engine.records.words import name_key
from engine.work import Work
from gui.analysis.loading import pinned
from gui.analysis.others import name_given, others_in_use
from gui.analysis.project import Project
from gui.analysis.rereading import NoSuchSeriesError, locate
from gui.analysis.study import Origin, Selection, Study
from gui.formats import counted

_OF_THE_SERIES = ("series", "kind", "base_step")  # and not of the file's layout


def layout_options(lender: Study, path: Path, stated: Mapping[str, Any]) -> ReadOptions:
    """How the lender's file of that name, or else its latest, was read; `stated` comes first."""
    parts = [origin for origin in lender.origins if not origin.beside] or [Origin("", "")]
    like = next((origin for origin in parts if Path(origin.path).name == path.name), parts[-1])
    saved = {name: value for name, value in like.choices.items() if name not in _OF_THE_SERIES}
    return ReadOptions(**{**saved, **stated})


def survey_like(lender: Study, path: Path, stated: Mapping[str, Any]) -> Work[Contents]:
    """A file that the lender's choices do not suit, such as one without its sheet, gets none."""
    options, plain = layout_options(lender, path, stated), ReadOptions(**stated)
    try:
        return (yield from survey_file(path, options))
    except ReadError as error:
        if options == plain or isinstance(error, AmbiguousFileError | UnusableFileError):
            raise
    return (yield from survey_file(path, plain))


def with_series_of(lender: Study, contents: Contents) -> Work[Contents]:
    """With the lender's series chosen, unless the options choose one."""
    if not lender.loaded or contents.options.series:
        return contents
    names = [o.series for o in lender.origins if not o.beside and o.series] or [lender.whole.name]
    name = next((name for name in names if name in contents.names), names[0])
    try:
        index = yield from locate(contents, name, lender.whole)
    except NoSuchSeriesError as error:
        raise MultirateError(f"{error} Choose one with --series.") from None
    return pinned(contents, index) if len(contents.series) > 1 else contents


def measure_of(lender: Project) -> str:
    """The column that all of a network's sites came from, if that is one: “Level: Well 1”."""
    parts = (origin for site in lender.sites for origin in site.origins if not origin.beside)
    measures = {origin.series.partition(": ")[0] for origin in parts}
    return measures.pop() if lender.is_network and len(measures) == 1 else ""


def is_same_series(lender: Study, study: Study) -> bool:
    old, new = lender.whole, study.whole
    names = old.name, *(origin.series for origin in lender.origins if not origin.beside)
    named = name_key(new.name) in map(name_key, names)
    return named or (old.nameless and new.nameless) or _shares_values(lender, study)


def lent(lender: Study, study: Study, stated: Mapping[str, Any]) -> Study:
    """The study with the lender's settings and indicators.

    A kind, a noise, a base step and seasons describe one series, and go to no other.
    """
    if not lender.loaded:
        return replace(study, chosen={**study.chosen, **lender.chosen})
    old, new = lender.whole, study.whole
    if is_same_series(lender, study):
        new = carry_over(old, new, kinds="kind" not in stated)
        notes = [
            f"The project's noise or tick for “{source.name}” fits no source of these data."
            for source in old.sources
            if (source.noise or not source.enabled) and not counterpart(source, old.grid, new)
        ]
        chosen = lender.with_record(new).chosen
    else:
        notes = [f"The project is of “{old.name}”, so only its pages' settings were taken."]
        chosen = lender.with_settings(replace(lender.settings(Selection), excluded=())).chosen
    beside = tuple(origin for origin in lender.origins if origin.beside)
    fresh = {other.name for other in study.others} - set(map(name_given, beside))
    kept = [other for other in others_in_use(lender) if other.name not in fresh]
    names = {other.name for other in kept}
    return Study(
        replace(new, notes=(*new.notes, *notes)),
        chosen,
        (*study.origins, *(origin for origin in beside if name_given(origin) in names)),
        others=(*(other for other in study.others if other.name not in names), *kept),
    )


def with_notes_on_loan(lender: Study, study: Study) -> Study:
    """Says what of the new data the lender's settings keep from counting, once options are in."""
    notes, selection, saved = [], study.settings(Selection), lender.settings(Selection)
    if (saved.start and selection.start == saved.start) or (
        saved.end and selection.end == saved.end
    ):
        ranged = study.with_settings(Selection(selection.start, selection.end)).record
        accounted = np.r_[entries(ranged).real, entries(lender.whole).real]
        if hidden := len(np.setdiff1d(entries(study.whole).real, accounted)):
            ends = {"from": selection.start, "up to": selection.end}
            span = " ".join(f"{word} {end}" for word, end in ends.items() if end)
            notes.append(
                f"The project's range, {span}, leaves out {counted(hidden, 'new value')}. "
                'To use them all, add --start "" --end "".'
            )
    notes += [
        f"“{other.name}” is as the project saved it, to {other.grid.label(other.length - 1)}. "
        "Give --indicator a file for newer values."
        for other in others_in_use(study)
        if other in lender.others
    ]
    whole = study.whole
    return replace(study, loaded=replace(whole, notes=(*whole.notes, *notes))) if notes else study


def _shares_values(lender: Study, study: Study) -> bool:
    return overlap(entries(lender.whole), entries(study.whole)) > 0.5
