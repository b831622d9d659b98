"""Brings a project of an earlier format up to the present one, with the meaning that it had."""

from dataclasses import replace
from typing import Any

from engine.errors import MultirateError
from gui.analysis.moments import last_step, moment_step, moment_text
from gui.analysis.study import Selection, Study

Index = dict[str, Any]


def migrated_index(index: Index) -> Index:
    """Format 1 held one series, and did not say which of a file's series that was."""
    if index["version"] > 1:
        return index
    records = [index["record"], *index["others"]]
    site = {
        "record": 0,
        "others": list(range(1, len(records))),
        "origins": [origin | {"series": index["record"]["name"]} for origin in index["origins"]],
        "settings": 0,
        "truth": index["truth"],
    }
    return {"records": records, "settings": [index["settings"]], "sites": [site]}


def migrated_study(study: Study, version: int) -> Study:
    """In format 1 a range ended at the step nearest to its end's first instant."""
    selection, grid = study.settings(Selection), study.whole.grid
    if version > 1 or not selection.end:
        return study
    try:
        step = moment_step(grid, selection.end)
        end = selection.end if last_step(grid, selection.end) == step else moment_text(grid, step)
    except MultirateError:  # it was void then too, and the pages say so
        return study
    return study.with_settings(replace(selection, end=end))
