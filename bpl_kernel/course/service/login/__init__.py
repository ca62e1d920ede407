"""Who is asking. Each way of logging in is one file here."""

from dataclasses import dataclass
from typing import Any, Protocol

from tornado.web import RequestHandler


@dataclass(frozen=True)
class User:
    id: str
    is_instructor: bool = False


class Login(Protocol):
    prefix: str
    routes: list[Any]

    async def user(self, handler: RequestHandler) -> User | None: ...

    def login_address(self, handler: RequestHandler) -> str: ...


def bearer(handler: RequestHandler) -> str:
    return handler.request.headers.get("Authorization", "").partition(" ")[2].strip()
