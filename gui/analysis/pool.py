"""Work on all cores. A task that fails, or whose process dies, stops no other."""

import multiprocessing
import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Mapping
from contextlib import suppress
from multiprocessing.connection import wait
from threading import Thread
from typing import Any

from engine.errors import MultirateError
from gui.analysis.failures import sentence

_TICK = 0.05  # seconds between chances to cancel
_LINGER = 60.0  # seconds for which an idle process waits for more work; starting one takes two
_MOST_ON_WINDOWS = 61  # it waits for only so many pipes at once


def cores() -> int:
    return os.process_cpu_count() or 1


def worker_count(wanted: int = 0) -> int:
    count = wanted or cores()
    return min(count, _MOST_ON_WINDOWS) if sys.platform == "win32" else count


class _Worker:
    """One process and its pipe, so that a death is known to be that of one task."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")  # a forked Qt is not safe
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()
        self.idle_since = 0.0

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


_idle: deque[_Worker] = deque()


def in_parallel[Key, Result](
    function: Callable[..., Result], tasks: Mapping[Key, tuple[Any, ...]], workers: int = 0
) -> Generator[tuple[Key, Result | MultirateError] | None]:
    """Each `function(*arguments)` with its key as it ends, and None now and then meanwhile.

    No `workers` means one for each core. Closing the generator ends the tasks under way.
    """
    waiting, most = deque(tasks), worker_count(workers)
    busy: dict[Any, tuple[_Worker, Key]] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < most:
                worker, key = _free_worker(), waiting.popleft()
                busy[worker.pipe] = worker, key
                with suppress(OSError):  # its death shows when its answer is read
                    worker.pipe.send((function, tasks[key]))
            for pipe in wait(list(busy), _TICK):
                worker, key = busy.pop(pipe)
                yield key, _answer(worker)
            yield None
    finally:
        for worker, _ in busy.values():
            worker.end()


def end_idle() -> None:
    with suppress(IndexError):
        while True:
            _idle.pop().end()


def _free_worker() -> _Worker:
    with suppress(IndexError):
        while worker := _idle.pop():
            if time.monotonic() < worker.idle_since + _LINGER / 2 and worker.process.is_alive():
                return worker
            worker.end()
    return _Worker()


def _answer(worker: _Worker) -> Any:
    try:
        answer = worker.pipe.recv()
    except EOFError, OSError:
        worker.end()
        return MultirateError("Its process died, perhaps for lack of memory.")
    worker.idle_since = time.monotonic()
    _idle.append(worker)
    return answer


def _end_with_parent() -> None:
    """A parent that is killed cannot end its workers, and their tasks may be long."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _serve(pipe: Any) -> None:
    Thread(target=_end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if hasattr(os, "nice"):
        os.nice(5)  # the window comes first
    with suppress(EOFError, OSError):
        while pipe.poll(_LINGER):
            function, arguments = pipe.recv()
            try:
                answer = function(*arguments)
            except Exception as error:
                answer = MultirateError(sentence(error))
            pipe.send(answer)
