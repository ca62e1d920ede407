"""Who is asking. Each way of logging in is one file here."""

from dataclasses import dataclass
from typing import Any, Protocol, get_args

from tornado.web import RequestHandler

from bpl_kernel.course.gradebook.roster import Role


@dataclass(frozen=True)
class User:
    id: str
    role: Role = "student"

    @property
    def is_instructor(self) -> bool:
        return self.role == "instructor"

    def may_act_as(self, role: Role) -> bool:
        """Each role may do all that the ones before it may."""
        return get_args(Role).index(self.role) >= get_args(Role).index(role)


class Login(Protocol):
    prefix: str
    routes: list[Any]

    async def user(self, handler: RequestHandler) -> User | None: ...

    def login_address(self, handler: RequestHandler) -> str: ...


def bearer(handler: RequestHandler) -> str:
    return handler.request.headers.get("Authorization", "").partition(" ")[2].strip()
