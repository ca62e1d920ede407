"""A paper's formula has the value that NumPy gives it, and so do the BPL and the NumPy written for it."""

import json
from pathlib import Path
from random import Random

import numpy as np
import pytest
from notation.arrays import SHAPES, formula
from notation.running import names_of, run_bpl, run_numpy

from bpl_kernel.notation import NotationError, describe, evaluate
from bpl_kernel.notation.explaining import explain

LINES = (Path(__file__).with_name("cases") / "values.jsonl").read_text("utf-8").splitlines()
V, M = [0.5, -1.0, 2.0], [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]
SQUARE = [[2.0, 1.0], [1.0, 3.0]]


def check(text, values, expected):
    """Gives whether there was code."""
    expected = pytest.approx(np.array(expected), rel=1e-6, abs=1e-9)
    assert np.array(evaluate(text, values)) == expected, text
    code = explain(text, names_of(values)).formulas[-1].code
    if code.bpl and not any("infinitely many" in note for note in code.notes):
        assert run_bpl(code.bpl, values) == expected, (text, code.bpl)
        assert run_numpy(code.numpy, values) == expected, (text, code.numpy)
    return bool(code.bpl)


@pytest.mark.parametrize("case", [*map(json.loads, LINES)], ids=lambda case: case["id"])
def test_formulas_from_papers_have_numpys_value(case):
    check(case["text"], case["values"], case["expected"])


@pytest.mark.parametrize("seed", range(4))
def test_the_value_the_bpl_and_the_numpy_agree_on_random_formulas(seed):
    random, numbers = Random(seed), np.random.default_rng(seed)
    for _ in range(20):
        values = {name: numbers.uniform(-1, 1, shape).round(2) for name, shape in SHAPES.items()}
        text, expected = formula(random, values)
        assert check(text, {name: value.tolist() for name, value in values.items()}, expected), text


@pytest.mark.parametrize(
    ("text", "values", "expected"),
    [
        (r"y_i = 2 x_i", {"x": V}, [1, -2, 4]),
        (r"y_i = 2 x_i", {"x": V, "i": 3}, 4),
        (r"\frac1n \sum_{i=1}^n x_i", {"x": V}, 0.5),
        (r"\sum_{i=1}^n x_i", {"x": V, "n": 2}, -0.5),
        (r"\sum_{k=0}^2 k x_k", {"x": V}, 3),
        (r"\sum_{k=0}^2 k x_{k+1}", {"x": V}, 3),
        (r"b_0 + \sum_{j=1}^3 b_j", {"b_0": 10, "b": V}, 11.5),
        (r"\sum_{i=1}^2 x_i", {"x_1": 3, "x_2": 4}, 7),
        ("y = x^2\n\\frac{dy}{dx}", {"x": 3}, 6),
        ("f(u) = a u\n\\sum_{a=1}^3 f(2)", {}, 12),
        ("θ ← θ - 1\nθ ← 2θ", {"θ": 3}, 4),
        (r"y = a b, \text{ where } b = a + 1", {"a": 2}, 6),
        ("h_t = W h_{t-1}\nh_2", {"W": SQUARE, "h_0": [1, 0]}, [5, 5]),
        (r"D_{ii} = \sum_j A_{ij}", {"A": M}, [[6, 0], [0, 15]]),
        (r"\mathbf{1}^\top A \mathbf{1}", {"A": M}, 21),
        (r"W^Q x + \sigma^2", {"W^Q": M, "x": V, "σ²": 1}, [5.5, 10]),
        (r"\hat\beta_1 + \epsilon", {"beta_hat_1": 1, "ϵ": 2}, 3),
        (r"A [1, b]^T", {"A": SQUARE, "b": 2}, [4, 7]),
        (r"H(p)", {"p": [0.5, 0.5]}, np.log(2)),
        (r"\arg\max_i x_i + \arg\min(x)", {"x": V}, 5),
        (r"L_i = \sum_{j \neq i} x_j", {"x": V, "i": 1}, 1),
        (r"x_1 + x_2 + \dots + x_n", {"x": V, "n": 3}, 1.5),
        ("f(x) = x^T x\n\\nabla f(x)", {"x": V}, [1, -2, 4]),
        (r"\mathbf{A}^k \mathbf{Ax}", {"A": SQUARE, "x": [1, 0], "k": 2}, [15, 20]),
        (r"A + 2 I_d", {"A": SQUARE}, [[4, 1], [1, 5]]),
        (r"\mathrm{mean}(x) + x1", {"x": V, "x1": 2}, 2.5),
        (r"\cos(u, v)", {"u": [1, 0], "v": [3, 4]}, 0.6),
        (r"x_1 - \bar x", {"x": M}, [-1.5, -1.5, -1.5]),
        (r"\sum_{t=1}^T \prod_{k=1}^t x_k", {"x": V}, -1),
        (r"y = a b, \text{ where } a = 2, \; b = a + 1", {}, 6),
        (r"USV", {"U": SQUARE, "S": SQUARE, "V": SQUARE}, [[15, 20], [20, 35]]),
    ],
)
def test_names_and_subscripts_mean_what_a_paper_means(text, values, expected):
    assert check(text, values, expected)


