"""The design matrix: blocks of columns, the choice of their priors, and the posterior of β."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
from scipy import linalg

from engine.arrays import Floats, Ints
from engine.inference.model.blocks import STEPS_AT_ONCE, Block, Choices
from engine.inference.model.rows import Sums

Numbers = TypeVar("Numbers", Floats, Ints)


@dataclass(frozen=True, eq=False)
class Design:
    """Blocks with a prior variance for each column. A column with none is out of use."""

    blocks: tuple[Block, ...] = ()
    variances: Floats = field(default_factory=lambda: np.empty(0))

    @classmethod
    def whole(cls, blocks: Sequence[Block]) -> "Design":
        return cls(tuple(blocks), np.ones(sum(map(len, blocks))))

    @cached_property
    def used(self) -> Ints:
        return np.flatnonzero(self.variances)

    @cached_property
    def means(self) -> Floats:
        """The prior's, of the columns in use."""
        parts = (np.zeros(len(b)) if b.means is None else b.means for b in self.blocks)
        return np.concatenate([np.empty(0), *parts])[self.used]

    def parts(self, numbers: Numbers) -> Iterator[tuple[Block, Numbers]]:
        """Each block with a view of its share of one number for each column."""
        first = 0
        for block in self.blocks:
            yield block, numbers[first : (first := first + len(block))]

    def only(self, wanted: Callable[[Block], bool]) -> "Design":
        """The same blocks, with the others out of use."""
        kept = np.repeat(list(map(wanted, self.blocks)), np.array(list(map(len, self.blocks)), int))
        return replace(self, variances=self.variances * kept)

    def without(self, part: "Design") -> "Design":
        return replace(self, variances=self.variances * (part.variances == 0))

    def adding(self, priors: dict[str, Floats]) -> "Design":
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
            return self.columns(sums.starts) * sums.weights[:, None]
        pieces = min(len(sums), len(sums.weights) // STEPS_AT_ONCE + 1)
        parts = []
        for index in np.array_split(np.arange(len(sums)), pieces):
            steps = np.unique((part := sums.take(index)).steps)
            parts.append(part.of(steps, self.columns(steps)))
        return np.vstack(parts)

    def posterior(self, gram: Floats, projection: Floats) -> "Coefficients":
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

    def only(self, part: Design) -> "Coefficients":
        """With the mean of a part of the design, and zero elsewhere."""
        return replace(self, mean=self.mean * (part.variances > 0))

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
        found = []
        for block in choices[k]:
            own = places[block]
            shared = gram[np.ix_(own, used)] @ root
            own_gram = gram[np.ix_(own, own)] - shared @ shared.T
            own_projection = left[own] - shared @ (root.T @ left[used])
            found.append((*_best_prior(block, own_gram, own_projection), block))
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

    A block that is insisted on keeps a prior no narrower than what the data can tell, and so keeps
    its doubt even where its estimate is near zero.
    """
    insisted = block.log_odds == np.inf
    best, chosen = -np.inf if insisted else -block.log_odds, np.zeros(len(gram))
    explained = 0.0  # by the prior means alone
    if block.means is not None:
        explained = float(block.means @ (projection - gram @ block.means / 2))
        projection = projection - gram @ block.means
    for shape in block.shapes:
        own = np.flatnonzero(shape)
        sds = np.sqrt(shape[own])
        strengths, directions = np.linalg.eigh(sds[:, None] * gram[np.ix_(own, own)] * sds)
        if not len(own) or (strengths[-1] <= 0 and not block.least_size):
            continue
        seen = strengths > 1e-10 * abs(strengths[-1])
        strengths, squares = strengths[seen], ((sds * projection[own]) @ directions[:, seen]) ** 2
        least = block.least_size or (1 if insisted else 0.03) / strengths[-1]
        most = max(least, float((squares / strengths**2).max(initial=0)))
        sizes = least * np.exp(np.arange(0, np.log(most / least) + 0.5, 0.4))[:, None]
        signal = sizes * strengths
        evidence = (sizes * squares / (1 + signal) - np.log1p(signal)).sum(axis=1) / 2
        # Where the prior knows the size, a larger one has to earn its place.
        evidence += explained - np.log(sizes[:, 0] / least) * bool(block.least_size)
        # Among shapes that the data cannot tell apart, the earlier one stands.
        if evidence.max() > best + 1e-3 + 1e-9 * abs(evidence.max()):
            best, chosen = evidence.max(), sizes[evidence.argmax()] * shape
    return best + (0 if insisted else block.log_odds), chosen
