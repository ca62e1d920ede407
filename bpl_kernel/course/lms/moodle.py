"""Moodle: a download of folders or prefixed files, and the offline grading worksheet."""

import re
from contextlib import suppress
from html import escape

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.sheets import Row, number
from bpl_kernel.course.lms import Export, Sender
from bpl_kernel.course.lms.gradebook import Target, fill, their_sheet

_FILE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_.*", re.DOTALL)
_PARTICIPANT = re.compile(r"\D+?(\d+)")


def recognise(name: str) -> Sender | None:
    match = _FILE.fullmatch(name)
    return Sender(match["name"], match["id"]) if match else None


def export(request: Export) -> list[str]:
    # Headings are translated, so only the order of the columns can be relied on.
    sheet = their_sheet(request, (), "grading worksheet")
    column = sheet.column(request.column or "Grade")
    if column is None:
        raise CourseError(
            f"give --column, the heading of the grade in {sheet.file}: {'; '.join(sheet.headings)}"
        )
    identifier, comments = sheet.column("Identifier") or 0, sheet.column("Feedback comments")
    maximum = sheet.column("Maximum grade") or column + 1
    targets = []
    for row in sheet.rows:
        if (participant := _PARTICIPANT.fullmatch(row.cells[identifier].strip())) is None:
            raise CourseError(f"{row.where}: {row.cells[identifier]!r} should be like Participant 123")
        most = None
        with suppress(ValueError, IndexError):
            most = number(row.cells[maximum])
        others = (row.get("ID number"), row.get("Username"), *(cell for cell in row.cells if "@" in cell))
        targets.append(Target(row, participant[1], others, row.get("Full name") or row.cells[1], most))

    def comment(row: Row, grade: Row) -> None:
        if comments is not None and not row.cells[comments].strip():
            row.cells[comments] = escape(grade.get("notes"))

    return fill(request, sheet, column, targets, comment)
