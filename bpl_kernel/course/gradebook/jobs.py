"""The marking processes, which `grade` and the service both use."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from bpl_kernel.course.chamber.compile import compile_unlisted
from bpl_kernel.course.chamber.manifest import Chamber
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.checks import Entry, loads
from bpl_kernel.course.formats.submission import Work
from bpl_kernel.course.gradebook.edition import Edition
from bpl_kernel.course.marking.answers.choice import Answers
from bpl_kernel.course.marking.mark import Marking, Result, load_result
from bpl_kernel.course.marking.pool import CRASHED, Pool
from bpl_kernel.course.marking.variants import Student
from bpl_kernel.course.notes import Note
from bpl_kernel.exercises.exercise import Exercise
from bpl_kernel.exercises.kind import short_hash
from bpl_kernel.interpreter import confinement
from bpl_kernel.interpreter.library import Library
from bpl_kernel.interpreter.worker import Worker

CHAMBERS_HELD = 4


@dataclass(frozen=True)
class Job:
    """`read` is called in the marking process, where a hostile file can do no harm. `earlier` is a result."""

    student: Student
    read: Callable[[], Work]
    earlier: str = ""


@dataclass(frozen=True)
class Done:
    """`work` is a hash of what was read. It is `afresh` if anything had to be run."""

    result: Result
    work: str = ""
    afresh: bool = True


def require_confinement(allowed: bool) -> None:
    if (gaps := confinement.gaps()) and not allowed:
        raise CourseError(
            f"on this machine a student's code could {'; '.join(gaps)}. Mark on Linux 5.13 or later, "
            "or pass --allow-unconfined if you trust the work."
        )


class Marker:
    """Does jobs in this process."""

    def __init__(self, edition: Edition) -> None:
        self._edition = edition
        self._unlisted: dict[str, Exercise | None] = {}

    def _recompile(self, entry: Entry, values: dict[str, str]) -> Exercise | None:
        if (key := short_hash(entry.id, values)) not in self._unlisted:
            self._unlisted[key] = compile_unlisted(self._edition.chamber, entry, values)
        return self._unlisted[key]

    def do(self, job: Job) -> Done:
        edition = self._edition
        try:
            work, earlier = job.read(), load_result(job.earlier) if job.earlier else Result()
            # A worker of their own, so that nothing one student does can reach another.
            with Worker(Library(edition.chamber.folder)) as worker:
                answers = Answers(edition.assignment, work, worker.library)
                version = edition.program + edition.modules
                result = Marking(answers, worker, job.student, earlier, version, self._recompile).result()
        except (CourseError, OSError):
            raise  # The machine's fault, such as a full disk: every student would meet it.
        except Exception as error:
            return _failed(job, f"marking it failed ({type(error).__name__}: {str(error)[:200]})")
        new = {marked.key for marked in result.answers} - {marked.key for marked in earlier.answers}
        return Done(result, work.fingerprint(), afresh=bool(new - {""}) or not job.earlier)


def _failed(job: Job, cause: str = CRASHED) -> Done:
    return Done(Result(notes=(Note("failed", "marking will be tried again"),), unreadable=cause))


_marker: list[Marker] = []


def _adopt(edition: Edition) -> None:
    _marker[:] = [Marker(edition)]


def _do(job: Job) -> Done:
    return _marker[0].do(job)


class Markers(Pool):
    """Forks of this process, for one chamber."""

    def __init__(self, edition: Edition, processes: int) -> None:
        super().__init__(processes, partial(_adopt, edition), fork=True)

    def mark(self, jobs: Iterable[Job]) -> Iterator[Done]:
        return self.in_order(_do, jobs, _failed)


@lru_cache(maxsize=CHAMBERS_HELD)
def _marker_for(chamber: Chamber, checks: str, *hashes: str) -> Marker:
    return Marker(Edition(chamber, loads(checks), *hashes))


def _do_for(edition: tuple[Any, ...], job: Job) -> Done:
    return _marker_for(*edition).do(job)


class BackgroundMarkers(Pool):
    """For any chamber of a service. That has threads, so they start afresh; and receipts come first."""

    def __init__(self, processes: int) -> None:
        super().__init__(processes, partial(os.nice, 19), fork=False)
        self._checks: dict[tuple[Chamber, str], str] = {}

    def mark(self, edition: Edition, jobs: Iterable[Job]) -> Iterator[Done]:
        if (key := (edition.chamber, edition.source)) not in self._checks:
            self._checks[key] = edition.assignment.dumps()
        parts = (edition.chamber, self._checks[key], edition.program, edition.modules, edition.source)
        return self.in_order(partial(_do_for, parts), jobs, _failed)
