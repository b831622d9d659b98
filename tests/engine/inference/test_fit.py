import numpy as np
import pytest

from engine import MultirateError, Record, fit
from engine.inference.diagnostics.peaks import find_peaks
from engine.inference.fitting.fit import fit_work
from engine.inference.settings import FitSettings

FREQUENCIES = (np.arange(64) + 0.5) / 128


def ends(band):
    return np.array([band.lower, band.centre, band.upper])


@pytest.mark.parametrize("seed", range(3))
def test_every_second_reading_gives_a_symmetric_band(cycle, sampled, seed):
    record = sampled(cycle().values(256, seed), 2, 128)
    band = ends(fit(record).log_spectrum(FREQUENCIES))
    np.testing.assert_allclose(band, band[:, ::-1], atol=1e-6)


@pytest.mark.parametrize("frequency", [1 / 12, 5 / 12])
def test_fast_values_pick_the_true_alias(cycle, sampled, frequency):
    result = fit(sampled(cycle(frequency).values(300), 2, 128))
    band = result.log_spectrum([frequency, 0.5 - frequency])
    assert band.lower[0] > band.upper[1] + 2


def test_bands_cover_spectra_that_are_in_no_family(sampled):
    """A flat floor with a Gaussian bump: neither rational nor a short cosine series."""
    covered, whole = [], []
    for seed in range(16):
        random = np.random.default_rng(seed)
        centre, grid = random.uniform(0.05, 0.45), np.fft.rfftfreq(4096)
        truth, density = (
            1 + 12 * np.exp(-(((w - centre) / 0.06) ** 2)) for w in (FREQUENCIES, grid)
        )
        x = np.fft.irfft(np.sqrt(density) * np.fft.rfft(random.normal(size=4096)))
        result = fit(sampled(x[:240], 2, 70, ["point", "sum"][seed % 2]))
        for style, tally in ("pointwise", covered), ("simultaneous", whole):
            band = result.log_spectrum(FREQUENCIES, style=style)
            tally.append((band.lower < np.log(truth)) & (np.log(truth) < band.upper))
    assert 0.8 < np.mean(covered) < 0.97
    assert np.all(whole, axis=1).mean() >= 0.6 > np.all(covered, axis=1).mean()


@pytest.mark.parametrize("factor", [1e-12, 37.3, 1e12])
def test_units_change_nothing_but_the_units(sales, sampled, factor):
    x, times = sales(96), np.arange(108)
    plain, scaled = (fit(sampled(x * k, 3, 24, "sum", 12)) for k in (1, factor))
    spectrum = ends(scaled.log_spectrum(FREQUENCIES)) - 2 * np.log(factor)
    np.testing.assert_allclose(spectrum, ends(plain.log_spectrum(FREQUENCIES)), atol=1e-6)
    np.testing.assert_allclose(
        ends(scaled.predict(times)) / factor, ends(plain.predict(times)), 1e-6
    )


def test_on_the_linear_scale_a_shift_changes_nothing_but_the_level(cycle, sampled):
    x, times = cycle().values(120), np.arange(130)
    plain, moved = (fit(sampled(x + c, 3, 30, "sum"), scale="linear") for c in (0, 1000))
    spectra = (ends(result.log_spectrum(FREQUENCIES)) for result in (plain, moved))
    np.testing.assert_allclose(*spectra, atol=1e-6)
    np.testing.assert_allclose(
        ends(moved.predict(times)) - 1000, ends(plain.predict(times)), atol=1e-6
    )


def test_a_seed_repeats_and_another_agrees_closely(cycle, sampled):
    record = sampled(cycle().values(200), 2, 80)
    first, again, other = (fit(record, seed=s).log_spectrum(FREQUENCIES).centre for s in (4, 4, 5))
    assert np.array_equal(first, again)
    assert 0 < np.abs(first - other).max() < 0.2


@pytest.mark.parametrize("added", ["walk", "season"])
def test_an_aliased_cycle_is_found_beside_a_trend_or_season(cycle, sampled, added):
    process, steps, errors = cycle(0.38), np.arange(290), []
    for seed in range(4):
        walk = 0.5 * np.random.default_rng(seed + 9).normal(size=290).cumsum()
        other = walk if added == "walk" else 6 * np.sin(2 * np.pi * steps / 12)
        result = fit(sampled(process.values(290, seed) + other, 2, 128, period=12))
        near = np.linspace(0.3, 0.46, 20)
        errors.append(result.log_spectrum(near).centre - process.log_density(near))
    assert np.mean(np.square(errors)) < 0.12


