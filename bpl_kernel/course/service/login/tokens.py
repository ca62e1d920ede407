"""Logging in with a token that the service issued."""

import secrets
from pathlib import Path
from typing import Any

from tornado.httputil import url_concat
from tornado.web import RequestHandler

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.sheets import as_text, dumps
from bpl_kernel.course.gradebook.database import Database
from bpl_kernel.course.gradebook.people import Person, plain
from bpl_kernel.course.gradebook.roster import Roster
from bpl_kernel.course.service.login import User, bearer

INSTRUCTOR = "instructor"
COOKIE = "chambers-token"


class Tokens:
    prefix = "/"

    def __init__(self, database: Database, roster: Roster) -> None:
        self._database = database
        self._people = {plain(person.id): person for person in roster.people}
        self.routes: list[Any] = []
        if INSTRUCTOR in self._people:
            raise CourseError(f"the ID {INSTRUCTOR} is kept for you; take it off the roster")
        self._people = {INSTRUCTOR: Person(INSTRUCTOR), **self._people}

    def issue(self, folder: Path, again: str) -> Path | None:
        """Make the missing tokens, and a new one for `again`. Gives the only file that holds them."""
        if again and plain(again) not in self._people:
            raise CourseError(f"{again} is not on the roster, so there is no token to replace")
        held = self._database.token_holders() - {plain(again)}
        tokens = {p: "t" + secrets.token_hex(20) for name, p in self._people.items() if name not in held}
        if not tokens:
            return None
        numbered = (folder / f"tokens{f'-{n}' * (n > 1)}.csv" for n in range(1, 10**6))
        file = next(candidate for candidate in numbered if not candidate.exists())
        file.touch(mode=0o600)
        rows = [(as_text(person.id), as_text(person.name), token) for person, token in tokens.items()]
        file.write_bytes(dumps([("student", "name", "token"), *rows]).encode())
        self._database.keep_tokens({person.id: token for person, token in tokens.items()})
        return file

    def holder(self, token: str) -> User | None:
        person = self._people.get(self._database.holder(token.strip()))
        return User(person.id, person.id == INSTRUCTOR) if person else None

    async def user(self, handler: RequestHandler) -> User | None:
        return self.holder(bearer(handler) or handler.get_cookie(COOKIE) or "")

    def login_address(self, handler: RequestHandler) -> str:
        return url_concat("/login", {"next": handler.request.path} if handler.request.path != "/" else {})
