"""Packs a student's saved work into one checked file, and hands it in where there is a service."""

import hashlib
import io
import json
import zipfile
from collections.abc import Callable
from pathlib import Path

from bpl_kernel.course.build import new_cell, notebook_text
from bpl_kernel.course.checks import CHECKS_FILE, Checks, read_checks
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.files import write
from bpl_kernel.course.marking import answers_in, attempts_at, why_unreadable
from bpl_kernel.course.notebooks import load_json
from bpl_kernel.course.service import client
from bpl_kernel.course.work import FORMAT, MANIFEST, work_in_bytes, work_in_folder
from bpl_kernel.exercises.markup import code


def pack(folder: Path, checks: Checks) -> bytes:
    """The source of the folder's notebooks. The same work packs to the same bytes, whatever was run."""
    work = work_in_folder(folder)
    if cause := why_unreadable(checks, work, answers_in(work)):
        raise CourseError(f"nothing was packed, because {cause}. File ▸ Revert Notebook may bring it back.")
    files = {}
    for notebook in work.notebooks:
        cells = enumerate(load_json((folder / notebook.name).read_bytes())["cells"], start=1)
        sources = [new_cell(cell.get("cell_type", "code"), f"cell-{n}", cell["source"]) for n, cell in cells]
        files[notebook.name] = notebook_text(sources).encode(errors="replace")
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    files[MANIFEST] = json.dumps({"format": FORMAT, "chamber": checks.name, "files": checksums}).encode()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def submit(
    folder: Path, say: Callable[[str], None], send: bool = True, service: str = "", token: str = ""
) -> bool:
    """Tell `say`, in Markdown, what happens. False if there is a service and it did not take the work."""
    if not (folder / CHECKS_FILE).exists():
        raise CourseError(f"{folder} has no {CHECKS_FILE}; give the folder of one chamber")
    checks = read_checks(folder / CHECKS_FILE)
    packed = pack(folder, checks)
    file = folder / f"{checks.name}-submission.zip"
    write(file, packed)
    found = answers_in(work_in_bytes(file.name, file.read_bytes()))
    blank = [code(entry.id) for entry in checks.entries if not attempts_at(entry, found)]
    count = len(checks.entries)
    say(
        f"Packed {count - len(blank)} of {count} answers into {code(file.name)}."
        + (f"\n\n**Unanswered:** {', '.join(blank)}." if blank else "")
    )
    if not send:
        return False
    if not (address := client.address_of(service, checks.service)):
        say("Hand that file in as your instructor has asked.")
        return True
    try:
        client.hand_in(client.connect(address, token), packed, say)
    except CourseError as error:
        say(
            f"**Not handed in:** {error}\n\nYour work is safe in {code(file.name)}; "
            "you can hand it in another way."
        )
        return False
    return True
