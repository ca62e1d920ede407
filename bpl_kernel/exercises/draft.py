"""Reads the author's `]exercise` cell."""

import re
import typing
from collections.abc import Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches

from pydantic import ValidationError

from bpl_kernel.exercises import variants
from bpl_kernel.exercises.cells import Command
from bpl_kernel.exercises.exercise import Criterion, Part
from bpl_kernel.exercises.fields import Fields, check_fields, fields_of, id_of, number_in, texts_of
from bpl_kernel.exercises.kind import ExerciseError, Kind, Language
from bpl_kernel.exercises.kinds import kind_named
from bpl_kernel.exercises.references import parts_named
from bpl_kernel.exercises.variants import BLANK, Variant, variants_of
from bpl_kernel.interpreter.worker import Worker

MAX_POINTS = 10_000
SINGLE = ("kind", "of", "title", "points", "ask", "starter", "answer", "follow", "praise", "solution")
REPEATED = ("hint", "wrong", "why", "credit", "rubric", *variants.FIELDS)
_RESERVED = ("student", "status", "score", "max_score", "name", "lms_id", "notes", "days_late", "penalty")
_UNSEEN = ("answer", "praise", "hint", "wrong", "why", "credit", "solution", "rubric")
_ANSWERS = ("answer", "wrong", "starter", "given")
_BPL = ("call", "case", "hidden", "random", "gradient", "statistic", "must")
_ADVICE = {"name": "It is the name of one BPL function.", "option": "Give from 2 to 26 options."}


@dataclass(frozen=True)
class Wrong:
    answer: str
    why: str = ""
    credit: float | None = None


