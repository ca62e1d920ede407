"""A course's service on loopback, for the benchmarks."""

import csv
import json
import socket
import subprocess
import time
import urllib.request
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path

from classes import PROGRAMS
from targets import PeakMemory

TRIES = 60


def write_course(root: Path, size: int, students: list[str], write: Callable[[Path], object]) -> list[str]:
    """`write` makes each chamber's folder. Gives their names."""
    weeks = [f"week{number}" for number in range(1, size + 1)]
    for week in weeks:
        write(root / week)
    (root / "course.toml").write_text(
        "format = 1\n" + "".join(f'[[chambers]]\npath = "{w}"\n' for w in weeks)
    )
    (root / "roster.csv").write_text("\n".join(["id", *students]))
    return weeks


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
        root = self._root
        options = ["--data", root / "data", "--roster", root / "roster.csv", f"--port={self._port}"]
        with (log := root / "log").open("w") as output:
            self._process = subprocess.Popen([PROGRAMS / "chambers", "serve", root, *options], stdout=output)
        self._memory = PeakMemory(self._process.pid, family=True)
        while "Taking" not in log.read_text():
            assert self._process.poll() is None
            time.sleep(0.02)

    def kill(self) -> None:
        self.peak = max(self.peak, self._memory.megabytes())
        self._process.kill()
        self._process.wait()

    def ask(self, who: str, path: str, body: bytes | None = None) -> bytes:
        headers = {"Authorization": f"Bearer {self._tokens[who]}", "Cookie": "_xsrf=ab"}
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

    def await_marks(self, who: str, week: str) -> None:
        for _ in range(6000):
            if json.loads(self.ask(who, f"api/attempts/1?chamber={week}"))["status"] != "waiting":
                return
            time.sleep(0.1)
        raise SystemExit(f"{who} was never marked")
