"""Work is marked on what the student saw, and no mark changes in silence."""

import json
import os
import shutil
import signal
from pathlib import Path

import pytest
from classroom import ESSAY, TEN, Classroom, choice, edit_cells, replace_in, shown, varied
from support import SMALL, answer_in, grades, lay_out

from bpl_kernel.course import batch
from bpl_kernel.course.chamber.manifest import open_chamber
from bpl_kernel.course.formats.checks import read_checks
from bpl_kernel.course.formats.submission import work_in_folder
from bpl_kernel.course.gradebook import edition
from bpl_kernel.course.lms import Export, export, gradescope
from bpl_kernel.course.marking import mark
from bpl_kernel.course.student.check import own_result
from bpl_kernel.exercises.checker import Mark
from bpl_kernel.interpreter.worker import Worker

RELEASED = Path(__file__).parents[1] / "released/192413d"
CLASS = [f"s{n}" for n in range(12)]


def answer_rightly(room, student):
    room.build(student)
    room.answer(student, double=2 * int(shown(room.notebook(student), r"Double (\d+)")))


def checked(room, student):
    folder = room.copies / student
    return own_result(folder, read_checks(folder / "checks.json"), work_in_folder(folder))


@pytest.mark.parametrize("rules", ["", "personal = true"])
@pytest.mark.parametrize("values", [(11, 12, 13, 14), (13, 11), (12,), (20, 21)])
def test_changing_the_variants_changes_no_mark(tmp_path, values, rules):
    room = Classroom(tmp_path, varied(11, 12, 13))
    room.file("rules.toml", rules)
    for student in CLASS:
        answer_rightly(room, student)
    room.write(varied(*values))
    assert room.scores() == dict.fromkeys(CLASS, "1")
    for student in CLASS:
        seen = shown(room.notebook(student), r"(Double \d+)")
        assert seen in (room.marks / f"feedback/{student}.html").read_text(encoding="utf-8")


def test_a_rebuilt_copy_keeps_the_numbers_that_its_student_has_begun_on(tmp_path):
    room = Classroom(tmp_path, varied(11, 12, 13))
    for student in CLASS:
        answer_rightly(room, student)
    room.write(varied(11, 12, 13, 14, 15))
    for student in CLASS:
        assert room.build(student).written in ([], ["checks.json"])
        assert checked(room, student).marks[0].state == "right"


@pytest.mark.parametrize("forged", [True, False])
def test_numbers_that_cannot_be_trusted_or_remade_wait_for_a_person(tmp_path, forged):
    room = Classroom(tmp_path, varied(11))
    room.answer("s1", double="0" if forged else "22")
    if forged:
        replace_in(room.notebook("s1"), r"(Double |n=)11", r"\g<1>0")
    else:
        room.write(varied(12, answer="<<n>>+<<n>>"))
    assert "not yet marked by a person: double" in room.grade()["s1"]["notes"]
    assert f"Double {0 if forged else 11}." in (room.marks / "report.html").read_text(encoding="utf-8")


def test_the_first_releases_copies_are_marked_on_their_numbers_and_letters(tmp_path):
    stored = shutil.copytree(RELEASED, tmp_path / "stored")
    lesson = stored / "coins/01_lesson.ipynb"
    replace_in(lesson, r"(?m)^variant: n=3", "variant: n=9; side=heads\nvariant: n=3")
    replace_in(lesson, "is tossed", "gets tossed")
    replace_in(lesson, r"(?m)^decoys: ", "decoys: P(A); P(B); P(A^c); ")
    batch.grade(open_chamber(stored / "coins"), stored / "copies", tmp_path / "out")
    assert [row["score"] for row in grades(tmp_path / "out").values()] == ["10", "9", "6.25"]


@pytest.mark.parametrize("deleted", [False, True])
def test_an_answer_cell_typed_again_keeps_its_numbers(tmp_path, deleted):
    room = Classroom(tmp_path, varied(*range(11, 40)))
    for student in CLASS[:4]:
        answer_rightly(room, student)
        replace_in(room.notebook(student), r" for=\S+", "")
        if deleted:
            edit_cells(room.notebook(student), lambda cells: cells[1:])
    assert room.scores() == dict.fromkeys(CLASS[:4], "1")


def test_parts_that_list_the_same_values_get_the_same_one(tmp_path):
    room = Classroom(tmp_path, varied(11, 12, 13), varied(13, 11, 12, name="b", ask="Twice <<n>>."))
    pairs = set()
    for student in CLASS:
        room.build(student)
        pairs.add(tuple(shown(room.notebook(student), rf"{word} (\d+)") for word in ("Double", "Twice")))
    assert pairs == {("11", "11"), ("12", "12"), ("13", "13")}


