"""Single draws that are ready to predict with: each has its design, its β and its scale."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from engine.inference.likelihood.dataset import Dataset
from engine.inference.model.blocks import Block
from engine.inference.model.components import LEVEL, trend_blocks
from engine.inference.model.design import Coefficients, Design
from engine.inference.model.indicators import Form
from engine.inference.model.scale import Scale
from engine.inference.model.seasons import Harmonics
from engine.inference.model.shocks import shocked_rows
from engine.inference.model.sums import Sums
from engine.inference.posterior.draws import Draws, Process, thin
from engine.inference.posterior.factors import cholesky, whitened

_SCALE_ROWS = 50_000  # the latest; before them the scale is the usual one
_INDICATOR_STEPS = 16_384  # ahead; further on, the error of forecasting one stays as it is
# So many cycles, and values for each column, leave no doubt about a pattern that is worth its cost.
_MANY_CYCLES, _MANY_VALUES = 50, 30


@dataclass(frozen=True, eq=False)
class Shared:
    """What the draws of one dataset and structure have in common. `leader` stands for them."""

    leader: Draws

    @cached_property
    def design(self) -> Design:
        return _design(self.leader, self.leader.typical[0])

    @cached_property
    def uncertain(self) -> Design:
        """The part of the design whose doubt is carried into predictions."""
        data = self.leader.data

        def known(block: Block) -> bool:
            often = isinstance(block, Harmonics) and data.rows.span > _MANY_CYCLES * block.season
            return often and block.role == "season" and len(data.rows) > _MANY_VALUES * len(block)

        return self.design.only(lambda block: data.layout.exact or not known(block))

    @cached_property
    def columns(self) -> Floats:
        return self.design.of_sums(self.leader.data.tangent[0])

    @cached_property
    def coefficients(self) -> Coefficients:
        """A long record pins the covariance down, so one generalised least squares serves all."""
        data, model = self.leader.data, self.leader.model
        gamma = model.autocovariance(self.leader.typical, data.layout.lags, model.structure.random)
        return self.design.posterior(*data.normal_equations(self.design, gamma[0]))


@dataclass(frozen=True, eq=False)
class Errors:
    """The one-step errors under the likeliest model of one dataset, and its indicators' own."""

    leader: Draws
    indicators_known: bool = False
    _of_indicators: dict[int, Floats] = field(default_factory=dict, repr=False)

    def of_indicators(self, last: int) -> Floats:
        """What forecasting them adds from the record's last step on, as a root of its covariance.

        It is drawn for a whole power of two of steps, so that the next question can use it too.
        """
        beta = self.leader.data.coefficients
        end, forms = self.leader.data.rows.ends[-1], beta.design.parts(beta.mean)
        ahead = min(max(32, 1 << int(last - end - 1).bit_length()), _INDICATOR_STEPS)
        if last <= end or self.indicators_known:
            return np.empty((1, 0))
        if ahead not in self._of_indicators:
            count = int(np.clip(_INDICATOR_STEPS * 32 // ahead, 32, 200))
            drawn = [
                form.errors(int(end) + ahead, own, count, seed)
                for seed, (form, own) in enumerate(forms)
                if isinstance(form, Form) and own.any()
            ]
            parts = [errors for errors in drawn if errors is not None]
            root = np.sum(parts, axis=0) / np.sqrt(count - 1) if parts else np.empty((1, 0))
            self._of_indicators[ahead] = root
        return self._of_indicators[ahead]

    @cached_property
    def scale(self) -> Scale:
        data, whitener = self.leader.data, self.leader.whitener()
        rows, precisions = data.rows, whitener.diagonal
        weights = (1 - data.noise * precisions**2) * (precisions > 0)
        weights[shocked_rows(data.design, rows, precisions)] = 0
        seen = np.flatnonzero(weights > 0)[-_SCALE_ROWS:]
        if not len(seen):
            return Scale()
        seasons = [b for b in data.design.blocks if isinstance(b, Harmonics) and b.role == "season"]
        variances = 1 / (precisions[seen] * rows.masses[seen].clip(min=1)) ** 2
        errors = whitener(data.residuals)[seen]
        innovation = float(np.quantile(variances, 0.25))
        scale = Scale.of(rows.ends[seen], errors, weights[seen], seasons, innovation)
        # A long record's variances are those of what β has left, which are too small by its share.
        spent = 0.0 if data.layout.exact else data.coefficients.freedom / len(rows)
        return replace(scale, size=(1 - min(spent, 0.5)) ** -0.5)


@dataclass(frozen=True, eq=False)
class Member:
    model: Process
    data: Dataset
    theta: Floats
    shared: Shared
    errors: Errors
    shift: float = 0.0  # of the remainder's mean: see `margins.py`
    stretch: float = 1.0  # a factor on every sd
    smearing: tuple[float, float] = (0.0, 0.0)  # see `smearing.py`

    @cached_property
    def remainder(self) -> float:
        """The variance of the random part, less its trend and season."""
        return float(self.autocovariance(1, np.eye(1, len(self.model.structure.random))[0])[0])

    def autocovariance(self, lags: int, keep: Floats | None = None) -> Floats:
        """Of the random part u, or of the terms that `keep` picks from it."""
        random = self.model.structure.random
        keep = random if keep is None else random * keep
        return np.asarray(self.model.autocovariance(self.theta[None], lags, keep)[0])

    def root(self, near: Ints, sums: Sums, gamma: Floats) -> Floats:
        """The Cholesky factor of the covariance of these rows, which have these sums."""
        return cholesky(sums.covariance(sums, gamma), self.data.noise[near])

    @cached_property
    def coefficients(self) -> Coefficients:
        data = self.data
        if not data.layout.exact:
            return self.shared.coefficients
        root = self.root(
            np.arange(len(data.rows)), data.tangent[0], self.autocovariance(_lags(data))
        )
        white = whitened(root, self.shared.columns, data.tangent[1][:, None])
        products = white.T @ white
        design = _design(self.shared.leader, self.theta)
        return design.posterior(products[:-1, :-1], products[:-1, -1])


def members_of(
    groups: tuple[Draws, ...], most: int, indicators_known: bool = False
) -> list[Member]:
    """At most that many, in which each group keeps its share."""
    shared: dict[tuple[Dataset, object], Shared] = {}
    errors: dict[Dataset, Errors] = {}
    for group in sorted(groups, key=len, reverse=True):
        shared.setdefault((group.data, group.model.structure), Shared(group))
        errors.setdefault(group.data, Errors(group, indicators_known))
    return [
        Member(g.model, g.data, theta, shared[g.data, g.model.structure], errors[g.data])
        for g in thin(groups, most)
        for theta in g.theta
    ]


def _lags(data: Dataset) -> int:
    return int(data.rows.ends[-1] - data.rows.starts.min()) + 1


def _design(group: Draws, theta: Floats) -> Design:
    """The dataset's design, with the variances that the covariance stood in for."""
    data = group.data
    design = data.design
    if not design.blocks:
        design = replace(Design.whole(trend_blocks(0, 1)[:1]), variances=np.zeros(1))
    variances = group.model.structure.block_variances(theta)
    variances[LEVEL] = variances.get(LEVEL, np.zeros(1)) + data.level_variance
    return design.adding(variances)
