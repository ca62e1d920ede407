"""Models in which P, p, E and Var are unknown functions that obey one rule and no other.

An event is the set of outcomes at which it happens, held as the bits of an int, and a random variable is its
list of values. An unknown function gives a seeded number that depends on those alone, so equal arguments
give equal values. A step that holds in such a model needs nothing but the model's rule, and algebra.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from random import Random

from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.comparing.choices import pick
from bpl_kernel.notation.format1.proving.relaxed_world import RelaxedWorld
from bpl_kernel.notation.format1.tree import Name, Node
from bpl_kernel.notation.format1.values.arithmetic import Budget, Real
from bpl_kernel.notation.format1.values.expect import Evaluator
from bpl_kernel.notation.format1.values.world import Value


class RelaxedChance(Evaluator):
    """`reading` names the rule that holds. `home` are the variables that the step's own sums run over."""

    world: RelaxedWorld

    def __init__(self, world: RelaxedWorld, budget: Budget, reading: str, home: tuple[str, ...] = ()) -> None:
        super().__init__(world, world.setting.symbols, budget)
        self.reading, self.rule, self.home = reading, reading.split()[0], home

    def unknown(self, *arguments: object) -> Fraction:
        self.budget.spend(4)
        return Fraction(1 + pick(self.world.trial.number, *arguments) % 100_002, 100_003)

    def measure(self, event: int, *label: object) -> int:
        """An unknown function of events that is additive, and is otherwise arbitrary."""
        self.budget.spend(4 + len(self.world.rows) // 8)
        weights = _weights(pick(self.world.trial.number, *label), len(self.world.rows))
        event &= self.world.everything if self.rule == "linearity" else self.world.possible
        return sum(weight for weight, bit in zip(weights, bin(event)[:1:-1], strict=False) if bit == "1")

    def share(self, event: int, *label: object) -> Real:
        return Fraction(self.measure(event, *label), self.measure(self.world.everything, *label))

    def outcomes(self, event: Node) -> int:
        world = self.world
        match event:
            case t.Slot(variable, value):
                return world.cells((self.key(variable),)).get((self.value(value),), 0)
            case t.Not(part):
                return world.everything ^ self.outcomes(part)
        keys = tuple(key for key in self.random_keys([event]) if key not in self.drawn)
        outer, self.outcome = self.outcome, dict(self.outcome)
        found = 0
        for cell, members in world.cells(keys).items():
            self.outcome.update(zip(keys, cell, strict=True))
            found |= members if self.value(event) else 0
        self.outcome = outer
        return found

    def all_of(self, events: Sequence[Node]) -> int | None:
        found = self.world.everything
        for event in events:
            found &= self.outcomes(event)
        return found if events else None

    def truly(self, node: Node) -> Real:
        """The value of `node` with given distributions filled in."""
        evaluator = Evaluator(self.world.true, self.symbols, self.budget)
        evaluator.calculator, evaluator.bound, evaluator.outcome = self.calculator, self.bound, self.outcome
        evaluator.drawn = self.drawn
        return evaluator.real(node)

    def values_of(self, quantity: Node) -> Sequence[Value]:
        masses = self.world.masses.get(self.key(quantity)) if isinstance(quantity, Name) else None
        return range(len(masses)) if masses else super().values_of(quantity)  # a sum skips the spare value

    def has_density(self, node: Node) -> bool:
        return self.rule in ("expectation", "one") and any(
            self.key(name) in self.world.true.draws for name in node.names
        )

    def on_big(self, node: t.Big) -> Value:
        whole = self.rule == "expectation" or isinstance(node.body, t.Probability)
        return (
            self.truly(node) if node.over and self.has_density(node.over) and whole else super().on_big(node)
        )

    def probability(self, node: t.Probability) -> Real:
        event = self.all_of(node.events)
        assert event is not None
        return self.chance_of(self.key(node.law), event, self.all_of(node.given))

    def chance_of(self, law: str, event: int, given: int | None) -> Real:
        self.budget.spend(4 + len(self.world.rows) // 8)
        known, key = self.world.chances, (self.reading, law, event, given)
        if key not in known:
            if len(known) > 500:
                known.clear()
            left = self.budget.left
            known[key] = self.by_rule(law, event, given)
            self.budget.left = left  # it has been paid for, at a price that does not depend on what is kept
        return known[key]

    def by_rule(self, law: str, event: int, given: int | None) -> Real:
        world, divide = self.world, self.calculator.divide

        def free(event: int, given: int | None = None) -> Real:
            return self.unknown("P", law, event, given)

        match self.reading, given:
            case "conditional", int(given):
                return divide(free(event & given), free(given))
            case (("additivity" | "total joint"), _):
                return Fraction(self.measure(event, law, given), 1009)
            case "complement", _:
                inside, outside = event & world.possible, ~event & world.possible
                return free(inside, given) if inside < outside else 1 - free(outside, given)
            case "bayes", int(given):
                return divide(self.unknown("both", law, *sorted([event, given])), free(given))
            case "bayes background", int(given):
                return divide(self.unknown("both", law, event & given), self.unknown("both", law, given))
            case "total", int(given):
                return divide(free(event) * self.share(given, law, event), free(given))
            case "total background", int(given):
                return divide(self.measure(event & given, law), self.measure(given, law))
        if self.rule == "one" and event == world.everything:
            return 1
        if self.rule in ("one", "marginal", "expectation") and event:
            keys = world.fixed(event)
            cell, rest = world.shadow(event, keys), world.shadow(event, sorted(world.events))
            if self.rule == "marginal" and event == cell & rest:
                return Fraction(self.measure(event, law, given, rest), 1009)
            if self.rule == "one" and event == cell:
                return self.share(event, law, given, keys)
            if self.rule == "expectation" and law == "p" and not event & world.possible:
                return 0
            if self.rule == "expectation" and (law, given, event) == ("p", None, cell) and len(keys) == 1:
                value = world.rows[event.bit_length() - 1][world.column(keys[0])]
                return world.masses[keys[0]][int(value)] if keys[0] in world.masses else free(event)
        if self.rule == "independence" and law == "p" and event:
            return self.factorised(event, given) or free(event, given)
        return free(event, given)

    def independences(self) -> Iterator[tuple[Node, Node, list[str]]]:
        """Each given independence as a side, the rest, and the names that it is conditional on."""
        statements = [(s.sides, self.random_keys(s.given)) for s in self.world.given.independent]
        for draw in self.world.given.draws:
            if draw.iid:
                keys = [key for key in self.world.variables if self.world.given.draw_of(key) is draw]
                statements.append((tuple(Name(key, "random") for key in keys), []))
        for sides, condition in statements:
            for at, side in enumerate(sides):
                rest = (*sides[:at], *sides[at + 1 :])
                yield side, rest[0] if len(rest) == 1 else t.Collection("()", rest), condition

    def part_of(self, event: int, side: Node) -> int:
        """What `event` says about one side of an independence: 0 if nothing, or not what was given."""
        if t.is_event(side):
            exactly = self.outcomes(side)
            choices = [exactly, self.world.everything ^ exactly][
                : 1 + (self.reading == "independence complements")
            ]
            return next((choice for choice in choices if not event & ~choice), 0)
        part = self.world.shadow(event, self.random_keys([side]))
        return 0 if part == self.world.everything else part

    def factorised(self, event: int, given: int | None) -> Real | None:
        for side, rest, condition in self.independences():
            if condition and not given:
                continue
            known = self.world.shadow(given, condition) if given and condition else None
            if known is not None and known not in self.world.cells(tuple(sorted(condition))).values():
                continue
            mine, theirs = self.part_of(event, side), self.part_of(event, rest)
            if given == known and mine & theirs == event and event not in (mine, theirs):
                return self.chance_of("p", mine, given) * self.chance_of("p", theirs, given)
            if (
                given
                and given != known
                and mine == event
                and self.part_of(given, rest) & (known or -1) == given
            ):
                return self.chance_of("p", event, known)
        return None

    def sides_apart(self, first: Node, second: Node) -> bool:
        a, b = ({*self.random_keys([node])} for node in (first, second))
        return bool(a and b) and any(
            not condition and a <= {*self.random_keys([side])} and b <= {*self.random_keys([rest])}
            for side, rest, condition in self.independences()
        )


@lru_cache(maxsize=1024)
def _weights(seed: int, count: int) -> bytes:
    return bytes(1 + byte % 250 for byte in Random(seed).randbytes(count))
