"""Stores each student's grade as it stands, and records every move from the one before."""

import threading
from collections.abc import Iterable
from dataclasses import replace

from bpl_kernel.course.gradebook import manual
from bpl_kernel.course.gradebook.book import Gradebook
from bpl_kernel.course.gradebook.grades import Grade, Record, final_grade, grade_of
from bpl_kernel.course.gradebook.inputs import Policy
from bpl_kernel.course.gradebook.moves import (
    NEW_WORK,
    Move,
    Standing,
    basis_of,
    move_between,
    moves_of_attempts,
    standing_of,
    under_first_release,
)
from bpl_kernel.course.gradebook.people import Person, plain
from bpl_kernel.course.gradebook.piles import Piles


class Ledger:
    """Hold `lock` from changing what a grade rests on until it is settled, and while reading `piles`."""

    def __init__(self, book: Gradebook) -> None:
        self.book, self.piles, self.lock = book, Piles(), threading.RLock()
        self._settled: Policy | None = None
        self._untold: list[Move] = []
        # Each settled student's stamp in the store, and their standing less what only a move needs.
        self._known: dict[int, tuple[int, Standing]] = {}

    def untold(self) -> list[Move]:
        """The moves since this was last asked."""
        with self.lock:
            moves, self._untold = self._untold, []
        return moves

    def settle(self, *people: Person) -> None:
        """Their teammates are settled too."""
        with self.lock:
            everyone = {who.key: who for person in people for who in (person, *self.book.teammates(person))}
            for key in everyone:
                self._known.pop(key, None)
            for person in everyone.values():
                self._settle(person)

    def settle_changes(self) -> None:
        """Settle everyone, if the rules or the chamber have changed since that was last done."""
        with self.lock:
            if (policy := self.book.policy) is self._settled:
                return
            people = list(self.book.people.values())
            for person in people if self._settled is None else ():
                self._recall(person)
            self.settle(*people)
            # Someone who was settled early may have an answer that was marked for someone after them.
            self.settle(*[person for person in people if self._share_marks(person)])
            self._forget_absent()
            self._settled = policy

    def standings(self, checked: bool = False) -> dict[int, Standing]:
        """By each student's key, with no exercise's score. Marks that leave the service are `checked`.

        That is for a change to the store that was never settled, as when the disk filled in between.
        """
        book = self.book
        with self.lock:
            self.settle_changes()
            if checked:
                stamps = book.store.stamps()
                changed = [key for key, (stamp, _) in self._known.items() if stamp != stamps.get(key, 0)]
                self.settle(*(book.people[key] for key in changed))
            stored = {key: standing for key, (_, standing) in self._known.items()}
            for key in book.store.unmarked_senders(book.version) & book.people.keys():
                for person in (book.people[key], *book.teammates(book.people[key])):
                    stored.pop(person.key, None)
        return {
            key: stored.get(key) or standing_of(book.grade(person), book.assignment.points, {})
            for key, person in book.people.items()
        }

    def tie_manual_marks(self, people: Iterable[Person], only_answered: bool = False) -> None:
        """Give each new manual mark to the answer that its marker could have read."""
        book, policy = self.book, self.book.policy
        for person in people:
            rows, stored = policy.manual.get(plain(person.id), []), book.store.manual(person)
            # While manual.csv cannot be read, what is known of its rows must be kept.
            if manual.is_tied(stored, rows) or (
                policy.problems and not rows and manual.is_tied(stored, None)
            ):
                continue
            tied = manual.tied(book.assignment, book.record(person), only_answered)
            book.store.keep_rows(person, [m for m in tied if m.origin == "file"], book.clock())
            for mark in tied:
                if mark.origin == "page":
                    book.store.tie(person, mark)

    def _settle(self, person: Person) -> None:
        """While the grade is waiting, the old one stays."""
        book = self.book
        self.tie_manual_marks([person, *book.teammates(person)])
        edition, stamps, record = book.edition, book.store.stamps(person), book.record(person)
        grade = final_grade(edition.assignment, record)
        self.piles.update(edition.assignment, record, grade)
        if self._share_marks(person):
            stamps, record = book.store.stamps(person), book.record(person)
            grade = final_grade(edition.assignment, record)
            self.piles.update(edition.assignment, record, grade)
        if grade.status == "waiting":
            return
        was = book.store.standing(person)
        if (now := self._standing(record, grade, was)) != was:
            self._keep(person, now, self._moves(record, was, now) if was else [])
        brief = replace(now, scores={}, basis={}, others={})
        self._known[person.key] = (stamps.get(person.key, 0), brief)

    def _standing(self, record: Record, final: Grade, was: Standing | None) -> Standing:
        """An attempt that is waiting keeps what it had."""
        edition, before, others = self.book.edition, was.by_attempt if was else {}, {}
        most, basis = edition.assignment.points, basis_of(record, edition.program, edition.source)
        now = standing_of(final, most, basis)
        for attempt in record.attempts:
            if (key := str(attempt.id)) == now.attempt:
                continue
            if (grade := grade_of(edition.assignment, record, attempt)).status != "waiting":
                others[key] = standing_of(grade, most, basis)
            elif key in before:
                others[key] = replace(before[key], others={})
        return replace(now, others=others)

    def _moves(self, record: Record, was: Standing, now: Standing) -> list[Move]:
        book, person = self.book, record.person
        names = {
            str(a.id): str(a.number) + f" by {book.people[a.person].id}" * (a.person != person.key)
            for a in record.attempts
        }
        moves = list(moves_of_attempts(person.id, was, now, names, book.clock()))
        move = move_between(person.id, was, now, book.clock())
        # A student who hands in is told their new mark at once.
        return [*moves, move] if move and not (book.serving and move.why == NEW_WORK) else moves

    def _share_marks(self, person: Person) -> bool:
        """Give their unmarked answers the marks that identical ones have. False if there are none."""
        shared = [
            replace(alike.mark, answer=own.code, asked=own.asked, origin="page")
            for alike in self.piles.holding(person)
            for own in [alike.members[person.key]]
            if person.key in alike.unmarked and alike.mark and alike.mark.shared == alike.key
        ]
        for mark in shared:
            self.book.store.keep_manual(person, mark, mark.marker, mark.given or self.book.clock())
        return bool(shared)

    def _keep(self, person: Person, standing: Standing | None, moves: list[Move]) -> None:
        self.book.store.keep_standing(person, standing, moves)
        self._untold += moves

    def _recall(self, person: Person) -> None:
        """Work out the standing of marks that the first release stored, to compare an upgrade with."""
        book = self.book
        if book.store.standing(person) is None:
            record = under_first_release(book.record(person))
            if any(attempt.result and attempt.version != book.version for attempt in record.attempts):
                marked = replace(record, attempts=tuple(a for a in record.attempts if a.result))
                grade = final_grade(book.assignment, marked)
                self._keep(person, standing_of(grade, book.assignment.points, {}), [])

    def _forget_absent(self) -> None:
        """Drop the standings of those who are no longer in the class."""
        book = self.book
        absent = [key for key in book.store.with_standing() if key not in book.people]
        stored = book.store.database.people() if absent else {}
        for person in map(stored.__getitem__, absent):
            was = book.store.standing(person)
            move = move_between(person.id, was, None, book.clock()) if was else None
            self._keep(person, None, [move] if move else [])
