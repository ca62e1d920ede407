"""Powers, logarithms and the other functions of one number, for every kind of number."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from bpl_kernel.notation.arithmetic.scalars import (
    EXACT,
    PRECISE,
    Approx,
    Dual,
    Scalar,
    divide,
    inexact,
    is_batch,
    mp,
    plain,
    rounding,
    select,
    sign,
    tidy,
    to_float,
    whole,
)
from bpl_kernel.notation.errors import MAX_BITS, OutOfDomain, TooLarge, Undefined

HALF = Fraction(1, 2)


def too_large() -> TooLarge:
    return TooLarge("A number in this is too large or too small to work out.", "Simplify it.")


@dataclass(frozen=True)
class Smooth:
    """`names` are the function's in math, mpmath and NumPy or SciPy; math may lack it."""

    names: tuple[str, str, str]
    slope: Callable[[Scalar], Scalar]
    exact: Callable[[Any], Scalar | None] = lambda x: None
    orders: tuple[int, ...] = ()  # leading arguments, as for the polygamma function

    def __call__(self, x: Scalar) -> Scalar:
        if type(x) is Dual:
            return Dual(self(x.value), self.slope(x.value) * x.slope, x.tag)
        x = plain(x)
        if type(x) in EXACT and (known := self.exact(x)) is not None:
            return known
        x = inexact(x)
        function = self.implementation(x.v)
        try:
            v = function(*self.orders, x.v)
        except ValueError:
            v = math.nan
        if is_batch(v):
            return Approx(v, 8 * rounding(v) * (1 + abs(x.v)))
        if v != v or getattr(v, "imag", 0) or abs(v) == math.inf:
            raise OutOfDomain(f"{self.names[1]} has no value at {float(x.v):.6g}.")
        try:
            step = max(x.e, rounding(x.v)) if x.e else 0
            moved = abs(function(*self.orders, x.v - step if x.v > 0.5 else x.v + step) - v)
        except ValueError:
            moved = math.inf
        return Approx(v, moved + 8 * rounding(v))

    def implementation(self, v: Any) -> Any:
        if not isinstance(v, float) and not is_batch(v):
            if abs(v) > 1e4 and self.names[0] in ("exp", "sinh", "cosh", "gamma"):
                raise too_large()
            return getattr(mp(), self.names[1])
        if self.names[0] and not is_batch(v):
            return getattr(math, self.names[0])
        import numpy as np

        if hasattr(np, self.names[2]):
            return getattr(np, self.names[2])
        from scipy import special

        return getattr(special, self.names[2])


def _at_zero(value: int) -> Callable[[Any], Scalar | None]:
    return lambda x: None if x else value


def _alike(name: str, slope: Callable[[Scalar], Scalar], at_zero: int | None = None) -> Smooth:
    short = name.replace("arc", "a")
    return Smooth((short, short, name), slope, (lambda x: None) if at_zero is None else _at_zero(at_zero))


def pi() -> Approx:
    v = +mp().pi if PRECISE.get() else math.pi
    return Approx(v, rounding(v))


def _factorial(x: Any) -> int | None:
    if x.denominator != 1:
        return None
    if x <= 0:
        raise Undefined("This takes the factorial of a negative number.")
    if x > 1500:
        raise too_large()
    return math.factorial(int(x) - 1)


def polygamma(order: int) -> Smooth:
    return Smooth(("", "polygamma", "polygamma"), lambda x: polygamma(order + 1)(x), orders=(order,))


exp: Smooth = _alike("exp", lambda x: exp(x), 1)
_log = Smooth(("log",) * 3, lambda x: divide(1, x), lambda x: 0 if x == 1 else None)
sin: Smooth = _alike("sin", lambda x: cos(x), 0)
cos: Smooth = _alike("cos", lambda x: -sin(x), 1)
sinh: Smooth = _alike("sinh", lambda x: cosh(x), 0)
cosh: Smooth = _alike("cosh", lambda x: sinh(x), 1)
tanh: Smooth = _alike("tanh", lambda x: 1 - tanh(x) * tanh(x), 0)
arcsin = _alike("arcsin", lambda x: power(1 - x * x, -HALF), 0)
arccos = _alike("arccos", lambda x: -power(1 - x * x, -HALF))
arctan = _alike("arctan", lambda x: divide(1, 1 + x * x), 0)
arcsinh = _alike("arcsinh", lambda x: power(x * x + 1, -HALF), 0)
arccosh = _alike("arccosh", lambda x: power(x * x - 1, -HALF))
arctanh = _alike("arctanh", lambda x: divide(1, 1 - x * x), 0)
erf = _alike("erf", lambda x: divide(2 * exp(-x * x), sqrt(pi())), 0)
erfc = _alike("erfc", lambda x: divide(-2 * exp(-x * x), sqrt(pi())), 1)
erfinv: Smooth = Smooth(("", "erfinv", "erfinv"), lambda x: HALF * sqrt(pi()) * exp(power(erfinv(x), 2)))
gamma: Smooth = Smooth(("gamma",) * 3, lambda x: gamma(x) * polygamma(0)(x), _factorial)
log_gamma = Smooth(("lgamma", "loggamma", "gammaln"), polygamma(0))


