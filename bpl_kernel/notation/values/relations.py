"""Whether a relation holds: between numbers or arrays, between events, or of a number in a set."""

from functools import reduce
from operator import and_, or_

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Array, Identity, Value, add, flat, scaled
from bpl_kernel.notation.arithmetic.scalars import Scalar, divide, negation, sign, whole
from bpl_kernel.notation.errors import Missing, NotComputable
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.values.context import Context
from bpl_kernel.notation.values.shortcuts import summed

_SIDES = {"<": (-1,), "≤": (-1, 0), ">": (1,), "≥": (0, 1), "=": (0,), "≠": (-1, 1)}
_ENDLESS = {t.INFINITY: 1, t.Negate(t.INFINITY): -1}


def holds(ev: Context, node: t.Relation) -> Scalar:
    found: Scalar = True
    for operator, left, right in zip(node.operators, node.sides, node.sides[1:], strict=False):
        if operator in "∈∉":
            truth = contains(ev, right, ev.value(left))
            found = found & (truth if operator == "∈" else negation(truth))
        elif operator not in _SIDES:
            raise NotComputable(f"Whether {operator} holds cannot be worked out.")
        elif (isinstance(left, t.Constant | t.Negate) and left in _ENDLESS) or (
            isinstance(right, t.Constant | t.Negate) and right in _ENDLESS
        ):
            found = found & ((_ENDLESS.get(left) or -_ENDLESS[right]) in _SIDES[operator])
        else:
            found = found & compared(ev, operator, ev.value(left), ev.value(right))
    return found


def compared(ev: Context, operator: str, a: Value, b: Value) -> Scalar:
    if type(a) is str or type(b) is str:
        return (a == b) == (operator == "=")
    if operator == "≠":
        return negation(compared(ev, "=", a, b))
    gap = add(a, scaled(b, -1))
    found: Scalar = True
    for item in [gap.scale] if type(gap) is Identity else flat(gap):
        item = summed(ev, item)
        side = sign(item)
        ev.switch(item)
        found = found & reduce(or_, (side == wanted for wanted in _SIDES[operator]))
    return found


def contains(ev: Context, members: Node, x: Value) -> Scalar:
    match members:
        case t.Collection("{}" | "", (t.Big("list", Name() as counter, t.Span(start, t.INFINITY), body),)):
            first, second = (
                ev.scalar(t.substitute(body, {counter.key: t.Add((start, step))})) for step in (t.ZERO, t.ONE)
            )
            steps = whole(divide(x - first, second - first))
            return steps is not None and steps >= 0
        case t.Collection("{}" | "", items):
            return reduce(or_, (compared(ev, "=", x, ev.value(item)) for item in ev.listed(items)), False)
        case t.Collection(brackets, (low, high)):
            ends = [(low, "≥" if brackets[0] == "[" else ">"), (high, "≤" if brackets[1] == "]" else "<")]
            return reduce(
                and_, (compared(ev, way, x, ev.value(end)) for end, way in ends if end not in _ENDLESS), True
            )
        case t.Constant("ℝ") | t.Power(t.Constant("ℝ"), _):
            return True
        case t.Constant("ℤ" | "ℕ" as name):
            return whole(x) is not None and (name == "ℤ" or sign(x) >= 0)
        case t.Call("positive part", (inner,)) | t.Entry(inner, _):
            least = (
                "≥"
                if any(
                    getattr(n, "operators", ()) == ("≥",) or (n == t.ZERO and inner == t.Constant("ℕ"))
                    for n in members.nodes
                )
                else ">"
            )
            return contains(ev, inner, x) & compared(ev, least, x, 0)
        case t.Join("and" | "or" as operator, parts):
            return reduce(and_ if operator == "and" else or_, (contains(ev, part, x) for part in parts))
        case t.SetOf(Name() as name, condition):
            with ev.binding({name.key: x}):
                return ev.truth(condition)
        case Name() if type(ev.bound.get(members.key)) is frozenset:
            return whole(x) in ev.bound[members.key]
        case Name():
            if type(supplied := ev.world.supplied(members.key)) is not Array:
                raise Missing(members.key)
            return reduce(or_, (compared(ev, "=", x, row) for row in supplied.rows), False)
    raise NotComputable("What is in this set cannot be worked out.")
