"""Does what the options ask."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from engine.work import Result, Work
from gui.version import version

if TYPE_CHECKING:
    from gui.commands.studies import Given
    from gui.window import Window


def run_command(arguments: list[str]) -> int:
    if "--version" in arguments:  # before the engine is loaded for the other options
        print(f"multirate {version()}")
        return 0
    from gui.commands.arguments import parser

    options = parser()
    given = vars(options.parse_intermixed_args(arguments))
    if "desktop_entry" in given:
        from gui.commands.desktop import install_desktop_entry

        print(f"Wrote {install_desktop_entry()}")
        return 0
    for one, other in (("report", "batch"), ("follow", "report"), ("follow", "batch")):
        if one in given and other in given:
            options.error(f"--{one} and --{other} do not go together")
    if "batch" not in given and given.keys() & {"format", "jobs"}:
        options.error("--format and --jobs are for --batch")
    if not given.get("files") and ("batch" in given or "example" not in given):
        options.error("give a file" + " or --example" * ("batch" not in given))
    if "batch" in given:
        from gui.commands.batch import run_batch

        return run_batch(given)
    return _write_reports(given) if "report" in given else _open_window(given)


def with_progress(work: Work[Result]) -> Result:
    """Run the work, with a progress bar if there is a terminal to show it."""
    from tqdm import tqdm

    style = "{percentage:3.0f}% {bar:24} {desc}"
    with tqdm(total=1.0, bar_format=style, leave=False, disable=None) as bar:
        while True:
            try:
                progress = next(work)
            except StopIteration as stop:
                result: Result = stop.value
                return result
            bar.set_description_str(progress.text, refresh=False)
            bar.update(min(progress.fraction, 1.0) - bar.n)


def say(text: str, *, error: bool = False) -> None:
    """Print text that may come from a file, so with no control codes for the terminal."""
    stream = sys.stderr if error else sys.stdout
    plain = "".join(c if c.isprintable() else " " for c in text)
    print(plain.encode(stream.encoding, "replace").decode(stream.encoding), file=stream)


def _write_reports(given: Given) -> int:
    from gui.commands.studies import load_study
    from gui.report.answers import Failure, answers_work, chosen_sections, is_read
    from gui.report.formats import report_file
    from gui.storage import SUFFIX
    from gui.storage.projects import save_project
    from gui.storage.writing import check_target, write_whole

    targets: list[Path] = given["report"]
    inputs = given.get("files", [])
    for target in targets:
        check_target(target, inputs)
    study = with_progress(load_study(given))
    chosen_sections(study)
    for note in study.whole.notes:
        say(note, error=True)
    reports = [target for target in targets if target.suffix.lower() != SUFFIX]
    tests = any(map(is_read, reports))
    answers = with_progress(answers_work(study, tests=tests)) if reports else []
    for target in targets:
        if target in reports:
            content = with_progress(report_file(target.suffix.lower()[1:], study, answers))
            write_whole(target, content, study.paths)
        else:
            save_project(study, target)
    for section, answer in answers:
        say(f"{section.title}: {answer.lead}", error=isinstance(answer, Failure))
    for target in targets:
        say(f"Wrote {target}")
    return 3 if any(isinstance(answer, Failure) for _, answer in answers) else 0


def _open_window(given: Given) -> int:
    from gui.analysis.study import Study
    from gui.application import run_window
    from gui.commands.studies import load_study

    def begin(window: Window) -> None:
        def opened(study: Study) -> None:
            window.open_study(study)
            window.follower.follow("follow" in given)

        window.load(load_study(given), opened)

    return run_window(begin)
