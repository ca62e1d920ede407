"""]proof shows a derivation with a mark on each line."""

import pytest

BAYES = """]proof
claim: P(A | B) = P(B | A) P(A) / P(B)
rules: product rule; algebra
P(A | B)
= P(A ∩ B) / P(B)  by definition of conditional probability
= P(B | A) P(A) / P(B)  by product rule
"""


def test_a_valid_proof_has_a_tick_on_each_line(kernel):
    reply = kernel.run(BAYES)
    assert reply.html.count('aria-label="holds"') == 3
    assert "the claim follows" in reply.html


def test_a_broken_proof_is_output_and_says_where_and_why(kernel):
    reply = kernel.run(BAYES.replace("∩", "∪"))
    assert reply.status == "ok"
    assert "Line 2 is the first to fail." in reply.html
    assert "This step is false. Roll a die" in reply.html


def test_givens_and_withheld_rules_count(kernel):
    proof = "claim: P(A, B) = P(A) P(B)\n{}P(A, B)\n= P(A) P(B) by independence"
    assert "the claim follows" in kernel.run("]proof\n" + proof.format("given: A ⊥ B\n")).html
    assert "is false" in kernel.run("]proof\n" + proof.format("")).html
    assert "may not use" in kernel.run("]proof\n" + proof.format("given: A ⊥ B\nrules: algebra\n")).html


def test_alone_it_lists_the_rules(kernel):
    assert "linearity of expectation" in kernel.run("]proof").text


@pytest.mark.parametrize(
    ("source", "said"), [("]proof\nP(A)", "claim:"), ("]proof\nclaim: P(A\nP(A)", "never closed")]
)
def test_a_missing_or_unreadable_claim_is_an_error(kernel, source, said):
    assert said in kernel.run(source).error


def test_a_pasted_derivation_has_its_slip_found(kernel):
    reply = kernel.run("]proof\ngiven: X ⊥ Y\nVar(X - Y) &= Var(X) + Var(-Y) \\\\\n&= Var(X) - Var(Y)")
    assert "Line 2 is the first to fail." in reply.html


def test_a_named_proof_can_be_cited_only_while_it_holds(kernel):
    later = "]proof\nclaim: P(C|A) P(A) = P(A|C) P(C)\nP(C|A) P(A)\n= P(A|C) P(C)  by my flip"
    named = BAYES.replace("rules:", "name: my flip\nrules:")
    kernel.run(named)
    assert "the claim follows" in kernel.run(later).html
    kernel.run(named.replace("∩", "∪"))
    assert "is not a rule" in kernel.run(later).html
