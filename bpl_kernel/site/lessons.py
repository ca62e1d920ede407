"""Runs a lesson from a student's copy, and turns its cells into the blocks of a page."""

import html
import mimetypes
import re
import subprocess
from base64 import b64encode
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote

import nbformat
from markupsafe import Markup
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError

from bpl_kernel.course.chamber.kernelspec import own_kernel
from bpl_kernel.course.chamber.verify import CELL_SECONDS
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.attachments import pictures_in
from bpl_kernel.course.formats.checks import Assignment
from bpl_kernel.course.marking.answers.cells import HEADING
from bpl_kernel.exercises.cells import command_of
from bpl_kernel.exercises.markup import illustrated
from bpl_kernel.export import readable
from bpl_kernel.site.highlight import highlighted

# These act on a student's own work, or reach a service.
_NOT_RUN = ("answer", "hint", "progress", "submit", "fetch")
_UNSEEN = re.compile(r"<!--.*?-->", re.DOTALL)
_FROM_ELSEWHERE = re.compile(r'<img\b(?![^>]*\ssrc="data:)[^>]*>')
_TITLE = re.compile(r"^# +(.*)", re.MULTILINE)
_LINK = re.compile(r"!?\[([^\]]*)\]\([^)]*\)")
_WIDGET = "application/vnd.jupyter.widget-view+json"
_NEEDS_AN_ANSWER = Markup('<p class="aside">This cell runs once you have answered an exercise above it.</p>')


@dataclass(frozen=True)
class Block:
    """`more` is a code cell's outputs, or an answer cell's hints.

    An exercise runs from a `question` to its `answer`.
    """

    kind: Literal["text", "question", "code", "answer"]
    html: Markup
    more: tuple[Markup, ...] = ()


@dataclass(frozen=True)
class Lesson:
    """`failed` counts the cells that stopped with an error that is not the lesson's point."""

    name: str
    title: str
    blocks: tuple[Block, ...]
    failed: int


def run_lesson(file: Path, assignment: Assignment) -> Lesson:
    notebook = nbformat.read(file, as_version=4)
    for cell in notebook.cells:
        if (command := command_of(cell.source)) and command.name in _NOT_RUN:
            cell.metadata["tags"] = ["skip-execution"]
    resources = {"metadata": {"path": str(file.parent)}}
    client = NotebookClient(
        notebook, km=own_kernel(), timeout=CELL_SECONDS, allow_errors=True, resources=resources
    )
    try:
        client.execute(cleanup_kc=True, stderr=subprocess.DEVNULL)
    except (CellTimeoutError, DeadKernelError):
        raise CourseError(f"{file.name} did not run to its end; `chambers verify` names the cell") from None
    blocks = tuple(block for cell in notebook.cells for block in _blocks(cell, file.parent, assignment))
    titles = (
        title
        for cell in notebook.cells
        if cell.cell_type == "markdown"
        for title in _TITLE.findall(cell.source)
    )
    failed = sum(_NEEDS_AN_ANSWER in block.more for block in blocks)
    return Lesson(file.stem, _LINK.sub(r"\1", next(titles, file.stem)).strip(), blocks, failed)


def _blocks(cell: Any, folder: Path, assignment: Assignment) -> Iterator[Block]:
    command = command_of(cell.source) if cell.cell_type == "code" else None
    if cell.cell_type == "markdown":
        is_question = HEADING.match(cell.source) and not cell.source.startswith("#")
        yield Block("question" if is_question else "text", _prose(cell.source, folder, pictures_in(cell)))
    elif command and command.name == "answer":
        exercise = assignment.by_id[command.arguments[0].lower()].variants[0]
        starter = (
            highlighted(exercise.starter) if exercise.check.kind.is_code else Markup.escape(exercise.starter)
        )
        yield Block("answer", starter, tuple(_prose(hint, folder, {}) for hint in exercise.hints))
    elif cell.cell_type == "code" and cell.source.strip() and not (command and command.name in _NOT_RUN):
        outputs = tuple(filter(None, (_output(output, folder) for output in cell.outputs)))
        has_failed = any(output.output_type == "error" for output in cell.outputs)
        if has_failed and "raises-exception" not in cell.metadata.get("tags", ()):
            outputs = (_NEEDS_AN_ANSWER,)
        yield Block("code", highlighted(cell.source), outputs)


def _prose(markdown: str, folder: Path, attached: Mapping[str, bytes]) -> Markup:
    def picture(address: str) -> str:
        name = unquote(address.removeprefix("attachment:"))
        file = (folder / name).resolve()
        data = attached.get(name) or (file.is_relative_to(folder) and file.is_file() and file.read_bytes())
        kind = mimetypes.guess_type(name)[0] or "image/png"
        return f"data:{kind};base64,{b64encode(data).decode()}" if data and kind.startswith("image/") else ""

    page = illustrated(_UNSEEN.sub("", markdown), picture)
    page = page.replace('<div class="math block">', '<div class="math block" tabindex="0">')
    page = page.replace("<table>", '<table tabindex="0">')
    return Markup(re.sub(r'(<a href="[^":]*)\.ipynb(?=["#])', r"\1.html", page))


def _output(output: Any, folder: Path) -> Markup:
    data = output.get("data", {})
    if _WIDGET in data:
        return Markup()
    if "text/html" in data:
        return Markup(_FROM_ELSEWHERE.sub("", readable(data["text/html"])))
    if "text/markdown" in data:
        return _prose(data["text/markdown"], folder, {})
    text = data.get("text/plain") or output.get("text") or "\n".join(output.get("traceback", ()))
    kind = "error" if output.output_type == "error" or output.get("name") == "stderr" else "value"
    return Markup(f'<pre class="{kind}">{html.escape(text.rstrip())}</pre>') if text.strip() else Markup()
