"""Where a record has a surprise that is one of a kind.

A river has many floods, and its errors' heavy tails explain the largest. So a surprise counts as a
shock only if Student's t, fitted to the record's other errors, could hardly have given it.
"""

from functools import partial
from operator import is_

import numpy as np
from scipy import special

from engine.arrays import Bools, Floats
from engine.inference.causes import Causes
from engine.inference.likelihood.dataset import Dataset
from engine.inference.likelihood.whitener import Whitener
from engine.inference.model import priors
from engine.inference.model.shocks import EARLIER, Episode, found_shock, is_flood, shocked_rows
from engine.inference.model.tails import student
from engine.inference.posterior.draws import Draws

_FEWEST_VALUES = 20
_MANY = 8  # other scores half as large: then the surprise is a habit of the series
_MOST_BOUNDS = 0.1  # of the values; with more, errors are not seen well enough to judge one


def next_shock(draw: Draws, causes: Causes) -> tuple[Episode, float] | None:
    """The likeliest candidate, with its score.

    In a short record a shock spoils the fit, and so the other errors too.
    There a candidate need only be large, and `is_confirmed` judges it after a new fit."""
    data, rows = draw.data, draw.data.rows
    if len(rows) < _FEWEST_VALUES or len(data.observations.bounded) > _MOST_BOUNDS * len(rows):
        return None
    whitener, usual = _whitener(draw)
    free = usual.copy()
    for span in causes.dismissed:
        last = span.first if span.last is None else span.last
        first, end = np.searchsorted(rows.ends, span.first), np.searchsorted(rows.starts, last + 1)
        free[max(first - EARLIER, 0) : end + EARLIER + 1] = False
    found = []
    scores = _scores(whitener, data, data.residuals)
    errors = _standardised(scores[0], scores[0], usual, data) * usual
    # A level shift hides in the random walk that it feeds, and stands out only from a new fit.
    shift = priors.SUSPECTED_SHIFT if data.layout.exact else priors.SHOCK_SCORE
    for own, least in zip(scores, (priors.SHOCK_SCORE, priors.SHOCK_SCORE, shift), strict=False):
        sizes = np.abs(_standardised(own, own, usual, data))
        row = int((sizes * free).argmax())
        if free[row] and sizes[row] >= least and not is_flood(rows, errors, row):
            others = usual.copy()
            others[max(row - EARLIER, 0) : row + min(priors.SHOCK_VALUES, len(rows) // 4)] = False
            found.append((_chance(sizes[row], sizes[others], len(rows)), -sizes[row], row))
    chance, size, row = min(found, default=(np.inf, 0.0, 0))
    if chance > (1.0 if data.layout.exact else priors.SHOCK_CHANCE):
        return None
    return found_shock(rows, row, wild=-size > priors.WILD), -size


def is_confirmed(draw: Draws, shock: Episode) -> bool:
    """Whether the shock stands out from the errors of a fit that allows for it."""
    data, rows = draw.data, draw.data.rows
    effect = rows.apply(lambda steps: data.coefficients.effect(steps, partial(is_, shock)))
    if not effect.any() or not data.layout.exact:
        return bool(effect.any())
    whitener, usual = _whitener(draw)
    near = (rows.ends >= shock.starts[0]) & (rows.starts <= shock.ends[-1])
    clean, shocked = (_scores(whitener, data, data.residuals + k * effect) for k in (0, 1))
    for others, own in zip(clean, shocked, strict=True):
        size = np.abs(_standardised(own, others, usual, data))[near].max()
        sizes = np.abs(_standardised(others, others, usual, data))[usual]
        if size >= priors.SHOCK_SCORE and _chance(size, sizes, len(rows)) < priors.SHOCK_CHANCE:
            return True
    return False


def _whitener(draw: Draws) -> tuple[Whitener, Bools]:
    """With the rows that it counts and that no shock explains."""
    data = draw.data
    whitener = draw.whitener()
    shocked = shocked_rows(data.design, data.rows, whitener.diagonal)
    return whitener, (whitener.diagonal > 0) & ~shocked


def _scores(whitener: Whitener, data: Dataset, values: Floats) -> list[Floats]:
    """The one-step errors, and the scores of a one-off and of a level shift at each value."""
    errors = whitener(values)
    if len(values) > priors.DESIGN_ROWS:
        return [errors]
    pulls = whitener.transposed(errors)
    one_offs = pulls / np.sqrt(whitener.precisions.clip(min=1e-300))
    return [errors, one_offs, np.cumsum((pulls * data.rows.masses)[::-1])[::-1]]


def _standardised(scores: Floats, like: Floats, usual: Bools, data: Dataset) -> Floats:
    """By the median and the spread of scores `like` them, in each source that has enough."""
    sources, result = data.rows.sources, np.zeros(len(scores))
    counts = np.bincount(sources, usual)
    for source in np.flatnonzero(np.bincount(sources)) if usual.any() else ():
        own = sources == source
        some = like[own & usual if counts[source] >= _FEWEST_VALUES else usual]
        centre = np.median(some := some[:: len(some) // 5000 + 1])
        away = np.abs(some - centre)
        size = max(np.median(away) / 0.674, np.quantile(away, 0.8) / 1.28, 1e-9 * away.max())
        result[own] = (scores[own] - centre) / (size or 1e-9)
    return result


def _chance(size: float, others: Floats, count: int) -> float:
    """That the largest of so many errors has this size, under the others' tails."""
    if not others.any():
        return 0.0
    if size < priors.WILD and np.sum(others > size / 2) >= _MANY:
        return np.inf
    degrees, variance, _ = student(others**2)
    return float(2 * count * special.stdtr(degrees, -size / variance**0.5))
