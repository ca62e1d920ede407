"""A chamber's exercises in checkable form, and the file that holds them."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.files import check_format, read_text
from bpl_kernel.exercises.exercise import Exercise
from bpl_kernel.exercises.kind import ExerciseError, short_hash

CHECKS_FILE = "checks.json"
FORMAT = 1


@dataclass(frozen=True)
class Entry:
    """One exercise, in the notebook where it stands, with each of its variants."""

    notebook: str
    variants: tuple[Exercise, ...]

    @property
    def id(self) -> str:
        return self.variants[0].id

    @property
    def points(self) -> float:
        return self.variants[0].points

    def variant_for(self, student: str) -> int:
        """The same for a student on every machine; the first for a copy that everyone shares."""
        if not student:
            return 0
        seed = hashlib.sha256(f"{self.id}\0{tag_of(student)}".encode(errors="replace")).digest()
        return int.from_bytes(seed[:8]) % len(self.variants)

    @cached_property
    def fingerprints(self) -> list[str]:
        return [short_hash(json.dumps(variant.to_json())) for variant in self.variants]


def tag_of(student: str) -> str:
    """A student's ID as one word, as it is written after `for=` in their answer cells."""
    return "_".join(student.casefold().split())


@dataclass(frozen=True)
class Checks:
    """`service` is the address of the class's hand-in service, if it has one."""

    name: str
    title: str
    entries: tuple[Entry, ...]
    service: str = ""

    @property
    def points(self) -> float:
        return sum(entry.points for entry in self.entries)

    @property
    def has_hidden(self) -> bool:
        return any(variant.checks_more for entry in self.entries for variant in entry.variants)

    def for_student(self, student: str = "") -> "Checks":
        """Only this student's variants, with no hidden check and no model answer."""
        own = (Entry(e.notebook, (e.variants[e.variant_for(student)].for_student(),)) for e in self.entries)
        return replace(self, entries=tuple(own))

    def dumps(self) -> str:
        entries = [
            {"notebook": e.notebook, "variants": [v.to_json() for v in e.variants]} for e in self.entries
        ]
        head = {"format": FORMAT, "name": self.name, "title": self.title, "service": self.service}
        return json.dumps(head | {"exercises": entries}, ensure_ascii=False)


def loads(text: str, what: str = CHECKS_FILE) -> Checks:
    try:
        data = json.loads(text)
        check_format(data.get("format"), FORMAT, what)
        entries = tuple(
            Entry(entry["notebook"], tuple(map(Exercise.from_json, entry["variants"])))
            for entry in data["exercises"]
        )
        return Checks(data["name"], data["title"], entries, data["service"])
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, ExerciseError):
        raise CourseError(
            f"{what} is damaged. Get a fresh copy of it; your notebooks are not affected."
        ) from None


def read_checks(file: Path) -> Checks:
    return loads(read_text(file), str(file))
