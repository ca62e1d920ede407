"""Where a sequence is going: the sum of a series, a limit, and a derivative by differences."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from bpl_kernel.notation.arithmetic.arrays import Value, add, flat, like, scaled
from bpl_kernel.notation.arithmetic.scalars import PRECISE, Approx, Dual, Scalar, inexact, is_batch, plain
from bpl_kernel.notation.errors import NotComputable, OutOfDomain

MAX_TERMS = 512


def magnitude(x: Value) -> float:
    found = 0.0
    for item in flat(x):
        if type(item) is Dual:
            found = max(found, magnitude(item.value), magnitude(item.slope))
        else:
            size = abs(inexact(plain(item)).v)
            found = max(found, float(size[size == size].max(initial=0) if is_batch(size) else size))
    return found


def widened(x: Value, error: float) -> Value:
    """`x`, made inexact, with `error` more in each bound."""

    def widen(item: Scalar) -> Scalar:
        if type(item) is Dual:
            return Dual(widen(item.value), widen(item.slope), item.tag)
        item = inexact(plain(item))
        return Approx(item.v, item.e + error)

    return like(x, [widen(item) for item in flat(x)])


def _gap(a: Value, b: Value) -> float:
    return magnitude(add(a, scaled(b, -1)))


def extrapolated(values: Sequence[Value], ratio: int = 2) -> Value:
    """The limit of values whose error is a power series in a step that shrinks by `ratio` each time."""
    best, error = values[-1], _gap(values[-1], values[-2])
    level = list(values)
    for order in range(1, len(values) - 1):
        factor = ratio**order
        level = [
            scaled(add(scaled(b, factor), scaled(a, -1)), Fraction(1, factor - 1))
            for a, b in itertools.pairwise(level)
        ]
        if (gap := _gap(level[-1], level[-2])) < error:
            best, error = level[-1], gap
    return widened(best, 4 * error)


def series(terms: Iterator[tuple[Value, float]], least: int) -> Value:
    """Sums terms, each given with a size that must die away: its own, or that of the weight in it."""
    tolerance = 1e-45 if PRECISE.get() else 1e-17
    total: Value = 0
    sums, sizes = [], []
    for count, (term, size) in enumerate(terms, 1):
        total = add(total, widened(term, 0) if count > 8 else term)
        sizes.append(size)
        if count > least and count % 4 == 0 and max(sizes[-4:]) <= tolerance * magnitude(total) > 0:
            return widened(total, 100 * max(sizes[-4:]))
        if count >= 16 and count & (count - 1) == 0:
            sums.append(total)
        if (count >= MAX_TERMS + least and count & (count - 1) == 0) or (count == MAX_TERMS and least < 64):
            break
    else:
        return total
    late, early = max(sizes[-8:]), max(sizes[len(sizes) // 2 - 8 : len(sizes) // 2])
    if late >= early > 0 and sizes[-1] * sizes[-3] >= sizes[-2] ** 2 * 0.999999:
        raise OutOfDomain("This series does not converge.")
    if late < 1e-3 * early or not late:
        return widened(total, late * len(sizes))
    if late > 0.45 * early and _gap(sums[-1], sums[-2]) > 0.95 * _gap(sums[-2], sums[-3]):
        raise NotComputable("This series converges too slowly to work out, if it converges at all.")
    return extrapolated(sums)


def limit(function: Callable[[Scalar], Value], point: Scalar | None, side: int) -> Value:
    """As its argument goes to `point` from `side`; or to ±∞ if `point` is None."""
    steps = [2**k for k in range(5, 13)]
    values = [function(side * n if point is None else point + Fraction(side, n)) for n in steps]
    if magnitude(values[-1]) > 1.5 * magnitude(values[-2]) > 2 * magnitude(values[-3]) > 0:
        raise OutOfDomain("This limit is infinite.")
    return extrapolated(values)


def slope(function: Callable[[Scalar], Value], at: Scalar) -> Value:
    """A derivative by central differences, for what a dual number cannot pass through."""
    step = Fraction(max(1, round(1000 * min(magnitude(at), 4))), 1000 * 32)
    found = []
    for halving in range(4):
        h = step / 2**halving
        found.append(scaled(add(function(at + h), scaled(function(at - h), -1)), 1 / (2 * h)))
    return extrapolated(found, 4)
