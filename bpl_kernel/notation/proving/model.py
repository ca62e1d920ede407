"""Models in which P, p, E, Var and H are unknown functions that obey the cited rules and no others.

An event is the set of outcomes at which it happens, and a random quantity is its values with where it takes
each. An unknown function gives a seeded number that depends on those alone, so equal arguments give equal
values. A step that holds in such a model needs nothing but the model's rules, and algebra.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import product
from random import Random
from typing import NamedTuple

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Value, flat
from bpl_kernel.notation.arithmetic.elementary import exp, log
from bpl_kernel.notation.arithmetic.scalars import NotBatchable, Scalar, divide, is_batch, sign, to_float
from bpl_kernel.notation.errors import Budget, NotationError, NotComputable
from bpl_kernel.notation.lowering.core import Lowering
from bpl_kernel.notation.models.facts import indices_of, instances, random_names
from bpl_kernel.notation.models.trial import NewAtom, pick
from bpl_kernel.notation.proving.rule import Chance, Reading
from bpl_kernel.notation.proving.space import Space
from bpl_kernel.notation.symbols import is_model
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.values.chance import law_key
from bpl_kernel.notation.values.context import Sample, World
from bpl_kernel.notation.values.evaluator import Evaluator
from bpl_kernel.notation.values.relations import compared
from bpl_kernel.notation.values.table import LawKey

Quantity = list[tuple[Value, int]]  # each value that it takes, and where
_BASES = (1, 3, Fraction(1, 3))  # the natural logarithm of each
_PROBES = (0, 1, 2, 5)  # values for a name that an expectation draws from a named distribution


class Averaged(NamedTuple):
    """What a moment is of, under which law and which condition."""

    law: object
    given: int | None
    quantities: list[Quantity]


class Keeping(Lowering):
    """Leaves entropies and divergences as they are written, for their rules to define."""

    def __call__(self, node: Node) -> Node:
        return node if isinstance(node, t.Entropy | t.Information) else super().__call__(node)


class Model(Evaluator):
    """`home` are the variables that the step's own sums run over. If `signed`, an unknown may be negative."""

    def __init__(
        self,
        space: Space,
        budget: Budget,
        lowering: Keeping,
        readings: Sequence[Reading],
        home: tuple[str, ...] = (),
        signed: bool = False,
    ) -> None:
        super().__init__(space.world, budget)
        self.space, self.lowering, self.readings, self.home = space, lowering, readings, home
        # In a bound, log and exp have another base. That keeps their laws, and not log t ≤ t − 1.
        self.base = _BASES[space.number % len(_BASES)] if signed else 1
        self.signed = signed and not any(reading.signs for reading in readings)
        self.fills = any(reading.fills for reading in readings)
        self.known: dict[object, Value] = {}
        self.chances: dict[Chance, Scalar] = {}

    def inform(self) -> None:
        """From now on a quantity whose value is given has that value, however it is written."""
        known = {}
        for fact in self.space.setting.values:
            cases = instances(self, fact, self.space.table.names) if indices_of(fact) else [fact]
            for case in cases if fact.operators == ("=",) else ():
                quantity, value = sorted(case.children, key=lambda side: type(side) not in _QUANTITIES)
                if isinstance(quantity, t.Moment | t.Probability):
                    with suppress(NotationError):
                        known[self.identity(quantity)] = self.value(value)
        self.known, self.remembered, self.chances = known, {}, {}

    def identity(self, node: t.Moment | t.Probability) -> object:
        if isinstance(node, t.Probability):
            event = self.all_of(node.events)
            return Chance(self.law(node.law, node.parameters), event or 0, self.all_of(node.given))
        law, given, quantities = self.averaged(node)
        return node.kind, law, given, *sorted(map(canonical, quantities))

    def unknown_of(self, *arguments: object) -> Fraction:
        """A seeded number between 0 and 1."""
        self.budget.spend(4)
        return Fraction(1 + pick(self.space.number, *arguments) % 100_002, 100_003)

    def any_scale(self, events: int, given: int) -> Fraction:
        return self.unknown_of("density", events, given)

    def any_number(self, *arguments: object) -> Fraction:
        return 4 * self.unknown_of(*arguments) - 2 * self.signed

    def free(self, chance: Chance) -> Fraction:
        """A probability of which nothing is known. Each law has its own scale, so that no total is near 1."""
        found = self.unknown_of("P", *chance) / (1 + pick(self.space.number, chance.law) % 4)
        is_mass = bool(self.space.fixed(chance.event)) if self.signed else True
        return found if is_mass else 4 * found - 1

    def measure(self, event: int, *label: object) -> int:
        """An unknown function of events that is additive, and is otherwise arbitrary."""
        self.budget.spend(4 + event.bit_length() // 8)
        weights = _weights(pick(self.space.number, *label), max(len(self.space.table.rows), 64))
        chosen = (weight for weight, bit in zip(weights, bin(event)[:1:-1], strict=False) if bit == "1")
        return sum(weight - 100 * self.signed for weight in chosen)

    def share(self, event: int, *label: object) -> Scalar:
        possible = self.space.possible
        return divide(self.measure(event & possible, *label), self.measure(possible, *label))

    def law(self, name: Name, parameters: Sequence[Node] = ()) -> object:
        key = law_key(self, name, parameters)
        return (key.name, *map(rounded, key.parameters)) if key.parameters else key.name

    @contextmanager
    def within(self, world: World, values: dict[str, Value] | None = None) -> Iterator[None]:
        """In `world`; and if there are `values`, at the outcome where random names have those."""
        outer = self.world, self.sample, self.outcome
        self.world = world
        if values is not None:
            self.sample, self.outcome = Sample(0, LawKey(), values), {}
        try:
            yield
        finally:
            self.world, self.sample, self.outcome = outer

    def truly(self, node: Node) -> Value:
        """The value of `node` with given distributions filled in."""
        ev = Evaluator(self.space.true, self.budget)
        ev.bound, ev.axes, ev.cost, ev.switches = self.bound, self.axes, self.cost, self.switches
        ev.outcome = {**(self.sample.values if self.sample else {}), **self.outcome}
        found = ev.value(Lowering(self.lowering.symbols, self.lowering.only, self.lowering.defined)(node))
        self.rough |= ev.rough
        return found

    def keys_in(self, nodes: Sequence[Node]) -> tuple[str, ...]:
        """The table's names that `nodes` depend on."""
        found, table = set(), self.space.table
        for name in (
            n for node in nodes for loose in node.loose for n in random_names(self.space.setting, loose)
        ):
            if name.key in self.bound or "…" in name.text:
                continue
            if all(index.key in self.bound for part in name.children for index in part.free):
                found.add(key := self.key(name)[0])
                if key not in table.columns and is_model(self.lowering.symbols, name):
                    raise NewAtom(key, name.kind)
            else:
                found |= {key for key in table.names if key.partition("_")[0] == name.stem}
        return tuple(sorted(found & table.columns.keys()))

    def is_column(self, node: Node) -> bool:
        """Whether it is one of the table's own names, as it stands."""
        if not isinstance(node, Name) or node.key in self.bound or node.stem in self.space.setting.defined:
            return False
        return node.kind in t.RANDOM and node.key in self.space.table.columns

    def is_wide(self, nodes: Sequence[Node]) -> bool:
        variables = [node.variable if isinstance(node, t.Slot) else node for node in nodes]
        return bool(self.space.wide) and not self.space.wide.isdisjoint(self.keys_in(variables))

    def outcomes(self, event: Node) -> int:
        test, value = (
            (event.variable, self.value(event.value)) if isinstance(event, t.Slot) else (event, None)
        )
        if type(value) in (int, Fraction) and self.is_column(test):
            return self.space.cells((t.address(test),)).get((value,), 0)
        keys, found = self.keys_in([test]), 0
        for cell, members in self.space.cells(keys).items():
            with self.within(self.space.world, dict(zip(keys, cell, strict=True))):
                holds = self.truth(test) if value is None else compared(self, "=", self.value(test), value)
                if is_batch(holds):
                    raise NotBatchable
                found |= members if holds else 0
        return found

    def all_of(self, events: Sequence[Node]) -> int | None:
        found = self.space.everything
        for event in self.listed(events):
            found &= self.outcomes(event)
        return found if events else None

    def averaged(self, node: t.Moment) -> Averaged:
        named = [draw for draw in node.draws if isinstance(draw.source, t.Distribution)]
        laws = [part for part in (*node.under, *(d.source for d in node.draws)) if isinstance(part, t.Law)]
        if len(laws) + bool(named) > 1:
            raise NotComputable("A step with an expectation over several draws at once cannot be checked.")
        given = self.all_of((*node.given, *(part for law in laws for part in law.given)))
        law = self.law(laws[0].name, laws[0].parameters) if laws else "p"
        points: list[tuple[dict[str, Value], int]] = []
        if named:
            law = tuple(self.label(draw.source) for draw in named)
            targets = [name.key for name in node.binds]
            for at, values in enumerate(product(_PROBES, repeat=len(targets))):
                points.append((dict(zip(targets, values, strict=True)), 1 << at))
        else:
            slots = [slot for draw in node.draws for slot in draw.source.children if isinstance(slot, t.Slot)]
            if len(slots := slots[: len(node.binds)]) < len(node.binds):
                raise NotComputable("This needs a distribution to draw from, such as p or N(0, 1).")
            keys = self.keys_in([slot.variable for slot in slots] or node.arguments)
            letters = [name.key for name in node.binds] or keys
            order = [self.keys_in([slot.variable])[0] for slot in slots] or keys
            for cell, members in self.space.cells(tuple(order)).items():
                points.append((dict(zip(letters, cell, strict=True)), members))
        return Averaged(
            law, given, [self.quantity(part, points, bool(node.draws)) for part in node.arguments]
        )

    def quantity(self, node: Node, points: Sequence[tuple[dict[str, Value], int]], drawn: bool) -> Quantity:
        """If the names are `drawn`, other random names keep the values that they have."""
        levels: dict[str, tuple[Value, int]] = {}
        kept = {**(self.sample.values if self.sample else {}), **self.outcome} if drawn else {}
        for values, members in points:
            letters = {key: x for key, x in values.items() if key not in self.space.table.columns}
            with self.within(self.space.world, kept | values), self.binding(letters):
                value = self.value(node)
            first, where = levels.get(level := rounded(value), (value, 0))
            levels[level] = first, where | members
        return list(levels.values())

    def value(self, node: Node) -> Value:
        if isinstance(node, t.Entropy | t.Information):
            return self.information(node)
        if self.base != 1 and isinstance(node, t.Call) and len(node.arguments) == 1:
            if node.function == "log":
                return divide(log(self.scalar(node.arguments[0])), self.base)
            if node.function == "exp":
                return exp(self.scalar(node.arguments[0]) * self.base)
        if (
            isinstance(node, t.Big)
            and node.over
            and self.world is not self.space.true
            and self.is_wide([node.over])
        ):
            with self.within(self.space.true):
                return super().value(node)
        return super().value(node)

    def probability(self, node: t.Probability) -> Scalar:
        points = all(isinstance(e, t.Slot) or getattr(e, "operators", ()) == ("=",) for e in node.events)
        if (points or self.fills or any(r.tails for r in self.readings)) and self.is_wide(node.events):
            scale = next((reading.scale for reading in self.readings if reading.scale), Model.any_scale)
            return self.truly(node) * (1 if self.fills else scale(self, len(node.events), len(node.given)))
        chance = self.identity(node)
        assert isinstance(chance, Chance)
        return self.chance(chance)

    def chance(self, chance: Chance) -> Scalar:
        if chance not in self.chances:
            hooks = (reading.chance(self, chance) for reading in self.readings if reading.chance)
            found = (
                self.known[chance]
                if chance in self.known
                else next((x for x in hooks if x is not None), None)
            )
            self.chances[chance] = self.free(chance) if found is None else found
        return self.chances[chance]

    def moment(self, node: t.Moment) -> Value:
        if self.known and (identity := self.identity(node)) in self.known:
            return self.known[identity]
        for reading in self.readings:
            if reading.moment and (found := reading.moment(self, node)) is not None:
                return found
        if node.kind in ("SD", "Corr"):
            spreads = [t.Call("sqrt", (replace(node, kind="Var", arguments=(x,)),)) for x in node.arguments]
            is_spread = node.kind == "SD"
            return self.value(
                spreads[0] if is_spread else t.Divide(replace(node, kind="Cov"), t.product(spreads))
            )
        law, given, quantities = self.averaged(node)
        return self.any_number(node.kind, law, given, *map(canonical, quantities))

    def information(self, node: t.Entropy | t.Information) -> Value:
        for reading in self.readings:
            if reading.information and (found := reading.information(self, node)) is not None:
                return found
        if isinstance(node, t.Entropy):
            groups = (node.variables, node.given, node.against)
            return self.any_number("H", *(sorted(map(self.label, self.listed(group))) for group in groups))
        return self.any_number(node.kind, *map(self.label, node.laws))

    def label(self, node: Node) -> str:
        """Text that is equal for two ways of writing one variable or one law."""
        match node:
            case Name():
                return self.key(node)[0]
            case t.Law(name, slots, given, parameters):
                about = [self.label(slot.children[0]) for slot in slots if slot.children[0] != t.X]
                return repr((self.law(name, parameters), about, self.all_of(given)))
            case t.Distribution(family, parameters):
                return repr((family, *(rounded(self.value(part)) for part in parameters)))
        return t.address(node)


_QUANTITIES = (t.Moment, t.Probability)


def rounded(value: Value) -> str:
    """The same for two values that differ only in their last few digits."""
    return ",".join(f"{to_float(x):.9e}" if sign(x) else "0" for x in flat(value))


def canonical(quantity: Quantity) -> str:
    return " ".join(sorted(f"{rounded(value)}:{members:x}" for value, members in quantity))


@lru_cache(maxsize=1024)
def _weights(seed: int, count: int) -> bytes:
    return bytes(1 + byte % 250 for byte in Random(seed).randbytes(count))
