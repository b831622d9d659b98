"""Showing what is known so far while slow work goes on."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from engine.work import Run, Work
from gui.analysis.answer import Answer


def previewing[Result](work: Work[Result], so_far: Callable[[], Answer]) -> Work[Result]:
    """The work, with a partial answer before its first slow step. Remembered work has none."""
    waiting = [so_far]
    return _with_partials(work, lambda _: waiting.pop()() if waiting else None)


def presenting[Result](work: Work[Result], present: Callable[[Result], Answer]) -> Work[Answer]:
    """The work's result as an answer, and each of its partial results too."""
    return present((yield from _with_partials(work, lambda rough: rough and present(rough))))


def _with_partials[Result](
    work: Work[Result], partial: Callable[[Any], Answer | None]
) -> Work[Result]:
    for progress in (run := Run(work)):
        yield replace(progress, partial=partial(progress.partial))
    return run.result
