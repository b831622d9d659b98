"""What the user chooses about regimes."""

import math
from dataclasses import dataclass, replace

from engine.arrays import Floats
from engine.forecasting.models.known import Known
from engine.forecasting.models.regimes import STARTS, STATES
from engine.forecasting.settings import Preparation
from gui.analysis.answer import Answer
from gui.analysis.controls import Button, Choice, Duration, Group, Number, Numbers, Tick
from gui.analysis.study import Study
from gui.pages.preparing import SEASON_TIP, has_seasons, preparation_group


@dataclass(frozen=True)
class RegimeSettings:
    series: Preparation = Preparation()  # noqa: RUF009
    states: int = 0  # 0: as many as are given, or else by BIC
    starts: int = STARTS
    horizon: str = ""
    season: bool = True
    means: tuple[float, ...] = ()
    sds: tuple[float, ...] = ()
    transition: tuple[float, ...] = ()

    @property
    def given(self) -> Known:
        return Known(self.means, self.sds, self.transition)


def _copied(study: Study, answer: Answer | None) -> RegimeSettings | None:
    if answer is None or answer.detail is None:
        return None
    found = answer.detail

    def typed(values: Floats, size: float) -> tuple[float, ...]:
        decimals = 3 - math.floor(math.log10(size))
        return tuple(round(value, decimals) for value in values.ravel().tolist())

    return replace(
        study.settings(RegimeSettings),
        means=typed(found.means, found.sds.min()),
        sds=typed(found.sds, found.sds.min()),
        transition=typed(found.transition, 0.1),
    )


def _cleared(study: Study, _: Answer | None) -> RegimeSettings:
    return replace(study.settings(RegimeSettings), means=(), sds=(), transition=())


def _typed(study: Study) -> bool:
    return study.settings(RegimeSettings).given != Known()


GROUPS = (
    Group(
        "Regimes",
        RegimeSettings,
        (
            Choice(
                "states",
                "Number",
                "As many as you give parameters for, or else chosen by BIC, which weighs a better "
                "fit against more parameters.",
                ((0, "Automatic"), *((count, str(count)) for count in STATES)),
            ),
            Tick("season", "Season", SEASON_TIP, when=has_seasons),
            Duration("horizon", "Horizon", "How far to forecast.", blank="automatic"),
        ),
    ),
    Group(
        "Your own parameters",
        RegimeSettings,
        (
            Numbers("means", "Means", "One for each regime.", blank="estimated"),
            Numbers(
                "sds", "Standard deviations", "One for each regime.", blank="estimated", above=0
            ),
            Numbers(
                "transition",
                "Transition matrix",
                "Row by row: the chances of moving from regime 1 to each regime, then from 2.",
                blank="estimated",
                minimum=0,
                maximum=1,
            ),
            Button(
                "Copy the estimates", "Fill these fields from the fit, to change them.", _copied
            ),
            Button("Estimate all", "Empty these fields.", _cleared, when=_typed),
        ),
    ),
    preparation_group(RegimeSettings, expert=True),
    Group(
        "Search",
        RegimeSettings,
        (
            Number(
                "starts",
                "Starts",
                "More starting points make it likelier that the best fit is found.",
                minimum=1,
                maximum=200,
                whole=True,
            ),
        ),
        expert=True,
    ),
)
