"""What a class's grades add up to. It keeps little for each student, so that any class fits in memory."""

import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, tzinfo

from bpl_kernel.course.formats.checks import Assignment, Entry, text_hash
from bpl_kernel.course.formats.sheets import as_text, dumps
from bpl_kernel.course.gradebook.grades import Grade, answer_code
from bpl_kernel.course.gradebook.moves import Move
from bpl_kernel.course.marking.mark import Marked
from bpl_kernel.course.notes import NoteKind, some
from bpl_kernel.exercises.checker import Mark
from bpl_kernel.exercises.feedback import points
from bpl_kernel.exercises.kinds.sampler import Sampler

GRADES, MOVED = "grades.csv", "moved.csv"
AFTER_EXERCISES = ("name", "lms_id", "days_late", "penalty", "notes")
MOVED_COLUMNS = ("when", "student", "from", "to", "exercises", "why", "attempt")
BINS = 10
GROUPS_SHOWN = 4
MAX_GROUPS = 300
MAX_EXAMPLE = 400
MAX_NOTES = 1500
MAX_LISTED = 10
# Notes that the instructor should hear of without opening grades.csv.
_WORTH_SAYING: dict[NoteKind, str] = {
    "to mark": "Answers for a person to mark",
    "manual": "A manual mark needs another look",
    "failed": "Marking failed, and will be tried again",
    "roster": "Not on the roster",
    "draft": "Only a draft in Moodle",
    "shared": "Credited with a teammate's work",
    "group": "Their group handed in more than one piece of work",
    "changed": "The question has changed since they answered",
    "other copy": "Handed in a copy built for another ID",
    "several": "More than one answer to an exercise",
    "no cell": "Some answer cells are missing",
    "misplaced": "An answer is outside its cell",
    "left out": "Part of the work was not read",
}


def question_of(entry: Entry, marked: Marked) -> str:
    """The question as the student saw it, without its heading."""
    return (marked.question or entry.statements[marked.variant or 0]).partition("\n\n")[2]


def model_of(entry: Entry, marked: Marked) -> str:
    """Empty where the chamber no longer has the answer to what the student saw."""
    return marked.model or ("" if marked.variant is None else entry.variants[marked.variant].model)


@dataclass
class Group:
    """Wrong answers to one variant that mean the same, with the shortest as their example."""

    variant: int | None
    example: str
    message: str
    count: int = 0


@dataclass(frozen=True)
class Waiting:
    """An answer for a person to mark. `attempt` is its number, where it is not the one that counts."""

    student: str
    link: str
    attempt: int | None
    mark: Mark

    @property
    def code(self) -> str:
        return answer_code(self.mark.answer)


@dataclass
class Item:
    """`unmarked` is by the question as it was seen, and its guide."""

    entry: Entry
    scores: list[float] = field(default_factory=list)
    blank: int = 0
    wrong: int = 0
    groups: dict[tuple[int | None, str], Group] = field(default_factory=dict)
    unmarked: dict[tuple[str, str], list[Waiting]] = field(default_factory=dict)

    def add(self, marked: Marked, by_hand: bool) -> None:
        mark = marked.mark
        self.scores.append(mark.score)
        self.blank += mark.state == "blank"
        if mark.state not in ("wrong", "partly") or by_hand:
            return
        self.wrong += 1
        # Samplers that fail the same test need not share a mistake.
        meaning = "" if isinstance(self.entry.variants[0].check.kind, Sampler) else mark.meaning
        key = (marked.variant, meaning or text_hash(mark.answer))
        if key not in self.groups and len(self.groups) >= MAX_GROUPS:
            self.groups = {known: group for known, group in self.groups.items() if group.count > 1}
        group = self.groups.setdefault(key, Group(marked.variant, mark.answer[:MAX_EXAMPLE], mark.message))
        group.count += 1
        if len(mark.answer) < len(group.example):
            group.example, group.message = mark.answer, mark.message

    @property
    def commonest(self) -> list[Group]:
        return sorted(self.groups.values(), key=lambda group: -group.count)[:GROUPS_SHOWN]

    @property
    def facility(self) -> float | None:
        """The share of the points that the class earned, once all is marked: low is difficult."""
        if self.unmarked:
            return None
        return (
            statistics.fmean(self.scores) / self.entry.points if self.scores and self.entry.points else None
        )

    def discrimination(self, totals: list[float]) -> float | None:
        """The correlation of this exercise's score with the total of the others."""
        rest = [round(total - score, 6) for total, score in zip(totals, self.scores, strict=True)]
        if self.unmarked or len(set(rest)) < 2 or len(set(self.scores)) < 2:
            return None
        return statistics.correlation(self.scores, rest)


