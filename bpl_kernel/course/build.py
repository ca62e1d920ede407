"""Writes a student's copy of a chamber, never over their work."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bpl_kernel.course.chamber import Chamber
from bpl_kernel.course.checks import CHECKS_FILE, Checks, read_checks, tag_of
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.files import write
from bpl_kernel.course.notebooks import load_json
from bpl_kernel.exercises.cells import command_of, tidy

KERNEL = {
    "kernelspec": {"name": "bpl-chambers", "display_name": "BPL (Chambers)", "language": "bpl"},
    "language_info": {"name": "bpl", "mimetype": "text/x-bpl", "file_extension": ".bpl"},
}
SHARED_FOLDERS = ("lib", "labs", "data", "images")
# What was last written here, by hash: a file that still matches has not been worked on.
LEDGER = ".built.json"


@dataclass(frozen=True)
class Built:
    written: list[str]
    kept: list[str]


def notebook_text(cells: list[dict[str, Any]]) -> str:
    for cell in cells:
        cell["source"] = cell["source"].splitlines(keepends=True)
    document = {"cells": cells, "metadata": KERNEL, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(document, indent=1, ensure_ascii=False, sort_keys=True) + "\n"


def new_cell(kind: str, identity: str, source: str, **metadata: Any) -> dict[str, Any]:
    cell = {"cell_type": kind, "id": identity, "metadata": metadata, "source": source}
    return cell | ({"execution_count": None, "outputs": []} if kind == "code" else {})


def student_files(
    chamber: Chamber, checks: Checks, student: str = "", solved: bool = False
) -> dict[str, bytes]:
    """Everything in a student's copy, by path."""
    files = {CHECKS_FILE: checks.for_student(student).dumps().encode()}
    for notebook in chamber.notebooks:
        cells = list(_student_cells(load_json(notebook.read_bytes())["cells"], checks, student, solved))
        files[notebook.name] = notebook_text(cells).encode()
    for name in SHARED_FOLDERS:
        for file in sorted((chamber.folder / name).rglob("*")):
            path = file.relative_to(chamber.folder)
            if file.is_file() and not any(part.startswith((".", "__pycache__")) for part in path.parts):
                files[path.as_posix()] = file.read_bytes()
    return files


def _student_cells(
    cells: list[dict[str, Any]], checks: Checks, student: str, solved: bool
) -> Iterator[dict[str, Any]]:
    entries = {entry.id: entry for entry in checks.entries}
    for number, cell in enumerate(cells, start=1):
        kind, source = cell.get("cell_type", "code"), tidy(cell["source"])
        command = command_of(source)
        identity = str(cell.get("id") or f"cell-{number}")
        tags = cell.get("metadata", {}).get("tags", [])
        if command and command.name == "exercise":
            if kind != "code":
                raise CourseError(
                    f"cell {number} holds an ]exercise but is a {kind} cell; make it a code cell"
                )
            entry = entries[command.arguments[0]]
            exercise = entry.variants[entry.variant_for(student)]
            stem = identity[:54]
            yield new_cell("markdown", f"{stem}-ask", exercise.statement)
            for index, code in enumerate(exercise.check.kind.preamble(), start=1):
                yield new_cell("code", f"{stem}-given-{index}", code)
            owner = f" for={tag_of(student)}" if student and len(entry.variants) > 1 else ""
            body = exercise.model if solved else exercise.starter
            yield new_cell("code", identity, f"]answer {exercise.id}{owner}\n{body}")
        elif "instructor-only" not in tags and not (command and command.name == "answer"):
            attachments = {"attachments": cell["attachments"]} if cell.get("attachments") else {}
            yield new_cell(kind, identity, source, **({"tags": tags} if tags else {})) | attachments


def build(chamber: Chamber, checks: Checks, out: Path, student: str = "", solved: bool = False) -> Built:
    if out.resolve() == chamber.folder:
        raise CourseError("that is the author's own folder; give --out another")
    if (out / CHECKS_FILE).exists() and (other := _name_of(out / CHECKS_FILE)) not in (None, checks.name):
        raise CourseError(f"{out} holds a copy of {other}; give each chamber a folder of its own")
    return place(student_files(chamber, checks, student, solved), out)


def _name_of(file: Path) -> str | None:
    try:
        return read_checks(file).name
    except CourseError:
        return None


def place(files: dict[str, bytes], out: Path) -> Built:
    """Write `files` under `out`. A file that someone changed is kept, and a newer one goes beside it."""
    try:
        ledger = dict(json.loads((out / LEDGER).read_bytes()))
    except (OSError, ValueError, TypeError):
        ledger = {}
    built = Built([], [])
    for name, content in files.items():
        file, fingerprint = out / name, _hash(content)
        present = _hash(file.read_bytes()) if file.exists() else None
        if present in (None, ledger.get(name)) or name == CHECKS_FILE:
            if present != fingerprint:
                write(file, content)
                built.written.append(name)
        elif present != fingerprint:
            built.kept.append(name)
            newer = newer_version(file, content)
            if ledger.get(name, fingerprint) != fingerprint and not newer.exists():
                write(newer, content)
                built.written.append(newer.relative_to(out).as_posix())
        ledger[name] = fingerprint
    write(out / LEDGER, json.dumps(ledger, indent=1))
    return built


def newer_version(file: Path, content: bytes) -> Path:
    """Where `content` goes when `file` has been worked on."""
    return file.with_stem(f"{file.stem}-updated-{_hash(content)[:6]}")


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
