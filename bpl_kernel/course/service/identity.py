"""Who is asking: a token that the service issued, or whoever JupyterHub says."""

import os
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from tornado.httputil import url_concat
from tornado.web import RequestHandler

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.sheets import as_text, dumps
from bpl_kernel.course.roster import Roster, plain
from bpl_kernel.course.service.store import Store

INSTRUCTOR = "instructor"
INSTRUCTOR_SCOPE = "custom:chambers:instructor"
COOKIE = "chambers-token"


@dataclass(frozen=True)
class User:
    id: str
    is_instructor: bool = False


class Identities(Protocol):
    prefix: str
    routes: list[Any]

    async def user(self, handler: RequestHandler) -> User | None: ...

    def login_address(self, handler: RequestHandler) -> str: ...


def bearer(handler: RequestHandler) -> str:
    return handler.request.headers.get("Authorization", "").partition(" ")[2].strip()


class Tokens:
    prefix = "/"

    def __init__(self, store: Store, roster: Roster) -> None:
        self._store, self._roster = store, roster
        self._students = {person.id for person in roster.people}
        self.routes: list[Any] = []
        if INSTRUCTOR in map(plain, self._students):
            raise CourseError(f"the ID {INSTRUCTOR} is kept for you; take it off the roster")

    def issue(self, folder: Path, again: str) -> Path | None:
        """Make the missing tokens, and a new one for `again`. Gives the only file that holds them."""
        names = {INSTRUCTOR: "", **{person.id: person.name for person in self._roster.people}}
        if again and again not in names:
            raise CourseError(f"{again} is not on the roster, so there is no token to replace")
        held = self._store.token_holders() - {again}
        tokens = {person: "t" + secrets.token_hex(20) for person in names if person not in held}
        if not tokens:
            return None
        numbered = (folder / f"tokens{f'-{n}' * (n > 1)}.csv" for n in range(1, 10**6))
        file = next(candidate for candidate in numbered if not candidate.exists())
        file.touch(mode=0o600)
        rows = [(as_text(person), as_text(names[person]), token) for person, token in tokens.items()]
        file.write_bytes(dumps([("student", "name", "token"), *rows]).encode())
        self._store.keep_tokens(tokens)
        return file

    def holder(self, token: str) -> User | None:
        person = self._store.holder(token.strip())
        if person == INSTRUCTOR or person in self._students:
            return User(str(person), person == INSTRUCTOR)
        return None

    async def user(self, handler: RequestHandler) -> User | None:
        return self.holder(bearer(handler) or handler.get_cookie(COOKIE) or "")

    def login_address(self, handler: RequestHandler) -> str:
        return "/login"


class Hub:
    def __init__(self, roster: Roster | None) -> None:
        try:
            from jupyterhub.services.auth import HubOAuth, HubOAuthCallbackHandler
        except ImportError:
            raise CourseError(
                '--hub needs JupyterHub: in the project\'s folder, pip install ".[hub]"'
            ) from None
        if "JUPYTERHUB_SERVICE_URL" not in os.environ:
            raise CourseError("with --hub, JupyterHub starts the service; add it to jupyterhub_config.py")
        self._auth, self._roster = HubOAuth.instance(), roster
        self.prefix = os.environ["JUPYTERHUB_SERVICE_PREFIX"]
        self.routes: list[Any] = [(self.prefix + "oauth_callback", HubOAuthCallbackHandler)]

    async def user(self, handler: RequestHandler) -> User | None:
        if token := bearer(handler):
            model = await self._auth.user_for_token(token, sync=False)
        else:
            model = await self._auth.get_user(handler, sync=False)
        if (
            not model
            or model["kind"] != "user"
            or not self._auth.check_scopes(self._auth.access_scopes, model)
        ):
            return None
        person = self._roster.find(model["name"]) if self._roster else None
        return User(person.id if person else model["name"], INSTRUCTOR_SCOPE in model["scopes"])

    def login_address(self, handler: RequestHandler) -> str:
        state = self._auth.set_state_cookie(handler, next_url=handler.request.uri)
        return url_concat(self._auth.login_url, {"state": state})
