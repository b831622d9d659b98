"""What reports call files: enough to tell them apart, and no more of the user's folders."""

from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from engine.text import readable
from gui.analysis.others import only_in_use
from gui.analysis.study import Origin, Study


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


def files_in_use(study: Study) -> list[tuple[str, Origin]]:
    """Each with its name in a report."""
    used = only_in_use(study)
    return list(zip(map(readable, typed_names(used)), used.origins, strict=True))