def log(x: Scalar) -> Scalar:
    side = sign(x)
    if not is_batch(side) and side <= 0:
        if side:
            raise OutOfDomain("This takes the logarithm of a negative number.")
        if type(plain(x)) is Approx and plain(x).e < 1e-290:
            raise OverflowError  # it has underflowed, and is not really zero
        raise LogOfZero("This takes the logarithm of zero.")
    if type(x) in EXACT and not PRECISE.get() and not 1e-300 < x < 1e300:
        return Approx(math.log(x.numerator) - math.log(x.denominator), 1e-11)
    return _log(x)


class LogOfZero(Undefined):
    """Minus infinity, which a factor of 0 cancels: 0 log 0 is 0."""


def sqrt(x: Scalar) -> Scalar:
    return power(x, HALF)


def power(x: Scalar, y: Scalar) -> Scalar:
    if type(y) in EXACT and y.denominator == 1:
        return _whole_power(x, int(y))
    if type(y) is Dual:
        return exp(y * log(x)) if is_batch(sign(x)) or sign(x) else 0
    if type(x) is Dual:
        return Dual(power(x.value, y), y * power(x.value, y - 1) * x.slope, x.tag)
    x, y = plain(x), plain(y)
    if is_batch(getattr(x, "v", 0)) or is_batch(getattr(y, "v", 0)):
        import numpy as np

        v = np.power(to_float(x), to_float(y))
        return Approx(v, 64 * rounding(v))
    if (count := whole(y)) is not None:
        return _whole_power(x, count)
    if (side := sign(x)) == 0:
        if sign(y) < 0:
            raise Undefined("This divides by zero.")
        return Approx(0.0, (3 * x.e) ** to_float(y)) if type(x) is Approx else 0
    if side < 0:
        if type(y) is Fraction and y.denominator in (3, 5, 7):  # an odd root is real
            return power(-x, y) * (-1) ** (y.numerator % 2)
        root = type(y) is Fraction and abs(y.numerator) == 1
        raise (OutOfDomain if root else Undefined)("This takes a root of a negative number.")
    if type(x) in EXACT and type(y) is Fraction and y.denominator < 9:
        roots = [round(math.exp(math.log(n) / y.denominator)) for n in x.as_integer_ratio() if n < 10**24]
        if len(roots) == 2 and Fraction(*roots) ** y.denominator == x:
            return _whole_power(tidy(Fraction(*roots)), y.numerator)
    return exp(y * log(x))


def _whole_power(x: Scalar, n: int) -> Scalar:
    if type(x) in EXACT:
        if n < 0 and not x:
            raise Undefined("This divides by zero.")
        if abs(x) in (0, 1) or abs(n) * max(x.numerator.bit_length(), x.denominator.bit_length()) < MAX_BITS:
            return (x * 1) ** n if n >= 0 else tidy(Fraction(x) ** n)
        x = inexact(x)
    if type(x) is Approx and not is_batch(x.v) and x.v and abs(n) > 100:
        if abs(n) > 10**15 or abs(n * mp().log(abs(x.v), 2)) > MAX_BITS:
            raise too_large()
        v = x.v**n
        return Approx(v, abs(v * n * x.e / x.v) + abs(n) * rounding(v))
    if n < 0:
        return divide(1, _whole_power(x, -n))
    if n > 200 and type(x) is not Dual:
        x = plain(x)
    result: Scalar = 1
    while n:
        result = result * x if n & 1 else result
        n >>= 1
        x = x * x if n else x
    return result


def absolute(x: Scalar) -> Scalar:
    return select(sign(x) < 0, -x, x)


def floor(x: Scalar) -> Scalar:
    x = plain(x)
    if type(x) is not Approx:
        return math.floor(x)
    if is_batch(x.v):
        return Approx(x.v // 1, 0.0)
    return nearest if (nearest := whole(x)) is not None else math.floor(x.v)


def factorial(x: Scalar) -> Scalar:
    return gamma(x + 1)


def choose(n: Scalar, k: Scalar) -> Scalar:
    """n choose k, which is 0 for a whole k below 0 or above a whole n."""
    if type(k) not in EXACT or k.denominator != 1:
        return divide(factorial(n), factorial(k) * factorial(n - k))
    if k < 0:
        return 0
    if type(n) in EXACT and n.denominator == 1:
        if n < 0:
            raise Undefined("This chooses from a negative number of things.")
        if min(k, n - k) * int(n).bit_length() > 4 * MAX_BITS:
            raise too_large()
        return math.comb(int(n), int(k))
    return divide(falling(n, k), factorial(k))


def falling(x: Scalar, count: int) -> Scalar:
    """x (x − 1) ⋯, to `count` factors."""
    if count > 1500:
        raise too_large()
    return math.prod((x - j for j in range(int(count))), start=1)


def beta(*parts: Scalar) -> Scalar:
    return divide(math.prod(map(gamma, parts)), gamma(sum(parts)))


def normal_cdf(x: Scalar) -> Scalar:
    return HALF * erfc(-x * sqrt(HALF))


def normal_density(x: Scalar) -> Scalar:
    return divide(exp(-x * x * HALF), sqrt(2 * pi()))
