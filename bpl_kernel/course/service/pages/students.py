"""One student's attempts and feedback, with their queries and what an instructor may change there."""

import asyncio
from collections.abc import Mapping
from urllib.parse import quote

from bpl_kernel.course.formats.dates import deadline_from
from bpl_kernel.course.gradebook import admission, by_hand, queries
from bpl_kernel.course.gradebook.by_hand import ChangedError, Typed, given_in, version_of
from bpl_kernel.course.gradebook.grades import Attempt, Record, final_grade, grade_of
from bpl_kernel.course.gradebook.people import Person, file_name, plain
from bpl_kernel.course.service.handler import Handler, RefusalError
from bpl_kernel.course.service.pages.home import show_home
from bpl_kernel.exercises.feedback import points

CHUNK = 1 << 18
_NOT_YOURS = "you can see only your own work."


class _AboutStudent(Handler):
    def subject(self, student: str) -> Person:
        """Whose page it is, if this user may see it: their own, or a teammate's whose work they share."""
        person, asking = self.book.person(student), self.book.person(self.user.id)
        shared = {attempt.person for attempt in self.book.attempts(asking, results=False)[0]}
        if not (self.user.is_instructor or person == asking or person.key in shared):
            raise RefusalError(403, _NOT_YOURS)
        if person != asking and not person.key and self.course.roster:
            raise RefusalError(404, f"there is no student {student[:80]}.")
        return person

    def record(self, person: Person) -> tuple[Record, bool]:
        """What this user sees of a subject's, and whether that takes in the hidden checks."""
        if self.user.is_instructor:
            return self.book.record(person), True
        # A teammate's would show their own extension and manual marks.
        reader = self.book.person(self.user.id)
        return self.book.seen_by(reader), self.book.shows_hidden(reader)

    def numbered(self, person: Person, number: str) -> Attempt | None:
        """Attempt 0 is having handed in nothing that counts, which an instructor can still mark."""
        if int(number) or any(a.may_count for a in self.book.attempts(person, results=False)[0]):
            return self.attempt(person, number)
        return None

    async def show_attempts(self, student: str, typed: str = "", fault: object = "") -> None:
        record, hidden = self.record(self.subject(student))
        book, person = self.book, record.person
        await self.show(
            "attempts",
            person=person,
            history=[
                (grade_of(book.assignment, record, attempt, hidden), book.people[attempt.person])
                for attempt in record.attempts
            ],
            final=final_grade(book.assignment, record, hidden),
            terms=record.terms,
            hidden=hidden,
            moves=[move for move in book.store.moves() if move.student == person.id]
            if self.user.is_instructor
            else [],
            needs_accepting=admission.needs_accepting(book, person),
            granted=book.policy.granted.get(plain(person.id)),
            in_file="extension" in book.policy.dates.get(plain(person.id), {}),
            typed=typed,
            fault=fault,
        )

    async def show_feedback(
        self, student: str, number: str, typed: Mapping[str, Typed], faults: Mapping[str, object]
    ) -> None:
        """What was `typed` for an exercise is shown again beside its fault."""
        book, person = self.book, self.subject(student)
        (record, hidden), attempt = self.record(person), self.numbered(person, number)
        grade, forms = grade_of(book.assignment, record, attempt, hidden), {}
        answered = {mark.exercise for mark in grade.marks if mark.answer}
        for exercise in ("", *(entry.id for entry in book.assignment.entries)):
            given = given_in(grade, exercise)
            score = "" if given is None or given.score is None else points(given.score, 4)
            # A score for an answer that was left blank is most likely for work on paper.
            on_paper = given.on_paper if given and score else bool(grade.marks) and exercise not in answered
            comment = given.comment if given else ""
            forms[exercise] = Typed(score, comment, version_of(given), on_paper=on_paper)
        show_answers = self.user.is_instructor or book.shows_answers(record.person)
        if show_answers and grade.answers and not self.user.is_instructor:
            await asyncio.to_thread(admission.keep_shown, book, record.person)
        await self.show(
            "feedback",
            grade=grade,
            sender=person,
            number=int(number),
            hidden=hidden,
            show_answers=show_answers,
            queries=queries.queries_in(book.store, record.person),
            late_share=record.terms.rules.late_share(
                record.terms.days_late(attempt.when) if attempt and attempt.when else grade.days_late
            ),
            forms=forms,
            typed=typed,
            faults=faults,
        )


