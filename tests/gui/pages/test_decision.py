from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

import engine
from engine.decisions.question import Question
from engine.records.record import Grid, Record
from engine.work import finish
from gui.analysis.catalogue import ReportSettings
from gui.analysis.section import Click
from gui.analysis.study import Study
from gui.pages.decision import SECTIONS, advice, change
from gui.pages.decision.costs import CostSettings
from gui.pages.decision.price_figures import MAP_TITLE
from gui.plots.figure import Figure
from gui.report.outline import Cells, outline

QUICK = Question("forecast", candidates="1 month")


def totals(ends, unit=1.0):
    series = 50 + np.convolve(np.random.default_rng(4).standard_normal(130), 0.6 ** np.arange(20))
    values = unit * np.diff(series.cumsum()[ends], prepend=0)
    widths = np.diff(ends, prepend=-1)
    return Record.from_arrays(ends, values, widths, "sum", grid=Grid("month"), unit="t")


def study_of(record):
    return Study(record, fitted=engine.fit(record)).with_settings(QUICK)


@pytest.fixture(scope="module")
def study():
    """Thirty quarterly totals, then twenty monthly ones."""
    return study_of(totals(np.r_[2:90:3, 90:110]))


@pytest.fixture(scope="module")
def slow_study():
    return study_of(totals(np.r_[2:90:3]))


def ask(study, *settings):
    return finish(advice.answer(study.with_settings(*settings)))


def table(answer, tab):
    return next(table for table in answer.tables if table.tab == tab)


@pytest.fixture(scope="module")
def even(study):
    """Prices at which monthly sampling just pays."""
    ratio = ask(study).results["break_even_sample_cost_per_error_cost"][0]
    return CostSettings(error=100, sample=100 * ratio, horizon="500 years")


def test_with_no_costs_it_gives_the_fall_in_error_and_the_break_even_price(study):
    answer = ask(study)
    gain = engine.forecast_gain(study.fit, 3, "sum").mean()
    fast, slow = answer.results["typical_errors"]
    assert slow**2 - fast**2 == pytest.approx(gain, rel=1e-3)
    assert answer.lead.startswith("Quarterly sampling gives forecasts of quarterly totals 1 month")
    assert f"Monthly sampling would give ±{1.645 * fast:.2g} t, with 8 more samples" in answer.lead
    assert answer.results["break_even_sample_cost_per_error_cost"][0] == pytest.approx(
        gain / 2, rel=1e-3
    )
    assert "action" not in answer.results


def said(answer):
    return " ".join([answer.lead, *answer.notes])


def test_one_known_price_gives_the_other_in_money(study, even):
    by_error = said(ask(study, replace(even, sample=None, currency="£")))
    assert f"a sample costs under £{even.sample:.3g}." in by_error
    assert "being 1 t out costs over 100 EUR." in said(
        ask(study, replace(even, error=None, currency="EUR"))
    )


def test_prices_or_due_dates_with_no_goal_are_for_a_forecast(study, even):
    blank = replace(QUICK, aim="")
    assert ask(study, blank, even).lead == ask(study, even).lead
    assert ask(study, replace(blank, due="3 months")).lead == ask(study).lead
    assert ask(study, blank).results["typical_errors"] == pytest.approx(
        ask(study).results["typical_errors"]
    )


def test_the_headline_says_when_another_lead_would_reverse_the_advice(study, even):
    answer = ask(study, replace(even, sample=0.5 * even.sample))
    assert answer.lead.startswith("Switch to monthly sampling")
    assert answer.lead.endswith("would be best if the figure were needed 3 months ahead.")
    early = ask(study, replace(QUICK, lead="3 months"), replace(even, sample=0.5 * even.sample))
    assert early.results["best_interval"] == "3 months"
    assert "But" not in ask(study, replace(even, sample=20 * even.sample)).lead


def test_a_delay_is_a_longer_lead(study):
    late, early = replace(QUICK, delay="2 months"), replace(QUICK, lead="3 months")
    for errors in ("own_errors", "plain_errors"):
        assert ask(study, late).results[errors] == pytest.approx(ask(study, early).results[errors])


@pytest.mark.parametrize(
    ("factor", "opening"),
    [(0.05, "Switch to monthly"), (1, "Run a trial"), (20, "Keep quarterly")],
)
def test_prices_lead_to_each_action(study, even, factor, opening):
    answer = ask(study, replace(even, sample=factor * even.sample))
    assert answer.lead.startswith(opening)
    costs = table(answer, "Cost")
    assert costs.highlight == np.argmin(costs.columns[3].values)
    assert "chance of choosing the wrong rate" in said(answer)


def test_an_error_may_be_priced_at_any_size(study, even):
    one, two = ask(study, even), ask(study, replace(even, error_size=10, error=100 * even.error))
    assert one.lead == two.lead


