"""Marking a class on an exercise with a large table, beside the same exercise with a small one.

python benchmarks/tables.py
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from targets import Targets

from bpl_kernel.course.formats.notebooks import new_cell, notebook_text

STUDENTS = 200
EXERCISE = "]exercise mean\nkind: value\ndata: csv data/t.csv as t\nask: ?\nanswer: (+/t.x×t.y)÷≢t.x"
# Every process that opens the table says so. The marking processes are forks, and keep the hook.
COUNTING = """import os, sys
def count(event, arguments):
    if event == "open" and str(arguments[0]).endswith("t.csv") and "data" in str(arguments[0]):
        os.write(2, b"opened\\n")
sys.addaudithook(count)
from bpl_kernel.cli import main
main()"""


def save(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")


def grade(root: Path, rows: int) -> tuple[float, int, int]:
    """Seconds for a whole `chambers grade`, how often it opened the table, and the right answers."""
    rng, chamber, out = random.Random(rows), root / f"chamber-{rows}", root / f"marks-{rows}"
    lines = (f"{rng.gauss(170, 10):.2f},{rng.gauss(70, 12):.3f}\n" for _ in range(rows))
    save(chamber / "data/t.csv", "x,y\n" + "".join(lines))
    save(chamber / "hw.ipynb", notebook_text([new_cell("code", "mean", EXERCISE)]))
    save(chamber / "chamber.toml", "format = 1")
    began = time.perf_counter()
    command = [sys.executable, "-c", COUNTING, "grade", chamber, root / "class", "--out", out]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    seconds = time.perf_counter() - began
    return seconds, done.stderr.count("opened\n"), (out / "grades.csv").read_text("utf-8").count("graded,1,")


def main() -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    targets = Targets()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for student in range(STUDENTS):
            answer = f"]answer mean\nown←{student}\n(t.x+.×t.y){'÷≢t.y' if student % 4 else ''}"
            save(root / f"class/s{student}/hw.ipynb", notebook_text([new_cell("code", "mean", answer)]))
        (small, _, few), (large, opened, many) = grade(root, 50), grade(root, 50_000)
    targets.hold(few == many == STUDENTS * 3 // 4, f"{many} of {STUDENTS} answers are right at either size")
    targets.hold(opened == 1, f"times that the file of 50,000 rows is opened: {opened}; once")
    times = f"{large / small:.1f} times the time ({large:.1f} s against {small:.1f} s)"
    targets.hold(large <= 4 * small, f"50,000 rows against 50: {times}; at most 4")
    targets.exit()


if __name__ == "__main__":
    main()