def test_tides_are_found_and_forecast(cycle):
    steps, tides = np.arange(2100), {1 / 12.42: 3, 1 / 23.93: 1.5, 1 / 6.21: 0.6}
    mean = sum(size * np.cos(2 * np.pi * f * steps + 1 / f) for f, size in tides.items())
    noise = cycle(0.0, 0.3)
    result = fit(Record.from_arrays(steps[:2000], (mean + noise.values(2100))[:2000]))
    assert sorted(p.frequency for p in find_peaks(result)) == pytest.approx(sorted(tides), abs=3e-4)
    between = np.array([0.02, 0.06, 0.12, 0.25, 0.45])
    assert result.log_spectrum(between).centre == pytest.approx(noise.log_density(between), abs=0.2)
    assert np.std(result.predict(steps[2000:]).centre - mean[2000:]) < 0.4


def test_a_long_record_gets_the_detail_of_a_rough_spectrum():
    random, grid = np.random.default_rng(0), np.arange(4097) / 8192
    waves = np.cos(2 * np.pi * np.outer(np.arange(1, 51), grid))
    truth = 0.7 * 0.95 ** np.arange(50) * random.normal(size=50) @ waves
    x = np.fft.irfft(np.exp(truth / 2) * np.fft.rfft(random.normal(size=8192)))[:6000]
    band = fit(Record.from_arrays(np.arange(6000), x)).log_spectrum(grid)
    assert np.mean((band.centre - truth) ** 2) < 0.03
    assert np.mean((band.lower < truth) & (truth < band.upper)) > 0.8


def test_the_evidence_finds_trend_season_and_scale(cycle, sales, sampled):
    growing = fit(sampled(sales(144), 3, 36, "sum", 12))
    assert min(growing.shares.trend, growing.shares.season, growing.shares.log_scale) > 0.9
    assert max(growing.lines, key=lambda line: line.variance).frequency == pytest.approx(1 / 12)
    steady = fit(sampled(cycle(0.2).values(250), 1, 0, period=12))
    assert max(steady.shares.trend, steady.shares.season) < 0.05 and not steady.lines
    assert steady.shares.families[0][0] == "AR(2)"


def test_a_line_has_the_variance_of_its_sinusoid():
    times = np.arange(240)
    x = 3 * np.cos(2 * np.pi * times / 12 + 1) + 0.3 * np.random.default_rng(0).normal(size=240)
    assert fit(Record.from_arrays(times, x, period=12)).lines[0].variance == pytest.approx(4.5, 0.1)


def test_work_starts_with_a_picture_and_moves_forward(cycle, sampled):
    steps = list(fit_work(sampled(cycle().values(100), 2, 40), FitSettings()))
    assert np.isfinite(steps[0].partial.log_spectrum(FREQUENCIES).centre).all()
    assert all(0 <= step.fraction <= 1 for step in steps) and steps[-1].fraction > 0.7


NOISE = np.random.default_rng(0).normal(size=120)
TIMES = np.arange(120.0)
AWKWARD = {
    "exact line": (2 * TIMES + 5, 245, 1),
    "sinusoid": (np.sin(TIMES), np.sin(120), 0.05),
    "alternating": ((-1) ** TIMES, 1, 0.05),
    "four values": (np.array([1.0, 3, 2, 2.5]), 2.2, 2),
    "random walk": (np.cumsum(NOISE), NOISE.sum(), 1),
    "twice summed": (np.cumsum(np.cumsum(NOISE)), np.cumsum(NOISE).sum() + NOISE.sum(), 3),
    "small on a large level": (1e12 + NOISE, 1e12, 1),
    "huge outlier": (np.where(TIMES == 60, 1e9, NOISE), 0, 0.5),
    "one step": (1.0 * (TIMES > 60), 1, 0.2),
    "mostly zeros": (np.maximum(NOISE - 1, 0), 0, 0.2),
    "doubling": (1.2**TIMES, 1.2**120, 0.05 * 1.2**120),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_series_get_finite_sensible_answers(name):
    values, following, within = AWKWARD[name]
    result = fit(Record.from_arrays(np.arange(len(values)), values, period=12))
    spectrum, forecast = ends(result.log_spectrum(FREQUENCIES)), ends(result.predict([len(values)]))
    assert np.isfinite(spectrum).all() and np.isfinite(forecast).all()
    assert np.all(np.diff(forecast, axis=0) >= 0) and np.all(spectrum[0] <= spectrum[2])
    assert forecast[1, 0] == pytest.approx(following, abs=within)


@pytest.mark.parametrize(
    ("values", "options", "cause"),
    [
        (np.full(50, 3.0), {}, "constant"),
        (NOISE[:3], {}, "at least 4 values"),
        (NOISE, {"scale": "log"}, "above zero"),
        (NOISE, {"method": "magic"}, "“magic” is none"),
        (NOISE, {"seed": -1}, "seed"),
    ],
)
def test_what_cannot_be_fitted_gets_a_sentence(values, options, cause):
    with pytest.raises(MultirateError, match=cause):
        fit(Record.from_arrays(np.arange(len(values)), values), **options)
