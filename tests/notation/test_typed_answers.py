"""Answers as keyboards and word processors spell them, and what a student is told in plain text."""

import pytest
from notation.exercising import Built

from bpl_kernel.exercises.feedback import as_text


@pytest.mark.parametrize(
    ("key", "answer", "state"),
    [
        ("34650", "34,650", "right"),
        ("34650", "34,560", "wrong"),
        ("34.65", "34,650", "unmarked"),
        ("34650", "34\u202f650\r\n", "right"),
        ("-12.5", "−１２．５", "right"),
        ("1/2", "“0.5”", "right"),
        ("1/2", "0·5", "right"),
        ("10", "2·5", "right"),
    ],
)
def test_a_number_is_asked_about_only_where_its_reading_could_cost_the_mark(key, answer, state):
    assert Built(f"kind: number\nanswer: {key}").mark(answer).state == state


def test_the_plain_text_of_a_marked_proof_says_why_its_line_fails():
    built = Built("kind: proof\nclaim: E[2X] = 2E[X]\nanswer: E[2X]\n  = 2E[X]  by linearity")
    assert "true, but not by algebra" in as_text(built.mark("E[2X]\n= 2E[X]  by algebra"))
