"""The thread that marks hand-ins in the background, and prints what the instructor should know."""

import logging
import threading
import time

from bpl_kernel.course.gradebook.jobs import BackgroundMarkers
from bpl_kernel.course.marking.pool import cores
from bpl_kernel.course.service.served import Served, ServedCourse

MAX_PROCESSES = 4
POLL_SECONDS = 2
IDLE_SECONDS = 120


class Marker(threading.Thread):
    def __init__(self, course: ServedCourse) -> None:
        super().__init__(daemon=True)
        self._course = course
        self._told: list[str] = []

    def run(self) -> None:
        while True:
            try:
                self._mark_until_idle()
            except Exception:
                logging.getLogger(__name__).exception("Marking failed, and will be tried again")
            self._course.wake.wait(POLL_SECONDS)

    def _mark_until_idle(self) -> None:
        """Keep one pool while work comes in, since starting a process costs as much as many attempts."""
        course = self._course
        regrades, busy = course.regrades, time.monotonic()
        with BackgroundMarkers(min(MAX_PROCESSES, cores())) as markers:
            while regrades == course.regrades and time.monotonic() < busy + IDLE_SECONDS:
                course.wake.clear()
                course.add_chambers()
                marked = [self._mark(served, markers) for served in course.chambers.values()]
                if any(marked):
                    busy = time.monotonic()
                    continue
                for line in self._news():
                    print(line, flush=True)
                course.wake.wait(POLL_SECONDS)
        course.wake.set()

    def _mark(self, served: Served, markers: BackgroundMarkers) -> bool:
        """Trouble with one chamber does not hold up the others."""
        try:
            return served.queue.mark(markers)
        except Exception:
            logging.getLogger(__name__).exception("Marking %s failed, and will be tried again", served.name)
            return False

    def _news(self) -> list[str]:
        course, told = self._course, self._told
        self._told = [*course.problems, *course.warnings]
        lines = [f"Warning: {problem}" for problem in self._told if problem not in told]
        for served in course.chambers.values():
            lines += (f"{served.name}: " * bool(course.file) + line for line in served.queue.news())
        return lines
