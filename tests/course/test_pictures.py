"""Pictures in written answers and plots, on their way to the marker."""

import io
import zipfile
from base64 import b64encode

import pytest
from classroom import ESSAY, Classroom, edit_cells
from PIL import Image
from support import lay_out

from bpl_kernel.course.gradebook.grades import answer_code
from bpl_kernel.exercises import pictures
from bpl_kernel.exercises.pictures import PictureError, redrawn, rewritten

PLOT = "]exercise squares\nkind: plot\nask: Plot them.\nanswer: •plot (⍳5)²"


def image(colour="red", size=(40, 20), kind="PNG", mode="RGB", **options):
    Image.new(mode, size, colour).save(saved := io.BytesIO(), kind, **options)
    return saved.getvalue()


def text_cell(source, data=None):
    attachments = {"attachments": {"image.png": {"image/png": b64encode(data).decode()}}} if data else {}
    return {"cell_type": "markdown", "id": f"own{hash((source, data))}", "source": source} | attachments


def pasted(data):
    return text_cell("![image.png](attachment:image.png)", data)


def reaching(room, student="s1"):
    """The mark, and its pictures as the marker gets them."""
    room.hand_in(student)
    mark = room.served(student).marks[0]
    return mark, [room.book.store.picture(picture).data for picture in mark.pictures]


def colours(found):
    return [Image.open(io.BytesIO(data)).getpixel((0, 0)) for data in found]


def with_cells(tmp_path, *cells, answer="See below."):
    room = Classroom(tmp_path, ESSAY)
    room.answer("s1", essay=answer)
    edit_cells(room.notebook("s1"), lambda old: [*old, *cells])
    return room


@pytest.mark.parametrize("answer", ["See below.", ""])
def test_pictures_pasted_below_an_answer_reach_the_marker_in_the_packed_file(tmp_path, answer):
    room = with_cells(tmp_path, pasted(image() + b"TRAILER"), pasted(image("blue")), answer=answer)
    mark, found = reaching(room)
    assert colours(found) == [(255, 0, 0), (0, 0, 255)] and b"TRAILER" not in found[0]
    assert mark.state == "unmarked" and mark.answer.startswith(answer or "![")
    assert [note.kind for note in room.served("s1").notes] == ["to mark"]


def test_a_picture_may_be_in_the_answer_cell_a_file_or_an_address(tmp_path):
    inline = f"![x](data:image/png;base64,{b64encode(image('blue')).decode()})"
    room = with_cells(tmp_path, text_cell(f'<img src="my%20page.png" width=90> {inline}'))
    lay_out(room.copies, {"s1/my page.png": image("lime")})
    first = pasted(image())
    edit_cells(
        room.notebook("s1"), lambda c: [c[0], first | {"source": f"]answer essay\n{first['source']}"}, c[2]]
    )
    assert colours(reaching(room)[1]) == [(255, 0, 0), (0, 255, 0), (0, 0, 255)]
    assert room.grade()["s1"]["notes"] == "not yet marked by a person: essay"


def test_another_picture_is_another_answer_and_another_attempt(tmp_path):
    room = with_cells(tmp_path, pasted(image()))
    before, _ = reaching(room)
    edit_cells(room.notebook("s1"), lambda cells: [*cells[:-1], pasted(image("blue"))])
    after, found = reaching(room)
    assert answer_code(before.answer) != answer_code(after.answer) and colours(found) == [(0, 0, 255)]


def test_only_an_answers_pictures_are_packed(tmp_path):
    room = with_cells(tmp_path)
    edit_cells(room.notebook("s1"), lambda cells: [pasted(image()), *cells])
    assert b"attachments" not in zipfile.ZipFile(io.BytesIO(room.packed("s1"))).read("hw.ipynb")


@pytest.mark.parametrize(
    ("cells", "why"),
    [
        ([pasted(b"<svg onload='x()'/>")], "is not a PNG"),
        ([pasted(image(size=(400, 400))[:200])], "damaged"),
        ([text_cell("![x](https://example.org/a.png)")], "not in the work"),
        ([pasted(image((n, 0, 0))) for n in range(9)], "at most 8"),
    ],
)
def test_a_picture_that_cannot_be_used_is_named(tmp_path, cells, why):
    assert why in with_cells(tmp_path, *cells).grade()["s1"]["notes"]


def test_a_photograph_is_upright_smaller_and_without_its_metadata():
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "SECRETCAM"
    picture = redrawn(image(size=(4000, 2000), kind="JPEG", exif=exif))
    assert Image.open(io.BytesIO(picture.data)).size == (800, 1600) and b"SECRETCAM" not in picture.data


def test_a_clear_background_is_white_and_a_huge_picture_is_refused(monkeypatch):
    assert colours([redrawn(image((0, 0, 0, 0), mode="RGBA")).data]) == [(255, 255, 255)]
    monkeypatch.setattr(pictures, "MAX_PIXELS", 799)
    with pytest.raises(PictureError, match="pixels"):
        redrawn(image())


def test_a_drawing_keeps_only_its_shapes():
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" onload="x()"><script>x()</script><image href="/a"/>'
        '<rect width="5" fill="url(#a)"/><text x="1">a&lt;b</text></svg>'
    )
    assert rewritten(svg).data.endswith(b'white"><rect width="5" /><text x="1">a&lt;b</text></svg>')
    assert b"onload" not in rewritten(svg).data


def test_a_plot_is_drawn_from_its_source_and_differs_with_its_helpers(tmp_path):
    room, codes = Classroom(tmp_path, "x←1 2 3", PLOT), set()
    for student, helper in (("s1", "x←1 2 3"), ("s2", "x←3 1 2")):
        room.answer(student, squares='mine←["title":"Mine"] •plot x')
        edit_cells(room.notebook(student), lambda cells, h=helper: [cells[0] | {"source": h}, *cells[1:]])
        mark, (svg,) = reaching(room, student)
        assert mark.state == "unmarked" and b"Mine" in svg and b"<polyline" in svg
        codes.add(answer_code(mark.answer))
    assert len(codes) == 2


@pytest.mark.parametrize(
    ("answer", "why"),
    [("1 2 3", "should be a plot"), ("•plot zz", "undefined name"), ('"point" •plot ⍳30000', "fewer points")],
)
def test_a_plot_with_no_picture_says_why(tmp_path, answer, why):
    room = Classroom(tmp_path, PLOT)
    room.answer("s1", squares=answer)
    mark, found = reaching(room)
    assert why in mark.message and not found
