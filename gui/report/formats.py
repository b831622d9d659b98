"""A report's content in each format. A format's libraries load only when it is asked for."""

from typing import TYPE_CHECKING

from engine.work import Work
from gui.analysis.study import Study
from gui.report.answers import Answers

if TYPE_CHECKING:
    from gui.report.outline import Outline

KINDS = {"html": "HTML report", "pdf": "PDF report", "json": "JSON results"}


def report_file(kind: str, study: Study, answers: Answers) -> Work[bytes]:
    if kind == "json":
        from gui.report.results import results_json

        return (yield from results_json(study, answers))
    from gui.report.outline import outline

    return (yield from outline_file(kind, outline(study, answers)))


def outline_file(kind: str, outline: Outline) -> Work[bytes]:
    from gui.report.pdf import report_pdf
    from gui.report.web import report_html

    _start_qt()
    return (yield from (report_pdf if kind == "pdf" else report_html)(outline))


def _start_qt() -> None:
    """Qt measures text only once an application exists. This one needs no display."""
    import sys

    from PySide6.QtGui import QGuiApplication

    if QGuiApplication.instance() is None:
        # Elsewhere the offscreen platform finds no fonts, and the native one needs no display.
        QGuiApplication(["multirate", *["-platform", "offscreen"] * (sys.platform == "linux")])
