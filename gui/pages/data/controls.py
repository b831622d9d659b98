"""The controls beside the record's plot."""

from engine.errors import MultirateError
from engine.inference.settings import FitSettings
from gui.analysis.causes import CauseSettings
from gui.analysis.controls import Button, Group, Moment, Moments, Number
from gui.analysis.study import Selection, Study

_DRAG = "Every page analyses only this range. You can also drag its edges on the plot."
_RANGE = "By default it is guessed from the unit and the values. Forecasts and bands stay within."


def _check_range(settings: FitSettings) -> None:
    low, high = settings.lower_bound, settings.upper_bound
    if low is not None and high is not None and low >= high:
        raise MultirateError("The lowest possible value must be below the highest.")


def _has_dismissed(study: Study) -> bool:
    return bool(study.settings(CauseSettings).dismissed)


GROUPS = (
    Group(
        "Range to analyse",
        Selection,
        (
            Moment("start", "From", _DRAG, blank="the start"),
            Moment("end", "To", _DRAG, blank="the end"),
            Moments(
                "leave_out",
                "Leave out",
                "Spans that no page analyses, such as “2020-03 to 2021-02, 2023”.",
                blank="nothing",
                spans=True,
            ),
            Button(
                "Use all the values",
                "Removes both limits, and brings back every value and span that was left out.",
                lambda *_: Selection(),
                when=lambda study: study.settings(Selection) != Selection(),
            ),
        ),
    ),
    Group(
        "Marked by you",
        CauseSettings,
        (
            Moments(
                "shocks",
                "Shocks",
                "Spans in which the series left its course and came back, such as “2020-03 to "
                "2021-02”. They stay out of the spectrum, the season and the bands.",
                blank="none",
                spans=True,
            ),
            Moments(
                "level_shifts",
                "Level shifts",
                "Dates from which the level changed for good, such as “2015-06”.",
                blank="none",
            ),
            Moments(
                "dismissed",
                "Dismissed",
                "Spans in which no shock or level shift is looked for.",
                blank="none",
                spans=True,
                when=_has_dismissed,
            ),
        ),
    ),
    Group(
        "Possible values",
        FitSettings,
        (
            Number(
                "lower_bound",
                "Lowest possible",
                f"No value can be lower. {_RANGE}",
                blank="automatic",
            ),
            Number(
                "upper_bound",
                "Highest possible",
                f"No value can be higher. {_RANGE}",
                blank="automatic",
            ),
        ),
        expert=True,
        check=_check_range,
    ),
)
