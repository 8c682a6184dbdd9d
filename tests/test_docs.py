"""The manual's code runs, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def read(path):
    return path.read_text(encoding="utf-8")


def examples(path):
    return re.findall(r"^```python\n(.*?)^```$", read(path), re.MULTILINE | re.DOTALL)


def anchors(path):
    headings = re.findall(r"^#+ (.*)$", read(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [name for name, path in PAGES.items() if examples(path)])
def test_the_examples_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for number, code in enumerate(examples(PAGES[page]), 1):
        exec(compile(code, f"{page}, example {number}", "exec"), namespace)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read(PAGES[page])):
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.exists()
        assert not anchor or anchor in anchors(target)
