"""`chambers grade`: marks every submission, and writes the grades, the feedback and the report."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from urllib.parse import quote

from tqdm import tqdm

from bpl_kernel.course.chamber.manifest import Chamber
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.checks import Assignment
from bpl_kernel.course.formats.files import write
from bpl_kernel.course.grading import memory
from bpl_kernel.course.grading.collect import Submission, collect
from bpl_kernel.course.grading.record import GRADES, UNMARKED, Grade, Student, finish, grades_csv, grades_row
from bpl_kernel.course.grading.rules import DATES, MANUAL, Terms, leave_templates, read_policy
from bpl_kernel.course.grading.summary import Summary
from bpl_kernel.course.marking import pool
from bpl_kernel.course.marking.answers.choice import Answers
from bpl_kernel.course.marking.mark import Marking, Result, load_result
from bpl_kernel.course.marking.variants import Student as Identity
from bpl_kernel.course.pages import page
from bpl_kernel.course.roster import Person, Roster, file_name, read_roster
from bpl_kernel.interpreter import confinement
from bpl_kernel.interpreter.library import Library
from bpl_kernel.interpreter.worker import Worker

REPORT = "report.html"
MAX_LISTED = 10
STRANGER = "not on the roster"
# Notes that the instructor should hear of without opening grades.csv.
_WORTH_SAYING = {
    UNMARKED: f"Written answers to mark, from {REPORT} into {MANUAL}",
    STRANGER: "Not on the roster",
    "no answer cell for": "Some answer cells are missing",
    "a copy built for": "Handed in a copy built for another ID",
}
Job = tuple[Submission, Terms]


def require_confinement(allowed: bool) -> None:
    if (gaps := confinement.gaps()) and not allowed:
        raise CourseError(
            f"on this machine a student's code could {'; '.join(gaps)}. Mark on Linux 5.13 or later, "
            "or pass --allow-unconfined if you trust the work."
        )


@dataclass(frozen=True)
class _Batch:
    checks: Assignment
    library: Library
    version: str
    out: Path
    show_answers: bool

    def grade(self, job: Job) -> tuple[Grade, bool]:
        """A student's grade, and whether anything had to be marked afresh."""
        submission, terms = job
        file = memory.earlier_file(self.out, submission.student.id)
        earlier = load_result(file.read_text()) if file.exists() else Result()
        who = Identity(submission.student.id if submission.certain else "", (), terms.rules.personal)
        # A worker of their own, so that nothing one student does can reach another.
        with Worker(self.library) as worker:
            answers = Answers(self.checks, submission.read(), self.library)
            result = Marking(answers, worker, who, earlier, self.version).result()
        write(file, result.dumps(), durable=False)
        return self.conclude(job, result), result != earlier

    def conclude(self, job: Job, result: Result | None) -> Grade:
        grade = finish(job[0].student, result, job[1], self.checks)
        html = page("feedback", checks=self.checks, grade=grade, show_answers=self.show_answers)
        write(self.out / _feedback_path(grade.student), html)
        return replace(grade, marks=tuple(replace(mark, html="", read="") for mark in grade.marks))

    def crashed(self, job: Job, cause: str = pool.CRASHED) -> tuple[Grade, bool]:
        return self.conclude(job, Result(unreadable=cause)), True


_current: list[_Batch] = []


def _adopt(batch: _Batch) -> None:
    _current[:] = [batch]


def _grade_one(job: Job) -> tuple[Grade, bool]:
    try:
        return _current[0].grade(job)
    except (CourseError, OSError):
        raise  # The machine's fault, such as a full disk: every student would meet it.
    except Exception as error:
        return _current[0].crashed(job, f"marking it failed ({type(error).__name__}: {str(error)[:200]})")


def _feedback_path(student: Student) -> str:
    return f"feedback/{file_name(student.id)}.html"


def grade(
    chamber: Chamber, root: Path, out: Path, roster_file: Path | None, jobs: int | None, show_answers: bool
) -> list[str]:
    """Mark the class, and give the lines that sum the run up."""
    if out.resolve() in (root.resolve(), chamber.folder):
        raise CourseError("give --out a folder of its own, apart from the chamber and the submissions")
    roster = read_roster(roster_file) if roster_file else None
    submissions, ignored = collect(root, roster, skip=out)
    checks = memory.remembered_checks(chamber, out)
    sent = {submission.student.id: submission.student for submission in submissions}
    people = {s.id: Person(s.id, s.name, (s.lms_id,)) for s in sent.values()}
    enrolled = {person.id: person for person in roster.people} if roster else {}
    leave_templates(out)
    policy = read_policy(out, checks, Roster(tuple((people | enrolled).values())))

    batch = _Batch(checks, Library(chamber.folder), memory.marking_version(chamber), out, show_answers)
    queue = ((submission, policy.terms(submission.student.id)) for submission in submissions)
    processes = min(jobs or pool.cores(), len(submissions))
    summary, rows, afresh = Summary(checks), [], 0
    tqdm.monitor_interval = 0  # Its thread would make forking unsafe.
    with pool.Pool(processes, partial(_adopt, batch), fork=True) as markers:
        results = markers.in_order(_grade_one, queue, batch.crashed)
        for done, marked in tqdm(results, "Marking", len(submissions), unit=" students", disable=None):
            if roster and done.student.id not in enrolled:
                done = replace(done, notes=(*done.notes, STRANGER))
            summary.add(done, quote(_feedback_path(done.student)))
            rows.append(grades_row(done, checks))
            afresh += marked
    for person in enrolled.values():
        if person.id not in sent:
            nothing = Submission(Student(person.id, person.name), ())
            absent = batch.conclude((nothing, policy.terms(person.id)), None)
            summary.add(absent, quote(_feedback_path(absent.student)))
            rows.append(grades_row(absent, checks))
    write(out / GRADES, grades_csv(rows, checks))
    write(out / REPORT, page("report", checks=checks, summary=summary))

    warnings = policy.warnings + [f"{name} is in no student's folder, and was left out" for name in ignored]
    untimed = sum(policy.terms(student).submitted is None for student in sent)
    if policy.rules.due and untimed:
        warnings.append(
            f"{untimed} students have no time in {DATES}; only an LMS's late flag can make them late"
        )
    return _closing(summary, afresh, warnings, out)


def _closing(summary: Summary, afresh: int, warnings: list[str], out: Path) -> list[str]:
    counts = Counter(line.status for line in summary.lines)
    lines = [
        ", ".join(f"{count} {status}" for status, count in counts.items()) + f"; {afresh} marked afresh."
    ]
    unreadable = [f"{line.student}: {line.notes}" for line in summary.lines if line.status == "unreadable"]
    for group in (unreadable, warnings):
        lines += group[:MAX_LISTED] + [f"… and {len(group) - MAX_LISTED} more"] * (len(group) > MAX_LISTED)
    for note, heading in _WORTH_SAYING.items():
        if students := [line.student for line in summary.lines if note in line.notes]:
            lines.append(
                f"{heading} ({len(students)}): {', '.join(students[:5])}" + ", …" * (len(students) > 5)
            )
    return [*lines, f"Wrote {out / GRADES}, {out / REPORT} and {out / 'feedback'}."]
