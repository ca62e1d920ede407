"""Reads a name with its scripts, and decides what kind of thing it is."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.errors import NotationError
from bpl_kernel.notation.reading.context import Reader
from bpl_kernel.notation.reading.evidence import is_transpose, layer_of, raised_mark, spelling_of
from bpl_kernel.notation.reading.habits import is_raised_label
from bpl_kernel.notation.reading.item import END, Item, Script, has, spelling, split
from bpl_kernel.notation.symbols import CONVENTION, HARMONIC, Known, conventional
from bpl_kernel.notation.tree import Name, Node

_MARKS = frozenset([*t.FONTS, *t.MARKS])


def written(r: Reader, item: Item, applied: bool = False) -> tuple[Name, list[Script]]:
    """The name, with no kind yet, and the scripts that are not part of it, such as a power."""
    marks = [mark for mark in item.marks if mark in _MARKS]
    if not item.scripts:
        return Name(item.text, marks=tuple(marks)), []
    index: tuple[Node, ...] = ()
    upper: tuple[Node, ...] = ()
    rest: list[Script] = []
    bracketed = True
    for script in item.scripts:
        body = script.body.inside
        if script.mark == "_" and not index:
            index = addresses(r, body, script.body)
        elif script.mark == "prime" and not rest:
            marks.append("prime")
        elif script.mark == "^" and raised_mark(body):
            marks.append(raised_mark(body))
        elif script.mark == "^" and not upper and not rest and _is_layer(r, item, applied):
            upper = addresses(r, layer_of(item), script.body)
        elif script.mark == "^" and not upper and _is_label(r, item, body, applied):
            is_word = len(body) > 2 and all(part.type == "NAME" and not part.scripts for part in body)
            upper = (t.Text(spelling(body)),) if is_word else addresses(r, body, script.body)
            bracketed = False
        else:
            rest.append(script)
    return Name(item.text, "real", tuple(marks), index, upper, bracketed), rest


def _is_layer(r: Reader, item: Item, applied: bool) -> bool:
    """Whether the (i) of x^{(i)} says which x, and is not a power in brackets."""
    layer, name = layer_of(item), spelling_of(item)
    if not layer or name.family in r.symbols.keys or name.key in r.symbols.keys:
        return bool(layer)
    known = r.symbols.stated(name)
    is_number = known.kind not in t.ARRAYS + t.RANDOM if known else item.text in "epq" and not applied
    is_sum = len(layer) == 3 or (r.lenient and len(layer) == 5 and layer[3].type == "SIGN")
    stepped = is_sum and (r.lenient or layer[0].text in "lℓt") and layer[1].type == "SIGN"
    is_pair = r.lenient and spelling(layer) in ("ij", "ji", "ik", "jk", "kl")
    return (len(layer) == 1 or stepped or is_pair or has(layer, "COMMA")) and (
        not is_number or (r.lenient and (item.text != "e" or spelling(layer) in "ijklnt"))
    )


def _is_label(r: Reader, item: Item, body: Sequence[Item], applied: bool) -> bool:
    if r.lenient and has(body, "COMMA"):
        return True
    if is_transpose(body) or (spelling(body) in ("c", "C") and not (r.lenient and item.text.islower())):
        return False
    if len(body) == 1 and body[0].text[:1] in ("Δ", "δ") and len(body[0].text) > 1:  # the power of γ^{Δt}
        return False
    if r.lenient and is_raised_label(item, body, r.symbols, r.items):
        return True
    if has(body, "TEXT") or (len(body) == 1 and body[0].type == "NAME" and len(body[0].text) > 1):
        return True
    capitals = (
        r.lenient and len(body) > 1 and all(item.type == "NAME" and item.text.isupper() for item in body)
    )
    is_long = r.lenient and (bool(item.script("_")) or item.text == "π")
    return capitals or (applied and body[0].type == "NAME" and (len(body) == 1 or is_long))


def addresses(r: Reader, items: Sequence[Item], around: Item) -> tuple[Node, ...]:
    """A subscript's parts: ij and i,j are two, and i−1, 1:n, <i and data are one."""
    found: list[Node] = []
    for part in split(items, lambda item: item.type == "COMMA")[0]:
        simple = all(item.type in ("NAME", "NUMBER") for item in part)
        if part and all(item.type == "TEXT" or (item.type == "NAME" and len(item.text) > 1) for item in part):
            found.append(t.Text(" ".join(item.text for item in part)))
        elif (
            r.lenient
            and len(part) > 1
            and simple
            and all(item.text.isupper() and item.text not in "UVWXYZ" for item in part)
        ):
            found.append(t.Text(spelling(part)))
        elif r.lenient and len(part) == 1 and re.fullmatch(r"0\d+", part[0].text):  # T_{01} is not T_1
            found.append(t.Text(" ".join(part[0].text)))
        elif r.lenient and _has_call(part):
            for item, after in pairwise([*part, END]):
                if after.type == "GROUP":
                    inside = addresses(r, after.parts, after)
                    function = replace(written(r, item)[0], kind="function")
                    found.append(t.Apply(function, inside, (",",) * (len(inside) - 1)))
                elif item.type == "NAME":
                    found.append(_address(r, item))
        elif part and simple and not (len(part) == 2 and part[0].type == "NUMBER"):
            found += [_address(r, item) for item in part]
        else:
            found.append(_compound(r, part, around))
    return tuple(found)


