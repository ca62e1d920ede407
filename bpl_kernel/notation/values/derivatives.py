"""Derivatives, gradients and Jacobians, by dual numbers or else by differences."""

from collections.abc import Callable, Sequence
from itertools import count

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import (
    Array,
    Value,
    each,
    flat,
    like,
    scaled,
    shape_of,
)
from bpl_kernel.notation.arithmetic.scalars import (
    Dual,
    NotBatchable,
    Scalar,
    divide,
)
from bpl_kernel.notation.errors import NotComputable
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.values.context import Context
from bpl_kernel.notation.values.domains import at
from bpl_kernel.notation.values.limits import slope

_TAGS = count(1)


def differentiate(function: Callable[[Scalar], Value], x: Scalar) -> Value:
    tag = next(_TAGS)
    try:
        found = function(Dual(x, 1, tag))
    except NotBatchable:
        return slope(function, x)
    return each(lambda item: item.slope if type(item) is Dual and item.tag == tag else 0, found)


def derivative(ev: Context, node: t.Derivative) -> Value:
    if not node.by:
        raise NotComputable("Nothing says what this is differentiated by.", "Give it a subscript, as in ∇_x.")
    by = node.by * (1 + (node.sign == "∇²"))
    if node.sign == "∇" and len(by) > 1:
        return Array.of([derivative(ev, t.Derivative("∇", (name,), node.body)) for name in by])
    return _by_each(ev, by, lambda: ev.value(node.body))


def _by_each(ev: Context, names: Sequence[Node], work: Callable[[], Value]) -> Value:
    if not names:
        return work()
    name, place = names[0], None
    if isinstance(name, t.Power) and name.exponent == t.TWO:  # by σ², through σ
        base = name.base
        return scaled(_by_each(ev, [base, *names[1:]], work), divide(1, 2 * ev.scalar(base)))
    if not isinstance(name, Name) or (name.stem in ev.world.setting.defined and name.kind in t.RANDOM):
        raise NotComputable("A derivative can be taken only by a name.")
    if name.index and type(array := ev.whole(name)) is Array:
        name, place = Name(name.text, "vector", name.marks, (), name.upper), ev.offset(name, array)
    x = ev.value(name)

    def along(position: int) -> Value:
        def moved(value: Scalar) -> Value:
            items = [value if k == position else item for k, item in enumerate(flat(x))]
            return at(ev, name, like(x, items), lambda: _by_each(ev, names[1:], work))

        return differentiate(moved, flat(x)[position])

    if place is not None or type(x) is not Array:
        return along(place or 0)
    slopes = [along(position) for position in range(len(x.items))]
    if not shape_of(slopes[0]):
        return like(x, slopes)
    if len(x.shape) > 1 or len(flat(slopes[0])) != max(slopes[0].shape):
        raise NotComputable(
            "The derivative of an array by a matrix, or of a matrix by a vector, has no agreed layout."
        )
    rows = len(flat(slopes[0]))
    return Array((rows, len(slopes)), [flat(column)[row] for row in range(rows) for column in slopes])
