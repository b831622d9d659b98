import numpy as np
import pytest

from engine.errors import MultirateError
from engine.simulation.plans import Plan, simulate
from engine.simulation.processes import SarmaProcess
from engine.work import finish
from gui.analysis.section import Click
from gui.analysis.study import Study
from gui.examples import EXAMPLES
from gui.pages.likelihood.settings import LikelihoodSettings
from gui.pages.likelihood.surface import SECTION


@pytest.fixture(scope="module")
def aliased():
    return finish(EXAMPLES["aliased"].load())


def answer(study, **settings):
    return finish(SECTION.answer(study.with_settings(LikelihoodSettings(**settings))))


def test_the_modes_are_level_until_fast_values_come(aliased):
    none, few = (answer(aliased, fast=count) for count in (0, 2))
    assert none.lead.startswith("These values cannot tell")
    modes = {column.name: list(column.values) for column in none.tables[0].columns}
    assert modes["Share"][:2] == pytest.approx([0.5, 0.5], abs=0.01)
    assert modes["Relation"][:2] == ["", "Alias of mode 1"]
    assert few.lead.startswith("A model with a peak at 2.4") and "times likelier" in few.lead


def test_each_sources_curve_adds_up_to_the_total(aliased):
    found = answer(aliased, up="none")
    slow, fast, total = (layer.y for layer in found.figures[0].layers[:3])
    assert np.ptp(slow + fast - total) < 1e-6
    np.testing.assert_allclose(slow, slow[::-1], atol=1e-6)


@pytest.mark.parametrize(("x", "verdict"), [(1.4, "short of the highest"), (4.5, ": the highest")])
def test_an_optimiser_started_at_a_click_stays_on_its_side(aliased, x, verdict):
    study = aliased.with_settings(LikelihoodSettings(fast=2))
    found = finish(SECTION.answer(study))
    clicked = SECTION.on_click(study, found, Click(found.figures[0].title, x, 0.8))
    found = finish(SECTION.answer(study.with_settings(clicked)))
    assert verdict in found.notes[0]
    spectrum = next(layer for layer in found.figures[1].layers if layer.name == "Clicked")
    assert spectrum.x[spectrum.y.argmax()] == pytest.approx(x, abs=0.1)


def test_a_click_on_an_impossible_model_gets_a_sentence(aliased):
    study = aliased.with_settings(LikelihoodSettings("sarma"))
    found = finish(SECTION.answer(study))
    with pytest.raises(MultirateError, match="not stationary"):
        SECTION.on_click(study, found, Click(found.figures[0].title, 1.9, 0.9))


def test_two_peaks_list_their_four_placings_and_nine_splits():
    process = SarmaProcess.with_peaks((0.06, 0.33), 0.9)
    study = Study(finish(simulate(process, Plan((200,), (2,))))[1])
    found = answer(study, model="two-peaks", split=True)
    assert "4 placings" in found.notes[0]
    assert len(found.tables[0]) >= 4 and len(found.tables[1]) == 9


def test_the_window_changes_the_model_and_its_axes(window, settle, aliased):
    window.document.load(aliased)
    view = window.show_section("likelihood")
    settle()
    assert view.form.editor("fast").maximum() == len(aliased.record.sources[1].times)
    for field, index in ("model", 2), ("across", 1), ("up", 1):
        view.form.editor(field).activated.emit(index)
        settle()
    assert view.answer.figures[0].x.label == "AR coefficient 2"
    assert view.answer.figures[0].tab == "Curve"
    assert view.form.editor("up").currentText() == "None: a curve"
