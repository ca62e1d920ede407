"""A formula is marked on its meaning and its form, from a copy that does not hold it."""

import pytest
from notation.exercising import Built

from bpl_kernel.exercises.kind import ExerciseError
from bpl_kernel.exercises.markup import render

BAYES = """kind: formula
using: P(B|A); P(A); P(B)
answer: P(B|A) P(A) / P(B)
wrong: P(B|A) P(A)
why: That is the top of the fraction.
"""


@pytest.fixture(scope="module")
def bayes():
    return Built(BAYES)


def test_it_is_fit_to_release_and_says_what_form_is_wanted(bayes):
    assert bayes.faults == []
    assert r"using only $P(B \mid A)$, $P(A)$, $P(B)$ and numbers" in bayes.exercise.question


@pytest.mark.parametrize("answer", [r"\frac{\Pr[A]\Pr[B \mid A]}{\Pr[B]}", "P(A)/P(B)*P(B given A)"])
def test_any_spelling_earns_the_marks(bayes, answer):
    assert bayes.mark(answer).state == "right"


@pytest.mark.parametrize("answer", ["P(A|B)", "P(A|B∩B)", "P(A,B)/P(B)", "1-P(A'|B)", "E[1_A|B]*0 + P(A|B)"])
def test_typing_the_question_back_earns_nothing(bayes, answer):
    assert bayes.mark(answer).score == 0


def test_the_right_value_in_the_wrong_form_is_told_so(bayes):
    assert "right value, but not the form" in bayes.mark("P(A|B)").message


def test_a_wrong_answer_gets_its_mistake_a_counterexample_and_how_it_was_read(bayes):
    mark = bayes.mark("P(B|A)")
    assert "goes after the bar" in mark.message
    assert "yours gives 1/3, the answer is 1/2" in mark.message
    assert mark.read == r"$P(B \mid A)$, “the probability of B given A”"


def test_the_authors_misconception_is_matched_on_meaning(bayes):
    assert bayes.mark("P(A ∩ B)").message.startswith("That is the top of the fraction.")


def test_wrong_answers_that_mean_the_same_are_grouped(bayes):
    assert bayes.mark("P(B|A)").meaning == bayes.mark("P(A,B)/P(A)").meaning != bayes.mark("P(A)").meaning


def test_the_students_copy_does_not_hold_the_answer():
    built = Built("kind: formula\nwithout: Var\nanswer: E[X^2] - E[X]^2")
    assert "X^2" not in built.file
    assert built.mark("Cov(X, X)").state == "wrong"
    assert built.mark("E[(X - EX)^2]").state == "right"


def test_givens_are_shown_and_used():
    built = Built("kind: formula\ngiven: r ~ Bernoulli(p)\nusing: p\nanswer: p(1-p)")
    assert r"You are given $r \sim \mathrm{Bernoulli}(p)$" in built.exercise.question
    assert "right value" in built.mark("Var(r)").message
    assert built.mark("p - p²").state == "right"


def test_a_translation_must_be_direct():
    built = Built("kind: formula\nform: same\nanswer: P(A | B ∩ C)")
    assert built.mark("Pr[A | C, B]").state == "right"
    assert "directly" in built.mark("P(A,B,C)/P(B,C)").message


def test_a_draw_may_write_its_variance_as_a_square_but_must_name_the_variable():
    built = Built("kind: formula\nform: same\nanswer: X ~ N(2, 9)")
    assert [built.mark(text).state for text in ("X ~ N(2, 3^2)", "x ~ N(2, 9)")] == ["right", "wrong"]
    assert built.mark("Z ~ N(2, 9)").message == "Yours gives Z ∼ Normal(2, 9)."


def test_a_construct_can_be_required():
    built = Built("kind: formula\nneeds: sum\nwithout: E\nanswer: sum_x x p(x)")
    assert [built.mark(text).state for text in ("Σ_x p(x) x", "E[X]", "sum_x p(x) E[X]")] == [
        "right",
        "wrong",
        "wrong",
    ]


def test_an_answer_with_a_bend_that_the_key_lacks_is_caught():
    assert Built("kind: formula\nform: any\nanswer: c").mark("|c|").state == "wrong"


@pytest.mark.parametrize(
    "answer", ["P(A|B", "<script>x</script>", "9^(9^(9^9))", "(" * 500, r"\sum_{k=1}^{10^9} k"]
)
def test_bad_text_gets_a_message_and_stays_text(bayes, answer):
    mark = bayes.mark(answer)
    assert mark.score == 0
    assert "could not be" in mark.message
    assert "<script>" not in render(mark.message)


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ("answer: p", "typing the question back"),
        ("form: any\nanswer: P(A", "never closed"),
        ("using: P(\nanswer: p", "never closed"),
        ("form: any\nsymbols: r thing\nanswer: r", "cannot be declared"),
    ],
)
def test_an_authors_slip_is_explained(fields, said):
    with pytest.raises(ExerciseError, match=said):
        Built(f"kind: formula\n{fields}")


def test_a_model_answer_that_breaks_its_own_form_is_a_fault():
    assert "does not earn full marks" in Built("kind: formula\nwithout: E\nanswer: E[X]").faults[0]


