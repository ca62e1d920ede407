"""A manual mark belongs to the answer that was read. A row of manual.csv is tied to one when first seen."""

from dataclasses import replace

from bpl_kernel.course.formats.checks import Assignment
from bpl_kernel.course.gradebook.grades import Manual, Record, answer_code, final_grade


def _remembered(row: Manual, stored: list[Manual]) -> Manual | None:
    """An edited row is a new one, since its marker has looked again."""
    return next(
        (
            old
            for old in stored
            if (old.origin, old.exercise, old.score, old.comment, old.on_paper)
            == ("file", row.exercise, row.score, row.comment, row.on_paper)
            and row.answer in (None, old.answer)
        ),
        None,
    )


def in_force(stored: list[Manual], rows: list[Manual]) -> list[Manual]:
    """The marks made on a page, then the rows, which override them."""
    return [mark for mark in stored if mark.origin == "page"] + [
        _remembered(row, stored) or row for row in rows
    ]


def is_tied(stored: list[Manual], rows: list[Manual] | None) -> bool:
    """Whether the store is up to date with `rows`, or just with itself."""
    if any(mark.exercise and mark.answer is None for mark in stored):
        return False
    kept = {mark for mark in stored if mark.origin == "file"}
    return rows is None or {_remembered(row, stored) for row in rows if row.exercise} == kept


def tied(assignment: Assignment, record: Record, only_answered: bool) -> list[Manual]:
    """The marks that are tied, or now can be: to an answer that waits, or else to the one that counts."""
    others = tuple(mark for mark in record.manual if mark.answer)
    marked = tuple(attempt for attempt in record.attempts if attempt.result)
    grade = final_grade(assignment, replace(record, attempts=marked, manual=others, version=None))
    answers = [*(marked for _, marked in grade.to_mark), *grade.answers]
    found = []
    for manual in record.manual:
        entry = assignment.by_id.get(manual.exercise.lower())
        if manual.answer is None and entry and (marked or not record.attempts):
            read, asked = next(
                ((m.mark.answer, m.asked) for m in answers if m.mark.exercise == entry.id), ("", "")
            )
            manual = replace(
                manual, answer=answer_code(read) if read or not only_answered else None, asked=asked
            )
        if manual.answer and manual.origin != "teammate":
            found.append(replace(manual, points=entry.points) if entry and manual.points is None else manual)
    return found
