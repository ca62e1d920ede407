"""The pages: a student's attempts and feedback, and the instructor's view of the class."""

import re
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import quote

from tornado.ioloop import IOLoop

from bpl_kernel.course.chamber.manifest import open_chamber
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.sheets import number as read_number
from bpl_kernel.course.gradebook.edition import read_edition
from bpl_kernel.course.gradebook.grades import Manual, answer_code, final_grade, grade_of
from bpl_kernel.course.gradebook.inputs import check_manual
from bpl_kernel.course.gradebook.people import Person, file_name
from bpl_kernel.course.gradebook.report import GRADES, MOVED, Summary, grades_csv, grades_row, moved_csv
from bpl_kernel.course.service.handler import Handler, RefusalError
from bpl_kernel.course.service.login.tokens import COOKIE, Tokens

MAX_COMMENT = 10_000


class LogIn(Handler):
    needs_user = False

    @property
    def _next(self) -> str:
        """Only ever one of our own pages."""
        path = self.get_argument("next", "")
        return path if re.fullmatch(r"/\w[\w/%.~-]*", path, re.ASCII) else self.prefix

    def get(self) -> None:
        self.show("login", next=self._next)

    def post(self) -> None:
        tokens, token = self.service.login, self.get_body_argument("token", "")
        if not token:
            self.clear_cookie(COOKIE)
        elif isinstance(tokens, Tokens) and tokens.holder(token):
            secure = "https" in (self.request.protocol, self.request.headers.get("X-Forwarded-Proto"))
            self.set_cookie(COOKIE, token, httponly=True, samesite="Lax", secure=secure)
        else:
            raise RefusalError(401, "the service does not know that token; check it with your instructor.")
        self.redirect(self._next)


class Home(Handler):
    def get(self) -> None:
        self.redirect(
            self.prefix + "class" if self.user.is_instructor else _address(self.prefix, self.user.id)
        )


def _address(prefix: str, student: str) -> str:
    return f"{prefix}students/{quote(student, safe='')}"


class _AboutStudent(Handler):
    def subject(self, student: str) -> Person:
        """Whose page it is, if this user may see it: their own, or a teammate's whose work they share."""
        person, asking = self.book.person(student), self.book.person(self.user.id)
        shared = {attempt.person for attempt in self.book.attempts(asking, results=False)[0]}
        if not (self.user.is_instructor or person == asking or person.key in shared):
            raise RefusalError(403, "you can see only your own work.")
        return person

    @property
    def hidden(self) -> bool:
        """Whether this user sees the results of hidden checks."""
        return self.user.is_instructor or self.book.shows_hidden(self.book.person(self.user.id))


class Attempts(_AboutStudent):
    def get(self, student: str) -> None:
        person = self.subject(student)
        # A teammate's page would show their own extension and manual marks.
        person = person if self.user.is_instructor else self.book.person(self.user.id)
        assignment, record = self.book.assignment, self.book.record(person)
        history = [
            (grade_of(assignment, record, attempt, self.hidden), self.book.people[attempt.person])
            for attempt in record.attempts
        ]
        self.show(
            "attempts",
            person=person,
            history=[(grade, sender, _address(self.prefix, sender.id)) for grade, sender in history],
            counted=final_grade(assignment, record, self.hidden).attempt,
            terms=record.terms,
            hidden=self.hidden,
        )


class Feedback(_AboutStudent):
    def get(self, student: str, number: str) -> None:
        person = self.subject(student)
        reader = person if self.user.is_instructor else self.book.person(self.user.id)
        record = self.book.record(reader)
        self.show(
            "feedback",
            grade=grade_of(self.book.assignment, record, self.attempt(person, number), self.hidden),
            here=_address(self.prefix, person.id),
            rules=record.terms.rules,
            hidden=self.hidden,
            show_answers=self.user.is_instructor,
        )


class Download(_AboutStudent):
    def get(self, student: str, number: str) -> None:
        packed = self.book.store.work(self.attempt(self.subject(student), number).id)
        self.set_header("Content-Type", "application/zip")
        self.set_header(
            "Content-Disposition", f"attachment; filename={quote(file_name(student))}-{number}.zip"
        )
        self.finish(packed)


class ManualMark(Handler):
    needs_instructor = True

    def post(self, student: str, number: str) -> None:
        book, person = self.book, self.book.person(student)
        attempt = self.attempt(person, number)
        score, comment, exercise = (
            self.get_body_argument(name, "") for name in ("score", "comment", "exercise")
        )
        if len(comment) > MAX_COMMENT:
            raise RefusalError(413, f"a comment can have at most {MAX_COMMENT:,} characters.")
        try:
            manual = Manual(exercise, read_number(score) if score else None, comment)
            entry = check_manual(book.assignment, manual)
        except ValueError as error:
            raise RefusalError(400, f"{error}.") from None
        if attempt.result is None:
            raise RefusalError(409, "that attempt is still being read; try again in a moment.")
        if entry:
            read = next(
                (mark.answer for mark in attempt.result.marks if mark.exercise.lower() == entry.id.lower()),
                "",
            )
            manual = replace(manual, exercise=entry.id, answer=answer_code(read), points=entry.points)
        book.store.keep_manual(person, manual, self.user.id, book.clock())
        self.service.marker.queue.settle(person)
        self.redirect(f"{_address(self.prefix, person.id)}/{number}#{manual.exercise}")


class Class(Handler):
    needs_instructor = True

    async def get(self) -> None:
        book = self.book

        def summarise() -> Summary:
            self.service.marker.queue.take_up_changes()
            summary = Summary(book.assignment)
            for grade in book.grades():
                summary.add(grade, _address(self.prefix, grade.person.id) if grade.attempt else "")
            return summary

        summary = await IOLoop.current().run_in_executor(None, summarise)
        problems = [*book.policy.problems, *book.policy.warnings]
        self.show(
            "class", summary=summary, rules=book.policy.rules, problems=problems, moves=book.store.moves()
        )

    async def post(self) -> None:
        def reread() -> None:
            self.book.edition = read_edition(open_chamber(self.book.edition.chamber.folder), self.book.folder)

        try:
            await IOLoop.current().run_in_executor(None, reread)
        except CourseError as error:
            raise RefusalError(
                400, f"nothing was regraded, because the chamber has a fault.\n{error}"
            ) from None
        self.service.marker.queue.retry_failures()
        self.service.marker.wake.set()
        self.redirect(self.prefix + "class")


class _Sheet(Handler):
    needs_instructor = True

    async def send(self, name: str, make: Callable[[], str]) -> None:
        def text() -> str:
            self.service.marker.queue.take_up_changes()
            return make()

        content = await IOLoop.current().run_in_executor(None, text)
        self.set_header("Content-Type", "text/csv; charset=utf-8")
        self.set_header("Content-Disposition", f"attachment; filename={name}")
        await self.finish(content)


class Grades(_Sheet):
    async def get(self) -> None:
        assignment = self.book.assignment
        await self.send(
            GRADES, lambda: grades_csv((grades_row(g, assignment) for g in self.book.grades()), assignment)
        )


class Moved(_Sheet):
    async def get(self) -> None:
        await self.send(MOVED, lambda: moved_csv(self.book.store.moves(), self.book.policy.rules.zone))
