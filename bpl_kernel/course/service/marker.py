"""Marks stored attempts in the background. The database is the queue, so a restart loses nothing."""

import logging
import threading
import time
from functools import partial

from bpl_kernel.course.formats.files import write
from bpl_kernel.course.formats.submission import work_in_bytes
from bpl_kernel.course.gradebook.book import Gradebook
from bpl_kernel.course.gradebook.edition import Edition
from bpl_kernel.course.gradebook.inputs import Policy
from bpl_kernel.course.gradebook.jobs import Markers
from bpl_kernel.course.gradebook.moves import Move
from bpl_kernel.course.gradebook.people import Person
from bpl_kernel.course.gradebook.report import MOVED, first_few, moved_csv, say_moves
from bpl_kernel.course.marking.pool import cores

MAX_PROCESSES = 4
BATCH = 50
POLL_SECONDS = 2
IDLE_SECONDS = 120
RETRY_SECONDS = 300


class Queue:
    """The work that a gradebook has waiting, and what there is to say about it."""

    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._moves: list[Move] = []
        self._told: Policy | None = None
        self._retry_from = book.clock()

    def retry_failures(self) -> None:
        self._retry_from = self._book.clock()

    def settle(self, person: Person) -> None:
        moves = [self._book.settle(who)[1] for who in (person, *self._book.teammates(person))]
        self._moves += filter(None, moves)

    def take_up_changes(self) -> None:
        self._moves += self._book.settle_changes()

    def mark(self, edition: Edition, markers: Markers) -> bool:
        """Mark some attempts with `markers`, which hold `edition`. False if there were none."""
        book = self._book
        self.take_up_changes()
        version = book.version
        if edition is not book.edition:
            return True
        attempts = book.store.waiting(version, max(self._retry_from, book.clock() - RETRY_SECONDS), BATCH)
        jobs = (
            book.job(
                book.people[a.person], partial(work_in_bytes, "submission.zip", book.store.work(a.id)), a.id
            )
            for a in attempts
        )
        for done, attempt in zip(markers.mark(jobs), attempts, strict=True):
            book.store.keep_result(attempt.id, version, done.result, book.clock())
            self.settle(book.people[attempt.person])
        return bool(attempts)

    def news(self) -> list[str]:
        """Mistakes in the instructor's files, and marks that have moved, since this was last asked."""
        book, lines = self._book, []
        if (policy := book.policy) is not self._told:
            lines += first_few(f"Warning: {text}" for text in (*policy.problems, *policy.warnings))
        moves, self._moves, self._told = self._moves, [], policy
        if moves:
            write(book.folder / MOVED, moved_csv(book.store.moves(), policy.rules.zone))
        return [*lines, *say_moves(moves)]


class Marker(threading.Thread):
    def __init__(self, book: Gradebook) -> None:
        super().__init__(daemon=True)
        self._book = book
        self.queue = Queue(book)
        self.wake = threading.Event()

    def run(self) -> None:
        while True:
            try:
                self._mark_until_idle(self._book.edition)
            except Exception:
                logging.getLogger(__name__).exception("Marking failed, and will be tried again")
                self.wake.wait(POLL_SECONDS)
                self.wake.clear()

    def _mark_until_idle(self, edition: Edition) -> None:
        """Keep one pool while work comes in, since starting a process costs as much as many attempts."""
        with Markers(edition, min(MAX_PROCESSES, cores()), background=True) as markers:
            busy = time.monotonic()
            while edition is self._book.edition and time.monotonic() < busy + IDLE_SECONDS:
                self.wake.clear()
                if self.queue.mark(edition, markers):
                    busy = time.monotonic()
                    continue
                for line in self.queue.news():
                    print(line, flush=True)
                self.wake.wait(POLL_SECONDS)
