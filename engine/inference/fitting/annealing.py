"""From modes to posterior draws, by annealed importance sampling.

A Laplace approximation is too sure of itself and misjudges the evidence. So draws start from it and
are moved towards the true posterior in a few Metropolis steps, gathering weights that correct both.
The moves are preconditioned Crank-Nicolson ones, which do not slow down with many parameters.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg, special

from engine.arrays import Floats, Ints
from engine.inference.fitting.modes import Mode
from engine.inference.fitting.sketch import sketched
from engine.inference.model.priors import DRAWS, HEAVIEST, MOVES, PARTICLES, STAGES, TEMPERING
from engine.inference.posterior.draws import Draws, split_picks
from engine.work import Progress, Work

FEW_PARTICLES = 20  # effective ones
SKETCH_MOVES = 60
WIDEN = 1.15
CHEAP_COST = 2e5  # of one likelihood, at about 300 evenly spaced rows


@dataclass(frozen=True)
class _Cloud:
    """Particles of one mode, as standard normal scores under its Gaussian approximation."""

    mode: Mode
    rivals: tuple[Mode, ...]  # the other modes of the same model
    spread: Floats  # θ = mode + scores @ spread
    scores: Floats
    ratios: Floats  # log of posterior over approximation

    @classmethod
    def around(cls, mode: Mode, modes: list[Mode]) -> _Cloud:
        size = len(mode.theta)
        spread = linalg.solve_triangular(mode.root, np.eye(size)).T * WIDEN ** min(1, 8 / size)
        rivals = tuple(
            other for other in modes if other.target == mode.target and other is not mode
        )
        return cls(mode, rivals, spread, np.empty((0, size)), np.empty(0))

    def theta(self, scores: Floats) -> Floats:
        return self.mode.theta + scores @ self.spread

    def draws(self, scores: Floats) -> Draws:
        return Draws(self.mode.target.model, self.mode.target.data, self.theta(scores))

    def at(self, scores: Floats) -> _Cloud:
        theta = self.theta(scores)
        ratios = self.mode.target(theta) + (scores**2).sum(axis=1) / 2
        if self.rivals:
            # The modes of one model share out its posterior, so that none is counted twice.
            claims = [
                mode.log_density - mode.distance(theta) / 2 for mode in (self.mode, *self.rivals)
            ]
            ratios += claims[0] - np.logaddexp.reduce(claims)
        return replace(self, scores=scores, ratios=ratios + np.log(self.spread.diagonal()).sum())

    def take(self, index: Ints) -> _Cloud:
        return replace(self, scores=self.scores[index], ratios=self.ratios[index])

    def moved(self, heat: float, random: np.random.Generator) -> _Cloud:
        count = len(self.scores)
        reach = random.uniform(0.3, 1.0, (count, 1))
        ahead = self.at(
            np.sqrt(1 - reach**2) * self.scores + reach * random.normal(size=self.scores.shape)
        )
        accept = heat * ahead.ratios + random.exponential(size=count) > heat * self.ratios
        scores = np.where(accept[:, None], ahead.scores, self.scores)
        return replace(self, scores=scores, ratios=np.where(accept, ahead.ratios, self.ratios))


def _share_out(weights: Floats, count: int) -> Ints:
    """Systematic resampling: which weight each of `count` evenly spaced points falls on."""
    bounds = np.cumsum(weights)
    return np.searchsorted(bounds, (np.arange(count) + 0.5) / count * float(bounds[-1]))


def paired_scores(count: int, size: int, random: np.random.Generator) -> Floats:
    """Normal scores in opposite pairs, whose mean has no sampling error."""
    half = random.normal(size=(-(-count // 2), size))
    return np.concatenate([half, -half])[:count]


def sketched_draws(modes: list[Mode], seed: int) -> tuple[Draws, ...]:
    """For records so long that a sketch of the posterior about each mode will do."""
    random, groups = np.random.default_rng(seed), []
    for cloud, count in _allotted(list(map(sketched, modes)), DRAWS, heat=1.0, fewest=1):
        cloud = cloud.at(paired_scores(count, len(cloud.mode.theta), random))
        for _ in range(SKETCH_MOVES):
            cloud = cloud.moved(1.0, random)
        groups.append(cloud.draws(cloud.scores))
    return tuple(groups)


def corrected_draws(modes: list[Mode], seed: int) -> Work[tuple[Draws, ...]]:
    """Where the likelihood is costly there are fewer chains, and each gives several draws."""
    random = np.random.default_rng(seed)
    cost = modes[0].target.data.layout.cost
    each = int(np.clip(cost // CHEAP_COST + 1, 1, MOVES + 1))
    allotted = _allotted(modes, PARTICLES // each, heat=0.7, fewest=2)
    clouds: list[_Cloud] = []
    gathered = []
    for cloud, count in allotted:
        cloud = cloud.at(paired_scores(count, len(cloud.mode.theta), random))
        log_weights = cloud.ratios / (STAGES + 1) - np.log(count)
        for stage in range(1, STAGES + 1):
            cloud = cloud.moved(stage / (STAGES + 1), random)
            log_weights += cloud.ratios / (STAGES + 1)
            yield Progress(0.5 * len(clouds) / len(allotted), "Drawing from the posterior")
        clouds.append(cloud)
        gathered.append(log_weights)

    weights = _tempered(clouds, gathered)
    picks = _share_out(weights, DRAWS // each)
    # Copies of a few heavy particles need longer to part.
    moves = MOVES if 1 / (weights @ weights) > FEW_PARTICLES else 3 * MOVES
    groups: list[Draws] = []
    for cloud, own in zip(clouds, split_picks(picks, [len(w) for w in gathered]), strict=True):
        if len(own):
            chain = [cloud.take(own)]
            for _ in range(moves):
                chain.append(chain[-1].moved(1.0, random))
                yield Progress(0.5 + 0.5 * len(groups) / len(clouds), "Drawing from the posterior")
            groups.append(cloud.draws(np.concatenate([state.scores for state in chain[-each:]])))
    return tuple(groups)


def _tempered(clouds: list[_Cloud], gathered: list[Floats]) -> Floats:
    """The particles' weights, when each model weighs as its prior times its evidence^TEMPERING."""
    pairs = [(cloud.mode.target, own) for cloud, own in zip(clouds, gathered, strict=True)]
    evidence = {target: -np.inf for target, _ in pairs}
    for target, own in pairs:
        total = np.logaddexp.reduce(own) - target.log_prior
        evidence[target] = np.logaddexp(evidence[target], total)
    logs = [own - (1 - TEMPERING) * max(evidence[target], -1e300) for target, own in pairs]
    weights = special.softmax(np.concatenate(logs))
    # Truncated importance sampling (Ionides, 2008): one lucky particle must not carry its model.
    for _ in range(3):
        weights = np.minimum(weights, HEAVIEST / len(weights))
        weights /= weights.sum()
    return np.asarray(weights)


def _allotted(
    modes: list[Mode], total: int, *, heat: float, fewest: int
) -> list[tuple[_Cloud, int]]:
    """Each mode's share of the total, by its evidence raised to the power `heat`."""
    weights = special.softmax(heat * np.array([mode.log_evidence for mode in modes]))
    counts = np.bincount(_share_out(weights, total), minlength=len(modes))
    kept = {mode: int(count) for mode, count in zip(modes, counts, strict=True) if count >= fewest}
    return [(_Cloud.around(mode, list(kept)), count) for mode, count in kept.items()]
