"""Using statsmodels, which is slow to import and warns of what its results already say."""

import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

import numpy as np

from engine.work import Progress, Work

# The warning filters belong to the whole process, so two jobs must not swap them at once.
_LOCK = threading.RLock()


def load_statsmodels() -> Work[None]:
    """Part by part, so that a job can be cancelled meanwhile."""
    parts = "spatial", "optimize", "interpolate", "integrate", "stats", "signal"
    for name in (*(f"scipy.{part}" for part in parts), "statsmodels.tsa.stattools"):
        if name not in sys.modules:
            yield Progress(0, "Loading statsmodels")
            import_module(name)


@contextmanager
def quietly() -> Iterator[None]:
    with _LOCK, warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield
