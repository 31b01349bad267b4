"""Runs each page's `python` and `sh` blocks in order. Other kinds of block are only shown."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def get_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_resolve(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in get_anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    text = page.read_text("utf-8")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for language, command in (("sh", ["bash", "-ec"]), ("python", [sys.executable, "-c"])):
        if language == "sh" and os.name != "posix":
            continue
        if blocks := re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
            result = subprocess.run(
                [*command, "\n".join(blocks)],
                cwd=tmp_path,
                env=os.environ | {"PATH": path},
                input="",
                capture_output=True,
                text=True,
            )
            assert result.returncode == 0, result.stderr
