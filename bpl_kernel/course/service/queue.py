"""One chamber's work that waits to be marked. The database is the queue, so a restart loses nothing."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Protocol

from bpl_kernel.course.formats.files import write
from bpl_kernel.course.gradebook.edition import Edition
from bpl_kernel.course.gradebook.inputs import Policy
from bpl_kernel.course.gradebook.jobs import Done, Job
from bpl_kernel.course.gradebook.ledger import Ledger
from bpl_kernel.course.gradebook.report import MOVED, first_few, moved_csv, say_moves
from bpl_kernel.course.gradebook.store import stored_work

BATCH = 50
RETRY_SECONDS = 300


class Markers(Protocol):
    def mark(self, edition: Edition, jobs: Iterable[Job]) -> Iterator[Done]: ...


class Queue:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._book = ledger, ledger.book
        self._told: Policy | None = None
        self._retry_from = self._book.clock()

    def retry_failures(self) -> None:
        self._retry_from = self._book.clock()

    def mark(self, markers: Markers) -> bool:
        """Mark some attempts. False if there were none."""
        book, ledger = self._book, self._ledger
        with ledger.lock:
            ledger.settle_changes()
            edition, version = book.edition, book.version
        if not edition.chamber.folder.is_dir():
            return False  # It is being renamed, and answers would be marked without its modules and data.
        attempts = book.store.waiting(version, max(self._retry_from, book.clock() - RETRY_SECONDS), BATCH)
        file = book.store.database.file
        jobs = (book.job(book.people[a.person], partial(stored_work, file, a.id), a.id) for a in attempts)
        for done, attempt in zip(markers.mark(edition, jobs) if attempts else (), attempts, strict=True):
            with ledger.lock:
                book.store.keep_result(attempt.id, version, done.result, book.clock())
                ledger.settle(book.people[attempt.person])
        return bool(attempts)

    def news(self) -> list[str]:
        """Mistakes in the instructor's files, and marks that have moved, since this was last asked."""
        book, lines = self._book, []
        if (policy := book.policy) is not self._told:
            lines += first_few(f"Warning: {text}" for text in (*policy.problems, *policy.warnings))
        moves, self._told = self._ledger.untold(), policy
        if moves:
            write(book.folder / MOVED, moved_csv(book.store.moves(), policy.rules.zone))
        return [*lines, *say_moves(moves)]
