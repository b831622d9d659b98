"""Array types, and the one way in which loops are compiled."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def distinct(numbers: Ints) -> Ints:
    """np.unique by sorting. Its hashing is many times slower on steps, and holds the GIL."""
    numbers = np.sort(numbers, kind="stable")
    return numbers[np.diff(numbers, prepend=numbers[:1] - 1) > 0]


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile with numba: cached on disk, and free of the GIL so that the window keeps moving.

    Sums may be reordered, which lets them vectorise; NaN and infinity keep their meaning.
    """
    import numba

    from engine.compiling import Cache

    compile_ = numba.njit(nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})
    dispatcher = compile_(function)
    dispatcher._cache = Cache(dispatcher)
    return cast(Function, dispatcher)
