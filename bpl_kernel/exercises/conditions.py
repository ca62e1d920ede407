"""What the kinds that are marked by `must:` conditions share."""

from typing import ClassVar

from pydantic import Field

from bpl_kernel.exercises import agreement
from bpl_kernel.exercises.kind import Context, ExerciseError, Verdict
from bpl_kernel.exercises.markup import code
from bpl_kernel.exercises.program import ProgramKind
from bpl_kernel.interpreter.syntax import check_nesting
from bpl_kernel.interpreter.values import Value
from bpl_kernel.interpreter.worker import LimitError, Outcome, Step


class ConditionKind(ProgramKind):
    noun: ClassVar[str]

    must: tuple[str, ...] = Field(min_length=1)
    otherwise: tuple[str, ...] = Field((), alias="else")

    def _outcomes(self, assignments: str, context: Context) -> list[Outcome]:
        """The conditions run apart from the student's code, so that none of its names can reach them."""
        opening, _ = self.opening(context)
        steps = [*opening, Step(assignments), *(Step(text, "must", wanted=True) for text in self.must)]
        return context.worker.run(steps, self.seconds)[-len(self.must) :]

    def check_conditions(self, assignments: str, context: Context) -> None:
        """Raise the author's error unless the model, which makes `assignments`, meets each of them."""
        check_nesting("\n".join(self.must), "must")
        for text, outcome in zip(self.must, self._outcomes(assignments, context), strict=True):
            if outcome.error:
                sees = f"A condition sees {self.noun}, and the names of `given:`, `load:` and `data:`."
                raise ExerciseError(f"`must: {text}` fails on it: {outcome.error}\n{sees}")
            if outcome.value is None or not set(agreement.leaves(outcome.value)) <= {0, 1}:
                shown = "a function" if outcome.value is None else agreement.shown(outcome.value)
                raise ExerciseError(f"`must: {text}` should give true or false, and gives {shown}")
            if not _holds(outcome.value):
                raise ExerciseError(f"it does not meet `must: {text}`")

    def judged(self, assignments: str, read: str, context: Context) -> Verdict:
        try:
            outcomes = self._outcomes(assignments, context)
        except LimitError as error:
            return Verdict(
                0, f"Checking it {error.message}. Can you find a smaller one?", read, undecided=True
            )
        for index, outcome in enumerate(outcomes):
            if not _holds(outcome.value):
                told = "".join(self.otherwise[index : index + 1])
                message = told or f"It does not meet the condition {code(self.must[index])}."
                if outcome.error:
                    message += f"\n\nThe check cannot be worked out on it ({code(outcome.error.message)})."
                return Verdict(0, message, read, f"condition {index + 1}")
        return Verdict(1, read=read, meaning="right")


def _holds(value: Value | None) -> bool:
    return value is not None and set(agreement.leaves(value)) == {1}
