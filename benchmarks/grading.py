"""`chambers grade` beside nbgrader, its cost for Chamber 8, and how it grows with the class.

    python benchmarks/grading.py [--submissions 200] [--one]

nbgrader runs basedpl's own kernel, and marks one submission at a time. So the class is divided among one
nbgrader for each core, unless --one is given.
Both graders get the same answers, and their scores are compared.
"""

import argparse
import csv
import os
import random
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

import nbformat
from classes import PROGRAMS, write_chamber_8_class
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook
from targets import PeakMemory, Targets

from bpl_kernel.course.marking.pool import cores

# Each exercise's name, right body and wrong body.
EXERCISES = [
    ("total", "+/⍵", "×/1+⍵"),
    ("mean", "(+/⍵)÷≢⍵", "+/⍵"),
    ("largest", "⌈/⍵", "⌊/⍵"),
    ("spread", "(⌈/⍵)-⌊/⍵", "⌈/⍵"),
    ("shares", "⍵÷+/⍵", "⍵÷≢⍵"),
    ("variance", "(+/(⍵-(+/⍵)÷≢⍵)*2)÷≢⍵", "(+/⍵*2)÷≢⍵"),
    ("entropy", "-+/(⍵÷+/⍵)×⍟⍵÷+/⍵", "+/(⍵÷+/⍵)×⍟⍵÷+/⍵"),
    ("softmax", "(*⍵)÷+/*⍵", "*⍵"),
    ("running", "+\\⍵", "⌈\\⍵"),
    ("norm", "√+/⍵*2", "+/⍵*2"),
]
INPUTS = ("3 1 4", "2 7 1 8", "5 9")
PEER_KERNEL = {"kernelspec": {"name": "bpl", "display_name": "BPL", "language": "bpl"}}


def save(file: Path, cells: list) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    notebook = new_notebook(metadata=PEER_KERNEL)
    notebook.cells = cells
    file.write_text(nbformat.v4.writes(notebook), encoding="utf-8")


def answers(student: int) -> dict[str, str]:
    rng = random.Random(student)
    return {
        name: f"{name}←{{own←{student} ⋄ {right if rng.random() < 0.7 else wrong}}}"
        for name, right, wrong in EXERCISES
    }


def our_class(root: Path, size: int) -> Path:
    cells = [
        f"]exercise {name}\nkind: function\nask: Write it.\nname: {name}\ncall: {name} x\n"
        f"random: x←1+¿(1+size)⍴9\nanswer: {name}←{{{right}}}" + "".join(f"\ncase: x←{x}" for x in INPUTS)
        for name, right, _ in EXERCISES
    ]
    save(root / "ten/hw.ipynb", [new_code_cell(cell) for cell in cells])
    (root / "ten/chamber.toml").write_text("format = 1")
    for student in range(size):
        cells = [
            {"cell_type": "code", "source": f"]answer {n}\n{text}"} for n, text in answers(student).items()
        ]
        save(
            root / f"class-{size}/s{student:04}/hw.ipynb",
            [nbformat.from_dict(c | {"metadata": {}, "outputs": []}) for c in cells],
        )
    return root / f"class-{size}"


def grade(chamber: Path | str, submissions: Path, *options: str) -> tuple[float, float, dict[str, float]]:
    """Seconds for a whole `chambers grade` from nothing, its parent's megabytes, and the scores."""
    with tempfile.TemporaryDirectory() as out:
        began = time.perf_counter()
        command = [PROGRAMS / "chambers", "grade", chamber, submissions, "--out", out, *options]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        memory = PeakMemory(process.pid)
        assert process.wait() == 0
        seconds = time.perf_counter() - began
        with Path(out, "grades.csv").open(encoding="utf-8") as file:
            return (
                seconds,
                memory.megabytes(),
                {r["student"]: float(r["score"]) for r in csv.DictReader(file)},
            )


