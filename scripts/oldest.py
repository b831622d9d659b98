"""Prints the lowest declared version of each dependency, as constraints for pip."""

import sys
import tomllib
from pathlib import Path

if sys.version_info < (3, 13):  # several of them have no wheel for a later Python
    text = (Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8")
    for requirement in tomllib.loads(text)["project"]["dependencies"]:
        print(requirement.partition(",")[0].replace(">=", "=="))
