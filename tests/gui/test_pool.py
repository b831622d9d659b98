"""Tasks on several processes."""

import multiprocessing
import os
import time
from operator import call

from engine import MultirateError
from engine.band import tails
from gui.analysis.pool import end_idle, in_parallel


def test_a_task_that_fails_or_dies_stops_no_other():
    tasks = {"a": (abs, -1), "dies": (os._exit, 1), "fails": (tails, 2), "b": (abs, -2)}
    answers = dict(filter(None, in_parallel(call, tasks, 2)))
    end_idle()
    assert (answers["a"], answers["b"]) == (1, 2)
    assert isinstance(answers["dies"], MultirateError)
    assert "between 0 and 1" in str(answers["fails"])


def test_closing_ends_the_tasks_under_way():
    end_idle()
    before = set(multiprocessing.active_children())
    work = in_parallel(time.sleep, {0: (100,)})
    assert next(work) is None
    assert set(multiprocessing.active_children()) > before
    work.close()
    assert set(multiprocessing.active_children()) <= before
