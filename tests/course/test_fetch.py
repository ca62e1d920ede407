"""A correction reaches a student's copy, and takes nothing of theirs away."""

import io
import itertools
import json
import re
import shutil
import zipfile

import nbformat
import pytest
from classroom import ESSAY, TEN, Classroom, choice, edit_cells, replace_in, shown, varied
from support import answer_in, lay_out, zipped

from bpl_kernel.course.chamber import place
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.files import write
from bpl_kernel.course.formats.notebooks import new_cell
from bpl_kernel.course.student import client, fetch, update

CELLS = ("# Lesson", "x←1", TEN, choice("Wrong", "Right"), varied(11, 12, 13), ESSAY)
PICTURE = {"a.png": {"image/png": "AAAA"}}


class Room(Classroom):
    def correct(self, *cells):
        self.write(*cells)
        self.chamber_served.reread()

    def files(self, student="s1"):
        archive = zipfile.ZipFile(io.BytesIO(self.chamber_served.copy_for(student)))
        return {name: archive.read(name) for name in archive.namelist()}

    def fetch(self):
        return update.update(self.copies / "s1", self.files(), self.root / "aside")

    def sources(self, name="hw.ipynb"):
        notebook = nbformat.read(self.copies / "s1" / name, 4)
        nbformat.validate(notebook)
        return [cell.source.rstrip() for cell in notebook.cells]

    def work(self):
        file = self.notebook("s1")
        answer_in(file, ten="10", pick="b", double=2 * int(shown(file, r"Double (\d+)")), essay="Because.")
        own = [new_cell("code", "mine", "x←1"), new_cell("markdown", "note", "![](attachment:a.png)")]
        edit_cells(file, lambda cells: [*cells[:4], own[0], own[1] | {"attachments": PICTURE}, *cells[4:]])
        return file.read_bytes()


@pytest.fixture
def room(tmp_path):
    room = Room(tmp_path, *CELLS)
    room.serve()
    return room


@pytest.mark.parametrize("is_built", [False, True])
def test_answers_and_own_cells_are_carried_and_keep_their_marks(room, is_built):
    room.build("s1") if is_built else room.fetch()
    assert not room.fetch().written
    old, number = room.work(), shown(room.notebook("s1"), r"Double (\d+)")
    assert not room.fetch().kept
    assert room.notebook("s1").read_bytes() == old
    variants = varied(*range(11, 30))
    room.correct(
        "# Mended", "x←1", TEN.replace("Ten?", "Five twos?"), choice("Right", "Wrong"), variants, ESSAY
    )
    updated = room.fetch()
    assert set(updated.exercises) == {"ten", "pick"}
    assert "Your `b` is now `a`" in updated.exercises["pick"]
    assert updated.kept["hw.ipynb"].read_bytes() == old
    sources = room.sources()
    assert (sources[0], sources[3][:16]) == ("# Mended", "> **Corrected.**")
    assert sources[4:7] == ["]answer ten\n10", "x←1", "![](attachment:a.png)"]
    assert json.loads(room.notebook("s1").read_bytes())["cells"][6]["attachments"] == PICTURE
    assert shown(room.notebook("s1"), r"Double (\d+)") == number
    room.hand_in("s1")
    assert [mark.state for mark in room.served("s1").marks] == ["right", "right", "right", "unmarked"]
    assert not [note for note in room.served("s1").notes if note.exercise in ("ten", "pick", "double")]
    assert (room.fetch().exercises, room.sources()) == ({}, sources)


def test_what_cannot_be_carried_as_it_is_is_kept_and_said(room):
    room.fetch()
    room.work()
    replace_in(room.notebook("s1"), "^# Lesson", "# My notes")
    edit_cells(room.notebook("s1"), lambda cells: [cells[0], cells[1] | {"source": "x←7"}, *cells[2:]])
    room.correct(
        "# Lesson",
        "x←2",
        TEN.replace("answer: 10", "answer: 11"),
        choice("Wrong", "True", right="True"),
        varied(40, 41),
    )
    updated, sources = room.fetch(), room.sources()
    assert sources[:3] == ["# My notes", "x←2", "x←7"]
    assert "1 of the lesson's cells" in updated.notes[0]
    assert {"]answer pick\n⍝ b", "]answer essay\nBecause."} < set(sources)
    for exercise, words in (
        ("ten", "checks"),
        ("pick", "answer again"),
        ("double", "check your"),
        ("essay", "no longer"),
    ):
        assert words in updated.exercises[exercise]


def test_renamed_merged_and_saved_over_notebooks_are_carried_too(room):
    room.fetch()
    room.work()

    def merged(cells):
        return [*cells[:2], cells[3] | {"source": f"{cells[3]['source']}\n{cells[6]['source']}"}, *cells[7:]]

    edit_cells(room.notebook("s1"), merged)
    mine = room.notebook("s1").rename(room.copies / "s1/mine.ipynb")
    old = mine.read_bytes()
    room.correct(*CELLS[:3], choice("Right", "Wrong"), *CELLS[4:])
    for _ in range(2):
        room.fetch()
        assert {"]answer ten\n10", "]answer pick\na"} < set(sources := room.sources("mine.ipynb"))
        assert sum("Which?" in source for source in sources) == 1
        mine.write_bytes(old)  # As JupyterLab does from a tab that was left open.


