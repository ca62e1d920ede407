from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bpl_kernel.exercises.hashed import fits, hash_share
from bpl_kernel.exercises.kind import ExerciseError

MATRIX = "kind: table\nanswer: 1/8, 1/4, 1/8; 0, -1/2, 3"
LABELLED = "kind: table\nrows: $X=0$, $X=1$\ncolumns: rain, dry\nanswer: 0.1, 0.2; 0.3, 0.4"
LIST = "kind: table\nanswer: 1/4, 1/2, 1/4"


@pytest.mark.parametrize(
    "answer",
    [
        "1/8, 1/4, 1/8\n0, -1/2, 3",
        "[[0.125, 0.25, 0.125], [0, -0.5, 3]]",
        "[[0.125, 0.25, 0.125],\n [0, -0.5, 3]]",
        "np.array([[0.125, 0.25, 0.125], [0, -0.5, 3]])",
        "P = [1/8 1/4 1/8; 0 -1/2 3]",
        "(1/8, 1/4, 1/8), (0, -1/2, 3)",
        "[1/8 1/4 1/8]\n[0 -1/2 3]",
        r"$\begin{pmatrix} \frac{1}{8} & \frac14 & 1/8 \\ 0 & -\frac{1}{2} & 3 \end{pmatrix}$",
        r"\left[\begin{array}{ccc} 1/8 & 1/4 & 1/8 \\ 0 & -1/2 & 3 \\ \end{array}\right]",
        "12.5%\t25%\t12.5%\n0\t-0.5\t3",
        "| 1/8 | 1/4 | 1/8 |\n|---|---|---|\n| 0 | -1/2 | 3 |",
        "0,125, 0,25, 0,125; 0, -0,5, 3",
        "(1/2)^3, (1/2)^2, (1/2)^3\n1 - 1, -(1/2), C(3, 1)",
        r"\frac18 \begin{pmatrix} 1 & 2 & 1 \\ 0 & -4 & 24 \end{pmatrix}",
        "[1r8 1r4 1r8⋄0 ¯1r2 3]",
    ],
)
def test_a_matrix_is_right_however_it_is_typed(mark, answer):
    assert mark(MATRIX, answer, hidden=False).state == "right"


@pytest.mark.parametrize(
    "answer", ["(1/4, 1/2, 1/4)", "0.25\n0.5\n0.25", "0,25; 0,5; 0,25", "P(0)=1/4, P(1)=1/2, P(2)=1/4."]
)
def test_a_list_may_run_across_or_down(mark, answer):
    assert mark(LIST, answer).state == "right"


def test_each_cell_earns_its_share_and_a_wrong_one_is_named(mark):
    marked = mark(LABELLED, "X=0: 0.1, 0.2\nX=1: 30, ?")
    assert (marked.state, marked.score) == ("partly", 0.5)
    assert "In row $X=1$, column rain: That is out by a factor of 100" in marked.message
    assert "column dry: It is not filled in" in marked.message
    assert "0.4" not in marked.message


def test_labels_put_rows_in_their_place(mark):
    assert mark(LABELLED, "X=1: 0.3, 0.4\nX = 0: 0.1, 0.2").state == "right"
    assert mark(LABELLED, "X=1: 0.1, 0.2\nX=0: 0.3, 0.4").state == "wrong"
    assert mark(LABELLED, "dry, rain\n0.2, 0.1\n0.4, 0.3").state == "right"
    assert mark(LABELLED, "dry, rain\n0.1, 0.2\n0.3, 0.4").state == "wrong"
    assert mark(LABELLED, "X=1: 0.3, 0.4").score == 0.5
    assert mark(LABELLED, "| | rain | dry |\n| X=0 | .1 | .2 |\n| X=1 | .3 | .4 |").state == "right"
    assert mark(LABELLED, "X=0: ?, ?\nX=1: ?, ?").state == "blank"
    named = "kind: table\ncolumns: mean, variance\nanswer: 2, 5"
    assert mark(named, "variance = 5, mean = 2").state == "right"
    assert mark(named, "variance: 2\nmean: 5").state == "wrong"


