"""Moodle: a download of folders or prefixed files, and the offline grading worksheet."""

import re
from html import escape

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.sheets import Row, Sheet, number
from bpl_kernel.course.gradebook.moves import Standing
from bpl_kernel.course.gradebook.people import Person, ids_of
from bpl_kernel.course.gradebook.roster import DRAFT, PARTICIPANT
from bpl_kernel.course.lms import Export, Sender
from bpl_kernel.course.lms.filling import Target, fill, their_sheet

_FILE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]*_?(?P<file>.*)", re.DOTALL)
_GROUP = ("Group", "Gruppe", "Groupe", "Grupo", "Gruppo", "Groep")
_FRESH = (
    "Upload it before anything else is graded. To export again, download a fresh worksheet first: Moodle "
    "skips, without a word, each row that has been graded since its worksheet was downloaded."
)


def recognise(name: str) -> Sender | None:
    match = _FILE.fullmatch(name)
    return Sender(match["name"], "moodle", match["id"], match["file"]) if match else None


def export(request: Export) -> list[str]:
    # Headings are translated, so only the order of the columns can be relied on.
    sheet = their_sheet(request, (), "grading worksheet")
    column = sheet.column(request.column or "Grade")
    if column is None:
        raise CourseError(
            f"give --column, the heading of the grade in {sheet.file}: {'; '.join(sheet.headings)}"
        )
    comments = sheet.column("Feedback comments")

    def comment(row: Row, standing: Standing) -> None:
        if comments is not None and not row.cells[comments].strip():
            row.cells[comments] = escape(standing.comment)

    return [
        *fill(request, "moodle", sheet, column, [_target(sheet, row, column) for row in sheet.rows], comment),
        _FRESH,
    ]


def _target(sheet: Sheet, row: Row, column: int) -> Target:
    identifier = row.cells[sheet.column("Identifier") or 0].strip()
    if (participant := PARTICIPANT.fullmatch(identifier)) is None:
        raise CourseError(f"{row.where}: {identifier!r} should be like Participant 123")
    others = (
        row.get("ID number"),
        row.get("Username"),
        *(cell for cell in row.cells[:column] if "@" in cell),
    )
    ids = ids_of(("moodle", participant[1]), *(("other", text) for text in others))
    # Under blind marking there may be no column of names.
    name = row.get("Full name") or ("" if sheet.column("Identifier") is not None else row.cells[1].strip())
    caution = ""
    if any(
        DRAFT.match(cell) for cell in row.cells[1:column] if cell not in (name, row.get(*_GROUP), *others)
    ):
        caution = (
            "their work is a draft in Moodle, and was never submitted; its mark was written all the same"
        )
    if row.get("Grade can be changed") == "No":
        caution = "their grade is locked, so Moodle will not take this mark"
    return Target(row, Person(identifier, name, ids, row.get(*_GROUP)), _maximum(sheet, row, column), caution)


def _maximum(sheet: Sheet, row: Row, column: int) -> float | None:
    """The column after the grade holds the maximum, or else the words of a scale."""
    named = sheet.column("Maximum grade", "Scale")
    index = column + 1 if named is None else named
    text = row.cells[index].strip() if index < len(row.cells) else ""
    try:
        if index != sheet.column("Scale"):
            return number(text)
    except ValueError:
        if not re.search(r"\S\s{2,}\S|\n", text):
            return None
    words = ", ".join(re.split(r"\s{2,}|\n", text))
    raise CourseError(
        f"{row.where}: this assignment is graded on the scale {words}, so Moodle would take no number. "
        "Set its grade type to Point, and download the worksheet again."
    )
