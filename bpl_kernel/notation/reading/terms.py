"""Reads sums and products, and asks where people would read one in two ways."""

from collections.abc import Sequence
from dataclasses import replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.errors import MAX_DEPTH, TooLarge
from bpl_kernel.notation.reading.context import Reader
from bpl_kernel.notation.reading.item import OPERANDS, Item, Row
from bpl_kernel.notation.tree import Name, Node

_SAID = {"|": "given", "‖": "double bar", ":": "colon"}  # where no construct takes the sign
_STARTS = OPERANDS | {"OPERATOR", "FUNCTION", "FAMILY"}


def expression(r: Reader, items: Sequence[Item], around: Item) -> Node:
    if not items:
        raise around.error("Something is missing here.", "Finish the formula, or remove this.")
    row = Row(items)
    terms: list[Node] = []
    while row:
        start, signs = row.peek(), []
        while row.peek().type == "SIGN":
            signs.append(row.take().text)
        if len(signs) > MAX_DEPTH:
            raise TooLarge(f"This nests more than {MAX_DEPTH} deep.", "Simplify it.", start.at)
        if r.lenient and terms and not signs and start.type in ("MID", "COLON") and len(row.rest) > 1:
            before = terms[0] if len(terms) == 1 else t.Add(tuple(terms))
            return t.Phrase((before, t.Text(_SAID[start.text]), expression(r, row.rest[1:], start)))
        if terms and not signs and not start.is_("CONSTANT", "…"):
            raise _stray(start)
        with r.within(_still_open(terms[-1]) if terms and (r.lenient or _dangles(r, terms[-1])) else None):
            found = term(r, row)
        if row.peek().is_("MID", "|") and row.peek().scripts:
            found = evaluated(r, found, row.take())
        if terms or signs or row:
            found = numeric(found, start if not terms else row.peek(-1))
        for sign in reversed(signs):
            found = t.Negate(found) if sign == "-" else t.Call("±", (found,)) if sign == "±" else found
        if terms and (longer := _continued(r, terms[-1], found)):
            terms[-1] = longer
        else:
            terms.append(found)
    return terms[0] if len(terms) == 1 else t.Add(tuple(terms))


def _stray(item: Item) -> Exception:
    if item.type == "COLON":
        return item.error("This : cannot stand here.", "Write a ratio as a fraction, such as 1/2.")
    if item.type == "STOP":
        return item.error(
            "This . cannot stand here.", "Write a product with * or \\cdot, and a decimal as 0.5."
        )
    if item.type == "MID":
        return item.error(
            f"This {item.text} cannot stand here.", "A bar for “given” goes inside P( ) or E[ ]."
        )
    return item.error(
        f"This {item.text or 'break'} cannot stand here.",
        "Give one formula, or put brackets round its parts.",
    )


def _last_sum(node: Node) -> t.Big | None:
    """The sum with which a term ends."""
    match node:
        case t.Negate(operand):
            return _last_sum(operand)
        case t.Multiply(factors):
            return _last_sum(factors[-1])
    return node if isinstance(node, t.Big) and node.operator == "sum" and not node.closed else None


def _dangles(r: Reader, previous: Node) -> bool:
    found = _last_sum(previous)
    return bool(found and all(name.key not in r.symbols.plain for name in found.binds))


def _still_open(previous: Node) -> dict[str, str]:
    found = _last_sum(previous)
    return {name.key: name.kind for name in found.binds if name.kind in t.WHOLE} if found else {}


def _continued(r: Reader, previous: Node, after: Node) -> Node | None:
    """Σ_i a_i + b_i, where the i of b_i would otherwise mean nothing, sums both."""
    found = _last_sum(previous)
    if not found or not (r.lenient or _dangles(r, previous)):
        return None
    keys = (set(_still_open(previous)) - set(r.scope)) & {name.key for name in after.free}
    if not any(index.key in keys for name in after.free for part in name.children for index in part.free):
        return None
    terms = found.body.terms if isinstance(found.body, t.Add) else (found.body,)
    longer = replace(found, body=t.Add((*terms, after)))
    return t.rewrite(previous, lambda node: longer if node is found else None)


def evaluated(r: Reader, body: Node, item: Item) -> Node:
    """[F(x)]_a^b, or F(x) followed by a bar with the same scripts."""
    below, above = item.script("_"), item.script("^")
    name: Node = t.OPEN
    if len(below) > 2 and below[1].is_("LINK", "="):
        name, below = r.expression(below[:1], item), below[2:]
    if len(above) > 2 and above[1].is_("LINK", "="):
        above = above[2:]
    low = r.statement(below, item) if r.lenient else r.expression(below, item)
    domain = t.Span(low, r.expression(above, item)) if above else low
    if name == t.OPEN:
        limits = {other.key for other in domain.free}
        candidates = [n for n in body.free if n.key not in limits and n.key not in r.scope]
        name = next(
            (n for letter in "xtuyzs" for n in candidates if n.key == letter),
            candidates[0] if len(candidates) == 1 else name,
        )
    return t.Big("at", name, domain, body)


def numeric(node: Node, item: Item) -> Node:
    if t.is_event(node) and not isinstance(node, t.Relation):
        shown = node.key if isinstance(node, Name) else "A"
        raise item.error("An event is not a number.", f"For its probability, write P({shown}).")
    match node:
        case t.Distribution("Beta", parameters):
            return t.Call("B", parameters)
        case t.Distribution("Gamma", parameters):
            return t.Call("upper gamma", parameters)
        case t.Distribution("Exponential", parameters):
            return t.Call("exp", parameters)
        case t.Relation() | t.Collection("[]", (t.Relation(),)):
            return t.Call("indicator", (node,))
    return node


def _rebinds(row: Row, key: str) -> bool:
    ahead = row.peek(1) if row.peek().type == "TIMES" else row.peek()
    below = ahead.script("_")
    return ahead.is_("OPERATOR", "sum", "product") and (
        not below or (below[0].text == key and not below[0].scripts)
    )


def term(r: Reader, row: Row, rebinds: str = "") -> Node:
    first = row.peek()
    factors, dotted = [r.factor(row)], False
    while row.peek().type in _STARTS or row.peek().type == "TIMES":
        item = row.peek()
        if (rebinds and _rebinds(row, rebinds)) or (item.is_("CONSTANT", "…") and row.peek(1).type == "SIGN"):
            break
        if len(factors) == 1:
            factors[0] = numeric(factors[0], first)
        if item.type != "TIMES":
            factors = _beside(r, factors, row)
            continue
        row.take()
        if (item.text == "@" and "NUMBER" in (row.peek().type, row.peek(-2).type)) or (
            row.peek(-2).type == "PAIR" and item.text == "@"
        ):
            raise item.error("@ multiplies matrices, and this is a number.", "Remove it, or write *.")
        if item.text == "/":
            below = _denominator(r, row)
            apart = len(factors) > 1 and (
                dotted or t.DOTS in factors[:-2:-1] or isinstance(factors[-2], t.Divide)
            )
            factors = (
                [*factors[:-1], t.Divide(factors[-1], below)]
                if apart
                else [t.Divide(t.product(factors), below)]
            )
        elif item.text in ("⊙", "⊘", "⊗", "mod"):
            sides = t.product(factors), _adjoining(r, row)
            factors = [t.Call(item.text, sides)]
        else:
            dotted = dotted or item.text in "·*@"
            factors.append(_signed(r, row))
            if r.lenient and item.text == "*" and all(_is_vector(part) for part in factors[-2:]):
                factors[-2:] = [t.Call("⊙", tuple(factors[-2:]))]
    return factors[0] if len(factors) == 1 else t.Multiply(tuple(factors), dotted)


def _is_vector(node: Node) -> bool:
    return isinstance(node, Name) and node.kind in ("vector", "random vector")


def _signed(r: Reader, row: Row) -> Node:
    if row.peek().type == "SIGN":
        negative = row.take().text == "-"
        return t.Negate(_signed(r, row)) if negative else _signed(r, row)
    item = row.peek()
    return numeric(r.factor(row), item)


def _adjoining(r: Reader, row: Row) -> Node:
    factors = [_signed(r, row)]
    while row.peek().type in _STARTS:
        factors = _beside(r, factors, row)
    return t.product(factors)


def _beside(r: Reader, factors: list[Node], row: Row) -> list[Node]:
    """One more factor, with no sign before it."""
    item, before = row.peek(), row.peek(-1)
    if item.type == "NUMBER" and not r.lenient and not before.scripts and factors[-1] != t.DOTS:
        if before.type == "NUMBER":
            raise item.error("Two numbers stand side by side.", "Put a sign such as * between them.")
        if before.type == "NAME" and not item.spaced and "command" not in before.marks and not item.scripts:
            letter = before.text
            raise item.ambiguous(
                "Is this a subscript, a power or a product?",
                f"Write {letter}_{item.text}, {letter}^{item.text} or {item.text}{letter}.",
            )
    return [*factors, numeric(r.factor(row), item)]


def _denominator(r: Reader, row: Row) -> Node:
    first = row.peek()
    below = _signed(r, row)
    item = row.peek()
    if item.type not in _STARTS or item.is_("CONSTANT", "…"):
        return below
    alike = isinstance(below, t.Probability) and item.text in ("P", "p")
    closed = first.type == "GROUP" and item.type != "GROUP"
    operator = item.type in ("OPERATOR", "FUNCTION") and first.type == "NUMBER" and item.text != "sqrt"
    if (
        not alike
        and (item.spaced or closed or operator)
        and not (r.lenient and "command" in item.marks and item.type == "NAME" and not closed)
    ):
        return below
    is_usual = isinstance(below, t.Number) and item.text in ("σ", "π", "τ", "ℓ", "l")  # x²/2σ² and 1/2π
    if not (r.lenient and is_usual):
        advice = "Add brackets: a/(bc) or (a/b)c."
        r.guess(item.ambiguous("Is this under the line, or beside the fraction?", advice))
    factors = [below]
    while row.peek().type in ("NAME", "GROUP", "ACCENT", "PAIR"):
        factors.append(r.factor(row))
    return t.product(factors)
