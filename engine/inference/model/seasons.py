"""Which seasons a record can show, and their harmonics as columns of the design."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from engine.arrays import Floats, Ints
from engine.inference.model import priors
from engine.inference.model.blocks import STEPS_AT_ONCE, Block
from engine.inference.model.rows import Rows
from engine.inference.settings import Presence
from engine.records.grid import Grid
from engine.records.zones import DAY, YEAR

_SMOOTHNESS = (0.0, 1.0, 2.0, 3.0, 4.0, 6.0)  # powers by which the harmonics' variances may fall
_MODULATED = (5, 3)  # harmonics of the day, and of the year by which each changes
_LEAST_SHOWN = 0.02  # of a harmonic's variance, that must be left among the values


@dataclass(frozen=True, eq=False, kw_only=True)
class Harmonics(Block):
    """The cosine of each order, then the sine of each.

    A season that the sampling is too slow for is `aliased`: it is seen only where values happen to
    fall on different phases. One whose phase they never vary is hidden.
    """

    season: float
    orders: Floats
    aliased: bool = False

    @property
    def frequencies(self) -> Floats:
        return self.orders / self.season

    def leading(self, count: int) -> Harmonics:
        """The block of only the first few harmonics, which the evidence may leave out."""
        orders = self.orders[:count]
        shapes = np.array([np.tile(orders, 2) ** -power for power in (0.0, 2.0, 5.0)])
        columns = partial(_columns, self.season, orders, 0.0)
        return replace(self, columns=columns, shapes=shapes, log_odds=-2.0, orders=orders)

    def effect(self, steps: Ints, coefficients: Floats) -> Floats:
        """For many steps, from a table of one cycle that is fine enough to be read linearly."""
        if len(steps) * len(self) < 100_000 or self.role != "season":
            return super().effect(steps, coefficients)
        size = int(np.ceil(self.season) * np.ceil(1000 * self.orders[-1] / self.season))
        cosines, sines = coefficients.reshape(2, -1)
        waves = np.zeros(size // 2 + 1, dtype=complex)
        waves[self.orders.astype(int)] = cosines - 1j * sines
        table = fft.irfft(waves, size) * size / 2
        turns = steps / self.season
        place = (turns - np.floor(turns)) * size
        below = place.astype(np.int64).clip(max=size - 1)
        return np.asarray(table[below] + (place - below) * (np.roll(table, -1) - table)[below])


def season_blocks(rows: Rows, seasons: tuple[float, ...], presence: Presence) -> list[Harmonics]:
    """Each season that has begun to repeat, less the harmonics that a shorter season has."""
    cycles = {"no": np.inf, "auto": priors.SEASONS_NEEDED, "yes": 0.0}[presence]
    odds = np.inf if presence == "yes" else priors.SEASON_LOG_ODDS
    blocks: list[Harmonics] = []
    for season in sorted(s for s in seasons if s >= 2 and rows.span >= cycles * s):
        most = priors.MOST_HARMONICS
        most = most if season < priors.LONG_SEASON else priors.LONG_SEASON_HARMONICS
        # Detail that is seen only through aliases is for seasons that few values fall within.
        aliased = (
            len(rows) / priors.VALUES_PER_HARMONIC * (season < priors.SHARP_SEASON * rows.interval)
        )
        shown = max(6, season / rows.interval / 2, aliased)
        orders = np.arange(1.0, int(min(season // 2, most, shown)) + 1)
        for shorter in blocks:
            orders = orders[~np.isclose(orders[:, None] / season, shorter.frequencies).any(axis=1)]
        if not len(orders):
            continue
        shapes = np.array([np.tile(orders, 2) ** -power for power in _SMOOTHNESS])
        columns = partial(_columns, season, orders, 0.0)
        block = Harmonics(
            f"Season of {season:g} steps", "season", columns, shapes, odds,
            season=season, orders=orders, aliased=season < 2 * rows.interval - 1e-9,
        )  # fmt: skip
        blocks.append(_hidden(block, rows) if block.aliased else block)
    return blocks


def daily_by_yearly(rows: Rows, grid: Grid, seasons: list[Harmonics]) -> list[Block]:
    """How the daily cycle changes through the year, as daylight and temperature do."""
    day, year = DAY / grid.seconds, YEAR / grid.seconds
    daily = [b for b in seasons if b.role == "season" and np.isclose(b.season, day)]
    if not daily or rows.span < year / 2:
        return []
    hours, months = daily[0].orders[: _MODULATED[0]], np.arange(1.0, _MODULATED[1] + 1)

    shapes = [
        np.outer(np.tile(hours, 2) ** -by_hour, np.tile(months, 2) ** -by_month).ravel()
        for by_hour in (1.0, 2.5, 4.0)
        for by_month in (1.0, 3.0)
    ]
    factors = partial(_columns, day, hours, 0.0), partial(_columns, year, months, 0.0)
    columns, odds = partial(_products, *factors), priors.SEASON_LOG_ODDS
    return [_Products("Day by year", "season", columns, np.array(shapes), odds, factors=factors)]


@dataclass(frozen=True, eq=False, kw_only=True)
class _Products(Block):
    """Each column of one factor times each of the other. Their effect needs only the factors."""

    factors: tuple[Callable[[Ints], Floats], Callable[[Ints], Floats]]

    def effect(self, steps: Ints, coefficients: Floats) -> Floats:
        effects = []
        for part in np.array_split(steps, len(steps) // STEPS_AT_ONCE + 1):
            left, right = (factor(part) for factor in self.factors)
            mixed = left @ coefficients.reshape(left.shape[1], right.shape[1])
            effects.append(np.einsum("ij,ij->i", mixed, right))
        return np.concatenate(effects)


def _products(
    left: Callable[[Ints], Floats], right: Callable[[Ints], Floats], steps: Ints
) -> Floats:
    products = left(steps)[:, :, None] * right(steps)[:, None]
    return products.reshape(len(steps), products.shape[1] * products.shape[2])


def sized(block: Block, autocovariance: Floats | None) -> Block:
    """A hidden season is taken to be a share of what the series does in half its cycle anyway."""
    if not isinstance(block, Harmonics) or block.role != "hidden season" or autocovariance is None:
        return block
    lag = min(round(block.season / 2), len(autocovariance) - 1)
    return replace(block, size=priors.HIDDEN_SEASON * (autocovariance[0] - autocovariance[lag]))


def _hidden(block: Harmonics, rows: Rows) -> Harmonics:
    """If the values all see the same of the cycle, it is only doubt about the steps between."""
    picked = rows.take(np.arange(0, len(rows), len(rows) // 2000 + 1))
    steps, first = np.unique(picked.sums.steps), block.orders[:1]
    seen = picked.sums.of(steps, _columns(block.season, first, 0.0, steps))
    if (seen / picked.masses.clip(min=1)[:, None]).var(axis=0).sum() > _LEAST_SHOWN:
        return replace(
            block, log_odds=block.log_odds + priors.ALIASED_LOG_ODDS - priors.SEASON_LOG_ODDS
        )
    usual = picked.sums.weights @ _waves(block.season, block.orders, picked.sums.steps)
    usual /= picked.masses.sum()
    shape = block.shapes[_SMOOTHNESS.index(2.0), None]
    return replace(
        block,
        role="hidden season",
        columns=partial(_columns, block.season, block.orders, usual),
        shapes=shape / shape.sum() * 2,
    )


def _waves(season: float, orders: Floats, steps: Ints) -> NDArray[np.complex128]:
    """exp(2πi · order · step / season), as powers of the first harmonic."""
    if season % 1 == 0 and len(steps) > 2 * season:
        return _waves(season, orders, np.arange(int(season)))[steps % int(season)]
    first = np.exp(2j * np.pi * (steps / season % 1))[:, None]
    powers = np.broadcast_to(first, (len(steps), int(orders[-1]))).cumprod(axis=1)
    return np.asarray(powers[:, orders.astype(int) - 1])


def _columns(
    season: float, orders: Floats, less: NDArray[np.complex128] | float, steps: Ints
) -> Floats:
    waves = _waves(season, orders, steps) - less
    return np.hstack([waves.real, waves.imag])
