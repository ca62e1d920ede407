"""A proof may use a given that fixes a value, and nothing false follows from one."""

import pytest

from bpl_kernel.notation import check_proof, compare

MEAN = r"\frac1n \sum_{i=1}^n"


def step(given, before, after, rule):
    return check_proof(f"{before} = {after}", f"{before}\n= {after}  by {rule}", given.split("; "))


@pytest.mark.parametrize(
    ("given", "before", "after", "rule"),
    [
        ("E[X] = 0", "E[(X - E[X])^2]", "E[X^2]", "given"),
        ("E[X] = 0", "Var(X)", "E[X^2]", "definition of variance"),
        ("E[X] = 0; Var(X) = 1", "Var(X) + E[X]^2", "1", "given"),
        ("E[ε] = 0", "E[μ + σε]", "μ + σ E[ε]", "linearity"),
        ("E[ε] = 0", "μ + σ E[ε]", "μ", "algebra"),
        ("Cov(X, Y) = 0", "Var(X) + 2 Cov(Y, X)", "Var(X)", "given"),
        ("E[XY] = 3", "E[Y·X·1] + 1", "4", "given"),
        ("E[X] = μ; E[Y] = μ", "E[X] + E[Y]", "2μ", "given"),
        ("Var(X) = σ^2; Var(Y) = σ^2", "Var(X) + Var(Y)", "2σ^2", "given"),
        ("E[X_i] = μ", f"{MEAN} E[X_i]", "μ", "given"),
        ("E[X_j] = μ", "E[X_1] + E[X_2]", "2μ", "given"),
        ("P(A) = 0.3", "P(A^c)", "1 - P(A)", "complement rule"),
        ("P(A) = 0.3", "1 - P(A)", "0.7", "given"),
        ("P(B|A) = 0.9; P(A) = 0.1", "P(B|A) P(A)", "0.09", "given"),
        ("X_i ~ N(μ, σ^2)", f"E[{MEAN} X_i]", f"{MEAN} E[X_i]", "linearity"),
        ("X_i ~ N(μ, σ^2)", f"{MEAN} E[X_i]", "μ", "definition of expectation"),
        ("X ∈ {0, 1}", "E[X]", "1·P(X = 1) + 0·P(X = 0)", "definition of expectation"),
    ],
)
def test_a_step_may_use_a_given_value(given, before, after, rule):
    assert step(given, before, after, rule).valid


@pytest.mark.parametrize(
    ("given", "before", "after", "rule"),
    [
        ("E[X] = 0", "E[X^2]", "0", "given"),
        ("E[X] = 0", "E[Y]", "0", "linearity"),
        ("E[X] = 0", "E[X | Y = y]", "0", "given"),
        ("E[X] = 0", "E_q[X]", "0", "given"),
        ("E[X] = 0", "E[XY]", "0", "independence"),
        ("E[X] = 1", "Var(X)", "E[X^2]", "definition of variance"),
        ("E[X] = μ; E[Y] = μ", "Var(X)", "Var(Y)", "given"),
        ("Cov(X_i, X_j) = 0", "Cov(X_1, X_1) + Cov(X_1, X_2)", "0", "given"),
        ("P(B|A) = 0.9", "P(A|B)", "0.9", "given"),
        ("P(A) = 0.3", "P(A^c)", "0.7", "given"),
        ("X ~ N(0, 1); Y ~ N(0, 1)", "E[XY]", "E[X] E[Y]", "linearity"),
        ("X ~ N(0, 1); Y ~ N(0, 1)", "E[XY]", "0", "definition of expectation"),
    ],
)
def test_a_given_value_says_nothing_of_another_quantity(given, before, after, rule):
    assert step(given, before, after, rule).line == 2


def test_no_counterexample_is_offered_that_breaks_a_given():
    mark = step("E[X] = 0", "E[2X + 3]", "3", "linearity").marks[1]
    assert mark.fault == "unproved"
    assert "first reach a line that has that quantity" in mark.message


@pytest.mark.parametrize("given", [["E[X] = 0"], ["E[X] = μ", "E[Y] = μ"], ["E[X_i] = μ"]])
def test_a_comparison_honours_a_value_too(given):
    assert compare("E[X + Y]", "E[Y] + E[X] + 1", given).decided
    assert compare(
        "E[X_1 + Y]" if "_" in given[0] else "E[X + Y]",
        "E[Y]" if given == ["E[X] = 0"] else "μ + E[Y]",
        given,
    ).equivalent
