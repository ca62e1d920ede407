"""Proofs with inequalities, and with reasons as students write them."""

import json
import re
from pathlib import Path
from random import Random

import pytest
from notation.chains import chains

from bpl_kernel.notation import ProofCheck, check_proof
from bpl_kernel.notation.proving.reasons import Result
from bpl_kernel.notation.proving.rules.catalogue import RULES

LABELLED = [
    json.loads(line)
    for line in (Path(__file__).with_name("cases") / "reasoned.jsonl").read_text("utf-8").splitlines()
]
WRITTEN = chains("reasons")


def first_fault(result):
    return next(mark for mark in result.marks if mark.fault)


@pytest.mark.parametrize("case", LABELLED, ids=lambda case: case["id"])
def test_labelled_proofs(case):
    result = check_proof(case["claim"], case["proof"], case["given"], case["rules"], case["symbols"])
    assert (result.valid, result.decided, result.line) == (case["valid"], True, case["line"])


@pytest.mark.parametrize(
    "chain",
    [pytest.param(c, id=c.name, marks=[pytest.mark.slow] * bool(at % 5)) for at, c in enumerate(WRITTEN)],
)
def test_written_proofs_and_their_twins(chain):
    result = check_proof(chain.claim, chain.text, chain.given, None, chain.symbols)
    assert (result.valid, result.decided, result.line) == (not chain.bad, True, chain.bad)


BOUNDS = [case for case in LABELLED if case["valid"] and re.search(r"^[<>]=", case["proof"], re.MULTILINE)]


@pytest.mark.parametrize("case", BOUNDS, ids=lambda case: case["id"])
def test_no_mutation_of_a_bound_or_of_its_reason_is_accepted(case):
    random, lines = Random(case["id"]), case["proof"].split("\n")
    at = next(at for at, line in enumerate(lines) if line[:2] in ("<=", ">="))
    sign, (formula, _, reason) = lines[at][:2], lines[at][2:].partition("  by ")
    is_upper = sign == "<="
    equalities = [rule.name for rule in RULES if rule.relation == "="]
    others = ["Chebyshev" if "Markov" not in reason else "Cauchy-Schwarz", "union bound", "monotonicity"]
    mutants = [
        f"{'>=' if is_upper else '<='}{formula}  by {reason}",
        f"={formula}  by {reason}",
        f"{sign}{formula} {'-' if is_upper else '+'} {random.randrange(1, 9)}  by {reason}",
        *(
            f"{sign}{formula}  by {name}"
            for name in (*random.sample(equalities, 3), random.choice(others), "algebra")
        ),
    ]
    for mutant in mutants:
        proof = "\n".join([*lines[:at], mutant, *lines[at + 1 :]])
        assert check_proof(case["claim"], proof, case["given"], None, case["symbols"]).line == at + 1, mutant


def test_markov_on_a_variable_that_may_be_negative_says_why():
    proof = ("P(X >= a) <= E[X]/a", "P(X >= a)\n<= E[X]/a  by Markov")
    assert "never negative" in first_fault(check_proof(*proof, ["a > 0"])).message
    assert check_proof(*proof, ["a > 0", "X >= 0"]).valid


@pytest.mark.parametrize(
    ("claim", "proof"),
    [
        ("P(A) >= P(A ∩ B)", "P(A)\n<= P(A ∪ B)  by monotonicity\n>= P(A ∩ B)  by monotonicity"),
        ("E[X] = E[X] + 0", "E[X]\n<= E[X] + 0  by algebra"),
        ("a < a + b^2 + 1", "a\n<= a + b^2 + 1  by algebra"),
    ],
)
def test_true_steps_must_lead_the_way_that_the_claim_does(claim, proof):
    assert first_fault(check_proof(claim, proof)).fault == "direction"


def test_a_strict_bound_fails_where_it_can_be_met():
    assert first_fault(check_proof("E[X^2] > E[X]^2", "E[X^2]\n> E[X]^2  by Jensen")).fault == "false"


