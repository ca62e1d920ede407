"""`]fetch` and `chambers fetch`: each open chamber from the service, with the student's own numbers."""

import io
import json
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.checks import CHECKS_FILE, Assignment, read_checks
from bpl_kernel.course.formats.files import write
from bpl_kernel.course.formats.notebooks import notebook_text
from bpl_kernel.course.formats.submission import ARCHIVE_ERRORS, is_clutter, work_in_folder
from bpl_kernel.course.marking.answers.choice import Answers
from bpl_kernel.course.marking.variants import tag_of
from bpl_kernel.course.student import client
from bpl_kernel.course.student.check import copies_in
from bpl_kernel.course.student.home import CONTENTS, Home, fetching_cells, home_at, keep_home
from bpl_kernel.course.student.update import Updated, update
from bpl_kernel.exercises.markup import code
from bpl_kernel.interpreter.library import Library

ASIDE = "before-corrections"
MAX_BYTES = 500 << 20


class NoServiceError(CourseError):
    pass


@dataclass(frozen=True)
class Fetched:
    """`listing` is Markdown that links every lesson. It `is_whole` if everything open is now up to date."""

    listing: str
    is_whole: bool


def _checks_in(folder: Path) -> Assignment | None:
    with suppress(CourseError):
        return read_checks(folder / CHECKS_FILE)
    return None


def fetch(folder: Path, say: Callable[[str], None], service: str = "", token: str = "") -> Fetched:
    """Tell `say`, in Markdown, what happens. `folder` is the course's, or that of one of its chambers."""
    folder, own = folder.resolve(), _checks_in(folder)
    root = folder.parent if own and (own.name == folder.name or home_at(folder.parent)) else folder
    home = home_at(root)
    copies = {checks.name: (copy, checks) for copy in copies_in(root) if (checks := _checks_in(copy))}
    copies |= {own.name: (folder, own)} if own else {}
    addresses = [home.service if home else "", *(checks.service for _, checks in copies.values())]
    address = client.address_of(service, next(filter(None, addresses), ""))
    if not (address := address or client.address_of(client.ask(input, "Your course's address: ") or "", "")):
        raise NoServiceError(
            "give the address of your course's service, which your instructor has, as --service"
        )
    connection = client.connect(address, token, str(root))
    try:
        course = client.request(connection, "chambers")
        student, chambers = str(course["student"]), [dict(chamber) for chamber in course["chambers"]]
    except (KeyError, TypeError, ValueError):
        raise CourseError(f"{code(address)} is not a hand-in service.") from None
    if home and tag_of(home.student) != tag_of(student):
        raise CourseError(
            f"{root} holds the work of {home.student}, and you are {student}; use another folder."
        )
    keep_home(root, Home(address, student))
    client.remember(connection)
    places, is_whole = [], True
    for chamber in chambers:
        name = str(chamber.get("id"))
        if own and root == folder and name != own.name:
            continue  # A copy that stands alone has nowhere to put the others.
        copy = copies[name][0] if name in copies and not (root / name / CHECKS_FILE).exists() else root / name
        try:
            _check_place(name, copy, student)
            updated = update(copy, _files(connection, name), root / ASIDE / name)
        except (CourseError, OSError) as error:
            say(f"**{code(name)} was not fetched:** {error} Nothing of yours is lost; try again later.")
            is_whole = False
        else:
            say("\n\n".join(_told(name, updated, root)))
            places.append((chamber, copy))
            is_whole &= updated.is_whole
    if not chambers:
        say("No chamber is open yet.")
    if not (root / CONTENTS).exists() and not (own and root == folder):
        words = f"# {course.get('title', '')}\n\nYour answers and your own cells are kept when you fetch."
        write(root / CONTENTS, notebook_text(fetching_cells(words, _listing(places, root))))
    return Fetched(_listing(places, folder), is_whole)


def _is_safe(path: str) -> bool:
    parts = path.split("/")
    return not (is_clutter(parts) or {"", ".", ".."} & set(parts) or "\\" in path)


def _check_place(name: str, copy: Path, student: str) -> None:
    if "/" in name or not _is_safe(name):
        raise CourseError("its name cannot be a folder's.")
    if (copy / "chamber.toml").exists():
        raise CourseError(f"{code(str(copy))} is an author's own folder; fetch into another.")
    if (checks := _checks_in(copy)) is None:
        return
    if checks.name != name:
        raise CourseError(f"{code(str(copy))} holds a copy of {code(checks.name)}; rename that folder.")
    cells = Answers(checks, work_in_folder(copy, list_others=False), Library()).cells.values()
    owners = {answer.owner for answers in cells for answer in answers} - {""}
    if owners and tag_of(student) not in owners:
        raise CourseError(f"{code(str(copy))} was built for {code(min(owners))}; fetch into another folder.")


def _files(connection: client.Connection, name: str) -> dict[str, bytes]:
    """The whole copy, before anything is written. It hands in where it came from."""
    sent = client.download(connection, f"chambers/{quote(name, safe='')}.zip")
    try:
        archive = zipfile.ZipFile(io.BytesIO(sent))
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise CourseError(f"it is larger than the limit of {MAX_BYTES >> 20} MB.")
        if not all(map(_is_safe, archive.namelist())):
            raise CourseError("it names a file outside its own folder.")
        files = {path: archive.read(path) for path in archive.namelist()}
        checks = json.loads(files[CHECKS_FILE]) | {"service": connection.address}
    except (*ARCHIVE_ERRORS, KeyError, TypeError):
        raise CourseError("it arrived damaged.") from None
    return files | {CHECKS_FILE: json.dumps(checks, ensure_ascii=False).encode()}


def _told(name: str, updated: Updated, root: Path) -> Iterator[str]:
    lessons = [*updated.kept, *(path for path in updated.written if path.endswith(".ipynb"))]
    is_changed = updated.exercises or lessons or set(updated.written) - {CHECKS_FILE}
    state = "is new" if updated.is_new else "has been corrected" if is_changed else "is up to date"
    yield f"**{code(name)} {state}.**" if updated.is_whole else f"**{code(name)} is not all up to date.**"
    if updated.exercises:
        yield "\n".join(f"- {code(exercise)}: {how}" for exercise, how in updated.exercises.items())
    for notebook, old in updated.kept.items():
        kept = code(old.relative_to(root).as_posix())
        yield f"Your work is in the new {code(notebook)}, and the old one is kept as {kept}."
    yield from updated.notes
    if lessons and not updated.is_new:
        yield "If one of its notebooks is open, choose File ▸ Reload Notebook from Disk there."
    if updated.exercises and not updated.is_new:
        yield "Hand in again if you change an answer."


def _listing(places: list[tuple[dict[str, Any], Path]], start: Path) -> str:
    lines = []
    for chamber, copy in places:
        lines += ["", f"## {chamber.get('title')}", ""]
        with suppress(TypeError, ValueError):
            due = datetime.fromisoformat(chamber.get("due", ""))
            lines += [f"Due {due:%A} {due.day} {due:%B %Y, %H:%M} ({due.tzname()}).", ""]
        for file in sorted(copy.glob("[!.]*.ipynb")):
            words = re.sub(r"[\W_]+", " ", file.stem)
            lines.append(f"- [{words}]({quote(Path(os.path.relpath(file, start)).as_posix())})")
    return "\n".join(lines).strip()
