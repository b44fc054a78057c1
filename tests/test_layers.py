"""Imports follow the layers that the two tables in docs/architecture.md list, from the top down."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = ROOT / "python" / "hive_core"
# These put the package together, so they may import any of it.
ASSEMBLERS = {"__init__", "__main__", "_uhp_script", "lib", "tests"}


def layers(table):
    """The row of each top-level module in one table, counted from the top."""
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    rows = page.partition(f"| {table}, under")[2].partition("\n\n")[0].splitlines()[2:]
    names = (re.findall(r"`(\w+)", row.split("|")[1]) for row in rows)
    return {name: row for row, listed in enumerate(names) for name in listed}


def top_level(file, folder):
    return Path(file.relative_to(folder).parts[0]).stem


def python_imports():
    """The importing top-level module, and the parts of the imported name after `hive_core`."""
    for file in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for package, *parts in ((prefix + alias.name).split(".") for alias in node.names):
                    if package == "hive_core" and parts:
                        yield top_level(file, PACKAGE), parts


def rust_imports():
    for file in (ROOT / "src").rglob("*.rs"):
        code = file.read_text("utf-8").partition("#[cfg(test)]\nmod tests {")[0]
        for name in re.findall(r"\bcrate::(\w+)", code) if file.name != "tests.rs" else ():
            yield top_level(file, ROOT / "src"), [name]


@pytest.mark.parametrize(("table", "imports"), [("Python", python_imports), ("Rust", rust_imports)])
def test_imports_point_down(table, imports):
    rows = layers(table)
    pairs = {(source, parts[0]) for source, parts in imports() if source not in ASSEMBLERS}
    assert {source for source, _ in pairs} <= rows.keys(), "list these in architecture.md"
    upward = {(source, name) for source, name in pairs if rows.get(name, len(rows)) < rows[source]}
    assert not upward


def test_only_the_commands_import_the_private_modules_of_another_package():
    packages = {path.name for path in PACKAGE.iterdir() if path.is_dir()}
    trespasses = {
        (source, package, inner[0])
        for source, (package, *inner) in python_imports()
        if source not in {*ASSEMBLERS, "cli", package}
        if package in packages and inner and inner[0].startswith("_")
    }
    assert not trespasses
