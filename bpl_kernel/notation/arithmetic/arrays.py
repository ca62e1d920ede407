"""Vectors and matrices of any kind of number, and their linear algebra."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from bpl_kernel.notation.arithmetic.elementary import power, sqrt, too_large
from bpl_kernel.notation.arithmetic.scalars import (
    Approx,
    Dual,
    NotBatchable,
    Scalar,
    divide,
    is_batch,
    plain,
    to_float,
    whole,
)
from bpl_kernel.notation.arithmetic.scalars import sign as sign_of
from bpl_kernel.notation.errors import Misshapen, NotComputable, OutOfDomain, Undefined

Value: TypeAlias = Any  # a scalar, an `Array` or an `Identity`
MAX_POWER_BITS = 50_000


@dataclass(frozen=True, eq=False)
class Array:
    """A vector is a column. Its transpose has the shape (1, n)."""

    shape: tuple[int, ...]
    items: Sequence[Scalar]

    @classmethod
    def of(cls, parts: Sequence[Value]) -> "Array":
        """The array whose first axis runs along `parts`."""
        if odd := [part for part in parts if shape_of(part) != shape_of(parts[0])]:
            raise misfit(parts[0], odd[0], "listed with")
        return cls(
            (len(parts), *(shape_of(parts[0]) if parts else ())),
            [item for part in parts for item in flat(part)],
        )

    def pick(self, position: int) -> Value:
        """One item, row or sheet, counting from 0."""
        size = math.prod(self.shape[1:])
        part = self.items[position * size : (position + 1) * size]
        return Array(self.shape[1:], part) if self.shape[1:] else part[0]

    @property
    def rows(self) -> list[Value]:
        return [self.pick(position) for position in range(self.shape[0])]


@dataclass(frozen=True, eq=False)
class Identity:
    """A multiple of I, which takes its size from what it meets."""

    scale: Scalar = 1

    def sized(self, n: int) -> Array:
        return Array((n, n), [self.scale if i == j else 0 for i in range(n) for j in range(n)])


def shape_of(x: Value) -> tuple[int, ...]:
    return x.shape if type(x) is Array else ()


def flat(x: Value) -> Sequence[Scalar]:
    if type(x) is Identity:
        raise NotComputable("Nothing says what size I is.", "Write I_n, with its size.")
    return x.items if type(x) is Array else [x]


def like(x: Value, items: Sequence[Scalar]) -> Value:
    return Array(x.shape, items) if type(x) is Array else items[0]


def each(function: Callable[[Scalar], Scalar], x: Value) -> Value:
    return like(x, [function(item) for item in flat(x)])


def tell_shape(x: Value) -> str:
    match shape_of(x):
        case ():
            return "the identity matrix" if type(x) is Identity else "a number"
        case (n,):
            return f"a vector of length {n}"
        case (1, n):
            return f"a row of length {n}"
        case shape:
            return f"a {'×'.join(map(str, shape))} {'matrix' if len(shape) == 2 else 'array'}"


def misfit(a: Value, b: Value, verb: str) -> Misshapen:
    return Misshapen(f"The shapes do not fit: {tell_shape(a)} is {verb} {tell_shape(b)}.")


def square(x: Value, what: str) -> Array:
    if type(x) is not Array:
        return Array((1, 1), flat(x))
    if len(x.shape) != 2 or x.shape[0] != x.shape[1]:
        raise Misshapen(f"Only a square matrix has {what}, and this is {tell_shape(x)}.")
    return x


def paired(
    function: Callable[[Scalar, Scalar], Scalar], a: Value, b: Value, verb: str, lenient: bool
) -> Value:
    """Entry by entry. A number meets every entry; if `lenient`, so does a vector meet every row."""
    if type(a) is Identity and type(b) is Identity:
        return Identity(function(a.scale, b.scale))
    if type(a) is Identity or type(b) is Identity:
        other = b if type(a) is Identity else a
        if len(shape_of(other)) != 2 or other.shape[0] != other.shape[1]:
            raise misfit(a, b, verb)
        a, b = (x.sized(other.shape[0]) if type(x) is Identity else x for x in (a, b))
    if type(a) is not Array:
        return each(lambda y: function(a, y), b)
    if type(b) is not Array:
        return each(lambda x: function(x, b), a)
    short, long = sorted((a.shape, b.shape), key=len)
    if a.shape != b.shape and not (lenient and long[-len(short) :] == short):
        raise misfit(a, b, verb)
    count = max(len(a.items), len(b.items))
    return Array(long, [function(a.items[k % len(a.items)], b.items[k % len(b.items)]) for k in range(count)])


def add(a: Value, b: Value, lenient: bool = False) -> Value:
    if type(a) in (Array, Identity) or type(b) in (Array, Identity):
        return paired(lambda x, y: x + y, a, b, "added to", lenient)
    return a + b


def scaled(x: Value, factor: Scalar) -> Value:
    if type(x) is Identity:
        return Identity(x.scale * factor)
    return Array(x.shape, [item * factor for item in x.items]) if type(x) is Array else x * factor


def inner(a: Value, b: Value) -> Scalar:
    if len(flat(a)) != len(flat(b)) or (min(len(shape_of(a)), len(shape_of(b))) > 1 and a.shape != b.shape):
        raise misfit(a, b, "in an inner product with")
    return sum(x * y for x, y in zip(flat(a), flat(b), strict=True))


def multiply(a: Value, b: Value, lenient: bool = False) -> Value:
    """The matrix product. If `lenient`, a vector on the left is a row where it has to be."""
    if type(a) is Identity and type(b) is not Identity and type(b) is not Array:
        return scaled(a, b)
    if type(a) is not Array:
        return scaled(b, a.scale if type(a) is Identity else a)
    if type(b) is not Array:
        return scaled(a, b.scale if type(b) is Identity else b)
    is_column = len(a.shape) == 1 and len(b.shape) == 2 and b.shape[0] == 1
    left = (a.shape[0], 1) if is_column else (1, *a.shape) if lenient and len(a.shape) == 1 else a.shape
    right = b.shape if len(b.shape) > 1 else (*b.shape, 1)
    if len(left) != 2 or len(right) != 2 or left[1] != right[0]:
        raise misfit(a, b, "multiplied by")
    (rows, middle), columns = left, right[1]
    items = [
        sum(a.items[i * middle + k] * b.items[k * columns + j] for k in range(middle))
        for i in range(rows)
        for j in range(columns)
    ]
    if len(items) == 1:
        return items[0]
    is_vector = columns == 1 or (len(a.shape) == 1 and not is_column)
    return Array((len(items),) if is_vector else (rows, columns), items)


def transpose(x: Value) -> Value:
    match shape_of(x):
        case ():
            return x
        case (n,):
            return Array((1, n), x.items)
        case (1, n):
            return Array((n,), x.items)
        case (rows, columns):
            return Array(
                (columns, rows), [x.items[i * columns + j] for j in range(columns) for i in range(rows)]
            )
    raise Misshapen(f"Only a vector or a matrix has a transpose, and this is {tell_shape(x)}.")


def _eliminated(x: Array) -> tuple[Scalar, list[list[Scalar]]]:
    """The determinant, and the inverse's rows if there is one, by Gauss–Jordan elimination."""
    n = x.shape[0]
    if any(is_batch(sign_of(item)) for item in x.items):
        raise NotBatchable
    rows = [[*x.items[i * n : (i + 1) * n], *(int(i == j) for j in range(n))] for i in range(n)]
    determinant: Scalar = 1
    for at in range(n):
        best = max(range(at, n), key=lambda i: abs(to_float(rows[i][at])))
        pivot = rows[best][at]
        if not sign_of(pivot):
            if type(pivot) is Dual:
                raise NotBatchable
            return 0, []
        rows[at], rows[best] = rows[best], rows[at]
        determinant = determinant * pivot * (1 if best == at else -1)
        rows[at] = [divide(item, pivot) for item in rows[at]]
        for i in set(range(n)) - {at}:
            rows[i] = [item - rows[i][at] * other for item, other in zip(rows[i], rows[at], strict=True)]
    return determinant, [row[n:] for row in rows]


