"""The routes that `]submit` uses."""

import io
import time
import zipfile

from tornado.ioloop import IOLoop
from tornado.web import stream_request_body

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.submission import ARCHIVE_ERRORS, read_manifest
from bpl_kernel.course.gradebook.grades import Attempt, final_grade, grade_of
from bpl_kernel.course.gradebook.hand_in import hand_in, same_attempt
from bpl_kernel.course.gradebook.store import CapReachedError
from bpl_kernel.course.service.handler import Handler, RefusalError

MAX_BYTES = 2 << 20
MAX_PER_MINUTE = 10
_TOO_LARGE = f"the work is larger than the limit of {MAX_BYTES >> 20} MB; remove any very long cells."


@stream_request_body
class HandIn(Handler):
    is_api = True

    async def prepare(self) -> None:
        self.request.connection.set_max_body_size(8 * MAX_BYTES)  # type: ignore[union-attr]
        self._body = bytearray()
        self._refusal: RefusalError | None = None
        try:
            await super().prepare()
            self._check_rate()
            if self._declared() > MAX_BYTES:
                raise RefusalError(413, _TOO_LARGE)
        except RefusalError as refusal:
            # A client cut off while sending never reads the reason, so a modest body is drained first.
            if self._declared() > 8 * MAX_BYTES:
                raise
            self._refusal = refusal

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
        if len(self._body) + len(chunk) > MAX_BYTES:
            self._refusal = self._refusal or RefusalError(413, _TOO_LARGE)
        if self._refusal is None:
            self._body += chunk

    async def post(self) -> None:
        if self._refusal:
            raise self._refusal
        book, packed, now, loop = self.book, bytes(self._body), self.book.clock(), IOLoop.current()
        self._check_chamber(packed)
        person, rules, same = book.enrolled(self.user.id), book.policy.rules, None
        if book.store.attempts(person, results=False):
            # Not on the writer's thread, where everyone's receipt would wait for it.
            same = await loop.run_in_executor(None, same_attempt, book, person, packed)
        try:
            receipt = await loop.run_in_executor(
                self.service.writer, hand_in, book, person, packed, now, same
            )
        except CapReachedError:
            raise RefusalError(
                409, f"you have used all {rules.cap} attempts; the earlier ones still stand."
            ) from None
        if receipt.repeated:
            loop.run_in_executor(None, self.service.marker.queue.settle, person)
        self.service.marker.wake.set()
        self.set_status(200 if receipt.repeated else 201)
        attempt = receipt.attempt
        await self.finish(
            {
                "student": person.id,
                "attempt": attempt.number,
                "received": attempt.when and attempt.when.isoformat(timespec="seconds"),
                "sha256": attempt.sha256,
                "repeated": receipt.repeated,
                "cap": rules.attempts,
                "days_late": receipt.days_late,
                "counts": receipt.counts and _named(self, receipt.counts),
            }
        )

    def _check_chamber(self, packed: bytes) -> None:
        """A wrong file should not cost an attempt."""
        try:
            chamber = read_manifest(zipfile.ZipFile(io.BytesIO(packed))).chamber
        except (*ARCHIVE_ERRORS, KeyError, RecursionError, CourseError):
            raise RefusalError(400, "that is not a file packed by ]submit or `chambers submit`.") from None
        if chamber != (ours := self.book.assignment.name):
            raise RefusalError(400, f"this service takes {ours}, and that work is for {chamber[:80]}.")


def _named(handler: Handler, attempt: Attempt) -> dict[str, object]:
    """An attempt may be a teammate's."""
    return {"student": handler.book.people[attempt.person].id, "attempt": attempt.number}


class Marks(Handler):
    is_api = True

    def get(self, number: str) -> None:
        assignment, person = self.book.assignment, self.book.person(self.user.id)
        record, hidden = self.book.record(person), self.book.shows_hidden(person)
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


class Terms(Handler):
    """What handing in now would mean."""

    is_api = True

    def get(self) -> None:
        person = self.book.person(self.user.id)
        terms, attempts = self.book.terms(person), self.book.attempts(person, results=False)[0]
        days, last = terms.days_late(self.book.now), max(attempts, key=lambda a: a.recency, default=None)
        share = terms.rules.late_share(days)
        is_worse = last and last.when and share > terms.rules.late_share(terms.days_late(last.when))
        self.finish(
            {
                "days_late": days,
                "penalty_percent": round(100 * share, 4),
                "replaces": last.number if last and is_worse and terms.rules.counts == "last" else None,
                "cap": terms.rules.attempts,
                "used": len(attempts),
            }
        )
