"""Help while typing: completion, and what is under the cursor."""

import re
from dataclasses import dataclass

from bpl_kernel.exercises.cells import command_of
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
        named = glyphs.named(typed[1])
        return Completion(cursor - len(typed[0]), {glyph.glyph: name for name, glyph in named.items()})
    if typed := re.fullmatch(r"\s*(\][\w-]*)", before):
        names = [f"]{name}" for name in commands.names()]
        return Completion(typed.start(1), {name: "command" for name in names if name.startswith(typed[1])})
    if typed := re.fullmatch(r"\s*\]([\w-]+) ([^\n]*)", before):
        *_, word = arguments = tuple(typed[2].split(" "))
        options = commands.completions(typed[1], arguments, workspace)
        return Completion(cursor - len(word), {option: "" for option in options if option.startswith(word)})
    if found := _field(source, line):
        return Completion(cursor - len(re.split(r"[\s:]", line)[-1]), found)
    typed = re.search(rf"(?:{_NAME}|•)$", line)
    prefix = typed[0] if typed else ""
    names = workspace.names(prefix) if prefix else []
    return Completion(cursor - len(prefix), {name: "system" if name[0] == "•" else "name" for name in names})


def _field(source: str, line: str) -> dict[str, str]:
    """In an author's cell: a field's name at the start of a line, or a kind after `kind:`."""
    command = command_of(source)
    if command is None or command.name not in ("exercise", "problem"):
        return {}
    # These are slow to import, and a student's kernel should start without them.
    from bpl_kernel.exercises import draft, problem
    from bpl_kernel.exercises.kinds import kind_named, kind_names

    if typed := re.fullmatch(r"kind:\s*(\w*)", line):
        return {name: "kind" for name in kind_names() if name.startswith(typed[1])}
    names = [*problem.SINGLE, *problem.REPEATED]
    if command.name == "exercise":
        kinds = [name for name in re.findall(r"^kind:\s*(\w+)", source, re.MULTILINE) if name in kind_names()]
        names = [*draft.SINGLE, *draft.REPEATED, *(draft.own_fields(kind_named(kinds[0])) if kinds else ())]
    return {f"{name}: ": "field" for name in names if name.startswith(line)}


def topic_at(source: str, cursor: int) -> str:
    """The command, name or glyph that the cursor is in, or else the one that it follows."""
    start = source.rfind("\n", 0, cursor) + 1
    line = source[start:].partition("\n")[0]
    tokens = [m for m in re.finditer(rf"^\s*\][\w-]+|{_NAME}|\S", line) if m.start() + start <= cursor]
    if len(tokens) > 1 and tokens[-1].start() + start == cursor == tokens[-2].end() + start:
        return tokens[-2][0].strip()
    return tokens[-1][0].strip() if tokens else ""
