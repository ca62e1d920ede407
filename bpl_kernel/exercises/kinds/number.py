"""A number, typed as people write them: exact, or within a stated tolerance."""

import math
import re
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import ClassVar

from bpl_kernel.exercises.hashed import Real, decade, fits, hash_number, hash_share
from bpl_kernel.exercises.kind import AnswerKey, Context, ExerciseError, Kind, Language, Verdict
from bpl_kernel.exercises.markup import code
from bpl_kernel.exercises.tolerance import Margin, Tolerance
from bpl_kernel.notation import NotationError, read_number
from bpl_kernel.notation.comparing.answers import answer_in
from bpl_kernel.notation.errors import Ambiguous, NotComputable
from bpl_kernel.notation.numbers import Offered, offered_number
from bpl_kernel.notation.setting import Setting
from bpl_kernel.notation.writing.latex import to_latex

_NOT_BPL = "This answer is not BPL, so `!` is a factorial. Write `(4 choose 3)`, and `^` for a power."
_LEAD = re.compile(r"[≤≥<>:]=?|\\[lg]eq?\b|[^\W\d]{2} ")
_BPL = re.compile(r"[⍵⍺←⍳≢⍴]|\*¯|[a-z]{2}\.[a-z]{2}|[+×]/|\d\s+[a-z]{2,}\s+[\d¯]")


class Number(Kind):
    language: ClassVar[Language] = "notation"
    follows: ClassVar[bool] = True

    tolerance: Tolerance = Margin()

    def instructions(self) -> str:
        if self.tolerance:
            return (
                f"Type a number, to within {self.tolerance}{' of its size' * self.tolerance.is_percentage}."
            )
        return "Type an exact number: a fraction such as `5/8`, a decimal, a percentage or some arithmetic."

    def make_key(self, answer: str, context: Context) -> AnswerKey:
        try:
            number = read_number(answer)
        except NotationError as error:
            raise ExerciseError(f"it is not a number: {error}") from None
        unit = Fraction(10) ** decade(number) if isinstance(number, Fraction) or math.isfinite(number) else 0
        if share := self.tolerance.share:
            shares = {"right": share, "near": max(share, min(3 * share, Fraction(1, 2)))}
            return {name: hash_share(number, each, context.salt) for name, each in shares.items()}
        tolerance = Fraction(self.tolerance.amount or (unit / 10**12 if isinstance(number, float) else 0))
        near = max(3 * tolerance, Fraction(unit) / 20)
        return {
            "right": hash_number(number, tolerance, context.salt),
            "near": hash_number(number, near, context.salt),
        }

    def mark(self, key: AnswerKey, answer: str, context: Context) -> Verdict:
        def is_right(number: Real) -> bool:
            return fits(number, key["right"], context.salt)

        try:
            offered = offered_number(answer, is_right)
        except (Ambiguous, NotComputable) as error:
            message = "I cannot tell what number that is. Mend it, and it is marked at once."
            return Verdict(0, message + code(f"{error}\n\n"), undecided=True)
        except NotationError as error:
            if _ends_rightly(answer, key, context.salt):
                message = "It ends with the right number, but I cannot read the rest. Give only the number."
                return Verdict(0, message, undecided=True)
            if _BPL.search(answer):
                message = (
                    "This answer is not run as BPL. Work it out in another cell, and type the number here."
                )
                return Verdict(0, message, meaning="not a number")
            message = "That could not be read as a number."
            return Verdict(0, message + code(f"{error}\n\n"), meaning="not a number")

        read = _written(offered.value)
        if offered.disagreeing:
            message = (
                f"It gives two values that do not agree: {_written(offered.disagreeing[0])} is not {read}."
            )
            undecided = any(map(is_right, (offered.value, *offered.disagreeing)))
            return Verdict(0, f"{message} Keep the one that you mean.", read, read, undecided=undecided)
        working = "An earlier side of your equation has another value." * offered.false_working
        if is_right(offered.value) or (self.tolerance and any(map(is_right, offered.agreeing))):
            return Verdict(1, working, read, read)
        advice = _NOT_BPL if re.search(r"\d!\d", answer) else self._advice(offered, key, context.salt)
        return Verdict(0, working, read, read, advice=advice)

    def quoted(self, answer: str, cell: str, context: Context) -> str:
        if cell:
            raise ExerciseError("a number has no cells; leave out the square brackets")
        try:
            offered = offered_number(answer)
            if offered.disagreeing:
                raise ExerciseError("it gives two values")
            if isinstance(value := offered.value, float):
                return to_latex(answer_in(answer, Setting()).formula)
            return (
                str(value) if 10**9 % value.denominator or value.denominator == 1 else f"{_decimal(value):f}"
            )
        except (NotationError, ValueError) as error:
            raise ExerciseError(f"it is not a number: {error}") from None

    def worked_out(self, answer: str) -> str:
        value = read_number(answer)
        if isinstance(value, Fraction) and max(abs(value.numerator), value.denominator) < 10**9:
            return self.quoted(answer, "", Context())
        beside = f"{answer} ≈ {float(value):.6g}"
        with suppress(NotationError):
            if (offered := offered_number(beside)).value == value and not offered.disagreeing:
                return beside
        return answer

    def _advice(self, offered: Offered, key: AnswerKey, salt: str) -> str:
        number = offered.value
        if fits(number / 100, key["right"], salt) or fits(number * 100, key["right"], salt):
            return "That is out by a factor of 100. Check whether you mean a percentage or a proportion."
        if fits(-number, key["right"], salt):
            return "Check the sign."
        if not fits(number, key["near"], salt) or not (self.tolerance or offered.rounded):
            return ""
        if self.tolerance:
            return f"That is close, but it is wanted to within {self.tolerance}."
        return "That is close, but it is wanted exactly. A fraction or some arithmetic will do."


def _ends_rightly(answer: str, key: AnswerKey, salt: str) -> bool:
    """As a bound does, such as `n ≥ 1068` or `at most 0.04`."""
    for lead in list(_LEAD.finditer(answer))[-3:]:
        with suppress(NotationError):
            if fits(read_number(answer[lead.end() :]), key["right"], salt):
                return True
    return False


def _written(number: Real) -> str:
    if isinstance(number, float):
        return f"{number:.10g}"
    if max(abs(number.numerator), number.denominator) < 10**9:
        decimal = f"{float(number):.4g}"
        about = "" if Fraction(decimal) == number else "about "
        if not about and number.denominator > 1000:
            return decimal
        return str(number) if number.denominator == 1 else f"{number} ({about}{decimal})"
    return f"about {_decimal(number):.10g}"


def _decimal(number: int | Fraction) -> Decimal:
    return Decimal(number.numerator) / Decimal(number.denominator)
