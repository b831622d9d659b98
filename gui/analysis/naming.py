"""What reports call files: enough to tell them apart, and no more of the user's folders."""

from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from engine.text import readable
from gui.analysis.study import Study


def short_names(paths: Sequence[Path]) -> list[str]:
    """Their names or, if two files share one, their paths from the folder that holds them all."""
    if len({path.name for path in paths}) == len(set(paths)):
        return [path.name for path in paths]
    levels = zip(*(path.parent.parts for path in paths), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    return [Path(*path.parts[shared:]).as_posix() for path in paths]


def typed_names(study: Study) -> list[str]:
    """One for each origin, as a command would give it."""
    names = short_names(study.paths)
    return [origin.shown or name for origin, name in zip(study.origins, names, strict=True)]


def file_names(study: Study) -> list[str]:
    return [readable(name) for name in typed_names(study)]
