"""Builds an exercise from an author's cell, and marks answers on the copy that a student would get."""

import json

from bpl_kernel.exercises.cells import command_of
from bpl_kernel.exercises.checker import check
from bpl_kernel.exercises.draft import read_drafts
from bpl_kernel.exercises.exercise import Exercise
from bpl_kernel.exercises.kind import Bench
from bpl_kernel.exercises.sealing import faults, seal


class Built:
    def __init__(self, fields: str) -> None:
        self.bench = Bench()
        (draft,) = read_drafts(command_of(f"]exercise one\nask: The question.\n{fields}"))
        sealed = seal(draft, self.bench)
        self.model = sealed.model
        self.faults = list(faults(draft, sealed, self.bench))
        self.file = json.dumps(sealed.for_student().to_json(), ensure_ascii=False)
        self.exercise = Exercise.from_json(json.loads(self.file))

    def mark(self, answer: str):
        return check(self.exercise, answer, self.bench)
