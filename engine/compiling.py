"""The disk cache of compiled loops. Whatever goes wrong with it costs only time.

It stands in for numba's own, which fails where it cannot write or read, and misses a change to a
function or constant in another file. Each entry is one file, named by a hash of everything that
went into it. So none is ever stale, and any number of processes and installs can share a folder.
"""

import gzip
import hashlib
import os
import pickle
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from llvmlite.binding import get_host_cpu_name
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.misc.appdirs import user_cache_dir

KEPT = 2000  # entries, the most recently used; one version has about a tenth as many
_LIBRARIES = sys.stdlib_module_names | {"numba", "numpy", "scipy"}


def folders() -> list[Path]:
    """An entry is written to the first that takes it."""
    if numba.config.CACHE_DIR:
        return [Path(numba.config.CACHE_DIR, "multirate")]
    user = Path(user_cache_dir("multirate", appauthor=False))
    return [user / "compiled", Path(__file__).parent / "__pycache__" / "compiled"]


def can_keep() -> bool:
    return _keep("writable", b"")


def stamp() -> None:
    """Note that the engine's code, as it now is, has been compiled for this computer."""
    _keep(_stamp_name(), b"")


def has_stamp() -> bool:
    name = _stamp_name()
    return any(os.path.exists(folder / name) for folder in folders())  # noqa: PTH110 (never raises)


def _stamp_name() -> str:
    digest = hashlib.sha256(repr((_tools(), get_host_cpu_name())).encode())
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return f"stamp-{digest.hexdigest()[:32]}"


def _tools() -> tuple[object, ...]:
    versions = sys.implementation.cache_tag, numba.__version__, np.__version__
    return *versions, numba.config.BOUNDSCHECK, numba.config.OPT


class Cache(NullCache):  # type: ignore[misc]
    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Only the run-time support. numba would load its whole compiler too, which takes 0.2 s.
        rtsys.initialize(context)
        import_module("numba.cpython.hashing")  # it defines symbols that sets and dicts link to
        name = self._name(signature, context.codegen())
        for folder in folders():
            with suppress(Exception):  # gzip's checksum keeps damaged machine code from running
                parts = pickle.loads(gzip.decompress((folder / name).read_bytes()))
                with suppress(OSError):
                    os.utime(folder / name)
                return CompileResult._rebuild(context, *parts)
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # addresses, which hold in this process alone
            return
        content = gzip.compress(dumps(result._reduce()), compresslevel=1)
        _keep(self._name(signature, result.codegen), content)

    def _name(self, signature: Any, codegen: Any) -> str:
        types = [(kind, getattr(kind, "fields", None)) for kind in signature]
        digest = hashlib.sha256(repr((_tools(), codegen.magic_tuple(), types)).encode())
        for part in _ingredients(self._dispatcher, (), set()):
            digest.update(repr(part).encode())
        return f"{self._dispatcher.__name__}-{digest.hexdigest()[:32]}.gz"


def _ingredients(value: Any, names: tuple[str, ...], seen: set[int]) -> Iterator[object]:
    """All that numba builds into machine code: a function, and what it names, at any depth.

    `names` are those that the function at hand uses, as globals or as attributes of a module.
    """
    if isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_varnames, value.co_argcount
        yield from _ingredients(value.co_consts, names, seen)
    elif isinstance(value, tuple):
        yield len(value), getattr(value, "_fields", None)
        for item in value:
            yield from _ingredients(item, names, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, ModuleType):
        yield value.__name__
        if not _in_library(value.__name__):
            for name in filter(vars(value).__contains__, names):
                others = tuple(other for other in names if other != name)
                yield from _ingredients(vars(value)[name], others, seen)
    elif callable(value):
        yield from _callable_ingredients(value, seen)
    else:
        yield value


def _callable_ingredients(value: Callable[..., Any], seen: set[int]) -> Iterator[object]:
    function = getattr(value, "py_func", value)
    module = getattr(function, "__module__", None) or ""
    yield module, getattr(function, "__name__", None) or function, getattr(value, "_fields", None)
    if not isinstance(function, FunctionType) or _in_library(module) or id(value) in seen:
        return
    seen.add(id(value))
    for option, setting in sorted(getattr(value, "targetoptions", {}).items()):
        yield option, sorted(setting) if isinstance(setting, set) else setting
    names = tuple(dict.fromkeys(_names(function.__code__)))
    used = tuple(function.__globals__.get(name) for name in names)
    enclosed = tuple(cell.cell_contents for cell in function.__closure__ or ())
    yield from _ingredients((function.__code__, function.__defaults__, used, enclosed), names, seen)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _in_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES


def _keep(name: str, content: bytes) -> bool:
    for folder in folders():
        with suppress(OSError):
            _write(folder / name, content)
            _prune(folder)
            return True
    return False


def _write(path: Path, content: bytes) -> None:
    """Readers see the whole entry or none."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_name(f"{uuid.uuid4().hex}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _prune(folder: Path) -> None:
    with suppress(OSError):  # another process is pruning too
        entries = list(folder.iterdir())
        if len(entries) > KEPT:
            for path in sorted(entries, key=lambda path: path.stat().st_mtime)[:-KEPT]:
                path.unlink()
