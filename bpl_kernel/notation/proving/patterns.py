"""Matches a formula against a pattern whose letters stand for any formula."""

from collections.abc import Container, Iterator
from dataclasses import fields, replace
from itertools import permutations

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.shape import shape
from bpl_kernel.notation.tree import Name, Node

Bindings = dict[str, Node]


def filled(node: Node, found: Bindings) -> Node:
    """`node` with each letter's meaning in its place. A law keeps its place as a law."""

    def meaning(part: Node) -> Node | None:
        new = found.get(part.key) if isinstance(part, Name) and part != t.P else None
        is_law = isinstance(new, Name) and getattr(part, "kind", "") == "distribution"
        return replace(new, kind="distribution") if is_law else new  # type: ignore[type-var]

    return t.rewrite(node, meaning)


def _fits(letter: Name, node: Node) -> bool:
    """A random variable may stand for any quantity, and a constant only for one that is not random."""
    if letter.kind == "distribution" or getattr(node, "kind", "") == "distribution":
        return letter.kind == getattr(node, "kind", "")
    return t.is_event(letter) == t.is_event(node) and (letter.kind in t.RANDOM or not node.loose)


def _labels(node: Node) -> list[object]:
    if isinstance(node, Name):
        return [node.stem, len(node.index), len(node.upper)]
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
        if shape(found.get(pattern.key, node)) == shape(node) and (any_kind or _fits(pattern, node)):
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
