"""The forms in which an indicator may enter the design, of which the evidence takes one or none."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import FitError
from engine.inference.causes import Causes
from engine.inference.model.blocks import Block
from engine.inference.model.indicator_values import Forecaster, IndicatorValues
from engine.records.record import Record

_LAGS = (1, 2, 3, 4, 6)  # in base steps; longer delays are smooth responses
_DRIFT_TERMS = 6
# Prior log odds against no effect. Each pays for the shapes that the evidence chooses among.
_ODDS = {"at once": 0.0, "lagged": -2.0, "delayed": -1.5, "drifting": -1.5}


def indicator_names(causes: Causes) -> tuple[str, ...]:
    """Their own names, numbered where several share one."""
    names = [indicator.name for indicator in causes.indicators]
    counts = Counter(names)
    return tuple(
        f"{name} {names[: index + 1].count(name)}" if counts[name] > 1 else name
        for index, name in enumerate(names)
    )


def indicator_choices(
    record: Record, causes: Causes, forecaster: Forecaster
) -> tuple[tuple[Block, ...], ...]:
    choices = []
    for name, indicator in zip(indicator_names(causes), causes.indicators, strict=True):
        if name in causes.left_out:
            continue
        if not indicator.active:
            raise FitError(f"The indicator “{name}” has no source in use.")
        values = IndicatorValues(indicator, record, forecaster)
        plain = Regressor(values, log=False)
        if np.ptp(plain.known) == 0:
            continue
        scales = [plain, Regressor(values, log=True)] if plain.known.min() > 0 else [plain]
        choices.append(tuple(block for scale in scales for block in scale.forms(name)))
    return tuple(choices)


@dataclass(frozen=True, eq=False)
class Regressor:
    """An indicator or its log, with mean 0 and variance 1 over the record."""

    values: IndicatorValues
    log: bool

    @cached_property
    def first(self) -> int:
        """As far back as a response remembers. Before that it is taken to have been usual."""
        return min(max(self.values.span[0], -3 * int(self.time_scales[-1])), 0)

    @cached_property
    def known(self) -> Floats:
        first, last = self.values.span
        return self.values(max(first, 0), min(last, self.values.target.length - 1))

    @cached_property
    def time_scales(self) -> Floats:
        longest = max(self.values.target.length / 5, 4)
        return np.geomspace(2, longest, int(np.clip(np.log2(longest), 2, 9)))

    def standard(self, values: Floats) -> Floats:
        known = self.known
        if self.log:
            values, known = np.log(values.clip(min=known.min() / 10)), np.log(known)
        return np.asarray((values - known.mean()) / known.std())

    def forms(self, name: str) -> list[Block]:
        scales, orders = np.arange(len(self.time_scales)), np.arange(1, _DRIFT_TERMS + 1)
        near = 0.1 ** np.abs(scales[:, None] - scales)
        lags = np.eye(len(_LAGS) + 1)[1:] + 0.01
        forms: dict[str, tuple[Callable[[Floats], Floats], Floats]] = {
            "at once": (lambda x: x[:, None], np.ones((1, 1))),
            "lagged": (self._lagged, np.vstack([lags, 0.5 ** np.r_[0, _LAGS]])),
            "delayed": (self._delayed, np.column_stack([np.full(len(near), 0.01), near])),
            "drifting": (self._drifting, np.array([np.r_[1, s / orders**2] for s in (0.01, 0.1)])),
        }
        return [
            Block(name, "indicator", partial(self._columns, make), shapes, _ODDS[form])
            for form, (make, shapes) in forms.items()
        ]

    def _columns(self, make: Callable[[Floats], Floats], steps: Ints) -> Floats:
        series = self.standard(self.values(self.first, int(steps.max(initial=self.first))))
        return make(series)[(steps - self.first).clip(min=0)]

    def _lagged(self, x: Floats) -> Floats:
        return x[(np.arange(len(x))[:, None] - np.r_[0, _LAGS]).clip(min=0)]

    def _delayed(self, x: Floats) -> Floats:
        """The responses of linear reservoirs, each scaled by its own spread."""
        return np.column_stack([x, self._responses(x) / self._response_sds])

    def _responses(self, x: Floats) -> Floats:
        from scipy import signal

        columns = []
        for scale in self.time_scales:
            keep, start = np.exp(-1 / scale), self.standard(self.known[: int(2 * scale)]).mean()
            columns.append(signal.lfilter([1 - keep], [1, -keep], x, zi=[keep * start])[0])
        return np.column_stack(columns)

    @cached_property
    def _response_sds(self) -> Floats:
        return np.asarray(self._responses(self.standard(self.known)).std(axis=0))

    def _drifting(self, x: Floats) -> Floats:
        """A coefficient that walks: cosines over the record, level beyond its ends."""
        time = ((self.first + np.arange(len(x))) / self.values.target.length).clip(0, 1)
        return np.asarray(x[:, None] * np.cos(np.pi * time[:, None] * np.arange(_DRIFT_TERMS + 1)))
