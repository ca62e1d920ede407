"""Problems with parts, drawn variants, data and solutions, from the author's cells to the marks."""

import json
import subprocess
import sys
import zipfile
from fractions import Fraction

import pytest
from classroom import Classroom, replace_in, shown
from support import lay_out

from bpl_kernel.course.chamber.build import student_files
from bpl_kernel.course.chamber.compile import compile_chamber
from bpl_kernel.course.chamber.verify import verify
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.lms import Export, export
from bpl_kernel.course.student.check import check

STEM = "]problem illness\nask: It affects <<k>>% of people.\ndraw: k←1+¿9"
POSITIVE = "]exercise positive\nof: illness\nkind: number\nask: Positive?\nanswer: 0.1 + 0.008*<<k>>"
POSTERIOR = "]exercise posterior\nof: illness\nkind: number\nask: Sick?\nanswer: 0.009*<<k>>/<<positive>>"
MEAN = "]exercise mean\nkind: value\ndata: csv data/t.csv as t\nask: Mean?\nanswer: (+/t.x)÷≢t.x"


def part(name, kind, answer, more=""):
    return f"]exercise {name}\nof: p\nkind: {kind}\nask: ?\nanswer: {answer}\n{more}"


def own_number(room, student):
    room.build(student)
    return Fraction(shown(room.notebook(student), r"affects (\d)%")) / 100


def told(room, student="s1"):
    lines = []
    check([room.copies / student], lines.append)
    return "\n".join(lines)


def test_a_slip_in_one_part_costs_its_marks_once(tmp_path):
    room = Classroom(tmp_path, STEM, POSITIVE, POSTERIOR)
    k = {student: own_number(room, student) for student in ("s1", "s2", "s3")}
    right = {s: Fraction(9, 10) * k[s] + (1 - k[s]) / 10 for s in k}
    room.answer("s1", positive=right["s1"], posterior=f"0.9*({k['s1']})/({right['s1']})")
    room.answer("s2", positive="0.3", posterior=3 * k["s2"])
    room.answer("s3", positive="0.3", posterior=4 * k["s3"])
    assert room.scores() == {"s1": "2", "s2": "1", "s3": "0"}
    room.hand_in("s2")
    assert room.served("s2").score == 1
    assert "follows from your own answer to (a)" in room.served("s2").marks[1].message
    assert "posterior: ✗" in told(room, "s2") and "your own answer to (a)" in told(room, "s2")
    assert "0.9" not in (room.copies / "s2/checks.json").read_text()
    room.answer("s2", positive="0.4")
    assert room.scores()["s2"] == "0"


