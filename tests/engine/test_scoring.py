import numpy as np
import pytest
import statsmodels.api as sm

from engine.scoring import Scored, iterates, step_uphill
from engine.spectra.aliasing import alias_grid, alias_spectra, assignments


def test_scoring_reaches_a_poisson_regression_from_far_away():
    rng = np.random.default_rng(0)
    design = np.c_[np.ones(200), rng.normal(size=200)]
    counts = rng.poisson(np.exp(design @ [3, 0.5]))

    def at(theta):
        if np.abs(theta).max() > 50:
            return None
        mean = np.exp(design @ theta)
        score = design.T @ (counts - mean), design.T * mean @ design
        return Scored(theta, counts @ design @ theta - mean.sum(), lambda: score)

    path = list(iterates(at, at(np.array([-4.0, 0.0])), 1e-10))
    assert (np.diff([point.log_density for point in path]) > 0).all()
    reference = sm.GLM(counts, design, sm.families.Poisson()).fit()
    assert path[-1].theta == pytest.approx(reference.params, abs=1e-7)
    assert np.abs(step_uphill(at, path[0], longest=0.5).theta - path[0].theta).max() == 0.5


def test_assignments_number_as_theory_says_with_the_fewest_pieces_first():
    assert len(set(assignments([range(3)] * 2))) == 3**2
    pieces = [sum(map(len, way)) for way in assignments([range(3)] * 2, most_pieces=3)]
    assert len(pieces) == (2**3 - 1) ** 2
    assert pieces == sorted(pieces)


@pytest.mark.parametrize("interval", [2, 3, 4])
def test_alias_spectra_put_a_peak_on_each_of_its_aliases(interval):
    grid = alias_grid(interval)
    spectra = alias_spectra(5 * np.exp(-(((grid - 0.05) / 0.02) ** 2)), interval)
    aliases = {round(abs(k / interval + s * 0.05), 2) for k in range(interval) for s in (1, -1)}
    peaks = grid[spectra.argmax(axis=1)]
    assert all(np.abs(peaks - alias).min() < 0.01 for alias in aliases if alias <= 0.5)
