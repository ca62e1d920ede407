"""Canvas: a flat download of files, and the gradebook CSV."""

import re

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.sheets import Row, Sheet, number
from bpl_kernel.course.gradebook.people import Issuer, Person, ids_of, plain
from bpl_kernel.course.gradebook.roster import name_in
from bpl_kernel.course.lms import Export, Sender
from bpl_kernel.course.lms.filling import Target, fill, their_sheet

_ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[^\W_]+)_(?:\d+_)?(?P<file>.*\.\w+)")
_QUIZ = re.compile(r"(?P<name>.*?)(?P<late>_LATE)?_?(?P<id>\d+)_question_\d+_\d+_(?P<file>.*\.\w+)")
_FILE = re.compile(
    r"(?P<name>.*?)(?P<late>_LATE)?_(?P<id>\d+)_(?:\d+_|(?=(?:text|link)\.html$))(?P<file>.*\.\w+)",
    re.IGNORECASE,
)
_ASSIGNMENT = re.compile(r"(.*?)\s*\((\d+)\)\s*")


def recognise(name: str) -> Sender | None:
    match = _ANONYMOUS.fullmatch(name) or _QUIZ.fullmatch(name) or _FILE.fullmatch(name)
    if match is None or "_assignsubmission_" in name:
        return None
    issuer: Issuer = "canvas anonymous" if match.re is _ANONYMOUS else "canvas"
    return Sender(match["name"], issuer, match["id"], match["file"], bool(match["late"]))


def export(request: Export) -> list[str]:
    sheet = their_sheet(request, ("Student", "ID", "SIS User ID", "Section"), "gradebook CSV")
    if sheet.column("ID") is None:
        raise CourseError(f"{sheet.file} has no ID column; use the file from Grades ▸ Export")
    column, most = _column(sheet, request.column), None
    for row in sheet.rows:
        if not row.get("ID") and "points possible" in map(plain, row.cells) and row.cells[column].strip():
            try:
                most = number(row.cells[column])
            except ValueError as error:
                raise CourseError(f"{row.where}: {error}") from None
    targets = [Target(row, _person(row), most) for row in sheet.rows if row.get("ID")]
    return fill(request, "canvas", sheet, column, targets)


def _person(row: Row) -> Person:
    ids = ids_of(
        ("canvas", row.get("ID")), ("other", row.get("SIS User ID")), ("other", row.get("SIS Login ID"))
    )
    return Person(row.get("ID"), row.get("Student") or name_in(row), ids)


def _column(sheet: Sheet, wanted: str) -> int:
    assignments = {
        i: match for i, text in enumerate(sheet.headings) if (match := _ASSIGNMENT.fullmatch(text))
    }
    chosen = [
        i for i, m in assignments.items() if not wanted or plain(wanted) in map(plain, (m[0], *m.groups()))
    ]
    if len(chosen) != 1:
        listed = "; ".join(match[0] for match in assignments.values()) or "none, so make one in Canvas first"
        raise CourseError(f"give --column, one assignment of {sheet.file}. It has: {listed}")
    return chosen[0]
