"""Saves a picture of the window at 1280 x 720. With no arguments, makes the manual's pictures.

python -m scripts.screenshot [OUT.png SECTION [--tab NAME] [--dark] ARGUMENTS OF MULTIRATE...]
"""

import argparse
import shlex
import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication

from benchmarks.driving import application, ready_window, settle
from benchmarks.networks import simulated, write_network
from engine.work import finish
from gui.commands.arguments import parser
from gui.commands.studies import load_project
from gui.examples import EXAMPLES
from gui.theme import apply_theme
from gui.window import Window

IMAGES = Path(__file__).parents[1] / "docs" / "images"
MANUAL = {
    "start": "start",
    "data": "data --example river",
    "window": "spectrum --example aliased",
    "likelihood": "likelihood --example aliased --likelihood-fast 1",
    "forecast": "forecast --example river",
    "decision": "decision --example river",
    "evidence": "decision --example river --tab Evidence",
    "import": "import --example sea",
}
NETWORK = '--network --question-current "1 month" --cost-sample 150 --network-neighbours yes'


def shoot(window: Window, arguments: list[str]) -> None:
    own = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    own.add_argument("out")
    own.add_argument("section")
    own.add_argument("--tab")
    own.add_argument("--dark", action="store_true")
    options, rest = own.parse_known_args(arguments)
    apply_theme("dark" if options.dark else "light")
    if options.section == "import":
        window.open_paths(EXAMPLES[rest[-1]].paths)
    elif options.section != "start":
        window.document.load(finish(load_project(vars(parser().parse_intermixed_args(rest)))))
        view = window.show_section(options.section)
        settle(window)
        if options.tab:
            view.view.show_tab(options.tab)
        print(view.lead.text())
    settle(window)
    window.statusBar().clearMessage()
    dialog = QApplication.activeModalWidget()
    (dialog or window).grab().save(options.out)
    if dialog:
        dialog.close()


def main() -> None:
    with application() as folder:
        window = ready_window()
        manual = [[str(IMAGES / f"{name}.png"), *rest.split()] for name, rest in MANUAL.items()]
        wells = write_network(folder / "wells.csv", simulated(12, 1826, seed=2))
        manual.append([str(IMAGES / "network.png"), "network", str(wells), *shlex.split(NETWORK)])
        for arguments in [sys.argv[1:]] if sys.argv[1:] else manual:
            shoot(window, arguments)
        window.close()


if __name__ == "__main__":
    main()
