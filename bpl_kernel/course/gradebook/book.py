"""One chamber's gradebook: its class, its rules as they stand now, and each student's record under them."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, get_args

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.checks import Assignment
from bpl_kernel.course.formats.sheets import read_limited
from bpl_kernel.course.formats.submission import Work
from bpl_kernel.course.gradebook import manual
from bpl_kernel.course.gradebook.edition import Edition
from bpl_kernel.course.gradebook.grades import Attempt, Grade, Manual, Record, final_grade
from bpl_kernel.course.gradebook.inputs import DATES, MANUAL, RULES, Policy, Reader
from bpl_kernel.course.gradebook.jobs import Job
from bpl_kernel.course.gradebook.people import Match, People, Person, known_as, plain
from bpl_kernel.course.gradebook.roster import Roster
from bpl_kernel.course.gradebook.rules import Rules, Terms
from bpl_kernel.course.gradebook.store import Store
from bpl_kernel.course.marking.variants import Student
from bpl_kernel.course.notes import Note, some
from bpl_kernel.exercises.kind import short_hash

# What students see beyond the rules: no mark by a person, those marks, or the model answers too.
Release = Literal["held", "marks", "answers"]
RELEASES: tuple[Release, ...] = get_args(Release)
_GROUPS = (
    "the roster has groups, so someone who hands nothing in gets their group's work and marks; "
    "set group_work to true or false in the rules"
)


class Gradebook:
    """While `serving`, work is timed as it arrives, and a faulty file leaves the earlier one in force.

    The class is the `roster`, the `others` who have work in a download, and anyone who has handed in.
    A chamber of a course has its `course_rules`, and reads no rules.toml.
    """

    def __init__(
        self,
        folder: Path,
        store: Store,
        edition: Edition,
        roster: Roster | None,
        others: Sequence[Person] = (),
        serving: bool = False,
        clock: Callable[[], float] = time.time,
        course_rules: Rules | None = None,
    ) -> None:
        self.folder, self.store, self.edition, self.clock = folder, store, edition, clock
        self.serving, self.course_rules = serving, course_rules
        self._listed = {plain(person.id) for person in roster.people} if roster else None
        # Someone's LMS IDs come with their work, so `others` may know more of them than the roster does.
        people = {plain(person.id): person for person in (*(roster.people if roster else ()), *others)}
        enrolled = store.database.enrol(list(people.values()))
        stored = store.database.people()
        self._set_class([*(stored[key] for key in store.senders() if serving), *enrolled])
        self._files = [folder / name for name in (RULES, DATES, MANUAL)[bool(course_rules) :]]
        self._reading = threading.RLock()
        self._read: tuple[object, Policy] = (None, Policy())

    def _set_class(self, people: Iterable[Person]) -> None:
        self.people = dict(sorted({person.key: person for person in people}.items(), key=lambda p: p[1].id))
        self._by_id = {plain(person.id): person for person in self.people.values()}
        self._class = People(self.people.values())
        self._roster_hash = short_hash(
            *((p.id, sorted(p.ids), p.group) for p in self.people.values() if self._is_listed(p))
        )

    def _is_listed(self, person: Person) -> bool:
        return plain(person.id) in (self._listed or ())

    @property
    def assignment(self) -> Assignment:
        return self.edition.assignment

    @property
    def now(self) -> datetime:
        return datetime.fromtimestamp(self.clock(), UTC)

    def person(self, identity: str) -> Person:
        """Someone who is not in the class yet has no key."""
        return self._by_id.get(plain(identity)) or known_as(identity)

    def enrolled(self, identity: str) -> Person:
        with self._reading:
            if not self.person(identity).key:
                self._set_class([*self.people.values(), *self.store.database.enrol([known_as(identity)])])
            return self.person(identity)

    @property
    def policy(self) -> Policy:
        """The instructor's files as they were last saved."""
        stamps: list[object] = [
            self.edition.source,
            self.course_rules,
            len(self.people) if self._listed else 0,
        ]
        for file in self._files:
            with suppress(OSError):
                stat = file.stat()
                stamps.append((file, stat.st_mtime_ns, stat.st_size))
        if stamps != self._read[0]:
            with self._reading:
                if stamps != self._read[0]:
                    self._read = (stamps, self._read_policy())
        return self._read[1]

    def _read_policy(self) -> Policy:
        reader = Reader(self.folder, self.assignment, self._whom, self._stood, self.serving)
        policy = Policy(self.course_rules or Rules(), granted=self.store.extensions())
        for name in (file.name for file in self._files):
            try:
                text = read_limited(self.folder / name) if (self.folder / name).exists() else ""
                policy = reader.read(policy, name, text)
            except CourseError as error:
                if not self.serving:
                    raise
                mend = "It is not used until that is mended."
                with suppress(CourseError):
                    if earlier := self.store.kept(name):
                        policy = reader.read(policy, name, earlier)
                        mend = "The file as it was before this change still applies."
                policy = replace(policy, problems=(*policy.problems, f"{error}. {mend}"))
            else:
                if self.serving:
                    with suppress(sqlite3.OperationalError):  # A full disk must not hide the rules.
                        self.store.keep(name, text)
        if self.serving and policy.rules.group_work is None and any(p.group for p in self.people.values()):
            policy = replace(policy, warnings=(*policy.warnings, _GROUPS))
        return policy

    def extend(self, person: Person, due: datetime | None, instructor: str) -> None:
        """Grant an extension, or with None withdraw the one that was granted on a page."""
        with self._reading:
            self.store.keep_extension(self.enrolled(person.id), due, instructor, self.clock())
            self._read = (None, self._read[1])

    def _whom(self, text: str) -> Match:
        # A service with no roster cannot tell a slip from someone who is yet to hand in.
        is_open = self.serving and self._listed is None
        return Match((self.person(text),), "id") if is_open else self._class.called(text)

    def _stood(self, person: Person, row: Manual) -> bool:
        return any(
            (old.exercise, old.score) == (row.exercise, row.score) for old in self.store.manual(person)
        )

    @property
    def version(self) -> str:
        """A hash of what a result depends on, apart from the work."""
        rules = self.policy.rules
        personal = rules.personal and (self._roster_hash, rules.group_work)
        return short_hash(self.edition.program, self.edition.source, personal)

    def teammates(self, person: Person) -> list[Person]:
        if not (person.group and self._is_listed(person)) or self.policy.rules.group_work is False:
            return []
        return [mate for mate in self._class.group(person.group) if mate != person and self._is_listed(mate)]

    def job(self, person: Person, read: Callable[[], Work], attempt: int = 0) -> Job:
        ids = [text for who in (person, *self.teammates(person)) for text in who.issued_by("class", "other")]
        # A name made up from an LMS's file says nothing of whose copy this should be.
        student = Student(
            person.id if person.issued_by("class") else "", tuple(ids), self.policy.rules.personal
        )
        return Job(student, read, self.store.latest_result(person, attempt))

    def attempts(self, person: Person, results: bool = True) -> tuple[list[Attempt], list[Note]]:
        """Their own; or else their group's."""
        own = self.store.attempts(person, results)
        sent = {mate: hashes for mate in self.teammates(person) if (hashes := self._sent(mate))}
        theirs, names = (
            set[str]().union(*sent.values()),
            f"{some(mate.id for mate in sent)} of {person.group}",
        )
        if not theirs:
            return own, []
        if not own and not self.serving and len(theirs) > 1:
            return [], [Note("group", f"{names} handed in different work, and the group's is not known")]
        if not any(attempt.may_count for attempt in own) or (self.serving and self.policy.rules.group_work):
            shared = (attempt for mate in sent for attempt in self.store.attempts(mate, results))
            return [*own, *shared], [Note("shared", f"shares the work of {names}")]
        if {attempt.sha256 for attempt in own} == theirs:
            return own, []
        return own, [Note("group", f"{names} handed in too; each is marked on their own")]

    def _sent(self, person: Person) -> set[str]:
        return {attempt.sha256 for attempt in self.store.attempts(person, results=False)}

    def terms(self, person: Person) -> Terms:
        """Those who share work share the latest of their extensions, and any time of submission."""
        terms, mates = self.policy.terms(person), self.teammates(person)
        own = {a.sha256 for a in self.store.attempts(person, False) if a.may_count} if mates else set()
        for mate in mates:
            sent = self._sent(mate)
            if terms.rules.group_work or (sent and not own) or (not self.serving and sent and sent == own):
                theirs = self.policy.terms(mate)
                extension = max(filter(None, (terms.extension, theirs.extension)), default=None)
                terms = replace(terms, extension=extension, submitted=terms.submitted or theirs.submitted)
        return terms

    @property
    def release(self) -> Release | None:
        """With None, which only a chamber served alone has, a person's mark shows as soon as it is given."""
        kept = self.store.kept("release")
        return next((state for state in RELEASES if state == kept), "held" if self.course_rules else None)

    def set_release(self, state: Release) -> None:
        self.store.keep("release", state)

    def shows_hidden(self, person: Person) -> bool:
        return self.terms(person).shows_hidden(self.now, self.release in ("marks", "answers"))

    def shows_answers(self, person: Person, when: datetime | None = None) -> bool:
        """Never to someone who could still hand them in on time."""
        terms = self.terms(person)
        return self.release == "answers" and (terms.due is None or terms.days_late(when or self.now) > 0)

    def seen_by(self, person: Person) -> Record:
        """Their record, without what is held back from them."""
        record = self.record(person)
        return replace(record, manual=()) if self.release == "held" else record

    def record(self, person: Person) -> Record:
        policy, terms, (attempts, notes) = self.policy, self.terms(person), self.attempts(person)
        theirs = (mark for mate in self.teammates(person) for mark in self._manual(mate) if mark.answer)
        given = [replace(mark, origin="teammate") for mark in theirs]
        if self._listed is not None and not self._is_listed(person):
            notes.append(Note("roster", "not on the roster"))
        notes += (Note("rules", problem) for problem in policy.problems)
        return Record(
            person, terms, tuple(attempts), (*given, *self._manual(person)), self.version, tuple(notes)
        )

    def _manual(self, person: Person) -> list[Manual]:
        return manual.in_force(self.store.manual(person), self.policy.manual.get(plain(person.id), []))

    def grade(self, person: Person, hidden: bool = True) -> Grade:
        return final_grade(self.assignment, self.record(person), hidden)

    def grades(self) -> Iterator[Grade]:
        return map(self.grade, self.people.values())
