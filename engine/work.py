"""Long work is a generator: each yield reports progress and is a point at which to cancel."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Progress:
    """How far the work is (0 to 1), what it is doing, and perhaps a rough result to show."""

    fraction: float
    text: str
    partial: object | None = None


Work = Generator[Progress, None, Result]


def finish(work: Work[Result]) -> Result:
    """Run the work to its end."""
    while True:
        try:
            next(work)
        except StopIteration as stop:
            result: Result = stop.value
            return result


def portion(work: Work[Result], start: float, end: float) -> Work[Result]:
    """The work as one stretch of a longer job, without its partial results."""
    while True:
        try:
            progress = next(work)
        except StopIteration as stop:
            result: Result = stop.value
            return result
        yield Progress(start + (end - start) * progress.fraction, progress.text)
