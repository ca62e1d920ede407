"""What a class stored with an earlier release opens whole, with the same marks."""

import csv
import io
import json
import re
import shutil
from pathlib import Path

import pytest
from hand_in import Service, eventually
from support import chambers

STUDENTS = ("s1", "s2", "s3")


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).parent / "192413d", tmp_path / "stored")


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def assert_same_marks(now, then):
    """Later releases may add columns."""
    expected = rows(then)
    assert [{name: row[name] for name in expected[0]} for row in rows(now)] == expected


def verdicts(text):
    return re.findall(r"^\S.* points?$", text, re.MULTILINE)


def test_the_chamber_verifies(stored):
    assert "fit to release: 12 points" in chambers("verify", stored / "coins").stdout


def test_the_copies_get_the_same_verdicts(stored):
    said = chambers("check", *(stored / "copies" / name for name in STUDENTS), stored / "chance").stdout
    assert verdicts(said) == verdicts((stored / "check.txt").read_text(encoding="utf-8"))


def test_a_copy_of_a_shipped_chamber_keeps_its_marks(stored):
    shutil.copytree(stored / "chance", stored / "class/s1")
    chambers("grade", "08_chance", stored / "class", "--out", stored / "out")
    assert rows((stored / "out/grades.csv").read_text(encoding="utf-8"))[0]["score"] == "73"


def test_packed_work_gets_the_same_marks(stored):
    for name in STUDENTS:
        (stored / "class" / name).mkdir(parents=True)
        shutil.copy(stored / "copies" / name / "coins-submission.zip", stored / "class" / name)
    options = ("--out", stored / "out", "--roster", stored / "class.csv")
    chambers("grade", stored / "coins", stored / "class", *options)
    assert_same_marks(*((stored / name).read_text() for name in ("out/grades.csv", "hand-in-grades.csv")))


def test_the_marking_folder_gives_the_same_marks(stored):
    before = (stored / "marks/grades.csv").read_text()
    options = ("--out", stored / "marks", "--roster", stored / "class.csv")
    chambers("grade", stored / "coins", stored / "copies", *options)
    assert_same_marks((stored / "marks/grades.csv").read_text(), before)


def test_the_database_gives_the_same_marks_through_the_same_routes(stored):
    tokens = {name: f"sample-{name}" for name in (*STUDENTS, "instructor")}
    with Service(stored / "coins", stored, data="hand-in", roster="class.csv", tokens=tokens) as service:
        assert [service.marks(name, 1)["score"] for name in STUDENTS] == [10, 9, 6.25]
        eventually(lambda: "waiting" not in service.ask("instructor", "grades.csv")[1])
        assert_same_marks(
            service.ask("instructor", "grades.csv")[1], (stored / "hand-in-grades.csv").read_text()
        )
        status, text = service.ask(
            "s1", "api/attempts", (stored / "copies/s1/coins-submission.zip").read_bytes()
        )
        assert (status, json.loads(text)["attempt"]) == (200, 1)
        for path in ("class", "students/s2", "students/s2/1", "students/s2/1.zip"):
            assert service.ask("instructor", path)[0] == 200


def test_schema_2_opens_whole_alone_and_as_the_start_of_a_course(tmp_path):
    stored = shutil.copytree(Path(__file__).parent / "dee7ee0", tmp_path / "stored")
    before, options = (stored / "marks/grades.csv").read_text(), ("--roster", stored / "class.csv")
    assert "`chambers grade`" in chambers("mark", stored / "marks", ok=False).stderr
    chambers("grade", stored / "small", stored / "copies", "--out", stored / "marks", *options)
    assert_same_marks((stored / "marks/grades.csv").read_text(), before)
    data, tokens = stored / "hand-in", {name: f"sample-{name}" for name in (*STUDENTS, "instructor")}
    rules = (data / "rules.toml").read_text()
    (stored / "course.toml").write_text(f'format = 1\n{rules}[[chambers]]\npath = "small"')
    refusal = chambers("serve", stored, "--data", data, "--port=0", *options, ok=False).stderr
    assert all(
        f"{name} is not read for a course" in refusal for name in ("rules.toml", "dates.csv", "manual.csv")
    )
    (data / "rules.toml").unlink()
    for name in ("dates.csv", "manual.csv"):
        (data / name).replace(data / "small" / name)
    with Service(stored, stored, data="hand-in", roster="class.csv", tokens=tokens) as service:
        eventually(lambda: "waiting" not in service.ask("instructor", "grades.csv")[1])
        now = service.ask("instructor", "chambers/small/grades.csv")[1]
        assert_same_marks(now, (stored / "hand-in-grades.csv").read_text())
        assert "Good." in service.text("instructor", "chambers/small/students/s1/1")


def test_schema_3_keeps_its_late_marks(tmp_path):
    stored = shutil.copytree(Path(__file__).parent / "0bff52f", tmp_path / "stored")
    tokens = {name: f"sample-{name}" for name in (*STUDENTS, "instructor")}
    with Service(stored / "small", stored, data="hand-in", roster="class.csv", tokens=tokens) as service:
        eventually(lambda: "waiting" not in service.ask("instructor", "grades.csv")[1])
        now, then = (
            rows(service.ask("instructor", "grades.csv")[1]),
            (stored / "hand-in-grades.csv").read_text(),
        )
        assert [row | {"notes": ""} for row in now] == [row | {"notes": ""} for row in rows(then)]
        assert "not recorded as on paper" in now[1]["notes"]
        moves = rows(service.ask("instructor", "moved.csv")[1])
        assert [move["why"] for move in moves] == ["a manual mark changed"]
