"""The commands, cells and programs in the README and the guides work, and their links lead somewhere."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
import typer
from support import Kernel, chambers, grades, lay_out, notebook, write_chamber

from bpl_kernel.cli import app
from bpl_kernel.course.chamber.manifest import open_chamber
from bpl_kernel.course.chamber.verify import verify

ROOT = Path(__file__).parents[1]
PAGES = {
    f.relative_to(ROOT).as_posix(): f.read_text("utf-8")
    for f in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
}


def blocks(page, language=""):
    found = re.findall(r"^```(\w*)\n(.*?)\n```$", PAGES[page], re.MULTILINE | re.DOTALL)
    return [text for its, text in found if its == language]


def commands(page):
    return [shlex.split(line, comments=True) for block in blocks(page, "sh") for line in block.splitlines()]


def authors_cells(page):
    return [block for block in blocks(page) if block.startswith(("]exercise", "]problem"))]


def anchors(text):
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", PAGES[page], flags=re.DOTALL)
    for address in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
        path, _, anchor = address.partition("#")
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), address
        assert not anchor or anchor in anchors(target.read_text("utf-8")), address


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_each_command_is_one_that_there_is(page):
    for program, name, *arguments in (words for words in commands(page) if len(words) > 1):
        if program == "chambers":
            typer.main.get_command(app).commands[name].make_context(name, arguments)
        elif program == "make":
            subprocess.run(["make", "--dry-run", name], cwd=ROOT, check=True, capture_output=True)


def test_the_reference_lists_every_command_and_option():
    for name, command in typer.main.get_command(app).commands.items():
        (row,) = re.findall(rf"^\| `chambers {name}\b.*", PAGES["docs/reference.md"], re.MULTILINE)
        for option in (each for each in command.params if each.opts[0].startswith("--")):
            assert any(flag in row for flag in (*option.opts, *option.secondary_opts)), (name, option.opts)


@pytest.mark.parametrize("page", [page for page in PAGES if authors_cells(page)])
def test_each_pages_exercises_verify(page, tmp_path):
    verify(open_chamber(write_chamber(tmp_path, *authors_cells(page))), lambda _: None, run=False)


@pytest.mark.parametrize("page", ["docs/notation.md", "docs/math.md", "docs/proofs.md"])
def test_the_python_examples_run(page):
    (program,) = blocks(page, "python")
    exec(program, {})


@pytest.mark.slow
def test_the_notebook_examples_run(tmp_path):
    cells = [*blocks("docs/math.md"), *blocks("docs/proofs.md"), *blocks("docs/dialect.md", "bpl")]
    with Kernel(tmp_path) as kernel:
        assert [reply.error for reply in map(kernel.run, cells) if reply.error] == []


@pytest.mark.slow
def test_the_authors_guide_and_the_readme_can_be_followed(tmp_path):
    lay_out(tmp_path, {"class.csv": "id\ns1\ns2"})
    for words in (*commands("docs/authoring.md"), *commands("README.md")):
        if words[0] == "chambers":
            chambers(*words[1:], cwd=tmp_path)
        elif words[:2] == ["jupyter", "lab"]:
            lay_out(tmp_path / words[2], {"mine.ipynb": notebook(*authors_cells("docs/authoring.md"))})
    assert "Part (c)" in (tmp_path / "copies/s2/mine.ipynb").read_text("utf-8")
    assert {row["status"] for row in grades(tmp_path / "marks").values()} == {"graded"}
