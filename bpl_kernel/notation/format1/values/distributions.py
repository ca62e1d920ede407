"""The named distributions: their masses or densities, their moments, and where their weight lies."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from bpl_kernel.notation.format1.values.arithmetic import Calculator, Real

Parameters = Sequence[Real]


@dataclass(frozen=True)
class Family:
    parameters: tuple[str, ...]
    needs: str  # the condition on the parameters, in words
    allows: Callable[..., bool]
    density: Callable[..., Real]  # of a calculator, a point and the parameters
    reach: Callable[..., tuple[Real, Real]]  # holds all of the weight but a part in 10¹⁵
    moment: Callable[..., Real] | None = None  # E[Xᵏ], for families with infinitely many values
    continuous: bool = False


def _binomial(c: Calculator, k: Real, n: Real, p: Real) -> Real:
    if not 0 <= k <= n or k % 1:
        return 0
    return c.times(c.choose(n, k), c.times(c.power(p, k), c.power(1 - p, n - k)))


def _poisson(c: Calculator, k: Real, rate: Real) -> Real:
    return 0 if k < 0 or k % 1 else c.divide(c.times(c.power(rate, k), c.exp(-rate)), c.factorial(k))


def _normal(c: Calculator, x: Real, mean: Real, variance: Real) -> Real:
    exponent = c.divide(-c.power(x - mean, 2), 2 * variance)
    if isinstance(exponent, float):
        return math.exp(exponent) / math.sqrt(2 * math.pi * variance)
    return c.divide(c.exp(exponent), c.sqrt(2 * c.pi() * variance))


def _normal_moment(k: int, mean: Real, variance: Real) -> Real:
    previous: Real = 0
    current: Real = 1
    for order in range(k):
        previous, current = current, mean * current + order * variance * previous
    return current


def _poisson_moment(k: int, rate: Real) -> Real:
    moments: list[Real] = [1]
    for order in range(k):
        moments.append(rate * sum(math.comb(order, j) * moment for j, moment in enumerate(moments)))
    return moments[k]


FAMILIES = {
    "Bernoulli": Family(
        ("p",), "0 ≤ p ≤ 1", lambda p: 0 <= p <= 1, lambda c, k, p: _binomial(c, k, 1, p), lambda p: (0, 1)
    ),
    "Binomial": Family(
        ("n", "p"),
        "a whole number n and 0 ≤ p ≤ 1",
        lambda n, p: n >= 0 and n % 1 == 0 and 0 <= p <= 1,
        _binomial,
        lambda n, p: (0, n),
    ),
    "Poisson": Family(
        ("λ",),
        "λ > 0",
        lambda rate: rate > 0,
        _poisson,
        lambda rate: (0, math.ceil(rate + 9 * math.sqrt(rate) + 25)),
        _poisson_moment,
    ),
    "Normal": Family(
        ("μ", "σ²"),
        "a positive variance",
        lambda mean, variance: variance > 0,
        _normal,
        lambda mean, variance: (mean - 12 * math.sqrt(variance), mean + 12 * math.sqrt(variance)),
        _normal_moment,
        continuous=True,
    ),
    "Uniform": Family(
        ("a", "b"),
        "a < b",
        lambda a, b: a < b,
        lambda c, x, a, b: c.divide(1, b - a) if a <= x <= b else 0,
        lambda a, b: (a, b),
        lambda k, a, b: sum(a**j * b ** (k - j) for j in range(k + 1)) * Fraction(1, k + 1),
        continuous=True,
    ),
    "Exponential": Family(
        ("λ",),
        "λ > 0",
        lambda rate: rate > 0,
        lambda c, x, rate: c.times(rate, c.exp(-rate * x)) if x >= 0 else 0,
        lambda rate: (0, 60 / float(rate)),
        lambda k, rate: Fraction(math.factorial(k)) / rate**k,
        continuous=True,
    ),
}


def matching_weights(family: Family, parameters: Parameters, degree: int) -> list[tuple[int, Real]]:
    """Points 0…degree with weights that give every polynomial of that degree its exact expectation."""
    assert family.moment is not None
    moments = [family.moment(k, *parameters) for k in range(degree + 1)]
    found: list[tuple[int, Real]] = []
    for point in range(degree + 1):
        basis = [Fraction(1)]  # coefficients of the Lagrange polynomial that is 1 at this point
        for other in range(degree + 1):
            if other != point:
                shifted = zip([Fraction(0), *basis], [*basis, Fraction(0)], strict=True)
                basis = [(high - other * low) / (point - other) for high, low in shifted]
        found.append((point, sum(c * moment for c, moment in zip(basis, moments, strict=True))))
    return found
