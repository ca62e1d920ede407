"""Each student's mark as it last stood, and how and why it has moved since."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from bpl_kernel.course.gradebook.grades import Grade, Record
from bpl_kernel.course.notes import some
from bpl_kernel.exercises.feedback import points
from bpl_kernel.exercises.kind import short_hash

NEW_WORK = "other work counts"
_WHY = {
    "work": NEW_WORK,
    "program": "Chambers was upgraded",
    "chamber": "the chamber was corrected",
    "rules": "the rules, dates or roster changed",
    "manual": "a manual mark changed",
    "admission": "an instructor ruled on work that came after the model answers",
}


@dataclass(frozen=True)
class Standing:
    """A final grade, as far as an export needs it. `basis` has a hash of each thing that it rested on.

    `attempt` is the ID of the one that counts, as text, and `others` has the rest by theirs.
    """

    status: str
    score: float | None
    most: float | None
    scores: dict[str, float] = field(default_factory=dict)
    to_mark: list[str] = field(default_factory=list)
    comment: str = ""
    basis: dict[str, str] = field(default_factory=dict)
    days_late: int = 0
    to_accept: bool = False
    attempt: str = ""
    others: dict[str, "Standing"] = field(default_factory=dict)

    @property
    def by_attempt(self) -> dict[str, "Standing"]:
        return self.others | {self.attempt: self}

    def __str__(self) -> str:
        return (
            self.status if self.score is None else f"{points(self.score, 4)} of {points(self.most or 0, 4)}"
        )


@dataclass(frozen=True)
class Move:
    """Of a student's mark, or with an `attempt` of the score of one that does not count."""

    at: float
    student: str
    was: str
    now: str
    exercises: str
    why: str
    attempt: str = ""

    def __str__(self) -> str:
        exercises = f" ({self.exercises})" if self.exercises else ""
        attempt = f", attempt {self.attempt}" if self.attempt else ""
        return f"{self.student}{attempt}: {self.was} → {self.now}{exercises}: {self.why}"


def basis_of(record: Record, program: str, chamber: str) -> dict[str, str]:
    terms = record.terms
    rules = terms.rules.model_dump(exclude={"attempts", "hidden_results"})
    accepted = [attempt.id for attempt in record.attempts if attempt.admission == "accepted"]
    return ({"admission": short_hash(*accepted)} if accepted else {}) | {
        "work": short_hash(*((a.id, a.chosen, a.delivery.flagged_late) for a in record.attempts)),
        "program": program,
        "chamber": chamber,
        "rules": short_hash(rules, terms.extension, terms.submitted, record.person.group),
        "manual": short_hash(*((m.exercise, m.score, *["on paper"] * m.on_paper) for m in record.manual)),
    }


def standing_of(grade: Grade, most: float, basis: dict[str, str]) -> Standing:
    scores = {mark.exercise: round(mark.score, 4) for mark in grade.marks}
    to_mark = list(dict.fromkeys(marked.mark.exercise for _, marked in grade.to_mark))
    comment = "; ".join(note.text for note in grade.notes if note.is_for_student)
    attempt = str(grade.attempt.id) if grade.attempt else ""
    return Standing(
        grade.status,
        grade.score,
        most,
        scores,
        to_mark,
        comment,
        basis,
        grade.days_late,
        grade.to_accept,
        attempt,
    )


def move_between(student: str, was: Standing, now: Standing | None, at: float) -> Move | None:
    if now is None:
        return None if was.score is None else Move(at, student, str(was), "no row", "", "their work is gone")
    names = [name for name in was.scores | now.scores if was.scores.get(name, 0) != now.scores.get(name, 0)]
    if str(was) == str(now) and not names:
        return None
    steps = (
        f"{name} {points(was.scores.get(name, 0), 4)} → {points(now.scores.get(name, 0), 4)}"
        for name in names
    )
    why = [words for name, words in _WHY.items() if was.basis.get(name) != now.basis.get(name)]
    if not was.basis:
        why = [f"{_WHY['program']}, and the chamber, rules or work may have changed too"]
    exercises = some(steps, 20) if was.scores and now.scores else ""
    return Move(at, student, str(was), str(now), exercises, "; ".join(why) or "it was marked again")


def moves_of_attempts(
    student: str, was: Standing, now: Standing, names: Mapping[str, str], at: float
) -> Iterator[Move]:
    """Those that the move from `was` to `now` does not tell of. `names` are the attempts', by ID."""
    before = was.by_attempt
    for attempt, new in now.by_attempt.items():
        if attempt and (old := before.get(attempt)) and not was.attempt == attempt == now.attempt:
            # No other work can be the cause of what happened to this.
            new = replace(new, basis=new.basis | {"work": old.basis.get("work", "")})
            if move := move_between(student, old, new, at):
                yield replace(move, attempt=names[attempt])


def under_first_release(record: Record) -> Record:
    """`record` such that it gives the grade that the first release's service gave.

    There a due minute ended at its first second, a day had 24 hours, and a page's mark overrode a row.
    """

    def exact(date: datetime | None) -> datetime | None:
        return date.replace(second=0, microsecond=0) if date and date.microsecond else date

    rules = record.terms.rules.model_copy(update={"due": exact(record.terms.rules.due), "timezone": "UTC"})
    terms = replace(record.terms, rules=rules, extension=exact(record.terms.extension))
    own = tuple(attempt for attempt in record.attempts if attempt.person == record.person.key)
    manual = tuple(mark for mark in reversed(record.manual) if mark.origin != "teammate")
    return Record(record.person, terms, own, manual)
