"""A probability space that a student has written as a BPL record."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction

from bpl_kernel.notation.errors import NotationError, NotComputable, TooLarge
from bpl_kernel.notation.format1.reading.spellings import GREEK
from bpl_kernel.notation.format1.tree import OUTCOME, Name
from bpl_kernel.notation.format1.values.world import Value, World

MAX_OUTCOMES = 10_000
Field = Value | Sequence[Value]

_PROBABILITIES = (
    "p",
    "P",
    "prob",
    "probs",
    "probability",
    "probabilities",
    "pmf",
    "mass",
    "weight",
    "weights",
    "w",
)
_OUTCOMES = ("Ω", "ω", "omega", "Omega", "outcome", "outcomes")
_EXAMPLE = 'Write a record such as ["p":6⍴1r6 "A":[0 1 0 1 0 1] "X":1+⍳6].'


def _exact(x: Value) -> Value:
    """The fraction that a float such as 1÷6 or 0.3 stands for."""
    if not isinstance(x, float):
        return x
    if not math.isfinite(x):
        raise NotationError("A space cannot hold an infinity or a NaN.", _EXAMPLE)
    near = Fraction(x).limit_denominator(10**6)
    value = near if math.isclose(near, x, rel_tol=1e-14) else Fraction(x)
    return value.numerator if value.denominator == 1 else value


def _is_law(column: Sequence[Value]) -> bool:
    numbers = [x for x in column if not isinstance(x, str | bool) and x >= 0]
    return len(numbers) == len(column) and math.isclose(sum(numbers), 1)


def _key(field: str) -> str:
    """The key of the name that a field spells: p_theta is p_θ."""
    return OUTCOME.key if field in _OUTCOMES else "_".join(GREEK.get(part, part) for part in field.split("_"))


class Space(World):
    """With no record, it is the space in which only named distributions and plain numbers have values."""

    def __init__(self, name: str = "", record: Mapping[str, Field] | None = None) -> None:
        super().__init__()
        self.name = name
        self.constants: dict[str, Value] = {}
        self.fields: dict[str, str] = {}  # the field that holds each key
        self.code: dict[str, str] = {}  # BPL for each key that is not simply a field
        self.laws: dict[str, Sequence[Value]] = {}
        self.columns: dict[str, Sequence[Value]] = {}
        self.mass_field: str | None = None  # None if the outcomes are equally likely
        if record is None:
            return
        for field, value in record.items():
            self.fields[_key(field)] = field
            if isinstance(value, str) or not isinstance(value, Sequence):
                self.constants[_key(field)] = _exact(value)
            elif len(value) > MAX_OUTCOMES:
                raise TooLarge(
                    f"{name}.{field} has more than {MAX_OUTCOMES:,} outcomes.", "Use a smaller space."
                )
            else:
                self.columns[_key(field)] = [_exact(x) for x in value]
        self.settle(self.probabilities())

    def probabilities(self) -> str | None:
        """The field that holds the probabilities: by its name, or as the only one that sums to 1."""
        named = [key for key in _PROBABILITIES if key in self.columns]
        if named and not _is_law(self.columns[named[0]]) and named[0] not in ("w", "weight", "mass"):
            column = self.columns[named[0]]
            numbers = [x for x in column if not isinstance(x, str)]
            fault = (
                f"sum to {float(sum(numbers)):.6g}"
                if numbers and min(numbers) >= 0
                else "include other things"
            )
            problem = f"Probabilities are from 0 to 1 and sum to 1. Those in {self.field(named[0])} {fault}."
            raise NotationError(problem, "Correct them, or divide them by their sum.")
        laws = [
            key
            for key, column in self.columns.items()
            if _is_law(column) and (key in named or key[0] in "pq" or 1 not in column)
        ]
        plain = [key for key in laws if key != "q" and not key.startswith(("p_", "q_"))]
        self.laws = {key: self.columns[key] for key in laws}
        return next((key for key in named if key in laws), plain[0] if len(plain) == 1 else None)

    def settle(self, chosen: str | None) -> None:
        outcomes = self.columns.get(OUTCOME.key)
        sizes = [len(column) for column in self.columns.values()]
        if not any(sizes):
            raise NotationError(f"{self.name} has no vector with an item for each outcome.", _EXAMPLE)
        size = len(self.columns[chosen]) if chosen else len(outcomes) if outcomes else max(sizes)
        anchor = chosen or next(key for key, column in self.columns.items() if len(column) == size)
        self.laws["p"] = self.columns[chosen] if chosen else [Fraction(1, size)] * size
        self.size_code = f"≢{self.field(anchor)}"
        self.mass_field = chosen
        if not outcomes:
            outcomes = self.columns[OUTCOME.key] = range(1, size + 1)
            self.code[OUTCOME.key] = f"(1ₓ+⍳{self.size_code})"
        for key, column in list(self.columns.items()):
            if len(column) != size and set(column) <= set(outcomes):  # an event, as a list of its outcomes
                self.columns[key] = [outcome in column for outcome in outcomes]
                self.code[key] = f"({self.field(OUTCOME.key)}∊{self.field(key)})"
            elif len(column) != size:
                problem = f"{self.field(key)} has {len(column)} items, and there are {size} outcomes."
                raise NotationError(problem, "Give each event and random variable one item for each outcome.")
        for key in [key for key in self.laws if key in self.columns and not key[0].isupper()] + [
            chosen or ""
        ]:
            self.columns.pop(key, None)
        for key, column in list(self.columns.items()):  # so that P(rain) can be written for P(X = rain)
            for label in {x for x in column if isinstance(x, str) and x.isalpha() and len(x) > 1} - set(
                self.columns
            ):
                self.columns[label] = [x == label for x in column]
                self.code[label] = f'({self.field(key)}∊["{label}"])'
                self.constants[label] = label
        if len(self.laws) > 1 and "X" not in self.columns:  # so that KL(p ‖ q) can run over the outcomes
            self.columns["X"], self.code["X"] = outcomes, self.field(OUTCOME.key)
        self.names = tuple(self.columns)
        self.rows = list(zip(*self.columns.values(), strict=True))

    def field(self, key: str) -> str:
        return self.code.get(key) or f"{self.name}.{self.fields[key]}"

    def kinds(self) -> dict[str, str]:
        """What the record's own names stand for, where that is not what they would be taken for."""
        kinds = {
            key: "distribution" for key in self.laws if key not in ("p", "q") and key not in self.columns
        }
        kinds |= {
            key: "real" for key, x in self.constants.items() if key not in "pq" and not isinstance(x, str)
        }
        for key, column in self.columns.items():
            if not set(column) <= {0, 1} or key[0] in "XYZ" or (len(key) == 1 and key.islower()):
                kinds[key] = "variable"
            elif all(isinstance(x, bool) for x in column) and key not in self.constants:
                kinds[key] = "event"
        return kinds

    def weights(self, law: str) -> Sequence[int]:
        if law not in self.laws:
            raise self.unknown(law)
        masses = [Fraction(x) for x in self.laws[law]]
        scale = math.lcm(*{mass.denominator for mass in masses})
        return [int(mass * scale) for mass in masses]

    def constant(self, name: Name, key: str) -> Value:
        if key not in self.constants:
            raise self.unknown(key)
        return self.constants[key]

    def candidates(self, name: Name, variable: str) -> Sequence[Value]:
        if variable not in self.names and name.text not in ("x", "y", "z"):
            raise NotComputable(f"{name.key} could be anything, so this has no finite computation.")
        return self.values(variable)

    def unknown(self, key: str) -> NotComputable:
        if not self.name:
            return NotComputable(f"{key} has no value here.")
        held = ", ".join(self.fields.values())
        return NotComputable(f"{self.name} has no field {key}.", f"Its fields are {held}.")