def test_a_stated_inequality_must_be_true():
    mark = first_fault(check_proof("log(1+p) <= p", "log(1+p)\n<= p  by log t <= t - 2"))
    assert (mark.fault, "is not always true" in mark.message) == ("reason", True)


def test_a_claim_cannot_be_its_own_reason():
    assert not check_proof("E[X^2] >= E[X]^2", "E[X^2]\n>= E[X]^2  since E[X^2] >= E[X]^2").valid


VARIANCE = "Var(X) = E[X^2] - E[X]^2"


def test_let_names_a_quantity():
    proof = """let μ = E[X]
    Var(X) = E[(X - μ)^2]  by definition of variance
    = E[X^2] - μ^2  by linearity
    = E[X^2] - E[X]^2  by definition of μ"""
    assert check_proof(VARIANCE, proof).valid


@pytest.mark.parametrize("let", ["let a = 0", "let E[X] = 0", "let X ⊥ Y", "let X = 0"])
def test_let_cannot_assume_anything(let):
    assert check_proof("a E[X] = 0", f"{let}\na E[X]\n= 0  by given").line == 1


def test_x_between_numbers_is_times():
    proof = "E[r]\n= 1 x p + 0 x (1-p)  by definition of expectation\n= p  by algebra"
    assert check_proof("E[r] = p", proof, ["r ~ Bernoulli(p)"]).valid


def test_a_named_result_gives_its_instances_and_nothing_else():
    def check(after, reason):
        results = [Result("lemma 1", VARIANCE)]
        return ProofCheck(
            f"Var(2Y) = {after}", f"Var(2Y)\n= {after}  by {reason}", (), ["algebra"], None, results
        )

    assert check("E[4Y^2] - E[2Y]^2", "Lemma 1").valid
    assert check("E[4Y^2] - E[2Y]^2", VARIANCE).valid
    assert not check("E[4Y^2] - E[2Y]^2", "lemma 2").valid
    assert not check("4 Var(Y)", "lemma 1").valid


def test_a_result_is_no_use_without_its_givens():
    result = Result("the product", "E[XY] = E[X] E[Y]", ("X ⊥ Y",))
    proof = ("E[XY] + 1 = E[X] E[Y] + 1", "E[XY] + 1\n= E[X] E[Y] + 1  by the product")
    assert ProofCheck(*proof, ["X ⊥ Y"], ["algebra"], None, [result]).valid
    assert not ProofCheck(*proof, [], ["algebra"], None, [result]).valid


def test_a_step_that_cannot_be_tested_is_neither_accepted_nor_called_false():
    result = check_proof("∫ a da = a^2/2", "∫ a da\n= a^2/2  by integration")
    assert (result.valid, result.decided, first_fault(result).fault) == (False, False, "undecided")


@pytest.mark.parametrize(
    ("reason", "valid"),
    [("flipping the fraction", True), ("Fermat's last theorem", False), ("wishful thinking", False)],
)
def test_words_that_name_no_rule_pass_only_if_they_describe_algebra(reason, valid):
    result = check_proof("a/b = 1/(b/a)", f"a/b\n= 1/(b/a)  by {reason}")
    assert (result.valid, result.decided) == (valid, valid)


def test_a_sentence_whose_rule_does_not_give_a_sound_step_is_left_to_a_person():
    result = check_proof("E[2X] = 2E[X]", "E[2X]\n= 2E[X]  since an average behaves just like independence")
    assert (result.valid, result.decided) == (False, False)


def test_a_bound_that_is_used_backwards_is_told_which_way_it_points():
    result = check_proof("E[X^2] <= E[X]^2", "E[X^2]\n<= E[X]^2  by Jensen")
    assert "here Jensen's inequality gives ≥" in result.marks[1].message


def test_a_proof_may_have_any_line_ends_and_spaces():
    assert check_proof("E[2X] = 2E[X]", "E[2X]\r=\u00a02E[X]\u00a0\u00a0linearity\r\n").valid
