"""The instructor's pages: what needs doing, the class by chamber, and each chamber's report."""

import asyncio
from dataclasses import dataclass
from statistics import fmean

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.gradebook.admission import undecided
from bpl_kernel.course.gradebook.book import RELEASES
from bpl_kernel.course.gradebook.people import Person
from bpl_kernel.course.gradebook.queries import queries_in
from bpl_kernel.course.gradebook.report import Summary
from bpl_kernel.course.service.handler import Handler, RefusalError
from bpl_kernel.course.service.pages.marking import Progress, progress_in
from bpl_kernel.course.service.served import Served


@dataclass(frozen=True)
class Outline:
    """A chamber in a few figures. `statuses` are each student's."""

    served: Served
    statuses: list[str]
    mean: float | None
    questions: list[Progress]
    queries: int
    to_accept: list[Person]
    problems: list[str]
    is_edited: bool
    is_over: bool

    @property
    def to_mark(self) -> int:
        return sum(question.left for question in self.questions)

    @property
    def handed_in(self) -> int:
        return sum(status != "missing" for status in self.statuses)


def _outline(served: Served) -> Outline:
    book, standings = served.book, served.ledger.standings().values()
    scores = [standing.score for standing in standings if standing.score is not None]
    due = book.policy.rules.due
    return Outline(
        served,
        [standing.status for standing in standings],
        fmean(scores) if scores else None,
        progress_in(served),
        sum(query.replied is None for query in queries_in(book.store)),
        undecided(book),
        [*book.policy.problems, *book.policy.warnings],
        served.is_edited,
        due is not None and due < book.now,
    )


def _summary(handler: Handler, served: Served) -> Summary:
    book = served.book
    summary = Summary(book.assignment)
    for grade in book.grades():
        link = handler.at(served, "students", grade.person.id)
        summary.add(grade, link, book.terms(grade.person).extension)
    return summary


async def show_overview(handler: Handler) -> None:
    """A course's, with the misunderstandings in the last chamber that has any."""
    course = handler.course

    def read() -> tuple[list[Outline], Summary | None]:
        course.add_chambers()
        outlines = list(map(_outline, course.chambers.values()))
        for outline in reversed(outlines):
            if outline.handed_in and (summary := _summary(handler, outline.served)).misunderstood:
                handler.chamber = outline.served
                return outlines, summary
        return outlines, None

    outlines, summary = await asyncio.to_thread(read)
    await handler.show("overview", outlines=outlines, summary=summary)


class Class(Handler):
    """A chamber's report, or a course's gradebook. Posting regrades."""

    needs = "instructor"

    async def get(self) -> None:
        if self.chamber is None:
            await asyncio.to_thread(self.course.add_chambers)
            await self.show("gradebook", rows=await asyncio.to_thread(self.course.standings))
            return
        outline = await asyncio.to_thread(_outline, self.served)
        summary = await asyncio.to_thread(_summary, self, self.served)
        await self.show("class", outline=outline, summary=summary, moves=self.book.store.moves())

    async def post(self) -> None:
        if not all(served.copies for served in self.course.chambers.values()):
            raise RefusalError(400, "to regrade, stop this and run `chambers grade` again.")
        faults = []
        for served in [self.chamber] if self.chamber else self.course.chambers.values():
            try:
                await asyncio.to_thread(served.reread)
            except CourseError as error:
                faults.append(f"{served.name} was not regraded, because it has a fault.\n{error}")
        self.course.regrades += 1
        self.course.wake.set()
        if faults:
            raise RefusalError(400, "\n".join(faults))
        self.redirect(self.request.path)


class Release(Handler):
    needs = "instructor"

    def post(self) -> None:
        state = next((state for state in RELEASES if state == self.field("release")), None)
        if state is None:
            raise RefusalError(400, f"release should be one of {', '.join(RELEASES)}.")
        self.book.set_release(state)
        self.redirect(self.at(None, "class"))
