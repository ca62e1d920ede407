"""What a marker does: mark an answer for all who gave it, mark one student's, or edit a rubric.

Each says what the marker had seen, and is refused if someone else has changed that since.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from bpl_kernel.course.formats.checks import Entry
from bpl_kernel.course.formats.sheets import number
from bpl_kernel.course.gradebook import rubrics
from bpl_kernel.course.gradebook.grades import Attempt, Grade, Manual, RubricItem, answer_code, grade_of
from bpl_kernel.course.gradebook.inputs import MANUAL, check_manual
from bpl_kernel.course.gradebook.ledger import Ledger
from bpl_kernel.course.gradebook.people import Person
from bpl_kernel.course.gradebook.rubrics import Rubric, keep_rubric, rubric_of
from bpl_kernel.exercises.feedback import points
from bpl_kernel.exercises.kind import short_hash

MAX_COMMENT = 10_000


class ChangedError(ValueError):
    """Nothing was saved, because what the marker saw is out of date."""


@dataclass(frozen=True)
class Typed:
    """A mark as it was typed. `seen` is the `version_of` the one that it replaces.

    `ticks` are the IDs of rubric items; 0 says that none applies. With None, `on_paper` stays as it was.
    """

    score: str = ""
    comment: str = ""
    seen: str = ""
    ticks: frozenset[int] = frozenset()
    on_paper: bool | None = None


@dataclass(frozen=True)
class Rescored:
    """`key` is that of the answer in its pile, and is empty if the answer no longer counts."""

    person: Person
    key: str
    was: float
    now: float


def version_of(mark: Manual | None) -> str:
    return short_hash(mark.score, mark.comment, mark.ticks, mark.marker, mark.on_paper)[:12] if mark else ""


def _check_replaceable(mark: Manual | None, typed: Typed) -> None:
    if mark and mark.origin == "file" and mark.score is not None:
        raise ValueError(f"this mark is from {MANUAL}, which overrides the page; change or remove its row")
    if version_of(mark) != typed.seen:
        who = (mark.marker or f"A row of {MANUAL}") if mark else "Someone"
        did = f"gave this {points(mark.score, 4)}" if mark and mark.score is not None else "changed this mark"
        raise ChangedError(f"{who} {did} while you had it open. Save again to replace theirs with yours")


def _checked(ledger: Ledger, exercise: str, typed: Typed) -> Manual:
    if len(typed.comment) > MAX_COMMENT:
        raise ValueError(f"a comment can have at most {MAX_COMMENT:,} characters")
    mark = Manual(exercise, number(typed.score) if typed.score else None, typed.comment)
    entry = check_manual(ledger.book.assignment, mark)
    return replace(mark, exercise=entry.id, points=entry.points) if entry else mark


def mark_alike(ledger: Ledger, entry: Entry, key: str, typed: Typed, shown: Rubric, marker: str) -> None:
    """Mark the answers under `key`. `shown` is the present rubric, as it is worded for them."""
    book, alike = ledger.book, ledger.piles.of(entry.id)[key]
    _check_replaceable(alike.mark, typed)
    mark = replace(_checked(ledger, entry.id, typed), ticks=shown.ticked(typed.ticks))
    if mark.score is None:
        if not (mark.ticks or (shown.items and 0 in typed.ticks)):
            raise ValueError("tick an item, or 0 if none applies" if shown.items else "give a score")
        mark = replace(mark, score=shown.score(mark.ticks), by_rubric=True)
    members = list(alike.members.values())
    if alike.first.is_apart and alike.first.mark:
        mark = replace(mark, on_paper=alike.first.mark.on_paper)
    marks = [
        replace(mark, answer=member.code, asked=member.asked, shared="" if member.is_apart else key)
        for member in members
    ]
    if marks == [member.mark for member in members]:
        return  # Only looked at, so it stays its first marker's.
    with book.store.database.writing() as db:
        if shown.items and not shown.marker:
            keep_rubric(db, book.store, entry, replace(rubrics.authored(entry), marker=marker), book.clock())
        for member, own in zip(members, marks, strict=True):
            book.store.add_manual(db, member.person.key, own, marker, book.clock())
    ledger.settle(*(member.person for member in members))


def given_in(grade: Grade, exercise: str) -> Manual | None:
    """The mark or comment that a person gave. The exercise "" is the whole work."""
    return grade.by_hand.get(exercise) if exercise else Manual("", comment=grade.comments.get("", ""))


def mark_student(
    ledger: Ledger, person: Person, attempt: Attempt | None, typed: Mapping[str, Typed], marker: str
) -> dict[str, ValueError]:
    """Save what can be saved of these marks, by exercise, and give the faults in the rest."""
    book, faults = ledger.book, {}
    with ledger.lock:
        grade = grade_of(book.assignment, book.record(person), attempt)
        answers = {
            m.mark.exercise.lower(): m for m in (attempt.result.answers if attempt and attempt.result else ())
        }
        for exercise, own in typed.items():
            try:
                if attempt and attempt.result is None:
                    raise ChangedError("this attempt is still being read; try again in a moment")
                _check_replaceable(before := given_in(grade, exercise), own)
                mark = _checked(ledger, exercise, own)
            except ValueError as error:
                faults[exercise] = error
                continue
            if before and before.score == mark.score:
                mark = replace(mark, ticks=before.ticks, by_rubric=before.by_rubric)
            on_paper = bool(before and before.on_paper) if own.on_paper is None else own.on_paper
            mark = replace(mark, on_paper=mark.score is not None and (on_paper or attempt is None))
            read = answers.get(exercise.lower())
            code = answer_code(read.mark.answer if read else "") if exercise else None
            book.store.keep_manual(
                person, replace(mark, answer=code, asked=read.asked if read else ""), marker, book.clock()
            )
        ledger.settle(person)
    return faults


def edit_rubric(
    ledger: Ledger, entry: Entry, rows: Sequence[tuple[int, str, str]], seen: str, marker: str
) -> list[Rescored]:
    """Each row is an item's ID, or 0 for a new one, its points and its text. An empty row is removed."""
    book, store = ledger.book, ledger.book.store
    with ledger.lock:
        old = rubric_of(store, entry)
        if old.version != seen:
            raise ChangedError(
                f"{old.marker or 'A correction'} changed the rubric while you had it open. "
                "Save again to replace that with yours"
            )
        new = Rubric(_items(rows, entry, rubrics.unused_id(store, entry)), entry.points, marker)
        before, changed = {item.id: item.text for item in old.items}, []
        for key, mark in store.latest_on_page(entry.id):
            # A line that was not reworded keeps the numbers of the student's variant.
            own = {item.id: item.text for item in mark.ticks}
            ticks = tuple(
                replace(item, text=own[item.id]) if before.get(item.id) == item.text else item
                for item in new.ticked(own)
            )
            now = replace(mark, ticks=ticks)
            now = replace(now, score=new.score(ticks), points=entry.points) if mark.by_rubric else now
            changed += [(key, mark, now)] * (now != mark)
        with store.database.writing() as db:
            keep_rubric(db, store, entry, new, book.clock())
            for key, mark, now in changed:
                store.add_manual(db, key, now, mark.marker, book.clock())
        present = [(book.people[key], mark, now) for key, mark, now in changed if key in book.people]
        ledger.settle(*(person for person, _, _ in present))
        pile = ledger.piles.of(entry.id).values()
        keys = {(m.person.key, m.code): alike.key for alike in pile for m in alike.members.values()}
    return [
        Rescored(person, keys.get((person.key, was.answer or ""), ""), was.score or 0, now.score or 0)
        for person, was, now in present
        if was.score != now.score
    ]


def _items(rows: Sequence[tuple[int, str, str]], entry: Entry, unused: int) -> tuple[RubricItem, ...]:
    items: list[RubricItem] = []
    for line, (identity, worth, text) in enumerate(rows, start=1):
        if not (worth or text):
            continue
        if not (worth and text):
            raise ValueError(f"item {line} needs both its points and its words; empty both to remove it")
        if len(text) > rubrics.MAX_TEXT:
            raise ValueError(f"item {line} can have at most {rubrics.MAX_TEXT} characters")
        if abs(number(worth)) > entry.points:
            raise ValueError(f"item {line} is worth {worth}, and the whole exercise only {entry.points:g}")
        is_new = not 0 < identity < unused or any(item.id == identity for item in items)
        items.append(RubricItem(unused + line if is_new else identity, number(worth), text))
    if len(items) > rubrics.MAX_ITEMS:
        raise ValueError(f"a rubric can have at most {rubrics.MAX_ITEMS} items")
    return tuple(items)
