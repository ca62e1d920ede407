"""The kinds of number. Python's own operators work on any mixture of them.

An int or a `Fraction` is exact. An `Approx` is a float, an mpmath number or a NumPy array of floats (a batch
of quadrature points), with a bound on its error. A `Dual` carries a derivative. A `Poly` is a polynomial in
random variables, whose expectation follows from their moments.
"""

import math
from contextvars import ContextVar
from fractions import Fraction
from functools import cache
from typing import Any, TypeAlias

from bpl_kernel.notation.errors import TooLarge, Undefined

Scalar: TypeAlias = Any  # one of the kinds above; as a truth value, a bool or a NumPy array of them
Atom: TypeAlias = tuple[int, str]  # a random variable: the depth of its expectation, and its key
Monomial: TypeAlias = tuple[tuple[Atom, int], ...]

DIGITS = 60
PRECISE: ContextVar[bool] = ContextVar("precise", default=False)  # whether to use mpmath for floats
EXACT = (int, Fraction, bool)
_TINY = 1e-305  # what underflow can lose
MAX_TERMS = 6000


class Need(Exception):
    """Raised where a random variable must have an actual value. Its expectation then tries each in turn."""

    def __init__(self, atom: Atom) -> None:
        self.atom = atom


class NotBatchable(Exception):
    """Raised where one number is wanted and a batch of them, or a derivative's carrier, has arrived."""


@cache
def mp() -> Any:
    import mpmath

    context = mpmath.mp.clone()
    context.dps = DIGITS
    return context


def is_batch(x: object) -> bool:
    return getattr(x, "ndim", 0) > 0


def rounding(v: Any) -> Any:
    """How far rounding may have moved `v`."""
    return abs(v) * 2.3e-16 + _TINY if hasattr(v, "ndim") or type(v) is float else abs(v) * 10.0**-DIGITS


def inexact(x: Scalar, beside: "Approx | None" = None) -> "Approx":
    """`x` with an error bound, and with as many digits as what it is `beside`."""
    if type(x) is Approx:
        return x
    precise = PRECISE.get() or (beside is not None and hasattr(beside.v, "_mpf_"))
    v = mp().mpf(x.numerator) / x.denominator if precise else x.numerator / x.denominator
    return Approx(v, 0.0 if type(x) is int and -(2**53) < x < 2**53 else rounding(v))


class Approx:
    __slots__ = ("e", "v")

    def __init__(self, v: Any, e: Any) -> None:
        self.v, self.e = v, e

    def __add__(self, other: Scalar) -> Scalar:
        if type(other) is not Approx:
            if type(other) not in EXACT:
                return NotImplemented
            if not other:
                return self
            other = inexact(other, self)
        v = self.v + other.v
        return Approx(v, self.e + other.e + rounding(v))

    def __mul__(self, other: Scalar) -> Scalar:
        if type(other) is not Approx:
            if type(other) not in EXACT:
                return NotImplemented
            if other in (0, 1):
                return self if other else 0
            other = inexact(other, self)
        v = self.v * other.v
        return Approx(v, (abs(self.v) + self.e) * other.e + abs(other.v) * self.e + rounding(v))

    def __neg__(self) -> "Approx":
        return Approx(-self.v, self.e)

    def __sub__(self, other: Scalar) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar) -> Scalar:
        return -self + other

    __radd__, __rmul__ = __add__, __mul__

    def reciprocal(self) -> "Approx":
        if not is_batch(self.v) and abs(self.v) <= 2 * self.e:
            if self.v or self.e > 1e-290:
                raise Undefined("This divides by zero.")
            raise OverflowError
        v = 1 / self.v
        return Approx(v, 2 * self.e * v * v + rounding(v))


class Dual:
    """`value` + `slope`·ε. The newest derivative has the highest `tag`, and is outermost."""

    __slots__ = ("slope", "tag", "value")

    def __init__(self, value: Scalar, slope: Scalar, tag: int) -> None:
        self.value, self.slope, self.tag = value, slope, tag

    def __add__(self, other: Scalar) -> Scalar:
        if type(other) is Dual and other.tag >= self.tag:
            if other.tag > self.tag:
                return other + self
            return Dual(self.value + other.value, self.slope + other.slope, self.tag)
        return Dual(self.value + other, self.slope, self.tag)

    def __mul__(self, other: Scalar) -> Scalar:
        if type(other) is Dual and other.tag >= self.tag:
            if other.tag > self.tag:
                return other * self
            slope = self.value * other.slope + self.slope * other.value
            return Dual(self.value * other.value, slope, self.tag)
        return Dual(self.value * other, self.slope * other, self.tag)

    def __neg__(self) -> "Dual":
        return Dual(-self.value, -self.slope, self.tag)

    def __sub__(self, other: Scalar) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar) -> Scalar:
        return -self + other

    __radd__, __rmul__ = __add__, __mul__


