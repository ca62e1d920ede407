"""A class's one SQLite file, and what in it belongs to no one chamber: people, their IDs and their tokens."""

import fcntl
import hashlib
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.gradebook.migrations import migrate
from bpl_kernel.course.gradebook.people import Id, Person, plain

SERVICE_FILE, BATCH_FILE = "hand-in.sqlite", "gradebook.sqlite"


@contextmanager
def exclusively(folder: Path) -> Iterator[None]:
    """Keep any other `grade`, `mark` or `serve` out of `folder`. The lock goes when its process does."""
    with (folder / ".lock").open("w") as lock:
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise CourseError(
                f"another `chambers serve`, `grade` or `mark` is using {folder}; stop it first"
            ) from None
        yield


def _token_hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Database:
    def __init__(self, file: Path) -> None:
        self.file = file
        self._threads = threading.local()
        # SQLite makes a second writer sleep and try again; waiting here instead keeps receipts quick.
        self._writing = threading.Lock()
        try:
            file.touch(mode=0o600)
            migrate(self.connection, file)
        except sqlite3.Error as error:
            raise CourseError(f"cannot open {file}: {error}") from None

    @property
    def connection(self) -> sqlite3.Connection:
        if not hasattr(self._threads, "db"):
            self._threads.db = sqlite3.connect(self.file, timeout=30, isolation_level=None)
        db: sqlite3.Connection = self._threads.db
        return db

    def close(self) -> None:
        """End this thread's connection."""
        self.connection.close()
        del self._threads.db

    def rows(self, query: str, *values: object) -> list[Any]:
        return self.connection.execute(query, values).fetchall()

    @contextmanager
    def writing(self, durable: bool = True) -> Iterator[sqlite3.Connection]:
        """One transaction. A power cut may undo one that is not `durable`."""
        with self._writing, self.connection as db:
            db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            db.execute("BEGIN IMMEDIATE")
            yield db

    def people(self) -> dict[int, Person]:
        ids: dict[int, set[Id]] = defaultdict(set)
        for key, issuer, text in self.rows("SELECT person, issuer, id FROM ids"):
            ids[key].add((issuer, text))
        rows = self.rows("SELECT key, id, name, team FROM people")
        return {key: Person(text, name, frozenset(ids[key]), team, key) for key, text, name, team in rows}

    def enrol(self, people: Sequence[Person]) -> list[Person]:
        """`people` with their keys. Someone stored under another ID, before a roster, keeps theirs."""
        with self.writing() as db:
            stored = self.people()
            by_id = {plain(person.id): key for key, person in stored.items()}
            keys = [by_id.get(plain(person.id)) for person in people]
            claimed = set(keys)
            by_pair = {
                pair: key
                for key, p in stored.items()
                if key not in claimed
                for pair in p.ids
                if pair[0] != "other"
            }
            enrolled = []
            for person, key in zip(people, keys, strict=True):
                former = (by_pair[pair] for pair in sorted(person.ids) if pair in by_pair)
                key = key or next((key for key in former if key not in claimed), None)
                if key is None or stored[key] != replace(person, key=key):
                    row = (key, person.id, person.name, person.group)
                    key = db.execute("INSERT OR REPLACE INTO people VALUES (?, ?, ?, ?)", row).lastrowid or 0
                    db.execute("DELETE FROM ids WHERE person = ?", [key])
                    db.executemany("INSERT INTO ids VALUES (?, ?, ?)", [(key, *pair) for pair in person.ids])
                claimed.add(key)
                enrolled.append(replace(person, key=key))
        return enrolled

    def token_holders(self) -> set[str]:
        """By their `plain` IDs."""
        return {plain(person) for (person,) in self.rows("SELECT person FROM tokens")}

    def keep_tokens(self, tokens: dict[str, str]) -> None:
        replaced = set(map(plain, tokens))
        with self.writing() as db:
            old = [row for row in self.rows("SELECT person FROM tokens") if plain(row[0]) in replaced]
            db.executemany("DELETE FROM tokens WHERE person = ?", old)
            rows = [(person, _token_hash(token)) for person, token in tokens.items()]
            db.executemany("INSERT INTO tokens VALUES (?, ?)", rows)

    def holder(self, token: str) -> str:
        rows = self.rows("SELECT person FROM tokens WHERE hash = ?", _token_hash(token))
        return plain(rows[0][0]) if rows else ""
