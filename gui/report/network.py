"""A network's report, and its schedule for a spreadsheet."""

from dataclasses import replace
from pathlib import Path

from engine.text import readable
from engine.work import Work
from gui.analysis.answer import Answer, Table
from gui.analysis.catalogue import ReportSettings, settings_of, shared_types
from gui.analysis.naming import files_in_use, short_names
from gui.analysis.project import Project
from gui.analysis.study import FIT_SETTINGS, Origin, Study
from gui.formats import counted
from gui.pages.network import SECTION
from gui.pages.network.assessing import asked_of
from gui.report.formats import KINDS, outline_file, report_file
from gui.report.outline import (
    Block,
    Chapter,
    Outline,
    Text,
    cells,
    described,
    files_read,
    made_with,
    opening,
    subject,
    titled,
)
from gui.storage.tables import TABLE_KINDS, table_file

NETWORK_KINDS = KINDS | {"csv": "Schedule as CSV", "xlsx": "Schedule for Excel"}


def network_file(kind: str, project: Project, answer: Answer) -> Work[bytes]:
    if kind in TABLE_KINDS:
        return table_file(kind, answer.tables[-1])
    if kind == "json":
        files = tuple(replace(origin, shown=name, beside=False) for name, origin in _files(project))
        shared = Study(origins=files).with_settings(*map(project.settings, shared_types()))
        return report_file(kind, shared, [(SECTION, answer)])
    return outline_file(kind, _outline(project, answer))


def _outline(project: Project, answer: Answer) -> Outline:
    """Every site has its line, however many there are."""
    *first_page, _ = opening(SECTION, replace(answer, tables=()))
    tables = sorted((t for t in answer.tables if t.in_report), key=lambda t: t.tab != "Plan")
    tables = [replace(t, title=t.tab) if t.columns[-1].editable else t for t in tables]
    plan: list[Block] = [cells(table, len(table)) for table in tables]
    data: list[Block] = [cells(_records(project), len(project.sites))]
    data += [files_read(files)] if (files := _files(project)) else []
    asked = project.study.with_settings(asked_of(project).question)
    data.append(
        Text(
            "note", f"Settings other than the defaults: {_changed(asked, SECTION.settings_types)}."
        )
    )
    again = "The saved project repeats it."
    chapters = [
        *first_page,
        Chapter("plan", "The plan", [*plan, Text("method", answer.method)]),
        Chapter("repeat", "Data and settings", [*data, Text("note", f"{made_with()} {again}")]),
    ]
    about = f"a sampling plan for {counted(len(project.sites), 'site')}"
    return titled(project.settings(ReportSettings), project.title, about, chapters)


def _records(project: Project) -> Table:
    rows = [(*subject(site.whole), _changed(site, FIT_SETTINGS)) for site in project.sites]
    return Table.of_rows("Records", ("Site", "Data", "Its own settings"), rows)


def _changed(study: Study, kinds: tuple[type, ...]) -> str:
    changed = (kind for kind in kinds if study.settings(kind) != kind())
    settings = (s for kind in changed for s in settings_of(kind) if s.value(study) != s.default)
    return "; ".join(described(setting, study) for setting in settings) or "none"


def _files(project: Project) -> list[tuple[str, Origin]]:
    """Each once, without the choice of series that differs from site to site."""
    origins = {o.path: o for site in project.sites for _, o in files_in_use(site)}.values()
    names = short_names([Path(origin.path) for origin in origins])
    return [
        (readable(name), replace(origin, choices={**origin.choices, "series": ""}, series=""))
        for name, origin in zip(names, origins, strict=True)
    ]
