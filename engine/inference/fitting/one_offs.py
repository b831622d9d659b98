"""Heavy tails in a short record: a value that its neighbours cannot explain is partly a one-off.

It then sways them and the seasonal pattern less. This is one step of fitting Student's t as a scale
mixture, and comes after the draws, so the spectrum and the bands keep the value.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from engine.arrays import Floats, Ints
from engine.inference.likelihood.dataset import Dataset
from engine.inference.model.blocks import Block
from engine.inference.model.design import Coefficients, Design
from engine.inference.model.priors import ONE_OFF
from engine.inference.posterior.draws import Draws


def with_one_offs(leader: Draws) -> Dataset:
    """The first and last values are spared, since there a one-off may be a lasting change. So are
    readings with unseen steps beside them, where nothing shows that the series came back."""
    data, rows = leader.data, leader.data.rows
    if not data.layout.exact or data.censored:
        return data
    whitener = leader.whitener()
    excess = whitener.transposed(whitener(data.residuals)) ** 2 / whitener.precisions - ONE_OFF
    touching = rows.starts[1:] == rows.ends[:-1] + 1
    odd = np.flatnonzero((excess[1:-1] > 0) & touching[1:] & touching[:-1]) + 1
    if not len(odd):
        return data
    own = rows.sums.take(odd)
    sizes = excess[odd] / 2 / whitener.precisions[odd] / own.total(own.weights)
    variances = np.repeat(sizes, own.widths)
    block = Block("One-offs", "one-off", partial(_impulses, own.steps), variances[None], size=1.0)
    unfitted = Coefficients(Design((block,), variances), 0 * variances, np.diag(np.sqrt(variances)))
    return replace(data, coefficients=data.coefficients.joined(unfitted))


def _impulses(at: Ints, steps: Ints) -> Floats:
    return np.asarray(steps[:, None] == at, float)
