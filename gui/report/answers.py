"""The answers that go in a report."""

from dataclasses import replace

from engine.errors import MultirateError
from engine.inference.settings import FitSettings
from engine.work import Work, portion
from gui.analysis.answer import Answer
from gui.analysis.catalogue import ReportSettings
from gui.analysis.failures import sentence
from gui.analysis.section import Section, pages
from gui.analysis.study import Selection, Study

Answers = list[tuple[Section, Answer]]


class Failure(Answer):
    """The lead says why the section has no answer. The rest of the report stands."""


def report_order() -> list[Section]:
    """The advice comes first: it is what the reader came for."""
    ordered = sorted(pages().items(), key=lambda page: page[0] != "decision")
    return [section for _, sections in ordered for section in sections]


def chosen_sections(study: Study) -> list[Section]:
    keys, known = study.settings(ReportSettings).sections, report_order()
    if unknown := set(keys) - {"all", *(section.key for section in known)}:
        names = ", ".join(section.key for section in known)
        raise MultirateError(f"There is no section “{min(unknown)}”. Choose from {names}.")
    return [s for s in known if s.key in keys or "all" in keys] if keys else usual_sections(study)


def usual_sections(study: Study) -> list[Section]:
    """The main ones, and those whose own settings the user has changed."""
    main = [section for section in report_order() if section.in_report]
    shared = {FitSettings, Selection, *(kind for s in main for kind in s.settings_types)}
    changed = {kind for kind in study.chosen if study.settings(kind) != kind()} - shared
    return [s for s in report_order() if s in main or changed & {g.settings for g in s.groups}]


def answers_work(study: Study) -> Work[Answers]:
    sections = chosen_sections(study)
    if study.fitted is None and any(section.needs_fit for section in sections):
        study = replace(study, fitted=(yield from portion(study.fit_work(), 0, 0.4)))
    answers: Answers = []
    for index, section in enumerate(sections):
        start, end = (0.4 + 0.6 * i / len(sections) for i in (index, index + 1))
        try:
            answers.append((section, (yield from portion(section.answer(study), start, end))))
        except Exception as error:
            answers.append((section, Failure(sentence(error))))
    return answers
