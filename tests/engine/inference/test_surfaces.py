from dataclasses import replace

import numpy as np
import pytest
from statsmodels.tsa.statespace.sarimax import SARIMAX

from engine import MultirateError, Record, peak_likelihood
from engine.inference.likelihood.gaussian import exact_log_likelihood
from engine.inference.likelihood.grid_likelihood import GridLikelihood
from engine.inference.likelihood.residual_rows import residual_rows, stated_rows
from engine.inference.surfaces.climbing import climb
from engine.inference.surfaces.models import Coefficients, Peaks
from engine.inference.surfaces.modes import map_surface
from engine.inference.surfaces.slices import Slice, affordable_rows, best_point, with_fast_values
from engine.inference.surfaces.splits import split_modes
from engine.simulation.plans import Plan, simulate
from engine.simulation.processes import SarmaProcess
from engine.spectra.arma import Arma
from engine.spectra.sarma import Sarma
from engine.work import finish

FREQUENCIES = np.array([0, 0.03, 1 / 12, 0.25, 0.4, 0.5])


def peaked(counts=(128, 32), intervals=(2, 1), peaks=(1 / 12,), seed=0, **plan):
    process = SarmaProcess.with_peaks(peaks, 0.9)
    return finish(simulate(process, Plan(counts, intervals, **plan), seed))[1]


def with_gaps(record):
    series = np.full(record.length, np.nan)
    for source in record.sources:
        series[source.times] = source.values
    return series


def box_of(record, model=None, held=(0.1, 0.9), axes=(0, 1)):
    return Slice.over(residual_rows(record), model or Peaks(), np.array(held), axes)


@pytest.mark.parametrize("plan", [{}, {"missing": 0.3}, {"counts": (40, 200), "intervals": (1, 2)}])
@pytest.mark.parametrize("modulus", [0.3, 0.9, 0.99])
def test_peak_likelihood_matches_statsmodels(plan, modulus):
    record = peaked(**plan)
    # Statsmodels' own steady state is switched off: it is only accurate to about 1e-9 a row.
    model = SARIMAX(with_gaps(record), order=(2, 0, 0), tolerance=0)
    ar = [(2 * modulus * np.cos(2 * np.pi * f), -(modulus**2)) for f in FREQUENCIES]
    expected = [model.loglike([*phi, 1.7]) for phi in ar]
    found = peak_likelihood(record, FREQUENCIES, modulus, 1.7)
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-6)


def test_a_seasonal_surface_matches_statsmodels_with_the_variance_profiled_out():
    record, model = peaked(), Coefficients(Sarma(1, 1, 1, 1, 4))
    points = model.spread(8, 0.9)
    reference = SARIMAX(
        with_gaps(record), order=(1, 0, 1), seasonal_order=(1, 0, 1, 4), concentrate_scale=True,
        tolerance=0,
    )  # fmt: skip
    found = GridLikelihood(stated_rows(record))(model.arma(points))
    np.testing.assert_allclose(found, [reference.loglike(p) for p in points], rtol=0, atol=1e-6)


def random_record(seed):
    """Overlapping totals, means and filters at several rates, with gaps and an outage."""
    rng, sources = np.random.default_rng(seed), []
    for kind in rng.choice(["point", "sum", "mean", "filter"], 3):
        width = 1 if kind == "point" else int(rng.integers(2, 60 if seed % 4 == 0 else 6))
        gaps = np.where(rng.random(40) < 0.1, rng.integers(1, 9, 40), rng.integers(1, width + 3))
        gaps[30] += 700 * (seed % 3 == 0)
        times = width + rng.integers(100) + np.cumsum(gaps)
        source = Record.from_arrays(np.arange(40), rng.normal(size=40) * width**0.5).sources[0]
        weights = tuple(rng.normal(size=width)) if kind == "filter" else ()
        noise = 0.5 if kind == "filter" or seed % 2 else 0.0
        changes = {"kind": kind, "times": times, "widths": np.full(40, width), "filter": weights}
        sources.append(replace(source, noise=noise, **changes))
    return Record(tuple(sources))


@pytest.mark.parametrize("seed", range(12))
def test_any_record_matches_the_dense_likelihood(seed):
    record, model = random_record(seed), Coefficients(Sarma(2, seed % 3))
    rows, models = stated_rows(record), model.arma(model.spread(5, 0.9))
    expected = [exact_log_likelihood(rows, 2 * g) for g in models.autocovariance(record.length)]
    np.testing.assert_allclose(GridLikelihood(rows)(models, 2.0), expected, rtol=1e-8, atol=1e-6)


@pytest.mark.parametrize("seed", [1, 2, 4])
def test_the_profiled_variance_is_the_best_one(seed):
    likelihood = GridLikelihood(stated_rows(random_record(seed)))
    model = Arma.of_peaks(np.array([[0.2]]), np.array([[0.7]]))
    (log_likelihood,), (variance,) = finish(likelihood.work(model))
    low, at, high = (likelihood(model, variance * factor)[0] for factor in (0.998, 1, 1.002))
    assert at == pytest.approx(log_likelihood, abs=1e-7)
    assert max(low, high) < at


@pytest.mark.parametrize("scale", [1e-12, 1e12])
def test_units_level_and_trend_do_not_matter(scale):
    record = peaked(intervals=(3, 1), kind="sum")
    line = [(50 + 0.3 * (s.times - (s.widths - 1) / 2)) * s.widths for s in record.sources]
    sources = (
        replace(s, values=(s.values + a) * scale) for s, a in zip(record.sources, line, strict=True)
    )
    plain, moved = (finish(box_of(r).grid(9)) for r in (record, Record(tuple(sources))))
    np.testing.assert_allclose(moved + 160 * np.log(scale), plain, rtol=0, atol=1e-6)


