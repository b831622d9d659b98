"""The families that the default fit averages over, with their prior weights."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

from engine.inference.model.priors import LONG_RECORD
from engine.spectra.cosine import Cosine
from engine.spectra.family import Family
from engine.spectra.matern import Matern
from engine.spectra.narrow import Narrow, Spike
from engine.spectra.sarma import Sarma

FLEXIBLE = Cosine(1.0, 0.85, terms=20)
ROUGH = Matern(1.0, -1, 5)
_DETAILED: tuple[Family, ...] = (
    Sarma(28),
    Sarma(60),
    Cosine(0.7, 0.95, terms=40, baseline=Sarma(2)),
    Cosine(0.6, 0.97, terms=64),
)
_VALUES_PER_PARAMETER = 11
_MOST_ALIASES = 8  # of a peak that only slow data show; faster ones look no different
_FINEST_DISCRETE = 4  # up to this interval, the families of the base step can model such a peak


@dataclass(frozen=True)
class Catalogue:
    """For a record with perhaps a short season and some narrow peaks.

    Where no source has every step, the prior decides what lies between the samples, and it is that
    of a series in continuous time. `spikes` are then the folded peaks that the slow data show.
    """

    interval: float = 1.0
    values: int = 0  # at consecutive steps; detail that slower ones see is lost among its aliases
    period: int | None = None
    spikes: tuple[Spike, ...] = ()
    censored: bool = False  # many values are bounds, which tell few families apart

    @property
    def continuous(self) -> bool:
        return self.interval > (_FINEST_DISCRETE if self.spikes else 1)

    @property
    def long(self) -> bool:
        return self.values >= LONG_RECORD

    def pilot(self, *, long: bool) -> Family:
        """The one under which transforms are compared and shocks are sought."""
        return self._matern if self.continuous else Sarma(4 if long else 1)

    def pilots(self, structured: bool) -> list[Family]:
        """The few that first show whether a transform and a structure are worth pursuing."""
        if self.continuous:
            return list(self.weights(structured))
        peaked = list(self._peaked)[:1]
        if structured:
            return [Sarma(), Sarma(2), FLEXIBLE, *peaked]
        seasonal = [Sarma(1, 0, 1, 0, self.period)] if self.period else []
        return [FLEXIBLE, Sarma(2), *seasonal, *peaked]

    def weights(self, structured: bool) -> dict[Family, float]:
        """A long record can pay for more detail, and its bands would be wrong without it."""
        if self.continuous:
            return self._aliased or {self._matern: 1.0}
        detailed = {f: 0.3 for f in _DETAILED if self.values >= _VALUES_PER_PARAMETER * f.size}
        usual = _usual(structured, self.period)
        if self.long or self.censored:  # the evidence has no need of the rarer ones to lean on
            usual = {
                family: weight
                for family, weight in usual.items()
                if weight >= (0.3 if structured else 1.2)
            }
        rough: dict[Family, float] = (
            {ROUGH: 1.0 if structured else 1.5} if self.interval == 1 else {}
        )
        if self.long:
            rough[Cosine(0.2, 0.8, terms=6, baseline=ROUGH)] = 1.0
        return usual | detailed | rough | self._peaked

    @cached_property
    def _matern(self) -> Matern:
        return Matern(self.interval)

    @cached_property
    def _aliased(self) -> dict[Family, float]:
        """Each peak is at each of its aliases with even odds."""
        count = min(round(self.interval), _MOST_ALIASES) if self.spikes else 0

        def alias(spike: Spike, band: int) -> Spike:
            frequency = (band + 1) // 2 / self.interval + (-1) ** band * spike.frequency
            return replace(spike, frequency=frequency)

        return {
            Narrow(
                self._matern,
                tuple(alias(s, (k + 3 * j) % count) for j, s in enumerate(self.spikes)),
            ): 1.0
            for k in range(count)
        }

    @cached_property
    def _peaked(self) -> dict[Family, float]:
        """The data chose each peak's place, so it pays what a prior over all places would cost."""
        every, clearest = self.spikes, self.spikes[: (len(self.spikes) + 1) // 2]
        return {
            Narrow(baseline, spikes): 3 * math.prod(5 * spike.half_width for spike in spikes)
            for baseline, spikes in (
                (Sarma(1, 1), every),
                (Sarma(1, 1), clearest),
                (Sarma(), every),
                (Cosine(0.5, 0.8, terms=12, baseline=Sarma(2)), every),
            )
            if spikes and self.interval == 1
        }


def _usual(structured: bool, period: int | None) -> dict[Family, float]:
    """Beside a trend or a season there is less left for the remainder to explain."""
    if structured:
        return {
            Sarma(): 8,
            Sarma(1): 1,
            Sarma(2): 1.5,
            Sarma(4, 1): 0.4,
            Cosine(1.0, 0.6, terms=6): 0.7,
            FLEXIBLE: 0.3,
        }
    weights: dict[Family, float] = {
        Sarma(): 0.35,
        Sarma(1): 1.4,
        Sarma(2): 5.3,
        Sarma(4): 0.85,
        Sarma(6): 0.85,
        Sarma(0, 1): 0.25,
        Sarma(0, 2): 0.5,
        Sarma(0, 5): 1.2,
        Sarma(1, 1): 2.5,
        Sarma(1, 2): 0.8,
        Sarma(2, 1): 0.25,
        Sarma(2, 2): 0.5,
        Sarma(4, 1): 2.5,
        Sarma(4, 4): 0.3,
        Cosine(1.0, 0.5, terms=6): 0.5,
        Cosine(0.8, 0.75, terms=10): 1.8,
        FLEXIBLE: 1.2,
        Cosine(0.7, 0.9, terms=32): 0.8,
        Cosine(1.0, 0.92, terms=36): 0.6,
        Cosine(1.2, 1.0, 1.0, terms=24): 1.2,
        Cosine(0.3, 0.8, terms=10, baseline=Sarma(1)): 0.5,
        Cosine(0.4, 0.8, terms=10, baseline=Sarma(2)): 0.5,
    }
    if period:
        seasonal = Sarma(1, 0, 1, 0, period)
        weights |= {
            seasonal: 1.7,
            Sarma(1, 0, 1, 1, period): 1.5,
            Cosine(0.2, 0.85, terms=10, baseline=seasonal): 0.6,
        }
    return weights
