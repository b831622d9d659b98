import json
from importlib import import_module

import numpy as np
import pytest

from engine.errors import MultirateError
from engine.simulation.experiments import BandSettings, ErrorSettings, InterpolationSettings
from engine.simulation.false_peak import FalsePeakSettings
from engine.work import finish
from gui.analysis.study import Study
from gui.dialogs.section import SectionDialog
from gui.report.formats import report_file
from gui.simulating.preview import SECTION
from gui.simulating.processes import GROUPS, PlanSettings, SimulationSettings

PROCESSES = [key for key, _ in GROUPS[0].controls[0].options]


def preview(*settings):
    return finish(SECTION.answer(Study().with_settings(*settings)))


@pytest.mark.parametrize("process", [name for name in PROCESSES if name != "walk"])
def test_each_process_has_the_variance_of_its_true_spectrum(process):
    record, truth = preview(SimulationSettings(process), PlanSettings((20_000,), (1,))).detail
    variance = 2 * np.trapezoid(np.exp(truth.log_density), np.linspace(0, 0.5, 1025))
    assert record.sources[0].values.var() == pytest.approx(variance, rel=0.15)


def test_a_random_walk_drifts_and_a_plan_can_take_totals():
    settings = SimulationSettings("walk", drift=5), PlanSettings((30, 20), (3, 1), "sum")
    slow, fast = preview(*settings).detail[0].sources
    assert (slow.kind, slow.interval, len(fast.values)) == ("sum", 3, 20)
    assert np.diff(slow.values).mean() == pytest.approx(45, rel=0.1)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (SimulationSettings("ar", ar=(1.2,)), "not stationary"),
        (PlanSettings((10, 10, 10)), "one interval for each"),
        (PlanSettings((10**9,), (1,)), "at most"),
    ],
)
def test_impossible_settings_get_a_sentence(settings, words):
    with pytest.raises(MultirateError, match=words):
        preview(settings)


@pytest.mark.parametrize(
    ("module", "settings", "words"),
    [
        ("false_peak", FalsePeakSettings(sets=20), "still a local peak"),
        ("errors", ErrorSettings(7, (64, 16), (1, 2)), "Over 7 random spectra, 64 values"),
        ("bands", BandSettings(128, (1, 2)), "bands hold the true spectrum"),
        ("interpolation", InterpolationSettings(2, method="linear-bayes"), "and interpolation"),
    ],
)
def test_each_experiment_runs_and_exports(application, module, settings, words):
    section = import_module(f"gui.simulating.{module}").SECTION
    study = Study().with_settings(settings)
    answer = finish(section.answer(study))
    assert words in answer.lead
    assert words.encode() in finish(report_file("html", study, [(section, answer)]))
    results = json.loads(finish(report_file("json", study, [(section, answer)])))
    assert results["sections"][section.key]["tables"][0]["columns"][0]["values"]


def test_a_new_simulation_opens_on_the_spectrum_with_its_truth(window, settle):
    window.entries["New simulation"].trigger()
    dialog = window.findChild(SectionDialog)
    settle(dialog.accept_button.isEnabled)
    dialog.accept_button.click()
    settle()
    answer = window.workspace.current.answer
    assert "True spectrum" in {layer.name for layer in answer.figures[0].layers}
    assert "2.4" in answer.lead


def test_closing_an_experiment_stops_it(window, settle):
    window.entries["Error by length and step"].trigger()
    dialog = window.findChild(SectionDialog)
    settle(lambda: dialog.view.answer)
    assert not dialog.view.current
    jobs = dialog.jobs
    dialog.reject()
    assert jobs.progress is None
