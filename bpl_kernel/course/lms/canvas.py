"""Canvas: a flat download of files, and the gradebook CSV."""

import re

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.sheets import Sheet, number
from bpl_kernel.course.lms import Export, Sender
from bpl_kernel.course.lms.gradebook import Target, fill, their_sheet
from bpl_kernel.course.roster import plain

_FILE = re.compile(
    r"(?P<name>.*?)(?P<late>_LATE)?_(?P<id>\d+)_(?:\d+_.*\.\w+|text\.html|link\.html)", re.IGNORECASE
)
_ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[^\W_]+)_.*\.\w+")
_ASSIGNMENT = re.compile(r"(.*?)\s*\((\d+)\)\s*")


def recognise(name: str) -> Sender | None:
    match = None if "_assignsubmission_" in name else _ANONYMOUS.fullmatch(name) or _FILE.fullmatch(name)
    return Sender(match["name"], match["id"], bool(match["late"])) if match else None


def export(request: Export) -> list[str]:
    sheet = their_sheet(request, ("Student", "ID", "SIS User ID", "Section"), "gradebook CSV")
    if sheet.column("ID") is None:
        raise CourseError(f"{sheet.file} has no ID column; use the file from Grades ▸ Export")
    column, most = _column(sheet, request.column), None
    for row in sheet.rows:
        if plain(row.get("Student")) == "points possible" and row.cells[column].strip():
            try:
                most = number(row.cells[column])
            except ValueError as error:
                raise CourseError(f"{row.where}: {error}") from None
    targets = [
        Target(
            row, row.get("ID"), (row.get("SIS User ID"), row.get("SIS Login ID")), row.get("Student"), most
        )
        for row in sheet.rows
        if row.get("ID")
    ]
    return fill(request, sheet, column, targets)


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
