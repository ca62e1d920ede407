"""The service's one SQLite file. A method that writes has reached the disk when it returns."""

import hashlib
import sqlite3
import threading
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.grading.rules import Manual
from bpl_kernel.course.marking.mark import Result, load_result

# Each script takes the database from the version before it to its own. Add to the end; never edit one.
MIGRATIONS = (
    """
    CREATE TABLE chamber (name TEXT NOT NULL);
    CREATE TABLE tokens (person TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE);
    CREATE TABLE attempts (
        id INTEGER PRIMARY KEY, student TEXT NOT NULL, number INTEGER NOT NULL, sha256 TEXT NOT NULL,
        received REAL NOT NULL, chosen REAL NOT NULL,
        UNIQUE (student, number), UNIQUE (student, sha256)
    );
    CREATE TABLE work (attempt INTEGER PRIMARY KEY REFERENCES attempts, packed BLOB NOT NULL);
    CREATE TABLE results (
        attempt INTEGER PRIMARY KEY REFERENCES attempts, version TEXT NOT NULL,
        complete TEXT NOT NULL, visible TEXT NOT NULL
    );
    CREATE INDEX results_by_version ON results (version, attempt);
    CREATE TABLE manual (
        student TEXT NOT NULL, exercise TEXT NOT NULL, score REAL, comment TEXT NOT NULL,
        PRIMARY KEY (student, exercise)
    );
    """,
)
_ATTEMPT = "SELECT id, student, number, sha256, received, chosen FROM attempts"


class CapReachedError(Exception):
    pass


@dataclass(frozen=True)
class Attempt:
    """`chosen` is when the student last sent this work in time, which makes it their last attempt again."""

    id: int
    student: str
    number: int
    sha256: str
    received: float
    chosen: float

    @property
    def when(self) -> datetime:
        return datetime.fromtimestamp(self.received, UTC)


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Store:
    def __init__(self, file: Path, chamber: str) -> None:
        self._file = file
        self._threads = threading.local()
        # SQLite makes a second writer sleep and try again; waiting here instead keeps receipts quick.
        self._writing = threading.Lock()
        try:
            file.touch(mode=0o600)
            self._migrate()
            with self._writing, self._db as db:
                db.execute("INSERT INTO chamber SELECT ? WHERE NOT EXISTS (SELECT 1 FROM chamber)", [chamber])
                (name,) = db.execute("SELECT name FROM chamber").fetchone()
        except sqlite3.Error as error:
            raise CourseError(f"cannot open {file}: {error}") from None
        if name != chamber:
            raise CourseError(
                f"{file} holds the hand-ins for {name}; give --data another folder for {chamber}"
            )

    @property
    def _db(self) -> sqlite3.Connection:
        if not hasattr(self._threads, "db"):
            self._threads.db = sqlite3.connect(self._file, timeout=30)
            self._threads.db.execute("PRAGMA synchronous = FULL")
        db: sqlite3.Connection = self._threads.db
        return db

    def _migrate(self) -> None:
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            raise CourseError(f"{self._file} has schema {version}, from a newer Chambers; upgrade to open it")
        self._db.execute("PRAGMA journal_mode = WAL")
        for number, script in enumerate(MIGRATIONS[version:], start=version + 1):
            self._db.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT;")

    def token_holders(self) -> set[str]:
        return {person for (person,) in self._db.execute("SELECT person FROM tokens")}

    def keep_tokens(self, tokens: dict[str, str]) -> None:
        with self._writing, self._db as db:
            rows = [(person, token_hash(token)) for person, token in tokens.items()]
            db.executemany("INSERT OR REPLACE INTO tokens VALUES (?, ?)", rows)

    def holder(self, token: str) -> str | None:
        row = self._db.execute("SELECT person FROM tokens WHERE hash = ?", [token_hash(token)]).fetchone()
        return str(row[0]) if row else None

    def receive(
        self, student: str, packed: bytes, now: float, cap: int, in_time: bool
    ) -> tuple[Attempt, bool]:
        """The attempt that holds `packed`, and whether it was already there."""
        sha256 = hashlib.sha256(packed).hexdigest()
        with self._writing, self._db as db:
            db.execute("BEGIN IMMEDIATE")
            earlier = self.attempts(student)
            if same := next((attempt for attempt in earlier if attempt.sha256 == sha256), None):
                if in_time:
                    db.execute("UPDATE attempts SET chosen = ? WHERE id = ?", [now, same.id])
                return same, True
            if len(earlier) >= cap:
                raise CapReachedError
            fields = (student, len(earlier) + 1, sha256, now, now)
            (identity,) = db.execute(
                "INSERT INTO attempts VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id", fields
            ).fetchone()
            db.execute("INSERT INTO work VALUES (?, ?)", [identity, packed])
        return Attempt(identity, *fields), False

    def attempts(self, student: str) -> list[Attempt]:
        return [
            Attempt(*row)
            for row in self._db.execute(f"{_ATTEMPT} WHERE student = ? ORDER BY number", [student])
        ]

    def students(self) -> list[str]:
        return [student for (student,) in self._db.execute("SELECT DISTINCT student FROM attempts")]

    def work(self, attempt: Attempt) -> bytes:
        return bytes(
            self._db.execute("SELECT packed FROM work WHERE attempt = ?", [attempt.id]).fetchone()[0]
        )

    def unmarked(self, version: str, limit: int) -> list[Attempt]:
        query = (
            f"{_ATTEMPT} WHERE id NOT IN (SELECT attempt FROM results WHERE version = ?) ORDER BY id LIMIT ?"
        )
        return [Attempt(*row) for row in self._db.execute(query, [version, limit])]

    def keep_result(self, attempt: Attempt, version: str, complete: str, visible: str) -> None:
        with self._writing, self._db as db:
            db.execute(
                "INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?)", [attempt.id, version, complete, visible]
            )

    def result(self, attempt: Attempt, version: str, hidden: bool) -> Result | None:
        column = "complete" if hidden else "visible"
        query = f"SELECT {column} FROM results WHERE attempt = ? AND version = ?"
        row = self._db.execute(query, [attempt.id, version]).fetchone()
        return load_result(row[0]) if row else None

    def manual(self, student: str) -> dict[str, Manual]:
        rows = self._db.execute("SELECT exercise, score, comment FROM manual WHERE student = ?", [student])
        return {exercise: Manual(score, comment) for exercise, score, comment in rows}

    def keep_manual(self, student: str, exercise: str, manual: Manual) -> None:
        with self._writing, self._db as db:
            row = [student, exercise, manual.score, manual.comment]
            db.execute("INSERT OR REPLACE INTO manual VALUES (?, ?, ?, ?)", row)
