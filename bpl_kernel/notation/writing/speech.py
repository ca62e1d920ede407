"""What all words share: names, pauses, and announcing a part so that it is heard whole."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import singledispatch

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.reading.spellings import GREEK
from bpl_kernel.notation.symbols import CALLED
from bpl_kernel.notation.tree import Node

_LETTERS = {letter: name if name.islower() else f"capital {name.lower()}" for name, letter in GREEK.items()}
_LETTERS["#"] = "the count"
_FONTS = {"bold": "bold", "cal": "script", "blackboard": "blackboard"}
_MARKS = {"vec": "vector", "ddot": "double dot"}
_PLACES = {"<": "before", "≤": "up to", ">": "after", "≥": "from", "≠": "other than"}


@dataclass(frozen=True)
class Brisk(Node):
    """A part that is said with no pause after it."""

    inside: Node


@singledispatch
def say(node: Node) -> str:
    """Each kind of node registers its words. A comma marks the pause where a phrase ends."""
    raise TypeError(f"no words for {type(node).__name__}")


def is_short(node: Node) -> bool:
    """Whether a listener can tell where it ends without a pause."""
    match node:
        case t.Name():
            return not any(isinstance(part, t.Add | t.Span) for part in node.children)
        case t.Number() | t.Constant() | t.Text() | t.Slot() | t.Law() | Brisk():
            return True
        case t.Not(part) | t.Power(part, t.Number()) | t.Call("transpose" | "inverse", (part,)):
            return isinstance(part, t.Name | t.Number)
        case t.Power(t.Name(), t.Negate(t.ONE)) | t.Divide(t.Number(), t.Number()):
            return True
        case t.Multiply(factors):
            return side_by_side(factors)
    return False


def side_by_side(factors: Sequence[Node]) -> bool:
    """2 pi sigma squared needs no “times”."""
    plain = [part.base if isinstance(part, t.Power) and is_short(part) else part for part in factors[1:]]
    letters = all(isinstance(part, t.Name | t.Constant) and not part.children for part in plain)
    return isinstance(factors[0], t.Number) and letters and t.DOTS not in factors


def paused(node: Node) -> str:
    return say(node) + ("" if is_short(node) else ",")


def operand(node: Node) -> str:
    """A part of something larger. A sum is announced, so that it is heard as one thing."""
    is_worded_sum = isinstance(node, t.Phrase) and not {t.Text("plus"), t.Text("minus")}.isdisjoint(
        node.nodes
    )
    return f"the quantity {say(node)}" if isinstance(node, t.Add) or is_worded_sum else say(node)


def closed(node: Node) -> str:
    return operand(node) + ("" if is_short(node) else ",")


def argument(node: Node) -> str:
    """What a function applies to. A ratio or product is announced, so that all of it is heard as inside."""
    if isinstance(node, t.Divide) and not is_short(node):
        return f"the ratio of {operand(node.top)} to {operand(node.bottom)}"
    is_product = isinstance(node, t.Multiply) and not is_short(node)
    return f"the product {say(node)}" if is_product else operand(node)


def joined(parts: Iterable[str], link: str = " and ") -> str:
    """A list, in which dots are said as “up to”."""
    dots = say(t.DOTS)
    text = link.join(parts).replace(f"{link}{dots}{link}", " up to ").replace(f"{link}{dots}", " and so on")
    return text.replace(", up to ", " up to ").rstrip(",")


def listed(nodes: Iterable[Node]) -> str:
    return joined(map(paused, nodes))


def script(parts: Sequence[Node]) -> str:
    return joined(map(_address, parts), ", " if any(isinstance(part, t.Add) for part in parts) else " ")


def _address(part: Node) -> str:
    match part:
        case t.Relation((sign,), (t.OPEN, end)) if sign in _PLACES:
            return f"{_PLACES[sign]} {say(end)}"
        case t.Relation(("←",), (end, start)):
            return f"{say(end)} from {say(start)}"
        case t.Span(t.OPEN, t.OPEN) | t.OPEN:
            return "all"
        case t.Collection("()" | "", items):
            return script(items)
        case t.Text("*" | "+" | "-" as sign):
            return {"*": "star", "+": "plus", "-": "minus"}[sign]
    return say(part)


def _letters(text: str) -> str:
    if len(text) > 1 and (text[0] in "Δδ" or (text[0] == "d" and len(text) == 2 and not text.isascii())):
        return f"{'d' if text[0] == 'd' else 'delta'} {_letters(text[1:])}"
    return _LETTERS.get(text, text.replace("_", " "))


@say.register
def _name(name: t.Name) -> str:
    words = [_FONTS[mark] for mark in name.marks if mark in _FONTS]
    words.append(_letters(name.text))
    words += [_MARKS.get(mark, mark) for mark in name.marks if mark not in _FONTS]
    below = []
    if name.index:
        is_run = isinstance(name.index[0], t.Relation) and name.index[0].sides[0] == t.OPEN
        below = [*(() if name.kind in CALLED or is_run else ("sub",)), script(name.index)]
    if not name.upper:
        return " ".join(words + below)
    if not name.bracketed:
        is_label = name.kind in CALLED or getattr(name.upper[0], "text", "") == "π"
        is_label = is_label or isinstance(name.upper[0], t.Text)
        above = script(name.upper)
        return " ".join([*words, above, *below] if is_label else [*words, *below, "superscript", above])
    in_layer = any(letter.text in ("l", "ℓ", "L") for letter in name.upper[0].names)
    return " ".join([*words, *below, "in layer" if in_layer else "number", script(name.upper)])
