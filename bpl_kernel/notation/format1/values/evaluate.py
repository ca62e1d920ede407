"""Works out the parts of a formula that involve no chance: arithmetic, events at one outcome, Σ and ∫."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any

from bpl_kernel.notation.errors import BadParameter, NotationError, NotComputable, TooLarge, Undefined
from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.symbols import Symbols
from bpl_kernel.notation.format1.tree import Name, Node
from bpl_kernel.notation.format1.values.arithmetic import Budget, Calculator, Real, agree, too_large
from bpl_kernel.notation.format1.values.distributions import FAMILIES
from bpl_kernel.notation.format1.values.quadrature import integrate, sign_changes
from bpl_kernel.notation.format1.values.world import Value, World

_ORDER = {"<": operator.lt, ">": operator.gt, "≤": operator.le, "≥": operator.ge}
_N = Name("n")


class Arithmetic:
    """An evaluator, with a method for each type of node: `on_` and the type's name in lower case."""

    def __init__(self, world: World, symbols: Symbols, budget: Budget) -> None:
        self.world = world
        self.symbols = symbols
        self.budget = budget
        self.calculator = Calculator(budget)
        self.bound: dict[str, Value] = {}  # by sums and integrals
        self.outcome: dict[str, Value] = {}  # of the random names, inside a P or an E
        self.constants: dict[str, Value] = {}  # those that have been asked for
        self.functions: dict[str, Name] = {}
        self.methods: dict[type, Callable[[Any], Any]] = {}

    def value(self, node: Node) -> Any:
        budget = self.budget
        budget.left -= 1
        if budget.left < 0:
            budget.spend(0)
        kind = type(node)
        if kind not in self.methods:
            self.methods[kind] = getattr(self, "on_" + kind.__name__.lower(), self.no_value)
        return self.methods[kind](node)

    def real(self, node: Node) -> Real:
        value: Value = self.value(node)
        if isinstance(value, str):
            raise NotComputable(f"“{value}” is a label, and cannot be used in arithmetic.")
        return value

    def guarded(self, node: Node) -> Value:
        """The value, with a float's overflow reported like any other number that is too large."""
        try:
            value: Value = self.value(node)
        except OverflowError:
            raise too_large() from None
        except RecursionError:
            raise TooLarge("This nests too many operators to work out.", "Simplify it.") from None
        except ZeroDivisionError:
            raise Undefined("This is undefined: it divides by zero.") from None
        return value

    def no_value(self, node: Node) -> Real:
        raise NotComputable("This describes something; it is not a number.")

    def key(self, name: Name) -> str:
        labelled = name.role == "law" and name.key[-2:] in (
            "_x",
            "_y",
            "_z",
        )  # p_z is one law, even under Σ_z
        return name.spell(self.address) if name.children and not labelled else name.key

    def address(self, part: Node) -> str:
        if part.names and all(name.key in self.bound or name == _N for name in part.names):
            with suppress(NotComputable):
                return str(self.value(part))
        return Name("", index=(part,)).key[1:]

    def on_number(self, node: t.Number) -> Real:
        return node.real

    def on_constant(self, node: t.Constant) -> Real:
        match node.name:
            case "e":
                return self.calculator.exp(1)
            case "π":
                return self.calculator.pi()
            case "∞":
                return math.inf
            case "Ω" | "∅":
                return node.name == "Ω"
        raise NotComputable(f"“{node.name}” cannot be worked out.", "Write a long sum with Σ.")

    def on_name(self, name: Name) -> Value:
        key = self.key(name) if name.index or name.layer else name.key
        if name.role in ("random", "event"):
            if key not in self.outcome:
                raise self.world.unknown(key)
            return self.outcome[key]
        if key in self.bound:
            return self.bound[key]
        if key not in self.constants:
            self.constants[key] = self.world.constant(name, key)
        return self.constants[key]

    def on_add(self, node: t.Add) -> Real:
        return self.calculator.total([self.real(term) for term in node.terms])

    def on_negate(self, node: t.Negate) -> Real:
        return -self.real(node.operand)

    def on_multiply(self, node: t.Multiply) -> Real:
        result = self.real(node.factors[0])
        for factor in node.factors[1:]:
            result = self.calculator.times(result, self.real(factor))
        return result

    def on_divide(self, node: t.Divide) -> Real:
        return self.calculator.divide(self.real(node.top), self.real(node.bottom))

    def on_power(self, node: t.Power) -> Real:
        if isinstance(node.base, t.Constant) and node.base.name == "e":
            return self.calculator.exp(self.real(node.exponent))
        return self.calculator.power(self.real(node.base), self.real(node.exponent))

    def on_call(self, node: t.Call) -> Real:
        if node.function == "indicator":
            return 1 if self.value(node.arguments[0]) else 0
        return self.calculator.call(node.function, [self.real(argument) for argument in node.arguments])

    def on_apply(self, node: t.Apply) -> Real:
        key = self.key(node.function)
        key += str(self.bound.get(key, ""))  # each candidate of max over D is another function
        self.functions[key] = node.function
        self.budget.spend(15)
        arguments = [self.real(argument) for argument in node.arguments]
        return self.calculator.checked(self.world.function(node.function, key, arguments))

    def on_not(self, node: t.Not) -> bool:
        return not self.value(node.event)

    def on_join(self, node: t.Join) -> bool:
        first, *rest = [self.value(event) for event in node.events]
        if node.operator == "or":
            return bool(first or any(rest))
        return bool(first) and (all(rest) if node.operator == "and" else not any(rest))

    def on_relation(self, node: t.Relation) -> bool:
        left = self.value(node.sides[0])
        for sign, side in zip(node.operators, node.sides[1:], strict=True):
            if isinstance(side, t.Collection):
                if self.contains(side, left) != (sign == "∈"):
                    return False
            elif not self.holds(sign, left, left := self.value(side)):
                return False
        return True

    def holds(self, sign: str, a: Value, b: Value, roughly: bool = False) -> bool:
        scale = self.calculator.scale
        kinds = (int, Fraction, float) if roughly else (int, Fraction)
        rounded = scale and isinstance(a, kinds) and isinstance(b, kinds)
        equal = agree(a, b, scale) if rounded else a == b  # type: ignore[arg-type]
        if sign in ("=", "≠"):
            return equal == (sign == "=")
        if isinstance(a, str) or isinstance(b, str) or sign not in _ORDER:
            raise NotComputable(f"“{sign}” cannot be worked out between these.")
        return sign in "≤≥" if equal else bool(_ORDER[sign](a, b))

    def contains(self, members: t.Collection, x: Value) -> bool:
        if members.brackets == "{}":
            return any(self.holds("=", x, item) for item in self.listed(members))
        low, high = (self.value(item) for item in members.items[:2])
        closed_below, closed_above = members.brackets[0] == "[", members.brackets[1] == "]"
        return self.holds("≤" if closed_below else "<", low, x) and self.holds(
            "≤" if closed_above else "<", x, high
        )

    def listed(self, members: t.Collection) -> list[Value]:
        """The members of {1, 2, 4} or of {1, 2, …, n}."""
        items = members.items
        if t.DOTS not in items or items.index(t.DOTS) != len(items) - 2 or len(items) not in (3, 4):
            return list(dict.fromkeys(self.value(item) for item in items))
        first, last = (
            self.calculator.whole(self.real(item), "each end of a list") for item in (items[0], items[-1])
        )
        step = self.calculator.whole(self.real(items[1]), "each member") - first if len(items) == 4 else 1
        self.budget.spend(abs(last - first))
        return list(range(first, last + 1, step)) if step > 0 else []

    def parameters(self, distribution: t.Distribution) -> list[Real]:
        family = FAMILIES[distribution.family]
        values = [self.real(parameter) for parameter in distribution.parameters]
        if not (all(map(math.isfinite, values)) and family.allows(*values)):
            raise BadParameter(f"This is undefined: {distribution.family} needs {family.needs}.")
        return values

    def on_density(self, node: t.Density) -> Real:
        family = FAMILIES[node.distribution.family]
        return family.density(self.calculator, self.real(node.at), *self.parameters(node.distribution))

    def values_of(self, quantity: Node) -> Sequence[Value]:
        """The values that a random quantity can take."""
        raise NotComputable("This needs a probability space.")

    def density_of(self, quantity: Node | None) -> t.Distribution | None:
        """The continuous distribution of `quantity`, if it was given one."""
        draw = self.world.draws.get(quantity.key) if isinstance(quantity, Name) else None
        if draw and isinstance(draw.source, t.Distribution) and FAMILIES[draw.source.family].continuous:
            return draw.source
        return None

    def natural_range(self, node: t.Big) -> Sequence[Value]:
        if node.over:
            return self.values_of(node.over)
        if node.operator in ("sum", "product", "set") and (
            node.counts or self.symbols.kind(node.name) == "count"
        ):
            return range(1, self.calculator.whole(self.real(_N), "n") + 1)
        return self.world.candidates(node.name, self.symbols.variable_of(node.name).key)

    def range_of(self, node: t.Big) -> Sequence[Value]:
        match node.domain:
            case t.Span(first, last):
                low, high = self.real(first), self.real(last)
                if node.over and (node.operator == "integral" or math.isinf(low) or math.isinf(high)):
                    values = self.natural_range(node)
                    return [x for x in values if self.holds("≤", low, x) and self.holds("≤", x, high)]
                if math.isinf(low) or math.isinf(high):
                    raise NotComputable(
                        "This runs over infinitely many terms, so it has no finite computation."
                    )
                start, stop = (self.calculator.whole(end, "each limit of a sum") for end in (low, high))
                self.budget.spend(max(0, stop - start))
                return range(start, stop + 1)
            case t.Collection("{}"):
                return self.listed(node.domain)
            case t.Collection():
                raise NotComputable("This runs over a whole interval, so it has no finite computation.")
            case t.Relation((sign,), (_, limit)):
                return [x for x in self.natural_range(node) if self.holds(sign, x, self.value(limit))]
        return self.natural_range(node)

    def each(self, name: Name, values: Sequence[Value]) -> Iterator[Value]:
        """Binds `name` to each of `values` in turn."""
        outer, key = self.bound, self.key(name)
        self.bound = dict(outer)
        try:
            for self.bound[key] in values:
                yield self.bound[key]
        finally:
            self.bound = outer

    def on_big(self, node: t.Big) -> Value:
        if node.operator == "integral" and not (
            node.over and self.world.generic and not self.density_of(node.over)
        ):
            return self.integral(node)
        if node.operator == "set":
            return self.no_value(node)
        values = self.range_of(node)
        terms = [self.real(node.body) for _ in self.each(node.name, values)]
        if node.operator in ("sum", "integral"):
            return self.calculator.total(terms)
        if node.operator == "product":
            result: Real = 1
            for term in terms:
                result = self.calculator.times(result, term)
            return result
        if not terms:
            raise Undefined("This is undefined: there is nothing to choose from.")
        best = min(terms) if node.operator.endswith("min") else max(terms)
        return values[terms.index(best)] if node.operator.startswith("arg") else best

    def integral(self, node: t.Big) -> float:
        distribution = self.density_of(node.over)
        if node.over and not distribution:
            raise NotComputable("An integral needs a density.", "Name one, as in X ∼ N(0, 1), or use Σ.")
        low, high = -math.inf, math.inf
        if isinstance(node.domain, t.Span):
            low, high = float(self.real(node.domain.low)), float(self.real(node.domain.high))
        cuts: list[float] = []
        densities = [part.distribution for part in node.body.nodes if isinstance(part, t.Density)]
        for named in [*densities, *filter(None, [distribution])]:
            with suppress(NotComputable):
                first, last = map(float, FAMILIES[named.family].reach(*self.parameters(named)))
                cuts += [first, (first + last) / 2, last]
        outer, key = self.bound, self.key(node.name)
        self.bound = dict(outer)
        try:
            return self.area(lambda: self.real(node.body), self.bound, key, [node.body], low, high, cuts)
        finally:
            self.bound = outer

    def area(
        self,
        f: Callable[[], Real],
        names: dict[str, Value],
        key: str,
        nodes: Sequence[Node],
        low: float,
        high: float,
        cuts: list[float],
    ) -> float:
        """The integral of `f` as `names[key]` moves. It is cut wherever a comparison in `nodes` changes."""

        def at(x: float, g: Callable[[], Real] = f) -> float:
            self.budget.spend(2)
            names[key] = x
            return float(g())

        finite = [end for end in (low, high, *cuts) if math.isfinite(end)] or [-50.0, 50.0]
        for relation in [part for node in nodes for part in node.nodes if isinstance(part, t.Relation)]:
            for left, side in pairwise(relation.sides):
                for right in side.items if isinstance(side, t.Collection) else (side,):
                    gap = t.Add((left, t.Negate(right)))
                    try:
                        height = partial(at, g=partial(self.real, gap))
                        cuts = cuts + sign_changes(height, min(finite), max(finite))
                    except TooLarge:
                        raise
                    except NotationError:  # it depends on something drawn later
                        continue
        result = integrate(at, low, high, cuts)
        self.calculator.approximate(result, 1)
        return result
