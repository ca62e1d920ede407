"""The functions of vectors and matrices."""

from collections.abc import Callable

from bpl_kernel.notation.arithmetic import arrays as a
from bpl_kernel.notation.arithmetic.arrays import Array, Value
from bpl_kernel.notation.arithmetic.elementary import exp, log
from bpl_kernel.notation.arithmetic.scalars import Scalar, divide
from bpl_kernel.notation.constructs.function import Function
from bpl_kernel.notation.errors import Misshapen, NotComputable


def _along_last(function: Callable[[list[Scalar]], list[Scalar]], x: Value) -> Value:
    items, n = a.flat(x), (a.shape_of(x) or (1,))[-1]
    return a.like(x, [y for at in range(0, len(items), n) for y in function(list(items[at : at + n]))])


def _softmax(x: Value) -> Value:
    if not a.shape_of(x):
        raise Misshapen("softmax needs a vector, and this is one number.")

    def shares(row: list[Scalar]) -> list[Scalar]:
        weights = [exp(item - row[0]) for item in row]
        return [divide(weight, sum(weights)) for weight in weights]

    return _along_last(shares, x)


def _norm(x: Value, order: Scalar | str | None = None) -> Scalar:
    if len(a.shape_of(x)) > 1 and x.shape[0] > 1 and order not in (None, "F"):
        raise NotComputable("Of a matrix, only the Frobenius norm can be worked out.", "Write ‖A‖_F.")
    return a.norm(x, 2 if order is None else order)


def _kronecker(x: Value, y: Value) -> Value:
    if len(a.shape_of(x)) != 2 or len(a.shape_of(y)) != 2:
        return a.multiply(x, a.transpose(y))
    items = [p * q for left in x.rows for right in y.rows for p in left.items for q in right.items]
    return Array((x.shape[0] * y.shape[0], x.shape[1] * y.shape[1]), items)


def _diagonal(*parts: Value) -> Value:
    return a.diagonal(parts[0] if len(parts) == 1 else Array.of(parts))


def _joined(*parts: Value) -> Value:
    if any(len(a.shape_of(part)) > 1 for part in parts):
        raise NotComputable("Matrices can be put side by side or one on another, so this has no one value.")
    return Array.of([item for part in parts for item in a.flat(part)])


def _average(*parts: Value) -> Value:
    if [len(a.shape_of(part)) for part in parts] not in ([1], [0] * max(2, len(parts))):
        raise NotComputable("Nothing says what this mean runs along.", "Write it as a sum.")
    items = [item for part in parts for item in a.flat(part)]
    return divide(sum(items), len(items))


LINEAR = [
    Function("transpose", "transpose", a.transpose, "{0} transpose", r"{0}^\top", shape="own"),
    Function("inverse", "inv", a.inverse, "{0} inverse", "{0}^{{-1}}", shape="same"),
    Function(
        "trace",
        "tr trace",
        a.trace,
        "the trace of {0}",
        r"\operatorname{{tr}}\left({0}\right)",
        shape="number",
    ),
    Function("det", "det", a.determinant, "the determinant of {0}", shape="number"),
    Function(
        "logdet", "logdet", lambda x: log(a.determinant(x)), "the log determinant of {0}", shape="number"
    ),
    Function("diag", "diag", _diagonal, "diag of {all}", arity=(1, 500), shape="own"),
    Function("norm", "norm", _norm, "the norm of {0}", r"\left\|{0}\right\|", (1, 2), "number"),
    Function(
        "inner",
        "dot",
        a.inner,
        "the inner product of {0} and {1}",
        r"\left\langle {0}, {1}\right\rangle",
        (2, 2),
        "number",
    ),
    Function("⊙", "", lambda x, y: x * y, "{0} times {1}, entry by entry", r"{0} \odot {1}", (2, 2)),
    Function("⊘", "", divide, "{0} over {1}, entry by entry", r"{0} \oslash {1}", (2, 2)),
    Function("⊗", "", _kronecker, "the tensor product of {0} and {1}", r"{0} \otimes {1}", (2, 2), "own"),
    Function("×", "", lambda x, y: x * y, "{0} by {1}", r"{0} \times {1}", (2, 2)),
    Function("concat", "", _joined, "the concatenation of {all}", r"\left[{all}\right]", (2, 500), "own"),
    Function("softmax", "softmax", _softmax, "the softmax of {0}", shape="same"),
    Function(
        "logsumexp",
        "logsumexp",
        lambda x: log(sum(map(exp, a.flat(x)))),
        "the log of the sum of the exponentials of {0}",
        shape="number",
    ),
    Function(
        "average",
        "",
        _average,
        "the mean of {all}",
        r"\operatorname{{mean}}\left({all}\right)",
        (1, 500),
        "number",
    ),
    Function(
        "total",
        "",
        lambda x: sum(a.flat(x)),
        "the sum of the entries of {0}",
        r"\operatorname{{sum}}\left({0}\right)",
        shape="number",
    ),
]
