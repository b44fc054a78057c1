"""MkDocs hooks that add the pages which aren't files in `docs/`.

The manual is written to be read on a git host, where it can link to any file of the repository.
For the site, the README becomes the home page, and each other file that a page links to becomes a
page that shows its text. The API reference gets a page for each public module.
"""

import pkgutil
import posixpath
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page
from pygments.formatters import HtmlFormatter

import hive_core
from hive_core import cli

ROOT = Path(__file__).resolve().parents[2]
MODULES = [
    "hive_core",
    *(m.name for m in pkgutil.iter_modules(hive_core.__path__, "hive_core.") if "._" not in m.name),
]
ONLY_THE_DOCSTRING = "members: false, show_root_heading: false, show_root_toc_entry: false"
LINK = re.compile(r"(?<=\]\()(?!https?:)[^)#\s]+")


def on_config(config: MkDocsConfig) -> None:
    sections = {title: pages for entry in config.nav for title, pages in entry.items()}
    sections["Reference"] += [{module: f"reference/{module}.md"} for module in MODULES]
    sections["Reference"].append("reference/options.md")


def on_files(files: Files, config: MkDocsConfig) -> None:
    def add(path: str, content: str, inclusion: InclusionLevel = InclusionLevel.INCLUDED) -> None:
        files.append(File.generated(config, path, content=content, inclusion=inclusion))

    add("index.md", (ROOT / "README.md").read_text("utf-8"))
    linked = {
        _in_repository(page, link)
        for page in files.documentation_pages()
        for link in LINK.findall(page.content_string)
    }
    for path in sorted(linked):
        if _in_site(path).startswith("source/") and (ROOT / path).exists():
            add(_in_site(path), _source_page(path), InclusionLevel.NOT_IN_NAV)
    for module in MODULES:
        add(f"reference/{module}.md", "\n\n".join(_reference_page(module)))
    add("reference/options.md", "\n\n".join(_options_page()))
    add("site/code.css", HtmlFormatter(style="friendly").get_style_defs(".highlight"))


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    """Point each link at the place that its target has in the site."""
    if page.file.src_uri.startswith(("source/", "reference/")):
        return markdown

    def relinked(link: re.Match[str]) -> str:
        target = _in_site(_in_repository(page.file, link[0]))
        return posixpath.relpath(target, posixpath.dirname(page.file.src_uri) or ".")

    return LINK.sub(relinked, markdown).replace('src="docs/', 'src="')


def _in_repository(page: File, link: str) -> str:
    source = "README.md" if page.src_uri == "index.md" else f"docs/{page.src_uri}"
    return posixpath.normpath(posixpath.join(posixpath.dirname(source), link))


def _in_site(path: str) -> str:
    if path == "README.md":
        return "index.md"
    if path.startswith("docs/"):
        return path.removeprefix("docs/")
    return f"source/{path.lstrip('.')}.md"  # Web servers hide a folder that begins with a dot.


def _source_page(path: str) -> str:
    source = ROOT / path
    if source.is_dir():
        names = sorted(entry.name for entry in source.iterdir())
        return f"# `{path}/`\n\n" + "".join(f"- `{name}`\n" for name in names)
    language = {".py": "python", ".rs": "rust", ".toml": "toml", ".yml": "yaml"}
    return (
        f"# `{path}`\n\n````{language.get(source.suffix, 'text')}\n{source.read_text('utf-8')}````"
    )


def _reference_page(name: str) -> Iterator[str]:
    """The module's docstring, then its public names: classes and functions before constants."""
    module = import_module(name)
    yield f"# {name}"
    yield f"::: {name}\n    options: {{{ONLY_THE_DOCSTRING}}}"
    for member in sorted(sorted(module.__all__), key=lambda it: not callable(getattr(module, it))):
        yield f"::: {name}.{member}\n    options: {{heading: {member}, toc_label: {member}}}"


def _options_page() -> Iterator[str]:
    yield "# Command-line options"
    yield "This is what `hive-core COMMAND --help` prints for each command."
    commands = cli._parser(cli._COMMANDS)._subparsers._group_actions[0].choices
    for name, parser in commands.items():
        yield f"## {name}\n\n```text\n{parser.format_help()}```"
