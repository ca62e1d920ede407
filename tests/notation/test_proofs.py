"""A step holds when it follows from the rule that it cites, and the first step that does not is named."""

import json
import re
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from random import Random

import pytest

from bpl_kernel.notation import NotationError, check_proof, compare
from bpl_kernel.notation.proving.credit import credit as share
from bpl_kernel.notation.proving.credit import milestones
from bpl_kernel.notation.proving.naming import rules_named
from bpl_kernel.notation.proving.rules.catalogue import RULES
from bpl_kernel.notation.proving.steps import Step

CASES = Path(__file__).with_name("cases")
LABELLED = [json.loads(line) for line in (CASES / "proofs.jsonl").read_text("utf-8").splitlines()]


@dataclass
class Case:
    claim: str
    given: list[str]
    rules: list[str] | None
    lines: list[str]
    bad: tuple[int, str] | None = None

    def check(self, lines=None):
        return check_proof(self.claim, "\n".join(lines or self.lines), self.given, self.rules)


def read_case(block):
    case = Case("", [], None, [])
    for line in block.splitlines():
        field, _, rest = line.partition(": ")
        if field == "claim":
            case.claim = rest
        elif field == "given":
            case.given.append(rest)
        elif field == "rules":
            case.rules = rest.split("; ")
        elif field.startswith("✗"):
            case.lines.append(rest)
            case.bad = len(case.lines), field[2:]
        else:
            case.lines.append(line)
    return case


WRITTEN = [read_case(block) for block in (CASES / "proofs.txt").read_text("utf-8").split("\n\n")]
PLAIN = [case for case in WRITTEN if not case.bad and all("  by " in line for line in case.lines[1:])]
PLAIN = [case for case in PLAIN if case.lines[1:] and "  by " not in case.lines[0]]


@pytest.mark.parametrize("case", LABELLED, ids=lambda case: case["id"])
def test_labelled_proofs(case):
    result = check_proof(case["claim"], case["proof"], case["given"], case["rules"])
    assert (result.valid, result.line) == (case["valid"], case["line"])


@pytest.mark.parametrize("case", WRITTEN, ids=lambda case: case.lines[-1])
def test_the_first_bad_line_and_its_kind_of_fault(case):
    result = case.check()
    assert next(((mark.line, mark.fault) for mark in result.marks if mark.fault), None) == case.bad
    assert (result.valid, result.line) == (not case.bad, case.bad and case.bad[0])


@pytest.mark.parametrize("case", PLAIN, ids=lambda case: case.claim)
def test_a_valid_proof_is_valid_backwards(case):
    formulas = [line.partition("  by ")[0].removeprefix("= ") for line in case.lines][::-1]
    reasons = [line.partition("  by ")[2] for line in case.lines[1:]][::-1]
    assert case.check(
        [formulas[0], *(f"= {f}  by {r}" for f, r in zip(formulas[1:], reasons, strict=True))]
    ).valid


SWAPS = [(r"\+", "-"), ("-", "+"), ("X", "Y"), ("Y", "X"), ("A", "B"), ("B", "A"), ("2", "3"), ("1", "2")]
SWAPS += [
    ("∩", "∪"),
    ("∪", "∩"),
    (r"\^c", ""),
    (r"\|", ","),
    (r"\ba\b", "b"),
    (r"p\(x\)", "q(x)"),
    (r"\^2", ""),
]


@pytest.mark.parametrize("case", PLAIN, ids=lambda case: case.claim)
def test_no_mutation_that_makes_a_step_false_is_accepted(case):
    random = Random(case.claim)
    mutants = []
    for at, line in enumerate(case.lines[1:], 1):
        formula, _, reason = line[2:].partition("  by ")
        for old, new in SWAPS:
            mutants += [
                (
                    at,
                    formula[: m.start()] + new + formula[m.end() :],
                    random.choice([reason, *(r.name for r in RULES)]),
                )
                for m in re.finditer(old, formula)
            ]
    false = 0
    for at, formula, reason in random.sample(mutants, min(8, len(mutants))):
        before = case.lines[at - 1].partition("  by ")[0].removeprefix("= ")
        try:
            if compare(before, formula, case.given).equivalent:
                continue
        except NotationError:
            pass
        false += 1
        assert (
            case.check([*case.lines[:at], f"= {formula}  by {reason}", *case.lines[at + 1 :]]).line == at + 1
        )
    assert false or len(mutants) < 3


