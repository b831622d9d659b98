"""Does what the options ask."""

from typing import TYPE_CHECKING

from gui.commands.console import say, with_progress
from gui.version import version

if TYPE_CHECKING:
    from gui.analysis.project import Project
    from gui.commands.arguments import Given
    from gui.window import Window


_CLASHES = (
    *(("batch", other) for other in ("report", "follow", "network", "site", "join")),
    ("follow", "report"),
    ("join", "network"),
)


def run_command(arguments: list[str]) -> int:
    if "--version" in arguments:  # before the engine is loaded for the other options
        print(f"multirate {version()}")
        return 0
    from gui.commands.arguments import parser

    options = parser()
    given = vars(options.parse_intermixed_args(arguments))
    if "compile" in given:
        from gui.rehearsal import Rehearsal

        with_progress(Rehearsal().work())
        return 0
    if "desktop_entry" in given:
        from gui.commands.desktop import install_desktop_entry

        say(f"Wrote {install_desktop_entry()}")
        return 0
    for one, other in _CLASHES:
        if one in given and other in given:
            options.error(f"--{one} and --{other} do not go together")
    if "format" in given and "batch" not in given:
        options.error("--format is for --batch")
    if "jobs" in given and not given.keys() & {"batch", "report"}:
        options.error("--jobs is for --batch, or a network's --report")
    if not given.get("files") and ("batch" in given or "example" not in given):
        options.error("give a file" + " or --example" * ("batch" not in given))
    if "batch" in given:
        from gui.commands.batch import run_batch

        return run_batch(given)
    if "report" in given:
        from gui.commands.reports import write_reports

        return write_reports(given)
    return _open_window(given)


def _open_window(given: Given) -> int:
    from gui.application import run_window
    from gui.commands.studies import load_project

    def begin(window: Window) -> None:
        def opened(project: Project) -> None:
            window.open_study(project)
            window.follower.follow("follow" in given)

        window.load(load_project(given), opened)

    return run_window(begin)
