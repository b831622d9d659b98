import os
import sys

import pytest

from engine.errors import MultirateError
from engine.work import Progress, finish
from gui.analysis.memory import remembered
from gui.analysis.study import Study
from gui.commands.forking import forked
from gui.report.answers import answers_work

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="Needs fork and two cores."
)


def doing(act):
    yield Progress(0, "")
    return act()


def test_the_work_is_done_in_another_process():
    assert finish(forked(doing(os.getpid))) != os.getpid()


def test_what_fails_there_is_done_here():
    here = os.getpid()
    assert finish(forked(doing(lambda: os.getpid() == here or os._exit(1)))) is True

    def refuse():
        raise MultirateError("No.")

    with pytest.raises(MultirateError, match="No"):
        finish(forked(doing(refuse)))


def test_a_report_is_the_same_with_its_tests_aside(record, monkeypatch):
    study, here = Study(record), os.getpid()
    alone = finish(answers_work(study))

    def elsewhere(*arguments):
        assert os.getpid() != here
        return remembered(*arguments)

    for page in ("backtest", "hidden_values"):
        monkeypatch.setattr(f"gui.pages.forecast.{page}.remembered", elsewhere)
    aside = finish(answers_work(study, aside=forked))
    assert [(s, a.lead, a.doubts) for s, a in aside] == [(s, a.lead, a.doubts) for s, a in alone]
    assert "brief" in {section.key: answer for section, answer in aside}["backtest"].method
