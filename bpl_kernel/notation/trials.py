"""Seeded worlds in which to test formulas: generic ones to decide, and small ones to show on paper.

Every choice is seeded by the name that it is for. So adding names to a world changes nothing that was
there, which is what lets a sealed key be compared with an answer that uses more names than it does.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from hashlib import blake2b
from itertools import combinations, pairwise
from random import Random

from . import tree as t
from .arithmetic import Budget, Real, show
from .cast import SMOOTH, STEPPED, Cast
from .distributions import FAMILIES
from .errors import NotComputable, TooLarge, Undefined
from .expect import Evaluator
from .setting import Setting, stem_of
from .tree import Name
from .world import Value, World

MAX_OUTCOMES = 1100


def pick(*parts: object) -> int:
    """A 64-bit number that depends only on `parts`, in every process."""
    return int.from_bytes(blake2b(repr(parts).encode(), digest_size=8).digest())


@dataclass(frozen=True)
class Trial:
    style: str  # generic; small or die, for paper; independent or disjoint, to recognise those assumptions
    number: int

    @property
    def on_paper(self) -> bool:
        return self.style in ("small", "die")


def _tidy(value: Fraction) -> int | Fraction:
    return value.numerator if value.denominator == 1 else value


class TrialWorld(World):
    generic = True

    def __init__(self, setting: Setting, cast: Cast, extra: Cast, trial: Trial) -> None:
        super().__init__()
        self.setting, self.cast, self.trial = setting, cast, trial
        self.events = {*cast.events, *extra.events}
        self.laws = sorted({*cast.laws, *extra.laws})
        self.literals = {key: extra.literals for key in extra.variables if key not in cast.variables}
        self._weights: dict[str, Sequence[int]] = {}
        self._supports: dict[str, Sequence[Value]] = {}
        self._choices: dict[tuple[str, str], Value] = {}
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

    def choose(self, count: int, *parts: object) -> int:
        return pick(self.trial.style == "small", self.trial.number, *parts) % count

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
        cast, number = self.cast, self.trial.number
        rng = Random(self.choose(2**62, "support", self.twin(key)))
        crowd = len(cast.variables) + len(cast.events) * 2 / 3
        size = 2 if crowd > 4 else 3 + (crowd <= 1 and number % 2)
        if self.trial.style == "small":
            return [[1, 2], [0, 1], [1, 3], [-1, 2], [0, 2], [-1, 0, 1]][number % 6][: max(size, 2)]
        pool: list[int | Fraction] = list(range(1, 12) if number % 4 == 0 else range(-9, 10))
        if number % 4 == 3:
            pool = [_tidy(Fraction(k, 4)) for k in range(-19, 20)]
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
                chosen.append(_tidy(Fraction(value)))
        return sorted(chosen)

    def hits(self, literals: Sequence[Fraction]) -> list[int | Fraction]:
        """Values on which a comparison turns."""
        names = [Name(key) for key in self.cast.limits if key not in ("x", "y", "z")]
        return [*map(_tidy, literals), *(self.number_for(name, name.key) for name in names)]

    def parents(self) -> dict[str, list[str]]:
        """For each name, the earlier ones that it depends on: all but those that would spoil an independence."""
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
            return self.coupled([*map(Fraction, masses)], parents)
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
        """Shares with these masses that still depend on the first parent, so that nothing is independent unasked."""
        above = [*map(Fraction, (parents and self.named_masses(parents[0])) or [])]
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
                raise NotComputable(
                    f"Nothing says how {a} and {b} vary together.", f"Give {a} ⊥ {b}, if that is so."
                )

    def constant(self, name: Name, key: str) -> Value:
        if (name.role, key) not in self._choices:
            if len(self._choices) > 200:
                self._choices.clear()
            variable = self.setting.symbols.variable_of(name).key
            is_value = name.text in ("x", "y", "z") or variable in self.cast.variables
            if is_value and variable not in self.draws and not self.setting.symbols.stated(name):
                self._choices[name.role, key] = self.value_for(key, variable)
            else:
                self._choices[name.role, key] = self.number_for(name, key)
        return self._choices[name.role, key]

    def value_for(self, key: str, variable: str) -> Value:
        values = self.values(variable)
        return values[(self.choose(720, "value", key.replace("′", "")) + key.count("′")) % len(values)]

    def number_for(self, name: Name, key: str) -> int | Fraction:
        kind, number = self.setting.symbols.kind(name), self.trial.number
        roll = self.choose(10**9, "constant", key)
        place = max("abc".find(key), "μσ".find(key), "pq".find(key), "nk".find(key))
        turn = number + (place if place >= 0 else roll)
        if kind == "count":
            if self.cast.short:
                return 3 - number % 2
            if key == "n" and number >= SMOOTH and number % 3 == 0 and self.cast.literals:
                return min(int(abs(self.cast.literals[roll % len(self.cast.literals)])) + 2, 400)
            return (
                (3, 2, 4, 5)[turn % 4]
                if self.trial.on_paper
                else 3 + (turn * 3) % 5
                if key == "n"
                else 1 + roll % 4
            )
        if kind == "probability":
            if self.trial.on_paper:
                return Fraction(*[(1, 4), (2, 3), (4, 5), (1, 3)][turn % 4])
            return Fraction(1 + roll % 100 if number < SMOOTH or number % 5 else (1, 100)[roll % 2], 101)
        size: int | Fraction = (2, 3, 5, 1, 4)[turn % 5] if self.trial.on_paper else 2 + roll % 11
        if not self.trial.on_paper and number % 4 in (1, 2):
            size = _tidy(Fraction(1 + roll % 47, 13))
        if not self.trial.on_paper and number >= SMOOTH and number % 3 == 1:
            size = 1 + roll % 3
        elif not self.trial.on_paper and number >= 8 and self.cast.literals and (number < 12 or roll % 5 < 2):
            literals = [abs(literal) for literal in self.cast.literals]
            beyond = 2 * max(literals) + 1 + roll % 3
            size = _tidy(beyond if number < 12 else literals[roll % len(literals)] * (1 + roll % 3)) or size
        # a, b and c go through every combination of signs in eight trials.
        negative = number >> place & 1 if place >= 0 else number % 4 > 0 and roll // 7 % 2
        return -size if negative and kind != "positive" else size

    def candidates(self, name: Name, variable: str) -> Sequence[Value]:
        if self.setting.symbols.kind(name) in ("probability", "positive"):
            return [self.number_for(name, f"{name.key}{k}") for k in range(3)]
        return self.values(variable)

    def function(self, name: Name, key: str, arguments: Sequence[Real]) -> Real:
        c = self.coefficients(name, key)
        x = arguments[0] + sum((k + 2) * a + a * arguments[0] for k, a in enumerate(arguments[1:]))
        if name.text == "D" or self.setting.symbols.kinds.get(name.text) == "probability":  # a discriminator
            return Fraction(1) / (1 + c[0] + (x - c[1]) ** 2)
        if self.trial.on_paper:
            return x * x + c[0]
        bump = Fraction(c[3]) / (1 + (x - c[2]) ** 2)
        return c[0] + (x + c[1]) ** 2 + bump if self.trial.number % 2 == 0 else c[0] - c[1] * x + x**3 - bump

    def coefficients(self, name: Name, key: str) -> list[int]:
        if self.trial.on_paper:
            return [1 + ("fDgh".find(key) if key in "fDgh" else self.choose(9, key)), 0, 0, 0]
        roll = self.choose(10**12, "function", key)
        return [1 + roll % 97, 1 + roll // 100 % 7, roll // 1000 % 5, 1 + roll // 10**4 % 89]

    def tell_function(self, name: Name, key: str) -> str:
        if not self.trial.on_paper:
            return f"{key} is a curved function"
        shift = self.coefficients(name, key)[0]
        return f"{key}(t) = 1/(t² + {shift + 1})" if name.text == "D" else f"{key}(t) = t² + {shift}"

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


_DIE_EVENTS: list[tuple[str, Callable[[int], Value]]] = [
    ("even", lambda roll: roll % 2 == 0),
    ("at least 5", lambda roll: roll >= 5),
    ("at least 4", lambda roll: roll >= 4),
    ("at most 4", lambda roll: roll <= 4),
    ("a multiple of 3", lambda roll: roll % 3 == 0),
    ("at least 2", lambda roll: roll >= 2),
    ("at most 2", lambda roll: roll <= 2),
]
_DIE_VARIABLES: list[tuple[str, Callable[[int], Value]]] = [
    ("the roll", lambda roll: roll),
    ("1 if the roll is even and 0 if it is odd", lambda roll: 1 - roll % 2),
    ("1 if the roll is at least 4 and 0 if not", lambda roll: int(roll >= 4)),
    ("2 if the roll is at least 5 and 1 if not", lambda roll: 1 + (roll >= 5)),
    ("the roll minus 3", lambda roll: roll - 3),
]


class DieWorld(TrialWorld):
    """One roll of a fair die, for formulas about which nothing is given."""

    def build(self) -> None:
        self.meanings = {}
        number = self.trial.number
        for choices, keys in (
            (_DIE_EVENTS, [key for key in self.names if key in self.events]),
            (_DIE_VARIABLES, [key for key in self.names if key not in self.events]),
        ):
            order = (
                Random(number).sample(choices, len(choices))
                if number > 1
                else choices[:1] + choices[number + 1 :]
            )
            self.meanings |= {key: order[position % len(order)] for position, key in enumerate(keys)}
        self.rows = [tuple(self.meanings[key][1](roll) for key in self.names) for roll in range(1, 7)]

    def values(self, key: str) -> Sequence[Value]:
        return sorted(World.values(self, key)) if key in self.names else range(1, 7)

    def value_for(self, key: str, variable: str) -> Value:
        roll = (5 + 3 * self.trial.number + (self.choose(6, key) if len(key) > 1 else 0)) % 6
        return self.rows[roll][self.column(variable)] if variable in self.own else roll + 1

    def weigh(self, law: str) -> Sequence[int]:
        if law != "p":
            raise Undefined("A fair die has one distribution.")
        return [1] * 6

    def tell(self) -> list[str]:
        told = [
            f"{k} is “{text}”" if k in self.events else f"{k} is {text}"
            for k, (text, _) in self.meanings.items()
        ]
        return ["roll a die", *told] if told else []


@lru_cache(maxsize=600)
def world_for(setting: Setting, cast: Cast, extra: Cast, trial: Trial) -> TrialWorld | None:
    """The world of one trial, or None if it cannot satisfy what is given."""
    try:
        world = (DieWorld if trial.style == "die" else TrialWorld)(setting, cast, extra, trial)
        evaluator = Evaluator(world, setting.symbols, Budget())
        return world if all(evaluator.guarded(setting.expand(c)) for c in setting.conditions) else None
    except Undefined:
        return None
