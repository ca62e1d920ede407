"""The code for sums, products, optima, integrals and tables: on whole arrays if it can be, else as a loop."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.computing.steps import Length, shifted, used
from bpl_kernel.notation.errors import NotComputable
from bpl_kernel.notation.symbols import variable_for
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.writing.code.arithmetic import WHOLE, is_itemwise
from bpl_kernel.notation.writing.code.bpl import FOLDS, RUN, run
from bpl_kernel.notation.writing.code.chance import Written
from bpl_kernel.notation.writing.code.coder import Coder, write
from bpl_kernel.notation.writing.code.distributions import support
from bpl_kernel.notation.writing.code.language import Code

STRIPS = 10_000
_FOLDED = (*FOLDS, "list")
_ENDLESS = "This runs over infinitely many values, so it has no finite computation."


@write.register
def _big(node: t.Big, c: Coder) -> Code:
    if not isinstance(node.name, Name) or node.operator not in (*_FOLDED, "argmin", "argmax", "integral"):
        raise NotComputable("This has no finite computation.")
    if node.operator == "integral":
        return _integral(node, node.name, c)
    if not c.language.has_indices and (found := _einsum(node, c)):
        return found
    name, start = node.name, _start(node)
    node = _from_zero(node)
    on_grid = c.language.has_indices and name.text.isalpha() and _is_grid(node, frozenset(), c)
    is_subscript = any(name.key in used(part) for entry in _entries(node) for part in entry.index)
    is_inside = any(c.name(other).last == "index" for other in used(node).values())
    if is_inside or (on_grid and is_subscript):
        return _grid(node, c)
    if found := _whole(node, name, c):
        return found
    values = _values(node, name, c)
    if node.such_that:
        with c.binding({name.key: Code(c.identifier(name))}):
            values = replace(c.language.kept(c.identifier(name), c.code(node.such_that), values), rank=1)
    found = c.loop(node.operator, name, _guarded(node.body, c), values)
    return c.binary(found, "+", c.number(start)) if start and node.operator.startswith("arg") else found


def _entries(node: Node) -> list[t.Entry]:
    return [part for part in node.nodes if isinstance(part, t.Entry)]


def _start(node: t.Big) -> int:
    """1 if the counter is a subscript that counts from 1, as it is, so that the code's is one less."""
    places = [shifted(part, 0) for entry in _entries(node.body) for part in entry.index]
    keys = [part.key for part in places if isinstance(part, Name)]
    return int(isinstance(node.domain, t.Span) and isinstance(node.name, Name) and node.name.key in keys)


def _from_zero(node: t.Big) -> t.Big:
    if not _start(node) or not isinstance(node.name, Name) or node.domain is None:
        return node
    later = {node.name.key: shifted(node.name, 1)}
    return replace(
        node,
        domain=node.domain.map(lambda end: shifted(end, -1)),
        body=t.substitute(node.body, later),
        such_that=node.such_that and t.substitute(node.such_that, later),
    )


def _guarded(body: Node, c: Coder) -> Node:
    """A term that is a mass times a log is 0 where the mass is."""
    factors = body.factors if isinstance(body, t.Multiply) else ()
    masses = [part for part in factors if isinstance(part, t.Probability) and not part.loose]
    if not masses or not any(getattr(part, "function", "") == "log" for part in body.nodes):
        return body
    c.note("The test for 0 is there because 0 log 0 counts as 0.")
    return t.Cases((t.ZERO, body), (t.Relation(("=",), (masses[0], t.ZERO)), t.OTHERWISE))


def _covers(node: t.Big) -> bool:
    """Whether a counter from 0 runs along the whole of the arrays that it is a subscript of."""
    span = node.domain
    return isinstance(span, t.Span) and span.low == t.ZERO and isinstance(shifted(span.high, 1), Length)


def _is_pointwise(node: Node, counters: frozenset[str], c: Coder, nests: bool) -> bool:
    """Whether `node` is one number for each value of the counters, by arithmetic alone."""
    if not counters & used(node).keys():
        return not c.is_random(node) and not c.rank(node)
    if isinstance(node, t.Entry):
        is_fixed = not counters & used(node.array).keys() and c.rank(node.array) <= len(node.index)
        return is_fixed and all(_is_pointwise(part, counters, c, nests) for part in node.index)
    if isinstance(node, t.Big):
        return nests and node.operator != "list" and _is_grid(node, counters, c)
    parts = node.arguments if isinstance(node, t.Apply) else node.children
    return is_itemwise(node, c) and all(_is_pointwise(part, counters, c, nests) for part in parts)


def _is_grid(node: t.Big, counters: frozenset[str], c: Coder) -> bool:
    if not isinstance(node.name, Name) or not isinstance(node.domain, t.Span) or node.such_that:
        return False
    depends = (counters | c.looped) & used(node.domain).keys() or t.INFINITY in node.domain.nodes
    if depends or node.operator not in _FOLDED or node.name.key not in used(node.body) or c.looped:
        return False
    inner, body = counters | {node.name.key}, node.body
    with c.binding({node.name.key: Code("0")}, loops=False):
        if node.operator == "list" and isinstance(body, t.Big) and body.operator == "list":
            return _is_grid(body, inner, c)
        return _is_pointwise(body, inner, c, nests=True)


