"""The ```python blocks of the manual run: in order, in one namespace a page, in an empty folder."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^( *)```python *\n(.*?)^\1```", re.MULTILINE | re.DOTALL)


def source_of(text):
    """The page with all but its code blanked out, so that a traceback has the page's lines."""
    lines = [""] * len(text.splitlines())
    for block in BLOCK.finditer(text):
        first = text.count("\n", 0, block.start(2))
        for number, line in enumerate(block[2].splitlines(), first):
            lines[number] = line.removeprefix(block[1])
    return "\n".join(lines)


def run(text, folder):
    script = folder / "page.py"
    script.write_text(source_of(text), "utf-8")
    (empty := folder / "empty").mkdir()
    streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "errors": "replace"}
    return subprocess.run([sys.executable, script], cwd=empty, timeout=300, **streams)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_of_a_page_runs(page, tmp_path):
    text = page.read_text("utf-8")
    assert text.count("```python") == len(BLOCK.findall(text)), "a block isn't closed"
    done = run(text, tmp_path)
    assert done.returncode == 0, done.stderr


def test_a_failing_block_is_reported_at_its_line(tmp_path):
    text = "```python\nx = 0\n```\n```py\nnot run\n```\n- item\n  ```python\n  1 / x\n  ```\n"
    done = run(text, tmp_path)
    assert done.returncode == 1
    assert "line 9" in done.stderr
    assert "ZeroDivisionError" in done.stderr
