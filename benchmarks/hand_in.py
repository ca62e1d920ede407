"""A class hands in Chamber 8 within a minute, on loopback, while the service is killed and restarted.

    python benchmarks/hand_in.py [--students 500]

A student who gets no receipt tries again a second later, as they would. Latency is that of the request
that earned the receipt.
"""

import argparse
import csv
import hashlib
import io
import json
import socket
import statistics
import subprocess
import tempfile
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from pathlib import Path

from classes import PROGRAMS, write_chamber_8_class
from targets import PeakMemory, Targets

from bpl_kernel.course.formats.checks import CHECKS_FILE, read_checks
from bpl_kernel.course.student.submit import pack

IDLE_STUDENTS = 20
SPREAD_SECONDS = 50
TRIES = 60


class Service:
    def __init__(self, root: Path) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        self._root = root
        self.peak = 0.0
        self.start()
        with (root / "data/tokens.csv").open() as file:
            self._tokens = {row["student"]: row["token"] for row in csv.DictReader(file)}

    def start(self) -> None:
        options = [
            "--data",
            self._root / "data",
            "--roster",
            self._root / "roster.csv",
            f"--port={self._port}",
        ]
        self._process = subprocess.Popen(
            [PROGRAMS / "chambers", "serve", "08_chance", *options], stdout=subprocess.PIPE
        )
        self._memory = PeakMemory(self._process.pid, family=True)
        assert any(line.startswith(b"Taking") for line in self._process.stdout)

    def kill(self) -> None:
        self.peak = max(self.peak, self._memory.megabytes())
        self._process.kill()
        self._process.wait()

    def ask(self, who: str, path: str, body: bytes | None = None) -> bytes:
        headers = {"Authorization": f"Bearer {self._tokens[who]}"}
        request = urllib.request.Request(f"http://127.0.0.1:{self._port}/{path}", body, headers)
        with urllib.request.urlopen(request, timeout=60) as reply:
            return reply.read()

    def hand_in(self, who: str, work: bytes, at: float = 0) -> tuple[dict, float]:
        time.sleep(max(0, at - time.monotonic()))
        for _ in range(TRIES):
            began = time.perf_counter()
            try:
                return json.loads(self.ask(who, "api/attempts", work)), time.perf_counter() - began
            except (OSError, HTTPException):
                time.sleep(1)
        raise SystemExit(f"{who} never got a receipt")

    def await_marks(self, who: str) -> None:
        for _ in range(6000):
            if json.loads(self.ask(who, "api/attempts/1"))["status"] != "waiting":
                return
            time.sleep(0.1)
        raise SystemExit(f"{who} was never marked")


def scores(text: str) -> dict[str, list[str]]:
    return {row[0]: row[1:-5] for row in csv.reader(io.StringIO(text))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=500)
    size = parser.parse_args().students
    targets = Targets()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        folders = write_chamber_8_class(root / "class", IDLE_STUDENTS + size)
        checks = read_checks(folders[0] / CHECKS_FILE)
        work = {folder.name: pack(folder, checks) for folder in folders}
        names = list(work)
        (root / "roster.csv").write_text("\n".join(["id", *names]))
        service, receipts = Service(root), {}
        try:
            for name in names[:IDLE_STUDENTS]:
                receipts[name] = service.hand_in(name, work[name])
                service.await_marks(name)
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
                service.await_marks(name)
            marked = time.monotonic() - began
            stored = {name: service.ask("instructor", f"students/{name}/1.zip") for name in names}
            served = service.ask("instructor", "grades.csv").decode()
        finally:
            service.kill()
        command = [PROGRAMS / "chambers", "grade", "08_chance", root / "class", "--out", root / "out"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        agree = scores(served) == scores((root / "out/grades.csv").read_text(encoding="utf-8"))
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
