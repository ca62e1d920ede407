"""No shipped exercise can be passed by a known wrong answer, or by copying from a lab."""

import re

import pytest
from lessons import CHAMBERS, EVERY, commands, exercises
from support import chambers

from bpl_kernel.exercises.checker import mark_answer
from bpl_kernel.exercises.compiling import compile_exercise
from bpl_kernel.exercises.kind import Context
from bpl_kernel.interpreter.worker import Worker
from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.widgets import open_lab


@pytest.fixture(scope="module")
def context():
    with Worker() as worker:
        yield Context(worker)


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(folder.name for folder in CHAMBERS.iterdir()))
def test_verify_warns_of_no_weak_check(name):
    assert "Warning" not in chambers("verify", name, "--no-run").stdout


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("kl-function", "divergence←{+/((⍺>0)∧⍵>0)#⍺×⍟⍺÷⍵}"),
        ("loaded-die", "3r5"),
        ("scores", "score←{[t u j]←•index[2 ≢⍵ ⊢/⍴⍵] ⋄ :(⍺.[t j]+.×⍠j⁝⍵.[u j])÷√≢j}"),
        ("distances", "apart←{[n d m]←•index[≢⍺ 2 3] ⋄ :+/⍠d⁝⊼⍺.[n d]-⍵.[m d]}"),
        ("sample-bernoulli", "coin←{(10×⍺)>¿⍵⍴10}"),
    ],
)
def test_an_answer_that_fits_only_the_easy_inputs_is_not_right(context, name, answer):
    draft = next(draft for draft in exercises(EVERY) if draft.id == name)
    assert mark_answer(compile_exercise(draft, context).for_student(), answer, context).state != "right"


def test_no_lab_shows_an_answer(context):
    extra = {"gan": {"mu": "0", "sigma": "1"}, "lln": {"dist": "bernoulli"}}
    for path in EVERY:
        for name in {command.arguments[0] for command in commands([path], "lab")} - {"uncertainty"}:
            frames = [open_lab(name, Workspace(), options).show() for options in ({}, extra.get(name, {}))]
            shown = " ".join(text for frame in frames for text in (*frame.formulas, frame.description))
            decimals = set(re.findall(r"-?\d+(?:\.\d+|/\d+)", shown.replace("−", "-")))
            for draft in exercises([path]):
                if type(draft.kind).__name__ == "Number":
                    exercise = compile_exercise(draft, context)
                    right = [x for x in decimals if mark_answer(exercise, x, context).state == "right"]
                    assert not right, (name, draft.id)
            assert not re.search(r"log 4|p_\{data\}\(x\) \+|p>g\.roll", shown + frames[1].code), name
