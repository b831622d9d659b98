import numpy as np
import pytest
from scipy import stats

from engine import Record
from engine.errors import FitError
from engine.inference.likelihood.imputation import censored_normal, imputed


def lab_series(count=2000, seed=0):
    """Lognormal, with a limit of detection that falls halfway."""
    truth = np.exp(np.random.default_rng(seed).normal(-3.2, 0.8, count))
    limits = np.where(np.arange(count) < count // 2, 0.06, 0.02)
    sides = -(truth < limits).astype(int)
    return truth, Record.from_arrays(np.arange(count), np.maximum(truth, limits), censored=sides)


def test_the_estimates_are_those_of_scipy():
    truth = np.random.default_rng(1).normal(0, 2, 300)
    sides = (truth > 2).astype(int) - (truth < -1)
    values = truth.clip(-1, 2)
    data = stats.CensoredData(values[sides == 0], left=values[sides < 0], right=values[sides > 0])
    law = censored_normal(values, sides)
    assert (law.mean, law.sd) == pytest.approx(stats.norm.fit(data), abs=1e-3)
    tails = [
        stats.norm(law.mean, law.sd).expect(conditional=True, **end)
        for end in ({"ub": -1}, {"lb": 2})
    ]
    assert law.expected(np.array([-1.0, 2.0]), np.array([-1, 1])) == pytest.approx(tails)


def test_a_falling_limit_makes_no_trend_and_no_bias():
    truth, record = lab_series()
    (source,), (given,) = imputed(record).sources, record.sources
    for half in (slice(1000), slice(1000, None)):
        assert source.values[half].mean() == pytest.approx(truth[half].mean(), rel=0.02)
    assert given.values[:1000].mean() > 1.25 * truth[:1000].mean()
    np.testing.assert_array_equal(np.sign(source.values - given.values), given.censored)


def test_spread_stand_ins_have_the_true_distribution():
    truth, record = lab_series()
    (source,) = imputed(record, spread=True).sources
    assert stats.ks_2samp(source.values, truth).statistic < 0.03


def test_units_do_not_matter_and_plain_records_pass_through(record):
    (source,) = lab_series(100)[1].sources
    laws = [censored_normal(source.values * unit, source.censored) for unit in (1, 1e6)]
    assert laws[1].sd == pytest.approx(laws[0].sd)
    assert imputed(record) is record


def test_bounds_alone_are_refused():
    with pytest.raises(FitError, match="only bounds"):
        imputed(Record.from_arrays(range(6), [1, 1, 1, 1, 2, 3], censored=[-1] * 4 + [0, 0]))
