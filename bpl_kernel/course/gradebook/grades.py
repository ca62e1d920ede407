"""A student's grade, as a pure function of their attempts, their manual marks and the rules."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Literal

from bpl_kernel.course.formats.checks import Assignment, Entry, text_hash
from bpl_kernel.course.gradebook.people import Person
from bpl_kernel.course.gradebook.rules import Terms
from bpl_kernel.course.marking.mark import Marked, Result
from bpl_kernel.course.marking.variants import assigned
from bpl_kernel.course.notes import Note, some
from bpl_kernel.exercises.checker import Mark, state_of

Status = Literal["graded", "unreadable", "missing", "waiting"]
Origin = Literal["teammate", "page", "file"]
# Empty for work that came before its student could see the model answers.
Admission = Literal["", "undecided", "accepted", "declined"]
TO_MARK = "not yet marked by a person"
TO_ACCEPT = "waits to be accepted"


@dataclass(frozen=True)
class Delivery:
    """What came with work in a download. `flagged_late` is all that Canvas says of the time."""

    lms_id: str = ""
    flagged_late: bool = False
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True)
class Attempt:
    """`person` is a key. `chosen` is when this work was last sent in time, which makes it the last again.

    Its latest `result` is of `version`. Only the service knows when work was `received`.
    """

    id: int
    person: int
    number: int
    sha256: str
    received: float | None
    chosen: float
    delivery: Delivery = Delivery()
    version: str = ""
    result: Result | None = None
    admission: Admission = ""
    ruled_by: str = ""

    @property
    def may_count(self) -> bool:
        return self.admission in ("", "accepted")

    @property
    def recency(self) -> tuple[float, int]:
        return self.chosen, self.id

    @property
    def when(self) -> datetime | None:
        return None if self.received is None else datetime.fromtimestamp(self.received, UTC)


@dataclass(frozen=True)
class RubricItem:
    """A line of a rubric. Its `id` stays the same when it is edited."""

    id: int
    points: float
    text: str


@dataclass(frozen=True)
class Manual:
    """A person's mark for the `answer` with that code, or for any if it is not yet tied to one.

    The exercise "" is the whole work. `points` is what the exercise was worth at the time. A score that is
    `by_rubric` follows from the `ticks`. A mark for all who gave the same answer to the same question
    is `shared`, under their key. `serial` grows with each mark stored.
    It was `asked` with those numbers and options, and says nothing of the same answer to others.
    Work `on_paper` did not come with an attempt, and is not late for that attempt's being so.
    """

    exercise: str
    score: float | None = None
    comment: str = ""
    answer: str | None = None
    points: float | None = None
    origin: Origin = "page"
    ticks: tuple[RubricItem, ...] = ()
    by_rubric: bool = False
    shared: str = ""
    asked: str = ""
    on_paper: bool = False
    marker: str = field(default="", compare=False)
    given: float | None = field(default=None, compare=False)
    serial: int = field(default=0, compare=False)


def to_mark_in(notes: str) -> list[str]:
    """What the notes in a grades.csv say is still to mark."""
    return notes.partition(f"{TO_MARK}: ")[2].partition(";")[0].split(", ") if TO_MARK in notes else []


def answer_code(answer: str) -> str:
    """Starts with a letter, so that a spreadsheet leaves it alone."""
    return "a" + text_hash(answer)[:6]


@dataclass(frozen=True)
class Record:
    """All that bears on one student's grade. A later mark in `manual` overrides an earlier one.

    A result is up to date if it is of `version`, or if that is None.
    """

    person: Person
    terms: Terms
    attempts: tuple[Attempt, ...] = ()
    manual: tuple[Manual, ...] = ()
    version: str | None = None
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True)
class Grade:
    """`answers` follow the assignment's entries. While `waiting`, they are from before the regrade, if any.

    `to_mark` are the answers that wait for a person, in this attempt or in one that could overtake it.
    It is `to_accept` while some attempt waits for an instructor to say whether it may count.
    """

    person: Person
    status: Status
    attempt: Attempt | None = None
    answers: tuple[Marked, ...] = ()
    notes: tuple[Note, ...] = ()
    comments: dict[str, str] = field(default_factory=dict)
    by_hand: dict[str, Manual] = field(default_factory=dict)
    days_late: int = 0
    penalty: float = 0
    to_mark: tuple[tuple[Attempt, Marked], ...] = ()
    to_accept: bool = False

    @property
    def marks(self) -> list[Mark]:
        return [marked.mark for marked in self.answers]

    @property
    def score(self) -> float | None:
        if self.status in ("missing", "unreadable") or not (self.answers or self.status == "graded"):
            return None
        return round(sum(mark.score for mark in self.marks) - self.penalty, 4)


def final_grade(assignment: Assignment, record: Record, hidden: bool = True) -> Grade:
    """The grade that counts. Without `hidden`, as the visible checks alone would have it."""
    admitted: list[Attempt | None] = [attempt for attempt in record.attempts if attempt.may_count]
    grades = [grade_of(assignment, record, attempt, hidden) for attempt in admitted or [None]]
    rules = record.terms.rules

    def rank(grade: Grade) -> tuple[float, ...]:
        score = -1 if grade.score is None else grade.score
        return score if rules.counts == "best" else 0, *(grade.attempt.recency if grade.attempt else ())

    final = max(grades, key=rank)
    notes = [*final.notes, *_unused(final, record), *_not_admitted(record.attempts), *record.notes]
    to_mark = list(final.to_mark)
    for other in grades if rules.counts == "best" else ():
        if other.status == "waiting":
            final = replace(final, status="waiting")
        listed = {(marked.mark.exercise, answer_code(marked.mark.answer)) for _, marked in to_mark}
        new = [
            pair
            for pair in other.to_mark
            if (pair[1].mark.exercise, answer_code(pair[1].mark.answer)) not in listed
        ]
        open_points = sum(marked.mark.points for _, marked in other.to_mark)
        if new and (other.score or 0) + open_points * (1 - rules.late_share(other.days_late)) > (
            final.score or 0
        ):
            names = some(marked.mark.exercise for _, marked in new)
            notes.append(
                Note("to mark", f"{TO_MARK}: {names} in attempt {new[0][0].number}, which could be the best")
            )
            to_mark += new
    to_accept = any(attempt.admission == "undecided" for attempt in record.attempts)
    return replace(final, notes=tuple(notes), to_mark=tuple(to_mark), to_accept=to_accept)


def _not_admitted(attempts: Iterable[Attempt]) -> Iterator[Note]:
    for attempt in attempts:
        if not attempt.may_count:
            fate = TO_ACCEPT if attempt.admission == "undecided" else "was declined"
            text = f"attempt {attempt.number} came after the model answers were shown, and {fate}"
            yield Note("after answers", text)


def grade_of(assignment: Assignment, record: Record, attempt: Attempt | None, hidden: bool = True) -> Grade:
    """The grade of one attempt, or of having handed nothing in."""
    result, person = attempt.result if attempt else None, record.person
    if attempt and result is None:
        return Grade(person, "waiting", attempt)
    stale = attempt is not None and record.version not in (None, attempt.version)
    notes = [*(result.notes if result else ()), *(attempt.delivery.notes if attempt else ())]
    notes += _not_admitted([attempt] if attempt else [])
    found = {marked.mark.exercise.lower(): marked for marked in (result.answers if result else ())}
    answers, by_hand = [], {}
    for entry in assignment.entries:
        marked = _fitted(assignment, entry, found.get(entry.id.lower()), person, hidden)
        if manual := _manual_for(entry.id, marked, record.manual, notes):
            by_hand[entry.id] = manual
            marked = replace(marked, mark=_overridden(marked.mark, manual, notes))
        answers.append(marked)
    settled = {name for name, manual in by_hand.items() if manual.score is not None}
    notes = [note for note in notes if note.kind != "changed" or note.exercise not in settled]
    comments = {name: manual.comment for name, manual in by_hand.items() if manual.comment}
    for whole in record.manual:
        if not whole.exercise and whole.origin != "teammate":
            comments[""] = whole.comment
    if result is None or result.unreadable:
        cause = (
            result.unreadable if result else "nothing was handed in" + " that counts" * bool(record.attempts)
        )
        if all(manual.score is None for manual in by_hand.values()):
            status: Status = "waiting" if stale else "unreadable" if result else "missing"
            return Grade(person, status, attempt, (), (Note("no score", cause), *notes), comments, by_hand)
        notes.insert(0, Note("no score", f"{cause}; only the manual marks count"))
    to_mark = tuple((attempt, marked) for marked in answers if attempt and marked.mark.state == "unmarked")
    if to_mark:
        notes.append(
            Note("to mark", f"{TO_MARK}: {', '.join(marked.mark.exercise for _, marked in to_mark)}")
        )
    if stale:
        notes.append(Note("stale", "being marked again; these marks are from before"))
    days = _days_late(record.terms, attempt, notes)
    share = record.terms.rules.late_share(days)
    late = _not_on_paper(answers, by_hand, notes) if attempt and share else answers
    penalty = round(share * sum(marked.mark.score for marked in late), 4)
    status = "waiting" if stale else "graded"
    return Grade(
        person, status, attempt, tuple(answers), tuple(notes), comments, by_hand, days, penalty, to_mark
    )


def _fitted(
    assignment: Assignment, entry: Entry, marked: Marked | None, person: Person, hidden: bool
) -> Marked:
    """A result from before a correction may lack an exercise, or have it with other points or variants."""
    if marked is None:
        return Marked(Mark(entry.id, "blank", 0, entry.points), assigned(assignment, entry, person.id))
    mark = marked.mark if hidden else marked.visible or marked.mark
    if (mark.exercise, mark.points) != (entry.id, entry.points):
        mark = replace(mark, exercise=entry.id, points=entry.points, score=min(mark.score, entry.points))
    variant = marked.variant if (marked.variant or 0) < len(entry.variants) else None
    return (
        marked
        if (mark, variant) == (marked.mark, marked.variant)
        else replace(marked, mark=mark, variant=variant)
    )


def _manual_for(exercise: str, marked: Marked, given: tuple[Manual, ...], notes: list[Note]) -> Manual | None:
    """A teammate's mark serves only for an answer that needs one. An empty mark withdraws an earlier one."""
    mark = marked.mark
    latest = {
        manual.origin: manual
        for manual in given
        if manual.exercise.lower() == exercise.lower() and manual.answer in (None, answer_code(mark.answer))
        if manual.asked in ("", marked.asked) or not marked.asked
        if manual.origin != "teammate" or mark.state == "unmarked"
    }
    scored = [manual for manual in latest.values() if manual.score is not None]
    comments = [manual.comment for manual in latest.values() if manual.comment]
    if {"page", "file"} <= {manual.origin for manual in scored} and latest["page"].score != latest[
        "file"
    ].score:
        notes.append(
            Note("manual", f"the row in manual.csv overrides the page's mark for {exercise}", exercise)
        )
    if not scored and not comments:
        return None
    return replace((scored or list(latest.values()))[-1], comment=comments[-1] if comments else "")


