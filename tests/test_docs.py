"""The manual is true to the code.

A page's ```python blocks run in order, in one namespace, in a folder that holds only `examples/`.
Then its ```bash blocks run there. Commands too slow for that are in ```sh blocks, and only parsed.
The examples in the docstrings of the public API run as doctests.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from enum import Enum
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import public_api
import pytest

import hive_core
from hive_core import cli

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^( *)```(\w*) *\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
EXTRAS = {name: name for name in ("gymnasium", "numba", "pandas", "pettingzoo", "sb3_contrib")}
EXTRAS |= {"torch": "torch", "training": "torch"}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
# What a user calls first, for each job.
MAIN_CALLS = """
    Board Board.from_diagram Board.from_stacks Engine MCTS VectorEnv evaluate search Board.push
    encoding.action_mask encoding.children encoding.observe encoding.planes gymnasium.env
    gymnasium.vector_env jit.Board match.play match.tournament pettingzoo.env records.dumps
    records.loads records.read reference.Board review.analyse selfplay.load selfplay.run svg.board
    testing.positions uhp.Client uhp.serve verify.check verify.check_moves solve playouts
"""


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
    """What went wrong, if the source fails or prints something that would puzzle a reader."""
    script, home = folder / "page", folder / "home"
    script.write_text(source, "utf-8")
    shutil.copytree(ROOT / "examples", home / "examples", dirs_exist_ok=True)
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environment = os.environ | {"PATH": path}
    streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "errors": "replace"}
    done = subprocess.run([*program, script], cwd=home, env=environment, timeout=300, **streams)
    if done.returncode:
        return f"status {done.returncode}\n{done.stderr}"
    return (
        f"it prints\n{done.stdout}" if re.search(r"<lambda>|\b(inf|nan)\b", done.stdout) else None
    )


@each_page
def test_the_code_of_a_page_runs(page, tmp_path):
    text = page.read_text("utf-8")
    assert text.count("```") == 2 * len(BLOCK.findall(text)), "a block isn't closed"
    assert not source_of(text, "py", "python3").strip(), "this block wouldn't run"
    python, shell = source_of(text, "python"), source_of(text, "bash")
    for word, package in EXTRAS.items():
        if re.search(rf"(?m)^ *(from|import) .*\b{word}\b", python) and not find_spec(package):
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


@pytest.mark.parametrize("printed", ["(lambda: 0).__name__", "-float('inf')"])
def test_puzzling_output_is_reported(printed, tmp_path):
    assert "it prints" in run([sys.executable], f"print({printed})", tmp_path)


def docstrings_with_examples():
    """By full name. A module is included if it has public names."""
    objects = dict(public_api.public_objects())
    objects |= {name: import_module(name) for name in map(module_of, list(objects))}
    # A member of an enum repeats its class's docstring.
    texts = {name: it.__doc__ or "" for name, it in objects.items() if not isinstance(it, Enum)}
    return {name: text for name, text in texts.items() if re.search(r"(?m)^ *>>> ", text)}


def module_of(name):
    while name not in sys.modules:
        name = name.rpartition(".")[0]
    return name


EXAMPLES = docstrings_with_examples()


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_example_of_a_docstring_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    modules = hive_core, sys.modules[module_of(name)]
    names = {public: getattr(module, public) for module in modules for public in module.__all__}
    example = doctest.DocTestParser().get_doctest(EXAMPLES[name], names, name, None, 0)
    assert doctest.DocTestRunner(verbose=False).run(example).failed == 0


def test_the_main_calls_have_examples():
    main_calls = [f"hive_core.{name}" for name in MAIN_CALLS.split()]
    present = [name for name in main_calls if not name.startswith(public_api.ABSENT)]
    assert [name for name in present if name not in EXAMPLES] == []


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


def test_a_releases_readme_has_only_links_that_work_on_a_package_index(tmp_path):
    root, base = Path(__file__).parents[1], "https://example.org/hive"
    (readme := tmp_path / "README.md").write_bytes((root / "README.md").read_bytes())
    subprocess.run([sys.executable, root / ".ci/absolute-links", readme, base, "v1"], check=True)
    links = re.findall(r'(?:\]\(|src=")([^)"#]+)', readme.read_text("utf-8"))
    assert all(link.startswith("https://") and link.count("https:") == 1 for link in links)
    assert {f"{base}/raw/v1/docs/board.png", f"{base}/blob/v1/LICENSE"} <= set(links)
