import pytest
from support import SMALL, Kernel, answer_in, chambers, grades, notebook, write_chamber


@pytest.fixture(scope="module")
def chamber(tmp_path_factory):
    return write_chamber(tmp_path_factory.mktemp("author") / "small", *SMALL)


@pytest.fixture
def student(chamber, tmp_path):
    chambers("build", chamber, "--out", tmp_path / "class/one")
    with Kernel(tmp_path / "class/one", JPY_SESSION_NAME="hw.ipynb") as running:
        yield running


def test_answering_hints_and_progress(student):
    assert "Upside down." in student.run("]answer half\n2").text
    assert "✓ Right" in student.run("]answer half\n50 %").text
    assert "Did you mean half?" in student.run("]answer hafl\n1").error
    assert "Harder" not in student.run("]hint half").text
    assert "Harder" in student.run("]hint half").text
    assert "More checks run at marking" in student.run("]answer mean\n{(+/⍵)÷≢⍵}").text
    assert student.run("mean 1 2").text == "1.5"
    assert "3 of 5 points" in student.run("]progress").text
    assert "<script" not in student.run("]answer half\n<script>alert(1)</script>").html


def test_the_notebook_marks_in_the_order_that_grading_will(student, chamber, tmp_path):
    cells = ["count←≢", "]answer mean\nmean←{(+/⍵)÷count ⍵}", "count←{99}"]
    (student.folder / "hw.ipynb").write_text(notebook(*cells), encoding="utf-8")
    student.run(cells[2], "c2")
    assert "✓ Right" in student.run(cells[1], "c1").text
    chambers("grade", chamber, tmp_path / "class", "--out", tmp_path / "out")
    assert grades(tmp_path / "out")["one"]["mean"] == "2"
    student.run("count←{1}", "c0")
    assert "✗" in student.run(cells[1], "c1").text


def test_submit_says_what_is_unsaved_and_unanswered(student):
    student.run("]answer half\n1/2", "c1")
    assert "Not saved yet" in student.run("]submit", "new").text
    answer_in(student.folder / "hw.ipynb", half="1/2")
    text = student.run("]submit", "new").text
    assert "Not saved yet" not in text
    assert "Packed 1 of 4" in text
    assert "`mean`, `free`, `essay`" in text


def test_an_author_tries_an_exercise_cell(kernel):
    assert "That is the total." in kernel.run(SMALL[2]).text
    assert "earns full marks" in kernel.run(SMALL[1] + "\nwrong: 0.5\nwhy: No.").error
