"""The window and what it shows. It holds no statistics."""

import os

# PySide makes its types on first use, which is not safe to re-enter, and jobs use Qt too.
os.environ.setdefault("PYSIDE6_OPTION_LAZY", "0")