def _overridden(mark: Mark, manual: Manual, notes: list[Note]) -> Mark:
    if manual.score is None:
        return mark
    score = min(manual.score, mark.points)
    if manual.score > mark.points or manual.points not in (None, mark.points):
        text = f"{mark.exercise} is now worth {mark.points:g}, and its manual mark of {manual.score:g}"
        notes.append(Note("manual", f"{text} was given before that; it counts as {score:g}", mark.exercise))
    state = state_of(score / mark.points if mark.points else 1)
    return replace(mark, score=score, state=state, message="Marked by a person.", html="")


def _unused(grade: Grade, record: Record) -> Iterator[Note]:
    """Manual marks that were given to an answer other than the one that counts."""
    given = {(m.exercise.lower(), m.answer, m.origin): m for m in record.manual if m.origin != "teammate"}
    scored = {manual.exercise.lower() for manual in given.values() if manual.score is not None}
    for mark in grade.marks:
        used = grade.by_hand.get(mark.exercise)
        if mark.exercise.lower() in scored and (used is None or used.score is None):
            text = f"the manual mark for {mark.exercise} was given to another answer or question"
            yield Note(
                "manual",
                f"{text}, and is not used; this one's code is {answer_code(mark.answer)}",
                mark.exercise,
            )


def _not_on_paper(answers: list[Marked], by_hand: dict[str, Manual], notes: list[Note]) -> list[Marked]:
    """A score for a blank answer may as well be for a scan that came late, so it is only remarked on."""
    late = [m for m in answers if not (m.mark.exercise in by_hand and by_hand[m.mark.exercise].on_paper)]
    if blank := [m.mark.exercise for m in late if m.mark.score and not m.mark.answer]:
        text = f"the late penalty also applies to {some(blank)}, marked by a person with no answer here"
        notes.append(Note("late", f"{text} and not recorded as on paper"))
    return late


def _days_late(terms: Terms, attempt: Attempt | None, notes: list[Note]) -> int:
    if when := (attempt and attempt.when) or terms.submitted:
        return terms.days_late(when)
    if not (attempt and attempt.delivery.flagged_late):
        return 0
    is_extended = terms.due != terms.rules.due
    counted = "within the extension" if is_extended else "one day"
    notes.append(Note("late", f"late in the LMS, at an unknown time; counted as {counted}"))
    return int(not is_extended)
