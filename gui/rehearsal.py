"""Compiles the engine's loops ahead of need, by analysing a few records in other processes.

`python -m gui.rehearsal PART` is one such process. It prints how far it has come.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from threading import Event, Thread

import numpy as np

from engine.errors import MultirateError
from engine.work import Progress, Work, finish, portion
from gui.analysis.section import Section, sections
from gui.analysis.study import Study
from gui.examples import EXAMPLES

TEXT = "Compiling for first use"
_PARTS = ("fitted", "other")  # sections that need the fit share few loops with those that do not
_USUAL = 0.5  # the share of a part that goes on the first example, which has the loops most needed
_POLL = 0.05


class Rehearsal:
    def __init__(self) -> None:
        self._fractions = dict.fromkeys(_PARTS, 0.0)
        self._ended = Event()

    def work(self) -> Work[None]:
        """It ends at once if this code has been rehearsed here, or if nothing could be kept."""
        try:
            from engine import compiling

            if compiling.has_stamp() or not compiling.can_keep():
                return
            with ExitStack() as stack:
                processes = [self._start(part, stack) for part in _PARTS]
                while any(process.poll() is None for process in processes):
                    yield Progress(min(self._fractions.values()), TEXT)
                    self._ended.wait(_POLL)
            if not any(process.returncode for process in processes):
                compiling.stamp()
        finally:
            self._ended.set()

    def awaited(self) -> Work[None]:
        """Until the usual loops are there. To compile them here too would stall the window."""
        while self._fractions["fitted"] < _USUAL and not self._ended.wait(_POLL):
            yield Progress(self._fractions["fitted"] / _USUAL, TEXT)

    def _start(self, part: str, stack: ExitStack) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            _command(part),
            cwd=Path(__file__).parents[1],
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a fault costs time here, and is told where a user meets it
        )

        def listen() -> None:
            for line in process.stdout or ():
                with suppress(ValueError):
                    self._fractions[part] = float(line)
            self._fractions[part] = 1.0

        stack.enter_context(process)
        listener = Thread(target=listen, daemon=True)
        listener.start()
        stack.callback(listener.join)
        stack.callback(process.kill)
        return process


def analyse(study: Study, chosen: list[Section]) -> Work[None]:
    if any(section.needs_fit for section in chosen):
        study = replace(study, fitted=(yield from portion(study.fit_work(), 0, 0.7)))
    for index, section in enumerate(chosen):
        with suppress(MultirateError):  # not every section suits every record
            ends = (0.7 + 0.3 * i / len(chosen) for i in (index, index + 1))
            yield from portion(section.work(study), *ends)


def part_work(part: str) -> Work[None]:
    """The report's sections on every record, and then the rest on two short ones."""
    from gui.pages.forecast.backtest import BacktestSettings

    own = [section for section in sections().values() if section.needs_fit == (part == "fitted")]
    usual = [section for section in own if section.in_report]
    # From the last page back, so that backtests come when the other part has compiled the fit.
    rest = [section for section in reversed(own) if not section.in_report]
    first, *others = [finish(example.load()) for example in EXAMPLES.values()]
    short = sorted(others, key=lambda study: study.whole.length)[:2]
    steps = [(study, usual) for study in (*others, *_invented())]
    steps += [(study.with_settings(BacktestSettings(origins=1)), rest) for study in short]
    yield from portion(analyse(first, usual), 0, _USUAL)
    edges = np.linspace(_USUAL, 1, len(steps) + 1)
    for step, start, end in zip(steps, edges, edges[1:], strict=False):
        yield Progress(start, TEXT)
        yield from portion(analyse(*step), start, end)


def _invented() -> Iterator[Study]:
    """The kinds of record that the examples lack: with bounds, counts, gaps and an indicator."""
    from engine.records.record import Record

    rng = np.random.default_rng(0)
    steps = np.arange(6000)
    values = np.convolve(rng.normal(size=len(steps)), 0.6 * 0.8 ** np.arange(30), "same")
    visits = np.sort(rng.choice(300, 80, replace=False))
    skewed, kept = np.exp(values[visits]), rng.random(len(steps)) > 0.05
    for record in (
        Record.from_arrays(visits, np.maximum(skewed, 0.5), censored=-1 * (skewed < 0.5)),
        Record.from_arrays(steps[:120], rng.poisson(np.exp(values[:120] - 1)), kind="sum"),
        Record.from_arrays(steps[kept], (values + np.sin(steps * np.pi / 12))[kept], period=24),
    ):
        yield Study(record)
    cause = Record.from_arrays(steps[:300], np.exp(rng.normal(size=300)), name="Cause")
    yield Study(Record.from_arrays(visits, values[visits])).with_indicators([cause])


def _command(part: str) -> list[str]:
    return [sys.executable, "-m", "gui.rehearsal", part]


if __name__ == "__main__":
    for progress in part_work(sys.argv[1]):
        print(progress.fraction, flush=True)  # which fails, and so ends it, if the parent is gone
