"""Reads the author's `]problem` cell: the stem, and what its parts share."""

from dataclasses import dataclass

from bpl_kernel.exercises import variants
from bpl_kernel.exercises.cells import Command
from bpl_kernel.exercises.exercise import Part
from bpl_kernel.exercises.fields import Fields, check_fields, fields_of, id_of, texts_of
from bpl_kernel.exercises.kind import ExerciseError, Kind
from bpl_kernel.exercises.loading import Loading
from bpl_kernel.exercises.program import ProgramKind
from bpl_kernel.exercises.variants import BLANK, Variant, variants_of
from bpl_kernel.interpreter.errors import BplError
from bpl_kernel.interpreter.worker import Worker

SINGLE = ("title", "ask", "load", "symbols")
REPEATED = ("given", "data", *variants.FIELDS)


@dataclass(frozen=True)
class Problem:
    id: str
    fields: Fields
    variants: list[Variant]

    def _given(self, in_bpl: bool) -> str:
        """A `given:` that assigns is BPL. Any other is a fact in notation."""
        return "\n".join(text for text in texts_of(self.fields, "given") if ("←" in text) == in_bpl)

    @property
    def loading(self) -> Loading:
        return Loading(dict(self.fields).get("load", ""), texts_of(self.fields, "data"))

    @property
    def shown(self) -> set[str]:
        """The names whose values a student sees in it."""
        return {blank for _, text in self.fields for blank in BLANK.findall(text)}

    def part(self, variant: Variant, letter: str, points: float) -> Part:
        single = dict(self.fields)
        title, stem = (variant.fill(single.get(name, "")) for name in ("title", "ask"))
        cells = [*map(variant.fill, self.loading.cells()), variant.fill(self._given(True), "bpl")]
        return Part(self.id, letter, title, stem, points, tuple(filter(None, cells)))

    def shared_with(self, kind: type[Kind], own: Fields) -> Fields:
        """A part's `own` fields, after those of the problem's that its kind can use."""
        single = dict(self.fields)
        shared = {name: single.get(name, "") for name in ("load", "symbols")}
        shared["given"] = self._given(issubclass(kind, ProgramKind))
        shared = {name: text for name, text in shared.items() if text and name in kind.model_fields}
        merged = [(name, "\n".join([text, *texts_of(own, name)])) for name, text in shared.items()]
        data = [("data", line) for line in self.loading.data]
        return [*merged, *data, *(pair for pair in own if pair[0] not in shared)]


def read_problem(command: Command, worker: Worker, only: dict[str, str] | None = None) -> Problem:
    name, fields = id_of(command), fields_of(command)
    for field in ("kind", "answer", "points", "hint", "solution"):
        if texts_of(fields, field):
            raise ExerciseError(
                f"`{field}:` belongs to a part; move it to an `]exercise` cell with `of: {name}`"
            )
    check_fields(fields, SINGLE, REPEATED, "a problem")
    if not dict(fields).get("ask"):
        raise ExerciseError("add a line `ask: …`, with what its parts have in common")
    problem = Problem(name, fields, variants_of(name, fields, worker, only))
    for variant in problem.variants:
        problem.part(variant, "", 0)
        loading = Loading(variant.fill(problem.loading.load), [*map(variant.fill, problem.loading.data)])
        try:
            loading.names(worker)
        except BplError as error:
            raise ExerciseError(error.message) from None
    return problem
