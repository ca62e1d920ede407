"""Brings a database of any earlier release up to date, whole or not at all. It needs only SQLite 3.34."""

import json
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.gradebook.people import plain


def _run(db: sqlite3.Connection, script: str) -> None:
    """Unlike `executescript`, this does not commit."""
    for statement in script.split(";"):
        db.execute(statement)


def _hand_ins(db: sqlite3.Connection) -> None:
    _run(
        db,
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
        )""",
    )


def _gradebook(db: sqlite3.Connection) -> None:
    attempts = db.execute("SELECT id, student, sha256, received, chosen FROM attempts ORDER BY id").fetchall()
    manual = db.execute("SELECT student, exercise, score, comment FROM manual").fetchall()
    _run(
        db,
        """
        DROP TABLE attempts;
        DROP TABLE manual;
        ALTER TABLE results RENAME TO old_results;
        CREATE TABLE chambers (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
        INSERT INTO chambers SELECT 1, name FROM chamber;
        DROP TABLE chamber;
        CREATE TABLE people (
            key INTEGER PRIMARY KEY, id TEXT NOT NULL, name TEXT NOT NULL, team TEXT NOT NULL
        );
        CREATE TABLE ids (
            person INTEGER NOT NULL REFERENCES people, issuer TEXT NOT NULL, id TEXT NOT NULL,
            PRIMARY KEY (person, issuer, id)
        );
        CREATE TABLE attempts (
            id INTEGER PRIMARY KEY, chamber INTEGER NOT NULL REFERENCES chambers,
            person INTEGER NOT NULL REFERENCES people, number INTEGER NOT NULL, sha256 TEXT NOT NULL,
            received REAL, chosen REAL NOT NULL, delivery TEXT NOT NULL DEFAULT '{}',
            withdrawn INTEGER NOT NULL DEFAULT 0,
            result INTEGER REFERENCES results, version TEXT NOT NULL DEFAULT '', failed REAL,
            UNIQUE (chamber, person, number)
        );
        CREATE TABLE results (
            id INTEGER PRIMARY KEY, attempt INTEGER NOT NULL REFERENCES attempts, version TEXT NOT NULL,
            marked REAL, result TEXT NOT NULL
        );
        CREATE TABLE manual (
            id INTEGER PRIMARY KEY, chamber INTEGER NOT NULL REFERENCES chambers,
            person INTEGER NOT NULL REFERENCES people, exercise TEXT NOT NULL, score REAL,
            comment TEXT NOT NULL, answer TEXT, points REAL, origin TEXT NOT NULL, marker TEXT NOT NULL,
            given REAL
        );
        CREATE INDEX manual_by_person ON manual (chamber, person);
        CREATE TABLE standings (
            chamber INTEGER NOT NULL REFERENCES chambers, person INTEGER NOT NULL REFERENCES people,
            standing TEXT NOT NULL, PRIMARY KEY (chamber, person)
        );
        CREATE TABLE moves (
            id INTEGER PRIMARY KEY, chamber INTEGER NOT NULL REFERENCES chambers, at REAL NOT NULL,
            student TEXT NOT NULL, was TEXT NOT NULL, now TEXT NOT NULL, exercises TEXT NOT NULL,
            why TEXT NOT NULL
        );
        CREATE TABLE kept (
            chamber INTEGER NOT NULL REFERENCES chambers, name TEXT NOT NULL, text TEXT NOT NULL,
            PRIMARY KEY (chamber, name)
        )""",
    )
    keys: dict[str, int] = {}

    def key_of(student: str) -> int:
        if plain(student) not in keys:
            key = keys[plain(student)] = len(keys) + 1
            db.execute("INSERT INTO people VALUES (?, ?, '', '')", [key, student])
            db.execute("INSERT INTO ids VALUES (?, 'class', ?)", [key, plain(student)])
        return keys[plain(student)]

    for identity, student, *rest in attempts:
        db.execute(
            """INSERT INTO attempts (id, chamber, person, number, sha256, received, chosen)
            SELECT ?, 1, ?, count(*) + 1, ?, ?, ? FROM attempts WHERE chamber = 1 AND person = ?""",
            [identity, key_of(student), *rest, key_of(student)],
        )
    for student, *rest in manual:
        db.execute(
            "INSERT INTO manual VALUES (NULL, 1, ?, ?, ?, ?, NULL, NULL, 'page', '', NULL)",
            [key_of(student), *rest],
        )
    for attempt, version, *texts in db.execute("SELECT * FROM old_results"):
        complete, visible = map(json.loads, texts)
        answers = [
            {"mark": mark, "variant": variant, "visible": None if shown == mark else shown}
            for mark, variant, shown in zip(
                complete["marks"], complete["variants"], visible["marks"], strict=True
            )
        ]
        notes = [{"kind": "other", "text": text} for text in complete["notes"]]
        result = json.dumps({"answers": answers, "notes": notes, "unreadable": complete["unreadable"]})
        db.execute("INSERT INTO results VALUES (?, ?, ?, NULL, ?)", [attempt, attempt, version, result])
        db.execute("UPDATE attempts SET result = id, version = ? WHERE id = ?", [version, attempt])
    db.execute("DROP TABLE old_results")


def _course(db: sqlite3.Connection) -> None:
    _run(
        db,
        """
        CREATE TABLE pictures (name TEXT PRIMARY KEY, data BLOB NOT NULL);
        ALTER TABLE manual ADD COLUMN ticks TEXT NOT NULL DEFAULT '[]';
        ALTER TABLE manual ADD COLUMN by_rubric INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE manual ADD COLUMN shared TEXT NOT NULL DEFAULT '';
        ALTER TABLE manual ADD COLUMN asked TEXT NOT NULL DEFAULT '';
        CREATE TABLE rubrics (
            id INTEGER PRIMARY KEY, chamber INTEGER NOT NULL REFERENCES chambers, exercise TEXT NOT NULL,
            items TEXT NOT NULL, marker TEXT NOT NULL, given REAL NOT NULL
        );
        CREATE TABLE extensions (
            id INTEGER PRIMARY KEY, chamber INTEGER NOT NULL REFERENCES chambers,
            person INTEGER NOT NULL REFERENCES people, due TEXT, instructor TEXT NOT NULL, given REAL NOT NULL
        );
        CREATE TABLE queries (
            id INTEGER PRIMARY KEY, chamber INTEGER NOT NULL REFERENCES chambers,
            person INTEGER NOT NULL REFERENCES people, attempt INTEGER NOT NULL REFERENCES attempts,
            exercise TEXT NOT NULL, text TEXT NOT NULL, asked REAL NOT NULL,
            reply TEXT NOT NULL DEFAULT '', marker TEXT NOT NULL DEFAULT '', replied REAL
        );
        CREATE TABLE fetched (
            chamber INTEGER NOT NULL REFERENCES chambers, student TEXT NOT NULL, numbers TEXT NOT NULL,
            PRIMARY KEY (chamber, student)
        )""",
    )


def _late_work(db: sqlite3.Connection) -> None:
    _run(
        db,
        """
        ALTER TABLE moves ADD COLUMN attempt TEXT NOT NULL DEFAULT '';
        ALTER TABLE manual ADD COLUMN on_paper INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE attempts ADD COLUMN admission TEXT NOT NULL DEFAULT '';
        ALTER TABLE attempts ADD COLUMN ruled_by TEXT NOT NULL DEFAULT '';
        CREATE TABLE answers_shown (
            chamber INTEGER NOT NULL REFERENCES chambers, person INTEGER NOT NULL REFERENCES people,
            shown REAL NOT NULL, PRIMARY KEY (chamber, person)
        )""",
    )


# Each takes the database from the version before it to its own. Add to the end; never edit one.
MIGRATIONS: tuple[Callable[[sqlite3.Connection], None], ...] = (_hand_ins, _gradebook, _course, _late_work)


def migrate(db: sqlite3.Connection, file: Path) -> None:
    """`db` must not begin transactions of its own accord."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS):
        raise CourseError(f"{file} has schema {version}, from a newer Chambers; upgrade to open it")
    if version == len(MIGRATIONS):
        return
    if version:
        backup = file.with_name(f"{file.name}.schema-{version}-backup")
        backup.touch(mode=0o600)
        with closing(sqlite3.connect(backup)) as copy:
            db.backup(copy)
    db.execute("PRAGMA journal_mode = WAL")
    with db:
        db.execute("BEGIN IMMEDIATE")
        for step in MIGRATIONS[version:]:
            step(db)
        db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
