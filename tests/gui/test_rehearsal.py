"""Compiling ahead in other processes, with short scripts standing in for those."""

import subprocess
import sys

import pytest

from engine import compiling
from engine.work import Progress, finish
from gui import rehearsal
from gui.analysis.section import Section, sections
from gui.rehearsal import Rehearsal
from gui.warming import warm_up

WAIT = """
import os, time
print(0.25, flush=True)
while not os.path.exists({flag!r}):
    time.sleep(0.01)
print(0.5, flush=True)
time.sleep(60)
"""


@pytest.fixture
def started(monkeypatch, tmp_path):
    """Give it the script. It returns the list that gains each process as it starts."""
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    processes, popen = [], subprocess.Popen

    def noting(*arguments, **options):
        processes.append(popen(*arguments, **options))
        return processes[-1]

    def started(script):
        monkeypatch.setattr(rehearsal, "_command", lambda _: [sys.executable, "-c", script])
        monkeypatch.setattr(subprocess, "Popen", noting)
        return processes

    return started


@pytest.mark.parametrize(("script", "count"), [("pass", 2), ("raise SystemExit(1)", 4)])
def test_it_is_done_again_only_if_it_failed(started, script, count):
    processes = started(script)
    for each in (Rehearsal(), Rehearsal()):
        finish(each.work())
        assert list(each.awaited()) == []
    assert len(processes) == count


def test_it_is_not_done_where_nothing_could_be_kept(started, tmp_path):
    (tmp_path / "cache").touch()
    processes = started("pass")
    finish(Rehearsal().work())
    assert processes == []


def test_a_fit_waits_for_the_usual_loops_and_closing_ends_the_rest(
    started, window, settle, record, tmp_path, monkeypatch
):
    processes = started(WAIT.format(flag=str(tmp_path / "go")))
    warm_up(window)
    window.open_record(record)
    settle(lambda: window.jobs.progress == Progress(0.5, rehearsal.TEXT))
    assert window.fitter.fit is None
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    (tmp_path / "go").touch()
    settle(lambda: window.fitter.full)
    assert [process.poll() for process in processes] == [None, None]
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    window.jobs.close(patience=30)
    assert None not in [process.poll() for process in processes]
    assert not compiling.has_stamp()


def test_the_parts_take_in_every_section(monkeypatch):
    seen = set()

    def work(section, study):
        seen.add(section.key)
        yield Progress(0.5, study.record.name)

    monkeypatch.setattr(Section, "work", work)
    monkeypatch.setattr("gui.analysis.study.Study.fit_work", lambda _: iter(()))
    for part in ("fitted", "other"):
        fractions = [round(progress.fraction, 9) for progress in rehearsal.part_work(part)]
        assert fractions == sorted(fractions)
    assert seen == set(sections())
