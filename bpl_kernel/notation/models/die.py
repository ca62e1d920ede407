"""One roll of a fair die: a world in which a counterexample can be checked on paper."""

from collections.abc import Callable, Sequence
from random import Random

from bpl_kernel.notation.arithmetic.arrays import Value
from bpl_kernel.notation.errors import Undefined
from bpl_kernel.notation.models.tables import Atoms
from bpl_kernel.notation.models.world import TrialWorld
from bpl_kernel.notation.values.table import LawKey, Table

Meaning = tuple[str, Callable[[int], Value]]
_EVENTS: list[Meaning] = [
    ("even", lambda roll: roll % 2 == 0),
    ("at least 5", lambda roll: roll >= 5),
    ("at least 4", lambda roll: roll >= 4),
    ("at most 4", lambda roll: roll <= 4),
    ("a multiple of 3", lambda roll: roll % 3 == 0),
    ("at least 2", lambda roll: roll >= 2),
    ("at most 2", lambda roll: roll <= 2),
]
_VARIABLES: list[Meaning] = [
    ("the roll", lambda roll: roll),
    ("1 if the roll is even and 0 if it is odd", lambda roll: 1 - roll % 2),
    ("1 if the roll is at least 4 and 0 if not", lambda roll: int(roll >= 4)),
    ("2 if the roll is at least 5 and 1 if not", lambda roll: 1 + (roll >= 5)),
    ("the roll minus 3", lambda roll: roll - 3),
]


def _fair(law: LawKey) -> Sequence[int]:
    if law != LawKey():
        raise Undefined("A fair die has one distribution.")
    return [1] * 6


class DieWorld(TrialWorld):
    """For formulas about whose random names nothing is given."""

    def build(self, extra: Atoms) -> Table:
        atoms, number = [*self.trial.atoms, *extra], self.trial.number
        self.meanings: dict[str, Meaning] = {}
        for choices, kind in ((_EVENTS, "event"), (_VARIABLES, "variable")):
            order = (
                Random(number).sample(choices, len(choices))
                if number > 1
                else choices[:1] + choices[number + 1 :]
            )
            keys = [key for key, own in atoms if (own == "event") == (kind == "event")]
            self.meanings |= {key: order[at % len(order)] for at, key in enumerate(keys)}
        keys = [key for key, _ in atoms]
        return Table(
            keys, [tuple(self.meanings[key][1](roll) for key in keys) for roll in range(1, 7)], _fair
        )

    def outcome_rows(self) -> list[tuple[Value, ...]]:
        return list(self.table.rows)

    def story(self) -> list[str]:
        told = [
            f"{key} is “{text}”" if type(rule(1)) is bool else f"{key} is {text}"
            for key, (text, rule) in self.meanings.items()
        ]
        return ["roll a die", *told]
