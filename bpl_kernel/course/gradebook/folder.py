"""A marking folder: the grades and pages that are written into it, and opening it again to mark by hand."""

import json
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from bpl_kernel.course.chamber.manifest import Chamber
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.checks import loads
from bpl_kernel.course.formats.files import write
from bpl_kernel.course.gradebook.book import Gradebook
from bpl_kernel.course.gradebook.database import Database
from bpl_kernel.course.gradebook.edition import Edition
from bpl_kernel.course.gradebook.exported import grades_hash
from bpl_kernel.course.gradebook.ledger import Ledger
from bpl_kernel.course.gradebook.moves import Move
from bpl_kernel.course.gradebook.pages import Typesetter, page
from bpl_kernel.course.gradebook.people import file_name
from bpl_kernel.course.gradebook.report import GRADES, MOVED, Summary, grades_csv, grades_row, moved_csv
from bpl_kernel.course.gradebook.roster import Roster
from bpl_kernel.course.gradebook.store import Store, chambers_in

REPORT, FEEDBACK = "report.html", "feedback"
_RUN = "run"


@dataclass(frozen=True)
class Run:
    """What `grade` was told, and what it warned of."""

    show_answers: bool
    warnings: list[str]


def remember(book: Gradebook, roster: Roster | None, run: Run) -> None:
    """Keep all that `reopen` needs, so that the folder can be marked on a machine without the chamber."""
    edition = book.edition
    kept = {
        "run": vars(run),
        "folder": str(edition.chamber.folder),
        "checks": edition.assignment.dumps(),
        "hashes": (edition.program, edition.modules, edition.source),
        "people": list(book.people),
        "roster": roster and [book.person(person.id).key for person in roster.people],
    }
    book.store.keep(_RUN, json.dumps(kept))


def reopen(folder: Path, database: Database) -> tuple[Gradebook, Run]:
    """The gradebook as `grade` left it."""
    names = chambers_in(database)
    if not names or (text := (store := Store(database, names[0])).kept(_RUN)) is None:
        raise CourseError(f"run `chambers grade` into {folder} once more, to the end; no mark is lost")
    if (folder / GRADES).exists() and store.kept(GRADES) != grades_hash(folder):
        raise CourseError(
            f"{folder / GRADES} has been edited, and marking would write over it; move it aside"
        )
    kept, people = json.loads(text), database.people()
    assignment = loads(kept["checks"])
    chamber = Chamber(Path(kept["folder"]), assignment.name, assignment.title, "", "")
    roster = Roster(tuple(people[key] for key in kept["roster"])) if kept["roster"] else None
    edition = Edition(chamber, assignment, *kept["hashes"])
    return Gradebook(folder, store, edition, roster, [people[k] for k in kept["people"]]), Run(**kept["run"])


def publish(ledger: Ledger, run: Run) -> tuple[Summary, list[Move]]:
    """Write the grades, the feedback and the report. Gives the moves that no earlier run has told of."""
    book = ledger.book
    out, assignment = book.folder, book.assignment
    summary, rows, pages = Summary(assignment), [], set()
    common = {"assignment": assignment, "typeset": Typesetter(book), "rules": book.policy.rules}
    # An interrupted run may have stored moves that it never printed.
    said = int(book.store.kept(MOVED) or 0)
    ledger.settle_changes()
    for person in book.people.values():
        grade, path = book.grade(person), f"{FEEDBACK}/{file_name(person.id)}.html"
        write(
            out / path, page("feedback", **common, grade=grade, show_answers=run.show_answers), durable=False
        )
        pages.add(out / path)
        summary.add(grade, quote(path), book.terms(person).extension)
        rows.append(grades_row(grade, assignment))
    for old in set((out / FEEDBACK).glob("*.html")) - pages:
        if b"<p>Feedback for " in old.read_bytes():
            old.unlink()
    moves = book.store.moves()
    write(out / GRADES, grades_csv(rows, assignment))
    book.store.keep(GRADES, grades_hash(out))
    if moves:
        write(out / MOVED, moved_csv(moves, book.policy.rules.zone))
    write(out / REPORT, page("report", **common, summary=summary, problems=run.warnings, moves=moves[said:]))
    book.store.keep(MOVED, str(len(moves)))
    return summary, moves[said:]
