"""Works out the parts of a formula that average over chance: P, E, Var, entropy and divergences."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

from bpl_kernel.notation.errors import NotComputable, Undefined
from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.expand import entropy_definition, information_definition
from bpl_kernel.notation.format1.symbols import Symbols
from bpl_kernel.notation.format1.tree import Name, Node
from bpl_kernel.notation.format1.values.arithmetic import Budget, Real
from bpl_kernel.notation.format1.values.distributions import FAMILIES, matching_weights
from bpl_kernel.notation.format1.values.evaluate import Arithmetic
from bpl_kernel.notation.format1.values.quadrature import degree
from bpl_kernel.notation.format1.values.world import Value, World

Pins = list[tuple[str, Value]]  # variables with the values that slots such as the x of p(x) fix for them
_IMPOSSIBLE = "This is undefined: it conditions on something that has probability zero."


class Evaluator(Arithmetic):
    def __init__(self, world: World, symbols: Symbols, budget: Budget) -> None:
        super().__init__(world, symbols, budget)
        self.drawn: dict[str, t.Draw] = {}  # by the subscripts of the E's that we are inside
        self.memo: dict[tuple[object, ...], tuple[Node, Real]] = {}

    def random_keys(self, nodes: Sequence[Node]) -> list[str]:
        """The random names that `nodes` depend on. X_i, under a sum inside `nodes`, stands for every X_i."""
        keys = []
        for node in nodes:
            for name in node.loose:
                if name.index and any(isinstance(part, t.Big) and part.counts for part in node.nodes):
                    keys += [
                        k for k in (*self.world.names, *self.world.draws) if k.startswith(name.stem + "_")
                    ]
                else:
                    keys.append(self.key(name))
        return sorted(set(keys))

    def pin(self, events: Sequence[Node]) -> tuple[Pins, list[Node]]:
        pins = [(self.key(e.variable), self.value(e.value)) for e in events if isinstance(e, t.Slot)]
        return pins, [event for event in events if not isinstance(event, t.Slot)]

    def happens(self, pins: Pins, events: Sequence[Node]) -> bool:
        return all(self.outcome[key] == value for key, value in pins) and all(map(self.value, events))

    def values_of(self, quantity: Node) -> Sequence[Value]:
        if isinstance(quantity, Name) and self.key(quantity) not in self.world.draws:
            return self.world.values(self.key(quantity))
        if any(self.density_of(name) for name in quantity.loose):
            raise NotComputable("A continuous variable has too many values to sum over.", "Use an integral.")
        seen: dict[Value, int] = {}
        self.mean(lambda: seen.setdefault(self.value(quantity), 0), [quantity, t.Call("abs", (quantity,))])
        return list(seen)

    def mean(
        self,
        f: Callable[[], Real],
        nodes: Sequence[Node],
        draws: Sequence[t.Draw] = (),
        law: str = "p",
        pins: Pins | None = None,
    ) -> Real:
        """The expectation of `f`, which looks at the random names in `nodes` and `pins` and no others."""
        own = {key for draw in draws for key in self.keys_drawn(draw)}
        pinned = {key for key, _ in pins or ()}
        keys = sorted({*self.random_keys(nodes), *pinned} - own)
        free = [key for key in keys if key not in self.drawn or key in pinned]
        if not free and not draws:  # the E[r] inside E_{r∼…}[(r − E[r])²]
            draws = list(dict.fromkeys(draw for key, draw in self.drawn.items() if key in keys))
        named = [self.world.draws[key] for key in free if key in self.world.draws]
        if named:
            self.world.check_joint(free)
        finite = tuple(key for key in free if key not in self.world.draws)
        steps = [*named, *draws]

        def from_step(step: int) -> Real:
            if step == len(steps):
                return f()
            later = [draw.source for draw in steps[step + 1 :]]
            return self.over(steps[step], lambda: from_step(step + 1), [*nodes, *later])

        outer = self.outcome, self.drawn, self.memo
        self.outcome = dict(self.outcome)
        if draws:
            self.drawn = self.drawn | {key: draw for draw in draws for key in self.keys_drawn(draw)}
            self.memo = {}
        try:
            if not finite:
                return from_step(0)
            table, total = self.world.table(law, finite)
            self.budget.spend(len(table))
            terms = []
            for cell, weight in table.items():
                self.outcome.update(zip(finite, cell, strict=True))
                terms.append(weight * (from_step(0) if steps else f()))
            return self.calculator.divide(self.calculator.total(terms), total)
        finally:
            self.outcome, self.drawn, self.memo = outer

    def variables_drawn(self, draw: t.Draw) -> tuple[Name, ...]:
        if isinstance(draw.source, t.Law) and draw.source.variables:
            return draw.source.variables
        return tuple(self.symbols.variable_of(name) for name in draw.targets if isinstance(name, Name))

    def keys_drawn(self, draw: t.Draw) -> list[str]:
        return [self.key(name) for name in draw.targets if isinstance(name, Name)]

    def over(self, draw: t.Draw, f: Callable[[], Real], nodes: Sequence[Node]) -> Real:
        keys, source = self.keys_drawn(draw), draw.source
        if len(keys) != len(draw.targets):
            raise NotComputable("An expectation over “…” cannot be worked out.", "List the names in full.")
        if len(keys) > 1 and (draw.iid or isinstance(source, t.Distribution)):
            first, rest = replace(draw, targets=draw.targets[:1]), replace(draw, targets=draw.targets[1:])
            return self.over(first, lambda: self.over(rest, f, nodes), nodes)
        weighted: Sequence[tuple[tuple[Value, ...], Real]]
        if isinstance(source, t.Law):
            variables = self.variables_drawn(draw)
            if len(variables) != len(keys):
                raise NotComputable("The names drawn do not match the distribution's arguments.")
            if named := self.named_source(source, variables):
                return self.over(replace(draw, source=named), f, nodes)
            weighted = list(self.masses(source, variables).items())
        else:
            family, parameters = FAMILIES[source.family], self.parameters(source)
            order = sum(degree(node, keys[0]) for node in nodes)
            low, high = family.reach(*parameters)
            if family.moment and order <= 8:
                self.budget.spend(4 * int(order) ** 3)
                weighted = [((x,), weight) for x, weight in matching_weights(family, parameters, int(order))]
            elif family.continuous:

                def integrand() -> Real:
                    return family.density(self.calculator, self.outcome[keys[0]], *parameters) * f()

                low, high = float(low), float(high)
                return self.area(integrand, self.outcome, keys[0], nodes, low, high, [(low + high) / 2])
            else:
                self.budget.spend(10 * int(high))
                masses = [(x, family.density(self.calculator, x, *parameters)) for x in range(int(high) + 1)]
                weighted = [((x,), float(mass) if family.moment else mass) for x, mass in masses if mass]
        terms = []
        for cell, weight in weighted:
            self.outcome.update(zip(keys, cell, strict=True))
            terms.append(self.calculator.times(weight, f()))
        return self.calculator.total(terms)

    def named_source(self, law: t.Law, variables: Sequence[Name]) -> t.Distribution | None:
        """The named distribution that p stands for, when its one variable was given one."""
        draw = self.world.draws.get(variables[0].key)
        plain = law.name.key == "p" and len(variables) == 1 and not law.given
        return draw.source if draw and plain and isinstance(draw.source, t.Distribution) else None

    def masses(self, law: t.Law, variables: Sequence[Name]) -> dict[tuple[Value, ...], Real]:
        """The mass function of `variables` under `law`."""
        pins, events = self.pin(law.given)
        keys = tuple(self.key(variable) for variable in variables)
        others = tuple(sorted({*self.random_keys(events), *(key for key, _ in pins)} - set(keys)))
        table, _ = self.world.table(self.key(law.name), keys + others)
        self.budget.spend(3 * len(table))
        weights: dict[tuple[Value, ...], int] = {}
        outer, self.outcome = self.outcome, dict(self.outcome)
        for cell, weight in table.items():
            self.outcome.update(zip(keys + others, cell, strict=True))
            if self.happens(pins, events):
                weights[cell[: len(keys)]] = weights.get(cell[: len(keys)], 0) + weight
        self.outcome = outer
        if not weights:
            raise Undefined(_IMPOSSIBLE)
        total = sum(weights.values())
        return {cell: Fraction(weight, total) for cell, weight in weights.items()}

    def remembered(self, node: Node, work: Callable[[], Real]) -> Real:
        """A P or E inside another is the same at every outcome, so it is worked out once."""
        if not self.outcome and not self.bound:
            return work()
        self.budget.spend(1 + len(node.names) // 2)
        state = (
            id(node),
            *[self.bound.get(name.key) for name in node.names],
            *[self.outcome.get(self.key(name)) for name in node.loose],
            *[self.outcome.get(key) for key in self.drawn],
        )
        if state not in self.memo:
            self.memo[state] = node, work()  # holding the node keeps its id from being used again
        return self.memo[state][1]

    def on_probability(self, node: t.Probability) -> Real:
        if isinstance(node.events[0], t.Slot):  # p(x) is one look in a table
            return self.probability(node)
        return self.remembered(node, lambda: self.probability(node))

    def on_moment(self, node: t.Moment) -> Real:
        return self.remembered(node, lambda: self.moment(node))

    def probability(self, node: t.Probability) -> Real:
        law = self.key(node.law)
        joint = self.chance(node.events + node.given, law)
        if not node.given:
            return joint
        condition = self.chance(node.given, law)
        if not condition:
            raise Undefined(_IMPOSSIBLE)
        return self.calculator.divide(joint, condition)

    def chance(self, all_events: Sequence[Node], law: str) -> Real:
        pins, events = self.pin(all_events)
        density: Real = 1
        for key, value in [pin for pin in pins if pin[0] in self.world.draws]:
            source = self.world.draws[key].source
            if law != "p" or isinstance(value, str) or not isinstance(source, t.Distribution):
                raise self.world.unknown(law)
            self.world.check_joint([*(key for key, _ in pins), *self.random_keys(events)])
            density *= FAMILIES[source.family].density(self.calculator, value, *self.parameters(source))
        pins = [pin for pin in pins if pin[0] not in self.world.draws]
        if pins and not events:
            table, total = self.world.table(law, tuple(key for key, _ in pins))
            mass = Fraction(table.get(tuple(value for _, value in pins), 0), total)
            return mass if density == 1 else mass * density
        result = self.mean(lambda: 1 if self.happens(pins, events) else 0, events, law=law, pins=pins)
        return result if density == 1 else result * density

    def moment(self, node: t.Moment) -> Real:
        pins, events = self.pin(node.given)
        c = self.calculator

        def mean(f: Callable[[], Real], *nodes: Node) -> Real:
            if not node.given:
                return self.mean(f, nodes, node.draws)
            top = self.mean(
                lambda: f() if self.happens(pins, events) else 0, [*nodes, *events], node.draws, pins=pins
            )
            bottom = self.mean(lambda: int(self.happens(pins, events)), events, node.draws, pins=pins)
            if not bottom:
                raise Undefined(_IMPOSSIBLE)
            return c.divide(top, bottom)

        def covariance(a: Node, b: Node) -> Real:
            if a is b:
                square = mean(lambda: c.power(self.real(a), 2), a, a)
                return c.total([square, -c.power(mean(lambda: self.real(a), a), 2)])
            together = mean(lambda: c.times(self.real(a), self.real(b)), a, b)
            return c.total([together, -c.times(mean(lambda: self.real(a), a), mean(lambda: self.real(b), b))])

        first, last = node.arguments[0], node.arguments[-1]
        if node.kind == "E":
            return mean(lambda: self.real(first), first)
        if node.kind == "Corr":
            return c.divide(
                covariance(first, last), c.sqrt(covariance(first, first) * covariance(last, last))
            )
        return c.sqrt(covariance(first, last)) if node.kind == "SD" else covariance(first, last)

    def on_entropy(self, node: t.Entropy) -> Real:
        return self.real(entropy_definition(node))

    def on_information(self, node: t.Information) -> Real:
        return self.real(information_definition(node))


def is_finite(value: Value) -> bool:
    return not isinstance(value, float) or math.isfinite(value)
