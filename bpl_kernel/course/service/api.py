"""The routes that `]fetch` and `]submit` use."""

import asyncio
import time
import zipfile
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import Any

from tornado.web import stream_request_body

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.submission import ARCHIVE_ERRORS, read_manifest
from bpl_kernel.course.gradebook.admission import needs_accepting
from bpl_kernel.course.gradebook.grades import Attempt, final_grade, grade_of
from bpl_kernel.course.gradebook.hand_in import MAX_COMPARED_BYTES, hand_in, packed_in, same_attempt
from bpl_kernel.course.gradebook.store import CapReachedError
from bpl_kernel.course.service.handler import Handler, RefusalError
from bpl_kernel.course.service.served import Served

MAX_BYTES = 16 << 20
MAX_HELD_BYTES = 1 << 17
MAX_PER_MINUTE = 10
UPLOAD_SECONDS = 600
_TOO_LARGE = f"the work is larger than the limit of {MAX_BYTES >> 20} MB; use fewer or smaller pictures."


class _Upload(SpooledTemporaryFile[bytes]):
    def read(self, size: int = -1, /) -> Any:
        """zipfile reads an archive's list of files at one go, and each entry then costs far more."""
        if size > MAX_COMPARED_BYTES:
            raise CourseError("it lists too many files")
        return super().read(size)


@stream_request_body
class HandIn(Handler):
    is_api = True

    def initialize(self) -> None:
        super().initialize()
        self._body = _Upload(MAX_HELD_BYTES, dir=str(self.course.data))
        self._refusal: Exception | None = None

    async def prepare(self) -> None:
        self.request.connection.set_max_body_size(4 * MAX_BYTES)  # type: ignore[union-attr]
        try:
            await super().prepare()
            self._check_rate()
            if self._declared() > MAX_BYTES:
                raise RefusalError(413, _TOO_LARGE)
            self.request.connection.set_body_timeout(UPLOAD_SECONDS)  # type: ignore[union-attr]
        except RefusalError as refusal:
            # A client cut off while sending never reads the reason, so a modest body is drained first.
            if self._declared() > 4 * MAX_BYTES:
                raise
            self._refusal = refusal

    def on_finish(self) -> None:
        with suppress(OSError):
            self._body.close()

    def _declared(self) -> int:
        length = self.request.headers.get("Content-Length", "")
        return int(length) if length.isdecimal() and len(length) < 20 else 0

    def _check_rate(self) -> None:
        now = time.monotonic()
        recent = self.service.recent[self.user.id] = [
            t for t in self.service.recent.get(self.user.id, []) if t > now - 60
        ]
        if len(recent) >= MAX_PER_MINUTE:
            raise RefusalError(
                429, f"the limit is {MAX_PER_MINUTE} hand-ins a minute; wait a minute and try again."
            )
        recent.append(now)

    def data_received(self, chunk: bytes) -> None:
        try:
            if self._refusal is None and self._body.tell() + len(chunk) > MAX_BYTES:
                raise RefusalError(413, _TOO_LARGE)
            if self._refusal is None:
                self._body.write(chunk)
        except (RefusalError, OSError) as error:
            self._refusal = error

    async def post(self) -> None:
        if self._refusal:
            raise self._refusal
        now, packed = self.course.clock(), packed_in(self._body)
        self.chamber = self.named(self._chamber_named(), 400)
        book, loop = self.book, asyncio.get_running_loop()
        person, rules, same = book.enrolled(self.user.id), book.policy.rules, None
        if book.store.attempts(person, results=False):
            # Not on the writer's thread, where everyone's receipt would wait for it.
            same = await asyncio.to_thread(same_attempt, book, person, packed)
        try:
            receipt = await loop.run_in_executor(
                self.service.writer, hand_in, book, person, packed, now, same
            )
        except CapReachedError:
            raise RefusalError(
                409, f"you have used all {rules.cap} attempts; the earlier ones still stand."
            ) from None
        if receipt.repeated:
            await asyncio.to_thread(self.served.ledger.settle, person)
        self.course.wake.set()
        self.set_status(200 if receipt.repeated else 201)
        attempt = receipt.attempt
        await self.finish(
            {
                "student": person.id,
                "attempt": attempt.number,
                "received": attempt.when
                and attempt.when.astimezone(rules.zone).isoformat(timespec="seconds"),
                "sha256": attempt.sha256,
                "repeated": receipt.repeated,
                "cap": rules.attempts,
                "days_late": receipt.days_late,
                "needs_accepting": not attempt.may_count,
                "counts": receipt.counts and _named(self, receipt.counts),
                "feedback": self.at(None, "students", person.id, attempt.number).removeprefix(self.prefix),
            }
        )

    def _chamber_named(self) -> str:
        """A wrong file should not cost an attempt."""
        try:
            return read_manifest(zipfile.ZipFile(self._body)).chamber
        except (*ARCHIVE_ERRORS, KeyError, RecursionError, CourseError):
            raise RefusalError(400, "that is not a file packed by ]submit or `chambers submit`.") from None


