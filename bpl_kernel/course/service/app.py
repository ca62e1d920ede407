"""`chambers serve` and `chambers mark`: put the routes together, and listen."""

import asyncio
import getpass
import os
import re
import signal
import socket
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application

from bpl_kernel.course.chamber.manifest import open_chamber
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.gradebook.course import Listing, course_file
from bpl_kernel.course.gradebook.database import BATCH_FILE, Database, exclusively
from bpl_kernel.course.gradebook.folder import FEEDBACK, REPORT, publish, reopen
from bpl_kernel.course.gradebook.report import GRADES
from bpl_kernel.course.gradebook.roster import Roster, read_roster
from bpl_kernel.course.service import api
from bpl_kernel.course.service.handler import Handler, NotFound, Service
from bpl_kernel.course.service.login.hub import Hub
from bpl_kernel.course.service.login.tokens import ByToken, Local, Tokens
from bpl_kernel.course.service.marker import Marker
from bpl_kernel.course.service.pages import exports, home, instructor, marking, queries, students
from bpl_kernel.course.service.served import Served, ServedCourse

MAX_FORM_BYTES = 1 << 21
QUIET_SECONDS = 2
Routes = Sequence[tuple[str, type[Handler]]]
_IN = r"(?:chambers/(?P<chamber>[^/]+)/)?"
_STUDENT, _NUMBER = rf"{_IN}students/(?P<student>[^/]+)", r"(?P<number>\d{1,9})"
_QUESTION = rf"{_IN}mark/(?P<exercise>[^/]+)"
# `chambers mark` has only these.
MARKING_ROUTES: Routes = (
    ("", home.Home),
    ("mark", marking.Questions),
    (_QUESTION, marking.Next),
    (f"{_QUESTION}/rubric", marking.EditRubric),
    (f"{_QUESTION}/(?P<key>[0-9a-f]{{16}})", marking.Answer),
    (_STUDENT, students.Attempts),
    (f"{_STUDENT}/{_NUMBER}", students.Feedback),
    (f"{_STUDENT}/{_NUMBER}/manual", students.ManualMarks),
    (f"{_IN}class", instructor.Class),
    (rf"{_IN}grades\.csv", exports.Grades),
    (rf"{_IN}moved\.csv", exports.Moved),
    ("export", exports.Export),
)
ROUTES: Routes = (
    *MARKING_ROUTES,
    ("api/attempts", api.HandIn),
    (f"api/attempts/{_NUMBER}", api.Marks),
    ("api/terms", api.Terms),
    ("api/chambers", api.Chambers),
    (r"api/chambers/(?P<chamber>[^/]+)\.zip", api.Copy),
    (rf"{_STUDENT}/{_NUMBER}\.zip", students.Download),
    (f"{_STUDENT}/{_NUMBER}/query", students.Ask),
    (f"{_STUDENT}/{_NUMBER}/admission", students.Admit),
    (f"{_STUDENT}/extension", students.Extension),
    (f"{_IN}release", instructor.Release),
    ("queries", queries.Queries),
    (f"{_IN}queries/{_NUMBER}", queries.Reply),
)


@dataclass(frozen=True)
class Options:
    data: Path
    roster: Path | None
    host: str
    port: int
    hub: bool
    reissue: str


def serve(name: str, options: Options) -> None:
    """`name` is a course or a chamber."""
    source = course_file(name) or open_chamber(name)
    roster = read_roster(options.roster) if options.roster else None
    if roster is None and not options.hub:
        raise CourseError("give --roster, a CSV file with an ID column, so that each student gets a token")
    hub = Hub(roster) if options.hub else None
    address = urlsplit(os.environ["JUPYTERHUB_SERVICE_URL"]) if options.hub else None
    host, port = (address.hostname, address.port or 80) if address else (options.host, options.port)
    options.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with exclusively(options.data):
        sockets = _bind(host, port)
        course = ServedCourse.open(source, options.data, roster)
        service = Service(course, hub or _tokens(course, roster, options.reissue))
        url = f"http://{host or 'localhost'}:{sockets[0].getsockname()[1]}{service.login.prefix}"

        async def run() -> None:
            print(f"Taking {course.course.title} at {url}", flush=True)
            Marker(course).start()
            await asyncio.Event().wait()

        _listen(service, ROUTES, sockets, run)


def mark(folder: Path, port: int) -> None:
    """The folder's files are written again after each pause in marking, and at the end."""
    if not (folder / BATCH_FILE).is_file():
        raise CourseError(f"{folder} has no {BATCH_FILE}; give the folder that `chambers grade --out` wrote")
    with exclusively(folder), closing(Database(folder / BATCH_FILE)) as database:
        book, told = reopen(folder, database)
        course, sockets = ServedCourse(folder, database, None), _bind("127.0.0.1", port)
        course.hold(served := Served(Listing(book.edition.chamber), book))
        served.ledger.settle_changes()
        port = sockets[0].getsockname()[1]
        login = Local(getpass.getuser(), port)

        async def run() -> None:
            print(f"Marking {served.title} at http://127.0.0.1:{port}/login?token={login.token}", flush=True)
            print("Each mark is saved as you give it. Press Ctrl-C to stop.", flush=True)
            while True:
                was_busy = course.wake.is_set()
                course.wake.clear()
                await asyncio.sleep(QUIET_SECONDS)
                if was_busy and not course.wake.is_set():
                    with suppress(CourseError):  # The pages show it, and so does the last writing.
                        await asyncio.to_thread(publish, served.ledger, told)

        _listen(Service(course, login), MARKING_ROUTES, sockets, run)
        publish(served.ledger, told)
        print(f"Wrote {folder / GRADES}, {folder / REPORT} and {folder / FEEDBACK}.")


def _bind(host: str | None, port: int) -> list[socket.socket]:
    try:
        return bind_sockets(port, host, backlog=1024)
    except OSError as error:
        raise CourseError(f"cannot listen on {host}:{port} ({error.strerror}); try another --port") from None


def _tokens(course: ServedCourse, roster: Roster | None, reissue: str) -> Tokens:
    assert roster is not None
    tokens = Tokens(course.database, roster)
    if file := tokens.issue(course.data, reissue):
        print(f"New tokens are in {file}. Give each person their own, then delete the file.")
    return tokens


def _listen(service: Service, routes: Routes, sockets: list[socket.socket], run: Callable[[], Any]) -> None:
    """Until `run` is interrupted."""
    prefix = service.login.prefix
    handlers: list[Any] = [(re.escape(prefix) + pattern, handler) for pattern, handler in routes]
    if isinstance(service.login, ByToken):
        handlers.append(("/login", home.LogIn))

    async def main() -> None:
        application = Application(
            handlers + service.login.routes,
            default_handler_class=NotFound,
            service=service,
            cookie_secret=os.urandom(32),
            xsrf_cookie_kwargs={"path": prefix, "samesite": "Lax"},
        )
        HTTPServer(application, max_body_size=MAX_FORM_BYTES, body_timeout=60).add_sockets(sockets)
        await run()

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        asyncio.run(main())
