"""Adds one given to a setting: a draw, a definition, an independence, a bound or a value."""

from dataclasses import replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.giving.densities import stated_by
from bpl_kernel.notation.lowering.core import Lowering
from bpl_kernel.notation.setting import QUANTITIES, Setting, defining, member
from bpl_kernel.notation.tree import Name, Node


def with_fact(setting: Setting, fact: Node) -> Setting | None:
    """`setting` with one more thing given, or None if `fact` is not a kind that can be honoured."""
    lower = Lowering(
        setting.symbols,
        defined={*setting.defined, *(name.stem for name in fact.children[:1] if isinstance(name, Name))},
    )
    if stated := stated_by(fact, lower):
        return replace(setting, stated=(*setting.stated, stated))
    match fact:
        case t.Qualified(body, "for" | "for all", clause) if all(
            name.kind in t.WHOLE for name in clause.free
        ) and any(n.addressed for n in body.names):
            return with_fact(setting, body)
        case t.Qualified(body, "for" | "if", clause) if defining(body):
            return with_fact(
                setting, t.Relation(("=",), (body.children[0], t.Cases((body.children[1],), (clause,))))
            )
        case t.Join("and", parts):
            for part in parts:
                if not (added := with_fact(setting, part)):
                    return None
                setting = added
            return setting
        case t.Draw():
            return _with_draw(setting, lower(fact))  # type: ignore[arg-type]
    if independence := fact if isinstance(fact, t.Independent) else _independence(fact):
        return replace(setting, independent=(*setting.independent, lower(independence)))  # type: ignore[arg-type]
    if not isinstance(fact, t.Relation):
        return None
    left, right = fact.sides[0], fact.sides[-1]
    if t.is_event(left) and t.is_event(right) and fact.operators in (("=",), ("⊆",), ("⊇",)):
        pairs = {"=": [(left, right), (right, left)], "⊆": [(left, right)], "⊇": [(right, left)]}[
            fact.operators[0]
        ]
        return replace(
            setting, always=(*setting.always, *(lower(t.Not(t.Join("without", pair))) for pair in pairs))
        )
    if not t.COMPARISONS.issuperset(fact.operators):
        return None
    if len(fact.sides) > 2 and set(fact.operators) == {"="}:
        return with_fact(
            setting, t.Join("and", tuple(t.Relation(("=",), (side, right)) for side in fact.sides[:-1]))
        )
    if isinstance(left, t.Collection) and not left.brackets:  # a, b > 0
        return with_fact(
            setting, t.Join("and", tuple(replace(fact, sides=(item, *fact.sides[1:])) for item in left.items))
        )
    if fact.operators == ("=",) and (defined := _with_definition(setting, left, right, lower)):
        return defined
    if t.DOTS in fact.sides:
        return None
    lowered = lower(fact)
    assert isinstance(lowered, t.Relation)
    if any(isinstance(node, QUANTITIES) for node in lowered.nodes):
        # P(X > k) = q^k is about every k, and fitting it at one would prove nothing.
        inside = {
            n
            for part in lowered.nodes
            if isinstance(part, t.Probability)
            for n in part.free
            if n.text in "kxyzt"
        }
        general = any(
            name in side.free
            for name in inside
            for side in lowered.sides
            if not isinstance(side, t.Probability)
        )
        return None if fact.loose or general else replace(setting, values=(*setting.values, lowered))
    if fact.loose:
        return replace(setting, always=(*setting.always, lowered))
    if any(isinstance(node, t.Apply) and node.function.stem not in setting.defined for node in fact.nodes):
        return None
    return replace(setting, conditions=(*setting.conditions, lowered))


