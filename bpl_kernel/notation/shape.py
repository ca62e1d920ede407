"""A formula's shape: what stays the same when terms and factors are put in another order or respelled."""

from dataclasses import fields
from fractions import Fraction

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.tree import Node

_FLIPPED = {">": "<", "≥": "≤", "<": ">", "≤": "≥", "=": "=", "≠": "≠", "≈": "≈"}


def shape(node: Node) -> str:
    """Text that is equal for b + aX and Xa + b, or p(x) and P(X = x); but not for p − p² and p(1 − p)."""
    kept: dict[str, str] = vars(node)  # as a cached property would be
    if "shape" not in kept:
        kept["shape"] = _shape(node)
    return kept["shape"]


def _shape(node: Node) -> str:
    match node:
        case t.Name():
            return node.key
        case t.Add(terms) if not any(t.DOTS in term.nodes[:2] for term in terms):
            return _bag("+", [shape(term) for term in _terms(node)])
        case t.Call("inverse", (matrix,)):
            return shape(t.Power(matrix, t.Negate(t.ONE)))
        case t.Number() | t.Negate() | t.Multiply() | t.Divide() | t.Power(t.Number(), t.Number(2 | 3)):
            above: list[str] = []
            below: list[str] = []
            coefficient = _factors(node, above, below)
            if coefficient == 1 and len(above) == 1 and not below:
                return above[0]
            ordered = has_array(node) or t.DOTS in node.nodes
            top = f"*{_row(above)}" if ordered else _bag("*", above)
            return f"{coefficient.numerator:x}/{coefficient.denominator:x}{top}{_bag('/', below)}"
        case t.Slot(variable, value):
            return shape(t.Relation(("=",), (variable, value)))
        case t.Relation(operators, sides) if set(operators) <= set(_FLIPPED):
            backwards = tuple(_FLIPPED[sign] for sign in reversed(operators))
            parts = [shape(side) for side in sides]
            return min(f"{operators}{_row(parts)}", f"{backwards}{_row(parts[::-1])}")
        case t.Join("and" | "or" as operator, events):
            return _bag(operator, _joined(operator, events))
        case t.Join("without", (_, _)):
            return shape(_as_conjunction(node))
        case t.Probability(events, given, law, parameters):
            dense = "f" * (node.letter == "f")
            happens, known = (_bag("", _joined("and", part)) for part in (events, given))
            return f"{dense}{law.key}({happens}|{known};{_row([*map(shape, parameters)])})"
        case t.Law(name, (t.Slot(t.X, _),), (), ()):
            return shape(t.Law(name))
        case t.Draw(targets, source, "implied", given):
            return shape(t.Draw(targets, source, "", given))
        case t.Independent(sides, given, pairwise):
            return _bag("⊥" * (1 + pairwise), [*map(shape, sides)]) + _bag("|", [*map(shape, given)])
        case t.Big("sum", name, None, body, None):
            names = [shape(name)]
            while isinstance(body, t.Big) and body.operator == "sum" and not (body.domain or body.such_that):
                names, body = [*names, shape(body.name)], body.body
            return f"{_bag('Σ', names)}({shape(body)})"
    parts_ = [getattr(node, field.name) for field in fields(node) if field.compare]
    labels = [
        len(part) if isinstance(part, tuple) and all(isinstance(item, Node) for item in part) else part
        for part in parts_
        if not isinstance(part, Node)
    ]
    return f"{type(node).__name__}{labels}{_row([shape(child) for child in node.children])}"


def has_array(node: Node) -> bool:
    return any(
        isinstance(part, t.Matrix | t.Collection)
        or getattr(part, "kind", "") in t.ARRAYS
        or getattr(part, "function", "") == "transpose"
        for part in node.nodes
    )


def _row(parts: list[str]) -> str:
    return f"[{' '.join(parts)}]"


def _bag(label: str, parts: list[str]) -> str:
    return label + _row(sorted(parts))


def _terms(node: Node) -> list[Node]:
    return [part for term in node.terms for part in _terms(term)] if isinstance(node, t.Add) else [node]


def _as_conjunction(event: Node) -> Node:
    match event:
        case t.Join("without", (kept, removed)):
            return t.Join("and", (kept, t.Not(removed)))
    return event


def _joined(operator: str, events: tuple[Node, ...]) -> list[str]:
    found = []
    for event in map(_as_conjunction, events):
        same = isinstance(event, t.Join) and event.operator == operator
        found += _joined(operator, event.children) if same else [shape(event)]
    return found


def _factors(node: Node, above: list[str], below: list[str]) -> Fraction:
    """Sorts factors into those above and below the line, and returns the product of the numbers."""
    match node:
        case t.Number(value) if value:
            return value
        case t.Power(t.Number(base), t.Number(2 | 3 as power)):
            return _factors(t.Number(base ** int(power)), above, below)
        case t.Negate(operand):
            return -_factors(operand, above, below)
        case t.Divide(top, bottom):
            return _factors(top, above, below) / _factors(bottom, below, above)
        case t.Multiply(factors):
            coefficient = Fraction(1)
            for factor in factors:
                coefficient *= _factors(factor, above, below)
            return coefficient
    above.append("0" if isinstance(node, t.Number) else shape(node))
    return Fraction(1)
