import json

import pytest

from bpl_kernel.exercises.cells import Cell, command_of
from bpl_kernel.exercises.checker import mark_answer
from bpl_kernel.exercises.compiling import compile_exercise
from bpl_kernel.exercises.draft import read_drafts
from bpl_kernel.exercises.exercise import Exercise
from bpl_kernel.exercises.helpers import Surroundings
from bpl_kernel.exercises.kind import Context
from bpl_kernel.interpreter.worker import Worker


@pytest.fixture(scope="module")
def worker():
    with Worker() as running:
        yield running


@pytest.fixture
def mark(worker):
    def marked(fields, answer, above=(), below=(), hidden=True, name="e"):
        (draft,) = read_drafts(command_of(f"]exercise {name}\nask: ?\n{fields}"))
        exercise = compile_exercise(draft, Context(worker))
        exercise = exercise if hidden else exercise.for_student()
        cells = [
            Cell(f"cell {i}", source) for i, source in enumerate([*above, f"]answer e\n{answer}", *below])
        ]
        stored = Exercise.from_json(json.loads(json.dumps(exercise.to_json())))
        return mark_answer(
            stored, answer, Context(worker, Surroundings(cells), len(above), can_be_mended=not hidden)
        )

    return marked
