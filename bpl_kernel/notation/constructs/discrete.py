"""The distributions of counts."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache

from bpl_kernel.notation.arithmetic.arrays import Array, Value, flat
from bpl_kernel.notation.arithmetic.elementary import choose, exp, factorial, falling, power
from bpl_kernel.notation.arithmetic.scalars import Scalar, divide, is_batch, sign, whole
from bpl_kernel.notation.constructs.family import Family, Vector


def holds(truth: Scalar) -> bool:
    """Whether a condition on parameters holds. In a batch, the ends of a range may just fail it."""
    return bool(truth.any() if is_batch(truth) else truth)


def positive(*parts: Scalar) -> bool:
    return all(holds(sign(part) > 0) for part in parts)


def chance(p: Scalar) -> bool:
    return holds(sign(p) >= 0) and holds(sign(1 - p) >= 0)


def counts(*parts: Scalar) -> bool:
    return all(whole(part) is not None and sign(part) >= 0 for part in parts)


def shares(p: Value) -> bool:
    return all(map(chance, flat(p))) and not sign(sum(flat(p)) - 1)


@cache
def _stirling(n: int, k: int) -> int:
    return int(n == k) if n == 0 or k == 0 else k * _stirling(n - 1, k) + _stirling(n - 1, k - 1)


def _from_factorial(moment: Callable[..., Scalar]) -> Callable[..., Scalar]:
    """E[Xᵏ] from E[X (X − 1) ⋯ (X − j + 1)]."""
    return lambda k, *parameters: sum(_stirling(k, j) * moment(j, *parameters) for j in range(k + 1))


def _shifted(moment: Callable[..., Scalar], k: int, shift: Scalar, *parameters: Scalar) -> Scalar:
    return sum(math.comb(k, j) * moment(j, *parameters) * power(shift, k - j) for j in range(k + 1))


_failures = _from_factorial(lambda j, r, p: falling(r + j - 1, j) * power(divide(1 - p, p), j))


def _binomial(k: int, n: Scalar, p: Scalar) -> Scalar:
    return choose(n, k) * power(p, k) * power(1 - p, n - k)


def _summed(
    density: Callable[..., Scalar], ends: Callable[..., tuple[Scalar, Scalar]]
) -> Callable[..., Scalar]:
    def moment(k: int, *parameters: Value) -> Scalar:
        low, high = (whole(end) or 0 for end in ends(*parameters))
        return sum(x**k * density(x, *parameters) for x in range(low, high + 1))

    return moment


def _category(k: int, p: Value) -> Scalar:
    return flat(p)[k - 1]


def _categories(p: Value) -> tuple[int, int]:
    return 1, len(flat(p))


def _equally(k: int, a: Scalar, b: Scalar) -> Scalar:
    return divide(1, b - a + 1)


def _multinomial(draw: Callable[..., Scalar], n: Scalar, p: Value) -> Value:
    found: list[Scalar] = []
    for at, share in enumerate(flat(p)[:-1]):
        found.append(draw(at, "Binomial", n - sum(found), divide(share, sum(flat(p)[at:]))))
    return Array.of([*found, n - sum(found)])


def _multinomial_mass(x: Value, n: Scalar, p: Value) -> Scalar:
    if sign(sum(flat(x)) - n):
        return 0
    terms = (divide(power(share, k), factorial(k)) for k, share in zip(flat(x), flat(p), strict=True))
    return factorial(n) * math.prod(terms)


DISCRETE = [
    Family(
        "Bernoulli",
        "bernoulli bern ber bernouli bernouilli",
        ("p",),
        "Bernoulli {noun} with probability {0}",
        "0 ≤ p ≤ 1",
        chance,
        lambda k, p: p if k else 1 - p,
        lambda p: (0, 1),
        lambda k, p: p if k else 1,
        discrete=True,
    ),
    Family(
        "Binomial",
        "binomial bin",
        ("n", "p"),
        "binomial {noun} with {0} trials and probability {1}",
        "a whole number n and 0 ≤ p ≤ 1",
        lambda n, p: counts(n) and chance(p),
        _binomial,
        lambda n, p: (0, n),
        _from_factorial(lambda j, n, p: falling(n, j) * power(p, j)),
        discrete=True,
    ),
    Family(
        "Geometric",
        "geometric geom geo",
        ("p",),
        "geometric {noun} with probability {0}",
        "0 < p ≤ 1",
        lambda p: positive(p) and chance(p),
        lambda k, p: p * power(1 - p, k - 1),
        lambda p: (1, None),
        lambda k, p: _shifted(_failures, k, 1, 1, p),
        discrete=True,
        cdf=lambda k, p: 1 - power(1 - p, k),
    ),
    Family(
        "NegativeBinomial",
        "negativebinomial negbinomial negbinom negbin nbinom nbin NB",
        ("r", "p"),
        "negative binomial {noun} with {0} successes and probability {1}",
        "a whole number r above 0 and 0 < p ≤ 1",
        lambda r, p: counts(r) and positive(r, p) and chance(p),
        lambda k, r, p: choose(k - 1, r - 1) * power(p, r) * power(1 - p, k - r),
        lambda r, p: (r, None),
        lambda k, r, p: _shifted(_failures, k, r, r, p),
        discrete=True,
    ),
    Family(
        "Hypergeometric",
        "hypergeometric hypergeom hypergeo hgeom HG",
        ("N", "K", "n"),
        "hypergeometric {noun} with population {0} of which {1} are marked, and sample size {2}",
        "whole numbers with K ≤ N and n ≤ N",
        lambda total, marked, n: counts(total, marked, n, total - marked, total - n),
        lambda k, total, marked, n: divide(
            choose(marked, k) * choose(total - marked, n - k), choose(total, n)
        ),
        lambda total, marked, n: (0, n),
        _from_factorial(
            lambda j, total, marked, n: (
                divide(falling(marked, j) * falling(n, j), falling(total, j)) if sign(total - j) >= 0 else 0
            )
        ),
        discrete=True,
    ),
    Family(
        "Poisson",
        "poisson poiss pois poi Po",
        ("λ",),
        "Poisson {noun} with mean {0}",
        "λ > 0",
        positive,
        lambda k, rate: power(rate, k) * Fraction(1, math.factorial(k)) * exp(-rate),
        lambda rate: (0, None),
        _from_factorial(lambda j, rate: power(rate, j)),
        discrete=True,
    ),
    Family(
        "DiscreteUniform",
        "discreteuniform dunif duniform DU",
        ("a", "b"),
        "uniform {noun} on the whole numbers from {0} to {1}",
        "whole numbers with a ≤ b",
        lambda a, b: whole(a) is not None and counts(b - a),
        _equally,
        lambda a, b: (a, b),
        _summed(_equally, lambda a, b: (a, b)),
        discrete=True,
    ),
    Family(
        "Categorical",
        "categorical cat multinoulli",
        ("p",),
        "categorical {noun} with probabilities {0}",
        "probabilities that sum to 1",
        shares,
        _category,
        _categories,
        _summed(_category, _categories),
        discrete=True,
    ),
    Family(
        "Multinomial",
        "multinomial multi mult",
        ("n", "p"),
        "multinomial {noun} with {0} trials and probabilities {1}",
        "a whole number n and probabilities that sum to 1",
        lambda n, p: counts(n) and shares(p),
        _multinomial_mass,
        lambda n, p: (None, None),
        discrete=True,
        vector=Vector(_multinomial, lambda n, p: (n, p)),
    ),
]
