"""Probabilities and moments, from a distribution function or as conditional averages."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Value, add, each, flat, multiply, scaled, transpose
from bpl_kernel.notation.arithmetic.elementary import sqrt
from bpl_kernel.notation.arithmetic.scalars import (
    Scalar,
    divide,
    select,
    sign,
)
from bpl_kernel.notation.errors import NotComputable
from bpl_kernel.notation.symbols import is_model
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.values.conditioning import (
    Conditions,
    conditional,
    is_atom,
    is_continuous,
    sampling,
    source_for,
)
from bpl_kernel.notation.values.context import Context
from bpl_kernel.notation.values.limits import slope
from bpl_kernel.notation.values.sampling import average, drawn
from bpl_kernel.notation.values.sources import Named, named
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


def distribution_named(ev: Context, law: Name) -> t.Distribution | None:
    found = dict(ev.world.setting.laws).get(law.key)
    return found if isinstance(found, t.Distribution) else None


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
    return conditional(
        ev, law, Conditions(ev, node.given, True), Conditions(ev, node.events, False), lambda: 1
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
        law, given = law_key(ev, source.name, source.parameters), Conditions(ev, source.given, True)
        loose = [name for variable in variables for name in variable.loose]
        return conditional(
            ev, law, given, None, lambda: with_values([ev.value(part) for part in variables]), loose
        )
    if not isinstance(source, t.Distribution):
        raise NotComputable("This needs a distribution to draw from, such as p or N(0, 1).")
    distribution = named(ev, source)
    with sampling(ev, LawKey()) as sample:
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
        else Conditions(
            ev,
            (*node.given, *(c for part in node.under if isinstance(part, t.Law) for c in part.given)),
            True,
        )
    )
    loose = [name for part in node.arguments for name in part.loose]

    def mean(function: Callable[[], Value]) -> Value:
        if given:
            return conditional(ev, law, given, None, function, loose)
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