@pytest.mark.parametrize(
    ("first", "second", "answers", "score"),
    [
        (("number", "1/3"), ("number", "2*<<a>>", "follow: 1/2"), ("1/4", "1/2"), 0.5),
        (("number", "1/3"), ("number", "2*<<a>>", "follow: 0"), ("1/4", "1/2"), 0),
        (("number", "1/3", "tolerance: 0.01"), ("number", "2*<<a>>", "follow: 0"), ("0.33", "2/3"), 1),
        (("number", "1/3", "tolerance: 0.01"), ("number", "2*<<a>>", "follow: 1/2"), ("0.33", "0.66"), 1),
        (("number", "e^-2"), ("number", "1 - <<a>>"), ("P = e^-3", "1 - exp(-3)"), 1),
        (("number", "-2"), ("number", "<<a>>^2"), ("-3", "9"), 1),
        (("value", "+/1 2"), ("number", "2*<<a>>"), ("x←4\nx+0.5", "9"), 1),
        (("value", "1 2"), ("number", "2*<<a[2]>>"), ("1 3", "6"), 1),
        (("formula", "1/n", "form: any"), ("number", "<<a[n=4]>>"), ("1/n^2", "1/16"), 1),
        (("table", "1, 2; 0, 1"), ("table", "<<a>>^2"), ("1, 1/3; 0, 1", "1, 2/3; 0, 1"), 1),
        (("number", "2"), ("number", "1/<<a>>"), ("0", "0"), 0),
        (("number", "2"), ("number", "3*<<a>>"), ("0", "0"), None),
        (("number", "2"), ("number", "3*<<a>>"), ("no idea", "6"), 1),
        (("number", "2"), ("table", "<<a>>^2, 3*<<a>>"), ("0", "0, 0"), None),
        (("number", "2"), ("table", "<<a>>, 3*<<a>>, 1+<<a>>"), ("0", "0, 0, 0"), None),
        (("number", "2"), ("table", "<<a>>, 1-<<a>>"), ("0", "0, 1"), 1),
        (("table", "1, 2; 3, 4"), ("table", "<<a>>^2"), ("1, 0; 0, 1", "1, 0; 0, 1"), None),
        (("table", "1, 2"), ("table", "2*<<a[1]>>, 2*<<a[2]>>"), ("0, 0", "0.0, 0"), None),
        (("number", "2"), ("formula", "<<a>>*x", "form: any"), ("0", "0"), None),
        (("formula", "n p", "form: any"), ("formula", "<<a>>^2", "form: any"), ("1", "1"), None),
        (("formula", "n p", "form: any"), ("number", "<<a[n=4, p=1/2]>>"), ("0 n", "0"), None),
        (("number", "2"), ("table", "<<a>>^2, 5*<<a>>"), ("3", "4, 15"), 1),
        (("number", "2"), ("table", "<<a>>^2, 5*<<a>>", "follow: 1/2"), ("3", "4, 15"), 0.75),
        (("number", "2"), ("table", "<<a>>, 1, 2*<<a>>, 5", "follow: 1/2"), ("3", "3, 1, 6, 4"), 0.5),
        (("table", "1, 2; 3, 4"), ("number", "<<a[2,1]>> + <<a[1,1]>>"), ("1, 2; 5, 4", "6"), 1),
        (("formula", "n p", "form: any"), ("formula", "<<a>>^2", "form: any"), ("n+p", "n^2+2n p+p^2"), 1),
        (("formula", "n p", "form: any"), ("formula", "<<a>>^2", "form: any"), ("n+p", "n^2+p^2"), 0),
    ],
)
def test_what_following_through_earns(tmp_path, first, second, answers, score):
    room = Classroom(tmp_path, "]problem p\nask: Stem.", part("a", *first), part("b", *second))
    room.hand_in("s1", a=answers[0], b=answers[1])
    mark = room.served("s1").marks[1]
    assert (None if mark.state == "unmarked" else mark.score) == score


def test_a_student_sees_one_problem_with_lettered_parts(tmp_path):
    stem = "]problem p\ntitle: Sums\nask: The stem.\ngiven: x←1 2"
    room = Classroom(
        tmp_path, stem, part("a", "value", "+/x"), part("b", "value", "y×x", "given: y←3\npoints: 2")
    )
    room.answer("s1", a="3", b="3 6")
    cells = ["".join(cell["source"]) for cell in json.loads(room.notebook("s1").read_bytes())["cells"]]
    assert [cell.partition("\n")[0] for cell in cells] == [
        "### **Problem: Sums** (3 points)", "x←1 2", "**Part (a)** (1 point)", "]answer a",
        "**Part (b)** (2 points)", "y←3", "]answer b",
    ]  # fmt: skip
    assert room.grade()["s1"] | {"score": "3", "notes": ""} == room.grade()["s1"]


def test_draws_are_the_same_each_time_obey_where_and_are_spelled_to_suit(tmp_path):
    stem = "]problem p\nask: Take <<x>>, <<q>> and 2.\ndraw: x←-1+¿30 ⋄ q←(1+¿3)ₓ÷7ₓ ⋄ v←x,2\nwhere: 0=2|x"
    room = Classroom(
        tmp_path, stem, part("a", "number", "<<x>>^2 + 1/<<q>>"), part("b", "value", "<<q>>×+/<<v>>")
    )
    first, again = (compile_chamber(room.chamber).entries for _ in range(2))
    assert first[0].values == first[1].values == again[0].values
    assert len({str(values) for values in first[0].values}) == 20
    assert all(int(values["x"]) % 2 == 0 for values in first[0].values)
    room.build("s1")
    x, q = (Fraction(shown(room.notebook("s1"), p)) for p in (r"Take (\S+),", r", (\S+) and"))
    room.answer("s1", a=x * x + 1 / q, b=f"({float(q * (x + 2))})".replace("-", "¯"))
    assert room.scores() == {"s1": "2"}


