"""The class behind the service: its rules as they stand now, and each student's grade under them."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from bpl_kernel.course.chamber.manifest import Chamber, open_chamber
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.checks import Assignment
from bpl_kernel.course.grading.memory import marking_version, remembered_checks
from bpl_kernel.course.grading.record import Grade, Student, finish
from bpl_kernel.course.grading.rules import DATES, MANUAL, RULES, Policy, Terms, read_policy
from bpl_kernel.course.roster import Roster, plain
from bpl_kernel.course.service.store import Attempt, Store
from bpl_kernel.exercises.kind import short_hash


@dataclass(frozen=True)
class Edition:
    """The chamber as it was last read. A result of another `version` is marked again."""

    chamber: Chamber
    checks: Assignment
    text: str
    version: str

    def version_with(self, personal: bool) -> str:
        """What a stored result depends on: the chamber, and whose variants it is marked on."""
        return short_hash(self.version, personal)


def read_edition(chamber: Chamber, folder: Path) -> Edition:
    # Students wait while the service restarts, so an unchanged chamber is not sealed again.
    checks = remembered_checks(chamber, folder)
    text = checks.dumps()
    return Edition(chamber, checks, text, short_hash(marking_version(chamber), text))


class Office:
    def __init__(self, chamber: Chamber, folder: Path, store: Store, roster: Roster | None) -> None:
        self.store = store
        self.edition = read_edition(chamber, folder)
        self.names = {person.id: person.name for person in roster.people} if roster else {}
        self.problem = ""
        self._folder, self._roster = folder, roster
        self._stamps = self._file_stamps()
        self._policy = read_policy(folder, self.edition.checks, roster)

    def reread(self) -> None:
        """Take up a corrected chamber."""
        self.edition = read_edition(open_chamber(self.edition.chamber.folder), self._folder)

    def _file_stamps(self) -> list[int]:
        files = [self._folder / name for name in (RULES, DATES, MANUAL)]
        return [file.stat().st_mtime_ns if file.exists() else 0 for file in files]

    @property
    def policy(self) -> Policy:
        """The files as last saved; if one now has a mistake, as they were before, with `problem` set."""
        if (stamps := self._file_stamps()) != self._stamps:
            try:
                self._policy, self.problem = read_policy(self._folder, self.edition.checks, self._roster), ""
            except CourseError as error:
                self.problem = f"{error}. The rules from before this change still apply."
                logging.getLogger(__name__).error(self.problem)
            self._stamps = stamps
        return self._policy

    @property
    def version(self) -> str:
        return self.edition.version_with(self.policy.rules.personal)

    def terms(self, student: str, submitted: datetime | None = None) -> Terms:
        terms = self.policy.terms(student if self._roster else plain(student))
        return replace(terms, submitted=submitted, manual=terms.manual | self.store.manual(student))

    def shows_hidden(self, student: str) -> bool:
        terms = self.terms(student)
        past_due = terms.deadline is not None and datetime.now(UTC) > terms.deadline
        return terms.rules.hidden_results == "always" or (
            terms.rules.hidden_results == "after_due" and past_due
        )

    def grade(self, attempt: Attempt, hidden: bool) -> Grade:
        student = Student(attempt.student, self.names.get(attempt.student, ""))
        result = self.store.result(attempt, self.version, hidden)
        if result is None:
            return Grade(student, "waiting")
        return finish(student, result, self.terms(attempt.student, attempt.when), self.edition.checks)

    def history(self, student: str, hidden: bool) -> tuple[list[tuple[Attempt, Grade]], Attempt | None]:
        """Each attempt with its grade, and the one that counts."""
        graded = [(attempt, self.grade(attempt, hidden)) for attempt in self.store.attempts(student)]
        best = self.policy.rules.counts == "best"

        def rank(pair: tuple[Attempt, Grade]) -> tuple[bool, float, float]:
            attempt, grade = pair
            score = -1 if grade.score is None else grade.score
            return best and grade.status == "waiting", score if best else 0, attempt.chosen

        return graded, max(graded, key=rank)[0] if graded else None

    def final_grades(self) -> Iterator[Grade]:
        for student in sorted({*self.names, *self.store.students()}):
            graded, counted = self.history(student, hidden=True)
            if counted is None:
                absent = Student(student, self.names.get(student, ""))
                yield finish(absent, None, self.terms(student), self.edition.checks)
            yield from (grade for attempt, grade in graded if attempt == counted)
