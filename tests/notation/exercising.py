"""Builds an exercise from an author's cell, and marks answers on the copy that a student would get."""

import json

from bpl_kernel.exercises.cells import command_of
from bpl_kernel.exercises.checker import mark_answer
from bpl_kernel.exercises.compiling import compile_exercise, faults
from bpl_kernel.exercises.draft import read_drafts
from bpl_kernel.exercises.exercise import Exercise
from bpl_kernel.exercises.kind import Context


class Built:
    def __init__(self, fields: str) -> None:
        self.context = Context()
        (draft,) = read_drafts(command_of(f"]exercise one\nask: The question.\n{fields}"))
        sealed = compile_exercise(draft, self.context)
        self.model = sealed.model
        self.faults = list(faults(draft, sealed, self.context))
        self.file = json.dumps(sealed.for_student().to_json(), ensure_ascii=False)
        self.exercise = Exercise.from_json(json.loads(self.file))

    def mark(self, answer: str):
        return mark_answer(self.exercise, answer, self.context)
