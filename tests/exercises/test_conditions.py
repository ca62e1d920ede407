"""Examples, graded labs, samplers with statistics, and choices with more than one right answer."""

import pytest

from bpl_kernel.controls.files import declared_controls, lab_files
from bpl_kernel.controls.settings import Button
from bpl_kernel.exercises.kind import ExerciseError
from bpl_kernel.widgets.catalogue import lab_class

EXAMPLE = (
    "kind: example\ngiven: mean←{(+/⍵)÷≢⍵}\nmust: 3=≢answer\nelse: Give three.\n"
    "must: (mean answer)>1⊃<answer\nelse: The mean is not above the median.\nanswer: 0 0 3"
)
LAB = (
    "kind: lab\nlab: bayes fpr=0.2\nmust: 0.01>|(prior×sensitivity)-(1-prior)×fpr\nelse: Compare the areas.\n"
    "answer: prior=0.1 sensitivity=0.9 fpr=0.1"
)
PAIRS = "kind: sampler\nname: f\ncall: f n\nstatistic: +/draws\nstatistic: -/draws\nanswer: f←{¿[⍵ 2]⍴6}"
ESTIMATE = "kind: sampler\nname: f\ncall: {}\nanswer: f←{{(+/¿⍵⍴0)÷⍵}}"


def test_any_example_that_meets_the_conditions_is_right(mark):
    assert mark(EXAMPLE, "x←1 2\nx,100", hidden=False).state == "right"
    assert mark(EXAMPLE, "1 2").message == "Give three."
    assert mark(EXAMPLE, "1 2 3").message == "The mean is not above the median."
    assert mark(EXAMPLE, '"abc"').state == "wrong"


def test_a_students_names_do_not_reach_the_conditions(mark):
    assert mark(EXAMPLE, "mean←{99}\n1 2 3").state == "wrong"
    assert mark(EXAMPLE, "x", above=["mean←{99}", "x←1 2 3+0×mean 1"]).state == "wrong"


@pytest.mark.parametrize(
    ("lines", "mend"),
    [
        ("must: answer>5", "does not meet `must: answer>5`"),
        ("must: answer+1", "true or false"),
        ("must: lesson answer", "A condition sees"),
        ("else: No.\nmust: answer>0", "should follow the `must:`"),
    ],
)
def test_an_authors_condition_is_checked(mark, lines, mend):
    with pytest.raises(ExerciseError, match=mend):
        mark(f"kind: example\nanswer: 3\n{lines}", "1")


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        ("prior=0.5 sensitivity=0.3 fpr=0.3", ""),
        ("prior = 50%,\nSensitivity = 1/5", ""),
        ("]lab bayes prior=0.5 sensitivity=0.2 for e", ""),
        ("prior=0.5", "Compare the areas."),
        ("prior=2 sensitivity=0 fpr=0", "prior must be from 0 to 1"),
        ("prio=0.5", "Did you mean prior?"),
        ("prior=0.5 prior=0.2", "set twice"),
        ("0.5", "name=value"),
    ],
)
def test_lab_settings_are_held_to_the_controls_and_the_conditions(mark, answer, told):
    marked = mark(LAB, answer, hidden=False)
    assert (marked.state == "right") == (not told) and told in marked.message


def test_a_condition_sees_menus_and_numbered_controls(mark):
    fields = 'kind: lab\nlab: kl\nmust: (mode≡"outcomes")∧p_1=q_1\nanswer: p1=0.75'
    assert [mark(fields, text).score for text in ("q1=0.5", "q1=0.5 mode=normals", "q1=0.4")] == [1, 0, 0]


@pytest.mark.parametrize("name", lab_files())
def test_a_labs_declared_controls_are_those_that_it_opens_with(name):
    assert declared_controls(name) == [c for c in lab_class(name).controls if not isinstance(c, Button)]


def test_pairs_are_marked_on_each_statistic(mark):
    assert mark(PAIRS, "f←{⍉[2 ⍵]⍴¿(2×⍵)⍴6}", hidden=False).state == "right"
    assert "`+/draws`" in mark(PAIRS, "f←{a←¿⍵⍴6 ⋄ ⍉[a⋄a]}").message
    assert "`-/draws`" in mark(PAIRS, "f←{<⍤1⊢¿[⍵ 2]⍴6}").message
    assert "should give an array of shape 7 2" in mark(PAIRS, "f←{¿[2 ⍵]⍴6}").message


@pytest.mark.parametrize("call", ["f 100", "f n\nstatistic: draws"])
def test_the_exact_constant_does_not_pass_for_an_estimate(mark, call):
    fields = ESTIMATE.format(call)
    assert mark(fields, "f←{1-(+/¿⍵⍴0)÷⍵}").state == "right"
    assert "every time" in mark(fields, "f←{0.5}").message
    assert mark(fields, "f←{0.5+1E¯6×0.5-¿0}").state == "wrong"
    assert mark(fields, "f←{(+/¿10⍴0)÷10}").state == "wrong"


def test_a_path_is_marked_on_its_statistics(mark):
    fields = "kind: sampler\nname: f\ncall: f 20\nstatistic: ⌈/draws\nanswer: f←{+\\¯1+2×¿⍵⍴2}"
    assert [mark(fields, text).state for text in ("f←{+\\1-2×¿⍵⍴2}", "f←{¯1+2×¿⍵⍴2}")] == ["right", "wrong"]


@pytest.mark.parametrize("right", ["a or c", "a\nwrong: c\ncredit: 1"])
def test_more_than_one_choice_may_earn_full_credit(mark, right):
    fields = f"kind: choice\noption: A\noption: B\noption: C\nanswer: {right}"
    assert [mark(fields, text, hidden=False).score for text in ("a", "b", "c", "a, c")] == [1, 0, 1, 0]