@pytest.mark.parametrize(
    ("letter", "corrected", "score", "note"),
    [
        ("b", choice("New", "The wrong one", "Right"), "1", ""),
        ("a", choice("Right", "The wrong one"), "0", ""),
        ("c", choice("The wrong one", "New", "Right"), "0", ""),
        ("a", choice("Right", "The wrong one."), "0", "reworded"),
        ("a", choice("Other", "Right"), "0", "an option that it chooses has changed"),
        ("b", choice("The wrong one", "Right", "Better", right="Better"), "0", "not among those shown"),
    ],
)
def test_letters_mean_what_they_meant_to_the_student(tmp_path, letter, corrected, score, note):
    room = Classroom(tmp_path, choice("The wrong one", "Right"))
    room.answer("s1", pick=letter)
    room.write(corrected)
    row = room.grade()["s1"]
    assert (row["score"], note in row["notes"], bool(row["notes"])) == (score, True, bool(note))
    room.build("s1")
    assert checked(room, "s1").marks[0].score == int(score)


def test_the_first_marking_records_letters_that_the_notebook_has_lost(tmp_path):
    room = Classroom(tmp_path, choice("Wrong", "Right"))
    room.answer("s1", pick="b")
    edit_cells(room.notebook("s1"), lambda cells: cells[1:])
    assert room.scores() == {"s1": "1"}
    room.write(choice("Right", "Wrong"))
    assert room.scores() == room.scores() == {"s1": "1"}


def test_an_answer_to_other_numbers_waits_for_a_person(tmp_path):
    room = Classroom(tmp_path, "]exercise n\nkind: number\nask: Double 3.\nanswer: 6")
    room.answer("s1", n="6")
    room.grade()
    room.write("]exercise n\nkind: number\nask: Double 4.\nanswer: 8")
    assert "not yet marked by a person: n" in room.grade()["s1"]["notes"]
    assert "s1: 1 of 1 → 0 of 1 (n 1 → 0): the chamber was corrected" in room.said
    room.grade()
    assert "moved" not in room.said
    assert "s1,1 of 1,0 of 1,n 1 → 0" in (room.marks / "moved.csv").read_text(encoding="utf-8")


def test_an_upgrade_marks_again_and_lists_what_moved(tmp_path, monkeypatch):
    room = Classroom(tmp_path, TEN)
    room.hand_in("s1", ten="9")
    room.grade()
    monkeypatch.setattr(edition, "program_version", lambda: "newer")
    monkeypatch.setattr(mark, "mark_answer", lambda *_: Mark("ten", "right", 10, 10, "9"))
    room.grade()
    for said in (room.said, room.serve()):
        assert "s1: 0 of 10 → 10 of 10 (ten 0 → 10): Chambers was upgraded" in said
    assert room.book.store.database.rows("SELECT count(*) FROM results") == [(2,)]


def test_marks_from_before_stay_on_show_during_a_regrade(tmp_path):
    room = Classroom(tmp_path, TEN)
    room.hand_in("s1", ten="10")
    room.write(TEN.replace("points: 10", "points: 4"), ESSAY)
    room.book.edition = edition.read_edition(room.chamber, room.data)
    assert (room.served("s1").status, room.served("s1").score) == ("waiting", 4)


@pytest.mark.parametrize("kills", [1, 2])
def test_a_killed_worker_is_never_the_students_zero(tmp_path, monkeypatch, kills):
    room = Classroom(tmp_path, SMALL[2])
    room.build("s1")
    room.serve()
    replies, left = Worker._replies, [kills]

    def killed(worker, unsent, *arguments):
        if b"mine" in unsent and left[0]:
            left[0] -= 1
            os.kill(worker._child._process.pid, signal.SIGKILL)
        return replies(worker, unsent, *arguments)

    monkeypatch.setattr(Worker, "_replies", killed)
    room.hand_in("s1", mean="mine←+/÷≢ ⋄ mean←mine")
    if kills == 2:
        assert [note.kind for note in room.served("s1").notes] == ["failed", "to mark"]
        room.answer("s2", mean="mine←+/÷≢ ⋄ mean←mine")
        left[0] = 2
        assert "will be tried again" in room.grade()["s1"]["notes"]
        left[0] = 0
        assert room.scores() == {"s1": "2", "s2": "2"}
        room.now += 600
        room.mark()
    assert (room.served("s1").score, room.served("s1").notes) == (2, ())


