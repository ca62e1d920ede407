"""`chambers grade`: collects a class's work, marks it into the store, and writes the grades and the pages."""

from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import quote

from tqdm import tqdm

from bpl_kernel.course.chamber.manifest import Chamber
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.files import write
from bpl_kernel.course.gradebook import report
from bpl_kernel.course.gradebook.book import Gradebook
from bpl_kernel.course.gradebook.database import BATCH_FILE, Database, exclusively
from bpl_kernel.course.gradebook.edition import read_edition
from bpl_kernel.course.gradebook.exported import grades_hash, standings_in
from bpl_kernel.course.gradebook.inputs import DATES, MANUAL, leave_templates
from bpl_kernel.course.gradebook.jobs import Markers
from bpl_kernel.course.gradebook.pages import page
from bpl_kernel.course.gradebook.people import file_name
from bpl_kernel.course.gradebook.report import GRADES, MOVED, Summary, first_few
from bpl_kernel.course.gradebook.roster import read_roster
from bpl_kernel.course.gradebook.store import Store, chambers_in
from bpl_kernel.course.lms.downloads import collect
from bpl_kernel.course.lms.senders import Submission, identify
from bpl_kernel.course.marking.pool import cores

REPORT, FEEDBACK = "report.html", "feedback"


def grade(
    chamber: Chamber,
    root: Path,
    out: Path,
    roster_file: Path | None = None,
    jobs: int | None = None,
    show_answers: bool = False,
) -> list[str]:
    """Mark the class, and give the lines that sum the run up."""
    if out.resolve() in (root.resolve(), chamber.folder):
        raise CourseError("give --out a folder of its own, apart from the chamber and the submissions")
    roster = read_roster(roster_file) if roster_file else None
    found, ignored = collect(root, chamber, roster, skip=out)
    submissions, warnings = identify(found, roster)
    warnings += [f"{name} is in no student's folder, and was left out" for name in ignored]
    out.mkdir(parents=True, exist_ok=True)
    with exclusively(out), closing(Database(out / BATCH_FILE)) as database:
        leave_templates(out)
        # A marking folder is for one chamber, whatever that is called by now.
        store = Store(database, (chambers_in(database) or [chamber.name])[0])
        senders = [person for submission in submissions for person in submission.people]
        book = Gradebook(out, store, read_edition(chamber, out), roster, senders)
        warnings += book.policy.warnings
        _recall(book)
        afresh = _mark(book, submissions, jobs)
        timed = (book.terms(book.person(person.id)).submitted for person in senders)
        if book.policy.rules.due and (untimed := sum(when is None for when in timed)):
            warnings.append(
                f"{untimed} students have no time in {DATES}; only an LMS's late flag can make them late"
            )
        return _publish(book, show_answers, afresh, warnings)


def _recall(book: Gradebook) -> None:
    """Of the first release's marks, only its grades.csv is left to compare with."""
    if (book.folder / GRADES).exists() and not book.store.with_standing():
        with suppress(CourseError):
            for person, standing in standings_in(book.folder / GRADES, "other"):
                known = book.person(person.id)
                book.store.keep_standing(
                    known if known.key else book.store.database.enrol([person])[0], standing, None
                )


def _mark(book: Gradebook, submissions: list[Submission], jobs: int | None) -> int:
    """Gives the number marked afresh."""
    store, version, afresh = book.store, book.version, 0
    # A row of manual.csv was written from the last report, before any newer work came.
    book.tie_manual_marks(book.people.values(), only_answered=True)
    queue = (book.job(book.person(submission.people[0].id), submission.read) for submission in submissions)
    tqdm.monitor_interval = 0  # Its thread would make forking unsafe.
    with Markers(book.edition, min(jobs or cores(), len(submissions)), background=False) as markers:
        results = tqdm(markers.mark(queue), "Marking", len(submissions), unit=" students", disable=None)
        for done, submission in zip(results, submissions, strict=True):
            for person in submission.people:
                attempt = store.collect(book.person(person.id), done.work, submission.delivery, book.clock())
                store.keep_result(attempt, version, done.result, book.clock())
            afresh += done.afresh
    store.withdraw(store.senders() - {book.person(p.id).key for s in submissions for p in s.people})
    return afresh


def _publish(book: Gradebook, show_answers: bool, afresh: int, warnings: list[str]) -> list[str]:
    out, assignment = book.folder, book.assignment
    summary, rows, pages = Summary(assignment), [], set()
    # An interrupted run may have stored moves that it never printed.
    said = int(book.store.kept(MOVED) or 0)
    for person in book.people.values():
        grade, _ = book.settle(person)
        path = f"{FEEDBACK}/{file_name(person.id)}.html"
        write(
            out / path,
            page("feedback", assignment=assignment, grade=grade, show_answers=show_answers),
            durable=False,
        )
        pages.add(out / path)
        summary.add(grade, quote(path))
        rows.append(report.grades_row(grade, assignment))
    book.forget_absent()
    for old in set((out / FEEDBACK).glob("*.html")) - pages:
        if b"<p>Feedback for " in old.read_bytes():
            old.unlink()
    moves = book.store.moves()
    write(out / GRADES, report.grades_csv(rows, assignment))
    book.store.keep(GRADES, grades_hash(out))
    if moves:
        write(out / MOVED, report.moved_csv(moves, book.policy.rules.zone))
    write(
        out / REPORT,
        page("report", assignment=assignment, summary=summary, problems=warnings, moves=moves[said:]),
    )
    book.store.keep(MOVED, str(len(moves)))
    counts = Counter(line.status for line in summary.lines)
    is_waiting = any(item.unmarked for item in summary.items)
    return [
        ", ".join(f"{count} {status}" for status, count in counts.items()) + f"; {afresh} marked afresh.",
        *first_few(f"{line.student}: {line.notes}" for line in summary.lines if line.status == "unreadable"),
        *first_few(f"Warning: {warning}" for warning in warnings),
        *summary.to_attend_to(),
        *[f"Read those to mark in {REPORT}, and put their scores in {MANUAL}."] * is_waiting,
        *report.say_moves(moves[said:]),
        f"Wrote {out / GRADES}, {out / REPORT} and {out / FEEDBACK}.",
    ]
