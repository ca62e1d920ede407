"""Logging in with a token that the service issued."""

import secrets
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from tornado.httputil import url_concat
from tornado.web import RequestHandler

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.sheets import as_text, dumps
from bpl_kernel.course.gradebook.database import Database
from bpl_kernel.course.gradebook.people import Person, plain
from bpl_kernel.course.gradebook.roster import Role, Roster
from bpl_kernel.course.service.login import User, bearer

INSTRUCTOR = "instructor"


class ByToken(ABC):
    """A token comes in a header, or from the login page in a cookie."""

    prefix = "/"
    cookie = "chambers-token"

    def __init__(self) -> None:
        self.routes: list[Any] = []

    @abstractmethod
    def holder(self, token: str) -> User | None: ...

    async def user(self, handler: RequestHandler) -> User | None:
        return self.holder(bearer(handler) or handler.get_cookie(self.cookie) or "")

    def login_address(self, handler: RequestHandler) -> str:
        return url_concat("/login", {"next": handler.request.path} if handler.request.path != "/" else {})


class Local(ByToken):
    """Whoever ran `chambers mark`. Others on the machine can reach loopback, but lack the token."""

    def __init__(self, name: str, port: int) -> None:
        super().__init__()
        self.cookie, self.token = f"chambers-mark-{port}", secrets.token_hex(20)
        self._user = User(name, "instructor")

    def holder(self, token: str) -> User | None:
        return (
            self._user
            if secrets.compare_digest(token.encode(errors="replace"), self.token.encode())
            else None
        )


class Tokens(ByToken):
    def __init__(self, database: Database, roster: Roster) -> None:
        super().__init__()
        self._database = database
        self._people: dict[str, tuple[Person, Role]] = {INSTRUCTOR: (Person(INSTRUCTOR), "instructor")}
        self._people |= {plain(person.id): (person, "student") for person in roster.people}
        self._people |= {plain(person.id): (person, role) for person, role in roster.staff}
        if self._people[INSTRUCTOR][1] != "instructor":
            raise CourseError(f"the ID {INSTRUCTOR} is kept for you; take it off the roster")

    def issue(self, folder: Path, again: str) -> Path | None:
        """Make the missing tokens, and a new one for `again`. Gives the only file that holds them."""
        if again and plain(again) not in self._people:
            raise CourseError(f"{again} is not on the roster, so there is no token to replace")
        held = self._database.token_holders() - {plain(again)}
        tokens = {p: "t" + secrets.token_hex(20) for name, (p, _) in self._people.items() if name not in held}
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
        found = self._people.get(self._database.holder(token.strip()))
        return User(found[0].id, found[1]) if found else None
