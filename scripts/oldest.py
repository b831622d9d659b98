"""Prints the lowest declared version of each dependency, as constraints for pip."""

import tomllib
from pathlib import Path

text = (Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8")
for requirement in tomllib.loads(text)["project"]["dependencies"]:
    print(requirement.partition(",")[0].replace(">=", "=="))