@pytest.mark.parametrize(("step", "peak"), [(2, 1 / 12), (3, 0.08), (4, 0.06)])
def test_one_peak_has_a_mode_at_each_alias(step, peak):
    surface = finish(map_surface(box_of(peaked((400,), (step,), (peak,))), step, 80))
    modes = surface.modes[:step]
    folded = [abs(m.peaks[0] - round(m.peaks[0] * step) / step) for m in modes]
    # Moving the roots also changes the peak's skew, so past K = 2 the aliases are not exact.
    np.testing.assert_allclose(folded, peak, atol=0.03)
    assert len({int(m.peaks[0] * 2 * step) for m in modes}) == step
    assert [m.alias_of for m in modes] == [None] + [0] * (step - 1)
    if step == 2:
        np.testing.assert_allclose([m.share for m in modes], 0.5, atol=1e-3)


def test_two_peaks_have_four_modes_and_nine_ways_to_split():
    record = peaked((300,), (2,), (0.07, 0.32))
    surface = finish(map_surface(box_of(record, Peaks(2), (0.1, 0.2, 0.9, 0.9)), 2, 70))
    assert sum(m.alias_of == 0 for m in surface.modes) == 3
    top = surface.modes[0]
    splits = finish(split_modes(residual_rows(record), top.peaks, top.point[2:], 2))
    assert len(splits.ways) == splits.possible == 9
    np.testing.assert_allclose([way.share for way in splits.ways], 1 / 9, atol=1e-3)


@pytest.mark.parametrize("peaks", [(0.1,), (0.1, 0.4)])
def test_fast_values_tell_whether_power_is_split(peaks):
    rows = residual_rows(peaked((100, 150), peaks=peaks))
    best = finish(split_modes(rows, np.array([0.4]), np.array([0.9]), 2)).ways[0]
    np.testing.assert_allclose(best.frequencies[0], peaks, atol=0.02)
    assert best.share > 0.99


def test_the_false_mode_sinks_as_fast_values_are_added():
    record, gaps = peaked((128, 60)), []
    for count in 0, 5, 10:
        box = box_of(with_fast_values(record, count), axes=(0,))
        true, false = sorted(finish(map_surface(box, 2)).modes[:2], key=lambda mode: mode.peaks[0])
        gaps.append(true.log_likelihood - false.log_likelihood)
    assert gaps[0] == pytest.approx(0, abs=1e-5)
    assert 1 < gaps[1] < gaps[2]


def test_the_sources_parts_add_up_and_the_slow_one_is_symmetric():
    record = peaked()
    box = box_of(record)
    slow, fast = finish(box.source_parts(record, 11)).values()
    np.testing.assert_allclose(slow + fast, finish(box.grid(11)))
    np.testing.assert_allclose(slow, slow[::-1])


def test_shares_and_regions_agree_with_a_much_finer_grid():
    box = box_of(peaked((1500, 1), seed=3))
    coarse, fine = (finish(map_surface(box, 2, side)) for side in (25, 260))
    mass = np.exp(fine.log_likelihoods - fine.log_likelihoods.max())
    true = min(coarse.modes[:2], key=lambda mode: mode.peaks[0])
    assert true.share == pytest.approx(mass[:130].sum() / mass.sum(), abs=0.01)
    inside = mass[fine.log_likelihoods > fine.credible_floor(0.9)].sum() / mass.sum()
    assert inside == pytest.approx(0.9, abs=0.01)


def test_a_local_optimiser_stays_on_its_own_side():
    box = box_of(peaked((128, 3)))
    paths, maxima = finish(climb(box.log_likelihoods, np.array([[0.3, 0.7], [0.8, 0.7]])))
    np.testing.assert_allclose(box.points(paths[-1])[:, 0], [1 / 12, 5 / 12], atol=0.02)
    assert maxima[0] > maxima[1]


def test_the_best_point_is_the_maximum_likelihood_estimate():
    rows = residual_rows(peaked((200,), (1,)))
    reference = SARIMAX(rows.values, order=(2, 0, 1), concentrate_scale=True).fit(disp=False)
    found = finish(best_point(rows, Coefficients(Sarma(2, 1)), 0.9))
    np.testing.assert_allclose(found, reference.params, atol=2e-3)


def test_impossible_models_are_left_out_of_a_surface():
    box = box_of(peaked(), Coefficients(Sarma(0, 2)), (0.0, 0.0))
    surface = finish(map_surface(box, 2, 31))
    assert np.isfinite(surface.log_likelihoods).mean() == pytest.approx(0.5, abs=0.05)
    assert sum(mode.share for mode in surface.modes) == pytest.approx(1)


def test_a_very_long_record_keeps_its_short_source_whole():
    rows = affordable_rows(stated_rows(peaked((300_000, 50))), Peaks())
    assert 10_000 < len(rows) < 300_000
    assert np.sum(rows.sources == 1) == 50


@pytest.mark.parametrize("options", [{"modulus": 1.0}, {"variance": 0}, {"frequencies": [np.nan]}])
def test_bad_arguments_get_a_sentence(options):
    with pytest.raises(MultirateError):
        peak_likelihood(peaked(), **{"frequencies": [0.1], **options})


def test_an_exact_line_gets_a_sentence():
    with pytest.raises(MultirateError, match="straight line"):
        residual_rows(Record.from_arrays(np.arange(30), 1e6 + 0.1 * np.arange(30)))