def test_work_is_marked_on_its_own_draw_after_the_draw_has_changed(tmp_path):
    room = Classroom(tmp_path, STEM, POSITIVE, POSTERIOR)
    k = own_number(room, "s1")
    room.answer("s1", positive=Fraction(9, 10) * k + (1 - k) / 10, posterior="1/7")
    room.write(STEM.replace("1+¿9", "11+¿9"), POSITIVE, POSTERIOR)
    assert [room.grade()["s1"][name] for name in ("positive", "posterior", "notes")] == ["1", "0", ""]


def test_a_wrong_answer_waits_for_a_person_if_the_stems_numbers_were_corrected(tmp_path):
    room = Classroom(tmp_path, "]problem p\nask: Take 3.", part("a", "number", "6"))
    room.answer("s1", a="6")
    room.write("]problem p\nask: Take 4.", part("a", "number", "8"))
    assert "waits for a person" in room.grade()["s1"]["notes"]


def test_a_solution_and_a_rubric_reach_only_the_solved_copy(tmp_path):
    essay = "]exercise why\nkind: written\nask: Why?\nrubric: 1.5 :: A zebra\nsolution: It is a quagga."
    room = Classroom(tmp_path, essay)
    assignment = verify(room.chamber, lambda _: None, run=False)
    plain, solved = (
        b"".join(student_files(room.chamber, assignment, solved=s).values()) for s in (False, True)
    )
    assert assignment.points == 1.5
    assert b"quagga" in solved and b"quagga" not in plain and b"zebra" not in plain


@pytest.mark.parametrize(
    ("cells", "mend"),
    [
        ([STEM], r"cell 1 \(problem illness\): it has no parts"),
        ([STEM, POSITIVE.replace("illness", "ilness")], r"cell 2 \(exercise positive\).*mean illness"),
        ([STEM, POSTERIOR, POSITIVE], "<<positive>> has no value.*put that part above this one"),
        ([STEM, POSITIVE, POSTERIOR.replace("<<positive", "<<positve")], "did you mean <<positive>>"),
        (["]problem p\nask: ?", part("a", "formula", "n p"), part("b", "number", "<<a[n=1, p=1]>>")],
         r"exercise b\): it uses <<a>>, which has a fault"),
        ([MEAN.replace("as t", "as t_q1")], "t_q1 cannot be a name"),
        ([STEM, POSITIVE + "\ndraw: n←¿3"], "move `draw:` to `]problem illness`"),
        ([STEM, POSITIVE, POSTERIOR + "\nhint: Use <<positive>>."], "give that part's answer away"),
        ([STEM + "\nwhere: k>50", POSITIVE], "no variant; loosen `where:`"),
        ([STEM + "\nwher: k>5", POSITIVE], "did you mean `where:`"),
        ([STEM + "+zz", POSITIVE], "mend `draw:`.*zz"),
        (["]problem p\nask: <<k>>\ndraw: k←¿3", part("a", "number", "1/<<k>>")], "drawn with k=0"),
        (["]problem p\nask: ?", part("a", "written", "1"), part("b", "number", "<<a>>")], "only the answer"),
        ([MEAN], "data/t.csv: it cannot be read"),
        ([MEAN.replace("data/t", "../t")], "only the chamber's data/ folder"),
        (["]exercise e\nkind: written\npoints: 3\nask: ?\nrubric: 1 :: Why"], "add up to 1 of its 3"),
        (["]exercise e\nkind: lab\nlab: bayes\nask: ?\nmust: fpr<0.5\nanswer: fpr=0"], "as it opens"),
        (["]exercise e\nkind: plot\nask: ?\nanswer: 1 2 3"], "should be a plot"),
        (["# Stem\n]problem p\nask: ?"], "]problem must be the first line"),
        (["# It is twelve now.", "]exercise e\nkind: number\nask: ?\nanswer: 12\nsolution: It is twelve now"],
         "worked solution stands in"),
    ],
)  # fmt: skip
def test_an_authors_mistake_names_the_cell_and_the_mend(tmp_path, cells, mend):
    with pytest.raises(CourseError, match=f"(?s)hw.ipynb, .*{mend}"):
        verify(Classroom(tmp_path, *cells).chamber, lambda _: None, run=False)


