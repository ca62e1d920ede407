"""A number, typed as people write them: exact, or within a stated tolerance."""

import math
import re
from decimal import Decimal
from fractions import Fraction

from pydantic import Field

from bpl_kernel.exercises.hashed import Real, decade, fits, hash_number
from bpl_kernel.exercises.kind import AnswerKey, Context, ExerciseError, Kind, Verdict
from bpl_kernel.exercises.markup import code
from bpl_kernel.notation import NotationError, read_number

_BEFORE_RESULT = re.compile(r"\A[^$]*(?:(?<![<>!])=|≈|\\approx)")


class Number(Kind):
    tolerance: Decimal = Field(Decimal(0), ge=0)

    def instructions(self) -> str:
        if self.tolerance:
            return f"Type a number, to within {self.tolerance:f}."
        return "Type an exact number: a fraction such as `5/8`, a decimal, a percentage or some arithmetic."

    def make_key(self, answer: str, context: Context) -> AnswerKey:
        try:
            number = read_number(answer)
        except NotationError as error:
            raise ExerciseError(f"it is not a number: {error}") from None
        unit = Fraction(10) ** decade(number) if isinstance(number, Fraction) or math.isfinite(number) else 0
        tolerance = Fraction(self.tolerance or (unit / 10**12 if isinstance(number, float) else 0))
        near = max(3 * tolerance, Fraction(unit) / 20)
        return {
            "right": hash_number(number, tolerance, context.salt),
            "near": hash_number(number, near, context.salt),
        }

    def mark(self, key: AnswerKey, answer: str, context: Context) -> Verdict:
        try:
            # Working may come first, as in `5/9 * 4/8 = 5/18`.
            number = read_number(_BEFORE_RESULT.sub("", answer))
        except NotationError as error:
            return Verdict(
                0, "That could not be read as a number." + code(f"{error}\n\n"), meaning="not a number"
            )
        read = _written(number)
        if fits(number, key["right"], context.salt):
            return Verdict(1, read=read, meaning=read)
        if fits(number / 100, key["right"], context.salt) or fits(number * 100, key["right"], context.salt):
            advice = "That is out by a factor of 100. Check whether you mean a percentage or a proportion."
        elif fits(-number, key["right"], context.salt):
            advice = "Check the sign."
        elif fits(number, key["near"], context.salt):
            wanted = (
                f"to within {self.tolerance:f}" if self.tolerance else "exactly; a fraction needs no rounding"
            )
            advice = f"That is close, but it is wanted {wanted}."
        else:
            advice = ""
        return Verdict(0, read=read, meaning=read, advice=advice)


def _written(number: Real) -> str:
    if isinstance(number, float):
        return f"{number:.10g}"
    if max(abs(number.numerator), number.denominator) < 10**9:
        decimal = f"{float(number):.4g}"
        about = "" if Fraction(decimal) == number else "about "
        if not about and number.denominator > 1000:
            return decimal
        return str(number) if number.denominator == 1 else f"{number} ({about}{decimal})"
    return f"about {Decimal(number.numerator) / Decimal(number.denominator):.10g}"