def test_a_manual_mark_belongs_to_the_answer_that_was_read(tmp_path):
    room = Classroom(tmp_path, TEN, ESSAY)

    def both():
        room.mark()
        row, grade = room.grade()["s1"], room.served("s1")
        assert float(row["score"]) == grade.score
        return grade.score, bool(grade.to_mark), grade.comments.get("essay")

    room.hand_in("s1", essay="First.")
    room.grade()
    room.file("manual.csv", "student,exercise,score,comment\ns1,essay,2,Good.")
    room.hand_in("s1", "2027-01-02T00:00Z", essay="Second.")
    assert both() == (0, True, None)
    code = room.grade()["s1"]["notes"].partition("code is ")[2]
    room.hand_in("s1", "2027-01-03T00:00Z", essay="", ten="1")
    assert both() == (0, False, None)
    room.hand_in("s1", "2027-01-04T00:00Z", essay="First.", ten="10")
    assert both() == (12, False, "Good.")
    room.hand_in("s1", "2027-01-05T00:00Z", essay="Second.")
    room.file("manual.csv", f"student,exercise,score,comment,answer\ns1,essay,2,Good.,{code}")
    assert both() == (12, False, "Good.")


def test_a_manual_mark_outlasts_changes_to_ids_and_points_and_never_passes_the_maximum(tmp_path):
    room = Classroom(tmp_path, ESSAY)
    room.hand_in("s1", essay="Because.")
    room.file("manual.csv", "student,exercise,score\ns1,essay,2")
    room.mark()
    room.grade()
    room.roster.write_text("id\nS1")
    room.write(ESSAY.replace("points: 2", "points: 1").replace("essay", "Essay"))
    assert "should be from 0 to 1, not 2" in room.serve()
    assert (room.scores(), room.served("S1").score) == ({"S1": "1"}, 1)
    assert "A manual mark needs another look (1): S1" in room.said


def test_someone_taken_off_the_roster_keeps_their_row(tmp_path):
    room = Classroom(tmp_path, TEN, roster="id,name\ns1,Ada\ns2,Bo")
    room.file("rules.toml", 'due = "2020-01-01"\nlate_percent_per_day = 10')
    room.file("dates.csv", "student,extension\ns1,2030-01-01")
    room.hand_in("s1", ten="10")
    room.roster.write_text("id\ns3")
    room.serve()
    rows = [(grade.person.id, grade.person.name, grade.score) for grade in room.book.grades()]
    assert rows == [("s1", "Ada", 10), ("s3", "", None)]


def test_essays_that_could_make_another_attempt_the_best_are_listed(tmp_path):
    room = Classroom(tmp_path, choice("Wrong", "Right"), ESSAY)
    room.file("rules.toml", 'counts = "best"')
    room.hand_in("s1", pick="b")
    room.hand_in("s1", pick="a", essay="Because.")
    assert [(attempt.number, marked.mark.answer) for attempt, marked in room.served("s1").to_mark] == [
        (2, "Because.")
    ]
    room.file("manual.csv", "student,exercise,score\ns1,essay,2")
    room.mark()
    assert (room.served("s1").attempt.number, room.served("s1").score, room.served("s1").to_mark) == (
        2,
        2,
        (),
    )


def test_an_answer_of_any_kind_can_wait_for_a_person(tmp_path, monkeypatch):
    room = Classroom(tmp_path, TEN)
    monkeypatch.setattr(mark, "mark_answer", lambda *_: Mark("ten", "unmarked", 0, 10, "x", "I cannot tell."))
    room.hand_in("s1", ten="x")
    assert room.grade()["s1"]["notes"] == "not yet marked by a person: ten"
    assert "To mark: ten" in (room.marks / "report.html").read_text(encoding="utf-8")
    lay_out(tmp_path, {"sheet.csv": "Student,ID,SIS User ID,Ten (7)\nAda,5,s1,\n"})
    said = export("canvas", Export(str(room.marks), tmp_path / "out.csv", tmp_path / "sheet.csv"))
    assert "Ada has answers that are not marked yet, and count as 0: ten" in said
    shutil.copytree(room.copies / "s1", tmp_path / "autograder/submission")
    lay_out(tmp_path, {"autograder/source/checks.json": room.book.assignment.dumps()})
    monkeypatch.setattr(gradescope.confinement, "gaps", lambda: ["remove your files"])
    results = gradescope.results_for(tmp_path / "autograder")
    assert "score" not in results["tests"][0]
    assert "a person will mark them: ten" in results["output"]
    assert "could remove your files" in json.dumps(results["tests"][1])
    room.file("manual.csv", "student,exercise,score\ns1,ten,7")
    room.mark()
    assert (room.scores(), room.served("s1").score, room.served("s1").to_mark) == ({"s1": "7"}, 7, ())


def test_a_starter_in_a_notebook_that_was_never_opened_is_no_answer(tmp_path):
    room = Classroom(tmp_path, TEN + "\nstarter: 1+")
    room.answer("s1", ten="10")
    room.write(TEN + "\nstarter: 2+")
    room.build("s1")
    (updated,) = (room.copies / "s1").glob("*-updated-*")
    answer_in(updated)
    room.write(TEN + "\nstarter: 3+")
    room.build("s1")
    assert (room.grade()["s1"]["score"], checked(room, "s1").marks[0].score) == ("10", 10)
