"""Formulas are paired with their words, with credit for each pair."""

import pytest
from notation.exercising import Built

from bpl_kernel.exercises.kind import ExerciseError

FIELDS = """kind: reading
points: 3
answer: P(A|B)
  P(A, B)
  E[X]^2 :: the mean of X, squared
decoys: P(B|A); E[X^2]
wrong: P(A|B) :: P(B|A)
why: What is known comes last.
"""
RIGHT = ["the probability of A given B", "the probability of A and B", "the mean of X, squared"]


@pytest.fixture(scope="module")
def built():
    return Built(FIELDS)


def letters(built, *readings):
    lines = built.exercise.question.splitlines()
    return [next(line[5] for line in lines if line.endswith(f"** {words}")) for words in readings]


def test_it_is_fit_to_release_and_starts_with_the_numbers(built):
    assert built.faults == []
    assert built.exercise.starter.split() == ["1:", "2:", "3:"]
    assert built.mark(built.exercise.starter).state == "blank"


@pytest.mark.parametrize(
    "layout", ["1: {}\n2: {}\n3: {}", "{}, {}, {}", "1{} 2{} 3{}", "3. {2}\n1) {0}\n2 - {1}"]
)
def test_the_right_pairs_earn_the_marks_however_they_are_laid_out(built, layout):
    assert built.mark(layout.format(*letters(built, *RIGHT))).score == 3
    assert built.mark(layout.format(*letters(built, *RIGHT)).upper()).score == 3


def test_each_pair_earns_its_share_and_a_misconception_is_named(built):
    mark = built.mark(" ".join(letters(built, "the probability of B given A", *RIGHT[1:])))
    assert mark.score == 2
    assert mark.message.startswith("What is known comes last.")
    assert "Look again at 1 " in mark.message


def test_a_number_left_blank_costs_only_its_share(built):
    assert built.mark("1: \n2: {}\n3: ".format(*letters(built, RIGHT[1]))).score == 1


@pytest.mark.parametrize("answer", ["{0} {0} {0}", "1: z", "9: a", "1: a\n1: b", "no idea", "1" * 9000])
def test_guessing_one_letter_throughout_or_nonsense_earns_nothing(built, answer):
    mark = built.mark(answer.format(*letters(built, RIGHT[0])))
    assert mark.score == 0
    assert "letter" in mark.message


def test_the_students_copy_does_not_say_which_readings_are_decoys(built):
    assert "decoys" not in built.file


@pytest.mark.parametrize("fields", ["answer: P(A)", "answer: P(A|B)\n  Pr[A given B]", "answer: P(A)\n  P(B"])
def test_an_authors_slip_is_explained(fields):
    with pytest.raises(ExerciseError):
        Built(f"kind: reading\n{fields}")
