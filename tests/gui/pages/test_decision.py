from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

import engine
from engine.decisions.question import Question
from engine.records.record import Grid, Record
from engine.work import finish
from gui.analysis.section import Click
from gui.analysis.study import Study
from gui.pages.decision import SECTIONS, advice, change
from gui.pages.decision.figures import MAP_TITLE
from gui.pages.decision.settings import CostSettings
from gui.report.outline import outline

QUICK = Question(candidates="1 month")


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
    assert answer.lead.startswith("Sampling every month instead of every 3 months would cut")
    assert f"by {1 - fast / slow:.0%}" in answer.lead
    assert f"less than one error of {(gain / 2) ** 0.5:.3g} t" in answer.notes[0]
    assert "action" not in answer.results


def test_one_known_price_gives_the_other_in_money(study, even):
    by_error = ask(study, replace(even, sample=None)).notes[0]
    assert f"a sample costs under {even.sample:.3g}." in by_error
    assert "an error of 1 t costs over 100." in ask(study, replace(even, error=None)).notes[0]


@pytest.mark.parametrize(
    ("factor", "opening"),
    [(0.05, "Switch to sampling every month"), (1, "Run a trial"), (20, "Keep sampling every 3")],
)
def test_prices_lead_to_each_action(study, even, factor, opening):
    answer = ask(study, replace(even, sample=factor * even.sample))
    assert answer.lead.startswith(opening)
    costs = table(answer, "Cost")
    assert costs.highlight == np.argmin(costs.columns[3].values)
    assert "chance of choosing the wrong rate" in answer.notes[0]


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
    finer = replace(study, loaded=study.record.regrid("1 day"), fitted=None)
    one, two = ask(study, even), ask(finer, even)
    assert (one.lead, one.notes) == (two.lead, two.notes)


def test_other_units_change_nothing(study, even):
    scaled = study_of(totals(np.r_[2:90:3, 90:110], unit=1e6))
    assert ask(scaled, replace(even, error_size=1e6)).lead == ask(study, even).lead


def test_slow_data_alone_say_how_much_rests_on_the_prior(study, slow_study):
    answer = ask(slow_study)
    assert answer.results["prior_share"] > 0.5
    assert "rests on prior assumptions" in answer.notes[-1]
    assert ask(study).results["prior_share"] is None


def test_rounding_is_no_error_in_a_value_that_is_read_off(study):
    sources = tuple(replace(source, resolution=0.1) for source in study.record.sources)
    record = replace(study.record, sources=sources)
    rounded = Study(record, fitted=replace(study.fit, record=record))
    assert "have no error" in ask(rounded, replace(QUICK, aim="mean")).lead
    fast, slow = ask(rounded, replace(QUICK, aim="reconstruct")).results["typical_errors"]
    assert fast == 0 < slow


def test_a_click_on_the_map_enters_those_prices(study):
    shown = ask(study)
    entered = advice.take_prices(study, shown, Click(MAP_TITLE, 1.234, 987))
    assert (entered.sample, entered.error) == (1.2, 990)
    assert ask(study, entered).results["action"] == "switch"
    assert advice.take_prices(study, shown, Click("Another figure", 1, 1)) is None


def test_after_a_trial_it_shows_what_changed(study, slow_study, even):
    answer = finish(change.answer(study.with_settings(even)))
    assert answer.lead.startswith("The faster data")
    before, after = ask(slow_study).results, ask(study).results
    assert answer.results["errors_before"] == pytest.approx(before["typical_errors"], rel=0.05)
    assert answer.results["errors_after"] == pytest.approx(after["typical_errors"])
    with pytest.raises(engine.MultirateError, match="add its file"):
        finish(change.answer(slow_study))


def test_the_report_opens_with_the_advice_and_its_assumptions(study, even):
    priced = study.with_settings(even)
    lead, brief, assumed, *_ = outline(priced, [(SECTIONS[0], ask(priced))]).chapters[0].blocks
    assert lead.text.startswith("Run a trial")
    assert "How sure is this?" in dict(brief.rows)
    assert dict(assumed.rows)["Planned for"].startswith("500 years")


def test_typed_costs_give_advice_and_impossible_ones_are_refused(window, settle, record, qtbot):
    window.open_record(record)
    view = window.show_section("decision")
    settle()

    def enter(field, text):
        editor = view.form.editor(field)
        editor.setText(text)
        qtbot.keyClick(editor, Qt.Key.Key_Return)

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
    ):
        enter(field, text)
        assert view.form.editor(field).property("failed"), field
    assert window.document.study.chosen == accepted