@pytest.mark.parametrize("case", [case for case in LABELLED if case["valid"]], ids=lambda case: case["id"])
def test_a_step_that_needs_its_rule_fails_under_every_other(case):
    result = check_proof(case["claim"], case["proof"], case["given"])
    for before, line in pairwise(result.lines):
        step, cited = Step(before.formulas[-1], *line.links[0]), line.row.reason
        # A given distribution's mean is both of these.
        alike = {cited, "the given distribution" if cited == "definition of expectation" else ""}
        assert cited == "algebra" or not result.gives(
            step, [rule for rule in RULES if rule.name not in alike]
        )


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("Linearity", "linearity of expectation"),
        ("linearity of expectations", "linearity of expectation"),
        ("lineraity of expectation", "linearity of expectation"),
        ("the defn. of variance", "definition of variance"),
        ("definition of co-variance", "definition of covariance"),
        ("MARGINALIZATION", "marginalisation"),
        ("bayes", "Bayes' rule"),
        ("independance", "independence"),
        ("compliment rule", "complement rule"),
        ("algebra (expand the square)", "algebra"),
        ("Kullback–Leibler divergence", "definition of KL"),
        ("the Markov property", "independence"),
        ("Markov", "Markov's inequality"),
        ("Adam's law", "tower rule"),
        ("because variances are non-negative", "variance is not negative"),
        ("concavity of log", "Jensen's inequality"),
        ("pulling the constant out of the sum", "algebra"),
        ("dependence", None),
        ("linearity of variance", None),
        ("obvious", None),
    ],
)
def test_rule_names_forgive_case_spelling_and_synonyms(written, name):
    assert [rule.name for rule in rules_named(written)] == ([name] if name else [])


def test_no_two_rules_share_a_name():
    for rule in RULES:
        for name in (rule.name, *rule.synonyms.split("; ")):
            assert rules_named(name) == (rule,), name


def test_an_unknown_rule_lists_those_allowed():
    result = check_proof("a + b = b + a", "a + b\n= b + a  by luck", rules=["algebra", "additivity"])
    assert result.marks[1].message.endswith("You may cite: algebra; additivity.")


def test_a_false_step_gets_a_counterexample():
    result = check_proof("P(A|B) = P(B|A)", "P(A|B)\n= P(B|A)  by Bayes")
    assert "this line gives 1/3, the line before gives 1/2" in result.marks[1].message


def test_lines_are_numbered_as_they_are_written():
    assert check_proof("E[2X] = 2E[X]", "\nE[2X]\n\n= 2E[X]  by algebra\n").line == 4


def test_an_empty_proof_fails_at_its_first_line():
    assert check_proof("E[2X] = 2E[X]", " \n").line == 1


@pytest.mark.parametrize(("claim", "rules"), [("E[X]", None), ("E[X] = (", None), ("a = a", ["telepathy"])])
def test_an_exercise_that_cannot_be_read_is_an_error(claim, rules):
    with pytest.raises(NotationError):
        check_proof(claim, "a", rules=rules)


LINEAR = next(case for case in LABELLED if case["id"] == "linear")


def credit(lines):
    def check(proof):
        return check_proof(LINEAR["claim"], proof, rules=LINEAR["rules"])

    return share(check("\n".join(lines)), milestones(check(LINEAR["proof"])))


def test_credit_grows_with_each_step_that_is_not_algebra():
    lines = LINEAR["proof"].split("\n")
    quarters = [4 * credit(lines[:count]) for count in range(1, 6)]
    assert quarters == [0, 1, 1, 2, 4]


def test_credit_counts_from_either_end_and_by_other_routes():
    assert credit(["aE[X] + b", "= aE[X] + b sum_x p(x)  by probabilities sum to one"]) == Fraction(2, 4)


def test_padding_earns_nothing():
    start = ["E[aX+b]"]
    algebra = [f"= E[aX+b] + {k} - {k}  by algebra" for k in range(1, 9)]
    detour = ["= E[aX+b] P(Ω)  by probabilities sum to one", "= E[aX+b]  by probabilities sum to one"]
    assert credit(start + algebra + detour * 3) == 0
    step = ["= sum_x (ax+b)p(x)  by definition of expectation"]
    back = ["= E[aX+b]  by definition of expectation"]
    assert credit(start + (step + back) * 4 + step) == credit(start + step)


def test_lines_after_a_bad_step_earn_nothing():
    assert (
        credit(["E[aX+b]", "= aE[X] + b sum_x p(x)  by algebra", "= aE[X] + b  by probabilities sum to one"])
        == 0
    )


def test_summing_over_a_variable_that_is_not_in_the_claim_is_told_the_right_one():
    result = check_proof(
        "E[r] = p", "E[r]\n= sum_x x p(x)  by definition of expectation", ["r ~ Bernoulli(p)"]
    )
    assert result.line == 2
    assert "Here the variable is r: sum over r" in result.marks[1].message


def test_a_given_about_the_number_p_leaves_probabilities_alone():
    proof = "P(A ∪ B)\n<= P(A) + P(B)  by the union bound\n<= {}  by assumption"
    checks = [
        check_proof(f"P(A ∪ B) <= {b}", proof.format(b), ["P(A) <= p", "P(B) <= p"]) for b in ("2p", "p")
    ]
    assert [check.valid for check in checks] == [True, False]
