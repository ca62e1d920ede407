"""One chamber's attempts, results, manual marks and history, in the class's database.

Results, marks made on a page, extensions and moves are only ever added.
"""

import json
import shutil
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import asdict, astuple, dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from bpl_kernel.course.formats.submission import Work, work_in_bytes
from bpl_kernel.course.gradebook.database import Database
from bpl_kernel.course.gradebook.grades import Admission, Attempt, Delivery, Manual, RubricItem
from bpl_kernel.course.gradebook.moves import Move, Standing
from bpl_kernel.course.gradebook.people import Person, plain
from bpl_kernel.course.marking.mark import Result, load_result
from bpl_kernel.course.notes import Note
from bpl_kernel.exercises.pictures import Picture

_ATTEMPT = (
    "a.id, a.person, a.number, a.sha256, a.received, a.chosen, a.delivery, a.version, a.admission, a.ruled_by"
)
_MANUAL = (
    "exercise, score, comment, answer, points, origin, ticks, by_rubric, shared, asked, on_paper, "
    "marker, given"
)


@dataclass(frozen=True)
class Packed:
    """Work as it was handed in. It stays in its `file`, however large."""

    file: IO[bytes]
    size: int
    sha256: str


class CapReachedError(Exception):
    pass


def _attempt(row: Sequence[Any]) -> Attempt:
    data = json.loads(row[6])
    delivery = Delivery(**data | {"notes": tuple(Note(**note) for note in data.get("notes", ()))})
    identity, person, number, sha256, received, chosen = row[:6]
    result = load_result(row[10]) if row[10] else None
    return Attempt(
        identity, person, number, sha256, received, chosen, delivery, row[7], result, row[8], row[9]
    )


def _manual(row: Sequence[Any]) -> Manual:
    ticks = tuple(RubricItem(*item) for item in json.loads(row[6]))
    return replace(Manual(*row), ticks=ticks, by_rubric=bool(row[7]), on_paper=bool(row[10]))


def _standing(fields: dict[str, Any]) -> Standing:
    others = {attempt: _standing(other) for attempt, other in fields.pop("others", {}).items()}
    return Standing(**fields, others=others)


def stored_work(file: Path, attempt: int) -> Work:
    """Read by the process that marks it, so that the service never holds it."""
    with closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", timeout=30, uri=True)) as db:
        (packed,) = db.execute("SELECT packed FROM work WHERE attempt = ?", [attempt]).fetchone()
    return work_in_bytes("submission.zip", packed)


def chambers_in(database: Database) -> list[str]:
    return [name for (name,) in database.rows("SELECT name FROM chambers ORDER BY id")]


