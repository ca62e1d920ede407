"""`chambers serve`: puts the service together and listens."""

import asyncio
import os
import re
import signal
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
from bpl_kernel.course.grading.rules import DATES, RULES, leave_templates
from bpl_kernel.course.roster import read_roster
from bpl_kernel.course.service import api, views
from bpl_kernel.course.service.handler import Service
from bpl_kernel.course.service.identity import Hub, Identities, Tokens
from bpl_kernel.course.service.marker import Marker
from bpl_kernel.course.service.office import Office
from bpl_kernel.course.service.store import Store

DATABASE = "hand-in.sqlite"
MAX_FORM_BYTES = 1 << 17
_STUDENT, _NUMBER = r"students/([^/]+)", r"(\d{1,6})"
_ROUTES = (
    ("", views.Home),
    ("api/attempts", api.HandIn),
    (f"api/attempts/{_NUMBER}", api.Marks),
    (_STUDENT, views.Attempts),
    (f"{_STUDENT}/{_NUMBER}", views.Feedback),
    (rf"{_STUDENT}/{_NUMBER}\.zip", views.Download),
    (f"{_STUDENT}/{_NUMBER}/manual", views.ManualMark),
    ("class", views.Class),
    (r"grades\.csv", views.Grades),
)


@dataclass(frozen=True)
class Options:
    data: Path
    roster: Path | None
    host: str
    port: int
    hub: bool
    reissue: str


def serve(chamber: Chamber, options: Options) -> None:
    roster = read_roster(options.roster) if options.roster else None
    if roster is None and not options.hub:
        raise CourseError("give --roster, a CSV file with an ID column, so that each student gets a token")
    identities: Identities | None = Hub(roster) if options.hub else None
    address = urlsplit(os.environ["JUPYTERHUB_SERVICE_URL"]) if options.hub else None
    host, port = (address.hostname, address.port or 80) if address else (options.host, options.port)
    try:
        sockets = bind_sockets(port, host, backlog=1024)
    except OSError as error:
        raise CourseError(f"cannot listen on {host}:{port} ({error.strerror}); try another --port") from None
    options.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    leave_templates(options.data, (RULES, DATES))
    store = Store(options.data / DATABASE, chamber.name)
    office = Office(chamber, options.data, store, roster)
    if identities is None:
        assert roster is not None
        identities = tokens = Tokens(store, roster)
        if file := tokens.issue(options.data, options.reissue):
            print(f"New tokens are in {file}. Give each person their own, then delete the file.")

    async def listen() -> None:
        service = Service(office, identities, Marker(office))
        HTTPServer(_application(service), max_body_size=MAX_FORM_BYTES, body_timeout=60).add_sockets(sockets)
        service.marker.start()
        print(
            f"Taking {chamber.title} at http://{host}:{sockets[0].getsockname()[1]}{identities.prefix}",
            flush=True,
        )
        await asyncio.Event().wait()

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        asyncio.run(listen())


def _application(service: Service) -> Application:
    prefix = service.identities.prefix
    routes: list[Any] = [(re.escape(prefix) + pattern, handler) for pattern, handler in _ROUTES]
    if isinstance(service.identities, Tokens):
        routes.append(("/login", views.Login))
    return Application(
        routes + service.identities.routes,
        service=service,
        cookie_secret=os.urandom(32),
        xsrf_cookie_kwargs={"path": prefix, "samesite": "Lax"},
    )
