"""The pages: a student's attempts and feedback, and the instructor's view of the class."""

from urllib.parse import quote

from tornado.ioloop import IOLoop

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.sheets import number as read_number
from bpl_kernel.course.grading.record import GRADES, grades_csv, grades_row
from bpl_kernel.course.grading.rules import Manual, check_manual
from bpl_kernel.course.grading.summary import Summary
from bpl_kernel.course.roster import file_name
from bpl_kernel.course.service.handler import Handler, RefusalError
from bpl_kernel.course.service.identity import COOKIE, Tokens

MAX_COMMENT = 10_000


class Login(Handler):
    needs_user = False

    def get(self) -> None:
        self.show("login")

    def post(self) -> None:
        tokens, token = self.service.identities, self.get_body_argument("token", "")
        if not token:
            self.clear_cookie(COOKIE)
        elif isinstance(tokens, Tokens) and tokens.holder(token):
            secure = "https" in (self.request.protocol, self.request.headers.get("X-Forwarded-Proto"))
            self.set_cookie(COOKIE, token, httponly=True, samesite="Lax", secure=secure)
        else:
            raise RefusalError(401, "the service does not know that token; check it with your instructor.")
        self.redirect(self.prefix)


class Home(Handler):
    def get(self) -> None:
        self.redirect(
            self.prefix + "class" if self.user.is_instructor else _address(self.prefix, self.user.id)
        )


def _address(prefix: str, student: str) -> str:
    return f"{prefix}students/{quote(student, safe='')}"


class _AboutStudent(Handler):
    def hidden_for(self, student: str) -> bool:
        """Whether this user sees the hidden results of `student`, if they may see that student at all."""
        if not self.user.is_instructor and student != self.user.id:
            raise RefusalError(403, "you can see only your own work.")
        return self.user.is_instructor or self.office.shows_hidden(student)


class Attempts(_AboutStudent):
    def get(self, student: str) -> None:
        hidden = self.hidden_for(student)
        history, counted = self.office.history(student, hidden)
        self.show(
            "attempts",
            student=self.office.names.get(student) or student,
            here=_address(self.prefix, student),
            history=history,
            counted=counted,
            terms=self.office.terms(student),
            hidden=hidden,
        )


class Feedback(_AboutStudent):
    def get(self, student: str, number: str) -> None:
        hidden = self.hidden_for(student)
        attempt = self.attempt(student, number)
        self.show(
            "feedback",
            attempt=attempt,
            grade=self.office.grade(attempt, hidden),
            here=_address(self.prefix, student),
            hidden=hidden,
            manual=self.office.terms(student).manual,
            show_answers=self.user.is_instructor,
        )


class Download(_AboutStudent):
    def get(self, student: str, number: str) -> None:
        self.hidden_for(student)
        packed = self.office.store.work(self.attempt(student, number))
        self.set_header("Content-Type", "application/zip")
        self.set_header(
            "Content-Disposition", f"attachment; filename={quote(file_name(student))}-{number}.zip"
        )
        self.finish(packed)


class ManualMark(Handler):
    needs_instructor = True

    def post(self, student: str, number: str) -> None:
        self.attempt(student, number)
        score, comment = (self.get_body_argument(name, "") for name in ("score", "comment"))
        if len(comment) > MAX_COMMENT:
            raise RefusalError(413, f"a comment can have at most {MAX_COMMENT:,} characters.")
        try:
            manual = Manual(read_number(score) if score else None, comment)
            exercise = check_manual(
                self.office.edition.checks, self.get_body_argument("exercise", ""), manual
            )
        except ValueError as error:
            raise RefusalError(400, f"{error}.") from None
        self.office.store.keep_manual(student, exercise, manual)
        self.redirect(f"{_address(self.prefix, student)}/{number}#{exercise}")


class Class(Handler):
    needs_instructor = True

    async def get(self) -> None:
        def summarise() -> Summary:
            summary = Summary(self.office.edition.checks)
            for grade in self.office.final_grades():
                summary.add(
                    grade, "" if grade.status == "missing" else _address(self.prefix, grade.student.id)
                )
            return summary

        summary = await IOLoop.current().run_in_executor(None, summarise)
        policy = self.office.policy
        problems = list(filter(None, [self.office.problem, *policy.warnings]))
        self.show("class", summary=summary, rules=policy.rules, problems=problems)

    async def post(self) -> None:
        try:
            await IOLoop.current().run_in_executor(None, self.office.reread)
        except CourseError as error:
            raise RefusalError(
                400, f"nothing was regraded, because the chamber has a fault.\n{error}"
            ) from None
        self.service.marker.wake.set()
        self.redirect(self.prefix + "class")


class Grades(Handler):
    needs_instructor = True

    async def get(self) -> None:
        checks = self.office.edition.checks
        rows = (grades_row(grade, checks) for grade in self.office.final_grades())
        text = await IOLoop.current().run_in_executor(None, grades_csv, rows, checks)
        self.set_header("Content-Type", "text/csv; charset=utf-8")
        self.set_header("Content-Disposition", f"attachment; filename={GRADES}")
        await self.finish(text)
