"""Generated formulas: values agree with SciPy and SymPy, a slip is never accepted, and a copy agrees."""

import contextlib

import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats

from bpl_kernel.notation import NotationError, compare, read_number
from bpl_kernel.notation.comparing.comparison import Comparison
from bpl_kernel.notation.comparing.question import question_for
from bpl_kernel.notation.comparing.stored import opened, stored, unpacked

quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)
small = st.integers(1, 6)
X = sympy.Symbol("x")
FAMILIES = {
    "Binomial({a} + 3, 1/({b} + 1))": lambda a, b: stats.binom(a + 3, 1 / (b + 1)),
    "Poisson({a}/{b})": lambda a, b: stats.poisson(a / b),
    "Geometric(1/({b} + 1))": lambda a, b: stats.geom(1 / (b + 1)),
    "Exponential({a}/{b})": lambda a, b: stats.expon(scale=b / a),
    "Gamma({a}, {b})": lambda a, b: stats.gamma(a, scale=1 / b),
    "Beta({a}, {b})": stats.beta,
    "N({a}, {b})": lambda a, b: stats.norm(a, b**0.5),
    "Laplace({a}, {b})": stats.laplace,
    "Uniform(-{a}, {b})": lambda a, b: stats.uniform(-a, a + b),
}
SHAPES = [
    "{c} x + y^2",
    "max(x, {c})",
    "|x - {c}|",
    "1[x > {c}]",
    "1[{c} < x^2 + y]",
    "P(X ≥ {c})",
    "min(x^2, {c}) e^y",
]


def lies_at(value, formula, given=()):
    """Whether the formula is within a millionth of the value."""
    return compare("1", f"1[|{formula} - ({value:.12f})| < 0.000001]", given).equivalent


@quick
@given(st.sampled_from(list(FAMILIES)), small, small, st.sampled_from([0.5, 2, 3.5]))
def test_distributions_agree_with_scipy(family, a, b, point):
    law, draw = FAMILIES[family](a, b), ["X ~ " + family.format(a=a, b=b)]
    for formula, value in (("E[X]", law.mean()), ("Var(X)", law.var()), (f"P(X ≤ {point})", law.cdf(point))):
        assert lies_at(value, formula, draw), formula
        assert not lies_at(value + 0.001, formula, draw), formula


@quick
@given(small, small, small)
def test_calculus_agrees_with_sympy(a, b, c):
    body, text = X**a * sympy.exp(-b * X), f"x^{a} e^(-{b}x)"
    assert compare(rf"\frac{{d}}{{dx}} ({text})", str(sympy.diff(body, X))).equivalent
    assert lies_at(float(sympy.integrate(body, (X, 0, c))), rf"(\int_0^{c} {text} dx)")
    assert read_number(rf"\sum_{{x=1}}^{{{b + c}}} x^{a}") == sympy.summation(X**a, (X, 1, b + c))


@quick
@given(st.sampled_from(SHAPES), st.integers(1, 400), st.integers(-300, 300) | st.sampled_from([-1, 1]))
def test_a_changed_constant_or_breakpoint_is_never_accepted(shape, hundredths, change):
    assume(change and hundredths + change > 0)
    key, answer = (shape.format(c=f"({c}/100)") for c in (hundredths, hundredths + change))
    assert not compare(key, answer).equivalent


@quick
@given(st.sampled_from(SHAPES), st.sampled_from(SHAPES), small, small, st.sampled_from(["", " + 1 - 1"]))
def test_a_copy_never_contradicts_marking(first, second, c, d, padding):
    question = question_for(first.format(c=c), ())
    for answer in (first.format(c=d) + padding, second.format(c=c) + padding):
        marked, shown = (Comparison(key, answer) for key in (question, opened(stored(question), ())))
        assert marked.decided
        assert shown.provisional or not shown.decided or shown.equivalent == marked.equivalent


@settings(quick, max_examples=200)
@given(st.text(max_size=30) | st.text("()[]{}|,^_=<+-*/\\ .∑∫²XxpEP012", max_size=14))
def test_any_text_gives_a_verdict_or_a_notation_error(text):
    with contextlib.suppress(NotationError):
        found = compare("E[X] + p", text)
        assert found.decided or found.reason


@pytest.mark.parametrize(("key", "secret"), [("98765/7", "98765"), (r"\sqrt{x^2 + 1}", "sqrt")])
def test_a_copy_holds_neither_the_formula_nor_its_one_value(key, secret):
    held = str(unpacked(stored(question_for(key, ()))))
    assert secret not in held
    assert f"{98765:x}'" not in held
