"""Marks stored attempts in the background. The database is the queue, so a restart loses nothing."""

import logging
import os
import threading
from functools import partial

from bpl_kernel.course import checks as checks_file
from bpl_kernel.course.checks import Checks
from bpl_kernel.course.grading import pool
from bpl_kernel.course.marking import Identity, Result, mark_work, without_hidden
from bpl_kernel.course.service.office import Office
from bpl_kernel.course.service.store import dump_result
from bpl_kernel.course.work import work_in_bytes
from bpl_kernel.interpreter.library import Library
from bpl_kernel.interpreter.worker import Worker

MAX_PROCESSES = 4
BATCH = 50
# Starting a process costs as much as marking several attempts.
PER_PROCESS = 10
POLL_SECONDS = 5
Job = tuple[Identity, bytes]
_current: list[tuple[Checks, Library]] = []


def _adopt(checks: str, library: Library) -> None:
    # Receipts come before marks.
    os.nice(19)
    _current[:] = [(checks_file.loads(checks), library)]


def _mark(job: Job) -> tuple[str, str]:
    (who, packed), (checks, library) = job, _current[0]
    try:
        work = work_in_bytes("submission.zip", packed)
        with Worker(library) as worker:
            result = mark_work(checks, work, worker, who)
            return dump_result(result), dump_result(without_hidden(checks, work, worker, who, result))
    except OSError:
        raise
    except Exception as error:
        return _crashed(job, f"marking it failed ({type(error).__name__})")


def _crashed(job: Job, cause: str = "it stopped the process that was marking it") -> tuple[str, str]:
    result = dump_result(Result(unreadable=cause))
    return result, result


class Marker(threading.Thread):
    def __init__(self, office: Office) -> None:
        super().__init__(daemon=True)
        self._office = office
        self.wake = threading.Event()

    def run(self) -> None:
        while True:
            self.wake.clear()
            try:
                if self._mark_waiting():
                    continue
            except Exception:
                logging.getLogger(__name__).exception("Marking failed, and will be tried again")
            self.wake.wait(POLL_SECONDS)

    def _mark_waiting(self) -> bool:
        office, store = self._office, self._office.store
        edition, personal, version = office.edition, office.policy.rules.personal, office.version
        attempts = store.unmarked(version, BATCH)
        if not attempts or edition is not office.edition:
            return False
        jobs = ((Identity(attempt.student, personal), store.work(attempt)) for attempt in attempts)
        arguments = (edition.text, Library(edition.chamber.folder))
        start = partial(pool.new_pool, setup=_adopt, arguments=arguments, fork=False)
        processes = min(MAX_PROCESSES, pool.cores(), 1 + len(attempts) // PER_PROCESS)
        for results, attempt in zip(
            pool.in_order(_mark, jobs, start, processes, _crashed), attempts, strict=True
        ):
            store.keep_result(attempt, version, *results)
        return True
