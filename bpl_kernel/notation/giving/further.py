"""Givens that the worlds of a plain setting do not obey: joint laws, drawn tuples and bounded functions.

The first copies of format 2 hold points from worlds without these, so their settings leave them out.
"""

from dataclasses import replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.giving.densities import joint_stated_by, stated_by
from bpl_kernel.notation.lowering.core import Lowering
from bpl_kernel.notation.lowering.runs import generic
from bpl_kernel.notation.ranges import span_of
from bpl_kernel.notation.setting import QUANTITIES, Definition, Setting
from bpl_kernel.notation.tree import Name, Node

_VALUE = Name("ξ…")


def with_further_fact(setting: Setting, fact: Node) -> Setting | None:
    lower = Lowering(setting.symbols, defined=setting.defined)
    if stated := stated_by(fact, lower, any_law=True):
        return replace(setting, stated=(*setting.stated, stated))
    if joint := joint_stated_by(fact, lower):
        return replace(setting, joints=(*setting.joints, joint))
    match fact:
        case t.Draw(targets, t.Distribution(), "", ()) if all(isinstance(name, Name) for name in targets):
            return _with_tuple(
                setting, [name for name in targets if isinstance(name, Name)], lower(fact.source)
            )
        case t.Qualified(body, "for all", Name()):
            return _with_bounds(setting, body)
    return _with_bounds(setting, fact)


def _with_tuple(setting: Setting, names: list[Name], source: Node) -> Setting | None:
    """A normal pair is drawn one after the other. Any other tuple is the entries of one vector."""
    match names, source:
        case (x, y), t.Distribution("Normal", (mean, t.Matrix(2, (xx, xy, _, yy)))):
            if not isinstance(mean, t.Collection | t.Matrix) and mean != t.ZERO:
                return None
            first, second = (mean.children or (mean,))[0], (mean.children or (mean,))[-1]
            slope = t.Divide(xy, xx)
            given_x = t.Add((second, t.Multiply((slope, t.minus(x, first)))))
            left = t.minus(yy, t.Multiply((slope, xy)))
            draws = (
                t.Draw((x,), t.Distribution("Normal", (first, xx))),
                t.Draw((y,), t.Distribution("Normal", (given_x, left)), given=(x,)),
            )
            return replace(setting, draws=(*setting.draws, *draws))
    sizes = {len(part.items) for part in source.children if isinstance(part, t.Collection)}
    if sizes != {len(names)} or any(name.addressed for name in names) or t.DOTS in source.nodes:
        return None
    whole = Name(f"the tuple of {names[0].key.replace('_', '')}", "random vector")
    entries = (Definition(name, t.Entry(whole, (t.number(at),))) for at, name in enumerate(names, 1))
    return replace(
        setting,
        draws=(*setting.draws, t.Draw((whole,), source)),
        definitions=(*setting.definitions, *entries),
    )


def _with_bounds(setting: Setting, fact: Node) -> Setting | None:
    """0 ≤ g(x) ≤ 1, for a function that nothing defines."""
    calls = [side for side in fact.children if isinstance(side, t.Apply)]
    if not isinstance(fact, t.Relation) or len(calls) != 1:
        return None
    (call,) = calls
    is_general = all(getattr(part, "text", "a") in "stuxyz" for part in call.arguments) and not call.order
    if not is_general or any(side.free for side in fact.sides if side is not call):
        return None
    span = span_of(_VALUE, t.rewrite(fact, {call: _VALUE}.get), set())  # type: ignore[arg-type]
    is_new = call.function.stem not in {*setting.defined, *dict(setting.bounded)}
    if not is_new or all(t.INFINITY in end.nodes for end in span.children):
        return None
    return replace(setting, bounded=(*setting.bounded, (call.function.stem, span)))


def with_supports(setting: Setting) -> Setting:
    """Where the stated masses of a variable add up to 1, it takes no other value."""
    masses: dict[Node, dict[t.Relation, Node]] = {}
    for fact in setting.values:
        match fact:
            case t.Relation(("=",), (t.Probability((t.Relation(("=",), (Name() as name, at)),), (), t.P), _)):
                if not at.free and not any(isinstance(node, QUANTITIES) for node in fact.sides[1].nodes):
                    masses.setdefault(name, {})[fact] = at
    for variable, listed in masses.items():
        total = t.Add(tuple(fact.sides[1] for fact in listed))
        if len(listed) > 1 and generic(total) == generic(total, 1) == 1:
            support = t.Relation(("∈",), (variable, t.Collection("{}", tuple(listed.values()))))
            rest = tuple(fact for fact in setting.values if fact != next(iter(listed)))
            setting = replace(setting, always=(*setting.always, support), values=rest)
    return setting


def with_constants_solved(setting: Setting) -> Setting:
    """The c of f(x) = c x² is whatever makes the total 1."""
    for law in (*(stated.as_joint for stated in setting.stated), *setting.joints):
        inside = law.body.values[0] if isinstance(law.body, t.Cases) else law.body
        top = inside.top if isinstance(inside, t.Divide) else inside
        constant = top.factors[0] if isinstance(top, t.Multiply) else top
        others = (part.nodes for part in setting.facts)
        if (
            isinstance(constant, Name)
            and constant.key in ("c", "k", "C", "K")
            and constant.stem not in setting.defined
            and constant not in law.points
            and sum(nodes.count(constant) for nodes in others) == 1
            and not (isinstance(law.body, t.Cases) and set(law.body.values[1:]) - {t.ZERO})
        ):
            total = law.total(t.substitute(law.body, {constant.key: t.ONE}))
            solved = Definition(constant, t.Divide(t.ONE, total))
            setting = replace(setting, definitions=(*setting.definitions, solved))
    return setting
