"""What filling in an LMS's own sheet takes, whichever LMS it came from."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.files import write
from bpl_kernel.course.formats.sheets import Row, Sheet, as_text, dumps, read_sheet
from bpl_kernel.course.grading.record import GRADES, UNMARKED
from bpl_kernel.course.lms import Export
from bpl_kernel.course.roster import Person, Roster
from bpl_kernel.exercises.feedback import points


@dataclass(frozen=True)
class Target:
    """A student's row in the LMS's sheet. `most` is what the LMS marks out of."""

    row: Row
    lms_id: str
    other_ids: tuple[str, ...]
    name: str
    most: float | None


def their_sheet(request: Export, headings: tuple[str, ...], what: str) -> Sheet:
    if request.sheet is None:
        raise CourseError(f"give --sheet, the {what} that you downloaded")
    if request.out.resolve() == request.sheet.resolve():
        raise CourseError("give --out a new file, so that the download is kept")
    return read_sheet(request.sheet, headings)


def fill(
    request: Export,
    sheet: Sheet,
    column: int,
    targets: list[Target],
    also: Callable[[Row, Row], None] | None = None,
) -> list[str]:
    """Put each graded student's score in `column`, and leave every other cell as it was."""
    source = Path(request.source)
    grades = read_sheet(source / GRADES if source.is_dir() else source, ("student", "status", "max_score"))
    by_lms_id = {target.lms_id: target for target in targets}
    roster = Roster(tuple(Person(target.lms_id, target.name, target.other_ids) for target in targets))
    comma = sheet.delimiter == ";" or any(
        re.fullmatch(r"\d+,\d+", cell) for t in targets for cell in t.row.cells
    )
    lines, filled = [], set()
    for grade in grades.rows:
        student, score, lms_id = grade.get("student"), grade.number("score"), grade.get("lms_id")
        person = None if lms_id else roster.find(student, name=grade.get("name") or student)
        target = by_lms_id.get(person.id if person else lms_id)
        if score is None:
            lines.append(f"{student} is {grade.get('status')}, and was left as it was")
        elif target is None or target.lms_id in filled:
            lines.append(f"{student} has no row of their own in {sheet.file.name}, and was left out")
        elif target.row.cells[column].strip().upper() == "EX":
            lines.append(f"{student} is excused, and was left as it was")
        else:
            ours = grade.number("max_score")
            if target.most and ours and target.most != ours:
                score *= target.most / ours
                lines.append(f"Scores were scaled from {ours:g} points to {target.most:g}")
            target.row.cells[column] = points(score).replace(".", "," if comma else ".")
            filled.add(target.lms_id)
            if UNMARKED in grade.get("notes"):
                lines.append(f"{student} has a written answer that is not marked yet, and counts as 0")
            if also:
                also(target.row, grade)
    if not filled:
        raise CourseError("\n".join([f"no graded student was found in {sheet.file}", *lines[:5]]))
    table = [[_harmless(cell) for cell in cells] for cells in sheet.grid[sheet.top :] if any(cells)]
    write(request.out, dumps(table, sheet.delimiter))
    return [
        *dict.fromkeys(lines),
        f"Wrote {len(filled)} scores under {sheet.headings[column]!r} in {request.out}.",
    ]


def _harmless(cell: str) -> str:
    """Students choose their own names. A lone dash or a negative number is the LMS's, and must stay."""
    return cell if re.fullmatch(r"-[\d.,]*", cell) else as_text(cell)
