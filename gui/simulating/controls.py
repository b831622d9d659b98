"""Controls that several experiments share."""

from collections.abc import Callable

from gui.analysis.controls import Choice, Number, Numbers, Slider
from gui.analysis.study import Study

MOST_VALUES = 20_000

SEED = Number("seed", "Seed", "The same seed gives the same draws.", minimum=0, whole=True)
METHOD = Choice(
    "method",
    "Method",
    "Linear Bayes takes a moment for each data set, and the average a few tenths of a second.",
    (("linear-bayes", "Linear Bayes"), ("auto", "Average of models")),
)
STEPS = Numbers(
    "steps", "Sampling steps", "Steps between readings.", minimum=1, maximum=50, whole=True
)
STEP = Number("step", "Slow step", "Steps between readings.", minimum=2, maximum=50, whole=True)
PEAK = Number("period", "Period", "The length of the cycle at the peak.", unit="steps", above=2)
MODULUS = Number("modulus", "Modulus", "Near 1 the peak is sharp.", above=0, maximum=0.99)


def count(field: str, label: str, tip: str, least: int, kind: type[Number] = Number) -> Number:
    return kind(field, label, tip, minimum=least, maximum=MOST_VALUES, whole=True)


def smoothness(tip: str, when: Callable[[Study], bool] | None = None) -> Slider:
    return Slider("smoothness", "Smoothness", tip, 0.02, 0.9, log=True, when=when)
