from dataclasses import replace

import numpy as np
import pytest
from scipy import signal

from engine import MultirateError, Record
from engine.forecasting.settings import Prior, StateSpaceSettings
from engine.work import finish
from gui.analysis.study import Study
from gui.pages.models import mean, regimes, state_space
from gui.pages.models.mean_controls import MeanSettings


def normals(count, seed=0):
    return np.random.default_rng(seed).normal(size=count)


def study_of(values, *settings, **more):
    return Study(Record.from_arrays(np.arange(len(values)), values), **more).with_settings(
        *settings
    )


def test_the_first_interval_allows_for_autocorrelation():
    answer = finish(mean.answer(study_of(signal.lfilter([1], [1, -0.8], normals(400)))))
    assert answer.lead.endswith("allowing for autocorrelation.")
    _, _, lower, upper = (column.values for column in answer.tables[0].columns)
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
