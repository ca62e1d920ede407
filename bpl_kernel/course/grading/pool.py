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
from typing import Any, TypeVar

Job = TypeVar("Job")
Done = TypeVar("Done")
_AHEAD = 32


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def new_pool(
    processes: int, setup: Callable[..., None], arguments: tuple[Any, ...], fork: bool
) -> ProcessPoolExecutor:
    """Processes that each call `setup` once, and end when their parent does. Only `fork` without threads."""
    context = multiprocessing.get_context("fork" if fork and sys.platform == "linux" else "spawn")
    return ProcessPoolExecutor(processes, context, _begin, (setup, arguments))


def _begin(setup: Callable[..., None], arguments: tuple[Any, ...]) -> None:
    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    # The collector would otherwise walk, and so copy, all that a fork shares with its parent.
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()
    setup(*arguments)


def in_order(
    work: Callable[[Job], Done],
    jobs: Iterable[Job],
    start: Callable[[int], ProcessPoolExecutor],
    processes: int,
    crashed: Callable[[Job], Done],
) -> Iterator[Done]:
    """`work` of each job; or `crashed` of one that kills its process even when it runs alone."""
    waiting = iter(jobs)
    running: deque[tuple[Job, Future[Done] | None]] = deque()
    pool = start(processes)
    try:
        while True:
            try:
                for job in islice(waiting, _AHEAD * processes - len(running)):
                    running.append((job, None))
                    running[-1] = (job, pool.submit(work, job))
                if not running:
                    return
                future = running[0][1]
                assert future is not None
                done = future.result()
            except BrokenProcessPool:
                pool.shutdown()
                while running:
                    yield _alone(work, running.popleft()[0], start, crashed)
                pool = start(processes)
            else:
                running.popleft()
                yield done
    finally:
        pool.shutdown(cancel_futures=True)


def _alone(
    work: Callable[[Job], Done],
    job: Job,
    start: Callable[[int], ProcessPoolExecutor],
    crashed: Callable[[Job], Done],
) -> Done:
    with start(1) as pool:
        try:
            return pool.submit(work, job).result()
        except BrokenProcessPool:
            return crashed(job)
