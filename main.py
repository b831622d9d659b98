"""Multirate's entry point: arguments, then the window or a report with no window."""

import atexit
import gc
import os
import sys
from pathlib import Path

from gui.analysis.failures import sentence, silence_warnings
from gui.commands.console import prepare_console, say
from gui.storage import SUFFIX


def main(arguments: list[str] | None = None) -> int:
    if arguments is None:
        arguments = sys.argv[1:]
        # Imports make a million objects that last, and searching them for garbage takes 0.5 s.
        gc.set_threshold(200_000)
        # Once so large a block has been freed, glibc reuses the memory of arrays of a few MB.
        # Getting each one afresh from the system would triple the time of a Cholesky factor.
        bytes(16 << 20)
        atexit.register(gc.freeze)
        silence_warnings()
    if sys.stdout is None:  # on Windows, with no console
        sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    prepare_console()
    # The engine's matrices are small, so BLAS threads only cost time, at start-up too.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        lending = len(arguments) > 1 and any(a.lower().endswith(SUFFIX) for a in arguments)
        if lending or any(argument.startswith("-") for argument in arguments):
            from gui.commands.running import run_command

            return run_command(arguments)
        # Options are known only once the engine is loaded, and a plain start need not wait for it.
        from gui.application import run_window

        paths = [Path(argument) for argument in arguments]
        return run_window(lambda window: window.open_paths(paths) if paths else None)
    except BrokenPipeError:  # as into `head`; Python would flush, and fail, again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        say(f"multirate: {sentence(error)}", error=True)
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