def _with_draw(setting: Setting, draw: t.Draw) -> Setting | None:
    targets = draw.targets
    if not all(isinstance(target.body if isinstance(target, t.Big) else target, Name) for target in targets):
        return None
    if not isinstance(draw.source, t.Distribution | t.Law) and draw.source != t.OPEN:
        return None
    if isinstance(draw.source, t.Law) and any(
        isinstance(slot, t.Slot) and slot.value == slot.variable not in targets for slot in draw.source.slots
    ):
        return None  # Y ∼ X
    if (
        len(targets) > 1
        and not draw.manner
        and isinstance(draw.source, t.Distribution)
        and (
            draw.source.family in ("Dirichlet", "Multinomial")
            or any(isinstance(part, t.Matrix | t.Collection) for part in draw.source.parameters)
            or any(n.kind in t.ARRAYS for n in draw.source.free)
        )
    ):
        return None
    if isinstance(draw.source, t.Distribution) and any(
        isinstance(other.source, t.Distribution)
        and other.source != draw.source
        and other.given == draw.given
        and other.targets[0] in targets
        for other in setting.draws
    ):
        return None  # a second distribution for one name
    added = replace(
        setting, draws=(*setting.draws, *(replace(draw, targets=(target,)) for target in targets))
    )
    if draw.manner and len(targets) > 1:
        return replace(added, independent=(*setting.independent, t.Independent(targets, draw.given)))
    return added


def _with_definition(setting: Setting, left: Node, right: Node, lower: Lowering) -> Setting | None:
    for side, meaning in ((left, right), (right, left)):
        if (
            isinstance(side, t.Power)
            and side.exponent == t.TWO
            and isinstance(side.base, Name)
            and (side.base.kind != "real" or not isinstance(meaning, t.Number))
        ):
            side, meaning = side.base, t.Call("sqrt", (meaning,))  # σ² = Var(X)
        if (
            isinstance(side, Name)
            and (side.kind == "distribution" or side.key in setting.symbols.called)
            and isinstance(meaning, t.Distribution | Name)
        ):
            key = side.key.lower() if side.key in "PQ" and not isinstance(meaning, Name) else side.key
            return replace(setting, laws=(*setting.laws, (key, lower(meaning))))
        found = defining(t.Relation(("=",), (side, meaning)))
        if not found or any(
            other.name == found.name and other.parameters == found.parameters for other in setting.definitions
        ):
            continue
        stochastic = any(isinstance(node, QUANTITIES) for node in meaning.nodes) and found.parameters is None
        if (stochastic and not meaning.loose) or (
            found.parameters is None and _reaches(setting, meaning, found.name)
        ):
            continue
        if (
            found.name.kind in t.RANDOM
            and not meaning.loose
            and found.parameters is None
            and any(member(d.targets[0]).stem == found.name.stem for d in setting.draws)
        ):
            continue
        return replace(setting, definitions=(*setting.definitions, replace(found, body=lower(meaning))))
    return None


def _reaches(setting: Setting, node: Node, name: Name) -> bool:
    return any(
        other.key == name.key
        or any(
            _reaches(setting, d.body, name)
            for d in setting.defined.get(other.stem, ())
            if d.name.key == other.key
        )
        for other in node.free
    )


def _independence(fact: Node) -> t.Independent | None:
    """The independence that P(A ∩ B) = P(A) P(B), P(A | B) = P(A) or p(x, y) = p(x) p(y) states."""
    if not isinstance(fact, t.Relation) or fact.operators != ("=",):
        return None
    for whole, parts in (fact.sides, fact.sides[::-1]):
        factors = parts.factors if isinstance(parts, t.Multiply) else (parts,)
        singles = [
            f.events[0] for f in factors if isinstance(f, t.Probability) and len(f.events + f.given) == 1
        ]
        if not isinstance(whole, t.Probability) or len(singles) != len(factors):
            continue
        events = whole.events[0].events if isinstance(whole.events[0], t.Join) else whole.events
        both = not isinstance(whole.events[0], t.Join) or whole.events[0].operator == "and"
        if both and set(events) == set(singles) and (len(singles), len(whole.given)) in ((2, 0), (1, 1)):
            sides = (side.variable if isinstance(side, t.Slot) else side for side in (*singles, *whole.given))
            return t.Independent(tuple(sides))
    return None
