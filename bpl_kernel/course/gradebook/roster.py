"""Reads the class list."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.sheets import Row, Sheet, heading, read_sheet
from bpl_kernel.course.gradebook.people import Issuer, Person, ids_of, plain, whole

ID_HEADINGS = (
    "student id", "id", "identifier", "username", "user name", "user id", "login", "student number",
    "id number", "sid", "student", "email", "email address",
)  # fmt: skip
GROUP_HEADINGS = ("group", "team", "group name")
Role = Literal["student", "marker", "instructor"]
# With what Canvas and Moodle call them.
_ROLES: dict[Role, tuple[str, ...]] = {
    "student": ("", "student", "learner"),
    "marker": ("marker", "grader", "ta", "teachingassistant", "noneditingteacher"),
    "instructor": ("instructor", "teacher", "editingteacher"),
}
NOT_STUDENTS = ("points possible", "muted", "manual posting")
PARTICIPANT = re.compile(r"\D+?(\d+)")
DRAFT = re.compile(r"(draft|entwurf|brouillon|borrador)\b", re.IGNORECASE)
_ANOTHER_ID = re.compile(r"id$|\bid\b|mail|login|user|number|identifier|participant", re.IGNORECASE)
_NOT_A_PERSON = re.compile(r"group|team|section|course", re.IGNORECASE)


@dataclass(frozen=True)
class Roster:
    """`people` are the students. `drafts` are the IDs of those whose work Moodle says is not submitted."""

    people: tuple[Person, ...]
    drafts: frozenset[str] = frozenset()
    staff: tuple[tuple[Person, Role], ...] = ()
    warnings: tuple[str, ...] = ()


def name_in(row: Row) -> str:
    parts = row.get("first name", "given name"), row.get("last name", "surname", "family name")
    return row.get("name", "full name", "student name") or " ".join(filter(None, parts))


def _issuer(sheet: Sheet, text: str) -> Issuer:
    """Who issued the IDs under the heading `text`."""
    name = heading(text)
    if "anonymous" in name:
        return "canvas anonymous"
    is_canvas_gradebook = sheet.column("SIS User ID", "SIS Login ID") is not None or None not in (
        sheet.column("Section"),
        sheet.column("Student"),
    )
    if "canvas" in name or name == "lmsid" or (name == "id" and is_canvas_gradebook):
        return "canvas"
    # A column called Moodle ID may well hold user IDs, which no download has.
    return "moodle" if "participant" in name else "other"


def _role(row: Row, warnings: list[str]) -> Role:
    """A word that is not known gives no powers."""
    written = row.get("role", "roles")
    for role, words in _ROLES.items():
        if heading(written) in words or not written.strip("-"):
            return role
    warnings.append(
        f"{row.where}: the role {written!r} is none of {', '.join(_ROLES)}, so this person is a student"
    )
    return "student"


def read_roster(file: Path) -> Roster:
    sheet = read_sheet(file, ID_HEADINGS)
    columns = [text for text in sheet.headings if _ANOTHER_ID.search(text) and not _NOT_A_PERSON.search(text)]
    issuers = [(_issuer(sheet, text), text) for text in columns]
    people: dict[str, tuple[int, Person, Role]] = {}
    drafts = set()
    warnings: list[str] = []
    for row in sheet.rows:
        identity, name = whole(row.get(*ID_HEADINGS)), name_in(row)
        if sheet.column(*ID_HEADINGS) != sheet.column("student"):
            name = name or row.get("student")
        if plain(name or identity) in NOT_STUDENTS or any(
            plain(c) in NOT_STUDENTS for c in row.cells if not identity
        ):
            continue
        if not identity:
            raise CourseError(f"{row.where}: this student has no ID; fill it in, or remove the row")
        if re.fullmatch(r"\d[.,]\d+E\+\d+", identity, re.IGNORECASE):
            raise CourseError(
                f"{row.where}: a spreadsheet has rounded the ID to {identity}; format that column as text, "
                "and save the list again from its source"
            )
        ids = ids_of(("class", identity), *((issuer, row.get(text)) for issuer, text in issuers))
        if participant := PARTICIPANT.fullmatch(row.get("identifier")):
            ids |= ids_of(("moodle", participant[1]))
        person = Person(identity, name, ids, whole(row.get(*GROUP_HEADINGS)).strip("-"))
        role = _role(row, warnings)
        line, *first = people.setdefault(plain(identity), (row.line, person, role))
        if first != [person, role]:
            raise CourseError(
                f"{row.where}: the ID {identity} is also on line {line}; give each student their own"
            )
        if DRAFT.match(row.get("status")):
            drafts.add(identity)
    students = tuple(person for _, person, role in people.values() if role == "student")
    if not students:
        raise CourseError(f"{file} lists no students below its heading")
    staff = tuple((person, role) for _, person, role in people.values() if role != "student")
    return Roster(students, frozenset(drafts), staff, tuple(warnings))
