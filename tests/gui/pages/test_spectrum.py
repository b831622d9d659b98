from dataclasses import replace
from typing import get_args

import numpy as np
import pytest

from engine import Record
from engine.inference.settings import FitSettings
from engine.simulation.plans import Plan, simulate
from engine.simulation.processes import SarmaProcess
from engine.work import finish
from gui.analysis.causes import CauseSettings
from gui.analysis.section import Drag
from gui.analysis.study import Study, Truth
from gui.examples import EXAMPLES
from gui.pages.spectrum.estimate import SECTION
from gui.pages.spectrum.settings import Rival, RivalSettings, SpectrumSettings
from gui.plots.figure import Points, Rule

PEAKED = SarmaProcess.with_peaks((0.4,), 0.85)
QUICK = FitSettings("linear-bayes")


def fitted(study, *settings):
    study = study.with_settings(*settings)
    return replace(study, fitted=finish(study.fit_work()))


def drawn(process, counts, intervals):
    truth = Truth(process.name, process.log_density(np.linspace(0, 0.5, 513)))
    return Study(finish(simulate(process, Plan(counts, intervals)))[1], truth=truth)


def answer(study, *settings):
    return finish(SECTION.work(study.with_settings(*settings)))


def layer(found, name):
    return next(each for each in found.figures[0].layers if each.name == name)


def column(found, title, name):
    table = next(table for table in found.tables if table.title == title)
    return next(each.values for each in table.columns if each.name.startswith(name))


@pytest.fixture(scope="module")
def aliased():
    return fitted(finish(EXAMPLES["aliased"].load()))


def test_the_page_names_the_true_cycle_in_the_users_units(aliased):
    found = answer(aliased)
    assert found.lead.startswith("The strongest cycle lasts 2.4") and "looks like 1" in found.lead
    assert found.figures[0].x.label == "Frequency (cycles per year)"
    assert dict(found.figures[0].top.ticks)[1.0] == "12 months"
    assert layer(found, "Nyquist limit").at == 3
    band, truth = layer(found, "90% band"), layer(found, "True spectrum")
    true = np.interp(band.x, truth.x, truth.y)
    assert np.mean((band.lower < true) & (true < band.upper)) > 0.7
    assert sum(column(found, "Families of spectra", "Weight")) == pytest.approx(1)


def test_the_slow_periodogram_is_mirrored_about_its_limit(aliased):
    dots = [each for each in answer(aliased).figures[0].layers if isinstance(each, Points)]
    own, images = dots[:2]
    inner = own.x < 3 - 1e-9
    np.testing.assert_allclose(images.x, 6 - own.x[inner][::-1])
    np.testing.assert_allclose(images.y, own.y[inner][::-1])


@pytest.mark.parametrize("style", ["simultaneous", "conservative"])
def test_the_other_bands_are_wider(aliased, style):
    usual, other = (
        layer(answer(aliased, SpectrumSettings(bands)), "90% band")
        for bands in ("pointwise", style)
    )
    assert np.mean(np.log(other.upper / other.lower)) > np.mean(np.log(usual.upper / usual.lower))


def test_slow_values_alone_leave_the_aliases_open():
    found = answer(fitted(drawn(PEAKED, (200,), (2,))))
    assert "steps or 2." in found.lead and "to tell which" in found.lead
    assert layer(found, "Prior decides").strength.any()
    assert any("prior and not the data" in note for note in found.notes)


def test_a_season_is_drawn_as_a_line_at_its_variance():
    steps = np.arange(240)
    values = 4 * np.sin(np.pi * steps / 6) + np.random.default_rng(0).standard_normal(240)
    found = answer(fitted(Study(Record.from_arrays(steps, values, period=12))))
    assert found.lead.startswith("A seasonal pattern repeats every 12 steps")
    line = layer(found, "Seasonal line (variance)")
    assert (line.x1[0], line.y1[0]) == pytest.approx((1 / 12, 8), rel=0.15)


