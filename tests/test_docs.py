"""The manual's examples work, and its tables match the code."""

import json
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import repodoctor
from repodoctor import hookspecs
from repodoctor.cli.arguments import build_parser
from tests.support import cli, write

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("examples/*/README.md")]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text())


def blocks(page, language):
    return [token.content for token in tokens(page) if token.info == language]


def anchors(page):
    parsed = tokens(page)
    titles = [parsed[i + 1].content for i, t in enumerate(parsed) if t.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def first_column(page):
    return set(re.findall(r"(?m)^\| `([\w-]+)", (ROOT / "docs" / page).read_text()))


@each_page
def test_links_lead_somewhere(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    for link in (token.attrs["href"] for token in inline if token.type == "link_open"):
        if not link.startswith("https://"):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link


def test_command_lines_are_understood():
    text = "".join(block for page in PAGES for block in blocks(page, "sh")).replace("\\\n", "")
    lines = re.findall(r"(?m)(?:^|\| |/)repodoctor (.+)", text)
    assert len(lines) > 15
    for line in lines:
        words = shlex.split(line.partition(" > ")[0], comments=True)
        assert build_parser().parse_args(words).subcommand == words[0]


@pytest.mark.parametrize("name", ["batch.md", "library.md", "plugins.md"])
def test_python_examples_run(name):
    examples = blocks(ROOT / "docs" / name, "python")
    assert examples
    for example in examples:
        subprocess.run((sys.executable, "-c", example), cwd=ROOT, check=True)


@pytest.mark.needs("cmake", "ctest", "make")
def test_the_tutorial_gives_a_plugin_that_conforms(tmp_path):
    titled = (token for token in tokens(ROOT / "docs/plugins.md") if "title=" in token.info)
    write(tmp_path, {token.info.split('"')[1]: token.content for token in titled})

    command = (sys.executable, "-m", "pytest", "-q")
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout
    entry_points = tomllib.loads((tmp_path / "pyproject.toml").read_text())["project"]
    assert entry_points["entry-points"] == {"repodoctor": {"ctest": "repodoctor_ctest"}}


@pytest.mark.parametrize("name", ["settings.md", "verdicts.md"])
def test_settings_examples_are_accepted(tmp_path, name):
    (example,) = blocks(ROOT / "docs" / name, "toml")
    write(tmp_path, {"repodoctor.toml": example})

    report = repodoctor.run_tests(tmp_path, command=r"printf '1..1\nok 1\n'")

    assert (report.success, report.warnings) == (True, ())


def test_the_readme_shows_the_demo_as_it_is():
    (shown,) = blocks(ROOT / "README.md", "markdown")
    printed = cli("check", "examples/demo", cwd=ROOT).stdout.splitlines()

    assert [line for line in shown.splitlines() if line not in printed] == []


def test_every_hook_and_key_is_described():
    schema = json.loads((ROOT / "repodoctor/reports/report.schema.json").read_text())
    described = set(re.findall(r"`(\w+)`", (ROOT / "docs/reports.md").read_text()))

    assert set(schema["properties"]) <= described
    hooks = {name for name in vars(hookspecs) if name.startswith("repodoctor_")}
    assert hooks == first_column("plugins.md")
