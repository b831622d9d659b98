"""The thread runner: only the current job is heard, and every job has an outcome."""

import sys
import threading
from contextlib import suppress
from importlib import import_module
from itertools import count
from types import SimpleNamespace

import pytest

from engine.errors import MultirateError
from engine.text import readable
from engine.work import Progress
from gui import interrupting
from gui.jobs import Jobs, _Collector


@pytest.fixture
def jobs(application):
    jobs = Jobs()
    yield jobs
    jobs.close(patience=10)


def held(gate, result):
    while not gate.wait(0.001):
        yield Progress(0.5, "Waiting")
    return result


def failing(error):
    yield from ()
    raise error


def test_work_runs_off_the_windows_thread_and_reports_on_it(jobs, qtbot):
    heard = []

    def work():
        yield Progress(0.5, "Half", "rough")
        return threading.current_thread()

    def hear(value):
        heard.append((value, threading.current_thread()))

    jobs.start("a", work(), hear, hear)
    qtbot.waitUntil(lambda: len(heard) == 2)
    assert heard[0] == ("rough", threading.main_thread())
    assert heard[1][0] is not threading.main_thread() is heard[1][1]


def test_a_finished_but_undelivered_result_is_dropped_when_replaced(jobs, qtbot):
    heard, gate = [], threading.Event()
    gate.set()
    jobs.start("a", held(gate, "stale"), heard.append)
    for thread in threading.enumerate():
        if thread.name == "a":
            thread.join()
    for result in range(50):
        jobs.start("a", held(gate, result), heard.append)
    qtbot.waitUntil(lambda: not jobs.busy)
    assert heard == [49]


def test_cancel_stops_all_but_quiet_jobs(jobs, qtbot):
    heard, gate = [], threading.Event()
    jobs.start("fit", held(threading.Event(), "fit"), heard.append)
    jobs.start("save", held(gate, "save"), heard.append, quiet=True)
    assert jobs.progress
    jobs.stop()
    assert not jobs.progress
    gate.set()
    qtbot.waitUntil(lambda: not jobs.busy)
    assert heard == ["save"]


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (MultirateError("Too few values."), "Too few values."),
        (MemoryError(), "not enough memory"),
        (FileNotFoundError(2, "No such file", "a.csv"), "a.csv could not be used: no such file."),
        (RuntimeError("oops"), "a fault in Multirate. To see where"),
        (OverflowError(34, "out of range"), "too large or too small"),
    ],
)
def test_an_error_arrives_as_a_sentence(jobs, qtbot, error, words):
    with qtbot.waitSignal(jobs.failure) as failure:
        jobs.start("a", failing(error), pytest.fail)
    assert words in failure.args[0]


def test_closing_ends_the_threads_and_refuses_more(jobs):
    jobs.start("a", held(threading.Event(), None), pytest.fail)
    jobs.close(patience=10)
    jobs.start("b", held(threading.Event(), None), pytest.fail)
    assert not jobs.busy


def deaf(begun, gate, ends):
    """It calls the engine but never yields, and takes errors for answers."""
    yield from ()
    try:
        begun.set()
        while not gate.wait(0.001):
            with suppress(Exception):
                readable("")
        readable("")
        ends.append("finished")
    finally:
        ends.append(readable("tidied"))


def test_a_job_that_never_yields_is_cancelled_and_its_neighbour_is_not(jobs, qtbot):
    begun, gate, ends, others = threading.Event(), threading.Event(), [], []
    jobs.start("a", deaf(begun, gate, ends), pytest.fail, failed=pytest.fail)
    jobs.start("b", deaf(threading.Event(), gate, others), others.append)
    assert begun.wait(5)
    jobs.start("a", held(gate, "successor"), ends.append)
    qtbot.waitUntil(lambda: ends == ["tidied"])
    gate.set()
    qtbot.waitUntil(lambda: not jobs.busy)
    assert (ends, others) == (["tidied", "successor"], ["finished", "tidied", None])
    assert not sys.monitoring.get_events(interrupting._TOOL)


def test_a_quiet_job_ends_only_at_a_yield(jobs, qtbot):
    begun, gate, ends = threading.Event(), threading.Event(), []
    jobs.start("save", deaf(begun, gate, ends), pytest.fail, quiet=True)
    assert begun.wait(5)
    jobs.cancel("save")
    gate.set()
    qtbot.waitUntil(lambda: not jobs.busy)
    assert ends == ["finished", "tidied"]


def test_cancelling_lets_an_import_finish(jobs, qtbot, tmp_path, monkeypatch):
    begun, gate, ends = threading.Event(), threading.Event(), []
    (tmp_path / "slow_module.py").write_text("import slow_part\nlist(slow_part)\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "slow_part", deaf(begun, gate, ends))

    def work():
        yield from ()
        import_module("slow_module")
        ends.append(readable("went on"))

    jobs.start("a", work(), pytest.fail)
    assert begun.wait(5)
    jobs.cancel("a")
    gate.set()
    qtbot.waitUntil(lambda: not jobs.busy)
    assert sys.modules.pop("slow_module")
    assert ends == ["finished", "tidied"]


def test_a_slow_collection_freezes_objects_only_after_an_import(monkeypatch):
    frozen, collect = [], _Collector()
    monkeypatch.setattr("gui.jobs.time", SimpleNamespace(thread_time=count().__next__))
    collector = SimpleNamespace(
        get_count=lambda: (1000, 0, 0), collect=int, freeze=lambda: frozen.append(True)
    )
    monkeypatch.setattr("gui.jobs.gc", collector)
    collect()
    collect()
    assert len(frozen) == 1
    monkeypatch.setitem(sys.modules, "new_module", sys)
    collect()
    assert len(frozen) == 2
