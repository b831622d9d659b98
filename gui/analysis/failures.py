"""Any error as a sentence for the user."""

import logging
import os
import warnings

from engine.errors import MultirateError
from engine.text import readable

_DEBUG = "MULTIRATE_DEBUG"
_log = logging.getLogger("multirate")
if not os.environ.get(_DEBUG):
    _log.addHandler(logging.NullHandler())


def silence_warnings() -> None:
    """Libraries' warnings are for developers. Worker processes inherit this."""
    if not os.environ.get(_DEBUG) and "PYTHONWARNINGS" not in os.environ:
        os.environ["PYTHONWARNINGS"] = "ignore"
        warnings.simplefilter("ignore")


def sentence(error: BaseException) -> str:
    if isinstance(error, MultirateError):
        return readable(str(error))
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Try a shorter range or a coarser base step."
    if isinstance(error, OSError) and error.strerror:
        return readable(
            f"{error.filename or 'A file'} could not be used: {error.strerror.lower()}."
        )
    _log.error("Unexpected error", exc_info=error)
    if isinstance(error, ArithmeticError):
        return "A number in the data or the settings is too large or too small to compute with."
    return f"This failed through a fault in Multirate. To see where, start it with {_DEBUG}=1 set."
