"""Models in which P, p, E and Var are unknown functions that obey one rule and no other.

An event is the set of outcomes at which it happens, held as the bits of an int, and a random variable is its list
of values. An unknown function gives a seeded number that depends on those alone, so equal arguments give equal
values. A step that holds in such a model needs nothing but the model's rule, and algebra.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import product
from random import Random

from . import tree as t
from .arithmetic import Budget, Real
from .cast import Cast
from .distributions import FAMILIES
from .errors import NotComputable, Undefined
from .expand import entropy_definition, information_definition, moment_definition, variables_compared
from .expect import Evaluator, is_finite
from .setting import Setting
from .tree import Name, Node
from .trials import Trial, TrialWorld, pick, world_for
from .world import Value

Cells = dict[tuple[Value, ...], int]  # the outcomes at which some names take each combination of values


class RelaxedWorld(TrialWorld):
    """A variable with a given distribution has one value too many here, which rules that do not read it cannot rule out."""

    def __init__(self, setting: Setting, cast: Cast, true: TrialWorld) -> None:
        self.given, self.true = setting, true
        self.masses = {key: masses for key in cast.variables if (masses := true.named_masses(key))}
        super().__init__(replace(setting, draws=(), independent=()), cast, Cast(), true.trial)
        self._cells: dict[tuple[str, ...], Cells] = {}
        self.everything = self.possible = (1 << len(self.rows)) - 1
        for key, masses in self.masses.items():
            self.possible &= sum(self.cells((key,)).get((k,), 0) for k in range(len(masses)))
        self.variables = tuple(key for key in self.names if key not in self.events)

    def support(self, key: str) -> Sequence[Value]:
        if key in self.masses:
            return [*range(len(self.masses[key])), len(self.masses[key]) + 1 + self.trial.number]
        return super().support(key)

    def cells(self, keys: tuple[str, ...]) -> Cells:
        if keys not in self._cells:
            if len(self._cells) > 64:
                self._cells.clear()
            columns, found = [self.column(key) for key in keys], {}
            for position, row in enumerate(self.rows):
                cell = tuple([row[column] for column in columns])
                found[cell] = found.get(cell, 0) | 1 << position
            self._cells[keys] = found
        return self._cells[keys]

    def shadow(self, event: int, keys: Sequence[str]) -> int:
        """The smallest event that contains `event` and depends only on `keys`."""
        return sum(cell for cell in self.cells(tuple(sorted(keys))).values() if cell & event)

    def fixed(self, event: int) -> tuple[str, ...]:
        """The variables that have one value throughout `event`."""
        return tuple(
            k for k in self.variables if sum(bool(c & event) for c in self.cells((k,)).values()) == 1
        )


@lru_cache(maxsize=200)
def relaxed_world(setting: Setting, cast: Cast, number: int) -> RelaxedWorld | None:
    true = world_for(setting, cast, Cast(), Trial("generic", number))
    try:
        return RelaxedWorld(setting, cast, true) if true else None
    except Undefined:
        return None


class Relaxed(Evaluator):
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

    def has_density(self, node: Node) -> bool:
        return self.rule in ("expectation", "one") and any(n.key in self.world.true.draws for n in node.names)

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
        """What `event` says about one side of an independence: 0 if that is nothing, or is not what was given."""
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
        if (
            self.reading == "independence products"
            and plain
            and node.kind == "E"
            and isinstance(first, t.Multiply)
        ):
            anchor = min(
                (f for f in first.factors if f.loose), key=lambda f: self.random_keys([f]), default=first
            )
            apart = [factor for factor in first.factors if self.sides_apart(anchor, factor)]
            halves = [
                t.product(part) for part in (apart, [f for f in first.factors if f not in apart]) if part
            ]
            if apart and self.sides_apart(*halves):
                return self.real(t.Multiply(tuple(t.Moment("E", (half,)) for half in halves)))
        named = any(isinstance(draw.source, t.Distribution) for draw in node.draws)
        if self.rule == "expectation" and node.kind == "E" and (named or self.has_density(node)):
            return self.truly(node)
        law, given, quantities = self.quantities(node)
        if node.kind == "E" and self.rule == "linearity":
            return self.linear(quantities[0], law, given)
        if node.kind == "E" and self.rule == "expectation" and isinstance(law, str):
            return self.defined(quantities[0], law, given)
        return 4 * self.unknown(node.kind, law, given, *map(_canonical, quantities))

    def quantities(self, node: t.Moment) -> tuple[object, int | None, list["Quantity"]]:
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

    def linear(self, quantity: "Quantity", law: object, given: int | None) -> Real:
        weights = [
            self.measure(members, "E", law, given) * (1 + pick(law, probe) % 97 if probe else 1)
            for (probe, _), (_, members) in quantity.items()
        ]
        terms = [weight * value for weight, (value, _) in zip(weights, quantity.values(), strict=True)]
        return self.calculator.divide(self.calculator.total(terms), sum(weights))

    def defined(self, quantity: "Quantity", law: str, given: int | None) -> Real:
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
                "H", *([name.key for name in names] for names in (node.variables, node.given))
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
        return self.unknown(node.kind, [variable.key for variable in variables_compared(node)], laws)


# For each value that a random quantity takes (at each probe of a named distribution): it, and where it takes it.
Quantity = dict[tuple[tuple[int, ...], int], tuple[Real, int]]


def _canonical(quantity: Quantity) -> str:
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


@lru_cache(maxsize=1024)
def _weights(seed: int, count: int) -> bytes:
    return bytes(1 + byte % 250 for byte in Random(seed).randbytes(count))
