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
    code = text.partition("BPL")[2].partition("NumPy")[0]
    assert kernel.run(code).text.strip() == "2.916666667"


def test_outcomes_are_equally_likely_if_no_probabilities_are_given(kernel):
    kernel.run('even←["X":1+⍳6]')
    text = kernel.run("]math even\nE[X] + P(Ω)").text
    assert "9/2" in text
    assert kernel.run(text.partition("BPL")[2].partition("NumPy")[0]).text.strip() == "4.5"


def test_strings_are_labels(kernel):
    kernel.run('sky←["p":[0.3 0.1 0.6] "X":["rain" "rain" "dry"] "Y":[1 0 0]]')
    text = kernel.run("]math sky\nP(Y = 1 | X = rain)").text
    assert "3/4" in text
    assert kernel.run(text.partition("BPL")[2].partition("NumPy")[0]).text.strip() == "0.75"


def test_the_workspace_supplies_values_and_the_bpl_runs_in_it(kernel):
    kernel.run("M←[1 2 3⋄4 5 6] ⋄ [r c]←•index⍴M ⋄ beta_1←10")
    text = kernel.run("]math\n$$ s_r = \\beta_1 \\sum_c M_{rc}, $$").text
    assert "Value  60  150" in text
    assert "M is a matrix (from its value)" in text
    assert kernel.run(text.partition("BPL")[2].partition("NumPy")[0] + "\ns").text.strip() == "60 150"


def test_a_record_supplies_values(kernel):
    kernel.run('net←["W":[1 2⋄3 4] "x":[1 1]]')
    text = kernel.run("]math net\nWx").text
    assert "net.W+.×net.x" in text
    assert "Value  3  7" in text


def test_what_stands_in_the_way_of_a_value_is_named(kernel):
    kernel.run("U←[2 3]⍴1 ⋄ h←1 2 ⋄ big←20000⍴1")
    assert "needs a value for g and η" in kernel.run("]math\ng + η h").text
    assert "a 2×3 matrix is multiplied by a vector of length 2" in kernel.run("]math\nU h").text
    assert "big has more than 10,000 items" in kernel.run("]math\n2 \\mathrm{big}").text


def test_a_symbols_line_corrects_a_guess(kernel):
    assert "u, open bracket" in kernel.run("]math\nu(a + b)").text
    assert "u of the quantity a plus b" in kernel.run("]math\nsymbols: u function\nu(a + b)").text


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
