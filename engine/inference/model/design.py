"""The design matrix: blocks of columns, the choice of their priors, and the posterior of β."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy import linalg

from engine.arrays import Bools, Floats, Ints
from engine.inference.model.blocks import STEPS_AT_ONCE, Block, Choices
from engine.inference.model.priors import SEASON_DISPERSION
from engine.inference.model.sums import Sums

_SIMPLER = 1.5  # the log evidence by which a later shape must lead, where shapes are blended
_FEW_COLUMNS = 4  # a shape with no more is sharp, and blending would blur it


@dataclass(frozen=True, eq=False)
class Design:
    """Blocks with a prior variance for each column. A column with none is out of use."""

    blocks: tuple[Block, ...] = ()
    variances: Floats = field(default_factory=lambda: np.empty(0))

    @classmethod
    def whole(cls, blocks: Sequence[Block]) -> Design:
        return cls(tuple(blocks), np.ones(sum(map(len, blocks))))

    @cached_property
    def used(self) -> Ints:
        return np.flatnonzero(self.variances)

    @cached_property
    def means(self) -> Floats:
        """The prior's, of the columns in use."""
        parts = (np.zeros(len(b)) if b.means is None else b.means for b in self.blocks)
        return np.concatenate([np.empty(0), *parts])[self.used]

    @cached_property
    def details(self) -> Bools:
        """Of the columns in use, those of calendars, and all but each indicator's largest."""
        found = np.zeros(len(self.variances), bool)
        for block, places in self.parts(np.arange(len(found))):
            found[places] = block.role in ("calendar", "indicator")
            if block.role == "indicator":
                found[
                    places[0] if block.least_size else places[self.variances[places].argmax()]
                ] = 0
        return found[self.used]

    def parts[Numbers: (Floats, Ints)](self, numbers: Numbers) -> Iterator[tuple[Block, Numbers]]:
        """Each block with a view of its share of one number for each column."""
        first = 0
        for block in self.blocks:
            yield block, numbers[first : (first := first + len(block))]

    def only(self, wanted: Callable[[Block], bool]) -> Design:
        """The same blocks, with the others out of use."""
        kept = np.repeat(list(map(wanted, self.blocks)), np.array(list(map(len, self.blocks)), int))
        return replace(self, variances=self.variances * kept)

    def without(self, part: Design) -> Design:
        return replace(self, variances=self.variances * (part.variances == 0))

    def adding(self, priors: dict[str, Floats]) -> Design:
        """With these variances added to those of the blocks so named."""
        variances = self.variances.copy()
        for block, own in self.parts(variances):
            if block.role in ("trend", "season"):
                own += priors.get(block.name, 0)
        return replace(self, variances=variances)

    def columns(self, steps: Ints) -> Floats:
        """(steps, columns in use)."""
        parts = [
            block.columns(steps)[:, slice(None) if own.all() else own > 0]
            for block, own in self.parts(self.variances)
            if own.any()
        ]
        return np.hstack([np.empty((len(steps), 0)), *parts])

    def of_sums(self, sums: Sums) -> Floats:
        """HX, for the columns in use."""
        if len(sums.weights) == len(sums):
            return self._hiding(self.columns(sums.starts) * sums.weights[:, None])
        pieces = min(len(sums), len(sums.weights) // STEPS_AT_ONCE + 1)
        parts = []
        for index in np.array_split(np.arange(len(sums)), pieces):
            steps = np.unique((part := sums.take(index)).steps)
            parts.append(part.of(steps, self.columns(steps)))
        return self._hiding(np.vstack(parts))

    def _hiding(self, columns: Floats) -> Floats:
        if not any(block.unseen for block in self.blocks):
            return columns
        unseen = [np.arange(len(block))[::-1] < block.unseen for block in self.blocks]
        columns[:, np.concatenate([np.empty(0, bool), *unseen])[self.used]] = 0
        return columns

    def posterior(self, gram: Floats, projection: Floats) -> Coefficients:
        """Given XᵀK⁻¹X and XᵀK⁻¹y for the columns in use."""
        root = _posterior_root(gram, self.variances[self.used])
        mean = np.zeros(len(self.variances))
        mean[self.used] = self.means + root @ (root.T @ (projection - gram @ self.means))
        return Coefficients(self, mean, root)


@dataclass(frozen=True, eq=False)
class Coefficients:
    """The normal law of β. The columns in use have covariance root @ root.T."""

    design: Design = Design()
    mean: Floats = field(default_factory=lambda: np.empty(0))
    root: Floats = field(default_factory=lambda: np.empty((0, 0)))

    def effect(self, steps: Ints, wanted: Callable[[Block], bool] = lambda _: True) -> Floats:
        """Xβ at these steps, or that of some blocks."""
        total = np.zeros(len(steps))
        for block, own in self.design.parts(self.mean):
            if own.any() and wanted(block):
                total += block.effect(steps, own)
        return total

    def only(self, part: Design) -> Coefficients:
        """With the mean of a part of the design, and zero elsewhere."""
        return replace(self, mean=self.mean * (part.variances > 0))

    def holding(self, held: Bools) -> tuple[Floats, float]:
        """A typical draw of some of the columns in use, with the others at their prior means.

        With it comes its log prior less its log posterior density, which turns the likelihood given
        the draw into the marginal one (Chib's identity). The mean would leave too little variance.
        """
        design, beta = self.design, self.design.means.copy()
        sds = np.sqrt(design.variances[design.used][held])
        root = np.asarray(np.linalg.qr(self.root[held].T / sds, mode="r")).T
        signs = np.sign(root.diagonal()) * np.random.default_rng(0).choice([-1, 1], len(sds))
        away = (self.mean[design.used] - beta)[held] / sds + root @ signs
        beta[held] += sds * away
        return beta, float(np.log(np.abs(root.diagonal())).sum() + (len(sds) - away @ away) / 2)

    @property
    def freedom(self) -> float:
        """The effective number of coefficients: how much of their prior the data have removed."""
        left = (self.root**2).sum(axis=1) / self.design.variances[self.design.used]
        return float(np.sum(1 - left))

    def joined(self, other: Coefficients) -> Coefficients:
        """With more blocks, taken as independent of these."""
        variances = np.r_[self.design.variances, other.design.variances]
        design = Design((*self.design.blocks, *other.design.blocks), variances)
        root = linalg.block_diag(self.root, other.root)
        return Coefficients(design, np.r_[self.mean, other.mean], root)

    def rows_of(self, part: Design) -> Floats:
        """The rows of `root` for the columns that a part of the design uses."""
        return self.root[np.searchsorted(self.design.used, part.used)]


def choose(choices: Choices, gram: Floats, projection: Floats) -> Coefficients:
    """The blocks and priors with the most evidence, given XᵀK⁻¹X and XᵀK⁻¹y for every block.

    Each choice is made in turn, with the others' coefficients integrated out.
    """
    every = Design.whole([block for choice in choices for block in choice])
    places = dict(every.parts(np.arange(len(gram))))
    variances, taken = np.zeros(len(gram)), [choice[0] for choice in choices]
    free = []
    for k, block in enumerate(taken):
        if block.size is None:
            free.append(k)
        else:
            variances[places[block]] = block.size * block.shapes[0]
    for k in free + free * (len(free) > 1):
        variances[places[taken[k]]] = 0
        used = np.flatnonzero(variances)
        root = _posterior_root(gram[np.ix_(used, used)], variances[used])
        left = projection - gram[:, used] @ every.means[used]
        offered = np.concatenate([places[block] for block in choices[k]])
        shared = gram[np.ix_(offered, used)] @ root
        left = left[offered] - shared @ (root.T @ left[used])
        found, first = [], 0
        for block in choices[k]:
            own, part = places[block], slice(first, first := first + len(block))
            own_gram = gram[own[0] : own[-1] + 1, own[0] : own[-1] + 1]
            own_gram = own_gram - shared[part] @ shared[part].T
            noise = SEASON_DISPERSION if block.role == "season" else 1
            found.append((*_best_prior(block, own_gram / noise, left[part] / noise), block))
        _, prior, taken[k] = max(found, key=lambda triple: triple[0])
        variances[places[taken[k]]] = prior
    kept = np.concatenate([np.empty(0, np.int64), *(places[block] for block in taken)])
    design = Design(tuple(taken), variances[kept])
    used = kept[design.used]
    return design.posterior(gram[np.ix_(used, used)], projection[used])


def _posterior_root(gram: Floats, variances: Floats) -> Floats:
    if not len(gram):
        return gram
    sds = np.sqrt(variances)
    precision = sds[:, None] * gram * sds
    precision.flat[:: len(gram) + 1] += 1 + 1e-12 * precision.diagonal()
    lower = np.linalg.cholesky(precision)
    return np.asarray(sds[:, None] * linalg.lapack.dtrtri(lower.T)[0])


def _best_prior(block: Block, gram: Floats, projection: Floats) -> tuple[float, Floats]:
    """The log posterior odds of the block, and its variances; zero if the odds are against it.

    A block that is insisted on keeps a prior about as wide as what the data can tell, and so keeps
    some doubt even where its estimate is near zero.
    """
    insisted, explained = block.log_odds == np.inf, 0.0
    if block.means is not None:
        explained = float(block.means @ (projection - gram @ block.means / 2))
        projection = projection - gram @ block.means
    strengths, squares = _rotated(block.shapes, gram, projection)
    largest = strengths.max(axis=1, keepdims=True).clip(min=1e-150)
    least = np.broadcast_to(
        block.least_size or (0.3 if insisted else 0.03) / largest, largest.shape
    )
    most = (squares / np.where(strengths, strengths, 1) ** 2 / least).max(initial=1)
    growths = np.arange(0, np.log(most) + 0.5, 0.4)
    sizes = (least * np.exp(growths))[..., None]
    signal = sizes * strengths[:, None]
    evidence = explained + (sizes * squares[:, None] / (1 + signal) - np.log1p(signal)).sum(2) / 2
    # Where the prior knows the size, or insists on the block, a larger one has to earn its place.
    evidence -= growths * (1.0 if block.least_size else insisted / 2)
    best, chosen = -np.inf if insisted else -block.log_odds, np.zeros(len(gram))
    for k, at in enumerate(evidence.argmax(axis=1).tolist()):
        # Among shapes that the data cannot tell apart, the earlier one stands.
        usable = block.least_size or strengths[k].any()
        if usable and evidence[k, at] > best + (_SIMPLER if block.blend else 1e-3) + 1e-9 * abs(
            evidence[k, at]
        ):
            best, chosen = evidence[k, at], sizes[k, at] * block.shapes[k]
    if block.blend and np.count_nonzero(chosen) > _FEW_COLUMNS:
        tops, at = evidence.max(axis=1), evidence.argmax(axis=1)
        weights = np.exp(block.blend * (tops - tops.max()))
        weights *= weights > 0.02
        chosen = weights / weights.sum() @ (sizes[np.arange(len(at)), at] * block.shapes)
    return best + (0 if insisted else block.log_odds), chosen


def _rotated(shapes: Floats, gram: Floats, projection: Floats) -> tuple[Floats, Floats]:
    """Under each shape, the information and the squared projection in independent directions."""
    alone = gram.diagonal()
    # Many columns that the data keep apart, as they do harmonics, need no rotation.
    many = len(gram) > 24 and alone.min() > 0
    if many and np.mean(gram**2 / alone / alone[:, None]) < 1.3 / len(gram):
        return shapes * alone, shapes * projection**2
    met = shapes * (alone > 0)
    counts = np.count_nonzero(met, axis=1)
    strengths, squares = np.zeros((2, len(shapes), max(1, counts.max())))
    for count in set(counts.tolist()) - {0}:
        alike = met[counts == count]
        own, sds = np.nonzero(alike)[1].reshape(-1, count), np.sqrt(alike[alike > 0])
        sds = sds.reshape(own.shape)
        scaled = sds[:, :, None] * gram[own[:, :, None], own[:, None]] * sds[:, None]
        values, directions = np.linalg.eigh(scaled)
        seen = values > 1e-10 * np.abs(values[:, -1:])
        along = ((sds * projection[own])[:, None] @ directions)[:, 0]
        strengths[counts == count, :count] = seen * values
        squares[counts == count, :count] = seen * along**2
    return strengths, squares
