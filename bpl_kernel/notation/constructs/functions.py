"""The functions of numbers."""

import math
from functools import reduce
from itertools import combinations

from bpl_kernel.notation.arithmetic import elementary as e
from bpl_kernel.notation.arithmetic.arrays import Value, shape_of
from bpl_kernel.notation.arithmetic.scalars import Scalar, divide, select, sign, whole
from bpl_kernel.notation.constructs.function import Function
from bpl_kernel.notation.errors import Misshapen, NotComputable, OutOfDomain, Undefined

MANY = 500


def larger(a: Scalar, b: Scalar) -> Scalar:
    return select(sign(a - b) >= 0, a, b)


def smaller(a: Scalar, b: Scalar) -> Scalar:
    return select(sign(a - b) <= 0, a, b)


def _gaps(*parts: Scalar) -> list[Scalar]:
    return [a - b for a, b in combinations(parts, 2)]


def _ranked(rank: Scalar, *parts: Scalar) -> Scalar:
    left = list(parts)
    if not 1 <= _whole(rank) <= len(left):
        raise Undefined("There are not that many values.")
    for start in range(_whole(rank)):
        for at in range(start + 1, len(left)):
            left[start], left[at] = smaller(left[start], left[at]), larger(left[start], left[at])
    return left[_whole(rank) - 1]


def _itself(x: Scalar) -> list[Scalar]:
    return [x]


def _steps(x: Scalar) -> list[Scalar]:
    return [x - k for k in range(-16, 100)]


def _written_out(*parts: Scalar) -> Scalar:
    raise NotComputable("This has a value only once `lowering` has written it out.")


def _log(x: Scalar, base: Scalar | None = None) -> Scalar:
    return e.log(x) if base is None else divide(e.log(x), e.log(base))


def _multinomial(n: Scalar, *counts: Scalar) -> Scalar:
    return divide(e.factorial(n), math.prod(map(e.factorial, counts)))


def _whole(x: Scalar) -> int:
    if (found := whole(x)) is None:
        raise Undefined("This needs a whole number.")
    return found


def _double_factorial(x: Scalar) -> Scalar:
    if not -1 <= (n := _whole(x)) <= 2000:
        raise e.too_large() if n > 0 else OutOfDomain("This takes the factorial of a negative number.")
    return math.prod(range(n, 0, -2))


def _two_valued(x: Scalar) -> Scalar:
    raise NotComputable("± stands for two values.", "Choose + or −.")


def _size(members: Value) -> int:
    if not shape_of(members):
        raise Misshapen("Only a set or a list has a size.")
    return shape_of(members)[0]


def _sigmoid(x: Scalar) -> Scalar:
    return divide(1, 1 + e.exp(-x))


def _probit(x: Scalar) -> Scalar:
    return e.sqrt(2) * e.erfinv(2 * x - 1)


def _named(name: str, value: object, words: str, also: str = "") -> Function:
    assert callable(value)
    return Function(name, f"{name} {also}".strip(), value, words + " of {0}")


