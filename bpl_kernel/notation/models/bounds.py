"""Chooses constants so that the conditions on them hold: a < b, 0 ≤ k ≤ n, or Σ p_i = 1."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import combinations

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Array, Value, add, flat, scaled, transpose
from bpl_kernel.notation.arithmetic.elementary import power
from bpl_kernel.notation.arithmetic.scalars import EXACT, Scalar, divide, sign, to_float
from bpl_kernel.notation.setting import Setting, entry_of
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.values.context import Context

_FLIPPED = {"<": ">", "≤": "≥", ">": "<", "≥": "≤"}
_LIMITS = {"positive": (0, None), "probability": (0, 1), "count": (1, None)}


@dataclass(frozen=True)
class Demand:
    """A condition, to be met by choosing `owner` once its other names have values."""

    owner: Name
    condition: t.Relation


@lru_cache(maxsize=256)
def demands(setting: Setting) -> dict[str, list[Demand]]:
    """By the owner's stem. Each condition belongs to the last of its names, in one order of them all."""
    middles = {side.stem for c in setting.conditions for side in c.children[1:-1] if isinstance(side, Name)}
    links = [link for condition in setting.conditions for link in _links(condition)]
    alone = {side.stem for link in links for side in link.sides if isinstance(side, Name)}

    def rank(name: Name) -> tuple[object, ...]:
        early = name.kind in ("count", "positive", "probability")
        return (
            name.addressed or name.kind in t.ARRAYS,
            name.stem in middles,
            name.stem in alone,
            not early,
            name.text not in "Nn",
            name.key,
        )

    found: dict[str, list[Demand]] = {}
    for link in links:
        names = list(_undefined(setting, link))
        if names:
            owner = max(names, key=rank)
            found.setdefault(owner.stem, []).append(Demand(owner, link))
    return found


def _undefined(setting: Setting, node: Node, depth: int = 0) -> Iterator[Name]:
    for name in node.free:
        definitions = [d for d in setting.defined.get(name.stem, ()) if d.name.key == name.key]
        if definitions and depth < 8:
            yield from _undefined(setting, definitions[0].body, depth + 1)
        elif name.kind not in ("function", "set"):
            yield name


def _links(condition: Node) -> Iterator[t.Relation]:
    """A chain as its links, with a < b as well where it is a < x < b; and an interval as two bounds."""
    assert isinstance(condition, t.Relation)
    match condition:
        case t.Relation(("∈",), (name, t.Collection("[]" | "()" | "[)" | "(]" as brackets, (low, high)))):
            yield from _links(
                t.Relation(
                    ("≤" if brackets[0] == "[" else "<", "≤" if brackets[1] == "]" else "<"),
                    (low, name, high),
                )
            )
            return
    for first, last in combinations(range(len(condition.sides)), 2):
        signs = set(condition.operators[first:last])
        sides = condition.sides[first], condition.sides[last]
        if (last == first + 1 or signs <= set("<≤") or signs <= set(">≥")) and not any(
            t.INFINITY in side.nodes and not side.free for side in sides
        ):
            yield t.Relation((min(signs),), sides)


def applying(
    setting: Setting, name: Name, key: str, address: list[object]
) -> Iterator[tuple[Demand, dict[str, Value]]]:
    """The demands on one name, each with the values of its indices."""
    for demand in demands(setting).get(name.stem, ()):
        owner = demand.owner
        if owner.key == key or (not owner.addressed and not owner.children and not name.children):
            yield demand, {}
        elif (
            owner.addressed
            and len(owner.children) == len(address)
            and owner in demand.condition.free
            and all(i in demand.condition.free for p in owner.children for i in p.free)
        ):
            yield (
                demand,
                {
                    t.address(part): at
                    for part, at in zip(owner.children, address, strict=True)
                    if isinstance(part, Name)
                },
            )


def _exact(x: Scalar) -> Fraction:
    return Fraction(x) if type(x) in EXACT else Fraction(to_float(x)).limit_denominator(10**6)


