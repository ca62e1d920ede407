"""Brings one copy up to date with the files that a service sent, so that stopping at any point loses nothing.

Each notebook records the release that it came from, and is replaced in one step once its old self is safe.
So one that is saved over from an open tab is simply carried again.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from bpl_kernel.course.chamber.place import LEDGER, place
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.checks import CHECKS_FILE, Assignment, Entry, loads, read_checks, text_hash
from bpl_kernel.course.formats.files import write
from bpl_kernel.course.formats.notebooks import load_json, notebook_text
from bpl_kernel.course.formats.submission import UPDATED, is_clutter
from bpl_kernel.course.student.carry import carry, hashes_of
from bpl_kernel.exercises.markup import code


@dataclass
class Updated:
    """`exercises` says, in Markdown, how each has changed. `kept` has each carried notebook's old file."""

    is_new: bool
    exercises: dict[str, str] = field(default_factory=dict)
    kept: dict[str, Path] = field(default_factory=dict)
    written: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_whole: bool = True


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _stamped(cells: list[dict[str, Any]], name: str, release: bytes) -> bytes:
    document = json.loads(notebook_text(cells))
    built = " ".join(sorted(hashes_of(load_json(release)["cells"])))
    document["metadata"]["chambers"] = {"notebook": name, "release": _hash(release), "cells": built}
    return (json.dumps(document, indent=1, ensure_ascii=False, sort_keys=True) + "\n").encode(
        errors="replace"
    )


def _stamp_in(content: bytes) -> dict[str, str]:
    metadata = load_json(content).get("metadata")
    stamp = metadata.get("chambers") if isinstance(metadata, dict) else None
    return {key: str(value) for key, value in stamp.items()} if isinstance(stamp, dict) else {}


def update(folder: Path, files: dict[str, bytes], aside: Path) -> Updated:
    """Old notebooks go into the folder `aside`, where marking does not look."""
    assignment, before, built = loads(files[CHECKS_FILE]), None, {}
    with suppress(CourseError):
        before = read_checks(folder / CHECKS_FILE)
    with suppress(OSError, ValueError, TypeError):
        built = dict(json.loads((folder / LEDGER).read_bytes()))
    lessons = {
        name: content for name, content in files.items() if name.endswith(".ipynb") and "/" not in name
    }
    fresh = {name: _stamped(load_json(content)["cells"], name, content) for name, content in lessons.items()}
    # One that `build` wrote from this same release is no correction.
    fresh |= {name: content for name, content in lessons.items() if built.get(name) == _hash(content)}
    updated = Updated(before is None, dict(_changes(before, assignment)) if before else {})
    placed = {name: content for name, content in (files | fresh).items() if name != CHECKS_FILE}
    for file in sorted(folder.glob("*.ipynb")):
        old = file.read_bytes()
        if is_clutter([file.name]) or _hash(old) in (built.get(file.name), _hash(fresh.get(file.name, b"-"))):
            continue  # Nobody has worked on it.
        if UPDATED.findall(file.name) == [_hash(old)[:6]]:
            continue
        placed.pop(file.name, None)
        try:
            stamp = _stamp_in(old)
            name = stamp.get("notebook") or UPDATED.sub("", file.name)
            if name not in lessons or _hash(lessons[name]) == stamp.get("release", built.get(name)):
                continue
            known = set(stamp.get("cells", "").split()) or _known_from(before)
            carried = carry(old, lessons[name], assignment, before, known)
        except CourseError as error:
            updated.notes.append(
                f"{code(file.name)} was left as it is, because {error}. Move it away to get a new one."
            )
            updated.is_whole = False
            continue
        updated.kept[file.name] = _keep(old, aside, file.stem)
        write(file, _stamped(carried.cells, name, lessons[name]))
        updated.exercises |= carried.advice
        if carried.both:
            updated.notes.append(
                f"In {code(file.name)}, {carried.both} of the lesson's cells that you had edited were "
                "corrected too. Your version is just below each: delete the one that you do not want."
            )
    # The checks go last, so that a run after an interruption still finds what has changed.
    done = place(placed | {CHECKS_FILE: files[CHECKS_FILE]}, folder)
    updated.written = done.written
    updated.notes += (
        f"You have changed {code(UPDATED.sub('', name))}, so its new version is {code(name)}."
        for name in done.written
        if UPDATED.search(name)
    )
    return updated


def _known_from(before: Assignment | None) -> set[str]:
    """For a copy that `build` wrote, whose notebooks have no record of their own."""
    exercises = [entry.variants[0] for entry in before.entries] if before else []
    given = (
        text for e in exercises for text in (*e.check.kind.preamble(), *(e.part.cells if e.part else ()))
    )
    return {*(before.lesson if before else ()), *map(text_hash, given)}


def _keep(content: bytes, aside: Path, stem: str) -> Path:
    files = (aside / f"{stem}-{number}.ipynb" for number in count(1))
    file = next(file for file in files if not file.exists() or file.read_bytes() == content)
    write(file, content)
    return file


def _asked(entry: Entry) -> object:
    return entry.statements[0].partition("\n\n")[2], entry.variants[0].check.kind.preamble()


def _checked(entry: Entry) -> object:
    return replace(entry.variants[0], part=None, title="").to_json()


def _changes(before: Assignment, now: Assignment) -> Iterator[tuple[str, str]]:
    for entry in now.entries:
        if (old := before.by_id.get(entry.id.lower())) is None:
            yield entry.id, "It is new."
        elif _asked(old) != _asked(entry):
            yield entry.id, "The question has changed."
        elif _checked(old) != _checked(entry):
            yield entry.id, "Its points, checks or hints have changed; run your answer again."
    yield from (
        (old.id, "It has been withdrawn.") for old in before.entries if old.id.lower() not in now.by_id
    )
