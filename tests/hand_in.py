"""A hand-in service on loopback, and requests to it."""

import csv
import json
import socket
import subprocess
import time
import urllib.error
import urllib.request

from support import CHAMBERS, answer_in

from bpl_kernel.course.chamber.build import build
from bpl_kernel.course.chamber.compile import compile_chamber
from bpl_kernel.course.chamber.manifest import open_chamber
from bpl_kernel.course.student.submit import pack


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def request(url, token="", body=None, headers=None):
    """The status and body of a reply."""
    headers = (headers or {}) | ({"Authorization": f"Bearer {token}"} if token else {})
    try:
        with urllib.request.urlopen(urllib.request.Request(url, body, headers), timeout=60) as reply:
            return reply.status, reply.read().decode(errors="replace")
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return result


def packed(chamber, folder, **answers):
    opened = open_chamber(chamber)
    checks = compile_chamber(opened)
    build(opened, checks, folder)
    answer_in(folder / "hw.ipynb", **answers)
    return pack(folder, checks)


class Service:
    def __init__(self, chamber, folder, students=("s1", "s2"), data="data", roster="", tokens=None):
        self.data, self.address = folder / data, f"http://127.0.0.1:{(port := free_port())}"
        self.tokens = tokens
        if not roster:
            roster = "roster.csv"
            (folder / roster).write_text("id,name\n" + "".join(f"{s},<i>{s}\n" for s in students))
        options = ["--data", self.data, "--roster", folder / roster, "--port", str(port)]
        self._command = [CHAMBERS, "serve", chamber, *options]

    def __enter__(self):
        self.process = subprocess.Popen(self._command, stdout=subprocess.PIPE, text=True)
        assert any(line.startswith("Taking") for line in self.process.stdout)
        if self.tokens is None:
            with (self.data / "tokens.csv").open() as file:
                self.tokens = {row["student"]: row["token"] for row in csv.DictReader(file)}
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def ask(self, who, path, body=None):
        return request(f"{self.address}/{path}", self.tokens[who], body)

    def hand_in(self, who, work):
        status, text = self.ask(who, "api/attempts", work)
        return status, json.loads(text)

    def marks(self, who, number):
        def marked():
            marks = json.loads(self.ask(who, f"api/attempts/{number}")[1])
            return marks if marks["status"] != "waiting" else None

        return eventually(marked)
