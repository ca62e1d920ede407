"""The two routes that `]submit` uses."""

import io
import json
import time
import zipfile
from datetime import UTC, datetime

from tornado.ioloop import IOLoop
from tornado.web import stream_request_body

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.submission import ARCHIVE_ERRORS, MANIFEST, open_member
from bpl_kernel.course.service.handler import Handler, RefusalError
from bpl_kernel.course.service.store import CapReachedError

MAX_BYTES = 2 << 20
MAX_PER_MINUTE = 10
MAX_ATTEMPTS = 500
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
        packed, student, now = bytes(self._body), self.user.id, datetime.now(UTC)
        self._check_chamber(packed)
        terms = self.office.terms(student, now)
        cap = terms.rules.attempts or MAX_ATTEMPTS
        arguments = (student, packed, now.timestamp(), cap, terms.days_late() == 0)
        try:
            attempt, repeated = await IOLoop.current().run_in_executor(
                self.service.writer, self.office.store.receive, *arguments
            )
        except CapReachedError:
            raise RefusalError(
                409, f"you have used all {cap} attempts; the earlier ones still stand."
            ) from None
        self.service.marker.wake.set()
        self.set_status(200 if repeated else 201)
        await self.finish(
            {
                "student": student,
                "attempt": attempt.number,
                "received": attempt.when.isoformat(timespec="seconds"),
                "sha256": attempt.sha256,
                "repeated": repeated,
                "cap": terms.rules.attempts,
                "days_late": self.office.terms(student, attempt.when).days_late(),
            }
        )

    def _check_chamber(self, packed: bytes) -> None:
        """A wrong file should not cost an attempt."""
        try:
            archive = zipfile.ZipFile(io.BytesIO(packed))
            chamber = json.loads(open_member(archive, archive.getinfo(MANIFEST)).read(1 << 17))["chamber"]
        except (*ARCHIVE_ERRORS, KeyError, TypeError, CourseError):
            raise RefusalError(400, "that is not a file packed by ]submit or `chambers submit`.") from None
        if chamber != (ours := self.office.edition.checks.name):
            raise RefusalError(400, f"this service takes {ours}, and that work is for {str(chamber)[:80]}.")


class Marks(Handler):
    is_api = True

    def get(self, number: str) -> None:
        checks, hidden = self.office.edition.checks, self.office.shows_hidden(self.user.id)
        grade = self.office.grade(self.attempt(self.user.id, number), hidden)
        self.finish(
            {
                "status": grade.status,
                "score": grade.score,
                "max_score": checks.points,
                "provisional": not hidden and checks.has_hidden,
                "notes": grade.notes,
                "exercises": [{"id": m.exercise, "score": m.score, "points": m.points} for m in grade.marks],
            }
        )
