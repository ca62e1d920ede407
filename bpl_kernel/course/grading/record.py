"""A student's final grade: the checker's marks with the manual marks and the late rule applied."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from bpl_kernel.course.formats.checks import Assignment
from bpl_kernel.course.formats.sheets import as_text, dumps
from bpl_kernel.course.grading.rules import Manual, Terms
from bpl_kernel.course.marking.mark import Marked, Result
from bpl_kernel.course.notes import Note
from bpl_kernel.exercises.checker import Mark, state_of
from bpl_kernel.exercises.feedback import points

GRADES = "grades.csv"
UNMARKED = "not yet marked by a person"


@dataclass(frozen=True)
class Student:
    """`flagged_late` is all that a Canvas download says of the time."""

    id: str
    name: str = ""
    lms_id: str = ""
    flagged_late: bool = False


@dataclass(frozen=True)
class Grade:
    student: Student
    status: Literal["graded", "unreadable", "missing", "waiting"]
    marks: tuple[Mark, ...] = ()
    variants: tuple[int, ...] = ()
    notes: tuple[str, ...] = ()
    comments: tuple[tuple[str, str], ...] = ()
    days_late: int = 0
    penalty: float = 0

    @property
    def score(self) -> float | None:
        return (
            round(sum(mark.score for mark in self.marks) - self.penalty, 4)
            if self.status == "graded"
            else None
        )


def finish(student: Student, result: Result | None, terms: Terms, checks: Assignment) -> Grade:
    """`result` is None if nothing was handed in."""
    comments = tuple((name, manual.comment) for name, manual in terms.manual.items() if manual.comment)
    if result is None or result.unreadable:
        cause = result.unreadable if result else "nothing was handed in"
        if all(manual.score is None for manual in terms.manual.values()):
            return Grade(student, "unreadable" if result else "missing", notes=(cause,), comments=comments)
        blanks = tuple(Marked(Mark(entry.id, "blank", 0, entry.points)) for entry in checks.entries)
        result = Result(blanks, (Note("no score", f"{cause}; only the manual marks count"),))
    marks = tuple(_by_hand(mark, terms.manual.get(mark.exercise)) for mark in result.marks)
    notes, days, rules = list(map(str, result.notes)), terms.days_late(), terms.rules
    if waiting := [mark.exercise for mark in marks if mark.state == "unmarked"]:
        notes.append(f"{UNMARKED}: {', '.join(waiting)}")
    if terms.submitted is None and student.flagged_late:
        days = int(terms.extension is None)
        notes.append(
            "late in the LMS, at an unknown time; counted as "
            + ("one day" if days else "within the extension")
        )
    share = min(days * rules.late_percent_per_day, rules.late_percent_limit) / 100
    penalty = round(share * sum(mark.score for mark in marks), 4)
    return Grade(
        student,
        "graded",
        marks,
        tuple(a.variant or 0 for a in result.answers),
        tuple(notes),
        comments,
        days,
        penalty,
    )


def _by_hand(mark: Mark, manual: Manual | None) -> Mark:
    if manual is None or manual.score is None:
        return mark
    state = state_of(manual.score / mark.points if mark.points else 1)
    return replace(mark, score=manual.score, state=state, message="Marked by a person.", html="")


def grades_row(grade: Grade, checks: Assignment) -> list[str]:
    student, graded = grade.student, grade.score is not None
    scores = [points(mark.score, 4) for mark in grade.marks] if graded else [""] * len(checks.entries)
    return [
        as_text(student.id),
        grade.status,
        "" if grade.score is None else points(grade.score, 4),
        points(checks.points, 4),
        *scores,
        as_text(student.name),
        student.lms_id,
        str(grade.days_late) if graded else "",
        points(grade.penalty, 4) if graded else "",
        as_text("; ".join(grade.notes)),
    ]


def grades_csv(rows: Iterable[list[str]], checks: Assignment) -> str:
    exercises = [entry.id for entry in checks.entries]
    others = ["name", "lms_id", "days_late", "penalty", "notes"]
    return dumps([["student", "status", "score", "max_score", *exercises, *others], *rows])
