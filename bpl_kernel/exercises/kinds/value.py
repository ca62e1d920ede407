"""BPL whose last value must be the model's."""

import math
from fractions import Fraction
from itertools import count
from typing import Any

from pydantic import Field

from bpl_kernel.exercises import agreement
from bpl_kernel.exercises.hashed import allowance, fits, hash_number
from bpl_kernel.exercises.kind import AnswerKey, Context, ExerciseError, Verdict, short_hash
from bpl_kernel.exercises.program import ProgramKind, must_run
from bpl_kernel.interpreter.values import Number, from_json, to_json

MAX_ITEMS = 5000
NOT_EXACT = (
    "The numbers are right, but they should be exact. One plain number in a calculation makes decimals, "
    "so write each as `1r6` or `3ₓ`."
)


class Value(ProgramKind):
    tolerance: float | None = Field(None, gt=0)
    exact: bool = False

    def instructions(self) -> str:
        within = f", to within {self.tolerance:g}" if self.tolerance else ", in exact numbers" * self.exact
        return f"Answer in BPL. The value of your last line is marked{within}.{self.rules()}"

    def make_key(self, answer: str, context: Context) -> AnswerKey:
        run = self.run(answer, (), context)
        must_run(run)
        if run.own.value is None:
            raise ExerciseError("its last line should give an array or a number, not a function")
        # Another probe means another seed.
        if agreement.meaning(self.run(answer, ("0",), context).own.value) != agreement.meaning(run.own.value):
            raise ExerciseError("its value is random; draw from `•rand SEED`, or make this a sampler")
        leaves = list(agreement.leaves(run.own.value))
        if len(leaves) > MAX_ITEMS:
            raise ExerciseError(f"its value has more than {MAX_ITEMS} items; ask for a summary of it")
        places = count()
        return {
            "form": to_json(agreement.replace_leaves(run.own.value, lambda _: next(places))),
            "items": [self._hashed(leaf, f"{context.salt}:{place}") for place, leaf in enumerate(leaves)],
        }

    def make_wrong_key(self, answer: str, context: Context) -> AnswerKey:
        run = self.run(answer, (), context)
        return {"fails": run.failure} if run.failure else self.make_key(answer, context)

    def _hashed(self, leaf: Number | str, salt: str) -> list[str]:
        if isinstance(leaf, str | complex):
            return [short_hash(salt, agreement.meaning(leaf))]
        if isinstance(leaf, float) and not math.isfinite(leaf):
            return hash_number(leaf, Fraction(0), salt)
        return hash_number(leaf, Fraction(str(self.tolerance)) if self.tolerance else allowance(leaf), salt)

    def _difference(self, key: AnswerKey, value: Any, context: Context) -> str | None:
        def same(leaf: Number | str, place: int) -> bool:
            salt, hashed = f"{context.salt}:{place}", key["items"][place]
            return (
                hashed == self._hashed(leaf, salt)
                if isinstance(leaf, str | complex)
                else fits(leaf, hashed, salt)
            )

        return agreement.difference(value, from_json(key["form"]), same)

    def mark(self, key: AnswerKey, answer: str, context: Context) -> Verdict:
        run = self.run(answer, (), context)
        if run.failure:
            return run.verdict()
        value = run.own.value
        if value is None:
            return Verdict(0, "Your last line should give a value, not a function.", meaning="no value")
        read, meaning = agreement.shown(value), short_hash(agreement.meaning(value))
        if (difference := self._difference(key, value, context)) is not None:
            return Verdict(0, difference + run.note, read, meaning)
        if self.exact and not agreement.is_exact(value):
            return Verdict(0.5, NOT_EXACT, read, "not exact")
        return Verdict(1, read=read, meaning=meaning)

    def matches(self, key: AnswerKey, answer: str, context: Context) -> bool:
        run = self.run(answer, (), context)
        if "fails" in key:
            return bool(run.failure == key["fails"])
        return run.own.value is not None and self._difference(key, run.own.value, context) is None
