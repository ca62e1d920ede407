"""The first release's database and marking folder migrate whole, and say what the upgrade moved."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from classroom import Classroom
from support import answer_in

from bpl_kernel.course.chamber.manifest import open_chamber
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.gradebook import migrations
from bpl_kernel.course.gradebook.database import Database


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).parents[1] / "released/192413d", tmp_path / "stored")


def dump(file):
    with closing(sqlite3.connect(file)) as db:
        return db.execute("PRAGMA user_version").fetchone(), list(db.iterdump())


def test_a_migration_follows_a_backup_and_happens_whole_or_not_at_all(stored, monkeypatch):
    file = stored / "hand-in/hand-in.sqlite"
    before = dump(file)
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "MIGRATIONS", (*migrations.MIGRATIONS, lambda db: db.execute("NONSENSE")))
        with pytest.raises(CourseError, match="cannot open"):
            Database(file)
    assert dump(file) == before
    Database(file).close()
    assert dump(file) != before
    assert dump(file.with_name("hand-in.sqlite.schema-1-backup")) == before
    with closing(sqlite3.connect(file)) as db:
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(CourseError, match="newer Chambers"):
        Database(file)


def test_an_upgrade_keeps_manual_marks_and_lists_only_the_marks_that_it_moves(stored, tmp_path):
    room = Classroom(tmp_path / "room")
    room.chamber, room.roster = open_chamber(stored / "coins"), stored / "class.csv"
    room.data, room.marks, room.copies = stored / "hand-in", stored / "marks", stored / "copies"
    with closing(sqlite3.connect(room.data / "hand-in.sqlite")) as db, db:
        db.execute("INSERT INTO manual VALUES ('S2', 'explain', 1.5, 'Good.')")
        db.execute("UPDATE attempts SET received = strftime('%s', '2027-01-01 00:00') + 0")
        db.execute(
            "UPDATE attempts SET received = strftime('%s', '2027-01-31 23:59:30') + 0 WHERE student = 's1'"
        )
    shutil.copy(room.marks / "rules.toml", room.data)
    assert room.serve().splitlines()[1:] == [
        "  s1: 9 of 12 → 10 of 12: Chambers was upgraded, and the chamber, rules or work may have changed too"
    ]
    assert (room.served("s2").score, room.served("s2").comments) == (10.5, {"explain": "Good."})
    assert room.hand_in("s2").repeated
    grades = room.marks / "grades.csv"
    grades.write_text(grades.read_text().replace("s1,graded,10,12,1", "s1,graded,9,12,0"))
    room.grade()
    assert (
        "moved (1), all listed in moved.csv:\n  s1: 9 of 12 → 10 of 12 (all-heads 0 → 1): Chambers"
        in room.said
    )
    answer_in(room.copies / "s2/01_lesson.ipynb", explain="Something else.")
    room.hand_in("s2")
    assert room.served("s2").score == 9


def test_nothing_needs_a_newer_sqlite_than_3_34():
    source = "".join(file.read_text() for file in Path(migrations.__file__).parent.glob("*.py"))
    assert "INSERT INTO" in source
    assert not any(
        word in source for word in ("RETURNING", "STRICT", "DROP COLUMN", "->>", "unixepoch", "RIGHT JOIN")
    )
