"""Makes .venv, installs what is missing, then opens the window or runs the tests.

    python scripts/launch.py start [ARGUMENTS OF MULTIRATE...]
    python scripts/launch.py test [ARGUMENTS OF PYTEST...]

It uses the standard library alone, and runs far enough on an older Python to find a newer one.
"""

from __future__ import annotations

import ctypes
import hashlib
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST = (3, 15)
LATER = range(OLDEST[1] + 8, OLDEST[1] - 1, -1)

# What Qt's wheels link to but do not hold, with Debian's package for each.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11.so.6": "libx11-6",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
X_LIBRARIES = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
TEST_PROGRAMS = {"Xvfb": "xvfb", "xdotool": "xdotool", "pdftotext": "poppler-utils"}


def main() -> None:
    if sys.argv[1:2] not in (["start"], ["test"]):
        sys.exit(__doc__)
    testing, arguments = sys.argv[1] == "test", sys.argv[2:]
    if sys.version_info < OLDEST:
        newer = filter(None, (shutil.which(f"python3.{minor}") for minor in LATER))
        if not (python := next(newer, None)):
            sys.exit("Multirate needs Python 3.15 or later.")
        run([python, __file__, *sys.argv[1:]])
    if sys.platform == "linux":
        on_x = "DISPLAY" in os.environ and not os.environ.keys() & {
            "WAYLAND_DISPLAY",
            "QT_QPA_PLATFORM",
        }
        provide_system(testing, on_x and not testing)
    provide_environment(testing)
    if testing:
        os.chdir(ROOT)
        run([str(PYTHON), "-m", "pytest", *(arguments or ["-n", "auto", "-q"])])
    program = [str(ROOT / "main.py"), *arguments]
    if os.name == "nt" and not any(argument.startswith("-") for argument in arguments):
        subprocess.Popen([str(PYTHON.with_name("pythonw.exe")), *program])  # needs no console
        return
    run([str(PYTHON), *program])


def run(command: list[str]) -> NoReturn:
    if os.name == "nt":  # there, exec would give the console back while the program still runs
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def provide_system(testing: bool, on_x: bool) -> None:
    """Install missing system packages as root. Others are told how, and go on if they can."""
    vital = unloadable(QT_LIBRARIES | (X_LIBRARIES if on_x else {}))
    if not (PYTHON.exists() or importlib.util.find_spec("ensurepip")):
        vital["python3-pip"] = f"python3.{sys.version_info.minor}-venv"
    if testing and not shutil.which("g++"):  # hmmlearn, which a test checks against, has no wheel
        vital["/usr/bin/g++"] = "g++"
    missing = dict(vital)
    if testing:
        missing |= unloadable(X_LIBRARIES)
        missing |= {f"/usr/bin/{p}": deb for p, deb in TEST_PROGRAMS.items() if not shutil.which(p)}
    if not missing:
        return
    commands = install_commands(missing)
    if commands and os.geteuid() == 0:
        quiet = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        if [subprocess.call(command, env=quiet, stdout=sys.stderr) for command in commands][
            -1
        ] == 0:
            return
    how = " && ".join(f"sudo {shlex.join(command)}" for command in commands)
    who = "Multirate needs" if vital else "Some tests are skipped without"
    print(f"{who} these system packages:\n\n    {how or ' '.join(missing)}\n", file=sys.stderr)
    if vital:
        sys.exit(1)


def unloadable(libraries: dict[str, str]) -> dict[str, str]:
    missing = {}
    for name, package in libraries.items():
        try:
            ctypes.CDLL(name)
        except OSError:
            missing[f"{name}()(64bit)"] = package
    return missing


def install_commands(missing: dict[str, str]) -> list[list[str]]:
    """`missing` gives Debian's package for each capability, as RPM spells it."""
    if shutil.which("apt-get"):
        install = ["apt-get", "install", "-y", "--no-install-recommends", *missing.values()]
        return [["apt-get", "update"], install]
    return [[tool, "install", "-y", *missing] for tool in ("dnf", "zypper") if shutil.which(tool)][
        :1
    ]


def provide_environment(testing: bool) -> None:
    """A stamp records each finished install, so that a later start needs no network."""
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = VENV / ("installed-to-test" if testing else "installed-to-start")
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing into .venv. The first time, this takes a few minutes.", file=sys.stderr)
    pip = [str(PYTHON), "-m", "pip", "--quiet", "--disable-pip-version-check"]
    steps = [[*pip, "install", "--editable", ".[dev]" if testing else "."]]
    usable = f"import pip, sys; sys.exit(sys.version_info < {OLDEST})"
    if not PYTHON.exists() or subprocess.call([str(PYTHON), "-c", usable]):
        steps.insert(0, [sys.executable, "-m", "venv", "--clear", str(VENV)])
    for step in steps:
        if subprocess.call(step, cwd=ROOT, stdout=sys.stderr):
            sys.exit(f"This failed, for the reason above: {shlex.join(step)}")
    print("Compiling for this computer.", file=sys.stderr)
    # Neither is vital: what is not compiled now is compiled when it is first needed.
    for step in (["-m", "compileall", "-q", "engine", "gui"], ["main.py", "--compile"]):
        subprocess.call([str(PYTHON), *step], cwd=ROOT, stdout=sys.stderr)
    for name in {stamp.name, "installed-to-start"}:
        (VENV / name).write_text(wanted)


if __name__ == "__main__":
    main()
