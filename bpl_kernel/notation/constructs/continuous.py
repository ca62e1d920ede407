"""The distributions that have a density."""

import math
from collections.abc import Callable
from fractions import Fraction

from bpl_kernel.notation.arithmetic import arrays as a
from bpl_kernel.notation.arithmetic import elementary as e
from bpl_kernel.notation.arithmetic.arrays import Array, Identity, Value, flat
from bpl_kernel.notation.arithmetic.elementary import HALF, exp, falling, log, log_gamma, power, sqrt
from bpl_kernel.notation.arithmetic.scalars import Scalar, divide, select, sign
from bpl_kernel.notation.constructs.discrete import positive
from bpl_kernel.notation.constructs.family import Family, Vector
from bpl_kernel.notation.errors import BadParameter, NotComputable


def _normal(x: Scalar, mean: Scalar, variance: Scalar) -> Scalar:
    return divide(exp(divide(-(x - mean) * (x - mean), 2 * variance)), sqrt(2 * e.pi() * variance))


def _normal_cdf(x: Scalar, mean: Scalar, variance: Scalar) -> Scalar:
    return e.normal_cdf(divide(x - mean, sqrt(variance)))


def _normal_moment(k: int, mean: Scalar, variance: Scalar) -> Scalar:
    previous, current = 0, 1
    for order in range(k):
        previous, current = current, mean * current + order * variance * previous
    return current


def _gamma(x: Scalar, shape: Scalar, rate: Scalar) -> Scalar:
    if sign(shape - 30) > 0:  # its factors would overflow
        return exp(shape * log(rate) + (shape - 1) * log(x) - rate * x - log_gamma(shape))
    return divide(power(rate, shape) * power(x, shape - 1) * exp(-rate * x), e.gamma(shape))


def _gamma_moment(k: int, shape: Scalar, rate: Scalar) -> Scalar:
    return divide(falling(shape + k - 1, k), power(rate, k))


def _laplace_cdf(x: Scalar, mean: Scalar, scale: Scalar) -> Scalar:
    tail = HALF * exp(divide(-e.absolute(x - mean), scale))
    return select(sign(x - mean) < 0, tail, 1 - tail)


def _laplace_moment(k: int, mean: Scalar, scale: Scalar) -> Scalar:
    even = range(0, k + 1, 2)
    return sum(math.perm(k, j) * power(scale, j) * power(mean, k - j) for j in even)


def _student(x: Scalar, freedom: Scalar) -> Scalar:
    height = divide(1, sqrt(freedom) * e.beta(HALF, HALF * freedom))
    return height * power(1 + divide(x * x, freedom), -HALF * (freedom + 1))


def normal_parameters(mean: Value, covariance: Value, size: int = 0) -> tuple[Array, Array]:
    """A mean vector and a covariance matrix, where 0 or I stood for one, or variances were listed."""
    size = (a.shape_of(mean) or a.shape_of(covariance) or (size,))[-1]
    if not size:
        raise NotComputable("Nothing says how long this normal vector is.", "Write I_n, with its size.")
    if type(covariance) is not Array:
        covariance = (covariance if type(covariance) is Identity else Identity(covariance)).sized(size)
    matrix = a.square(a.diagonal(covariance) if len(covariance.shape) == 1 else covariance, "a normal")
    vector = a.add(mean, Array((size,), [0] * size))
    if matrix.shape[0] != size:
        raise a.misfit(mean, matrix, "the mean for")
    return vector, matrix


def _log_normal(x: Scalar, mean: Scalar, variance: Scalar) -> Scalar:
    return divide(-(x - mean) * (x - mean), 2 * variance) - HALF * log(2 * e.pi() * variance)


def _log_multivariate(x: Value, mean: Value, covariance: Value) -> Scalar:
    mean, covariance = normal_parameters(mean, covariance, len(flat(x)))
    gap = a.add(x, a.scaled(mean, -1))
    distance = a.inner(gap, a.multiply(a.inverse(covariance), gap))
    return -HALF * (distance + len(flat(x)) * log(2 * e.pi()) + log(a.determinant(covariance)))


def _draw_multivariate(draw: Callable[..., Scalar], mean: Value, covariance: Value) -> Value:
    """Each entry is its regression on independent residuals, so that no root is needed."""
    mean, covariance = normal_parameters(mean, covariance)
    left = [list(row.items) for row in covariance.rows]
    found = list(mean.items)
    for k in range(len(found)):
        variance, column = left[k][k], [row[k] for row in left]
        if sign(variance) < 0:
            raise BadParameter("A covariance matrix must be positive definite.")
        if sign(variance):
            residual = draw(k, "Normal", 0, variance)
            found = [x + divide(c, variance) * residual for x, c in zip(found, column, strict=True)]
            left = [
                [x - divide(c * d, variance) for x, d in zip(row, column, strict=True)]
                for row, c in zip(left, column, strict=True)
            ]
    return Array.of(found)


def _dirichlet(x: Value, weights: Value) -> Scalar:
    if len(flat(x)) != len(flat(weights)):
        raise a.misfit(x, weights, "drawn from a Dirichlet with")
    powers = (power(part, weight - 1) for part, weight in zip(flat(x), flat(weights), strict=True))
    return divide(math.prod(powers), e.beta(*flat(weights)))


