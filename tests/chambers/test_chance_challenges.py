"""Each lab challenge of Chamber 8 is marked right at just those settings where its lab shows the goal met."""

import re

import numpy as np
import pytest
from lessons import CHANCE, exercises

from bpl_kernel.exercises.checker import mark_answer
from bpl_kernel.exercises.compiling import compile_exercise
from bpl_kernel.exercises.kind import Context
from bpl_kernel.interpreter.worker import Worker
from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.widgets import open_lab


def shown(lab, line):
    """The last number of one of the lab's formulas."""
    return float(
        re.findall(r"−?[\d.]*\d|∞", lab.show().formulas[line])[-1].replace("−", "-").replace("∞", "inf")
    )


def jumped(lab):
    picks = "only" in lab.show().description
    lab.move("gap", lab["gap"] - 0.3)
    return picks and "both" in lab.show().description


def loses(lab):
    while lab.press("train"):
        pass
    plain, dropped = lab.errors[-1][1]
    return dropped > 2 * plain


CHALLENGES = {
    "even-odds": (
        [f"prior={k / 1000}" for k in range(85, 98)],
        lambda lab: 0.49 <= shown(lab, 0) <= 0.51,
    ),
    "results-cancel": (
        [f"sensitivity={s} fpr={f}" for s in (0.7, 0.9) for f in (0.09, 0.1, 0.11, 0.3)],
        lambda lab: shown(lab, 0) == 0.2,
    ),
    "middle-of-the-bell": (
        [f"a={-1 - k:.2f} b={k - 1:.2f}" for k in (0.95, 0.97, 0.99, 1, 1.02, 1.05)],
        lambda lab: 0.95 <= shown(lab, 0) <= 0.96,
    ),
    "accuracy-error": ([f"p={p}" for p in (0.6, 0.89, 0.9, 0.91)], lambda lab: shown(lab, 1) == 0.03),
    "design-a-fan": ([f"mu=-1 sigma={s}" for s in (1, 1.9, 2, 2.1)], lambda lab: shown(lab, 1) / 2 == 0.1),
    "lopsided-kl": (
        [f"p1={p} q1=1 q2={q}" for p in (0.1, 0.5) for q in (0, 0.01, 0.03, 0.05, 1)],
        lambda lab: np.inf > shown(lab, 0) > 2 * shown(lab, 1),
    ),
    "where-it-jumps": ([f"gap={gap}" for gap in (4.8, 5, 5.1, 5.3, 5.4, 8)], jumped),
    "mask-to-order": (
        [f"mask={mask} p={p}" for mask in ("bernoulli", "scaled") for p in (0.5, 0.79, 0.8, 0.81)],
        lambda lab: " 1, obs" in lab.show().formulas[1] and " 0.25, obs" in lab.show().formulas[2],
    ),
    "dropout-loses": ([f"noise={noise}" for noise in (0, 0.05, 0.065, 0.07, 0.1, 0.3)], loses),
}
DRAFTS = {draft.id: draft for draft in exercises(CHANCE) if type(draft.kind).__name__ == "Lab"}


@pytest.fixture(scope="module")
def context():
    with Worker() as worker:
        yield Context(worker)


@pytest.mark.parametrize("name", DRAFTS)
def test_the_mark_agrees_with_the_lab(context, name):
    answers, goal = CHALLENGES[name]
    exercise, workspace = compile_exercise(DRAFTS[name], context), Workspace()
    lab, *opening = DRAFTS[name].kind.lab.split()

    def met(answer):
        return bool(
            goal(open_lab(lab, workspace, dict(word.split("=") for word in opening + answer.split())))
        )

    marks = {answer: mark_answer(exercise, answer, context).state == "right" for answer in answers}
    assert marks == {answer: met(answer) for answer in answers}
    assert set(marks.values()) == {True, False}
