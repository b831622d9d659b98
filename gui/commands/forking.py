"""Work in a copy of this process, which need not load the engine or the record again."""

import multiprocessing
import os
import sys
import warnings
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

import cloudpickle

from engine.work import Progress, Run, Work
from gui.analysis.pool import cores

_POLL = 0.05


def forked[Result](work: Work[Result]) -> Work[Result]:
    """Begin the work at once on another core. The work that is returned waits for its result.

    Only Linux forks safely. Elsewhere, or if the copy fails, it is done here when it is wanted,
    so errors are raised as usual.
    """
    if sys.platform != "linux" or cores() < 2:
        return work
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)
    process = context.Process(target=_send, args=(work, reader, writer), daemon=True)
    # The command's only other threads are Arrow's and its allocator's, which prepare for a fork.
    with writer, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        try:
            process.start()
        except OSError:
            reader.close()
            return work
    return _received(work, reader, process)


def _send(work: Work[object], reader: Connection, writer: Connection) -> None:
    reader.close()
    parent = os.getppid()
    with suppress(Exception, KeyboardInterrupt):
        for _ in (run := Run(work)):
            if os.getppid() != parent:
                return
        writer.send_bytes(cloudpickle.dumps(run.result))  # which takes lambdas too


def _received[Result](work: Work[Result], reader: Connection, process: BaseProcess) -> Work[Result]:
    try:
        with reader, suppress(EOFError, OSError):
            while not reader.poll(_POLL):
                yield Progress(0.5, "Testing the fit")
            result: Result = reader.recv()
            return result
    finally:
        process.kill()
        process.join()
    return (yield from work)
