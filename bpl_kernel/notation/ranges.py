"""The ends between which conditions such as 0 < x < y < 1 keep a name."""

from collections.abc import Iterator
from itertools import combinations, product

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.tree import Name, Node

_EVERYWHERE = t.Span(t.Negate(t.INFINITY), t.INFINITY)


def _ordered(condition: Node) -> Iterator[tuple[Node, Node]]:
    """Pairs of which the first is at most the second."""
    match condition:
        case t.Join("and", parts):
            yield from (pair for part in parts for pair in _ordered(part))
        case t.Relation(("∈",), (name, t.Collection("{}", items))):
            numbers = sorted((item for item in items if isinstance(item, t.Number)), key=lambda n: n.value)
            if len(numbers) == len(items):
                yield from ((numbers[0], name), (name, numbers[-1]))
        case t.Relation(("∈",), (name, t.Collection(_, (low, high)))):
            yield from ((low, name), (name, high))
        case t.Relation(signs, sides) if set(signs) <= set("<≤") or set(signs) <= set(">≥"):
            for low, high in combinations(sides if signs[0] in "<≤" else sides[::-1], 2):
                yield low, high
                terms = low.terms if isinstance(low, t.Add) else (low,)
                if all(isinstance(term, t.Power) and term.exponent == t.TWO for term in terms):  # a disc
                    for term, narrow in product(terms, (True, False)):
                        others = [t.Negate(other) for other in terms if narrow and other is not term]
                        radius = t.Call("sqrt", (t.Call("abs", (t.Add((high, *others)),)),))
                        yield from ((t.Negate(radius), term.children[0]), (term.children[0], radius))


def span_of(name: Name, condition: Node, varying: set[str]) -> t.Span:
    """Ends that use none of the `varying` names. An end is infinite where none is found."""
    pairs = list(_ordered(condition))

    def end(key: str, pairs: list[tuple[Node, Node]], hops: int) -> Node | None:
        beyond = [far for near, far in pairs if isinstance(near, Name) and near.key == key]
        fixed = (far for far in beyond if not varying & {other.key for other in far.free})
        further = (end(far.key, pairs, hops - 1) for far in beyond if isinstance(far, Name) and hops)
        return next(fixed, None) or next(filter(None, further), None)

    low, high = end(name.key, [pair[::-1] for pair in pairs], 3), end(name.key, pairs, 3)
    return t.Span(low or _EVERYWHERE.low, high or _EVERYWHERE.high)
