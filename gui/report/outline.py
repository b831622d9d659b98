"""What a report says and in what order, whether it becomes HTML or PDF."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from datetime import date
from itertools import pairwise
from typing import Literal

from engine.records.grid import date_text
from engine.records.options import ReadOptions
from engine.records.record import KIND_NAMES, Record
from engine.records.zones import DAY
from gui.analysis.answer import Answer, Table
from gui.analysis.catalogue import ReportSettings, Setting, settings_name, settings_of
from gui.analysis.controls import Choice, Entry, Tick
from gui.analysis.naming import files_in_use
from gui.analysis.options import option_text
from gui.analysis.repeating import repeating_command
from gui.analysis.section import Section
from gui.analysis.study import FIT_SETTINGS, Origin, Study
from gui.formats import counted, listed, number
from gui.plots.figure import Figure
from gui.report.answers import Answers
from gui.report.results import versions

_MOST_ROWS, _FIRST_ROWS = 60, 12  # a table of more rows is for a spreadsheet, so is only begun


@dataclass(frozen=True)
class Text:
    style: Literal["question", "answer", "lead", "doubt", "note", "point", "method", "code"]
    text: str


@dataclass(frozen=True)
class Cells:
    """A table as text."""

    title: str
    names: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    highlight: int | None

    @property
    def set_off(self) -> list[bool]:
        """The columns of text that follow one of numbers, and would otherwise touch it."""
        return [before and not own for before, own in pairwise([False, *self.numeric])]


Block = Text | Figure | Cells


@dataclass(frozen=True)
class Chapter:
    key: str
    title: str
    blocks: list[Block]
    ends_page: bool = False


@dataclass(frozen=True)
class Outline:
    title: str
    subtitle: str
    chapters: list[Chapter]
    author: str = ""


def outline(study: Study, answers: Answers) -> Outline:
    chapters = [Chapter(s.key, s.title, _blocks(answer)) for s, answer in answers]
    if answers and answers[0][1].question:
        chapters[:1] = opening(*answers[0])
    shown = [section for section, _ in answers]
    chapters.append(Chapter("repeat", "Data and settings" if study.loaded else "Settings", []))
    chapters[-1].blocks.extend(_provenance(study, shown))
    title, about = subject(study.loaded) if study.loaded else (shown[0].title, "An experiment")
    return titled(study.settings(ReportSettings), title, about, chapters)


def titled(chosen: ReportSettings, title: str, about: str, chapters: list[Chapter]) -> Outline:
    """Under the user's own title, the usual one moves to the line below."""
    about = f"{title}: {about}" if chosen.title else about
    today = date_text((date.today() - date(1970, 1, 1)).total_seconds(), DAY)
    subtitle = " · ".join(filter(None, [chosen.author, today, about]))
    return Outline(chosen.title or title, subtitle, chapters, chosen.author)


def subject(record: Record) -> tuple[str, str]:
    values = counted(sum(len(source.values) for source in record.active), "value")
    first = min(s.times[0] - s.widths[0] + 1 for s in record.sources)
    span = f"{record.grid.label(first)} to {record.grid.label(record.length - 1)}"
    return record.name, f"{values}, {span}"


def opening(section: Section, answer: Answer) -> list[Chapter]:
    """A first page that can be read alone, and the rest of the answer as the evidence for it."""
    figure = answer.figures[:1]
    support = (Text("note", note) for note in answer.notes if note not in answer.caveats)
    page = [
        Chapter("question", "The question", [Text("question", answer.question)]),
        Chapter(section.key, "The answer", [Text("answer", answer.lead), *support, *figure]),
    ]
    if points := [Text("point", text) for text in (*answer.doubts, *answer.caveats)]:
        page.append(Chapter("caveats", "What could change it", [*points]))
    rest = replace(answer, figures=answer.figures[1:])
    # The table behind the first page's figure follows it at once.
    blocks = _details(rest, [item.tab for item in figure])
    evidence = Chapter("evidence", "The evidence", [*blocks, *_method(answer)])
    return [*page[:-1], replace(page[-1], ends_page=True), evidence]


def _blocks(answer: Answer) -> list[Block]:
    blocks: list[Block] = [Text("lead", answer.lead), *(Text("doubt", d) for d in answer.doubts)]
    blocks += (Text("note", note) for note in dict.fromkeys([*answer.notes, *answer.caveats]))
    return [*blocks, *_details(answer, []), *_method(answer)]


