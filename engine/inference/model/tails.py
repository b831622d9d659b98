"""The shape of the errors: Student's t for tests, and the record's own quantiles for bands."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.arrays import Bools, Floats
from engine.inference.model.priors import TAIL_PRIOR

SCORES = np.linspace(-4.0, 4.0, 17)  # of the normal law, at which the errors' quantiles are kept
GATHERED = np.array([1, 3, 9, 27, 81])  # errors in the sums whose quantiles are kept
_DEGREES = np.array([1.5, 2.0, 2.5, 3.0, 3.5, 4.0, 5.0, 6.0, 8.0, 12.0, 20.0, 50.0])
_MOST_ERRORS = 4000
_ROWS = 129


class Student(NamedTuple):
    degrees: float
    squared_scale: float
    log_likelihood: float  # less a constant, of at most a few thousand of the errors


def student(squares: Floats) -> Student:
    """The likeliest Student's t about zero."""
    squares, nu = squares[:: len(squares) // _MOST_ERRORS + 1], _DEGREES[:, None]
    sizes = np.full(nu.shape, max(np.median(squares) / 0.55, 1e-4 * squares.mean(), 1e-300))
    for _ in range(4):
        weights = (nu + 1) / (nu + squares / sizes)
        sizes = np.maximum((weights @ squares) / weights.sum(axis=1), 1e-300)[:, None]
    constants = special.gammaln((nu + 1) / 2) - special.gammaln(nu / 2) - np.log(nu * sizes) / 2
    likelihoods = (constants - (nu + 1) / 2 * np.log1p(squares / sizes / nu)).sum(axis=1)
    # Tails count as heavy only where that fits clearly better.
    likelihoods[-1] += 1.5
    best = int(likelihoods.argmax())
    return Student(float(_DEGREES[best]), float(sizes[best, 0]), float(likelihoods[best]))


def tail_gain(squares: Floats) -> float:
    """How much likelier errors are under Student's t than under the normal law, in logs."""
    some = squares[:: len(squares) // _MOST_ERRORS + 1]
    normal = -len(some) * (np.log(2 * some.mean() + 1e-300) + 1) / 2
    return float((student(some).log_likelihood - normal) * len(squares) / len(some))


@dataclass(frozen=True, eq=False)
class Tails:
    """(GATHERED, SCORES) quantiles of standardised sums of one-step errors."""

    table: Floats = field(default_factory=lambda: np.tile(SCORES, (len(GATHERED), 1)))

    @classmethod
    def of(cls, sums: list[Floats]) -> Tails:
        """From overlapping sums of each size, shrunk towards the normal law by how few they are."""
        table = cls().table
        for row, (size, own) in enumerate(zip(GATHERED, sums, strict=False)):
            # Past the furthest quantile that they show, tails go on as they were going.
            reach = min(-special.ndtri(2 * size / len(own)), SCORES[-1])
            inner = SCORES.clip(-reach, reach)
            quantiles, middle = np.quantile(own, special.ndtr([inner, inner * 0.6]))
            slopes = np.divide(quantiles - middle, 0.4 * inner, where=inner != 0, out=0 * inner)
            quantiles += slopes * (SCORES - inner)
            # James and Stein: as much of the departure as chance would give is no departure.
            chances, count = special.ndtr(SCORES), len(own) / size
            noise = chances * (1 - chances) * 2 * np.pi * np.exp(SCORES**2) / count
            seen = np.abs(SCORES) <= max(reach, 1.0)
            departure = float(np.mean(((quantiles - SCORES) ** 2 / noise)[seen]))
            share = max(0.0, 1 - 1.5 / departure) / (1 + TAIL_PRIOR / count)
            table[row] += share * (quantiles - SCORES)
        return cls(table)

    def bends(self, gathered: Floats, ahead: Bools) -> Floats:
        """(targets, SCORES), for errors that gather so many one-step errors.

        Only those `ahead` of the record are skewed as the one-step errors are.
        """
        place = np.interp(np.log(np.maximum(gathered, 1)), np.log(GATHERED), range(len(GATHERED)))
        # Targets share a few rows between those of the table, which is quick for very many.
        places = np.linspace(0, len(GATHERED) - 1, _ROWS)
        rows = np.column_stack(
            [np.interp(places, range(len(GATHERED)), own) for own in self.table.T]
        )
        nearest = np.round(place / places[1]).astype(np.int64)
        return np.asarray(np.vstack([(rows - rows[:, ::-1]) / 2, rows])[nearest + _ROWS * ahead])

    def steps(self, random: np.random.Generator, shape: tuple[int, int]) -> Floats:
        """Independent errors of mean 0 and variance 1."""
        scores = special.ndtri((np.arange(4096) + 0.5) / 4096)
        errors = np.interp(scores, SCORES, self.table[0])
        return np.asarray(
            ((errors - errors.mean()) / errors.std())[random.integers(4096, size=shape)]
        )


def bent(bends: Floats, score: float) -> Floats:
    """The standardised error of each target at this normal score."""
    below = int(np.clip(np.searchsorted(SCORES, score) - 1, 0, len(SCORES) - 2))
    share = (score - SCORES[below]) / (SCORES[below + 1] - SCORES[below])
    return np.asarray(bends[:, below] + share * (bends[:, below + 1] - bends[:, below]))


def unbent(bends: Floats, errors: Floats) -> Floats:
    """The normal score of each target's standardised error."""
    below = ((bends < errors[:, None]).sum(axis=1) - 1).clip(0, len(SCORES) - 2)
    low, high = (bends[np.arange(len(below)), below + k] for k in (0, 1))
    return np.asarray(SCORES[below] + (SCORES[1] - SCORES[0]) * (errors - low) / (high - low))
