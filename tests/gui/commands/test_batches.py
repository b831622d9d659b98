"""A batch accounts for every series, and each of its reports can be repeated."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from gui.analysis import loading, pool
from tests.gui.commands.shell import (
    MAIN,
    command_in,
    loaded,
    months,
    multirate,
    results,
    rows_of,
    table,
    wave,
)

QUICK = "--sections data --jobs 1"
linux = pytest.mark.skipif(sys.platform != "linux", reason="It needs Linux's names or processes.")


def stations(bad):
    lines = ["station,date,value"]
    for level, name in enumerate("ABCD", 1):
        rows = [f"{name},{t},{v}" for t, v in zip(months(30), wave(30, 100 * level), strict=True)]
        lines += rows + [f"{name},2016-01-01,1"] * (name == bad)
    Path("long.csv").write_text("\n".join(lines))


@pytest.mark.parametrize("bad", "AB")
def test_a_series_that_cannot_be_read_is_listed_and_shifts_no_other(bad):
    stations(bad)
    assert multirate(f"long.csv --batch out {QUICK}") == 3
    rows = {row["Series"]: row for row in rows_of("out/summary.csv")}
    assert {name: row["Status"] for name, row in rows.items()} == {
        name: "failed" if name == bad else "done" for name in "ABCD"
    }
    assert "--duplicates" in rows[bad]["Problem"]
    assert loaded(command_in(Path("out", rows["D"]["Report"]))).title == "D"


def test_series_whose_names_differ_only_in_case_are_repeated_rightly():
    columns = {"no": wave(30, 10), "NO": wave(30, 20, 1), "w1": wave(30, 30, 2)}
    table("wide.csv", months(30), **columns)
    assert multirate(f"wide.csv --batch out {QUICK}") == 0
    for row in rows_of("out/summary.csv"):
        again = loaded(command_in(Path("out", row["Report"]))).study.whole
        assert list(again.sources[0].values) == list(columns[row["Series"]])


def test_files_of_one_name_are_told_apart():
    table("2015/log.csv", months(12), level=wave(12, 5))
    table("2016/log.csv", months(24, "2016-01"), level=wave(24, 5, 1))
    assert multirate(f"2015 2016 2016/log.csv --batch out {QUICK}") == 0
    rows = rows_of("out/summary.csv")
    assert [row["File"] for row in rows] == ["2015/log.csv", "2016/log.csv"]
    assert loaded(command_in(Path("out", rows[1]["Report"]))).study.whole.length == 24
    assert multirate("2015/log.csv 2016/log.csv --sections data --report both.html") == 0
    assert loaded(command_in("both.html")).study.whole.length == 36


@linux
def test_a_name_that_is_not_utf_8_goes_through_every_output(capsys):
    name = os.fsdecode(b"caf\xe9 1.csv")
    Path(name).write_text("".join(f"{1990 + i},{v}\n" for i, v in enumerate(wave(30, 5))))
    Path(os.fsdecode(b"b\xe4d.csv")).write_text("nothing")
    reports = "--report a.html --report a.pdf --report a.json --report a.multirate"
    assert multirate(f"'{name}' --sections data {reports}") == 0
    assert results("a.json", "files")[0]["path"] == r"caf\xe9 1.csv"
    assert loaded("a.multirate").paths[0].exists()
    first = f'set -- {command_in("a.html")}; test -f "$1"'
    assert subprocess.run(["sh", "-c", first]).returncode == 0
    assert multirate(f". --batch out {QUICK}") == 3
    assert [row["File"] for row in rows_of("out/summary.csv")] == [r"b\xe4d.csv", r"caf\xe9 1.csv"]


def test_the_checksum_is_of_the_bytes_that_were_read(monkeypatch):
    table("log.csv", months(30), level=wave(30, 5))
    read, origin_of = Path("log.csv").read_bytes(), loading.origin_of

    def after_more_rows(*arguments):
        Path("log.csv").write_bytes(read + b"2017-07-01,5\n")
        return origin_of(*arguments)

    monkeypatch.setattr(loading, "origin_of", after_more_rows)
    assert loaded("log.csv").study.origins[0].sha256 == hashlib.sha256(read).hexdigest()


def test_an_indicator_serves_each_series_and_is_not_analysed_itself():
    table("in/wide.csv", months(30), north=wave(30, 5), south=wave(30, 9, 1), rain=wave(30, 9, 2))
    table("in/tide.csv", months(30), tide=wave(30, 2, 3))
    given = "--indicator rain --indicator in/tide.csv --format json --method linear-bayes"
    assert multirate(f"in --batch out {given} {QUICK}") == 0
    rows = rows_of("out/summary.csv")
    assert sorted(row["Series"] for row in rows) == ["north", "south"]
    settings = results(Path("out", rows[0]["Report"]), "settings")
    assert settings["cause"]["indicators"] == ["rain", "tide"]


@pytest.mark.parametrize(("platform", "most"), [("win32", 61), ("linux", 128)])
def test_windows_gets_at_most_61_workers(monkeypatch, platform, most):
    with monkeypatch.context() as patch:
        patch.setattr(pool, "cores", lambda: 128)
        patch.setattr(sys, "platform", platform)
        counts = pool.worker_count(), pool.worker_count(128), pool.worker_count(3)
    assert counts == (most, most, 3)


BUSY_PARENT = """
from gui.analysis.pool import in_parallel

if __name__ == "__main__":
    task = "import time; print('busy', flush=True); time.sleep(20); print('finished', flush=True)"
    list(in_parallel(exec, {0: (task,)}))
"""


@linux
def test_a_busy_worker_ends_when_its_parent_is_killed():
    command = [sys.executable, "-c", BUSY_PARENT]
    with subprocess.Popen(command, cwd=MAIN.parent, stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"busy\n"
        parent.kill()
        rest = parent.stdout.read()  # which ends once no process holds the pipe
    assert b"finished" not in rest