SCALAR = [
    Function("log", "log ln", _log, "the log of {0}", arity=(1, 2)),
    Function("exp", "exp", e.exp, "e to the power of {0}"),
    Function("sqrt", "sqrt", e.sqrt, "the square root of {0}", r"\sqrt{{{0}}}"),
    Function("cbrt", "cbrt", lambda x: e.power(x, divide(1, 3)), "the cube root of {0}", r"\sqrt[3]{{{0}}}"),
    Function(
        "root",
        "",
        lambda x, n: e.power(x, divide(1, n)),
        "the root of degree {1} of {0}",
        r"\sqrt[{1}]{{{0}}}",
        (2, 2),
    ),
    Function("abs", "abs", e.absolute, "the absolute value of {0}", r"\left|{0}\right|", bends=_itself),
    Function(
        "sign",
        "sign sgn",
        lambda x: select(sign(x) > 0, 1, select(sign(x) < 0, -1, 0)),
        "the sign of {0}",
        bends=_itself,
    ),
    Function("floor", "floor", e.floor, "the floor of {0}", r"\left\lfloor {0}\right\rfloor", bends=_steps),
    Function("round", "round", lambda x: e.floor(x + e.HALF), "{0} rounded"),
    Function(
        "ceiling",
        "ceil ceiling",
        lambda x: -e.floor(-x),
        "the ceiling of {0}",
        r"\left\lceil {0}\right\rceil",
        bends=_steps,
    ),
    Function(
        "mod", "", lambda a, b: a - b * e.floor(divide(a, b)), "{0} modulo {1}", r"{0} \bmod {1}", (2, 2)
    ),
    Function("±", "", _two_valued, "plus or minus {0}", r"\pm {0}"),
    Function("size", "", _size, "the size of {0}", r"\left|{0}\right|", shape="number"),
    Function("mean", "", _written_out, "the mean of {0}", r"\overline{{{0}}}"),
    Function("pow", "pow", e.power, "{0} to the power {1}", arity=(2, 2)),
    Function(
        "max", "max", lambda *xs: reduce(larger, xs), "the greatest of {all}", arity=(1, MANY), bends=_gaps
    ),
    Function(
        "min", "min", lambda *xs: reduce(smaller, xs), "the least of {all}", arity=(1, MANY), bends=_gaps
    ),
    Function(
        "order statistic",
        "",
        _ranked,
        "number {0} in order of {1}",
        arity=(2, MANY),
        bends=lambda k, *xs: _gaps(*xs),
    ),
    Function(
        "positive part",
        "",
        lambda x: larger(x, 0),
        "the positive part of {0}",
        r"\left[{0}\right]_+",
        bends=_itself,
    ),
    Function("ReLU", "relu", lambda x: larger(x, 0), "ReLU of {0}", bends=_itself),
    Function(
        "clip",
        "clip clamp",
        lambda x, low, high: smaller(larger(x, low), high),
        "{0} clipped to between {1} and {2}",
        arity=(3, 3),
        bends=_gaps,
    ),
    Function("factorial", "factorial", e.factorial, "{0} factorial", "{0}!"),
    Function("double factorial", "", _double_factorial, "{0} double factorial", "{0}!!"),
    Function(
        "choose", "binom comb nCr nchoosek", e.choose, "{0} choose {1}", r"\binom{{{0}}}{{{1}}}", (2, 2)
    ),
    Function("multinomial", "", _multinomial, "the multinomial coefficient of {all}", arity=(3, MANY)),
    Function(
        "permutations",
        "perm nPr",
        lambda n, k: e.falling(n, _whole(k)),
        "the number of ordered choices of {1} from {0}",
        arity=(2, 2),
    ),
    Function("Γ", "", e.gamma, "the gamma function of {0}", r"\Gamma\left({0}\right)"),
    Function(
        "B", "", e.beta, "the beta function of {all}", r"\mathrm{{B}}\left({all}\right)", (1, MANY), "number"
    ),
    *(
        Function(
            f"{part} gamma",
            "",
            _written_out,
            f"the {part} incomplete gamma function of {{all}}",
            rf"\{letter}\left({{all}}\right)",
            (2, 2),
        )
        for part, letter in (("upper", "Gamma"), ("lower", "gamma"))
    ),
    Function("digamma", "digamma", e.polygamma(0), "the digamma function of {0}"),
    Function("Φ", "", e.normal_cdf, "capital phi of {0}", r"\Phi\left({0}\right)"),
    Function("φ", "", e.normal_density, "phi of {0}", r"\varphi\left({0}\right)"),
    Function("probit", "probit", _probit, "capital phi inverse of {0}", r"\Phi^{{-1}}\left({0}\right)"),
    _named("erf", e.erf, "the error function"),
    _named("erfc", e.erfc, "the complementary error function"),
    _named("sigmoid", _sigmoid, "the sigmoid", "expit"),
    _named("logit", lambda x: e.log(divide(x, 1 - x)), "the logit"),
    _named("softplus", lambda x: e.log(1 + e.exp(x)), "the softplus"),
    _named("sin", e.sin, "the sine"),
    _named("cos", e.cos, "the cosine"),
    _named("tan", lambda x: divide(e.sin(x), e.cos(x)), "the tangent"),
    _named("cot", lambda x: divide(e.cos(x), e.sin(x)), "the cotangent"),
    _named("sec", lambda x: divide(1, e.cos(x)), "the secant"),
    _named("csc", lambda x: divide(1, e.sin(x)), "the cosecant", "cosec"),
    _named("sinh", e.sinh, "the hyperbolic sine"),
    _named("cosh", e.cosh, "the hyperbolic cosine"),
    _named("tanh", e.tanh, "tanh"),
    _named("coth", lambda x: divide(1, e.tanh(x)), "the hyperbolic cotangent"),
    _named("sech", lambda x: divide(1, e.cosh(x)), "the hyperbolic secant"),
    _named("csch", lambda x: divide(1, e.sinh(x)), "the hyperbolic cosecant", "cosech"),
    _named("arcsin", e.arcsin, "the inverse sine", "asin"),
    _named("arccos", e.arccos, "the inverse cosine", "acos"),
    _named("arctan", e.arctan, "the inverse tangent", "atan"),
    _named("arcsinh", e.arcsinh, "the inverse hyperbolic sine", "asinh arsinh"),
    _named("arccosh", e.arccosh, "the inverse hyperbolic cosine", "acosh arcosh"),
    _named("arctanh", e.arctanh, "the inverse hyperbolic tangent", "atanh artanh"),
    Function(
        "indicator",
        "indicator ind",
        lambda truth: select(truth, 1, 0),
        "the indicator of {0}",
        r"\mathbf{{1}}\left[{0}\right]",
    ),
]
