import numpy as np
import pytest
from scipy import linalg, signal

from engine.decisions.goal import Goal, Sampling
from engine.decisions.variance import error_variances
from engine.errors import MultirateError
from engine.spectra.sarma import sarma_log_density
from engine.work import finish


def spectrum(white=0.0, variance=1.0, **coefficients):
    def log_density(frequencies):
        density = variance * np.exp(sarma_log_density(frequencies, **coefficients))
        return np.log(density + white)[None]

    return log_density


def variance(log_density, goal, sampling, seasons=()):
    return finish(error_variances(log_density, goal, [sampling], seasons)).known.item()


def gain(log_density, step, kind, lead=1):
    goal = Goal(step, kind, lead)
    slow, fast = (variance(log_density, goal, Sampling(k, kind)) for k in (step, 1))
    return slow - fast


def row(measure, end, length):
    weights = np.zeros(length)
    weights[end - measure.width + 1 : end + 1] = 1 / measure.width if measure.kind == "mean" else 1
    return weights


def by_conditioning(log_density, goal, sampling, half=420):
    density = np.exp(log_density(np.arange(2**15 + 1) / 2**16)[0])
    covariance = linalg.toeplitz(np.fft.irfft(density)[: 2 * half])
    step, found = sampling.interval, []
    for due in half // step * step + np.arange(0, step, np.gcd(step, goal.interval)):
        last = 2 * half - 1 if goal.lead is None else due - goal.lead
        seen = np.array([row(sampling, end, 2 * half) for end in range(step, last + 1, step)])
        target = row(goal, due, 2 * half)
        cross = seen @ (covariance @ target)
        among = seen @ covariance @ seen.T + sampling.noise * np.eye(len(seen))
        found.append(target @ covariance @ target - cross @ np.linalg.solve(among, cross))
    return np.mean(found)


@pytest.mark.parametrize("step", [2, 3, 24, 168])
def test_white_noise_has_the_known_gains(step):
    white = spectrum(variance=2.5)
    assert gain(white, step, "point") == pytest.approx(0, abs=1e-9)
    assert gain(white, step, "sum") == pytest.approx((step - 1) * 2.5)
    assert gain(white, step, "mean") == pytest.approx((step - 1) * 2.5 / step**2)


@pytest.mark.parametrize("phi", [-0.9, 0.3, 0.8])
@pytest.mark.parametrize("step", [2, 3, 24])
def test_autoregressive_readings_have_the_known_variances(phi, step):
    process, goal = spectrum(ar=[phi]), Goal(step)
    slow = (1 - phi ** (2 * step)) / (1 - phi**2)
    assert variance(process, goal, Sampling(step)) == pytest.approx(slow, rel=1e-5)
    assert variance(process, goal, Sampling(1)) == pytest.approx(1, rel=1e-5)
    assert gain(process, step, "point", lead=step) == pytest.approx(0, abs=1e-4)


def test_totals_gain_mostly_from_fresher_data():
    process = spectrum(ar=[0.8])
    found = [
        variance(process, Goal(3, "sum", lead), Sampling(step, "sum"))
        for step, lead in ((3, 1), (1, 1), (1, 3))
    ]
    assert found == pytest.approx([12.1, 1.0, 10.2], abs=0.05)


@pytest.mark.parametrize("step", [3, 168])
def test_a_random_walk_loses_one_unit_for_each_step_unseen(step):
    assert gain(spectrum(ar=[1 - 1e-9]), step, "point") == pytest.approx(step - 1, rel=2e-3)


QUESTIONS = [
    (Goal(6, "mean", 2), Sampling(2, "mean")),
    (Goal(6, "sum", 5), Sampling(2, "sum")),
    (Goal(3, "sum", 1), Sampling(2, "sum", noise=0.3)),
    (Goal(3, "point", 2), Sampling(7)),
    (Goal(2, "mean", 5), Sampling(6, "mean")),
    (Goal(12, "mean", 0), Sampling(5)),
    (Goal(1, "point", None), Sampling(4, noise=0.1)),
    (Goal(1, "sum", None), Sampling(3, "sum")),
]


