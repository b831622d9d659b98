from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.inference.causes import Shock
from engine.sampling.goals import GOALS, Exceedance, Fill, Mean
from engine.sampling.plans import Plan
from engine.sampling.promises import promises_work
from engine.work import finish

YEAR = 365.2425
OPTIONS = {"period": 120, "threshold": 0.5}


def promises(*arguments, **options):
    return finish(promises_work(*arguments, **options))


def thinned_means(x, interval, period):
    """The errors of period means along the last axis, at every phase."""
    blocks = x[..., : x.shape[-1] // period * period].reshape(*x.shape[:-1], -1, period)
    misses = [blocks[..., p::interval].mean(-1) - blocks.mean(-1) for p in range(interval)]
    return np.concatenate(misses, axis=-1)


def rms(x, axis=None):
    return np.sqrt(np.mean(np.square(x), axis=axis))


def test_promises_come_true_on_new_years_of_the_same_process(plain_fit, series):
    misses = thinned_means(series(0.8, (500, 600), 8), 12, 120)
    found = promises(plain_fit, Mean(120), [12], horizon=600)
    band, realised = found.band(), rms(misses, axis=1)
    assert band.centre == pytest.approx(rms(misses), rel=0.12)
    assert np.mean((band.lower < realised) & (realised < band.upper)) > 0.9
    assert band.upper < 3 * band.lower
    assert np.mean(np.abs(misses) < found.within(0.9).centre) == pytest.approx(0.9, abs=0.05)
    tolerance = found.within(0.9).centre[0]
    assert found.chances(0.999 * tolerance) < 0.9 <= found.chances(tolerance)
    assert found.squares.mean() == pytest.approx(band.centre**2)


def test_a_forecast_by_the_latest_sample_has_its_closed_form(plain_fit):
    exact = [np.mean(2 - 2 * 0.8 ** (3 + np.arange(k))) ** 0.5 for k in (1, 5)]
    late = engine.precision(plain_fit, "forecast", [1, 5], lead=1, delay=2).centre
    assert late == pytest.approx(exact, rel=0.06)
    assert engine.precision(plain_fit, "forecast", [1, 5], lead=3).centre == pytest.approx(late)


def test_a_longer_horizon_narrows_the_band(plain_fit):
    short, long = (
        engine.precision(plain_fit, "mean", 12, period=60, horizon=h) for h in (60, 1800)
    )
    assert long.upper / long.lower < 0.7 * short.upper / short.lower
    assert short.centre == pytest.approx(long.centre, rel=0.1)


@pytest.mark.parametrize("estimator", ["plain", "fit"])
@pytest.mark.parametrize("goal", GOALS)
def test_a_rate_does_not_depend_on_the_other_candidates(plain_fit, goal, estimator):
    alone = engine.precision(replace(plain_fit), goal, [6], estimator=estimator, **OPTIONS)
    among = engine.precision(replace(plain_fit), goal, [900, 1, 6], estimator=estimator, **OPTIONS)
    assert (alone.centre[0], alone.upper[0]) == (among.centre[2], among.upper[2])


@pytest.mark.parametrize("estimator", ["plain", "fit"])
@pytest.mark.parametrize("goal", GOALS)
def test_the_error_grows_with_the_interval(plain_fit, well_fit, goal, estimator):
    errors = engine.precision(
        plain_fit, goal, [1, 2, 3, 5, 8, 15, 30], estimator=estimator, **OPTIONS
    ).centre
    assert (np.diff(errors) > -0.02 * errors[1:]).all()
    options = {"period": YEAR / 14, "threshold": 105, "estimator": estimator}
    errors = engine.precision(well_fit, goal, [0.5, 1, 2, 6, 13], **options).centre
    assert (np.diff(errors) > -0.02 * errors[1:]).all()


@pytest.mark.parametrize("goal", ["mean", "exceedance"])
def test_the_luck_of_a_few_periods_makes_no_slower_rate_look_better(plain_fit, goal):
    errors = engine.precision(plain_fit, goal, [2, 3, 4, 5, 6, 10], period=360, threshold=1).centre
    assert (np.diff(errors) > 0).all()


def test_the_own_estimate_keeps_the_level_that_the_record_has_shown(plain_fit):
    """With next to no samples, it errs by no more than a period's mean varies."""
    error = engine.precision(plain_fit, "mean", 120, period=120, estimator="fit").centre
    assert error == pytest.approx((9 / 120) ** 0.5, rel=0.15)


def test_monthly_totals_make_up_the_year_whatever_their_lengths(weekly_fit):
    errors = engine.precision(weekly_fit, "total", [YEAR / 12, YEAR / 4], period=YEAR, pooled=True)
    assert not errors.upper.any()


@pytest.mark.parametrize("goal", ["fill", "mean", "percentile", "exceedance"])
def test_the_base_step_changes_nothing(well, well_fit, goal):
    coarse = engine.precision(well_fit, goal, [0.5, 1, 2], period=26, threshold=105).centre
    for step, count in ("1 week", 2), ("1 day", 14):
        fit, intervals = engine.fit(well[1].regrid(step)), count * np.array([0.5, 1, 2])
        fine = engine.precision(fit, goal, intervals, period=26 * count, threshold=105).centre
        assert fine == pytest.approx(coarse, rel=0.1)


def test_slow_readings_promise_what_the_unseen_days_give(well, well_fit):
    band = engine.precision(well_fit, "mean", [0.5, 1, 2], period=26)
    realised = np.array([rms(thinned_means(well[0], k, 364)) for k in (7, 14, 28)])
    assert ((band.lower < realised) & (realised < band.upper)).all()


@pytest.mark.parametrize("goal", GOALS)
def test_nothing_unobserved_is_exact(plain_fit, well_fit, goal):
    for estimator in "plain", "fit":
        options = {"period": 26, "threshold": 1e6, "estimator": estimator}  # never reached
        assert (engine.precision(well_fit, goal, [0.5, 1], **options).lower > 0).all()
        every, second = engine.precision(plain_fit, goal, [1, 2], **options).lower
        assert second > 0
        assert (every > 0) == (goal == "forecast")


def test_a_period_without_a_sample_has_no_plain_mean(weekly_fit):
    plain = engine.precision(weekly_fit, "mean", [YEAR, 2 * YEAR], period=YEAR).centre
    assert np.isfinite(plain).tolist() == [True, False]
    assert (
        0 < engine.precision(weekly_fit, "mean", 2 * YEAR, period=YEAR, estimator="fit").centre < 9
    )


def test_results_follow_the_unit(plain_fit):
    source = plain_fit.record.sources[0]
    record = engine.Record.from_arrays(source.times, 1e-9 * source.values)
    small = engine.fit(record, scale="linear", trend="no")
    for goal in "fill", "percentile":
        ours, theirs = (
            engine.precision(f, goal, [4], **OPTIONS).centre for f in (plain_fit, small)
        )
        assert 1e9 * theirs == pytest.approx(ours, rel=0.03)


def test_the_own_estimate_knows_the_weekly_pattern(weekly_fit):
    plain, own = (
        engine.precision(weekly_fit, "mean", 7, period=YEAR, estimator=e).centre
        for e in ("plain", "fit")
    )
    assert own < plain / 5


def test_a_free_indicator_leaves_only_the_error_of_what_it_does_not_explain(series):
    steps, cause, rest = np.arange(900), series(0.7, 900, 13), 0.3 * series(0.7, 900, 14)
    record, indicator = (engine.Record.from_arrays(steps, x) for x in (cause + rest, cause))
    fit = engine.fit(record, indicators=[indicator])
    plain = promises(fit, Mean(60), [10]).errors
    helped, alone = (
        promises(fit, Mean(60), [10], estimator="fit", indicators=on).errors for on in (True, False)
    )
    assert plain == pytest.approx(rms(thinned_means(cause + rest, 10, 60)), rel=0.15)
    assert helped / alone == pytest.approx(0.3 / 1.09**0.5, rel=0.25)


def test_a_total_is_exact_from_totals_whatever_month_the_record_ends_in(totals_fit):
    fit = engine.fit(totals_fit.record.between(0, 109))
    assert not engine.precision(fit, "mean", [1, 3, 6], period=12).upper.any()


def test_measurement_error_adds_in_squares(weekly_fit):
    plans = [3, Plan(3, noise=4.0), Plan(3, relative_noise=4 / 48), Plan(1, noise=4.0)]
    exact, noisy, relative, daily = promises(weekly_fit, Mean(63), plans).errors
    assert noisy**2 == pytest.approx(exact**2 + 16 / 21, rel=0.1)
    assert relative == pytest.approx(noisy, rel=0.02)
    assert daily**2 == pytest.approx(16 / 63, rel=0.1)


def test_a_survey_split_over_more_periods_knows_the_year_as_well(totals_fit):
    exact = engine.precision(totals_fit, "total", [1, 3, 12], period=12)
    assert not exact.upper.any()
    split = engine.precision(totals_fit, "total", [1, 3, 12], period=12, noise=6, split=3)
    assert split.centre == pytest.approx(6 * 4**0.5, rel=0.1)


def test_wrong_verdicts_match_their_frequency(plain_fit, series):
    over = series(0.8, (20_000, 120), 9) > 1
    fails, seems = over.mean(axis=1) > 0.15, over[:, ::10].mean(axis=1) > 0.15
    verdicts = promises(plain_fit, Exceedance(120, 1.0), [1, 10]).verdicts(0.15)
    assert verdicts.wrong_pass == pytest.approx([0, np.mean(fails & ~seems)], abs=0.03)
    assert verdicts.wrong_fail == pytest.approx([0, np.mean(~fails & seems)], abs=0.04)


def test_replay_is_thinning_and_corrects_a_wrong_fit(plain_fit):
    def timid(times, *arguments):
        paths = yield from plain_fit.paths_work(times, *arguments)
        return np.where(times < 1500, paths, paths / 3)

    wrong = replace(plain_fit)
    wrong.__dict__["paths_work"] = timid
    found = promises(wrong, Mean(100), [10])
    values = plain_fit.record.sources[0].values
    assert found.replayed == pytest.approx(rms(thinned_means(values, 10, 100)))
    assert found.errors == pytest.approx(found.replayed, rel=0.1)
    assert found.each[0].replay.fitted == pytest.approx(found.replayed[0] / 3, rel=0.2)


def test_errors_that_have_grown_steadily_are_promised_to_go_on_growing(series):
    steps = np.arange(4000)
    x = np.exp(steps / 2000 + 0.1 * series(0.6, 4000, 11))
    fit = engine.fit(engine.Record.from_arrays(steps[:2000], x[:2000]))
    promised = engine.precision(fit, "mean", 10, period=50, horizon=2000).centre
    assert promised == pytest.approx(rms(thinned_means(x[2000:], 10, 50)), rel=0.25)


def test_a_limit_that_the_series_is_about_to_reach_is_no_certainty(series):
    steps = np.arange(2000)
    x = 50 + steps / 200 + series(0.3, 2000, 12)
    fit = engine.fit(engine.Record.from_arrays(steps[:1000], x[:1000]))
    promised = engine.precision(fit, "exceedance", 10, period=100, threshold=58.5).centre
    assert x[:1000].max() < 58.5
    assert promised == pytest.approx(rms(thinned_means(x[1000:] > 58.5, 10, 100)), rel=0.5)


def test_a_shock_is_not_promised_to_recur(plain_fit):
    source = plain_fit.record.sources[0]
    values = source.values + 40 * (np.abs(source.times - 700) < 10)
    record = engine.Record.from_arrays(source.times, values)
    fit = engine.fit(record, scale="linear", trend="no", shocks=[Shock(691, 709)])
    shocked, calm = (engine.precision(f, "fill", 12).centre for f in (fit, plain_fit))
    assert shocked == pytest.approx(calm, rel=0.1)


def test_a_long_outage_is_not_simulated(series):
    times = np.r_[:80, 5_000_000:5_000_080]
    record = engine.Record.from_arrays(times, series(0.5, 160, 15), period=2_000_000)
    (promise,) = promises(engine.fit(record), Fill(), [4], horizon=200)
    assert promise.error == pytest.approx(promise.replay.error, rel=0.25)


def test_a_short_trial_is_replayed_on_shorter_periods(series):
    times = np.r_[0:2000:20, 2000:2100]
    fit = engine.fit(engine.Record.from_arrays(times, series(0.9, 2100, 10)[times]))
    (promise,), (slow,) = promises(fit, Mean(400), [5]), promises(fit, Fill(), [60])
    assert (promise.replay.spacing, promise.replay.last) == (1, 2099)
    assert 95 < promise.replay.period <= 101
    assert (slow.replay.spacing, slow.replay.interval) == (20, 60)


@pytest.mark.parametrize(
    ("goal", "intervals", "options", "cause"),
    [
        ("median", [2], {}, "goal is one of"),
        ("mean", [2], {}, "needs a period"),
        ("mean", [2], {"period": 0.5}, "at least one base step"),
        ("mean", [2], {"period": 1e9}, "at most"),
        ("exceedance", [2], {"period": 9}, "threshold"),
        ("percentile", [2], {"period": 9, "quantile": 90}, "from 0 to 1"),
        ("fill", [0], {}, "sampling interval"),
        ("fill", ["1 week"], {}, "sampling interval"),
        ("fill", [np.nan], {}, "sampling interval"),
        ("fill", [0.5], {}, "finer base step"),
        ("fill", [2], {"noise": -1}, "measurement error"),
        ("fill", [2, 3], {"noise": [1, 2, 3]}, "one for each"),
        ("fill", [2], {"estimator": "best"}, "estimator"),
        ("fill", [2], {"horizon": 0}, "horizon"),
        ("fill", [2], {"level": 90}, "level"),
        ("forecast", [2], {"lead": -1}, "lead"),
    ],
)
def test_bad_questions_name_their_cause(plain_fit, goal, intervals, options, cause):
    with pytest.raises(engine.MultirateError, match=cause):
        engine.precision(plain_fit, goal, intervals, **options)


def test_an_exact_rate_knows_as_well_as_the_others_how_often_a_period_fails(plain_fit):
    promises = finish(promises_work(plain_fit, Mean(100), [1, 2], horizon=500))
    exact, thinned = promises.each
    for allowance in np.quantile(thinned.truths, [0.1, 0.3, 0.5, 0.7, 0.9]):
        failing = promises.verdicts(allowance).failing
        assert failing[0] == pytest.approx(failing[1], abs=0.05)
    assert not exact.misses.any()
