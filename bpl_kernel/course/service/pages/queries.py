"""Students' queries about their marks, and a marker's reply, which may change the mark."""

import asyncio
from typing import Any

from bpl_kernel.course.gradebook import by_hand, queries
from bpl_kernel.course.gradebook.by_hand import ChangedError, Typed, version_of
from bpl_kernel.course.gradebook.grades import Grade, grade_of
from bpl_kernel.course.gradebook.queries import Query, queries_in
from bpl_kernel.course.service.handler import RefusalError
from bpl_kernel.course.service.pages.marking import ForMarkers


class Queries(ForMarkers):
    async def get(self) -> None:
        found = [
            (served, query)
            for served in self.visible
            for query in queries_in(served.book.store)
            if query.person in served.book.people
        ]
        await self.show("queries", queries=sorted(found, key=lambda p: p[1].asked), names=self.shows_names())


class Reply(ForMarkers):
    def _read(self, number: str) -> tuple[Query, Grade]:
        book = self.book
        for query in queries_in(book.store):
            if query.id == int(number) and (person := book.people.get(query.person)):
                record = book.record(person)
                if attempt := next((a for a in record.attempts if a.id == query.attempt), None):
                    return query, grade_of(book.assignment, record, attempt)
        raise RefusalError(404, f"there is no query {number}, or its work is no longer that student's.")

    async def _show(self, number: str, **typed: Any) -> None:
        query, grade = self._read(number)
        entry = self.book.assignment.by_id.get(query.exercise.lower())
        counted = self.book.grade(grade.person).attempt
        await self.show(
            "query",
            query=query,
            grade=grade,
            entry=entry,
            marked=next((m for m in grade.answers if entry and m.mark.exercise == entry.id), None),
            seen=version_of(grade.by_hand.get(entry.id) if entry else None),
            counts=counted is not None and counted.id == query.attempt,
            thread=[q for q in queries_in(self.book.store, grade.person) if q.exercise == query.exercise],
            names=self.shows_names(),
            **{"reply": "", "score": "", "fault": ""} | typed,
        )

    async def get(self, number: str) -> None:
        await self._show(number)

    def _save(self, number: str, reply: str, score: str) -> None:
        ledger = self.served.ledger
        with ledger.lock:
            query, grade = self._read(number)
            queries.check_reply(query, reply)
            if score:
                exercise = self.entry(query.exercise).id
                typed = {exercise: Typed(score, grade.comments.get(exercise, ""), self.field("seen"))}
                for fault in by_hand.mark_student(
                    ledger, grade.person, grade.attempt, typed, self.user.id
                ).values():
                    raise fault
            queries.reply(self.book.store, query, reply, self.user.id, self.book.clock())

    async def post(self, number: str) -> None:
        reply, score = self.field("reply"), self.field("score")
        try:
            await asyncio.to_thread(self._save, number, reply, score)
        except ValueError as error:
            self.set_status(409 if isinstance(error, ChangedError) else 400)
            await self._show(number, reply=reply, score=score, fault=error)
        else:
            self.redirect(self.prefix + "queries")
