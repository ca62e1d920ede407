"""The independences that a factorisation of a joint distribution states."""

from collections import Counter

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.tree import Node


def implied(fact: Node) -> list[t.Independent] | None:
    """What p(x, y, z) = p(x) p(y | x) p(z | y) states: only its parents bear on each variable."""
    match fact:
        case t.Relation(("=",), (t.Probability(events, known, law), t.Multiply(factors))):
            waiting = [f for f in factors if isinstance(f, t.Probability) and f.law == law]
        case _:
            return None
    parts = [part for factor in waiting for part in factor.events]
    if len(waiting) < len(factors) or Counter(parts) != Counter(events):
        return None
    if not all(isinstance(part, t.Slot) for part in (*events, *known)):
        return None
    found, earlier = [], list(known)
    while waiting:
        factor = next((f for f in waiting if set(f.given) <= set(earlier)), None)
        if factor is None:
            return None
        others = [part for part in earlier if part not in factor.given]
        own, rest, parents = (
            tuple(s.children[0] for s in slots) for slots in (factor.events, others, factor.given)
        )
        sides = tuple(side[0] if len(side) == 1 else t.Collection("()", side) for side in (own, rest))
        found += [t.Independent(sides, parents)] if rest else []
        waiting.remove(factor)
        earlier += factor.events
    return found
