"""What a benchmark reports, and how it times a call."""

import time
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from statistics import median

from gui.formats import quantity


@dataclass(frozen=True)
class Result:
    name: str
    value: float
    unit: str = ""
    _: KW_ONLY
    at_most: float | None = None
    at_least: float | None = None
    note: str = ""

    @property
    def met(self) -> bool:
        return (self.at_most is None or self.value <= self.at_most) and (
            self.at_least is None or self.value >= self.at_least
        )

    def __str__(self) -> str:
        limits = (("≤", self.at_most), ("≥", self.at_least))
        target = " ".join(f"{sign} {self._show(x)}" for sign, x in limits if x is not None)
        verdict = ("met" if self.met else "MISSED") if target else ""
        line = (
            f"{self.name:<66} {self._show(self.value):>12}  {target:<11} {verdict:<6} {self.note}"
        )
        return line.rstrip()

    def _show(self, value: float) -> str:
        if self.unit == "s" and value < 1:
            return quantity(1000 * value, "ms")
        return quantity(value, self.unit)


def seconds(call: Callable[[], object], repeats: int = 7, budget: float = 2.0) -> float:
    """The median wall time of a call, after one that warms it up. Slow calls repeat less often."""
    call()
    times: list[float] = []
    while len(times) < repeats and sum(times) < budget:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return median(times)
