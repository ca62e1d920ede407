"""Arithmetic that is exact where it can be, good to 40 digits where it cannot, and bounded in cost."""

import decimal
import math
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from bpl_kernel.notation.errors import MAX_BITS, MAX_STEPS, OutOfDomain, TooLarge, Undefined

Real = int | Fraction | float

_DIGITS = decimal.Context(prec=40, Emax=3000, Emin=-3000, traps=[decimal.Overflow, decimal.Underflow])
_PI = Fraction("3.141592653589793238462643383279502884197169")
_CLOSE = Fraction(1, 10**30)  # for results that used 40 digits
_ROUGHLY = 1e-8  # for results that used floats, which come from quadrature and trigonometry


def size(x: Real) -> Real:
    return -x if x < 0 else x


def too_large() -> TooLarge:
    return TooLarge(
        "A number in this is too large or too small to work with.", "Check its powers and factorials."
    )


class Budget:
    def __init__(self, steps: int = MAX_STEPS) -> None:
        self.steps = self.left = steps

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise TooLarge(f"Working this out takes more than {self.steps:,} steps.", "Simplify it.")


def _decimal(x: int | Fraction) -> Decimal:
    return _DIGITS.divide(x.numerator, x.denominator)


@lru_cache(maxsize=4096)
def _irrational(function: str, x: int | Fraction, y: int | Fraction = 0) -> Fraction:
    try:
        if function == "power":
            return Fraction(_DIGITS.power(_decimal(x), _decimal(y)))
        return Fraction(getattr(_DIGITS, function)(_decimal(x)))
    except decimal.DecimalException:
        raise too_large() from None


def _whole_root(n: int, degree: int) -> int | None:
    root = math.isqrt(n) if degree == 2 else round(n ** (1 / degree)) if n < 2**53 else 0
    return root if root**degree == n else None


def agree(a: Real, b: Real, scale: Real = 0) -> bool:
    """Equality. `scale` is the size of the largest approximation on the way to them: 0 if both are exact."""
    if a == b:
        return True
    if isinstance(a, float) or isinstance(b, float):
        try:
            return math.isclose(a, b, rel_tol=_ROUGHLY, abs_tol=_ROUGHLY * min(scale, 1))
        except OverflowError:
            return False
    return scale != 0 and size(a - b) <= _CLOSE * max(size(a), size(b), min(scale, 1))


