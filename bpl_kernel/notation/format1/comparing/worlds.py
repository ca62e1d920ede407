"""The world of each trial: a generic one to decide, or a die to show a difference on paper."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from random import Random

from bpl_kernel.notation.errors import Undefined
from bpl_kernel.notation.format1.comparing.cast import Cast
from bpl_kernel.notation.format1.comparing.choices import Trial
from bpl_kernel.notation.format1.comparing.trials import TrialWorld
from bpl_kernel.notation.format1.setting import Setting
from bpl_kernel.notation.format1.tree import Distribution
from bpl_kernel.notation.format1.values.arithmetic import Budget
from bpl_kernel.notation.format1.values.expect import Evaluator
from bpl_kernel.notation.format1.values.world import Value, World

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
        self.meanings: dict[str, tuple[str, Callable[[int], Value]]] = {}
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


def _build(setting: Setting, cast: Cast, extra: Cast, trial: Trial) -> TrialWorld | None:
    try:
        world = (DieWorld if trial.style == "die" else TrialWorld)(setting, cast, extra, trial)
        evaluator = Evaluator(world, setting.symbols, Budget())
        for draw in setting.draws:  # given X ∼ U(a, b), a is below b, whether or not a formula uses X
            if isinstance(draw.source, Distribution) and not draw.source.loose:
                evaluator.parameters(draw.source)
        return world if all(evaluator.guarded(setting.expand(c)) for c in setting.conditions) else None
    except Undefined:
        return None


_small, _large = lru_cache(maxsize=600)(_build), lru_cache(maxsize=6)(_build)


def world_for(setting: Setting, cast: Cast, extra: Cast, trial: Trial) -> TrialWorld | None:
    """The world of one trial, or None if it cannot satisfy what is given. Few large ones are kept."""
    names = len({*cast.events, *cast.variables, *extra.events, *extra.variables})
    return (_small if names <= 4 else _large)(setting, cast, extra, trial)
