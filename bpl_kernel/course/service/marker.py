"""Marks stored attempts in the background. The database is the queue, so a restart loses nothing."""

import logging
import os
import threading
import time
from dataclasses import replace
from functools import partial

from bpl_kernel.course.formats import checks as checks_file
from bpl_kernel.course.formats.checks import Assignment
from bpl_kernel.course.formats.submission import work_in_bytes
from bpl_kernel.course.marking import pool
from bpl_kernel.course.marking.answers.choice import Answers
from bpl_kernel.course.marking.mark import Marking, Result
from bpl_kernel.course.marking.variants import Student as Identity
from bpl_kernel.course.service.office import Edition, Office
from bpl_kernel.interpreter.library import Library
from bpl_kernel.interpreter.worker import Worker

MAX_PROCESSES = 4
BATCH = 50
POLL_SECONDS = 5
IDLE_SECONDS = 120
Job = tuple[Identity, bytes]
_current: list[tuple[Assignment, Library]] = []


def _adopt(checks: str, library: Library) -> None:
    # Receipts come before marks.
    os.nice(19)
    _current[:] = [(checks_file.loads(checks), library)]


def _mark(job: Job) -> tuple[str, str]:
    (who, packed), (checks, library) = job, _current[0]
    try:
        work = work_in_bytes("submission.zip", packed)
        with Worker(library) as worker:
            result = Marking(Answers(checks, work, library), worker, who).result()
            visible = tuple(replace(a, mark=a.visible or a.mark) for a in result.answers)
            return result.dumps(), replace(result, answers=visible).dumps()
    except OSError:
        raise
    except Exception as error:
        return _crashed(job, f"marking it failed ({type(error).__name__})")


def _crashed(job: Job, cause: str = pool.CRASHED) -> tuple[str, str]:
    result = Result(unreadable=cause).dumps()
    return result, result


class Marker(threading.Thread):
    def __init__(self, office: Office) -> None:
        super().__init__(daemon=True)
        self._office = office
        self.wake = threading.Event()

    def run(self) -> None:
        while True:
            try:
                self._mark_until_idle(self._office.edition)
            except Exception:
                logging.getLogger(__name__).exception("Marking failed, and will be tried again")
                self.wake.wait(POLL_SECONDS)
                self.wake.clear()

    def _mark_until_idle(self, edition: Edition) -> None:
        """Keep one pool while work comes in, since starting a process costs as much as many attempts."""
        setup = partial(_adopt, edition.text, Library(edition.chamber.folder))
        with pool.Pool(min(MAX_PROCESSES, pool.cores()), setup, fork=False) as markers:
            busy = time.monotonic()
            while edition is self._office.edition and time.monotonic() < busy + IDLE_SECONDS:
                self.wake.clear()
                if self._mark_waiting(edition, markers):
                    busy = time.monotonic()
                else:
                    self.wake.wait(POLL_SECONDS)

    def _mark_waiting(self, edition: Edition, markers: pool.Pool) -> bool:
        store, personal = self._office.store, self._office.policy.rules.personal
        version = edition.version_with(personal)
        attempts = store.unmarked(version, BATCH)
        jobs = ((Identity(attempt.student, (), personal), store.work(attempt)) for attempt in attempts)
        for results, attempt in zip(markers.in_order(_mark, jobs, _crashed), attempts, strict=True):
            store.keep_result(attempt, version, *results)
        return bool(attempts)
