"""Givens that write a distribution out: a density, a mass function or a distribution function."""

from dataclasses import replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.lowering.core import Lowering
from bpl_kernel.notation.ranges import span_of
from bpl_kernel.notation.setting import QUANTITIES, Joint, Stated
from bpl_kernel.notation.tree import Name, Node


def _unqualified(fact: Node) -> tuple[Node, list[Node]]:
    conditions: list[Node] = []
    while isinstance(fact, t.Qualified):
        conditions.append(fact.clause)
        fact = fact.body
    return fact, conditions


def _is_listed(conditions: list[Node]) -> bool:
    """Whether they list values, as in x = 1, 2, 3."""
    return any(
        node == t.DOTS or getattr(node, "brackets", "") == "{}" for c in conditions for node in c.nodes
    )


def joint_stated_by(fact: Node, lower: Lowering) -> Joint | None:
    """The distribution that f_{X,Y}(x, y) = … or P(X = x, Y = y) = … gives, over the range after it."""
    fact, conditions = _unqualified(fact)
    match fact:
        case t.Relation(("=",), (t.Probability(events, (), t.P) as left, body)) if len(events) == 2:
            pairs = [e.children for e in events if getattr(e, "operators", ("=",)) == ("=",)]
        case _:
            return None
    variables, points = (tuple(p[at] for p in pairs if isinstance(p[at], Name)) for at in (0, -1))
    if isinstance(body, t.Cases) and not conditions and set(body.values[1:]) <= {t.ZERO}:
        conditions, body = [body.conditions[0]], body.values[0]
    is_abstract = any(isinstance(node, (*QUANTITIES, t.Apply)) for node in body.nodes)
    if (
        len(variables) != 2
        or len(points) != 2
        or not conditions
        or is_abstract
        or any(p.loose for p in points)
    ):
        return None
    region = t.Join("and", tuple(_one_by_one(condition) for condition in conditions))
    discrete = left.letter != "f" and (isinstance(events[0], t.Relation) or _is_listed(conditions))
    spans = tuple(span_of(point, region, {p.key for p in points}) for point in points)  # type: ignore[attr-defined,arg-type]
    if discrete:
        spans = tuple(replace(span, low=t.ZERO) if t.INFINITY in span.low.nodes else span for span in spans)
    return Joint(variables, points, spans, lower(t.Cases((body, t.ZERO), (region, t.OTHERWISE))), discrete)  # type: ignore[arg-type]


def _one_by_one(condition: Node) -> Node:
    """x, y > 0 as x > 0 and y > 0."""
    for at, side in enumerate(condition.children if isinstance(condition, t.Relation) else ()):
        if isinstance(condition, t.Relation) and isinstance(side, t.Collection) and not side.brackets:
            sides = ((*condition.sides[:at], item, *condition.sides[at + 1 :]) for item in side.items)
            return t.Join("and", tuple(replace(condition, sides=each) for each in sides))
    return condition


def stated_by(fact: Node, lower: Lowering, any_law: bool = False) -> Stated | None:
    """The distribution that f_X(x) = …, P(X = k) = … or P(X > t) = … gives, over any range after it."""
    fact, conditions = _unqualified(fact)
    match fact:
        case t.Relation(("=",), (t.Probability((event,), (), law) as left, body)) if law == t.P or (
            any_law and not law.children and (conditions or isinstance(body, t.Cases))
        ):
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
        return Stated(variable, point, lower(density), False, law.key) if point.text in "xyzt" else None
    listed = _is_listed(conditions)
    discrete = left.letter != "f" and (isinstance(event, t.Relation) or point.kind in t.WHOLE or listed)
    return Stated(variable, point, lower(body), discrete, law.key) if way == "=" else None


def _slope(node: Node, point: Name) -> Node:
    if isinstance(node, t.Cases):
        return replace(node, values=tuple(_slope(value, point) for value in node.values))
    return t.Derivative("d", (point,), node)
