"""Formulas are compared on their meaning, with an open key and with a sealed one."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from bpl_kernel.notation import NotationError, compare
from bpl_kernel.notation.format1.comparing.seal import compare_sealed, pack, seal, unpack
from bpl_kernel.notation.format1.setting import setting_of
from bpl_kernel.notation.format1.writing.latex import to_latex

CASES = Path(__file__).with_name("cases")
PAIRS = [json.loads(line) for line in (CASES / "notation.jsonl").read_text("utf-8").splitlines()]
GROUPS = [block.splitlines() for block in (CASES / "spellings.txt").read_text("utf-8").split("\n\n")]


def verdict(decide, *arguments):
    try:
        return "=" if decide(*arguments).equivalent else "≠"
    except NotationError:
        return "?"


def sealed(key, answer, given=()):
    setting = setting_of(given)
    return compare_sealed(seal(setting.read(key), setting), setting.read(answer), setting)


@pytest.mark.parametrize("case", PAIRS, ids=lambda case: case["id"])
def test_labelled_pairs(case):
    assert compare(case["key"], case["answer"]).equivalent == case["equivalent"]
    assert sealed(case["key"], case["answer"]).equivalent == case["equivalent"]


@pytest.mark.parametrize("group", GROUPS, ids=lambda group: group[0])
def test_spellings_that_people_use(group):
    key, *lines = group
    given = [line[6:] for line in lines if line.startswith("given ")]
    answers = [line for line in lines if not line.startswith("given ")]
    setting = setting_of(given)
    closed = seal(setting.read(key), setting)

    def by_seal(answer):
        return compare_sealed(closed, setting.read(answer), setting)

    assert [line for line in answers if verdict(compare, key, line[2:], given) != line[0]] == []
    assert [line for line in answers if verdict(by_seal, line[2:]) != line[0]] == []
    trees = [setting.read(line[2:]) for line in answers if line[0] != "?"]
    assert [to_latex(tree) for tree in trees if setting.read(to_latex(tree)) != tree] == []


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


def test_an_equation_is_told_apart_from_its_side():
    assert "only one side" in compare("p(1-p)", "Var(X) = p(1-p)").wrong_kind


def test_declared_symbols_change_the_meaning():
    assert not compare("E[w X]", "w E[X]", symbols={"w": "variable"}).equivalent
    assert compare("E[w X]", "w E[X]").equivalent
    assert compare("|c|", "c", symbols={"c": "positive"}).equivalent


def test_a_seal_does_not_hold_the_formula():
    setting = setting_of()
    assert "Var" not in str(unpack(seal(setting.read("a^2 Var(X)"), setting)))


def test_a_seal_made_in_another_process_marks_the_same():
    program = (
        "from bpl_kernel.notation.format1.comparing.seal import seal; "
        "from bpl_kernel.notation.format1.setting import *; "
        "s = setting_of(); print(seal(s.read('P(A | X > a) + KL(p||q) + E[f(Y)]'), s))"
    )
    setting = setting_of()
    made = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.strip()
    assert made == seal(setting.read("P(A | X > a) + KL(p||q) + E[f(Y)]"), setting)


def test_a_seal_from_other_trial_worlds_is_refused():
    setting = setting_of()
    older = pack(unpack(seal(setting.read("p"), setting)) | {"edition": "0"})
    with pytest.raises(NotationError, match="another version"):
        compare_sealed(older, setting.read("p"), setting)


def test_a_sealed_constant_is_not_given_away():
    setting = setting_of()
    assert "38629" not in str(unpack(seal(setting.read("-log 4"), setting)))
    assert str(sealed("-log 4", "-log 2").counterexample) == "Yours gives -0.693147."


@pytest.mark.parametrize("given", ["P(A) = 0.3", "X", "X ≈ 2"])
def test_a_given_that_cannot_be_honoured_is_refused(given):
    with pytest.raises(NotationError, match="cannot be used as a given"):
        compare("P(A)", "0.3", given=[given])