def test_another_shape_earns_nothing_and_is_described(mark):
    marked = mark(MATRIX, "1/8, 0\n1/4, -1/2\n1/8, 3")
    assert marked.score == 0 and "3 rows of 2 cells, and should have 2 rows of 3" in marked.message
    assert "swapped" in mark(LABELLED, "0.1, 0.3; 0.2, 0.4").message


def test_cells_may_be_formulas(mark):
    chain = "kind: table\nanswer: 1-p, p; q, 1-q"
    for hidden in (False, True):
        assert mark(chain, "-p + 1, p\nq, 1 - q", hidden=hidden).state == "right"
        assert mark(chain, "1-p, p\n1-q, q", hidden=hidden).score == 0.5


def test_a_cell_that_cannot_be_decided_sends_the_table_to_a_person(mark):
    assert mark("kind: table\nanswer: 1, 2", "1,000; 2").state == "unmarked"


@pytest.mark.parametrize(
    ("fields", "answer", "wrong"),
    [
        ("kind: table\nanswer: 1, 2; 3, 4", "a, b, sum\n1, 2, 3\n3, 4, 7", "a, b, sum\n1, 2, 3\n3, 5, 8"),
        ("kind: number\nanswer: 2/3", "P(X ≥ 90) ≤ 2/3", "P(X ≥ 90) ≤ 1/3"),
        ("kind: number\nanswer: 0.04", "at most 4%", "at most 5%"),
        ("kind: choice\noption: A\noption: B\nanswer: b", "B, since it is zero", "A, since it is zero"),
    ],
)
def test_a_right_answer_with_more_than_can_be_read_waits_for_a_person(mark, fields, answer, wrong):
    assert [mark(fields, text).state for text in (answer, wrong)] == ["unmarked", "wrong"]


def test_an_endless_power_or_nesting_is_refused(mark):
    for answer in ("[[1, 2], [3, 4]]^999999999", "(" * 9000 + "1, 2" + ")" * 9000):
        assert mark(LABELLED, answer).score == 0


def test_intervals(mark):
    interval = "kind: table\ntolerance: 0.01\nanswer: [0.4, 0.6]"
    for answer in ("(0.401, 0.599)", "0.5 ± 0.1", "0.5 +- 0.1", "Between 0.4 and 0.6", "0.4 ≤ p ≤ 0.6"):
        assert mark(interval, answer).state == "right"
    half_open = "kind: table\nanswer: [0, ∞)"
    assert [mark(half_open, text).score for text in ("y ≥ 0", "(0, inf)", "[0, -∞)")] == [1, 0.5, 0.5]


@pytest.mark.parametrize(
    ("fields", "mend"),
    [
        ("answer: 1, 2; 3", "2 rows of 2, 1 cells"),
        ("rows: a, b, c\nanswer: 1, 2; 3, 4", "`rows:` has 3 labels"),
    ],
)
def test_an_authors_ragged_table_is_refused(mark, fields, mend):
    with pytest.raises(ExerciseError, match=mend):
        mark(f"kind: table\n{fields}", "1")


@pytest.mark.parametrize("kind", ["number", "value"])
@pytest.mark.parametrize(
    ("answer", "state"), [("198", "right"), ("202", "right"), ("202.01", "wrong"), ("-200", "wrong")]
)
def test_a_percentage_is_of_the_models_size(mark, kind, answer, state):
    assert mark(f"kind: {kind}\ntolerance: 1%\nanswer: 200", answer).state == state


def test_a_function_is_held_to_a_percentage_of_each_result(mark):
    fields = "kind: function\nname: f\ncall: f x\nrandom: x←10*size\ntolerance: 1%\nanswer: f←{⍵}"
    assert [mark(fields, f"f←{{{factor}×⍵}}").state for factor in (1.009, 1.011)] == ["right", "wrong"]


@settings(derandomize=True, max_examples=300, database=None)
@given(st.fractions(-(10**9), 10**9), st.integers(1, 50), st.fractions(-2, 2, max_denominator=1000))
def test_a_hashed_percentage_accepts_just_what_is_within_it(number, percent, offset):
    share = Fraction(percent, 100)
    hashed = hash_share(number, share, "salt")
    assert fits(number * (1 + offset * share), hashed, "salt") == (abs(offset) <= 1 or number == 0)
    assert hashed[1] == hash_share(1, share, "salt")[1]
