"""BPL whose last value must be the model's."""

import math
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import count
from typing import Any, TypeAlias

from bpl_kernel.exercises import agreement
from bpl_kernel.exercises.hashed import decade, fits, hash_number, hash_share
from bpl_kernel.exercises.kind import AnswerKey, Context, ExerciseError, Remark, Verdict, short_hash
from bpl_kernel.exercises.program import ProgramKind, must_run
from bpl_kernel.exercises.tolerance import Margin, Tolerance
from bpl_kernel.interpreter.values import Array, Number, from_json, to_json

Hashed: TypeAlias = list[str] | dict[str, list[str]]
"""A list for a character or an infinity, and for any item of a format 1 key."""
MAX_ITEMS = 5000
NOT_EXACT = (
    "The numbers are right, but they should be exact. One plain number in a calculation makes decimals, "
    "so write each as `1r6` or `3ₓ`."
)


class Value(ProgramKind):
    tolerance: Tolerance = Margin()
    exact: bool = False

    def instructions(self) -> str:
        within = f", to within {self.tolerance}" if self.tolerance else ", in exact numbers" * self.exact
        return f"Answer in BPL. The value of your last line is marked{within}.{self.rules()}"

    def make_key(self, answer: str, context: Context) -> AnswerKey:
        run = self.run(answer, (), context)
        must_run(run)
        if run.own.value is None:
            raise ExerciseError("its last line should give an array or a number, not a function")
        # Another probe means another seed.
        if agreement.meaning(self.run(answer, ("0",), context).own.value) != agreement.meaning(run.own.value):
            raise ExerciseError(
                "its value is random; draw from `•rand SEED`, or make this a sampler of estimates"
            )
        leaves = list(agreement.leaves(run.own.value))
        if len(leaves) > MAX_ITEMS:
            raise ExerciseError(f"its value has more than {MAX_ITEMS} items; ask for a summary of it")
        places = count()
        sized = zip(leaves, self._rounding_errors(answer, context), strict=True)
        return {
            "form": to_json(agreement.replace_leaves(run.own.value, lambda _: next(places))),
            "items": [self._hashed(*pair, f"{context.salt}:{place}") for place, pair in enumerate(sized)],
        }

    def make_wrong_key(self, answer: str, context: Context) -> AnswerKey:
        run = self.run(answer, (), context)
        return {"fails": run.failure} if run.failure else self.make_key(answer, context)

    def remarks(self, answer: str, context: Context) -> Iterator[Remark]:
        if any(self._rounding_errors(answer, context)):
            yield Remark(
                "its value, or an item of it, is only rounding error, and is marked as 0. "
                "Write `answer:` so that it is exactly 0, or give a `tolerance:`"
            )

    def _rounding_errors(self, answer: str, context: Context) -> list[bool]:
        value = self.run(answer, (), context).own.value
        assert value is not None
        is_suspect = not self.tolerance.around(0) and agreement.has_small_floats(value)
        rough = self.in_single_precision(answer, (), context).own.value if is_suspect else None
        return agreement.rounding_errors(value, rough)

    def _hashed(self, leaf: Number | str, is_rounding_error: bool, salt: str) -> Hashed:
        if isinstance(leaf, str):
            return [short_hash(salt, agreement.meaning(leaf))]
        if isinstance(leaf, float) and not math.isfinite(leaf):
            return hash_number(leaf, Fraction(0), salt)
        if self.tolerance.share and not is_rounding_error and leaf and not isinstance(leaf, complex):
            no_imaginary_part = hash_number(0, agreement.allowance(0), f"{salt}j")
            return {"real": hash_share(leaf, self.tolerance.share, salt), "imag": no_imaginary_part}
        if isinstance(leaf, float) and is_rounding_error:
            leaf, gap = 0.0, max(agreement.allowance(0), Fraction(10) ** (decade(leaf) + 3))
        else:
            gap = agreement.allowance(leaf, self.tolerance)
        hashed = {"real": hash_number(leaf.real, gap, salt), "imag": hash_number(leaf.imag, gap, f"{salt}j")}
        if isinstance(leaf, int | Fraction) and not self.tolerance:
            hashed["exact"] = hash_number(leaf, Fraction(0), salt)
        return hashed

    def _difference(self, key: AnswerKey, value: Any, context: Context) -> str | None:
        def same(leaf: Number | str, place: int) -> bool:
            return _recognises(key["items"][place], leaf, f"{context.salt}:{place}")

        return agreement.difference(value, from_json(key["form"]), same)

    def mark(self, key: AnswerKey, answer: str, context: Context) -> Verdict:
        run = self.run(answer, (), context)
        if run.failure:
            return run.verdict()
        value = run.own.value
        if value is None:
            return Verdict(0, "Your last line should give a value, not a function.", meaning="no value")
        read, meaning = agreement.shown(value), short_hash(agreement.meaning(value))
        difference = self._difference(key, value, context)
        if difference is not None and not self._fits_format_1(key, answer, context):
            return run.concluded(Verdict(0, difference, read, meaning))
        if self.exact and not agreement.is_exact(value):
            return run.concluded(Verdict(0.5, NOT_EXACT, read, "not exact"))
        return run.concluded(Verdict(1, read=read, meaning=meaning))

    def _fits_format_1(self, key: AnswerKey, answer: str, context: Context) -> bool:
        """Such a key was worked out with no regard to generators, so the same answer must be too."""
        if any(isinstance(item, dict) for item in key["items"]):
            return False
        plain = replace(context, surroundings=context.surroundings.without_effects, memo={})
        value = self.run(answer, (), plain).own.value
        return value is not None and self._difference(key, value, context) is None

    def quoted(self, answer: str, cell: str, context: Context) -> str:
        value = self.run(answer, (), context).own.value
        if cell:
            places = [int(text) - 1 if text.strip().isdecimal() else -1 for text in cell.split(",")]
            shape = value.shape if isinstance(value, Array) else ()
            if len(places) != len(shape) or not all(0 <= a < n for a, n in zip(places, shape, strict=True)):
                raise ExerciseError(f"its value has no item [{cell}], counting from 1")
            assert isinstance(value, Array)
            value = value.items[sum(at * math.prod(shape[axis + 1 :]) for axis, at in enumerate(places))]
        if isinstance(value, float) and math.isfinite(value):
            return f"{Decimal(f'{value:.12g}'):f}"
        if isinstance(value, int | Fraction):
            return str(Fraction(value))
        raise ExerciseError("its value is not one real number; name an item, as in <<part-id[2]>>")

    def matches(self, key: AnswerKey, answer: str, context: Context) -> bool:
        run = self.run(answer, (), context)
        if "fails" in key:
            return bool(run.failure == key["fails"])
        return run.own.value is not None and self._difference(key, run.own.value, context) is None


def _recognises(hashed: Hashed, leaf: Number | str, salt: str) -> bool:
    if isinstance(hashed, list):
        if isinstance(leaf, str | complex):
            return hashed == [short_hash(salt, agreement.meaning(leaf))]
        return fits(leaf, hashed, salt)
    if isinstance(leaf, str):
        return False
    if "exact" in hashed and isinstance(leaf, int | Fraction):
        return fits(leaf, hashed["exact"], salt)
    return fits(leaf.real, hashed["real"], salt) and fits(leaf.imag, hashed["imag"], f"{salt}j")