def determinant(x: Value) -> Scalar:
    if type(x) is Identity and x.scale == 1:
        return 1
    return _eliminated(square(x, "a determinant"))[0]


def inverse(x: Value) -> Value:
    if type(x) is not Array:
        return Identity(divide(1, x.scale)) if type(x) is Identity else divide(1, x)
    rows = _eliminated(square(x, "an inverse"))[1]
    if not rows:
        raise Undefined("This inverts a matrix that has no inverse.")
    return Array(x.shape, [item for row in rows for item in row])


def trace(x: Value) -> Scalar:
    matrix = square(x, "a trace")
    return sum(matrix.items[:: matrix.shape[0] + 1])


def diagonal(x: Value) -> Value:
    """The matrix with a vector on its diagonal, or the vector that is a matrix's diagonal."""
    if len(shape_of(x)) == 2 and x.shape[0] > 1:
        return Array(x.shape[:1], square(x, "a diagonal").items[:: x.shape[0] + 1])
    n = len(flat(x))
    return Array((n, n), [flat(x)[i] if i == j else 0 for i in range(n) for j in range(n)])


def raised(x: Value, exponent: Value) -> Value:
    """A power. That of a square matrix is a matrix power, and any other is taken entry by entry."""
    if type(exponent) in (Array, Identity):
        return paired(power, x, exponent, "raised to", False)
    if type(x) is Identity:
        return Identity(power(x.scale, exponent))
    if type(x) is not Array:
        return power(x, exponent)
    count = whole(exponent)
    if len(x.shape) != 2 or (x.shape[0] != x.shape[1] and count != -1):
        return each(lambda item: power(item, exponent), x)
    if count is None:
        return _by_eigenvalues(x, exponent)
    result, base, count = Identity(), x if count >= 0 else inverse(x), abs(count)
    while count:
        result = multiply(result, base) if count & 1 else result
        count >>= 1
        base = multiply(base, base) if count else base
        exact = (item for item in getattr(base, "items", ()) if isinstance(item, int | Fraction))
        if any(max(abs(item.numerator), item.denominator).bit_length() > MAX_POWER_BITS for item in exact):
            raise too_large()
    return result


