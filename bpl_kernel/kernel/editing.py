"""Help while typing: completion, and what is under the cursor."""

import re
from dataclasses import dataclass

from bpl_kernel.interpreter import glyphs
from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.kernel import commands

_NAME = r"•?[^\W\dπₓᵣⱼₑ²³¹⁰-₉](?:(?![πₓᵣⱼₑ²³¹⁰-₉])\w)*"


@dataclass(frozen=True)
class Completion:
    """`matches` replace the text from `start` to the cursor. Each has a short label for the menu."""

    start: int
    matches: dict[str, str]


def complete(source: str, cursor: int, workspace: Workspace) -> Completion:
    before = source[:cursor]
    line = before.rpartition("\n")[2][-200:]
    if typed := re.search(r"`([A-Za-z-]*)$", line):
        found = glyphs.named(typed[1])
        return Completion(cursor - len(typed[0]), {glyph.glyph: name for name, glyph in found.items()})
    if typed := re.fullmatch(r"\s*(\][\w-]*)", before):
        names = [f"]{name}" for name in commands.names()]
        return Completion(typed.start(1), {name: "command" for name in names if name.startswith(typed[1])})
    if typed := re.fullmatch(r"\s*\]([\w-]+) ([^\n]*)", before):
        *_, word = arguments = tuple(typed[2].split(" "))
        options = commands.completions(typed[1], arguments, workspace)
        return Completion(cursor - len(word), {option: "" for option in options if option.startswith(word)})
    typed = re.search(rf"(?:{_NAME}|•)$", line)
    prefix = typed[0] if typed else ""
    names = workspace.names(prefix) if prefix else []
    return Completion(cursor - len(prefix), {name: "system" if name[0] == "•" else "name" for name in names})


def topic_at(source: str, cursor: int) -> str:
    """The command, name or glyph that the cursor is in, or else the one that it follows."""
    start = source.rfind("\n", 0, cursor) + 1
    line = source[start:].partition("\n")[0]
    tokens = [m for m in re.finditer(rf"^\s*\][\w-]+|{_NAME}|\S", line) if m.start() + start <= cursor]
    if len(tokens) > 1 and tokens[-1].start() + start == cursor == tokens[-2].end() + start:
        return tokens[-2][0].strip()
    return tokens[-1][0].strip() if tokens else ""