def satisfying(
    ev: Context,
    kind: str,
    key: str,
    asked: list[tuple[Demand, dict[str, Value]]],
    choose: Callable[[Fraction | None, Fraction | None, int], Value],
) -> Value | None:
    """A number that meets the demands on it, from `choose` given its bounds. None if none did."""
    low, high = (None if end is None else Fraction(end) for end in _LIMITS.get(kind, (None, None)))
    listed: list[Value] = []
    for demand, indices in asked:
        (operator,), (left, right) = demand.condition.operators, demand.condition.sides
        if right == demand.owner and operator in _FLIPPED:
            operator, left, right = _FLIPPED[operator], right, left
        with ev.binding(indices):
            if left == demand.owner and operator in _FLIPPED and demand.owner not in right.free:
                end = _exact(ev.scalar(right))
                low, high = (
                    (end if low is None else max(low, end), high)
                    if operator in ">≥"
                    else (low, end if high is None else min(high, end))
                )
            elif (
                left == demand.owner
                and operator == "∈"
                and getattr(right, "brackets", None) in ("{}", "")
                and t.INFINITY not in right.nodes
            ):
                listed = [ev.value(item) for item in ev.listed(right.children)]
            elif operator == "=":
                listed = _solved(ev, key, demand.condition)
    for attempt in range(40):
        value = choose(low, high, attempt)
        if listed:
            value = listed[int(abs(value) * 997 + attempt) % len(listed)]
        elif any(
            d.condition.operators == ("∈",)
            and (
                t.DOTS in d.condition.nodes
                or t.INFINITY in d.condition.nodes
                or {t.Constant("ℕ"), t.Constant("ℤ")} & set(d.condition.nodes)
            )
            and getattr(d.condition.sides[1], "brackets", "{}") in ("{}", "")
            for d, _ in asked
        ):
            value = round(value * 2)
        allowed = (low is None or sign(value - low) >= 0) and (high is None or sign(high - value) >= 0)
        allowed = (
            allowed
            and not (kind in ("positive", "probability") and not sign(value))
            and not (kind == "probability" and value == 1)
        )
        if (
            allowed
            and (kind not in t.WHOLE or getattr(value, "denominator", 0) == 1)
            and all(_holds(ev, key, value, *pair) for pair in asked)
        ):
            return value
    return None


def _holds(ev: Context, key: str, value: Value, demand: Demand, indices: dict[str, Value]) -> bool:
    with ev.binding({**indices, key: value}):
        return bool(ev.truth(demand.condition))


def _solved(ev: Context, key: str, equation: t.Relation) -> list[Value]:
    """The value that satisfies an equation that is linear in `key`, or in its square."""

    def gap(x: Scalar) -> Scalar:
        with ev.binding({key: x}):
            return ev.scalar(equation.sides[0]) - ev.scalar(equation.sides[1])

    one, two = gap(1), gap(2)
    if not sign(one - two):
        return []
    linear, square = 1 - divide(one, two - one), 1 - divide(3 * one, two - one)
    return [linear, *([power(square, Fraction(1, 2))] if sign(square) > 0 else [])]


def fitted(ev: Context, name: Name, value: Value) -> Value:
    """An array made symmetric, or scaled, where an equation asks for that: A = Aᵀ, ‖w‖ = 1 or Σ p_i = 1."""
    for demand in demands(ev.world.setting).get(name.stem, ()):
        if demand.condition.operators == ("=",) and type(value) is Array:
            sides = demand.condition.sides
            if {type(side) for side in sides} == {Name, t.Call} and all(
                len(side.names) == 1 for side in sides
            ):
                value = add(value, transpose(value))
            else:
                value = scaled(value, scale_for(ev, demand.condition, {name.key: value}))
    return value


def scale_for(ev: Context, equation: t.Relation, values: dict[str, Value]) -> Scalar:
    """The factor on some values that makes a homogeneous left side equal the right."""
    found = []
    for factor in (1, 2):
        with ev.binding({key: scaled(value, factor) for key, value in values.items()}):
            found.append(flat(ev.value(equation.sides[0]))[0])
    target = flat(ev.value(equation.sides[1]))[0]
    degree = next((d for d in (1, 2) if not sign(found[1] - 2**d * found[0])), None)
    return power(divide(target, found[0]), Fraction(1, degree)) if degree and sign(found[0]) else 1


def family_totals(setting: Setting, name: Name) -> list[t.Relation]:
    """The equations such as Σ p_i = 1 that tie a whole family together."""
    own = demands(setting).get(name.stem, ())
    tied = [
        d.condition
        for d in own
        if d.condition.operators == ("=",) and d.owner.addressed and entry_of(d.owner) == f"{name.stem}_"
    ]
    return [c for c in tied if any(isinstance(node, t.Big) for node in c.nodes)] if name.index else []
