"""A statement made ready to compute: every name in it is plain, and every subscript counts from 1."""

from collections.abc import Iterator
from dataclasses import dataclass

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.errors import NotationError
from bpl_kernel.notation.tree import Name, Node


@dataclass(frozen=True)
class Length(Node):
    """The length that `arrays` share, each along its own one of `axes`. `stated` is its name in the text."""

    arrays: tuple[Node, ...]
    axes: tuple[int, ...]
    stated: Node | None = None


@dataclass(frozen=True)
class Step:
    """`body` defines `name`, as a function if there are `parameters`; or it stands alone."""

    body: Node
    name: Name | None = None
    parameters: tuple[Name, ...] | None = None
    shown: Node | None = None  # what to give the value of, where that is not the body: f(x), or y_i
    cases: tuple[Name, ...] = ()  # names such as the x of p(x), which take each value of a variable in turn
    problem: NotationError | None = None  # why it cannot be computed


def used(node: Node) -> dict[str, Name]:
    """The names that `node` needs a value or a definition for, by key."""
    return {name.key: name for name in _needed(node, frozenset())}


def _needed(node: Node, bound: frozenset[str]) -> Iterator[Name]:
    if isinstance(node, Name):
        yield from [node] * (node.key not in bound)
        return
    inner = bound | {name.key for name in node.binds}
    for child in node.children:
        if isinstance(node, t.Slot) and child is node.variable and child is not node.value:
            yield from _needed(child, frozenset())
        elif not (isinstance(child, Name) and child.kind == "distribution"):
            yield from _needed(child, inner)


def shifted(node: Node, by: int) -> Node:
    """`node` + `by`, with its whole numbers gathered: (i + 1) − 1 is i."""
    terms: list[Node] = []
    for term in _terms(node):
        match term:
            case t.Number(value) if value.denominator == 1:
                by += int(value)
            case t.Negate(t.Number(value)) if value.denominator == 1:
                by -= int(value)
            case _:
                terms.append(term)
    terms += [t.number(by)] * (bool(by) or not terms)
    return terms[0] if len(terms) == 1 else t.Add(tuple(terms))


def _terms(node: Node) -> list[Node]:
    match node:
        case t.Add(terms):
            return [part for term in terms for part in _terms(term)]
        case t.Negate(t.Add() as inner):
            return [part.operand if isinstance(part, t.Negate) else t.Negate(part) for part in _terms(inner)]
    return [node]


def _is_entrywise(factor: Node) -> bool:
    """Whether a factor looks like a gate or a step size, as σ(x), 1 − z and η/√v do."""
    match factor:
        case t.Divide(_, bottom):
            return bool(bottom.free) and getattr(bottom, "function", "") != "norm"
        case t.Add(terms):
            return t.ONE in terms
        case t.Apply(function):
            return function.text == "σ"
    return isinstance(factor, t.Call) and factor.function not in ("log", "softmax", "norm", "transpose")


def is_dot_product(node: t.Multiply) -> bool:
    """Whether two vectors among these factors are plainly meant as their inner product: u·v, or wx."""
    if node.dotted:
        return not any(map(_is_entrywise, node.factors))
    return any(isinstance(part, Name) and part.text[0] in "wθ" for part in node.factors[0].nodes[:2])
