"""The doubts that could change an answer, as they bear on each kind of section."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from engine.work import Work
from gui.formats import listed

if TYPE_CHECKING:
    from engine.inference.posterior.fit import Fit

# What a section's answer rests on: the fit's model, a model of its own for the values as they
# are, or neither.
Basis = Literal["fit", "values", "other"]


@dataclass(frozen=True)
class Doubts:
    fit: tuple[str, ...] = ()
    values: tuple[str, ...] = ()

    def on(self, basis: Basis) -> tuple[str, ...]:
        return {"fit": self.fit, "values": self.values, "other": ()}[basis]


def doubts_work(fit: Fit) -> Work[Doubts]:
    """Only the fit sets shocks aside, so elsewhere even those that the user marked are a doubt."""
    from engine.inference.diagnostics.doubts import doubts, shock_name

    yield from ()
    found = doubts(fit)
    values = [doubt.text for doubt in found if doubt.topic != "Shocks"]
    if names := [shock_name(shock, fit.record.grid) for shock in fit.shocks]:
        values.insert(
            0,
            f"The record has {listed(names)}. Unlike the fit, this takes those values like any "
            "others. Leave them out on the Data page to see the difference.",
        )
    return Doubts(tuple(doubt.text for doubt in found), tuple(values))
