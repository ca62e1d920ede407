"""Marks read back for an export: from the store where there is one, and otherwise from a grades.csv."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from bpl_kernel.course.formats.sheets import Row, read_limited, read_sheet
from bpl_kernel.course.gradebook.database import BATCH_FILE, Database
from bpl_kernel.course.gradebook.grades import TO_ACCEPT, to_mark_in
from bpl_kernel.course.gradebook.moves import Standing
from bpl_kernel.course.gradebook.people import Issuer, Person, ids_of
from bpl_kernel.course.gradebook.report import AFTER_EXERCISES, GRADES
from bpl_kernel.course.gradebook.store import Store, chambers_in
from bpl_kernel.course.gradebook.totals import total_in, warning_in
from bpl_kernel.exercises.kind import short_hash


@dataclass(frozen=True)
class Marks:
    standings: list[tuple[Person, Standing]]
    remark: str = ""


def grades_hash(folder: Path) -> str:
    """`grade` keeps this, so that an export can tell that the file has been edited."""
    return short_hash(read_limited(folder / GRADES))


def read_marks(source: Path, issuer: Issuer) -> Marks:
    """A grades.csv does not say whose its `lms_id` is, so it is taken to be from `issuer`."""
    if not (source / BATCH_FILE).is_file():
        return _from_file(source / GRADES if source.is_dir() else source, issuer)
    with closing(Database(source / BATCH_FILE)) as database:
        store, people = Store(database, chambers_in(database)[0]), database.people()
        if (source / GRADES).exists() and store.kept(GRADES) != grades_hash(source):
            remark = f"{source / GRADES} is not as `grade` left it, and its marks are the ones exported"
            return Marks(standings_in(source / GRADES, issuer), remark)
        found = ((people[key], store.standing(people[key])) for key in store.with_standing())
        return Marks(
            sorted(((p, standing) for p, standing in found if standing), key=lambda pair: pair[0].id)
        )


def _from_file(file: Path, issuer: Issuer) -> Marks:
    """A chamber's marks, or a course's totals."""
    sheet = read_sheet(file, ("student", "status", "max_score"))
    if sheet.column("max_score") is not None or sheet.column("total") is None:
        return Marks(standings_in(file, issuer))
    totals = [(_person(row, issuer), total_in(row)) for row in sheet.rows]
    return Marks(totals, next(filter(None, map(warning_in, sheet.rows)), ""))


def standings_in(file: Path, issuer: Issuer) -> list[tuple[Person, Standing]]:
    sheet = read_sheet(file, ("student", "status", "max_score"))
    start, end = sheet.column("max_score"), sheet.column(*AFTER_EXERCISES)
    exercises = range(0) if start is None or end is None else range(start + 1, end)
    return [(_person(row, issuer), _standing(row, exercises)) for row in sheet.rows]


def _person(row: Row, issuer: Issuer) -> Person:
    student, lms_id = row.get("student"), row.get("lms_id")
    is_made_up = lms_id and student.endswith(f"_{lms_id}")
    return Person(
        student, row.get("name"), ids_of((issuer, lms_id), ("class", "" if is_made_up else student))
    )


def _standing(row: Row, exercises: range) -> Standing:
    names = [row.sheet.headings[index] for index in exercises]
    scores = {name: score for name in names if (score := row.number(name)) is not None}
    notes = row.get("notes")
    status, to_mark = row.get("status") or "graded", to_mark_in(notes)
    return Standing(
        status,
        row.number("score"),
        row.number("max_score"),
        scores,
        to_mark,
        notes,
        to_accept=TO_ACCEPT in notes,
    )
