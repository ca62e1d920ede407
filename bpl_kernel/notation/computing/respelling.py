"""Rewrites a statement as it was read, so that only arithmetic on arrays is left wherever that will do."""

from collections.abc import Callable, Collection, Container, Iterator, Sequence
from dataclasses import dataclass, replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.computing.labels import label
from bpl_kernel.notation.computing.naming import COUNTER, Axis
from bpl_kernel.notation.computing.steps import Length
from bpl_kernel.notation.lowering.core import Lowering
from bpl_kernel.notation.tree import Name, Node

_ROW_OF_ONES = t.Call("transpose", (t.ONES,))
_ARITHMETIC = (t.Add, t.Negate, t.Multiply, t.Divide, t.Power, t.Call)


@dataclass(frozen=True)
class WithoutDots(Lowering):
    """Writes out dots and slices only. Chance waits until it is known which names are random."""

    def __call__(self, node: Node) -> Node:
        if isinstance(node, t.Entropy | t.Information | t.Moment | t.Probability):
            return self.with_lists(node).map(self)
        if isinstance(node, t.Apply):  # the −i of π_{−i}(h) is part of a name, and no slice
            return replace(node, arguments=self.with_lists(node).map(self).children[1:])
        return super().__call__(node)

    def mean(self, name: Name) -> Node | None:
        return None


def over_vectors(node: Node, vector_for: Callable[[Name, int | None], Name | None]) -> Node:
    """H(p), KL(p ‖ q) and the p(x) of a sum, where `vector_for` finds an array of that rank for each law."""
    numbers = {label(part) for n in node.nodes if isinstance(n, _ARITHMETIC) for part in n.children}

    def masses(law: Node) -> Node | None:
        if isinstance(law, t.Law) and law == t.Law(law.name):
            return vector_for(law.name, None)
        is_mixture = isinstance(law, _ARITHMETIC) and any(name.kind == "vector" for name in law.free)
        return law if is_mixture or getattr(law, "kind", "") == "vector" else None

    def change(part: Node) -> Node | None:
        match part:
            case t.Information(kind, laws) if all(vectors := [masses(law) for law in laws]):
                return _information(kind, [t.Entry(vector, (COUNTER,)) for vector in vectors if vector])
            case t.Probability(events, (), law, ()) if all(isinstance(event, t.Slot) for event in events):
                places = tuple(event.children[1] for event in events)
                array = vector_for(law, len(places))
                if array and not numbers & set(map(label, places)) and not any(p.loose for p in places):
                    return t.Entry(array, places)
        return None

    return t.rewrite(node, change)


def _information(kind: str, masses: Sequence[Node]) -> Node:
    def weighted(p: Node, inside: Node) -> Node:
        return t.Big("sum", COUNTER, None, t.Multiply((p, t.Call("log", (inside,)))))

    p, q = masses[0], masses[-1]
    if kind == "JSD":
        middle = t.Divide(t.Add((p, q)), t.TWO)
        return t.Divide(t.Add(tuple(weighted(part, t.Divide(part, middle)) for part in (p, q))), t.TWO)
    return t.Negate(weighted(p, q)) if kind == "H" else weighted(p, t.Divide(p, q))


def with_sizes(node: Node) -> Node:
    """The |B| of a set that a sum runs over is its size; and a vector of ones is as long as what it meets."""
    sets = {label(n.domain) for n in node.nodes if isinstance(n, t.Big) and isinstance(n.domain, Name)}

    def change(part: Node) -> Node | None:
        match part:
            case t.Call("abs" | "det", (members,)) if label(members) in sets:
                return t.Call("size", (members,))
            case t.Add(terms) if t.ONES in terms and len(terms) == 2 and terms[0] != terms[1]:
                return t.Add(tuple(t.ONE if term == t.ONES else t.rewrite(term, change) for term in terms))
            case t.Multiply(factors) if {t.ONES, _ROW_OF_ONES} & {*factors}:
                return replace(part, factors=tuple(_sized([t.rewrite(f, change) for f in factors])))
        return None

    return t.rewrite(node, change)


def _sized(factors: Sequence[Node]) -> Iterator[Node]:
    def ones(beside: Node) -> Node:
        return t.Big("list", COUNTER, t.Span(t.ONE, Length((beside,), (0,))), t.ONE)

    for before, factor, after in zip([None, *factors], factors, [*factors[1:], None], strict=False):
        if factor == _ROW_OF_ONES and after:
            yield t.Call("transpose", (ones(after),))
        elif factor == t.ONES and before:
            yield ones(t.Call("transpose", (before,)))
        else:
            yield factor


class _Everything:
    def __contains__(self, axis: object) -> bool:
        return True


def ways_to_count(node: Node, supplied: Collection[str]) -> list[Container[Axis]]:
    """Which axes count from 0, likeliest first: all do if a sum from 0 runs along one."""
    summed: set[Axis] = set()
    for big in node.nodes:
        if isinstance(big, t.Big) and isinstance(big.domain, t.Span) and big.domain.low == t.ZERO:
            letters = {name.key for name in big.binds}
            summed |= {axis for axis, part in _scripts(big.body) if letters & {n.key for n in part.names}}
    defined = {label(part.sides[0]) for part in t.statements(node) if isinstance(part, t.Relation)}
    entries = [
        n for n in node.nodes if isinstance(n, Name | t.Apply) and label(n) not in {*supplied, *defined}
    ]
    zeros = summed | {axis for entry in entries for axis, part in _places(entry) if part == t.ZERO}
    return [_Everything(), zeros, set()] if summed and supplied else [zeros]


def _scripts(node: Node) -> Iterator[tuple[Axis, Node]]:
    return (found for part in node.nodes if isinstance(part, Name | t.Apply) for found in _places(part))


def _places(entry: Name | t.Apply) -> Iterator[tuple[Axis, Node]]:
    name, parts = (
        (entry, entry.index or entry.upper) if isinstance(entry, Name) else (entry.function, entry.arguments)
    )
    return (((name.stem, axis), part) for axis, part in enumerate(parts))
