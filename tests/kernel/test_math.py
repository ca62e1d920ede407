"""]math shows a formula typeset, in words, in BPL and as a value."""

import pytest

DIE = 'die←["p":6⍴÷6 "A":0=2|1+⍳6 "B":4≤1+⍳6 "X":1+⍳6]'


def test_a_formula_is_typeset_said_and_written_in_bpl(kernel):
    reply = kernel.run("]math\nP(A|B)")
    assert r"\(\displaystyle P(A \mid B)\)" in reply.html
    assert 'aria-label="the probability of A given B"' in reply.html
    assert "P(A∧B) ÷ P(B)" in reply.html


def test_over_a_record_it_has_an_exact_value_and_its_bpl_runs(kernel):
    kernel.run(DIE)
    text = kernel.run("]math die\nVar(X)").text
    assert "35/12" in text
    code = text.partition("BPL")[2].partition("Value")[0]
    assert kernel.run(code).text.strip() == "2.916666667"


def test_outcomes_are_equally_likely_if_no_probabilities_are_given(kernel):
    kernel.run('even←["X":1+⍳6]')
    text = kernel.run("]math even\nE[X] + P(Ω)").text
    assert "9/2" in text
    assert kernel.run(text.partition("BPL")[2].partition("Value")[0]).text.strip() == "4.5"


def test_strings_are_labels(kernel):
    kernel.run('sky←["p":[0.3 0.1 0.6] "X":["rain" "rain" "dry"] "Y":[1 0 0]]')
    text = kernel.run("]math sky\nP(Y = 1 | X = rain)").text
    assert "3/4" in text
    assert kernel.run(text.partition("BPL")[2].partition("Value")[0]).text.strip() == "0.75"


def test_a_comparison_stays_text_in_the_page(kernel):
    assert "<b" not in kernel.run("]math\nP(a<b<X)").html


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("]math\nP(A|B", "P(A|B\n ^"),
        ("]math", "Put a formula"),
        ("]math P(A|B)", "line under"),
        ("]math nothing\nP(A)", "nothing is not defined"),
        ("]math three\nP(A)", "not a record"),
        ("]math loose\nP(A)", "needs brackets of its own"),
        ("]math table\nP(A)", "Ravel it"),
    ],
)
def test_bad_input_is_explained(kernel, source, said):
    kernel.run('three←3 ⋄ table←["p":[2 2]⍴0.25] ⋄ loose←["p":0.5 0.5]')
    reply = kernel.run(source)
    assert reply.status == "error"
    assert said in reply.error
