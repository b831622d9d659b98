"""statsmodels warns of things that its results already say, such as a p-value off its table."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

# The warning filters belong to the whole process, so two jobs must not swap them at once.
_LOCK = threading.RLock()


@contextmanager
def quietly() -> Iterator[None]:
    with _LOCK, warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield
