"""Sums, products, integrals and limits."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import reduce
from itertools import count

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import (
    Array,
    Value,
    add,
    each,
    flat,
    multiply,
    scaled,
)
from bpl_kernel.notation.arithmetic.elementary import exp, floor, log, too_large
from bpl_kernel.notation.arithmetic.scalars import (
    Scalar,
    select,
    sign,
    whole,
)
from bpl_kernel.notation.errors import NotComputable, Undefined
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.values import conditioning
from bpl_kernel.notation.values.context import Context
from bpl_kernel.notation.values.domains import Ends, at, chosen, decided, end, members
from bpl_kernel.notation.values.extremes import extreme
from bpl_kernel.notation.values.limits import limit, magnitude, series


def big(ev: Context, node: t.Big) -> Value:
    def body(value: Value) -> Value:
        return at(ev, node.name, value, lambda: ev.value(node.body))

    operator = node.operator
    if operator in ("limit", "at"):
        return _at_ends(ev, node, body)
    if operator in ("and", "or"):
        found: Scalar = operator == "and"
        for value in chosen(ev, node):
            truth = at(ev, node.name, value, lambda: ev.truth(node.body))
            found = found & truth if operator == "and" else found | truth
        return found
    if operator in ("list", "set"):
        return Array.of([body(value) for value in chosen(ev, node)])
    if operator.endswith(("min", "max")):
        return extreme(ev, node, body)
    if operator == "mean" and (terms := [body(value) for value in chosen(ev, node)]):
        return scaled(reduce(add, terms), Fraction(1, len(terms)))
    if operator not in ("sum", "product", "integral"):
        raise NotComputable(
            f"A {operator} cannot be worked out.", "Write the sum or the limit that it means."
        )
    if isinstance(node.name, Name) and type(ends := members(ev, node, node.name)) is tuple:
        has_density = (
            operator == "sum"
            and node.domain is None
            and node.over
            and conditioning.is_continuous(ev, node.over)
        )
        if (operator == "integral" or has_density) and (
            ranged := _integral(ev, node, ends, body)
        ) is not None:
            return ranged
        if None in ends:
            return _infinite(ev, node, ends, body)
    total: Value = 1 if operator == "product" else 0
    for value in chosen(ev, node):
        total = (
            multiply(total, body(value), ev.world.lenient)
            if operator == "product"
            else add(total, body(value))
        )
        if (
            getattr(total, "denominator", 1).bit_length() + getattr(total, "numerator", 1).bit_length()
            > 24_000
        ):
            raise too_large()
    return total


def _integral(ev: Context, node: t.Big, ends: Ends, body: Callable[[Value], Value]) -> Value | None:
    """None where the name is a value of a discrete variable, so that the integral is a sum."""
    if node.over and not conditioning.is_continuous(ev, node.over):
        if node.domain is None or ends == (None, None):
            return None
        raise NotComputable("An integral of a mass function over part of its range cannot be worked out.")
    if (
        node.domain is None
        and not node.over
        and ends == (None, None)
        and not any(isinstance(n, t.Density | t.Apply) for n in node.body.nodes)
    ):
        raise NotComputable("An integral with no limits has no one value.", "Give its limits.")
    if isinstance(node.name, Name) and node.name.kind in t.ARRAYS:
        raise NotComputable("An integral over a vector cannot be worked out.")
    from bpl_kernel.notation.values.quadrature import integrate

    test = node.such_that

    def within(x: Scalar) -> Value:
        return (
            each(lambda item: select(at(ev, node.name, x, lambda: ev.truth(test)), item, 0), body(x))
            if test
            else body(x)
        )

    backwards = isinstance(node.domain, t.Span) and (
        node.domain.low == t.INFINITY or node.domain.high == t.Negate(t.INFINITY)
    )
    return scaled(integrate(ev, within, ends[1], ends[0]), -1) if backwards else integrate(ev, within, *ends)


def _infinite(ev: Context, node: t.Big, ends: Ends, body: Callable[[Value], Value]) -> Value:
    def terms(start: int, way: int) -> Iterator[tuple[Value, float]]:
        for k in count(start, way):
            test = node.such_that
            counts = test is None or decided(at(ev, node.name, k, lambda: ev.truth(test)))  # noqa: B023
            term = (log(body(k)) if node.operator == "product" else body(k)) if counts else 0
            yield term, magnitude(term)

    literals = [part.value for part in node.body.nodes if isinstance(part, t.Number)]
    least = 16 + 2 * int(min(max(literals, default=0), 200)) * any(
        isinstance(part, t.Relation | t.Cases) for part in node.nodes
    )
    low, high = (
        None if part is None else whole(way * floor(way * part))
        for part, way in zip(ends, (-1, 1), strict=True)
    )
    total = series(terms(low or 0, 1), least) if high is None else 0
    total = add(total, series(terms(-1 if high is None else high, -1), least)) if low is None else total
    return exp(total) if node.operator == "product" else total


def _at_ends(ev: Context, node: t.Big, body: Callable[[Value], Value]) -> Value:
    def towards(point: Node, side: int) -> Value:
        if (place := end(ev, point)) is None:
            return limit(body, None, 1 if point == t.INFINITY else -1)
        if node.operator == "at":
            try:
                return body(place)
            except Undefined:
                pass
        return limit(body, place, side)

    match node.domain:
        case t.Span(low, high):
            return add(towards(high, -1), scaled(towards(low, 1), -1))
        case t.Phrase((point, t.Text(words))):
            return towards(point, 1 if words == "from above" else -1)
        case None:
            raise NotComputable("Nothing says where this limit is taken.")
    found = towards(node.domain, 1)
    if node.operator == "limit" and end(ev, node.domain) is not None:
        try:
            other = towards(node.domain, -1)
        except Undefined:
            return found
        if any(sign(a - b) for a, b in zip(flat(found), flat(other), strict=True)):
            raise Undefined("This has different limits from above and from below.")
    return found
