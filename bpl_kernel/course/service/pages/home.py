"""Logging in, and the first page that each role sees."""

import asyncio
import re
from dataclasses import dataclass

from bpl_kernel.course.gradebook.grades import Attempt, Grade, final_grade
from bpl_kernel.course.gradebook.moves import standing_of
from bpl_kernel.course.gradebook.queries import Query, queries_in
from bpl_kernel.course.gradebook.rules import Terms
from bpl_kernel.course.gradebook.totals import total_of
from bpl_kernel.course.service.handler import UNKNOWN_TOKEN, Handler
from bpl_kernel.course.service.login.tokens import ByToken, Local
from bpl_kernel.course.service.pages.instructor import show_overview
from bpl_kernel.course.service.served import Served


class LogIn(Handler):
    needs = None

    @property
    def _next(self) -> str:
        """Only ever one of our own pages."""
        path = self.get_argument("next", "")
        return path if re.fullmatch(r"/\w[\w/%.~@+-]*", path, re.ASCII) else self.prefix

    async def get(self) -> None:
        if isinstance(self.service.login, Local) and (token := self.get_query_argument("token", "")):
            await self._enter(token)
        else:
            await self.show("login", next=self._next, fault="")

    async def post(self) -> None:
        await self._enter(self.field("token"))

    async def _enter(self, token: str) -> None:
        """With no token, leave."""
        login = self.service.login
        assert isinstance(login, ByToken)
        if not token:
            self.clear_cookie(login.cookie)
        elif login.holder(token):
            secure = self.protocol == "https"
            self.set_cookie(login.cookie, token, httponly=True, samesite="Lax", secure=secure)
        else:
            self.set_status(401)
            return await self.show("login", next=self._next, fault=UNKNOWN_TOKEN)
        return self.redirect(self._next)


@dataclass(frozen=True)
class Card:
    """One chamber on a student's home. It is `final` once no check or person could add to the mark."""

    served: Served
    terms: Terms
    grade: Grade
    is_over: bool
    is_final: bool
    queries: list[Query]
    attempts: dict[int, Attempt]


def _card(served: Served, student: str, sees_all: bool) -> Card:
    book, person = served.book, served.book.person(student)
    record = book.record(person) if sees_all else book.seen_by(person)
    hidden = sees_all or book.shows_hidden(person)
    grade = final_grade(book.assignment, record, hidden)
    is_final = grade.status == "graded" and not grade.to_mark and (hidden or not book.assignment.has_hidden)
    is_final = is_final and (sees_all or book.release != "held")
    is_over = record.terms.days_late(book.now) > 0
    return Card(
        served,
        record.terms,
        grade,
        is_over,
        is_final,
        queries_in(book.store, person),
        {a.id: a for a in record.attempts},
    )


async def show_home(handler: Handler, student: str) -> None:
    """A student's chambers in a course, as they see them or as an instructor does."""
    course = handler.course

    def read() -> list[Card]:
        course.add_chambers()
        return [_card(served, student, handler.user.is_instructor) for served in course.opened]

    cards = await asyncio.to_thread(read)
    standings = {c.served.name: standing_of(c.grade, c.served.book.assignment.points, {}) for c in cards}
    later = [s.listing for s in course.chambers.values() if not s.is_open]
    await handler.show(
        "home",
        student=student,
        name=next((card.grade.person.name for card in cards), ""),
        cards=cards,
        address=f"{handler.protocol}://{handler.request.host}{handler.prefix}".rstrip("/"),
        total=total_of(standings, course.weights),
        upcoming=min(later, key=lambda listing: listing.opens or 0, default=None),
    )


class Home(Handler):
    async def get(self) -> None:
        if self.user.role == "marker" or isinstance(self.service.login, Local):
            self.redirect(self.prefix + "mark")
        elif self.chamber:
            self.redirect(
                self.at(None, *(["class"] if self.user.is_instructor else ["students", self.user.id]))
            )
        elif self.user.is_instructor:
            await show_overview(self)
        else:
            await show_home(self, self.user.id)
