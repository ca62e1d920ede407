"""Makes a rule of a stated result, such as log t ≤ t − 1, or of a claim that has been proved."""

from collections.abc import Container, Iterator
from dataclasses import fields
from itertools import permutations

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.proving.rule import Rewrite, Rule
from bpl_kernel.notation.shape import shape
from bpl_kernel.notation.tree import Name, Node

Bindings = dict[str, Node]


def rule_from(name: str, says: str, result: t.Relation, fixed: Container[str] = ()) -> Rule:
    """Any formula of the right kind may stand for a letter of `result`, unless the letter is `fixed`."""
    letters = {
        letter.key
        for letter in result.free
        if letter.key not in fixed and letter.kind != "function" and letter != t.P and not letter.addressed
    }
    elementary = is_elementary(result)

    def rewrites(node: Node, other: Node) -> Iterator[Rewrite]:
        for old, new in (result.sides, result.sides[::-1]):
            if isinstance(old, t.Number) or (isinstance(old, Name) and old.key in letters):
                continue
            if shape(old) == shape(node):
                yield Rewrite(new)
            for found in matches(old, node, letters, {}, elementary):
                yield Rewrite(_filled(new, found))
            if elementary and len(letters) == 1:
                yield from _solved(old, new, node, next(iter(letters)))

    return Rule(name, says, "", rewrites=rewrites, relation="=" if result.operators == ("=",) else "≤")


def is_elementary(formula: Node) -> bool:
    return not any(isinstance(n, t.Probability | t.Moment | t.Entropy | t.Information) for n in formula.nodes)


def _filled(node: Node, found: Bindings) -> Node:
    return t.rewrite(node, lambda part: found.get(part.key) if isinstance(part, Name) else None)


def _solved(old: Node, new: Node, node: Node, letter: str) -> Iterator[Rewrite]:
    """log t ≤ t − 1 bounds log(1 + x) and −log(1/x) too, and 1 + t ≤ eᵗ bounds e⁻ˣ."""
    if not (isinstance(old, t.Call) and isinstance(node, t.Call) and old.function == node.function):
        return
    inside = node.arguments[0]
    forms = [(inside, False), *[(t.Divide(t.ONE, inside), True)] * (node.function == "log")]
    for argument, negated in forms:
        for value in (argument, t.Negate(argument), t.minus(argument, t.ONE), t.minus(t.ONE, argument)):
            bound = _filled(new, {letter: value})
            same = t.Relation(("=",), (_filled(old.arguments[0], {letter: value}), argument))
            yield Rewrite(t.Negate(bound) if negated else bound, same)


def _fits(letter: Name, node: Node) -> bool:
    """A random variable may stand for any quantity, and a constant only for one that is not random."""
    if letter.kind == "distribution" or getattr(node, "kind", "") == "distribution":
        return letter.kind == getattr(node, "kind", "")
    return t.is_event(letter) == t.is_event(node) and (letter.kind in t.RANDOM or not node.loose)


def _labels(node: Node) -> list[object]:
    parts = (getattr(node, field.name) for field in fields(node) if field.compare)
    return [len(part) if isinstance(part, tuple) else part for part in parts if not isinstance(part, Node)]


def _in_two(node: Node, kind: type[t.Add | t.Multiply]) -> Node:
    """`node` as a constant part and a random part, so that aX + b fits X/n − 1, and aX fits −X."""
    parts: tuple[Node, ...] = node.children if isinstance(node, kind) else ()
    match node:
        case t.Negate(operand) if kind is t.Multiply:
            parts = t.number(-1), operand
        case t.Divide(top, bottom) if kind is t.Multiply:
            parts = t.Divide(t.ONE, bottom), top
    if len(parts) <= 2:
        return kind(parts) if parts else node
    groups = [tuple(part for part in parts if bool(part.loose) == is_random) for is_random in (False, True)]
    groups = groups if all(groups) else [parts[:-1], parts[-1:]]
    return kind(tuple(group[0] if len(group) == 1 else kind(group) for group in groups))


def matches(
    pattern: Node, node: Node, letters: Container[str], found: Bindings, any_kind: bool = False
) -> Iterator[Bindings]:
    """Each way to give `letters` meanings that make `pattern` into `node`."""
    if isinstance(pattern, Name) and pattern.key in letters:
        if found.get(pattern.key, node) == node and (any_kind or _fits(pattern, node)):
            yield {**found, pattern.key: node}
        return
    if isinstance(pattern, t.Multiply | t.Add) and len(pattern.children) == 2:
        node = _in_two(node, type(pattern))
    if type(pattern) is not type(node) or _labels(pattern) != _labels(node):
        return
    if getattr(pattern, "operators", ()) != getattr(node, "operators", ()):
        return
    commutes = isinstance(node, t.Add | t.Multiply | t.Join) and len(node.children) < 5
    for order in permutations(node.children) if commutes else [node.children]:
        ways = [found]
        for part, child in zip(pattern.children, order, strict=False):
            ways = [more for way in ways for more in matches(part, child, letters, way, any_kind)]
        yield from ways
