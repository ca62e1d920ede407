"""A proof exercise passes any valid route, and gives partial credit that padding cannot raise."""

import pytest
from notation.exercising import Built

from bpl_kernel.exercises.kind import Context, ExerciseError
from bpl_kernel.exercises.kinds.proof import Proof

FIELDS = """kind: proof
points: 3
claim: Var(X) = E[X^2] - E[X]^2
rules: definition of variance; linearity of expectation; algebra
answer: Var(X)
  = E[(X - E[X])^2]  by definition of variance
  = E[X^2 - 2X E[X] + E[X]^2]  by algebra
  = E[X^2] - E[X]^2  by linearity of expectation
wrong: E[(X - E[X])^2]
  = E[X^2 + E[X]^2]  by algebra
why: A square of a difference has a middle term.
"""
OPENING = "Var(X)\n= E[(X - E[X])^2]  by definition of variance\n"


@pytest.fixture(scope="module")
def built():
    return Built(FIELDS)


def test_it_is_fit_to_release_and_states_the_claim_and_the_rules(built):
    assert built.faults == []
    assert built.exercise.starter == "Var(X)\n"
    assert r"$$\mathrm{Var}(X) = " in built.exercise.question
    assert (
        "You may cite: definition of variance; linearity of expectation; algebra." in built.exercise.question
    )


def test_the_students_copy_does_not_hold_the_proof(built):
    assert "X - E" not in built.file


def test_another_route_from_the_other_end_earns_the_marks(built):
    mark = built.mark("E[X²] − E[X]²\n= E[(X − EX)²] by Linearity\n= Var X by def of variance")
    assert mark.score == 3
    assert mark.html.count('aria-label="holds"') == 3


def test_each_line_has_a_mark_and_a_bad_one_has_its_reason(built):
    mark = built.mark(OPENING + "= E[X^2] - E[X]^2  by algebra")
    assert (mark.state, mark.score) == ("partly", 1)
    assert "Line 3 is the first to fail." in mark.message
    assert "true, but not by algebra" in mark.html
    assert [mark.html.count(f'aria-label="{said}"') for said in ("holds", "fails")] == [2, 1]


def test_padding_does_not_raise_the_credit(built):
    padding = "".join(f"= E[(X - E[X])^2] + {k} - {k}  by algebra\n" for k in range(1, 12))
    assert built.mark(OPENING + padding).score == built.mark(OPENING).score == 1
    assert built.mark("Var(X)\n= Var(X) + 0  by algebra\n= 1 * Var(X)  by algebra").score == 0


def test_the_authors_misconception_is_matched_wherever_it_comes(built):
    assert built.mark(OPENING + "= E[E[X]² + X²]  by expanding").message.startswith(
        "A square of a difference"
    )


def test_a_students_text_stays_text(built):
    mark = built.mark("Var(X)\n= <b>1</b>  by <script>x</script>")
    assert mark.score == 0
    assert "<b>" not in mark.html
    assert "<script>" not in mark.html


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ("claim: E[2X] = 2E[X]\nanswer: E[2X]\n  = 2E[X] by algebra", "line 2 of the proof fails"),
        ("claim: E[2X]\nanswer: E[2X]", "one equation"),
        ("claim: a = a\nrules: luck\nanswer: a", "not a rule"),
    ],
)
def test_an_authors_slip_is_explained(fields, said):
    with pytest.raises(ExerciseError, match=said):
        Built(f"kind: proof\n{fields}")


def test_a_step_that_cannot_be_checked_waits_for_a_person(built):
    detour = "= E[(X - E[X])^2] + 0 ∫ a da  by algebra\n"
    mark = built.mark(OPENING + detour + "= E[X^2] - E[X]^2  by linearity")
    assert (mark.state, mark.score) == ("unmarked", 0)


def test_a_format_1_key_keeps_a_valid_proof_and_says_what_it_cannot_do():
    kind, key = Proof(claim="Var(X) = E[X^2] - E[X]^2"), ["9a0972d0a4cd525a", "4ed49c3743ac5398"]
    assert kind.mark(key, OPENING + "= E[X^2] - E[X]^2  by linearity", Context()).credit == 1
    assert "A fresh copy will" in kind.mark(key, OPENING, Context()).message


def test_a_result_that_the_author_names_can_be_cited():
    proof = "Var(2X)\n  = E[4X^2] - E[2X]^2  by the first lemma\n  = 4 E[X^2] - 4 E[X]^2  by linearity\n"
    fields = "kind: proof\nclaim: Var(2X) = 4 E[X^2] - 4 E[X]^2\nrules: linearity\nresults: {}\nanswer: "
    cited = Built(fields.format("the first lemma: Var(X) = E[X^2] - E[X]^2") + proof)
    assert cited.faults == []
    assert "the first lemma" in cited.exercise.question
    with pytest.raises(ExerciseError, match="could not be shown to be true"):
        Built(fields.format("the first lemma: Var(X) = E[X^2]") + proof)


def test_a_derivation_needs_no_reasons_and_must_show_its_working():
    derivation = Built(
        "kind: proof\nreasons: no\nclaim: Var(X) = E[X^2] - E[X]^2\n"
        "answer: Var(X)\n  = E[(X - E[X])^2]\n  = E[X^2] - E[X]^2\n"
    )
    middles = ["= E[X^2 - 2X E[X] + E[X]^2]\n", "", "= Var(X) + 0\n", "= E[X X] - E[X]^2\n", "= E[X^2]\n"]
    marks = [derivation.mark(f"Var(X)\n{middle}= E[X^2] - E[X]^2") for middle in middles]
    assert [mark.score for mark in marks] == [1, 0, 0, 0, 0]
    assert "Show the steps between" in marks[1].message
