"""The manual is true to the code.

A page's ```python blocks run in order, in one namespace, in a folder that holds only `examples/`.
Then its ```bash blocks run there. Commands too slow for that are in ```sh blocks, and only parsed.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

import pytest

from hive_core import cli

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^( *)```(\w*) *\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
EXTRAS = {name: name for name in ("gymnasium", "numba", "pandas", "pettingzoo", "sb3_contrib")}
EXTRAS["training"] = "torch"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def source_of(text, *languages):
    """The page with all but its code blanked out, so that a traceback has the page's lines."""
    lines = [""] * len(text.splitlines())
    for block in BLOCK.finditer(text):
        if block[2] in languages:
            first = text.count("\n", 0, block.start(3))
            for number, line in enumerate(block[3].splitlines(), first):
                lines[number] = line.removeprefix(block[1])
    return "\n".join(lines)


def run(program, source, folder):
    """The error output, if the source fails."""
    script, home = folder / "page", folder / "home"
    script.write_text(source, "utf-8")
    shutil.copytree(ROOT / "examples", home / "examples", dirs_exist_ok=True)
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environment = os.environ | {"PATH": path}
    streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "errors": "replace"}
    done = subprocess.run([*program, script], cwd=home, env=environment, timeout=300, **streams)
    return f"status {done.returncode}\n{done.stderr}" if done.returncode else None


@each_page
def test_the_code_of_a_page_runs(page, tmp_path):
    text = page.read_text("utf-8")
    assert text.count("```") == 2 * len(BLOCK.findall(text)), "a block isn't closed"
    assert not source_of(text, "py", "python3").strip(), "this block wouldn't run"
    python, shell = source_of(text, "python"), source_of(text, "bash")
    for word, package in EXTRAS.items():
        if re.search(rf"import .*\b{word}\b", python) and not find_spec(package):
            pytest.skip(f"needs {package}")
    assert run([sys.executable], python, tmp_path) is None
    if shell.strip() and os.name != "posix":
        pytest.skip("the Python ran, but the commands need a POSIX shell")
    assert not shell.strip() or run(["sh", "-e"], shell, tmp_path) is None


def test_a_failing_block_is_reported_at_its_line(tmp_path):
    text = "```python\nx = 0\n```\n```sh\nnot run\n```\n- item\n  ```python\n  1 / x\n  ```\n"
    error = run([sys.executable], source_of(text, "python"), tmp_path)
    assert "line 9" in error
    assert "ZeroDivisionError" in error


def test_the_commands_that_are_not_run_have_real_flags():
    manual = "\n".join(source_of(page.read_text("utf-8"), "sh") for page in PAGES)
    commands = re.findall(r"(?m)(?:^|bin/)hive-core ([^<>|&\n]*)", manual.replace("\\\n", ""))
    assert commands
    for command in commands:
        words = shlex.split(command, comments=True)
        cli._parser(words[:1]).parse_args(words)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", BLOCK.sub("", page.read_text("utf-8")))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_the_links_of_a_page_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    for file, anchor in re.findall(r'(?:\]\(|src=")(?!https:)([^)"#]*)#?([^)"]*)', prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
