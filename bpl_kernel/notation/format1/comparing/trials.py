"""A seeded probability space that has the names of a cast, and obeys what is given and nothing more."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, pairwise
from random import Random

from bpl_kernel.notation.errors import NoJoint, TooLarge, Undefined
from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.comparing.cast import SMOOTH, STEPPED, Cast
from bpl_kernel.notation.format1.comparing.choices import Choices, Trial, tidy
from bpl_kernel.notation.format1.setting import Setting, stem_of
from bpl_kernel.notation.format1.tree import Name
from bpl_kernel.notation.format1.values.arithmetic import Budget, Real, show
from bpl_kernel.notation.format1.values.distributions import FAMILIES
from bpl_kernel.notation.format1.values.expect import Evaluator
from bpl_kernel.notation.format1.values.world import Value

MAX_OUTCOMES = 1100


class TrialWorld(Choices):
    def __init__(self, setting: Setting, cast: Cast, extra: Cast, trial: Trial) -> None:
        super().__init__(setting, cast, trial)
        self.events = {*cast.events, *extra.events}
        self.laws = sorted({*cast.laws, *extra.laws})
        self.literals = {key: extra.literals for key in extra.variables if key not in cast.variables}
        self._weights: dict[str, Sequence[int]] = {}
        self._supports: dict[str, Sequence[Value]] = {}
        own = sorted({*cast.events, *cast.variables}, key=self.precedence)
        later = sorted({*extra.events, *extra.variables} - set(own), key=self.precedence)
        for key in own + later:
            draw = setting.draw_of(key)
            if draw and isinstance(draw.source, t.Distribution) and self.has_no_column(draw.source):
                self.draws[key] = t.Draw((Name(key, "random"),), draw.source)
        self.own = tuple(key for key in own if key not in self.draws)
        self.names = self.own + tuple(key for key in later if key not in self.draws)
        self.build()

    def has_no_column(self, distribution: t.Distribution) -> bool:
        return FAMILIES[distribution.family].moment is not None

    def precedence(self, key: str) -> tuple[bool, bool, bool, str]:
        """Names about which something is given come first, so that the rest can depend on them."""
        statements = self.setting.independent
        conditioned = any(name.key == key for s in statements for part in s.given for name in part.loose)
        mentioned = any(name.key == key for statement in statements for name in statement.loose)
        return self.setting.draw_of(key) is None, not conditioned, not mentioned, key

    def build(self) -> None:
        rows: list[tuple[Value, ...]] = [()]
        for key in self.names:
            values = self.values(key)
            if len(rows) * len(values) > MAX_OUTCOMES:
                raise TooLarge("This has too many events and random variables to test.", "Use fewer of them.")
            rows = [(*row, value) for row in rows for value in values]
        evaluator = Evaluator(self, self.setting.symbols, Budget())
        self.kept = []
        for row in rows:
            evaluator.outcome = dict(zip(self.names, row, strict=True))
            overlap = (
                self.trial.style == "disjoint" and sum(evaluator.outcome[k] is True for k in self.own) > 1
            )
            self.kept.append(not overlap and all(map(evaluator.guarded, self.setting.always)))
        self.rows = [row for row, kept in zip(rows, self.kept, strict=True) if kept]
        if not self.rows:
            raise Undefined("Nothing can happen, given what is given.")

    def named_masses(self, key: str) -> list[Real] | None:
        draw = self.setting.draw_of(key)
        if not draw or not isinstance(draw.source, t.Distribution) or FAMILIES[draw.source.family].moment:
            return None
        evaluator = Evaluator(self, self.setting.symbols, Budget())
        family, parameters = FAMILIES[draw.source.family], evaluator.parameters(draw.source)
        last = int(family.reach(*parameters)[1])
        evaluator.budget.spend(last * 1000)
        return [family.density(evaluator.calculator, k, *parameters) for k in range(last + 1)]

    def twin(self, key: str) -> str:
        """The name whose choices `key` shares: variables drawn from one distribution are alike."""
        draw = self.setting.draw_of(key)
        return stem_of(draw.targets[0].names[0].key) if draw and draw.targets[0].names else key

    def values(self, key: str) -> Sequence[Value]:
        if key not in self._supports:
            self._supports[key] = (True, False) if key in self.events else self.support(key)
        return self._supports[key]

    def support(self, key: str) -> Sequence[Value]:
        if masses := self.named_masses(key):
            return range(len(masses))
        if listed := self.setting.values_listed(key):
            return [tidy(value) for value in listed]
        cast, number = self.cast, self.trial.number
        rng = Random(self.choose(2**62, "support", self.twin(key)))
        crowd = len(cast.variables) + len(cast.events) * 2 / 3
        size = 2 if crowd > 4 else 3 + (crowd <= 1 and number % 2)
        if self.trial.style == "small":
            return [[1, 2], [0, 1], [1, 3], [-1, 2], [0, 2], [-1, 0, 1]][number % 6][: max(size, 2)]
        pool: list[int | Fraction] = list(range(1, 12) if number % 4 == 0 else range(-9, 10))
        if number % 4 == 3:
            pool = [tidy(Fraction(k, 4)) for k in range(-19, 20)]
        chosen: list[int | Fraction] = []
        if cast.trials == STEPPED or cast.literals or self.literals.get(key):
            size += 2 * (crowd <= 1)
            hits = self.hits(self.literals.get(key) or cast.literals)
            near = [
                h + step for h in hits for step in (-1, 1, Fraction(1, 2), Fraction(-1, 2), -2 * h, h, -2)
            ]
            near += [Fraction(a + b, 2) for a, b in pairwise(sorted(hits))] * 3
            pool = [*range(-2, 5), *hits] if number % 3 == 1 else [*hits * 3, *near, *pool[::3]]
            chosen = [hits[number // 2 % len(hits)]] if hits and number % 3 != 2 else []
        for value in rng.sample(pool, len(pool)):
            if len(chosen) < size and value not in chosen:
                chosen.append(tidy(Fraction(value)))
        return sorted(chosen)

    def hits(self, literals: Sequence[Fraction]) -> list[int | Fraction]:
        """Values on which a comparison turns."""
        names = [Name(key) for key in self.cast.limits if key not in ("x", "y", "z")]
        return [*map(tidy, literals), *(self.number_for(name, name.key) for name in names)]

    def parents(self) -> dict[str, list[str]]:
        """The earlier names that each name depends on: all but those that would spoil an independence."""
        parents: dict[str, list[str]] = {}
        ancestors: dict[str, set[str]] = {}
        for key in self.names:
            barred: set[str] = set()
            for other, above in ancestors.items():
                if (given := self.setting.separates(key, other)) is not None:
                    barred |= above - given
            alone = self.trial.style == "independent" and key in self.own
            parents[key] = (
                [] if alone else [other for other, above in ancestors.items() if not above & barred]
            )
            ancestors[key] = {key}.union(*(ancestors[parent] for parent in parents[key]))
        return parents

    def weights(self, law: str) -> Sequence[int]:
        if law not in self._weights:
            if len(self._weights) * len(self.rows) > 6000 or len(self._weights) > 200:
                raise TooLarge("This has too many different distributions to test.", "Use fewer of them.")
            self._weights[law] = self.weigh(law)
        return self._weights[law]

    def weigh(self, law: str) -> Sequence[int]:
        weighted: list[tuple[tuple[int, ...], int]] = [((), 1)]
        for key, parents in self.parents().items():
            columns = [self.names.index(parent) for parent in parents]
            shares = self.shares(law, key, parents)
            weighted = [
                ((*row, position), weight * share)
                for row, weight in weighted
                for position, share in enumerate(shares(tuple([row[column] for column in columns])))
            ]
        return [weight for (_, weight), kept in zip(weighted, self.kept, strict=True) if kept]

    def shares(self, law: str, key: str, parents: list[str]) -> Callable[[tuple[int, ...]], Sequence[int]]:
        """The weights of the values of `key`, for each combination of its parents'. They have one total."""
        size = len(self.values(key))
        if law == "p" and (masses := self.named_masses(key)):
            return self.coupled([Fraction(mass) for mass in masses], parents)
        draw = self.setting.draw_of(key)
        seed = draw.source.name.key if draw and law == "p" and isinstance(draw.source, t.Law) else law
        rng = Random(self.choose(2**62, "weights", seed, self.twin(key)))
        total = (4, 5, 4, 6, 5, 3)[self.trial.number % 6] if self.trial.style == "small" else 997
        skewed = self.trial.number >= SMOOTH and self.trial.number % 5 == 0 and not self.trial.on_paper

        @lru_cache(maxsize=None)  # noqa: UP033
        def split(_: tuple[int, ...]) -> Sequence[int]:
            cuts = rng.sample(
                [*range(1, 9), *range(total - 8, total)] if skewed else range(1, total), size - 1
            )
            return [b - a for a, b in pairwise([0, *sorted(cuts), total])]

        return (lambda _: split(())) if draw else split

    def coupled(
        self, masses: list[Fraction], parents: list[str]
    ) -> Callable[[tuple[int, ...]], Sequence[int]]:
        """Shares with these masses that depend on the first parent: nothing is independent unasked."""
        above = [Fraction(mass) for mass in (self.named_masses(parents[0]) if parents else None) or []]
        tilts = [above[1], -above[0]] if len(above) > 1 and len(masses) > 1 else []
        rows = [
            [masses[0] + step, masses[1] - step, *masses[2:]]
            for step in (min(masses[:2]) * x / 2 for x in tilts)
        ]
        rows.append(masses)
        scale = math.lcm(*(mass.denominator for row in rows for mass in row))
        whole = [[int(mass * scale) for mass in row] for row in rows]
        return lambda cell: whole[min(cell[0], len(tilts))] if cell else whole[-1]

    def check_joint(self, keys: Sequence[str]) -> None:
        for a, b in combinations(sorted(set(keys)), 2):
            if (a in self.draws or b in self.draws) and self.setting.separates(a, b) is None:
                raise NoJoint(
                    f"Nothing says how {a} and {b} vary together.", f"Give {a} ⊥ {b}, if that is so."
                )

    def tell(self) -> list[str]:
        """The outcomes and their probabilities, in words."""
        told = [f"{key} has its given distribution" for key in self.draws]
        if not self.names:
            return told

        def outcome(row: tuple[Value, ...]) -> str:
            pairs = zip(self.names, row, strict=True)
            parts = [("" if x else "not ") + k if k in self.events else f"{k} = {show(x)}" for k, x in pairs]  # type: ignore[arg-type]
            return f"({', '.join(parts)})" if len(parts) > 1 else parts[0]

        if len(self.rows) > 18:
            return [f"{', '.join(self.names)} depend on each other", *told]
        lists = []
        for law in self.laws or ["p"]:
            weights = self.weights(law)
            under = f" under {law}" if self.laws not in ([], ["p"]) else ""
            lists.append(", ".join(show(Fraction(weight, sum(weights))) for weight in weights) + under)
        return [
            f"the outcomes {', '.join(map(outcome, self.rows))} have probabilities {' and '.join(lists)}",
            *told,
        ]
