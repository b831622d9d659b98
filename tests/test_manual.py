"""The manual's programs run, and its links lead somewhere."""

import re
import shutil
from pathlib import Path

import pytest

from gui.examples import EXAMPLES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXTS = {page.name: page.read_text(encoding="utf-8") for page in PAGES}


@pytest.mark.parametrize("name", [name for name, text in TEXTS.items() if "```python" in text])
def test_programs_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    quarterly, monthly = EXAMPLES["sea"].paths
    for source, copy in ((quarterly, "quarterly"), (monthly, "monthly"), (monthly, "well")):
        shutil.copy(source, f"{copy}.csv")
    for program in re.findall(r"```python\n(.*?)```", TEXTS[name], re.DOTALL):
        exec(program, names := {})
        assert names.keys() & {"advice", "found", "records"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", TEXTS[page.name])
    assert [target for target in targets if not (page.parent / target).exists()] == []
