"""Marks where a part of a formula ends, wherever a pause would leave a listener in doubt."""

from dataclasses import dataclass, replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.tree import Node
from bpl_kernel.notation.writing.speech import Brisk, is_short, say

_ARITHMETIC = (t.Add, t.Multiply, t.Divide, t.Negate, t.Power, t.Call, t.Apply, t.Big, t.Moment, t.Derivative)
_ENCLOSING = (t.Call, t.Apply, t.Moment, t.Derivative, t.Power)
_OPEN_ENDED = (t.Multiply, t.Divide, t.Negate, t.Power, t.Big)


@dataclass(frozen=True)
class _Bracketed(Node):
    inside: Node


@say.register
def _bracketed(node: _Bracketed) -> str:
    return f"open bracket, {say(node.inside)}, close bracket"


@say.register
def _brisk(node: Brisk) -> str:
    return say(node.inside)


def _pauses(node: Node) -> bool:
    return "," in say(node)


def _brisker(term: Node) -> Node:
    """A product of plain factors needs no pause after it: W times x plus b."""
    if isinstance(term, t.Negate):
        return t.Negate(_brisker(term.operand))
    is_plain = (
        isinstance(term, t.Multiply) and all(map(is_short, term.factors)) and t.DOTS not in term.factors
    )
    return Brisk(term) if is_plain and not any(isinstance(part, t.Divide) for part in term.children) else term


def _part(whole: Node, part: Node) -> Node:
    if isinstance(part, t.Add):
        part = t.Add(tuple(map(_brisker, part.terms)))
        return _Bracketed(part) if _pauses(part) else part
    if isinstance(whole, t.Multiply) and part is not whole.factors[-1] and getattr(part, "closed", False):
        return part if getattr(part, "operator", "") == "integral" else _Bracketed(part)
    is_ratio = isinstance(part, t.Divide) and isinstance(whole, t.Call) and whole.children == (part,)
    is_ratio = is_ratio and not getattr(whole, "as_power", False)
    if is_ratio and not any(_pauses(side) or " to " in say(side) for side in part.children):
        return part  # “the ratio of” announces it
    is_enclosed = isinstance(whole, _ENCLOSING) or (isinstance(whole, t.Divide) and part is whole.bottom)
    return _Bracketed(part) if is_enclosed and isinstance(part, _OPEN_ENDED[:3]) and _pauses(part) else part


def scoped(node: Node) -> Node:
    """`node` with brackets to be said round each part that has a pause of its own inside it."""
    if isinstance(node, t.Name):
        return node
    node = whole = node.map(scoped)
    if not isinstance(node, _ARITHMETIC) or getattr(getattr(node, "function", None), "kind", "") == "untold":
        return node
    node = node.map(lambda part: _part(whole, part))
    match node:
        case t.Power(base, t.Number(2 | 3)) if is_short(base):
            return node
        case t.Power(base) if isinstance(base, _OPEN_ENDED):
            return replace(node, base=_Bracketed(base))
        case t.Power(t.Call() | t.Apply() | t.Moment() as base, power) if power not in (
            t.TWO,
            t.Negate(t.ONE),
        ):
            return replace(node, base=_Bracketed(base) if _pauses(base) else base)
        case t.Divide(top, bottom) if not (is_short(top) and is_short(bottom)):
            if isinstance(top, t.Multiply):
                top = t.Phrase((top,))  # with no “all”, which would take in the terms before it
            if isinstance(bottom, t.Multiply) and not is_short(bottom):
                bottom = t.Phrase((t.Text("the product"), bottom))
            is_sum = isinstance(node.top, t.Big) and node.top.operator != "integral"
            return t.Divide(_Bracketed(top) if is_sum else top, bottom)
    return node