def _named(handler: Handler, attempt: Attempt) -> dict[str, object]:
    """An attempt may be a teammate's."""
    return {"student": handler.book.people[attempt.person].id, "attempt": attempt.number}


class _OfChamber(Handler):
    is_api = True

    async def prepare(self) -> None:
        await super().prepare()
        if self.course.file and (name := self.get_query_argument("chamber", "")):
            self.chamber = self.named(name)
        elif self.chamber is None:
            self.chamber = self.meant()

    def meant(self) -> Served:
        """Where none is named, as by a `]submit` from before there were courses."""
        if len(opened := self.course.opened) != 1:
            raise RefusalError(400, "this is a course, so add ?chamber= and a chamber's ID.")
        return opened[0]


class Marks(_OfChamber):
    def meant(self) -> Served:
        sent = {
            attempt.chosen: served
            for served in self.course.opened
            for attempt in served.book.store.attempts(served.book.person(self.user.id), results=False)
        }
        return sent[max(sent)] if sent else super().meant()

    def get(self, number: str) -> None:
        assignment, person = self.book.assignment, self.book.person(self.user.id)
        record, hidden = self.book.seen_by(person), self.book.shows_hidden(person)
        grade = grade_of(assignment, record, self.attempt(person, number), hidden)
        final = final_grade(assignment, record, hidden)
        marks = grade.marks if grade.status == "graded" else []
        self.finish(
            {
                "status": grade.status,
                "score": grade.score if grade.status == "graded" else None,
                "max_score": assignment.points,
                "provisional": not hidden and assignment.has_hidden,
                "notes": [note.text for note in (*grade.notes, *record.notes) if note.is_for_student],
                "exercises": [
                    {"id": m.exercise, "score": m.score, "points": m.points, "state": m.state} for m in marks
                ],
                "counts": final.attempt and _named(self, final.attempt) | {"score": final.score},
            }
        )


class Terms(_OfChamber):
    """What handing in now would mean."""

    def get(self) -> None:
        person = self.book.person(self.user.id)
        terms, attempts = self.book.terms(person), self.book.attempts(person, results=False)[0]
        days, waits = terms.days_late(self.book.now), needs_accepting(self.book, person)
        last = max((a for a in attempts if a.may_count and not waits), key=lambda a: a.recency, default=None)
        share = terms.rules.late_share(days)
        is_worse = last and last.when and share > terms.rules.late_share(terms.days_late(last.when))
        self.finish(
            {
                "days_late": days,
                "penalty_percent": round(100 * share, 4),
                "replaces": last.number if last and is_worse and terms.rules.counts == "last" else None,
                "cap": terms.rules.attempts,
                "used": len(attempts),
                "needs_accepting": waits,
            }
        )


class Chambers(Handler):
    """Those that can be fetched."""

    is_api = True

    async def get(self) -> None:
        await asyncio.to_thread(self.course.add_chambers)
        chambers = []
        for served in self.course.opened:
            terms = served.book.terms(served.book.person(self.user.id))
            due = terms.due and terms.due.astimezone(terms.rules.zone).isoformat(timespec="seconds")
            chambers.append({"id": served.name, "title": served.title, "due": due})
        await self.finish({"student": self.user.id, "title": self.course.course.title, "chambers": chambers})


class Copy(Handler):
    """The asker's own copy of a chamber."""

    is_api = True

    async def get(self) -> None:
        try:
            copy = await asyncio.to_thread(self.served.copy_for, self.user.id)
        except CourseError:
            # The fault itself may quote an answer.
            raise RefusalError(503, "it has a fault that your instructor must mend.") from None
        self.attach(f"{self.served.name}.zip", "application/zip")
        await self.finish(copy)