@dataclass(frozen=True)
class Line:
    student: str
    name: str
    status: str
    score: float | None
    days_late: int
    penalty: float
    notes: str
    kinds: frozenset[NoteKind]
    link: str
    extension: datetime | None


class Summary:
    def __init__(self, assignment: Assignment) -> None:
        self._points = assignment.points
        self._items = {entry.id: Item(entry) for entry in assignment.entries}
        self.items = list(self._items.values())
        self.lines: list[Line] = []
        self.totals: list[float] = []

    def add(self, grade: Grade, link: str, extension: datetime | None = None) -> None:
        person, kinds = grade.person, frozenset(note.kind for note in grade.notes)
        figures = grade.score, grade.days_late, grade.penalty
        self.lines.append(
            Line(person.id, person.name, grade.status, *figures, _notes(grade), kinds, link, extension)
        )
        if grade.score is not None:
            self.totals.append(sum(mark.score for mark in grade.marks))
            for item, marked in zip(self.items, grade.answers, strict=True):
                manual = grade.by_hand.get(item.entry.id)
                item.add(marked, by_hand=manual is not None and manual.score is not None)
        for attempt, marked in grade.to_mark:
            item = self._items[marked.mark.exercise]
            number = None if grade.attempt and attempt.id == grade.attempt.id else attempt.number
            shown = question_of(item.entry, marked), model_of(item.entry, marked)
            item.unmarked.setdefault(shown, []).append(Waiting(person.id, link, number, marked.mark))

    @property
    def scores(self) -> list[float]:
        return [line.score for line in self.lines if line.score is not None]

    @property
    def averages(self) -> tuple[float, float]:
        """The mean and the median."""
        return statistics.fmean(self.scores), statistics.median(self.scores)

    @property
    def histogram(self) -> list[int]:
        counts, most = [0] * BINS, self._points or 1
        for score in self.scores:
            counts[min(BINS - 1, int(round(BINS * score / most, 9)))] += 1
        return counts

    @property
    def misunderstood(self) -> list[Item]:
        """The exercises with wrong answers, the most first."""
        return sorted((item for item in self.items if item.groups), key=lambda item: -item.wrong)

    def to_attend_to(self, but: NoteKind | None = None) -> Iterator[str]:
        for kind, heading in _WORTH_SAYING.items():
            if students := [line.student for line in self.lines if kind in line.kinds and kind != but]:
                yield f"{heading} ({len(students)}): {some(students)}"


def _notes(grade: Grade) -> str:
    """As many as fit, but always what is still to mark."""
    texts, room = [], MAX_NOTES
    for note in grade.notes:
        room -= len(note.text)
        if room > 0 or note.kind in ("to mark", "no score", "after answers"):
            texts.append(note.text)
    more = len(grade.notes) - len(texts)
    return "; ".join(texts) + f"; and {more} more on the feedback page" * bool(more)


def grades_row(grade: Grade, assignment: Assignment) -> list[str]:
    person, graded = grade.person, grade.score is not None
    return [
        as_text(person.id),
        grade.status,
        "" if grade.score is None else points(grade.score, 4),
        points(assignment.points, 4),
        *([points(mark.score, 4) for mark in grade.marks] if graded else [""] * len(assignment.entries)),
        as_text(person.name),
        grade.attempt.delivery.lms_id if grade.attempt else "",
        str(grade.days_late) if graded else "",
        points(grade.penalty, 4) if graded else "",
        as_text(_notes(grade)),
    ]


def grades_csv(rows: Iterable[list[str]], assignment: Assignment) -> str:
    exercises = [entry.id for entry in assignment.entries]
    return dumps([["student", "status", "score", "max_score", *exercises, *AFTER_EXERCISES], *rows])


def moved_row(move: Move, zone: tzinfo) -> list[str]:
    when = datetime.fromtimestamp(move.at, zone).isoformat(" ", "seconds")
    return [when, *map(as_text, (move.student, move.was, move.now, move.exercises)), move.why, move.attempt]


def moved_csv(moves: Iterable[Move], zone: tzinfo) -> str:
    return dumps([MOVED_COLUMNS, *(moved_row(move, zone) for move in moves)])


def first_few(lines: Iterable[object]) -> list[str]:
    texts = list(map(str, lines))
    return texts[:MAX_LISTED] + [f"… and {len(texts) - MAX_LISTED} more"] * (len(texts) > MAX_LISTED)


def say_moves(moves: list[Move]) -> list[str]:
    heading = f"Marks that moved ({len(moves)}), all listed in {MOVED}:"
    return [heading, *(f"  {line}" for line in first_few(moves))] if moves else []
