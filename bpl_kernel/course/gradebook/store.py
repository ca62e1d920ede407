"""One chamber's attempts, results, manual marks and history, in the class's database.

Results, marks made on a page and moves are only ever added.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import asdict, astuple, replace
from typing import Any

from bpl_kernel.course.gradebook.database import Database
from bpl_kernel.course.gradebook.grades import Attempt, Delivery, Manual
from bpl_kernel.course.gradebook.moves import Move, Standing
from bpl_kernel.course.gradebook.people import Person
from bpl_kernel.course.marking.mark import Result, load_result
from bpl_kernel.course.notes import Note
from bpl_kernel.exercises.pictures import Picture

_ATTEMPT = "a.id, a.person, a.number, a.sha256, a.received, a.chosen, a.delivery, a.version"


class CapReachedError(Exception):
    pass


def _attempt(row: Sequence[Any]) -> Attempt:
    data = json.loads(row[6])
    delivery = Delivery(**data | {"notes": tuple(Note(**note) for note in data.get("notes", ()))})
    identity, person, number, sha256, received, chosen = row[:6]
    result = load_result(row[8]) if row[8] else None
    return Attempt(identity, person, number, sha256, received, chosen, delivery, row[7], result)


def chambers_in(database: Database) -> list[str]:
    return [name for (name,) in database.rows("SELECT name FROM chambers ORDER BY id")]


class Store:
    def __init__(self, database: Database, chamber: str) -> None:
        self.database = database
        if chamber not in chambers_in(database):
            with database.writing() as db:
                db.execute("INSERT INTO chambers (name) VALUES (?)", [chamber])
        ((self._chamber,),) = database.rows("SELECT id FROM chambers WHERE name = ?", chamber)

    def _rows(self, query: str, *values: object) -> list[Any]:
        """The chamber is the query's first value."""
        return self.database.rows(query, self._chamber, *values)

    def attempts(self, person: Person, results: bool = True) -> list[Attempt]:
        result = "(SELECT result FROM results WHERE id = a.result)" if results else "NULL"
        query = (
            f"SELECT {_ATTEMPT}, {result} FROM attempts a WHERE chamber = ? AND person = ? AND NOT withdrawn"
        )
        return list(map(_attempt, self._rows(f"{query} ORDER BY number", person.key)))

    def senders(self) -> set[int]:
        """The keys of those who have handed in."""
        return {
            key for (key,) in self._rows("SELECT person FROM attempts WHERE chamber = ? AND NOT withdrawn")
        }

    def work(self, attempt: int) -> bytes:
        return bytes(self.database.rows("SELECT packed FROM work WHERE attempt = ?", attempt)[0][0])

    def _add(
        self, db: sqlite3.Connection, person: Person, sha256: str, received: float | None, now: float
    ) -> int:
        query = """INSERT INTO attempts (chamber, person, number, sha256, received, chosen)
            SELECT ?, ?, count(*) + 1, ?, ?, ? FROM attempts WHERE chamber = ? AND person = ?"""
        whose = (self._chamber, person.key)
        return db.execute(query, (*whose, sha256, received, now, *whose)).lastrowid or 0

    def receive(
        self, person: Person, packed: bytes, now: float, cap: int, in_time: bool, same: Attempt | None = None
    ) -> tuple[Attempt, bool]:
        """The attempt that holds `packed`, or has the `same` answers, and whether it was already there."""
        sha256 = hashlib.sha256(packed).hexdigest()
        with self.database.writing() as db:
            earlier = self.attempts(person, results=False)
            if same := next((attempt for attempt in earlier if attempt.sha256 == sha256), same):
                if in_time:
                    db.execute("UPDATE attempts SET chosen = ? WHERE id = ?", [now, same.id])
                return same, True
            if len(earlier) >= cap:
                raise CapReachedError
            identity = self._add(db, person, sha256, now, now)
            db.execute("INSERT INTO work VALUES (?, ?)", [identity, packed])
        return Attempt(identity, person.key, len(earlier) + 1, sha256, now, now), False

    def collect(self, person: Person, sha256: str, delivery: Delivery, now: float) -> int:
        """Make the work in a folder of submissions, which stays there, the only attempt that `person` has."""
        with self.database.writing(durable=False) as db:
            rows = self._rows(
                "SELECT id FROM attempts WHERE chamber = ? AND person = ? AND sha256 = ?", person.key, sha256
            )
            identity: int = rows[0][0] if rows else self._add(db, person, sha256, None, now)
            query = "UPDATE attempts SET withdrawn = (id != ?) WHERE chamber = ? AND person = ?"
            db.execute(query, [identity, self._chamber, person.key])
            db.execute(
                "UPDATE attempts SET delivery = ? WHERE id = ?", [json.dumps(asdict(delivery)), identity]
            )
        return identity

    def withdraw(self, people: Iterable[int]) -> None:
        with self.database.writing(durable=False) as db:
            query = "UPDATE attempts SET withdrawn = 1 WHERE chamber = ? AND person = ?"
            db.executemany(query, [(self._chamber, key) for key in people])

    def waiting(self, version: str, failed_before: float, limit: int) -> list[Attempt]:
        """Those with no result of `version`, or whose marking failed long enough ago to try again."""
        query = f"SELECT {_ATTEMPT}, NULL FROM attempts a WHERE chamber = ? AND (version != ? OR failed < ?)"
        return list(map(_attempt, self._rows(f"{query} ORDER BY id LIMIT ?", version, failed_before, limit)))

    def latest_result(self, person: Person, attempt: int = 0) -> str:
        """As it is stored: that of `attempt`, or else of the person's latest that has one."""
        query = """SELECT r.result FROM results r WHERE r.id = (
            SELECT result FROM attempts WHERE chamber = ? AND person = ? AND result IS NOT NULL
            ORDER BY id = ? DESC, withdrawn, id DESC LIMIT 1)"""
        return next((text for (text,) in self._rows(query, person.key, attempt)), "")

    def keep_result(self, attempt: int, version: str, result: Result, now: float) -> None:
        text = result.dumps()
        pictures = [(p.name, p.data) for mark in result.marks for p in mark.pictures if p.data]
        with self.database.writing(durable=False) as db:
            db.executemany("INSERT OR IGNORE INTO pictures VALUES (?, ?)", pictures)
            query = """SELECT r.id FROM attempts a JOIN results r ON r.id = a.result
                WHERE a.id = ? AND r.result = ?"""
            same = db.execute(query, [attempt, text]).fetchone()
            row = (attempt, version, now, text)
            kept = (
                same[0]
                if same
                else db.execute("INSERT INTO results VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
            )
            query = "UPDATE attempts SET result = ?, version = ?, failed = ? WHERE id = ?"
            db.execute(query, [kept, version, now if result.failed else None, attempt])

    def picture(self, named: Picture) -> Picture:
        """A picture that a result names, with its data."""
        ((data,),) = self.database.rows("SELECT data FROM pictures WHERE name = ?", named.name)
        return Picture(named.name, bytes(data))

    def manual(self, person: Person) -> list[Manual]:
        """Marks made on a page, and the rows of manual.csv that are tied to an answer, oldest first."""
        query = """SELECT exercise, score, comment, answer, points, origin FROM manual
            WHERE chamber = ? AND person = ?"""
        return [Manual(*row) for row in self._rows(f"{query} ORDER BY id", person.key)]

    def _add_manual(
        self, db: sqlite3.Connection, person: Person, manual: Manual, marker: str, now: float
    ) -> None:
        row = (self._chamber, person.key, *astuple(manual), marker, now)
        db.execute("INSERT INTO manual VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def keep_manual(self, person: Person, manual: Manual, marker: str, now: float) -> None:
        with self.database.writing() as db:
            self._add_manual(db, person, manual, marker, now)

    def keep_rows(self, person: Person, rows: Iterable[Manual], now: float) -> None:
        """Replace the record of which answer each of this person's rows in manual.csv was given to."""
        with self.database.writing() as db:
            query = "DELETE FROM manual WHERE chamber = ? AND person = ? AND origin = 'file'"
            db.execute(query, [self._chamber, person.key])
            for row in rows:
                self._add_manual(db, person, replace(row, origin="file"), "", now)

    def tie(self, person: Person, manual: Manual) -> None:
        """Tie a mark from the first release, which held for every attempt, to the answer in `manual`."""
        query = "UPDATE manual SET answer = ?, points = ? WHERE chamber = ? AND person = ? AND exercise = ?"
        with self.database.writing() as db:
            values = [manual.answer, manual.points, self._chamber, person.key, manual.exercise]
            db.execute(f"{query} AND answer IS NULL AND origin = 'page'", values)

    def standing(self, person: Person) -> Standing | None:
        rows = self._rows("SELECT standing FROM standings WHERE chamber = ? AND person = ?", person.key)
        return Standing(**json.loads(rows[0][0])) if rows else None

    def with_standing(self) -> list[int]:
        return [key for (key,) in self._rows("SELECT person FROM standings WHERE chamber = ?")]

    def keep_standing(self, person: Person, standing: Standing | None, move: Move | None) -> None:
        with self.database.writing(durable=False) as db:
            db.execute("DELETE FROM standings WHERE chamber = ? AND person = ?", [self._chamber, person.key])
            if standing:
                row = (self._chamber, person.key, json.dumps(vars(standing)))
                db.execute("INSERT INTO standings VALUES (?, ?, ?)", row)
            if move:
                db.execute(
                    "INSERT INTO moves VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", (self._chamber, *astuple(move))
                )

    def moves(self) -> list[Move]:
        query = "SELECT at, student, was, now, exercises, why FROM moves WHERE chamber = ? ORDER BY id"
        return [Move(*row) for row in self._rows(query)]

    def kept(self, name: str) -> str | None:
        """A text that is remembered between runs, such as the last rules that could be read."""
        return next(
            (text for (text,) in self._rows("SELECT text FROM kept WHERE chamber = ? AND name = ?", name)),
            None,
        )

    def keep(self, name: str, text: str) -> None:
        if self.kept(name) != text:
            with self.database.writing() as db:
                db.execute("INSERT OR REPLACE INTO kept VALUES (?, ?, ?)", [self._chamber, name, text])
