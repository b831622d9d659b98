"""The examples on the start page. scripts/make_examples.py writes their files."""

import math
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from typing import Literal

import numpy as np

from engine.records.options import ReadOptions
from engine.work import Work
from gui.analysis.memory import remembered
from gui.analysis.study import Study, Truth

# Roots of modulus 0.9 at 5/12 of a cycle a month, whose alias at every second month is 1/12.
ALIASED_AR = (1.8 * math.cos(2 * math.pi * 5 / 12), -0.81)


@dataclass(frozen=True)
class Example:
    title: str
    story: str
    credit: str
    names: tuple[str, ...]
    options: ReadOptions
    section: str  # the one that it opens on
    true_ar: tuple[float, ...] = ()
    goal: Literal["", "mean", "forecast"] = ""  # of the question that it opens with
    within: str = ""

    @property
    def paths(self) -> list[Path]:
        return [Path(str(files("resources") / "examples" / f"{name}.csv")) for name in self.names]

    def load(self) -> Work[Study]:
        """The same study each time, so that a fit made while the start page shows is used."""
        return remembered(Example._read, self)

    def _read(self) -> Work[Study]:
        from engine.decisions.question import Question
        from engine.decisions.target import Target
        from engine.spectra.sarma import sarma_log_density
        from gui.analysis.loading import load_files

        study = yield from load_files([(path, self.options) for path in self.paths])
        if self.goal:
            study = study.with_settings(Question(self.goal), Target(self.within))
        truth = None
        if self.true_ar:
            truth = Truth("AR(2)", sarma_log_density(np.linspace(0, 0.5, 1025), ar=self.true_ar))
        record = replace(study.whole, notes=(*study.whole.notes, self.credit))
        return replace(study, loaded=record, truth=truth)


EXAMPLES = {
    "river": Example(
        "Can we sample less often?",
        "Ten years of daily flow in a spring-fed river, whose yearly mean is needed within ±1.5%.",
        "Data: US Geological Survey, Silver River near Ocala (02239501), public domain.",
        ("river",),
        ReadOptions(kind="reading"),
        "decision",
        goal="mean",
        within="1.5%",
    ),
    "sea": Example(
        "Is monthly collection worth it?",
        "Pacific sea temperature: 28 years of quarterly means, then a two-year monthly trial.",
        "Data: NOAA National Weather Service, Niño 1+2, public domain, through statsmodels.",
        ("sea_quarterly", "sea_monthly"),
        ReadOptions(kind="mean"),
        "decision",
        goal="forecast",
    ),
    "aliased": Example(
        "A cycle in disguise",
        "Read every second month, a 2.4-month cycle looks yearly. Monthly readings unmask it.",
        "Data: a simulated AR(2) process, with its true spectrum to compare.",
        ("aliased",),
        ReadOptions(kind="reading"),
        "spectrum",
        ALIASED_AR,
    ),
    "co2": Example(
        "Trend, season and gaps",
        "Weekly carbon dioxide at Mauna Loa from 1980 to 2001. What comes next?",
        "Data: Keeling and Whorf (2004), CDIAC, public domain, through statsmodels.",
        ("co2",),
        ReadOptions(kind="reading"),
        "forecast",
    ),
    "sunspots": Example(
        "How long is the solar cycle?",
        "Three centuries of yearly sunspot numbers, with a cycle that is never quite regular.",
        "Data: NOAA National Geophysical Data Center, public domain, through statsmodels.",
        ("sunspots",),
        ReadOptions(kind="mean"),
        "spectrum",
    ),
}
