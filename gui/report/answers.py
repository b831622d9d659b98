"""The answers that go in a report."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from engine.errors import MultirateError
from engine.work import Work, portion
from gui.analysis.answer import Answer
from gui.analysis.catalogue import ReportSettings
from gui.analysis.failures import sentence
from gui.analysis.section import Section, pages, sections
from gui.analysis.study import FIT_SETTINGS, Study
from gui.pages.forecast.backtest import BacktestSettings

Answers = list[tuple[Section, Answer]]
Aside = Callable[[Work[Answer]], Work[Answer]]
_TESTS = ("hindcast-test", "backtest")


class Failure(Answer):
    """The lead says why the section has no answer. The rest of the report stands."""


def report_order() -> list[Section]:
    """The advice comes first, as it is what the reader came for, and then the evidence for it."""
    advice, *others = (section.key for section in pages()["decision"])
    first = [advice, *_TESTS, *others]
    return [
        *(sections()[key] for key in first),
        *(section for key, section in sections().items() if key not in first),
    ]


def is_read(target: Path | None) -> bool:
    """Whether the file is one for people, and not for programs."""
    return target is not None and target.suffix.lower() in (".html", ".pdf")


def chosen_sections(study: Study, tests: bool = True) -> list[Section]:
    keys, known = study.settings(ReportSettings).sections, report_order()
    if unknown := set(keys) - {"all", *(section.key for section in known)}:
        names = ", ".join(section.key for section in known)
        raise MultirateError(f"There is no section “{min(unknown)}”. Choose from {names}.")
    if not keys:
        return usual_sections(study, tests)
    return [section for section in known if section.key in keys or "all" in keys]


def usual_sections(study: Study, tests: bool = True) -> list[Section]:
    """The main ones, the `tests` of the fit, and those whose own settings the user has changed."""
    main = [section for section in report_order() if section.in_report]
    shared = {*FIT_SETTINGS, *(kind for s in main for kind in s.settings_types)}
    changed = {kind for kind in study.chosen if study.settings(kind) != kind()} - shared
    return [
        section
        for section in report_order()
        if section in main
        or (tests and section.key in _TESTS)
        or changed & {group.settings for group in section.groups}
    ]


def answers_work(study: Study, tests: bool = True, aside: Aside | None = None) -> Work[Answers]:
    """`tests` fit the record again. One that nobody asked for is brief, and may prove impossible.

    `aside` begins their work elsewhere, while the other sections are answered here.
    """
    chosen, asked = chosen_sections(study, tests), chosen_sections(study, tests=False)
    if sections()["backtest"] not in asked:
        study = study.with_settings(BacktestSettings(brief=True))
    if "all" in (keys := study.settings(ReportSettings).sections):  # all that apply to the record
        asked = [s for s in asked if s.key in keys or s in usual_sections(study, tests=False)]
    begun = {s.key: _begun(s, study, aside) for s in chosen if aside and s.key in _TESTS}
    if study.fitted is None and any(section.needs_fit for section in chosen):
        study = replace(study, fitted=(yield from portion(study.fit_work(), 0, 0.4)))
    answers: Answers = []
    for index, section in enumerate(sorted(chosen, key=lambda section: section.key in begun)):
        start, end = (0.4 + 0.6 * i / len(chosen) for i in (index, index + 1))
        try:
            work = begun.get(section.key, section).work(study)
            answers.append((section, (yield from portion(work, start, end))))
        except Exception as error:
            if section in asked or not isinstance(error, MultirateError):
                answers.append((section, Failure(sentence(error))))
    return sorted(answers, key=lambda pair: chosen.index(pair[0]))


def _begun(section: Section, study: Study, aside: Aside) -> Section:
    def answer() -> Work[Answer]:
        return (yield from section.answer(study))

    work = aside(answer())
    return replace(section, answer=lambda _: work)
