"""Long work is a generator: each yield reports progress and is a point at which to cancel."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """How far the work is (0 to 1), what it is doing, and perhaps a rough result to show."""

    fraction: float
    text: str
    partial: object | None = None


type Work[Result] = Generator[Progress, None, Result]


class Run[Result]:
    """Loop over it to do the work and see its progress. After the loop it has the `result`."""

    result: Result

    def __init__(self, work: Work[Result]) -> None:
        self._work = work

    def __iter__(self) -> Iterator[Progress]:
        self.result = yield from self._work


def finish[Result](work: Work[Result]) -> Result:
    """Run the work to its end."""
    for _ in (run := Run(work)):
        pass
    return run.result


def portion[Result](work: Work[Result], start: float, end: float) -> Work[Result]:
    """The work as one stretch of a longer job, without its partial results."""
    for progress in (run := Run(work)):
        yield Progress(start + (end - start) * progress.fraction, progress.text)
    return run.result
