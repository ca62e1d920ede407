"""What every request has in common: who is asking, and how a refusal looks."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from tornado.web import Finish, HTTPError, RequestHandler

from bpl_kernel.course.gradebook.book import Gradebook
from bpl_kernel.course.gradebook.grades import Attempt
from bpl_kernel.course.gradebook.pages import page
from bpl_kernel.course.gradebook.people import Person
from bpl_kernel.course.service.login import Login, User, bearer
from bpl_kernel.course.service.login.tokens import Tokens
from bpl_kernel.course.service.marker import Marker

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'"


class RefusalError(HTTPError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(status)
        self.message = message


@dataclass(frozen=True)
class Service:
    """`writer` stores hand-ins off the event loop, and `recent` holds the times of each student's latest."""

    book: Gradebook
    login: Login
    marker: Marker
    writer: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1))
    recent: dict[str, list[float]] = field(default_factory=dict)


class Handler(RequestHandler):
    is_api = False
    needs_user = True
    needs_instructor = False
    user: User
    book: Gradebook

    def initialize(self) -> None:
        self.service: Service = self.settings["service"]
        self.book = self.service.book
        self.prefix = self.service.login.prefix

    def set_default_headers(self) -> None:
        self.set_header("Content-Security-Policy", _POLICY)
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Cache-Control", "no-store")

    async def prepare(self) -> None:
        # The API takes no cookies, so another site cannot use it in a student's name.
        user = await self.service.login.user(self) if bearer(self) or not self.is_api else None
        if user is None and self.needs_user:
            if self.is_api or self.request.method != "GET":
                raise RefusalError(
                    401, "the service does not know that token; check it with your instructor."
                )
            self.redirect(self.service.login.login_address(self))
            raise Finish
        self.user = user or User("")
        if self.needs_instructor and not self.user.is_instructor:
            raise RefusalError(403, "only an instructor can do that.")
        if self.request.method == "POST" and not self.is_api:
            # Checked only now, since JupyterHub ties the form's token to the user.
            try:
                self.check_xsrf_cookie()
            except HTTPError:
                raise RefusalError(
                    403, "that form is out of date, or is not ours; reload the page."
                ) from None

    def attempt(self, person: Person, number: str) -> Attempt:
        for attempt in self.book.store.attempts(person):
            if attempt.number == int(number):
                return attempt
        raise RefusalError(404, f"there is no attempt {number}.")

    def show(self, template: str, **values: Any) -> None:
        common = {
            "assignment": self.book.assignment,
            "user": self.user,
            "prefix": self.prefix,
            "xsrf": self.xsrf_token.decode(),
            "can_log_out": isinstance(self.service.login, Tokens),
        }
        self.finish(page(f"service/{template}", **common, **values))

    def write_error(self, status_code: int, **details: Any) -> None:
        error = details.get("exc_info", (None, None))[1]
        message = error.message if isinstance(error, RefusalError) else f"{self._reason.lower()}."
        if isinstance(error, sqlite3.OperationalError):
            self.set_status(507)
            message = f"the service could not store it ({error}). Nothing was recorded; tell your instructor."
        if self.is_api:
            self.finish({"error": message})
        else:
            self.finish(
                page("service/error", assignment=self.book.assignment, prefix=self.prefix, message=message)
            )