class Poly:
    """Its coefficients are exact or `Approx`. A `Dual` holds polynomials, and never the reverse."""

    __slots__ = ("terms",)

    def __init__(self, terms: dict[Monomial, Scalar]) -> None:
        self.terms = terms

    @classmethod
    def of(cls, atom: Atom) -> "Poly":
        return cls({((atom, 1),): 1})

    def need(self) -> Need:
        """Asks for the innermost variable's value."""
        return Need(max(atom for monomial in self.terms for atom, _ in monomial))

    def __add__(self, other: Scalar) -> Scalar:
        if type(other) is Dual:
            return NotImplemented
        terms = dict(self.terms)
        for monomial, c in other.terms.items() if type(other) is Poly else [((), other)]:
            terms[monomial] = terms[monomial] + c if monomial in terms else c
        return _tidied(terms)

    def __mul__(self, other: Scalar) -> Scalar:
        if type(other) is Dual:
            return NotImplemented
        if type(other) is not Poly:
            return _tidied({monomial: c * other for monomial, c in self.terms.items()})
        if len(self.terms) * len(other.terms) > 4 * MAX_TERMS:
            raise TooLarge("Multiplied out, this has too many terms.", "Use a smaller sample.")
        terms: dict[Monomial, Scalar] = {}
        for first, a in self.terms.items():
            for second, b in other.terms.items():
                powers = dict(first)
                for atom, power in second:
                    powers[atom] = powers.get(atom, 0) + power
                monomial = tuple(sorted(powers.items()))
                terms[monomial] = terms[monomial] + a * b if monomial in terms else a * b
        return _tidied(terms)

    def __neg__(self) -> Scalar:
        return self * -1

    def __sub__(self, other: Scalar) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar) -> Scalar:
        return -self + other

    __radd__, __rmul__ = __add__, __mul__


def _tidied(terms: dict[Monomial, Scalar]) -> Scalar:
    kept = {monomial: c for monomial, c in terms.items() if type(c) is Approx or c}
    return Poly(kept) if any(kept) else kept.get((), 0)


def plain(x: Scalar) -> Scalar:
    """`x` without its derivatives: exact or `Approx`."""
    while type(x) is Dual:
        x = x.value
    if type(x) is Poly:
        raise x.need()
    return x


def tidy(x: Scalar) -> Scalar:
    return x.numerator if type(x) is Fraction and x.denominator == 1 else x


def divide(a: Scalar, b: Scalar) -> Scalar:
    if type(b) in EXACT:
        if not b:
            raise Undefined("This divides by zero.")
        return tidy(Fraction(a, b)) if type(a) in EXACT else a * Fraction(1, b)
    if type(b) is Dual:
        inverse = divide(1, b.value)
        return a * Dual(inverse, -b.slope * inverse * inverse, b.tag)
    return a * plain(b).reciprocal()


def sign(x: Scalar) -> Any:
    """−1, 0 or 1; or an array of those for a batch. What is within its own error of 0 counts as 0."""
    x = plain(x)
    if type(x) is not Approx:
        return (x > 0) - (x < 0)
    if is_batch(x.v):
        return (x.v > 2 * x.e) * 1 - (x.v < -2 * x.e) * 1
    return 0 if abs(x.v) <= 2 * x.e else 1 if x.v > 0 else -1


def whole(x: Scalar) -> int | None:
    """`x` as an int, if it is one."""
    x = plain(x)
    if type(x) is not Approx:
        return int(x) if x.denominator == 1 else None
    if is_batch(x.v):
        raise NotBatchable
    nearest = round(x.v) if math.isfinite(x.v) else None
    return int(nearest) if nearest is not None and abs(x.v - nearest) <= 2 * x.e < 1e-6 else None


def to_float(x: Scalar) -> Any:
    """A float, or an array of them for a batch."""
    x = plain(x)
    return x.v if type(x) is Approx and is_batch(x.v) else float(x.v if type(x) is Approx else x)


def select(truth: Scalar, yes: Scalar, no: Scalar) -> Scalar:
    """`yes` where `truth` holds and `no` elsewhere, point by point in a batch."""
    if not is_batch(truth):
        return yes if truth else no
    import numpy as np

    if type(yes) is Dual or type(no) is Dual:
        raise NotBatchable
    a, b = inexact(plain(yes)), inexact(plain(no))
    return Approx(np.where(truth, a.v, b.v), np.where(truth, a.e, b.e))


def negation(truth: Scalar) -> Scalar:
    return ~truth if is_batch(truth) else not truth


def show(x: Scalar, digits: int = 6) -> str:
    """A short fraction as it is, and anything else as a decimal."""
    x = plain(x)
    if type(x) is not Approx and max(abs(x.numerator), x.denominator) < 10 ** (9 if x.denominator < 2 else 5):
        return str(x * 1)
    try:
        size = to_float(x)
    except OverflowError:
        size = math.inf
    if digits < 16 and (1e-300 < abs(size) < math.inf or not sign(x)):
        return f"{size if sign(x) else 0:.{digits}g}"
    return str(
        mp().nstr(mp().mpf(x.v) if type(x) is Approx else mp().mpf(x.numerator) / x.denominator, digits)
    )
