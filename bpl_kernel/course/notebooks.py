"""Reads the source of a notebook. Outputs and metadata are never looked at."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.files import decode
from bpl_kernel.exercises.cells import Cell, command_of, split_answers, tidy

MAX_CELLS = 5000
_FENCE = re.compile(r"\A\s*```\w*\n(.*?)\n?```\s*\Z", re.DOTALL)


@dataclass(frozen=True)
class SourceCell:
    """A cell that holds code or an answer. `number` counts all the notebook's cells from 1."""

    id: str
    source: str
    number: int = 0


@dataclass(frozen=True)
class Answer:
    """`position` indexes the notebook's `cells`. `owner` is the student whose copy it was built as."""

    body: str
    position: int
    owner: str = ""


@dataclass(frozen=True)
class Notebook:
    name: str
    cells: tuple[SourceCell, ...]

    def answers(self) -> Iterator[tuple[str, Answer]]:
        """Each `]answer` cell in order, with its exercise's ID in lower case."""
        for position, cell in enumerate(self.cells):
            if (command := command_of(cell.source)) and command.name == "answer" and command.arguments:
                owner = next((a[4:] for a in command.arguments[1:] if a.startswith("for=")), "")
                yield command.arguments[0].lower(), Answer(command.body, position, owner)

    def for_helpers(self) -> list[Cell]:
        return [Cell(f"cell {c.number}" if c.number else "a cell above", c.source) for c in self.cells]


def cells_of(identity: str, source: str, number: int = 0, is_code: bool = True) -> list[SourceCell]:
    """The cells that one notebook cell counts as. An answer that became Markdown or raw text still counts."""
    source = tidy(_unmangled(source))
    if not is_code:
        source = _FENCE.sub(r"\1", source)
        return [SourceCell(identity, part, number) for part in split_answers(source) if _is_answer(part)]
    return [SourceCell(identity, part, number) for part in split_answers(source)]


def _unmangled(source: str) -> str:
    """Undo a trip through an editor that took UTF-8 for Windows-1252, in which `←` becomes `â†`."""
    if "â" not in source:
        return source
    try:
        return b"".join(c.encode("latin-1" if ord(c) < 256 else "cp1252") for c in source).decode()
    except UnicodeError:
        return source


def _is_answer(source: str) -> bool:
    return (command := command_of(source)) is not None and command.name == "answer"


def load_json(data: bytes) -> dict[str, Any]:
    """A notebook's JSON, with `cells` checked to be a list of cells whose `source` is text."""
    if not data.strip():
        raise CourseError("the file is empty")
    try:
        document = json.loads(decode(data), strict=False)
    except json.JSONDecodeError as error:
        cut = error.pos >= len(error.doc.rstrip()) or "Unterminated" in error.msg
        cause = "it was cut short" if cut else "it is damaged, or is not a notebook"
        raise CourseError(f"{cause} (invalid JSON at line {error.lineno})") from None
    except (RecursionError, ValueError):
        raise CourseError(
            "it is not a notebook (its JSON is nested too deeply, or has a huge number)"
        ) from None
    try:
        if "cells" not in document:
            document["cells"] = [cell for sheet in document["worksheets"] for cell in sheet["cells"]]
        for cell in document["cells"]:
            cell["source"] = "".join(cell.get("source") or cell.get("input") or "")
        count = len(document["cells"][:])
    except (KeyError, TypeError, AttributeError):
        raise CourseError("it is JSON, but not a notebook (it has no list of cells)") from None
    if count > MAX_CELLS:
        raise CourseError(f"it has {count:,} cells, and the limit is {MAX_CELLS:,}")
    return dict(document)


def read_notebook(name: str, data: bytes) -> Notebook:
    cells = [
        part
        for number, cell in enumerate(load_json(data)["cells"], start=1)
        for part in cells_of(
            str(cell.get("id")), cell["source"], number, cell.get("cell_type", "code") == "code"
        )
    ]
    return Notebook(name, tuple(cells))
