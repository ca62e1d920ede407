"""A release holds all that was meant, and nothing else."""

import json

import pytest
from classroom import TEN, Classroom, edit_cells
from support import lay_out, notebook

from bpl_kernel.course.chamber import place
from bpl_kernel.course.chamber.build import build
from bpl_kernel.course.chamber.compile import compile_chamber
from bpl_kernel.course.chamber.manifest import open_chamber
from bpl_kernel.course.chamber.verify import verify
from bpl_kernel.course.errors import CourseError
from bpl_kernel.exercises.kind import Remark
from bpl_kernel.exercises.kinds.number import Number

OTHER = "]exercise b\nkind: number\nask: Two sixes?\nanswer: 1/36"
NBGRADER = json.dumps(
    {"cells": [{"cell_type": "code", "source": "x = 1", "metadata": {"nbgrader": {"solution": True}}}]}
)


def verified(room, run=False):
    said = []
    verify(open_chamber(room.chamber.folder), said.append, run)
    return "\n".join(said)


def released(room):
    return sorted(f.relative_to(room.copies / "s1").as_posix() for f in (room.copies / "s1").rglob("[!.]*.*"))


@pytest.mark.parametrize(
    ("cell", "files", "said"),
    [
        ("# Heading\n" + OTHER, {}, "hw.ipynb, cell 2: ]exercise must be the first line"),
        ("⍝ A comment\n" + OTHER, {}, "hw.ipynb, cell 2: ]exercise must be the first line"),
        (OTHER.partition("\n")[2], {}, "cell 2: it has an exercise's fields"),
        ("⍝ Trying\n]answer ten\n10", {}, "cell 2: a trial ]answer"),
        ("1", {"old.ipynb": NBGRADER}, "old.ipynb, cell 1: it is a solution or test for another grader"),
        ("1", {"data/key.ipynb": notebook(OTHER)}, "data/key.ipynb would be copied whole"),
        (
            "1",
            {"chamber.toml": 'format = 1\nservice = "127.0.0.1:8642"'},
            "service should start with https://",
        ),
    ],
)
def test_what_would_give_an_answer_away_stops_both_verify_and_build(tmp_path, cell, files, said):
    room = Classroom(tmp_path, TEN, cell)
    room.chamber = open_chamber(lay_out(room.chamber.folder, files))
    for action in (verified, lambda room: room.build("s1")):
        with pytest.raises(CourseError) as error:
            action(room)
        assert said in str(error.value)
    assert not room.copies.exists()


def test_tags_and_metadata_hold_in_the_release(tmp_path):
    room = Classroom(tmp_path, TEN, OTHER, "1")
    locked = {"jupyter": {"source_hidden": True}, "editable": False}
    metadata = [{}, {"tags": ["instructor-only"]}, locked | {"mine": 1}]
    edit_cells(
        room.chamber.folder / "hw.ipynb",
        lambda cells: [c | {"metadata": m} for c, m in zip(cells, metadata, strict=True)],
    )
    room.build("s1")
    assert "Two sixes" not in room.notebook("s1").read_text() + (room.copies / "s1/checks.json").read_text()
    assert json.loads(room.notebook("s1").read_text())["cells"][-1]["metadata"] == locked
    assert room.grade()["s1"]["max_score"] == "10"


def test_scratch_work_stays_behind_and_what_is_no_longer_released_goes(tmp_path):
    room = Classroom(tmp_path, TEN, "# See ![](tree.png)")
    folder = lay_out(
        room.chamber.folder,
        {"Untitled.ipynb": notebook("10"), "tree.png": "", "week2/more.ipynb": notebook("1")},
    )
    said = verified(room)
    assert "The release holds: checks.json, hw.ipynb, tree.png" in said
    assert "Warning: Untitled.ipynb looks like scratch work" in said
    assert "Warning: week2/more.ipynb is not released" in said
    build(room.chamber, compile_chamber(room.chamber), room.copies / "s1", solved=True)
    (folder / "hw.ipynb").rename(folder / "lesson.ipynb")
    lay_out(room.copies / "s1", {"small-submission.zip": ""})
    placed = room.build("s1")
    assert (placed.removed, placed.others) == (["hw.ipynb"], ["small-submission.zip"])
    assert released(room) == ["checks.json", "lesson.ipynb", "small-submission.zip", "tree.png"]


