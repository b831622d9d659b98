"""A fixed season, as harmonics, for the models that have none of their own.

A season's length is in base steps.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.forecasting.exploring.seasons import without_seasons
from engine.forecasting.exploring.series import Series
from engine.work import Progress, Work

_TEXT = "Looking for a season"
_HARMONICS = 6, 3  # of the shortest season, which holds any pattern of months, and of the others


def harmonics(times: Ints, season: float, step: float, count: int) -> Iterator[Floats]:
    """Cosines and sines of the harmonics that values `step` apart can resolve."""
    wave = first = np.exp(2j * np.pi / season * times)
    for harmonic in range(1, min(count, int(season / step / 2 + 1e-6)) + 1):
        if 2 * harmonic < season / step - 1e-6:
            yield from (wave.real, wave.imag)
        else:  # at the Nyquist limit there is one column: values alternate
            yield (wave / wave[0]).real
        wave = wave * first


@dataclass(frozen=True)
class Wave:
    season: float
    harmonic: int
    sine: bool
    values: Floats


def waves(times: Ints, seasons: Iterable[float], step: float) -> Iterator[Wave]:
    for rank, season in enumerate(sorted(seasons)):
        for index, column in enumerate(harmonics(times, season, step, _HARMONICS[rank > 0])):
            yield Wave(season, index // 2 + 1, bool(index % 2), column)


def shown_seasons(series: Series, seasons: Iterable[float]) -> Work[dict[float, Floats]]:
    """Those that come round twice and that the values show, with each one's classical pattern."""
    values, shown = series.values, {}
    for season in sorted(seasons):
        if 2 <= round(count := season / series.step) <= len(values) / 2:
            yield Progress(0, _TEXT)
            rest, found = without_seasons(values, [count])
            if found:
                shown[season], values = values - rest, rest
    return shown


@dataclass(frozen=True)
class Adjusted:
    """A series less the seasons that it shows, and the means to put them back."""

    series: Series
    seasons: tuple[float, ...] = ()
    coefficients: Floats | None = None

    @classmethod
    def of(cls, series: Series, seasons: Iterable[float]) -> Work[Adjusted]:
        """Harmonics smooth the classical pattern, which for a long season is mostly noise."""
        if not (shown := (yield from shown_seasons(series, seasons))):
            return cls(series)
        yield Progress(0, _TEXT)
        columns = np.array([wave.values for wave in waves(series.times, shown, series.step)])
        yield Progress(0, _TEXT)
        known = columns.compress(series.seen, axis=1)
        pattern = np.sum(list(shown.values()), axis=0)[series.seen]
        coefficients = np.linalg.lstsq(known @ known.T, known @ pattern, rcond=1e-6)[0]
        rest = replace(series, values=series.values - coefficients @ columns)
        return cls(rest, tuple(shown), coefficients)

    def ahead(self, horizon: int) -> Floats:
        """The seasons' part of the next values."""
        if self.coefficients is None:
            return np.zeros(horizon)
        times = np.append(self.series.times[0], self.series.following(horizon))
        columns = [wave.values[1:] for wave in waves(times, self.seasons, self.series.step)]
        return np.asarray(self.coefficients @ columns)