def _grid(node: t.Big, c: Coder, axes: Sequence[str] = ()) -> Code:
    """Index notation: each counter is an axis with a name, and a sum is a fold along it."""
    assert isinstance(node.name, Name) and isinstance(node.domain, t.Span)
    low, size = node.domain.low, shifted(t.minus(node.domain.high, node.domain.low), 1)
    values = f"•index {run(c.code(size if low == t.ZERO else t.Call('max', (t.ZERO, size))))}"
    values = values if low == t.ZERO else f"{c.code(low).atom} + {values}"
    stem = c.identifier(node.name)
    names = (stem if k == 1 else f"{stem}_{k}" for k in count(1))
    name = next(
        name
        for name in names
        if name not in c.taken and Code(name, last="index") not in c.names.values()
        if c.indices.setdefault(name, f"{name}←{values}") == f"{name}←{values}"
    )
    with c.binding({node.name.key: Code(name, last="index")}, loops=False):
        if node.operator == "list" and isinstance(node.body, t.Big) and node.body.operator == "list":
            return _grid(_from_zero(node.body), c, [*axes, name])
        body = c.code(node.body)
    if node.operator != "list":
        return Code(f"{FOLDS[node.operator]}/⍠{name}⁝{run(body)}", RUN)
    order = f"[{' '.join([*axes, name])}]⍉⁻¹" if axes else ""
    return Code(f"(:{order}{run(body)})", last="table", rank=len(axes) + 1)


def _whole(node: t.Big, name: Name, c: Coder) -> Code | None:
    """Σ_i x_i y_i with no subscripts, and Σ_i i² with the range in the counter's one place."""
    uses = [part for part in node.body.nodes if isinstance(part, Name) and part.key == name.key]
    if (
        name.key not in used(node.body)
        or node.such_that
        or not isinstance(node.domain, t.Span)
        or node.operator not in _FOLDED
    ):
        return None
    with c.binding({name.key: Code("0")}, loops=False):
        if not _is_pointwise(node.body, frozenset([name.key]), c, nests=False):
            return None
    places = [shifted(entry.index[0], -1) for entry in _entries(node.body) if len(entry.index) == 1]
    if _covers(node) and len(uses) == sum(getattr(place, "key", "") == name.key for place in places):
        items = WHOLE
    elif len(uses) == 1 and c.language.has_indices and not _entries(node.body):
        items = replace(_values(node, name, c), rank=0)
    else:
        return None
    with c.binding({name.key: items}, loops=False):
        terms = c.code(node.body)
    return replace(terms, rank=1) if node.operator == "list" else c.function(node.operator, terms, rank=0)


def _einsum(node: Node, c: Coder) -> Code | None:
    """A table of sums of a product of entries, where some array has several subscripts."""
    kept, counters = "", ""
    while isinstance(node, t.Big) and isinstance(node.name, Name) and node.operator in ("list", "sum"):
        node = _from_zero(node)
        letter = t.address(node.name)
        is_late = node.operator == "list" and len(kept) < len(counters)
        if is_late or not _covers(node) or node.such_that or not (len(letter) == 1 and letter.isascii()):
            return None
        kept, counters, node = kept + letter * (node.operator == "list"), counters + letter, node.body
    factors = node.factors if isinstance(node, t.Multiply) else (node,)
    entries = [part for part in factors if isinstance(part, t.Entry) and isinstance(part.array, Name)]
    scripts = [[t.address(shifted(part, -1)) for part in entry.index] for entry in entries]
    if len(entries) < len(factors) or {letter for script in scripts for letter in script} != set(counters):
        return None
    if all(len(script) == 1 for script in scripts) or any(c.rank(e.array) > len(e.index) for e in entries):
        return None
    pattern = Code(f'"{",".join(map("".join, scripts))}->{kept}"')
    return replace(
        c.language.call("np.einsum", [pattern, *(c.code(e.array) for e in entries)]), rank=len(kept)
    )


def _values(node: t.Big, name: Name, c: Coder) -> Code:
    """What a counter runs over."""
    match node.domain:
        case t.Span(low, high) if t.INFINITY not in node.domain.nodes and t.OPEN not in (low, high):
            return _span(low, high, c)
        case t.Collection("{}" | "", _) | Name() | Written():
            return c.code(node.domain)
        case t.Collection("[]", (size,)):
            return _span(t.ONE, size, c)
        case Node():
            raise NotComputable(_ENDLESS)
    variable = node.over or variable_for(c.symbols, name)
    if isinstance(variable, Name) and variable.key in c.draws:
        return support(c.draws[variable.key], c)
    if not variable or not (node.over or getattr(variable, "key", "") in c.space.columns):
        raise NotComputable(f"This looks through every possible {name.key}, so it has no finite computation.")
    return c.function("unique", c.whole_variable(variable), rank=1)


def _span(low: Node, high: Node, c: Coder) -> Code:
    if low == t.ZERO:
        return c.function("count", c.code(shifted(high, 1)), rank=1)
    if "range" in c.language.functions:
        return c.function("range", c.code(low), c.code(shifted(high, 1)), rank=1)
    rises = isinstance(low, t.Number) and isinstance(high, t.Number) and low.value <= high.value
    if rises or (low == t.ONE and isinstance(high, Name) and high.key not in c.looped):
        return c.function("span", c.code(low), c.code(high), rank=1)
    return c.function("steps", c.code(low), c.code(shifted(t.minus(high, low), 1)), rank=1)


def _integral(node: t.Big, name: Name, c: Coder) -> Code:
    span, is_of_masses = node.domain, node.over and getattr(node.over, "key", "") not in c.draws
    if not isinstance(span, t.Span) or t.INFINITY in span.nodes or is_of_masses or node.such_that:
        raise NotComputable("An integral like this has no finite computation. Over a finite space, use Σ.")
    c.note(f"An integral has no exact finite computation. This adds up {STRIPS} thin strips.")
    width, strips = c.code(shifted(t.minus(span.high, span.low), 0)), Code(str(STRIPS))
    points = c.binary(c.code(span.low), "+", c.binary(width, "×", c.function("grid", strips, rank=1)))
    return c.binary(c.binary(width, "÷", strips), "×", c.loop("sum", name, node.body, points))