@dataclass(frozen=True)
class Draft:
    """One variant of an exercise, as its author wrote it.

    `values` are those of the variant that a student can see. `template` is `answer` before they are put in.
    Its text may still name its `sources`, which are earlier parts. A part has the `position` of its cell.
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
    variant: Variant
    solution: str
    rubric: tuple[Criterion, ...]
    follow: float
    sources: tuple["Draft", ...]
    part: Part | None = None
    position: int = 0


def exercise_id(command: Command) -> str:
    if (name := id_of(command)).lower() in _RESERVED:
        raise ExerciseError(f"{name} is a column of grades.csv; choose another ID")
    return name


def read_drafts(
    command: Command, only: dict[str, str] | None = None, worker: Worker | None = None
) -> list[Draft]:
    """The variants of an exercise that is no part of a problem; one, if it has none or `only` is given."""
    name, fields = exercise_id(command), fields_of(command)
    with Worker() as own:
        return [read_draft(name, fields, each, {}) for each in variants_of(name, fields, worker or own, only)]


def kind_in(fields: Fields, variant: Variant) -> type[Kind]:
    if not (name := dict(fields).get("kind")):
        raise ExerciseError("add a line `kind: …`")
    return kind_named(variant.fill(name).lower())


def read_draft(identifier: str, unfilled: Fields, variant: Variant, earlier: Mapping[str, Draft]) -> Draft:
    """`earlier` are the parts above it in its problem, by their IDs in lower case."""
    kind = kind_in(unfilled, variant)
    unfilled = [pair for pair in unfilled if pair[0] not in variants.FIELDS]
    earlier = {name: draft for name, draft in earlier.items() if name not in variant.values}
    fields = [(name, _filled(name, text, kind, variant, earlier)) for name, text in unfilled]
    single = dict(fields)
    guide = single.get("solution") or "\n".join(texts_of(fields, "rubric"))
    if kind.by_person and not kind.is_code and guide:
        single.setdefault("answer", "")
    elif not single.get("answer"):
        single.pop("answer", None)
    own = _kind(kind, fields)
    for name in ("ask", "answer"):
        if name not in single or not single["ask"]:
            raise ExerciseError(f"add a line `{name}: …`")
    template = dict(unfilled).get("answer", "")
    sources = [earlier[name] for name in parts_named(" ".join(text for _, text in fields)) if name in earlier]
    if "follow" in single and not parts_named(single["answer"]):
        raise ExerciseError("`follow:` is for an `answer:` that uses an earlier part, as `<<part-id>>`")
    unseen = kind.secret.union(_UNSEEN)
    shown = {blank for name, text in unfilled if name not in unseen for blank in BLANK.findall(text)}
    rubric = tuple(_criterion(text, kind) for text in texts_of(fields, "rubric"))
    return Draft(
        identifier,
        own,
        single.get("title", ""),
        _points(single.get("points"), rubric),
        single["ask"],
        single.get("starter", ""),
        single["answer"],
        single.get("praise", ""),
        texts_of(fields, "hint"),
        _wrongs(fields),
        {name: value for name, value in variant.values.items() if name in shown},
        template,
        variant,
        single.get("solution", ""),
        rubric,
        _follow(single.get("follow", "all")),
        tuple(sources),
    )


def _filled(field: str, text: str, kind: type[Kind], variant: Variant, earlier: Mapping[str, Draft]) -> str:
    is_bpl = field in _BPL or (field == "given" and "←" in text)
    language: Language = "bpl" if is_bpl else kind.language if field in _ANSWERS else "prose"
    for name in parts_named(text):
        if name in earlier and field not in ("answer", "wrong", "solution"):
            raise ExerciseError(f"<<{name}>> in `{field}:` would give that part's answer away; reword it")
        if name in earlier and field != "solution" and not kind.follows:
            raise ExerciseError(f"only a number, table or formula can use <<{name}>>; write its value out")
        if name not in earlier and "-" in name and field == "answer" and kind.follows:
            raise ExerciseError(f"<<{name}>> is not an earlier part of this problem; {_mend(name, earlier)}")

    def filled(blank: re.Match[str]) -> str:
        try:
            return blank[0] if blank[1].lower() in earlier else variant.fill(blank[0], language)
        except ExerciseError as error:
            if field in ("answer", "wrong") and kind.follows:
                raise ExerciseError(f"{error}. If it is a part, {_mend(blank[1], earlier)}") from None
            raise

    return BLANK.sub(filled, text)


def _mend(part: str, earlier: Mapping[str, Draft]) -> str:
    advice = "".join(f"did you mean <<{near}>>?" for near in get_close_matches(part.lower(), earlier, 1))
    return advice or "put that part above this one, and give both the same `of:`"


def own_fields(kind: type[Kind]) -> dict[str, bool]:
    """The fields that an author may give this kind, and whether each can be repeated."""
    fields = kind.model_fields.items()
    return {
        f.alias or n: typing.get_origin(f.annotation) is tuple for n, f in fields if n not in kind.derived
    }


def _kind(kind: type[Kind], fields: Fields) -> Kind:
    known, word = own_fields(kind), kind.__name__.lower()
    single, repeated = ([name for name in known if known[name] == repeats] for repeats in (False, True))
    owner = f"{'an' if word[0] in 'aeiou' else 'a'} {word} exercise"
    check_fields(fields, [*SINGLE, *single], [*REPEATED, *repeated], owner)
    own: dict[str, object] = {
        name: texts_of(fields, name) if known[name] else text for name, text in fields if name in known
    }
    if "else" in own:
        own["else"] = _otherwise(fields)
    try:
        return kind.model_validate(own)
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(map(str, first["loc"][:1]))
        if first["type"] == "missing":
            raise ExerciseError(f"add a line `{where}: …`") from None
        problem = _ADVICE.get(where, first["msg"].removeprefix("Value error, "))
        raise ExerciseError((f"mend `{where}:`. " if where else "") + problem) from None


def _otherwise(fields: Fields) -> tuple[str, ...]:
    """One text, perhaps empty, for each `must:`."""
    texts: list[str] = []
    for name, text in fields:
        if name == "must":
            texts.append("")
        elif name == "else" and (not texts or texts[-1]):
            raise ExerciseError("each `else:` should follow the `must:` that it is about")
        elif name == "else":
            texts[-1] = text
    return tuple(texts)


def _wrongs(fields: Fields) -> tuple[Wrong, ...]:
    wrongs: list[Wrong] = []
    for name, text in fields:
        if name == "wrong":
            wrongs.append(Wrong(text))
        elif name in ("why", "credit") and not wrongs:
            raise ExerciseError(f"`{name}:` should follow the `wrong:` that it is about")
        elif name == "why":
            wrongs[-1] = replace(wrongs[-1], why=text)
        elif name == "credit":
            wrongs[-1] = replace(wrongs[-1], credit=number_in("credit", text, 1))
    for wrong in wrongs:
        if not wrong.why and wrong.credit != 1:
            raise ExerciseError(f"add `why: …` after `wrong: {wrong.answer}`, to name the mistake")
    return tuple(wrongs)


def _follow(text: str) -> float:
    words = {"all": "1", "yes": "1", "half": "0.5", "none": "0", "no": "0"}
    if text.endswith("%"):
        return number_in("follow", text[:-1], 100) / 100
    return number_in("follow", words.get(text.lower(), text), 1)


def _criterion(text: str, kind: type[Kind]) -> Criterion:
    if not kind.by_person:
        raise ExerciseError("`rubric:` is for a written or plot exercise; use `wrong:` and `credit:` here")
    points, _, criterion = text.partition("::")
    if not criterion.strip():
        raise ExerciseError(
            f"`rubric: {text[:40]}` should be points and a criterion, as in `rubric: 1 :: Says why`"
        )
    return Criterion(number_in("rubric", points.strip(), MAX_POINTS, -MAX_POINTS), criterion.strip())


def _points(text: str | None, rubric: tuple[Criterion, ...]) -> float:
    offered = round(sum(max(criterion.points, 0) for criterion in rubric), 4)
    points = number_in("points", f"{offered or 1}" if text is None else text, MAX_POINTS)
    if rubric and offered < points - 1e-3:
        raise ExerciseError(
            f"its `rubric:` lines add up to {offered:g} of its {points:g} points; make them agree"
        )
    return points
