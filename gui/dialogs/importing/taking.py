"""From what the import dialog shows to a study."""

from collections.abc import Iterable
from dataclasses import replace

from engine.records.record import Record
from engine.work import Work
from gui.analysis.loading import origin_of
from gui.analysis.others import origins_of_others
from gui.analysis.study import Origin, Study
from gui.dialogs.importing.preview import Part, Preview


def study_from(preview: Preview, opened: Study) -> Work[Study]:
    """A new study, or the `opened` one with more parts or indicators."""
    assert preview.record
    casting, parts = preview.casting, preview.parts_at(preview.casting.parts)
    indicators = list(zip(casting.indicators, preview.indicators, strict=True))
    if not casting.asks:
        study, indicators = opened, [(casting.parts, preview.record), *indicators]
    elif casting.adding:
        study = opened.with_record(preview.record, (*opened.origins, *_origins(parts)))
    else:
        study = yield from _alone(preview.record, parts)
    for places, record in indicators:
        parts = preview.parts_at(places)
        beside = yield from _alone(record, parts)
        study = study.with_others(beside.others, origins_of_others(beside))
        study = study.with_indicators([record])
        name = study.others[-1].name  # it may have got a number, and parts may spell it otherwise
        origins = [replace(o, beside=True, alias=name * (o.series != name)) for o in beside.origins]
        study = replace(study, origins=(*study.origins, *origins))
    return study


def _alone(record: Record, parts: list[Part]) -> Work[Study]:
    first = parts[0]
    others = (yield from first.contents.others(first.index)) if first.contents else ()
    return Study(record, origins=_origins(parts), others=others)


def _origins(parts: Iterable[Part]) -> tuple[Origin, ...]:
    return tuple(origin_of(p.path, p.contents, p.index) for p in parts if p.path and p.contents)
