"""A class hands in within a minute, on loopback, while the service is killed and restarted.

    python benchmarks/hand_in.py [--students 500] [--chambers 8]

The course is that many copies of Chamber 8, and each hand-in is for the chamber after the last one's.
A student who gets no receipt tries again a second later, as they would. Latency is that of the request
that earned the receipt.
"""

import argparse
import csv
import hashlib
import io
import shutil
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from classes import PROGRAMS, write_chamber_8_class
from serving import Service, write_course
from targets import Targets

from bpl_kernel.course.chamber.manifest import SHIPPED
from bpl_kernel.course.formats.checks import CHECKS_FILE, read_checks
from bpl_kernel.course.student.submit import pack

IDLE_STUDENTS = 20
SPREAD_SECONDS = 50


def scores(text: str) -> dict[str, list[str]]:
    return {row[0]: row[1:-5] for row in csv.reader(io.StringIO(text))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=500)
    parser.add_argument("--chambers", type=int, default=8)
    options = parser.parse_args()
    size = options.students
    targets = Targets()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        folders = write_chamber_8_class(root / "class", IDLE_STUDENTS + size)
        checks = read_checks(folders[0] / CHECKS_FILE)
        names = [folder.name for folder in folders]
        weeks = write_course(
            root, options.chambers, names, lambda to: shutil.copytree(SHIPPED / "08_chance", to)
        )
        week = {name: weeks[index % len(weeks)] for index, name in enumerate(names)}
        work = {f.name: pack(f, replace(checks, name=week[f.name])) for f in folders}
        service, receipts = Service(root), {}
        try:
            for name in names[:IDLE_STUDENTS]:
                receipts[name] = service.hand_in(name, work[name])
                service.await_marks(name, week[name])
            began = time.monotonic()
            with ThreadPoolExecutor(100) as students:
                sending = {
                    name: students.submit(
                        service.hand_in, name, work[name], began + SPREAD_SECONDS * i / size
                    )
                    for i, name in enumerate(names[IDLE_STUDENTS:])
                }
                time.sleep(SPREAD_SECONDS / 2)
                service.kill()
                service.start()
                receipts |= {name: future.result() for name, future in sending.items()}
            seconds = time.monotonic() - began
            for name in names:
                service.await_marks(name, week[name])
            marked = time.monotonic() - began
            stored = {
                name: service.ask("instructor", f"chambers/{week[name]}/students/{name}/1.zip")
                for name in names
            }
            served = {
                w: scores(service.ask("instructor", f"chambers/{w}/grades.csv").decode()) for w in weeks
            }
        finally:
            service.kill()
        command = [PROGRAMS / "chambers", "grade", "08_chance", root / "class", "--out", root / "out"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        graded = scores((root / "out/grades.csv").read_text(encoding="utf-8"))
        agree = all(served[week[name]][name] == graded[name] for name in names)
    whole = all(
        stored[name] == work[name]
        and (r["attempt"], r["sha256"]) == (1, hashlib.sha256(work[name]).hexdigest())
        for name, (r, _) in receipts.items()
    )
    idle = statistics.median(receipts[name][1] for name in names[:IDLE_STUDENTS])
    loaded = statistics.quantiles([receipts[name][1] for name in names[IDLE_STUDENTS:]], n=20)[-1]
    targets.hold(
        seconds <= 60, f"{size} receipts in {seconds:.0f} s, across a SIGKILL; all marked by {marked:.0f} s"
    )
    targets.hold(whole, "every receipt has its stored work, as one attempt")
    targets.hold(agree, "every mark is the one that `chambers grade` gives")
    targets.hold(service.peak < 400, f"the service and its markers: {service.peak:.0f} MB; under 400")
    print(
        f"     receipts: idle median {1000 * idle:.1f} ms, loaded 95th percentile {1000 * loaded:.1f} ms "
        f"({loaded / idle:.1f} times; the aim is 10)"
    )
    targets.exit()


if __name__ == "__main__":
    main()
