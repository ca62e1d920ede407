"""Reads integrals, derivatives and gradients."""

from collections.abc import Sequence
from dataclasses import replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.reading.calls import all_of, listed
from bpl_kernel.notation.reading.context import Reader
from bpl_kernel.notation.reading.evidence import is_transpose
from bpl_kernel.notation.reading.item import END, Item, Row, has, spelling, split
from bpl_kernel.notation.reading.names import marked, written
from bpl_kernel.notation.reading.operators import Binding, big, bound_name, domain_of, kinds_of, signed_term
from bpl_kernel.notation.reading.terms import numeric
from bpl_kernel.notation.tree import Node


def _differential(items: Sequence[Item], at: int) -> bool:
    ahead = items[at + 1] if at + 1 < len(items) else END
    return (
        items[at].is_("NAME", "d")
        and not items[at].script("_")
        and ahead.type == "NAME"
        and ahead.text != "d"
    )


def _unbraced(group: Item) -> list[Item]:
    """What the braces after an integral sign hold, without those after any further one."""
    found: list[Item] = []
    for part in group.parts:
        is_inner = found and found[-1].is_("OPERATOR", "integral") and part.is_("GROUP", "{}")
        found += _unbraced(part) if is_inner and not part.scripts else [part]
    return [group] if group.scripts else found


def integral(r: Reader, item: Item, row: Row) -> Node:
    if row.opens("{}") and any(_differential(row.peek().parts, at) for at in range(len(row.peek().parts))):
        row.items[row.at : row.at + 1] = _unbraced(row.peek())
    rest, depth, end = row.rest, 0, None
    for at, other in enumerate(rest):
        depth += other.is_("OPERATOR", "integral")
        if _differential(rest, at) or (other.is_("PAIR", "frac") and _over_differential(other)):
            if not depth:
                end = at
                break
            depth -= 1
    below, above = item.script("_"), item.script("^")
    named = len(below) > 2 and below[1].is_("LINK", "=")
    if end is None:
        if below and not above:
            return big(r, item, "integral", row)
        if r.lenient:
            return t.Big(
                "integral",
                t.OPEN,
                t.Span(r.expression(below, item), r.expression(above, item)) if below else None,
                r.term(row),
            )
        raise item.error("This integral does not say what varies.", "End it with dx.")
    if rest[end].type == "PAIR":  # ∫ dx/x
        top = rest[end].parts[0].inside
        variable, row.at = top[-1], row.at + end + 1
        one = Item("GROUP", "{}", item.at, parts=top[:-2] or [Item("NUMBER", "1", item.at)])
        body = [*rest[:end], Item("PAIR", "frac", item.at, parts=[one, rest[end].parts[1]])]
    else:
        variable, body, row.at = rest[end + 1], rest[:end], row.at + end + 2
    while body and body[-1].type in ("TIMES", "GAP"):
        body = body[:-1]
    name = bound_name(r, variable, False)
    if variable.text in ("F", "G", "P", "Q", "μ", "ν") and row.opens("()") and not row.peek().spaced:  # dF(x)
        measure = replace(written(r, variable)[0], kind="function")
        name = t.Apply(measure, (r.statement(row.peek().parts, row.take()),))
    domain: Node | None = None
    region = None
    if not above and any(part.is_("LINK", "<", "≤", ">", "≥") for part in below):
        region = all_of(r, below, item)
    elif above:
        domain = t.Span(
            r.expression(below[2:] if named else below, item),
            r.expression(above[2:] if has(above, "LINK") else above, item),
        )
    elif below and spelling(below) != spelling([variable]):
        domain = domain_of(r, item, "∈", [below[2:] if has(below[1:2], "LINK") else below], ())
    with r.within(kinds_of([Binding(name)])):
        if not body and row.peek().is_("TIMES", "/"):
            row.take()
            return t.Big("integral", name, domain, t.Divide(t.ONE, r.factor(row)))
        after = (
            not body
            and (row.peek().type in ("NAME", "GROUP", "PAIR", "FUNCTION", "OPERATOR"))
            and not _differential(row.rest, 0)
        )
        inside = r.term(row) if after else r.expression(body, item) if body else t.ONE
    further: list[Node] = [name]
    while r.lenient and row and _differential(row.rest, 0):
        further.append(bound_name(r, row.peek(1), False))
        row.at += 2
    return t.Big(
        "integral",
        name if len(further) == 1 else t.Collection("", tuple(further)),
        domain,
        numeric(inside, item),
        region,
        closed=True,
    )