@pytest.mark.parametrize(
    ("text", "values", "said"),
    [
        ("Wx + b", {"x": V}, "a value for W and b"),
        ("σ(x)", {"x": 1}, "a definition of σ"),
        ("Wx", {"W": M, "x": [1, 2]}, "a 2×3 matrix is multiplied by a vector of length 2"),
        (
            r"\sum_i x_i y_i",
            {"x": V, "y": [1, 2]},
            "x is a vector of length 3, and y is a vector of length 2",
        ),
        ("x_4", {"x": V}, "x has 3 items"),
        ("x y", {"x": V, "y": V}, "two meanings"),
        (r"g \cdot x + b", {"g": V, "x": V, "b": V}, "added to an array"),
        (r"x \cdot \tanh(x)", {"x": V}, "two meanings"),
        (r"\|A\|", {"A": M}, "several norms"),
        (r"\sqrt{A}", {"A": SQUARE}, "entry by entry, or as a matrix"),
        ("W A + b", {"W": SQUARE, "A": SQUARE, "b": [1, 2]}, "each column"),
        ("x - E[x]", {"x": V}, "Nothing in this is random"),
        ("N(x; μ, σ)", {"x": 0, "μ": 0, "σ": 2}, "variance or its standard deviation"),
        (r"\frac{\partial L}{\partial w}", {"L": 2, "w": 1}, "how this depends on w"),
        ("a/bc", {"a": 1, "b": 2, "c": 3}, "under the line"),
        (r"\log a/b", {"a": 1, "b": 2}, "inside the log"),
        (r"p \propto a", {"a": 1}, "no value to work out"),
        ("a + 1 = b + 1", {"a": 1, "b": 2}, "different values"),
        ("x", {"x": [[1], [1, 2]]}, "differ in length"),
        ("x", {"x": "three"}, "not a finite number"),
        ("x", {"x": [0] * 10_001}, "more than 10,000 items"),
    ],
)
def test_there_is_no_number_where_it_would_be_a_guess(text, values, said):
    with pytest.raises(NotationError, match=said):
        evaluate(text, values)


def test_a_formula_with_indices_is_written_in_index_notation():
    found = describe(r"C_{ik} = \sum_j A_{ij} B_{jk}")
    assert found.bpl.endswith("C←:[i k]⍉⁻¹+/⍠j⁝A.[i j]×B.[j k]")
    assert found.numpy.endswith('C = np.einsum("ij,jk->ik", A, B)')


def test_a_sum_over_pairs_that_starts_a_formula_runs_over_both_indices():
    assert evaluate(r"\sum_{i<j} x_i x_j", {"x": [2, 3, 5]}) == 2 * 3 + 2 * 5 + 3 * 5


def test_each_long_term_of_a_loss_has_a_line_of_its_own():
    loss = r"L = \sum_i (x_i - 2 y_i)^2 - \frac12 \sum_j (1 - x_j^2 - e^{y_j})"
    assert check(loss, {"x": [1, 2], "y": [0, 0]}, 7.5)
    assert describe(loss).bpl.endswith("L←term_1-term_2")
