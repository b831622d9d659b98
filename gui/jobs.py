"""The one thread runner. A job is a generator: each yield reports progress and can cancel it."""

import gc
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from threading import Event, Thread
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from engine.work import Progress, Work
from gui.analysis.failures import sentence
from gui.interrupting import at_next_call, withdraw

_PROGRESS_INTERVAL = 0.05


class _Cancelled(BaseException):
    """Not an Exception, so that no handler of errors in the work takes it."""


@dataclass(eq=False)
class _Job:
    channel: str
    generation: int
    work: Work[Any]
    done: Callable[[Any], object]
    partial: Callable[[Any], object] | None
    failed: Callable[[str], object]
    quiet: bool
    progress: Progress = field(default_factory=lambda: Progress(0, ""))
    cancelled: Event = field(default_factory=Event)

    def interrupt(self) -> None:
        raise _Cancelled


class Jobs(QObject):
    """Each channel has one current job, and only its results are delivered.

    A replaced job ends at its next yield or call of the engine, and its successor waits for that,
    so a dragged slider never piles up threads. Callbacks run on the window's thread.
    """

    changed = Signal()
    stopped = Signal()
    resumed = Signal()
    failure = Signal(str)
    _message = Signal(str, int, str, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._generations = count()
        self._current: dict[str, _Job] = {}
        self._launched: dict[str, tuple[_Job, Thread]] = {}
        self._gates: dict[str, Callable[[], Work[None]]] = {}
        self._closed = False
        self._message.connect(self._receive, Qt.ConnectionType.QueuedConnection)

    def start[Result](
        self,
        channel: str,
        work: Work[Result],
        done: Callable[[Result], object],
        partial: Callable[[Any], object] | None = None,
        failed: Callable[[str], object] | None = None,
        *,
        quiet: bool = False,
    ) -> None:
        """A `quiet` job, such as a save, shows no progress, and is spared by Cancel.

        If it is replaced, it ends only at a yield.
        """
        if self._closed:
            return
        self.cancel(channel)
        failed = failed or self.failure.emit
        if gate := self._gates.get(channel):
            work = _after(gate(), work)
        job = _Job(channel, next(self._generations), work, done, partial, failed, quiet)
        self._current[channel] = job
        if channel not in self._launched:
            self._launch(job)
        self.changed.emit()

    def hold(self, channel: str, gate: Callable[[], Work[None]]) -> None:
        """Each later job of the channel first does the gate's work."""
        self._gates[channel] = gate

    def cancel(self, channel: str) -> None:
        if job := self._current.pop(channel, None):
            job.cancelled.set()
            launched, thread = self._launched[channel]
            if launched is job and not job.quiet:
                at_next_call(thread, job.interrupt)
            self.changed.emit()

    def stop(self) -> None:
        """What Cancel does."""
        channels = [job.channel for job in self._current.values() if not job.quiet]
        for channel in channels:
            self.cancel(channel)
        if channels:
            self.stopped.emit()

    def close(self, patience: float = 0.5) -> None:
        """Cancel everything and wait a little for the threads to notice."""
        self._closed = True
        for channel in list(self._current):
            self.cancel(channel)
        deadline = time.monotonic() + patience
        for job, thread in self._launched.values():
            thread.join(max(0.0, deadline - time.monotonic()))
            withdraw(job.interrupt)

    def running(self, channel: str) -> bool:
        return channel in self._current

    @property
    def channels(self) -> list[str]:
        return list(self._current)

    @property
    def busy(self) -> bool:
        return bool(self._current) or any(t.is_alive() for _, t in self._launched.values())

    @property
    def progress(self) -> Progress | None:
        """That of the newest job that shows any."""
        shown = [job for job in self._current.values() if not job.quiet]
        return max(shown, key=lambda job: job.generation).progress if shown else None

    def _launch(self, job: _Job) -> None:
        thread = Thread(target=self._run, args=(job,), name=job.channel, daemon=True)
        self._launched[job.channel] = job, thread
        thread.start()

    def _run(self, job: _Job) -> None:
        def send(kind: str, value: object) -> None:
            if not self._closed:
                self._message.emit(job.channel, job.generation, kind, value)

        reported = 0.0
        try:
            while not job.cancelled.is_set():
                progress = next(job.work)
                if progress.partial is not None or time.monotonic() > reported + _PROGRESS_INTERVAL:
                    reported = time.monotonic()
                    send("progress", progress)
            job.work.close()
            send("cancelled", None)
        except _Cancelled:
            send("cancelled", None)
        except StopIteration as stop:
            send("done", [stop.value])  # in a list, so that Qt passes it on unconverted
        except BaseException as error:
            send("failed", sentence(error))

    def _receive(self, channel: str, generation: int, kind: str, value: Any) -> None:
        job = self._current.get(channel)
        if kind != "progress":
            ended, thread = self._launched.pop(channel)
            thread.join()
            withdraw(ended.interrupt)
        if job is None:
            return
        if job.generation != generation:
            if kind != "progress":
                self._launch(job)
            return
        if kind == "progress":
            job.progress = Progress(value.fraction, value.text)
            if job.partial and value.partial is not None:
                job.partial(value.partial)
        else:
            del self._current[channel]
            if kind == "done":
                job.done(value[0])
            else:
                job.failed(value)
        self.changed.emit()


def _after[Result](first: Work[None], then: Work[Result]) -> Work[Result]:
    yield from first
    return (yield from then)


def share_interpreter(owner: QObject) -> None:
    """Make Python's threads safe and kind to the window.

    The window's thread waits one switch interval for each call from Qt into Python while a job
    runs. And a garbage collection that starts in a job would destroy widgets on the wrong thread.
    """
    sys.setswitchinterval(0.0002)
    gc.disable()
    timer = QTimer(owner, interval=100)
    timer.timeout.connect(_Collector())
    timer.start()


class _Collector:
    """Collects garbage in short pauses, and sets aside what imports have made."""

    def __init__(self) -> None:
        self._modules = 0

    def __call__(self) -> None:
        counts, thresholds = gc.get_count(), (700, 10, 10)
        if counts[0] > thresholds[0]:
            start = time.thread_time()
            gc.collect(max(age for age in range(3) if age == 0 or counts[age] > thresholds[age]))
            # Whatever else is alive is frozen too, and a frozen cycle is never freed.
            if time.thread_time() - start > 0.008 and len(sys.modules) > self._modules:
                self._modules = len(sys.modules)
                gc.freeze()