class Store:
    def __init__(self, database: Database, chamber: str) -> None:
        self.database = database
        if chamber not in chambers_in(database):
            with database.writing() as db:
                db.execute("INSERT INTO chambers (name) VALUES (?)", [chamber])
        ((self.key,),) = database.rows("SELECT id FROM chambers WHERE name = ?", chamber)

    def rows(self, query: str, *values: object) -> list[Any]:
        """The chamber is the query's first value."""
        return self.database.rows(query, self.key, *values)

    def attempts(self, person: Person, results: bool = True) -> list[Attempt]:
        result = "(SELECT result FROM results WHERE id = a.result)" if results else "NULL"
        query = (
            f"SELECT {_ATTEMPT}, {result} FROM attempts a WHERE chamber = ? AND person = ? AND NOT withdrawn"
        )
        return list(map(_attempt, self.rows(f"{query} ORDER BY number", person.key)))

    def senders(self) -> set[int]:
        """The keys of those who have handed in."""
        return {
            key for (key,) in self.rows("SELECT person FROM attempts WHERE chamber = ? AND NOT withdrawn")
        }

    def size(self, attempt: int) -> int:
        return int(self.database.rows("SELECT length(packed) FROM work WHERE attempt = ?", attempt)[0][0])

    def work(self, attempt: int, start: int = 0, size: int = -1) -> bytes:
        with self.database.connection.blobopen("work", "packed", attempt, readonly=True) as blob:
            blob.seek(start)
            return blob.read(size)

    def _add(
        self, db: sqlite3.Connection, person: Person, sha256: str, received: float | None, now: float
    ) -> int:
        query = """INSERT INTO attempts (chamber, person, number, sha256, received, chosen)
            SELECT ?, ?, count(*) + 1, ?, ?, ? FROM attempts WHERE chamber = ? AND person = ?"""
        whose = (self.key, person.key)
        return db.execute(query, (*whose, sha256, received, now, *whose)).lastrowid or 0

    def receive(
        self,
        person: Person,
        packed: Packed,
        now: float,
        cap: int,
        in_time: bool,
        same: Attempt | None = None,
        admission: Admission = "",
    ) -> tuple[Attempt, bool]:
        """The attempt that holds `packed`, or has the `same` answers, and whether it was already there."""
        sha256 = packed.sha256
        with self.database.writing() as db:
            earlier = self.attempts(person, results=False)
            if same := next((attempt for attempt in earlier if attempt.sha256 == sha256), same):
                if in_time:
                    db.execute("UPDATE attempts SET chosen = ? WHERE id = ?", [now, same.id])
                return same, True
            if len(earlier) >= cap:
                raise CapReachedError
            identity = self._add(db, person, sha256, now, now)
            if admission:
                db.execute("UPDATE attempts SET admission = ? WHERE id = ?", [admission, identity])
            db.execute("INSERT INTO work VALUES (?, zeroblob(?))", [identity, packed.size])
            packed.file.seek(0)
            with db.blobopen("work", "packed", identity) as blob:
                shutil.copyfileobj(packed.file, blob)
        return Attempt(identity, person.key, len(earlier) + 1, sha256, now, now, admission=admission), False

    def collect(self, person: Person, sha256: str, delivery: Delivery, now: float) -> int:
        """Make the work in a folder of submissions, which stays there, the only attempt that `person` has."""
        with self.database.writing(durable=False) as db:
            rows = self.rows(
                "SELECT id FROM attempts WHERE chamber = ? AND person = ? AND sha256 = ?", person.key, sha256
            )
            identity: int = rows[0][0] if rows else self._add(db, person, sha256, None, now)
            query = "UPDATE attempts SET withdrawn = (id != ?) WHERE chamber = ? AND person = ?"
            db.execute(query, [identity, self.key, person.key])
            db.execute(
                "UPDATE attempts SET delivery = ? WHERE id = ?", [json.dumps(asdict(delivery)), identity]
            )
        return identity

    def withdraw(self, people: Iterable[int]) -> None:
        with self.database.writing(durable=False) as db:
            query = "UPDATE attempts SET withdrawn = 1 WHERE chamber = ? AND person = ?"
            db.executemany(query, [(self.key, key) for key in people])

    def waiting(self, version: str, failed_before: float, limit: int) -> list[Attempt]:
        """Those with no result of `version`, or whose marking failed long enough ago to try again."""
        query = f"SELECT {_ATTEMPT}, NULL FROM attempts a WHERE chamber = ? AND (version != ? OR failed < ?)"
        return list(map(_attempt, self.rows(f"{query} ORDER BY id LIMIT ?", version, failed_before, limit)))

    def unmarked_senders(self, version: str) -> set[int]:
        query = "SELECT person FROM attempts WHERE chamber = ? AND version != ? AND NOT withdrawn"
        return {key for (key,) in self.rows(query, version)}

    def latest_result(self, person: Person, attempt: int = 0) -> str:
        """As it is stored: that of `attempt`, or else of the person's latest that has one."""
        query = """SELECT r.result FROM results r WHERE r.id = (
            SELECT result FROM attempts WHERE chamber = ? AND person = ? AND result IS NOT NULL
            ORDER BY id = ? DESC, withdrawn, id DESC LIMIT 1)"""
        return next((text for (text,) in self.rows(query, person.key, attempt)), "")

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
        query = f"SELECT {_MANUAL}, id FROM manual WHERE chamber = ? AND person = ? ORDER BY id"
        return list(map(_manual, self.rows(query, person.key)))

    def latest_on_page(self, exercise: str) -> list[tuple[int, Manual]]:
        """The last mark made on a page for each answer to `exercise`, after its student's key."""
        query = f"""SELECT person, {_MANUAL}, max(id) FROM manual
            WHERE chamber = ? AND lower(exercise) = lower(?) AND origin = 'page' GROUP BY person, answer"""
        return [(row[0], _manual(row[1:])) for row in self.rows(query, exercise)]

    def add_manual(self, db: sqlite3.Connection, person: int, mark: Manual, marker: str, now: float) -> None:
        ticks = json.dumps(list(map(astuple, mark.ticks)))
        row = (
            self.key,
            person,
            *astuple(mark)[:6],
            ticks,
            mark.by_rubric,
            mark.shared,
            mark.asked,
            mark.on_paper,
            marker,
            now,
        )
        db.execute(f"INSERT INTO manual (chamber, person, {_MANUAL}) VALUES (?{', ?' * 14})", row)

    def keep_manual(self, person: Person, manual: Manual, marker: str, now: float) -> None:
        with self.database.writing() as db:
            self.add_manual(db, person.key, manual, marker, now)

    def keep_rows(self, person: Person, rows: Iterable[Manual], now: float) -> None:
        """Replace the record of which answer each of this person's rows in manual.csv was given to."""
        with self.database.writing() as db:
            query = "DELETE FROM manual WHERE chamber = ? AND person = ? AND origin = 'file'"
            db.execute(query, [self.key, person.key])
            for row in rows:
                self.add_manual(db, person.key, replace(row, origin="file"), "", now)

    def tie(self, person: Person, manual: Manual) -> None:
        """Tie a mark from the first release, which held for every attempt, to the answer in `manual`."""
        query = "UPDATE manual SET answer = ?, points = ? WHERE chamber = ? AND person = ? AND exercise = ?"
        with self.database.writing() as db:
            values = [manual.answer, manual.points, self.key, person.key, manual.exercise]
            db.execute(f"{query} AND answer IS NULL AND origin = 'page'", values)

    def extensions(self) -> dict[str, datetime]:
        """Those granted on a page and not withdrawn, by each student's `plain` ID."""
        query = """SELECT p.id, e.due, max(e.id) FROM extensions e JOIN people p ON p.key = e.person
            WHERE chamber = ? GROUP BY e.person"""
        return {plain(student): datetime.fromisoformat(due) for student, due, _ in self.rows(query) if due}

    def keep_extension(self, person: Person, due: datetime | None, instructor: str, now: float) -> None:
        with self.database.writing() as db:
            row = (self.key, person.key, due and due.isoformat(), instructor, now)
            db.execute("INSERT INTO extensions VALUES (NULL, ?, ?, ?, ?, ?)", row)

    def stamps(self, person: Person | None = None) -> dict[int, int]:
        """By each student's key, a number that changes when their attempts, results or manual marks do."""
        whose, keys = ("AND person = ?", [person.key]) if person else ("", [])
        stamps: dict[int, int] = defaultdict(int)
        for columns in (
            "chosen, result, version, delivery, withdrawn, admission FROM attempts",
            "exercise, score, answer, on_paper, given FROM manual",
        ):
            for row in self.rows(f"SELECT person, id, {columns} WHERE chamber = ? {whose}", *keys):
                stamps[row[0]] ^= hash(row)
        return stamps

    def standing(self, person: Person) -> Standing | None:
        rows = self.rows("SELECT standing FROM standings WHERE chamber = ? AND person = ?", person.key)
        return _standing(json.loads(rows[0][0])) if rows else None

    def with_standing(self) -> list[int]:
        return [key for (key,) in self.rows("SELECT person FROM standings WHERE chamber = ?")]

    def keep_standing(
        self, person: Person, standing: Standing | None, moves: Iterable[Move] | None = None
    ) -> None:
        with self.database.writing(durable=False) as db:
            db.execute("DELETE FROM standings WHERE chamber = ? AND person = ?", [self.key, person.key])
            if standing:
                row = (self.key, person.key, json.dumps(standing, default=vars))
                db.execute("INSERT INTO standings VALUES (?, ?, ?)", row)
            rows = [(self.key, *astuple(move)) for move in moves or ()]
            db.executemany("INSERT INTO moves VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def moves(self) -> list[Move]:
        query = (
            "SELECT at, student, was, now, exercises, why, attempt FROM moves WHERE chamber = ? ORDER BY id"
        )
        return [Move(*row) for row in self.rows(query)]

    def kept(self, name: str) -> str | None:
        """A text that is remembered between runs, such as the last rules that could be read."""
        return next(
            (text for (text,) in self.rows("SELECT text FROM kept WHERE chamber = ? AND name = ?", name)),
            None,
        )

    def keep(self, name: str, text: str) -> None:
        if self.kept(name) != text:
            with self.database.writing() as db:
                db.execute("INSERT OR REPLACE INTO kept VALUES (?, ?, ?)", [self.key, name, text])
