"""What filling in an LMS's own sheet takes, whichever LMS it came from."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.files import write
from bpl_kernel.course.formats.sheets import Row, Sheet, as_text, dumps, read_sheet
from bpl_kernel.course.gradebook.exported import read_marks
from bpl_kernel.course.gradebook.moves import Standing
from bpl_kernel.course.gradebook.people import Issuer, Match, People, Person
from bpl_kernel.course.lms import Export
from bpl_kernel.course.notes import counted, some
from bpl_kernel.exercises.feedback import points


@dataclass(frozen=True)
class Target:
    """A student's row in the LMS's sheet. `most` is what the LMS marks out of."""

    row: Row
    person: Person
    most: float | None
    caution: str = ""


def their_sheet(request: Export, headings: tuple[str, ...], what: str) -> Sheet:
    if request.sheet is None:
        raise CourseError(f"give --sheet, the {what} that you downloaded")
    if request.out.resolve() == request.sheet.resolve():
        raise CourseError("give --out a new file, so that the download is kept")
    return read_sheet(request.sheet, headings)


def fill(
    request: Export,
    issuer: Issuer,
    sheet: Sheet,
    column: int,
    targets: list[Target],
    also: Callable[[Row, Standing], None] | None = None,
) -> list[str]:
    """Put each graded student's score in `column`, and leave every other cell as it was."""
    marks = request.marks or read_marks(Path(request.source), issuer)
    lines = [marks.remark] * bool(marks.remark)
    graded = [(person, standing) for person, standing in marks.standings if _is_graded(standing)]
    lines += (
        f"{p.id} is {s.status}, and was left as it was" for p, s in marks.standings if not _is_graded(s)
    )
    lines += (
        f"{person.id} has work that came after the model answers, and does not count unless you accept it"
        for person, standing in marks.standings
        if standing.to_accept
    )
    claims = _claims(graded, targets, issuer, sheet, lines)
    comma = sheet.delimiter == ";" or any(
        re.fullmatch(r"\d+,\d+", cell) for t in targets for cell in t.row.cells
    )
    filled, empty = 0, []
    for target in targets:
        claimed, name = claims[target.person], target.person.name or target.person.id
        if len(claimed) != 1:
            empty.append(name)
            if claimed:
                lines.append(
                    f"{name} could be any of {some(p.id for p, _ in claimed)}, and was left as it was"
                )
        elif target.row.cells[column].strip().upper() == "EX":
            lines.append(f"{claimed[0][0].id} is excused, and was left as it was")
        else:
            standing = claimed[0][1]
            score = _scaled(standing, target, sheet, lines)
            target.row.cells[column] = points(score).replace(".", "," if comma else ".")
            lines += _cautions(name, standing, target)
            filled += 1
            if also:
                also(target.row, standing)
    if not filled:
        raise CourseError(
            "\n".join([f"no graded student was found in {sheet.file}", *list(dict.fromkeys(lines))[-5:]])
        )
    if empty:
        lines.append(f"No mark was written for {len(empty)} in the sheet: {some(empty, 20)}")
    table = [[_harmless(cell) for cell in cells] for cells in sheet.grid[sheet.top :] if any(cells)]
    write(request.out, dumps(table, sheet.delimiter))
    return [
        *dict.fromkeys(lines),
        f"Wrote {counted(filled, 'score')} under {sheet.headings[column]!r} in {request.out}.",
    ]


def _is_graded(standing: Standing) -> bool:
    return standing.status == "graded" and standing.score is not None


def _claims(
    graded: list[tuple[Person, Standing]],
    targets: list[Target],
    issuer: Issuer,
    sheet: Sheet,
    lines: list[str],
) -> dict[Person, list[tuple[Person, Standing]]]:
    """The marks that are meant for each person in the sheet."""
    claims: dict[Person, list[tuple[Person, Standing]]] = defaultdict(list)
    matches = People(target.person for target in targets).match_all([person for person, _ in graded])
    for (person, standing), match in zip(graded, matches, strict=True):
        for found in match.people:
            claims[found].append((person, standing))
        if not match.people:
            lines.append(f"{person.id} was left out: {_why_not(person, match, sheet)}")
        elif match.by == "name" and issuer == "moodle" and person.issued_by("moodle"):
            lines.append(
                f"The participant numbers differ: check that {sheet.file.name} is for this assignment"
            )
        elif match.by == "unlabelled id":
            lines.append("The students' IDs were taken for Canvas's, as every one is in its ID column")
    return claims


def _why_not(person: Person, match: Match, sheet: Sheet) -> str:
    if person.id.startswith("anon_"):
        return (
            "the download is anonymous, and the gradebook has no anonymous IDs. Turn anonymous grading off "
            "and download the work again, or grade with a roster that has a column Anonymous ID"
        )
    return match.doubt or f"{sheet.file.name} has no row with their ID or name"


def _scaled(standing: Standing, target: Target, sheet: Sheet, lines: list[str]) -> float:
    score, ours = standing.score or 0, standing.most
    if not target.most or not ours:
        where = "the marks do" if target.most else f"{sheet.file.name} does"
        lines.append(f"Warning: scores were NOT scaled, as {where} not give a maximum above 0")
        return score
    if target.most != ours:
        lines.append(f"Scores were scaled from {counted(ours, 'point')} to {target.most:g}")
    return score * target.most / ours


def _cautions(name: str, standing: Standing, target: Target) -> Iterator[str]:
    if standing.to_mark:
        yield f"{name} has answers that are not marked yet, and count as 0: {some(standing.to_mark)}"
    if target.caution:
        yield f"{name}: {target.caution}"


def _harmless(cell: str) -> str:
    """Students choose their own names. A lone dash or a negative number is the LMS's, and must stay."""
    return cell if re.fullmatch(r"-[\d.,]*", cell) else as_text(cell)