def test_noise_has_no_cycle_and_an_outlier_is_named():
    values = np.random.default_rng(1).standard_normal(200)
    values[77] = 9
    found = answer(fitted(Study(Record.from_arrays(np.arange(200), values))))
    assert found.lead.startswith("No cycle stands out")
    assert any("step 77" in note for note in (*found.notes, *found.doubts))


def test_rivals_keep_the_variance_and_interpolation_moves_it_to_long_cycles():
    study = fitted(drawn(PEAKED, (200, 200), (2, 1)), QUICK)
    found = answer(study, RivalSettings(get_args(Rival)))
    variances = dict(zip(*(column(found, "Rivals", n) for n in ("Est", "Var")), strict=True))
    true = PEAKED.autocovariance(1)[0]
    del variances["Interpolated first"]
    short = dict(zip(*(column(found, "Rivals", n) for n in ("Est", "In cycles")), strict=True))
    assert short["Interpolated first"] < 0.5 * short["This fit"]
    assert len(variances) == 11
    assert list(variances.values()) == pytest.approx([true] * 11, rel=0.3)
    assert found.notes[0].startswith("Interpolating first leaves")
    covariance = next(figure for figure in found.figures if figure.tab == "Autocovariance")
    assert {"Fit", "Sample", "B-spline"} < {each.name for each in covariance.layers}


def test_a_rival_that_cannot_be_had_leaves_the_page_standing():
    study = fitted(Study(Record.from_arrays(np.arange(4), [1.0, 3, 2, 5])), QUICK)
    found = answer(study, RivalSettings(("welch", "multitaper")))
    assert found.notes[0].startswith("Left out: Welch; Multitaper. This needs at least 5 values")


def test_a_knot_is_dragged_in_the_plots_units_and_removed_past_the_end(aliased):
    study = aliased.with_settings(RivalSettings(("spline",), knots=(-0.05, 0.1, 0.3, 0.5)))
    found = answer(study)
    knots = [each for each in found.figures[0].layers if isinstance(each, Rule) and each.handle]
    assert [knot.at for knot in knots] == pytest.approx([1.2, 3.6])
    for place, expected in (4.8, (-0.05, 0.1, 0.4, 0.5)), (7, (-0.05, 0.1, 0.5)):
        assert SECTION.on_drag(study, found, Drag(knots[1].handle, place, place)).knots == expected


def test_the_window_redraws_as_the_smoothness_slider_moves(window, settle):
    window.document.load(drawn(PEAKED, (100, 100), (2, 1)).with_settings(QUICK))
    view = window.show_section("spectrum")
    settle()
    assert "Source by source" in {figure.tab for figure in view.answer.figures}
    rough = layer(view.answer, "Estimate").y
    slider = view.form.editor("smoothness")
    slider.setValue(slider.maximum())
    settle(lambda: view.current and window.fitter.fit.settings.smoothness > 0.8)
    assert np.ptp(np.log(layer(view.answer, "Estimate").y)) < np.ptp(np.log(rough))


@pytest.mark.parametrize("width", [1, 3])
def test_a_shock_is_kept_out_of_the_dots_as_it_is_out_of_the_curve(width):
    calm = np.random.default_rng(2).standard_normal(150)
    shocked = calm - 15 * (np.abs(np.arange(150) - 80) < 4)
    times = width * np.arange(1, 151) - 1
    span = f"{width * 77} to {width * 84 - 1}"
    plain, marked = (
        answer(fitted(Study(Record.from_arrays(times, x, width, "sum")).with_settings(causes)))
        for x, causes in ((calm, CauseSettings()), (shocked, CauseSettings(shocks=(span,))))
    )
    power = layer(plain, "Periodogram").y.mean()
    assert layer(marked, "Periodogram").y.mean() == pytest.approx(power, rel=0.25)


def test_the_weights_name_the_transform():
    values = np.exp(1.5 * np.random.default_rng(3).standard_normal(200))
    found = answer(fitted(Study(Record.from_arrays(np.arange(200), values))))
    (table,) = (table for table in found.tables if table.title == "Transforms")
    assert table.columns[0].values[0] == "Log"
    assert sum(table.columns[1].values) == pytest.approx(1)
