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


def test_a_name_that_differs_in_the_kernel_is_pointed_out(student):
    cells = ["one←0 ⋄ big←⍳999", "one+←1", "count←{one⌈≢⍵}", "]answer mean\nmean←{(+/⍵,0×big)÷count ⍵}"]
    (student.folder / "hw.ipynb").write_text(notebook(*cells), encoding="utf-8")
    said = [student.run(source, f"c{index}").text for index, source in enumerate(cells)][-1]
    assert "✓ Right" in said and "Marked with" not in said
    student.run(cells[1], "c1")
    said = student.run(cells[3], "c3").text
    assert "✓ Right" in said and "Marked with another `one` (`1`, not `2`)**" in said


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


HELPER, MEAN = "count←≢", "]answer mean\nmean←{(+/⍵)÷count ⍵}"
FRONT_ENDS = {
    "renamed in JupyterLab": ({"JPY_SESSION_NAME": "hw.ipynb"}, "c{}"),
    "Notebook 7": ({"JPY_SESSION_NAME": "/nowhere/hw-jvsc-1234.ipynb"}, "c{}"),
    "VS Code": ({"JPY_SESSION_NAME": ""}, "vscode-notebook-cell:/mine.ipynb#W{}sZmlsZQ%3D%3D"),
    "nbclient": ({"JPY_SESSION_NAME": ""}, ""),
}


@pytest.mark.parametrize("front_end", FRONT_ENDS)
def test_the_verdict_is_markings_in_every_front_end(chamber, tmp_path, front_end):
    environment, identity = FRONT_ENDS[front_end]
    chambers("build", chamber, "--out", tmp_path)
    (tmp_path / "hw.ipynb").unlink()
    (tmp_path / "other.ipynb").write_text(notebook("count←{7}", "1"), encoding="utf-8")

    def save(*cells):
        (tmp_path / "mine.ipynb").write_text(notebook(*cells), encoding="utf-8")

    with Kernel(tmp_path, **environment) as kernel:

        def run(source, cell):
            return kernel.run(source, identity.format(cell) or None).text

        save(HELPER, MEAN)
        assert "✓ Right" in run(MEAN, 1)
        run(HELPER, 0)
        save("", MEAN)
        assert "undefined name: count" in run(MEAN, 1)
        run(HELPER, 0)
        assert "✓ Right" in run(MEAN, 1)
        assert "Not saved yet" in run("]submit", 9)
        run(MEAN + " ⍝ edited", 1)
        save(HELPER, MEAN + " ⍝ edited")
        assert "Not saved yet" not in run("]submit", 9)
        assert "2 of 5 points" in run("]progress", 9)


def test_progress_after_a_restart_says_that_only_saved_work_counts(student):
    assert "If an answer is missing, save" in student.run("]progress", "new").text


def test_a_student_is_told_which_of_two_answers_counts(student):
    wrong, right = "]answer half\n2", "]answer half\n1/2"
    (student.folder / "hw.ipynb").write_text(notebook(wrong, wrong), encoding="utf-8")
    text = student.run(right, "c0").text
    assert "not the answer that counts" in text
    assert "the last counts: hw.ipynb, cell 2" in text
    (student.folder / "hw.ipynb").write_text(notebook(wrong), encoding="utf-8")
    (student.folder / "saved as.ipynb").write_text(notebook(right), encoding="utf-8")
    for command in (right, "]progress", "]submit"):
        assert "the one that counts is in hw.ipynb" in student.run(command, "c0" * (command == right)).text
    assert "0 of 5 points" in student.run("]progress").text


def test_progress_on_the_contents_page_lists_the_chambers(chamber, tmp_path):
    chambers("build", chamber, "--out", tmp_path / "week 1")
    chambers("build", chamber, "--out", tmp_path / "week2", "--solved")
    answer_in(tmp_path / "week 1/hw.ipynb", half="1/2")
    with Kernel(tmp_path) as kernel:
        reply = kernel.run("]progress")
    assert "Small: 1 of 5; hw: mean\nSmall: 3 of 5; ✓ all done; ✎ 2 for a person" in reply.text
    assert '<a href="week%201/hw.ipynb">' in reply.html