def _draw_dirichlet(draw: Callable[..., Scalar], weights: Value) -> Value:
    """By breaking a stick."""
    found: list[Scalar] = []
    for k, weight in enumerate(flat(weights)[:-1]):
        found.append((1 - sum(found)) * draw(k, "Beta", weight, sum(flat(weights)[k + 1 :])))
    return Array.of([*found, 1 - sum(found)])


def _anywhere(*parameters: Value) -> tuple[None, None]:
    return None, None


def _above_zero(*parameters: Value) -> tuple[int, None]:
    return 0, None


def _two_bumps(part: Callable[..., Scalar]) -> Callable[..., Scalar]:
    return lambda x, mean: Fraction(2, 3) * part(x, mean, 1) + Fraction(1, 3) * part(x, mean + 2, HALF)


CONTINUOUS = [
    Family(
        "Uniform",
        "uniform unif",
        ("a", "b"),
        "uniform {noun} between {0} and {1}",
        "a < b",
        lambda low, high: positive(high - low),
        lambda x, low, high: divide(1, high - low),
        lambda low, high: (low, high),
        lambda k, low, high: (
            sum(power(low, j) * power(high, k - j) for j in range(k + 1)) * Fraction(1, k + 1)
        ),
        cdf=lambda x, low, high: divide(x - low, high - low),
        latex=r"\mathcal{U}",
    ),
    Family(
        "Exponential",
        "exponential expon expo",
        ("λ",),
        "exponential {noun} with rate {0}",
        "λ > 0",
        positive,
        lambda x, rate: rate * exp(-rate * x),
        _above_zero,
        lambda k, rate: _gamma_moment(k, 1, rate),
        cdf=lambda x, rate: 1 - exp(-rate * x),
    ),
    Family(
        "Gamma",
        "Gamma Gam Ga erlang",
        ("α", "λ"),
        "gamma {noun} with shape {0} and rate {1}",
        "α > 0 and λ > 0",
        positive,
        _gamma,
        _above_zero,
        _gamma_moment,
    ),
    Family(
        "ChiSquared",
        "chisquared chisquare chisq",
        ("k",),
        "chi-squared {noun} with {0} degrees of freedom",
        "k > 0",
        positive,
        lambda x, k: _gamma(x, HALF * k, HALF),
        _above_zero,
        lambda order, k: _gamma_moment(order, HALF * k, HALF),
        latex=r"\chi^2",
    ),
    Family(
        "Beta",
        "Beta",
        ("α", "β"),
        "beta {noun} with parameters {0} and {1}",
        "α > 0 and β > 0",
        positive,
        lambda x, p, q: divide(power(x, p - 1) * power(1 - x, q - 1), e.beta(p, q)),
        lambda p, q: (0, 1),
        lambda k, p, q: divide(falling(p + k - 1, k), falling(p + q + k - 1, k)),
    ),
    Family(
        "Normal",
        "normal gaussian gauss Norm MVN",
        ("μ", "σ²"),
        "normal {noun} with mean {0} and variance {1}",
        "a positive variance",
        lambda mean, variance: positive(variance),
        _normal,
        _anywhere,
        _normal_moment,
        cdf=_normal_cdf,
        log_density=_log_normal,
        latex=r"\mathcal{N}",
    ),
    Family(
        "MultivariateNormal",  # a normal whose parameters turn out to be arrays
        "",
        ("μ", "Σ"),
        "normal {noun} with mean {0} and covariance {1}",
        "a positive definite covariance",
        lambda mean, covariance: True,
        lambda *parts: exp(_log_multivariate(*parts)),
        _anywhere,
        log_density=_log_multivariate,
        latex=r"\mathcal{N}",
        vector=Vector(_draw_multivariate, normal_parameters),
    ),
    Family(
        "LogNormal",
        "lognormal lognorm",
        ("μ", "σ²"),
        "log-normal {noun} whose log has mean {0} and variance {1}",
        "a positive variance",
        lambda mean, variance: positive(variance),
        lambda x, mean, variance: divide(_normal(log(x), mean, variance), x),
        _above_zero,
        lambda k, mean, variance: exp(k * mean + HALF * k * k * variance),
        cdf=lambda x, mean, variance: _normal_cdf(log(x), mean, variance),
    ),
    Family(
        "Laplace",
        "laplace laplacian Lap",
        ("μ", "b"),
        "Laplace {noun} with centre {0} and scale {1}",
        "b > 0",
        lambda mean, scale: positive(scale),
        lambda x, mean, scale: divide(exp(divide(-e.absolute(x - mean), scale)), 2 * scale),
        _anywhere,
        _laplace_moment,
        cdf=_laplace_cdf,
    ),
    Family(
        "StudentT",
        "studentt",
        ("ν",),
        "Student's t {noun} with {0} degrees of freedom",
        "ν > 0",
        positive,
        _student,
        _anywhere,
    ),
    Family(
        "Dirichlet",
        "dirichlet Dir",
        ("α",),
        "Dirichlet {noun} with parameters {0}",
        "positive parameters",
        lambda weights: positive(*flat(weights)),
        _dirichlet,
        _anywhere,
        vector=Vector(_draw_dirichlet, lambda weights: (weights,)),
    ),
    Family(
        "TwoBumps",  # stands in for a density about which nothing is given
        "",
        ("μ",),
        "{noun} with bumps at {0} and 2 beyond",
        "",
        lambda mean: True,
        _two_bumps(_normal),
        _anywhere,
        _two_bumps(_normal_moment),
        cdf=_two_bumps(_normal_cdf),
    ),
]
