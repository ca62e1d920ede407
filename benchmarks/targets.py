"""Prints figures beside their targets, and remembers any miss for the exit status."""

import contextlib
import sys
import threading

import psutil


class Targets:
    def __init__(self) -> None:
        self._missed = False

    def hold(self, met: bool, text: str) -> None:
        print(f"{'ok  ' if met else 'MISS'} {text}", flush=True)
        self._missed = self._missed or not met

    def exit(self) -> None:
        sys.exit(int(self._missed))


def _parent(process: psutil.Process) -> psutil.Process:
    return psutil.Process(process.ppid())


class PeakMemory(threading.Thread):
    """The most megabytes resident in a process, and with `family` in its descendants too, until it ends."""

    def __init__(self, pid: int, family: bool = False) -> None:
        super().__init__(daemon=True)
        self._process, self._family = psutil.Process(pid), family
        self._done = threading.Event()
        self._peak = 0
        self.start()

    def run(self) -> None:
        while not self._done.wait(0.1):
            with contextlib.suppress(psutil.Error):
                children = self._process.children(recursive=True) if self._family else []
                # Between vfork and exec, a child reports its parent's memory as its own.
                started = [child for child in children if child.cmdline() != _parent(child).cmdline()]
                processes = [self._process, *started]
                self._peak = max(self._peak, sum(process.memory_info().rss for process in processes))

    def megabytes(self) -> float:
        self._done.set()
        self.join()
        return self._peak / 2**20
