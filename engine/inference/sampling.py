"""From modes to posterior draws, by annealed importance sampling.

A Laplace approximation is too sure of itself and misjudges the evidence. So draws start from it and
are moved towards the true posterior in a few Metropolis steps, gathering weights that correct both.
The moves are preconditioned Crank-Nicolson ones, which do not slow down with many parameters.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg, special

from engine.arrays import Floats, Ints
from engine.inference.draws import Draws
from engine.inference.modes import Mode
from engine.work import Progress, Work

DRAWS = 400
PARTICLES = 300
STAGES = 3
MOVES = 3
WIDEN = 1.15


@dataclass(frozen=True)
class _Cloud:
    """Particles of one mode, as standard normal scores under its Gaussian approximation."""

    mode: Mode
    rivals: tuple[Mode, ...]  # the other modes of the same model
    spread: Floats  # θ = mode + scores @ spread
    scores: Floats
    ratios: Floats  # log of posterior over approximation

    @classmethod
    def around(cls, mode: Mode, modes: list[Mode]) -> "_Cloud":
        size = len(mode.theta)
        spread = linalg.solve_triangular(mode.root, np.eye(size)).T * WIDEN ** min(1, 8 / size)
        rivals = tuple(
            other for other in modes if other.target == mode.target and other is not mode
        )
        return cls(mode, rivals, spread, np.empty((0, size)), np.empty(0))

    def theta(self, scores: Floats) -> Floats:
        return self.mode.theta + scores @ self.spread

    def at(self, scores: Floats) -> "_Cloud":
        theta = self.theta(scores)
        ratios = self.mode.target(theta) + (scores**2).sum(axis=1) / 2
        if self.rivals:
            # The modes of one model share out its posterior, so that none is counted twice.
            claims = [mode.height - mode.distance(theta) / 2 for mode in (self.mode, *self.rivals)]
            ratios += claims[0] - np.logaddexp.reduce(claims)
        return replace(self, scores=scores, ratios=ratios + np.log(self.spread.diagonal()).sum())

    def take(self, index: Ints) -> "_Cloud":
        return replace(self, scores=self.scores[index], ratios=self.ratios[index])

    def moved(self, heat: float, random: np.random.Generator) -> "_Cloud":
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
    return np.searchsorted(bounds, (np.arange(count) + 0.5) / count * bounds[-1])


def paired_scores(count: int, size: int, random: np.random.Generator) -> Floats:
    """Normal scores in opposite pairs, whose mean has no sampling error."""
    half = random.normal(size=(-(-count // 2), size))
    return np.concatenate([half, -half])[:count]


def sample(modes: list[Mode], seed: int, *, correct: bool) -> Work[tuple[Draws, ...]]:
    """Without `correct`, the draws are those of the Laplace approximations."""
    random = np.random.default_rng(seed)
    evidence = np.array([mode.log_evidence for mode in modes])
    weights = special.softmax(evidence * (0.7 if correct else 1))
    counts = np.bincount(_share_out(weights, PARTICLES if correct else DRAWS), minlength=len(modes))
    kept = [(mode, count) for mode, count in zip(modes, counts, strict=True) if count > correct]
    clouds, gathered = [], []
    for done, (mode, count) in enumerate(kept):
        cloud = _Cloud.around(mode, [mode for mode, _ in kept])
        scores = paired_scores(count, len(mode.theta), random)
        if not correct:
            clouds.append(replace(cloud, scores=scores))
            continue
        cloud = cloud.at(scores)
        log_weights = cloud.ratios / (STAGES + 1) - np.log(count)
        for stage in range(1, STAGES + 1):
            cloud = cloud.moved(stage / (STAGES + 1), random)
            log_weights += cloud.ratios / (STAGES + 1)
            yield Progress(0.5 * done / len(kept), "Drawing from the posterior")
        clouds.append(cloud)
        gathered.append(log_weights)

    if correct:
        picks = _share_out(special.softmax(np.concatenate(gathered)), DRAWS)
        edges = np.cumsum([0] + [len(part) for part in gathered])
        parts = np.split(picks, np.searchsorted(picks, edges[1:-1]))
        clouds = [
            c.take(part - edge)
            for c, part, edge in zip(clouds, parts, edges, strict=False)
            if len(part)
        ]
        for move in range(MOVES):
            for k, cloud in enumerate(clouds):
                clouds[k] = cloud.moved(1.0, random)
                yield Progress(0.5 + 0.5 * move / MOVES, "Drawing from the posterior")
    return tuple(
        Draws(cloud.mode.target.model, cloud.mode.target.evidence, cloud.theta(cloud.scores))
        for cloud in clouds
    )
