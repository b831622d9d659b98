"""What all candidate models of a record share: its rows, transforms and blocks of the design."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import Bools
from engine.inference.causes import Causes
from engine.inference.fitting.screening import is_absent
from engine.inference.likelihood.dataset import Dataset
from engine.inference.likelihood.windows import Layout, lay_out
from engine.inference.model import priors
from engine.inference.model.blocks import Block, Choices
from engine.inference.model.calendars import calendar_blocks
from engine.inference.model.components import Structure, season_terms, trend_blocks, trend_terms
from engine.inference.model.design import Coefficients
from engine.inference.model.indicator_values import IndicatorValues
from engine.inference.model.indicators import indicator_choices
from engine.inference.model.observations import Observations, unlike_rows
from engine.inference.model.rows import OUTAGE, Rows
from engine.inference.model.seasons import Harmonics, daily_by_yearly, season_blocks
from engine.inference.model.shocks import marked_shock
from engine.inference.model.transforms import Scaling
from engine.inference.settings import FitSettings, Presence
from engine.records.record import Record


@dataclass(frozen=True, eq=False)
class Problem:
    record: Record
    rows: Rows
    settings: FitSettings
    causes: Causes
    scalings: list[Scaling]
    indicators: dict[str, IndicatorValues]
    shown: tuple[float, ...] = ()  # the aliased seasons that the data have been found to show

    @cached_property
    def seasons(self) -> list[Harmonics]:
        blocks = season_blocks(self.rows, self.record.seasons, self.settings.season)
        return [block for block in blocks if not is_absent(self.rows, block)]

    @cached_property
    def _unlike(self) -> Bools:
        return unlike_rows(self.rows, self.scalings)

    @cached_property
    def layout(self) -> Layout:
        return lay_out(self.rows, tuple(block.season for block in self.seasons), self._unlike)

    def dataset(self, scaling: Scaling) -> Dataset:
        """Before any block has been weighed."""
        unit = self.scalings[0].spread if self.scalings[0].linear else 1 / self._slope
        observations = Observations.of(self.rows, scaling, self._unlike, unit)
        level = scaling.level_variance * self.layout.exact
        return Dataset(self.rows, self.layout, scaling, observations, Coefficients(), level)

    @property
    def _slope(self) -> float:
        return float(self.scalings[0].slope(self.rows.per_step[-1:] + self.rows.per_step.mean())[0])

    def choices(self, scaling: Scaling) -> Choices:
        """In a short record the structure has the variances of the slope and the seasons."""
        short = self.layout.exact
        level, slope = trend_blocks(int(self.rows.starts[0]), self.rows.span)
        seen = [block for block in self.seasons if not block.aliased or block.season in self.shown]
        blocks: list[Block] = [
            replace(level, size=0.0 if short else 100 * scaling.level_variance),
            replace(slope, size=0.0) if short or self.settings.trend == "no" else slope,
            *(replace(b, size=0.0) if short and not b.aliased else b for b in self.seasons),
            *daily_by_yearly(self.rows, self.record.grid, seen),
        ]
        return (*((block,) for block in blocks), *self.outside(scaling))

    def outside(self, scaling: Scaling) -> Choices:
        """Indicators, calendars and the user's shocks."""
        record, rows, causes = self.record, self.rows, self.causes
        marked = filter(None, (marked_shock(rows, shock) for shock in causes.shocks))
        blocks = (*calendar_blocks(record, causes, rows, scaling), *marked)
        return (*indicator_choices(self.indicators, rows, scaling), *((b,) for b in blocks))

    @cached_property
    def structures(self) -> list[Structure]:
        """With and without each of trend and season, the fullest last."""
        rows, settings = self.rows, self.settings
        bounds = np.r_[0, rows.outages(OUTAGE), len(rows)]
        span = int((rows.ends[bounds[1:] - 1] - rows.starts[bounds[:-1]]).max()) + 1
        trend = trend_terms(span, rows.interval)
        season = season_terms([b for b in self.seasons if not b.aliased], rows.interval)
        shown = season_terms([b for b in self.seasons if b.season in self.shown], rows.interval)
        drifts = tuple(replace(t, offset=priors.ALIASED_DRIFT) for t in shown if not t.fixed)
        short = self.layout.exact
        return [
            Structure(
                tuple(
                    t for t in trend * trends + season * seasonal + drifts if short or not t.fixed
                )
            )
            for seasonal in _options(settings.season if season else "no")
            for trends in _options(settings.trend)
        ]


def _options(presence: Presence) -> tuple[bool, ...]:
    return {"no": (False,), "yes": (True,), "auto": (False, True)}[presence]