def test_a_fetch_that_stops_at_any_write_loses_nothing_and_is_finished_by_the_next(room, monkeypatch):
    room.fetch()
    old, copy = room.work(), room.copies / "s1"
    lay_out(room.chamber.folder, {"lib/new.bpl": "one←1"})
    room.correct(*CELLS[:3], choice("Right", "Wrong"), *CELLS[4:])
    saved, files, ends = shutil.copytree(copy, room.root / "saved"), room.files(), []
    for allowed in itertools.count():
        shutil.rmtree(copy)
        shutil.copytree(saved, copy)
        aside, writes = room.root / f"aside{allowed}", iter(range(allowed))

        def stopping(*arguments, writes=writes, **options):
            if next(writes, None) is None:
                raise KeyboardInterrupt
            write(*arguments, **options)

        with monkeypatch.context() as patch:
            for module in (update, place):
                patch.setattr(module, "write", stopping)
            try:
                update.update(copy, files, aside)
                break
            except KeyboardInterrupt:
                assert "Because." in room.notebook("s1").read_text(encoding="utf-8")
        update.update(copy, files, aside)
        assert [file.read_bytes() for file in aside.iterdir()] == [old]
        ends.append({file.name: file.read_bytes() for file in copy.rglob("[!.]*.*")})
    assert len(ends) > 4
    assert all(end == {file.name: file.read_bytes() for file in copy.rglob("[!.]*.*")} for end in ends)


def test_a_damaged_notebook_is_left_alone_and_an_edit_is_not_served_until_it_is_read(room):
    room.fetch()
    room.notebook("s1").write_text('{"cells": [')
    before = room.files()
    room.write("# Half done", "]exercise ten\nanswer: 10")
    assert room.files() == before
    assert room.chamber_served.is_edited
    room.correct("# Mended", TEN)
    updated = room.fetch()
    assert (updated.is_whole, room.notebook("s1").read_text()) == (False, '{"cells": [')
    assert "cut short" in updated.notes[0]
    room.correct("# Oops\n]exercise b\nkind: number\nanswer: 1/36", TEN)
    with pytest.raises(CourseError):
        room.files()


@pytest.mark.parametrize(
    ("name", "path"), [("..", "a"), ("small", "../a"), ("small", "/a"), ("small", ".git/a")]
)
def test_a_service_cannot_write_outside_a_chambers_folder(room, monkeypatch, name, path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(room.root / "config"))
    monkeypatch.setattr(client, "request", lambda *_: {"student": "s1", "chambers": [{"id": name}]})
    monkeypatch.setattr(client, "download", lambda *_: zipped(room.files() | {path: ""}))
    said = []
    assert not fetch.fetch(room.root / "home/in", said.append, "http://127.0.0.1:1", "t").is_whole
    assert "was not fetched" in said[0]
    assert {file.name for file in (room.root / "home").rglob("*")} == {"in", ".course.json", "Contents.ipynb"}


def test_a_problem_keeps_its_numbers_in_a_new_part_and_a_pasted_picture_is_carried_once(room):
    def problem(last):
        return "]problem p\nask: Take <<n>>." + "".join(f"\nvariant: n={n}" for n in range(1, last))

    part = "]exercise {}\nof: p\nkind: number\nask: Double <<n>>.\nanswer: 2*<<n>>"
    room.correct(problem(9), part.format("old"), f"{ESSAY}\nof: p")
    room.fetch()
    number, picture = (
        shown(room.notebook("s1"), r"Take (\d+)"),
        new_cell("markdown", "p", "![](attachment:a.png)"),
    )
    room.answer("s1", old="1", essay="See below.")
    edit_cells(room.notebook("s1"), lambda cells: [*cells, picture | {"attachments": PICTURE}])
    room.correct(problem(40), part.format("new"), part.format("old"), f"{ESSAY}\nof: p")
    assert list(room.fetch().exercises) == ["new"]
    text = "\n".join(room.sources())
    assert (text.count(f"Double {number}."), text.count("Take"), text.count("attachment:")) == (2, 1, 1)
    assert "See below." in text


def test_a_withdrawn_answer_stays_under_its_own_question_and_stem(room):
    stem, part = "]problem p\nask: Take 3.", "]exercise {0}\nof: p\nkind: number\nask: {0} it.\nanswer: 6"
    room.correct(stem, part.format("Double"), part.format("Halve"), part.format("Square"))
    room.fetch()
    room.answer("s1", Halve="1.5", Square="9")

    def outline():
        return re.findall(r"Take 3|Ten\?|\w+ it\.|(?<=\]answer )\w+|no longer", "\n".join(room.sources()))

    halve, square = ["Halve it.", "no longer", "Halve"], ["Square it.", "no longer", "Square"]
    room.correct(TEN, stem, part.format("Square"))
    room.fetch()
    assert outline() == ["Ten?", "ten", "Take 3", *halve, "Square it.", "Square"]
    room.correct(TEN)
    room.fetch()
    assert outline() == ["Ten?", "ten", "Take 3", *halve, *square]