def _over_differential(fraction: Item) -> bool:
    top, bottom = (part.inside for part in fraction.parts)
    return len(top) > 1 and _differential(top, len(top) - 2) and not (bottom and bottom[0].is_("NAME", "d"))


def _by(r: Reader, items: Sequence[Item]) -> tuple[Node, ...]:
    """The names under the line of a derivative: ∂x ∂y, or dx². Empty if that is not what `items` are."""
    parts, signs = split(items, lambda item: item.is_("NAME", "d") or item.is_("OPERATOR", "∂"))
    if parts[0] or not signs:
        return ()
    if len(signs) == 1 and signs[0].text == "∂" and len(parts[1]) > 1 and r.lenient:  # by F(x), or by log σ
        *first, last = parts[1]
        if r.scope.get("order") == "2" == spelling(last.script("^")):
            return (r.expression([*first, last.bare("^")], signs[0]),) * 2
        return (r.expression(parts[1], signs[0]),)
    if not all(len(part) == 1 and part[0].type in ("NAME", "GROUP") for part in parts[1:]):
        return ()
    names: list[Node] = []
    for (item,) in parts[1:]:
        order = spelling(item.script("^"))
        repeated = order.isdigit() and int(order) < 9 and (len(signs) > 1 or r.scope.get("order") == order)
        names += [r.expression([item.bare("^") if repeated else item], item)] * (
            int(order) if repeated else 1
        )
    return tuple(names)


def derivative(r: Reader, top: Sequence[Item], bottom: Sequence[Item], row: Row) -> Node | None:
    """d/dx and what follows it, or dy/dx. None if the fraction is an ordinary one."""
    first = top[0] if top else END
    if not (first.is_("OPERATOR", "∂") or (first.is_("NAME", "d") and not first.script("_"))):
        return None
    with r.within({"order": spelling(first.script("^"))}):
        names = _by(r, bottom)
    if not names or (len(top) == 1 and not row and not r.lenient):
        return None
    body = r.expression(top[1:], first) if top[1:] else signed_term(r, row) if row else t.OPEN
    found = t.Derivative(first.text, names, body)
    point = row.peek()
    if (
        r.lenient
        and len(top) == 2
        and point.is_("GROUP", "()")
        and has(point.parts, "COMMA")
        and not point.scripts
    ):
        where = tuple(r.clause(part, point) for part in listed(row.take().parts))
        return t.Phrase((found, t.Text("at"), t.Collection("", where)))
    return found


def gradient(r: Reader, item: Item, row: Row) -> Node:
    """∇_θ or ∂_x, and the rest of its term."""
    below, twice = item.script("_"), spelling(item.script("^")) == "2"
    names = tuple(r.expression(part, item) for part in listed(below)) if below else ()
    if not row:
        raise item.error("The formula stops short here.", "Finish the formula, or remove this.")
    sign = "∇²" if twice and item.text == "∇" else item.text
    names *= 1 + (twice and sign == "∂")
    is_score = row.peek().is_("FUNCTION", "log")  # ∇ log π(a | s) R is R times a gradient
    function, group, after = (row.peek(is_score + ahead) for ahead in range(3))
    is_call = function.type in ("NAME", "OPERATOR") and group.is_("GROUP", "()") and function.text != "∇"
    is_call = is_call and all(function.text != getattr(name, "text", "") for name in names)
    if is_call and is_transpose(group.script("^")):  # ∇f(x)ᵀ is the gradient, transposed
        row.items[row.at + is_score + 1] = group.bare("^")
        return t.Call("transpose", (t.Derivative(sign, names, r.factor(row)),))
    if r.lenient:
        closed = is_score or (is_call and item.text == "∇" and not after.is_("TIMES", "/"))
    else:
        closed = (row.opens("()", "[]") and not row.peek().scripts) or (is_call and after.text == "∇")
    return marked(r, item, t.Derivative(sign, names, r.factor(row) if closed else signed_term(r, row)))
