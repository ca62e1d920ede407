"""The moments and divergences of a relaxed model. relaxed_chance.py has its probabilities, and the idea."""

from itertools import product

from bpl_kernel.notation.errors import NotComputable, Undefined
from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.comparing.choices import pick
from bpl_kernel.notation.format1.expand import (
    entropy_definition,
    information_definition,
    moment_definition,
    variables_compared,
)
from bpl_kernel.notation.format1.proving.relaxed_chance import RelaxedChance
from bpl_kernel.notation.format1.tree import Node
from bpl_kernel.notation.format1.values.arithmetic import Real
from bpl_kernel.notation.format1.values.distributions import FAMILIES
from bpl_kernel.notation.format1.values.expect import is_finite

# Each value that a random quantity takes (at each probe of a named distribution), and where it takes it.
Quantity = dict[tuple[tuple[int, ...], int], tuple[Real, int]]


class Relaxed(RelaxedChance):
    def moment(self, node: t.Moment) -> Real:
        plain = not node.draws and not node.given
        first = node.arguments[0]
        if node.kind in ("SD", "Corr") or (node.kind, self.rule) in (
            ("Var", "variance"),
            ("Cov", "covariance"),
        ):
            return self.real(moment_definition(node))
        if (
            self.reading == "independence covariance"
            and plain
            and self.sides_apart(first, node.arguments[-1])
        ):
            return 0
        splits = self.reading.startswith("independence products") and plain and node.kind == "E"
        if splits and (halves := self.halves(_factors(first))):
            return self.real(t.Multiply(tuple(t.Moment("E", (half,)) for half in halves)))
        named = any(isinstance(draw.source, t.Distribution) for draw in node.draws)
        if self.rule == "expectation" and node.kind == "E" and (named or self.has_density(node)):
            return self.truly(node)
        law, given, quantities = self.quantities(node)
        if node.kind == "E" and self.rule == "linearity":
            return self.linear(quantities[0], law, given)
        if node.kind == "E" and self.rule == "expectation" and isinstance(law, str):
            return self.defined(quantities[0], law, given)
        return 4 * self.unknown(node.kind, law, given, *map(canonical, quantities))

    def halves(self, factors: list[Node]) -> list[Node]:
        """A product as two independent parts, if it has them. The reading says which takes the constants."""
        random = [factor for factor in factors if factor.loose]
        anchor = min(random, key=lambda factor: self.random_keys([factor]), default=factors[0])
        apart = [factor for factor in random if self.sides_apart(anchor, factor)]
        if not apart:
            return []
        if self.reading.endswith("scaled"):
            apart += [factor for factor in factors if not factor.loose]
        halves = [t.product(apart), t.product([factor for factor in factors if factor not in apart])]
        return halves if self.sides_apart(*halves) else []

    def quantities(self, node: t.Moment) -> tuple[object, int | None, list[Quantity]]:
        """The law and the condition of a moment, and each argument's value at each outcome."""
        draws, loose = node.draws, self.random_keys(node.arguments)
        if not draws and all(key in self.drawn for key in loose):
            draws = tuple(dict.fromkeys(draw for key, draw in self.drawn.items() if key in loose))
        laws: list[object] = []
        columns = {key: key for key in loose if key not in self.drawn}  # the column that each name reads
        probes: list[str] = []  # names drawn from a distribution of their own, which have no column
        conditions = list(node.given)
        for draw in draws:
            keys, source = self.keys_drawn(draw), draw.source
            stated = self.world.given.draw_of(keys[0]) if keys else None
            if isinstance(source, t.Law):
                laws.append(self.key(source.name))
                columns |= dict(zip(keys, map(self.key, self.variables_drawn(draw)), strict=False))
                conditions += source.given
            elif stated and stated.source == source:
                columns |= {key: key for key in keys}
            else:
                laws.append((source.family, *(_rounded(self.real(part)) for part in source.parameters)))
                probes += keys
        columns = {key: column for key, column in columns.items() if key not in probes}
        if len(set(columns.values())) < len(columns) or (len(laws) > 1 and not probes):
            raise NotComputable("A step with an expectation over several draws at once cannot be checked.")
        given = self.all_of(conditions)
        outer = self.outcome, self.drawn, self.memo
        self.outcome = dict(self.outcome)
        if draws:
            self.drawn, self.memo = (
                self.drawn | {k: draw for draw in draws for k in self.keys_drawn(draw)},
                {},
            )
        quantities: list[Quantity] = [{} for _ in node.arguments]
        try:
            for probe in product((0, 1, 2, 5 + self.world.trial.number), repeat=len(probes)):
                self.outcome.update(zip(probes, probe, strict=True))
                for cell, members in self.world.cells(tuple(columns.values())).items():
                    self.outcome.update(zip(columns, cell, strict=True))
                    for quantity, argument in zip(quantities, node.arguments, strict=True):
                        value = self.real(argument)
                        level = quantity.setdefault((probe, _rounded(value)), (value, 0))
                        quantity[probe, _rounded(value)] = level[0], level[1] | members
        finally:
            self.outcome, self.drawn, self.memo = outer
        return (laws[0] if len(laws) == 1 else tuple(laws) or "p"), given, quantities

    def linear(self, quantity: Quantity, law: object, given: int | None) -> Real:
        weights = [
            self.measure(members, "E", law, given) * (1 + pick(law, probe) % 97 if probe else 1)
            for (probe, _), (_, members) in quantity.items()
        ]
        terms = [weight * value for weight, (value, _) in zip(weights, quantity.values(), strict=True)]
        return self.calculator.divide(self.calculator.total(terms), sum(weights))

    def defined(self, quantity: Quantity, law: str, given: int | None) -> Real:
        """Σ f(x) p(x), over just the names that f depends on."""
        world, levels = self.world, list(quantity.values())
        if self.reading != "expectation values":
            keys = list(world.names)
            for key in world.names:
                others = [other for other in keys if other != key]
                if all(world.shadow(members, others) == members for _, members in levels):
                    keys = others
            if self.reading == "expectation joint" or not keys:
                keys = sorted({*keys, *(self.home or world.variables[:1])})
            cells = world.cells(tuple(keys)).values()
            levels = [(value, cell) for value, members in levels for cell in cells if cell & members]
        self.budget.spend(len(levels) * len(world.names))
        times = self.calculator.times
        return self.calculator.total(
            [times(value, self.chance_of(law, cell, given)) for value, cell in levels]
        )

    def on_entropy(self, node: t.Entropy) -> Real:
        if self.rule != "entropy":
            return self.unknown(
                "H", *(tuple(name.key for name in names) for names in (node.variables, node.given))
            )
        if self.reading == "entropy mean":
            return self.real(entropy_definition(node))
        slots = [t.Slot(name, t.value_of(name)) for name in node.variables + node.given]
        count = len(node.variables)
        surprise = t.Call("log", (t.Probability(tuple(slots[:count]), tuple(slots[count:])),))
        body: Node = t.Multiply((t.Probability(tuple(slots)), surprise))
        for slot in slots:
            body = t.Big("sum", slot.value, None, body)
        return -self.real(body)

    def on_information(self, node: t.Information) -> Real:
        if self.rule == ("entropy" if node.kind == "H" else "divergence"):
            discrete = all(isinstance(law, t.Law) or not FAMILIES[law.family].moment for law in node.laws)
            return self.real(information_definition(node, discrete and not self.reading.endswith("mean")))
        laws = [
            (self.key(law.name), self.all_of(law.given))
            if isinstance(law, t.Law)
            else (law.family, *(_rounded(self.real(part)) for part in law.parameters))
            for law in node.laws
        ]
        return self.unknown(node.kind, tuple(variable.key for variable in variables_compared(node)), *laws)


def _factors(node: Node) -> list[Node]:
    """The factors of a product, also one that is written as a fraction or raised to a whole power."""
    match node:
        case t.Multiply(factors):
            return [part for f in factors for part in (_factors(f) if len(f.loose) > 1 else [f])]
        case t.Divide(top, bottom):
            return [*_factors(top), t.Divide(t.number(1), bottom)]
        case t.Power(base, t.Number(power) as exponent) if power.denominator == 1:
            return [t.Power(factor, exponent) for factor in _factors(base)]
    return [node]


def canonical(quantity: Quantity) -> str:
    return " ".join(
        sorted(f"{probe}{level:x}:{members:x}" for (probe, level), (_, members) in quantity.items())
    )


def _rounded(x: Real) -> int:
    """The same for two numbers that differ only in their last few digits of forty."""
    if not is_finite(x):
        raise Undefined("This is infinite.")
    if isinstance(x, float):
        return round(x * 10**8) * 10**16
    return (2 * x.numerator * 10**24 + x.denominator) // (2 * x.denominator)
