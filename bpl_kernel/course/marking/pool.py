"""Runs jobs on several processes, in order, so that a job that kills its process harms no other."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import Self, TypeVar

Job = TypeVar("Job")
Done = TypeVar("Done")
CRASHED = "it stopped the process that was marking it"
_AHEAD = 32


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _begin(setup: Callable[[], object]) -> None:
    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    # The collector would otherwise walk, and so copy, all that a fork shares with its parent.
    gc.freeze()
    gc.set_threshold(10_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()
    setup()


class Pool:
    """Processes that start when first needed, each call `setup` once, and end when their parent does.

    Use `fork` only where there are no threads.
    """

    def __init__(self, processes: int, setup: Callable[[], object], fork: bool) -> None:
        self._processes, self._setup = processes, setup
        self._context = multiprocessing.get_context("fork" if fork and sys.platform == "linux" else "spawn")
        self._executor: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def in_order(
        self, work: Callable[[Job], Done], jobs: Iterable[Job], crashed: Callable[[Job], Done]
    ) -> Iterator[Done]:
        """`work` of each job; or `crashed` of one that kills its process even when it runs alone."""
        waiting = iter(jobs)
        running: deque[tuple[Job, Future[Done] | None]] = deque()
        while True:
            try:
                for job in islice(waiting, _AHEAD * self._processes - len(running)):
                    self._executor = self._executor or self._start(self._processes)
                    running.append((job, None))
                    running[-1] = (job, self._executor.submit(work, job))
                if not running:
                    return
                future = running[0][1]
                assert future is not None
                done = future.result()
            except BrokenProcessPool:
                self._stop()
                while running:
                    yield self._alone(work, running.popleft()[0], crashed)
            else:
                running.popleft()
                yield done

    def _alone(self, work: Callable[[Job], Done], job: Job, crashed: Callable[[Job], Done]) -> Done:
        with self._start(1) as executor:
            try:
                return executor.submit(work, job).result()
            except BrokenProcessPool:
                return crashed(job)

    def _start(self, processes: int) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(processes, self._context, _begin, (self._setup,))

    def _stop(self) -> None:
        if self._executor:
            self._executor.shutdown(cancel_futures=True)
        self._executor = None
