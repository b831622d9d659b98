"""All results as JSON: each section's sentences, numbers and whole tables."""

from dataclasses import asdict
from importlib import metadata
from typing import Any

import msgspec
import numpy as np

from engine.work import Progress, Work
from gui.analysis.answer import Column
from gui.analysis.catalogue import settings_name, settings_types
from gui.analysis.study import Study
from gui.report.answers import Answers, Failure

VERSION = 1
_AT_ONCE = 10_000  # values; a longer call would hold up the window


def versions() -> dict[str, str]:
    return {name: metadata.version(name) for name in ("multirate", "numpy", "scipy", "numba")}


def results_json(study: Study, answers: Answers) -> Work[bytes]:
    """What is not a finite number is null."""
    sections = {}
    for section, answer in answers:
        tables = []
        for table in (*answer.summary, *answer.tables):
            columns = []
            for column in table.columns:
                columns.append({"name": column.name, "values": (yield from _values(column))})
            tables.append({"title": table.title, "columns": columns})
        results = {}
        for name, value in answer.results.items():
            long = isinstance(value, np.ndarray) and value.ndim
            results[name] = (yield from _values(Column("", value))) if long else value  # type: ignore[arg-type]
        sections[section.key] = {
            "title": section.title,
            "error" if isinstance(answer, Failure) else "lead": answer.lead,
            "notes": answer.notes,
            "method": answer.method,
            "results": results,
            "tables": tables,
        }
    kinds = [*(k for s, _ in answers for k in s.settings_types), *settings_types().values()]
    return _encode(
        {
            "format": "multirate results",
            "version": VERSION,
            "software": versions(),
            "files": [
                asdict(origin) | {"path": path.name}
                for origin, path in zip(study.origins, study.paths, strict=True)
            ],
            "record": _record(study),
            "settings": {settings_name(kind): study.settings(kind) for kind in kinds},
            "sections": sections,
        }
    )


def _record(study: Study) -> dict[str, Any] | None:
    if not (record := study.loaded):
        return None
    shown = ("name", "kind", "interval", "filter", "noise", "enabled")
    return {
        "name": record.name,
        "unit": record.unit,
        "base_step": record.grid.step_text,
        "seasons": record.seasons,
        "notes": record.notes,
        "sources": [
            {name: getattr(source, name) for name in shown} | {"values": len(source.values)}
            for source in record.sources
        ],
    }


def _values(column: Column) -> Work[msgspec.Raw]:
    pieces = []
    for start in range(0, len(column.values), _AT_ONCE):
        pieces.append(_encode(column.exported(slice(start, start + _AT_ONCE)))[1:-1])
        yield Progress(start / len(column.values), "Writing the results")
    return msgspec.Raw(b"[%s]" % b",".join(pieces))


def _encode(value: object) -> bytes:
    return msgspec.json.encode(value, enc_hook=lambda numpy_value: numpy_value.tolist())
