"""What every kind of exercise provides."""

import hashlib
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict

from bpl_kernel.exercises.helpers import Surroundings
from bpl_kernel.exercises.loading import Loading
from bpl_kernel.exercises.pictures import Picture
from bpl_kernel.interpreter.worker import Worker

AnswerKey: TypeAlias = Any
"""Any JSON value. It goes into the student's copy, so it must not hold the answer."""
Language: TypeAlias = Literal["prose", "notation", "bpl"]


class ExerciseError(Exception):
    """An author's mistake in an exercise. The message says how to mend it."""


@dataclass(frozen=True)
class Verdict:
    """`message` and `read` are Markdown, `html` is trusted, and `meaning` is equal for answers that agree.

    `advice` is Markdown that guesses at the mistake. It leads the message, unless the author has named one.
    An `undecided` answer is neither right nor wrong as far as can be told, and waits for a person.
    A `provisional` one is right as far as a student's copy can tell.
    A table has its `cells`, each as it was typed and with its own verdict.
    """

    credit: float
    message: str = ""
    read: str = ""
    meaning: str = ""
    html: str = ""
    advice: str = ""
    undecided: bool = False
    pictures: tuple[Picture, ...] = ()
    provisional: bool = False
    cells: tuple[tuple[str, "Verdict"], ...] = ()


@dataclass(frozen=True)
class Earlier:
    """A student's answer to an earlier part, and where it stands."""

    answer: str
    surroundings: Surroundings
    position: int


@dataclass(frozen=True)
class Context:
    """What marking one answer can use: a worker, the cells around `position`, and a memo of runs.

    `model` is the author's answer. Marking has it, and a student's copy does not. `earlier` are the student's
    answers to earlier parts, by their IDs in lower case.
    An answer that `can_be_mended` is worth costly advice.
    """

    worker: Worker = field(default_factory=Worker)
    surroundings: Surroundings = field(default_factory=Surroundings)
    position: int = 0
    salt: str = ""
    memo: dict[object, Any] = field(default_factory=dict)
    model: str = ""
    can_be_mended: bool = False
    earlier: Mapping[str, Earlier] = field(default_factory=dict)


def short_hash(*parts: object) -> str:
    """A short, stable hash."""
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:24]


@dataclass(frozen=True)
class Remark:
    """Something that `verify` tells an author, and that does not stop a release."""

    text: str
    is_warning: bool = True

    @property
    def label(self) -> str:
        return "Warning" if self.is_warning else "Note"


class Kind(BaseModel):
    """The fields are the author's own for this kind, apart from those that are `derived` from them.

    All but those in `secret` go into the student's copy. Its answers are in `language`, and if it `follows`
    they may use an earlier part's.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
    secret: ClassVar[frozenset[str]] = frozenset()
    derived: ClassVar[frozenset[str]] = frozenset({"digests"})
    language: ClassVar[Language] = "prose"
    is_code: ClassVar[bool] = False
    by_person: ClassVar[bool] = False
    follows: ClassVar[bool] = False

    data: tuple[str, ...] = ()
    digests: tuple[str, ...] = ()

    def prepare(self, answer: str, context: Context) -> Self:
        """A copy with whatever must be worked out once from the model `answer`. All else is called on it."""
        return self

    def hide(self, answer: str, context: Context) -> Self | None:
        """A copy that checks more at marking, if this kind has hidden checks."""
        return None

    def faults(self, answer: str, context: Context) -> Iterable[str]:
        """Why `verify` should refuse this exercise, though its model `answer` earns full marks."""
        return ()

    def remarks(self, answer: str, context: Context) -> Iterable[Remark]:
        """What `verify` should say of this exercise, given its model `answer`."""
        return ()

    def instructions(self) -> str:
        """Markdown that follows the question."""
        return ""

    def starter(self) -> str:
        """What the answer cell holds at first, unless the author says."""
        return ""

    def solution(self, answer: str) -> str:
        """What a student would type for the model `answer`."""
        return answer

    def preamble(self) -> list[str]:
        """Code cells that go before the answer cell."""
        return Loading(data=self.data).cells()

    def quoted(self, answer: str, cell: str, context: Context) -> str:
        """`answer`, or one `cell` of it, as notation that a later part's `answer:` can hold."""
        raise ExerciseError(
            "only the answer to a number, table, formula or value can be used in a later part"
        )

    def worked_out(self, answer: str) -> str:
        """A model `answer` that a template has left as arithmetic, with its value."""
        return answer

    def against(self, model: str, answer: str, context: Context) -> Verdict:
        """As `mark`, were `model` the model answer."""
        return self.mark(self.make_key(model, context), answer, context)

    def keeping(self, first: Verdict, second: Verdict) -> Verdict:
        """`second`, with whatever was already right in `first`. Both are of one answer."""
        return second

    @abstractmethod
    def make_key(self, answer: str, context: Context) -> AnswerKey:
        """What `mark` needs in order to recognise `answer`."""

    def make_wrong_key(self, answer: str, context: Context) -> AnswerKey:
        """What `matches` needs in order to recognise one of the author's wrong answers."""
        return self.make_key(answer, context)

    @abstractmethod
    def mark(self, key: AnswerKey, answer: str, context: Context) -> Verdict:
        """Judge a student's `answer`, whatever it holds."""

    def matches(self, key: AnswerKey, answer: str, context: Context) -> bool:
        """Whether `answer` is the wrong answer that `key` was made from."""
        return self.mark(key, answer, context).credit == 1
