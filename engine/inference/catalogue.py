"""The families that the default fit averages over, with their prior weights."""

from engine.spectra.cosine import Cosine
from engine.spectra.family import Family
from engine.spectra.sarma import Sarma

FLEXIBLE = Cosine(1.0, 0.85, terms=20)
_DETAILED: tuple[Family, ...] = (
    Sarma(28),
    Sarma(60),
    Cosine(0.7, 0.95, terms=40, baseline=Sarma(2)),
    Cosine(0.6, 0.97, terms=64),
)
_VALUES_PER_PARAMETER = 11


def pilots(structured: bool, period: int | None) -> list[Family]:
    """The few that first show whether a scale and a structure are worth pursuing."""
    if structured:
        return [Sarma(), Sarma(2), FLEXIBLE]
    return [FLEXIBLE, Sarma(2), *([Sarma(1, 0, 1, 0, period)] if period else [])]


def families(structured: bool, period: int | None, values: int) -> dict[Family, float]:
    """A long record can pay for more detail, and its bands would be wrong without it."""
    detailed = {f: 0.3 for f in _DETAILED if values >= _VALUES_PER_PARAMETER * f.size}
    return _usual(structured, period) | detailed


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
        Sarma(): 0.5,
        Sarma(1): 1.5,
        Sarma(2): 5,
        Sarma(4): 0.6,
        Sarma(6): 1,
        Sarma(0, 1): 0.3,
        Sarma(0, 2): 0.5,
        Sarma(0, 5): 1.2,
        Sarma(1, 1): 2.5,
        Sarma(1, 2): 1,
        Sarma(2, 1): 0.3,
        Sarma(2, 2): 0.6,
        Sarma(4, 1): 2.5,
        Sarma(4, 4): 0.4,
        Cosine(1.0, 0.5, terms=6): 0.5,
        Cosine(0.8, 0.75, terms=10): 1.5,
        FLEXIBLE: 1.5,
        Cosine(0.7, 0.9, terms=32): 1,
        Cosine(1.2, 1.0, 1.0, terms=24): 1.5,
        Cosine(0.3, 0.8, terms=10, baseline=Sarma(1)): 0.5,
        Cosine(0.4, 0.8, terms=10, baseline=Sarma(2)): 0.5,
    }
    if period:
        seasonal = Sarma(1, 0, 1, 0, period)
        weights |= {
            seasonal: 1.2,
            Sarma(1, 0, 1, 1, period): 1.5,
            Cosine(0.2, 0.85, terms=10, baseline=seasonal): 0.6,
        }
    return weights
