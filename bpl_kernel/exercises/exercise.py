"""An exercise as the checker holds it, and as a checks file stores it."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from bpl_kernel.exercises.kind import AnswerKey, Kind
from bpl_kernel.exercises.kinds import kind_named

_OPTIONAL = ("part", "follows", "hidden", "model", "solution", "rubric", "method")


@dataclass(frozen=True)
class Check:
    kind: Kind
    key: AnswerKey

    def to_json(self) -> dict[str, Any]:
        fields = self.kind.model_dump(
            mode="json", by_alias=True, exclude=set(self.kind.secret), exclude_defaults=True
        )
        return {"kind": type(self.kind).__name__.lower(), "fields": fields, "key": self.key}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(kind_named(data["kind"]).model_validate(data["fields"]), data["key"])


@dataclass(frozen=True)
class Mistake:
    """One of the author's named misconceptions."""

    key: AnswerKey
    why: str
    credit: float | None = None


@dataclass(frozen=True)
class Criterion:
    """One line of a rubric. Its `points` are negative for a deduction."""

    points: float
    text: str


@dataclass(frozen=True)
class Part:
    """An exercise's place in a problem. All but `letter` is the whole problem's. `cells` are its code."""

    problem: str
    letter: str
    title: str
    stem: str
    points: float
    cells: tuple[str, ...] = ()

    @property
    def statement(self) -> str:
        return f"### {_heading('Problem', self.title, self.points)}\n\n{self.stem}"


@dataclass(frozen=True)
class Source:
    """An earlier part, whose answer a later one uses. `quotes` are the model's, by the cell named."""

    id: str
    letter: str
    check: Check
    model: str
    quotes: dict[str, str]


@dataclass(frozen=True)
class Method:
    """An `answer` that names its `sources`. On the student's own answers to them, it earns `share`."""

    answer: str
    share: float
    sources: dict[str, Source]

    def to_json(self) -> dict[str, Any]:
        sources = {name: vars(each) | {"check": each.check.to_json()} for name, each in self.sources.items()}
        return vars(self) | {"sources": sources}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        pairs = data["sources"].items()
        sources = {name: Source(**each | {"check": Check.from_json(each["check"])}) for name, each in pairs}
        return cls(data["answer"], data["share"], sources)


def _heading(word: str, title: str, points: float) -> str:
    return f"**{word}{f': {title}' * bool(title)}** ({points:g} point{'s' * (points != 1)})"


@dataclass(frozen=True)
class Exercise:
    """The fields from `hidden` on are the instructor's alone.

    `checks_more` tells a student of `hidden`, and `follows` the letters of the parts that `method` uses.
    """

    id: str
    title: str
    points: float
    ask: str
    starter: str
    hints: tuple[str, ...]
    praise: str
    check: Check
    mistakes: tuple[Mistake, ...] = ()
    checks_more: bool = False
    part: Part | None = None
    follows: tuple[str, ...] = ()
    hidden: Check | None = None
    model: str = ""
    solution: str = ""
    rubric: tuple[Criterion, ...] = ()
    method: Method | None = None

    @property
    def question(self) -> str:
        """Markdown for the question and how to answer it."""
        return f"{self.ask}\n\n{self.check.kind.instructions()}".strip()

    @property
    def heading(self) -> str:
        return _heading(f"Part ({self.part.letter})" if self.part else "Exercise", self.title, self.points)

    @property
    def statement(self) -> str:
        """All that the student is asked: the heading, any problem's stem, and the question."""
        return f"{self.heading}\n\n{self.asked}\n\n{self.check.kind.instructions()}".strip()

    @property
    def asked(self) -> str:
        """The author's own words."""
        return f"{self.part.stem}\n\n{self.ask}" if self.part else self.ask

    def for_student(self) -> Self:
        return replace(self, hidden=None, model="", solution="", rubric=(), method=None)

    def to_json(self) -> dict[str, Any]:
        data = {
            **vars(self),
            "check": self.check.to_json(),
            "mistakes": [asdict(mistake) for mistake in self.mistakes],
            "hidden": self.hidden and self.hidden.to_json(),
            "part": self.part and asdict(self.part),
            "method": self.method and self.method.to_json(),
            "rubric": [asdict(criterion) for criterion in self.rubric],
        }
        return {name: value for name, value in data.items() if value or name not in _OPTIONAL}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        parts: dict[str, Any] = {
            "hints": tuple(data["hints"]),
            "check": Check.from_json(data["check"]),
            "mistakes": tuple(Mistake(**mistake) for mistake in data["mistakes"]),
            "hidden": Check.from_json(data["hidden"]) if "hidden" in data else None,
            "part": Part(**part | {"cells": tuple(part["cells"])}) if (part := data.get("part")) else None,
            "follows": tuple(data.get("follows", ())),
            "method": Method.from_json(data["method"]) if "method" in data else None,
            "rubric": tuple(Criterion(**criterion) for criterion in data.get("rubric", ())),
        }
        return cls(**data | parts)
