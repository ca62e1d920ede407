"""Whose work is whose, from a download to the LMS's own sheet."""

import csv
import io
import shutil
import zipfile
from pathlib import Path

import pytest
from classroom import TEN, Classroom, varied
from support import chambers, grades, lay_out, student_notebook, zipped

from bpl_kernel.course import batch
from bpl_kernel.course.chamber.manifest import open_chamber
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.checks import read_checks
from bpl_kernel.course.formats.submission import work_in_bytes
from bpl_kernel.course.lms import Export, export
from bpl_kernel.course.student.check import own_result

CASES = Path(__file__).parent / "lms"
RELEASED = Path(__file__).parents[1] / "released/192413d"
GOOD, BAD = student_notebook(ten="10"), student_notebook(ten="9")
ADA, CHARLES, ALAN, ZOE = "Ada", "Charles", "Alan", "Zoë"
# For each download: its sheet, and a part of the name of the file that is each student's.
DOWNLOADS = {
    "moodle_solo": ("moodle_solo", {ADA: "Ada", CHARLES: "Charles", ALAN: "Alan", ZOE: "Zoë"}),
    "moodle_draft": ("moodle_draft", {ADA: "Ada", CHARLES: "Charles", ALAN: "Alan", ZOE: "Zoë"}),
    "moodle_blind": ("moodle_blind", {ADA: "_11_", CHARLES: "_12_", ALAN: "_10_", ZOE: "_9_"}),
    "moodle_team": ("moodle_team", {ADA: "Team B", CHARLES: "Team B", ALAN: "Team A", ZOE: "Team A"}),
    "canvas": ("gradebook", {ADA: "_101_", CHARLES: "_102_", "太郎": "_104_"}),
    "canvas_quiz": ("gradebook", {ADA: "101_", CHARLES: "102_", ALAN: "103_"}),
    "canvas_group": ("gradebook", {ADA: "team1", CHARLES: "team1", ALAN: "team2", "太郎": "team2"}),
    "canvas_anon": ("gradebook", {ADA: "aB3xZ", CHARLES: "Qw9Lm"}),
}
GROUPS = (
    "id,name,group\ns101,Ada Lovelace,{0}\ns102,Charles Babbage,{0}\ns103,Alan Turing,{1}\ns104,山田 太郎,{1}"
)


@pytest.fixture(scope="module")
def coins(tmp_path_factory):
    """Grades a download of the released chamber. Each new marking folder starts with it compiled."""
    chamber, first = open_chamber(RELEASED / "coins"), tmp_path_factory.mktemp("first")
    batch.grade(chamber, CASES / "canvas_anon.zip", first)

    def grade(download, out, roster=None):
        shutil.copytree(first / ".memory", out / ".memory", dirs_exist_ok=True)
        return "\n".join(batch.grade(chamber, CASES / f"{download}.zip", out, roster))

    return grade


@pytest.fixture(scope="module")
def alone():
    """The mark out of 100 of one file in a download, as its student would check it."""
    copy, known = RELEASED / "copies/s1", {}
    assignment = read_checks(copy / "checks.json")

    def mark(download, part):
        archive = zipfile.ZipFile(CASES / f"{download}.zip")
        (data,) = (archive.read(name) for name in archive.namelist() if part in name)
        if data not in known:
            marks = own_result(copy, assignment, work_in_bytes("a.ipynb", data)).marks
            # That copy has other numbers for this one exercise; every file here has the first variant's.
            first = b"]answer all-heads\\n1/8" in data.replace(b'",\n    "', b"")
            known[data] = sum(mark.score for mark in marks if mark.exercise != "all-heads") + first
        return round(100 * known[data] / 12, 2)

    return mark


def exported(source, sheet, out):
    system, column = ("moodle", "Grade") if "moodle" in sheet.name else ("canvas", "Coins (77)")
    said = "\n".join(export(system, Export(str(source), out, sheet, column)))
    rows = list(csv.DictReader(io.StringIO(out.read_text(encoding="utf-8"))))
    return {
        " ".join(row.values()): float(row[column])
        for row in rows
        if row[column][:1].isdigit() and row.get("ID") != ""
    }, said


def assert_own_marks(filled, files, download, alone):
    assert len({alone(download, part) for part in files.values()}) > 1
    assert len(filled) == len(files)
    for name, part in files.items():
        assert [score for row, score in filled.items() if name in row] == [alone(download, part)], name


