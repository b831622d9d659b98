"""Project files: they reopen the same, refuse damage clearly, and survive a failed save."""

import errno
import io
import json
import os
import random
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine.errors import MultirateError
from engine.inference.settings import Baseline, FitSettings
from engine.records.options import ReadOptions
from engine.work import finish
from gui.analysis.catalogue import settings_types
from gui.analysis.loading import load_files
from gui.analysis.study import Selection, Study
from gui.examples import EXAMPLES
from gui.storage.projects import VERSION, open_project, save_project

HERE = Path(__file__).parent


@pytest.fixture
def saved(tmp_path, record):
    save_project(Study(record), path := tmp_path / "work.multirate")
    return path


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in (members | {name: change(members[name])}).items():
            archive.writestr(member, content)


def edit_index(path, change):
    def edited(content):
        change(index := json.loads(content))
        return json.dumps(index)

    rewrite(path, "project.json", edited)


def test_a_project_gives_the_same_results_when_its_files_are_gone(tmp_path):
    paths = [Path(shutil.copy(path, tmp_path)) for path in EXAMPLES["sea"].paths]
    study = finish(load_files([(path, ReadOptions(kind="mean")) for path in paths]))
    settings = FitSettings("linear-bayes", seed=7, baseline=Baseline(ar=(0.5,)))
    study = study.with_settings(settings, Selection(start="1990"))
    save_project(study, tmp_path / "sea.multirate")
    for path in paths:
        path.unlink()

    opened = open_project(tmp_path / "sea.multirate").study
    assert opened.origins == study.origins
    assert all(opened.settings(kind) == study.settings(kind) for kind in settings_types().values())
    pd.testing.assert_frame_equal(opened.record.to_frame(), study.record.to_frame())
    before, after = (finish(s.fit_work()).predict(np.arange(100, 400)) for s in (study, opened))
    np.testing.assert_array_equal(after.upper, before.upper)


def test_a_newer_format_asks_for_an_update(saved):
    edit_index(saved, lambda index: index.update(version=VERSION + 1))
    with pytest.raises(MultirateError, match="saved by a newer Multirate"):
        open_project(saved)


def test_damaged_bytes_are_refused_or_change_nothing(saved, record):
    whole, draw = saved.read_bytes(), random.Random(0)
    damaged = [whole[:cut] for cut in (0, 10, len(whole) // 2, len(whole) - 1)]
    for place in draw.sample(range(len(whole)), 150):
        damaged.append(whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :])
    for content in damaged:
        saved.write_bytes(content)
        try:
            opened = open_project(saved).study
        except MultirateError as error:
            assert str(error).startswith("work.multirate ")
        else:
            assert opened.whole.to_frame().equals(record.to_frame())


@pytest.mark.parametrize(
    "change",
    [
        lambda index: index["records"][0].update(sources=[]),
        lambda index: index["records"][0]["sources"][0].update(kind="guess"),
        lambda index: index["records"][0]["sources"][0].update(values="arrays/99.npy"),
        lambda index: (s := index["records"][0]["sources"])[0].update(times=s[1]["times"]),
        lambda index: index["settings"][0]["fit"].update(smoothness=-5),
        lambda index: index.pop("format"),
    ],
)
def test_contents_that_do_not_fit_together_are_refused(saved, change):
    edit_index(saved, change)
    with pytest.raises(MultirateError, match="is damaged"):
        open_project(saved)


def test_a_pickle_is_never_run(saved, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    np.save(pickled := io.BytesIO(), np.array([Trap()]))
    rewrite(saved, "arrays/0.npy", lambda _: pickled.getvalue())
    with pytest.raises(MultirateError, match="is damaged"):
        open_project(saved)
    assert not (tmp_path / "sprung").exists()


def test_a_disk_that_is_found_full_on_flushing_leaves_the_earlier_project(
    saved, record, monkeypatch
):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(MultirateError, match="could not be written: no space left on device"):
        save_project(Study(replace(record, name="Later")), saved)
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (before, [saved])


# The system's limit on a file's size stops a write half-way: with an error, as a full disk does,
# or, where its signal is not ignored, by killing the process.
HALF_WRITTEN = """
import resource, signal, sys
from pathlib import Path
from gui.storage.projects import open_project, save_project

path = Path(sys.argv[1])
study = open_project(path)
sys.dont_write_bytecode = True
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[2]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size // 2,) * 2)
save_project(study, path)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a file's size.")
@pytest.mark.parametrize(("handler", "killed"), [("SIG_IGN", False), ("SIG_DFL", True)])
def test_a_save_that_stops_half_way_leaves_the_earlier_project(saved, handler, killed):
    before = saved.read_bytes()
    command = [sys.executable, "-c", HALF_WRITTEN, saved, handler]
    ended = subprocess.run(command, cwd=HERE.parents[2], capture_output=True, text=True)
    drafts = [path.stat().st_size for path in saved.parent.glob(".*.part")]
    if killed:
        assert (ended.returncode < 0, drafts) == (True, [len(before) // 2])
    else:
        assert ("could not be written" in ended.stderr, drafts) == (True, [])
    assert saved.read_bytes() == before
    save_project(open_project(saved), saved)
    assert list(saved.parent.iterdir()) == [saved]
