"""Whether a BPL result is the one expected, and how to say that it is not."""

import cmath
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from bpl_kernel.exercises.hashed import allowance
from bpl_kernel.exercises.markup import code
from bpl_kernel.interpreter.values import Array, Number, Value, literal

MAX_SHOWN = 200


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


def close(got: Any, expected: Any, tolerance: float | None) -> bool:
    if got == expected:
        return True
    if isinstance(got, str) or isinstance(expected, str):
        return False
    try:
        if not cmath.isfinite(expected):
            return bool(got != got and expected != expected)
        gap = abs(got - expected)
        if gap <= (tolerance or 1e-9 * abs(expected)):
            return True
        # No allowance is larger than this, and working one out is slow.
        return bool(gap <= 1e-7 * abs(expected) + 1e-11 and gap <= allowance(abs(expected)))
    except OverflowError:
        return False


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
