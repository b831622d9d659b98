"""The processes on offer, each with its controls, and the controls of a sampling plan."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from engine.simulation.diffusion import Diffusion
from engine.simulation.plans import Plan
from engine.simulation.processes import (
    CosineProcess,
    Matern,
    Process,
    RandomWalk,
    SarmaProcess,
    Sinusoid,
    Switching,
)
from gui.analysis.controls import Button, Choice, Control, Group, Number, Numbers, Slider, Tick
from gui.analysis.study import Study
from gui.simulating.controls import SEED


@dataclass(frozen=True)
class SimulationSettings:
    """Nothing is checked as it is typed but each number's range, since a change of one field may
    need a change of another."""

    process: str = "peaks"
    sd: float = 1.0
    periods: tuple[float, ...] = (2.4,)
    modulus: float = 0.9
    ar: tuple[float, ...] = (0.7,)
    ma: tuple[float, ...] = (0.5, 0.3)
    seasonal_ar: tuple[float, ...] = (0.6,)
    seasonal_ma: tuple[float, ...] = ()
    season: int = 12
    drift: float = 0.0
    period: float = 2.4
    ratio: float = 1.0
    range: float = 2.0
    order: float = 1.5
    smoothness: float = 0.2
    means: tuple[float, ...] = (0.0, 3.0)
    sds: tuple[float, ...] = (1.0, 1.0)
    stays: tuple[float, ...] = (0.95, 0.9)
    evidence: float = 0.1
    boundary: float = 5.0
    start: float = 0.0
    delay: float = 0.0
    seed: int = 0


@dataclass(frozen=True)
class PlanSettings:
    counts: tuple[int, ...] = (128, 32)
    intervals: tuple[int, ...] = (2, 1)
    kind: str = "point"
    missing: float = 0.0
    irregular: bool = False
    noise: float = 0.0

    @property
    def plan(self) -> Plan:
        return Plan(**vars(self))


@dataclass(frozen=True)
class _Kind:
    label: str
    fields: str  # those that it reads
    make: Callable[[SimulationSettings], Process]


_KINDS = {
    "white": _Kind("White noise", "sd", lambda s: SarmaProcess(sd=s.sd)),
    "ma": _Kind("Moving average", "ma sd", lambda s: SarmaProcess(ma=s.ma, sd=s.sd)),
    "ar": _Kind("AR by its coefficients", "ar sd", lambda s: SarmaProcess(s.ar, sd=s.sd)),
    "peaks": _Kind(
        "AR by its peaks",
        "periods modulus sd",
        lambda s: SarmaProcess.with_peaks(tuple(1 / p for p in s.periods), s.modulus, sd=s.sd),
    ),
    "sarma": _Kind(
        "SARMA",
        "ar ma seasonal_ar seasonal_ma season sd",
        lambda s: SarmaProcess(s.ar, s.ma, s.seasonal_ar, s.seasonal_ma, s.season, s.sd),
    ),
    "walk": _Kind("Random walk", "drift sd", lambda s: RandomWalk(s.drift, s.sd)),
    "sinusoid": _Kind(
        "Sinusoid in noise", "period ratio sd", lambda s: Sinusoid(s.period, s.ratio, s.sd)
    ),
    "matern": _Kind("Matérn", "range order sd", lambda s: Matern(s.range, s.order, s.sd)),
    "cosine": _Kind(
        "Random log-spectrum",
        "smoothness",
        lambda s: CosineProcess.random(np.random.default_rng([s.seed, 1]), s.smoothness),
    ),
    "switching": _Kind(
        "Two-state switching", "means sds stays", lambda s: Switching(s.means, s.sds, s.stays)
    ),
    "diffusion": _Kind(
        "Drift diffusion",
        "evidence sd boundary start delay",
        lambda s: Diffusion(s.evidence, s.sd, s.boundary, s.start, s.delay),
    ),
}


def process_of(settings: SimulationSettings) -> Process:
    return _KINDS[settings.process].make(settings)


def _where_read(control: Control) -> Control:
    def read(study: Study) -> bool:
        return control.field in _KINDS[study.settings(SimulationSettings).process].fields.split()

    return replace(control, when=read)


def _amount(name: str, label: str, tip: str, least: float = -1e9) -> Number:
    return Number(name, label, tip, minimum=least, maximum=1e9)


def _coefficients(name: str, label: str) -> Numbers:
    tip = "With commas between them, signed as in statsmodels."
    return Numbers(name, label, tip, blank="none", minimum=-1e3, maximum=1e3)


def _draw_again(study: Study, _: object) -> SimulationSettings:
    settings = study.settings(SimulationSettings)
    return replace(settings, seed=settings.seed + 1)


_PARAMETERS = (
    Numbers("periods", "Periods", "One for each peak.", unit="steps", minimum=2),
    Slider("modulus", "Modulus", "Near 1 the peaks are sharp.", 0.1, 0.99),
    _coefficients("ar", "AR"),
    _coefficients("ma", "MA"),
    _coefficients("seasonal_ar", "Seasonal AR"),
    _coefficients("seasonal_ma", "Seasonal MA"),
    Number("season", "Season", "Its length.", unit="steps", minimum=2, maximum=1000, whole=True),
    _amount("drift", "Drift", "The mean change in one step."),
    Number("period", "Period", "The cycle's length.", unit="steps", above=2),
    _amount("ratio", "Signal to noise", "The cycle's variance over the noise's.", 0),
    Number("range", "Range", "How far it remembers.", unit="steps", minimum=0.01, maximum=1e5),
    Number("order", "Smoothness ν", "0.5 is rough, 2.5 smooth.", minimum=0.1, maximum=10),
    Slider("smoothness", "Smoothness", "Low values give many peaks.", 0.02, 0.9, log=True),
    Numbers("means", "Means", "One for each state.", minimum=-1e9, maximum=1e9),
    Numbers("sds", "Deviations", "One for each state.", minimum=1e-9, maximum=1e9),
    Numbers("stays", "Chances to stay", "For another step, in each state.", above=0, below=1),
    _amount("evidence", "Drift", "The mean evidence gained in one step."),
    _amount("sd", "Noise", "The standard deviation of the shocks, or of a Matérn process.", 1e-9),
    _amount("boundary", "Boundary", "A trial ends this far above or below zero.", 1e-9),
    _amount("start", "Start", "The evidence with which each trial begins."),
    _amount("delay", "Delay (steps)", "The part of a reaction time not spent deciding.", 0),
)
GROUPS = (
    Group(
        "Process",
        SimulationSettings,
        (
            Choice(
                "process",
                "Process",
                "What is drawn at every step, before any sampling.",
                tuple((key, kind.label) for key, kind in _KINDS.items()),
            ),
            *map(_where_read, _PARAMETERS),
            SEED,
            Button("Draw again", "Takes the next seed.", _draw_again),
        ),
    ),
    Group(
        "Sampling plan",
        PlanSettings,
        (
            Numbers("counts", "Values", "How many in each part, in order.", minimum=0, whole=True),
            Numbers(
                "intervals", "Every", "One for each part.", unit="steps", minimum=1, whole=True
            ),
            Choice(
                "kind",
                "Values are",
                "Totals and means cover their whole interval.",
                (("point", "Readings"), ("sum", "Totals"), ("mean", "Means")),
            ),
            Tick(
                "irregular",
                "At irregular times",
                "Each reading falls on a random step of its interval.",
                when=lambda study: study.settings(PlanSettings).kind == "point",
            ),
            Number("missing", "Share missing", "From 0 to below 1.", minimum=0, below=1),
            _amount("noise", "Measurement noise", "Its standard deviation.", 0),
        ),
    ),
)
