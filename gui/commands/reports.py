"""Writes the reports and projects that `--report` names."""

from pathlib import Path

from engine.work import Work
from gui.analysis.catalogue import ReportSettings
from gui.analysis.causes import finer_step
from gui.analysis.project import Project
from gui.analysis.section import pages
from gui.analysis.study import Study
from gui.commands.arguments import Given
from gui.commands.console import say, with_progress
from gui.commands.forking import forked
from gui.commands.studies import input_paths, load_project
from gui.report.answers import Answers, Failure, answers_work, chosen_sections, is_read
from gui.report.formats import report_file
from gui.report.series import series_file
from gui.storage import SUFFIX
from gui.storage.projects import save_project
from gui.storage.tables import TABLE_KINDS
from gui.storage.writing import check_target, write_whole


def write_reports(given: Given) -> int:
    targets: list[Path] = list(dict.fromkeys(given["report"]))
    inputs = input_paths(given)
    for target in targets:
        check_target(target, inputs)
    project = with_progress(load_project(given))
    for target in targets:
        check_target(target, project.paths)
    reports = [target for target in targets if target.suffix.lower() != SUFFIX]
    chosen_sections(project.study)
    for target in targets:
        if target not in reports:
            save_project(project, target)
    if project.is_network:
        code = _of_network(project, reports, given.get("jobs", 0))
    else:
        code = _of_series(project.study, reports)
    for target in targets:
        say(f"Wrote {target}")
    return code


def kind_of(target: Path) -> str:
    return target.suffix.lower()[1:]


def content_of(target: Path, study: Study, answers: Answers) -> Work[bytes]:
    kind = kind_of(target)
    if kind in TABLE_KINDS:
        return (yield from series_file(kind, study))
    if kind == "json" and not study.settings(ReportSettings).sections:
        answers = answers + (yield from _of_models(study, answers))
    return (yield from report_file(kind, study, answers))


def _of_models(study: Study, answers: Answers) -> Work[Answers]:
    """Programs may want the models, which a report for people leaves out."""
    given = {section.key for section, _ in answers}
    keys = tuple(section.key for section in pages()["models"] if section.key not in given)
    return (yield from answers_work(study.with_settings(ReportSettings(keys)))) if keys else []


def _of_network(project: Project, reports: list[Path], workers: int) -> int:
    from gui.pages import network
    from gui.report.network import network_file

    if not reports:
        for site in project.unread:
            say(f"{site.name}: {site.problem}", error=True)
        return 3 if project.unread else 0
    answer = with_progress(network.answer(project, workers))
    for target in reports:
        write_whole(target, with_progress(network_file(kind_of(target), project, answer)))
    for doubt in answer.doubts:
        say(doubt, error=True)
    say(answer.lead)
    return 3 if answer.results["problems"] else 0


def _of_series(study: Study, reports: list[Path]) -> int:
    for note in study.whole.notes:
        say(note, error=True)
    if step := finer_step(study.whole, study.causes.indicators):
        say(f'To fill in at the rate of the indicator, add --base-step "{step}".', error=True)
    tests = any(map(is_read, reports))
    tables_only = all(kind_of(target) in TABLE_KINDS for target in reports)
    answers = [] if tables_only else with_progress(answers_work(study, tests, forked))
    for target in reports:
        write_whole(target, with_progress(content_of(target, study, answers)))
    for section, answer in answers:
        say(f"{section.title}: {answer.lead}", error=isinstance(answer, Failure))
    return 3 if any(isinstance(answer, Failure) for _, answer in answers) else 0
