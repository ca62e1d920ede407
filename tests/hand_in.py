"""A hand-in service on loopback, and requests to it."""

import csv
import json
import socket
import subprocess
import time
import urllib.error
import urllib.request
from urllib.parse import urlencode, urlsplit

from bs4 import BeautifulSoup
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


def text_of(html):
    """What a page's reader sees."""
    return " ".join(BeautifulSoup(html, "html.parser").main.get_text(" ").split())


def form_in(html, action):
    """The path and the fields that a browser would send for the form whose action holds `action`."""
    form = BeautifulSoup(html, "html.parser").select_one(f'main form[action*="{action}"]')
    fields = {}
    for control in form.select("input[name], textarea"):
        if control.get("type") not in ("checkbox", "radio") or control.has_attr("checked"):
            fields.setdefault(control["name"], []).append(control.get("value", control.text))
    return urlsplit(form["action"]).path[1:], fields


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


class Site:
    """Pages at `address`, for the holders of `tokens`."""

    def __init__(self, address, tokens):
        self.address, self.tokens = address, tokens

    def ask(self, who, path, body=None):
        return request(f"{self.address}/{path}", self.tokens[who], body)

    def text(self, who, path):
        status, html = self.ask(who, path)
        assert status == 200, html
        return text_of(html)

    def post(self, who, path, fields=()):
        body = urlencode(dict(fields) | {"_xsrf": "ab"}, doseq=True).encode()
        return request(f"{self.address}/{path}", self.tokens[who], body, {"Cookie": "_xsrf=ab"})

    def fill(self, who, html, action, typed):
        """Send a form of the page `html`, with what was `typed` into it."""
        path, fields = form_in(html, action)
        return self.post(who, path, fields | typed)


class Service(Site):
    def __init__(self, chamber, folder, students=("s1", "s2"), data="data", roster="", tokens=None):
        super().__init__(f"http://127.0.0.1:{(port := free_port())}", tokens)
        self.data = folder / data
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

    def hand_in(self, who, work):
        status, text = self.ask(who, "api/attempts", work)
        return status, json.loads(text)

    def marks(self, who, number, chamber=""):
        def marked():
            marks = json.loads(self.ask(who, f"api/attempts/{number}?chamber={chamber}")[1])
            return marks if marks["status"] != "waiting" else None

        return eventually(marked)
