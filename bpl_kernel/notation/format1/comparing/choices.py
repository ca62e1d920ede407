"""The seeded constants and functions of a trial.

Every choice is seeded by the name that it is for. So adding names to a world changes nothing that was
there, which is what lets a sealed key be compared with an answer that uses more names than it does.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from hashlib import blake2b

from bpl_kernel.notation.format1.comparing.cast import SMOOTH, Cast
from bpl_kernel.notation.format1.setting import Setting
from bpl_kernel.notation.format1.tree import Name
from bpl_kernel.notation.format1.values.arithmetic import Real
from bpl_kernel.notation.format1.values.world import Value, World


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


def tidy(value: Fraction) -> int | Fraction:
    return value.numerator if value.denominator == 1 else value


class Choices(World):
    generic = True

    def __init__(self, setting: Setting, cast: Cast, trial: Trial) -> None:
        super().__init__()
        self.setting, self.cast, self.trial = setting, cast, trial
        self._choices: dict[tuple[str, str], Value] = {}

    def choose(self, count: int, *parts: object) -> int:
        return pick(self.trial.style == "small", self.trial.number, *parts) % count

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
            size = tidy(Fraction(1 + roll % 47, 13))
        if not self.trial.on_paper and number >= SMOOTH and number % 3 == 1:
            size = 1 + roll % 3
        elif not self.trial.on_paper and number >= 8 and self.cast.literals and (number < 12 or roll % 5 < 2):
            literals = [abs(literal) for literal in self.cast.literals]
            beyond = 2 * max(literals) + 1 + roll % 3
            size = tidy(beyond if number < 12 else literals[roll % len(literals)] * (1 + roll % 3)) or size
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