def test_a_cheap_logger_changes_the_advice(study, even):
    dear = replace(even, sample=20 * even.sample)
    assert ask(study, replace(dear, by_rate="1 month: 1")).results["action"] == "switch"


def test_the_discount_is_by_the_year(study):
    plain = CostSettings(error=0, sample=1, horizon="10 years")
    cost = ask(study, replace(plain, discount=5)).results["expected_cost"]
    assert cost == pytest.approx(np.sum(1.05 ** (-np.arange(1, 41) / 4)))


def test_refining_the_grid_changes_nothing(study, even):
    finer = replace(study, loaded=study.record.regrid("1 day"), fitted=replace(study.fit))
    one, two = ask(study, even), ask(finer, even)
    assert (one.lead, one.notes) == (two.lead, two.notes)


def test_other_units_change_nothing(study, even):
    scaled = study_of(totals(np.r_[2:90:3, 90:110], unit=1e6))
    assert ask(scaled, replace(even, error_size=1e6)).lead == ask(study, even).lead


def test_slow_data_alone_say_how_much_rests_on_the_prior(study, slow_study):
    answer = ask(slow_study)
    assert answer.results["prior_share"] > 0.5
    assert "is assumed, not seen" in said(answer)
    assert ask(study).results["prior_share"] is None


def test_rounding_is_no_error_in_a_value_that_is_read_off(study):
    sources = tuple(replace(source, resolution=0.1) for source in study.record.sources)
    record = replace(study.record, sources=sources)
    rounded = Study(record, fitted=replace(study.fit, record=record))
    assert "the yearly mean exactly" in ask(rounded, replace(QUICK, aim="mean")).lead
    fast, slow = ask(rounded, replace(QUICK, aim="reconstruct")).results["typical_errors"]
    assert fast == 0 < slow


def test_a_click_on_the_map_enters_those_prices(study):
    shown = ask(study)
    entered = advice.on_click(study, shown, Click(MAP_TITLE, 1.234, 987))
    assert (entered.sample, entered.error) == (1.2, 990)
    assert ask(study, entered).results["action"] == "switch"
    assert advice.on_click(study, shown, Click("Another figure", 1, 1)) is None


def test_after_a_trial_it_shows_what_changed(study, slow_study, even):
    answer = finish(change.answer(study.with_settings(even)))
    assert answer.lead.startswith("The faster data")
    before, after = ask(slow_study).results, ask(study).results
    assert answer.results["errors_before"] == pytest.approx(before["typical_errors"], rel=0.05)
    assert answer.results["errors_after"] == pytest.approx(after["typical_errors"])
    with pytest.raises(engine.MultirateError, match="add its file"):
        finish(change.answer(slow_study))


def test_the_first_page_has_the_question_the_answer_one_figure_and_the_caveats(study, even):
    priced = study.with_settings(even, ReportSettings(title="To the board", author="A. Writer"))
    report = outline(priced, [(SECTIONS[0], ask(priced))])
    question, answer, caveats, evidence, _ = report.chapters
    assert (report.title, report.subtitle[:9]) == ("To the board", "A. Writer")
    assert question.blocks[0].text.startswith("How often should")
    assert answer.blocks[0].text.startswith("Run a trial")
    assert sum(isinstance(block, Figure) for block in answer.blocks) == 1
    assert caveats.ends_page and "wrong rate" in caveats.blocks[0].text
    tables = {block.title: block for block in evidence.blocks if isinstance(block, Cells)}
    assert "Typical errors of the plain estimate (t)" in tables
    assert dict(tables["Assumptions"].rows)["Planned for"].startswith("500 years")


def test_typed_costs_give_advice_and_impossible_ones_are_refused(window, settle, record, qtbot):
    window.open_record(record)
    view = window.show_section("decision")
    settle()

    def enter(field, text):
        editor = view.form.editor(field)
        editor.setText(text)
        qtbot.keyClick(editor, Qt.Key.Key_Return)

    assert view.lead.text().startswith("What are the samples for?")
    goal = view.form.editor("aim")
    goal.activated.emit(goal.findText("Forecasting"))
    enter("error", "1")
    enter("sample", "0.0001")
    settle()
    assert view.lead.text().startswith("Switch to sampling every step")
    accepted = dict(window.document.study.chosen)
    for field, text in (
        ("sample", "-1"),
        ("error_size", "0"),
        ("horizon", "1 step"),
        ("due", "0"),
        ("lead", "soon"),
        ("candidates", "1, 1e9"),
        ("by_rate", "2 steps"),
        ("by_rate", "2 steps: -4"),
        ("by_rate", "2 steps:"),
        ("discount", "150"),
        ("within", "-5%"),
        ("within", "close"),
        ("confidence", "100"),
        ("noise", "17 steps: 2"),
    ):
        enter(field, text)
        assert view.form.editor(field).property("failed"), field
    assert window.document.study.chosen == accepted
