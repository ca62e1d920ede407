"""A chain with no reasons has its first false step named, and no true step called false."""

import json
import os
from pathlib import Path

import pytest
from notation.chains import chains

from bpl_kernel.notation import NotationError, check_steps

PUBLISHED = (
    Path(os.environ.get("CHAMBERS_CASES", Path(__file__).parents[3] / "shared/cases")) / "derivations.jsonl"
)
WRITTEN = chains("derivations")


@pytest.mark.parametrize(
    "chain",
    [pytest.param(c, id=c.name, marks=[pytest.mark.slow] * bool(at % 7)) for at, c in enumerate(WRITTEN)],
)
def test_written_derivations_and_their_twins(chain):
    result = check_steps(chain.text, chain.given, chain.symbols)
    assert (result.valid, result.step) == (not chain.bad, chain.bad)


@pytest.mark.slow
@pytest.mark.skipif(not PUBLISHED.exists(), reason="the published derivations are kept outside the project")
def test_published_derivations_are_judged_rightly_or_left_undecided():
    cases = [json.loads(line) for line in PUBLISHED.read_text("utf-8").splitlines()]
    right = 0
    for case in cases:
        result = check_steps(case["text"], case["given"], case["symbols"])
        right += (is_right := (result.valid, result.step) == (case["valid"], case["step"]))
        assert is_right or not result.decided, case["id"]
    assert right >= 0.9 * len(cases)


def test_words_left_after_a_formula_are_not_factors_of_a_counterexample():
    assert not check_steps("P(A^c) = 1 - P(A) complement rule").decided


def test_a_derivative_by_one_term_of_a_sum_is_by_a_term_within_its_limits():
    step = r"\frac{\partial}{\partial z_k} \sum_{j=1}^K z_j^2 = "
    assert check_steps(step + "2 z_k").valid
    assert check_steps(step + "z_k").step == 1


def test_a_given_that_is_always_true_changes_nothing():
    given = ["Var(X) = E[X^2] - E[X]^2"]
    assert check_steps("Var(X) + E[X]^2 = E[X^2] = E[X]^2", given).step == 2


def test_a_false_step_has_a_counterexample():
    result = check_steps("(a + b)^2 = a^2 + 2ab + b^2\n= a^2 + b^2")
    assert (result.valid, result.decided, result.step) == (False, True, 2)
    assert "a = 2, b = 3" in result.marks[1].message


def test_the_steps_after_one_that_cannot_be_read_are_still_checked():
    result = check_steps("a + a\n= \\frac{a}\n= 2a\n= a + a\n= 3a")
    assert [mark.fault for mark in result.marks] == ["", "undecided", "undecided", "", "false"]
    assert result.step == 4


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("f(a + b) = f(a) + f(b)", ["f(x + y) = f(x) + f(y)"]),
        ("E[(X - E[X])^2] = E[(X - μ)^2]", []),
        ("E[X^2] - E[X]^2 = g(X)", []),
        ("\\log(1 + a^2) \\approx a^2", []),
        ("2a - 4 = 0 \\Rightarrow a = 2", []),
    ],
)
def test_what_may_rest_on_something_unknown_is_not_called_false(text, given):
    result = check_steps(text, given)
    assert (result.valid, result.decided, result.step) == (False, False, None)


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        ("L(θ) = θ^2 (1 - θ) = θ^2 - θ^3", True),
        ("M_X(t) = E[e^{-tX}]", False),
        ("|a| = a \\quad \\text{for } a > 0", True),
        ("1/3 + 1/3 = 0.667", True),
        ("1/3 + 1/3 = 0.676", False),
        ("E[X^2] > E[X]^2", False),
        ("a^2 + b^2 \\\\ + 2ab = (a + b)^2", True),
    ],
)
def test_labels_conditions_decimals_and_broken_lines(text, valid):
    result = check_steps(text)
    assert (result.valid, result.decided) == (valid, True)


@pytest.mark.parametrize("text", ["", "a + b", "a" + " = a" * 4000, "a\n" + "= a\n" * 70])
def test_text_with_no_step_or_too_many_is_refused(text):
    with pytest.raises(NotationError):
        check_steps(text)


def test_an_expectation_needs_no_brackets_round_an_absolute_value():
    assert check_steps(r"E|Z| = \sqrt{2/\pi}", ["Z ~ N(0, 1)"]).valid
    assert check_steps("P(E|F) P(F|G) = P(F|G) P(E|F)").valid


def test_iid_may_end_a_given():
    steps = [f"Var(X_1 + X_2) = {value}" for value in ("2λ", "4λ")]
    assert [check_steps(text, ["X_i ~ Poisson(λ) iid"]).valid for text in steps] == [True, False]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("p - p^2 = p q", "Nothing says what q is"),
        (r"\log(1 + x) = x + O(x^2)", "Nothing says what O is"),
        (r"A_{n+1} = \sum_{i=1}^n r_i = A_n + r_n", "Nothing says what A_n is"),
        ("P(A) = 1 - (1/2)^3 = 7/8", "No given says"),
        (r"\frac{d}{dx}(x^2 - x) = 2x - 1 = 0", "being solved"),
        (r"\sqrt{4 t^2} = 2t", "holds where t > 0"),
        (r"\frac{n + 1}{n} = 1 + \frac1n \to 1", "Write it with lim"),
    ],
)
def test_a_step_that_the_text_around_it_may_make_true_is_not_called_false(text, why):
    result = check_steps(text)
    assert not result.decided
    assert why in result.marks[0].message
