"""Reads the author's `]exercise` cell."""

import re
import textwrap
import typing
from dataclasses import dataclass
from difflib import get_close_matches
from fractions import Fraction

from pydantic import ValidationError

from bpl_kernel.exercises.cells import Command
from bpl_kernel.exercises.kind import ExerciseError, Kind
from bpl_kernel.exercises.kinds import kind_named

ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
MAX_POINTS = 10_000
_RESERVED = ("student", "status", "score", "max_score", "name", "lms_id", "notes", "days_late", "penalty")
_SINGLE = ("kind", "title", "points", "ask", "starter", "answer", "praise")
_REPEATED = ("hint", "wrong", "why", "credit", "variant")
_UNSEEN = ("answer", "praise", "hint", "wrong", "why", "credit")
_ADVICE = {
    "tolerance": "It is an absolute distance above 0, such as 0.001.",
    "name": "It is the name of one BPL function.",
    "option": "Give from 2 to 26 options.",
}
_FIELD = re.compile(r"([A-Za-z_]+)\s*:(.*)")
_BLANK = re.compile(r"<<\s*(\w+)\s*>>")


@dataclass(frozen=True)
class Wrong:
    answer: str
    why: str = ""
    credit: float | None = None


@dataclass(frozen=True)
class Draft:
    """One variant of an exercise, as its author wrote it.

    `values` are those of the variant that a student can see. `template` is `answer` before they are put in.
    """

    id: str
    kind: Kind
    title: str
    points: float
    ask: str
    starter: str
    answer: str
    praise: str
    hints: tuple[str, ...]
    wrongs: tuple[Wrong, ...]
    values: dict[str, str]
    template: str


def read_drafts(command: Command, only: dict[str, str] | None = None) -> list[Draft]:
    """The variants of the exercise in an `]exercise` cell; one, if it lists none or `only` is given."""
    if len(command.arguments) != 1 or not ID.fullmatch(command.arguments[0]):
        raise ExerciseError("the first line should be `]exercise ID`, with an ID of letters, digits, - and _")
    if command.arguments[0].lower() in _RESERVED:
        raise ExerciseError(f"{command.arguments[0]} is a column of grades.csv; choose another ID")
    fields = _fields(command.body)
    variants = [_variant(text) for name, text in fields if name == "variant"] or [{}]
    fields = [(name, text) for name, text in fields if name != "variant"]
    return [_draft(command.arguments[0], fields, values) for values in ([only] if only else variants)]


def _fields(body: str) -> list[tuple[str, str]]:
    fields: list[tuple[str, str, list[str]]] = []
    for number, line in enumerate(body.split("\n"), start=2):
        if match := _FIELD.fullmatch(line):
            fields.append((match[1].lower(), match[2].strip(), []))
        elif fields and (not line.strip() or line[0] in " \t"):
            fields[-1][2].append(line)
        elif line.strip() and not line.startswith("⍝"):
            raise ExerciseError(
                f"line {number} ({line[:40]!r}) is not `field: text`; indent it to continue the field above"
            )
    return [(name, (first + "\n" + textwrap.dedent("\n".join(rest))).strip()) for name, first, rest in fields]


def _variant(text: str) -> dict[str, str]:
    pairs = [part.partition("=") for part in re.split(r"[;\n]", text) if part.strip()]
    if not pairs or not all(equals and name.strip().isidentifier() for name, equals, _ in pairs):
        raise ExerciseError(f"`variant: {text}` should give values to names, as in `variant: a=3; b=1/2`")
    return {name.strip(): value.strip() for name, _, value in pairs}


def _fill(text: str, values: dict[str, str]) -> str:
    for name in _BLANK.findall(text):
        if name not in values:
            raise ExerciseError(
                f"<<{name}>> has no value; give {name}=… in every `variant:`, with ; between names"
            )
    return _BLANK.sub(lambda match: values[match[1]], text)


def _draft(identifier: str, unfilled: list[tuple[str, str]], values: dict[str, str]) -> Draft:
    fields = [(name, _fill(text, values)) for name, text in unfilled]
    single = dict(fields)
    for name in ("kind", "ask", "answer"):
        if not single.get(name):
            raise ExerciseError(f"add a line `{name}: …`")
    kind = _kind(kind_named(single["kind"].lower()), fields)
    unseen = kind.secret.union(_UNSEEN)
    shown = {blank for name, text in unfilled if name not in unseen for blank in _BLANK.findall(text)}
    return Draft(
        identifier,
        kind,
        single.get("title", ""),
        _share("points", single.get("points", "1"), MAX_POINTS),
        single["ask"],
        single.get("starter", ""),
        single["answer"],
        single.get("praise", ""),
        tuple(text for name, text in fields if name == "hint"),
        _wrongs(fields),
        {name: value for name, value in values.items() if name in shown},
        dict(unfilled)["answer"],
    )


def _kind(kind: type[Kind], fields: list[tuple[str, str]]) -> Kind:
    own: dict[str, object] = {}
    for name in dict(fields):
        texts = [text for other, text in fields if other == name]
        known = [*_SINGLE, *_REPEATED, *kind.model_fields]
        if name not in known:
            near = get_close_matches(name, known, 1)
            advice = f"did you mean `{near[0]}:`?" if near else f"its fields are {', '.join(known)}"
            raise ExerciseError(f"a {kind.__name__.lower()} exercise has no field `{name}:`; {advice}")
        field = None if name in _SINGLE + _REPEATED else kind.model_fields[name]
        repeats = name in _REPEATED or (field is not None and typing.get_origin(field.annotation) is tuple)
        if len(texts) > 1 and not repeats:
            raise ExerciseError(
                f"`{name}:` is given {len(texts)} times; keep one, and indent any further lines"
            )
        if field is not None:
            own[name] = tuple(texts) if repeats else texts[0]
    try:
        return kind.model_validate(own)
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(map(str, first["loc"][:1]))
        if first["type"] == "missing":
            raise ExerciseError(f"add a line `{where}: …`") from None
        raise ExerciseError(
            (f"mend `{where}:`. " if where else "") + _ADVICE.get(where, first["msg"])
        ) from None


def _wrongs(fields: list[tuple[str, str]]) -> tuple[Wrong, ...]:
    wrongs: list[Wrong] = []
    for name, text in fields:
        if name == "wrong":
            wrongs.append(Wrong(text))
        elif name in ("why", "credit") and not wrongs:
            raise ExerciseError(f"`{name}:` should follow the `wrong:` that it is about")
        elif name == "why":
            wrongs[-1] = Wrong(wrongs[-1].answer, text, wrongs[-1].credit)
        elif name == "credit":
            wrongs[-1] = Wrong(wrongs[-1].answer, wrongs[-1].why, _share("credit", text, 1))
    for wrong in wrongs:
        if not wrong.why:
            raise ExerciseError(f"add `why: …` after `wrong: {wrong.answer}`, to name the mistake")
    return tuple(wrongs)


def _share(name: str, text: str, most: int) -> float:
    try:
        if "e" not in text.lower() and 0 <= (number := Fraction(text.replace(",", "."))) <= most:
            return float(number)
    except (ValueError, ZeroDivisionError):
        pass
    raise ExerciseError(f"`{name}:` should be a number from 0 to {most}, not {text!r}")
