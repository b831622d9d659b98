"""Reports in each format, on a series whose names try to be markup."""

import hashlib
import json
import shutil
import subprocess
import unicodedata
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

from engine.inference.settings import FitSettings
from engine.records.options import ReadOptions
from engine.work import finish
from gui.analysis.catalogue import ReportSettings, settings_types
from gui.analysis.loading import load_files
from gui.analysis.section import sections
from gui.report import answers as answering
from gui.report.answers import Failure, answers_work, chosen_sections
from gui.report.formats import outline_file, report_file
from gui.report.outline import Cells, Chapter, Outline, Text

NAME = "<script>alert(1)</script> & {{7*7}}"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    values = 20 + np.random.default_rng(0).standard_normal(60).cumsum()
    rows = [f"{2000 + i // 12}-{i % 12 + 1:02},{value:.2f}" for i, value in enumerate(values)]
    path = tmp_path_factory.mktemp("data") / "a & b.csv"
    path.write_text("\n".join([f"Month,{NAME}", *rows]))
    return finish(load_files([(path, ReadOptions())])).with_settings(FitSettings("linear-bayes"))


@pytest.fixture(scope="module")
def answers(study):
    return finish(answers_work(study))


class Page(HTMLParser):
    def __init__(self, content):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(content.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_html_is_whole_in_itself_and_says_what_the_pages_say(application, study, answers):
    page = Page(finish(report_file("html", study, answers)))
    assert answers[0][0].key == "decision"
    assert all(
        answer.lead in page.text and not isinstance(answer, Failure) for _, answer in answers
    )
    assert page.tags.count("svg") == sum(f.in_report for _, a in answers for f in a.figures) > 3
    links = [value for name, value in page.attributes if name in ("src", "href", "xlink:href")]
    assert all(link.startswith(("#", "data:")) for link in links)
    names = [value for name, value in page.attributes if name == "id"]
    assert len(names) == len(set(names))
    assert hashlib.sha256(study.paths[0].read_bytes()).hexdigest() in page.text
    assert str(study.paths[0].parent) not in page.text


def test_names_stay_text_in_html(application, study, answers):
    page = Page(finish(report_file("html", study, answers)))
    assert study.whole.name.startswith("<script>") and study.whole.name in page.text
    assert "script" not in page.tags


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="Needs Poppler's tools.")
def test_pdf_has_numbered_pages_and_figures_with_real_text(application, study, answers):
    content = finish(report_file("pdf", study, answers))
    read = subprocess.run(["pdftotext", "-raw", "-", "-"], input=content, capture_output=True)
    pages = read.stdout.decode().split("\f")[:-1]
    assert (read.stderr, len(pages) > 2) == (b"", True)
    assert all(page.splitlines()[0].endswith(f" {n}") for n, page in enumerate(pages, 1))
    text = unicodedata.normalize("NFKC", "".join("".join(pages).split()))  # ligatures
    for _, answer in answers:
        titles = [figure.title for figure in answer.figures if figure.in_report]
        assert all("".join(words.split()) in text for words in (answer.lead, *titles))


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="Needs Poppler's tools.")
def test_a_heading_shares_its_page_with_its_table(application):
    table = Cells("Visits", ["Site"], [False], [["Well " * 60]] * 8, None)
    chapters = []
    for lines in range(30, 56, 2):
        chapters.append(Chapter("", "Before", [Text("note", "Line")] * lines))
        chapters.append(Chapter("", "Heading", [table], ends_page=True))
    content = finish(outline_file("pdf", Outline("Title", "", chapters)))
    read = subprocess.run(["pdftotext", "-raw", "-", "-"], input=content, capture_output=True)
    assert read.stdout.decode().count("Heading\nVisits\nSite\nWell") == len(chapters) / 2


def test_json_is_strict_and_holds_every_row_and_setting(study, answers):
    content = finish(report_file("json", study, answers))
    results = json.loads(content, parse_constant=pytest.fail)
    assert results["settings"].keys() == settings_types().keys()
    assert results["files"][0]["path"] == "a & b.csv"
    for section, answer in answers:
        tables = results["sections"][section.key]["tables"]
        rows = [len(table["columns"][0]["values"]) for table in tables]
        assert rows == [len(table) for table in answer.tables]


def test_sections_are_the_users_choice_or_follow_their_work(study):
    def keys(*settings):
        return [section.key for section in chosen_sections(study.with_settings(*settings))]

    assert keys(ReportSettings(("forecast", "data"))) == ["data", "forecast"]
    assert set(keys(ReportSettings(("all",)))) == set(sections())
    assert keys()[:5] == ["decision", "hindcast-test", "backtest", "data", "spectrum"]
    assert not {"mean", "state-space", "regimes"} & set(keys())
    changed = settings_types()["regime"](states=2)
    assert set(keys(changed)) - set(keys()) == {"regimes"}


@pytest.mark.parametrize("named", [False, True])
def test_all_leaves_out_a_section_that_does_not_apply_unless_it_is_named(study, monkeypatch, named):
    trial = next(section for section in sections().values() if section.title == "After a trial")
    monkeypatch.setattr(answering, "report_order", lambda: [trial, sections()["data"]])
    keys = ("all", trial.key) if named else ("all",)
    answers = finish(answers_work(study.with_settings(ReportSettings(keys))))
    assert [isinstance(a, Failure) for _, a in answers] == [True] * named + [False]


def test_a_section_that_fails_leaves_the_rest(study, monkeypatch):
    data = sections()["data"]
    broken = replace(data, answer=lambda _: (1 / 0 for _ in "a"))
    monkeypatch.setattr(answering, "chosen_sections", lambda *_, **__: [broken, data])
    assert [isinstance(a, Failure) for _, a in finish(answers_work(study))] == [True, False]