DISCRIMINATOR = "kind: formula\nusing: p_data(x); p_g(x)\nanswer: p_data(x) / (p_data(x) + p_g(x))"
RATIO = "p_data(x)/(p_data(x)+p_g(x))"
DIVERGENCE = "kind: formula\nneeds: E\nanswer: E_{x~p}[log(p(x)/q(x))]"
SCALED = "kind: formula\nusing: Var(X); a; b\nanswer: a^2 Var(X)"
PRODUCT_RULE = "kind: formula\nform: any\nanswer: P(A,B) = P(A) P(B)"


@pytest.mark.parametrize(
    ("fields", "answer"),
    [
        (BAYES, "P(A|B) = P(B|A)P(A)/P(B)"),
        (BAYES, "P(A|B) = P(A,B)/P(B) = P(B|A)P(A)/P(B)"),
        (DISCRIMINATOR, f"D^*(x) = {RATIO}"),
        (DISCRIMINATOR, f"D_G^*(x) = {RATIO}"),
        (DIVERGENCE, "KL(p||q) = E_{x~p}[log p(x) - log q(x)]"),
        (SCALED, "Var(aX+b) = a^2 Var(X)"),
        (
            "kind: formula\nwithout: given; p(y)\nanswer: p(x,y)/sum_x p(x,y)",
            "p(x|y) = p(x,y)/(sum_x p(x,y))",
        ),
        ("kind: formula\nform: same\nanswer: P(A and not B)", "P(A) - P(A,B) = P(A, B')"),
        (PRODUCT_RULE, "P(A) P(B) = P(A and B)"),
    ],
)
def test_an_equation_for_what_was_asked_is_marked_on_its_right_side(fields, answer):
    assert Built(fields).mark(answer).state == "right"


@pytest.mark.parametrize(
    ("fields", "answer", "told"),
    [
        (BAYES, "P(A|B) = P(A|B)", "not the form"),
        (BAYES, "P(B|A)P(A)/P(B) = P(A|B)", "not the form"),
        (BAYES, "P(A|B) = P(B|A)", "after the bar"),
        (BAYES, "P(A|B) = P(B|A)P(A)", "top of the fraction"),
        (BAYES, "P(B|A) = P(B|A)P(A)/P(B)", "does not hold"),
        (BAYES, "P(A|B) = P(A) = P(B|A)P(A)/P(B)", "does not hold"),
        (BAYES, "P(A|B) < P(B|A)P(A)/P(B)", "one side"),
        (DISCRIMINATOR, f"p_g(x) = {RATIO}", "does not hold"),
        (DISCRIMINATOR, f"D^*(y) = {RATIO}", "does not hold"),
        (DISCRIMINATOR, f"1 - D(x) = {RATIO}", "does not hold"),
        ("kind: formula\nform: any\nanswer: N(2, 9)", "x = N(2, 9)", "does not hold"),
        (SCALED, "b = a^2 Var(X)", "does not hold"),
        (DIVERGENCE, "E_{x~p}[log(p(x)/q(x))] = KL(p||q)", "not the form"),
        (PRODUCT_RULE, "P(A|B) = P(A) P(B)", "yours gives"),
    ],
)
def test_an_equation_lets_nothing_wrong_through(fields, answer, told):
    mark = Built(fields).mark(answer)
    assert mark.score == 0
    assert told in mark.message


@pytest.mark.parametrize(
    ("fields", "answer", "told"),
    [
        (DIVERGENCE, "E_{x~p}[log(p/q)]", "write p(x)"),
        (DISCRIMINATOR, "p_data/(p_data+p_g)", r"write p\_data(x)"),
        ("kind: formula\nneeds: E\nanswer: E[(X-1)^2]", "E[p*(X-1)^2]", "already weights"),
        (DIVERGENCE, "E_{x~p}[p(x) log(p(x)/q(x))]", "already multiplies"),
        ("kind: formula\nneeds: sum\nanswer: sum_x x p(x)", "sum_x x", "A plain sum does not"),
        ("kind: formula\ngiven: r ~ Bernoulli(p)\nusing: p\nanswer: p(1-p)", "p", "yours gives"),
    ],
)
def test_a_slip_with_the_weights_is_told_for_what_it_is(fields, answer, told):
    assert told in Built(fields).mark(answer).message


def test_a_ratio_inside_a_function_is_heard_as_inside():
    assert "the log of the ratio of p of x to q of x" in Built(DIVERGENCE).mark("log(p(x)/q(x))").read


@pytest.mark.parametrize("answer", ["P(A but not B)", r"P(A \ B)", r"P(A \setminus B)"])
def test_a_difference_of_events_is_a_spelling_of_and_not(answer):
    assert Built("kind: formula\nform: same\nanswer: P(A ∩ B^c)").mark(answer).state == "right"


@pytest.mark.parametrize(
    ("key", "answer", "state"),
    [
        ("5/36", "5/36 ≈ 0.139", "right"),
        ("5/36", "5/36 ≈ 0.5", "unmarked"),
        ("1/8", "1/8 (0.125)", "right"),
        ("7/8", "sum_{k=1}^{3} (1/2)^k", "right"),
        ("3/2", "1.5 coins", "right"),
        ("0.3", "3 in 10", "right"),
        ("10000", "10,000", "right"),
        ("2/5", "2/5 or 0.4", "right"),
        ("2/5", "2 out of 5", "right"),
        ("2/5", "3 out of 5", "wrong"),
    ],
)
def test_numbers_as_people_write_them(key, answer, state):
    assert Built(f"kind: number\nanswer: {key}").mark(answer).state == state