@pytest.mark.parametrize(("goal", "sampling"), QUESTIONS)
@pytest.mark.parametrize(
    ("process", "tolerance"),
    [
        (spectrum(ar=[-0.9, -0.8], ma=[0.5]), 1e-5),
        (spectrum(ar=[1.98, -0.9801], white=30), 0.01),
        (spectrum(seasonal_ar=[0.95], period=12, white=2), 0.01),
    ],
    ids=["peak", "trend", "season"],
)
def test_agrees_with_dense_conditioning(process, tolerance, goal, sampling):
    expected = by_conditioning(process, goal, sampling)
    assert variance(process, goal, sampling, (12,)) == pytest.approx(expected, rel=tolerance)


@pytest.mark.parametrize("lead", [None, 0, 1, 3])
def test_doubt_between_aliases_adds_what_conditioning_on_their_mixture_does(lead):
    """Samples at every second step see one and the same spectrum under both signs."""
    goal, sampling = Goal(1, "point", lead), Sampling(2)

    def both(frequencies):
        return np.concatenate([spectrum(ar=[phi])(frequencies) for phi in (0.8, 0.8, -0.8)])

    def mixture(frequencies):
        return np.log(np.exp(both(frequencies)).mean(axis=0, keepdims=True))

    known, aliasing, _ = finish(error_variances(both, goal, [sampling]))
    assert aliasing.mean() > 0.05 * known.mean()
    assert (known + aliasing).mean() == pytest.approx(by_conditioning(mixture, goal, sampling))


def test_a_spread_of_phases_stands_in_for_all_of_them():
    ages = np.arange(5, 5 + 168)
    expected = np.mean((1 - 0.98 ** (2 * ages)) / (1 - 0.98**2))
    found = variance(spectrum(ar=[0.98]), Goal(1, "point", 5), Sampling(168))
    assert found == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize(("goal", "sampling"), QUESTIONS)
def test_agrees_with_least_squares_on_a_simulated_series(goal, sampling):
    rng = np.random.default_rng(1)
    series = signal.lfilter([1, 0.4], [1, -1.1, 0.6], rng.standard_normal(240_000))

    def measured(measure):
        return np.convolve(series, row(measure, measure.width - 1, measure.width))[: len(series)]

    step, squares = sampling.interval, []
    samples = measured(sampling) + sampling.noise**0.5 * rng.standard_normal(len(series))
    due = np.arange(100 * goal.interval, len(series) - 200, goal.interval)
    for phase in np.unique(due % step):
        dates = due[due % step == phase]
        newest = (dates + (8 * step if goal.lead is None else -goal.lead)) // step * step
        dates, newest = dates[newest > 16 * step], newest[newest > 16 * step]
        seen = samples[newest[:, None] - step * np.arange(16)]
        squares.append(np.linalg.lstsq(seen, measured(goal)[dates])[1][0] / len(dates))
    found = variance(spectrum(ar=[1.1, -0.6], ma=[0.4]), goal, sampling)
    assert found == pytest.approx(np.mean(squares), rel=0.03)


@pytest.mark.parametrize("lead", [1, 4, 0, None])
def test_a_finer_grid_gives_the_same_error(lead):
    def on_grid(parts):
        phi = 0.8 ** (1 / parts)
        goal = Goal(3 * parts, "point", lead and lead * parts)
        return variance(spectrum(ar=[phi], variance=1 - phi**2), goal, Sampling(2 * parts))

    assert on_grid(5) == pytest.approx(on_grid(1), rel=1e-4)


def test_samples_that_give_the_due_value_leave_no_error():
    process = spectrum(ar=[0.99])
    assert variance(process, Goal(12, "mean", 0), Sampling(3, "sum")) == 0
    assert variance(process, Goal(4, "point", None), Sampling(2)) == 0


@pytest.mark.parametrize(
    "arguments", [(0,), (2.5,), (float("nan"),), (10**9,), (3, "total"), (3, "sum", -1)]
)
def test_impossible_goals_are_refused(arguments):
    with pytest.raises(MultirateError):
        Goal(*arguments)
