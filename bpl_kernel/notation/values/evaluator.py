"""The value of a lowered formula."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic import arrays
from bpl_kernel.notation.arithmetic.arrays import Array, Identity, Value, add, flat, multiply, scaled
from bpl_kernel.notation.arithmetic.elementary import LogOfZero, exp, pi, too_large
from bpl_kernel.notation.arithmetic.scalars import EXACT, Scalar, divide, is_batch, negation, select, whole
from bpl_kernel.notation.constructs.catalogue import FUNCTIONS
from bpl_kernel.notation.errors import MAX_BITS, Budget, Misshapen, NotComputable, OutOfDomain, Undefined
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.values import binders, chance, derivatives, domains, lookup, relations, shortcuts
from bpl_kernel.notation.values.context import Context, World
from bpl_kernel.notation.values.sources import named

_RANKS = {"min": 1, "max": -1, "order statistic": 0}
_REMEMBERED = (t.Probability, t.Moment, t.Big)


class Evaluator(Context):
    """A subclass may give `probability` and `moment` another meaning, as a proof's rule does."""

    def __init__(self, world: World, budget: Budget | None = None) -> None:
        super().__init__(world, budget or Budget())
        self.remembered: dict[tuple[object, ...], tuple[Node, Value]] = {}

    def value(self, node: Node) -> Value:
        self.budget.spend(self.cost)
        if type(node) not in _REMEMBERED:
            return _RULES.get(type(node), Evaluator.unknown)(self, node)
        key = id(node), *self.bound, *self.outcome
        if key in self.remembered:
            return self.remembered[key][1]
        reads = self.reads
        found = _RULES[type(node)](self, node)
        if not self.depends(node):
            self.remembered[key], self.reads = (node, found), reads
        return found

    def depends(self, node: Node) -> bool:
        """Whether `node` could have another value for other values of the names that are bound now."""
        if node.loose:
            return True
        if not self.bound and not self.outcome:
            return False
        stems, setting = node.stems, self.world.setting
        if setting.draws or setting.stated or setting.joints or not stems.isdisjoint(setting.defined):
            stems |= {name.stem for fact in setting.facts for name in fact.names}
        return any(key.partition("_")[0].partition("^")[0] in stems for key in (*self.bound, *self.outcome))

    def scalar(self, node: Node) -> Scalar:
        found = self.value(node)
        if type(found) in (Array, Identity):
            raise Misshapen(f"A number is needed here, and this is {arrays.tell_shape(found)}.")
        return found

    def truth(self, node: Node) -> Scalar:
        found = self.value(node)
        if type(found) is bool or str(getattr(found, "dtype", "")) == "bool":
            return found
        if isinstance(node, Name) and type(found) is int and found in (0, 1):
            return bool(found)
        raise Misshapen("An event or a condition is needed here, and this is a number.")

    def listed(self, items: Sequence[Node]) -> list[Node]:
        found: list[Node] = []
        for item in items:
            if isinstance(item, t.Big) and item.operator == "list" and isinstance(item.name, Name):
                found += [
                    t.substitute(item.body, {item.name.key: t.number(k)}) for k in domains.chosen(self, item)
                ]
            else:
                found.append(item)
        return found

    def key(self, name: Name) -> tuple[str, list[object]]:
        return lookup.key_of(self, name)

    def whole(self, name: Name) -> Value | None:
        return lookup.array_of(self, name)

    def offset(self, name: Name, array: Value) -> int:
        return lookup.offset(self, name, array)

    def probability(self, node: t.Probability) -> Scalar:
        return chance.probability(self, node)

    def moment(self, node: t.Moment) -> Value:
        return chance.moment(self, node)

    def unknown(self, node: Node) -> Value:
        if isinstance(node, t.Distribution | t.Law | t.Draw | t.Independent | t.Statements):
            # Γ(a, x) reads as a distribution, and may have been meant as a function.
            error = NotComputable if getattr(node, "family", "") in ("Gamma", "Beta") else Misshapen
            raise error("A number is needed here, and this is a distribution or a statement.")
        raise NotComputable("This can be said, but it has no value to work out.")

    def constant(self, node: t.Constant) -> Value:
        match node.name:
            case "e":
                return exp(1)
            case "π":
                return pi()
            case "I":
                return Identity()
            case "Ω" | "∅":
                return node.name == "Ω"
        raise NotComputable(f"{node.name} is not a number that can be worked with.")

    def add(self, node: t.Add) -> Value:
        total = self.value(node.terms[0])
        for term in node.terms[1:]:
            total = add(total, self.value(term), self.world.lenient)
        return _limited(total)

    def multiply(self, node: t.Multiply) -> Value:
        """A factor of 0 cancels log 0, and an indicator that is 0 cancels what has no value."""
        values: list[Value] = []
        mask: Scalar = True
        problem = None
        for factor in node.factors:
            try:
                values.append(self.value(factor))
            except Undefined as error:
                problem = problem or error
                continue
            if isinstance(factor, t.Call) and factor.function == "indicator":
                mask = mask & (
                    values[-1].v > 0 if is_batch(getattr(values[-1], "v", 0)) else bool(values[-1])
                )
        if problem:
            if mask is False or (
                isinstance(problem, LogOfZero) and any(type(x) in EXACT and not x for x in values)
            ):
                return 0
            raise problem
        total = values[0]
        for value in values[1:]:
            if (
                type(total) is Array
                or type(value) is Array
                or type(total) is Identity
                or type(value) is Identity
            ):
                self.budget.spend(len(getattr(total, "items", ())) * len(getattr(value, "items", ())) // 8)
                two_vectors = len(arrays.shape_of(total)) == len(arrays.shape_of(value)) == 1
                total = (
                    arrays.inner(total, value)
                    if two_vectors and node.dotted
                    else multiply(total, value, self.world.lenient)
                )
            else:
                total = total * value
        return arrays.each(lambda item: select(mask, item, 0), total) if is_batch(mask) else _limited(total)

    def divide(self, node: t.Divide) -> Value:
        top, bottom = self.value(node.top), shortcuts.summed(self, self.value(node.bottom))
        if type(bottom) is Identity or (
            type(bottom) is Array and len(bottom.shape) > 1 and not self.world.lenient
        ):
            raise Misshapen(
                "Nothing can be divided by a matrix.", "Multiply by its inverse, on the side that you mean."
            )
        if type(bottom) is Array:
            return arrays.paired(divide, top, bottom, "divided by", self.world.lenient)
        return (
            scaled(top, divide(1, bottom))
            if type(top) in (Array, Identity)
            else _limited(divide(top, bottom))
        )

    def power(self, node: t.Power) -> Value:
        if (square := lookup.square_of(self, node.base)) and node.exponent in (t.TWO, t.number(4)):
            return self.value(square if node.exponent == t.TWO else t.Power(square, t.TWO))
        base, exponent = self.value(node.base), self.value(node.exponent)
        self.budget.spend(len(getattr(base, "terms", ())) ** 2 + len(getattr(base, "items", ())))
        is_polynomial = type(exponent) is int and exponent >= 0
        return arrays.raised(
            base if is_polynomial else shortcuts.summed(self, base), shortcuts.summed(self, exponent)
        )

    def call(self, node: t.Call) -> Value:
        function, first = FUNCTIONS[node.function], node.arguments[0]
        if node.function == "indicator":
            return select(self.truth(first), 1, 0)
        if node.function in ("abs", "size") and type(self.bound.get(getattr(first, "key", ""))) is frozenset:
            self.reads += 1
            return len(self.bound[t.address(first)])
        if node.function == "log" and len(node.arguments) == 1:
            if isinstance(first, t.Density):
                return named(self, first.distribution).log_density(self.value(first.at))
            if isinstance(first, t.Call) and first.function == "exp":
                return self.value(first.arguments[0])
        arguments = [
            part.words if isinstance(part, t.Text) else self.value(part)
            for part in self.listed(node.arguments)
        ]
        if node.function in ("max", "min") and len(node.arguments) == 1 and type(arguments[0]) is Array:
            arguments = list(flat(arguments[0]))
        if not arguments:
            raise OutOfDomain("There is nothing in this list.")
        if self.sample and self.sample.sources:
            if node.function in _RANKS:
                values = arguments[node.function == "order statistic" :]
                rank = _RANKS[node.function] or whole(arguments[0]) or 0
                if (found := shortcuts.ranked(self, len(values) if rank < 0 else rank, values)) is not None:
                    return found
            if function.shape == "each" and node.function != "⊙":
                arguments = [shortcuts.summed(self, x) for x in arguments]
        self.budget.spend(self.cost * (4 + len(arguments)))
        if function.shape != "each" or not any(type(x) in (Array, Identity) for x in arguments):
            for gap in function.bends(*arguments) if function.bends and self.switches is not None else ():
                self.switch(gap)
            return (
                function.value(*(x for part in arguments for x in flat(part)))
                if node.function == "B"
                else function.value(*arguments)
            )
        together = arrays.each(lambda x: (x,), arguments[0])
        for argument in arguments[1:]:
            together = arrays.paired(
                lambda held, x: (*held, x), together, argument, "paired with", self.world.lenient
            )
        return arrays.each(lambda held: function.value(*held), together)

    def join(self, node: t.Join) -> Scalar:
        first, *others = (self.truth(event) for event in self.listed(node.events))
        for other in others:
            match node.operator:
                case "and":
                    first = first & other
                case "or":
                    first = first | other
                case "without":
                    first = first & negation(other)
                case "implies":
                    first = negation(first) | other
                case _:
                    first = first ^ other if node.operator == "xor" else negation(first ^ other)
        return first

    def cases(self, node: t.Cases, start: int = 0) -> Value:
        if start == len(node.values):
            if self.axes:
                return 0
            raise OutOfDomain("None of the cases holds here.")
        holds = node.conditions[start] == t.OTHERWISE or self.truth(node.conditions[start])
        if not is_batch(holds):
            return self.value(node.values[start]) if holds else self.cases(node, start + 1)
        return arrays.paired(
            lambda a, b: select(holds, a, b),
            self.value(node.values[start]),
            self.cases(node, start + 1),
            "an alternative to",
            False,
        )

    def collection(self, node: t.Collection) -> Value:
        values = [self.value(item) for item in self.listed(node.items)]
        return values[0] if node.brackets == "[]" and len(values) == 1 else Array.of(values)

    def matrix(self, node: t.Matrix) -> Value:
        items = [self.scalar(cell) for cell in node.cells]
        return Array(
            (len(items),) if node.columns == 1 else (len(items) // node.columns, node.columns), items
        )

    def entry(self, node: t.Entry) -> Value:
        if node.array == t.IDENTITY:
            size = whole(
                self.scalar(
                    replace(node.index[0], kind="count") if isinstance(node.index[0], Name) else node.index[0]
                )
            )
            return Identity().sized(size) if size and size < 200 else self.unknown(node)
        name = Name(node.array.key if isinstance(node.array, Name) else "This", index=node.index)
        if (
            type(array := self.value(node.array)) is not Array
        ):  # (n)_k rises in some books, and falls in others
            raise NotComputable("A subscript on a number has no agreed meaning.", "Write it with factorials.")
        return lookup.picked(self, name, array)


def _limited(x: Value) -> Value:
    if type(x) in EXACT and max(x.numerator.bit_length(), x.denominator.bit_length()) > 2 * MAX_BITS:
        raise too_large()
    return x


_RULES: dict[type, Callable[[Any, Any], Value]] = {
    t.Number: lambda ev, node: node.real,
    t.Constant: Evaluator.constant,
    Name: lookup.name_value,
    t.Add: Evaluator.add,
    t.Negate: lambda ev, node: scaled(ev.value(node.operand), -1),
    t.Multiply: Evaluator.multiply,
    t.Divide: Evaluator.divide,
    t.Power: Evaluator.power,
    t.Call: Evaluator.call,
    t.Apply: lookup.applied,
    t.Entry: Evaluator.entry,
    t.Not: lambda ev, node: negation(ev.truth(node.event)),
    t.Join: Evaluator.join,
    t.Relation: relations.holds,
    t.Collection: Evaluator.collection,
    t.Matrix: Evaluator.matrix,
    t.Cases: Evaluator.cases,
    t.Big: binders.big,
    t.Derivative: derivatives.derivative,
    t.Probability: lambda ev, node: ev.probability(node),
    t.Moment: lambda ev, node: ev.moment(node),
    t.Density: lambda ev, node: named(ev, node.distribution).density(ev.value(node.at)),
}
