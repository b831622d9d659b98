"""Any error as a sentence for the user."""

import logging

from engine.errors import MultirateError


def sentence(error: BaseException) -> str:
    if isinstance(error, MultirateError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Try a shorter range or a coarser base step."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'A file'} could not be used: {error.strerror.lower()}."
    logging.getLogger("multirate").error("Unexpected error", exc_info=error)
    return f"This failed through a fault in Multirate ({type(error).__name__}: {error})."
