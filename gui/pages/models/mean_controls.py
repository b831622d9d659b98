"""What the user chooses about the Bayesian mean and regression."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from engine.forecasting.settings import Preparation, Prior
from gui.analysis.controls import Choice, Group, Number, Options, Slider, Tick
from gui.analysis.study import Study
from gui.formats import number, percent
from gui.pages.preparing import has_seasons, preparation_group


@dataclass(frozen=True)
class MeanSettings:
    series: Preparation = Preparation()  # noqa: RUF009
    prior: Prior = Prior()  # noqa: RUF009
    trend: bool = False
    season: bool | None = None  # None: each that the values show
    first_column: str = ""
    second_column: str = ""
    third_column: str = ""
    errors: Literal["auto", "independent"] = "auto"
    level: float = 0.9

    @property
    def columns(self) -> tuple[str, ...]:
        chosen = (self.first_column, self.second_column, self.third_column)
        return tuple(filter(None, dict.fromkeys(chosen)))


def _columns(study: Study) -> Options:
    return (("", "None"), *((name, name) for name in dict.fromkeys(r.name for r in study.others)))


def _offered(place: int) -> Callable[[Study], bool]:
    def offered(study: Study) -> bool:
        settings = study.settings(MeanSettings)
        chosen = (settings.first_column, settings.second_column, settings.third_column)
        return len(study.others) > place and (place == 0 or any(chosen[place - 1 :]))

    return offered


def _strength(field: str, label: str, tip: str) -> Slider:
    tip += " It counts as much as this many values."
    return Slider(field, label, tip, 0.001, 1e5, log=True, show=lambda n: f"{number(n, 2)} values")


_COLUMN = "Another series from the same files, matched by time."
GROUPS = (
    Group(
        "Prior",
        MeanSettings,
        (
            Number("prior.mean", "Mean", "What you expected beforehand.", blank="the data's"),
            _strength("prior.strength", "Strength", "How sure of that you were."),
        ),
    ),
    Group(
        "Regressors",
        MeanSettings,
        (
            Tick("trend", "Trend", "A straight line through time."),
            Choice(
                "season",
                "Season",
                "Harmonics of the day, week or year.",
                ((None, "If one shows"), (True, "Always"), (False, "Never")),
                when=has_seasons,
            ),
            Choice("first_column", "Column", _COLUMN, _columns, when=_offered(0)),
            Choice("second_column", "Second column", _COLUMN, _columns, when=_offered(1)),
            Choice("third_column", "Third column", _COLUMN, _columns, when=_offered(2)),
        ),
    ),
    Group(
        "Variance and errors",
        MeanSettings,
        (
            Number(
                "prior.sd",
                "Standard deviation",
                "Your guess at the spread of the values, which centres the inverse-gamma prior.",
                blank="the data's",
                above=0,
            ),
            Tick("prior.sd_known", "It is known", "Gives the closed form for independent values."),
            _strength("prior.sd_strength", "Its strength", "How sure of the spread you were."),
            _strength("prior.slope_strength", "Pull on effects", "Draws the effects towards zero."),
            Choice(
                "errors",
                "Errors",
                "Treating correlated values as independent makes the interval wrong.",
                (("auto", "Correlated if they are"), ("independent", "Independent")),
            ),
            Slider("level", "Interval", "The chance it holds.", 0.5, 0.99, show=percent),
        ),
        expert=True,
    ),
    preparation_group(MeanSettings, expert=True),
)
