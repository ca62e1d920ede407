"""An exercise as the checker holds it, and as a checks file stores it."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from bpl_kernel.exercises.kind import AnswerKey, Kind
from bpl_kernel.exercises.kinds import kind_named

_OPTIONAL = ("part", "hidden", "model", "solution", "rubric")


@dataclass(frozen=True)
class Check:
    kind: Kind
    key: AnswerKey

    def to_json(self) -> dict[str, Any]:
        fields = self.kind.model_dump(mode="json", exclude=set(self.kind.secret), exclude_defaults=True)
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
    """An exercise's place in a problem. The `title`, `stem` and `points` are the whole problem's."""

    problem: str
    letter: str
    title: str
    stem: str
    points: float

    @property
    def statement(self) -> str:
        return f"{_heading('Problem', self.title, self.points)}\n\n{self.stem}"


def _heading(word: str, title: str, points: float) -> str:
    return f"**{word}{f': {title}' * bool(title)}** ({points:g} point{'s' * (points != 1)})"


@dataclass(frozen=True)
class Exercise:
    """The fields from `hidden` on are the instructor's alone. `checks_more` tells a student of `hidden`."""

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
    hidden: Check | None = None
    model: str = ""
    solution: str = ""
    rubric: tuple[Criterion, ...] = ()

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
        return "\n\n".join([self.heading, *([self.part.stem] if self.part else []), self.question])

    def for_student(self) -> Self:
        return replace(self, hidden=None, model="", solution="", rubric=())

    def to_json(self) -> dict[str, Any]:
        data = {
            **vars(self),
            "check": self.check.to_json(),
            "mistakes": [asdict(mistake) for mistake in self.mistakes],
            "hidden": self.hidden and self.hidden.to_json(),
            "part": self.part and asdict(self.part),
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
            "part": Part(**data["part"]) if "part" in data else None,
            "rubric": tuple(Criterion(**criterion) for criterion in data.get("rubric", ())),
        }
        return cls(**data | parts)
