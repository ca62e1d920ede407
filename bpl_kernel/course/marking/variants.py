"""Which numbers each student is given, and which ones their notebook shows that they were given."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass

from bpl_kernel.course.formats.checks import Assignment, Entry
from bpl_kernel.course.marking.answers.choice import Answer
from bpl_kernel.course.marking.answers.questions import Question
from bpl_kernel.course.marking.wording import lines_of
from bpl_kernel.course.notes import Note
from bpl_kernel.exercises.exercise import Exercise
from bpl_kernel.exercises.kind import short_hash

Recompile = Callable[[Entry, dict[str, str]], Exercise | None]
"""Makes an exercise with values that its author no longer lists, if that can be done."""


def tag_of(student: str) -> str:
    """A student's ID as one word, as it is written after `for=` in their answer cells."""
    return "_".join(student.casefold().split())


@dataclass(frozen=True)
class Student:
    """Whose work it is, if that is known. With `personal`, it is marked on their own numbers alone.

    `also` are their other IDs and their teammates', any of which a copy of theirs may have been built for.
    """

    id: str = ""
    also: tuple[str, ...] = ()
    personal: bool = False

    def owns(self, owner: str) -> bool:
        # With no roster, the ID is a folder's name, which `build` may have had to make safe and unique.
        built = re.fullmatch(r"(.*)-[0-9a-f]{8}", tag_of(self.id))
        if built and re.sub(r"[\W_]", "", built[1]) == re.sub(r"[\W_]", "", tag_of(owner)):
            return True
        return tag_of(owner) in map(tag_of, (self.id, *self.also))


def signature(entry: Entry, owner: str, values: dict[str, str]) -> str:
    return short_hash(entry.secret, entry.id.lower(), tag_of(owner), *sorted(values.items()))[:8]


def _pick(entry: Entry, student: str, count: int) -> int:
    name = part.problem if (part := entry.variants[0].part) else entry.id
    seed = hashlib.sha256(f"{name}\0{tag_of(student)}".encode(errors="replace")).digest()
    return int.from_bytes(seed[:8]) % count if student else 0


def assigned(assignment: Assignment, entry: Entry, student: str) -> int:
    """The same for a student on every machine; the first for a copy that everyone shares.

    A problem's parts share one. Other exercises that list the same values each follow the first that does.
    """
    choices = list(range(len(entry.variants)))
    for earlier in assignment.entries if len(choices) > 1 and not entry.variants[0].part else ():
        if earlier.id == entry.id:
            break
        names = sorted(entry.values[0].keys() & earlier.values[0].keys())
        ours, theirs = ([tuple(v.get(name) for name in names) for v in e.values] for e in (entry, earlier))
        if names and set(ours) == set(theirs):
            wanted = theirs[assigned(assignment, earlier, student)]
            choices = [index for index in choices if ours[index] == wanted]
            break
    return choices[_pick(entry, student, len(choices))]


@dataclass(frozen=True)
class Seen:
    """The exercise that an answer is marked on, and its `variant`, which is None if it is no longer listed.

    With a `doubt`, it cannot be marked at all. Without the question to show it, the variant is `assumed`.
    Under the rule `personal` it may be `imposed`, whatever the question showed.
    """

    exercise: Exercise
    variant: int | None
    doubt: str = ""
    note: Note | None = None
    assumed: bool = False
    imposed: bool = False


def seen(
    assignment: Assignment,
    entry: Entry,
    answer: Answer | None,
    student: Student,
    recompile: Recompile | None = None,
) -> Seen:
    question = answer and answer.question
    stamp = question and question.stamp
    if len(entry.variants) == 1 and not (stamp and stamp.values):
        return Seen(entry.variants[0], 0)
    if answer is None:
        return _listed(entry, assigned(assignment, entry, student.id))
    owner = stamp.owner if stamp else answer.owner
    theirs = (assigned(assignment, entry, owner), _pick(entry, owner, len(entry.variants)))
    personal = student.personal and bool(student.id)
    own = assigned(assignment, entry, student.id)
    found = _shown_by(question, entry, theirs if owner else (own, 0), recompile) if question else None
    stranger = next((tag for tag in (owner, answer.owner) if tag and not student.owns(tag)), "")
    note = None
    if student.id and (stranger or (personal and not owner and not (found and found.variant == own))):
        used = student.id if personal else owner or "everyone"
        text = (
            f"{entry.id} is from a copy built for {stranger or 'everyone'}; marked on the numbers for {used}"
        )
        note = Note("other copy", text, entry.id)
    if personal and not (owner and student.owns(owner)):
        return Seen(entry.variants[own], own, note=note, imposed=True)
    if found is None:
        return Seen(entry.variants[theirs[0]], theirs[0], note=note, assumed=not personal)
    signed = stamp and stamp.signature == signature(entry, owner, stamp.values)
    if personal and not found.doubt and found.variant not in theirs and not signed:
        return Seen(found.exercise, found.variant, "its numbers are not those that this student is given")
    return Seen(found.exercise, found.variant, found.doubt, note)


def _listed(entry: Entry, index: int) -> Seen:
    return Seen(entry.variants[index], index)


def _shown_by(
    question: Question, entry: Entry, likeliest: tuple[int, ...], recompile: Recompile | None
) -> Seen:
    choices, stamp = list(range(len(entry.variants))), question.stamp
    if stamp and stamp.values.keys() & entry.values[0].keys():
        values = stamp.values
        choices = [i for i in choices if all(values.get(n, v) == v for n, v in entry.values[i].items())]
        if not choices:
            signed = stamp.signature == signature(entry, stamp.owner, values)
            if signed and recompile and (exercise := recompile(entry, values)):
                return Seen(exercise, None)
            numbers = "; ".join(f"{name}={value}" for name, value in values.items())[:200]
            return Seen(entry.variants[0], None, f"the chamber no longer has its numbers ({numbers})")
    if len(choices) > 1:
        choices = _by_text(question, entry, choices)
    if not choices:
        return Seen(entry.variants[0], None, "its question is none of those that the chamber now has")
    return _listed(entry, next((index for index in likeliest if index in choices), choices[0]))


def _by_text(question: Question, entry: Entry, choices: list[int]) -> list[int]:
    """Those whose own lines the question has; or, if it was reworded, the only one with its values."""
    text = f"{question.text}\n{question.given}"
    shown = set(lines_of(text))
    lines = {
        i: set(lines_of("\n".join([entry.statements[i], *entry.variants[i].check.kind.preamble()])))
        for i in choices
    }
    common = set.intersection(*lines.values())
    if same := [i for i in choices if lines[i] - common <= shown]:
        return [i for i in same if not any(lines[i] < lines[other] for other in same)]
    body = text.partition("\n")[2]
    having = [
        i
        for i in choices
        if all(re.search(rf"(?<![\w./]){re.escape(v)}(?![\w/]|\.\d)", body) for v in entry.values[i].values())
    ]
    return having if len(having) == 1 else []
