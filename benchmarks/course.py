"""How a course's pages grow with its class.

    python benchmarks/course.py [--students 100 1000] [--chambers 8]

Every student hands in every chamber, with a written answer like nobody else's. The two services are asked in
turn, so that a busy machine slows both alike. Each figure is a median.
"""

import argparse
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlencode

from serving import Service, write_course
from targets import Targets

from bpl_kernel.course.chamber.build import student_files
from bpl_kernel.course.chamber.compile import compile_chamber
from bpl_kernel.course.chamber.manifest import open_chamber
from bpl_kernel.course.formats.notebooks import new_cell, notebook_text, read_notebook
from bpl_kernel.course.formats.submission import Work, pack

MARKS, READINGS = 40, 25
CELLS = (
    "]exercise half\nkind: number\nask: Heads?\nanswer: 1/2",
    "]exercise why\nkind: written\npoints: 3\nask: Why is $P(A) \\le 1$?\nanswer: It is a share.\n"
    "rubric: 1 :: Says why\nrubric: 1 :: Has an example\nrubric: 1 :: Is brief",
)


def write_chamber(folder: Path) -> None:
    folder.mkdir()
    (folder / "chamber.toml").write_text("format = 1")
    (folder / "hw.ipynb").write_text(
        notebook_text([new_cell("code", f"c{i}", c) for i, c in enumerate(CELLS)])
    )


def hand_in_all(service: Service, root: Path, students: list[str], weeks: list[str]) -> None:
    chamber = open_chamber(root / weeks[0])
    blank = read_notebook("hw.ipynb", student_files(chamber, compile_chamber(chamber))["hw.ipynb"])
    for week in weeks:
        for number, student in enumerate(students):
            answers = {"c0": f"1/{2 + number % 3}", "c1": f"It is a share, such as $1/{number + 2}$."}
            cells = tuple(
                replace(cell, source=cell.source + answers.get(cell.id, "")) for cell in blank.cells
            )
            service.hand_in(student, pack(Work((replace(blank, cells=cells),)), week))
        service.await_marks(students[-1], week)


class Marker:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._page = service.ask("instructor", "chambers/week1/mark/why").decode()

    def _path(self) -> str:
        return re.search(r'id="mark" method="post" action="/([^"]+)"', self._page)[1]

    def look(self) -> None:
        self._service.ask("instructor", self._path())

    def save_and_go_on(self) -> None:
        fields = dict(re.findall(r'name="(seen|rubric)" value="(\w*)"', self._page))
        body = urlencode(fields | {"_xsrf": "ab", "tick": 1, "comment": "Good."}).encode()
        before, self._page = self._path(), self._service.ask("instructor", self._path(), body).decode()
        assert self._path() != before


def medians(actions: list[Callable[[], object]], times: int) -> list[float]:
    taken: list[list[float]] = [[] for _ in actions]
    for _ in range(times):
        for action, own in zip(actions, taken, strict=True):
            began = time.perf_counter()
            action()
            own.append(1000 * (time.perf_counter() - began))
    return list(map(statistics.median, taken))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, nargs=2, default=[100, 1000])
    parser.add_argument("--chambers", type=int, default=8)
    options, targets, services = parser.parse_args(), Targets(), []
    small, large = options.students
    with ExitStack() as stack:
        for size in options.students:
            root, students = (
                Path(stack.enter_context(tempfile.TemporaryDirectory())),
                [f"s{n}" for n in range(size)],
            )
            weeks = write_course(root, options.chambers, students, write_chamber)
            services.append(service := Service(root))
            stack.callback(service.kill)
            hand_in_all(service, root, students, weeks)
        markers = list(map(Marker, services))

        def pages(path: str) -> list[Callable[[], object]]:
            return [lambda service=service: service.ask("instructor", path) for service in services]

        for name, actions, times, most in (
            ("a marking page", [marker.look for marker in markers], MARKS, 2),
            (
                "a mark saved, and the next page",
                [m.save_and_go_on for m in markers],
                min(MARKS, small - 1),
                2,
            ),
            ("the gradebook", pages("class"), READINGS, large / small),
        ):
            few, many = medians(actions, times)
            figures = f"{few:.1f} ms for {small} students, {many:.1f} ms for {large}"
            targets.hold(many <= most * few, f"{name}: {figures} ({many / few:.2f} times; at most {most:g})")
        for name, path in (("grades.csv", "grades.csv"), ("the overview", "")):
            few, many = medians(pages(path), 3)
            print(f"     {name}: {few:.0f} ms for {small} students, {many:.0f} ms for {large}")
    targets.exit()


if __name__ == "__main__":
    main()
