"""What the givens say about the random names of one table, row by row."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, permutations, product

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Array, Value
from bpl_kernel.notation.arithmetic.scalars import Approx
from bpl_kernel.notation.errors import NotationError
from bpl_kernel.notation.models.fitting import Apart, Excess, Weights, as_number
from bpl_kernel.notation.models.trial import Rejected
from bpl_kernel.notation.setting import Setting
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.values.context import Context
from bpl_kernel.notation.values.table import Row


def random_names(setting: Setting, node: Node, depth: int = 0) -> Iterator[Name]:
    """The undefined random names in `node`, and in the definitions that it uses."""
    for name in node.names:
        definitions = setting.defined.get(name.stem, ())
        if definitions and depth < 8:
            yield from (other for d in definitions for other in random_names(setting, d.body, depth + 1))
        elif name.kind in t.RANDOM:
            yield name


def indices_of(fact: Node) -> list[str]:
    """The letters that make a fact hold for a whole family, as i does in E[X_i] = μ."""
    free = {name.key for name in fact.free}
    return sorted(
        {i.key for name in fact.names if name.kind in t.RANDOM for part in name.children for i in part.free}
        & free
    )


def instances(ev: Context, fact: Node, keys: Sequence[str]) -> Iterator[Node]:
    """`fact` at each choice of different indices for which it is about these random names and no others."""
    letters = indices_of(fact)
    seen = sorted({int(n) for key in keys for n in re.findall(r"(?<=[_,(])-?\d+", key)})
    places = range(seen[0] - 1, seen[-1] + 2) if seen and seen[-1] - seen[0] < 12 else seen
    is_one_name = len({name.key for name in fact.names if name.kind in t.RANDOM}) == 1  # as in E[w_ij] = 0
    for chosen in product(places, repeat=len(letters)) if is_one_name else permutations(places, len(letters)):
        instance = t.substitute(
            fact, {letter: t.number(at) for letter, at in zip(letters, chosen, strict=True)}
        )
        names = [name for part in _spread(ev, instance) for name in random_names(ev.world.setting, part)]
        if names and all(
            ev.key(name)[0] in keys
            if not any(part.free for part in name.children)
            else any(key.startswith(name.stem) for key in keys)
            for name in names
        ):
            yield instance


def _spread(ev: Context, fact: Node) -> Sequence[Node]:
    return ev.listed(fact.sides + fact.given) if isinstance(fact, t.Independent) else [fact]


class Rows:
    def __init__(self, ev: Context, keys: Sequence[str], rows: Sequence[Row]) -> None:
        self.ev, self.keys, self.rows = ev, keys, rows

    def column(
        self, nodes: Sequence[Node], work: Callable[[Node], Value] | None = None
    ) -> list[tuple[Value, ...]]:
        found = []
        for row in self.rows:
            with self.ev.binding(dict(zip(self.keys, row, strict=True)), random=True):
                found.append(tuple(map(work or self.hashable, nodes)))
        return found

    def hashable(self, node: Node) -> Value:
        if isinstance(node, t.Collection | t.Big) and getattr(node, "operator", "list") == "list":
            return tuple(
                map(self.hashable, self.ev.listed(node.items if isinstance(node, t.Collection) else [node]))
            )
        return as_number(self.ev.value(node))

    def happens(self, events: Sequence[Node]) -> list[bool]:
        tests = [
            t.Relation(("=",), event.children) if isinstance(event, t.Slot) else event for event in events
        ]
        return [all(cell) for cell in self.column(tests, self.ev.truth)]

    def aparts(self, statement: t.Independent) -> Iterator[Apart]:
        sides, given = self.ev.listed(statement.sides), self.column(statement.given)
        pairs = (
            [([a], [b]) for a, b in combinations(sides, 2)]
            if statement.pairwise
            else [(sides[:at], [sides[at]]) for at in range(1, len(sides))]
        )
        # A ⊥ B | C says nothing of what happens when C does not.
        applies = self.happens([part for part in statement.given if t.is_event(part)])
        for left, right in pairs:
            cells = (
                [x if on else () for x, on in zip(self.column(side), applies, strict=True)]
                for side in (left, right)
            )
            yield Apart(next(cells), next(cells), given)

    def excess(self, fact: t.Relation) -> Excess:
        """For a fact that sets one probability or moment equal to a number, or to another."""
        quantity, other = (
            fact.sides if isinstance(fact.sides[0], t.Moment | t.Probability) else fact.sides[::-1]
        )
        measure = self.measure(quantity)
        if not any(isinstance(node, t.Moment | t.Probability) for node in other.nodes):
            target = as_number(self.ev.scalar(other))
            return lambda weights: measure(weights, target)
        parts = {
            node: self.measure(node) for node in other.nodes if isinstance(node, t.Moment | t.Probability)
        }

        def excess(weights: Weights) -> Weights:
            names: dict[Node, Name] = {node: Name(f"{at}…") for at, node in enumerate(parts)}
            now = {names[node].key: _value(part, weights) for node, part in parts.items()}
            with self.ev.binding(
                {key: Approx(x, 0.0) if isinstance(x, float) else x for key, x in now.items()}
            ):
                return measure(
                    weights, as_number(self.ev.scalar(t.rewrite(other, lambda node: names.get(node))))
                )

        return excess

    def measure(self, quantity: Node) -> Callable[[Weights, Value], Weights]:
        """The excess of a quantity over a target, at each row."""
        if (
            not isinstance(quantity, t.Moment | t.Probability)
            or quantity.binds
            or getattr(quantity, "law", t.P) != t.P
        ):
            raise Rejected
        first: list[Value]
        counted = self.happens(quantity.given)
        if isinstance(quantity, t.Probability):
            kind, first = "E", [int(x) for x in self.happens(quantity.events)]
            second = first
        else:
            kind, cells = quantity.kind, self.column(quantity.arguments)
            first, second = [cell[0] for cell in cells], [cell[-1] for cell in cells]
        if any(type(x) is Array for x in first):
            raise Rejected

        def measure(weights: Weights, target: Value) -> Weights:
            live = [weight * on for weight, on in zip(weights, counted, strict=True)]

            def mean(values: Sequence[Value]) -> Value:
                return sum(weight * x for weight, x in zip(live, values, strict=True)) / sum(live)

            values = first
            if kind != "E":
                a, b = (
                    [x - middle for x in column]
                    for column, middle in ((first, mean(first)), (second, mean(second)))
                )
                values = [x * y for x, y in zip(a, b, strict=True)]
                if kind == "Corr":
                    u, v = mean([x * x for x in a]), mean([y * y for y in b])
                    return [
                        on * (x * y / (u * v) ** 0.5 - target * (x * x / u + y * y / v) / 2)
                        for x, y, on in zip(a, b, counted, strict=True)
                    ]
            return [
                on * (x - (target * target if kind == "SD" else target))
                for x, on in zip(values, counted, strict=True)
            ]

        return measure


def _value(measure: Callable[[Weights, Value], Weights], weights: Weights) -> Value:
    """The target at which a quantity has no excess, where the excess is linear in it."""
    at_zero, at_one = (
        sum(w * x for w, x in zip(weights, measure(weights, target), strict=True)) for target in (0, 1)
    )
    return at_zero / (at_zero - at_one)


def holds(ev: Context, fact: Node) -> bool:
    try:
        return bool(ev.truth(fact))
    except NotationError:
        return False
