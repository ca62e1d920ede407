"""Probabilities and moments, as averages over a sample with some names held at given values."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import takewhile

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Array, Value, add, each, flat, multiply, scaled, transpose
from bpl_kernel.notation.arithmetic.elementary import sqrt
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
from bpl_kernel.notation.symbols import is_model
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.values.context import Context, Sample, Source
from bpl_kernel.notation.values.limits import slope
from bpl_kernel.notation.values.sampling import average, drawn, source_of
from bpl_kernel.notation.values.shortcuts import Overlap
from bpl_kernel.notation.values.sources import Named, joint_weight, named
from bpl_kernel.notation.values.table import LawKey


def law_key(ev: Context, name: Name, parameters: Sequence[Node]) -> LawKey:
    """A Greek subscript is a parameter, as what follows a semicolon is: p_θ(x) is p(x; θ)."""
    if not name.children and not parameters and not ev.world.setting.laws:
        return LawKey(name.stem)
    alias = dict(ev.world.setting.laws).get(name.key)
    if isinstance(alias, Name) and alias.key != name.key and alias.key.lower() != name.key:
        return law_key(ev, replace(alias, kind="distribution"), parameters)
    greek = [part for part in name.index if isinstance(part, Name) and not part.text.isascii()]
    known = ev.world.setting.symbols.plain
    given = [replace(part, kind=known[part.key].kind if part.key in known else "real") for part in greek]
    plain_name = replace(name, index=tuple(part for part in name.index if part not in greek))
    if ev.world.supplied(name.key) is not None:
        return LawKey(name.key)
    values = [item for part in (*given, *parameters) for item in flat(ev.value(part))]
    return LawKey(ev.key(plain_name)[0], tuple(values))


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


class _Conditions:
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
def _sampling(ev: Context, law: LawKey) -> Iterator[Sample]:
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
    given: _Conditions,
    events: _Conditions | None,
    function: Callable[[], Value],
    loose: Sequence[Name],
) -> Value:
    """E[function; events and given], with a density for each name that is held."""
    parts = [given] if events is None else [given, events]
    table = ev.world.table
    with _sampling(ev, law) as sample:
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


def _conditional(
    ev: Context,
    law: LawKey,
    given: _Conditions,
    events: _Conditions | None,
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
    return _conditional(ev, LawKey(), _Conditions(ev, (), True), None, function)


def distribution_named(ev: Context, law: Name) -> t.Distribution | None:
    found = dict(ev.world.setting.laws).get(law.key)
    return found if isinstance(found, t.Distribution) else None


def source_for(ev: Context, node: Node) -> Source | None:
    """The distribution of a random name that depends on no other; None for anything else."""
    if not isinstance(node, Name) or not is_atom(ev, node):
        return None
    with _sampling(ev, LawKey()) as sample:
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


def _by_cdf(ev: Context, event: Node) -> Scalar | None:
    """P(X ≤ b), P(X > a) or P(a < X < b), where X has a distribution function in closed form."""
    if not isinstance(event, t.Relation) or len(event.loose) != 1 or event.loose[0] not in event.sides:
        return None
    at = event.sides.index(event.loose[0])
    source = source_for(ev, event.sides[at])
    if (
        not isinstance(source, Named)
        or not source.family.cdf
        or not set(event.operators) <= set("<>≤≥")
        or at > 1
        or len(event.sides) > at + 2
    ):
        return None
    if any(side.loose or t.INFINITY in side.nodes for side in event.sides if side is not event.sides[at]):
        return None
    low, high = 0, 1
    for position, operator in enumerate(event.operators):
        end = ev.scalar(event.sides[position + (position >= at)])
        is_upper = (operator in "<≤") == (position >= at)
        below: Scalar = source.below(end)
        below = below - (source.density(end) if source.discrete and (operator in "<>") == is_upper else 0)
        if len(event.operators) == 2 and (event.operators[0] in "<≤") != (event.operators[1] in "<≤"):
            return None
        low, high = (low, below) if is_upper else (below, high)
    return select(sign(high - low) >= 0, high - low, 0) if len(event.operators) == 2 else high - low


def _by_cdfs(ev: Context, events: Sequence[Node]) -> Scalar | None:
    """As `_by_cdf`, for events that are each about a variable of their own, and those independent."""
    parts = ev.listed(events)
    chances: list[Scalar] = list(
        takewhile(lambda chance: chance is not None, (_by_cdf(ev, part) for part in parts))
    )
    if len(chances) < len(parts):
        return None
    keys = frozenset(ev.key(part.loose[0])[0] for part in parts)
    return math.prod(chances) if len(keys) == len(parts) and not ev.world.couplings(keys) else None


def probability(ev: Context, node: t.Probability) -> Scalar:
    slots = [event for event in node.events if isinstance(event, t.Slot)]
    if (
        (stated := distribution_named(ev, node.law))
        and len(slots) == len(node.events) == 1
        and not node.given
    ):
        return named(ev, stated).density(ev.value(slots[0].value))
    law = law_key(ev, node.law, node.parameters)
    if ev.world.setting.draws and not node.given and (found := _by_cdfs(ev, node.events)) is not None:
        return found
    derived = next(
        (slot for slot in slots if not is_atom(ev, slot.variable) and is_continuous(ev, slot.variable)), None
    )
    if derived:  # its density is the slope of its distribution function
        below = t.Relation(("≤",), (derived.variable, Name("ξ…")))
        rest = replace(node, events=tuple(below if event is derived else event for event in node.events))

        def up_to(x: Scalar) -> Scalar:
            with ev.binding({"ξ…": x}):
                return probability(ev, rest)

        return slope(up_to, ev.scalar(derived.value))
    return _conditional(
        ev, law, _Conditions(ev, node.given, True), _Conditions(ev, node.events, False), lambda: 1
    )


def _over_draws(ev: Context, draws: Sequence[t.Draw], function: Callable[[], Value]) -> Value:
    """The mean of `function` with the names that `draws` draw. Other random names keep their values."""
    if not draws:
        return function()
    draw, outer = draws[0], (ev.sample, ev.outcome)
    source = (
        distribution_named(ev, draw.source.name) if isinstance(draw.source, t.Law) else None
    ) or draw.source
    targets = [target for target in draw.targets if isinstance(target, Name)]

    def with_values(values: Sequence[Value]) -> Value:
        inner = ev.sample, ev.outcome
        ev.sample, ev.outcome = outer
        pairs = [
            (is_model(ev.world.setting.symbols, name), ev.key(name)[0], x)
            for name, x in zip(targets, values, strict=True)
        ]
        try:
            with (
                ev.binding({k: x for model, k, x in pairs if not model}),
                ev.binding({k: x for model, k, x in pairs if model}, True),
            ):
                return _over_draws(ev, draws[1:], function)
        finally:
            ev.sample, ev.outcome = inner

    if isinstance(source, t.Law):
        variables = [slot.variable for slot in source.slots if isinstance(slot, t.Slot)]
        law, given = law_key(ev, source.name, source.parameters), _Conditions(ev, source.given, True)
        loose = [name for variable in variables for name in variable.loose]
        return _conditional(
            ev, law, given, None, lambda: with_values([ev.value(part) for part in variables]), loose
        )
    if not isinstance(source, t.Distribution):
        raise NotComputable("This needs a distribution to draw from, such as p or N(0, 1).")
    distribution = named(ev, source)
    with _sampling(ev, LawKey()) as sample:
        keys = [f"{name.key}·" for name in targets]
        sample.shortcuts = False
        sample.sources, sample.private = dict.fromkeys(keys, lambda: distribution), set(keys)
        return average(ev, sample, lambda: with_values([drawn(ev, sample, key) for key in keys]))


def moment(ev: Context, node: t.Moment) -> Value:
    law = next(
        (law_key(ev, part.name, part.parameters) for part in node.under if isinstance(part, t.Law)), LawKey()
    )
    given = (
        None
        if node.draws
        else _Conditions(
            ev,
            (*node.given, *(c for part in node.under if isinstance(part, t.Law) for c in part.given)),
            True,
        )
    )
    loose = [name for part in node.arguments for name in part.loose]

    def mean(function: Callable[[], Value]) -> Value:
        if given:
            return _conditional(ev, law, given, None, function, loose)
        if not node.given:
            return _over_draws(ev, node.draws, function)
        test = t.Join(
            "and",
            tuple(
                t.Relation(("=",), part.children) if isinstance(part, t.Slot) else part for part in node.given
            ),
        )
        top = _over_draws(ev, node.draws, lambda: scaled(function(), select(ev.truth(test), 1, 0)))
        return scaled(top, divide(1, _over_draws(ev, node.draws, lambda: select(ev.truth(test), 1, 0))))

    def covariance(a: Node, b: Node) -> Value:
        first = mean(lambda: ev.value(a))
        second = first if b is a else mean(lambda: ev.value(b))

        def product() -> Value:
            gap = add(ev.value(a), scaled(first, -1))
            return multiply(gap, transpose(gap if b is a else add(ev.value(b), scaled(second, -1))))

        return mean(product)

    a, b = node.arguments[0], node.arguments[-1]
    match node.kind:
        case "E":
            return mean(lambda: ev.value(a))
        case "SD":
            return each(sqrt, covariance(a, a))
        case "Corr":
            return divide(covariance(a, b), sqrt(covariance(a, a) * covariance(b, b)))
    return covariance(a, b)
