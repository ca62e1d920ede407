"""Gives each answer a cell of its own again, however the notebook's cells were merged or converted."""

import re
from collections.abc import Iterator

from bpl_kernel.course.formats.notebooks import Notebook, NotebookCell
from bpl_kernel.exercises.cells import Command, command_of, tidy

HEADING = re.compile(
    r"^(?=(?:\*\*Exercise|### \*\*Problem|\*\*Part \([a-z]\))(?::[^\n]*)?\*\* \([\d.]+ points?\))",
    re.MULTILINE,
)
_ANSWER_LINE = re.compile(r"^(?=[ \t]*\]answer[ \t]+\w)", re.MULTILINE | re.IGNORECASE)
_SAME_LINE = re.compile(r"\s*(\]answer[ \t]+[^\s⍝]++(?:[ \t]+for=\S*)?+)[ \t]+(\S[^\n]*)\s*", re.IGNORECASE)
_FENCE = re.compile(r"\A\s*```\w*\n(.*?)\n?```\s*\Z", re.DOTALL)


def answer_in(cell: NotebookCell) -> Command | None:
    """The `]answer ID` that a separated cell starts with, if it does."""
    command = command_of(cell.source) if cell.is_code else None
    return command if command and command.name == "answer" and command.arguments else None


def separated(notebook: Notebook) -> Notebook:
    """`notebook` with each answer as a code cell and each question as a text cell."""
    cells = (
        NotebookCell(cell.id, source, cell.number, is_code, cell.pictures)
        for cell in notebook.cells
        for source, is_code in _parts(tidy(_unmangled(cell.source)), cell.is_code)
    )
    return Notebook(notebook.name, tuple(cells))


def runnable_parts(source: str) -> list[str]:
    """What the kernel runs for a cell, which is what marking reads in it."""
    return [part for part, is_code in _parts(source, True) if is_code]


def _parts(source: str, is_code: bool) -> Iterator[tuple[str, bool]]:
    if is_code and (command := command_of(source)) and command.name in ("exercise", "problem"):
        yield source, True
        return
    if "** (" not in source and "]answer" not in source.lower():
        yield from [(source, is_code)] * bool(source.strip())
        return
    for piece in _ANSWER_LINE.split(source if is_code else _FENCE.sub(r"\1", source)):
        # A cell merged with the one below takes in the next question.
        first, *questions = HEADING.split(piece)
        if _ANSWER_LINE.match(first):
            same_line = _SAME_LINE.fullmatch(first)
            yield f"{same_line[1]}\n{same_line[2]}" if same_line else first, True
        elif first.strip():
            yield first, is_code
        yield from ((question, False) for question in questions)


def _unmangled(source: str) -> str:
    """Undo a trip through an editor that took UTF-8 for Windows-1252, in which `←` becomes `â†`."""
    if "â" not in source:
        return source
    try:
        return b"".join(c.encode("latin-1" if ord(c) < 256 else "cp1252") for c in source).decode()
    except UnicodeError:
        return source
