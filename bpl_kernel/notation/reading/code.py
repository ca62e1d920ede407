"""Reads sums, integrals and derivatives as people write them in Python, SymPy or a calculator."""

from collections.abc import Sequence
from dataclasses import replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.reading.calls import listed
from bpl_kernel.notation.reading.context import Reader
from bpl_kernel.notation.reading.item import Item, Items, Row, Script, split
from bpl_kernel.notation.reading.scripts import scripted
from bpl_kernel.notation.tree import Name, Node

_Limits = tuple[Item, Node, Node]  # the name that varies, and its ends


def _is_name(items: Sequence[Item]) -> bool:
    return len(items) == 1 and items[0].type == "NAME" and not items[0].scripts


def _ends(r: Reader, name: Items, low: Items, high: Items) -> _Limits | None:
    return (name[0], r.expression(low, name[0]), r.expression(high, name[0])) if _is_name(name) else None


def _limits(r: Reader, parts: list[Items]) -> _Limits | None:
    """k, 1, n; (k, 1, n); k = 1..n; k = 1 to n; k from 1 to n; or k in range(1, n + 1)."""
    if len(parts) == 1 and len(parts[0]) == 1 and parts[0][0].is_("GROUP", "()", "{}"):
        parts = listed(parts[0][0].parts)
    if len(parts) == 3:
        return _ends(r, *parts)
    if len(parts) != 1 or len(parts[0]) < 4 or parts[0][1].text not in ("=", "∈", "from"):
        return None
    name, _, *rest = parts[0]
    if rest[0].text == "range" and len(rest) == 2 and len(arguments := listed(rest[1].parts)) <= 2:
        *low, high = (r.expression(part, name) for part in arguments)
        return name, (low or [t.ZERO])[0], t.minus(high, t.ONE)
    ends, signs = split(rest, lambda item: item.text in ("…", "→", ":"))
    return _ends(r, [name], *ends) if len(signs) == 1 else None


def coded(r: Reader, operator: str, group: Item) -> Node | None:
    """sum(f for k in range(n)), sum(f, k, 1, n) or integrate(f, (x, 0, 1)). None if it is not like those."""
    inside = list(group.parts)
    if len(inside) == 1 and inside[0].is_("GROUP", "[]"):
        inside = list(inside[0].parts)
    body, *loops = split(inside, lambda item: item.is_("KEYWORD", "for"))[0]
    if loops:
        found = [_limits(r, [loop]) for loop in loops]
    else:
        body, *rest = listed(inside)
        found = [_limits(r, rest)] if rest else []
        if found == [None] and len(rest) > 1:  # integrate(f, (y, 0, x), (x, 0, 1)), innermost first
            found = [_limits(r, [part]) for part in reversed(rest)]
        elif found == [None]:  # sum(k = 1..n, f)
            body, found = rest[0], [_limits(r, [body])]
    limits = [each for each in found if each]
    if not limits or len(limits) < len(found):
        return None
    kind = "real" if operator == "integral" else "count"
    from_zero = {f"from 0 {name.text}": kind for name, low, _ in limits if low == t.ZERO and loops}
    with r.within({name.text: kind for name, _, _ in limits} | from_zero):
        node = r.expression(body, group)
    for name, low, high in reversed(limits):
        counted = {other.text: Name(other.text, kind) for other, _, _ in limits if other is not name}
        span = t.Span(t.substitute(low, {**counted}), t.substitute(high, {**counted}))
        node = t.Big(operator, Name(name.text, kind), span, node, closed=True)
    return scripted(r, node, group.scripts)


def differentiated(r: Reader, group: Item) -> Node | None:
    """diff(f, x), diff(f, x, y) or diff(f, x, 2)."""
    body, *rest = listed(group.parts)
    by: list[Node] = []
    for part in rest:
        if by and len(part) == 1 and part[0].text in ("2", "3", "4"):
            by += by[-1:] * (int(part[0].text) - 1)
        elif len(part) == 1 and part[0].type == "NAME":
            by.append(r.expression(part, group))
        else:
            return None
    return scripted(r, t.Derivative("d", tuple(by), r.expression(body, group)), group.scripts) if by else None


def subscripted(r: Reader, item: Item, row: Row) -> Item:
    """x[i] as x_i, where the question has such a family or array. Under range(n), x[0] is x_1."""
    known, group = r.symbols.plain.get(item.text), row.peek()
    indexable = known.kind in t.ARRAYS if known else f"{item.text}_" in r.symbols.plain
    plain = all(
        part.type in ("NUMBER", "COMMA", "SIGN") or part.text in (*r.scope, *"ijkn") for part in group.parts
    )
    if not (indexable and group.is_("GROUP", "[]") and plain) or group.spaced or item.scripts:
        return item
    row.take()
    one_more = [Item("SIGN", "+", group.at), Item("NUMBER", "1", group.at)]
    index = [each for part in group.parts for each in [part, *one_more * (f"from 0 {part.text}" in r.scope)]]
    return replace(
        item, scripts=[Script("_", Item("GROUP", "{}", group.at, parts=index), group), *group.scripts]
    )