def test_a_mistake_that_only_some_draws_hide_is_a_warning(tmp_path):
    cell = "]exercise e\nkind: number\nask: <<n>>²\nanswer: <<n>>^2\nwrong: 2*<<n>>\nwhy: No.\ndraw: n←1+¿5"
    said = []
    verify(Classroom(tmp_path, cell).chamber, said.append, run=False)
    assert any("drawn with n=2" in line and "1 of 5 draws" in line for line in said)


def test_data_reaches_a_confined_answer_and_a_correction_to_it_regrades(tmp_path):
    room = Classroom(tmp_path, MEAN)
    lay_out(room.chamber.folder, {"data/t.csv": "x\n1\n5\n"})
    room.answer("s1", mean="(+/t.x)÷2")
    room.answer("s2", mean="3")
    room.answer("s3", mean=f'3+0×≢•nget "{room.chamber.folder}/data/t.csv"')
    assert room.scores() == {"s1": "1", "s2": "1", "s3": "0"}
    lay_out(room.copies, {"s1/data/t.csv": "x\r\n1.0\r\n5.0\r\n", "s2/data/t.csv": "x\n3\n"})
    assert "✓" in told(room, "s1") and "is not as it was given" in told(room, "s2")
    lay_out(room.chamber.folder, {"data/t.csv": "x\n1\n7\n"})
    assert room.scores() == {"s1": "1", "s2": "0", "s3": "0"}


def test_a_lessons_table_serves_an_answer_but_no_other_file_does(tmp_path):
    room = Classroom(tmp_path, "]data csv data/t.csv as t", "]exercise e\nkind: value\nask: ?\nanswer: +/t.x")
    lay_out(room.chamber.folder, {"data/t.csv": "x\n1\n5\n", "key.csv": "x\n6\n"})
    for student in ("s1", "s2"):
        room.answer(student, e="+/t.x")
    replace_in(room.notebook("s2"), "data/t.csv", "data/../key.csv")
    assert room.scores() == {"s1": "1", "s2": "0"}


def test_marking_a_graded_lab_imports_no_matplotlib(tmp_path):
    room = Classroom(tmp_path, "]exercise e\nkind: lab\nlab: bayes\nask: ?\nmust: fpr=0\nanswer: fpr=0")
    room.answer("s1", e="prior=1 fpr=0")
    script = "import sys; sys.modules['matplotlib'] = None; from bpl_kernel.cli import main; main()"
    arguments = ["grade", room.chamber.folder, room.copies, "--out", room.marks]
    subprocess.run([sys.executable, "-c", script, *arguments], check=True)
    assert "s1,graded,1," in (room.marks / "grades.csv").read_text()


def test_gradescope_marks_parts_data_labs_and_plots_from_its_own_zip(tmp_path):
    others = [
        "]exercise e\nkind: lab\nlab: bayes\nask: ?\nmust: fpr=0\nanswer: fpr=0",
        "]exercise g\nkind: plot\nask: ?\nanswer: •plot 1 2",
    ]
    parts = part("a", "number", "2"), part("b", "number", "3*<<a>>")
    room = Classroom(tmp_path, "]problem p\nask: ?", *parts, MEAN, *others)
    lay_out(room.chamber.folder, {"data/t.csv": "x\n1\n5\n"})
    room.answer("s1", a="3", b="9", mean="(+/t.x)÷2", e="fpr=0", g="•plot t.x")
    export("gradescope", Export(str(room.chamber.folder), tmp_path / "a.zip"))
    zipfile.ZipFile(tmp_path / "a.zip").extractall(tmp_path / "source")
    lay_out(tmp_path, {"submission/work.zip": room.packed("s1")})
    command = [sys.executable, "-m", "bpl_kernel.course.lms.gradescope", tmp_path]
    subprocess.run(command, cwd=tmp_path / "source", check=True)
    results = json.loads((tmp_path / "results/results.json").read_bytes())
    assert results["score"] == 3 and '<img src="data:image/svg+xml' in results["tests"][4]["output"]
