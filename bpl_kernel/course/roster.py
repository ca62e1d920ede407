"""The class list, and matching the names that other files use to it."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.sheets import read_sheet
from bpl_kernel.exercises.kind import short_hash

ID_HEADINGS = (
    "student id", "id", "identifier", "username", "user name", "user id", "login", "student number",
    "id number", "sid", "student", "email", "email address",
)  # fmt: skip
_ANOTHER_ID = re.compile(r"id$|\bid\b|mail|login|user|number|identifier", re.IGNORECASE)
NOT_STUDENTS = ("points possible", "muted", "manual posting")


@dataclass(frozen=True)
class Person:
    id: str
    name: str = ""
    aliases: tuple[str, ...] = ()


def plain(text: str) -> str:
    """An ID as it is compared: letter case, accents' encoding and outer spaces do not count."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _letters(name: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", name).casefold() if c.isalnum())


def file_name(student: str) -> str:
    """A safe name for a student's file, different for different IDs even where letter case is ignored."""
    safe = re.sub(r"[^\w@+-]+", "_", student).strip("_-")[:60]
    return safe if safe == student == student.lower() else f"{safe or 'student'}-{short_hash(student)[:8]}"


@dataclass(frozen=True)
class Roster:
    people: tuple[Person, ...] = ()

    @cached_property
    def _indexes(self) -> list[dict[str, set[Person]]]:
        ids: dict[str, set[Person]] = {}
        aliases: dict[str, set[Person]] = {}
        names: dict[str, set[Person]] = {}
        for person in self.people:
            ids.setdefault(plain(person.id), set()).add(person)
            for alias in person.aliases:
                aliases.setdefault(plain(alias), set()).add(person)
            words = person.name.replace(",", " ").split()
            # Family name first or last.
            for turn in range(len(words)):
                names.setdefault(_letters("".join(words[turn:] + words[:turn])), set()).add(person)
        return [ids, aliases, names]

    def find(self, *keys: str, name: str = "") -> Person | None:
        """The one person whom an ID in `keys`, or failing that `name`, can mean."""
        ids, aliases, names = self._indexes
        tries = [*((index, plain(key)) for index in (ids, aliases) for key in keys), (names, _letters(name))]
        for index, key in tries:
            if key and len(people := index.get(key, ())) == 1:
                return next(iter(people))
        return None


def read_roster(file: Path) -> Roster:
    sheet = read_sheet(file, ID_HEADINGS)
    people: dict[str, tuple[int, Person]] = {}
    for row in sheet.rows:
        identity = row.get(*ID_HEADINGS)
        name = row.get("name", "full name", "student name") or " ".join(
            filter(
                None, [row.get("first name", "given name"), row.get("last name", "surname", "family name")]
            )
        )
        if sheet.column(*ID_HEADINGS) != sheet.column("student"):
            name = name or row.get("student")
        if plain(name or identity) in NOT_STUDENTS or any(
            plain(c) in NOT_STUDENTS for c in row.cells if not identity
        ):
            continue
        if not identity:
            raise CourseError(f"{row.where}: this student has no ID; fill it in, or remove the row")
        aliases = [row.get(text) for text in sheet.headings if _ANOTHER_ID.search(text)]
        aliases += re.findall(r"^\D+ (\d+)$", row.get("identifier"))
        person = Person(identity, name, tuple(dict.fromkeys(filter(None, aliases))))
        line, first = people.setdefault(plain(identity), (row.line, person))
        if first != person:
            raise CourseError(
                f"{row.where}: the ID {identity} is also on line {line}; give each student their own"
            )
    if not people:
        raise CourseError(f"{file} lists no students below its heading")
    return Roster(tuple(person for _, person in people.values()))
