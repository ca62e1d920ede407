"""Averages over a sample, with some random names held at given values."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Array, Value, each, scaled
from bpl_kernel.notation.arithmetic.scalars import (
    EXACT,
    Need,
    Poly,
    Scalar,
    divide,
    is_batch,
    plain,
    select,
    sign,
    whole,
)
from bpl_kernel.notation.constructs.catalogue import FAMILIES
from bpl_kernel.notation.errors import NotComputable, Undefined
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.values.context import Context, Sample, Source
from bpl_kernel.notation.values.sampling import average, source_of
from bpl_kernel.notation.values.shortcuts import Overlap
from bpl_kernel.notation.values.sources import Named, joint_weight
from bpl_kernel.notation.values.table import LawKey


def is_atom(ev: Context, node: Node) -> bool:
    """Whether `node` is a random name that is neither defined from others nor part of a vector."""
    if not isinstance(node, Name) or node.kind not in t.RANDOM or node.key in ev.bound:
        return False
    whole_kind = ev.world.setting.symbols.plain.get(node.stem) if node.index else None
    defined = any(
        len(d.name.children) == len(node.children) and (any(d.general) or d.name.key == node.key)
        for d in ev.world.setting.defined.get(node.stem, ())
    )
    return not defined and not (whole_kind and whole_kind.kind == "random vector")


class Conditions:
    """Events, split into names that are held at a value and all the rest."""

    def __init__(self, ev: Context, events: Sequence[Node], are_given: bool) -> None:
        self.pins: list[tuple[Name, Value, bool]] = []  # the name, its value, and whether a density will do
        self.equal: list[tuple[Node, Value]] = []
        self.tests: list[Node] = []
        self.solved: list[tuple[Name, Node, Value]] = []  # a name, a quantity that it moves, and its value
        for event in ev.listed(events):
            self.take(ev, event, are_given)

    def take(self, ev: Context, event: Node, are_given: bool) -> None:
        match event:
            case t.Join("and", parts):
                for part in ev.listed(parts):
                    self.take(ev, part, are_given)
            case t.Slot(variable, value) if is_atom(ev, variable):
                self.pins.append((variable, ev.value(value), True))  # type: ignore[arg-type]
            case t.Slot(quantity, value) | t.Relation(("=",), (quantity, value)) if (
                are_given
                and not is_atom(ev, quantity)
                and not self.solved
                and (name := _lever(ev, quantity))
                and (isinstance(event, t.Slot) or self.is_fixed(ev, value))
            ):
                self.solved.append((name, quantity, ev.value(value)))
            case t.Slot(variable, value):
                self.equal.append((variable, ev.value(value)))
            case t.Relation(("=",), (Name() as name, value)) if (
                is_atom(ev, name) and self.is_fixed(ev, value) and name.kind != "event"
            ):
                self.pins.append((name, ev.value(value), are_given))
            case _:
                self.tests.append(event)

    def is_fixed(self, ev: Context, node: Node) -> bool:
        return all(name.key in ev.bound for name in node.loose)


def _lever(ev: Context, quantity: Node, depth: int = 0) -> Name | None:
    """A variable with a density, of which `quantity` is a sum with others: the Y of X + Y."""
    setting = ev.world.setting
    if any(draw.source.loose for draw in setting.draws) or depth > 8:
        return None
    match quantity:
        case Name() if is_atom(ev, quantity):
            source = source_for(ev, quantity) if setting.draw_of(quantity, quantity.key) else None
            return (
                quantity
                if isinstance(source, Named) and not (source.discrete or source.family.vector)
                else None
            )
        case Name():
            bodies = (d.body for d in setting.defined.get(quantity.stem, ()) if d.name.key == quantity.key)
            return next((_lever(ev, body, depth + 1) for body in bodies), None)
        case t.Add((*others, last)):
            is_apart = all(
                is_atom(ev, name) and name not in last.loose for part in others for name in part.loose
            )
            return _lever(ev, last, depth + 1) if is_apart else None
        case t.Negate(operand):
            return _lever(ev, operand, depth + 1)
    return None


def _at_solution(ev: Context, solved: tuple[Name, Node, Value], work: Callable[[], Value]) -> Value:
    """`work` where the name has the value that gives the quantity its own, times the density there."""
    (name, quantity, value), sample = solved, ev.sample
    assert sample
    key, address = ev.key(name)
    find = source_of(ev, sample, name, key, address)
    assert find
    try:
        heights = []
        for sample.values[key] in (0, 1):
            heights.append(ev.scalar(quantity))
        solution = divide(value - heights[0], heights[1] - heights[0])
        sample.values[key] = solution
        weight = find().density(solution)
        found = each(lambda item: select(sign(weight) != 0, item * weight, 0), work())
    finally:
        del sample.values[key]
    if any(key in group for _, group in ev.world.couplings(frozenset(sample.sources))):
        raise NotComputable(f"Nothing says how {key} varies with the others.")
    return found


@contextmanager
def sampling(ev: Context, law: LawKey) -> Iterator[Sample]:
    outer = ev.sample, ev.outcome, ev.depth
    ev.depth += 1
    if ev.depth > 12:
        raise NotComputable("Expectations nest too deeply here to be worked out.")
    ev.sample, ev.outcome = Sample(ev.depth, law), {}
    try:
        yield ev.sample
    finally:
        ev.sample, ev.outcome, ev.depth = outer


def as_cell(x: Value) -> Value:
    """`x` as a table would hold it."""
    if type(x) in (*EXACT, Array, str):
        return x
    found = whole(x)
    return plain(x) if found is None else found


def _measure(
    ev: Context,
    law: LawKey,
    given: Conditions,
    events: Conditions | None,
    function: Callable[[], Value],
    loose: Sequence[Name],
) -> Value:
    """E[function; events and given], with a density for each name that is held."""
    parts = [given] if events is None else [given, events]
    table = ev.world.table
    with sampling(ev, law) as sample:
        densities: list[tuple[str, bool, bool]] = []
        for part in parts:
            for name, value, dense in part.pins:
                key, address = ev.key(name)
                source = source_of(ev, sample, name, key, address)
                value = value if source else as_cell(value)
                if key in sample.values:
                    if sample.values[key] is not value and (
                        type(value) in (Array, str) or sign(sample.values[key] - value)
                    ):
                        return 0
                    continue
                sample.values[key] = value
                densities += [(key, dense, part is given)] if source else []
        known = tuple(key for key in sample.values if key not in sample.sources)
        share: Scalar = 1
        if known:
            weights = table.margin(law, (), known)[()]
            share = divide(
                weights.get(tuple([sample.values[key] for key in known]), 0), sum(weights.values())
            )
            if type(share) in EXACT and not share:
                return 0
        tests = [test for part in parts for test in part.tests]
        equal = [pair for part in parts for pair in part.equal]

        def term() -> Value:
            weight = joint_weight(ev, sample)
            for key, dense, is_given in densities:
                reads = ev.reads
                source, value = sample.sources[key](), sample.values[key]
                if (
                    is_given
                    and ev.reads == reads
                    and (type(value) is Poly or is_batch(getattr(value, "v", 0)))
                ):
                    continue  # it would cancel
                weight = weight * (source.density(value) if dense or source.discrete else 0)
            holds: Scalar = type(weight) not in EXACT or bool(weight)
            for test in tests:
                holds = holds & ev.truth(test) if is_batch(holds) or holds else False
            for node, value in equal:
                holds = holds & (sign(ev.scalar(node) - value) == 0) if is_batch(holds) or holds else False
            if ev.world.setting.joints:
                holds = holds & (sign(weight) != 0)
            if is_batch(holds):
                return each(lambda item: select(holds, item * weight, 0), function())
            return scaled(function(), weight) if holds else 0

        names = [*loose, *(name for test in tests for name in test.loose)]
        first = dict.fromkeys(
            name.key for name in names if name.key in table.columns and name.key not in ev.bound
        )
        held = dict(sample.values)
        if given.solved:
            if given.solved[0][0].key in held:
                raise NotComputable("This conditions on one variable twice.")
            sample.shortcuts = False
            return scaled(
                average(ev, sample, partial(_at_solution, ev, given.solved[0], term), tuple(first)), share
            )
        try:
            return scaled(average(ev, sample, term, tuple(first)), share)
        except Overlap:
            sample.values, sample.shortcuts = held, False
            return scaled(average(ev, sample, term, tuple(first)), share)


def conditional(
    ev: Context,
    law: LawKey,
    given: Conditions,
    events: Conditions | None,
    function: Callable[[], Value],
    loose: Sequence[Name] = (),
) -> Value:
    top = _measure(ev, law, given, events, function, loose)
    if not (given.pins or given.equal or given.tests or given.solved):
        return top
    bottom = _measure(ev, law, given, None, lambda: 1, ())
    if type(bottom) in EXACT and not bottom:
        raise Undefined("This is undefined: it conditions on something that has probability zero.")
    return scaled(top, divide(1, bottom))


def expect(ev: Context, function: Callable[[], Value]) -> Value:
    return conditional(ev, LawKey(), Conditions(ev, (), True), None, function)


def source_for(ev: Context, node: Node) -> Source | None:
    """The distribution of a random name that depends on no other; None for anything else."""
    if not isinstance(node, Name) or not is_atom(ev, node):
        return None
    with sampling(ev, LawKey()) as sample:
        find, reads = source_of(ev, sample, node, *ev.key(node)), ev.reads
        try:
            source = find() if find else None
        except Need as need:
            if need.atom[0] != sample.depth:
                raise
            return None
        return source if ev.reads == reads or len(sample.sources) == 1 else None


def is_continuous(ev: Context, node: Node) -> bool:
    """Whether a random quantity is made from any name that has a density."""
    setting = ev.world.setting
    for name in node.loose:
        if not is_atom(ev, name):
            if any(
                is_continuous(ev, d.body)
                for d in setting.defined.get(name.stem, ())
                if d.name.key == name.key or any(d.general)
            ):
                return True
        elif (draw := setting.draw_of(name, name.key)) and isinstance(draw.source, t.Distribution):
            if not FAMILIES[draw.source.family].discrete:
                return True
        elif not name.addressed and (source := source_for(ev, name)) and not source.discrete:
            return True
    return False
