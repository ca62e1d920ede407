"""An exercise as the checker holds it, and as a checks file stores it."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from bpl_kernel.exercises.kind import AnswerKey, Kind
from bpl_kernel.exercises.kinds import kind_named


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
class Exercise:
    """`hidden` and `model` are the instructor's alone. `checks_more` tells a student that `hidden` exists."""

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
    hidden: Check | None = None
    model: str = ""

    @property
    def question(self) -> str:
        """Markdown for the question and how to answer it."""
        return f"{self.ask}\n\n{self.check.kind.instructions()}".strip()

    @property
    def statement(self) -> str:
        """The question under a heading with its title and points."""
        title = f"Exercise: {self.title}" if self.title else "Exercise"
        return f"**{title}** ({self.points:g} point{'s' * (self.points != 1)})\n\n{self.question}"

    def for_student(self) -> Self:
        return replace(self, hidden=None, model="")

    def to_json(self) -> dict[str, Any]:
        data = {
            **vars(self),
            "check": self.check.to_json(),
            "mistakes": [asdict(mistake) for mistake in self.mistakes],
            "hidden": self.hidden and self.hidden.to_json(),
        }
        return {name: value for name, value in data.items() if value or name not in ("hidden", "model")}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        parts: dict[str, Any] = {
            "hints": tuple(data["hints"]),
            "check": Check.from_json(data["check"]),
            "mistakes": tuple(Mistake(**mistake) for mistake in data["mistakes"]),
            "hidden": Check.from_json(data["hidden"]) if "hidden" in data else None,
        }
        return cls(**data | parts)