def _details(answer: Answer, first_tabs: list[str]) -> list[Block]:
    items: list[Figure | Table] = [*answer.figures, *answer.tables]
    return [
        item if isinstance(item, Figure) else cells(item, _MOST_ROWS)
        for tab in dict.fromkeys([*first_tabs, *(item.tab for item in items)])
        for item in items
        if item.tab == tab and item.in_report
    ]


def _method(answer: Answer) -> list[Text]:
    return [Text("method", answer.method)] * bool(answer.method)


def cells(table: Table, most: int = 1000) -> Cells:
    rows = range(len(table) if len(table) <= most else _FIRST_ROWS)
    cut = f" (the first {len(rows)} of {len(table):,} rows)" if len(table) > most else ""
    return Cells(
        table.title + cut,
        [column.name for column in table.columns],
        [column.numeric for column in table.columns],
        [[column.text(row) for column in table.columns] for row in rows],
        table.highlight,
    )


def _provenance(study: Study, shown: list[Section]) -> list[Block]:
    blocks: list[Block] = []
    if record := study.loaded:
        grid = record.grid
        seasons = listed([grid.duration(season) for season in record.seasons]) or "none"
        blocks.append(Text("note", f"Base step: {grid.step_text}. Seasons looked for: {seasons}."))
        blocks += [Text("note", note) for note in record.notes]
        blocks.append(cells(_sources(record)))
    if study.origins:
        blocks.append(files_read(files_in_use(study)))
    kinds = [*FIT_SETTINGS] * bool(record) + [k for s in shown for k in s.settings_types]
    blocks.append(settings_used(kinds, study, shown))
    command = repeating_command(study)
    blocks.append(Text("note", made_with() + " This command repeats it:" * bool(command)))
    return blocks + [Text("code", command)] * bool(command)


def files_read(files: list[tuple[str, Origin]]) -> Cells:
    defaults = asdict(ReadOptions())
    rows = [
        (
            name,
            origin.sha256,
            "; ".join(f"{k}: {v}" for k, v in origin.choices.items() if v != defaults.get(k))
            or "automatic",
        )
        for name, origin in files
    ]
    return cells(Table.of_rows("Files", ("File", "SHA-256", "Read with"), rows))


def settings_used(kinds: Iterable[type], study: Study, shown: list[Section]) -> Cells:
    settings = [
        (
            settings_name(kind).replace("_", " ").capitalize(),
            "; ".join(described(setting, study) for setting in _relevant(kind, study, shown)),
        )
        for kind in dict.fromkeys(kinds)
        if _relevant(kind, study, shown)
    ]
    return cells(Table.of_rows("Settings", ("Part", "Settings"), settings))


def made_with() -> str:
    return f"Made with {listed([f'{name} {number}' for name, number in versions().items()])}."


def _sources(record: Record) -> Table:
    grid = record.grid
    rows = [
        (
            source.name + " (not used)" * (not source.enabled),
            KIND_NAMES[source.kind] + f" {option_text(source.filter)}".rstrip(),
            grid.duration(source.interval),
            len(source.values),
            grid.label(source.times[0] - source.widths[0] + 1),
            grid.label(source.times[-1]),
            number(source.noise) if source.noise else "none",
        )
        for source in record.sources
    ]
    names = ("Source", "Kind", "Every", "Values", "From", "To", "Stated noise")
    return Table.of_rows("Sources", names, rows)


def _relevant(kind: type, study: Study, shown: list[Section]) -> list[Setting]:
    """Those that were changed, and those that the window shows."""
    return [
        setting
        for setting in settings_of(kind, None if study.loaded else shown)
        if setting.value(study) != setting.default
        or any(control.when is None or control.when(study) for control in setting.controls)
        or setting.path == "seed"
    ]


def described(setting: Setting, study: Study) -> str:
    value = setting.value(study)
    label, text = setting.path.replace("_", " "), option_text(value)
    shown = [c for c in setting.controls if c.when is None or c.when(study)]
    for control in [*shown, *setting.controls][:1]:
        if not (isinstance(control, Tick) and control.member is not None):
            label = control.label
        if isinstance(control, Choice):
            text = next((name for v, name in control.options_for(study) if v == value), text)
        elif isinstance(control, Entry):
            blank = control.blank(study) if callable(control.blank) else control.blank
            text = control.text(value) or ("" if blank.startswith("such as") else blank)
    return f"{label}: {text or 'none'}"
