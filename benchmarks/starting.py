"""From starting the program to its first paint and first answer, on first use and later."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from timeit import repeat

from benchmarks.measure import Result
from gui.examples import EXAMPLES

# Run in a new process. It takes the first example as soon as the pages are there.
_USE = """
import json, sys, time
import main
from gui import application
from PySide6.QtCore import QEvent, QObject, QTimer

class Probe(QObject):
    def eventFilter(self, window, event):
        if event.type() == QEvent.Type.Paint:
            window.removeEventFilter(self)
            QTimer.singleShot(0, lambda: use(window))
        return False

def use(window):
    marks = {"paint": time.time()}
    from benchmarks.driving import Watch, settle
    from gui.examples import EXAMPLES
    watch = Watch(window)
    settle(window, lambda: window.workspace)
    marks |= {"ready": time.time(), "warm-up": watch.stall}
    watch.reset()
    window.open_example(next(iter(EXAMPLES)))
    settle(window, lambda: window.workspace.current.answer)
    marks["answer"] = time.time()
    settle(window, lambda: window.workspace.current.current and window.fitter.full)
    print(json.dumps(marks | {"done": time.time(), "stall": watch.stall}), flush=True)
    window.close()

run_window = application.run_window
application.run_window = lambda _: run_window(lambda w: w.installEventFilter(Probe(w)))
sys.exit(main.main())
"""


def run() -> Iterator[Result]:
    with TemporaryDirectory() as folder:
        # Installing compiles Python's bytecode, so only the cache of compiled loops starts empty.
        environment = os.environ | {"MULTIRATE_HOME": folder, "NUMBA_CACHE_DIR": f"{folder}/one"}
        if "DISPLAY" not in environment and sys.platform == "linux":
            environment.setdefault("QT_QPA_PLATFORM", "offscreen")
        _python(["-m", "compileall", "-q", "engine", "gui"], environment)
        yield from _window("With no set-up", environment, 1, None)
        environment["NUMBA_CACHE_DIR"] = f"{folder}/two"
        yield _command("Set-up: multirate --compile", ["--compile"], environment, 1)
        yield from _window("First use after set-up", environment, 1, 2.0)
        yield from _window("Later use", environment, 5, 2.0)
        report, file = ["--report", f"{folder}/report.html"], str(EXAMPLES["sunspots"].paths[0])
        for name, arguments, most in (
            ("--example sea --report", ["--example", "sea", *report], 2.0),
            ("FILE --report, 309 values", [file, *report], 2.0),
            ("--help", ["--help"], None),
            ("--version", ["--version"], None),
        ):
            yield replace(_command(f"multirate {name}", arguments, environment, 3), at_most=most)


def _command(name: str, arguments: list[str], environment: dict[str, str], repeats: int) -> Result:
    times = repeat(lambda: _python(["main.py", *arguments], environment), repeat=repeats, number=1)
    return Result(name, median(times), "s")


def _window(
    when: str, environment: dict[str, str], repeats: int, answer: float | None
) -> Iterator[Result]:
    runs = [(time.time(), json.loads(_python(["-c", _USE], environment))) for _ in range(repeats)]
    for name, mark, since, most in (
        ("first paint", "paint", "start", 1.0),
        ("pages loaded", "ready", "start", None),
        ("stall while warming up", "warm-up", "", 0.3),
        ("from a click on the first example to an answer", "answer", "ready", answer),
        ("from that click to the finished answer", "done", "ready", answer),
        ("longest stall meanwhile", "stall", "", 0.05),
    ):
        times = [marks[mark] - (marks | {"start": start, "": 0})[since] for start, marks in runs]
        yield Result(f"{when}: {name}", median(times), "s", at_most=most)


def _python(arguments: list[str], environment: dict[str, str]) -> bytes:
    root = Path(__file__).parents[1]
    command = [sys.executable, "-X", "faulthandler", *arguments]
    done = subprocess.run(command, cwd=root, env=environment, capture_output=True)
    if done.returncode:
        raise RuntimeError(f"Exit code {done.returncode}: {done.stderr.decode()}")
    return done.stdout
