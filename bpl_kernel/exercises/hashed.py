"""Numbers that can be recognised, within a tolerance, without being stored.

The line is cut into cells as wide as the accepted interval, placed so that the interval is one of them.
Only a hash of that cell's index is kept. This stops reading the answer off; it cannot stop guessing.
"""

import math
from fractions import Fraction

from bpl_kernel.exercises.kind import short_hash

Real = int | Fraction | float


def decade(number: Real) -> int:
    """The power of ten of `number`'s leading digit."""
    size = abs(Fraction(number))
    return math.floor(math.log10(size.numerator) - math.log10(size.denominator)) if size else 0


def hash_number(number: Real, tolerance: Fraction, salt: str) -> list[str]:
    if tolerance == 0 or not _finite(number):
        return [short_hash(salt, _exactly(number))]
    width = 2 * tolerance
    index, phase = divmod(Fraction(number) - tolerance, width)
    return [short_hash(salt, index), str(width), str(phase)]


def hash_share(number: Real, share: Fraction, salt: str) -> list[str]:
    """Within `share` of `number`. The line is one of logarithms, where a cell's width gives nothing away."""
    low, high = math.log1p(-share), math.log1p(share)
    # A decimal at the very edge is inside, whichever way binary rounds it.
    half = Fraction((high - low) / 2) * (1 + Fraction(1, 10**9)) + Fraction(1, 10**13)
    return [*hash_number(_logarithm(number) + (low + high) / 2, half, salt + _sign(number)), "log"]


def _sign(number: Real) -> str:
    return "+" if number > 0 else "-" if number < 0 else "0"


def _logarithm(number: Real) -> float:
    size = abs(Fraction(number)) or Fraction(1, 7)
    return math.log(size.numerator) - math.log(size.denominator)


def fits(number: Real, hashed: list[str], salt: str) -> bool:
    if hashed[-1] == "log":
        return _finite(number) and fits(_logarithm(number), hashed[:-1], salt + _sign(number))
    if len(hashed) == 1:
        return hashed[0] == short_hash(salt, _exactly(number))
    if not _finite(number):
        return False
    index, rest = divmod(Fraction(number) - Fraction(hashed[2]), Fraction(hashed[1]))
    return hashed[0] == short_hash(salt, index) or (rest == 0 and hashed[0] == short_hash(salt, index - 1))


def _finite(number: Real) -> bool:
    return not isinstance(number, float) or math.isfinite(number)


def _exactly(number: Real) -> str:
    return "{:x}/{:x}".format(*number.as_integer_ratio()) if _finite(number) else str(number)