@pytest.mark.parametrize(
    ("download", "roster"),
    [
        ("moodle_solo", None),
        ("moodle_solo", "roster_numbered.csv"),
        ("moodle_solo", "moodle_solo.csv"),
        ("moodle_solo", "moodle_draft.csv"),
        ("moodle_draft", None),
        ("moodle_draft", "moodle_draft.csv"),
        ("moodle_blind", None),
        ("moodle_blind", "moodle_blind.csv"),
        ("moodle_blind", "roster_numbered.csv"),
        ("moodle_team", None),
        ("moodle_team", "moodle_team.csv"),
        ("moodle_team", "roster_numbered.csv"),
        ("canvas", None),
        ("canvas", "gradebook.csv"),
        ("canvas", "gradebook_split_names.csv"),
        ("canvas", "student id,Canvas ID\n102,101\n101,102\n7,103\n8,104"),
        ("canvas_quiz", None),
        ("canvas_group", GROUPS.format("Team 1", "Team 2")),
        ("canvas_group", GROUPS.format("Red", "Blue").replace("s10", "10")),
        (
            "canvas_group",
            GROUPS.format("1", "2")
            .replace("s10", "10")
            .replace("id,", "Canvas ID,")
            .replace("name", "student"),
        ),
        ("canvas_anon", "id,Anonymous ID\ns101,aB3xZ\ns102,Qw9Lm"),
    ],
)
def test_each_student_gets_their_own_scaled_mark(coins, alone, tmp_path, download, roster):
    if roster:
        roster = CASES / roster if roster.endswith(".csv") else lay_out(tmp_path, {"r.csv": roster}) / "r.csv"
    said = coins(download, tmp_path / "marks", roster)
    sheet, files = DOWNLOADS[download]
    for name in (sheet, "gradebook_split_names") if sheet == "gradebook" else (sheet,):
        filled, told = exported(tmp_path / "marks", CASES / f"{name}.csv", tmp_path / "out.csv")
        assert_own_marks(filled, files, download, alone)
    assert ("Ada Lovelace: their work is a draft" in told) == (download == "moodle_draft")
    assert ("Only a draft in Moodle (1): Participant 20" in said) == (roster == CASES / "moodle_draft.csv")
    assert ("fresh worksheet" in told) == ("moodle" in download)
    # The same from grades.csv alone, as the service gives it.
    if not roster:
        filled, _ = exported(tmp_path / "marks/grades.csv", CASES / f"{sheet}.csv", tmp_path / "out.csv")
        assert_own_marks(filled, files, download, alone)


