"""Minima and maxima, and where they are taken."""

import math
from collections.abc import Callable, Sequence

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import (
    Array,
    Value,
    add,
    flat,
    like,
    scaled,
)
from bpl_kernel.notation.arithmetic.scalars import (
    Scalar,
    select,
    sign,
    to_float,
)
from bpl_kernel.notation.constructs.functions import larger, smaller
from bpl_kernel.notation.errors import NotComputable, Undefined
from bpl_kernel.notation.tree import Name
from bpl_kernel.notation.values.context import Context
from bpl_kernel.notation.values.domains import at, chosen, decided, members
from bpl_kernel.notation.values.shortcuts import ranked


def extreme(ev: Context, node: t.Big, body: Callable[[Value], Value]) -> Value:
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
        found = position if decided(sign(height - heights[found]) * way < 0) else found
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
