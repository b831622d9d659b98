"""The real program in a real window, under Xvfb, driven from outside by mouse and keyboard."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from gui.examples import EXAMPLES
from gui.storage.projects import open_project

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="Needs Xvfb and xdotool."
)


@pytest.fixture
def desktop():
    """The environment of a program on a new screen of 1280 × 720."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"]
    with subprocess.Popen([*command, "-noreset"], stdout=subprocess.PIPE, text=True) as server:
        display = f":{server.stdout.readline().strip()}"
        plain = {"QT_QPA_PLATFORM": "xcb", "QT_QPA_PLATFORMTHEME": "none"}
        yield os.environ | plain | {"DISPLAY": display}
        server.terminate()


def test_open_a_file_save_it_and_quit(desktop, tmp_path):
    def xdotool(*words):
        return subprocess.run(
            ["xdotool", *words], env=desktop, capture_output=True, text=True
        ).stdout

    def wait(condition):
        while not (found := condition()):  # pytest's timeout ends a wait in vain
            assert program.poll() is None, program.stderr.read()
            time.sleep(0.1)
        return found

    def focus(title):
        window = wait(lambda: xdotool("search", "--onlyvisible", "--name", title).split())[0]
        xdotool("windowfocus", "--sync", window, "sleep", "0.5")
        return window

    command = [sys.executable, Path(__file__).parents[2] / "main.py", *EXAMPLES["aliased"].paths]
    with subprocess.Popen(command, env=desktop, stderr=subprocess.PIPE, text=True) as program:
        try:
            focus("Open data")
            xdotool("key", "Return")
            xdotool("mousemove", "--window", focus("Simulated signal"), "600", "400", "click", "4")
            xdotool("key", "ctrl+2", "ctrl+s")
            focus("Save as")
            xdotool("type", str(tmp_path / "work"))  # over the proposed name
            xdotool("key", "Return")
            focus("^work")
            xdotool("key", "ctrl+q")
            assert (program.wait(60), "Traceback" in program.stderr.read()) == (0, False)
        finally:
            program.kill()
    assert open_project(tmp_path / "work.multirate").title == "Simulated signal"
