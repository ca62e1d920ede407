"""The `field: text` lines of an author's cell."""

import re
import textwrap
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from fractions import Fraction
from typing import TypeAlias

from bpl_kernel.exercises.cells import Command
from bpl_kernel.exercises.kind import ExerciseError

Fields: TypeAlias = Sequence[tuple[str, str]]
ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
_FIELD = re.compile(r"([A-Za-z_]+)\s*:(.*)")


def id_of(command: Command) -> str:
    if len(command.arguments) != 1 or not ID.fullmatch(command.arguments[0]):
        raise ExerciseError(
            f"the first line should be `]{command.name} ID`, with an ID of letters, digits, - and _"
        )
    return command.arguments[0]


def fields_of(command: Command) -> Fields:
    fields: list[tuple[str, str, list[str]]] = []
    for number, line in enumerate(command.body.split("\n"), start=2):
        if match := _FIELD.fullmatch(line):
            fields.append((match[1].lower(), match[2].strip(), []))
        elif fields and (not line.strip() or line[0] in " \t"):
            fields[-1][2].append(line)
        elif line.startswith("]"):
            raise ExerciseError(f"line {number} ({line[:40]!r}) starts a command; give it a cell of its own")
        elif line.strip() and not line.startswith("⍝"):
            raise ExerciseError(
                f"line {number} ({line[:40]!r}) is not `field: text`; indent it to continue the field above"
            )
    return [(name, (first + "\n" + textwrap.dedent("\n".join(rest))).strip()) for name, first, rest in fields]


def texts_of(fields: Fields, name: str) -> tuple[str, ...]:
    return tuple(text for other, text in fields if other == name)


def check_fields(fields: Fields, single: Collection[str], repeated: Collection[str], owner: str) -> None:
    known = [*single, *repeated]
    for name in dict(fields):
        if name not in known:
            near = get_close_matches(name, known, 1)
            advice = f"did you mean `{near[0]}:`?" if near else f"its fields are {', '.join(known)}"
            raise ExerciseError(f"{owner} has no field `{name}:`; {advice}")
        if (count := len(texts_of(fields, name))) > 1 and name not in repeated:
            raise ExerciseError(f"`{name}:` is given {count} times; keep one, and indent any further lines")


def number_in(name: str, text: str, most: float, least: float = 0) -> float:
    try:
        if "e" not in text.lower() and least <= (number := Fraction(text.replace(",", "."))) <= most:
            return float(number)
    except (ValueError, ZeroDivisionError):
        pass
    raise ExerciseError(f"`{name}:` should be a number from {least:g} to {most:g}, not {text!r}")
