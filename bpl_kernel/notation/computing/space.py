"""A probability space that a student has written as a BPL record."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction

from bpl_kernel.notation.arithmetic.arrays import Array, Value
from bpl_kernel.notation.computing.labels import label_of_text
from bpl_kernel.notation.errors import Missing, NotationError, NotComputable, TooLarge
from bpl_kernel.notation.tree import OUTCOME
from bpl_kernel.notation.values.table import LawKey, Table

MAX_OUTCOMES = 10_000
AS_VECTOR = "…"  # after the key of a law, it makes the key of the vector of its masses

_PROBABILITIES: tuple[str, ...] = ("p", "P", "prob", "probs", "probability", "probabilities", "pmf", "mass")
_PROBABILITIES += ("weight", "weights", "w")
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
    return OUTCOME.key if field in _OUTCOMES else label_of_text(field)


class Space:
    """With no record, it is the space in which only named distributions and plain numbers have values."""

    def __init__(self, name: str = "", record: Mapping[str, Value] | None = None) -> None:
        self.name = name
        self.table = Table((), [()], lambda law: [1])
        self.anchor = ""  # a field with an item for each outcome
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
            elif value and isinstance(value[0], list):
                advice = "Ravel it with , so that it has one item for each outcome."
                raise NotationError(f"{name}.{field} is a table.", advice)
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
        self.anchor = anchor
        self.mass_field = chosen
        if not outcomes:
            outcomes = self.columns[OUTCOME.key] = range(1, size + 1)
            self.code[OUTCOME.key] = f"(1ₓ+⍳≢{self.field(anchor)})"
        for key, column in list(self.columns.items()):
            if len(column) != size and set(column) <= set(outcomes):  # an event, as a list of its outcomes
                self.columns[key] = [outcome in column for outcome in outcomes]
                self.code[key] = f"({self.field(OUTCOME.key)}∊{self.field(key)})"
            elif len(column) != size:
                problem = f"{self.field(key)} has {len(column)} items, and there are {size} outcomes."
                raise NotationError(problem, "Give each event and random variable one item for each outcome.")
        laws = {chosen, *(key for key in self.laws if not key[0].isupper())}
        self.columns = {key: column for key, column in self.columns.items() if key not in laws}
        for key, column in list(self.columns.items()):  # so that P(rain) can be written for P(X = rain)
            labels = {x for x in column if isinstance(x, str) and x.isalpha() and len(x) > 1}
            for label in labels - set(self.columns):
                self.columns[label] = [x == label for x in column]
                self.code[label] = f'({self.field(key)}∊["{label}"])'
                self.constants[label] = label
        if len(self.laws) > 1 and "X" not in self.columns:  # so that KL(p ‖ q) can run over the outcomes
            self.columns["X"], self.code["X"] = outcomes, self.field(OUTCOME.key)
        for law in filter(self.is_plain, self.laws.keys() & self.fields.keys()):
            self.constants[law + AS_VECTOR] = Array.of(self.laws[law])
            self.code[law + AS_VECTOR] = self.field(law)
        rows = list(zip(*self.columns.values(), strict=True)) or [()] * size
        self.table = Table(tuple(self.columns), rows, self.weights)

    def field(self, key: str) -> str:
        return self.code.get(key) or f"{self.name}.{self.fields[key]}"

    def kinds(self) -> dict[str, str]:
        """What the record's own names stand for, where that is not what they would be taken for."""
        kinds = {
            key: "distribution" for key in self.laws if key not in ("p", "q") and key not in self.columns
        }
        kinds |= {
            key: "real"
            for key, x in self.constants.items()
            if key not in "pq" and not isinstance(x, str | Array)
        }
        for key, column in self.columns.items():
            if not set(column) <= {0, 1} or key[0] in "XYZ" or (len(key) == 1 and key.islower()):
                kinds[key] = "variable"
            elif key not in self.constants:
                kinds[key] = "event"
        return kinds

    def weights(self, law: LawKey) -> Sequence[Value]:
        if law.name not in self.laws or law.parameters:
            raise self.unknown(law.name)
        return self.laws[law.name]

    def is_plain(self, law: str) -> bool:
        """Whether a law's vector can stand for it as it is: X has no ties, and no outcome is impossible."""
        values = self.columns.get("X", ())
        return 0 < len(values) == len(set(values)) and all(self.laws.get(law, [0]))

    def unknown(self, key: str) -> NotComputable:
        if not self.name:
            return Missing(key)
        held = ", ".join(self.fields.values())
        return NotComputable(f"{self.name} has no field {key}.", f"Its fields are {held}.")
