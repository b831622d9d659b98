"""Writing to a terminal, a pipe or a log, whatever characters it can take."""

import codecs
import io
import sys
import unicodedata

from engine.text import readable
from engine.work import Run, Work

# A minus sign that became a question mark would change a number.
_STAND_INS = dict(zip("−–—×·“”‘’", "---x.\"\"''", strict=True)) | {
    "±": "+/-",
    "≤": "<=",
    "≥": ">=",
    "≈": "~",
    "∞": "infinity",
    "→": "->",
    "½": "1/2",
    "°": " deg ",
}


def prepare_console() -> None:
    """On Windows, output that is piped or redirected is in a code page such as cp1252."""
    codecs.register_error("multirate", _stand_in)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="multirate")


def say(text: str, *, error: bool = False) -> None:
    """Print text that may come from a file, so with no control codes for the terminal."""
    plain = "".join(c if c.isprintable() else " " for c in readable(text))
    print(plain, file=sys.stderr if error else sys.stdout)


def with_progress[Result](work: Work[Result]) -> Result:
    """Run the work, with a progress bar if there is a terminal to show it."""
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # its thread would make a fork unsafe
    style = "{percentage:3.0f}% {bar:24} {desc}"
    with tqdm(total=1.0, bar_format=style, leave=False, disable=None) as bar:
        for progress in (run := Run(work)):
            bar.set_description_str(progress.text, refresh=False)
            bar.update(min(progress.fraction, 1.0) - bar.n)
    return run.result


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    name = unicodedata.name(character, "")
    letter = name.split()[-1].lower() if name.startswith("GREEK") else "?"
    bare = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return _STAND_INS.get(character) or bare or letter, error.start + 1
