"""Reads what binds a name: sums, products, limits and optima."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.reading.calls import listed
from bpl_kernel.notation.reading.context import Reader
from bpl_kernel.notation.reading.evidence import spelling_of
from bpl_kernel.notation.reading.item import Item, Items, Row, has, rows_in, spelling, split
from bpl_kernel.notation.reading.names import written
from bpl_kernel.notation.reading.terms import numeric
from bpl_kernel.notation.symbols import Known, conventional
from bpl_kernel.notation.tree import Name, Node

_DISCRETE = ("sum", "product", "and", "or", "set", "mean")


@dataclass(frozen=True)
class Binding:
    name: Node
    domain: Node | None = None
    such_that: Node | None = None


def bound_name(r: Reader, item: Item, whole: bool) -> Node:
    """The name that an operator binds, or a tuple of them."""
    if item.is_("GROUP", "()"):
        return t.Collection("()", tuple(bound_name(r, part[0], whole) for part in listed(item.parts) if part))
    if item.type == "CONSTANT":
        return t.DOTS
    if item.type != "NAME" or (len(item.text) > 2 and item.text not in r.symbols.keys and not r.lenient):
        raise item.error("A name is wanted here.", "Write the letter that varies, as in Σ_{i=1}^n.")
    name, _ = written(r, item)
    kind = (r.symbols.stated(spelling_of(item)) or conventional(item.text)).kind
    if kind in t.RANDOM[1:] and item.text.isupper():
        kind = "real"
    name = replace(name, kind="count" if whole and kind not in t.RANDOM + t.ARRAYS else kind)
    if name.kind == "count":
        r.taken.setdefault(
            (f"{name.key} ", False), (name.key, Known("index", "a sum or a product runs over it"))
        )
    return name


def _is_name(items: Sequence[Item]) -> bool:
    return len(items) == 1 and (
        items[0].type == "NAME" or items[0].is_("GROUP", "()") or items[0].is_("CONSTANT", "…")
    )


def bindings(r: Reader, item: Item, discrete: bool) -> list[Binding]:
    """What the scripts of Σ say: i=1 to n; x, y; x ∈ S; 1 ≤ i < j ≤ n; j ≠ i; or x : f(x) > 0."""
    below = [
        part
        for part in item.script("_")
        if not part.is_("KEYWORD", "for all") and not part.is_("TEXT", "all")
    ]
    above = item.script("^")
    if len(below) == 1 and below[0].is_("GROUP", "()") and has(below[0].parts, "LINK"):
        below = list(below[0].parts)
    if len(above) > 2 and above[1].is_("LINK", "="):
        above = above[2:]
    head, _colons = split(
        below, lambda part: part.type in ("COLON", "MID") or part.is_("KEYWORD", "such that")
    )
    found: list[Binding] = []
    waiting: list[Node] = []
    conditions = head[1:]
    parts = split(head[0], lambda part: part.type in ("COMMA", "BREAK", "SEMI"))[0] if below else []
    while parts:
        part = parts.pop(0)
        sides, links = split(part, lambda other: other.type == "LINK")
        signs = "".join(link.text for link in links)
        known = {name.key for binding in found for name in binding.name.names}
        with r.within(kinds_of(found)):
            if not links and (_is_name(part) or all(other.type == "NAME" for other in part)):
                waiting += [bound_name(r, other, discrete and other.text in "ijklmnt") for other in part]
            elif not links and above:
                found.append(Binding(t.OPEN, t.Span(r.expression(part, item), r.expression(above, item))))
            elif not links and part and r.lenient:  # said as it is written
                members = part[0].parts if len(part) == 1 and part[0].is_("GROUP", "⦃⦄") else part
                waiting.append(r.statement(members, item))
            elif not links or not all(sides):
                raise (
                    part[0].error("This does not say what varies.", "Write it as in Σ_{i=1}^n or Σ_x.")
                    if part
                    else item.error("Something is missing here.", "Write it as in Σ_{i=1}^n.")
                )
            elif _is_name(sides[0]) and signs in ("=", "∈", "⊆", "→") and sides[0][0].text not in known:
                rest = list(itertools.takewhile(lambda other: not has(other, "LINK"), parts))
                is_run = len(rest) == len(parts) or any(other[0].text == "…" for other in rest if other)
                rest, parts = (
                    (rest, parts[len(rest) :]) if signs == "=" and not above and is_run else ([], parts)
                )
                domain = domain_of(r, item, signs, [sides[1], *rest], above)
                names = [
                    *waiting,
                    bound_name(
                        r,
                        sides[0][0],
                        (discrete and not isinstance(domain, Name)) or sides[0][0].text in "ijk",
                    ),
                ]
                found, waiting = found + [Binding(name, domain) for name in names], []
            elif len(links) > 1 and set(signs) <= set("<≤") and all(map(_is_name, sides[1:-1])):
                found += _chained(r, item, sides, signs, discrete)
            else:
                fresh = [
                    side[0] for side in sides if _is_name(side) and side[0].text not in (*known, *r.scope)
                ]
                is_pair = len(fresh) == 2 and all(
                    other.text in "ijkl" and other.text not in r.symbols.plain for other in fresh
                )
                is_pair = is_pair and not (r.lenient and _is_fixed(r, *fresh))
                if sides[0][0].is_("GROUP", "‖‖", "||"):  # ‖f‖ ≤ K is about f
                    fresh = [other for other in sides[0][0].parts if other.type == "NAME"][:1]
                if not waiting and not found:
                    inner = (
                        fresh
                        if is_pair
                        else fresh[:1] or [p for p in part if p.type == "NAME" and p.text not in r.scope][:2]
                    )
                    waiting = [bound_name(r, other, discrete and other.text in "ijklmnt") for other in inner]
                conditions.append(part)
    ends = t.Span(t.OPEN, r.expression(above, item)) if above else None
    ranged = {t.address(binding.name) for binding in found if isinstance(binding.name, Name)}
    found += [Binding(n, ends) for n in waiting if not (isinstance(n, Name) and t.address(n) in ranged)]
    if conditions and found:
        with r.within(kinds_of(found)):
            tests = [r.clause(part, item) for condition in conditions for part in listed(condition)]
        found[-1] = replace(found[-1], such_that=tests[0] if len(tests) == 1 else t.Join("and", tuple(tests)))
    if any(binding.name == t.DOTS for binding in found):
        return [Binding(t.Collection("", tuple(binding.name for binding in found)), found[-1].domain)]
    return found


def _is_fixed(r: Reader, first: Item, second: Item) -> bool:
    """Whether the i of Σ_{j≠i} is not summed over: it comes second, or it is a subscript on the left."""
    left = r.items[0].script("_") if r.items[0].type != "OPERATOR" else ()
    return second.text < first.text or any(part.text == second.text for part in left)


def domain_of(r: Reader, item: Item, sign: str, parts: list[Items], above: Sequence[Item]) -> Node | None:
    first = parts[0]
    if sign == "⊆":
        return t.Phrase((t.SUBSETS, r.clause(first, item)))
    if sign == "∈":
        if spelling(first).startswith(("supp", "Val", "range", "max")) or (
            first[0].is_("CONSTANT", "ℝ") and not first[0].scripts and not r.lenient
        ):
            return r.expression(first, item) if r.lenient else None
        if len(first) == 1 and first[0].type == "NAME":
            return replace(written(r, first[0])[0], kind="set")
        return r.clause(first, item)
    ends, dots = split(
        first,
        lambda part: (
            part.type == "COLON" or part.is_("CONSTANT", "…") or part.is_("LINK", "→") or part.text == "to"
        ),
    )
    if len(dots) == 1 and len(parts) == 1:
        return t.Span(*(r.expression(end, item) for end in ends))
    if sign == "→" and first[-1].script("^") and first[-1].script("^")[0].type == "SIGN":
        side = first[-1].script("^")[0].text
        return t.Phrase(
            (
                r.expression([*first[:-1], first[-1].bare("^")], item),
                t.Text("from above" if side == "+" else "from below"),
            )
        )
    values = tuple(r.expression(part, item) for part in parts)
    if sign == "→":
        return values[0]
    if above:
        return t.Span(values[0], r.expression(above, item))
    return t.Collection("{}", values) if len(values) > 1 else t.Span(values[0], t.OPEN)


def _chained(r: Reader, item: Item, sides: list[Items], signs: str, discrete: bool) -> list[Binding]:
    low, high = r.expression(sides[0], item), r.expression(sides[-1], item)
    names = [bound_name(r, side[0], discrete or side[0].text in "ijk") for side in sides[1:-1]]
    found = [Binding(name, t.Span(low, high)) for name in names]
    if signs == "≤≤":
        return found
    return [*found[:-1], replace(found[-1], such_that=t.Relation(tuple(signs), (low, *names, high)))]


def kinds_of(found: Sequence[Binding]) -> dict[str, str]:
    return {name.key: name.kind for binding in found for name in t.Big("", binding.name, None, t.ONE).binds}


def _unnamed(r: Reader, row: Row) -> list[Item]:
    """What Σ with no subscript runs over: a free index, or else the x of p(x)."""
    end = next((at for at, item in enumerate(row.rest) if item.type == "SIGN" and at), len(row.rest))
    term = row.rest[:1] if row.opens("()") and row.peek(1).type not in ("GROUP", "NAME") else row.rest[:end]
    items = [item for part in rows_in(term) for item in part if item.type == "NAME"]
    indices = [
        i
        for item in items
        for i in [*item.script("_"), *(p for s in item.script("^") for p in s.parts)]
        if i.type == "NAME" and i.text in "ijkltn"
    ]
    values = (
        [item for item in items if item.text in ("x", "y", "z")]
        if any(item.text in "pqP" for item in items)
        else []
    )
    free = [
        item
        for item in indices or values or [i for i in items if i.text in "ijk"]
        if item.text not in r.scope
    ]
    return [item.bare() for item in (free or indices)[:1]]


def big(r: Reader, item: Item, operator: str, row: Row) -> Node:
    found = bindings(r, item, operator in _DISCRETE)
    if not found or found[0].name == t.OPEN:
        guessed = _unnamed(r, row)
        if not guessed and operator == "sum" and row.opens("()") and not found and r.has_arrays:
            return t.Call("total", (r.factor(row),))
        if not guessed and not r.lenient:
            raise item.error("This does not say what varies.", "Give it a subscript, as in Σ_x or Σ_{i=1}^n.")
        name = bound_name(r, guessed[0], guessed[0].text not in "xyz") if guessed else t.OPEN
        above = item.script("^")
        found = [
            Binding(
                name,
                found[0].domain if found else t.Span(t.OPEN, r.expression(above, item)) if above else None,
            )
        ]
    if operator.startswith("arg") and len(found) > 1 and not any(b.domain or b.such_that for b in found):
        found = [Binding(t.Collection("()", tuple(binding.name for binding in found)))]
    unlimited = {f"all {t.address(b.name)}": "count" for b in found if b.domain is None and not r.lenient}
    with r.within(kinds_of(found) | unlimited):
        if not row:
            raise item.error("The formula stops short here.", "Finish the formula, or remove this.")
        if operator in ("and", "or"):
            body, row.at = r.clause(row.rest, item, event=True), len(row.items)
        elif operator in _DISCRETE or (operator.startswith("limit") and row.peek().type != "SIGN"):
            closed = "word" in item.marks and row.opens("()") and not row.peek().spaced and not item.scripts
            first = found[0].name
            body = (
                r.factor(row)
                if closed
                else signed_term(r, row, first.text if isinstance(first, Name) else "")
            )
        else:
            body = _objective(r, item, row, set(kinds_of(found)))
    for binding in reversed(found):
        body = t.Big(
            operator,
            binding.name,
            binding.domain,
            body if operator in ("and", "or") else numeric(body, item),
            binding.such_that,
            is_bound="bound" in item.marks,
        )
    return body


def signed_term(r: Reader, row: Row, rebinds: str = "") -> Node:
    if row.peek().type != "SIGN":
        return r.term(row, rebinds)
    return t.Negate(r.term(row, rebinds)) if row.take().text == "-" else r.term(row, rebinds)


def _objective(r: Reader, item: Item, row: Row, keys: set[str]) -> Node:
    """What is optimised: the term, and later terms as far as the last that has the variable in it."""
    rest = row.rest
    ends = [
        at
        for at, other in enumerate(rest)
        if other.type == "SIGN" and at and rest[at - 1].type not in ("TIMES", "SIGN")
    ]
    ends.append(len(rest))
    end = ends[0]
    for start, stop in itertools.pairwise(ends):
        inside = [other for part in rows_in(rest[start:stop]) for other in part]
        if any(other.text == item.text for other in rest[start:stop]):
            break
        if any(other.type == "NAME" and spelling_of(other).stem in keys for other in inside):
            end = stop
    if end == ends[0]:
        return signed_term(r, row)
    row.at += end
    return r.expression(rest[:end], item)
