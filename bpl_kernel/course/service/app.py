"""`chambers serve`: puts the service together and listens."""

import asyncio
import os
import re
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application

from bpl_kernel.course.chamber.manifest import Chamber
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.gradebook.book import Gradebook
from bpl_kernel.course.gradebook.database import SERVICE_FILE, Database, exclusively
from bpl_kernel.course.gradebook.edition import read_edition
from bpl_kernel.course.gradebook.inputs import DATES, RULES, leave_templates
from bpl_kernel.course.gradebook.roster import Roster, read_roster
from bpl_kernel.course.gradebook.store import Store, chambers_in
from bpl_kernel.course.service import api, pages
from bpl_kernel.course.service.handler import Service
from bpl_kernel.course.service.login import Login
from bpl_kernel.course.service.login.hub import Hub
from bpl_kernel.course.service.login.tokens import Tokens
from bpl_kernel.course.service.marker import Marker

MAX_FORM_BYTES = 1 << 17
_STUDENT, _NUMBER = r"students/([^/]+)", r"(\d{1,6})"
_ROUTES = (
    ("", pages.Home),
    ("api/attempts", api.HandIn),
    (f"api/attempts/{_NUMBER}", api.Marks),
    ("api/terms", api.Terms),
    (_STUDENT, pages.Attempts),
    (f"{_STUDENT}/{_NUMBER}", pages.Feedback),
    (rf"{_STUDENT}/{_NUMBER}\.zip", pages.Download),
    (f"{_STUDENT}/{_NUMBER}/manual", pages.ManualMark),
    ("class", pages.Class),
    (r"grades\.csv", pages.Grades),
    (r"moved\.csv", pages.Moved),
)


@dataclass(frozen=True)
class Options:
    data: Path
    roster: Path | None
    host: str
    port: int
    hub: bool
    reissue: str


def open_gradebook(
    chamber: Chamber, data: Path, roster: Roster | None, clock: Callable[[], float] = time.time
) -> Gradebook:
    leave_templates(data, (RULES, DATES))
    database = Database(data / SERVICE_FILE)
    if (held := chambers_in(database)) not in ([], [chamber.name]):
        raise CourseError(
            f"{database.file} holds the hand-ins for {held[0]}; give --data another folder. "
            f'If you have renamed its folder, put id = "{held[0]}" in chamber.toml.'
        )
    edition = read_edition(chamber, data)
    return Gradebook(data, Store(database, chamber.name), edition, roster, serving=True, clock=clock)


def serve(chamber: Chamber, options: Options) -> None:
    roster = read_roster(options.roster) if options.roster else None
    if roster is None and not options.hub:
        raise CourseError("give --roster, a CSV file with an ID column, so that each student gets a token")
    hub = Hub(roster) if options.hub else None
    address = urlsplit(os.environ["JUPYTERHUB_SERVICE_URL"]) if options.hub else None
    host, port = (address.hostname, address.port or 80) if address else (options.host, options.port)
    options.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with exclusively(options.data):
        try:
            sockets = bind_sockets(port, host, backlog=1024)
        except OSError as error:
            raise CourseError(
                f"cannot listen on {host}:{port} ({error.strerror}); try another --port"
            ) from None
        book = open_gradebook(chamber, options.data, roster)
        service = Service(book, hub or _tokens(book, roster, options.reissue), Marker(book))
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            asyncio.run(_listen(service, sockets, host or "localhost"))


def _tokens(book: Gradebook, roster: Roster | None, reissue: str) -> Login:
    assert roster is not None
    tokens = Tokens(book.store.database, roster)
    if file := tokens.issue(book.folder, reissue):
        print(f"New tokens are in {file}. Give each person their own, then delete the file.")
    return tokens


async def _listen(service: Service, sockets: list[socket.socket], host: str) -> None:
    HTTPServer(_application(service), max_body_size=MAX_FORM_BYTES, body_timeout=60).add_sockets(sockets)
    address = f"http://{host}:{sockets[0].getsockname()[1]}{service.login.prefix}"
    print(f"Taking {service.book.assignment.title} at {address}", flush=True)
    service.marker.start()
    await asyncio.Event().wait()


def _application(service: Service) -> Application:
    prefix = service.login.prefix
    routes: list[Any] = [(re.escape(prefix) + pattern, handler) for pattern, handler in _ROUTES]
    if isinstance(service.login, Tokens):
        routes.append(("/login", pages.LogIn))
    return Application(
        routes + service.login.routes,
        service=service,
        cookie_secret=os.urandom(32),
        xsrf_cookie_kwargs={"path": prefix, "samesite": "Lax"},
    )
