"""The cache of compiled loops: never stale, and never a reason to fail."""

import importlib
import os
import sys
from pathlib import Path

import pytest

from engine import compiling

INNER = """
import numpy as np
from engine.arrays import compiled
FACTOR = 2
TABLE = np.array([0, 1])
@compiled
def scaled(x):
    return FACTOR * x + TABLE[0] + 0
"""
OUTER = """
import inner_loop
from engine.arrays import compiled
from inner_loop import scaled
@compiled
def outer(x):
    return {call}(x) + 1
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    return compiling.folders()[0]


@pytest.fixture
def run(cache, tmp_path_factory, monkeypatch):
    """As a new install would: gives outer(10), and whether it came from the cache."""

    def run(inner=INNER, call="scaled"):
        folder = tmp_path_factory.mktemp("install")
        (folder / "inner_loop.py").write_text(inner)
        (folder / "outer_loop.py").write_text(OUTER.format(call=call))
        monkeypatch.syspath_prepend(folder)
        try:
            outer = importlib.import_module("outer_loop").outer
            return outer(10), bool(outer.stats.cache_hits)
        finally:
            del sys.modules["inner_loop"], sys.modules["outer_loop"]

    return run


def test_the_same_code_is_compiled_once_wherever_it_lies(run):
    assert run() == (21, False)
    assert run("# A comment moves every line.\n" + INNER) == (21, True)


@pytest.mark.parametrize("call", ["scaled", "inner_loop.scaled"])
def test_a_change_in_another_file_is_seen(run, call):
    assert run(call=call) == (21, False)
    assert run(INNER.replace("+ 0", "+ 5"), call) == (26, False)
    assert run(INNER.replace("FACTOR = 2", "FACTOR = 3"), call) == (31, False)
    assert run(INNER.replace("[0, 1]", "[7, 1]"), call) == (28, False)


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda b: b[: len(b) // 2], lambda b: b[:900] + bytes(8) + b[908:]],
    ids=["empty", "cut short", "overwritten"],
)
def test_a_damaged_entry_is_replaced(run, cache, damage):
    run()
    for entry in cache.iterdir():
        entry.write_bytes(damage(entry.read_bytes()))
    assert run() == (21, False)
    assert run() == (21, True)


def test_it_works_with_nowhere_to_write(run, cache):
    cache.parent.write_text("A file stands where the folder should be, which stops root too.")
    assert run() == run() == (21, False)


def test_the_next_folder_serves_where_the_first_cannot(run, cache, tmp_path, monkeypatch):
    cache.parent.touch()
    monkeypatch.setattr(compiling, "folders", lambda: [cache, tmp_path / "other"])
    assert [run(), run()] == [(21, False), (21, True)]


def test_a_failed_write_leaves_nothing(run, cache, monkeypatch):
    def fill_the_disk(path, _):
        path.touch()
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    assert run() == (21, False)
    assert not list(cache.iterdir())


def test_the_entries_longest_unused_are_dropped(run, cache, monkeypatch):
    monkeypatch.setattr(compiling, "KEPT", 3)
    run()
    for entry in cache.iterdir():
        os.utime(entry, (0, 0))
    (cache / "of-another-version.gz").touch()
    os.utime(cache / "of-another-version.gz", (1, 1))
    assert run() == (21, True)
    run(INNER.replace("+ 0", "+ 5"))
    assert len(list(cache.iterdir())) == 3
    assert run() == (21, True)
