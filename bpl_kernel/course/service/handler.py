"""What every request has in common: who is asking, of which chamber, and how a refusal looks."""

import asyncio
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, ClassVar
from urllib.parse import quote

from tornado.web import Finish, HTTPError, RequestHandler

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.gradebook.book import Gradebook
from bpl_kernel.course.gradebook.grades import Attempt
from bpl_kernel.course.gradebook.pages import Typesetter, content_policy, page
from bpl_kernel.course.gradebook.people import Person
from bpl_kernel.course.gradebook.roster import Role
from bpl_kernel.course.service.login import Login, User, bearer
from bpl_kernel.course.service.login.tokens import Local, Tokens
from bpl_kernel.course.service.served import Served, ServedCourse

UNKNOWN_TOKEN = "the service does not know that token; check it with your instructor."


class RefusalError(HTTPError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(status)
        self.message = message


@dataclass(frozen=True)
class Service:
    """`writer` stores hand-ins off the event loop, and `recent` holds the times of each student's latest."""

    course: ServedCourse
    login: Login
    writer: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1))
    recent: dict[str, list[float]] = field(default_factory=dict)


class Handler(RequestHandler):
    """`needs` is the least role that may ask, and None lets anyone.

    `chamber` is the one that the address names, or the only one. It is None for a course's own pages.
    """

    is_api = False
    needs: ClassVar[Role | None] = "student"
    user = User("")
    chamber: Served | None = None

    def initialize(self) -> None:
        self.service: Service = self.settings["service"]
        self.course: ServedCourse = self.service.course
        self.prefix: str = self.service.login.prefix

    def set_default_headers(self) -> None:
        self.set_header("Content-Security-Policy", f"{content_policy()}; frame-ancestors 'none'")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Referrer-Policy", "same-origin")
        self.set_header("Cache-Control", "no-store")

    async def prepare(self) -> None:
        # The API takes no cookies, so another site cannot use it in a student's name.
        user = await self.service.login.user(self) if bearer(self) or not self.is_api else None
        if user is None and self.needs:
            if self.is_api or bearer(self) or self.request.method != "GET":
                raise RefusalError(401, UNKNOWN_TOKEN)
            self.redirect(self.service.login.login_address(self))
            raise Finish
        self.user = user or User("")
        if self.needs and not self.user.may_act_as(self.needs):
            who = "an instructor" if self.needs == "instructor" else "a marker or an instructor"
            raise RefusalError(403, f"only {who} can do that.")
        if self.request.method == "POST" and not self.is_api:
            # Checked only now, since JupyterHub ties the form's token to the user.
            try:
                self.check_xsrf_cookie()
            except HTTPError:
                raise RefusalError(
                    403, "that form is out of date, or is not ours; reload the page."
                ) from None
        self.course.refresh()
        if name := self.path_kwargs.pop("chamber", None):
            self.chamber = self.named(name)
        elif self.course.file is None:
            (self.chamber,) = self.course.chambers.values()

    @property
    def visible(self) -> list[Served]:
        """Only an instructor learns anything of a chamber before it opens."""
        return list(self.course.chambers.values()) if self.user.is_instructor else self.course.opened

    def named(self, name: str, status: int = 404) -> Served:
        for served in self.visible:
            if served.name == name:
                return served
        taken = ", ".join(served.name for served in self.visible) or "no chamber yet"
        raise RefusalError(status, f"this service takes {taken}, and not {name[:80]}.")

    @property
    def served(self) -> Served:
        if self.chamber is None:
            raise RefusalError(404, "this is a course, so the address must name one of its chambers.")
        return self.chamber

    @property
    def book(self) -> Gradebook:
        return self.served.book

    def at(self, served: Served | None = None, *parts: object) -> str:
        """The address of one of a chamber's pages."""
        within = ("chambers", (served or self.served).name) if self.course.file else ()
        return self.prefix + "/".join(quote(str(part), safe="") for part in (*within, *parts))

    @property
    def protocol(self) -> str:
        """As the user's browser has it, behind any proxy."""
        return (
            "https"
            if "https" in (self.request.protocol, self.request.headers.get("X-Forwarded-Proto"))
            else "http"
        )

    def field(self, name: str) -> str:
        return self.get_body_argument(name, "").replace("\r\n", "\n")

    def attempt(self, person: Person, number: str) -> Attempt:
        for attempt in self.book.store.attempts(person):
            if attempt.number == int(number):
                return attempt
        raise RefusalError(404, f"there is no attempt {number}.")

    def _common(self) -> dict[str, Any]:
        common = {
            "course": self.course,
            "user": self.user,
            "prefix": self.prefix,
            "at": self.at,
            "xsrf": self.xsrf_token.decode(),
            "can_log_out": isinstance(self.service.login, Tokens),
            "is_local": isinstance(self.service.login, Local),
            "served": self.chamber,
        }
        if self.chamber:
            book = self.chamber.book
            common |= {"assignment": book.assignment, "rules": book.policy.rules, "typeset": Typesetter(book)}
        return common

    async def show(self, template: str, **values: Any) -> None:
        self.finish(await asyncio.to_thread(page, f"service/{template}", **self._common() | values))

    def attach(self, name: str, kind: str) -> None:
        self.set_header("Content-Type", kind)
        self.set_header("Content-Disposition", f"attachment; filename={quote(name)}")

    def write_error(self, status_code: int, **details: Any) -> None:
        error = details.get("exc_info", (None, None))[1]
        message = error.message if isinstance(error, RefusalError) else f"{self._reason.lower()}."
        if isinstance(error, sqlite3.OperationalError | OSError):
            self.set_status(507)
            message = f"the service could not store it ({error}). Nothing was recorded; tell your instructor."
        elif isinstance(error, CourseError) and self.user.is_instructor:
            message = str(error)
        if self.is_api:
            self.finish({"error": message})
            return
        self.chamber = None
        typed = self.get_body_arguments("comment") if self.request.method == "POST" else []
        self.finish(page("service/error", **self._common(), message=message, typed="".join(typed)))


class NotFound(Handler):
    needs = None

    async def prepare(self) -> None:
        raise RefusalError(404, "there is no such page.")