class Calculator:
    """The operations of a formula. `scale` records whether anything has been approximated, and how large."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.scale: Real = 0

    def approximate(self, x: Real, error: Real = 0) -> Real:
        if self.scale < 1:
            self.scale = max(self.scale, error or size(x))
        return self.checked(x)

    def checked(self, x: Real) -> Real:
        if isinstance(x, float):
            if math.isnan(x):
                raise Undefined(
                    "This is undefined: it takes infinity from infinity, or divides one by another."
                )
            return x
        bits = x.numerator.bit_length() + x.denominator.bit_length()
        if bits > 600:
            self.budget.spend(bits * bits // 200_000 + 2)
            if bits > MAX_BITS:
                raise too_large()
            if self.scale:
                return Fraction(_irrational("plus", x))
        return x

    def total(self, terms: Sequence[Real]) -> Real:
        result: Real = terms[0] if terms else 0
        for term in terms[1:]:
            result = self.checked(result + term)
        # What is left when approximations cancel is rounding, and must not be divided by.
        if self.scale and isinstance(result, Fraction) and size(result) * 10**34 < size(terms[0]):
            return 0
        return result

    def times(self, a: Real, b: Real) -> Real:
        """A product in which 0 × ∞ is 0, so that 0 log 0 is 0."""
        return self.checked(a * b) if a and b else 0

    def divide(self, a: Real, b: Real) -> Real:
        if not b:
            raise Undefined("This is undefined: it divides by zero.")
        return self.checked(Fraction(a, b) if isinstance(a, int) and isinstance(b, int) else a / b)

    def power(self, x: Real, y: Real) -> Real:
        if x == 0 and y < 0:
            raise Undefined("This is undefined: it divides by zero.")
        if isinstance(y, float) or isinstance(x, float):
            if x < 0 and y % 1:
                raise OutOfDomain("This is undefined: it takes a root of a negative number.")
            return self.checked(float(x) ** float(y))
        if y.denominator == 1:
            bits = max(x.numerator.bit_length(), x.denominator.bit_length())
            if bits <= 1 or bits * size(y) <= MAX_BITS // 2:
                return self.checked((x if y >= 0 else Fraction(x)) ** y.numerator)
        elif x < 0:
            if y.denominator % 2 == 0:
                raise OutOfDomain("This is undefined: it takes a root of a negative number.")
            return self.power(-x, y) * (-1 if y.numerator % 2 else 1)
        elif x == 0:
            return 0
        elif y.denominator <= 12:
            top, bottom = _whole_root(x.numerator, y.denominator), _whole_root(x.denominator, y.denominator)
            if top and bottom:
                return self.power(Fraction(top, bottom), y.numerator)
        self.budget.spend(60)
        if y.denominator == 2:
            return self.power(self.approximate(_irrational("sqrt", x)), y.numerator)
        return self.approximate(_irrational("power", x, y))

    def log(self, x: Real, base: Real | None = None) -> Real:
        if base is not None:
            ratio = self.divide(self.log(x), self.log(base))
            return round(ratio) if math.isfinite(ratio) and agree(ratio, round(ratio), 1) else ratio
        if x < 0:
            raise OutOfDomain("This is undefined: it takes the logarithm of a negative number.")
        if x == 0 or x == 1:
            return 0 if x else -math.inf
        if isinstance(x, float):
            return self.approximate(math.log(x), 1)
        self.budget.spend(30)
        return self.approximate(_irrational("ln", x), 1)

    def exp(self, x: Real) -> Real:
        if isinstance(x, float):
            return self.approximate(math.exp(x))
        self.budget.spend(30)
        return self.approximate(_irrational("exp", x)) if x else 1

    def sqrt(self, x: Real) -> Real:
        return self.power(x, Fraction(1, 2))

    def pi(self) -> Real:
        return self.approximate(_PI, _CLOSE)

    def whole(self, x: Real, what: str) -> int:
        if not math.isfinite(x) or x % 1:
            raise OutOfDomain(f"This is undefined: {what} must be a whole number.")
        return int(x)

    def factorial(self, x: Real) -> Real:
        n = self.whole(x, "the argument of a factorial")
        if n < 0:
            raise OutOfDomain("This is undefined: it takes the factorial of a negative number.")
        if n > 1200:
            raise too_large()
        return self.checked(math.factorial(n))

    def choose(self, x: Real, y: Real) -> Real:
        n, k = (self.whole(part, "each part of a binomial coefficient") for part in (x, y))
        if not 0 <= k <= n:
            return 0
        if min(k, n - k) * n.bit_length() > MAX_BITS:
            raise too_large()
        self.budget.spend(min(k, n - k))
        return self.checked(math.comb(n, k))

    def call(self, function: str, arguments: list[Real]) -> Real:
        match function:
            case "abs" | "norm":
                return size(arguments[0])
            case "min" | "max":
                return min(arguments) if function == "min" else max(arguments)
            case "root":
                return self.power(arguments[0], self.divide(1, arguments[1]))
            case "sin" | "cos" | "tanh":
                if math.isinf(arguments[0]):
                    raise Undefined(f"This is undefined: it takes {function} of infinity.")
                return self.approximate(getattr(math, function)(arguments[0]), 1)
        result: Real = getattr(self, function)(*arguments)
        return result


def show(x: Real, exact: bool = True) -> str:
    """A number as a person would write it: a fraction if it is exact and short, and otherwise a decimal."""
    if isinstance(x, float) and math.isinf(x):
        return "∞" if x > 0 else "-∞"
    if exact and not isinstance(x, float) and x.numerator.bit_length() + x.denominator.bit_length() < 64:
        return str(x)
    rounded = decimal.Context(prec=6).plus(Decimal(x) if isinstance(x, float) else _decimal(x)).normalize()
    return f"{rounded:f}" if -7 < rounded.adjusted() < 12 else f"{rounded:e}"
