from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QPushButton
from scipy import signal, stats

from engine import MultirateError, Record
from engine.forecasting.settings import Prior, StateSpaceSettings
from engine.work import finish
from gui.analysis.study import Study
from gui.pages.models import mean, regimes, state_space
from gui.pages.models.mean_controls import MeanSettings
from gui.pages.models.regime_controls import RegimeSettings


def normals(count, seed=0):
    return np.random.default_rng(seed).normal(size=count)


def study_of(values, *settings, **more):
    return Study(Record.from_arrays(np.arange(len(values)), values), **more).with_settings(
        *settings
    )


def test_the_first_interval_allows_for_autocorrelation():
    answer = finish(mean.answer(study_of(signal.lfilter([1], [1, -0.8], normals(400)))))
    assert answer.lead.endswith("allowing for autocorrelation.")
    _, _, lower, upper, _ = (column.values for column in answer.tables[0].columns)
    widths = upper - lower
    assert widths[0] / widths[-1] == pytest.approx(3, rel=0.3)  # √((1 + φ) / (1 - φ))


def test_a_known_variance_gives_the_closed_form():
    values = 3 + normals(100, 1)
    prior = Prior(mean=0, strength=100, sd=1, sd_known=True)
    answer = finish(mean.answer(study_of(values, MeanSettings(prior=prior, errors="independent"))))
    assert answer.results["interval"].centre[0] == pytest.approx(values.sum() / 200)


def test_another_column_is_a_regressor():
    rain = Record.from_arrays(np.arange(200), normals(200, 1), name="Rain")
    values = 5 + 2 * rain.sources[0].values + 0.01 * normals(200)
    study = study_of(values, MeanSettings(first_column="Rain", trend=True), others=(rain,))
    answer = finish(mean.answer(study))
    assert answer.lead.startswith("One more of “Rain” goes with a change of ")
    assert answer.results["interval"].centre[-1] == pytest.approx(2, abs=0.005)
    with pytest.raises(MultirateError, match="no other series called “Rain”"):
        finish(mean.answer(replace(study, others=())))


def test_given_state_space_parameters_reach_the_steady_gain():
    settings = StateSpaceSettings(state_sds=(1.0,), noise_sd=1.0)
    answer = finish(state_space.answer(study_of(np.cumsum(normals(60)), settings)))
    assert "a weight of 62%" in answer.notes[0]  # the golden ratio


def test_regimes_are_named_only_where_there_are_some():
    assert finish(regimes.answer(study_of(normals(200)))).lead.startswith("There is no sign")
    values = normals(200) + np.repeat([0, 8, 0, 8], 50)
    assert "regime 1 of 2" in finish(regimes.answer(study_of(values))).lead


def test_the_mean_the_variance_and_the_next_value_are_as_in_the_textbook():
    values, n = 3 + 2 * normals(40, 2), 40
    answer, s = finish(mean.answer(study_of(values))), values.std(ddof=1)
    widening = np.sqrt((n - 1) / (n - 3))  # the standard deviation of Student's t
    assert answer.results["standard_error"] == pytest.approx(widening * s / n**0.5, rel=0.02)
    assert answer.tables[0].columns[-1].values[-1] == pytest.approx(stats.sem(values))
    assert answer.results["next_mean"] == pytest.approx(values.mean(), abs=0.07)
    assert answer.results["next_sd"] == pytest.approx(widening * s * (1 + 1 / n) ** 0.5, rel=0.02)
    exact, band = stats.invgamma((n - 1) / 2, scale=(n - 1) * s**2 / 2), answer.results["variance"]
    assert (band.lower, band.upper) == pytest.approx(exact.interval(0.9), rel=0.02)
    curve = next(figure for figure in answer.figures if figure.tab == "Variance").layers[-1]
    assert curve.y == pytest.approx(exact.pdf(curve.x), rel=0.01)


def test_typed_regimes_give_the_equilibrium_and_the_gain_from_knowing_the_regime():
    settings = RegimeSettings(means=(-1, 2), sds=(2, 0.5), transition=(0.9, 0.1, 0.3, 0.7))
    answer = finish(regimes.answer(study_of(normals(8), settings)))
    assert answer.results["mean"] == pytest.approx(-0.25)
    assert answer.results["variance"] == pytest.approx(9 * 3 / 16 + 3 + 1 / 16)
    _, means, sds, gaps = (column.values[2:] for column in answer.tables[0].columns)
    assert (*means, *gaps) == pytest.approx([-0.7, 1.1, -0.45, 1.35])
    assert sds[0] ** 2 == pytest.approx(9 * 0.09 + 3.6 + 0.025)


def test_the_estimates_can_be_copied_and_changed(window, settle):
    window.open_record(study_of(normals(200) + np.repeat([0, 8, 0, 8], 50)).record)
    view = window.show_section("regimes")
    settle()
    fitted, buttons = view.answer, {b.text(): b for b in view.form.findChildren(QPushButton)}
    buttons["Copy the estimates"].click()
    settle()
    assert "were given" in view.answer.method
    assert view.answer.detail.log_likelihood == pytest.approx(
        fitted.detail.log_likelihood, abs=0.01
    )
    buttons["Estimate all"].click()
    assert window.document.study.settings(RegimeSettings) == RegimeSettings()


@pytest.mark.parametrize("size", [0, 5])
def test_each_model_allows_for_a_season_if_there_is_one(size):
    steps = np.arange(121)
    season = size * (np.sin(steps * np.pi / 6) + (steps % 12 == 0))
    study = Study(Record.from_arrays(steps[:-1], season[:-1] + normals(120), period=12))
    answers = [finish(page.answer(study)) for page in (mean, state_space, regimes)]
    assert ["season" in " ".join([a.lead, *a.notes]).lower() for a in answers[:2]] == [size > 0] * 2
    assert answers[2].lead.startswith("There is no sign of regimes")
    states = next(table for table in answers[1].tables if table.title == "States")
    for centre, sd in (
        (answers[0].results["next_mean"], answers[0].results["next_sd"]),
        (column.values[120] for column in states.columns[1:3]),
        (column.values[0] for column in answers[2].tables[0].columns[1:3]),
    ):
        assert (centre, sd) == (pytest.approx(season[-1], abs=0.8), pytest.approx(1, abs=0.2))


def test_a_season_that_is_sampled_only_in_part_is_no_error():
    steps = np.flatnonzero(np.arange(240) % 12 < 7)
    record = Record.from_arrays(steps, 5 * np.sin(steps * np.pi / 6) + normals(140), period=12)
    answer = finish(mean.answer(Study(record).with_settings(MeanSettings(season=True))))
    assert answer.lead.endswith("allowing for the season.")


def test_every_tab_draws_and_the_prior_moves_the_mean(window, settle, record):
    window.open_record(record)
    for key in ("explore", "state-space", "regimes", "mean"):
        view = window.show_section(key)
        settle()
        for tab in {item.tab for item in (*view.answer.figures, *view.answer.tables)}:
            view.view.show_tab(tab)
            view.grab()
            assert view.view.plots or view.view.tables
    before, slider = view.answer.results["interval"], view.form.editor("prior.strength")
    slider.setValue(slider.maximum())
    settle()
    after = view.answer.results["interval"]
    assert after.upper[0] - after.lower[0] < 0.1 * (before.upper[0] - before.lower[0])
