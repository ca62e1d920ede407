"""The values that a bound name runs over."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import (
    Array,
    Value,
)
from bpl_kernel.notation.arithmetic.elementary import floor
from bpl_kernel.notation.arithmetic.scalars import (
    NotBatchable,
    Scalar,
    is_batch,
    whole,
)
from bpl_kernel.notation.errors import Missing, NotComputable
from bpl_kernel.notation.setting import name_of
from bpl_kernel.notation.symbols import is_model
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.values import conditioning
from bpl_kernel.notation.values.context import Context, Sample
from bpl_kernel.notation.values.sampling import source_of
from bpl_kernel.notation.values.sources import Named

Ends = tuple[Scalar | None, Scalar | None]  # None is infinite


def at(ev: Context, name: Node, value: Value, work: Callable[[], Value]) -> Value:
    """`work`, with `name` bound to `value`. A tuple of names takes a tuple of values."""
    if isinstance(name, t.Collection):
        names, values = ev.listed(name.items), value.rows if type(value) is Array else value
        if not isinstance(values, Sequence) or len(values) < len(names):
            raise NotComputable("Nothing says what these names run over together.")
        return (
            at(ev, names[0], values[0], lambda: at(ev, t.Collection("", tuple(names[1:])), values[1:], work))
            if names
            else work()
        )
    if not isinstance(name, Name):
        raise NotComputable("Nothing says what varies here.")
    random = name.kind in t.RANDOM and is_model(ev.world.setting.symbols, name)
    with ev.binding({ev.key(name)[0]: value}, random):
        return work()


def end(ev: Context, node: Node) -> Scalar | None:
    return None if node in (t.INFINITY, t.Negate(t.INFINITY)) else ev.scalar(node)


def _variable(ev: Context, node: t.Big, name: Name) -> Node | None:
    """The random quantity whose values a name with no domain takes."""
    single = t.Big(node.operator, name, None, node.body) if name is not node.name else node
    found = single.over or (
        name if name.kind in t.RANDOM and is_model(ev.world.setting.symbols, name) else None
    )
    if found is None and name.key in ev.world.table.columns:  # the x of Σ_x f(x), where x is random
        return name_of(name.key)
    if found is None and isinstance(node.domain, Name) and node.domain.text in "XYZ":
        return Name(node.domain.text, "variable")
    return found or (
        Name(name.text.upper(), "variable")
        if name.text.upper() in ev.world.table.columns and not name.index
        else None
    )


def _support(ev: Context, variable: Node) -> Sequence[Value] | Ends:
    """A list of the values of a random quantity; or for a named distribution, its ends."""
    if isinstance(variable, Name) and conditioning.is_atom(ev, variable):
        key, address = ev.key(variable)
        if not source_of(ev, Sample(-1), variable, key, address):
            return ev.world.table.values(key)
        source = conditioning.source_for(ev, variable)
        if isinstance(source, Named):
            return source.family.ends(*source.parameters)
        if masses := getattr(source, "masses", None):
            return list(masses)
        return (None if conditioning.is_continuous(ev, variable) else 0, None)
    seen: dict[Value, None] = {}
    conditioning.expect(ev, lambda: seen.setdefault(conditioning.as_cell(ev.scalar(variable))) or 0)
    return list(seen)


def members(ev: Context, node: t.Big, name: Name) -> Sequence[Value] | Ends:
    """What a name runs over: a list, or the two ends of a range."""
    match node.domain:
        case t.Span(low, high) if low != t.OPEN and high != t.OPEN:
            ends = end(ev, low), end(ev, high)
            everything = ends == (None, None) and node.over and not conditioning.is_continuous(ev, node.over)
            return _support(ev, node.over) if everything and node.over else ends
        case t.Span(low, high):
            first = ev.world.first_index(name) if low == t.OPEN else end(ev, low)
            return first, end(ev, high) if high != t.OPEN else len(ev.world.extent(ev, node, name))
        case t.Collection("{}", (t.Big("list", _, t.Span(_, t.INFINITY)) as run,)):
            return at(ev, run.name, ev.scalar(run.domain.children[0]), lambda: ev.scalar(run.body)), None  # type: ignore[union-attr]
        case t.Collection("{}" | "", items):
            return [ev.value(item) for item in ev.listed(items)]
        case t.Collection(_, (low, high)):
            return end(ev, low), end(ev, high)
        case t.Collection("[]", (size,)):
            return 1, ev.scalar(size)
        case t.Phrase((t.SUBSETS, whole_set)):
            found = members(ev, replace(node, domain=whole_set), name)
            pool = _whole_range(ev, found) if type(found) is tuple else found
            ev.budget.spend(2 ** min(len(pool), 40))
            return [frozenset(part) for size in range(len(pool) + 1) for part in combinations(pool, size)]
        case Name() as subset if type(ev.bound.get(subset.key)) is frozenset:
            ev.reads += 1
            return sorted(ev.bound[subset.key])
        case t.Constant("ℕ"):
            return 0, None
        case t.Constant("ℝ"):
            return None, None
        case Name() as whole_set if (supplied := ev.world.supplied(whole_set.key)) is not None and type(
            supplied
        ) is Array:
            return supplied.rows
        case Name() | None:
            pass
        case _:
            raise NotComputable("This runs over a set that cannot be listed.")
    if variable := _variable(ev, node, name):
        return _support(ev, variable)
    if node.operator == "integral":
        if node.domain:
            raise Missing(t.address(node.domain))
        return None, None
    match node.such_that:
        case t.Relation(("≥" | ">",), (first, low)) if first == name and not any(
            name in other.free for other in node.body.names if other.index
        ):
            return floor(ev.scalar(low)), None
    return ev.world.extent(ev, node, name)


def _whole_range(ev: Context, ends: Ends) -> Sequence[Value]:
    low, high = ends
    if low is None or high is None:
        raise NotComputable("This runs over infinitely many values.")
    first, last = whole(-floor(-low)), whole(floor(high))
    assert first is not None and last is not None
    ev.budget.spend(max(0, last - first))
    return range(first, last + 1)


def chosen(ev: Context, node: t.Big) -> Iterator[Value]:
    """Each value of a name that runs over finitely many, and for which the condition holds."""
    names = ev.listed(node.name.items) if isinstance(node.name, t.Collection) else [node.name]
    if not names or not all(isinstance(name, Name) for name in names):
        raise NotComputable("Nothing says what varies here.")
    if (len(names) > 1 and node.domain is None) or (
        isinstance(node.name, t.Collection) and not node.name.brackets
    ):
        ranges = [members(ev, node, name) for name in names if isinstance(name, Name)]
        values: Sequence[Value] = list(
            product(*(_whole_range(ev, r) if type(r) is tuple else r for r in ranges))
        )
    else:
        found = members(ev, node, names[0])  # type: ignore[arg-type]
        values = _whole_range(ev, found) if type(found) is tuple else found
    test = node.such_that
    return (
        value for value in values if test is None or decided(at(ev, node.name, value, lambda: ev.truth(test)))
    )


def decided(truth: Scalar) -> bool:
    if is_batch(truth):
        raise NotBatchable
    return bool(truth)
