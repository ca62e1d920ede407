"""Builds a trial's finite probability space: each name's values, and weights that obey what is given."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, product
from random import Random

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Value
from bpl_kernel.notation.arithmetic.scalars import Scalar, tidy, to_float
from bpl_kernel.notation.errors import NotationError, TooLarge
from bpl_kernel.notation.models.constants import array_for
from bpl_kernel.notation.models.facts import Rows, holds, instances
from bpl_kernel.notation.models.fitting import fit
from bpl_kernel.notation.models.plan import STEPPED, Plan
from bpl_kernel.notation.models.trial import Exact, Rejected, Trial
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.values.context import Context
from bpl_kernel.notation.values.table import LawKey, Row, Table

MAX_OUTCOMES = 1100
Atoms = Sequence[tuple[str, str]]  # each random name's key and kind
_SMALL: list[list[Exact]] = [[1, 2], [0, 1], [1, 3], [-1, 2], [0, 2], [-1, 0, 1]]
_SPARE = [Fraction(k, 7) for k in (1, 3, 6, 4, -2, -5, 9, 12)] + [Fraction(k) for k in range(-3, 30)]


class Builder:
    """`seed` stands in for the names when several variables are to have one distribution."""

    def __init__(self, ev: Context, plan: Plan, trial: Trial, own: Atoms, seed: str = "") -> None:
        self.ev, self.plan, self.trial, self.own, self.seed = ev, plan, trial, own, seed
        self.setting = ev.world.setting
        self.keys = [key for key, _ in own]
        self.crowd = sum(2 / 3 if kind == "event" else 1 for _, kind in own)

    def about(self, facts: Iterable[Node], keys: Sequence[str]) -> list[Node]:
        return [instance for fact in facts for instance in instances(self.ev, fact, keys)]

    def support(self, key: str, kind: str) -> Sequence[Value]:
        if kind == "event":
            return True, False
        trial, name = self.trial, self.seed or key
        size = (
            3
            if self.plan.lists_values
            else 2
            if self.crowd > 4
            else 3 + (self.crowd <= 1 and trial.number % 2)
        )
        if kind == "random vector":
            shape = self.ev.world.shape(
                self.ev, Name(key.partition("_")[0], kind, index=(t.OPEN,) * ("_" in key))
            )
            return [
                array_for(trial, self.plan, kind, f"{name} {at}", shape)
                for at in range(max(size, shape[0] + (self.crowd <= 2)))
            ]
        limits = self.about(self.setting.always, [key]) if self.setting.always else []
        stated = self.about(self.setting.values, [key]) if self.setting.values else []
        wanted = dict(trial.supports).get(key) or dict(trial.supports).get(key.partition("_")[0] + "_")
        if not limits and not stated:
            return wanted or sorted(self.pool(name, size)[:size])
        listed = [
            x
            for fact in limits
            if isinstance(fact, t.Relation)
            and getattr(fact.sides[-1], "brackets", "") == "{}"
            and t.INFINITY not in fact.nodes
            for x in self.ev.value(fact.sides[-1]).items
        ]
        offered = [
            *(wanted or ()),
            *self.demanded(stated, name),
            *self.pool(name, size)[: size - 1],
            *self.ends(limits, name),
            *self.pool(name, size),
            *_SPARE,
        ]
        found = []
        for value in dict.fromkeys(listed or map(tidy, offered)):
            with self.ev.binding({key: value}, random=True):
                found += [value] if all(holds(self.ev, fact) for fact in limits) else []
            if not listed and len(found) >= max(
                size, len(wanted or ()), 3 + len(stated) // 2 if stated else 0
            ):
                break
        return sorted(found[:12])

    def pool(self, name: str, size: int) -> list[Exact]:
        trial, number = self.trial, self.trial.number
        if trial.style == "small":
            return [*_SMALL[number % 6], 5][: 3 if self.plan.lists_values else len(_SMALL[number % 6])]
        values: Sequence[Exact] = range(1, 12) if number % 4 == 0 else range(-9, 10)
        if trial.style == "far":
            values = [
                tidy(self.plan.far * k * (3 if number % 4 < 3 else Fraction(1, 99) / self.plan.far**2))
                for k in values
            ]
        elif trial.style == "nice" or (self.plan.trials == STEPPED and number % 2):
            values = range(-1, 4) if number % 4 == 3 else range(5)
        elif number % 4 == 3:
            values = [tidy(Fraction(k, 4)) for k in range(-19, 20)]
        return Random(trial.roll("support", name)).sample(values, min(len(values), size + 2))

    def constants_in(self, facts: Sequence[Node]) -> list[Fraction]:
        relations = [
            node for fact in facts for node in fact.nodes if isinstance(node, t.Relation) and node.loose
        ]
        sides = [
            part
            for relation in relations
            for side in relation.sides
            for part in (side.items if isinstance(side, t.Collection) else [side])
        ]
        found = []
        for side in sides:
            try:
                found += (
                    [] if side.loose else [Fraction(to_float(self.ev.scalar(side))).limit_denominator(10**5)]
                )
            except NotationError:
                continue
        return sorted(set(found))

    def ends(self, limits: Sequence[Node], name: str) -> Iterator[Exact]:
        """Values at, between and beyond the numbers that bound a variable."""
        marks, rng = self.constants_in(limits), Random(self.trial.roll("ends", name))
        yield from marks[self.trial.number % 2 :: 2] if self.trial.number % 3 else ()
        for _ in range(4):
            yield from (a + (b - a) * Fraction(rng.randrange(1, 10), 10) for a, b in pairwise(marks))
            yield from (mark + way * rng.randrange(1, 9) for mark in marks for way in (1, -1))

    def demanded(self, stated: Sequence[Node], name: str) -> Iterator[Exact]:
        """Values among which the stated mean, variance and probabilities can be met."""
        rng = Random(self.trial.roll("demanded", name))
        for mark in self.constants_in(stated):
            yield from (mark, mark + rng.randrange(1, 4), mark - rng.randrange(1, 4))
        targets: dict[str, float] = {}
        for fact in stated:
            for quantity, value in (
                (fact.children, fact.children[::-1]) if getattr(fact, "operators", ()) == ("=",) else ()
            ):
                if isinstance(quantity, t.Moment) and not any(
                    isinstance(n, t.Moment | t.Probability) for n in value.nodes
                ):
                    inside = quantity.arguments[0]
                    kind = (
                        quantity.kind
                        if isinstance(inside, Name)
                        else "square"
                        if getattr(inside, "exponent", None) == t.TWO
                        else ""
                    )
                    targets[kind] = to_float(self.ev.scalar(value))
        if targets.keys() & {"E", "Var", "SD", "square"}:
            mean = Fraction(
                targets.get("E", 0 if "square" in targets else rng.randrange(-2, 6))
            ).limit_denominator(1000)
            variance = (
                targets.get("Var")
                or targets.get("SD", 0) ** 2
                or targets.get("square", mean * mean + 1 + mean * mean / 9) - mean * mean
            )
            spread = Fraction(f"{math.sqrt(max(variance, -variance)):.2g}")
            for low, high in ((-22, -14), (14, 26), (-5, 6), (30, 60)):
                yield mean + spread * Fraction(rng.randrange(low, high), 10)
            yield from (0, mean / 3)

    def shares(self, count: int, *label: object) -> list[int]:
        """`count` weights with a fixed total, so that a name added later leaves the others' weights alone."""
        trial = self.trial
        total = (
            max(count + 1, (4, 5, 4, 6, 5, 3)[trial.number % 6])
            if trial.style == "small"
            else 997
            if count < 200
            else 99991
        )
        rng = Random(trial.roll("weights", *label))
        if trial.style == "far" and count < 200:
            small = [rng.randrange(1, 9) for _ in range(count)]
            small[rng.randrange(count)] += int(self.plan.far * 100 + 10**5) * 20 - sum(small)
            return small
        return [b - a for a, b in pairwise([0, *sorted(rng.sample(range(1, total), count - 1)), total])]

    def start(self, law: str, supports: Sequence[Sequence[Value]]) -> list[int]:
        if self.trial.style == "independent":
            columns = [
                self.shares(len(values), law, key) for key, values in zip(self.keys, supports, strict=True)
            ]
            return [math.prod(cell) for cell in product(*columns)]
        count = math.prod(map(len, supports))
        if self.trial.style != "small":
            return self.shares(count, law, self.seed or self.keys)
        weights = [1]
        for key, values in zip(self.keys, supports, strict=True):
            weights = [
                w * share
                for at, w in enumerate(weights)
                for share in self.shares(len(values), law, self.seed or key, at)
            ]
        return weights

    def build(self, extra: Atoms = ()) -> Table:
        """The names in `extra` depend on all the others, and change nothing about them."""
        supports = [self.support(*atom) for atom in self.own]
        later = [self.support(*atom) for atom in extra]
        if self.trial.style == "constant":
            supports, later = ([values[-1:] for values in group] for group in (supports, later))
        if math.prod(map(len, supports + later)) > MAX_OUTCOMES:
            raise TooLarge("This has too many events and random variables to test.", "Use fewer of them.")
        rows: list[Row] = list(product(*supports))
        certain = list(self.about(self.setting.always, self.keys)) if self.setting.always else []
        kept = Rows(self.ev, self.keys, rows).happens(certain) if certain else [True] * len(rows)
        if self.trial.style == "disjoint":
            kept = [keep and sum(x is True for x in row) < 2 for keep, row in zip(kept, rows, strict=True)]
        rows = [row for row, keep in zip(rows, kept, strict=True) if keep]
        if not rows:
            raise Rejected(certain[0] if certain else None)
        known: dict[str, Sequence[Scalar]] = {}

        def plain(law: str) -> Sequence[Scalar]:
            if law not in known:
                if len(known) > 60:
                    raise TooLarge("This has too many different distributions to test.", "Use fewer of them.")
                weights = self.obeying(
                    [w for w, keep in zip(self.start(law, supports), kept, strict=True) if keep], rows, law
                )
                for (key, _), values in zip(extra, later, strict=True):
                    weights = [
                        w * share
                        for at, w in enumerate(weights)
                        for share in self.shares(len(values), law, key, at)
                    ]
                known[law] = weights
            return known[law]

        spread = math.prod(map(len, later))

        def weigh(law: LawKey) -> Sequence[Scalar]:
            if not law.parameters:
                return plain(law.name)
            shift = sum(x * (at + 1) for at, x in enumerate(law.parameters))
            rolls = [self.trial.roll("parameter", law.name, at // spread) for at in range(len(rows) * spread)]
            return [
                w * (1 + (shift - roll % 7 + 3) * (shift - roll % 7 + 3) * (1 + roll // 7 % 3))
                for w, roll in zip(plain(law.name + ";"), rolls, strict=True)
            ]

        plain("p")
        return Table(
            [*self.keys, *(key for key, _ in extra)],
            [(*row, *more) for row in rows for more in product(*later)],
            weigh,
        )

    def obeying(self, start: Sequence[int], rows: Sequence[Row], law: str) -> Sequence[Scalar]:
        if not (self.setting.independent or self.setting.values):
            return start
        view = Rows(self.ev, self.keys, rows)
        statements = [
            fact for fact in self.about(self.within(), self.keys) if isinstance(fact, t.Independent)
        ]
        stated = [
            f
            for f in self.about(self.setting.values, self.keys)
            if isinstance(f, t.Relation) and f.operators == ("=",) and law == "p"
        ]
        aparts = [apart for statement in statements for apart in view.aparts(statement)]
        if not aparts and not stated:
            return start
        try:
            fitted = fit(start, aparts, [view.excess(fact) for fact in stated])
        except Rejected:
            fitted = None
        if fitted is None:
            raise Rejected((stated or statements)[0])
        return fitted

    def within(self) -> Iterator[t.Independent]:
        """Each given independence, without the sides that are not about this table's names."""
        stems = {key.partition("_")[0] for key in self.keys}

        def ours(part: Node) -> bool:
            return any(
                (name.stem in stems and (name.addressed or name.key in self.keys))
                or name.stem in self.setting.defined
                for name in part.names
            )

        for statement in self.setting.independent:
            trimmed = (
                t.Collection("()", tuple(filter(ours, side.items)))
                if isinstance(side, t.Collection)
                else side
                for side in statement.sides
            )
            sides = tuple(filter(ours, trimmed))
            if (
                len(sides) == 1
                and isinstance(sides[0], Name)
                and sides[0].addressed
                and len(statement.sides) == 1
            ):
                members = [key for key in self.keys if key.startswith(f"{sides[0].stem}_")]
                sides = tuple(replace(sides[0], index=(t.Text(key.partition("_")[2]),)) for key in members)
            if len(sides) > 1 or any(isinstance(side, t.Big) for side in sides):
                yield replace(statement, sides=sides)
