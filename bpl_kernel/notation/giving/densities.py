"""Givens that write a distribution out: a density, a mass function or a distribution function."""

from dataclasses import replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.lowering.core import Lowering
from bpl_kernel.notation.setting import QUANTITIES, Stated
from bpl_kernel.notation.tree import Name, Node


def stated_by(fact: Node, lower: Lowering) -> Stated | None:
    """The distribution that f_X(x) = …, P(X = k) = … or P(X > t) = … gives, over any range after it."""
    conditions: list[Node] = []
    while isinstance(fact, t.Qualified):
        conditions.append(fact.clause)
        fact = fact.body
    match fact:
        case t.Relation(("=",), (t.Probability((event,), (), t.P) as left, body)):
            way, sides = getattr(event, "operators", ("=",))[0], event.children
        case _:
            return None
    match sides:
        case (Name(kind="variable") as variable, Name() as point) if point.kind not in t.RANDOM:
            if conditions:
                body = t.Cases((body, t.ZERO), (t.Join("and", tuple(conditions)), t.OTHERWISE))
        case _:
            return None
    if point not in body.free or any(isinstance(node, QUANTITIES) for node in body.nodes):
        return None
    if way in "<≤>≥":
        density = _slope(body, point) if way in "<≤" else t.Negate(_slope(body, point))
        return Stated(variable, point, lower(density), False) if point.text in "xyzt" else None
    listed = any(t.DOTS in condition.nodes for condition in conditions)
    discrete = left.letter != "f" and (isinstance(event, t.Relation) or point.kind in t.WHOLE or listed)
    return Stated(variable, point, lower(body), discrete) if way == "=" else None


def _slope(node: Node, point: Name) -> Node:
    if isinstance(node, t.Cases):
        return replace(node, values=tuple(_slope(value, point) for value in node.values))
    return t.Derivative("d", (point,), node)
