"""Sums, products, integrals, optima and limits: what gives a name several values."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import combinations, count, product

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import (
    Array,
    Value,
    add,
    each,
    flat,
    like,
    multiply,
    scaled,
)
from bpl_kernel.notation.arithmetic.elementary import exp, floor, log, too_large
from bpl_kernel.notation.arithmetic.scalars import (
    NotBatchable,
    Scalar,
    is_batch,
    select,
    sign,
    to_float,
    whole,
)
from bpl_kernel.notation.constructs.functions import larger, smaller
from bpl_kernel.notation.errors import Missing, NotComputable, Undefined
from bpl_kernel.notation.setting import name_of
from bpl_kernel.notation.symbols import is_model
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.values import chance
from bpl_kernel.notation.values.context import Context, Sample
from bpl_kernel.notation.values.limits import limit, magnitude, series
from bpl_kernel.notation.values.sampling import source_of
from bpl_kernel.notation.values.shortcuts import ranked
from bpl_kernel.notation.values.sources import Named

Ends = tuple[Scalar | None, Scalar | None]  # None is infinite


def at(ev: Context, name: Node, value: Value, work: Callable[[], Value]) -> Value:
    """`work`, with `name` bound to `value`. A tuple of names takes a tuple of values."""
    if isinstance(name, t.Collection):
        names, values = ev.listed(name.items), value.rows if type(value) is Array else value
        if not isinstance(values, Sequence) or len(values) < len(names):
            raise NotComputable("Nothing says what these names run over together.")
        return (
            at(ev, names[0], values[0], lambda: at(ev, t.Collection("", tuple(names[1:])), values[1:], work))
            if names
            else work()
        )
    if not isinstance(name, Name):
        raise NotComputable("Nothing says what varies here.")
    random = name.kind in t.RANDOM and is_model(ev.world.setting.symbols, name)
    with ev.binding({ev.key(name)[0]: value}, random):
        return work()


def end(ev: Context, node: Node) -> Scalar | None:
    return None if node in (t.INFINITY, t.Negate(t.INFINITY)) else ev.scalar(node)


def _variable(ev: Context, node: t.Big, name: Name) -> Node | None:
    """The random quantity whose values a name with no domain takes."""
    single = t.Big(node.operator, name, None, node.body) if name is not node.name else node
    found = single.over or (
        name if name.kind in t.RANDOM and is_model(ev.world.setting.symbols, name) else None
    )
    if found is None and name.key in ev.world.table.columns:  # the x of Σ_x f(x), where x is random
        return name_of(name.key)
    if found is None and isinstance(node.domain, Name) and node.domain.text in "XYZ":
        return Name(node.domain.text, "variable")
    return found or (
        Name(name.text.upper(), "variable")
        if name.text.upper() in ev.world.table.columns and not name.index
        else None
    )


def _support(ev: Context, variable: Node) -> Sequence[Value] | Ends:
    """A list of the values of a random quantity; or for a named distribution, its ends."""
    if isinstance(variable, Name) and chance.is_atom(ev, variable):
        key, address = ev.key(variable)
        if not source_of(ev, Sample(-1), variable, key, address):
            return ev.world.table.values(key)
        source = chance.source_for(ev, variable)
        if isinstance(source, Named):
            return source.family.ends(*source.parameters)
        if masses := getattr(source, "masses", None):
            return list(masses)
        return (None if chance.is_continuous(ev, variable) else 0, None)
    seen: dict[Value, None] = {}
    chance.expect(ev, lambda: seen.setdefault(chance.as_cell(ev.scalar(variable))) or 0)
    return list(seen)


def members(ev: Context, node: t.Big, name: Name) -> Sequence[Value] | Ends:
    """What a name runs over: a list, or the two ends of a range."""
    match node.domain:
        case t.Span(low, high) if low != t.OPEN and high != t.OPEN:
            ends = end(ev, low), end(ev, high)
            everything = ends == (None, None) and node.over and not chance.is_continuous(ev, node.over)
            return _support(ev, node.over) if everything and node.over else ends
        case t.Span(low, high):
            first = ev.world.first_index(name) if low == t.OPEN else end(ev, low)
            return first, end(ev, high) if high != t.OPEN else len(ev.world.extent(ev, node, name))
        case t.Collection("{}", (t.Big("list", _, t.Span(_, t.INFINITY)) as run,)):
            return at(ev, run.name, ev.scalar(run.domain.children[0]), lambda: ev.scalar(run.body)), None  # type: ignore[union-attr]
        case t.Collection("{}" | "", items):
            return [ev.value(item) for item in ev.listed(items)]
        case t.Collection(_, (low, high)):
            return end(ev, low), end(ev, high)
        case t.Collection("[]", (size,)):
            return 1, ev.scalar(size)
        case t.Phrase((t.SUBSETS, whole_set)):
            found = members(ev, replace(node, domain=whole_set), name)
            pool = _whole_range(ev, found) if type(found) is tuple else found
            ev.budget.spend(2 ** min(len(pool), 40))
            return [frozenset(part) for size in range(len(pool) + 1) for part in combinations(pool, size)]
        case Name() as subset if type(ev.bound.get(subset.key)) is frozenset:
            ev.reads += 1
            return sorted(ev.bound[subset.key])
        case t.Constant("ℕ"):
            return 0, None
        case t.Constant("ℝ"):
            return None, None
        case Name() as whole_set if (supplied := ev.world.supplied(whole_set.key)) is not None and type(
            supplied
        ) is Array:
            return supplied.rows
        case Name() | None:
            pass
        case _:
            raise NotComputable("This runs over a set that cannot be listed.")
    if variable := _variable(ev, node, name):
        return _support(ev, variable)
    if node.operator == "integral":
        if node.domain:
            raise Missing(t.address(node.domain))
        return None, None
    match node.such_that:
        case t.Relation(("≥" | ">",), (first, low)) if first == name and not any(
            name in other.free for other in node.body.names if other.index
        ):
            return floor(ev.scalar(low)), None
    return ev.world.extent(ev, node, name)


def _whole_range(ev: Context, ends: Ends) -> Sequence[Value]:
    low, high = ends
    if low is None or high is None:
        raise NotComputable("This runs over infinitely many values.")
    first, last = whole(-floor(-low)), whole(floor(high))
    assert first is not None and last is not None
    ev.budget.spend(max(0, last - first))
    return range(first, last + 1)


def chosen(ev: Context, node: t.Big) -> Iterator[Value]:
    """Each value of a name that runs over finitely many, and for which the condition holds."""
    names = ev.listed(node.name.items) if isinstance(node.name, t.Collection) else [node.name]
    if not names or not all(isinstance(name, Name) for name in names):
        raise NotComputable("Nothing says what varies here.")
    if (len(names) > 1 and node.domain is None) or (
        isinstance(node.name, t.Collection) and not node.name.brackets
    ):
        ranges = [members(ev, node, name) for name in names if isinstance(name, Name)]
        values: Sequence[Value] = list(
            product(*(_whole_range(ev, r) if type(r) is tuple else r for r in ranges))
        )
    else:
        found = members(ev, node, names[0])  # type: ignore[arg-type]
        values = _whole_range(ev, found) if type(found) is tuple else found
    test = node.such_that
    return (
        value
        for value in values
        if test is None or _decided(at(ev, node.name, value, lambda: ev.truth(test)))
    )


def _decided(truth: Scalar) -> bool:
    if is_batch(truth):
        raise NotBatchable
    return bool(truth)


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
        return _optimum(ev, node, body)
    if operator == "mean" and (terms := [body(value) for value in chosen(ev, node)]):
        return scaled(reduce(add, terms), Fraction(1, len(terms)))
    if operator not in ("sum", "product", "integral"):
        raise NotComputable(
            f"A {operator} cannot be worked out.", "Write the sum or the limit that it means."
        )
    if isinstance(node.name, Name) and type(ends := members(ev, node, node.name)) is tuple:
        has_density = (
            operator == "sum" and node.domain is None and node.over and chance.is_continuous(ev, node.over)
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
    if node.over and not chance.is_continuous(ev, node.over):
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
            counts = test is None or _decided(at(ev, node.name, k, lambda: ev.truth(test)))  # noqa: B023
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


def _optimum(ev: Context, node: t.Big, body: Callable[[Value], Value]) -> Value:
    way = -1 if node.operator.endswith("max") else 1
    names = list(node.binds)
    if not names:
        raise NotComputable("Nothing says what varies here.")
    indexes = any(name in other.free and other != name for name in names for other in node.body.names)
    listed = isinstance(node.domain, Name) or getattr(node.domain, "brackets", "") == "{}" or node.over
    whole_numbers = names[0].kind in t.WHOLE and (node.domain is not None or indexes)
    unknown = any(
        isinstance(n, t.Probability)
        or (isinstance(n, t.Apply) and n.function.stem not in ev.world.setting.defined)
        for n in node.body.nodes
    )
    values: Sequence[Value] | None = None
    if indexes or listed or whole_numbers:
        values = list(chosen(ev, node))
    elif names[0].kind in t.WHOLE:
        values = range(1, 200)
    elif unknown and len(names) == 1 and not ev.world.setting.draws:
        values = ev.world.candidates(names[0])
    if values is None:
        return _continuous_optimum(ev, node, names, way)
    if not values:
        raise Undefined("There is nothing here to choose among.")
    heights = [body(value) for value in values]
    if not node.operator.startswith("arg"):
        if (merged := ranked(ev, 1 if way > 0 else len(heights), heights)) is not None:
            return merged
        best = heights[0]
        for height in heights[1:]:
            for gap in flat(add(best, scaled(height, -1))):
                ev.switch(gap)
            best = like(
                best,
                [
                    (larger if way < 0 else smaller)(a, b)
                    for a, b in zip(flat(best), flat(height), strict=True)
                ],
            )
        return best
    found = 0
    for position, height in enumerate(heights):
        found = position if _decided(sign(height - heights[found]) * way < 0) else found
    if sum(not sign(height - heights[found]) for height in heights) > 1:
        raise Undefined("Several values tie for the best here.")
    return Array.of(values[found]) if type(values[found]) is tuple else values[found]


def _continuous_optimum(ev: Context, node: t.Big, names: list[Name], way: int) -> Value:
    from bpl_kernel.notation.values.optimum import least

    ranges: list[tuple[float, float]] = []
    shapes = [ev.world.shape(ev, name) for name in names]
    for name, shape in zip(names, shapes, strict=True):
        ends = {"positive": (0, math.inf), "probability": (0, 1)}.get(name.kind, (-math.inf, math.inf))
        if (
            node.domain is not None
            and not isinstance(node.domain, t.Power)
            and type(stated := members(ev, node, name)) is tuple
        ):
            ends = (
                -math.inf if stated[0] is None else to_float(stated[0]),
                math.inf if stated[1] is None else to_float(stated[1]),
            )
        ranges += [ends] * math.prod(shape)

    def packed(point: Sequence[Scalar]) -> Value:
        items = iter(point)
        parts = [
            Array(shape, [next(items) for _ in range(math.prod(shape))]) if shape else next(items)
            for shape in shapes
        ]
        return parts if isinstance(node.name, t.Collection) else parts[0]

    def height(point: Sequence[Scalar]) -> Scalar:
        found = at(ev, node.name, packed(point), lambda: way * ev.scalar(node.body))
        test = node.such_that
        return (
            select(at(ev, node.name, packed(point), lambda: ev.truth(test)), found, 10**300)
            if test
            else found
        )

    point, unique = least(ev, height, ranges)
    if not node.operator.startswith("arg"):
        return way * height(point)
    if not unique:
        raise Undefined("Several values tie for the best here.")
    return Array.of(packed(point)) if isinstance(node.name, t.Collection) else packed(point)
