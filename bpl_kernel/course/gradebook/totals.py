"""A student's weighted total over a course's chambers, and the course's grades.csv."""

from collections.abc import Iterable, Mapping, Sequence

from bpl_kernel.course.formats.sheets import Row, as_text, dumps
from bpl_kernel.course.gradebook.grades import TO_ACCEPT, TO_MARK, to_mark_in
from bpl_kernel.course.gradebook.moves import Standing
from bpl_kernel.course.gradebook.people import Person
from bpl_kernel.exercises.feedback import points

MOST = 100
_WAITING, _WARNING = "waiting to be marked", "Warning: "


def total_of(standings: Mapping[str, Standing], weights: Mapping[str, float]) -> Standing:
    """A percentage. Nothing handed in counts as 0, but there is no total where a score is not known."""
    counted = {name: standing for name, standing in standings.items() if weights[name] and standing.most}
    scores = {name: standing.score for name, standing in standings.items() if standing.score is not None}
    to_mark = [f"{name} {exercise}" for name, standing in counted.items() for exercise in standing.to_mark]
    waiting, unreadable = (
        [name for name, standing in counted.items() if standing.status == status]
        for status in ("waiting", "unreadable")
    )
    to_accept = [name for name, standing in counted.items() if standing.to_accept]
    notes = {TO_MARK: to_mark, TO_ACCEPT: to_accept, _WAITING: waiting, "could not be read": unreadable}
    comment = "; ".join(f"{words}: {', '.join(names)}" for words, names in notes.items() if names)
    total = None
    if counted and all(name in scores for name in (*waiting, *unreadable)):
        earned = sum(weights[name] * (s.score or 0) / (s.most or 1) for name, s in counted.items())
        total = round(MOST * earned / sum(weights[name] for name in counted), 4)
    status = "waiting" if waiting else "unreadable" if unreadable else "graded" if counted else "missing"
    return Standing(status, total, MOST, scores, to_mark, comment, to_accept=bool(to_accept))


def totals_csv(
    totals: Iterable[tuple[Person, Standing]], chambers: Sequence[str], problems: Sequence[str]
) -> str:
    def cell(score: float | None) -> str:
        return "" if score is None else points(score, 4)

    rows = (
        [
            as_text(person.id),
            as_text(person.name),
            *(cell(total.scores.get(name)) for name in chambers),
            cell(total.score),
            as_text("; ".join(filter(None, (total.comment, *(_WARNING + text for text in problems))))),
        ]
        for person, total in totals
    )
    return dumps([["student", "name", *chambers, "total", "notes"], *rows])


def total_in(row: Row) -> Standing:
    """From a row of a course's grades.csv. Its notes are the instructor's, so they are no comment."""
    total, notes = row.number("total"), row.get("notes")
    status = "waiting" if f"{_WAITING}: " in notes else "without a total" if total is None else "graded"
    return Standing(status, total, MOST, to_mark=to_mark_in(notes), to_accept=TO_ACCEPT in notes)


def warning_in(row: Row) -> str:
    """What a course's grades.csv says may have made its totals wrong."""
    return "".join(row.get("notes").partition(_WARNING)[1:])
