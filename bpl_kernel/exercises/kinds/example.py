"""“Give an example of …”: BPL whose last value must meet the author's conditions."""

from collections.abc import Iterator
from typing import ClassVar

from bpl_kernel.exercises import agreement
from bpl_kernel.exercises.conditions import ConditionKind
from bpl_kernel.exercises.kind import AnswerKey, Context, ExerciseError, Remark, Verdict, short_hash
from bpl_kernel.exercises.markup import code
from bpl_kernel.exercises.program import must_run
from bpl_kernel.interpreter.values import Value, literal

MAX_ITEMS = 5000
_LAZY = ("0", "1", "⍬", "$n")


class Example(ConditionKind):
    noun: ClassVar[str] = "the student's value as `answer`"

    def instructions(self) -> str:
        return f"Answer in BPL. The value of your last line is your example.{self.rules()}"

    def _value(self, answer: str, context: Context) -> Value:
        run = self.run(answer, (), context)
        must_run(run)
        if run.own.value is None:
            raise ExerciseError("its last line should give an array or a number, not a function")
        return run.own.value

    def make_key(self, answer: str, context: Context) -> AnswerKey:
        self.check_conditions(f"answer←{literal(self._value(answer, context))}", context)
        return None

    def make_wrong_key(self, answer: str, context: Context) -> AnswerKey:
        return short_hash(context.salt, agreement.meaning(self._value(answer, context)))

    def matches(self, key: AnswerKey, answer: str, context: Context) -> bool:
        value = self.run(answer, (), context).own.value
        return value is not None and key == short_hash(context.salt, agreement.meaning(value))

    def remarks(self, answer: str, context: Context) -> Iterator[Remark]:
        model = agreement.meaning(self._value(answer, context))
        for lazy in _LAZY:
            if lazy != model and self.judged(f"answer←{lazy}", "", context).credit:
                yield Remark(f"{code(lazy)} meets every condition; add a `must:` if it is no example")

    def mark(self, key: AnswerKey, answer: str, context: Context) -> Verdict:
        run = self.run(answer, (), context)
        if run.failure:
            return run.verdict()
        if (value := run.own.value) is None:
            return Verdict(0, "Your last line should give a value, not a function.", meaning="no value")
        if sum(1 for _ in agreement.leaves(value)) > MAX_ITEMS:
            message = (
                f"An example with more than {MAX_ITEMS:,} items is not checked. Can you find a smaller one?"
            )
            return Verdict(0, message, undecided=True)
        return run.concluded(self.judged(f"answer←{literal(value)}", agreement.shown(value), context))