def nbgrader(root: Path, size: int, processes: int) -> tuple[float, dict[str, float]]:
    def cell(source: str, identity: str, **marks: object) -> nbformat.NotebookNode:
        flags = {
            "grade": False,
            "solution": False,
            "locked": False,
            "schema_version": 3,
            "grade_id": identity,
        }
        return new_code_cell(source, metadata={"nbgrader": flags | marks})

    courses = [root / f"course-{n}" for n in range(processes)]
    for share, course in enumerate(courses):
        cells = []
        for name, right, _ in EXERCISES:
            check = 'ok←{{⍵?1;•signal "DOMAIN"}}∧/,1E¯9>|({} {x})-{{{}}}{x}'
            checks = "\n".join(check.format(name, right, x=x) for x in INPUTS)
            cells += [
                cell("⍝ answer", name, solution=True),
                cell(checks, f"t-{name}", grade=True, locked=True, points=1),
            ]
        save(course / "source/hw/hw.ipynb", cells)
        (course / "nbgrader_config.py").write_text(
            'c.ClearSolutions.code_stub = {"bpl": "⍝ answer"}', "utf-8"
        )
        subprocess.run(
            [PROGRAMS / "nbgrader", "generate_assignment", "hw"], cwd=course, check=True, capture_output=True
        )
        released = nbformat.read(course / "release/hw/hw.ipynb", 4).cells
        for student in range(share, size, len(courses)):
            for solution, text in zip(released[::2], answers(student).values(), strict=True):
                solution.source = text
            save(course / f"submitted/s{student:04}/hw/hw.ipynb", released)
    began = time.perf_counter()
    command = [PROGRAMS / "nbgrader", "autograde", "hw"]
    running = [subprocess.Popen(command, cwd=course, stderr=subprocess.DEVNULL) for course in courses]
    assert [process.wait() for process in running] == [0] * len(running)
    seconds = time.perf_counter() - began
    query = """SELECT student_id, sum(auto_score) FROM grade
        JOIN submitted_notebook n ON n.id = grade.notebook_id
        JOIN submitted_assignment a ON a.id = n.assignment_id GROUP BY student_id"""
    return seconds, {
        s: n for course in courses for s, n in sqlite3.connect(course / "gradebook.db").execute(query)
    }


def empty_notebook() -> float:
    began = time.perf_counter()
    NotebookClient(new_notebook(), kernel_name="bpl-chambers").execute(stderr=subprocess.DEVNULL)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--submissions", type=int, default=200)
    parser.add_argument("--one", action="store_true")
    options = parser.parse_args()
    size = options.submissions
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"
    targets = Targets()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        ours, _, scores = grade(root / "ten", our_class(root, size))
        theirs, their_scores = nbgrader(root, size, 1 if options.one else cores())
        targets.hold(scores == their_scores, f"both graders give {size} submissions the same scores")
        rates = f"{size / ours:.1f} a second against {size / theirs:.2f}"
        least, peer = (20, "one nbgrader") if options.one else (30, f"{cores()} nbgraders")
        text = f"{theirs / ours:.1f} times the rate of {peer} ({rates}); at least {least}"
        targets.hold(theirs >= least * ours, text)

        write_chamber_8_class(root / "one", 1)
        write_chamber_8_class(root / "many", 41)
        one, many = (grade("08_chance", root / name, "--jobs", "1")[0] for name in ("one", "many"))
        each, empty = (many - one) / 40, min(empty_notebook() for _ in range(5))
        times = f"{each:.3f} s against {empty:.2f} s; the first student, with compiling, {one:.1f} s"
        targets.hold(
            each < empty / 3, f"a student's Chamber 8: {each / empty:.2f} of an empty notebook ({times})"
        )

        (small, _, _), (large, memory, _) = (grade(root / "ten", our_class(root, n)) for n in (300, 3000))
        growth = f"{large / small:.1f} times the time ({small:.1f} s, {large:.1f} s)"
        targets.hold(large <= 11 * small, f"300 to 3,000 submissions: {growth}; at most 11")
        targets.hold(memory < 300, f"the parent at 3,000: {memory:.0f} MB; under 300")
    targets.exit()


if __name__ == "__main__":
    main()
