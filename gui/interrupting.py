"""Reaches a thread between its yields: as it next calls a function of the engine.

An error that is raised there is like any that the function itself might raise, so no lock stays
held and nothing is left half made. While no thread is sought, this costs nothing.
"""

import sys
import traceback
from collections.abc import Callable
from sys import monitoring
from threading import Thread, current_thread
from types import CodeType, FrameType

_TOOL = 4  # one that Python leaves unassigned
_UNSAFE = ("importlib", "numba")  # an error would leave their work half done, for all threads
_sought: dict[Callable[[], object], Thread] = {}


def at_next_call(thread: Thread, action: Callable[[], object]) -> None:
    """That thread does the action, once. Call this and `withdraw` on the window's thread."""
    if monitoring.get_tool(_TOOL) is None:
        monitoring.use_tool_id(_TOOL, "multirate")
        monitoring.register_callback(_TOOL, monitoring.events.PY_START, _called)
    _sought[action] = thread
    monitoring.set_events(_TOOL, monitoring.events.PY_START)


def withdraw(action: Callable[[], object]) -> None:
    """Whether or not it has been done. Python is slower until all are withdrawn."""
    _sought.pop(action, None)
    if not _sought and monitoring.get_tool(_TOOL):
        monitoring.set_events(_TOOL, monitoring.events.NO_EVENTS)


def _called(code: CodeType, _: int) -> object:
    frame = sys._getframe(1)
    # Libraries call special methods, such as __len__, and may take an error for an answer.
    if _package(frame) != "engine" or code.co_name.startswith("__"):
        return monitoring.DISABLE
    due = [action for action, thread in _sought.copy().items() if thread is current_thread()]
    if due and not any(_package(outer) in _UNSAFE for outer, _ in traceback.walk_stack(frame)):
        for action in due:
            if _sought.pop(action, None):
                action()
    return None


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]
