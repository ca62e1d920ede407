"""People, each a set of IDs with their issuers, and finding one person's in another list."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from bpl_kernel.course.notes import some
from bpl_kernel.exercises.kind import short_hash

# In the order in which they are trusted. "class" is the roster's own ID, and "other" is an email or a login.
# Moodle's is the participant number, which is new for each assignment.
Issuer = Literal["canvas", "canvas anonymous", "moodle", "class", "other"]
ISSUERS: tuple[Issuer, ...] = ("canvas", "canvas anonymous", "moodle", "class", "other")
_OURS: tuple[Issuer, ...] = ("class", "other")
Id = tuple[Issuer, str]


@dataclass(frozen=True)
class Person:
    """`id` is what grades.csv calls them. `key` is their row in the store, once they have one."""

    id: str
    name: str = ""
    ids: frozenset[Id] = frozenset()
    group: str = ""
    key: int = 0

    def issued_by(self, *issuers: Issuer) -> list[str]:
        return sorted(text for issuer, text in self.ids if issuer in issuers)


def ids_of(*pairs: tuple[Issuer, str]) -> frozenset[Id]:
    return frozenset((issuer, plain(text)) for issuer, text in pairs if text.strip())


def known_as(identity: str) -> Person:
    """Someone of whom only the class's own ID is known."""
    return Person(identity, ids=ids_of(("class", identity)))


def whole(identity: str) -> str:
    """A spreadsheet may save the ID 1001 as 1001.0."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", identity)


def plain(text: str) -> str:
    """An ID as it is compared: letter case, accents' encoding and outer spaces do not count."""
    return whole(" ".join(unicodedata.normalize("NFKC", text).casefold().split()))


def letters(name: str) -> str:
    """A name as it is compared, since an LMS drops its spaces and punctuation."""
    return "".join(c for c in unicodedata.normalize("NFKD", name).casefold() if c.isalnum())


def file_name(student: str) -> str:
    """A safe name for a student's file, different for different IDs even where letter case is ignored."""
    safe = re.sub(r"[^\w@+-]+", "_", student).strip("_-")[:60]
    return safe if safe == student == student.lower() else f"{safe or 'student'}-{short_hash(student)[:8]}"


@dataclass(frozen=True)
class Match:
    """One person, or a group's members; or nobody, perhaps with a `doubt` that names who it could be."""

    people: tuple[Person, ...] = ()
    by: Literal["id", "name", "group", "unlabelled id", ""] = ""
    doubt: str = ""


def _doubt(why: str, people: Iterable[Person]) -> Match:
    return Match(doubt=f"{why} {some(sorted(f'{p.id} ({p.name})' if p.name else p.id for p in people))}")


class People:
    """A list of people in which others are looked for."""

    def __init__(self, people: Iterable[Person]) -> None:
        self.people = tuple(people)
        self._ids: dict[Id, set[Person]] = defaultdict(set)
        self._names: dict[str, set[Person]] = defaultdict(set)
        self._groups: dict[str, list[Person]] = defaultdict(list)
        for person in self.people:
            # `build --roster` names folders with `file_name`.
            for pair in person.ids | ids_of(("other", file_name(person.id)), ("other", person.id)):
                if pair in person.ids or not person.id.isdecimal():
                    self._ids[pair].add(person)
            words = person.name.replace(",", " ").split()
            for turn in range(len(words)):  # The family name may be first or last.
                self._names[letters("".join(words[turn:] + words[:turn]))].add(person)
            if letters(person.group):
                self._groups[letters(person.group)].append(person)

    def group(self, name: str) -> tuple[Person, ...]:
        return tuple(self._groups.get(letters(name), ()))

    def _with(self, issuers: Sequence[Issuer], text: str) -> set[Person]:
        return next((self._ids[issuer, text] for issuer in issuers if (issuer, text) in self._ids), set())

    def _named(self, name: str) -> set[Person]:
        return self._names.get(letters(name), set()) if letters(name) else set()

    def with_id(self, identity: str) -> Person | None:
        found = self._with(_OURS, plain(identity))
        return next(iter(found)) if len(found) == 1 else None

    def called(self, text: str) -> Match:
        """Whom an instructor means by `text`, in a row of their own file."""
        match = self._match(known_as(text))
        if match.people:
            return match
        # A participant number serves only where there is no roster ID that it could be a slip for.
        found = self._with(ISSUERS[:3], plain(text))
        found = {p for p in found if plain(text) in p.issued_by("canvas") or not p.issued_by("class")}
        return Match(tuple(found), "id") if len(found) == 1 else match

    def match_all(self, others: Sequence[Person]) -> list[Match]:
        """Who each of `others` is. A name never decides against an ID, or between two who share it."""
        matches = [self._match(other) for other in others]
        across = [self._across(other) for other in others]
        # A column that holds the ID of every one of them, against nobody's name, is a column of those IDs.
        if any(not match.people for match in matches) and all(
            len(found) == 1 and found <= (self._named(other.name) or found) and found >= set(match.people)
            for other, found, match in zip(others, across, matches, strict=True)
        ):
            return [Match(tuple(found), "unlabelled id") for found in across]
        claims = Counter(person for match in matches if match.by != "group" for person in match.people)
        return [
            _doubt("more than one has the name of", match.people)
            if match.by == "name" and claims[match.people[0]] > 1
            else match
            for match in matches
        ]

    def _across(self, other: Person) -> set[Person]:
        """Those with the same number as `other`, where only one side says that it is Canvas's."""
        if canvas := other.issued_by("canvas"):
            return {person for person in self._with(_OURS, canvas[0]) if not person.issued_by("canvas")}
        return set().union(*(self._with(["canvas"], text) for text in other.issued_by("class")))

    def _by_id(self, other: Person) -> set[Person]:
        for issuer in ISSUERS:
            for text in other.issued_by(issuer):
                found = self._with(_OURS if issuer in _OURS else [issuer], text)
                if issuer == "moodle":
                    found = {person for person in found if self._could_be(other.name, person)}
                if found:
                    return found
        return set()

    def _could_be(self, name: str, person: Person) -> bool:
        """Blind marking puts the word Participant, or its translation, in place of the name."""
        blind = any(
            letters(text).startswith(letters(name)) for text in ("participant", person.id, person.name)
        )
        return blind or not person.name or person in self._named(name)

    def _match(self, other: Person) -> Match:
        found, named = self._by_id(other), self._named(other.name)
        members = self.group(other.name or other.id)
        # In a download, a team's name comes with its own number or one member's.
        if members and not named and (found <= set(members) if other.name else not found):
            return Match(members, "group")
        if found and named and not found & named:
            return _doubt("the ID and the name point to different people:", found | named)
        if found:
            found = found & named or found
            return Match(tuple(found), "id") if len(found) == 1 else _doubt("the ID is shared by", found)
        across, named = self._across(other), named or (set() if other.name else self._named(other.id))
        if len(across & named) == 1:
            return Match(tuple(across & named), "id")
        if len(named) > 1:
            return _doubt("the name is shared by", named)
        if named and other.issued_by("canvas") and next(iter(named)).issued_by("canvas"):
            return _doubt("the Canvas ID is not that of", named)
        if named:
            return Match(tuple(named), "name")
        return _doubt("only an ID of another kind points to", across) if across else Match()