def test_a_notebook_that_was_worked_on_is_never_removed(tmp_path):
    room = Classroom(tmp_path, TEN)
    room.answer("s1", ten="10")
    (room.chamber.folder / "hw.ipynb").rename(room.chamber.folder / "lesson.ipynb")
    room.write()
    (room.chamber.folder / "hw.ipynb").unlink()
    assert room.build("s1").others == ["hw.ipynb"]
    assert room.scores() == {"s1": "10"}


@pytest.mark.parametrize(
    ("cell", "files", "said"),
    [
        ("# ![](gone.png)", {}, "the picture gone.png"),
        ("1", {"week2/b.ipynb": notebook(OTHER)}, "week2/b.ipynb has exercises"),
    ],
)
def test_verify_fails_if_students_would_lack_a_part(tmp_path, cell, files, said):
    room = Classroom(tmp_path, TEN, cell)
    lay_out(room.chamber.folder, files)
    with pytest.raises(CourseError, match=said):
        verified(room)


def test_verify_prints_a_kinds_remarks_and_still_passes(tmp_path, monkeypatch):
    monkeypatch.setattr(
        Number, "remarks", lambda _, answer, context: [Remark(f"{answer} is easy"), Remark("fine", False)]
    )
    said = verified(Classroom(tmp_path, TEN))
    assert (
        "Warning: hw.ipynb, cell 1 (exercise ten): 10 is easy\nNote: hw.ipynb, cell 1 (exercise ten): fine"
        in said
    )


def test_verify_names_a_failing_cell_that_has_no_id(tmp_path):
    room = Classroom(tmp_path, TEN, "1÷'a'")
    edit_cells(
        room.chamber.folder / "hw.ipynb",
        lambda cells: [{k: v for k, v in c.items() if k != "id"} for c in cells],
    )
    with pytest.raises(CourseError, match=r"hw\.ipynb, cell 2: DOMAIN"):
        verified(room, run=True)


def test_an_interrupted_build_is_not_taken_for_work(tmp_path, monkeypatch):
    room = Classroom(tmp_path, TEN)
    write = place.write

    def interrupted(file, *arguments, **options):
        write(file, *arguments, **options)
        if file.suffix == ".ipynb":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(place, "write", interrupted)
        room.build("s1")
    room.write(TEN.replace("Ten?", "Twice five?"))
    assert room.build("s1").kept == []
    assert "Twice five?" in room.notebook("s1").read_text()


def test_a_chamber_with_an_id_can_be_renamed(tmp_path):
    room = Classroom(tmp_path, TEN)
    room.hand_in("s1", ten="10")
    room.chamber = open_chamber(room.chamber.folder.rename(tmp_path / "renamed"))
    with pytest.raises(CourseError, match='put id = "small"'):
        room.serve()
    room.book = None
    room.chamber = open_chamber(lay_out(room.chamber.folder, {"chamber.toml": 'format = 1\nid = "small"'}))
    room.serve()
    assert room.served("s1").score == 10


def test_feedback_pages_from_an_earlier_run_are_removed(tmp_path):
    room = Classroom(tmp_path, TEN, roster="id,name\ns1,Ada Lovelace")
    room.answer("Ada Lovelace", ten="10")
    room.grade(roster_file=None, show_answers=True)
    lay_out(room.marks, {"feedback/mine.html": "The instructor's own."})
    room.grade()
    assert sorted(file.name for file in (room.marks / "feedback").iterdir()) == ["mine.html", "s1.html"]
    assert "moved" not in room.said
