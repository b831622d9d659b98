import numpy as np
import pytest

import engine
from engine.decisions.goal import Goal, Sampling
from engine.decisions.hidden import Hidden
from engine.decisions.outlook import compare_rates
from engine.inference.posterior.lines import Pattern
from engine.work import finish

# Twelve independent monthly effects of unit variance, less their mean.
MONTHS = Pattern(np.arange(1, 7) / 12, np.zeros(6), np.diag(np.tile([2, 2, 2, 2, 2, 1], 2) / 12))


@pytest.mark.parametrize(
    ("goal", "sampling", "expected"),
    [
        (Goal(1, "sum", None), Sampling(3, "sum"), 2 / 3),
        (Goal(1, "point", None), Sampling(12), 11 / 12 * 2),
        (Goal(3, "sum"), Sampling(12, "sum"), 3 * 3 / 4),
        (Goal(3, "sum"), Sampling(3, "sum"), 0),
        (Goal(3, "sum"), Sampling(1, "sum"), 0),
        (Goal(1), Sampling(5), 0),
    ],
)
def test_a_pattern_that_the_samples_hide_is_error(goal, sampling, expected):
    errors = Hidden.of(MONTHS, goal, sampling, 11).errors(np.linspace(0.01, 0.99, 50))
    assert errors.mean() == pytest.approx(expected, rel=0.05)


def test_each_year_of_monthly_samples_shrinks_the_doubt_as_a_mean_does():
    hidden = Hidden.of(MONTHS, Goal(1, "sum", None), Sampling(3, "sum"), 11)
    learned = hidden.learned(np.arange(1, 37), np.ones(36, int), 2 * np.eye(36))
    assert learned[::12] == pytest.approx([2 / 3 * k / (k + 4) for k in range(4)], rel=0.02)


def fit_with(months):
    """Twelve years of a strong pattern, as quarterly totals but for the last months."""
    rng, steps = np.random.default_rng(0), np.arange(144)
    series = rng.normal(0, 5, 12)[steps % 12] + rng.normal(0, 1, 144)
    ends = np.r_[2 : 144 - months : 3, 144 - months : 144]
    totals, widths = np.diff(series.cumsum()[ends], prepend=0), np.diff(ends, prepend=-1)
    return engine.fit(engine.Record.from_arrays(ends, totals, widths, "sum", 12), scale="linear")


@pytest.mark.parametrize(("months", "least", "most"), [(0, 0.85, 1.15), (12, 0.95, 1.4)])
def test_filling_in_errs_as_much_as_the_fit_s_own_hindcast(months, least, most):
    """Errors are those of the long run, by when a pattern once seen may have drifted away."""
    fit = fit_with(months)
    error = finish(compare_rates(fit, Goal(1, "sum", None), 3, [1], "sum")).errors()[1]
    assert least < error / fit.paths(np.arange(120), 400).var(axis=0).mean() ** 0.5 < most


def test_a_trial_is_advised_just_to_learn_the_pattern():
    advice = engine.advise(fit_with(0), 1, "sum", 1, 100, 0, 6000, lead=None, current=3)
    assert (advice.action, advice.interval) == ("trial", 3)
    assert advice.trial.curve.changes[advice.trial.index] < 0.05
    assert 0.5 < advice.trial.net / advice.error_costs[1] < 1
    assert advice.trial.net < advice.perfect_information