def _has_call(part: Sequence[Item]) -> bool:
    """Whether a subscript is like σ(i) or i j(n): letters, some with a plain bracket after them."""

    def is_called(before: Item, item: Item) -> bool:
        is_plain = item.is_("GROUP", "()") and not item.scripts and not has(item.parts, "SIGN", "MID", "SEMI")
        return is_plain and bool(item.parts) and before.type == "NAME" and before.text not in "pq"

    pairs = pairwise([END, *part])
    return has(part, "GROUP") and all(
        item.type == "NAME" or is_called(before, item) for before, item in pairs
    )


def _address(r: Reader, item: Item) -> Node:
    if item.type == "NUMBER":
        return r.expression([item], item)
    name, rest = written(r, item)
    kind = r.scope.get(name.key) or (r.symbols.stated(spelling_of(item)) or conventional(item.text)).kind
    is_bound = name.key in r.scope and r.scope[name.key] not in t.RANDOM
    if (
        rest
        or is_bound
        or (kind in t.WHOLE and (item.text.islower() or item.text in r.symbols.plain or item.text == "N"))
    ):
        return r.expression([item], item)
    return replace(name, kind="label")


def _compound(r: Reader, part: Sequence[Item], around: Item) -> Node:
    if (
        len(part) == 1
        and part[0].type in ("STOP", "TIMES", "COLON", "SIGN", "CONSTANT")
        and part[0].text not in "∞…"
    ):
        return t.OPEN if part[0].text in ".·:" else t.Text(part[0].text)
    if len(part) == 1 and part[0].is_("LINK", "→", "←"):
        return t.Text("right arrow" if part[0].text == "→" else "left arrow")
    sides, colons = split(part, lambda item: item.type == "COLON")
    if len(colons) == 1:
        return t.Span(*(r.expression(side, around) if side else t.OPEN for side in sides))
    if part and part[0].is_("LINK", "<", "≤", ">", "≥", "≠"):
        return t.Relation((part[0].text,), (t.OPEN, r.expression(part[1:], around)))
    if part and part[0].is_("JOIN", "without"):
        return t.Negate(r.expression(part[1:], around))
    if len(part) == 1 and part[0].is_("GROUP", "()") and not part[0].scripts:
        return t.Collection("()", addresses(r, part[0].parts, part[0]))
    sides, bars = split(part, lambda item: item.type == "MID")
    if len(bars) == 1 and all(sides):
        halves = (t.Collection("", addresses(r, side, around)) for side in sides)
        return t.Relation(("|",), tuple(halves))
    try:
        return r.clause(part, around)
    except NotationError:
        if not r.lenient or not part:
            raise
        return t.Text(spelling(part))


def typed(r: Reader, item: Item, name: Name, event: bool = False) -> Name:
    """`name` with its kind: from a sum or draw around it, else from what is known, else by convention."""
    if name.key in r.scope:
        return replace(name, kind=r.scope[name.key])
    looked_up = spelling_of(item)
    known = r.symbols.stated(looked_up)
    if not known:
        capital = len(item.text) == 1 and item.text.isascii() and item.text.isupper()
        if event and item.text not in ("X", "Y", "Z") and (item.text[0].isupper() or len(item.text) > 1):
            known = Known("event", "stands as one")
        elif item.text == "H" and not (r.lenient or r.chance) and _is_count(name.index):
            known = Known("real", HARMONIC)
        elif capital and r.chance and item.text not in "ABCNMK":
            known = Known("variable", "a capital inside P or E")
        elif (
            item.text in ("A", "B", "C")
            and not r.lenient
            and not (r.own and not r.chance and _alone(r, item))
        ):
            known = Known("event", CONVENTION)
        elif (earlier := r.taken.get((looked_up.entry, False))) and not (
            r.lenient and earlier[1].kind == "event"
        ):
            known = earlier[1]
        else:
            known = conventional(item.text if len(name.stem) == 1 or item.text in "XYZσλτpq" else "")
            if name.index and known.kind == "count" and item.text not in "nN":
                known = Known("real", CONVENTION)
    r.note(looked_up, name.key, known)
    return replace(name, kind=known.kind)


def _is_count(index: Sequence[Node]) -> bool:
    """Whether a subscript is n, n − 1 or 10, and not the 0 of a hypothesis or the i of a family."""
    if len(index) != 1 or isinstance(index[0], t.Text):
        return False
    return index[0].value > 2 if isinstance(index[0], t.Number) else index[0].stems <= set("nmkN")


def _alone(r: Reader, item: Item) -> bool:
    """Whether the text is arithmetic, with no sign of events, so that an A in it is a number."""
    return (
        len(r.items) > 1
        and not has(r.items, "JOIN", "NOT")
        and not any(other.text in ("P", "⊥", "⊆", "∅") for other in r.items)
    )


def marked(r: Reader, operator: Item, result: Node) -> Node:
    """In a paper, an accent on an operator makes another one, which can only be said."""
    mark = next((mark for mark in operator.marks if mark in t.MARKS), "")
    return t.Phrase((t.Text(f"the {mark} version of"), result)) if mark and r.lenient else result
