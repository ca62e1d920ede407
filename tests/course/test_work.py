"""The right version of the work is marked, and both student and marker hear of any part that is not."""

import os
from pathlib import Path

import pytest
from classroom import ESSAY, TEN, Classroom, edit_cells
from hand_in import text_of
from support import SMALL, lay_out

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats import submission
from bpl_kernel.course.formats.notebooks import new_cell
from bpl_kernel.course.student import submit
from bpl_kernel.course.student.check import check


def add_cell(room, at, source, kind="code"):
    edit_cells(room.notebook("s1"), lambda cells: [*cells[:at], new_cell(kind, "mine", source), *cells[at:]])


def everywhere(room):
    """The one score that `check`, `grade` and the service give, and what each of them and `submit` says."""
    checked, submitted = [], []
    check([room.copies / "s1"], checked.append)
    row = room.grade()["s1"]
    submit.submit(room.copies / "s1", submitted.append)
    room.hand_in("s1")
    assert float(row["score"]) == room.served("s1").score
    assert f"Small: {row['score']} of" in "\n".join(checked)
    return row["score"], [
        "\n".join(checked),
        "\n".join(submitted),
        row["notes"],
        str(room.served("s1").notes),
    ]


def test_other_edits_make_no_new_attempt_but_a_helper_does(tmp_path):
    room = Classroom(tmp_path, SMALL[2])
    room.answer("s1", mean="mean←{(+/⍵)÷count ⍵}")
    add_cell(room, 0, "count←≢")
    numbers = [room.hand_in("s1").attempt.number]
    for at, source in ((0, ""), (9, "unused←1"), (2, "count←{1}")):
        add_cell(room, at, source)
        numbers.append(room.hand_in("s1").attempt.number)
    assert numbers == [1, 1, 1, 2]


@pytest.mark.parametrize(("load", "name"), [("]load mine", "average"), ("]load mine as m", "m.average")])
def test_a_students_own_module_goes_with_their_work(tmp_path, load, name):
    room = Classroom(tmp_path, SMALL[2])
    room.answer("s1", mean=f"mean←{{{name} ⍵}}")
    lay_out(room.copies / "s1", {"lib/mine.bpl": "_total←+/\n⍝ The mean\naverage←{(_total ⍵)÷≢⍵}\n"})
    add_cell(room, 0, load)
    assert everywhere(room)[0] == "2"


def test_a_student_is_told_that_their_change_to_the_chambers_module_will_not_count(tmp_path):
    lay_out(tmp_path, {"small/lib/theirs.bpl": "k←1"})
    room = Classroom(tmp_path, TEN)
    room.answer("s1", ten="10")
    lay_out(room.copies / "s1", {"lib/theirs.bpl": "k←2"})
    assert all("lib/theirs.bpl differs from the chamber's" in text for text in everywhere(room)[1])


@pytest.mark.parametrize(
    ("exercise", "kind", "score"), [(TEN, "code", "10"), (ESSAY, "markdown", "0")], ids=["number", "written"]
)
def test_an_answer_just_below_its_empty_cell_is_marked(tmp_path, exercise, kind, score):
    room = Classroom(tmp_path, exercise, "5+5", "# Next")
    room.build("s1")
    edit_cells(room.notebook("s1"), lambda cells: [*cells[:2], cells[2] | {"source": "4+6"}, *cells[3:]])
    assert (room.grade()["s1"]["score"], room.grade()["s1"]["notes"]) == ("0", "")
    add_cell(room, 2, "10", kind)
    got, said = everywhere(room)
    assert got == score
    assert all("the cell below it is marked" in text for text in said)


def test_a_written_answer_is_listed_whole(tmp_path):
    room = Classroom(tmp_path, ESSAY)
    text = "**Exercise 2** showed it.\n**Exercise** three too."
    room.answer("s1", essay=text)
    room.answer("s2", essay="word " * 5000)
    rows = room.grade()
    report = text_of((room.marks / "report.html").read_text(encoding="utf-8"))
    assert "Exercise 2 showed it. Exercise three too." in report
    assert rows["s2"]["notes"] == "not yet marked by a person: essay"


def test_a_picture_or_a_scan_is_not_dropped_in_silence(tmp_path):
    lay_out(tmp_path, {"small/images/tree.png": "PNG"})
    room = Classroom(tmp_path, ESSAY)
    room.answer("s1", essay="See ![image.png](attachment:1234.png)")
    lay_out(room.copies / "s1", {"scan.pdf": "%PDF", "images/mine.jpg": "JPG"})
    for text in everywhere(room)[1]:
        assert "a picture in the answer to essay" in text
        assert "not scan.pdf, images/mine.jpg" in text
        assert "tree.png" not in text


@pytest.mark.parametrize("closed", ["work", "hw.ipynb"])
def test_work_that_the_grader_may_not_read_has_no_score(tmp_path, monkeypatch, closed):
    room = Classroom(tmp_path, TEN)
    room.answer("s2", ten="10")
    lay_out(
        room.copies, {"s1/work/hw.ipynb": room.notebook("s2").read_bytes(), "s1/notes.ipynb": '{"cells": []}'}
    )

    # Tests may run as root, whom no permission stops.
    def refusing(real):
        def call(path, *arguments, **options):
            if Path(path).name == closed and "s1" in Path(path).parts:
                raise PermissionError(13, "Permission denied", str(path))
            return real(path, *arguments, **options)

        return call

    monkeypatch.setattr(os, "scandir", refusing(os.scandir))
    monkeypatch.setattr(Path, "open", refusing(Path.open))
    row = room.grade()["s1"]
    assert (row["status"], "permission" in row["notes"]) == ("unreadable", True)


def test_a_merge_conflict_is_named(tmp_path):
    room = Classroom(tmp_path, TEN)
    room.build("s1")
    text = room.notebook("s1").read_text().replace(' "cells"', '<<<<<<< HEAD\n "cells"')
    room.notebook("s1").write_text(text)
    assert "merge conflict from git at line 2" in room.grade()["s1"]["notes"]


def test_large_outputs_and_a_read_only_folder_do_not_stop_submit(tmp_path, monkeypatch):
    room = Classroom(tmp_path, TEN)
    room.answer("s1", ten="10")
    output = {"outputs": ["x" * (submission.MAX_FILE_BYTES + 1)]}
    edit_cells(room.notebook("s1"), lambda cells: [cells[0], cells[1] | output])
    write, said = submit.write, []

    def read_only(file, content):
        if file.is_relative_to(room.copies):
            raise CourseError("read-only")
        write(file, content)

    monkeypatch.setattr(submit, "write", read_only)
    monkeypatch.setattr(submit.tempfile, "tempdir", str(tmp_path))
    assert submit.submit(room.copies / "s1", said.append)
    (packed,) = tmp_path.glob("chambers-*/small-submission.zip")
    assert said[0] == f"Packed 1 of 1 answers into `{packed}`."
