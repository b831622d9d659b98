"""What the user chooses about the forecast."""

from dataclasses import dataclass
from typing import Literal

from engine.forecasting.outlook import usual_horizon
from engine.records.record import Record
from gui.analysis.controls import Choice, Duration, Entry, Group, Number, Slider, Tick
from gui.analysis.moments import step_holding
from gui.analysis.study import Study
from gui.formats import percent


@dataclass(frozen=True)
class ForecastSettings:
    until: str = ""
    every: str = ""
    combine: Literal["auto", "sum", "mean"] = "auto"
    threshold: float | None = None
    side: Literal["above", "below"] = "above"
    paths: int = 0
    level: float = 0.9
    benchmark: bool = True


def last_step(study: Study) -> int:
    """The base step that forecasts reach."""
    record, settings = study.record, study.settings(ForecastSettings)
    if settings.until:
        return _until_step(record, settings.until)
    return record.length - 1 + usual_horizon(record, settings.every)


def _until_step(record: Record, text: str) -> int:
    if text[-1].isalpha():
        return record.length - 1 + round(record.grid.parse_duration(text))
    return step_holding(record.grid, text)


class _Until(Entry):
    def check(self, value: str, study: Study) -> None:
        if study.loaded and value:
            _until_step(study.loaded, value)


def _has_totals(study: Study) -> bool:
    sources = study.loaded.active if study.loaded else ()
    return len(sources) > 1 and any(source.widths[0] > 1 for source in sources)


UNTIL = _Until(
    "until",
    "Forecast to",
    "A date, or a length of time after the last value, such as 1 week.",
    blank="automatic",
)
GROUPS = (
    Group(
        "Forecast",
        ForecastSettings,
        (
            UNTIL,
            Duration(
                "every",
                "In periods of",
                "Sums or averages to longer periods, such as 1 year, following the calendar.",
                blank="one base step",
            ),
            Choice(
                "combine",
                "Show each as",
                "By default totals are added up and other values are averaged.",
                (("auto", "Automatic"), ("sum", "Total"), ("mean", "Mean")),
                when=lambda study: bool(study.settings(ForecastSettings).every),
            ),
            Slider("paths", "Sample paths", "Futures that could happen.", 0, 30, whole=True),
            Slider("level", "Widest band", "The chance it holds.", 0.5, 0.99, show=percent),
            Tick(
                "benchmark",
                "Benchmark to totals",
                "Where fast values do not add up to slower totals, moves them until they do.",
                when=_has_totals,
            ),
        ),
    ),
    Group(
        "Chance of passing",
        ForecastSettings,
        (
            Number("threshold", "Threshold", "A value whose passing matters.", blank="none"),
            Choice(
                "side",
                "Side",
                "Whether high or low values matter.",
                (("above", "Above it"), ("below", "Below it")),
                when=lambda study: study.settings(ForecastSettings).threshold is not None,
            ),
        ),
    ),
)
