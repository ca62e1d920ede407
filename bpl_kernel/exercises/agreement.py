"""Whether a BPL result is the one expected, and how to say that it is not."""

import cmath
import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from bpl_kernel.exercises.hashed import Real, decade
from bpl_kernel.exercises.markup import code
from bpl_kernel.exercises.tolerance import Margin
from bpl_kernel.interpreter.values import Array, Number, Value, literal

MAX_SHOWN = 200
NEAR_ZERO = 1e-10
SMALL = 1e-4  # nothing larger is taken for rounding error


def shown(value: Value | None) -> str:
    """Markdown for a value, cut if long."""
    if value is None:
        return "no value"
    if isinstance(value, Array) and len(value.items) > MAX_SHOWN:
        return describe(value)
    text = literal(value, digits=10)
    return code(text if len(text) <= MAX_SHOWN else text[:MAX_SHOWN].rpartition(" ")[0] + " …")


def describe(value: Value) -> str:
    if not isinstance(value, Array):
        return "a single character" if isinstance(value, str) else "a single number"
    if len(value.shape) == 1:
        return f"a vector of {value.shape[0]} item{'s' * (value.shape[0] != 1)}"
    return f"an array of shape {' '.join(map(str, value.shape))}"


def leaves(value: Value) -> Iterator[Number | str]:
    if isinstance(value, Array):
        for item in value.items:
            yield from leaves(item)
    else:
        yield value


def replace_leaves(value: Value, change: Callable[[Number | str], Value]) -> Value:
    """It drops axis names, which no check compares, and which for an index differ at each run."""
    if not isinstance(value, Array):
        return change(value)
    return Array(value.shape, tuple(replace_leaves(item, change) for item in value.items), value.keys)


def transposed(value: Value | None) -> Value | None:
    """A plain matrix with its rows and columns swapped; anything else as it is."""
    if not isinstance(value, Array) or len(value.shape) != 2 or any(value.keys):
        return value
    rows, columns = value.shape
    return Array((columns, rows), tuple(x for at in range(columns) for x in value.items[at::columns]))


def is_exact(value: Value) -> bool:
    return not any(isinstance(leaf, float | complex) and cmath.isfinite(leaf) for leaf in leaves(value))


def allowance(expected: Number, tolerance: Margin | None = None) -> Fraction:
    """How far a number may be from `expected`, and still agree. docs/exercises.md states the rule.

    A hashed key stores this, so it depends on little more than the place of the leading digit.
    """
    size: Real = abs(expected)  # type: ignore[assignment]
    place: Fraction = Fraction(10) ** decade(size)
    if tolerance and tolerance.around(size):
        # A decimal at the very edge is inside, whichever way binary rounds it.
        return tolerance.around(size) * (1 + Fraction(1, 10**9)) + place / 10**14
    if size == 0:
        return Fraction(str(NEAR_ZERO))
    gap = max(place / 10**8, min(Fraction(1, 10**12), place / 1000))
    return min(gap, Fraction(1, 4)) if size < 10**12 and size % 1 == 0 else gap


def close(got: Any, expected: Any, tolerance: Margin | None) -> bool:
    if got == expected:
        return True
    if isinstance(got, str) or isinstance(expected, str):
        return False
    if not tolerance and isinstance(got, int | Fraction) and isinstance(expected, int | Fraction):
        return False
    try:
        if not cmath.isfinite(expected):
            return bool(got != got and expected != expected)
        gap = abs(got - expected)
        # These two bounds are inside and outside every allowance, and much quicker.
        if not tolerance and not 1e-13 * abs(expected) < gap <= 1e-7 * abs(expected) + 1e-9:
            return bool(gap <= 1e-13 * abs(expected))
        return bool(gap <= allowance(expected, tolerance))
    except OverflowError:
        return False


def has_small_floats(value: Value) -> bool:
    return any(isinstance(leaf, float) and 0 < abs(leaf) < SMALL for leaf in leaves(value))


def _is_rounding_error(number: Number | str, rough: Number | str) -> bool:
    """Whether `number` is only what rounding left of 0, given that 32-bit floats make it `rough`."""
    if not isinstance(number, float) or not isinstance(rough, float) or not 0 < abs(number) < SMALL:
        return False
    # Below 10⁻³⁰, a 32-bit float may just have run out of range.
    return 1e4 * abs(number) < abs(rough) < math.inf or (rough == 0 and 1e-30 < abs(number) < NEAR_ZERO)


def rounding_errors(value: Value, rough: Value | None) -> list[bool]:
    """For each of `value`'s leaves, whether it is rounding error. `rough` is `value` in 32-bit floats."""
    exact, others = list(leaves(value)), [] if rough is None else list(leaves(rough))
    return list(map(_is_rounding_error, exact, others if len(others) == len(exact) else exact))


def difference(got: Value, expected: Value, same: Callable[[Any, Any], bool]) -> str | None:
    """None if `got` agrees with `expected`. Otherwise a sentence if their forms differ, or else ""."""
    got, expected = _opened(got), _opened(expected)
    if not isinstance(got, Array) and not isinstance(expected, Array):
        return None if same(got, expected) else ""
    if not isinstance(got, Array) or not isinstance(expected, Array) or got.shape != expected.shape:
        return f"It is {describe(got)}, and should be {describe(expected)}."
    items = got.items
    if any(expected.keys) and got.keys != expected.keys:
        fields, wanted = got.fields(), expected.fields()
        if len(wanted) != len(items) or fields.keys() != wanted.keys():
            keys = ", ".join(code(key) for axis in expected.keys for key in axis or () if key)
            return f"It should have the keys {keys}."
        items = tuple(fields[key] for key in wanted)
    for item, other in zip(items, expected.items, strict=True):
        if (found := difference(item, other, same)) is not None:
            return found and "One of its items has the wrong form. " + found
    return None


def meaning(value: Value | None) -> str:
    """Text that is the same for results that agree to six digits."""

    def rounded(leaf: Number | str) -> Value:
        return float(leaf) if isinstance(leaf, int | Fraction) and -1e300 < leaf < 1e300 else leaf

    return "" if value is None else literal(replace_leaves(value, rounded), digits=6)


def _opened(value: Value) -> Value:
    """A number counts the same whether or not it is enclosed."""
    if isinstance(value, Array) and not value.shape and not isinstance(value.items[0], Array):
        return value.items[0]
    return value