class Attempts(_AboutStudent):
    async def get(self, student: str) -> None:
        if self.chamber:
            return await self.show_attempts(student)
        if not (self.user.is_instructor or plain(student) == plain(self.user.id)):
            raise RefusalError(403, _NOT_YOURS)
        return await show_home(self, student)


class Extension(_AboutStudent):
    needs = "instructor"

    async def post(self, student: str) -> None:
        book, person, typed = self.book, self.subject(student), self.field("until")
        rules = book.policy.rules
        try:
            until = deadline_from(typed, rules.zone) if typed and not self.field("withdraw") else None
            if until is None and not self.field("withdraw"):
                raise ValueError("give the new due date")
            if until and (rules.due is None or until <= rules.due):
                due = f"is due {rules.local(rules.due)}" if rules.due else "has no due date"
                raise ValueError(f"that would extend nothing, as the chamber {due}")
        except ValueError as error:
            self.set_status(400)
            return await self.show_attempts(student, typed, error)
        book.extend(person, until, self.user.id)
        await asyncio.to_thread(self.served.ledger.settle_changes)
        return self.redirect(self.at(None, "students", person.id))


class Admit(_AboutStudent):
    needs = "instructor"

    async def post(self, student: str, number: str) -> None:
        attempt = self.attempt(person := self.subject(student), number)
        ruling = next((ruling for ruling in admission.RULINGS if ruling == self.field("admission")), None)
        if not attempt.admission:
            raise RefusalError(400, f"attempt {number} came before the model answers, and needs no ruling.")
        if ruling is None:
            raise RefusalError(400, f"admission should be one of {', '.join(admission.RULINGS)}.")
        await asyncio.to_thread(admission.decide, self.served.ledger, attempt, ruling, self.user.id)
        self.course.wake.set()
        self.redirect(self.at(None, "students", person.id))


class Feedback(_AboutStudent):
    async def get(self, student: str, number: str) -> None:
        await self.show_feedback(student, number, {}, {})


class Download(_AboutStudent):
    async def get(self, student: str, number: str) -> None:
        store, attempt = self.book.store, self.attempt(self.subject(student), number)
        self.attach(f"{file_name(student)}-{number}.zip", "application/zip")
        for start in range(0, store.size(attempt.id), CHUNK):
            self.write(store.work(attempt.id, start, CHUNK))
            await self.flush()


class ManualMarks(_AboutStudent):
    """The page is one form, so that saving one mark loses nothing typed beside another."""

    needs = "instructor"

    async def post(self, student: str, number: str) -> None:
        person, typed = self.book.enrolled(self.subject(student).id), {}
        attempt = self.numbered(person, number)
        for exercise in ("", *(entry.id for entry in self.book.assignment.entries)):
            score, comment, seen, *shown = (
                self.field(f"{name}-{exercise}") for name in ("score", "comment", "seen", "was", "said")
            )
            ticked, was_ticked = self.field(f"paper-{exercise}"), self.field(f"was-paper-{exercise}")
            on_paper = bool(ticked) if was_ticked else None
            if [score, comment] != shown or (score and on_paper not in (None, was_ticked == "yes")):
                typed[exercise] = Typed(score, comment, seen, on_paper=on_paper)
        ledger = self.served.ledger
        faults = await asyncio.to_thread(by_hand.mark_student, ledger, person, attempt, typed, self.user.id)
        self.course.wake.set()
        if not faults:
            return self.redirect(f"{self.at(None, 'students', person.id, number)}#{quote(self.field('at'))}")
        self.set_status(409 if any(isinstance(fault, ChangedError) for fault in faults.values()) else 400)
        return await self.show_feedback(student, number, {name: typed[name] for name in faults}, faults)


class Ask(_AboutStudent):
    async def post(self, student: str, number: str) -> None:
        book, person = self.book, self.subject(student)
        attempt, asking = self.attempt(person, number), book.person(self.user.id)
        if attempt.id not in (own.id for own in book.attempts(asking, results=False)[0]):
            raise RefusalError(403, "only a student whose work it is can query its mark.")
        if (entry := book.assignment.by_id.get(self.field("exercise").lower())) is None:
            raise RefusalError(404, "there is no such exercise.")
        try:
            queries.ask(book.store, asking, attempt, entry.id, text := self.field("comment"), book.clock())
        except ValueError as error:
            self.set_status(400)
            return await self.show_feedback(
                student, number, {entry.id: Typed(comment=text)}, {entry.id: error}
            )
        return self.redirect(f"{self.at(None, 'students', person.id, number)}#{quote(entry.id)}")
