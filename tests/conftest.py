"""Fixtures for tests of the window."""

import gc
import os
import sys

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["QT_QPA_PLATFORM"] = "offscreen"

import numpy as np
import pytest
from PySide6.QtCore import QEvent


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """No test reads or changes the preferences of whoever runs it."""
    monkeypatch.setenv("MULTIRATE_HOME", str(tmp_path / "home"))


@pytest.fixture
def record():
    """An AR(1) read at every second step 40 times, then at every step 20 times."""
    from engine import Record

    noise = np.random.default_rng(0).standard_normal(100)
    values = np.convolve(noise, 0.7 ** np.arange(30))[:100]
    times = np.r_[0:80:2, 80:100]
    return Record.from_arrays(times, values[times])


@pytest.fixture
def application(qapp):
    """Qt as the product sets it up: garbage is collected on its thread only."""
    from gui.theme import apply_theme

    apply_theme("light")
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0005)
    gc.disable()
    yield qapp
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()
    sys.setswitchinterval(interval)


@pytest.fixture
def window(application, qtbot):
    """Shown, with its pages loaded and no record. Unsaved work is discarded without asking."""
    from PySide6.QtWidgets import QMessageBox

    from benchmarks.driving import ready_window, settle

    window = ready_window()
    yield window
    window.project.ask_to_save = lambda: QMessageBox.StandardButton.Discard
    window.jobs.stop()
    window.close()
    settle(window, limit=120)
    window.deleteLater()


@pytest.fixture
def settle(window):
    """Call it to wait until no job runs, or until a condition holds."""
    from benchmarks.driving import settle

    return lambda until=None: settle(window, until, limit=170)
