"""A chamber's exercises in checkable form, and the file that holds them."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.files import check_format
from bpl_kernel.exercises.exercise import Exercise
from bpl_kernel.exercises.kind import ExerciseError, short_hash

CHECKS_FILE = "checks.json"
FORMAT = 2
SHARED_FOLDERS = ("lib", "labs", "data", "images")


@dataclass(frozen=True)
class Entry:
    """One exercise, in the notebook where it stands, with each of its variants and the values that they show.

    `secret` is the instructor's alone. It signs the values that a copy is built with.
    """

    notebook: str
    variants: tuple[Exercise, ...]
    values: tuple[dict[str, str], ...] = ({},)
    secret: str = ""

    @property
    def id(self) -> str:
        return self.variants[0].id

    @property
    def points(self) -> float:
        return self.variants[0].points

    @cached_property
    def statements(self) -> list[str]:
        return [variant.statement for variant in self.variants]

    @cached_property
    def fingerprints(self) -> list[str]:
        return [short_hash(json.dumps(variant.to_json())) for variant in self.variants]


@dataclass(frozen=True)
class Assignment:
    """A chamber as it is marked. `service` is the address of the class's hand-in service, if it has one.

    `files` are the paths of the release, with the `text_hash` of each module. `lesson` has that of each
    cell's ID and of its source, which tells a student's own cells from the author's. The first release
    recorded neither.
    """

    name: str
    title: str
    entries: tuple[Entry, ...]
    service: str = ""
    files: dict[str, str] = field(default_factory=dict)
    lesson: frozenset[str] = frozenset()

    @property
    def points(self) -> float:
        return sum(entry.points for entry in self.entries)

    @property
    def has_hidden(self) -> bool:
        return any(variant.checks_more for entry in self.entries for variant in entry.variants)

    @cached_property
    def by_id(self) -> dict[str, Entry]:
        """The entries by their IDs in lower case."""
        return {entry.id.lower(): entry for entry in self.entries}

    def dumps(self) -> str:
        entries = [
            {"notebook": e.notebook, "variants": [v.to_json() for v in e.variants], "values": e.values}
            | ({"secret": e.secret} if e.secret else {})
            for e in self.entries
        ]
        head = {"format": FORMAT, "name": self.name, "title": self.title, "service": self.service}
        release = {"files": self.files, "lesson": sorted(self.lesson)}
        return json.dumps(head | release | {"exercises": entries}, ensure_ascii=False)


def text_hash(text: str) -> str:
    """The same however `text` is spaced."""
    return short_hash(*text.split())[:8]


def loads(text: str | bytes, what: str = CHECKS_FILE) -> Assignment:
    try:
        data = json.loads(text)
        check_format(data.get("format"), FORMAT, what)
        entries = tuple(
            Entry(
                entry["notebook"],
                tuple(map(Exercise.from_json, entry["variants"])),
                tuple(entry.get("values") or [{} for _ in entry["variants"]]),
                entry.get("secret", ""),
            )
            for entry in data["exercises"]
        )
        release = dict(data.get("files", {})), frozenset(data.get("lesson", ()))
        return Assignment(data["name"], data["title"], entries, data["service"], *release)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, ExerciseError):
        raise CourseError(
            f"{what} is damaged. Get a fresh copy of it; your notebooks are not affected."
        ) from None


def read_checks(file: Path) -> Assignment:
    try:
        return loads(file.read_bytes(), str(file))
    except OSError as error:
        raise CourseError(f"cannot read {file}: {error.strerror}") from None
