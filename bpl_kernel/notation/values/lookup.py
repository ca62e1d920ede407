"""The value of a name: bound, supplied, defined, picked from an array, random, or left to the world."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Array, Value, multiply, tell_shape
from bpl_kernel.notation.arithmetic.elementary import sqrt
from bpl_kernel.notation.arithmetic.scalars import Need, show, sign, whole
from bpl_kernel.notation.errors import Misshapen, Missing, NotComputable, TooLarge, Undefined
from bpl_kernel.notation.setting import Definition
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.values.context import Context
from bpl_kernel.notation.values.derivatives import differentiate
from bpl_kernel.notation.values.sampling import drawn, source_of

MAX_CALLS = 60


class OutOfRange(Undefined):
    """A subscript past the end of its array."""


def _place(ev: Context, part: Node) -> object:
    if isinstance(part, t.Number):
        return part.real
    if isinstance(part, Name) and part.kind == "label":
        known = ev.bound.get(part.key)
        return known if type(known) is int else part.key
    if not part.free and not isinstance(part, t.Add | t.Multiply | t.Negate):
        return t.address(part)
    value = ev.value(part)
    if type(value) in (Array, str):
        return value if type(value) is str else str([show(item) for item in value.items])
    return found if (found := whole(value)) is not None else show(value)


def key_of(ev: Context, name: Name) -> tuple[str, list[object]]:
    if not name.children or (name.kind == "distribution" and not name.addressed):
        return name.key, []
    index, upper = ([_place(ev, part) for part in parts] for parts in (name.index, name.upper))
    return name.spell(index, upper), [*index, *upper]


def _definition(
    ev: Context, name: Name, address: Sequence[object], arguments: Sequence[Value] | None
) -> tuple[Definition, dict[str, Value]] | None:
    for definition in ev.world.setting.defined.get(name.stem, ()):
        pattern = definition.name
        if (definition.parameters is None) != (arguments is None) or (
            len(pattern.index),
            len(pattern.upper),
        ) != (len(name.index), len(name.upper)):
            continue
        bound: dict[str, Value] = {}
        own = {other.key for other in definition.body.names if not other.addressed}
        for general, part, written, place in zip(
            definition.general, pattern.children, name.children, address, strict=True
        ):
            if general and _is_before_start(ev, place) and name.stem in definition.body.stems:
                break
            if general and type(place) is int and name.key not in own:
                bound[t.address(part)] = place
            elif t.address(part) != t.address(written) and (part.free or t.address(part) != str(place)):
                break
        else:
            if _takes(definition, arguments, bound):
                return definition, bound
    return None


def _is_before_start(ev: Context, place: object) -> bool:
    return type(place) is int and ev.world.earliest is not None and place <= ev.world.earliest


def _takes(definition: Definition, arguments: Sequence[Value] | None, bound: dict[str, Value]) -> bool:
    if definition.parameters is None or arguments is None or len(definition.parameters) != len(arguments):
        return definition.parameters is None
    for parameter, argument in zip(definition.parameters, arguments, strict=True):
        if isinstance(parameter, t.Number):
            if sign(argument - parameter.value):
                return False
        elif isinstance(parameter, t.Power):
            bound[t.address(parameter.base)] = sqrt(argument)
        else:
            bound[t.address(parameter)] = argument
    return True


def _is_closed(ev: Context, node: Node) -> bool:
    """Whether the only free names in `node` are unknown functions, so that no binding changes it."""
    names = [*node.free, *(name for name in node.names if name.kind == "label")]
    return all(name.kind == "function" and name.stem not in ev.world.setting.defined for name in names)


def _defined_value(ev: Context, definition: Definition, bound: Mapping[str, Value]) -> Value:
    ev.calls += 1
    outer = ev.bound, ev.outcome
    try:
        if ev.calls > MAX_CALLS:
            raise TooLarge(
                f"The definition of {definition.name.key} uses itself more than {MAX_CALLS} deep.",
                "Give it a first case.",
            )
        if not bound and _is_closed(ev, definition.body):
            ev.bound, ev.outcome = {}, {}  # so that a sum such as Z is worked out once
        with ev.binding(bound):
            return ev.value(definition.body)
    finally:
        ev.calls -= 1
        ev.bound, ev.outcome = outer


def square_of(ev: Context, node: Node) -> Node | None:
    """What a random name is defined as the root of: the square needs no root, and so stays exact."""
    if isinstance(node, Name) and not node.addressed and node.key not in (*ev.bound, *ev.outcome):
        for definition in ev.world.setting.defined.get(node.stem, ()):
            match definition:
                case Definition(name, t.Call("sqrt", (square,)), None) if (
                    name.key == node.key and square.loose
                ):
                    return square
    return None


def name_value(ev: Context, name: Name) -> Value:
    key, address = key_of(ev, name)
    if key in ev.bound:
        ev.reads += 1
        if type(ev.bound[key]) is frozenset:
            raise NotComputable(f"{key} is a set, and only its size and its members can be used.")
        return ev.bound[key]
    if key in ev.outcome:
        ev.reads += 1
        return ev.outcome[key]
    if name.stem in ev.world.setting.defined and (found := _definition(ev, name, address, None)):
        return _defined_value(ev, *found)
    sample = ev.sample
    if name.kind in t.RANDOM and sample and key in sample.values:
        ev.reads += 1
        return sample.values[key]
    if (
        name.children
        and (array := array_of(ev, name)) is not None
        and (name.stem in ev.bound or ev.world.supplied(key) is None)
    ):
        return picked(ev, name, array)
    if name.kind not in t.RANDOM:
        return ev.world.constant(ev, name, key, address)
    ev.reads += 1
    if sample is None:
        return ev.world.outcome(ev, name, key)
    if source_of(ev, sample, name, key, address):
        return drawn(ev, sample, key)
    raise Need((sample.depth, key))


def array_of(ev: Context, name: Name) -> Value | None:
    """x for x_i; or x_i for x_{ij}, where x_i is itself a vector."""
    if not name.index:
        return None
    stem = replace(name, index=())
    if type(found := ev.bound.get(key_of(ev, stem)[0])) is Array:
        ev.reads += 1
        return found
    if (
        any(
            d.parameters is None and d.name.key == stem.key
            for d in ev.world.setting.defined.get(name.stem, ())
        )
        and name.addressed
    ):
        found = ev.value(stem)
        return found if type(found) is Array else None
    return ev.world.whole(ev, name)


def _positions(ev: Context, name: Name, array: Value) -> list[int]:
    if type(array) is not Array or len(name.index) > len(array.shape):
        raise Misshapen(f"{name.stem} is {tell_shape(array)}, and has {len(name.index)} subscripts here.")
    first = ev.world.first_index(name)
    found = []
    for part, size in zip(
        name.index,
        array.shape[array.shape[0] == 1 and len(name.index) == 1 and not ev.world.lenient :],
        strict=False,
    ):
        place = _place(ev, replace(part, kind="count") if isinstance(part, Name) else part)
        if type(place) is not int:
            raise Missing(name.key)
        if not 0 <= place - first < size:
            raise OutOfRange(
                f"{name.stem} has {size} items along that axis, and this asks for number {place}."
            )
        found.append(place - first)
    return found


def picked(ev: Context, name: Name, array: Value) -> Value:
    if (
        len(name.index) == 1
        and isinstance(digits := name.index[0], t.Number)
        and len(getattr(array, "shape", ())) == 2
        and 11 <= digits.value <= 99
    ):
        name = replace(name, index=tuple(t.number(int(digit)) for digit in str(digits.value)))  # A_{12}
    positions = _positions(ev, name, array)
    if array.shape[0] == 1 and len(positions) == 1 and not ev.world.lenient:
        return array.items[positions[0]]
    for position in positions:
        array = array.pick(position)
    return array


def offset(ev: Context, name: Name, array: Value) -> int:
    positions = _positions(ev, name, array)
    if len(positions) != len(array.shape):
        raise NotComputable("A derivative by one row of a matrix cannot be worked out.")
    return sum(position * math.prod(array.shape[axis + 1 :]) for axis, position in enumerate(positions))


def applied(ev: Context, node: t.Apply) -> Value:
    name = node.function
    key, address = key_of(ev, name)
    arguments = [ev.value(part) for part in ev.listed(node.arguments)]

    def call(arguments: Sequence[Value], order: int) -> Value:
        if order > 0:
            return differentiate(lambda x: call([x, *arguments[1:]], order - 1), arguments[0])
        if found := _definition(ev, name, address, arguments):
            return _defined_value(ev, *found)
        if name.kind == "untold" and (
            key in ev.bound or ev.world.supplied(key) is not None or name.stem in ev.world.setting.defined
        ):
            return multiply(ev.value(replace(name, kind="real")), arguments[0], ev.world.lenient)
        return ev.world.function(ev, name, key, arguments)

    if node.order < 0 or (node.order and type(arguments[0]) is Array):
        raise NotComputable(f"The inverse or the derivative of {key} cannot be worked out here.")
    return call(arguments, node.order)