@pytest.mark.parametrize(
    ("download", "sheet", "cause"),
    [
        ("moodle_scale", "moodle_scale", "scale Fail, Pass, Merit"),
        ("canvas_anon", "gradebook", "is anonymous"),
    ],
)
def test_a_refusal_names_its_cause(coins, tmp_path, download, sheet, cause):
    coins(download, tmp_path)
    with pytest.raises(CourseError, match=cause):
        exported(tmp_path, CASES / f"{sheet}.csv", tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()


def test_teammates_whom_canvas_does_not_name_are_listed(coins, tmp_path):
    coins("canvas_group", tmp_path)
    _, said = exported(tmp_path, CASES / "gradebook.csv", tmp_path / "out.csv")
    assert "No mark was written for 2 in the sheet: Babbage, Charles, 山田, 太郎" in said


@pytest.mark.parametrize(
    ("roster", "files", "doubt"),
    [
        (
            "id,name\na,Wei Li\nb,Wei Li",
            ["liwei_11_900_hw.ipynb"],
            "the name is shared by a (Wei Li), b (Wei Li)",
        ),
        (
            "id,name\na,Wei Li",
            ["liwei_11_900_hw.ipynb", "liwei_12_901_hw.ipynb"],
            "more than one has the name",
        ),
        (
            "id,name,Canvas ID\na,Wei Li,12\nb,Al Bo,11",
            ["liwei_11_900_hw.ipynb"],
            "point to different people",
        ),
        ("id,name,Canvas ID\na,Wei Li,12", ["liwei_11_900_hw.ipynb"], "the Canvas ID is not that of"),
        (
            "id\n11\n13",
            ["liwei_11_900_hw.ipynb", "boal_12_901_hw.ipynb"],
            "put 11 in the roster, under Canvas ID",
        ),
        ("id,Moodle ID\na,11", ["Wei Li_11_assignsubmission_file/hw.ipynb"], "Not on the roster (1)"),
        ("id\n11\n12", ["Wei Li_11_assignsubmission_file/hw.ipynb"], "Not on the roster (1): Wei Li_11"),
    ],
)
def test_a_doubtful_match_is_reported_and_gives_nobody_the_mark(tmp_path, roster, files, doubt):
    room = Classroom(tmp_path, TEN, roster=roster)
    scores = room.scores(source=lay_out(tmp_path / "in", dict.fromkeys(files, GOOD)))
    assert doubt in room.said
    assert all("_1" in student for student in scores)


@pytest.mark.parametrize(
    ("files", "scores"),
    [
        (
            {"lab_8_20270001_a.ipynb": GOOD, "lab_8_20270002_b.ipynb": BAD},
            {"lab_8_20270001_a": "10", "lab_8_20270002_b": "0"},
        ),
        ({"lab_8_1_hw.ipynb": GOOD, "lab_8_2_hw.ipynb": BAD}, {"lab_8_1_hw": "10", "lab_8_2_hw": "0"}),
        ({"ada_8_1_hw.ipynb": BAD, "ada_8_2_hw-updated-1a2b3c.ipynb": GOOD}, {"ada_8": "10"}),
        ({"ada_8_2_hw.ipynb": BAD, "ada_8_1_hw-updated-1a2b3c-1.ipynb": GOOD}, {"ada_8": "10"}),
        ({"homework3/s1/hw.ipynb": GOOD, "homework3/s2/hw.ipynb": BAD}, {"s1": "10", "s2": "0"}),
        (
            {"a/b/s1.ipynb": GOOD, "a/b/s2.zip": zipped({"hw.ipynb": BAD}), "a/x.txt": ""},
            {"s1": "10", "s2": "0"},
        ),
        ({"s1/hw.ipynb": GOOD, "s1/old/hw.ipynb": BAD, "s1/older/hw.ipynb": BAD}, {"s1": "10"}),
        ({"s1/small/hw.ipynb": GOOD, "s1/other/a.ipynb": ""}, {"s1": "10"}),
        ({"s1.zip": zipped({"a.ipynb": BAD, "b.ipynb": GOOD})}, {"s1": "10"}),
        ({"s1/work/hw.ipynb": GOOD}, {"s1": "10"}),
    ],
)
def test_a_folder_is_divided_into_its_students(tmp_path, files, scores):
    assert Classroom(tmp_path, TEN).scores(source=lay_out(tmp_path / "in", files), roster_file=None) == scores


@pytest.mark.parametrize("with_roster", [True, False])
def test_folders_that_build_named_are_matched(tmp_path, with_roster):
    room = Classroom(tmp_path, varied(11, 12, 13), roster="id\nA0123\nada.l@example.com\n1001.0")
    chambers("build", room.chamber.folder, "--roster", room.roster, "--out", room.copies, "--solved")
    rows = room.grade(roster_file=room.roster if with_roster else None)
    assert [(row["score"], row["notes"]) for row in rows.values()] == [("1", "")] * 3
    assert not with_roster or list(rows) == ["1001", "A0123", "ada.l@example.com"]


def test_an_export_names_who_has_answers_to_mark_and_never_leaves_a_mark_unscaled_in_silence(tmp_path):
    room = Classroom(tmp_path, TEN, "]exercise essay\nkind: written\npoints: 10\nask: Why?\nanswer: So.")
    room.answer("s1", ten="10", essay="Because.")
    room.grade()
    sheet = "Student,ID,SIS User ID,Coins (77)\nPoints Possible,,,{}\nAda,5,s1,\n"
    lay_out(tmp_path, {"with.csv": sheet.format(50), "without.csv": sheet.format("")})
    filled, said = exported(room.marks, tmp_path / "with.csv", tmp_path / "out.csv")
    assert list(filled.values()) == [25]
    assert "Ada has answers that are not marked yet, and count as 0: essay" in said
    assert "NOT scaled" in exported(room.marks, tmp_path / "without.csv", tmp_path / "out.csv")[1]
    edited = (room.marks / "grades.csv").read_text().replace("graded,10", "graded,12")
    filled, said = exported(
        lay_out(room.marks, {"grades.csv": edited}), tmp_path / "with.csv", tmp_path / "out.csv"
    )
    assert (list(filled.values()), "is not as `grade` left it" in said) == ([30], True)


def test_hundreds_of_notebooks_make_a_short_note(tmp_path):
    room = Classroom(tmp_path, TEN)
    files = {f"{'n' * 200}{n}.ipynb": student_notebook(ten=n) if n % 2 else "{" for n in range(490)}
    room.grade(source=lay_out(tmp_path / "in", {"s1.zip": zipped(files), "s2.ipynb": GOOD}))
    assert 0 < len(grades(room.marks)["s1"]["notes"]) < 2000
