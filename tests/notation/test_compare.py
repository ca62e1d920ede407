"""Formulas are compared on their meaning, with an open key and with a sealed one."""

import json
from functools import cache
from pathlib import Path

import pytest

from bpl_kernel.notation import NotationError, compare
from bpl_kernel.notation.comparing.comparison import Comparison
from bpl_kernel.notation.comparing.question import question_for
from bpl_kernel.notation.comparing.stored import opened, stored
from bpl_kernel.notation.fields import kinds_in
from bpl_kernel.notation.reading.reader import read
from bpl_kernel.notation.shape import shape
from bpl_kernel.notation.writing.latex import to_latex

CASES = Path(__file__).with_name("cases")
PAIRS = [json.loads(line) for line in (CASES / "notation.jsonl").read_text("utf-8").splitlines()]
GROUPS = [
    block.splitlines()
    for name in ("spellings.txt", "homework.txt")
    for block in (CASES / name).read_text("utf-8").split("\n\n")
]


def verdict(question, answer):
    try:
        found = Comparison(question, answer)
    except NotationError:
        return "?"
    return "…" if found.provisional or not found.decided else "=" if found.equivalent else "≠"


@cache
def copy_of(key, given=()):
    return opened(stored(question_for(key, given)), given)


def sealed(key, answer):
    return Comparison(copy_of(key), answer)


@pytest.mark.parametrize("case", PAIRS, ids=lambda case: case["id"])
def test_labelled_pairs(case):
    found = compare(case["key"], case["answer"])
    assert (found.decided, found.equivalent) == (True, case["equivalent"])
    assert sealed(case["key"], case["answer"]).equivalent == case["equivalent"]


def is_costly(group):
    """Whether it needs double integrals, or tables with a row for each outcome of a sample."""
    return any(line.startswith(("given f_{X,Y}", r"Var(\sum", r"\iint", "I(X; Z")) for line in group)


@pytest.mark.parametrize(
    "group", [pytest.param(g, id=g[0], marks=[pytest.mark.slow] * is_costly(g)) for g in GROUPS]
)
def test_spellings_that_people_use(group):
    key, *lines = group
    given = tuple(line[6:] for line in lines if line.startswith("given "))
    kinds = kinds_in(";".join(line[8:] for line in lines if line.startswith("symbols ")))
    answers = [line for line in lines if not line.startswith(("given ", "symbols "))]
    question = question_for(key, given, kinds)
    copy = opened(stored(question), given)
    assert [line for line in answers if verdict(question, line[2:]) != line[0]] == []
    assert [line for line in answers if verdict(copy, line[2:]) not in (line[0], "…")] == []
    symbols = question.setting.symbols
    trees = [Comparison(question, line[2:]).formula for line in answers if line[0] in "=≠"]
    again = [(tree, read(to_latex(tree), symbols, own=False).tree) for tree in trees]
    assert [to_latex(tree) for tree, other in again if shape(tree) != shape(other)] == []


@pytest.mark.parametrize("decide", [compare, sealed])
@pytest.mark.parametrize(
    ("key", "answer", "name"),
    [
        ("P(A|B)", "P(B|A)", "swapped conditional"),
        ("P(A|B)", "P(A,B)/P(A)", "swapped conditional"),
        ("P(A,B)/P(B)", "P(B|A)", "swapped conditional"),
        ("P(A|B)", "P(A,B)", "joint for conditional"),
        ("P(A ∩ B)", "P(A)P(B)", "assumed independence"),
        ("Var(X+Y)", "Var(X)+Var(Y)", "assumed independence"),
        ("Cov(X,Y)", "0", "assumed independence"),
        ("P(A ∪ B)", "P(A)+P(B)", "assumed disjoint"),
        ("P(A ∪ B)", "P(A ∩ B)", "and for or"),
        ("Var(aX+b)", "a Var(X)", "unsquared scale"),
        ("a^2 Var(X)", "a(E[X^2]-E[X]^2)", "unsquared scale"),
        ("9 Var(X)", "3 Var(X)", "unsquared scale"),
        ("N(μ,σ^2)", "N(μ,σ)", "σ for σ²"),
        ("N(0,4)", "N(0,2)", "σ for σ²"),
        ("KL(p||q)", "KL(q||p)", "KL reversed"),
        ("KL(p||q)", "sum_x q(x) log(q(x)/p(x))", "KL reversed"),
        ("pa", "(1-p)a", "keep for drop"),
        ("E[X^2]", "E[X]^2", "square of the mean"),
        ("P(X ≥ 2)", "P(X > 2)", "boundary"),
        ("E[X]", "E[x]", "value for variable"),
        ("P(A|B)", "P(C)^3", None),
    ],
)
def test_usual_mistakes_are_named(decide, key, answer, name):
    mistake = decide(key, answer).mistake
    assert (mistake and mistake.name) == name


@pytest.mark.parametrize("decide", [compare, sealed])
def test_a_counterexample_can_be_checked_on_a_die(decide):
    told = str(decide("P(A|B)", "P(B|A)").counterexample)
    assert told == "Roll a die; A is “even”; B is “at least 5”: yours gives 1/3, the answer is 1/2."


def test_a_counterexample_respects_what_is_given():
    told = str(compare("Var(r)", "p^2", given=["r ~ Bernoulli(p)"]).counterexample)
    assert "p = 1/4" in told
    assert told.endswith("yours gives 1/16, the answer is 3/16.")


def test_a_right_answer_has_no_counterexample_or_mistake():
    result = compare("P(A|B)", "P(A,B)/P(B)")
    assert (result.counterexample, result.mistake) == (None, None)


def test_an_inequality_is_told_apart_from_its_side():
    assert "only one side" in compare("p(1-p)", "Var(X) < p(1-p)").wrong_kind


def test_declared_symbols_change_the_meaning():
    assert not compare("E[w X]", "w E[X]", symbols={"w": "variable"}).equivalent
    assert compare("E[w X]", "w E[X]").equivalent
    assert compare("|c|", "c", symbols={"c": "positive"}).equivalent


@pytest.mark.parametrize("given", ["X", "2 + 2"])
def test_a_given_that_states_nothing_is_refused(given):
    with pytest.raises(NotationError, match="cannot be used as a given"):
        compare("P(A)", "0.3", given=[given])


@pytest.mark.parametrize(
    "given", [["X ≈ 2"], ["X ~ N(0, 1)", "X > 1"], ["f(2) > f(1)"], ["E[X] = 1", "E[X] = 2"]]
)
def test_a_given_that_cannot_be_obeyed_is_named_and_no_answer_is_called_wrong(given):
    found = compare("E[X]", "E[X] + 1", given=given)
    assert (found.decided, found.equivalent, found.counterexample) == (False, False, None)
    assert "obey" in found.reason
