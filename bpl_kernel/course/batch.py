"""`chambers grade`: collects a class's work, marks it into the store, and writes the grades and the pages."""

from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

from tqdm import tqdm

from bpl_kernel.course.chamber.manifest import Chamber
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.gradebook.book import Gradebook
from bpl_kernel.course.gradebook.database import BATCH_FILE, Database, exclusively
from bpl_kernel.course.gradebook.edition import read_edition
from bpl_kernel.course.gradebook.exported import standings_in
from bpl_kernel.course.gradebook.folder import FEEDBACK, REPORT, Run, publish, remember
from bpl_kernel.course.gradebook.inputs import DATES, MANUAL, leave_templates
from bpl_kernel.course.gradebook.jobs import Markers
from bpl_kernel.course.gradebook.ledger import Ledger
from bpl_kernel.course.gradebook.moves import Move
from bpl_kernel.course.gradebook.report import GRADES, Summary, first_few, say_moves
from bpl_kernel.course.gradebook.roster import read_roster
from bpl_kernel.course.gradebook.store import Store, chambers_in
from bpl_kernel.course.lms.downloads import collect
from bpl_kernel.course.lms.senders import Submission, identify
from bpl_kernel.course.marking.pool import cores
from bpl_kernel.course.notes import counted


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
        warnings += [*(roster.warnings if roster else ()), *book.policy.warnings]
        ledger = Ledger(book)
        _recall(book)
        afresh = _mark(ledger, submissions, jobs)
        timed = (book.terms(book.person(person.id)).submitted for person in senders)
        if book.policy.rules.due and (untimed := sum(when is None for when in timed)):
            who = counted(untimed, "student has", "students have")
            warnings.append(f"{who} no time in {DATES}; only an LMS's late flag can make them late")
        run = Run(show_answers, warnings)
        remember(book, roster, run)
        return _summed_up(out, *publish(ledger, run), afresh, warnings)


def _recall(book: Gradebook) -> None:
    """Of the first release's marks, only its grades.csv is left to compare with."""
    if (book.folder / GRADES).exists() and not book.store.with_standing():
        with suppress(CourseError):
            for person, standing in standings_in(book.folder / GRADES, "other"):
                known = book.person(person.id)
                book.store.keep_standing(
                    known if known.key else book.store.database.enrol([person])[0], standing, None
                )


def _mark(ledger: Ledger, submissions: list[Submission], jobs: int | None) -> int:
    """Gives the number marked afresh."""
    book = ledger.book
    store, version, afresh = book.store, book.version, 0
    # A row of manual.csv was written from the last report, before any newer work came.
    ledger.tie_manual_marks(book.people.values(), only_answered=True)
    queue = (book.job(book.person(submission.people[0].id), submission.read) for submission in submissions)
    tqdm.monitor_interval = 0  # Its thread would make forking unsafe.
    with Markers(book.edition, min(jobs or cores(), len(submissions))) as markers:
        results = tqdm(markers.mark(queue), "Marking", len(submissions), unit=" students", disable=None)
        for done, submission in zip(results, submissions, strict=True):
            for person in submission.people:
                attempt = store.collect(book.person(person.id), done.work, submission.delivery, book.clock())
                store.keep_result(attempt, version, done.result, book.clock())
            afresh += done.afresh
    store.withdraw(store.senders() - {book.person(p.id).key for s in submissions for p in s.people})
    return afresh


def _summed_up(out: Path, summary: Summary, moves: list[Move], afresh: int, warnings: list[str]) -> list[str]:
    counts = Counter(line.status for line in summary.lines)
    is_waiting = any(item.unmarked for item in summary.items)
    return [
        ", ".join(f"{count} {status}" for status, count in counts.items()) + f"; {afresh} marked afresh.",
        *first_few(f"{line.student}: {line.notes}" for line in summary.lines if line.status == "unreadable"),
        *first_few(f"Warning: {warning}" for warning in warnings),
        *summary.to_attend_to(),
        *[f"Mark them with `chambers mark {out}`, or put their scores in {MANUAL}."] * is_waiting,
        *say_moves(moves),
        f"Wrote {out / GRADES}, {out / REPORT} and {out / FEEDBACK}.",
    ]
