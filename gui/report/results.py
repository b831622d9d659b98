"""All results as JSON: each section's sentences, numbers and whole tables."""

from importlib import metadata
from typing import Any

import msgspec
import numpy as np

from engine.work import Progress, Work
from gui.analysis.answer import Column
from gui.analysis.catalogue import settings_name, settings_types
from gui.analysis.naming import files_in_use
from gui.analysis.study import Study
from gui.report.answers import Answers, Failure

VERSION = 1
_AT_ONCE = 10_000  # values; a longer call would hold up the window


def versions() -> dict[str, str]:
    return {name: metadata.version(name) for name in ("multirate", "numpy", "scipy", "numba")}


def results_json(study: Study, answers: Answers) -> Work[bytes]:
    """What is not a finite number is null."""
    sections = {
        section.key: {
            "title": section.title,
            "error" if isinstance(answer, Failure) else "lead": answer.lead,
            "question": answer.question,
            "doubts": answer.doubts,
            "notes": answer.notes,
            "caveats": answer.caveats,
            "method": answer.method,
            "results": dict(answer.results),
            "tables": [
                {"title": t.title, "columns": [{"name": c.name, "values": c} for c in t.columns]}
                for t in answer.tables
            ],
        }
        for section, answer in answers
    }
    kinds = [*(k for s, _ in answers for k in s.settings_types), *settings_types().values()]
    out: list[bytes] = []
    yield from _write(
        out,
        {
            "format": "multirate results",
            "version": VERSION,
            "software": versions(),
            "files": [
                {"path": name, "sha256": o.sha256, "choices": o.choices, "series": o.series}
                for name, o in files_in_use(study)
            ],
            "record": _record(study),
            "settings": {settings_name(kind): study.settings(kind) for kind in kinds},
            "sections": sections,
        },
    )
    return b"".join(out)  # which lets go of the GIL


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


def _write(out: list[bytes], value: object) -> Work[None]:
    """In pieces, since a table may have millions of rows."""
    if isinstance(value, np.ndarray) and value.ndim:
        value = Column("", value)
    if isinstance(value, Column):
        out.append(b"[")
        for start in range(0, len(value.values), _AT_ONCE):
            piece = _encode(value.exported(slice(start, start + _AT_ONCE)))[1:-1]
            out.append(b"," * bool(start) + piece)
            yield Progress(start / len(value.values), "Writing the results")
        out.append(b"]")
    elif isinstance(value, dict):
        out.append(b"{")
        for index, (name, item) in enumerate(value.items()):
            out.append(b"," * bool(index) + _encode(name) + b":")
            yield from _write(out, item)
        out.append(b"}")
    elif isinstance(value, list):
        out.append(b"[")
        for index, item in enumerate(value):
            out.append(b"," * bool(index))
            yield from _write(out, item)
        out.append(b"]")
    else:
        out.append(_encode(value))


def _encode(value: object) -> bytes:
    return msgspec.json.encode(value, enc_hook=lambda numpy_value: numpy_value.tolist())