def _by_eigenvalues(x: Array, exponent: Scalar) -> Array:
    import numpy as np

    if any(type(item) is Dual for item in x.items):
        raise NotBatchable
    matrix = np.array([to_float(item) for item in x.items]).reshape(x.shape)
    values, vectors = np.linalg.eigh(matrix) if np.allclose(matrix, matrix.T) else np.linalg.eig(matrix)
    if np.iscomplex(values).any() or values.real.min() <= 0 or np.linalg.cond(vectors) > 1e4:
        raise OutOfDomain("A fractional power needs a matrix with a full set of positive eigenvalues.")
    values, vectors = values.real, vectors.real
    found = (vectors * values ** to_float(exponent)) @ np.linalg.inv(vectors)
    error = float(abs(found).max() * values.max() / values.min()) * 1e-14
    return Array(x.shape, [Approx(float(item), error) for item in found.flat])


def norm(x: Value, order: Scalar | str = 2) -> Scalar:
    """The p-norm of a vector. `order` may be "F" or "∞". A matrix's is Frobenius's unless it is given."""
    items = flat(x)
    if order in (2, "F"):
        return sqrt(sum(item * item for item in items))
    sizes = [item * sign_of(item) for item in items]
    if any(is_batch(getattr(plain(size), "v", 0)) for size in sizes):
        raise NotBatchable
    if order == "∞":
        return max(sizes, key=to_float)
    if order == 0:
        return sum(sign_of(size) for size in sizes)
    return power(sum(power(size, order) for size in sizes), divide(Fraction(1), order))
