"""Cells as the checker sees them: plain source, perhaps with a `]command` on the first line."""

import re
from dataclasses import dataclass

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200c\u200d\u2060"))
_COMMAND = re.compile(r"\s*\]([A-Za-z][\w-]*)([^\n]*)\n?")


@dataclass(frozen=True)
class Command:
    name: str
    arguments: tuple[str, ...]
    body: str


@dataclass(frozen=True)
class Cell:
    """`name` is what an error in it is said to be in."""

    name: str
    source: str


def tidy(source: str) -> str:
    """`source` less what editors and pasting add unseen: line endings, zero-width and no-break spaces."""
    source = source.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").translate(_INVISIBLE)
    return source.encode(errors="replace").decode()


def uncommented(answer: str) -> str:
    return re.sub(r"⍝[^\n]*", "", answer)


def plain(answer: str) -> str:
    """An answer that is not BPL, as its kind reads it."""
    return uncommented(answer).replace("：", ":").strip()


def command_of(source: str) -> Command | None:
    """The command that `source` starts with, if any."""
    match = _COMMAND.match(source)
    if match is None:
        return None
    return Command(match[1].lower(), tuple(match[2].partition("⍝")[0].split()), source[match.end() :])


def load_request(arguments: tuple[str, ...]) -> tuple[str, tuple[str, ...], str | None]:
    """The module, names and record of `]load MODULE [NAME …]` or `]load MODULE as RECORD`."""
    if len(arguments) == 3 and arguments[1] == "as" and arguments[2].isidentifier():
        return arguments[0], (), arguments[2]
    return arguments[0], arguments[1:], None
