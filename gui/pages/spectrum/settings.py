"""The controls of the Spectrum page: the fit's own, those of the plot, and the rivals."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from engine.inference.estimators.sarma import Criterion
from engine.inference.posterior.fit import BandStyle
from engine.inference.settings import FitSettings
from gui.analysis.controls import Button, Choice, Group, Number, Numbers, Slider, Tick
from gui.analysis.study import Study

Rival = Literal[
    "welch",
    "multitaper",
    "lomb-scargle",
    "sarma-one",
    "sarma-spaced",
    "sarma-aliases",
    "interpolation",
    "spline",
]
RIVAL_NAMES: dict[Rival, str] = {
    "welch": "Welch",
    "multitaper": "Multitaper",
    "lomb-scargle": "Lomb–Scargle",
    "sarma-one": "SARMA, one start",
    "sarma-spaced": "SARMA, well-spaced starts",
    "sarma-aliases": "SARMA, starts at the aliases",
    "interpolation": "Interpolate, then estimate",
    "spline": "B-spline",
}


@dataclass(frozen=True)
class SpectrumSettings:
    bands: BandStyle = "pointwise"
    power: Literal["log", "linear"] = "log"
    frequency: Literal["auto", "linear", "log"] = "auto"
    periodogram: bool = True


@dataclass(frozen=True)
class RivalSettings:
    shown: tuple[Rival, ...] = ()
    segments: int = 8
    bandwidth: float = 4.0
    criterion: Criterion = "aic"
    cubic: bool = False
    degree: int = 1
    exact: bool = False
    knots: tuple[float, ...] = ()  # in cycles per base step


def _linear_bayes(study: Study) -> bool:
    return study.settings(FitSettings).method == "linear-bayes"


def _averaged(study: Study) -> bool:
    return not _linear_bayes(study)


def _showing(*starts: str) -> Callable[[Study], bool]:
    return lambda study: any(r.startswith(starts) for r in study.settings(RivalSettings).shown)


def _rival(member: Rival, tip: str) -> Tick:
    return Tick("shown", RIVAL_NAMES[member], tip, member=member)


def _coefficients(field: str, label: str) -> Numbers:
    tip = "Coefficients with commas between them, signed as in statsmodels."
    return Numbers(f"baseline.{field}", label, tip, blank="none", when=_linear_bayes)


def _order(field: str, label: str, tip: str, least: int, most: int) -> Number:
    return Number(
        f"baseline.{field}", label, tip, minimum=least, maximum=most, whole=True, when=_linear_bayes
    )


_PRESENCE = (("auto", "Automatic"), ("yes", "Yes"), ("no", "No"))

FIT = Group(
    "Fit",
    FitSettings,
    (
        Choice(
            "method",
            "Method",
            "The average weighs many models by their exact likelihood. Linear Bayes is instant "
            "and takes a prior that you set. Every page uses this fit.",
            (("auto", "Average of models"), ("linear-bayes", "Linear Bayes")),
        ),
        Slider(
            "smoothness",
            "Smoothness",
            "Low values allow narrow peaks; high values iron them out.",
            0.02,
            0.9,
            log=True,
            when=_linear_bayes,
        ),
        Slider(
            "prior_size",
            "Prior size",
            "How far the spectrum is expected to stray from flat, or from the baseline.",
            0.1,
            5,
            log=True,
            when=_linear_bayes,
        ),
    ),
)
PLOT = Group(
    "Plot",
    SpectrumSettings,
    (
        Choice(
            "bands",
            "Bands",
            "A pointwise band holds the truth at each frequency with the stated chance, and a "
            "simultaneous one at all frequencies at once. A conservative one assumes only that "
            "the uncertainty has a single peak.",
            (
                ("pointwise", "Pointwise"),
                ("simultaneous", "Simultaneous"),
                ("conservative", "Conservative"),
            ),
        ),
        Choice(
            "power",
            "Power axis",
            "A log axis shows weak and strong cycles together.",
            (("log", "Log"), ("linear", "Linear")),
        ),
        Choice(
            "frequency",
            "Frequency axis",
            "A log axis spreads out the long cycles; a linear one shows aliases as mirror images.",
            (("auto", "Automatic"), ("linear", "Linear"), ("log", "Log")),
        ),
        Tick(
            "periodogram",
            "Periodogram",
            "Each source's raw estimate, lightly tapered. A slow source sees the mean power of "
            "all the aliases of a frequency, so its dots are repeated faintly at each.",
        ),
    ),
    expert=True,
)
RIVALS = Group(
    "Compare with",
    RivalSettings,
    (
        _rival("welch", "The mean periodogram of overlapping segments of each source."),
        Slider(
            "segments",
            "Segments",
            "More segments give a smoother, coarser estimate.",
            2,
            40,
            whole=True,
            when=_showing("welch"),
        ),
        _rival("multitaper", "The mean periodogram of each source under tapers."),
        _rival("lomb-scargle", "Sinusoids fitted to the values at their times."),
        _rival("sarma-one", "Maximum likelihood as most programs do it."),
        _rival("sarma-spaced", "The best of 8 starts for each order."),
        _rival("sarma-aliases", "Tries each peak at its aliases."),
        Choice(
            "criterion",
            "Order by",
            "BIC charges more than AIC for each coefficient.",
            (("aic", "AIC"), ("bic", "BIC")),
            when=_showing("sarma"),
        ),
        _rival(
            "interpolation",
            "Fills in every step and takes the multitaper estimate, as if all had been seen.",
        ),
        Choice(
            "cubic",
            "Fill in by",
            "Both move power from short cycles to long ones.",
            ((False, "Lines"), (True, "Cubic spline")),
            when=_showing("interpolation"),
        ),
        Slider(
            "bandwidth",
            "Taper bandwidth",
            "NW: the estimate averages 2NW − 1 tapers.",
            1,
            10,
            when=_showing("multitaper", "interpolation"),
        ),
        _rival("spline", "A sum of B-splines with weights of zero or more."),
        Slider(
            "degree",
            "Degree",
            "0 gives steps, 1 straight pieces, and 2 or 3 smooth curves.",
            0,
            3,
            whole=True,
            when=_showing("spline"),
        ),
        Choice(
            "exact",
            "Likelihood",
            "Whittle's is quick; the exact one also uses how the sources overlap in time.",
            ((False, "Whittle"), (True, "Exact")),
            when=_showing("spline"),
        ),
        Numbers(
            "knots",
            "Knots",
            "In cycles per base step, from 0 to 0.5. You can drag them in the plot.",
            blank="automatic",
            minimum=-4,
            maximum=4,
            when=_showing("spline"),
        ),
        Button(
            "Automatic knots",
            "Let the data place the knots again.",
            lambda study, _: replace(study.settings(RivalSettings), knots=()),
            when=lambda s: _showing("spline")(s) and bool(s.settings(RivalSettings).knots),
        ),
    ),
)
MODEL = Group(
    "Model",
    FitSettings,
    (
        Choice(
            "scale",
            "Scale",
            "By default the fit weighs the linear scale, the log, the powers between them and, "
            "for a series with two bounds, the logit. The log suits swings that grow.",
            (("auto", "Automatic"), ("linear", "Linear"), ("log", "Log")),
        ),
        Choice("trend", "Trend", "A level that moves for good.", _PRESENCE, when=_averaged),
        Choice("season", "Season", "A pattern that repeats.", _PRESENCE, when=_averaged),
        Tick(
            "find_shocks",
            "Look for shocks",
            "If unticked, only the shocks and level shifts marked on the Data page count.",
            when=_averaged,
        ),
        Number("seed", "Seed", "The same seed gives the same draws.", minimum=0, whole=True),
    ),
    expert=True,
)
BASELINE = Group(
    "SARIMA baseline",
    FitSettings,
    (
        _coefficients("ar", "AR"),
        _coefficients("ma", "MA"),
        _order("differences", "Differences", "1 for a series that wanders.", 0, 2),
        _coefficients("seasonal_ar", "Seasonal AR"),
        _coefficients("seasonal_ma", "Seasonal MA"),
        _order("seasonal_differences", "Seasonal differences", "1 for a lasting season.", 0, 2),
        _order("period", "Season (steps)", "The base steps in one season.", 1, 10_000),
    ),
    expert=True,
)
GROUPS = (FIT, RIVALS, PLOT, MODEL, BASELINE)
