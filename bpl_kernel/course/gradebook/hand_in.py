"""Takes packed work as an attempt. That is its answers and what they use: other edits make no new one."""

import hashlib
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import IO

from bpl_kernel.course.formats.submission import work_in_bytes
from bpl_kernel.course.gradebook.admission import needs_accepting
from bpl_kernel.course.gradebook.book import Gradebook
from bpl_kernel.course.gradebook.grades import Admission, Attempt
from bpl_kernel.course.gradebook.people import Person
from bpl_kernel.course.gradebook.store import Packed
from bpl_kernel.course.marking.answers.choice import Answers
from bpl_kernel.interpreter.library import Library

# Comparing reads the work in the service's own process, so larger work is simply a new attempt.
MAX_COMPARED_BYTES = 4 << 20
MAX_COMPARED_ATTEMPTS = 20


@dataclass(frozen=True)
class Receipt:
    """`counts` is the attempt that now counts, where the rules tell that without marking."""

    attempt: Attempt
    repeated: bool
    days_late: int
    counts: Attempt | None


def packed_in(file: IO[bytes]) -> Packed:
    file.seek(0)
    sha256 = hashlib.sha256()
    while chunk := file.read(1 << 16):
        sha256.update(chunk)
    return Packed(file, file.tell(), sha256.hexdigest())


def hand_in(book: Gradebook, person: Person, packed: Packed, now: float, same: Attempt | None) -> Receipt:
    """`same` is from `same_attempt`. The work is on disk on return. Raises `CapReachedError`."""
    terms = book.terms(person)
    own = book.store.attempts(person, results=False)
    shared = len(book.attempts(person, results=False)[0]) - len(own) if terms.rules.group_work else 0
    when = datetime.fromtimestamp(now, UTC)
    admission: Admission = "undecided" if needs_accepting(book, person, when) else ""
    in_time = terms.days_late(when) == 0 and not admission
    cap = terms.rules.cap - shared
    attempt, repeated = book.store.receive(person, packed, now, cap, in_time, same, admission)
    admitted = (attempt for attempt in book.attempts(person, results=False)[0] if attempt.may_count)
    last = max(admitted, key=lambda attempt: attempt.recency, default=None)
    days = terms.days_late(attempt.when) if attempt.when else 0
    return Receipt(attempt, repeated, days, last if terms.rules.counts == "last" else None)


def same_attempt(book: Gradebook, person: Person, packed: Packed) -> Attempt | None:
    """The person's earlier attempt that has the answers in `packed`, in other bytes."""
    earlier = book.store.attempts(person, results=False)
    if not earlier or packed.size > MAX_COMPARED_BYTES or any(a.sha256 == packed.sha256 for a in earlier):
        return None
    packed.file.seek(0)
    if (answers := _answers(book, packed.file.read(packed.size))) is None:
        return None
    latest = sorted(earlier, key=lambda attempt: -attempt.chosen)[:MAX_COMPARED_ATTEMPTS]
    for attempt in (a for a in latest if book.store.size(a.id) <= MAX_COMPARED_BYTES):
        other = _answers(book, book.store.work(attempt.id))
        # Finding what the answers use costs far more than reading them.
        if other and _texts(other) == _texts(answers) and other.fingerprints() == answers.fingerprints():
            return attempt
    return None


def _answers(book: Gradebook, packed: bytes) -> Answers | None:
    work = work_in_bytes("submission.zip", packed, MAX_COMPARED_BYTES)
    return None if work.broken else Answers(book.assignment, work, Library(book.edition.chamber.folder))


def _texts(answers: Answers) -> list[str]:
    return [answer.body.strip() if answer else "" for answer in answers.chosen.values()]
