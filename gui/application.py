"""Starts Qt, with a window or with none."""

import os
import signal
import sys
import threading
from collections.abc import Callable

from PySide6.QtWidgets import QApplication

from engine.errors import MultirateError
from gui.analysis.failures import sentence
from gui.jobs import share_interpreter
from gui.storage.preferences import preferences
from gui.theme import apply_theme
from gui.warming import warm_up
from gui.window import Window


def prepare(application: QApplication) -> None:
    application.setApplicationName("Multirate")
    application.setDesktopFileName("multirate")
    share_interpreter(application)
    _follow_theme()
    application.styleHints().colorSchemeChanged.connect(_follow_theme)


def run_window(begin: Callable[[Window], object]) -> int:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        raise MultirateError("There is no display for the window. --report works without one.")
    application = QApplication(["multirate"])
    prepare(application)
    window = Window()
    sys.excepthook = lambda _, error, __: window.tell(sentence(error))
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window.when_ready(lambda: warm_up(window))
    window.show()
    begin(window)
    code = application.exec()
    if threading.active_count() > 1:
        # A job in the middle of compiling cannot be interrupted, and would crash an orderly exit.
        preferences().sync()
        os._exit(code)
    return code


def _follow_theme() -> None:
    apply_theme(str(preferences().value("theme", "system")))
