"""The answers that need a person, by exercise, with identical ones together. No answer's text is held."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from bpl_kernel.course.formats.checks import Assignment
from bpl_kernel.course.gradebook.grades import Attempt, Grade, Manual, Record, answer_code, grade_of
from bpl_kernel.course.gradebook.people import Person
from bpl_kernel.course.gradebook.report import question_of
from bpl_kernel.course.marking.mark import Marked
from bpl_kernel.exercises.kind import short_hash


@dataclass(frozen=True)
class Member:
    """One student's answer: the ID of its `attempt`, its `answer_code`, and any mark that it has."""

    person: Person
    attempt: int
    code: str
    mark: Manual | None
    asked: str

    def is_marked_as(self, key: str) -> bool:
        """A mark that was given under another question, or after other earlier parts, needs another look."""
        mark = self.mark
        return bool(
            mark and mark.score is not None and (mark.shared in ("", key) or mark.origin == "teammate")
        )

    @property
    def is_apart(self) -> bool:
        """Whether it has a mark or a comment of its own, which one for all such answers must not replace."""
        return self.mark is not None and self.mark.origin != "teammate" and not self.mark.shared


@dataclass
class Alike:
    """The same answer to the same question, by each student's key. `mark` is the latest that any has."""

    key: str
    members: dict[int, Member] = field(default_factory=dict)
    mark: Manual | None = None
    unmarked: set[int] = field(default_factory=set)

    @property
    def first(self) -> Member:
        return next(iter(self.members.values()))


def earlier_parts(assignment: Assignment, answers: Sequence[Marked], index: int) -> list[int]:
    """The places of the parts of its problem that come before the exercise at `index`."""
    parts = [entry.variants[0].part for entry in assignment.entries[: min(index + 1, len(answers))]]
    own = parts[index]
    return [i for i, part in enumerate(parts[:index]) if own and part and part.problem == own.problem]


def _likeness(assignment: Assignment, answers: Sequence[Marked], index: int) -> str:
    """A hash of all that a marker is shown. Spaces matter in BPL, and a part may rest on earlier ones."""
    shown: list[object] = []
    for place in (*earlier_parts(assignment, answers, index), index):
        entry, marked = assignment.entries[place], answers[place]
        kind, mark = entry.variants[marked.variant or 0].check.kind, marked.mark
        shown.append(question_of(entry, marked).removesuffix(kind.instructions()).split())
        shown.append((mark.answer.strip(), mark.message) if kind.is_code else mark.answer.split())
    return short_hash(*shown)


def _members(assignment: Assignment, record: Record, grade: Grade) -> Iterator[tuple[str, str, Member]]:
    waiting = {(attempt.id, marked.mark.exercise) for attempt, marked in grade.to_mark}

    def counts(attempt: Attempt) -> bool:
        return grade.attempt is not None and attempt.id == grade.attempt.id

    for attempt in record.attempts:
        if not (attempt.result and attempt.version == record.version):
            continue
        if not (counts(attempt) or record.terms.rules.counts == "best"):
            continue
        by_hand = (grade if counts(attempt) else grade_of(assignment, record, attempt)).by_hand
        for index, mark in enumerate(attempt.result.marks):
            name = mark.exercise
            if mark.state == "unmarked" and (
                counts(attempt) or name in by_hand or (attempt.id, name) in waiting
            ):
                asked = attempt.result.answers[index].asked
                member = Member(record.person, attempt.id, answer_code(mark.answer), by_hand.get(name), asked)
                likeness = _likeness(assignment, attempt.result.answers, index)
                yield name, short_hash(likeness, member.is_apart and record.person.key)[:16], member


class Piles:
    """Kept up to date one student at a time, so that no page has to read the whole class."""

    def __init__(self) -> None:
        self._piles: dict[str, dict[str, Alike]] = defaultdict(dict)
        self._places: dict[int, set[tuple[str, str]]] = {}

    def of(self, exercise: str) -> dict[str, Alike]:
        """By key. The keys' order says nothing of whose the answers are."""
        return self._piles[exercise]

    def holding(self, person: Person) -> list[Alike]:
        return [self._piles[exercise][key] for exercise, key in self._places.get(person.key, ())]

    def update(self, assignment: Assignment, record: Record, grade: Grade) -> None:
        student = record.person.key
        for exercise, key in self._places.pop(student, ()):
            alike = self._piles[exercise][key]
            del alike.members[student]
            alike.unmarked.discard(student)
            if not alike.members:
                del self._piles[exercise][key]
        for exercise, key, member in _members(assignment, record, grade):
            alike = self._piles[exercise].setdefault(key, Alike(key))
            alike.members[student] = member
            if not member.is_marked_as(key):
                alike.unmarked.add(student)
            if member.mark and (alike.mark is None or member.mark.serial >= alike.mark.serial):
                alike.mark = member.mark
            self._places.setdefault(student, set()).add((exercise, key))
