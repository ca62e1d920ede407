"""The question above an answer cell, which is the record of what the student saw."""

import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlencode

from bpl_kernel.course.formats.notebooks import Notebook
from bpl_kernel.course.marking.answers.cells import HEADING, answer_in

_STAMP = re.compile(r"\s*<!-- chambers (\S*) -->")
_VALUE = "value."


@dataclass(frozen=True)
class Stamp:
    """What `build` adds to a question, as a comment that the notebook does not show.

    `starter` is a `text_hash`. `signature` shows that the `owner` and `values` are as they were built.
    A problem's stem has a stamp with no `exercise`, and its parts name the same `problem`.
    """

    exercise: str
    starter: str = ""
    owner: str = ""
    signature: str = ""
    values: dict[str, str] = field(default_factory=dict)
    problem: str = ""

    def comment(self) -> str:
        fields = {name: text for name, text in vars(self).items() if text and name != "values"}
        values = {_VALUE + name: text for name, text in self.values.items()}
        return f"<!-- chambers {urlencode(fields | values)} -->"


@dataclass(frozen=True)
class Question:
    """`given` is the code between it and the answer cell. The first release wrote no `stamp`."""

    text: str
    given: str = ""
    stamp: Stamp | None = None


def questions_in(notebook: Notebook) -> dict[str, Question]:
    """A separated notebook's questions, by the exercise that the stamp or else the next answer cell names."""
    stamped: dict[str, Question] = {}
    placed: dict[str, Question] = {}
    stems: dict[str, str] = {}
    text, given = "", ""
    for cell in notebook.cells:
        if not cell.is_code and HEADING.match(cell.source):
            text, given = cell.source, ""
            if stamp := _stamp_in(text):
                heading, _, body = _STAMP.sub("", text).partition("\n\n")
                if not stamp.exercise:
                    stems.setdefault(stamp.problem, body)
                whole = "\n\n".join(filter(None, [heading, stems.get(stamp.problem), body]))
                stamped.setdefault(stamp.exercise.lower(), Question(whole, "", stamp))
                text = ""
        elif command := answer_in(cell):
            if text:
                placed.setdefault(command.arguments[0].lower(), Question(text, given))
            text = ""
        elif text and cell.is_code:
            given += cell.source + "\n"
    return placed | stamped


def _stamp_in(text: str) -> Stamp | None:
    if (found := _STAMP.search(text)) is None:
        return None
    fields = dict(parse_qsl(found[1], keep_blank_values=True))
    values = {name.removeprefix(_VALUE): value for name, value in fields.items() if name.startswith(_VALUE)}
    exercise, starter, owner, signature = (
        fields.get(name, "") for name in ("exercise", "starter", "owner", "signature")
    )
    return Stamp(exercise, starter, owner, signature, values, fields.get("problem", ""))
